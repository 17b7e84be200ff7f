"""Arrays as bare pointers, which compile in half the time and cost nothing to pass on.

A pointer is indexed like a flat array, but has no length and no slices.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic


def _bare_type(kind: Any) -> Any:
    if isinstance(kind, types.Array):
        return types.CPointer(kind.dtype) if kind.ndim else kind.dtype
    if isinstance(kind, types.BaseNamedTuple):
        return types.BaseTuple.from_types([*map(_bare_type, kind)], kind.instance_class)
    return kind


def _bare_value(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        return context.make_array(kind)(context, builder, value).data
    if isinstance(kind, types.BaseNamedTuple):
        parts = [
            _bare_value(context, builder, part, builder.extract_value(value, place))
            for place, part in enumerate(kind)
        ]
        return context.make_tuple(builder, _bare_type(kind), parts)
    return value


def _bare(typing: Any, kind: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _bare_value(context, builder, kind, arguments[0])

    return _bare_type(kind)(kind), build


def _advance(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(arguments[0], [arguments[1]])


# bare(x): a contiguous array as a pointer, a record array of no dimensions as its record, and a
# named tuple with those in place of its arrays.
bare: Any = intrinsic(_bare)
# after(pointer, count): the pointer to a later item.
after: Any = intrinsic(lambda typing, pointer, count: (pointer(pointer, types.int64), _advance))
# at(pointer, place): a record, which `pointer[place]` cannot give.
at: Any = intrinsic(lambda typing, pointer, place: (pointer.dtype(pointer, types.int64), _advance))
