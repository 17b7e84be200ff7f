"""The best cut for two classes whose weights are exactly 1.

Sums of whole numbers do not depend on their order, so the rows are not sorted, only counted by
value. Both classes' counts share one word.
"""

from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import RankSort, Rows, clear_marks, mark_ranks, place_of
from rparity._core.values.arrays import Floats, Ints
from rparity.randomforest._kernels.records import challenge

MOST_COUNTED = 2**26  # whose square is exact
SECOND_CLASS = 32  # the bit at which its count starts


class Counts(NamedTuple):
    """Empty unless the rows can be counted."""

    by_row: Ints  # how often it was drawn, as a count of its class
    by_value: Ints  # zeros between uses
    running: Ints
    examples: Rows  # a row with each value
    scores: Floats

    @classmethod
    def of(cls, rows: int) -> "Counts":
        """For so many rows."""
        by_row, by_value, running = np.zeros((3, rows), np.int64)
        return cls(by_row, by_value, running, np.zeros(rows, np.uint32), np.zeros(rows))


@helper
def count_by_value(rows: Rows, ranks: Rows, most: int, counts: Counts, sort: RankSort) -> int:
    """Fill `running` and `examples`, and return the number of values; equal ones share a rank."""
    by_row, by_value, running, examples, _ = counts
    if most <= len(rows):
        for row in rows:
            by_value[ranks[row]] += by_row[row]
            examples[ranks[row]] = row
    else:
        most = mark_ranks(rows, ranks, sort)
        for row in rows:
            place = place_of(ranks[row], sort)
            by_value[place] += by_row[row]
            examples[place] = row
        clear_marks(rows, ranks, sort)
    total, found = 0, np.uint64(0)
    for place in range(most):  # type: ignore[assignment]
        count, by_value[place] = by_value[place], 0
        total += count
        running[found], examples[found] = total, examples[place]
        found += np.uint64(count > 0)
    return np.int64(found)  # type: ignore[return-value]


@helper
def best_counted_cut(values: int, counts: Counts, best: float, state: Ints) -> tuple[int, float]:
    """The values below the cut that takes the lead, or 0, and the best score."""
    running, scores, total = counts.running, counts.scores, counts.running[values - 1]
    for place in range(values - 1):
        scores[place] = _side_score(running[place]) + _side_score(total - running[place])
    below, ties = 0, 1
    for place in range(values - 1):
        if scores[place] >= best:
            wins, ties = challenge(scores[place], best, ties, state, True)
            if wins:
                below, best = place + 1, scores[place]
    return below, best


@helper
def _side_score(both: int) -> float:
    first, second = np.float64(np.int32(both)), np.float64(np.int32(both >> SECOND_CLASS))
    return (first * first + second * second) / (first + second)


@helper
def divide_by_rank(rows: Rows, ranks: Rows, highest: int, divided: Rows) -> int:
    """List the rows up to a rank, then the others; returns the number of the first."""
    low, high = np.uint64(0), np.uint64(len(rows) - 1)
    for row in rows:
        divided[low] = divided[high] = row
        low += np.uint64(ranks[row] <= highest)
        high -= np.uint64(ranks[row] > highest)
    return np.int64(low)  # type: ignore[return-value]
