"""Records as plain data that name no class and hold no code, and back.

A dataclass or named tuple becomes a dict of its fields, and is rebuilt and checked by their
annotations: a file never chooses a class. A field may hold None, a bool, number or string, a list,
tuple or dict, an array, an R expression, a `Vector`, a pandas index, series or frame, or another
record. Under `Any` it may hold all but a record. The members of a union of records are told apart
by the names of their fields.

The names of the fields are the format. A new field needs a default, and any other change a
migration in `saving.py`. A record with a method `for_saving(with_rows)` is saved as its result.
"""

import dataclasses
import enum
import functools
import types
import typing
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.formula.deparse import r_code
from rparity._core.formula.parser import parse_expression, parse_formula
from rparity._core.formula.syntax import Expression, Formula
from rparity._core.values.vector import Vector

_KEPT_AS_THEY_ARE = (np.ndarray, pd.Index)


def to_plain(value: Any, with_rows: bool) -> Any:
    """The value as dicts, lists, scalars, arrays and pandas' own objects."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, enum.Enum):
        return value.value
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, Expression):
        return {"$formula" if isinstance(value, Formula) else "$expression": r_code(value)}
    if isinstance(value, pd.DataFrame):
        return _of_pandas_own_classes(value)
    if isinstance(value, pd.Series):
        return pd.Series(value)
    if isinstance(value, _KEPT_AS_THEY_ARE):
        return value
    if is_record(type(value)):
        record = value.for_saving(with_rows) if hasattr(value, "for_saving") else value
        kind: type = type(record)
        fields = {n: to_plain(getattr(record, n), with_rows) for n in _hints(kind)}
        return {"$vector": fields} if isinstance(record, Vector) else fields
    if isinstance(value, Mapping):
        pairs = [[to_plain(part, with_rows) for part in pair] for pair in value.items()]
        has_plain_keys = all(isinstance(key, str) and key[:1] != "$" for key, _ in pairs)
        return dict(pairs) if has_plain_keys else {"$pairs": pairs}
    if isinstance(value, list | tuple):
        return [to_plain(item, with_rows) for item in value]
    if isinstance(value, frozenset):
        return [to_plain(item, with_rows) for item in sorted(value)]
    raise TypeError(f"A {type(value).__name__} has no saved form.")


def _of_pandas_own_classes(table: pd.DataFrame) -> pd.DataFrame:
    """Tables and factors are subclasses of ours, which a pickle would name."""
    plain = pd.DataFrame(table).copy(deep=False)
    for place, (_, column) in enumerate(table.items()):
        if isinstance(column.dtype, pd.CategoricalDtype):
            plain.isetitem(place, pd.Categorical.from_codes(column.cat.codes, dtype=column.dtype))
    return plain


def from_plain(plain: Any, hint: Any) -> Any:
    """The value of that type. Raises ValueError or TypeError if `plain` is none."""
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if hasattr(origin, "__value__"):  # NumPy's NDArray, where it is a `type` statement
        return from_plain(plain, origin.__value__)
    if origin in (typing.Union, types.UnionType):
        return _member(plain, arguments)
    if isinstance(plain, dict) and len(plain) == 1 and next(iter(plain)).startswith("$"):
        if "$pairs" not in plain:
            return _checked(_tagged(*next(iter(plain.items()))), origin)
        plain = {_hashable(key): item for key, item in plain["$pairs"]}
    if is_record(origin):
        return _record(_checked(plain, dict), origin)
    if origin is typing.Literal:
        return arguments[arguments.index(plain)]
    if isinstance(origin, enum.EnumType):
        return origin(plain)
    if isinstance(plain, dict):
        _checked(plain, origin)
        return {key: from_plain(item, (arguments or [Any])[-1]) for key, item in plain.items()}
    if isinstance(plain, list):
        if origin is tuple and arguments and arguments[-1] is not ...:
            return tuple(from_plain(*pair) for pair in zip(plain, arguments, strict=True))
        items = [from_plain(item, (arguments or [Any])[0]) for item in plain]
        return origin(items) if origin in (tuple, frozenset) else _checked(items, origin)
    return _checked(plain, int | float if origin is float else origin)


def _tagged(tag: str, content: Any) -> Any:
    if tag == "$vector":
        return _record(_checked(content, dict), Vector)
    if tag in ("$formula", "$expression"):
        return (parse_formula if tag == "$formula" else parse_expression)(_checked(content, str))
    raise ValueError(f"{tag[:40]!r} is no kind of value")


def _member(plain: Any, members: tuple[Any, ...]) -> Any:
    if isinstance(plain, dict) and plain.keys() & {"$formula", "$expression", "$vector"}:
        kinds = tuple(typing.get_origin(member) or member for member in members)
        return _checked(from_plain(plain, Any), Any if Any in kinds else kinds)
    problem: Exception = TypeError()
    for member in members:
        try:
            return from_plain(plain, member)
        except (TypeError, ValueError) as error:
            problem = problem if member is types.NoneType else error
    raise problem


def _record(fields: dict[str, Any], kind: Any) -> Any:
    hints = _hints(kind)
    if unknown := fields.keys() - hints.keys():
        raise ValueError(f"it has the unknown entry {min(unknown)[:40]!r}")
    values = {name: from_plain(plain, hints[name]) for name, plain in fields.items()}
    if not dataclasses.is_dataclass(kind):
        return kind(**values)
    # Not through `__init__`, in which a control would repeat its warnings and its draws.
    record = object.__new__(kind)  # type: ignore[arg-type]
    for field in dataclasses.fields(kind):
        if field.name in values:
            value = values[field.name]
        elif field.default_factory is not dataclasses.MISSING:
            value = field.default_factory()
        elif (value := field.default) is dataclasses.MISSING:
            raise ValueError(f"it lacks the entry {field.name!r}")
        object.__setattr__(record, field.name, value)
    return record


def _checked(value: Any, kind: Any) -> Any:
    if kind is not Any and not isinstance(value, kind):
        raise TypeError(f"a {type(value).__name__} stands where it does not belong")
    return value


def _hashable(key: Any) -> Any:
    return tuple(map(_hashable, key)) if isinstance(key, list) else key


def fields_of(record: Any) -> list[Any]:
    """The values of a record."""
    kind: type = type(record)
    return [getattr(record, name) for name in _hints(kind)]


def is_record(kind: Any) -> bool:
    """Whether the type is a dataclass or a named tuple."""
    return isinstance(kind, type) and (dataclasses.is_dataclass(kind) or hasattr(kind, "_fields"))


@functools.cache
def _hints(kind: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    names = getattr(kind, "_fields", None) or [field.name for field in dataclasses.fields(kind)]
    return {name: hints[name] for name in names}
