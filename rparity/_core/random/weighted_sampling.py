"""R's `sample` with `prob`."""

from collections import deque

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.errors import ArgumentError
from rparity._core.random.stream import Stream
from rparity._core.values.arrays import Floats, Ints

_MOST_ITEMS_FOR_INVERSION = 200


def weighted_positions(stream: Stream, n: int, count: int, replace: bool, prob: ArrayLike) -> Ints:
    """`sample.int(n, count, replace, prob) - 1`."""
    shares = _shares(prob, n, 1 if replace else count)
    if replace and (n * shares > 0.1).sum() > _MOST_ITEMS_FOR_INVERSION:
        return _by_alias(stream, shares, count)
    order = _decreasing_order(shares.tolist())
    shares = shares[order]
    if replace:
        return order[np.searchsorted(np.cumsum(shares)[:-1], stream.uniforms(count))]
    drawn, mass_left = np.empty(count, dtype=np.int64), 1.0
    for turn, uniform in enumerate(stream.uniforms(count)):
        place = np.searchsorted(np.cumsum(shares)[:-1], mass_left * uniform)
        drawn[turn] = order[place]
        mass_left -= shares[place]
        order, shares = np.delete(order, place), np.delete(shares, place)
    return drawn


def _shares(prob: ArrayLike, n: int, needed: int) -> Floats:
    try:
        weights = np.asarray(prob, dtype=float)
    except (TypeError, ValueError):
        raise ArgumentError("prob must hold numbers.") from None
    if weights.shape != (n,):
        raise ArgumentError(f"prob has {weights.size} values, but x has {n} items.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ArgumentError("prob must not hold negative, infinite or missing values.")
    if (weights > 0).sum() < max(needed, 1):
        raise ArgumentError(f"too few positive probabilities in prob for {needed} draws.")
    return weights / np.cumsum(weights)[-1]


def _decreasing_order(keys: list[float]) -> Ints:
    """A heapsort, because the order in which it leaves equal keys decides R's draws."""
    heap = list(range(len(keys)))

    def sift_down(parent: int, end: int) -> None:
        while (child := 2 * parent + 1) < end:
            if child + 1 < end and keys[heap[child + 1]] < keys[heap[child]]:
                child += 1
            if keys[heap[child]] >= keys[heap[parent]]:
                return
            heap[parent], heap[child] = heap[child], heap[parent]
            parent = child

    for parent in reversed(range(len(heap) // 2)):
        sift_down(parent, len(heap))
    for end in reversed(range(1, len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sift_down(0, end)
    return np.array(heap, dtype=np.int64)


def _by_alias(stream: Stream, shares: Floats, count: int) -> Ints:
    """Walker's alias method."""
    n = len(shares)
    heights, aliases = n * shares, np.arange(n)
    short, donors = deque(np.flatnonzero(heights < 1)), list(np.flatnonzero(heights >= 1))
    while short and donors:
        cell, donor = short.popleft(), donors[-1]
        aliases[cell] = donor
        heights[donor] += heights[cell] - 1
        if heights[donor] < 1:
            short.append(donors.pop())
    if stream.rounding:
        cells, uniforms = np.divmod(n * stream.uniforms(count), 1)
    else:
        pairs = [(stream.indices(n, 1)[0], stream.uniform()) for _ in range(count)]
        cells, uniforms = np.array(pairs).reshape(count, 2).T
    cells = cells.astype(np.int64)
    return np.where(uniforms < heights[cells], cells, aliases[cells])
