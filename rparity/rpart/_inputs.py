"""The predictors of a formula, as rpart takes them: a column of numbers or of levels each."""

from collections.abc import Mapping, Sequence

import numpy as np

from rparity._core.errors import FormulaError
from rparity._core.formula.predictors import Predictor, main_effects, predictors_of
from rparity._core.formula.replay import Replay
from rparity._core.formula.terms import Terms
from rparity._core.values.vector import Vector
from rparity.rpart._kernels.layout import COLUMN


def used_predictors(terms: Terms, replay: Replay) -> tuple[Predictor, ...]:
    """In the formula's order, which decides ties. R takes the first for an absent intercept."""
    predictors = predictors_of(replay, main_effects(terms, "rpart"), spread_matrices=True)
    if len(predictors) == 1 and not terms.intercept:
        raise FormulaError(
            "As in R, `- 1` drops the first predictor, so the formula needs another."
        )
    return predictors[not terms.intercept :]


class Columns:
    """The predictors' values, which kernels read by address for as long as this object lives."""

    def __init__(self, predictors: Sequence[Predictor], variables: Mapping[str, Vector]) -> None:
        self.arrays = [predictor.split_values(variables) for predictor in predictors]
        levels = [max(1, len(p.levels or ())) if p.is_unordered else 0 for p in predictors]
        self.records = np.zeros(len(predictors), COLUMN)
        self.records["address"] = [array.ctypes.data for array in self.arrays]
        self.records["levels"] = levels
        self.records["first_level"] = np.cumsum(levels) - levels
        self.records["cost"] = 1.0
