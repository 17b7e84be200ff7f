"""From a model frame to the arrays on which a conditional inference tree grows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rparity._core.conditional.moments import Design, Response
from rparity._core.conditional.scores import design_of, response_scores
from rparity._core.errors import ArgumentError, DataError, listing, suggestion
from rparity._core.formula.frame import ModelFrame
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import row_label
from rparity._core.values.vector import Vector


@dataclass(frozen=True, eq=False)
class Variable:
    """An input or a response."""

    label: str  # as R code
    name: str  # as it is printed
    vector: Vector

    @property
    def is_nominal(self) -> bool:
        """Whether it is split by subsets of levels, and not at a cut."""
        return self.vector.kind == "factor"


@dataclass(frozen=True, eq=False)
class Training:
    """The data of one fit."""

    inputs: list[Variable]
    responses: list[Variable]
    design: Design
    response: Response

    @property
    def columns(self) -> Floats:
        """The inputs, for routing."""
        return self.design.values[: len(self.inputs)]


def training_data(
    frame: ModelFrame, labels: Iterable[str], scores: Mapping[str, Floats], *, as_party: bool
) -> Training:
    """The inputs with these labels and the responses, checked and transformed."""
    inputs = [_variable(frame, label, frame.variables[label]) for label in labels]
    responses = [_variable(frame, label, vector) for label, vector in frame.responses.items()]
    for variable in inputs:
        if variable.vector.kind == "surv":
            raise DataError(f"{variable.name} can be the response of a ctree, but not an input.")
    _check_scores(scores, {v.name: v.vector for v in [*responses, *inputs]})
    weights = np.ones(len(frame)) if frame.weights is None else np.array(frame.weights)
    if not weights.any():
        raise DataError("weights are all 0, so there is nothing to fit.")
    return training_of(inputs, responses, weights, scores, as_party=as_party)


def training_of(
    inputs: list[Variable],
    responses: list[Variable],
    weights: Floats,
    scores: Mapping[str, Floats],
    *,
    as_party: bool,
) -> Training:
    """The variables, transformed."""
    blocks = [
        response_scores(v.name, v.vector, scores.get(v.name), as_party=as_party) for v in responses
    ]
    tested = np.ascontiguousarray(np.hstack(blocks))
    named = [(variable.name, variable.vector) for variable in inputs]
    return Training(
        inputs=inputs,
        responses=responses,
        design=design_of(named, scores, tested.shape, as_party=as_party),
        response=Response(tested, weights, as_party),
    )


def level_scores(scores: Any) -> dict[str, Floats]:
    """The argument `scores`: for some ordered factors, a number for each level."""
    try:
        return {str(name): np.array(s, dtype=float) for name, s in (scores or {}).items()}
    except (AttributeError, TypeError, ValueError):
        raise ArgumentError(
            f"scores must be a dict from names of ordered factors to numbers, not {scores!r}."
        ) from None


def refuse_missing_response(frame: ModelFrame, mend: str) -> None:
    """Raise if any response is NA."""
    for label, vector in frame.responses.items():
        if (missing := vector.missing()).any():
            raise DataError(
                f"The response {frame.name(label)} is missing in {missing.sum():,} of "
                f"{len(frame):,} rows, first in {row_label(frame.index, missing)}. {mend}"
            )


def refuse_unsupported(given: Mapping[str, Any], unsupported: Iterable[str]) -> None:
    """Raise for an argument that R has and rparity lacks."""
    for name in unsupported:
        if given.get(name) is not None:
            raise ArgumentError(f"rparity does not support {name}; leave it out.")


def _variable(frame: ModelFrame, label: str, vector: Vector) -> Variable:
    name = frame.name(label)
    if vector.kind in ("date", "datetime"):
        raise DataError(f"{name} holds dates, which a ctree cannot use. Write as.numeric({label}).")
    if vector.kind == "matrix":
        if vector.values.shape[1] != 1:
            raise DataError(
                f"{name} has {vector.values.shape[1]} columns, but a ctree needs one for each "
                "variable. Join them with +, also on the left of the formula."
            )
        vector = Vector("double", vector.values.ravel())
    if vector.kind == "surv":
        times = vector.values[:, 0]
        if (faulty := (times < 0) | np.isinf(times)).any():
            raise DataError(
                f"The times of {name} must not be negative or infinite, "
                f"but {row_label(frame.index, faulty)} has {times[faulty][0]:g}."
            )
    return Variable(label, name, vector)


def _check_scores(scores: Mapping[str, Floats], vectors: dict[str, Vector]) -> None:
    ordered = [name for name, vector in vectors.items() if vector.kind == "ordered"]
    for name, values in scores.items():
        if name not in ordered:
            raise ArgumentError(
                f"scores names {name!r}, which is not an ordered factor of the formula."
                f"{suggestion(name, ordered)}"
            )
        levels = len(vectors[name].levels)
        if values.shape != (levels,) or not np.isfinite(values).all():
            raise ArgumentError(
                f"scores needs {levels} finite numbers for {name!r}, whose levels in the fit are "
                f"{listing(vectors[name].levels)}."
            )
