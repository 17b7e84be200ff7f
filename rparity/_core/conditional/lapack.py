"""The two decompositions that R's ctrees take from LAPACK, for use inside kernels.

Other routines for the same job round differently, and so break other ties.
"""

import numpy as np
from numba import types

from rparity._core.errors import FitError
from rparity._core.runtime.external import scipy_function
from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats, Ints

_dgesdd = scipy_function("linalg.cython_lapack", "dgesdd", types.void(*[types.voidptr] * 14))
_dspev = scipy_function("linalg.cython_lapack", "dspev", types.void(*[types.voidptr] * 9))
_ALL_VECTORS, _WITH_VECTORS, _LOWER_TRIANGLE = (np.int64(letter) for letter in b"AVL")


@helper
def singular_values(columns: Floats) -> tuple[Floats, Floats, Floats]:
    """The SVD of a square matrix, which is given by columns and is overwritten.

    Returns the descending values, `left[k, i]` = U[i, k], and `right[i, k]` = V[i, k].
    """
    size = len(columns)
    values, left, right = np.empty(size), np.empty((size, size)), np.empty((size, size))
    work, integer_work = np.empty(4 * size * size + 200 * size), np.empty(8 * size, np.int64)
    cells = _cells(size, _ALL_VECTORS, len(work))
    n = cells.ctypes
    _dgesdd(
        cells[1:].ctypes, n, n, columns.ctypes, n, values.ctypes, left.ctypes, n, right.ctypes, n,
        work.ctypes, cells[2:].ctypes, integer_work.ctypes, cells[3:].ctypes,
    )  # fmt: skip
    _check(cells[3])
    return values, left, right


@helper
def eigenvalues(packed: Floats, size: int) -> tuple[Floats, Floats]:
    """The ascending eigenvalues, and the vectors as rows, of a lower triangle packed by columns."""
    values, vectors, work = np.empty(size), np.empty((size, size)), np.empty(3 * size)
    cells = _cells(size, _WITH_VECTORS, _LOWER_TRIANGLE)
    _dspev(
        cells[1:].ctypes, cells[2:].ctypes, cells.ctypes, packed.ctypes, values.ctypes,
        vectors.ctypes, cells.ctypes, work.ctypes, cells[3:].ctypes,
    )  # fmt: skip
    _check(cells[3])
    return values, vectors


@helper
def _cells(first: int, second: np.int64, third: int | np.int64) -> Ints:
    """Fortran takes each integer and letter by its address. The fourth cell is for `INFO`.

    With the low bytes first, a cell of 64 bits serves a LAPACK of either width.
    """
    cells = np.empty(4, np.int64)
    cells[0], cells[1], cells[2], cells[3] = first, second, third, 0
    return cells


@helper
def _check(info: int) -> None:
    if info:
        raise FitError(
            "LAPACK could not decompose the covariance of a test. Rescale very large values."
        )
