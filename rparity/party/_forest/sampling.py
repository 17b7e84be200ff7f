"""How often each of party's trees holds each row."""

import math
from collections.abc import Callable

import numpy as np

from rparity._core.errors import ArgumentError
from rparity._core.random.discrete import binomial
from rparity._core.random.weighted_samplers import fill_with_equal_weights, fill_without_replacement
from rparity._core.runtime.kernel import lean_kernel
from rparity._core.values.arithmetic import plain_sum
from rparity._core.values.arrays import Floats, Ints
from rparity.party._forest.controls import ForestControl

_SMALLEST_SUBSAMPLE = 10
_LARGEST_SAMPLE = 2**31 - 1

# From the state of the stream to a count for each row.
Sampler = Callable[[Ints], Floats]


def sampler_for(weights: Floats, control: ForestControl, given: Ints | None) -> tuple[Sampler, int]:
    """What makes each tree's counts in turn, and the number of trees."""
    if given is not None:
        counts = iter(given)
        return lambda _: next(counts).astype(float), len(given)
    draw = _bootstrapper(weights) if control.replace else _subsampler(weights, control.fraction)
    return draw, control.ntree


def _subsampler(weights: Floats, fraction: float) -> Sampler:
    available, is_plain = np.count_nonzero(weights), bool((weights == 1).all())
    size = math.ceil(fraction * (available if (weights % 1).any() else plain_sum(weights)))
    if size < _SMALLEST_SUBSAMPLE:
        raise ArgumentError(
            f"fraction of {fraction:f} is too small: it gives each tree {size} rows, and party "
            f"needs {_SMALLEST_SUBSAMPLE}. Raise fraction, or set replace=True."
        )
    if size > available:
        raise ArgumentError(
            f"fraction times the sum of the weights asks for {size:,} distinct rows, but only "
            f"{available:,} have weight. Lower fraction or the weights, or set replace=True."
        )

    def draw(state: Ints) -> Floats:
        drawn, counts = np.empty(size, np.int64), np.zeros(len(weights))
        if is_plain:
            fill_with_equal_weights(state, len(weights), drawn)
        else:
            fill_without_replacement(state, weights, drawn)
        counts[drawn] = 1
        return counts

    return draw


def _bootstrapper(weights: Floats) -> Sampler:
    """R's `rmultinom`."""
    total = plain_sum(weights)
    if not 1 <= total <= _LARGEST_SAMPLE:
        raise ArgumentError(
            f"With replace=True, party draws as many rows as the weights add up to, which is "
            f"{total:g}. Scale them to add up to the number of rows."
        )
    shares = (weights / total).astype(np.longdouble)
    left = np.subtract.accumulate(np.append(shares.cumsum()[-1], shares[:-1]))
    with np.errstate(all="ignore"):
        chances = np.where(shares > 0, shares / left, 0).astype(float)

    def draw(state: Ints) -> Floats:
        counts = np.zeros(len(weights))
        _fill_multinomial(state, int(total), chances, counts)
        return counts

    return draw


@lean_kernel
def _fill_multinomial(state: Ints, size: int, chances: Floats, counts: Floats) -> None:
    """A chain of binomials; `chances` has each row's share of the mass from there on."""
    for row in range(len(chances) - 1):
        if chances[row] and size:
            counts[row] = binomial(state, size, chances[row]) if 0 < chances[row] < 1 else size
            size -= int(counts[row])
    counts[-1] = size
