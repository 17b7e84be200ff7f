"""partykit's search for the split of a chosen input."""

import math
from typing import NamedTuple

import numpy as np

from rparity._core.conditional.data import Training, Variable
from rparity._core.conditional.moments import Influence, Response, influence_of
from rparity._core.conditional.nodes import NO_CHILD, Cut, Partition, Split
from rparity._core.trees.limits import check_subset_search
from rparity._core.values.arrays import Floats, Ints
from rparity.partykit._controls import CtreeControl
from rparity.partykit._kernels import Groups, Search, best_division, group_sums

# Between two such stretches of a search, Ctrl-C is heard.
_SUBSETS_PER_CALL = 2**19
_SOME_WEIGHT = 1e-8


class Found(NamedTuple):
    """A split, and the child for missing values if MIA fixes one."""

    split: Split
    missing_child: int | None = None


class Grouping(NamedTuple):
    """The distinct values that have weight among some rows, and the position of each row's."""

    rows: Ints
    values: np.ndarray
    places: Ints

    @classmethod
    def of(cls, column: np.ndarray, rows: Ints, weights: Floats) -> "Grouping":
        """Group the rows of positive weight."""
        rows = rows[weights[rows] > 0]
        return cls(rows, *np.unique(column[rows], return_inverse=True))

    def sums(self, response: Response) -> Groups:
        """The weight and the weighted response of each group."""
        return group_sums(
            self.places, len(self.values), response.scores, response.weights, self.rows
        )


def best_of(
    variable: Variable, groups: Groups, search: Search, spare: int = 0
) -> tuple[float, int]:
    """The best statistic, and the cut or subset that has it; `spare` groups are not levels."""
    count = len(groups.weights)
    if not variable.is_nominal:
        return best_division(groups, search, 0, count)
    check_subset_search(variable.name, count - spare)
    best, end = (0.0, -1), 2 ** (count - 1)
    for first in range(1, end, _SUBSETS_PER_CALL):
        found = best_division(groups, search, first, min(first + _SUBSETS_PER_CALL, end))
        best = found if found[0] > best[0] else best
    return best


def largest_group_variance(groups: Groups, influence: Influence) -> float:
    """Of the groups' sums. R neither tests nor splits them if it is below the tolerance."""
    total, weights = influence.weight, groups.weights
    spread = (weights * (total - weights)).max() / (total - 1)
    return spread * influence.covariance.diagonal().max()


class SplitFinder:
    """Finds the splits of one tree."""

    def __init__(self, training: Training, control: CtreeControl) -> None:
        self._training, self._control = training, control
        self._distinct: dict[int, Floats] = {}

    def find(self, variable: int, response: Response, rows: Ints, least: float) -> Found | None:
        """The best split whose children weigh at least `least`, if there is any."""
        training, control = self._training, self._control
        observed, described = training.observed(variable, rows), training.inputs[variable]
        grouping = Grouping.of(training.columns[variable], observed, response.weights)
        groups = grouping.sums(response)
        if control.multiway and described.is_nominal and len(grouping.values) > 1:
            return self._multiway(variable, grouping.values, groups.weights >= least)
        influence = influence_of(response, observed)
        if influence.weight <= 1 or not largest_group_variance(groups, influence) >= control.tol:
            return None
        # Only a surrogate may leave a side empty. With a primary split R would never end.
        lightest = max(float(int(least)), _SOME_WEIGHT * (response is training.response))
        search = Search(influence, lightest, control.splitstat == "quadratic")
        if control.MIA and len(observed) < len(rows):
            return self._with_missing(variable, response, rows, grouping, search)
        _, winner = best_of(described, groups, search)
        return None if winner < 0 else Found(self._split(variable, grouping.values, winner))

    def _with_missing(
        self, variable: int, response: Response, rows: Ints, grouping: Grouping, search: Search
    ) -> Found | None:
        """MIA: missing values are one more group, below or above all others."""
        described = self._training.inputs[variable]
        values, groups = grouping.values, grouping.sums(response)
        with_all = search._replace(influence=influence_of(response, rows))
        # R scores the observed rows alone with the moments of all rows.
        _, plain = best_of(described, groups, with_all)
        if plain < 0:
            return None
        missing = rows[np.isnan(self._training.design.values[variable][rows])]
        extra = group_sums(np.zeros_like(missing), 1, response.scores, response.weights, missing)
        low_statistic, low = best_of(described, _joined(extra, groups), with_all, spare=1)
        if described.is_nominal:
            if len(values) < len(described.vector.levels) or not 0 < low < 2 ** len(values) - 1:
                return Found(self._split(variable, values, plain))
            return Found(self._partition(variable, values, _bits(low, len(values))), 0)
        high_statistic, high = best_of(described, _joined(groups, extra), with_all)
        if high_statistic > low_statistic:
            return Found(self._split(variable, values, min(high, len(values) - 1)), 1)
        if values[plain] == self._distinct_values(variable)[0]:
            return Found(Cut(variable, math.inf), 1)
        if low > 0:
            return Found(self._split(variable, values, low - 1), 0)
        # The missing values stand alone: R cuts before the first level, and fails for numbers.
        is_ordered = described.vector.is_factor
        return Found(Cut(variable, 0.0), 0) if is_ordered else Found(Cut(variable, math.inf), 1)

    def _split(self, variable: int, values: np.ndarray, winner: int) -> Split:
        described = self._training.inputs[variable]
        if described.is_nominal:
            return self._partition(variable, values, _bits(2 * winner, len(values)))
        cut = float(values[winner])
        if self._control.intersplit and not described.vector.is_factor:
            distinct = self._distinct_values(variable)
            above = distinct[distinct.searchsorted(cut, side="right") :]
            cut = (cut + float(above[0])) / 2 if len(above) else cut
        return Cut(variable, cut)

    def _multiway(self, variable: int, levels: Ints, is_heavy: np.ndarray) -> Found | None:
        children = np.where(is_heavy, np.cumsum(is_heavy) - 1, is_heavy.sum())
        return Found(self._partition(variable, levels, children)) if is_heavy.any() else None

    def _partition(self, variable: int, levels: Ints, children: Ints) -> Partition:
        child_of_level = np.full(len(self._training.inputs[variable].vector.levels), NO_CHILD)
        child_of_level[levels] = children
        return Partition(variable, child_of_level, child_of_level != NO_CHILD)

    def _distinct_values(self, variable: int) -> Floats:
        """Those of the whole data, ascending."""
        if variable not in self._distinct:
            column = self._training.columns[variable]
            self._distinct[variable] = np.unique(column[~np.isnan(column)])
        return self._distinct[variable]


def _bits(number: int, count: int) -> Ints:
    return number >> np.arange(count) & 1


def _joined(first: Groups, second: Groups) -> Groups:
    return Groups(*map(np.concatenate, zip(first, second, strict=True)))
