"""The predictors of a formula, as rpart takes them: a column of numbers or of levels each."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rparity._core.errors import FormulaError, RQuirkWarning, warn
from rparity._core.formula.frame import ModelFrame
from rparity._core.values.vector import Vector
from rparity.rpart._kernels.records import COLUMN


class Predictor(NamedTuple):
    """A term of the formula, or one column of a term such as `poly(x, 2)`."""

    name: str
    label: str  # of the model frame's variable
    place: int | None  # among that variable's columns, if it is a matrix
    levels: tuple[str, ...] | None
    ordered: bool

    @property
    def is_unordered(self) -> bool:
        """Whether it is split by subsets of its levels, and not by a cut."""
        return self.levels is not None and not self.ordered

    def values_in(self, variables: Mapping[str, Vector]) -> np.ndarray:
        """Levels from 0 if it is unordered, and otherwise numbers."""
        vector = variables[self.label]
        if self.is_unordered:
            return np.ascontiguousarray(vector.values, dtype=np.int32)
        numbers = vector.numbers() if self.place is None else vector.values[:, self.place]
        return np.ascontiguousarray(numbers, dtype=np.float64)


def predictors_of(frame: ModelFrame) -> list[Predictor]:
    """In the formula's order, which decides ties."""
    frame.warn_if_response_is_a_term()
    predictors: list[Predictor] = []
    for label, *others in frame.terms.terms:
        if others:
            raise FormulaError(
                f"Trees cannot handle interaction terms such as {':'.join([label, *others])}; "
                "they find interactions by themselves. Join the predictors with +."
            )
        predictors += _columns_of(frame.name(label), label, frame.variables[label])
    if predictors and not frame.terms.intercept:
        dropped = predictors.pop(0).name
        warn(f"As in R, `- 1` in the formula drops the first predictor, {dropped}.", RQuirkWarning)
    if not predictors:
        raise FormulaError("The formula needs a predictor on the right of ~, as in 'y ~ x'.")
    return predictors


def _columns_of(name: str, label: str, vector: Vector) -> list[Predictor]:
    if not vector.is_matrix:
        levels = vector.levels if vector.is_coded else None
        return [Predictor(name, label, None, levels, vector.kind == "ordered")]
    width = vector.values.shape[1]
    suffixes = [""] if width == 1 else vector.columns or range(1, width + 1)
    return [
        Predictor(f"{name}{suffix}", label, place, None, False)
        for place, suffix in enumerate(suffixes)
    ]


class Columns:
    """The predictors' values, which kernels read by address for as long as this object lives."""

    def __init__(self, predictors: Sequence[Predictor], variables: Mapping[str, Vector]) -> None:
        self.arrays = [predictor.values_in(variables) for predictor in predictors]
        levels = [max(1, len(p.levels or ())) if p.is_unordered else 0 for p in predictors]
        self.records = np.zeros(len(predictors), COLUMN)
        self.records["address"] = [array.ctypes.data for array in self.arrays]
        self.records["levels"] = levels
        self.records["first_level"] = np.cumsum(levels) - levels
        self.records["cost"] = 1.0
