"""R's `sample` with `prob`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.errors import ArgumentError
from rparity._core.random.stream import Stream
from rparity._core.values.arrays import Floats, Ints

MOST_ITEMS_FOR_INVERSION = 200
_MOST_INTERPRETED_STEPS = 10_000
_SUMS_IN_A_STEP = 1_000
_FEW_ITEMS = 16  # for which comparing with each is faster than a search
_GLIMPSE = 1_000  # items, which mostly show whether there are ties


def weighted_positions(stream: Stream, n: int, count: int, replace: bool, prob: ArrayLike) -> Ints:
    """`sample.int(n, count, replace, prob) - 1`."""
    weights = _checked(prob, n, 1 if replace else count)
    shares = weights / np.cumsum(weights)[-1]
    has_aliases = replace and (n * shares > 0.1).sum() > MOST_ITEMS_FOR_INVERSION
    steps = count * has_aliases if replace else count * (1 + n / _SUMS_IN_A_STEP)
    if n + steps > _MOST_INTERPRETED_STEPS:
        return _compiled(stream, weights, shares, count, replace)
    if has_aliases:
        return _by_alias(stream, shares, count)
    heap = list(range(n))
    sort_decreasing(shares.tolist(), heap)
    order = np.array(heap, dtype=np.int64)
    shares = shares[order]
    if replace:
        return order[_count_below(np.cumsum(shares)[:-1], stream.uniforms(count))]
    drawn, mass_left = np.empty(count, dtype=np.int64), 1.0
    for turn, uniform in enumerate(stream.uniforms(count)):
        place = np.searchsorted(np.cumsum(shares)[:-1], mass_left * uniform)
        drawn[turn] = order[place]
        mass_left -= shares[place]
        order, shares = np.delete(order, place), np.delete(shares, place)
    return drawn


def _count_below(limits: Floats, uniforms: Floats) -> Ints:
    if len(limits) < _FEW_ITEMS < len(uniforms):
        return (limits[:, None] < uniforms).sum(axis=0, dtype=np.uint8)
    return np.searchsorted(limits, uniforms)


def _compiled(stream: Stream, weights: Floats, shares: Floats, count: int, replace: bool) -> Ints:
    from rparity._core.random import weighted_samplers as kernels

    drawn = np.empty(count, dtype=np.int64)
    with stream.lent() as state:
        if replace:
            kernels.fill_with_replacement(state, weights, drawn)
        elif (order := _order_if_distinct(shares)) is not None:
            kernels.fill_from_sorted(state, shares[order], order, drawn)
        else:
            kernels.fill_without_replacement(state, weights, drawn)
    return drawn


def _order_if_distinct(shares: Floats) -> Ints | None:
    """Without ties, any sort gives R's order, and NumPy's is the quickest."""
    if len(np.unique(first := shares[:_GLIMPSE])) < len(first):
        return None
    order = np.argsort(-shares)
    return order if np.diff(shares[order]).all() else None


def _checked(prob: ArrayLike, n: int, needed: int) -> Floats:
    try:
        weights = np.array(prob, dtype=float)
    except (TypeError, ValueError):
        raise ArgumentError("prob must hold numbers.") from None
    if weights.shape != (n,):
        raise ArgumentError(f"prob has {weights.size} values, but x has {n} items.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ArgumentError("prob must not hold negative, infinite or missing values.")
    if (weights > 0).sum() < max(needed, 1):
        raise ArgumentError(f"too few positive probabilities in prob for {needed} draws.")
    return weights


def sort_decreasing(keys: Any, heap: Any) -> None:
    """Sort the keys, and the positions in `heap` along with them. Kernels compile this too.

    It is a heapsort, because the order in which that leaves equal keys decides R's draws.
    """
    built, end = len(heap) // 2, len(heap)
    while end > 1:
        if built:
            built -= 1
        else:
            end -= 1
            heap[0], heap[end] = heap[end], heap[0]
            keys[0], keys[end] = keys[end], keys[0]
        parent, child, key, item = built, 2 * built + 1, keys[built], heap[built]
        while child < end:
            if child + 1 < end:
                child += keys[child + 1] < keys[child]
            if keys[child] >= key:
                break
            keys[parent], heap[parent] = keys[child], heap[child]
            parent, child = child, 2 * child + 1
        keys[parent], heap[parent] = key, item


def fill_aliases(heights: Floats, aliases: Ints, room: Ints) -> None:
    """Turn shares and their positions into Walker's table. Kernels compile this too.

    `room` is twice as long: a queue of the cells that are short, then a stack of the donors.
    """
    n, first, last, top = len(heights), 0, 0, len(heights)
    for cell in range(n):
        heights[cell] *= n
        if heights[cell] < 1:
            room[last], last = cell, last + 1
        else:
            room[top], top = cell, top + 1
    while first < last and top > n:
        cell, donor, first = room[first], room[top - 1], first + 1
        aliases[cell] = donor
        heights[donor] += heights[cell] - 1
        if heights[donor] < 1:
            room[last], last, top = donor, last + 1, top - 1


def _by_alias(stream: Stream, shares: Floats, count: int) -> Ints:
    """Walker's alias method."""
    n = len(shares)
    heights, aliases = shares.copy(), np.arange(n)
    fill_aliases(heights, aliases, np.empty(2 * n, np.int64))
    if stream.rounding:
        cells, uniforms = np.divmod(n * stream.uniforms(count), 1)
    else:
        pairs = [(stream.indices(n, 1)[0], stream.uniform()) for _ in range(count)]
        cells, uniforms = np.array(pairs).reshape(count, 2).T
    cells = cells.astype(np.int64)
    return np.where(uniforms < heights[cells], cells, aliases[cells])
