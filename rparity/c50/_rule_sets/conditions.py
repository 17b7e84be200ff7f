"""The conditions of rules, and the bits that it takes to state them."""

import functools
import math
from typing import NamedTuple

import numpy as np

from rparity._core.values.arrays import Bools, Floats
from rparity.c50._kernels.information import lg
from rparity.c50._kernels.tree import (
    ABOVE,
    THRESHOLD,
    Node,
    Singles,
    Tree,
    branch_values,
    tested_predictors,
)
from rparity.c50._training.cases import Cases


class Condition(NamedTuple):
    """That a predictor is at most `cut`, above it, or one of some discrete values."""

    predictor: int
    cut: float  # an ordered test's is its last lower level, which only sorts conditions
    is_above: bool = False
    values: tuple[int, ...] | None = None

    def holds(self, cases: Singles) -> Bools:
        """For each case, whether it meets the condition; a missing value never does."""
        column = cases[self.predictor]
        if self.values is not None:
            return np.isin(column, np.array(self.values, dtype=np.float32))
        return column > np.float32(self.cut) if self.is_above else column <= np.float32(self.cut)


def branch_conditions(tree: Tree, node: Node, width: int) -> list[Condition]:
    """The condition of each branch of a test."""
    if node.kind == THRESHOLD:
        return [Condition(node.predictor, node.cut, b == ABOVE) for b in range(node.branches)]
    sets = branch_values(tree, node, width)
    return [Condition(node.predictor, node.cut, values=tuple(values)) for values in sets]


def lg_factorials(most: int) -> Floats:
    """lg 0!, lg 1!, and so on."""
    return np.cumsum([lg(n) for n in range(most + 1)])


class ConditionCoder:
    """Prices conditions in bits, by the training data and the first trial's tree."""

    def __init__(self, cases: Cases, excluded: Bools, first_tree: Tree) -> None:
        self._cases, self._first_tree = cases, first_tree
        self._naming = np.float32(lg(int((~excluded).sum())))
        self._choice = functools.cache(self._choice_bits)

    def bits(self, condition: Condition) -> float:
        """The bits that name the predictor and choose the threshold or the values."""
        count = 0 if condition.values is None else len(condition.values)
        return float(self._naming + np.float32(self._choice(condition.predictor, count)))

    def _choice_bits(self, predictor: int, chosen: int) -> float:
        described, column = self._cases.schema.predictors[predictor], self._cases.values[predictor]
        counts = np.unique(column[~np.isnan(column)], return_counts=True)[1].tolist()
        if described.levels is None:
            # R counts the possible cuts once, and only for the predictors of the first tree.
            cuts = len(counts) - 1 if predictor in tested_predictors(self._first_tree) else 0
            return 1 + lg(cuts) / 2 if cuts > 1 else 0.0
        if described.is_ordered:
            return 1 + lg(len(described.levels)) / 2
        if chosen == 1:
            rows = len(column)
            return math.fsum(count / rows * (lg(rows) - lg(count)) for count in counts)
        chosen, factorials = min(chosen, len(counts) - 1), lg_factorials(len(counts))
        return factorials[-1] - factorials[chosen] - factorials[len(counts) - chosen]
