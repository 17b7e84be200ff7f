"""From a request to the parts of a multinomial model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import special

from rparity._core.errors import ArgumentError, DataError, listing, warn
from rparity._core.formula.contrasts import Contrast
from rparity._core.formula.design import plan_design
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.predictors import check_classes
from rparity._core.formula.request import Request
from rparity._core.regression.checks import checked_rows, finite_products, refuse_values
from rparity._core.regression.classes import ClassObserved, ClassParameters, ClassTraining
from rparity._core.regression.fitting.blocks import one_blas_thread, shares
from rparity._core.regression.fitting.least_squares import is_small, solve
from rparity._core.regression.fitting.packed import PackedMatrix
from rparity._core.regression.records import Inputs, UsedRows
from rparity._core.regression.variable_metric import Limits, Objective, minimise
from rparity._core.runtime.job import Job
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector
from rparity.nnet import _kernels
from rparity.nnet._loss import Loss
from rparity.nnet._ordered_loss import OrderedLoss

_RANK_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class Options:
    """The checked arguments of `multinom` that are not in the request."""

    contrasts: dict[str, Contrast] = field(default_factory=dict)
    Hess: bool = False
    decay: float = 0.0
    maxit: int = 100
    abstol: float = 1e-4
    reltol: float = 1e-8
    trace: bool = True
    MaxNWts: int = 1000

    def given(self) -> dict[str, Any]:
        """Those that differ from R's defaults."""
        defaults = vars(Options())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}


@dataclass(frozen=True, eq=False, kw_only=True)
class MultinomParameters(ClassParameters):
    """The estimate."""

    options: Options
    coefficients: Floats  # a row for each class but the first
    is_logistic: bool  # whether the response is a factor of two classes
    rows_with_weight: int


Parts = tuple[MultinomParameters, ClassObserved, ClassTraining]


@one_blas_thread
def fit_multinom(request: Request, options: Options) -> Parts:
    """Minimise the loss from coefficients of 0."""
    frame = build_frame(request)
    weights, offset = checked_rows(frame)
    design, classes = plan_design(frame, options.contrasts), _classes(frame)
    is_logistic = len(classes.levels) == 2 and not frame.response.is_matrix
    _check_size(frame, len(design.names), classes.levels, is_logistic, options)
    observed, weights = _shares(frame, classes, weights)
    x = finite_products(frame, design, PackedMatrix.of_design(design, frame.variables, len(frame)))
    others = len(observed) - 1
    limits = Limits(options.maxit, options.reltol, options.abstol, options.trace)
    with Job("multinom", options.maxit, brief=len(shares(x.shape)) == 1) as job:
        loss: Objective
        if is_small(*x.shape):
            given = x.dense(), observed.T, weights, frame.offset
            loss = OrderedLoss(*given, options.decay, is_logistic)
        else:
            pulls = np.empty((others, len(frame)))
            rows = _kernels.Rows(x.slots.addresses, observed, weights, offset, pulls, is_logistic)
            loss = Loss(x, rows, options.decay, frame.offset is not None, job)
        minimum = minimise(loss, np.zeros(others * x.shape[1]), limits, job.advance)
    coefficients = minimum.point.reshape(others, -1)
    parameters = MultinomParameters(
        inputs=Inputs.of(request, frame, design),
        classes=classes.take(np.empty(0, int)),
        deviance=2 * minimum.value,
        edf=others * _rank(x),
        weight=long_sum(weights),
        converged=minimum.converged,
        options=options,
        coefficients=coefficients,
        is_logistic=is_logistic,
        rows_with_weight=int(np.count_nonzero(weights)),
    )
    fitted = probabilities(x, coefficients, is_logistic, offset)
    by_row = ClassObserved(UsedRows.of(frame), observed.T, weights, fitted)
    return parameters, by_row, ClassTraining(frame)


def _classes(frame: ModelFrame) -> Vector:
    """The response as a factor of the classes that occur; for counts, a factor of the columns."""
    response, label = frame.response, frame.response_label
    if response.kind == "surv":
        raise DataError(f"The response {label} holds survival times, not classes.")
    if response.is_matrix:
        count = response.values.shape[1]
        classes = Vector("factor", np.empty(0, np.int32), column_classes(response.columns, count))
    else:
        declared = response.as_factor()
        classes = declared.without_unused_levels()
        check_classes(label, classes)
        if empty := [level for level in declared.levels if level not in classes.levels]:
            named = " ".join(f"‘{level}’" for level in empty)
            warn(f"group {named} is empty" if len(empty) == 1 else f"groups {named} are empty")
    if len(classes.levels) < 2:
        raise DataError(
            f"need two or more classes to fit a multinom model, but {label} has only "
            f"{listing(classes.levels)} in the rows used."
        )
    return classes


def column_classes(names: Sequence[str], count: int) -> tuple[str, ...]:
    """The classes of a matrix of counts: its columns' names, or else their numbers."""
    labels = [name or str(place) for place, name in enumerate(names or [""] * count, start=1)]
    return tuple(labels if len(set(labels)) == count else map(str, range(1, count + 1)))


def _shares(frame: ModelFrame, classes: Vector, weights: Floats) -> tuple[Floats, Floats]:
    """For each class and row its share, and the weights times the rows' totals."""
    if not frame.response.is_matrix:
        is_own = classes.values == np.arange(len(classes.levels))[:, None]
        return is_own.astype(float), np.array(weights)
    counts, label = frame.response.values, frame.response_label
    refuse_values(frame, label, counts, counts < 0, "counts cannot be negative")
    totals = np.cumsum(counts, axis=1, dtype=np.longdouble)[:, -1].astype(float)  # as rowSums
    problem = "some case has no observations: each row needs a count"
    refuse_values(frame, f"the sum of {label}", totals, totals == 0, problem)
    return np.ascontiguousarray((counts / totals[:, None]).T), weights * totals


def _check_size(
    frame: ModelFrame, columns: int, classes: Sequence[str], is_logistic: bool, options: Options
) -> None:
    """Refuse what R refuses, and print the first line of its trace."""
    if not columns:
        raise DataError("multinom needs an intercept or an input.")
    has_offset = frame.offset is not None
    if has_offset and not is_logistic:
        raise DataError("multinom takes an offset only for a response of two classes.")
    in_all = (columns + 1 + has_offset) * (1 if is_logistic else len(classes))
    if in_all > options.MaxNWts:
        raise ArgumentError(
            f"too many ({in_all}) weights, for {len(classes)} classes and {columns:,} columns. "
            f"If that is meant, pass MaxNWts={in_all}."
        )
    if options.trace:
        print(f"# weights:  {in_all} ({columns * (len(classes) - 1)} variable)")


def _rank(x: PackedMatrix) -> int:
    form = x.dense() if is_small(*x.shape) else x
    return len(solve(form, np.zeros(len(x)), np.ones(len(x)), _RANK_TOLERANCE, False).kept)


@np.errstate(all="ignore")
def probabilities(
    x: PackedMatrix, coefficients: Floats, is_logistic: bool, offset: Floats | float = 0.0
) -> Floats:
    """A column for each class."""
    scores = np.zeros((len(coefficients) + 1, len(x)))
    for own, slopes in zip(scores[1:], coefficients, strict=True):
        own[:] = x.times(slopes) + offset
    if is_logistic:
        is_extreme = np.abs(scores[1]) > _kernels.LOGISTIC_LIMIT
        second = np.where(is_extreme, scores[1] > 0, special.expit(scores[1]))
        return np.array([1 - second, second]).T
    odds = np.exp(scores - scores.max(axis=0))
    return (odds / odds.sum(axis=0)).T


def information(x: Floats, fitted: Floats, weights: Floats) -> Floats:
    """The exact one, without the penalty."""
    others, width = fitted.shape[1] - 1, x.shape[1]
    blocks = np.empty((others, width, others, width))
    for one, other in zip(*np.triu_indices(others), strict=True):
        spread = weights * fitted[:, one + 1] * ((one == other) - fitted[:, other + 1])
        blocks[one, :, other] = blocks[other, :, one] = x.T @ (x * spread[:, None])
    return blocks.reshape(others * width, -1)
