"""From Python's tables and sequences to R's vectors."""

import contextlib
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from rparity._core.errors import DataError, listing
from rparity._core.values.arrays import Bools
from rparity._core.values.vector import SECONDS_PER_DAY, Kind, Vector, with_na_label

_DOUBLE = np.dtype(float)
_LARGEST_INTEGER = 2**31 - 1
_CELLS_OF_A_LARGE_FRAME = 200_000
_COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3


def as_data_frame(data: Any, name: str = "data") -> pd.DataFrame:
    """`data` as a pandas data frame with text for column names. The values are not copied."""
    if isinstance(data, pd.DataFrame):
        frame = data
    elif hasattr(data, "__arrow_c_stream__") and not isinstance(data, pd.Series):
        frame = _from_arrow(data)
    elif isinstance(data, Mapping):
        one_row = all(map(types.is_scalar, data.values()))
        try:
            frame = pd.DataFrame([dict(data)] if one_row else dict(data))
        except (TypeError, ValueError) as error:
            raise DataError(f"{name} is not a table: {error}.") from None
    else:
        raise DataError(
            f"{name} must be a data frame (pandas, Polars or Arrow) or a dict of columns, "
            f"not {type(data).__name__}."
        )
    if isinstance(frame.columns, pd.MultiIndex):
        raise DataError(f"{name} has several levels of column names; flatten them to one.")
    if not all(type(column) is str for column in frame.columns):
        frame = frame.copy(deep=False)
        frame.columns = [str(column) for column in frame.columns]
    return frame


def _from_arrow(data: Any) -> pd.DataFrame:
    if type(data).__module__.startswith("polars."):
        return _from_polars(data)
    import pyarrow

    return pyarrow.table(data).to_pandas()


def _from_polars(data: Any) -> pd.DataFrame:
    """An Enum is a plain factor, and a Categorical, whose codes have no order, is text."""
    import polars

    frame = data.cast({polars.Categorical: polars.String}).to_pandas()
    for name in frame.select_dtypes("category"):
        frame[name] = frame[name].cat.as_unordered()
    return frame


def snapshot(data: Any) -> pd.DataFrame:
    """A copy of `data` that the caller's later changes do not reach."""
    frame = as_data_frame(data)
    if _COPIES_ON_WRITE or frame.size < _CELLS_OF_A_LARGE_FRAME:
        return frame.copy(deep=not _COPIES_ON_WRITE)
    # By column, since a deep copy of the whole would copy twice more to merge its blocks.
    return pd.concat([values.copy() for _, values in frame.items()], axis="columns", copy=False)


def column(frame: pd.DataFrame, name: str) -> Vector:
    """The column of that name."""
    found = frame[name]
    if isinstance(found, pd.DataFrame):
        raise DataError(f"The data have {found.shape[1]} columns named {name!r}; rename them.")
    return as_vector(found, name)


def as_vector(values: Any, name: str) -> Vector:
    """A scalar, sequence, array or pandas column as an R vector; `name` is for messages."""
    if isinstance(values, Vector):
        return values
    series = _as_series(values, name)
    dtype = series.dtype
    if dtype is _DOUBLE:
        return Vector("double", series.to_numpy())
    if isinstance(dtype, pd.ArrowDtype):
        import pyarrow

        series = pyarrow.chunked_array(pyarrow.array(series)).to_pandas()
        dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _factor(series.array, name)
    if isinstance(dtype, pd.SparseDtype):
        return as_vector(series.sparse.to_dense(), name)
    content = types.infer_dtype(series, skipna=True)
    if content == "empty" or (types.is_object_dtype(dtype) and series.isna().all()):
        return Vector("logical", np.full(len(series), np.nan))
    if content == "string":
        return Vector.of_texts(series)
    if content in ("datetime64", "datetime", "date"):
        return _moments(series, name)
    if content in (
        "boolean",
        "integer",
        "integer-na",
        "floating",
        "mixed-integer-float",
        "decimal",
    ):
        return _numbers(series, content)
    found = dict.fromkeys(type(value).__name__ for value in series.dropna())
    raise DataError(
        f"{name!r} holds values of type {listing(found)}. "
        "Convert it to numbers, text, booleans, dates or categories."
    )


def _as_series(values: Any, name: str) -> pd.Series:
    if isinstance(values, pd.Series):
        return values
    if types.is_scalar(values):
        return pd.Series([values])
    if not types.is_list_like(values, allow_sets=False) or isinstance(values, Mapping):
        raise DataError(f"{name!r} must be a value or a sequence, not {type(values).__name__}.")
    if getattr(values, "ndim", 1) != 1:
        raise DataError(f"{name!r} must have one dimension, not {values.ndim}.")
    return values.to_pandas() if hasattr(values, "to_pandas") else pd.Series(values)


def _numbers(series: pd.Series, content: str) -> Vector:
    if isinstance(series.dtype, np.dtype) and series.dtype.kind != "O":
        values = series.to_numpy(dtype=float)
    else:
        values = series.to_numpy(dtype=float, na_value=np.nan)
    if content == "boolean":
        return Vector("logical", values)
    is_integer = content.startswith("integer") and not (np.abs(values) > _LARGEST_INTEGER).any()
    return Vector("integer" if is_integer else "double", values)


def _moments(series: pd.Series, name: str) -> Vector:
    """Dates, or R's POSIXct if there is a time zone or any time of day."""
    try:
        moments = pd.to_datetime(series)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name!r} holds dates that cannot be converted: {error}") from None
    since_1970 = moments.to_numpy("datetime64[us]") - np.datetime64(0, "us")
    seconds = since_1970 / np.timedelta64(1, "s")
    if moments.dt.tz is None and not (seconds % SECONDS_PER_DAY > 0).any():
        return Vector("date", seconds / SECONDS_PER_DAY)
    return Vector("datetime", seconds)


def _factor(values: pd.Categorical, name: str) -> Vector:
    levels = _level_labels(values.categories, name)
    if len(set(levels)) < len(levels):
        raise DataError(f"{name!r} has different categories that read the same; rename them.")
    kind: Kind = "ordered" if values.ordered else "factor"
    return Vector(kind, values.codes.astype(np.int32), levels, categories=values.categories)


def _level_labels(categories: pd.Index, name: str) -> tuple[str, ...]:
    if categories.inferred_type != "string":
        # Intervals, periods and mixtures have no R type, but they too have a text.
        with contextlib.suppress(DataError):
            return tuple(map(str, as_vector(categories, name).texts()))
    return with_na_label([*map(str, categories.tolist())])


def row_name(label: Hashable) -> str:
    """How R would show the row with this index label: an integer counts from 1."""
    return str(label + 1) if isinstance(label, int | np.integer) else str(label)


def row_label(index: pd.Index, faulty: Bools) -> str:
    """Words for the first faulty row, to put in a message."""
    return f"the row labelled {index[faulty][:1].tolist()[0]!r}"
