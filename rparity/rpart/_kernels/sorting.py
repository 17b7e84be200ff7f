"""The rows in the order of a predictor. Each is sorted once, and then only filtered."""

import numpy as np

from rparity._core.runtime.kernel import lean_kernel
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import after, bare
from rparity.rpart._kernels.radix import radix_sort

_LONGEST_STABLE_RANGE = 11
_STACK = 64
_BLOCK = 64
_MANY_ROWS = 3_000  # fewer do not repay the compiling of a radix sort


def sort_with_any_ties(keys: Floats, orders: Ints) -> Bools:
    """Fill each line of `orders` from that of the finite `keys`; returns which have equal keys."""
    if keys.shape[1] >= _MANY_ROWS:
        return np.array([*map(radix_sort, keys, orders)])
    orders[:] = keys.argsort()
    ordered = np.take_along_axis(keys, orders, 1)
    return (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)


def sort_as_r(keys: Floats, order: Ints) -> None:
    """Sort the finite `keys`, and fill `order` with their rows, with R's order among equal ones."""
    order[:] = np.arange(len(keys))
    _quicksort(keys, order, np.empty(_STACK + 2 * _BLOCK, np.int64))


@lean_kernel
def _quicksort(all_keys: Floats, order: Ints, room: Ints) -> None:
    keys, rows, stack = bare(all_keys), bare(order), bare(room)
    stack[0], stack[1], top = 0, len(order) - 1, 2
    while top:
        top -= 2
        first, last = stack[top], stack[top + 1]
        while last - first >= _LONGEST_STABLE_RANGE:
            lower_end, upper_start = _partition(keys, rows, first, last, after(stack, _STACK))
            # The longer part waits, which keeps the stack short.
            if lower_end - first > last - upper_start:
                stack[top], stack[top + 1], first = first, lower_end, upper_start
            else:
                stack[top], stack[top + 1], last = upper_start, last, lower_end
            top += 2
        _insertion_sort(keys, rows, first, last)


@helper
def _partition(keys: Floats, rows: Ints, first: int, last: int, stops: Ints) -> tuple[int, int]:
    a, b, c = keys[first], keys[(first + last) >> 1], keys[last]
    pivot = max(min(a, b), min(max(a, b), c))
    low, high = first, last
    # The same exchanges as below, a block at a time, which spares jumps that cannot be predicted.
    while high - low > 8:
        size, lows, highs = min(_BLOCK, (high - low - 1) >> 1), 0, _BLOCK
        for step in range(size):
            stops[lows], stops[highs] = low + step, high - step
            lows, highs = lows + (keys[low + step] >= pivot), highs + (keys[high - step] <= pivot)
        pairs = min(lows, highs - _BLOCK)
        for pair in range(pairs):
            one, other = stops[pair], stops[_BLOCK + pair]
            other = other if keys[one] != keys[other] else one
            keys[one], keys[other] = keys[other], keys[one]
            rows[one], rows[other] = rows[other], rows[one]
        low = stops[pairs] if pairs < lows else low + size
        high = stops[_BLOCK + pairs] if _BLOCK + pairs < highs else high - size
    while low < high:
        while keys[low] < pivot:
            low += 1
        while keys[high] > pivot:
            high -= 1
        if low < high:
            if keys[low] != keys[high]:
                keys[low], keys[high] = keys[high], keys[low]
                rows[low], rows[high] = rows[high], rows[low]
            low, high = low + 1, high - 1
    while low > first and keys[low] >= pivot:
        low -= 1
    while high < last and keys[high] <= pivot:
        high += 1
    return low, high


@helper
def _insertion_sort(keys: Floats, rows: Ints, first: int, last: int) -> None:
    for end in range(first + 1, last + 1):
        key, row, place = keys[end], rows[end], end
        while place > first and keys[place - 1] > key:
            keys[place], rows[place] = keys[place - 1], rows[place - 1]
            place -= 1
        keys[place], rows[place] = key, row
