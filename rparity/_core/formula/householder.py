"""The QR decomposition in LINPACK's order of arithmetic, which gives R's last bits."""

import functools
import math
from typing import Any

import numpy as np

from rparity._core.values.arrays import Floats

_Mirror = tuple[Floats, int, int, float]  # its vector, length, first row and first value
# Below this, R's own BLAS and all of OpenBLAS's kernels but those for AVX-512 do plain arithmetic.
# Doing the same gives polynomial contrasts, and so the trees on them, one answer on every machine.
_FEW_ROWS = 16
_DOUBTFUL_SHARE = 1e-5  # of a column's length; above it, a running estimate is as good as exact
_RECOUNTED_SHARE = 1e-6  # of its square, in one step


class Householder:
    """Reflections that make the columns triangular, in their given order.

    A column is passed over, as aliased, if what the kept columns before it leave of it is
    shorter than `tolerance` times its own length.
    """

    def __init__(self, columns: Floats, tolerance: float = 1e-7) -> None:
        dnrm2 = _blas().dnrm2
        work = np.array(columns, dtype=float, order="F")
        self._rows, count = work.shape
        self._mirrors: list[_Mirror] = []
        views = list(work.T)
        kept: list[int] = []
        upper = np.zeros((min(self._rows, count), count))
        for place, view in enumerate(views):
            rank, whole = len(kept), dnrm2(view)
            _reflected(view, self._mirrors)
            upper[:rank, place] = view[:rank]
            length = dnrm2(view[rank:]) if rank < self._rows else 0.0
            estimate = length
            if 0 < length < _DOUBTFUL_SHARE * whole and tolerance:
                estimate = _running_length(np.array(columns[:, place], float), self._mirrors)
            if not length or estimate < tolerance * whole:
                continue
            kept.append(place)
            if rank == self._rows - 1:  # the last row needs no reflection
                upper[rank, place] = view[rank]
                continue
            signed, mirror = math.copysign(length, view[rank] or 1.0), view[rank:]
            mirror *= 1 / signed
            mirror[0] += 1
            self._mirrors.append((mirror, len(mirror), rank, mirror.item(0)))
            upper[rank, place] = -signed
        self.kept = np.array(kept, dtype=np.intp)
        self.upper = upper[: len(kept)]  # R, with a column for each column, aliased ones too

    def rotated(self, vector: Floats) -> Floats:
        """Q'v."""
        return _reflected(np.array(vector, dtype=float), self._mirrors)

    def rotated_back(self, vector: Floats) -> Floats:
        """Qv."""
        return _reflected(np.array(vector, dtype=float), self._mirrors[::-1])

    def basis_vector(self, place: int, length: float = 1.0) -> Floats:
        """A column of Q, times `length`."""
        unit = np.zeros(self._rows)
        unit[place] = length
        return _reflected(unit, self._mirrors[: place + 1][::-1])

    def solved(self, rotated: Floats) -> Floats:
        """The coefficients of the kept columns, for a response that is already `rotated`."""
        solution = rotated[: len(self.kept)].copy()
        for place, column in reversed(list(enumerate(self.upper.T[self.kept]))):
            solution[place] /= column[place]
            if self._rows < _FEW_ROWS:
                solution[:place] -= solution[place] * column[:place]
            elif place:
                _blas().daxpy(column, solution, place, -solution[place])
        return solution


def _reflected(vector: Floats, mirrors: list[_Mirror]) -> Floats:
    if len(vector) < _FEW_ROWS:
        for mirror, _, start, head in mirrors:
            vector[start:] -= np.add.accumulate(mirror * vector[start:])[-1] / head * mirror
        return vector
    daxpy, ddot = _blas().daxpy, _blas().ddot
    for mirror, count, start, head in mirrors:
        daxpy(mirror, vector, count, -ddot(mirror, vector, count, 0, 1, start) / head, 0, 1, start)
    return vector


def _running_length(column: Floats, mirrors: list[_Mirror]) -> float:
    """What the mirrors leave of the column, by Pythagoras' theorem at each step, as in LINPACK.

    Its rounding errors pile up, and decide which high powers of a raw polynomial R keeps.
    """
    dnrm2 = _blas().dnrm2
    length = dnrm2(column)
    for row, mirror in enumerate(mirrors):
        ratio = _reflected(column, [mirror]).item(row) / (length or math.inf)
        left = 1 - ratio * ratio
        length = length * math.sqrt(left) if left >= _RECOUNTED_SHARE else dnrm2(column[row + 1 :])
    return float(length)


@functools.cache
def _blas() -> Any:
    """SciPy is imported on first use, since the trees' formulas seldom need it."""
    from scipy.linalg import blas

    return blas
