"""A Cox model that R saved."""

from dataclasses import replace

import numpy as np

from rparity._core.errors import DataError
from rparity._core.formula.frame import ModelFrame
from rparity._core.model.call import Call
from rparity._core.model.from_r import deparsed
from rparity._core.rfile.objects import RObject
from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arrays import Ints
from rparity.survival._controls import CoxphControl
from rparity.survival._cox.fit import CoxObserved, CoxParameters, Options, Parts, means_of_offset
from rparity.survival._from_r import constant, saved_strata, saved_survival, square
from rparity.survival._rows import Training


def cox_from_r(item: RObject) -> tuple[Call, Parts]:
    """R keeps each row's response and predictor, and its inputs only with `model = TRUE`."""
    saved = saved_survival(item, "clogit" if "userCall" in item else "coxph", "residuals")
    call, width, loglik = saved.call, len(saved.inputs.design.names), item["loglik"].numbers()
    if "userCall" in item:
        call = replace(call, echoed=deparsed(item["userCall"]))
    ties = item.get("method").item() or "efron"
    if ties not in ("efron", "breslow", "exact"):
        raise DataError(f"rparity lacks its method for ties, {ties!r}")
    strata, codes = saved_strata(item, saved)
    control = CoxphControl(timefix=item.get("timefix").item() is not False)
    weights = item["weights"].numbers() if "weights" in item else np.ones(saved.inputs.rows)
    offset_means = None if saved.inputs.has_offset else (0.0, 0.0)
    is_robust = "naive.var" in item
    parameters = CoxParameters(
        inputs=saved.inputs,
        options=Options(
            ties, constant(call.arguments.get("robust")), control=control, model="model" in item
        ),
        slopes=item.get("coefficients").numbers(),
        variance=square(item.get("var"), width),
        means=item.get("means").numbers(),
        loglik=(float(loglik[0]), float(loglik[-1])),
        score_test=float(item.get("score").item() or 0),
        wald_test=float(item.get("wald.test").item() or 0),
        iterations=int(item.get("iter").item() or 0),
        events=int(item["nevent"].item()),
        naive_variance=square(item["naive.var"], width) if is_robust else None,
        robust_score_test=float(item["rscore"].item()) if is_robust else None,
        offset_means=means_of_offset(saved.frame, weights) if saved.frame else offset_means,
        subjects=item.get("n.id").item(),
        strata=strata,
        concordance=item["concordance"].numbers()[:7],
    )
    if "y" not in item:
        return call, (parameters, None, None)
    times = FollowUp.of(item["y"].numbers())
    observed = CoxObserved(
        saved.rows,
        times,
        weights,
        item["linear.predictors"].numbers().ravel(),
        times.event - item["residuals"].numbers().ravel(),
        codes,
        _clusters(item.get("model").get("(cluster)")) if is_robust else None,
    )
    if codes is not None:
        parameters = _with_centres(parameters, observed, saved.frame)
    return call, (parameters, observed, None if saved.frame is None else Training(saved.frame))


def _clusters(column: RObject) -> Ints | None:
    return np.unique(column.vector().values, return_inverse=True)[1] if column else None


def _with_centres(own: CoxParameters, rows: CoxObserved, frame: ModelFrame | None) -> CoxParameters:
    if rows.strata is None or (own.inputs.has_offset and frame is None):
        return own
    products = rows.predictors - (0 if frame is None or frame.offset is None else frame.offset)
    sums = np.bincount(rows.strata, rows.weights * products)
    return replace(own, strata_centres=sums / np.bincount(rows.strata, rows.weights))
