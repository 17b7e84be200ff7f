"""The two decompositions that R's ctrees take from LAPACK, for use inside kernels.

Other routines for the same job round differently, and so break other ties.
"""

from typing import Any

import llvmlite.binding
import numpy as np
from numba import types
from numba.extending import get_cython_function_address

from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats, Ints


def _routine(name: str, arguments: int) -> Any:
    # Linking by name, unlike a pointer from ctypes, lets Numba cache the callers.
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    llvmlite.binding.add_symbol(f"rparity_{name}", address)
    return types.ExternalFunction(f"rparity_{name}", types.void(*[types.voidptr] * arguments))


_dgesdd, _dspev = _routine("dgesdd", 14), _routine("dspev", 9)
_ALL_VECTORS, _WITH_VECTORS, _LOWER_TRIANGLE = (np.int64(letter) for letter in b"AVL")
_NO_ERROR = np.int64(0)


@helper
def singular_values(columns: Floats) -> tuple[Floats, Floats, Floats]:
    """The SVD of a square matrix, which is given by columns and is overwritten.

    Returns the descending values, `left[k, i]` = U[i, k], and `right[i, k]` = V[i, k].
    """
    size = len(columns)
    values, left, right = np.empty(size), np.empty((size, size)), np.empty((size, size))
    work, integer_work = np.empty(4 * size * size + 200 * size), np.empty(8 * size, np.int32)
    n = _reference(size).ctypes
    _dgesdd(
        _reference(_ALL_VECTORS).ctypes, n, n, columns.ctypes, n, values.ctypes,
        left.ctypes, n, right.ctypes, n, work.ctypes, _reference(len(work)).ctypes,
        integer_work.ctypes, _reference(_NO_ERROR).ctypes,
    )  # fmt: skip
    return values, left, right


@helper
def eigenvalues(packed: Floats, size: int) -> tuple[Floats, Floats]:
    """The ascending eigenvalues, and the vectors as rows, of a lower triangle packed by columns."""
    values, vectors, work = np.empty(size), np.empty((size, size)), np.empty(3 * size)
    n = _reference(size).ctypes
    _dspev(
        _reference(_WITH_VECTORS).ctypes, _reference(_LOWER_TRIANGLE).ctypes, n, packed.ctypes,
        values.ctypes, vectors.ctypes, n, work.ctypes, _reference(_NO_ERROR).ctypes,
    )  # fmt: skip
    return values, vectors


@helper
def _reference(value: int | np.int64) -> Ints:
    """Fortran takes each integer and letter by its address."""
    cell = np.empty(1, np.int32)
    cell[0] = value
    return cell
