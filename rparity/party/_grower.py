"""The growth of party's tree."""

import numpy as np

from rparity._core.conditional.data import Training
from rparity._core.conditional.nodes import NO_CHILD, Node, Split, Tests, grow, place
from rparity._core.conditional.p_values import warn_of_estimates
from rparity._core.errors import RQuirkWarning, warn
from rparity._core.values.arrays import Floats, Ints
from rparity.party._controls import TreeControl
from rparity.party._selection import Tester
from rparity.party._splits import SplitFinder
from rparity.party._surrogates import SurrogateFinder


class Grower:
    """Grows one tree."""

    def __init__(self, training: Training, control: TreeControl) -> None:
        self._training, self._control = training, control
        self._weights = training.response.weights
        self._deepest = 1 if control.stump else control.maxdepth or np.inf
        self._tester = Tester(training, control)
        self._splits = SplitFinder(training, control.minbucket)
        self._surrogates = SurrogateFinder(training, control.maxsurrogate)

    @property
    def estimated(self) -> bool:
        """Whether R's own p-values are random estimates."""
        return self._tester.estimated

    def grow(self) -> tuple[list[Node], Ints]:
        """The nodes, and the position of each row's leaf, which is -1 for a row of weight 0."""
        nodes, leaves = grow(np.flatnonzero(self._weights), self._expand, "ctree")
        fitted = np.full(len(self._weights), -1)
        for leaf, rows in leaves:
            fitted[rows] = leaf
        self._warn(nodes)
        return nodes, fitted

    def _expand(self, rows: Ints, depth: int) -> tuple[Node, Ints | None]:
        weights = self._weights[rows]
        if weights.sum() < self._control.minsplit:
            return Node(self._tester.untested()), None
        # R tests even a node that is too deep to be split, and may draw for it.
        tests, split = self._tester.test(rows, depth), None
        if depth < self._deepest:
            tests, split = self._choose(tests, rows)
        if split is None:
            return Node(tests), None
        splits = [split]
        children = place(splits, self._training.columns, rows)
        placed = children != NO_CHILD
        heavier = heavier_child(_child_weights(children[placed], weights[placed]))
        if self._control.maxsurrogate:
            splits += self._surrogates.find(split.variable, rows[placed], children[placed] == 0)
            children = place(splits, self._training.columns, rows)
        children[children == NO_CHILD] = heavier
        shares = _child_weights(children, weights)
        # A search with the moments of an earlier node can empty a child, and R then fails.
        return (
            (Node(tests, tuple(splits), shares), children) if min(shares) else (Node(tests), None)
        )

    def _choose(self, tests: Tests, rows: Ints) -> tuple[Tests, Split | None]:
        """Split by the best input, or else give it the criterion -Inf and try the next."""
        for is_last_try in (False, True):
            if not tests.best > self._control.mincriterion:
                break
            tied = np.flatnonzero(tests.criterion == tests.best)
            variable = int(tied[tests.statistic[tied].argmax()])
            if split := self._splits.find(variable, rows, self._tester.latest_rows.get(variable)):
                return tests, split
            if not is_last_try:
                tests.criterion[variable] = -np.inf
                tests = tests._replace(best=max(float(tests.criterion.max()), 0.0))
        return tests, None

    def _warn(self, nodes: list[Node]) -> None:
        if self.estimated:
            warn_of_estimates(", and later random numbers may not be R's")
        if self._tester.garbled:
            warn(
                "As in party, some Monte Carlo p-values use wrong moments, because a level or "
                "class is absent from a node or mtry left an input out. partykit's do not.",
                RQuirkWarning,
            )
        if any(node.splits and node.tests and not node.tests.statistic.any() for node in nodes):
            warn(
                "As in party, a node in which every input had too many missing values to be "
                "tested was split all the same; it prints as 'statistic = 0'.",
                RQuirkWarning,
            )


def heavier_child(weights: tuple[float, ...]) -> int:
    """Where a row goes that no split can place; a tie goes right."""
    return 0 if weights[0] > weights[1] else 1


def _child_weights(children: Ints, weights: Floats) -> tuple[float, ...]:
    return tuple(np.bincount(children, weights, minlength=2).tolist())
