"""party's search for the split of a chosen input."""

import numpy as np

from rparity._core.conditional.data import Training
from rparity._core.conditional.moments import Influence, Response, influence_of
from rparity._core.conditional.nodes import Cut, Partition, Split
from rparity._core.conditional.statistics import PARTY_TOLERANCE, z_scores
from rparity._core.values.arrays import Floats, Ints
from rparity.party._kernels import Scan, scan_cuts, shell_order

_MINPROB = 0.01
# Statistics that are further apart than this keep their order, however the rows are summed.
_NEAR_TIE = 1e-6


class SplitFinder:
    """Finds the splits of one tree."""

    def __init__(self, training: Training, minbucket: float) -> None:
        self._training, self._minbucket = training, minbucket
        scores = training.response.scores
        # With several columns, one partition is met in several orders, and rounding picks one.
        self._order_always_matters = scores.shape[1] > 1 and bool((scores % 1).any())

    def find(self, variable: int, rows: Ints, tested_rows: Ints | None) -> Split | None:
        """The best admissible split, if any; the input was last tested on `tested_rows`."""
        training = self._training
        is_incomplete = training.design.incomplete[variable]
        if tested_rows is None:
            if is_incomplete or training.inputs[variable].is_nominal:
                return None  # R's search needs the moments of a test
            tested_rows = rows
        basis = tested_rows if is_incomplete else rows
        influence = influence_of(training.response, training.observed(variable, basis))
        total, rows = influence.weight, training.observed(variable, rows)
        limits = (
            max(self._minbucket, _MINPROB * total + 1),
            min(total - self._minbucket, total * (1 - _MINPROB) - 1),
        )
        if not len(rows) or limits[0] > limits[1]:
            return None
        if training.inputs[variable].is_nominal:
            _, moments = training.moments(variable, training.response, tested_rows)
            z = z_scores(moments.observed, moments, PARTY_TOLERANCE)
            return self._partition(variable, rows, z, influence, limits)
        values = training.columns[variable][rows]
        scan = sorted_scan(rows, values, training.response, influence, limits)
        # The moments of an earlier node can favour a cut that separates nothing.
        separates = scan.statistic > 0 and scan.value < values.max()
        return Cut(variable, scan.value) if separates else None

    def _partition(
        self,
        variable: int,
        rows: Ints,
        z: Floats,
        influence: Influence,
        limits: tuple[float, float],
    ) -> Partition | None:
        """Order the levels by their `z` for each column of the response, and cut that order."""
        levels = self._training.columns[variable][rows]
        best, children = 0.0, None
        for column in z.reshape(len(influence.mean), -1):
            ranks = np.searchsorted(np.sort(column), column) + 1
            scan = self._scan_ranks(rows, ranks.astype(np.int16)[levels], influence, limits)
            if scan.statistic > best:
                best, children = scan.statistic, (ranks <= scan.value).astype(np.int64)
        if children is None:
            return None
        return Partition(variable, children, np.bincount(levels, minlength=len(children)) > 0)

    def _scan_ranks(
        self, rows: Ints, ranks: Ints, influence: Influence, limits: tuple[float, float]
    ) -> Scan:
        response = self._training.response
        if not self._order_always_matters:
            scan = sorted_scan(rows, ranks, response, influence, limits)
            if scan.runner_up <= scan.statistic * (1 - _NEAR_TIE):
                return scan
        # R sorts all rows of the data, unstably, and that order decides between tied cuts.
        keys = np.zeros(len(response.weights))
        keys[rows] = ranks
        order = shell_order(keys)
        return scan_cuts(order[-len(rows) :], keys[-len(rows) :], response, influence, limits)


def sorted_scan(
    rows: Ints,
    keys: np.ndarray,
    response: Response,
    influence: Influence,
    limits: tuple[float, float],
) -> Scan:
    """The best cut of the rows by their keys."""
    order = np.argsort(keys, kind="stable")
    return scan_cuts(rows[order], keys[order].astype(float), response, influence, limits)
