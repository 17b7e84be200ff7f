"""party's surrogate splits, with the oddities that decide R's choice."""

import functools

import numpy as np

from rparity._core.conditional.data import Training
from rparity._core.conditional.moments import Response, influence_of
from rparity._core.conditional.nodes import Cut
from rparity._core.errors import ArgumentError
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.party._kernels import shell_order
from rparity.party._splits import sorted_scan


class SurrogateFinder:
    """Finds the surrogates of one tree."""

    def __init__(self, training: Training, count: int) -> None:
        self._training, self._count = training, count
        self._candidates = [
            j for j, variable in enumerate(training.inputs) if not variable.is_nominal
        ]
        weights = training.response.weights
        self._target = Response(np.zeros((len(weights), 1)), weights, True)

    def find(self, primary: int, rows: Ints, went_left: Bools) -> list[Cut]:
        """The cuts that best mimic a split; `rows` are those in which its input is observed."""
        if self._count >= len(self._candidates):
            raise ArgumentError(
                f"maxsurrogate is {self._count}, but party allows at most "
                f"{max(len(self._candidates) - 1, 0)} here: one less than the number of numeric "
                "and ordered inputs."
            )
        self._target.scores[rows, 0] = went_left
        statistics, cuts = self._best_cuts(primary, rows)
        # As in R, inputs without a cut are ranked too, with the statistic 0.
        chosen = shell_order(-statistics)[: self._count].tolist()
        return [
            Cut(
                variable, cuts[variable], self._low_child(variable, cuts[variable], rows, went_left)
            )
            for variable in chosen
            if variable in self._candidates
        ]

    def _best_cuts(self, primary: int, rows: Ints) -> tuple[Floats, Floats]:
        training, target = self._training, self._target
        statistics, cuts = np.zeros((2, len(training.inputs)))
        of_node = influence = influence_of(target, rows)
        cut = 0.0
        for variable in self._candidates:
            if variable == primary:
                continue
            observed = training.observed(variable, rows)
            if not training.design.incomplete[variable]:
                # R keeps the moments of the last incomplete candidate, and resets only the weight.
                influence = influence._replace(weight=of_node.weight)
            elif target.weights[observed].sum() < 2:
                continue
            else:
                influence = influence_of(target, observed)
            scanned = self._scanned_rows(variable, observed)
            keys, limits = training.columns[variable][scanned], (1.0, influence.weight - 1)
            scan = sorted_scan(scanned, keys, target, influence, limits)
            cut = scan.value if scan.statistic > 0 else cut
            statistics[variable], cuts[variable] = scan.statistic, cut
        return statistics, cuts

    def _scanned_rows(self, variable: int, rows: Ints) -> Ints:
        """Without positive values R tries the largest as a cut, but omits the data's last row."""
        if self._training.columns[variable][rows].max() > 0:
            return rows
        return rows[rows != self._last_sorted_rows[variable]]

    @functools.cached_property
    def _last_sorted_rows(self) -> dict[int, int]:
        columns = self._training.columns
        return {j: int(np.argsort(columns[j], kind="stable")[-1]) for j in self._candidates}

    def _low_child(self, variable: int, cut: float, rows: Ints, went_left: Bools) -> int:
        weights = self._target.weights[rows]
        # R counts a row as left only if its weight is 1, and truncates the association.
        left, low = went_left & (weights == 1), self._training.columns[variable][rows] <= cut
        expected = weights[left].sum() / weights.sum() * weights[low].sum()
        return 0 if weights[left & low].sum() - expected >= 1 else 1
