"""Rows in the order of each predictor, sorted once and then only filtered.

An entry is a row's position with two flags, which tell a search what rows to pass over.
"""

import math

import numpy as np

from rparity._core.runtime.addresses import number_at
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.layout import Record

ROW = (1 << 29) - 1
MISSING = 1 << 29
WEIGHTLESS = 1 << 30
UNSCORED = MISSING | WEIGHTLESS

_LONGEST_STABLE_RANGE = 11
SORT_STACK = 64


def sort_with_any_ties(values: Floats, entries: Ints) -> bool:
    """As `sort_entries`, but several times faster, where the order of equal values cannot show."""
    missing = ~np.isfinite(values)
    has_gaps = bool(missing.any())
    entries[:] = np.argsort(np.where(missing, 0.0, values) if has_gaps else values)
    if has_gaps:
        entries[missing[entries]] |= MISSING
    return has_gaps


@lean_kernel
def sort_entries(keys: Floats, rows: Ints, entries: Ints, stack: Ints) -> bool:
    """Sort `keys`, and fill `entries` with `rows` in that order; returns whether any is missing."""
    has_gaps = False
    for row in range(len(keys)):
        missing = not math.isfinite(keys[row])
        keys[row] = 0.0 if missing else keys[row]
        entries[row] = rows[row] | (MISSING if missing else 0)
        has_gaps |= missing
    _quicksort(keys, entries, stack)
    return has_gaps


@helper
def _quicksort(keys: Floats, entries: Ints, stack: Ints) -> None:
    """R's unstable sort. Its order among equal keys is the order of all later sums."""
    stack[0], stack[1], top = 0, len(keys) - 1, 2
    while top:
        top -= 2
        first, last = stack[top], stack[top + 1]
        while last - first >= _LONGEST_STABLE_RANGE:
            lower_end, upper_start = _partition(keys, entries, first, last)
            # The longer part waits, which keeps the stack short.
            if lower_end - first > last - upper_start:
                stack[top], stack[top + 1], first = first, lower_end, upper_start
            else:
                stack[top], stack[top + 1], last = upper_start, last, lower_end
            top += 2
        _insertion_sort(keys[first : last + 1], entries[first : last + 1])


@helper
def _partition(keys: Floats, entries: Ints, first: int, last: int) -> tuple[int, int]:
    a, b, c = keys[first], keys[(first + last) // 2], keys[last]
    pivot = max(min(a, b), min(max(a, b), c))
    low, high = first, last
    while low < high:
        while keys[low] < pivot:
            low += 1
        while keys[high] > pivot:
            high -= 1
        if low < high:
            if keys[low] != keys[high]:
                keys[low], keys[high] = keys[high], keys[low]
                entries[low], entries[high] = entries[high], entries[low]
            low, high = low + 1, high - 1
    while low > first and keys[low] >= pivot:
        low -= 1
    while high < last and keys[high] <= pivot:
        high += 1
    return low, high


@helper
def _insertion_sort(keys: Floats, entries: Ints) -> None:
    for end in range(1, len(keys)):
        key, entry, place = keys[end], entries[end], end
        while place and keys[place - 1] > key:
            keys[place], entries[place] = keys[place - 1], entries[place - 1]
            place -= 1
        keys[place], entries[place] = key, entry


@helper
def divide_entries(entries: Ints, sides: Ints, left: Ints, right: Ints) -> tuple[int, int]:
    """Copy each entry to its row's side, if any, and count them. `left` may be `entries` itself.

    Both sides are written without a branch, so each needs room for one entry more than it gets.
    """
    lefts = rights = np.uint64(0)  # unsigned, which spares the test for a negative index
    for entry in entries:
        side = sides[entry & ROW]
        left[lefts] = right[rights] = entry
        lefts += np.uint64(side & 1)
        rights += np.uint64(side >> 1)
    return int(lefts), int(rights)


@helper
def differ(column: Record, entry: int, other: int) -> bool:
    """Whether two entries have different values, so that a cut can lie between them."""
    return number_at(column.address, entry & ROW) != number_at(column.address, other & ROW)


@helper
def cut_before(column: Record, entries: Ints, place: int, skipped: int) -> float:
    """The midpoint between an entry's value and the one before it that lacks these flags."""
    before = place - 1
    while entries[before] & skipped:
        before -= 1
    low, high = entries[before] & ROW, entries[place] & ROW
    return (number_at(column.address, low) + number_at(column.address, high)) / 2
