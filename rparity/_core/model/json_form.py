"""The plain form of `plain.py` as strict JSON that keeps every bit."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd

_NOT_FINITE = {"NaN": math.nan, "Inf": math.inf, "-Inf": -math.inf}
_ITEM_TYPES = frozenset(
    ["bool", "float32", "float64", *(f"{s}int{n}" for s in ("", "u") for n in (8, 16, 32, 64))]
)
_LEVELS_ON_OWN_LINES = 2


def to_json(plain: Any, level: int = 0) -> str:
    """The text, with a line for each entry of the outer dicts."""
    if isinstance(plain, dict) and plain and level < _LEVELS_ON_OWN_LINES:
        lines = [f" {to_json(key)}: {to_json(item, level + 1)}" for key, item in plain.items()]
        return "{\n" + ",\n".join(" " * level + line for line in lines) + f"\n{' ' * level}}}"
    return json.dumps(_writable(plain), allow_nan=False, separators=(",", ":"))


def from_json(text: bytes) -> Any:
    """The plain form. Nothing is allocated beyond the values that the text lists."""
    return json.loads(text, object_hook=_read)


def _writable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _writable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_writable(item) for item in value]
    if isinstance(value, np.generic):
        return _writable(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return {"$number": _word(value)}
    if isinstance(value, np.ndarray):
        return _array(value)
    if isinstance(value, pd.Index):
        return {"$index": _labels(value)}
    if isinstance(value, pd.Series):
        return {"$series": [_writable(value.index), _array(value.to_numpy()), value.name]}
    if isinstance(value, pd.DataFrame):
        columns = [_array(column.to_numpy()) for _, column in value.items()]
        return {"$frame": [_writable(value.index), _writable(value.columns), columns]}
    return value


def _word(number: float) -> str:
    return "NaN" if math.isnan(number) else "Inf" if number > 0 else "-Inf"


def _labels(index: pd.Index) -> dict[str, Any]:
    if isinstance(index, pd.DatetimeIndex) and index.tz is None:
        return {"values": [str(moment) for moment in index], "type": "date", "name": index.name}
    # Labels that JSON has no type for, such as intervals, are kept as their text.
    values = [v if isinstance(v, str | int | float) else str(v) for v in index.tolist()]
    return {"values": _writable(values), "name": None if index.name is None else str(index.name)}


def _array(array: np.ndarray) -> dict[str, Any]:
    if array.dtype.names:
        fields = {name: _array(array[name]) for name in array.dtype.names}
        return {"$records": {"aligned": array.dtype.isalignedstruct, "fields": fields}}
    values = array.ravel().tolist()
    if array.dtype.name not in _ITEM_TYPES:
        return {"$array": {"type": "object", "shape": array.shape, "values": _writable(values)}}
    if not np.isfinite(array).all():
        values = [value if math.isfinite(value) else _word(value) for value in values]
    return {"$array": {"type": array.dtype.name, "shape": array.shape, "values": values}}


def _read(entries: dict[str, Any]) -> Any:
    match entries:
        case {"$number": word}:
            return _NOT_FINITE[word]
        case {"$array": {"type": kind, "shape": shape, "values": list(values)}}:
            if kind != "object" and kind not in _ITEM_TYPES:
                raise ValueError(f"{str(kind)[:40]!r} is no type of array")
            if 0 in shape and max(shape) > 2**31:
                raise ValueError("an empty array has an impossible shape")
            return np.array(values, dtype=kind).reshape(shape)
        case {"$records": {"aligned": aligned, "fields": fields}}:
            layout = [(name, column.dtype, column.shape[1:]) for name, column in fields.items()]
            (length,) = {len(column) for column in fields.values()}
            records = np.zeros(length, np.dtype(layout, align=bool(aligned)))
            for name, column in fields.items():
                records[name] = column
            return records
        case {"$index": {"values": list(values), "name": name, **more}}:
            return (pd.DatetimeIndex if more else pd.Index)(values, name=name)
        case {"$series": [index, values, name]}:
            return pd.Series(values, index, name=name)
        case {"$frame": [index, names, columns]}:
            return pd.DataFrame(dict(enumerate(columns)), index).set_axis(names, axis="columns")
    return entries
