"""From a model frame, or new data, to the numbers that a forest splits."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, FormulaError, warn
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.predictors import check_classes
from rparity._core.formula.replay import Replay
from rparity._core.formula.x_and_y import as_table
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.frames import row_label
from rparity._core.values.vector import Vector

MOST_LEVELS = 53  # a split keeps them as the bits of one double
_FEWEST_VALUES_OF_A_REGRESSION = 6


@dataclass(frozen=True, eq=False)
class Reader:
    """A forest's inputs, and how they are found in new data."""

    labels: tuple[str, ...]
    names: tuple[str, ...]
    levels: Ints  # for each, the levels of an unordered factor, or else 1
    replay: Replay
    has_formula: bool

    @classmethod
    def of(cls, frame: ModelFrame, has_formula: bool) -> "Reader":
        """The variables of the terms, in the order of the terms."""
        labels = tuple(dict.fromkeys(label for term in frame.terms.terms for label in term))
        if not labels:
            raise FormulaError("randomForest() needs at least one input on the right of ~.")
        names = tuple(map(frame.name, labels))
        pairs = zip(names, labels, strict=True)
        levels = np.array([_level_count(name, frame.variables[label]) for name, label in pairs])
        return cls(labels, names, levels, frame.replay, has_formula)

    def matrix(self, variables: Mapping[str, Vector]) -> Floats:
        """A row for each row of the data. Factors and strings give R's codes, from 1."""
        return np.column_stack([variables[label].numbers() for label in self.labels])

    def variables(self, newdata: Any, name: str = "newdata") -> tuple[dict[str, Vector], pd.Index]:
        """The inputs of new data, whose columns go by position if they have no names."""
        table = as_table(newdata, name)
        if isinstance(newdata, np.ndarray | list) and not self.has_formula:
            if table.shape[1] != len(self.names):
                raise DataError(
                    f"{name} has {table.shape[1]} columns, but the forest has "
                    f"{len(self.names)} inputs."
                )
            table = table.set_axis(list(self.names), axis="columns")
        untyped = [label for label in self.labels if label in self.replay.untyped]
        new = self.replay.on(table, [label for label in self.labels if label not in untyped])
        for label in untyped:  # R keeps no labels of an ordered factor, and takes its codes
            vector = new.scope.column(*self.replay.recipes[label][:2])
            if vector.kind == "character":
                raise DataError(
                    f"R's file does not say which values {label} had. Make it an ordered "
                    "categorical with the categories of the fit."
                )
            new.variables[label] = vector
        return new.variables, new.index

    def refuse_missing(self, values: Floats, index: pd.Index, name: str) -> None:
        """Raise unless every value is known."""
        for column in np.flatnonzero(np.isnan(values).any(axis=0)):
            raise DataError(
                f"A forest takes no missing values, but {self.names[column]} is missing in "
                f"{row_label(index, np.isnan(values[:, column]))} of {name}. Drop such rows, or "
                "fill them with na_roughfix() or rfImpute()."
            )


def _level_count(name: str, vector: Vector) -> int:
    if vector.values.size != len(vector):
        raise DataError(f"{name} has several columns, but each input of a forest must have one.")
    if vector.kind == "factor" and len(vector.levels) > MOST_LEVELS:
        raise DataError(
            f"{name} has {len(vector.levels):,} levels, but a forest can not handle categorical "
            f"predictors with more than {MOST_LEVELS}. Merge rare levels, or leave it out."
        )
    return max(1, len(vector.levels)) if vector.kind == "factor" else 1


def checked_response(frame: ModelFrame) -> Vector:
    """A factor with rows of every class, or finite numbers."""
    response, name = frame.response, frame.name(frame.response_label)
    if response.values.size != len(response):
        raise DataError(f"The response {name} has several columns; a forest takes one.")
    if (faulty := ~np.isfinite(response.numbers().ravel())).any():
        raise DataError(
            f"The response {name} is missing or infinite in {row_label(frame.index, faulty)}."
        )
    if not response.is_coded:
        if len(pd.unique(response.values.ravel())) < _FEWEST_VALUES_OF_A_REGRESSION:
            warn(
                "The response has five or fewer unique values.  Are you sure you want to do "
                f"regression? For classes, write factor({frame.response_label})."
            )
        return Vector("double", response.values.ravel())
    check_classes(name, response)
    used = response.used_levels()
    if used.sum() < 2:
        raise DataError(f"Need at least two classes to do classification, but {name} has one.")
    if not used.all():
        raise DataError(
            f"Can't have empty classes in y, but no row of {name} is "
            f"{response.levels[used.argmin()]!r}. Write factor({frame.response_label})."
        )
    return response


def roughly_filled(vector: Vector, name: str) -> Vector:
    """Numbers with their median where they are missing, or a factor with its commonest level."""
    if not vector.is_coded and vector.kind not in ("integer", "double"):
        raise DataError(
            f"na.roughfix only works for numeric or factor, but {name} is {vector.kind}."
        )
    missing = vector.missing()
    if not missing.any():
        return vector
    if missing.all():
        raise DataError(f"{name} is missing in every row, so nothing can fill it.")
    if not vector.is_coded:
        return Vector(
            "double", np.where(missing, np.median(vector.values[~missing]), vector.values)
        )
    factor = replace(vector.as_factor(), kind=vector.kind)
    commonest = np.bincount(factor.values[~missing]).argmax()
    return replace(factor, values=np.where(missing, commonest, factor.values).astype(np.int32))
