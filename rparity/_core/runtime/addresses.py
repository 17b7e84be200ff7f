"""Access from kernels to columns where they lie, since a matrix of them would double the memory."""

from typing import Any

from numba import types
from numba.extending import intrinsic


def _reader(item: Any) -> Any:
    """A compiled function `(address, row)` for arrays of this type of item."""

    def load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = builder.inttoptr(arguments[0], context.get_value_type(types.CPointer(item)))
        return builder.load(builder.gep(start, [arguments[1]]))

    return intrinsic(lambda typing, address, row: (item(types.int64, types.int64), load))


# A value of a numeric column.
number_at = _reader(types.float64)
# A level of a factor, from 0, or -1 for NA.
level_at = _reader(types.int32)
