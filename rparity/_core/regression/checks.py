"""Refusals of values that the arithmetic of any regression cannot take."""

from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from rparity._core.arguments import flag
from rparity._core.errors import ArgumentError, DataError, listing
from rparity._core.formula.design import Design
from rparity._core.formula.frame import ModelFrame
from rparity._core.regression.fitting.packed import Matrix, PackedMatrix
from rparity._core.values.arrays import Bools, Floats
from rparity._core.values.frames import as_vector, row_label
from rparity._core.values.vector import Vector

AnyMatrix = TypeVar("AnyMatrix", bound=Matrix)


def checked_rows(frame: ModelFrame) -> tuple[Floats, Floats]:
    """The weights and the offset of a frame, all of whose values must be finite."""
    frame.warn_if_response_is_a_term()
    for label in (frame.response_label, *frame.terms.inputs):
        vector = frame.variables.get(label, frame.response)
        if not vector.is_plainly_finite:
            _require_finite(frame, label, vector.numbers())
    if frame.offset is not None:
        _require_finite(frame, "the offset", frame.offset)
    weights = np.ones(len(frame)) if frame.weights is None else frame.weights
    require_weight(weights)
    return weights, np.zeros(len(frame)) if frame.offset is None else frame.offset.astype(float)


def require_weight(weights: Floats) -> None:
    """Some row must count."""
    if not weights.any():
        raise DataError("No rows are left to fit: every row has a weight of zero.")


def finite_products(frame: ModelFrame, design: Design, x: AnyMatrix) -> AnyMatrix:
    """The model matrix, in which products of finite values may have overflowed."""
    columns: Iterable[tuple[int, Floats]]
    if isinstance(x, PackedMatrix):
        columns = ((strip.places[0], strip.values) for strip in x.strips if not strip.is_coded)
    else:
        columns = enumerate(np.transpose(x))
    for place, values in columns:
        if (term := design.assign[place]) and len(design.parts[term - 1]) > 1:
            _require_finite(frame, design.names[place], values)
    return x


def _require_finite(frame: ModelFrame, label: str, values: Floats) -> None:
    if not np.isfinite(values).all():
        problem = "missing and infinite values cannot be fitted"
        refuse_values(frame, label, values, ~np.isfinite(values), problem)


def refuse_values(
    frame: ModelFrame, label: str, values: Floats, faulty: Bools, problem: str
) -> None:
    """Name the first of the `faulty` values, if there is one."""
    if faulty.any():
        where = row_label(frame.index, faulty.reshape(len(faulty), -1).sum(axis=1) > 0)
        raise DataError(f"{problem}, but {label} is {values[faulty][0]:g} in {where}.")


def finite_numbers(name: str, value: object) -> Vector:
    """A copy of an argument that holds coefficients."""
    vector = as_vector(value, name)
    if vector.is_coded or not np.isfinite(vector.values).all():
        raise ArgumentError(f"{name} must be finite numbers, not {value!r:.80}.")
    return Vector("double", vector.values.copy())


def coefficients_to_start(start: Vector | None, names: list[str]) -> Floats | None:
    """The values of `start`, which must be as many as the `names`."""
    if start is not None and len(start) != len(names):
        raise ArgumentError(
            f"start has {len(start)} values, but needs {len(names)}: for {listing(names, 10)}."
        )
    return None if start is None else start.values


def check_kept_parts(**choices: object) -> None:
    """R's arguments that say which parts a model keeps. Here all are made on demand."""
    for name, value in choices.items():
        flag(name, value)
