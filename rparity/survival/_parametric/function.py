"""survival's `survreg`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from rparity._core.arguments import choice, flag, number, strict
from rparity._core.errors import ArgumentError, warn
from rparity._core.model.control import resolve_control
from rparity._core.regression.checks import check_kept_parts, finite_numbers
from rparity.survival._controls import SurvregControl, survreg_control
from rparity.survival._parametric.classes import Survreg
from rparity.survival._parametric.distributions import DISTRIBUTIONS
from rparity.survival._parametric.fit import Options
from rparity.survival._rows import request_of, with_cluster_as_argument

_USUAL_DF = 4.0


@strict
def survreg(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    dist: str = "weibull",
    init: Sequence[float] | None = None,
    scale: float = 0,
    control: SurvregControl | Mapping[str, Any] | None = None,
    parms: float | None = None,
    model: bool = False,
    x: bool = False,
    y: bool = True,
    robust: bool | None = None,
    cluster: Any = None,
    env: Mapping[str, Any] | None = None,
    **controls: Any,
) -> Survreg:
    """Fit an accelerated failure time model: the time or its log is x * beta + scale * error.

    See Kalbfleisch and Prentice (2002), *The Statistical Analysis of Failure Time Data*.

    Args:
        formula: Such as "Surv(time, status) ~ age". Times may also be left- or interval-censored,
            and `strata()` gives each stratum a scale of its own.
        data: A data frame.
        weights: An R expression as text, or an array. They must be positive.
        subset: The rows to use: an R condition as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        dist: For the log of the time "weibull", "exponential", "rayleigh", "lognormal" or
            "loglogistic"; for the time itself "extreme", "gaussian", "logistic" or "t".
        init: The coefficients to start from, which the logs of the scales may follow.
        scale: A fixed scale, or 0 to estimate it.
        control: The result of `survreg_control`.
        parms: The degrees of freedom of "t"; by default 4.
        model: R's choice to keep the model frame, which is always kept here.
        x: R's choice to keep the model matrix, which is made on demand here.
        y: R's choice to keep the response, which is always kept here.
        robust: Use the sandwich variance; by default with a cluster.
        cluster: Groups of rows that are not independent: an R expression as text, or an array.
        env: Values for the formula's names that are not columns.
        controls: The arguments of `survreg_control`, passed loose.

    Returns:
        The fitted model.

    Examples:
        >>> from rparity import datasets
        >>> survreg("Surv(time, cens) ~ horTh", datasets.GBSG2()).coef().round(3).to_dict()
        {'(Intercept)': 7.608, 'horThyes': 0.306}
    """
    check_kept_parts(model=model, x=x, y=y)
    by_row = {"weights": weights, "subset": subset, "cluster": cluster}
    request = request_of(formula, data, na_action=na_action, env=env, **by_row)
    name, fixed = choice("dist", dist, DISTRIBUTIONS), number("scale", scale, 0, 1e300)
    if fixed and DISTRIBUTIONS[name].scale:
        warn(f"{DISTRIBUTIONS[name].title} has a fixed scale, user specified value ignored")
        fixed = 0.0
    options = Options(
        dist=name,
        init=None if init is None else finite_numbers("init", init),
        scale=fixed,
        control=resolve_control(survreg, survreg_control, SurvregControl, control, controls),
        parms=_degrees_of_freedom(name, parms),
        robust=None if robust is None else flag("robust", robust),
    )
    return Survreg._fitted(with_cluster_as_argument(request), options)


def _degrees_of_freedom(dist: str, parms: float | None) -> float | None:
    if parms is None:
        return _USUAL_DF if dist == "t" else None
    if dist != "t":
        raise ArgumentError(f"The distribution {dist!r} has no parms; only 't' has.")
    if not 2 < number("parms", parms) < math.inf:
        raise ArgumentError(f"parms, the degrees of freedom, must be above 2, not {parms}.")
    return float(parms)
