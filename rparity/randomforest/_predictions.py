"""What the trees say of rows: leaves, votes, means and proximity. None of it changes a tree."""

from collections.abc import Callable

import numpy as np

from rparity._core.errors import DataError
from rparity._core.random.stream import current_stream
from rparity._core.runtime.job import Job
from rparity._core.runtime.marks import Rows
from rparity._core.runtime.room import machine_memory
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.randomforest._kernels.records import Trees
from rparity.randomforest._kernels.routing import add_up, count_meetings, elect_all, find_leaves

_WORK_PER_BLOCK = 500_000  # rows times trees
_COPIES_OF_PROXIMITY = 3


def totals(trees: Trees, levels: Ints, x: Floats, class_count: int) -> Floats:
    """Each row's votes by class or, without classes, the sum of its values in one column."""
    found = np.zeros((len(x), max(class_count, 1)))
    _in_blocks(
        lambda rows, ends: add_up(trees, ends, class_count > 0, found[rows]), trees, levels, x
    )
    return found


def leaves(trees: Trees, levels: Ints, x: Floats) -> Ints:
    """For each row and tree, the position of the leaf within the tree."""
    found = np.empty((len(x), trees.size), np.int32)
    _in_blocks(lambda rows, ends: np.copyto(found[rows], ends.T), trees, levels, x)
    return found


def _in_blocks(use: Callable[[slice, Rows], None], trees: Trees, levels: Ints, x: Floats) -> None:
    """Hand over the leaves of some rows at a time, with a row for each tree."""
    rows, step = len(x), max(2000, _WORK_PER_BLOCK // max(trees.size, 100))

    def run(start: int) -> None:
        block = x[start : start + step]
        ends = np.empty((trees.size, len(block)), np.uint32)
        find_leaves(trees, levels, block, np.empty(len(block), np.uint32), ends)
        use(slice(start, start + step), ends)
        job.advance(step)

    with Job("predict", rows, brief=rows <= step) as job:
        job.map(run, range(0, rows, step))


def elected(votes: Floats, ntree: int, cutoff: Floats) -> Ints:
    """The class of each row. R draws to break ties, but leaves its stream where it was."""
    winners = np.empty(len(votes), np.int64)
    with current_stream().lent_unsaved() as state:
        elect_all(votes, float(ntree), cutoff, state, winners)
    return winners


def check_proximity_size(rows: int, columns: int) -> None:
    """Refuse a matrix that cannot fit in memory."""
    if 8 * rows * columns * _COPIES_OF_PROXIMITY > machine_memory():
        raise DataError(
            f"The proximity of {rows:,} by {columns:,} rows takes {8e-9 * rows * columns:,.1f} GB, "
            "and the limit is a third of the memory. Use fewer rows, or proximity=False."
        )


def meetings(leaf_of_row: Ints, rows: int, counted: Bools | None = None) -> Floats:
    """In how many trees each of the first `rows` shares a leaf with each row, both `counted`."""
    by_tree = np.ascontiguousarray(leaf_of_row.T)
    counted = np.ones(by_tree.shape, bool) if counted is None else counted
    orders, found = np.argsort(by_tree, axis=1), np.zeros((rows, len(leaf_of_row)))
    step = max(500, rows // 16)

    def run(first: int) -> None:
        waiting = np.empty(len(leaf_of_row), np.int64)
        count_meetings(by_tree, counted, orders, first, found[first : first + step], waiting)
        job.advance(step)

    with Job("proximity", rows, brief=rows <= step) as job:
        job.map(run, range(0, rows, step))
    return found


def proximity(leaf_of_row: Ints, out_of_bag: Bools | None = None) -> Floats:
    """The share of the trees in which two rows meet, of those in which both are out of bag."""
    shares = meetings(leaf_of_row, len(leaf_of_row), out_of_bag)
    if out_of_bag is None:
        shares /= leaf_of_row.shape[1]
    else:
        marks = out_of_bag.astype(np.float32)  # whose sums are exact
        shares /= np.maximum(marks.T @ marks, 1)
    np.fill_diagonal(shares, 1)
    return shares
