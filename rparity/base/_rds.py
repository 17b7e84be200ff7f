"""Data frames from R's own files."""

import os
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import strict
from rparity._core.errors import DataError, listing
from rparity._core.values.vector import Vector

_MISSING_INTEGER64 = np.iinfo(np.int64).min


@strict
def readRDS(file: str | os.PathLike[str]) -> pd.DataFrame:
    """Read the data frame that R's `saveRDS` wrote."""
    frames = _frames(file)
    if None not in frames:
        raise DataError(f"{file} holds no data frame. If R's save() wrote it, use load().")
    return frames[None]


@strict
def load(file: str | os.PathLike[str]) -> dict[str, pd.DataFrame]:
    """Read the data frames that R's `save` wrote to an .RData file, by their names."""
    frames = {name: frame for name, frame in _frames(file).items() if name is not None}
    if not frames:
        raise DataError(f"{file} holds no named data frame. If saveRDS() wrote it, use readRDS().")
    return frames


def _frames(file: str | os.PathLike[str]) -> dict[str | None, pd.DataFrame]:
    """The file's data frames by name; that of an .rds file has the name None."""
    import rdata

    deferred = {**rdata.parser.DEFAULT_ALTREP_MAP, b"deferred_string": _numbers_as_text}
    try:
        with warnings.catch_warnings():
            # It warns of each class that it passes over, such as a tibble's.
            warnings.simplefilter("ignore")
            path = Path(file).expanduser()
            return dict(_frames_in(rdata.parser.parse_file(path, altrep_constructor_dict=deferred)))
    except (DataError, OSError) as error:
        raise DataError(f"Cannot read {file}: {error}") from None
    except Exception as error:  # a damaged file can fail anywhere in the parser
        raise DataError(
            f"Cannot read {file} as an R data file ({error!r}). If R can read it, save the data "
            "frame by itself, with saveRDS()."
        ) from None


def _frames_in(parsed: Any) -> Iterator[tuple[str | None, pd.DataFrame]]:
    """Convert the data frames alone, since rdata can fail on a workspace's functions."""
    import rdata

    classes = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": _data_frame,
        "Date": lambda days, _: pd.to_datetime(_floats(days), unit="D"),
        "POSIXct": lambda seconds, _: pd.to_datetime(_floats(seconds), unit="s", utc=True),
        "ts": lambda values, _: values,
        "integer64": _integers_of_64_bits,
    }

    def convert(item: Any) -> Any:
        return rdata.conversion.convert(replace(parsed, object=item), classes)

    for name, item in [*_entries(parsed.object)] or [(None, parsed.object)]:
        attributes = {convert(key): value for key, value in _entries(item.attributes)}
        if "class" in attributes and "data.frame" in convert(attributes["class"]):
            yield None if name is None else str(convert(name)), convert(item)


def _entries(pairlist: Any) -> Iterator[tuple[Any, Any]]:
    """The names and values of a saved workspace, or of an object's attributes."""
    while pairlist is not None and pairlist.info.type.name == "LIST":
        yield pairlist.tag, pairlist.value[0]
        pairlist = pairlist.value[1]


def _floats(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)


def _integers_of_64_bits(doubles: Any, _: Any) -> pd.arrays.IntegerArray:
    """The package bit64, which data.table uses, hides them in the bits of doubles."""
    values = np.array(doubles, dtype=float).view(np.int64)
    return pd.arrays.IntegerArray(values, values == _MISSING_INTEGER64)


def _numbers_as_text(state: Any) -> tuple[Any, list[Any]]:
    """R saves `as.character(numbers)` as the numbers; rdata would write NA as "nan"."""
    from rdata.parser import CharFlags, RObject, RObjectInfo, RObjectType

    numbers = state.value[0].value
    texts = Vector("integer" if numbers.dtype.kind == "i" else "double", _floats(numbers)).texts()
    strings = RObjectInfo(RObjectType.STR, False, False, False, gp=0, reference=0)
    cell = replace(strings, type=RObjectType.CHAR, gp=CharFlags.ASCII)
    return strings, [RObject(cell, text and text.encode(), None) for text in texts]


def _data_frame(columns: Any, attributes: Any) -> pd.DataFrame:
    import rdata

    names = pd.Index(attributes.get("names", ()), dtype=str)
    if names.has_duplicates:
        repeated = listing(names[names.duplicated()].unique())
        raise DataError(f"several columns are named {repeated}. Rename them in R.")
    vectors = {name: _vector(name, columns[name]) for name in names}
    frame = rdata.conversion.DEFAULT_CLASS_MAP["data.frame"](vectors, attributes)
    if frame.index.dtype.kind == "i":
        frame.index = frame.index - 1
    return frame


def _vector(name: str, values: Any) -> Any:
    """A column's values. A matrix of one column, as from `scale`, counts as a vector."""
    shape = getattr(values, "shape", ())
    if isinstance(values, Mapping | pd.DataFrame) or shape[1:] not in ((), (1,)):
        raise DataError(
            f"the column {name!r} is a matrix, a table or a POSIXlt. "
            "In R, make plain columns of it, or use as.POSIXct()."
        )
    return np.asanyarray(values)[:, 0] if shape[1:] else values
