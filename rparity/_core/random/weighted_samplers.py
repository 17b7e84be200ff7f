"""R's `sample` with `prob`, for kernels and for draws that are too many for Python."""

import numpy as np

from rparity._core.random import weighted_sampling
from rparity._core.random.samplers import index_below, uniform
from rparity._core.random.stream import ROUNDING
from rparity._core.random.weighted_sampling import MOST_ITEMS_FOR_INVERSION
from rparity._core.runtime.kernel import helper, kernel, lean_kernel
from rparity._core.values.arrays import Floats, Ints

_sort_decreasing = helper(weighted_sampling.sort_decreasing)
_fill_aliases = helper(weighted_sampling.fill_aliases)


@kernel
def fill_with_replacement(state: Ints, weights: Floats, drawn: Ints) -> None:
    """Draw `sample.int(len(weights), len(drawn), TRUE, weights) - 1`."""
    (shares, order), likely = _shares_of(weights), 0
    for share in shares:
        likely += len(shares) * share > 0.1
    if likely > MOST_ITEMS_FOR_INVERSION:
        _fill_by_alias(state, shares, order, drawn)
        return
    _sort_decreasing(shares, order)
    running, total = np.empty(len(shares)), 0.0
    for place in range(len(shares)):
        total += shares[place]
        running[place] = total
    for turn in range(len(drawn)):
        drawn[turn] = order[_first_to_reach(running, len(running), uniform(state))]


@kernel
def fill_without_replacement(state: Ints, weights: Floats, drawn: Ints) -> None:
    """Draw `sample.int(len(weights), len(drawn), FALSE, weights) - 1`."""
    shares, order = _shares_of(weights)
    _sort_decreasing(shares, order)
    _take_from_sorted(state, shares, order, drawn)


@lean_kernel
def fill_from_sorted(state: Ints, shares: Floats, order: Ints, drawn: Ints) -> None:
    """Draw without replacement from the items in `order`, whose shares fall. Both are used up."""
    _take_from_sorted(state, shares, order, drawn)


@helper
def _take_from_sorted(state: Ints, shares: Floats, order: Ints, drawn: Ints) -> None:
    mass_left = 1.0
    for turn in range(len(drawn)):
        target, share, item = mass_left * uniform(state), shares[turn], order[turn]
        mass = share
        # Each item that is passed moves one place on, which closes the gap of the one drawn.
        for place in range(np.uint64(turn + 1), np.uint64(len(order))):
            if mass >= target:
                break
            share, shares[place] = shares[place], share
            item, order[place] = order[place], item
            mass += share
        drawn[turn] = item
        mass_left -= share


@kernel
def fill_with_equal_weights(state: Ints, n: int, drawn: Ints) -> None:
    """Draw `sample.int(n, len(drawn), FALSE, rep(1, n)) - 1`, in time n log n.

    The running masses are the same whichever items are left, and a tree of counts (Fenwick, 1994)
    finds the item that now stands at a place. R's sort leaves the first item last.
    """
    running, counts, total, top = np.empty(n), np.empty(n + 1, np.int64), 0.0, 1
    for place in range(1, n + 1):
        total += 1 / n
        running[place - 1], counts[place] = total, place & -place
    while 2 * top <= n:
        top *= 2
    mass_left = 1.0
    for turn in range(len(drawn)):
        before, item, step = _first_to_reach(running, n - turn, mass_left * uniform(state)), 0, top
        while step:
            if item + step <= n:
                passes = counts[item + step] <= before
                before -= counts[item + step] * passes
                counts[item + step] -= not passes
                item += step * passes
            step //= 2
        drawn[turn] = (item + 1) % n
        mass_left -= 1 / n


@helper
def _shares_of(weights: Floats) -> tuple[Floats, Ints]:
    """The weights over their sum, and their positions."""
    shares, order, total = np.empty(len(weights)), np.empty(len(weights), np.int64), 0.0
    for weight in weights:
        total += weight
    for place in range(len(weights)):
        shares[place], order[place] = weights[place] / total, place
    return shares, order


@helper
def _first_to_reach(running: Floats, count: int, target: float) -> int:
    """Among the first `count` running sums, or else the last of them."""
    low, high = 0, count - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if running[middle] >= target else (middle + 1, high)
    return low


@helper
def _fill_by_alias(state: Ints, heights: Floats, aliases: Ints, drawn: Ints) -> None:
    n = len(heights)
    _fill_aliases(heights, aliases, np.empty(2 * n, np.int64))
    within = np.empty(len(drawn))
    for turn in range(len(drawn)):
        if state[ROUNDING]:
            spot = n * uniform(state)
            drawn[turn], within[turn] = int(spot), spot - int(spot)
        else:
            drawn[turn], within[turn] = index_below(state, n), uniform(state)
    # Apart from the draws and without a branch, many look-ups wait for the memory at once.
    for turn, cell in enumerate(drawn):
        drawn[turn] += (within[turn] >= heights[cell]) * (aliases[cell] - cell)
