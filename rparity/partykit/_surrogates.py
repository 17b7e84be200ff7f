"""partykit's surrogate splits."""

import sys

import numpy as np

from rparity._core.conditional.data import Training
from rparity._core.conditional.moments import Response
from rparity._core.conditional.nodes import NO_CHILD, Cut, Split
from rparity._core.values.arrays import Floats, Ints
from rparity.partykit._controls import CtreeControl
from rparity.partykit._selection import Tester
from rparity.partykit._splits import SplitFinder


class SurrogateFinder:
    """Finds the surrogates of one tree; `columns` are the inputs' numbers in R's model frame."""

    def __init__(
        self,
        training: Training,
        control: CtreeControl,
        columns: Ints,
        tester: Tester,
        splits: SplitFinder,
    ) -> None:
        self._training, self._control, self._columns = training, control, columns
        self._tester, self._splits = tester, splits
        allowed = [not (control.numsurrogate and v.is_nominal) for v in training.inputs]
        self._candidates = np.flatnonzero(allowed)
        weights = training.response.weights
        self._target = Response(np.zeros((len(weights), 2)), weights, False)

    def find(self, primary: int, rows: Ints, children: Ints, least: float) -> list[Split]:
        """The splits that best mimic the `children` of the rows that the primary input places."""
        control, candidates = self._control, self._candidates[self._candidates != primary]
        self._target.scores[rows] = np.eye(2)[children]
        statistic, criterion = self._tester.test(candidates, self._target, rows, least)
        criterion[np.isnan(criterion)] = -np.inf
        surrogates: list[Split] = []
        for _ in range(min(control.maxsurrogate, len(candidates))):
            variable = self._pick(statistic, criterion)
            found = self._splits.find(variable, self._target, rows, 0)
            if found is None:
                break
            surrogates.append(self._aligned(found.split, rows, children))
            criterion[variable] = -np.inf
        return surrogates

    def _pick(self, statistic: Floats, criterion: Floats) -> int:
        """The best candidate. When none is left, R takes the model frame's last column."""
        with np.errstate(invalid="ignore"):
            tied = np.flatnonzero(criterion.max() - criterion < sys.float_info.epsilon)
        if len(tied) > 1:
            # R adds the sorting permutation, where the ranks are meant.
            order = np.argsort(statistic[tied], kind="stable") + 1
            criterion[tied] += order / (self._columns[tied].sum() * 1000)
        return int(np.argsort(criterion, kind="stable")[-1])

    def _aligned(self, split: Split, rows: Ints, children: Ints) -> Split:
        """The split, with its sides swapped if its first side mostly goes to the second child."""
        sides = split.children(self._training.columns[split.variable][rows])
        # If no row is on the first side, R judges by the second as if it were the first.
        first_side = children[sides == (0 if (sides == 0).any() else 1)]
        if np.count_nonzero(first_side == 0) >= np.count_nonzero(first_side == 1):
            return split
        if isinstance(split, Cut):
            return split._replace(low_child=1)
        return split._replace(
            child_of_level=np.where(split.present, 1 - split.child_of_level, NO_CHILD)
        )
