"""A stable sort for kernels, which compiles and runs much faster than Numba's."""

from typing import Any

import numpy as np

from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats

_RUN = 8


@helper
def positions(count: int) -> Rows:
    """The numbers from 0 to before `count`."""
    numbers = np.empty(count, np.uint32)
    for place in range(count):
        numbers[place] = place
    return numbers


@helper
def sorted_by(values: Floats, rows: Rows, items: Rows) -> tuple[Floats, Rows]:
    """The values of the rows in ascending order, and the items that stood beside those rows."""
    count = len(rows)
    keys, order = np.empty(count), np.empty(count, np.uint32)
    for taken in range(count):
        key, place = values[rows[taken]], taken
        while place % _RUN and keys[place - 1] > key:
            keys[place], order[place] = keys[place - 1], order[place - 1]
            place -= 1
        keys[place], order[place] = key, items[taken]
    merged_keys, merged_order, run = np.empty(count), np.empty(count, np.uint32), _RUN
    while run < count:
        _merge_runs(keys, order, merged_keys, merged_order, run)
        keys, order, merged_keys, merged_order = merged_keys, merged_order, keys, order
        run *= 2
    return keys, order


@helper
def _merge_runs(
    keys: Floats, order: Rows, merged_keys: Floats, merged_order: Rows, run: int
) -> None:
    for start in range(0, len(keys), 2 * run):
        middle, stop = min(start + run, len(keys)), min(start + 2 * run, len(keys))
        left, right, place = start, middle, start
        while left < middle and right < stop:
            # Without a branch, which the processor would guess wrongly every other time.
            overtakes: Any = np.int64(keys[np.uint64(right)] < keys[np.uint64(left)])
            taken = np.uint64(left + ((right - left) & -overtakes))
            merged_keys[np.uint64(place)], merged_order[np.uint64(place)] = (
                keys[taken],
                order[taken],
            )
            left, right, place = left + 1 - overtakes, right + overtakes, place + 1
        rest = left if left < middle else right
        for step in range(stop - place):
            merged_keys[place + step] = keys[rest + step]
            merged_order[place + step] = order[rest + step]
