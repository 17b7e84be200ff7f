"""Columns of text in R's types: found as by `type.convert`, or declared as by `colClasses`."""

from collections.abc import Collection
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rparity._core.errors import DataError
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.decimals import matching, read_numbers
from rparity._core.values.vector import Vector

CLASSES = ("character", "factor", "logical", "integer", "numeric", "double", "Date", "POSIXct")
INTEGER = r"\s*[+-]?[0-9]+"
_LARGEST_INTEGER = 2**31 - 1
_FIRST_TEXTS = 20  # which show most columns of words to be no numbers


class TextColumn(NamedTuple):
    """A column's cells, as positions among its distinct texts."""

    name: str
    texts: pa.Array
    codes: Ints  # -1 for a missing value
    lines: Ints

    @classmethod
    def of(cls, name: str, cells: pa.Array, lines: Ints, na_strings: Collection[str]) -> Self:
        """The cells, of which `na_strings` are missing."""
        coded = cells.dictionary_encode()
        column = cls(name, coded.dictionary, coded.indices.fill_null(-1).to_numpy(), lines)
        missing = pc.is_in(coded.dictionary, pa.array(list(na_strings), cells.type))
        return column.without(missing.to_numpy(zero_copy_only=False))

    def without(self, dropped: Bools) -> Self:
        """With some of the texts as missing values."""
        if not dropped.any():
            return self
        places = np.append(np.where(dropped, -1, np.cumsum(~dropped) - 1), -1).astype(np.int32)
        return self._replace(texts=self.texts.filter(~dropped), codes=places[self.codes])

    def filled(self) -> Self:
        """With blank cells as missing values, as they are among all but text."""
        return self.without(pc.binary_length(pc.ascii_trim_whitespace(self.texts)).to_numpy() == 0)

    def pointed(self, dec: str) -> Self:
        """With `dec` as a point; a point that was there no longer reads as one."""
        if dec == ".":
            return self
        barred = pc.replace_substring(self.texts, ".", "?")
        return self._replace(texts=pc.replace_substring(barred, dec, "."))

    def first(self, chosen: Bools) -> tuple[int, str]:
        """The line and the text of the first cell that has one of the chosen texts."""
        row = int(np.argmax(np.append(chosen, False)[self.codes]))
        return int(self.lines[row]), self.texts[self.codes[row]].as_py()

    def spread(self, values: np.ndarray, missing: Any = np.nan) -> np.ndarray:
        """For each cell, the value of its text."""
        return np.append(values, np.array([missing], values.dtype))[self.codes]

    def vector(self) -> Vector:
        """As R's text."""
        return Vector("character", self.codes, tuple(self.texts.to_pylist()))


def converted(column: TextColumn, dec: str, as_factor: bool) -> Any:
    """R's `type.convert`: the first of logical, integer, double and text that holds every cell."""
    filled = column.filled()
    if _all_match(filled.texts, "T|TRUE|F|FALSE"):
        return _logicals(filled)
    pointed = filled.pointed(dec)
    if not matching(pointed.texts[:_FIRST_TEXTS]).all() or not matching(pointed.texts).all():
        return _texts(column, as_factor)
    numbers = read_numbers(pointed.texts)
    if np.abs(numbers).max() <= _LARGEST_INTEGER and _all_match(pointed.texts, INTEGER):
        return _nullable(numbers.astype(np.int64), filled)
    return filled.spread(numbers)


def long_integers(column: TextColumn) -> Any:
    """The column as exact integers if doubles would merge some of its codes, or else None."""
    filled = column.filled()
    if not _all_match(filled.texts, r"-?[0-9]{1,19}") or not matching(filled.texts, ".{16,}").any():
        return None
    codes = [int(text) for text in filled.texts.to_pylist()]
    if len(set(map(float, codes))) == len(set(codes)) or max(map(abs, codes)) >= 2**63:
        return None
    return _nullable(np.array(codes, np.int64), filled)


def declared(column: TextColumn, r_class: str, dec: str) -> Any:
    """The column in one of `CLASSES`. A cell that does not fit is an error."""
    if r_class in ("character", "factor"):
        return _texts(column, r_class == "factor")
    filled = column.filled()
    filled = filled._replace(texts=pc.ascii_trim_whitespace(filled.texts))
    if r_class == "logical":
        _require(filled, matching(filled.texts, "T|TRUE|[Tt]rue|F|FALSE|[Ff]alse"), "TRUE or FALSE")
        return _logicals(filled)
    if r_class in ("Date", "POSIXct"):
        return _moments(filled, r_class == "Date")
    pointed = filled.pointed(dec).texts
    _require(filled, matching(pointed), "a number")
    numbers: Floats = read_numbers(pointed)
    if r_class != "integer":
        return filled.spread(numbers)
    _require(
        filled, (np.trunc(numbers) == numbers) & (abs(numbers) <= _LARGEST_INTEGER), "an integer"
    )
    return _nullable(numbers.astype(np.int64), filled)


def _all_match(texts: pa.Array, pattern: str) -> bool:
    return bool(matching(texts[:_FIRST_TEXTS], pattern).all() and matching(texts, pattern).all())


def _require(column: TextColumn, fitting: Bools, wanted: str) -> None:
    if not fitting.all():
        line, text = column.first(~fitting)
        raise DataError(
            f"Line {line} has {text[:60]!r} in {column.name!r}, where {wanted} belongs."
        )


def _texts(column: TextColumn, as_factor: bool) -> Any:
    if as_factor:
        return column.vector().as_factor().categorical()
    return column.spread(column.texts.to_numpy(zero_copy_only=False), None)


def _logicals(column: TextColumn) -> Any:
    return _nullable(matching(column.texts, "[Tt].*"), column)


def _nullable(values: np.ndarray, column: TextColumn) -> Any:
    """NumPy's type if no cell is missing, and else pandas' that can hold NA."""
    spread, missing = column.spread(values, 0), column.codes < 0
    kind = pd.arrays.BooleanArray if values.dtype == bool else pd.arrays.IntegerArray
    return kind(spread, missing) if missing.any() else spread


def _moments(column: TextColumn, as_days: bool) -> np.ndarray:
    texts = pd.Series(column.texts.to_pylist(), dtype=object).str.replace("/", "-")
    moments = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).dt.tz_localize(
        None
    )
    fitting = moments.notna().to_numpy() & matching(column.texts, r"[0-9]{4}[-/][0-9]+[-/].*")
    _require(column, fitting, "a date such as 2020-01-31")
    moments = moments.dt.normalize() if as_days else moments
    spread = column.spread(moments.to_numpy("datetime64[us]"), "NaT")
    return spread if as_days else pd.DatetimeIndex(spread, tz="UTC").array
