"""The response of each method, checked and made ready for the kernels."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rparity._core.arguments import choice, number
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.responses import RIGHT_CENSORED
from rparity._core.values.arithmetic import exp, long_sum, plain_sum
from rparity._core.values.arrays import Bools, Floats
from rparity._core.values.frames import row_label
from rparity._core.values.vector import Vector
from rparity.rpart._hazard import cumulative_hazard
from rparity.rpart._kernels.layout import ANOVA, GINI, INFORMATION, POISSON, Response

METHODS = ("anova", "poisson", "class", "exp")
MOST_CLASSES = 1_000
_NO_VALUES = np.empty(0)


@dataclass(frozen=True, eq=False)
class Target:
    """What a tree predicts, and how."""

    method: str
    response: Response
    parms: dict[str, Any]  # with R's defaults filled in, and its numbers for the choices
    classes: Vector | None = None  # the response's levels, without the rows
    class_weights: Floats | None = None

    @property
    def has_rates(self) -> bool:
        """Whether the method is poisson or exp."""
        return self.response.method == POISSON

    @property
    def only_counts(self) -> bool:
        """Whether every sum over rows is a count, which is the same in any order."""
        response = self.response
        factors = {*response.altered_priors.tolist(), *response.prior_ratios.tolist()}
        return not response.weighted and factors == {1}

    @property
    def class_count(self) -> int:
        """The number of levels up to the last that occurs."""
        return len(self.response.loss)

    @property
    def width(self) -> int:
        """How many fitted values a node has."""
        return self.class_count + 2 if self.method == "class" else 2 if self.has_rates else 1

    @property
    def prior_events(self) -> float:
        """Those that every node of a tree of rates is given, to shrink its rate."""
        shrink = self.parms.get("shrink")
        return 1 / (shrink * shrink) if shrink else 0.0

    def prior_time(self, training: Bools | slice) -> float:
        """For a tree of rates on these rows, which shrinks towards their own mean."""
        response = self.response
        if not self.prior_events:
            return 0.0
        weights = response.weights[training]
        events = np.float64(plain_sum(response.y[training] * weights))
        with np.errstate(all="ignore"):
            return self.prior_events / (events / plain_sum(response.time[training] * weights))

    def in_full(self, values: Floats) -> Floats:
        """R's `yval2`, or `yval` as one column, from the values that growth keeps."""
        if self.class_weights is None:
            return values
        shares = values[:, 1:-1] * (self.parms["prior"] / np.maximum(1, self.class_weights))
        totals = np.cumsum(shares, axis=1, dtype=np.longdouble)[:, -1:].astype(float)
        weights = self.response.weights
        total = long_sum(weights) if self.response.weighted else len(weights)
        with np.errstate(invalid="ignore"):
            return np.hstack([values[:, :-1], shares / totals, values[:, -1:] / total])


def target_of(frame: ModelFrame, method: str | None, parms: Any) -> Target:
    """The frame's response under `method`, which by default follows from its type."""
    y = frame.response
    if y.kind == "matrix" and y.values.shape[1] == 1:
        y = Vector("double", y.values[:, 0])
    _refuse(frame, y.missing(), "is missing")
    if frame.weights is not None and not frame.weights.any():
        raise DataError("weights are 0 in every row.")
    if frame.offset is not None and not np.isfinite(frame.offset).all():
        where = row_label(frame.index, ~np.isfinite(frame.offset))
        raise DataError(f"The offset is missing or infinite in {where}.")
    if method is None:
        by_kind = {"surv": "exp", "matrix": "poisson"}
        method = "class" if y.is_coded else by_kind.get(y.kind, "anova")
    if (y.is_matrix and method in ("anova", "class")) or (
        y.kind == "character" and method != "class"
    ):
        raise DataError(
            f"method={method!r} cannot fit the {y.kind} response {frame.response_label}."
        )
    if method == "class":
        return _classes(frame, y.as_factor(), _named(parms, ("prior", "loss", "split")))
    if method == "anova":
        return _means(frame, y, parms)
    return _rates(frame, y, method, _named(parms, ("method", "shrink")))


def _means(frame: ModelFrame, y: Vector, parms: Any) -> Target:
    if parms is not None:
        warn("As in R, method='anova' ignores parms. Is the response a factor?", RQuirkWarning)
    _refuse(frame, np.isinf(y.numbers()), "is infinite")
    values = y.numbers() if frame.offset is None else y.numbers() - frame.offset
    return Target("anova", _response(frame, ANOVA, values), {})


def _rates(frame: ModelFrame, y: Vector, method: str, parms: dict[str, Any]) -> Target:
    if method == "exp" and y.kind != "surv":
        raise DataError("method='exp' needs a response of the form Surv(time, status).")
    if y.kind == "surv" and y.columns != RIGHT_CENSORED:
        raise DataError(f"{frame.response_label} must be right-censored, as in Surv(time, event).")
    if y.is_matrix and y.values.shape[1] != 2:
        raise DataError(f"{frame.response_label} must have 2 columns: the times and the events.")
    time, events = y.values.T if y.is_matrix else (np.ones(len(y)), y.numbers())
    _refuse(frame, np.isinf(time) | np.isinf(events), "is infinite")
    _refuse(frame, time <= 0, "must have times above 0, but does not")
    _refuse(frame, events < 0, "has a negative number of events")
    if method == "exp":
        if not events.any():
            raise DataError(f"{frame.response_label} has no events.")
        time = cumulative_hazard(time, events)
    if frame.offset is not None:
        time = time * exp(frame.offset)
    by_roots = choice("parms['method']", parms.get("method", "dev"), ("deviance", "sqrt")) == "sqrt"
    shrink = number("parms['shrink']", parms.get("shrink", 0 if by_roots else 1), 0)
    response = _response(frame, POISSON, events)._replace(time=np.array(time))
    return Target(method, response, {"shrink": shrink, "method": 1 + by_roots})


def _classes(frame: ModelFrame, y: Vector, parms: dict[str, Any]) -> Target:
    if frame.offset is not None:
        raise DataError("A classification tree cannot have an offset.")
    split = choice("parms['split']", parms.get("split", "gini"), ("gini", "information"))
    response = _response(frame, GINI if split == "gini" else INFORMATION, y.values)
    count, weights = int(y.values.max()) + 1, response.weights
    if count > MOST_CLASSES:
        raise DataError(
            f"The response {frame.response_label} has {count:,} classes, and the limit is "
            f"{MOST_CLASSES:,}. If it is a measurement, make it numeric and use method='anova'."
        )
    class_weights = sums = np.bincount(y.values, weights).astype(float)
    total = float(len(weights))
    if response.weighted:
        class_weights = np.array([long_sum(weights[y.values == k]) for k in range(count)])
        total = plain_sum(weights)
    prior = _prior(parms["prior"], count) if "prior" in parms else None
    prior = class_weights / long_sum(class_weights) if prior is None else prior
    loss = _loss(parms["loss"], count) if "loss" in parms else 1 - np.eye(count)
    shares = sums / total
    shares[shares == 0] = np.inf  # a class without weight then has no influence
    terms = loss * prior[:, None]
    altered = np.cumsum(terms, axis=1)[:, -1] / (
        plain_sum(terms.ravel()) * shares if count > 1 else 1
    )
    response = response._replace(prior_ratios=prior / shares, altered_priors=altered, loss=loss)
    return Target(
        "class",
        response,
        {"prior": prior, "loss": loss, "split": 1 if split == "gini" else 2},
        y.take(np.arange(0)),
        class_weights,
    )


def _response(frame: ModelFrame, method: int, y: np.ndarray) -> Response:
    return Response(
        method=method,
        y=np.array(y, dtype=float),
        time=_NO_VALUES,
        weights=np.ones(len(y)) if frame.weights is None else np.array(frame.weights),
        weighted=frame.weights is not None,
        prior_ratios=_NO_VALUES,
        altered_priors=_NO_VALUES,
        loss=np.empty((0, 0)),
    )


def _named(parms: Any, names: Collection[str]) -> dict[str, Any]:
    if parms is not None and not isinstance(parms, Mapping):
        raise ArgumentError(f"parms must be a dict with some of the keys {', '.join(names)}.")
    given = {choice("A key of parms", key, names): value for key, value in (parms or {}).items()}
    return {name: value for name, value in given.items() if value is not None}


def _prior(given: Any, classes: int) -> Floats:
    prior = finite_numbers("parms['prior']", given)
    if prior.shape != (classes,):
        raise ArgumentError(f"parms['prior'] must have {classes} numbers, one for each class.")
    if (prior < 0).any():
        raise ArgumentError("parms['prior'] must not be negative.")
    if (total := long_sum(prior)) != 1:
        raise ArgumentError(f"parms['prior'] must sum to exactly 1, not {total!r}.")
    return prior


def _loss(given: Any, classes: int) -> Floats:
    loss = finite_numbers("parms['loss']", given)
    if loss.shape not in ((classes, classes), (classes * classes,)):
        raise ArgumentError(f"parms['loss'] must have {classes} rows of {classes} numbers.")
    loss = loss.reshape((classes, classes), order="F").copy()
    if loss.diagonal().any():
        raise ArgumentError("parms['loss'] must have zeros on its diagonal.")
    if (loss < 0).any() or not loss.any(axis=1).all():
        raise ArgumentError("parms['loss'] must have no negative entry, and no row of zeros.")
    return loss


def finite_numbers(name: str, given: Any) -> Floats:
    """A copy of an argument that is a vector or matrix of numbers."""
    try:
        numbers = np.array(given, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        numbers = np.array([np.nan])
    if not np.isfinite(numbers).all():
        raise ArgumentError(f"{name} must hold finite numbers, not {given!r}.")
    return numbers


def _refuse(frame: ModelFrame, faulty: Bools, fault: str) -> None:
    if faulty.any():
        where = row_label(frame.index, faulty)
        raise DataError(f"The response {frame.response_label} {fault} in {where}.")
