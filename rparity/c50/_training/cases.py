"""The data as the engine sees them: single precision, with discrete values as numbers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, RQuirkWarning, warn
from rparity._core.formula.frame import ModelFrame
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.frames import row_label
from rparity._core.values.vector import Vector, recoded
from rparity.c50._kernels.tree import Rows, Singles

# Every discrete predictor has this value ahead of its levels.
NOT_APPLICABLE = "N/A"
_UNKNOWN = "?"


@dataclass(frozen=True)
class Predictor:
    """One column of the model frame."""

    label: str  # in the model frame
    name: str
    levels: tuple[str, ...] | None  # None for a number
    is_ordered: bool = False

    @property
    def values(self) -> tuple[str, ...]:
        """The texts of its discrete values."""
        return () if self.levels is None else (NOT_APPLICABLE, *map(_squeezed, self.levels))

    @property
    def width(self) -> int:
        """The number of its discrete values."""
        return 0 if self.levels is None else len(self.levels) + 1

    @property
    def shown(self) -> str:
        """Its name in the engine's output."""
        return re.sub("([:;])", r"\\\1", re.sub("^sample", "__Sample", _squeezed(self.name)))


@dataclass(frozen=True, eq=False)
class Schema:
    """What the numbers of `Cases` stand for."""

    predictors: tuple[Predictor, ...]
    levels: tuple[str, ...]  # of the outcome

    @property
    def classes(self) -> list[str]:
        """The classes' names in the engine's output."""
        return [_squeezed(level).replace(":", r"\:") for level in self.levels]


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows with their classes. The last two fields describe all rows given, in a sample too."""

    schema: Schema
    values: Singles  # a row for each predictor; NaN is missing
    classes: Ints  # -1 is missing
    weights: Singles | None  # as given
    has_missing: Bools
    has_not_applicable: Bools

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def class_count(self) -> int:
        """The levels of the outcome, used or not."""
        return len(self.schema.levels)

    def take(self, rows: Ints | Rows) -> Self:
        """Some of the rows."""
        return replace(
            self,
            values=self.values.take(rows, axis=1),
            classes=self.classes[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    def classified(self) -> Self:
        """The rows whose class is known."""
        return self if (self.classes >= 0).all() else self.take(np.flatnonzero(self.classes >= 0))

    def class_totals(self, weights: Singles | Floats) -> Floats:
        """The weight of each class."""
        return np.bincount(self.classes, weights, self.class_count).astype(float)


def read_cases(frame: ModelFrame) -> Cases:
    """Every row of the model frame, those without a class too."""
    predictors = tuple(
        _predictor(label, frame.name(label), vector) for label, vector in frame.variables.items()
    )
    _warn_of_reserved_levels([frame.response, *frame.variables.values()])
    values = encoded(predictors, [*frame.variables.values()], frame.index)
    outcome = frame.response
    is_discrete = np.array([predictor.levels is not None for predictor in predictors])
    return Cases(
        schema=Schema(predictors, outcome.levels),
        values=values,
        classes=_codes(outcome, [_squeezed(level) for level in outcome.levels]),
        weights=None if frame.weights is None else _singles(frame.weights, "weights", frame.index),
        has_missing=np.isnan(values).sum(axis=1) > 0,
        has_not_applicable=is_discrete & (values == 0).any(axis=1),
    )


def encoded(
    predictors: Sequence[Predictor], vectors: Sequence[Vector | None], index: pd.Index
) -> Singles:
    """The values of the predictors, a row for each; one without a vector is missing."""
    values = np.full((len(predictors), len(index)), np.nan, dtype=np.float32)
    for column, predictor, vector in zip(values, predictors, vectors, strict=True):
        if vector is not None and predictor.levels is None:
            column[:] = _singles(vector.values.ravel(), predictor.name, index)
        elif vector is not None:
            codes = _codes(vector, predictor.values)
            np.copyto(column, codes, where=codes >= 0)
    return values


def _predictor(label: str, name: str, vector: Vector) -> Predictor:
    if vector.kind in ("date", "datetime"):
        raise DataError(f"C5.0 cannot use the dates in {name}; use as.numeric({label}) instead.")
    if vector.values.size != len(vector):
        raise DataError(f"C5.0 cannot use {name}, which has several columns; give each its own.")
    if vector.kind == "character":
        return Predictor(label, name, _in_order_of_appearance(vector))
    if vector.is_factor:
        is_ordered = vector.kind == "ordered" and len(vector.levels) > 2
        return Predictor(label, name, vector.levels, is_ordered)
    return Predictor(label, name, None)


def _in_order_of_appearance(vector: Vector) -> tuple[str, ...]:
    # R declares a missing string as a level named NA, which no case then takes.
    texts = [*vector.levels, "NA"]
    return tuple(texts[code] for code in pd.unique(vector.values))


def _squeezed(text: str) -> str:
    return re.sub(r"[ \t\n]+", " ", text).strip(" ")


def _codes(vector: Vector, texts: Sequence[str]) -> Ints:
    places = {text: place for place, text in reversed(list(enumerate(texts)))} | {_UNKNOWN: -1}
    return recoded(vector.values, [places[_squeezed(level)] for level in vector.levels])


def _singles(numbers: Floats, name: str, index: pd.Index) -> Singles:
    with np.errstate(over="ignore"):
        singles = numbers.astype(np.float32) + np.float32(0)  # adding 0 makes -0 plain 0
    if (infinite := np.isinf(singles)).any():
        raise DataError(
            f"{name} is {numbers[infinite][0]:g} in {row_label(index, infinite)}, but C5.0 needs "
            "numbers between -3.4e38 and 3.4e38. Make it finite, or missing."
        )
    return singles


def _warn_of_reserved_levels(vectors: Iterable[Vector]) -> None:
    if any(level.strip() == _UNKNOWN for vector in vectors for level in vector.levels):
        warn(f"As in R, C5.0 takes the level {_UNKNOWN!r} for a missing value.", RQuirkWarning)
