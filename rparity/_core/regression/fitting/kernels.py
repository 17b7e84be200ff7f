"""Products with a packed model matrix, for the normal equations and for gradients.

Coefficients and sums go by the slots of `slots.py`.
"""

from typing import NamedTuple

import numpy as np
from numba import types

from rparity._core.regression.fitting.slots import Addresses
from rparity._core.runtime.addresses import level_at, number_at
from rparity._core.runtime.external import scipy_function
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats, Ints

_CACHED_ROWS = 1024
# Up to here OpenBLAS does a general product in place, twice as fast as a symmetric one.
_SMALL_PRODUCT = 1_000_000
_dgemm = scipy_function("linalg.cython_blas", "dgemm", types.void(*[types.voidptr] * 13))
_dsyrk = scipy_function("linalg.cython_blas", "dsyrk", types.void(*[types.voidptr] * 10))
_TURNED, _PLAIN, _UPPER = b"TNU"
_BITS_OF_ONE = int(np.float64(1).view(np.int64))


class GramSums(NamedTuple):
    """The parts of X'WX. A *line* is a column of numbers or, last, the response."""

    among: Floats  # the products of the lines, right on and below the diagonal
    by_cell: Floats  # for each line its product with each slot, and then the slots' weights
    pairs: Floats  # the weight that a cell shares with each cell of the crossings before it


@helper
def add_product(x: Addresses, first: int, coefficients: Floats, out: Floats) -> None:
    """Add to `out` the product of as many rows, from the row `first` on."""
    for slot in range(len(x.numbers)):
        address, factor = x.numbers[slot] + 8 * first, coefficients[slot]
        for row in range(len(out)):
            out[row] += number_at(address, row) * factor
    for crossing in range(len(x.codes)):
        address, cells = x.codes[crossing] + 4 * first, coefficients[x.first_slots[crossing] :]
        for row in range(len(out)):
            # Unsigned, which spares the test for an index from the end.
            out[row] += cells[np.uint32(level_at(address, row))]


@lean_kernel
def fill_product(x: Addresses, first: int, coefficients: Floats, out: Floats) -> None:
    """Set `out` to the product of as many rows, from the row `first` on."""
    for start in range(0, len(out), _CACHED_ROWS):
        block = out[start : start + _CACHED_ROWS]
        for row in range(len(block)):
            block[row] = 0
        add_product(x, first + start, coefficients, block)


@helper
def _dot(address: int, values: Floats) -> float:
    # Four sums, so that no addition waits for the one before it.
    first = second = third = fourth = 0.0
    own = values.ctypes.data
    for row in range(0, len(values) - 3, 4):
        first += number_at(address, row) * number_at(own, row)
        second += number_at(address, row + 1) * number_at(own, row + 1)
        third += number_at(address, row + 2) * number_at(own, row + 2)
        fourth += number_at(address, row + 3) * number_at(own, row + 3)
    for row in range(len(values) // 4 * 4, len(values)):
        first += number_at(address, row) * values[row]
    return (first + second) + (third + fourth)


@lean_kernel
def add_transposed_product(x: Addresses, first: int, values: Floats, sums: Floats) -> None:
    """Add to `sums` each slot's product with `values`, which go by row from `first` on."""
    for slot in range(len(x.numbers)):
        sums[slot] += _dot(x.numbers[slot] + 8 * first, values)
    for crossing in range(len(x.codes)):
        address, cells = x.codes[crossing] + 4 * first, sums[x.first_slots[crossing] :]
        for row in range(len(values)):
            cells[np.uint32(level_at(address, row))] += values[row]


@lean_kernel
def add_gram(
    x: Addresses, first: int, y: Floats, roots: Floats, sums: GramSums, piece: Floats, cells: Ints
) -> None:
    """Add the rows from `first` on, as many at a time as `piece` has room for in each line."""
    lines, step = piece.shape
    for start in range(0, len(roots), step):
        at, own = first + start, roots[start : start + step]
        for line in range(lines):
            is_response, weighted = line == lines - 1, piece[line]
            address = np.int64(y[start:].ctypes.data) if is_response else x.numbers[line] + 8 * at
            for row in range(len(own)):
                weighted[row] = number_at(address, row) * own[row]
            _add_by_cell(x, at, weighted, own, sums.by_cell[line])
        _add_by_cell(x, at, own, own, sums.by_cell[lines])
        _add_pairs(x, at, own, sums.pairs)
        _add_products(piece, len(own), sums.among, cells)


@helper
def _add_products(piece: Floats, rows: int, among: Floats, cells: Ints) -> None:
    # Fortran takes each integer and letter by its address; low bytes first serve either width.
    cells[0], cells[1], cells[2] = len(piece), rows, piece.shape[1]
    cells[3], cells[4], cells[5], cells[6] = _TURNED, _PLAIN, _UPPER, _BITS_OF_ONE
    n, k, step, one = cells.ctypes, cells[1:].ctypes, cells[2:].ctypes, cells[6:].ctypes
    turned, plain, upper, a = cells[3:].ctypes, cells[4:].ctypes, cells[5:].ctypes, piece.ctypes
    if len(piece) ** 2 * rows <= _SMALL_PRODUCT:
        _dgemm(turned, plain, n, n, k, one, a, step, a, step, one, among.ctypes, n)
    else:
        _dsyrk(upper, turned, n, k, one, a, step, one, among.ctypes, n)


@helper
def _add_pairs(x: Addresses, first: int, roots: Floats, pairs: Floats) -> None:
    for crossing in range(len(x.codes)):
        for other in range(crossing):
            address, other_address = x.codes[crossing] + 4 * first, x.codes[other] + 4 * first
            shared = pairs[x.first_slots[crossing] :, x.first_slots[other] :]
            for row in range(len(roots)):
                cell, other_cell = level_at(address, row), level_at(other_address, row)
                shared[np.uint32(cell), np.uint32(other_cell)] += roots[row] ** 2


@helper
def _add_by_cell(x: Addresses, first: int, values: Floats, roots: Floats, sums: Floats) -> None:
    for crossing in range(len(x.codes)):
        address, cells = x.codes[crossing] + 4 * first, sums[x.first_slots[crossing] :]
        for row in range(len(roots)):
            cells[np.uint32(level_at(address, row))] += values[row] * roots[row]
