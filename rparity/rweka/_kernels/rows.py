"""The rows of each node while a tree is built.

Complete data have whole weights, whose sums do not depend on the order. So each column is sorted
once, and nodes divide the lists in place. With missing values a row can be in several children,
and the last bits of its fractions depend on the order that Weka's quicksort leaves. So each node
then sorts afresh, and its rows lie on a stack, after its parent's.
"""

import sys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats, Ints
from rparity.rweka._kernels.tree import TOTAL, Record, Tree, branch_of, exceeds

LARGEST = sys.float_info.max
Rows = NDArray[np.uint32]  # unsigned, which spares each look-up the test for a negative index


class Stack(NamedTuple):
    """Each node's rows lie from its `start` to its `stop`."""

    rows: Rows
    weights: Floats


class Scratch(NamedTuple):
    """Room for dividing and sorting."""

    branches: Rows  # by row
    moved: Rows
    places: Ints  # by branch, or the ranges that wait to be sorted
    keys: Floats

    @classmethod
    def of(cls, rows: int, widest: int) -> "Scratch":
        """For so many rows, and tests of at most `widest` branches."""
        places = np.empty(max(widest, 128), np.int64)
        return cls(np.empty(rows, np.uint32), np.empty(rows, np.uint32), places, np.empty(rows))


@helper
def assign_ranges(tree: Tree, at: int, column: Floats, rows: Rows, branches: Rows) -> None:
    """For complete data: note each row's branch, and give each child a part of the range."""
    node = tree.nodes[at]
    for row in rows:
        branches[row] = branch_of(node, column[row])
    start = node.start
    for child in range(node.first, node.first + node.width):
        tree.nodes[child].start = start
        start += int(tree.passed[child, TOTAL])
        tree.nodes[child].stop = start


@helper
def divide(nodes: np.ndarray, node: Record, rows: Rows, scratch: Scratch) -> None:
    """Move a list of the node's rows into its children's ranges, keeping their order."""
    branches, moved, places = scratch.branches, scratch.moved, scratch.places
    if node.width == 2:
        _divide_in_two(rows, branches, moved)
        return
    for branch in range(node.width):
        places[branch] = nodes[node.first + branch].start - node.start
    for row in rows:
        moved[places[branches[row]]] = row
        places[branches[row]] += 1
    for place in range(len(rows)):
        rows[place] = moved[place]


@helper
def _divide_in_two(rows: Rows, branches: Rows, moved: Rows) -> None:
    low = high = np.uint64(0)
    for row in rows:
        # Writing to both sides is faster than a jump that cannot be predicted.
        rows[low] = moved[high] = row
        high += branches[row]
        low += np.uint64(1) - branches[row]
    for place in range(high):
        rows[low + place] = moved[place]


@helper
def push_rows(nodes: np.ndarray, at: int, values: Floats, stack: Stack) -> None:
    """Put a child's rows on the stack, with its share of those that lack the tested value."""
    child = nodes[at]
    parent = nodes[child.parent]
    branch, top = at - parent.first, parent.stop
    for place in range(parent.start, parent.stop if child.share > 0 else 0):
        row = stack.rows[place]
        value = values[parent.column, row]
        is_missing = np.isnan(value)
        if exceeds(child.share, 0.0) if is_missing else branch_of(parent, value) == branch:
            stack.rows[top] = row
            stack.weights[top] = stack.weights[place] * (child.share if is_missing else 1.0)
            top += 1
    child.start, child.stop = parent.stop, top


@helper
def sort_as_weka(column: Floats, rows: Rows, scratch: Scratch) -> None:
    """Sort the rows by median-of-three quicksort, in which a missing value counts as LARGEST."""
    keys, waiting = scratch.keys, scratch.places
    for place in range(len(rows)):
        value = column[rows[place]]
        keys[place] = LARGEST if np.isnan(value) else value
    waiting[0], waiting[1], top = 0, len(rows) - 1, 2
    while top:
        top -= 2
        low, high = waiting[top], waiting[top + 1]
        while low < high:
            pivot = _partition(keys, rows, low, high)
            if high - low < 3:
                break
            # The longer part waits, so that few ever do.
            if pivot - low < high - pivot:
                waiting[top], waiting[top + 1], high = pivot + 1, high, pivot - 1
            else:
                waiting[top], waiting[top + 1], low = low, pivot - 1, pivot + 1
            top += 2


@helper
def _partition(keys: Floats, rows: Rows, low: int, high: int) -> int:
    """Bring the median of three to its place, which is returned. This settles up to three rows."""
    middle = (low + high) >> 1
    _order(keys, rows, low, middle)
    _order(keys, rows, low, high)
    _order(keys, rows, middle, high)
    if high - low < 3:
        return middle
    _exchange(keys, rows, middle, high - 1)
    pivot, up, down = keys[high - 1], low, high - 1
    while True:
        up, down = up + 1, down - 1
        while keys[np.uint64(up)] < pivot:
            up += 1
        while keys[np.uint64(down)] > pivot:
            down -= 1
        if up >= down:
            _exchange(keys, rows, up, high - 1)
            return up
        _exchange(keys, rows, up, down)


@helper
def _order(keys: Floats, rows: Rows, first: int, second: int) -> None:
    is_reversed = keys[np.uint64(first)] > keys[np.uint64(second)]
    _exchange(keys, rows, first, second if is_reversed else first)


@helper
def _exchange(keys: Floats, rows: Rows, first: int, second: int) -> None:
    a, b = np.uint64(first), np.uint64(second)
    keys[a], keys[b] = keys[b], keys[a]
    rows[a], rows[b] = rows[b], rows[a]
