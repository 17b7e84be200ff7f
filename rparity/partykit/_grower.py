"""The growth of partykit's tree."""

import math

import numpy as np

from rparity._core.conditional.data import Training
from rparity._core.conditional.nodes import Cut, Node, Tests, grow, place
from rparity._core.conditional.p_values import warn_of_estimates
from rparity._core.random.stream import current_stream
from rparity._core.random.weighted_sampling import weighted_positions
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats, Ints
from rparity.partykit._controls import CtreeControl
from rparity.partykit._routing import draw_children
from rparity.partykit._selection import Tester
from rparity.partykit._splits import Found, SplitFinder
from rparity.partykit._surrogates import SurrogateFinder

_TIED_CRITERIA = 2.0**-511


class Grower:
    """Grows one tree; `columns` are the inputs' numbers in R's model frame."""

    def __init__(self, training: Training, control: CtreeControl, columns: list[int]) -> None:
        self._training, self._control = training, control
        self._columns = np.array(columns, dtype=np.int64)
        self._candidates = np.arange(len(columns))
        self._used: set[int] = set()
        self._weights = training.response.weights
        self._add_up = long_sum if (self._weights % 1).any() else np.sum
        self._deepest = min(control.maxdepth, 1) if control.stump else control.maxdepth
        self._tester, self._splits = Tester(training, control), SplitFinder(training, control)
        self._surrogates = SurrogateFinder(
            training, control, self._columns, self._tester, self._splits
        )

    @property
    def estimated(self) -> bool:
        """Whether R's own p-values are random estimates."""
        return self._tester.estimated

    def grow(self, rows: Ints) -> list[Node]:
        """The nodes of the tree for these rows."""
        nodes, _ = grow(rows, self._expand, "ctree")
        if self.estimated:
            warn_of_estimates()
        return nodes

    def _expand(self, rows: Ints, depth: int) -> tuple[Node, Ints | None]:
        control, weight = self._control, self._add_up(self._weights[rows])
        if depth >= self._deepest or weight < control.minsplit or not len(self._candidates):
            return Node(None), None
        least = max(control.minbucket, math.ceil(control.minprob * weight))
        tests = self._test(rows, least)
        if tests is None:
            return Node(None), None
        node = Node(tests if control.saveinfo else None)
        for variable in self._best_inputs(tests):
            found = self._splits.find(variable, self._training.response, rows, least)
            if found and not control.lookahead:
                children = self._divide(node, found, rows, least)
                # Surrogates can empty a child that MIA made for missing values; R then never ends.
                return (node, children) if np.ptp(children) else (Node(node.tests), None)
        return node, None

    def _test(self, rows: Ints, least: float) -> Tests | None:
        control, drawn = self._control, self._candidates
        if control.mtry < math.inf:
            count, equal = int(min(control.mtry, len(drawn))), np.ones(len(drawn))
            drawn = drawn[weighted_positions(current_stream(), len(drawn), count, False, equal)]
        statistic, criterion = self._tester.test(drawn, self._training.response, rows, least)
        tested = np.flatnonzero(~np.isnan(criterion))
        if not len(tested):
            return None
        if control._has_testtype("Bonferroni"):
            criterion *= len(tested)
        has_p_values = control.testtype != "Teststatistic"
        p_value = -np.expm1(criterion) if has_p_values else np.full(len(criterion), np.nan)
        best = tested[criterion[tested].argmax()]
        if criterion[best] > -np.inf:
            tied = np.flatnonzero(criterion[best] - criterion < _TIED_CRITERIA)
            self._break_ties(statistic, criterion, tied)
        return Tests(statistic, p_value + 0.0, criterion, float(p_value[best]))

    def _break_ties(self, statistic: Floats, criterion: Floats, tied: Ints) -> None:
        if len(tied) > 1:
            ordered, own = np.sort(statistic[tied]), statistic[tied]
            ranks = (ordered.searchsorted(own) + ordered.searchsorted(own, "right") + 1) / 2
            criterion[tied] += ranks / (self._columns[tied].sum() * 1000)

    def _best_inputs(self, tests: Tests) -> list[int]:
        """Those to try, in order; of equal ones, the last comes first."""
        passing = np.flatnonzero(tests.criterion > self._control._threshold)
        order = np.argsort(tests.criterion[passing], kind="stable")
        return passing[order[::-1][: self._control.splittry]].tolist()

    def _divide(self, node: Node, found: Found, rows: Ints, least: float) -> Ints:
        """Give the node its splits and shares; returns the child of each row."""
        training, control, split = self._training, self._control, found.split
        count = 2 if isinstance(split, Cut) else int(split.child_of_level.max()) + 1
        observed = training.observed(split.variable, rows)
        children = draw_children(place([split], training.columns, observed), [1] * count)
        node.splits = (split,)
        node.shares = self._shares(found, np.bincount(children, minlength=count))
        if control.maxsurrogate and not (isinstance(split, Cut) and split.value == math.inf):
            node.splits += (*self._surrogates.find(split.variable, observed, children, least),)
        self._used.add(split.variable)
        if len(self._used) >= control.maxvar:
            self._candidates = self._candidates[np.isin(self._candidates, list(self._used))]
        return draw_children(place(node.splits, training.columns, rows), node.shares)

    def _shares(self, found: Found, counts: Ints) -> tuple[float, ...]:
        """By rows, not by weights, as in R."""
        sure = found.missing_child
        if sure is None and self._control.majority:
            sure = int(np.flatnonzero(counts == counts.max())[-1])
        shares = counts / counts.sum() if sure is None else np.eye(len(counts))[sure]
        return tuple(shares.tolist())
