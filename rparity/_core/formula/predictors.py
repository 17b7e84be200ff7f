"""The inputs of an engine that takes variables as they are, one column each, as trees do."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, FormulaError
from rparity._core.formula.contrasts import column_endings
from rparity._core.formula.replay import Replay
from rparity._core.formula.terms import Terms
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Kind, Vector

MOST_CLASSES = 10_000
_MOST_RARE_CLASSES = 1_000


class Predictor(NamedTuple):
    """A variable, or one column of a variable such as `poly(x, 2)`."""

    label: str  # of the model frame's variable, as R code
    name: str  # as it is printed
    kind: Kind  # "double" for a column of a matrix
    levels: tuple[str, ...] | None = None  # None if it is numbers
    column: int | None = None  # its place in the variable, if that is a matrix

    @property
    def is_unordered(self) -> bool:
        """Whether it is split by subsets of its levels, and not at a cut."""
        return self.levels is not None and self.kind != "ordered"

    def vector(self, variables: Mapping[str, Vector]) -> Vector:
        """Its values among a frame's variables, coded by its own levels if it has any."""
        vector = variables[self.label]
        if self.column is not None:
            return Vector("double", vector.values[:, self.column])
        if self.levels is None or vector.levels == self.levels:
            return vector
        return vector.as_factor().with_levels(self.levels)

    def split_values(self, variables: Mapping[str, Vector]) -> np.ndarray:
        """Unordered levels as int32 from 0, with -1 for NA; or doubles, ordered levels from 1."""
        vector = self.vector(variables)
        if self.is_unordered:
            return np.ascontiguousarray(vector.values, dtype=np.int32)
        return np.ascontiguousarray(vector.numbers(), dtype=np.float64)

    def doubles(self, variables: Mapping[str, Vector]) -> Floats:
        """Numbers, or levels from 0, with NaN for NA."""
        vector = self.vector(variables)
        return vector.numbers() - 1 if vector.is_coded else vector.values


def main_effects(terms: Terms, function: str) -> list[str]:
    """The labels of the terms, in order, of which there must be some and none an interaction."""
    if not terms.terms:
        raise FormulaError(f"{function}() needs a predictor on the right of ~, as in 'y ~ x'.")
    for term in terms.terms:
        if len(term) > 1:
            raise FormulaError(
                f"{function}() cannot handle interaction terms such as {':'.join(term)}. "
                "Join the predictors with +; a tree finds interactions by itself."
            )
    return terms.labels


def predictors_of(
    replay: Replay, labels: Iterable[str], *, spread_matrices: bool = False
) -> tuple[Predictor, ...]:
    """These variables as predictors. One of several columns is refused, unless it is spread."""
    predictors = []
    for label in labels:
        name, template = replay.name(label), replay.recipes[label].template
        if not template.is_matrix:
            levels = template.levels if template.is_coded else None
            predictors.append(Predictor(label, name, template.kind, levels))
            continue
        width = template.values.shape[1]
        if width != 1 and not spread_matrices:
            raise DataError(
                f"{name} has {width} columns, but each predictor must have one. Join them with +."
            )
        for place, ending in enumerate([""] if width == 1 else column_endings(template)):
            predictors.append(Predictor(label, name + ending, "double", column=place))
    return tuple(predictors)


def read_predictors(
    replay: Replay,
    predictors: Sequence[Predictor],
    newdata: Any,
    wanted: Collection[int] | None = None,
) -> tuple[dict[str, Vector], pd.Index]:
    """The variables of new data, for the predictors' methods, and the labels of its rows.

    With `wanted`, only the predictors at those places are read, and the others may be absent.
    """
    read = predictors if wanted is None else [predictors[place] for place in sorted(wanted)]
    new = replay.on(newdata, dict.fromkeys(predictor.label for predictor in read))
    return new.variables, new.index


def check_classes(label: str, response: Vector) -> None:
    """Refuse an identifier as the response, for which memory would grow as the rows squared."""
    count = len(response.levels)
    if count > min(MOST_CLASSES, max(_MOST_RARE_CLASSES, len(response) / 2)):
        raise DataError(
            f"The response {label} has {count:,} classes in {len(response):,} rows, like an "
            "identifier. Name another response, or convert it to numbers for a regression."
        )
