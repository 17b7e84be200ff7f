"""From a request to the parts of a Cox model."""

import math
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from rparity._core.errors import ArgumentError, DataError, FitError, listing
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.request import Request
from rparity._core.regression.checks import refuse_values
from rparity._core.regression.fitting.blocks import one_blas_thread
from rparity._core.regression.records import Inputs, Parameters, UsedRows
from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arithmetic import mean
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.vector import Vector
from rparity.survival._algebra import Inverse, in_blocks, matrix_by_rows, row_products, takes_only
from rparity.survival._controls import CoxphControl
from rparity.survival._cox.likelihood import ExactLikelihood, Hazards, PartialLikelihood
from rparity.survival._cox.newton import Newton, Path, Point
from rparity.survival._risk_sets import RiskSets
from rparity.survival._rows import (
    Rows,
    Training,
    design_without_strata,
    follow_up,
    strata_of,
    warn_if_no_events,
    weights_and_offset,
)

_LARGEST_EXPONENT = 709.78


@dataclass(frozen=True, eq=False)
class Options:
    """The checked arguments of `coxph` that are not in the request."""

    ties: str = "efron"
    robust: bool | None = None
    init: Vector | None = None
    singular_ok: bool = True
    nocenter: tuple[float, ...] = (-1.0, 0.0, 1.0)
    control: CoxphControl = field(default_factory=CoxphControl)
    model: bool = False  # whether R is to keep the model frame

    def in_r(self) -> dict[str, Any]:
        """Those that are not R's defaults, under R's names."""
        usual = Options()
        return {
            "init": self.init,
            "control": None if self.control == usual.control else self.control,
            "ties": None if self.ties == usual.ties else self.ties,
            "singular.ok": None if self.singular_ok else False,
            "robust": self.robust,
            "model": self.model or None,
            "nocenter": None if self.nocenter == usual.nocenter else self.nocenter or math.inf,
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class CoxParameters(Parameters):
    """The estimate."""

    options: Options
    slopes: Floats  # NaN if aliased
    variance: Floats
    means: Floats
    loglik: tuple[float, float]
    score_test: float
    wald_test: float
    iterations: int
    events: int
    naive_variance: Floats | None = None  # if `variance` is the robust one
    robust_score_test: float | None = None
    offset_means: tuple[float, float] | None = (0.0, 0.0)  # plain and weighted; R saves none
    subjects: int | None = None  # how many there are, if `id` was given
    strata: tuple[str, ...] = ()
    # For each stratum, the weighted mean of its rows' predictors less the offset. R saves none.
    strata_centres: Floats | None = None
    concordance: Floats | None = None  # computed on demand

    @property
    def beta(self) -> Floats:
        """The coefficients as predictions take them."""
        return np.nan_to_num(self.slopes)

    def mean_offset(self, *, weighted: bool = False) -> float:
        """The centre of the offset in predictions, or the `weighted` one in curves."""
        if self.offset_means is None:
            raise DataError(
                "R saved this model without the mean of its offset, which this result needs. "
                "Fit it in R with model = TRUE."
            )
        return self.offset_means[weighted]

    @property
    def model_variance(self) -> Floats:
        """The inverse of the information."""
        return self.variance if self.naive_variance is None else self.naive_variance


@dataclass(frozen=True, eq=False)
class CoxObserved:
    """What a fit keeps of each row. R's saved models lack the strata and the clusters."""

    rows: UsedRows
    times: FollowUp  # with near ties merged
    weights: Floats
    predictors: Floats
    expected: Floats
    strata: Ints | None = None
    clusters: Ints | None = None


Parts = tuple[CoxParameters, CoxObserved | None, Training | None]


@one_blas_thread
def fit_cox(request: Request, options: Options, function: str = "coxph") -> Parts:
    """Maximise the partial likelihood."""
    rows = Rows.of(request)
    frame, strata = rows.frame, strata_of(rows.frame)
    times = follow_up(frame, function, options.control.timefix)
    weights, offset = weights_and_offset(frame)
    too_large = offset > _LARGEST_EXPONENT
    refuse_values(
        frame, "the offset", offset, too_large, "offsets must lead to a finite risk score"
    )
    is_robust, clusters = _robustness(rows, times, weights, options)
    warn_if_no_events(frame, times, "no coefficient can be estimated")
    design = design_without_strata(frame, {}, absorbs_intercept=True)
    kind = "exact" if options.ties == "exact" else "right" if times.start is None else "counting"
    x, codes = matrix_by_rows(frame, design), None if strata is None else strata.values
    means, spreads = _centre(x, weights, kind, options.nocenter if times.event.any() else ())
    model = PartialLikelihood(RiskSets(times, codes), x, weights, options.ties == "efron")
    offset_means = means_of_offset(frame, weights)
    path = estimate(model, offset - offset_means[0], spreads, kind, options, design.names)
    products = row_products(x, path.last.beta)
    eta = products + (offset - offset_means[0])
    parameters = CoxParameters(
        inputs=Inputs.of(request, frame, design),
        options=options,
        slopes=_slopes(path, options, design.names, len(model.sets)),
        variance=path.last.variance,
        means=means,
        loglik=(path.first.loglik, path.last.loglik),
        score_test=float(path.first.score @ path.first.step),
        wald_test=0.0,
        iterations=path.iterations,
        events=len(model.sets.event_rows),
        offset_means=offset_means,
        subjects=None if rows.id is None else int(rows.id.max()) + 1,
        strata=() if strata is None else strata.levels,
    )
    if codes is not None:
        sums = np.bincount(codes, weights * row_products(x, parameters.beta))
        parameters = replace(parameters, strata_centres=sums / np.bincount(codes, weights))
    if is_robust and not np.isnan(parameters.slopes).all():
        parameters = _with_robust_errors(parameters, model, path.first.beta, eta, clusters)
    by_row = times, weights, products + offset, Hazards(model, eta).expected(), codes, clusters
    observed = CoxObserved(UsedRows.of(frame), *by_row)
    return _with_wald_test(parameters, path.first.beta), observed, Training(frame)


def means_of_offset(frame: ModelFrame, weights: Floats) -> tuple[float, float]:
    """The plain one and the weighted one."""
    offset = frame.offset
    return (
        (0.0, 0.0) if offset is None else (mean(offset), float(np.average(offset, weights=weights)))
    )


def estimate(
    model: PartialLikelihood,
    offset: Floats,
    spreads: Floats,
    kind: str,
    options: Options,
    names: list[str],
) -> Path:
    """The iteration, which a model without columns or without events does not need."""
    start = np.zeros(len(names)) if options.init is None else options.init.values
    if len(start) != len(names):
        raise ArgumentError(
            f"init has {len(start)} values, but needs {len(names)}: for {listing(names, 10)}."
        )
    if not len(model.sets):
        zeros = np.zeros(len(names))
        nothing = Point(zeros, 0.0, zeros, np.outer(zeros, zeros), zeros > 0, True, zeros)
        return Path(nothing, nothing, 0, True)
    is_exact = kind == "exact" and model.sets.events.max() > 1
    value = partial((ExactLikelihood(model) if is_exact else model).value, offset=offset)
    control = options.control if names else replace(options.control, iter_max=0)
    newton = Newton(value, spreads, kind, control)
    path = newton.maximum(start)
    newton.warn_of(path)
    return path


@np.errstate(all="ignore")
def _centre(
    x: Floats, weights: Floats, kind: str, nocenter: tuple[float, ...]
) -> tuple[Floats, Floats]:
    """Centre the columns in place, and give their means and spreads as R's routine takes them."""
    shares = weights / weights.sum()
    is_plain = takes_only(x, nocenter) if nocenter else np.zeros(x.shape[1], bool)
    counted = weights if kind == "right" else np.ones(len(x))
    means = np.where(is_plain, 0, counted @ x / counted.sum())

    def deviations(rows: slice) -> Floats:
        x[rows] -= means
        return shares[rows] @ (x[rows] ** 2 if kind == "exact" else np.abs(x[rows]))

    spreads = in_blocks(deviations, x.shape) ** (0.5 if kind == "exact" else 1)
    return means, np.where(is_plain | (spreads == 0), 1, spreads)


def spreads_of(x: Floats, kind: str) -> Floats:
    """The same for a fit without weights, to columns whose means do not matter."""
    return _centre(x, np.ones(len(x)), kind, Options().nocenter)[1]


def _robustness(
    rows: Rows, times: FollowUp, weights: Floats, options: Options
) -> tuple[bool, Ints | None]:
    """Whether the variance is the robust one, and its clusters."""
    robust, clusters = rows.robustness(options.robust)
    if options.ties == "exact" and (weights != 1).any():
        raise ArgumentError("Case weights are not supported for the exact method.")
    if options.ties == "exact" and robust:
        raise ArgumentError("A robust variance is not available for the exact method.")
    if options.robust and clusters is None and times.start is not None:
        raise ArgumentError("With start and stop times, robust=True needs cluster= or id=.")
    return robust, clusters


def _slopes(path: Path, options: Options, names: list[str], sets: int) -> Floats:
    is_aliased: Bools = ~path.last.kept
    if is_aliased.any() and sets and not options.singular_ok:
        aliased = listing(np.array(names)[is_aliased])
        raise FitError(f"X matrix deemed to be singular, as singular_ok is False: see {aliased}.")
    if not np.isfinite(path.last.beta).all():
        raise DataError("The coefficients overflow. Rescale the inputs.")
    return np.where(is_aliased, np.nan, path.last.beta)


def _with_robust_errors(
    parameters: CoxParameters,
    model: PartialLikelihood,
    start: Floats,
    eta: Floats,
    clusters: Ints | None,
) -> CoxParameters:
    """Lin and Wei (1989), "The robust inference for the Cox proportional hazards model"."""

    def test_at(predictors: Floats) -> float:
        scores = Hazards(model, predictors).scores(model.weights, clusters)
        inverse = Inverse(scores.T @ scores, parameters.options.control.toler_chol)
        return inverse.quadratic_form(scores.sum(axis=0))

    def squared_influences(rows: slice) -> Floats:
        # Not the scores' products between two inverses, which lose all digits if those are huge.
        influences = scores[rows] @ naive
        return influences.T @ influences

    test = test_at(row_products(model.x, start))  # R omits the offset here
    scores, naive = Hazards(model, eta).scores(model.weights, clusters), parameters.variance
    robust = in_blocks(squared_influences, scores.shape)
    return replace(parameters, variance=robust, naive_variance=naive, robust_score_test=test)


def _with_wald_test(parameters: CoxParameters, start: Floats) -> CoxParameters:
    known = ~np.isnan(parameters.slopes)
    variance = parameters.variance[np.ix_(known, known)]
    inverse = Inverse(variance, parameters.options.control.toler_chol)
    return replace(parameters, wald_test=inverse.quadratic_form((parameters.beta - start)[known]))
