"""Vectors, lists and data frames as an .rds file, uncompressed and in format 2."""

import itertools
import struct
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.rfile.objects import NA_INTEGER, NULL, RObject
from rparity._core.rfile.reader import HAS_ATTRIBUTES, HAS_CLASS, HAS_TAG
from rparity._core.rfile.source import ASCII_MARK, CHARACTERS, UTF8_MARK
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector

_CODES = {"logical": 10, "integer": 13, "double": 14, "character": 16, "list": 19}
_SYMBOL, _CELL, _END = 1, 2, 254
_NA_BITS = 0x7FF00000000007A2
_CLASSES = {
    "date": ["Date"],
    "datetime": ["POSIXct", "POSIXt"],
    "factor": ["factor"],
    "ordered": ["ordered", "factor"],
}


def write_rds(path: Path, value: Any) -> None:
    """Write what `to_r` makes of the value."""
    with path.open("wb") as file:
        file.write(b"X\n" + _integers(2, 0x40000, 0x20300))
        file.writelines(_serialized(to_r(value)))


def to_r(value: Any) -> RObject:
    """None is NULL, a dict a named list, a list or tuple a list, and a data frame R's own.

    A scalar, array, Series or `Vector` is a vector, in which NaN is NA. An `RObject` stays.
    """
    if isinstance(value, RObject):
        return value
    if value is None:
        return NULL
    if isinstance(value, pd.DataFrame):
        return _data_frame(value)
    if isinstance(value, Mapping):
        return RObject("list", [*map(to_r, value.values())], {"names": _texts(map(str, value))})
    if isinstance(value, list | tuple):
        return RObject("list", [*map(to_r, value)])
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return _vector(Vector("matrix", value.astype(float)))
    return _vector(as_vector(value, "value"))


def _data_frame(frame: pd.DataFrame) -> RObject:
    index = frame.index
    if index.equals(pd.RangeIndex(len(index))) or not index.is_unique:
        row_names = RObject("integer", np.array([NA_INTEGER, -len(index)]))
    elif index.dtype.kind in "iu" and index.min() >= 0 and index.max() < 2**31 - 1:
        row_names = RObject("integer", index.to_numpy(np.int64) + 1)
    else:
        row_names = _texts(map(str, index))
    columns = [_vector(as_vector(values, str(name))) for name, values in frame.items()]
    attributes = {"names": _texts(map(str, frame.columns)), "class": _texts(["data.frame"])}
    return RObject("list", columns, attributes | {"row.names": row_names})


def _vector(vector: Vector) -> RObject:
    if vector.kind == "character":
        return _texts(vector.texts())
    numbers = vector.numbers().ravel(order="F")
    if vector.is_factor or vector.kind in ("logical", "integer"):
        kind = "logical" if vector.kind == "logical" else "integer"
        item = RObject(kind, np.where(np.isnan(numbers), NA_INTEGER, numbers))
    else:
        item = RObject("double", numbers)
    if vector.is_factor:
        levels = enumerate(vector.levels)
        item.attributes["levels"] = _texts(None if n == vector.na_level else t for n, t in levels)
    if vector.kind in _CLASSES:
        item.attributes["class"] = _texts(_CLASSES[vector.kind])
    if vector.kind == "datetime":
        item.attributes["tzone"] = _texts(["UTC"])
    if vector.unit:
        item.attributes |= {"class": _texts(["difftime"]), "units": _texts([vector.unit])}
    if vector.is_matrix:
        item.attributes["dim"] = RObject("integer", np.array(vector.values.shape))
    if vector.columns:
        item.attributes["dimnames"] = to_r([None, _texts(vector.columns)])
    if contrast := vector.contrast:
        item.attributes["contrasts"] = to_r(contrast.name or contrast.matrix())
    return item


def _texts(texts: Any) -> RObject:
    return RObject("character", list(texts))


def _serialized(item: RObject) -> Iterator[bytes]:
    if not item:
        yield _integers(_END)
        return
    flags = _CODES[item.type] | HAS_ATTRIBUTES * bool(item.attributes)
    yield _integers(flags | HAS_CLASS * bool(item.classes), len(item))
    if item.type == "list":
        yield from itertools.chain.from_iterable(map(_serialized, item))
    elif item.type == "character":
        yield b"".join(map(_string, item.strings()))
    elif item.type == "double":
        bits = np.asarray(item.value, float).view(np.int64)
        yield np.where(np.isnan(item.value), _NA_BITS, bits).astype(">i8").tobytes()
    else:
        yield item.value.astype(">i4").tobytes()
    for name, attribute in item.attributes.items():
        yield _integers(_CELL | HAS_TAG, _SYMBOL) + _string(name)
        yield from _serialized(attribute)
    if item.attributes:
        yield _integers(_END)


def _string(text: str | None) -> bytes:
    if text is None:
        return _integers(CHARACTERS, -1)
    content = text.encode()
    mark = ASCII_MARK if text.isascii() else UTF8_MARK
    return _integers(CHARACTERS | mark, len(content)) + content


def _integers(*values: int) -> bytes:
    return struct.pack(f">{len(values)}i", *values)
