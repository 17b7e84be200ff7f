"""The alternation between a glm's fit and the estimate of theta.

See Venables and Ripley (2002), *Modern Applied Statistics with S*, 4th edition, section 7.4.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from rparity._core.errors import FitError, warn
from rparity._core.formula.request import Request
from rparity._core.regression.checks import coefficients_to_start
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.distributions import Response, negative_binomial_log_densities
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.fitting.scoring import Likelihood, first_point, fisher_scoring
from rparity._core.regression.linear.cases import checked_matrix, prepare_cases
from rparity._core.regression.linear.glm_fit import null_deviance, predictor_to_start
from rparity._core.regression.linear.records import (
    LinearParameters,
    Observed,
    Options,
    Training,
    parts_of,
)
from rparity._core.values.arithmetic import log, long_sum, signif_to
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector

_LAST_STEP = 2.0**-13


class Theta(NamedTuple):
    """An estimate of theta, with R's warning if it had one."""

    value: float
    error: float
    warning: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class NegBinParameters(LinearParameters):
    """The last glm, whose family has the last theta but one, and the last theta."""

    theta: Theta
    log_likelihood: float


def fit_negative_binomial(
    request: Request, first: Family, options: Options, starts: Mapping[str, Vector]
) -> tuple[NegBinParameters, Observed, Training]:
    """Begin with a glm of the `first` family."""
    outer = options.control or GlmControl()
    control, cases = replace(outer, trace=False), prepare_cases(request, options.contrasts, first)
    likelihood = Likelihood(checked_matrix(cases), cases.response, cases.offset, first)
    start = coefficients_to_start(starts.get("start"), cases.design.names)
    point = first_point(likelihood, start, predictor_to_start(starts, cases, first))
    estimate = fisher_scoring(likelihood, point, control)
    theta = _theta(cases.response, estimate.means, control.maxit)
    value = _log_likelihood(cases.response, estimate.means, theta.value)
    df_residual = int(np.count_nonzero(cases.response.weights)) - estimate.rank
    for turn in range(1, control.maxit + 1):
        likelihood.family, means = first._with_theta(theta.value), estimate.means
        point = first_point(likelihood, None, first.linkfun(means))
        estimate, before = fisher_scoring(likelihood, point, control), (theta.value, value)
        theta = _theta(cases.response, means, control.maxit)  # as in R, from the means before
        value = _log_likelihood(cases.response, estimate.means, theta.value)
        if outer.trace:
            _print_progress(turn, cases.response, theta.value, value)
        gain = abs(value - before[1]) / math.sqrt(2 * max(1, df_residual))
        if gain + abs(theta.value - before[0]) <= control.epsilon and turn < control.maxit:
            break
    else:
        warn("alternation limit reached")
        theta = theta._replace(warning="alternation limit reached")
    family = likelihood.family
    if cases.frame.offset is not None and cases.design.intercept:
        likelihood.family = first._with_theta(theta.value)
    null = null_deviance(likelihood, cases, control, None)
    parameters, *by_row = parts_of(request, cases, estimate, options, family, null)
    return NegBinParameters(**vars(parameters), theta=theta, log_likelihood=value), *by_row  # type: ignore[return-value]


@np.errstate(all="ignore")
def _theta(response: Response, means: Floats, limit: int) -> Theta:
    """Newton's method on the likelihood, from the estimate by moments."""
    y, weights, _ = response
    theta = np.divide(long_sum(weights), long_sum(weights * (y / means - 1) ** 2))
    steps, step, information = 0, math.inf, math.nan
    while steps < limit - 1 and abs(step) > _LAST_STEP:
        theta, steps = abs(theta), steps + 1
        shifted = means + theta
        slopes = special.digamma(theta + y) - special.digamma(theta) + log(theta) + 1
        slopes = slopes - log(shifted) - (y + theta) / shifted
        bends = -_trigamma(theta + y) + _trigamma(theta) - 1 / theta + 2 / shifted
        information = long_sum(weights * (bends - (y + theta) / shifted**2))
        theta += (step := np.divide(long_sum(weights * slopes), information))
    if not 0 < theta < math.inf:
        raise FitError(
            "theta cannot be estimated, as where the model fits the counts exactly or nearly all "
            "are zero. Fit a Poisson glm instead."
        )
    warning = "iteration limit reached" if steps == limit - 1 else ""
    if warning:
        warn(f"{warning} in the estimate of theta; the counts may not be overdispersed")
    return Theta(float(theta), float(np.sqrt(np.divide(1, information))), warning)


def _trigamma(values: Floats) -> Floats:
    """Of counts plus theta, which have few distinct values."""
    distinct, places = np.unique(values, return_inverse=True)
    return special.zeta(2, distinct)[places]


@np.errstate(all="ignore")
def _log_likelihood(response: Response, means: Floats, theta: float) -> float:
    return long_sum(response.weights * negative_binomial_log_densities(response.y, means, theta))


def _print_progress(turn: int, response: Response, theta: float, value: float) -> None:
    saturated = _log_likelihood(response, response.y, theta)
    shown = signif_to([theta, 2 * (saturated - value)])
    print(f"Theta({turn}) = {shown[0]:f}, 2(Ls - Lm) = {shown[1]:f}")
