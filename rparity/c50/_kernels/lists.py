"""A node's cases as one list for each predictor, so that a search reads memory in order.

A test deals its lists out to its branches, which keeps the numbers sorted. Where cases lack the
tested value and go down several branches, each branch makes its lists afresh.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rparity._core.runtime.job import Job
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import ONE, RankSort, sort_by_rank
from rparity._core.values.arrays import Bools
from rparity.c50._kernels.descent import Descent
from rparity.c50._kernels.offers import EXCLUDED, NUMERIC
from rparity.c50._kernels.tree import THRESHOLD, Record, Records, Rows, Singles

# `case` is twice the row, plus the last bit of its class.
ENTRY = np.dtype([("value", "f4"), ("case", "u4")])
_MOST_BRANCHES = 256


class Lists(NamedTuple):
    """A node's entries lie where its rows do: numbers sorted, and levels in the rows' order."""

    entries: Records  # a row for each predictor
    spare: Records
    branches: NDArray[np.uint8]  # by row
    places: Rows  # by branch
    ranks: Rows  # each row's place when all are sorted, for each numeric predictor
    sort: RankSort

    @classmethod
    def of(cls, values: Singles, is_numeric: Bools, job: Job) -> "Lists":
        """Sort each numeric predictor once."""
        count = values.shape[1]
        ranks, places = np.empty(values.shape, np.uint32), np.arange(count, dtype=np.uint32)

        def rank(predictor: int) -> None:
            ranks[predictor][_sorted_rows(values[predictor], places)] = places

        job.map(rank, np.flatnonzero(is_numeric).tolist())
        room = np.empty(count, ENTRY), np.empty(count, np.uint8)
        by_branch = np.empty(_MOST_BRANCHES, np.uint32)
        return cls(np.empty(values.shape, ENTRY), *room, by_branch, ranks, RankSort.of(count))


def _sorted_rows(column: Singles, rows: Rows) -> NDArray[np.int64]:
    """A stable argsort with NaN last, several times faster: it sorts integers that hold both."""
    bits = np.fmin(column, np.float32(np.inf)).view(np.int32)
    keys = (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64)
    keys <<= 32
    keys |= rows
    keys.sort()
    keys &= 0xFFFFFFFF
    return keys


@helper
def row_of(entry: Record) -> np.uint32:
    """The row that an entry stands for."""
    return np.uint32(entry.case >> 1)


@helper
def make_lists(visit: Record, descent: Descent, offers: Records, lists: Lists) -> None:
    """List a visit's cases afresh."""
    for predictor in range(len(offers)):
        rows, column = descent.rows[visit.start : visit.end], descent.values[predictor]
        if offers[predictor].search == NUMERIC:
            sort_by_rank(rows, lists.ranks[predictor], lists.sort, descent.spare)
            rows = descent.spare[: len(rows)]
        entries = lists.entries[predictor, visit.start : visit.end]
        for place in range(len(rows) if offers[predictor].search != EXCLUDED else 0):
            row, entry = rows[place], entries[place]
            entry.value, entry.case = column[row], 2 * row + (descent.classes[row] & 1)
    visit.is_listed = True


@helper
def deal_lists(
    visit: Record, nodes: Records, descent: Descent, offers: Records, lists: Lists
) -> None:
    """Sort the lists by branch, as `divide` has just sorted the rows."""
    node = nodes[visit.node]
    if not visit.is_listed or visit.missing or node.branches > _MOST_BRANCHES:
        visit.is_listed = False
        return
    start = visit.start
    for branch in range(node.branches):
        for row in descent.rows[start : nodes[node.first + branch].end]:
            lists.branches[row] = branch
        start = nodes[node.first + branch].end
    for predictor in range(len(offers)):
        entries = lists.entries[predictor, visit.start : visit.end]
        if offers[predictor].search == EXCLUDED:
            continue
        if node.kind != THRESHOLD:
            _deal(entries, nodes[node.first : node.first + node.branches], visit.start, lists)
        elif predictor != node.predictor:
            _deal_in_two(entries, lists)


@helper
def _deal(entries: Records, children: Records, start: int, lists: Lists) -> None:
    places, spare = lists.places, lists.spare
    for branch in range(len(children)):
        places[branch] = children[branch - 1].end - start if branch else 0
    for place in range(len(entries)):
        branch = lists.branches[row_of(entries[place])]
        spare[places[branch]] = entries[place]
        places[branch] += 1
    for place in range(len(entries)):
        entries[place] = spare[place]


@helper
def _deal_in_two(entries: Records, lists: Lists) -> None:
    below = above = np.uint64(0)
    for place in range(len(entries)):
        is_above = np.uint64(lists.branches[row_of(entries[place])] >> 1)
        # Writing to both sides is faster than a jump that cannot be predicted.
        lists.spare[above] = entries[place]
        entries[below] = entries[place]
        above += is_above
        below += ONE - is_above
    for place in range(above):
        entries[below + place] = lists.spare[place]
