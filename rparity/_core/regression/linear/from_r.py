"""The parts of an lm or a glm that R saved.

People often strip such a model of all that goes by row, to make its file small. It still predicts.
"""

import math
from dataclasses import replace

import numpy as np

from rparity._core.errors import DataError
from rparity._core.model.call import Call
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.distributions import QUASI_DISTRIBUTIONS, Response
from rparity._core.regression.fitting.families import DEFAULT_LINKS, Family
from rparity._core.regression.fitting.links import LINKS, Power
from rparity._core.regression.fitting.solution import Solution
from rparity._core.regression.from_r import SavedRegression, saved_regression
from rparity._core.regression.linear.records import LinearParameters, Observed, Options, Training
from rparity._core.rfile.objects import RObject
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats

Loaded = tuple[Call, LinearParameters, Observed | None, Training | None]


def lm_from_r(item: RObject) -> Loaded:
    """Those of an lm."""
    saved = saved_regression(item, "stats", "lm")
    parameters = _parameters(item, saved, Options(saved.contrasts))
    if "residuals" not in item or "fitted.values" not in item:
        return saved.call, parameters, None, None
    residuals, means = (_by_row(item, name, saved) for name in ("residuals", "fitted.values"))
    weights = _by_row(item, "weights", saved, 1)
    y = means + residuals if saved.frame is None else saved.frame.response.values.ravel()
    offset = _by_row(item, "offset", saved, 0)
    observed = Observed(saved.rows, Response(y, weights), offset, means, means, residuals, weights)
    deviance = long_sum(weights * residuals**2)
    parameters = replace(parameters, deviance=deviance, has_weights="weights" in item)
    return saved.call, parameters, observed, None if saved.frame is None else Training(saved.frame)


def glm_from_r(item: RObject, package: str, function: str) -> Loaded:
    """Those of a glm."""
    saved, family = saved_regression(item, package, function), _family(item["family"])
    settings = {name: value.item() for name, value in item.get("control").items()}
    control = GlmControl(epsilon=settings.get("epsilon", 1e-8), maxit=settings.get("maxit", 25))
    parameters = replace(
        _parameters(item, saved, Options(saved.contrasts, control=control)),
        family=family,
        deviance=_number(item["deviance"]),
        null_deviance=_number(item["null.deviance"]),
        deviances=(math.nan,) * min(item["iter"].item(), 10**6) + (_number(item["deviance"]),),
        converged=bool(item["converged"].item()),
        at_boundary=bool(item["boundary"].item()),
    )
    names = ("linear.predictors", "fitted.values", "residuals", "weights")
    if not all(name in item for name in (*names, "prior.weights")):
        return saved.call, parameters, None, None
    predictor, means, residuals, weights = (_by_row(item, name, saved) for name in names)
    if not np.allclose(family.linkinv(predictor), means, equal_nan=True):
        raise DataError(f"its link is not R's own link of the name {family.link!r}")
    y = _by_row(item, "y", saved) if "y" in item else means + residuals * family.mu_eta(predictor)
    has_counts = saved.frame is not None and saved.frame.response.values.shape[1:] == (2,)
    trials = saved.frame.response.values.sum(axis=1) if saved.frame and has_counts else None
    response = Response(y, _by_row(item, "prior.weights", saved), trials)
    offset = _by_row(item, "offset", saved, 0)
    observed = Observed(saved.rows, response, offset, predictor, means, residuals, weights)
    return saved.call, parameters, observed, None if saved.frame is None else Training(saved.frame)


def _parameters(item: RObject, saved: SavedRegression, options: Options) -> LinearParameters:
    coefficients = item["coefficients"].numbers()
    inputs, solution = saved.named(item["coefficients"].names), _solution(item, coefficients)
    count = int(item["df.residual"].item()) + len(solution.kept)
    return LinearParameters(
        inputs=replace(inputs, rows=inputs.rows or count),
        options=options,
        coefficients=solution.coefficients,
        solution=solution,
        deviance=math.nan,
        count=count,
        has_weights="weights" in saved.call.request.by_row,
    )


def _solution(item: RObject, coefficients: Floats) -> Solution:
    kept, qr = np.flatnonzero(~np.isnan(coefficients)), item.get("qr")
    upper = np.full((len(kept), len(coefficients)), np.nan)
    if "qr" in qr:
        upper[:, qr["pivot"].integers() - 1] = np.triu(qr["qr"].numbers()[: len(kept)])
    estimates = np.nan_to_num(coefficients)
    effects = item["effects"].numbers()[: len(kept)] if "effects" in item else upper @ estimates
    return Solution(estimates, kept, upper, effects)


def _family(item: RObject) -> Family:
    name, link = item["family"].item(), item["link"].item()
    if link not in LINKS and link.startswith("mu^"):
        link = Power(_enclosed(item["linkfun"], "lambda"))
    if name.startswith("Negative Binomial("):
        return Family._of(name, link)._with_theta(_enclosed(item["variance"], ".Theta"))
    varfun = item.get("varfun").item()
    if name not in DEFAULT_LINKS or (name == "quasi" and varfun not in QUASI_DISTRIBUTIONS):
        raise DataError(f"rparity lacks its family, {name!r}")
    return Family._of(name, link, varfun=varfun)


def _enclosed(function: RObject, name: str) -> float:
    """A number in the environment of one of R's functions."""
    assert function.parent is not None
    return _number(function.parent[name])


def _number(item: RObject) -> float:
    return float(item.numbers().item())


def _by_row(item: RObject, name: str, saved: SavedRegression, default: float = math.nan) -> Floats:
    rows = saved.inputs.rows
    return item[name].numbers().reshape(rows) if name in item else np.full(rows, float(default))
