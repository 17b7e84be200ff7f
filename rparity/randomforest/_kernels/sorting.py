"""R's quick sort: Singleton's (1969), Algorithm 347, Comm. ACM 12, 185-187.

It is not stable. The order in which it leaves ties rounds the sums, and so decides later draws.
"""

import numpy as np

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints
from rparity.randomforest._kernels.records import Inputs, Workspace

_LONGEST_INSERTION = 11


@lean_kernel
def rank_inputs(inputs: Inputs, room: Workspace, shares_ranks: bool) -> None:
    """Sort each numeric input from the order of the data; equal values may share a rank."""
    count = len(inputs.rows)
    for column in range(len(inputs.levels)):
        if inputs.levels[column] == 1:
            for row in range(count):
                room.keys[row], room.spare[row] = inputs.columns[column, row], row
            quicksort(room.keys, room.spare, count, room.waiting)
            rank = -1
            for place in range(count):
                rank += not (shares_ranks and place and room.keys[place - 1] == room.keys[place])
                inputs.ranks[column, room.spare[place]] = rank
            inputs.rank_counts[column] = rank + 1


@helper
def quicksort(keys: Floats, items: Rows, count: int, waiting: Ints) -> None:
    """Sort the first `count` keys, and the items with them."""
    low, high, top, fraction = 0, count - 1, 0, 0.375
    moves_pivot = True
    while True:
        if low < high and (low == 0 or high - low >= _LONGEST_INSERTION):
            if moves_pivot or high - low < _LONGEST_INSERTION:
                fraction += 0.0390625 if fraction < 0.5898437 else -0.21875
                moves_pivot = False
            down, up = _partition(keys, items, low, high, low + int((high - low) * fraction))
            if down - low <= high - up:
                waiting[top], waiting[top + 1], high = up, high, down
            else:
                waiting[top], waiting[top + 1], low = low, down, up
            top += 2
            continue
        _insertion_sort(keys, items, low, high)
        if not top:
            return
        top -= 2
        low, high = waiting[top], waiting[top + 1]


@helper
def _partition(keys: Floats, items: Rows, low: int, high: int, middle: int) -> tuple[int, int]:
    """The end of the lower part, and the start of the upper."""
    if keys[low] > keys[middle]:
        _exchange(keys, items, low, middle)
    if keys[high] < keys[middle]:
        _exchange(keys, items, high, middle)
        if keys[low] > keys[middle]:
            _exchange(keys, items, low, middle)
    pivot, up, down = keys[middle], low, high
    while True:
        up, down = up + 1, down - 1
        while keys[np.uint64(down)] > pivot:
            down -= 1
        while keys[np.uint64(up)] < pivot:
            up += 1
        if up > down:
            return down, up
        _exchange(keys, items, up, down)


@helper
def _insertion_sort(keys: Floats, items: Rows, low: int, high: int) -> None:
    for taken in range(low + 1, high + 1):
        key, item, place = keys[np.uint64(taken)], items[np.uint64(taken)], taken
        while place > low and keys[np.uint64(place - 1)] > key:
            keys[np.uint64(place)] = keys[np.uint64(place - 1)]
            items[np.uint64(place)] = items[np.uint64(place - 1)]
            place -= 1
        keys[np.uint64(place)], items[np.uint64(place)] = key, item


@helper
def _exchange(keys: Floats, items: Rows, first: int, second: int) -> None:
    a, b = np.uint64(first), np.uint64(second)
    keys[a], keys[b] = keys[b], keys[a]
    items[a], items[b] = items[b], items[a]
