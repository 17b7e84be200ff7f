"""From a request, or from R's file, to the parts of an ordinal model."""

import warnings
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from rparity._core.errors import (
    ArgumentError,
    DataError,
    FitError,
    RQuirkWarning,
    RWarning,
    listing,
    warn,
)
from rparity._core.formula.contrasts import Contrast
from rparity._core.formula.design import plan_design
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.predictors import check_classes
from rparity._core.formula.request import Request
from rparity._core.model.call import Call
from rparity._core.regression.checks import checked_rows, coefficients_to_start, finite_products
from rparity._core.regression.classes import ClassObserved, ClassParameters, ClassTraining
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.distributions import Response
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.fitting.scoring import Likelihood, first_point, fisher_scoring
from rparity._core.regression.from_r import saved_regression
from rparity._core.regression.records import Inputs, UsedRows
from rparity._core.regression.variable_metric import Limits
from rparity._core.rfile.objects import RObject
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector
from rparity.mass._ranks.likelihood import (
    METHODS,
    OrdinalLikelihood,
    class_probabilities,
    covariance_of,
    parameters_of,
)

_PROBITS_PER_LOGIT = 1.7


@dataclass(frozen=True, eq=False)
class Options:
    """The checked arguments of `polr` that are not in the request."""

    method: str = "logistic"
    Hess: bool = False
    contrasts: dict[str, Contrast] = field(default_factory=dict)
    control: dict[str, float] = field(default_factory=dict)
    start: Vector | None = None

    @property
    def limits(self) -> Limits:
        """The optimiser's."""
        return Limits(**self.control)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False, kw_only=True)
class PolrParameters(ClassParameters):
    """The estimate."""

    options: Options
    columns: Ints  # those of the model matrix that have a slope
    slopes: Floats
    thresholds: Floats
    evaluations: tuple[int, int]  # of the likelihood and of its gradient


Parts = tuple[PolrParameters, ClassObserved | None, ClassTraining | None]


def fit_polr(request: Request, options: Options) -> Parts:
    """Minimise from the start that R takes."""
    frame = build_frame(request)
    (weights, offset), classes = checked_rows(frame), _ranks(frame)
    design = plan_design(frame, options.contrasts)
    if not design.intercept:
        warn("an intercept is needed and assumed")
    x = finite_products(frame, design, design.matrix(frame.variables, len(frame)))
    columns = np.arange(design.intercept, len(design.names))
    rows = classes.values, weights, offset, options.method
    if options.start is None:
        kept, slopes, thresholds = _start(OrdinalLikelihood(x[:, columns], *rows), classes)
        columns = columns[kept]
    else:
        names = [*design.names[design.intercept :], *threshold_names(classes)]
        slopes, thresholds = np.split(coefficients_to_start(options.start, names), [len(columns)])  # type: ignore[arg-type]
        if (np.diff(thresholds) <= 0).any():
            raise ArgumentError("start must end in thresholds that rise from each to the next.")
    likelihood = OrdinalLikelihood(x[:, columns], *rows)
    minimum = likelihood.minimum(slopes, thresholds, options.limits)
    slopes, thresholds = likelihood.split(minimum.point)
    parameters = PolrParameters(
        inputs=Inputs.of(request, frame, design),
        classes=classes.take(np.empty(0, int)),
        deviance=2 * minimum.value,
        edf=len(minimum.point),
        weight=long_sum(weights),
        converged=minimum.converged,
        options=options,
        columns=columns,
        slopes=slopes,
        thresholds=thresholds,
        evaluations=(minimum.values, minimum.gradients),
    )
    fitted = class_probabilities(options.method, offset + likelihood.x @ slopes, thresholds)
    return parameters, _observed(UsedRows.of(frame), classes, weights, fitted), ClassTraining(frame)


def threshold_names(classes: Vector) -> list[str]:
    """R's, such as "low|high"."""
    return [f"{low}|{high}" for low, high in zip(classes.levels, classes.levels[1:], strict=False)]


def _observed(rows: UsedRows, classes: Vector, weights: Floats, fitted: Floats) -> ClassObserved:
    shares = classes.values[:, None] == np.arange(len(classes.levels))
    return ClassObserved(rows, shares, weights, fitted)


def _ranks(frame: ModelFrame) -> Vector:
    response, label = frame.response, frame.response_label
    if not response.is_coded:
        raise DataError(
            f"The response must be a factor, whose levels give the order, but {label} is "
            f"{response.kind}. Write factor({label})."
        )
    classes = response.as_factor()
    check_classes(label, classes)
    if len(classes.levels) < 3:
        raise DataError(
            f"The response must have 3 or more levels, but {label} has {listing(classes.levels)}. "
            "For two, use glm with family='binomial'."
        )
    if response.kind == "character":
        warn(
            f"{label} is text, so its classes rank by the alphabet: {listing(classes.levels)}."
            f" For another order, write factor({label}, levels = c(...))."
        )
    if empty := np.array(classes.levels)[~classes.used_levels()].tolist():
        warn(
            f"No row has the level {listing(empty)} of {label}. As in R it keeps a threshold, "
            "which means nothing; drop the unused levels.",
            RQuirkWarning,
        )
    return classes


def _start(model: OrdinalLikelihood, classes: Vector) -> tuple[Ints, Floats, Floats]:
    """From a glm for the upper half of the classes: the columns kept, slopes and thresholds."""
    count = len(classes.levels)
    is_upper = np.where(model.weights > 0, model.codes >= count // 2, 0.0)
    family = Family("binomial", METHODS[model.method].first_link)
    x = np.asfortranarray(np.column_stack([np.ones(len(is_upper)), model.x]))
    likelihood = Likelihood(x, Response(is_upper, model.weights), model.offset, family)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "glm.fit: algorithm did not converge", RWarning)
        estimate = fisher_scoring(likelihood, first_point(likelihood), GlmControl())
    if not estimate.converged:
        raise FitError(
            "attempt to find suitable starting values failed, as where the inputs separate the "
            "classes. Pass start=: a slope for each column, and then the thresholds."
        )
    kept = estimate.solution.kept[1:]
    if len(kept) < model.x.shape[1]:
        warn("design appears to be rank-deficient, so dropping some coefs")
    spacing = special.logit(np.arange(1, count) / count)
    spacing /= 1 if model.method == "logistic" else _PROBITS_PER_LOGIT
    thresholds = -estimate.coefficients[0] + spacing - spacing[count // 2 - 1]
    return kept - 1, estimate.coefficients[kept], thresholds


def polr_from_r(item: RObject) -> tuple[Call, Parts]:
    """The model that R saved."""
    saved = saved_regression(item, "MASS", "polr", item["lev"].labels())
    inputs, slopes, thresholds = saved.inputs, item["coefficients"], item["zeta"].numbers()
    names, intercept = inputs.design.names, inputs.design.intercept
    if len(slopes) == len(names) - intercept:
        inputs = saved.named([*names[:intercept], *slopes.names])
    covariance = None
    if "Hessian" in item:
        point = parameters_of(slopes.numbers(), thresholds)
        covariance = covariance_of(point, len(slopes), item["Hessian"].numbers())
    method = item["method"].item()
    if method not in METHODS:
        raise DataError(f"rparity lacks its method, {method!r}")
    values, gradients = item["niter"].integers().tolist()
    parameters = PolrParameters(
        inputs=inputs,
        classes=inputs.response_type,
        deviance=item["deviance"].item(),
        edf=int(item["edf"].item()),
        weight=float(item["n"].item()),
        converged=not item["convergence"].item(),
        covariance=covariance,
        options=Options(method, "Hessian" in item, saved.contrasts),
        columns=np.array([inputs.design.names.index(name) for name in slopes.names], int),
        slopes=slopes.numbers(),
        thresholds=thresholds,
        evaluations=(values, gradients),
    )
    if saved.frame is None or "fitted.values" not in item:
        return saved.call, (parameters, None, None)
    fitted = item["fitted.values"].numbers().reshape(inputs.rows, -1)
    observed = _observed(saved.rows, saved.frame.response, checked_rows(saved.frame)[0], fitted)
    return saved.call, (parameters, observed, ClassTraining(saved.frame))
