"""The rows that a tree is grown on."""

from typing import NamedTuple

import numpy as np

from rparity._core.random.samplers import uniform
from rparity._core.runtime.kernel import helper
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats, Ints
from rparity.randomforest._kernels.records import Workspace, pick


class Sampling(NamedTuple):
    """The strata, of which there may be just one."""

    replace: bool
    sizes: Ints  # the rows to draw from each
    starts: Ints  # of each in `rows`, and then the end of the last
    rows: Ints
    weights: Floats  # in the order of `rows`; empty if there are none
    pool: Ints
    left: Floats  # the weights of the rows not yet drawn
    running: Floats

    @classmethod
    def of(cls, replace: bool, sizes: Ints, strata: Ints, weights: Floats | None) -> "Sampling":
        """`strata` has each row's stratum, from 0."""
        rows = np.argsort(strata, kind="stable")
        starts = np.append(0, np.bincount(strata, minlength=len(sizes)).cumsum())
        shares = np.zeros(0) if weights is None else (weights / long_sum(weights))[rows]
        return cls(replace, sizes, starts, rows, shares, rows.copy(), shares.copy(), shares.copy())


@helper
def draw_sample(sampling: Sampling, room: Workspace, state: Ints) -> None:
    """Fill `drawn` and `copies`."""
    done = 0
    for stratum in range(len(sampling.sizes)):
        start, stop = sampling.starts[stratum], sampling.starts[stratum + 1]
        rows, pool = sampling.rows[start:stop], sampling.pool[start:stop]
        drawn = room.drawn[done : done + sampling.sizes[stratum]]
        done += len(drawn)
        if len(sampling.weights):
            _draw_weighted(sampling, start, stop, drawn, state)
        elif sampling.replace:
            for turn in range(len(drawn)):
                drawn[turn] = rows[int(len(rows) * uniform(state))]
        else:
            for place in range(len(rows)):
                pool[place] = rows[place]
            for turn in range(len(drawn)):
                drawn[turn] = pick(pool, len(pool) - turn, state)
    for row in range(len(room.copies)):
        room.copies[row] = 0
    for row in room.drawn:
        room.copies[row] += 1


@helper
def _draw_weighted(
    sampling: Sampling, start: int, stop: int, drawn: np.ndarray, state: Ints
) -> None:
    weights, left = sampling.weights[start:stop], sampling.left[start:stop]
    running = sampling.running[start:stop]
    if len(sampling.sizes) > 1:
        # R scales a stratum's weights anew for every tree, so that their last bits drift.
        total = 0.0
        for weight in weights:
            total += weight
        for place in range(len(weights)):
            weights[place] /= total
    for place in range(len(weights)):
        left[place] = weights[place]
    _rescale(left, 1.0, running)
    for turn in range(len(drawn)):
        target, low, high = uniform(state), 0, len(running) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if running[middle] > target else (middle + 1, high)
        drawn[turn] = sampling.rows[start + low]
        if not sampling.replace:
            taken, left[low] = left[low], 0.0
            _rescale(left, 1 - taken, running)


@helper
def _rescale(weights: Floats, divisor: float, running: Floats) -> None:
    total = 0.0
    for place in range(len(weights)):
        weights[place] /= divisor
        total += weights[place]
        running[place] = total
