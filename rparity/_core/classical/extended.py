"""Kernels that sum in the 80-bit numbers of x86-64, for which Numba has no type.

`cells` is an array of three long doubles, viewed as bytes: the two centres, and the sum.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rparity._core.runtime.kernel import lean_kernel
from rparity._core.values.arrays import Floats

_CELL_OF_THE_SUM = 2


class _Extended(ir.Type):
    def _to_string(self) -> str:
        return "x86_fp80"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Extended)

    def __hash__(self) -> int:
        return hash(_Extended)


def _emit_sum(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """Add up, over the rows, the product of each column's deviation from its centre."""
    extended = _Extended()
    cells = builder.inttoptr(arguments[0], extended.as_pointer())
    places = [cgutils.gep(builder, cells, cell) for cell in range(_CELL_OF_THE_SUM + 1)]
    addresses = cgutils.unpack_tuple(builder, arguments[2])
    columns = [builder.inttoptr(address, ir.DoubleType().as_pointer()) for address in addresses]
    centres = [builder.load(place, align=8) for place in places[: len(columns)]]
    total = cgutils.alloca_once_value(builder, builder.load(places[_CELL_OF_THE_SUM], align=8))
    with cgutils.for_range(builder, arguments[1]) as loop:
        term = None
        for column, centre in zip(columns, centres, strict=True):
            value = builder.fpext(builder.load(builder.gep(column, [loop.index])), extended)
            deviation = builder.fsub(value, centre)
            term = deviation if term is None else builder.fmul(term, deviation)
        builder.store(builder.fadd(builder.load(total), term), total)
    builder.store(builder.load(total), places[_CELL_OF_THE_SUM], align=8)


@intrinsic
def _add_terms(typing: Any, cells: Any, count: Any, columns: Any) -> Any:
    return types.void(cells, count, columns), _emit_sum


@lean_kernel
def add_deviations(cells: np.ndarray, x: Floats) -> None:
    """Add the deviations of contiguous values."""
    _add_terms(cells.ctypes.data, len(x), (x.ctypes.data,))  # type: ignore[call-arg]


@lean_kernel
def add_products(cells: np.ndarray, x: Floats, y: Floats) -> None:
    """Add the products of the deviations of contiguous values."""
    _add_terms(cells.ctypes.data, len(x), (x.ctypes.data, y.ctypes.data))  # type: ignore[call-arg]
