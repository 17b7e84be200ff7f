"""What multinom minimises, for many rows.

Most points that the optimiser tries are refused. The loss is convex, so its tangent at the last
accepted point is a floor for each chunk of rows, and a few chunks far above theirs settle it.
"""

import math

import numpy as np

from rparity._core.regression.fitting.blocks import shares
from rparity._core.regression.fitting.packed import PackedMatrix
from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Floats
from rparity.nnet import _kernels

_ROWS_PER_CHUNK = 1024
_MOST_CHUNKS_PER_SHARE = 32
_ROUNDING = 1e-11


class Loss:
    """A function of each class's coefficients, one class after another."""

    def __init__(
        self, x: PackedMatrix, rows: _kernels.Rows, decay: float, has_offset: bool, job: Job
    ) -> None:
        self._rows, self._decay, self._has_offset, self._job = rows, decay, has_offset, job
        self._columns, self._transposed = x.slots.columns, x.slots.columns.T.tocsr()
        tasks = len(shares(x.shape))
        each = min(_MOST_CHUNKS_PER_SHARE, math.ceil(len(x) / tasks / _ROWS_PER_CHUNK))
        self._ends = np.arange(each * tasks + 1) * len(x) // (each * tasks)
        self._tasks = [slice(task * each, (task + 1) * each) for task in range(tasks)]
        self._sizes = np.ones(x.shape[1])
        for strip in x.strips:
            if not strip.is_coded:
                self._sizes[strip.places] = max(strip.values.max(), -strip.values.min())
        self._losses, self._slopes = np.zeros(each * tasks), np.empty(0)
        # Each chunk's tangent, as a constant and a gradient, where there is one.
        self._tangents: tuple[Floats, Floats] | None = None

    def value(self, point: Floats, ceiling: float) -> float:
        """The loss with its penalty, or infinity where that is sure to be above `ceiling`."""
        by_class = point.reshape(len(self._rows.pulls), -1)
        self._slopes = slopes = np.ascontiguousarray((self._columns @ by_class.T).T)
        # In nnet an offset is an input with the fixed coefficient 1, which decays like the others.
        penalty, floors = self._decay * (point @ point + self._has_offset), self._floors(point)
        allowance = ceiling + _ROUNDING * abs(ceiling) - penalty - floors.sum()

        def fill(chunks: slice) -> bool:
            own = self._ends[chunks.start :], slopes, floors[chunks], allowance
            work = np.empty((len(slopes) + 2, _kernels.BLOCK_ROWS))
            return _kernels.fill_losses(self._rows, *own, self._losses[chunks], work)

        # The first chunk alone refuses most wild points, which is cheaper than waking threads.
        if len(self._tasks) > 1 and (
            not fill(slice(0, 1)) or self._losses[0] > floors[0] + allowance
        ):
            return math.inf
        is_whole = all(self._job.map(fill, self._tasks))
        return float(self._losses.sum() + penalty) if is_whole else math.inf

    def gradient(self, point: Floats) -> Floats:
        """The gradient at `point`, whose value was the last to be asked for."""
        sums = np.zeros((len(self._losses), *self._slopes.shape))

        def add(chunks: slice) -> None:
            _kernels.add_gradients(self._rows, self._ends[chunks.start :], sums[chunks])

        self._job.map(add, self._tasks)
        by_chunk, self._tangents = sums.reshape(len(sums), -1), None
        if len(sums) > 1 and self._is_smooth(point):
            self._tangents = self._losses - by_chunk @ self._slopes.ravel(), by_chunk
        return (self._transposed @ sums.sum(axis=0).T).T.ravel() + 2 * self._decay * point

    def _floors(self, point: Floats) -> Floats:
        if self._tangents is None or not self._is_smooth(point):
            return np.zeros(len(self._losses))
        constants, gradients = self._tangents
        return np.maximum(constants + gradients @ self._slopes.ravel(), 0)

    def _is_smooth(self, point: Floats) -> bool:
        """Whether no score can reach the limits at which nnet's loss stops being convex."""
        largest = (np.abs(point).reshape(-1, len(self._sizes)) @ self._sizes).max()
        if self._rows.is_logistic:
            return not self._has_offset and largest < _kernels.LOGISTIC_LIMIT
        return largest < -_kernels.LOG_OF_UNDERFLOW / 3
