"""Products with a packed model matrix, for the normal equations and for gradients.

Coefficients and sums go by the slots of `slots.py`.
"""

import numpy as np

from rparity._core.regression.fitting.slots import Addresses
from rparity._core.runtime.addresses import level_at, number_at
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats

_CACHED_ROWS = 1024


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
def weigh_rows(
    x: Addresses, first: int, y: Floats, roots: Floats, piece: Floats, sums: Floats, pairs: Floats
) -> None:
    """Fill the lines of `piece` with the weighted numbers and response, and sum them by cell.

    Each line of `sums` gains the cells' products with that of `piece`, and the last their weights.
    A cell's row of `pairs` gains the weight that it shares with each cell of the crossings before.
    """
    for line in range(len(piece)):
        address = x.numbers[line] + 8 * first if line < len(x.numbers) else np.int64(y.ctypes.data)
        weighted = piece[line]
        for row in range(len(roots)):
            weighted[row] = number_at(address, row) * roots[row]
        _add_by_cell(x, first, weighted, roots, sums[line])
    _add_by_cell(x, first, roots, roots, sums[len(piece)])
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
