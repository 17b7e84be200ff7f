"""From a request, or from R's file, to the parts of a parametric survival model."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rparity._core.errors import (
    ArgumentError,
    DataError,
    FitError,
    FormulaError,
    RQuirkWarning,
    listing,
    warn,
)
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.request import Request
from rparity._core.formula.responses import START_STOP
from rparity._core.model.call import Call
from rparity._core.regression.checks import refuse_values
from rparity._core.regression.fitting.blocks import one_blas_thread
from rparity._core.regression.records import Inputs, Parameters, UsedRows
from rparity._core.rfile.objects import RObject
from rparity._core.values.arithmetic import exp, log
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector
from rparity.survival._algebra import matrix_by_rows, row_products, takes_only
from rparity.survival._controls import SurvregControl
from rparity.survival._from_r import saved_strata, saved_survival, square
from rparity.survival._parametric.distributions import (
    DISTRIBUTIONS,
    EXACT,
    LEFT,
    RIGHT,
    Distribution,
    Law,
    Responses,
)
from rparity.survival._parametric.newton import Likelihood, Limits, Maximum, spread
from rparity.survival._rows import (
    Rows,
    Training,
    checked_response,
    design_without_strata,
    strata_of,
    summed_by_group,
    weights_and_offset,
)

_NULL_ITERATIONS = 20
_LARGE_SCALE = 1e4
_MOST_SCALES = 2_000


@dataclass(frozen=True, eq=False)
class Options:
    """The checked arguments of `survreg` that are not in the request."""

    dist: str = "weibull"
    init: Vector | None = None
    scale: float = 0.0
    control: SurvregControl = field(default_factory=SurvregControl)
    parms: float | None = None  # the degrees of freedom of "t"
    robust: bool | None = None

    @property
    def distribution(self) -> Distribution:
        """That of `dist`."""
        return DISTRIBUTIONS[self.dist]

    @property
    def law(self) -> Law:
        """That of the error."""
        return self.distribution.law(self.parms)

    @property
    def limits(self) -> Limits:
        """Those of the iteration."""
        control = self.control
        most = control.maxiter if control.iter_max is None else control.iter_max
        return Limits(most, control.rel_tolerance, control.toler_chol)

    @property
    def fixed_scale(self) -> float | None:
        """None if it is estimated."""
        return self.distribution.scale or self.scale or None

    def in_r(self) -> dict[str, Any]:
        """Those that are not R's defaults."""
        usual = Options()
        return {n: value for n, value in vars(self).items() if value != getattr(usual, n)}


@dataclass(frozen=True, eq=False, kw_only=True)
class SurvregParameters(Parameters):
    """The estimate. The variances cover the coefficients and then the logs of estimated scales."""

    options: Options
    slopes: Floats  # NaN if aliased
    scales: Floats
    variance: Floats
    means: Floats
    loglik: tuple[float, float]
    null_estimates: Floats
    iterations: int
    naive_variance: Floats | None = None  # if `variance` is the robust one
    strata: tuple[str, ...] = ()

    @property
    def free_scales(self) -> int:
        """How many scales were estimated."""
        return len(self.variance) - len(self.slopes)


@dataclass(frozen=True, eq=False)
class SurvregObserved:
    """What a fit keeps of each row. R's saved models lack the strata."""

    rows: UsedRows
    response: Floats  # a time, the end of an interval, and the status
    weights: Floats
    predictors: Floats
    strata: Ints | None = None


Parts = tuple[SurvregParameters, SurvregObserved | None, Training | None]


def as_intervals(response: Floats) -> Floats:
    """The three columns of any response that is not start-stop."""
    return response[:, [0, 0, 1]] if response.shape[1] == 2 else response


@np.errstate(all="ignore")
def responses_of(response: Floats, distribution: Distribution) -> Responses:
    """On the scale of the predictor."""
    low, high, status = response.T
    if not distribution.is_of_logs:
        return Responses(low, high, status)
    return Responses(log(low), log(high), status)


@one_blas_thread
def fit_survreg(request: Request, options: Options) -> Parts:
    """Fit the intercept alone, and from its scale the model."""
    rows = Rows.of(request)
    frame, strata = rows.frame, strata_of(rows.frame)
    response, responses = _checked_times(frame, options.distribution)
    weights, offset = weights_and_offset(frame)
    _check_strata(strata, options)
    design = design_without_strata(frame, {}, absorbs_intercept=False)
    if not design.names:
        raise FormulaError("survreg() needs an intercept or a term.")
    x = matrix_by_rows(frame, design)
    means = np.ones(len(x)) @ x / len(x)
    back = _standardise(x, means) if design.intercept and options.init is None else None
    codes = np.zeros(len(x), int) if strata is None else strata.values
    model = Likelihood(options.law, responses, x, weights, offset, codes, options.fixed_scale)
    null, found = _maxima(model, options, design.names)
    width, variance, naive = x.shape[1], found.variance, None
    if _is_robust(rows, options):
        derivatives = responses.as_residuals(
            model.by_row(found.point), model.sigma(found.point[width:])
        )
        scores = spread(x, codes, model.scales, weights * derivatives.dg, weights * derivatives.ds)
        influences = summed_by_group(scores, rows.cluster) @ variance
        variance, naive = influences.T @ influences, variance
    undo = np.eye(len(variance))
    undo[:width, :width] = np.eye(width) if back is None else back
    point, is_aliased = undo @ found.point, found.variance.diagonal()[:width] == 0
    is_exact = responses.status == EXACT
    jacobian = weights[is_exact] @ responses.low[is_exact] * options.distribution.is_of_logs
    parameters = SurvregParameters(
        inputs=Inputs.of(request, frame, design),
        options=options,
        slopes=np.where(is_aliased, np.nan, point[:width]),
        scales=np.array([model.scale]) if model.scale else exp(point[width:]),
        variance=undo @ variance @ undo.T,
        naive_variance=None if naive is None else undo @ naive @ undo.T,
        means=means,
        loglik=(float(null.loglik - jacobian), float(found.loglik - jacobian)),
        null_estimates=null.point,
        iterations=found.iterations,
        strata=() if strata is None else strata.levels,
    )
    if is_aliased.any() and parameters.scales.max() > _LARGE_SCALE:
        warn(
            "As in R, a response of this size can make a column look aliased, so that its "
            "coefficient is NaN. Divide the response by 1,000 or more.",
            RQuirkWarning,
        )
    predictors = row_products(x, found.point[:width]) + offset
    by_row = response, weights, predictors, None if strata is None else codes
    return parameters, SurvregObserved(UsedRows.of(frame), *by_row), Training(frame)


def _checked_times(frame: ModelFrame, distribution: Distribution) -> tuple[Floats, Responses]:
    given, label = checked_response(frame, "survreg"), frame.response_label
    if given.columns == START_STOP:
        raise DataError(f"survreg() does not take start and stop times, as {label} has.")
    response = as_intervals(given.values)
    responses = responses_of(response, distribution)
    is_invalid = ~np.isfinite(responses.low) | ~np.isfinite(responses.middle)
    needed = "positive and finite" if distribution.is_of_logs else "finite"
    problem = f"Invalid survival times for this distribution: they must be {needed}"
    refuse_values(frame, f"the time of {label}", response[:, 0], is_invalid, problem)
    if (responses.status == RIGHT).all() or (responses.status == LEFT).all():
        raise DataError(f"{label} has no events: every time is censored, so nothing can be fitted.")
    return response, responses


def _check_strata(strata: Vector | None, options: Options) -> None:
    count = 1 if strata is None else len(strata.levels)
    if count > 1 and options.fixed_scale:
        raise ArgumentError("A fixed scale is not valid with several strata, which each have one.")
    if count > _MOST_SCALES:
        raise DataError(
            f"Each of the {count:,} strata would have a scale; the limit is {_MOST_SCALES:,}."
        )


def _is_robust(rows: Rows, options: Options) -> bool:
    return rows.cluster is not None if options.robust is None else options.robust


def _standardise(x: Floats, means: Floats) -> Floats:
    """In place, but for 0/1 columns. The result takes coefficients back to the old columns."""
    is_plain = takes_only(x, (0, 1))
    centres = np.where(is_plain, 0, means)
    x -= centres
    spreads = np.sqrt(np.einsum("ij,ij->j", x, x) / max(1, len(x) - 1))
    if not np.isfinite(spreads).all():
        raise DataError("An input is too large to square. Rescale it.")
    spreads[is_plain | (spreads == 0)] = 1
    x /= spreads
    back = np.diag(1 / spreads)
    back[0, 1:] = -(centres / spreads)[1:]
    return back


def _maxima(model: Likelihood, options: Options, names: list[str]) -> tuple[Maximum, Maximum]:
    """That of the intercept alone, and that of the model."""
    limits, weights, middle = options.limits, model.weights, model.responses.middle
    scatter = np.average((middle - np.average(middle, weights=weights)) ** 2, weights=weights)
    if not scatter > 0 and model.scales:
        raise DataError("All times are equal, so no scale can be estimated.")
    log_scales = np.full(model.scales, math.log(4 * (scatter or 1) / model.law.variance) / 2)
    null = None
    if len(names) > 1 or (model.x != 1).any():
        alone = replace(model, x=np.ones((len(middle), 1)))
        start = alone.start(log_scales, limits.pivot)
        null = alone.maximum(start, limits._replace(iterations=_NULL_ITERATIONS))
        log_scales = null.point[1:]
    start = _start(model, options.init, log_scales, names, limits.pivot)
    found = model.maximum(start, limits)
    if not np.isfinite([found.loglik, *found.point]).all():
        raise FitError("The likelihood overflows. Pass init=, or rescale the inputs or the times.")
    if not found.converged and limits.iterations > 1:
        warn("Ran out of iterations and did not converge")
    return null or found, found


def _start(
    model: Likelihood, init: Vector | None, log_scales: Floats, names: list[str], pivot: float
) -> Floats:
    if init is None:
        with np.errstate(all="ignore"):
            return model.start(log_scales, pivot)
    if len(init) not in (len(names), len(names) + model.scales):
        raise ArgumentError(
            f"init has {len(init)} values, but needs {len(names)}, for {listing(names, 10)}, "
            "which the log of each scale may follow."
        )
    return np.append(init.values, log_scales)[: len(names) + model.scales]


def survreg_from_r(item: RObject) -> tuple[Call, Parts]:
    """R keeps each row's response and predictor, and its inputs only with `model = TRUE`."""
    saved = saved_survival(item, "survreg", "linear.predictors")
    if item["dist"].type != "character" or (dist := item["dist"].item()) not in DISTRIBUTIONS:
        raise DataError("rparity lacks its distribution")
    slopes, scales = item["coefficients"].numbers(), item["scale"].numbers()
    size, (strata, codes) = math.isqrt(len(item["var"])), saved_strata(item, saved)
    is_given = size == len(slopes) and not DISTRIBUTIONS[dist].scale
    options = Options(
        dist,
        scale=float(scales[0]) if is_given else 0.0,
        parms=float(item["parms"].item()) if dist == "t" else None,
        robust="naive.var" in item or None,
    )
    null, fitted = item["loglik"].numbers().tolist()
    parameters = SurvregParameters(
        inputs=saved.inputs,
        options=options,
        slopes=slopes,
        scales=scales,
        variance=square(item["var"], size),
        naive_variance=square(item["naive.var"], size) if "naive.var" in item else None,
        means=item["means"].numbers(),
        loglik=(null, fitted),
        null_estimates=item["icoef"].numbers()[: 1 + size - len(slopes)],
        iterations=int(item["iter"].item()),
        strata=tuple(item["scale"].names) if len(scales) > 1 else strata,
    )
    if "y" not in item:
        return saved.call, (parameters, None, None)
    response = np.array(as_intervals(item["y"].numbers()))
    if item["y"].attr("type").item() == "left":
        response[:, 2] = LEFT - response[:, 2]
    weights = item["weights"].numbers() if "weights" in item else np.ones(len(response))
    predictors = item["linear.predictors"].numbers().ravel()
    observed = SurvregObserved(saved.rows, response, weights, predictors, codes)
    return saved.call, (
        parameters,
        observed,
        None if saved.frame is None else Training(saved.frame),
    )
