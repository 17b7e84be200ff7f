"""R's objects as Python's: data frames, series, dicts and lists, or else placeholders."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow

from rparity._core.errors import DataError, RParityError
from rparity._core.rfile.objects import LISTS, NA_INTEGER, NUMBERS, RObject
from rparity._core.values.table import make_table
from rparity._core.values.vector import SECONDS_PER_DAY

# Gives the counterpart of an object that a higher layer knows, such as a model, and else None.
Special = Callable[[RObject], Any]

_ATOMIC = NUMBERS | {"complex", "raw", "character"}
_PLAIN_LISTS = frozenset(["AsIs", "list", "listof", "vctrs_list_of", "by"])
_MISSING_INTEGER64 = np.iinfo(np.int64).min
_FIRST_STRINGS = 2_000  # which tell whether equal ones are worth sharing
_LONGEST_EMPTY_AXIS = 1_000_000
_LONGEST_TIME = 9e12  # in seconds, which NumPy's microseconds can hold
# What numbers and attributes that contradict each other raise in NumPy and pandas.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


class Placeholder:
    """An object of R's that has no counterpart in Python. It does nothing.

    Attributes:
        classes: R's classes for it, or else its type, such as `["function"]`.
        reason: Why it could not be loaded, if objects of its class otherwise can.

    The parts of a list or an S4 object can be taken by name, as in `test["p.value"]`.
    """

    def __init__(self, item: RObject, special: Special, reason: str = "") -> None:
        is_function = item.type in ("closure", "builtin")
        self.classes = item.classes or ["function" if is_function else item.type]
        self.reason = reason
        self._item, self._special = item, special

    def __repr__(self) -> str:
        return f"<R object of class {', '.join(self.classes)}{self.reason and ': '}{self.reason}>"

    def __getattr__(self, name: str) -> NoReturn:
        what = "a placeholder" if name.startswith("_") else f"the placeholder {self!r}"
        raise AttributeError(f"There is no {name!r} in {what}.")

    def __getitem__(self, name: str) -> Any:
        part = self._item.slot(name) if self._item.type == "S4" else self._item[str(name)]
        return to_python(part, self._special)


def to_python(item: RObject, special: Special = lambda _: None) -> Any:
    """The object's counterpart. A malformed one is a DataError, or in a list a placeholder."""
    try:
        with np.errstate(all="ignore"):
            return _converted(item, special)
    except RParityError:
        raise
    except RecursionError:
        raise DataError("its lists are nested too deeply") from None
    except MALFORMED as error:
        raise DataError(f"{item!r} is malformed ({error})") from None


def member(item: RObject, special: Special) -> Any:
    """The counterpart of one object among others, which it must not keep from loading."""
    try:
        return _converted(item, special)
    except RecursionError:
        raise
    except (RParityError, *MALFORMED) as error:
        return Placeholder(item, special, str(error))


def _converted(item: RObject, special: Special) -> Any:
    classes = item.classes
    if not item:
        return None
    if (known := special(item)) is not None:
        return known
    if "data.frame" in classes:
        return _data_frame(item, special)
    if "POSIXlt" in classes:
        return pd.Series(_local_times(item))
    if item.type in _ATOMIC:
        return _atomic(item, special)
    if item.type in ("list", "pairlist") and (not classes or classes[0] in _PLAIN_LISTS):
        return _list(item, special)
    return Placeholder(item, special)


def _list(item: RObject, special: Special) -> list[Any] | dict[str | int, Any]:
    """A component whose name is empty or taken is found by its position, from 0."""
    if not any(item.names):
        return [member(part, special) for part in item]
    found: dict[str | int, Any] = {}
    for place, (name, part) in enumerate(item.items()):
        found[name if name and name not in found else place] = member(part, special)
    return found


def _atomic(item: RObject, special: Special) -> Any:
    if item.type == "raw" and "dim" not in item.attributes:
        return item.value.tobytes()
    values, shape = _cells(item, special), item.shape
    if math.prod(shape) != len(values) or max(shape) > max(len(values), _LONGEST_EMPTY_AXIS):
        raise DataError(f"{item!r} has {len(values):,} values, which do not fit its dimensions")
    titles = item.attr("dimnames").names or [""] * len(shape)
    names = [item.names] if len(shape) == 1 else item.dimnames
    axes = [
        pd.Index(labels or range(size), name=title or None)
        for labels, size, title in zip(names, shape, titles, strict=True)
    ]
    if "table" in item.classes:
        return make_table(np.asarray(values).reshape(shape, order="F"), axes)
    if len(shape) == 1:
        series = pd.Series(values, axes[0])
        is_scalar = len(series) == 1 and not item.names and "factor" not in item.classes
        return series.tolist()[0] if is_scalar else series
    grid = np.asarray(values).reshape(shape, order="F")
    if len(shape) == 2:
        return pd.DataFrame(grid, *axes)
    if not any(names) or not grid.size:
        return grid
    return pd.Series(grid.ravel(), pd.MultiIndex.from_product(axes))


def _cells(item: RObject, special: Special) -> Any:
    """The values as one array for pandas, whatever their dimensions."""
    classes = item.classes
    if "POSIXlt" in classes:
        return _local_times(item)
    if item.type in LISTS:
        return np.fromiter((member(part, special) for part in item), object, len(item))
    if "factor" in classes:
        return item.vector().categorical()
    if item.type == "character":
        return _texts(item.value)
    if "Date" in classes:
        return _times(item.numbers().ravel() * SECONDS_PER_DAY)
    if "POSIXct" in classes:
        return _times(item.numbers().ravel()).tz_localize("UTC")
    if "integer64" in classes and item.type == "double":
        # The package bit64, which data.table uses, hides them in the bits of doubles.
        whole = item.value.view(np.int64)
        return pd.arrays.IntegerArray(whole, whole == _MISSING_INTEGER64)
    if item.type in ("integer", "logical"):
        missing = item.value == NA_INTEGER
        values = item.value.astype(np.int64 if item.type == "integer" else bool)
        nullable = pd.arrays.IntegerArray if item.type == "integer" else pd.arrays.BooleanArray
        return nullable(values, missing) if missing.any() else values
    if item.type not in _ATOMIC:
        raise DataError(f"{item!r} stands where a vector should be")
    return item.value


def _texts(strings: Any) -> Any:
    if isinstance(strings, list):
        strings = pyarrow.chunked_array([strings], pyarrow.large_string())
    first = strings[:_FIRST_STRINGS]
    repeats = len(first.unique()) < len(first)
    return pyarrow.table([strings], ["text"]).to_pandas(deduplicate_objects=repeats)["text"].values


def _times(seconds: np.ndarray) -> Any:
    known = np.abs(seconds) < _LONGEST_TIME
    whole = np.floor(np.where(known, seconds, 0))
    micro = whole.astype(np.int64) * 10**6
    micro += np.rint(np.where(known, seconds - whole, 0) * 1e6).astype(np.int64)
    return pd.array(np.where(known, micro, _MISSING_INTEGER64).view("datetime64[us]"))


def _local_times(item: RObject) -> Any:
    """A POSIXlt, whose fields are the clock's reading in its time zone."""
    second, minute, hour, day, month, year = (item[place].numbers() for place in range(6))
    months = (year - 70) * 12 + month
    first = np.nan_to_num(months).astype(np.int64).view("datetime64[M]").astype("datetime64[D]")
    days = np.where(np.isnan(months), np.nan, first.view(np.int64) + day - 1)
    clock = _times(days * SECONDS_PER_DAY + hour * 3600 + minute * 60 + second)
    zone = next(iter(item.attr("tzone").labels()), "")
    if not zone:
        return clock
    in_summer = np.resize(item[8].numbers() > 0, len(clock))
    return clock.tz_localize(zone, ambiguous=in_summer, nonexistent="NaT").tz_convert("UTC")


def _data_frame(item: RObject, special: Special) -> pd.DataFrame:
    index = item.row_index()
    columns = list(_columns("", item, special))
    for name, values in columns:
        if len(values) != len(index):
            raise DataError(f"the column {name!r} has {len(values):,} of {len(index):,} rows")
    by_place = {place: values for place, (_, values) in enumerate(columns)}
    frame = pd.DataFrame(by_place, index=pd.RangeIndex(len(index)), copy=False)
    frame.index, frame.columns = index, pd.Index([name for name, _ in columns], dtype=str)
    return frame


def _columns(name: str, item: RObject, special: Special) -> Iterator[tuple[str, Any]]:
    """A matrix or a frame within a frame gives a column for each of its own, as in `write.csv`."""
    if "data.frame" in item.classes:
        for inner, part in item.items():
            yield from _columns(f"{name}.{inner}" if name else inner, part, special)
        return
    values, (rows, *others) = _cells(item, special), item.shape
    if math.prod(others) == 1:
        yield name, values
    elif math.prod(item.shape) != len(values):
        raise DataError(f"the column {name!r} does not fit its dimensions")
    elif rows:
        endings = item.dimnames[1] if len(others) == 1 else []
        for place in range(math.prod(others)):
            ending = endings[place] if endings else ""
            yield f"{name}.{ending or place + 1}", values[place * rows : (place + 1) * rows]
