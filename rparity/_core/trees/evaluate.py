"""The predictions that a `TreeSpec` declares, computed plainly, to hold it to its engine's own."""

import functools
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rparity._core.trees.mixing import Values, boosted
from rparity._core.trees.spec import Cut, Input, Route, Split, TreeSpec, as_singles
from rparity._core.values.arrays import Bools, Floats, Ints


class Evaluation(NamedTuple):
    """An answer for each row, which means nothing where the row is not `settled`."""

    settled: Bools  # False if the row is routed at random, or refused for a missing value
    nodes: Ints  # R's number of the node where the row ends whole, or -1
    values: Floats
    labels: Ints  # the position of the class, or -1
    probabilities: Floats  # a column for each class


def evaluate(spec: TreeSpec, newdata: Any, *later_trials: TreeSpec) -> Evaluation:
    """Send new rows down a tree, or down all the trees of a boosted C5.0."""
    specs = [spec, *later_trials]
    rows = _Rows(specs, newdata)
    ends = _ends(spec, rows)
    nodes = np.where(ends < 0, -1, np.array([node.number for node in spec.nodes])[ends])
    values = np.array([node.value for node in spec.nodes])[ends]
    settled = np.ones(rows.count, dtype=bool) if spec.mixing else ends >= 0
    for input in spec.inputs if spec.needs_complete_rows else ():
        settled &= ~rows.is_missing(input)
    if spec.mixing:
        with np.errstate(all="ignore"):
            verdict = boosted(specs, rows)
            shares = np.column_stack(verdict.probabilities(rows))
        return Evaluation(settled, nodes, values, verdict.label, shares)
    width = max(len(node.probabilities) for node in spec.nodes)
    shares = np.array([node.probabilities or (np.nan,) * width for node in spec.nodes])[ends]
    labels = np.array([node.label for node in spec.nodes])[ends]
    return Evaluation(settled, nodes, values, labels, shares)


class _Rows:
    """New data, and the `Arithmetic` of arrays on them."""

    def __init__(self, specs: Sequence[TreeSpec], newdata: Any) -> None:
        inputs = dict.fromkeys(input for spec in specs for input in spec.inputs)
        new = specs[0].replay.on(newdata, dict.fromkeys(input.label for input in inputs))
        self.count, self._numbers = len(new.index), {}
        for input in inputs:
            vector = new.variables[input.label]
            if input.levels is not None:
                vector = vector.as_factor().with_levels(input.levels)
            numbers = vector.numbers()
            self._numbers[input] = numbers[:, input.column or 0] if vector.is_matrix else numbers

    def children(self, split: Split) -> Ints:
        """Where the split sends each row."""
        numbers = self.number(split.input)
        if isinstance(split, Cut):
            sides = np.where(split.is_low(numbers), split.low_child, split.high_child)
            return np.where(np.isnan(numbers), Route.UNPLACED, sides)
        codes = np.nan_to_num(numbers).astype(int)
        return np.array([Route.UNPLACED, *split.child_of_level])[codes]

    def number(self, input: Input) -> Floats:
        return self._numbers[input]

    def is_missing(self, input: Input) -> Bools:
        return np.isnan(self.number(input))

    def sends(self, split: Split, child: int) -> Bools:
        return (self.children(split) == child) & ~self.is_missing(split.input)

    def case(self, choices: Sequence[tuple[Values, Values]], otherwise: Values) -> Values:
        for condition, value in reversed(choices):
            otherwise = np.where(condition, value, otherwise)
        return otherwise

    def single(self, values: Values) -> Values:
        return as_singles(values)

    def kept(self, values: Values) -> Values:
        return np.broadcast_to(values, self.count)

    def total(self, terms: Sequence[Values]) -> Values:
        return functools.reduce(operator.add, terms)


def _ends(spec: TreeSpec, rows: _Rows) -> Ints:
    """The position of the node where each row ends, or -1 if there is no single one."""
    ends = np.zeros(rows.count, dtype=np.int64)
    for position, node in enumerate(spec.nodes):
        here = ends == position
        if not node.splits or not here.any():
            continue
        routes = np.full(rows.count, Route.UNPLACED.value)
        for split in node.splits:
            routes = np.where(routes == Route.UNPLACED, rows.children(split), routes)
        routes[routes == Route.UNPLACED] = node.fallback
        if isinstance(cut := node.splits[0], Cut) and cut.soft:
            read = as_singles(rows.number(cut.input))
            routes[(read > cut.soft[0]) & (read < cut.soft[1])] = Route.SPREAD
        ends[here & (routes != Route.STAY)] = -1
        for child, below in enumerate(spec.children[position]):
            ends[here & (routes == child)] = below
    return ends
