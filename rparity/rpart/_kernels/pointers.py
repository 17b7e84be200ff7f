"""Arrays and named tuples as bare pointers, which compile faster and cost nothing to pass on.

A pointer is indexed like a flat array, but has no length and no slices.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model


class _Borrowed(types.Type):
    """The address of a named tuple, which Numba would otherwise copy whole to read one field."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(f"&{kind.instance_class.__name__}")

    @property
    def key(self) -> Any:
        return self.kind

    def __hash__(self) -> int:
        return hash(self.name)


@register_model(_Borrowed)
class _BorrowedModel(models.PrimitiveModel):
    def __init__(self, manager: Any, borrowed: _Borrowed) -> None:
        super().__init__(manager, borrowed, manager[borrowed.kind].get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Borrowed

    def generic_resolve(self, borrowed: _Borrowed, name: str) -> Any:  # type: ignore[override]
        field = borrowed.kind[borrowed.kind.fields.index(name)]
        return _Borrowed(field) if _is_tuple(field) else field


@lower_getattr_generic(_Borrowed)
def _field(context: Any, builder: Any, borrowed: _Borrowed, value: Any, name: str) -> Any:
    place = borrowed.kind.fields.index(name)
    address = cgutils.gep_inbounds(builder, value, 0, place)
    return address if _is_tuple(borrowed.kind[place]) else builder.load(address)


def _is_tuple(kind: Any) -> bool:
    return isinstance(kind, types.BaseNamedTuple)


def _bare_type(kind: Any) -> Any:
    if isinstance(kind, types.Array):
        return types.CPointer(kind.dtype) if kind.ndim else kind.dtype
    if _is_tuple(kind):
        return types.NamedTuple([*map(_bare_type, kind)], kind.instance_class)
    return kind


def _bare_value(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        return context.make_array(kind)(context, builder, value).data
    if _is_tuple(kind):
        parts = [
            _bare_value(context, builder, part, builder.extract_value(value, place))
            for place, part in enumerate(kind)
        ]
        return context.make_tuple(builder, _bare_type(kind), parts)
    return value


def _bare(typing: Any, kind: Any) -> Any:
    is_tuple = _is_tuple(kind)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = _bare_value(context, builder, kind, arguments[0])
        return cgutils.alloca_once_value(builder, value) if is_tuple else value

    return (_Borrowed(_bare_type(kind)) if is_tuple else _bare_type(kind))(kind), build


def _advance(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(arguments[0], [arguments[1]])


# bare(x): a contiguous array as a pointer, a record array of no dimensions as its record, and a
# named tuple with those in place of its arrays. It lasts until the calling kernel returns.
bare: Any = intrinsic(_bare)
# after(pointer, count): the pointer to a later item.
after: Any = intrinsic(lambda typing, pointer, count: (pointer(pointer, types.int64), _advance))
# at(pointer, place): a record, which `pointer[place]` cannot give.
at: Any = intrinsic(lambda typing, pointer, place: (pointer.dtype(pointer, types.int64), _advance))
