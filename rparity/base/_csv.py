"""R's `read.csv`."""

import io
import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, strict, whole_number
from rparity._core.errors import ArgumentError, DataError, suggestion
from rparity._core.values.decimals import NUMBER, read_numbers
from rparity._core.values.names import make_names
from rparity._core.values.vector import Vector

File = str | os.PathLike[str] | IO[str]

_LOGICALS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_INTEGER = re.compile(r"\s*[+-]?[0-9]+", re.ASCII)


@strict
def read_csv(
    file: File,
    *,
    header: bool = True,
    sep: str = ",",
    dec: str = ".",
    na_strings: str | Collection[str] = "NA",
    skip: int = 0,
    row_names: str | int | None = None,
    check_names: bool = True,
    strip_white: bool = False,
    stringsAsFactors: bool = False,
    fileEncoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """Read a CSV file with R's names, column types, missing values and last bits.

    Unlike in pandas, an empty string, "N/A" or "None" among text is not missing. `row_names` is
    the name, or the position counted from 1, of a column to use as the index.
    """
    if dec not in (".", ",") or not isinstance(sep, str) or len(sep) != 1:
        raise ArgumentError(f"sep must be one character and dec '.' or ',', not {sep!r}, {dec!r}.")
    cells = read_cells(
        read_text(file, fileEncoding, "fileEncoding="),
        sep,
        header=flag("header", header),
        skip=whole_number("skip", skip, 0),
    )
    if flag("strip_white", strip_white):
        cells = cells.map(str.strip)
    if flag("check_names", check_names):
        cells.columns = make_names(list(cells.columns))
    missing = [na_strings] if isinstance(na_strings, str) else list(na_strings)
    frame = with_r_types(cells, dec, missing, flag("stringsAsFactors", stringsAsFactors))
    return frame if row_names is None else _indexed_by(frame, row_names)


def read_csv2(file: File, **options: Any) -> pd.DataFrame:
    """`read_csv` for files with semicolons and decimal commas."""
    return read_csv(file, **{"sep": ";", "dec": ",", **options})


def read_delim(file: File, **options: Any) -> pd.DataFrame:
    """`read_csv` for files with tabs."""
    return read_csv(file, **{"sep": "\t", **options})


def read_table(file: File, **options: Any) -> pd.DataFrame:
    """`read_csv` for files with blanks and no header."""
    return read_csv(file, **{"sep": " ", "header": False, **options})


def read_text(file: File, encoding: str, encoding_option: str) -> str:
    """The text of a file; `encoding_option` is how the caller's user names another encoding."""
    try:
        return file.read() if hasattr(file, "read") else Path(file).expanduser().read_text(encoding)
    except UnicodeError as error:
        raise DataError(
            f"{file} is not {encoding.removesuffix('-sig')} text ({error}). "
            f"Name its encoding, as in {encoding_option}'cp1252' or 'utf-16'."
        ) from None
    except (OSError, LookupError, TypeError) as error:
        raise DataError(f"Cannot read {file}: {error}.") from None


def read_cells(text: str, sep: str, *, header: bool, skip: int) -> pd.DataFrame:
    """The cells as strings. Under a header that is one name short, the first are the index."""
    options: dict[str, Any] = {"sep": sep, "skiprows": skip, "dtype": object, "na_filter": False}
    try:
        cells = pd.read_csv(io.StringIO(text), header=0 if header else None, **options)
        # The header again, since pandas renames empty and repeated names by rules of its own.
        first = pd.read_csv(io.StringIO(text), header=None, nrows=1, **options).iloc[0]
    except ValueError as error:
        raise DataError(f"The file is not a table: {str(error).strip()}") from None
    if cells.index.nlevels > 1 or not cells.index.is_unique:
        raise DataError("The file has more columns than column names.")
    cells.columns = [name.strip() if header else f"V{i + 1}" for i, name in enumerate(first)]
    if not isinstance(cells.index, pd.RangeIndex) and cells.index.str.fullmatch("[0-9]+").all():
        cells.index = cells.index.astype(int) - 1
    return cells


def with_r_types(
    cells: pd.DataFrame, dec: str, na_strings: Sequence[str], as_factors: bool
) -> pd.DataFrame:
    """R's `type.convert` of each column of strings."""
    columns = [_converted(texts, dec, na_strings, as_factors) for _, texts in cells.items()]
    frame = pd.DataFrame(dict(enumerate(columns)), index=cells.index)
    frame.columns = cells.columns
    return frame


def _converted(cells: pd.Series, dec: str, na_strings: Sequence[str], as_factor: bool) -> Any:
    column = Vector.of_texts(cells.mask(cells.isin(na_strings)))
    filled = column.with_levels([text for text in column.levels if text.strip()])
    if all(text in _LOGICALS for text in filled.levels):
        return _spread([_LOGICALS[text] for text in filled.levels], filled, "boolean")
    texts = with_decimal_point(filled.levels, dec)
    if all(map(NUMBER.fullmatch, texts)):
        numbers = read_numbers(texts)
        if all(map(_INTEGER.fullmatch, texts)) and np.abs(numbers).max() < 2**31:
            return _spread(numbers, filled, "Int64")
        return np.append(numbers, np.nan)[filled.values]
    return column.as_factor().categorical() if as_factor else np.array(column.texts(), dtype=object)


def with_decimal_point(texts: Sequence[str], dec: str) -> Sequence[str]:
    """The texts with `dec` as a point; a point that was there no longer reads as one."""
    swapped = str.maketrans(".,", ",.")
    return texts if dec == "." else [text.translate(swapped) for text in texts]


def _spread(distinct: Any, column: Vector, nullable_type: str) -> Any:
    values = pd.array(distinct, dtype=nullable_type).take(column.values, allow_fill=True)
    return values if column.missing().any() else values.to_numpy(values.dtype.numpy_dtype)


def _indexed_by(frame: pd.DataFrame, row_names: str | int) -> pd.DataFrame:
    if not isinstance(row_names, str):
        row_names = frame.columns[whole_number("row_names", row_names, 1, frame.shape[1]) - 1]
    if row_names not in frame:
        hint = suggestion(row_names, frame.columns)
        raise ArgumentError(f"row_names: there is no column {row_names!r}.{hint}")
    index = frame.pop(row_names)
    if not index.is_unique or index.isna().any():
        raise DataError(f"row_names: {row_names!r} has repeated or missing values.")
    # An integer label prints as itself plus one.
    labels = index.to_numpy() - 1 if index.dtype.kind == "i" else index.astype(str).to_numpy()
    return frame.set_axis(labels)
