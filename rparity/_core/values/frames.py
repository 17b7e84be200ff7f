"""From Python's tables and sequences to R's vectors."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from rparity._core.errors import DataError, listing
from rparity._core.values.arrays import Bools
from rparity._core.values.categorical import label_of
from rparity._core.values.times import durations_of, moments_of
from rparity._core.values.vector import LONG_CODE, Kind, Vector, with_na_label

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
    if not all(type(column) is str for column in frame.columns.tolist()):
        frame = frame.copy(deep=False)
        frame.columns = [str(column) for column in frame.columns]
    return frame


def table_and_matrices(data: Any, name: str) -> tuple[pd.DataFrame, dict[str, Vector]]:
    """A table, and the matrices among its columns, which only a dict can hold."""
    if isinstance(data, pd.DataFrame) or not isinstance(data, Mapping):
        return as_data_frame(data, name), {}
    wide = {key: value for key, value in data.items() if is_wide(value)}
    matrices = {str(key): as_matrix(value, key) for key, value in wide.items()}
    others = {key: value for key, value in data.items() if key not in wide}
    if others or not wide:
        return as_data_frame(others, name), matrices
    first = next(iter(wide.values()))
    index = first.index if isinstance(first, pd.DataFrame) else range(len(first))
    return pd.DataFrame(index=index), matrices


def is_wide(value: Any) -> bool:
    """Whether the value has rows and columns."""
    is_rows = isinstance(value, list) and bool(value) and isinstance(value[0], list | tuple)
    return is_rows or getattr(value, "ndim", 1) == 2


def as_matrix(values: Any, name: str) -> Vector:
    """A copy of an array, a data frame or a list of rows as an R matrix."""
    is_named = not isinstance(names := getattr(values, "columns", ()), pd.RangeIndex)
    try:
        numbers = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise DataError(f"The matrix {name!r} must hold numbers, in rows of one length.") from None
    return Vector("matrix", numbers, columns=tuple(map(str, names)) if is_named else ())


def spread_matrix(frame: pd.DataFrame, name: str, like: Vector | None = None) -> Vector | None:
    """The matrix that a frame holds as columns `name.1`, `name.2`, ..., if it does."""
    found = [text for text in frame.columns if text.startswith(f"{name}.")]
    if like is not None:
        wanted = [f"{name}.{end}" for end in like.columns or range(1, like.values.shape[1] + 1)]
        found = wanted if set(wanted) <= set(found) else []
    if not found:
        return None
    endings = tuple(text.removeprefix(f"{name}.") for text in found)
    return replace(as_matrix(frame[found], name), columns=endings)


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
    # A deep copy would copy twice more to merge pandas' blocks. Doubles share one allocation,
    # which gets huge pages and so fills four times as fast.
    doubles = iter(np.empty((sum(dtype == _DOUBLE for dtype in frame.dtypes), len(frame))))
    columns = []
    for name, values in frame.items():
        if values.dtype == _DOUBLE:
            np.copyto(copy := next(doubles), values.to_numpy())
            columns.append(pd.Series(copy, frame.index, name=name, copy=False))
        else:
            columns.append(values.copy())
    return pd.concat(columns, axis="columns", copy=False)


def column(frame: pd.DataFrame, name: str) -> Vector:
    """The column of that name."""
    place = frame.columns.get_loc(name)
    if not isinstance(place, int):
        count = frame[[name]].shape[1]
        raise DataError(f"The data have {count} columns named {name!r}; rename them.")
    # pandas' public ways make a Series, which takes longer than all else here for a small column.
    return as_vector(frame._get_column_array(place), name)


def as_vector(values: Any, name: str) -> Vector:
    """A scalar, sequence, array or pandas column as an R vector; `name` is for messages."""
    if type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind in "fiub":
        return Vector("double", values) if values.dtype is _DOUBLE else _numbers(values)
    if isinstance(values, Vector):
        return values
    if isinstance(values, pd.Categorical):
        return _factor(values, name)
    series = _as_series(values, name)
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        return _numbers(series.to_numpy())
    if isinstance(dtype, pd.ArrowDtype) and dtype.kind not in "iu":
        import pyarrow

        series = pyarrow.chunked_array(pyarrow.array(series)).to_pandas()
        dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _factor(series.array, name)
    if isinstance(dtype, pd.SparseDtype):
        return as_vector(series.sparse.to_dense(), name)
    return _by_content(series, name)


def _by_content(series: pd.Series, name: str) -> Vector:
    content = types.infer_dtype(series, skipna=True)
    if content == "string" and (texts := Vector.of_texts(series)).levels:
        return texts
    if content == "empty" or (types.is_object_dtype(series.dtype) and series.isna().all()):
        return Vector("logical", np.full(len(series), np.nan))
    if content == "string":
        return texts
    if content in ("datetime64", "datetime", "date"):
        return moments_of(series, name)
    if content in ("timedelta64", "timedelta"):
        return durations_of(series)
    if content in ("integer", "integer-na"):
        return _nullable_integers(series)
    if content in ("boolean", "floating", "mixed-integer-float", "decimal"):
        values = series.to_numpy(dtype=float, na_value=np.nan)
        return Vector("logical" if content == "boolean" else "double", values)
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


def _numbers(array: np.ndarray) -> Vector:
    values = np.asarray(array, dtype=float)
    if array.dtype.kind in "fb":
        return Vector("double" if array.dtype.kind == "f" else "logical", values)
    largest = max(int(array.max(initial=0)), -int(array.min(initial=0)))
    if largest <= _LARGEST_INTEGER:
        return Vector("integer", values)
    return Vector("double", values, integers=array if largest >= LONG_CODE else None)


def _nullable_integers(series: pd.Series) -> Vector:
    values = series.to_numpy(dtype=float, na_value=np.nan)
    if (
        not -(2**63)
        <= np.fmin.reduce(values, initial=0)
        <= np.fmax.reduce(values, initial=0)
        < 2**63
    ):
        return Vector("double", values)
    whole = np.zeros(len(values), np.int64)
    whole[~np.isnan(values)] = series.dropna().to_numpy(np.int64)
    return replace(_numbers(whole), values=values)


def _factor(values: pd.Categorical, name: str) -> Vector:
    dtype = values.dtype
    levels = level_labels(categories := dtype.categories)
    if len(set(levels)) < len(levels):
        raise DataError(f"{name!r} has different categories that read the same; rename them.")
    kind: Kind = "ordered" if dtype.ordered else "factor"
    return Vector(kind, values.codes.astype(np.int32), levels, categories=categories)


def level_labels(categories: pd.Index) -> tuple[str, ...]:
    """R's labels for pandas' categories."""
    kind, own = categories.dtype.kind, categories.tolist()
    if kind in "Mm" or (kind in "iu" and max(map(abs, own), default=0) > _LARGEST_INTEGER):
        return tuple(map(str, as_vector(categories, "categories").texts()))
    return with_na_label([*map(label_of, own)])


def row_name(label: Hashable) -> str:
    """How R would show the row with this index label: an integer counts from 1."""
    return str(label + 1) if isinstance(label, int | np.integer) else str(label)


def row_label(index: pd.Index, faulty: Bools) -> str:
    """Words for the first faulty row, to put in a message."""
    return f"the row labelled {index[faulty][:1].tolist()[0]!r}"
