"""A packed model matrix as kernels read it.

Factors are crossed, so that one look-up or one sum serves several of them. Kernels know only
slots: one for each column of numbers, and then one for each cell of each crossing.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from rparity._core.values.arrays import Floats, Ints

_MOST_CELLS_ALONE = 512
_MOST_CELLS_AMONG_OTHERS = 64  # since X'WX takes a sum for each pair of cells
_LEAST_ROWS_PER_CELL = 16


class Factor(NamedTuple):
    """Codes from 0, and the column that each marks, or -1."""

    codes: Ints
    places: Ints


class Addresses(NamedTuple):
    """Where the values lie."""

    numbers: Ints  # the address of each column of numbers
    codes: Ints  # the address of each crossing's codes
    first_slots: Ints  # the slot of each crossing's first cell


class Slots(NamedTuple):
    """`columns` has a row for each slot, with a 1 for each column of the matrix that it feeds."""

    addresses: Addresses
    columns: sparse.csr_array
    kept_alive: list[np.ndarray]

    @classmethod
    def of(cls, numbers: dict[int, Floats], factors: list[Factor], shape: tuple[int, int]) -> Self:
        """From the columns of numbers by their places, and the factors."""
        slots, places = [np.arange(len(numbers))], [np.array(list(numbers), np.int64)]
        crossed, first_slots = [], [len(numbers)]
        for group in _groups(factors, shape[0]):
            sizes = [len(factor.places) for factor in group]
            cells = np.arange(math.prod(sizes))
            for factor, levels in zip(group, np.unravel_index(cells, sizes), strict=True):
                marks = factor.places[levels] >= 0
                slots.append(first_slots[-1] + cells[marks])
                places.append(factor.places[levels][marks])
            crossed.append(_cell_codes(group))
            first_slots.append(first_slots[-1] + len(cells))
        marked = np.concatenate(slots), np.concatenate(places)
        columns = sparse.csr_array((np.ones(len(marked[0])), marked), (first_slots[-1], shape[1]))
        addresses = Addresses(
            np.array([values.ctypes.data for values in numbers.values()], np.int64),
            np.array([codes.ctypes.data for codes in crossed], np.int64),
            np.array(first_slots, np.int64),
        )
        return cls(addresses, columns, [*numbers.values(), *crossed])


def _groups(factors: list[Factor], rows: int) -> list[list[Factor]]:
    in_all = math.prod(len(factor.places) for factor in factors)
    most = _MOST_CELLS_ALONE if in_all <= _MOST_CELLS_ALONE else _MOST_CELLS_AMONG_OTHERS
    groups: list[list[Factor]] = []
    cells = math.inf
    for factor in factors:
        cells *= len(factor.places)
        if cells > min(most, rows / _LEAST_ROWS_PER_CELL):
            groups.append([])
            cells = len(factor.places)
        groups[-1].append(factor)
    return groups


def _cell_codes(group: list[Factor]) -> Ints:
    codes = group[0].codes if len(group) == 1 else group[0].codes.copy()
    for factor in group[1:]:
        codes *= len(factor.places)
        codes += factor.codes
    return codes
