"""survival's `concordance`, of a formula or of fitted models."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rparity._core.arguments import flag, strict
from rparity._core.errors import ArgumentError, DataError, FormulaError
from rparity._core.formula.frame import ModelFrame
from rparity._core.model.model import Model
from rparity._core.regression.checks import refuse_values
from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arrays import Floats
from rparity.survival._algebra import matrix_by_rows
from rparity.survival._curves.function import echo_of
from rparity.survival._pairs import Concordance, Ranked, Weighting, concordance_of
from rparity.survival._regression import SurvivalRegression
from rparity.survival._rows import (
    Rows,
    design_without_strata,
    follow_up,
    request_of,
    strata_of,
    with_cluster_as_argument,
)


@strict
def concordance(
    object: Any,
    *others: Any,
    data: Any = None,
    newdata: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    cluster: Any = None,
    ymin: float | None = None,
    ymax: float | None = None,
    timewt: str = "n",
    reverse: bool = False,
    timefix: bool = True,
    keepstrata: int = 10,
    env: Mapping[str, Any] | None = None,
) -> Concordance:
    """The share of comparable pairs in which the larger predictor has the larger response.

    See Harrell and others (1982), "Evaluating the yield of medical tests", *JAMA* 247, and for
    `timewt` Uno and others (2011), "On the C-statistics for evaluating overall adequacy of risk
    prediction procedures with censored survival data".

    Args:
        object: A formula such as "Surv(time, status) ~ score + strata(centre)", whose response
            may also be numbers or two classes; or a model of coxph, survreg, lm or glm.
        others: For a formula, the data. For a model, further models of the same rows.
        data: A data frame, for a formula.
        newdata: For survival models, other rows than those of the fit.
        weights: For a formula, an R expression as text, or an array.
        subset: For a formula, the rows to use.
        na_action: For a formula, "na.omit" (the default), "na.exclude" or "na.fail".
        cluster: For a formula, groups of rows that are not independent.
        ymin: Responses below it count as tied.
        ymax: Events after it are not compared.
        timewt: The weight of each time: "n" (Harrell's), "S", "S/G", "n/G2" (Uno's) or "I".
        reverse: For a formula, take a larger predictor to mean a shorter time, as a risk does.
        timefix: Merge responses that differ only by rounding.
        keepstrata: The most strata whose counts are shown apart.
        env: Values for the formula's names that are not columns.

    Returns:
        Each predictor's concordance, with their covariance.

    Examples:
        >>> from rparity import datasets
        >>> found = concordance("Surv(time, cens) ~ pnodes", datasets.GBSG2(), reverse=True)
        >>> round(found.concordance, 4)
        0.6452
    """
    weighting, fix = Weighting.of(timewt, ymin, ymax), flag("timefix", timefix)
    by_row = {"weights": weights, "subset": subset, "cluster": cluster, "na_action": na_action}
    if isinstance(object, Model):
        if data is not None or reverse or any(value is not None for value in by_row.values()):
            raise ArgumentError("For a model, concordance() takes its rows, or those of newdata.")
        models = {f"m{k}": _of_model(m, newdata, fix) for k, m in enumerate([object, *others], 1)}
        if any(not np.array_equal(r.times.stop, models["m1"].times.stop) for r in models.values()):
            raise DataError("The models must have the same response, on the same rows.")
        return concordance_of(models, weighting, keepstrata, f"concordance({', '.join(models)})")
    if len(others) + (data is not None) != 1 or newdata is not None:
        raise ArgumentError(
            'concordance() needs a formula and data, as in concordance("y ~ x", d).'
        )
    request = request_of(object, others[0] if others else data, env=env, **by_row)
    rows = Rows.of(with_cluster_as_argument(request))
    predictors = _of_formula(rows, flag("reverse", reverse), fix)
    is_censored = rows.frame.response.kind == "surv"
    weighting = weighting if is_censored else weighting._replace(timewt="n")
    echo = echo_of("concordance.formula", request, {"reverse": reverse or None})
    return concordance_of(predictors, weighting, keepstrata, echo)


def _times(frame: ModelFrame, timefix: bool) -> FollowUp:
    """A response that is not censored is as if every row had its event."""
    response = frame.response
    if response.kind == "surv":
        return follow_up(frame, "concordance", timefix)
    has_order = response.kind == "ordered" or not response.is_coded or len(response.levels) == 2
    if response.is_matrix or not has_order:
        raise DataError(
            f"The response {frame.response_label} must be a Surv, numbers, an ordered factor or "
            "two classes."
        )
    values = response.numbers()
    refuse_values(
        frame, frame.response_label, values, np.isnan(values), "Each row needs a response"
    )
    times = FollowUp(values, np.ones(len(values)))
    return times.with_near_ties_merged() if timefix else times


def _weights(frame: ModelFrame) -> Floats:
    return np.ones(len(frame)) if frame.weights is None else frame.weights


def _of_formula(rows: Rows, reverse: bool, timefix: bool) -> dict[str, Ranked]:
    frame, strata = rows.frame, strata_of(rows.frame)
    design = design_without_strata(frame, {}, absorbs_intercept=True)
    if not design.names or frame.offset is not None:
        raise FormulaError("concordance() needs a predictor on the right of ~, and no offset.")
    x, times = matrix_by_rows(frame, design), _times(frame, timefix)
    refuse_values(frame, "a predictor", x, np.isnan(x), "Missing values cannot be ranked")
    codes, labels = (None, ()) if strata is None else (strata.values, strata.levels)
    shared = _weights(frame), codes, rows.cluster, labels, frame.missingness_note()
    return {
        name: Ranked(times, column if reverse else -column, *shared)
        for name, column in zip(design.names, x.T, strict=True)
    }


def _of_model(model: Any, newdata: Any, timefix: bool) -> Ranked:
    if isinstance(model, SurvivalRegression):
        return model._ranked(newdata, timefix)
    if getattr(model, "engine", None) not in ("lm", "glm") or newdata is not None:
        raise ArgumentError(
            "concordance() takes models of coxph and survreg, and those of lm and glm without "
            "newdata. For other predictions, use a formula such as 'y ~ prediction'."
        )
    frame = model._model_frame()
    return Ranked(_times(frame, timefix), -model.predict().dropna().to_numpy(), _weights(frame))
