"""The data as the engine sees them: single precision, with discrete values as numbers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, RQuirkWarning, warn
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.predictors import Predictor, predictors_of
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.frames import row_label
from rparity._core.values.vector import Vector, recoded
from rparity.c50._kernels.tree import Rows, Singles

# Every discrete predictor has this value ahead of its levels.
NOT_APPLICABLE = "N/A"
_UNKNOWN = "?"


class Attribute(Predictor):
    """A predictor as the engine sees it. The levels of strings are in their order of appearance."""

    __slots__ = ()

    @property
    def is_ordered(self) -> bool:
        """Whether it is split into two ranges of levels."""
        return self.kind == "ordered" and len(self.levels or ()) > 2

    @property
    def codes(self) -> Ints:
        """The discrete value of each level, or -1 if it counts as missing."""
        return _codes(self.levels or (), self.values)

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

    predictors: tuple[Attribute, ...]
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
    found = predictors_of(frame.replay, frame.variables)
    predictors = tuple(
        _attribute(predictor, frame.variables[predictor.label]) for predictor in found
    )
    _refuse_equal_names(predictors)
    _warn_of_reserved_levels([frame.response, *frame.variables.values()])
    values = encoded(predictors, [*frame.variables.values()], frame.index)
    outcome = frame.response
    is_discrete = np.array([predictor.levels is not None for predictor in predictors])
    return Cases(
        schema=Schema(predictors, outcome.levels),
        values=values,
        classes=recoded(outcome.values, _codes(outcome.levels, [*map(_squeezed, outcome.levels)])),
        weights=None if frame.weights is None else _singles(frame.weights, "weights", frame.index),
        has_missing=np.isnan(values).sum(axis=1) > 0,
        has_not_applicable=is_discrete & (values == 0).any(axis=1),
    )


def encoded(
    predictors: Sequence[Attribute], vectors: Sequence[Vector | None], index: pd.Index
) -> Singles:
    """The values of the predictors, a row for each; one without a vector is missing."""
    values = np.full((len(predictors), len(index)), np.nan, dtype=np.float32)
    for column, predictor, vector in zip(values, predictors, vectors, strict=True):
        if vector is not None and predictor.levels is None:
            column[:] = _singles(vector.values.ravel(), predictor.name, index)
        elif vector is not None:
            codes = recoded(vector.values, _codes(vector.levels, predictor.values))
            np.copyto(column, codes, where=codes >= 0)
    return values


def _attribute(predictor: Predictor, vector: Vector) -> Attribute:
    label, name, kind, levels, column = predictor
    if kind in ("date", "datetime"):
        raise DataError(f"C5.0 cannot use the dates in {name}; use as.numeric({label}) instead.")
    levels = _in_order_of_appearance(vector) if kind == "character" else levels
    return Attribute(label, name, kind, levels, column)


def _refuse_equal_names(predictors: Sequence[Attribute]) -> None:
    seen: dict[str, str] = {}
    for predictor in predictors:
        if (other := seen.setdefault(predictor.shown, predictor.name)) != predictor.name:
            raise DataError(f"C5.0 cannot tell {other!r} from {predictor.name!r}; rename one.")


def _in_order_of_appearance(vector: Vector) -> tuple[str, ...]:
    # R declares a missing string as a level named NA, which no case then takes.
    texts = [*vector.levels, "NA"]
    return tuple(texts[code] for code in pd.unique(vector.values))


def _squeezed(text: str) -> str:
    return re.sub(r"[ \t\n]+", " ", text).strip(" ")


def _codes(levels: Sequence[str], texts: Sequence[str]) -> Ints:
    places = {text: place for place, text in reversed(list(enumerate(texts)))} | {_UNKNOWN: -1}
    return np.array([places[_squeezed(level)] for level in levels], dtype=np.int32)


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
