"""Python's values, read in the form that R's have."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from rparity._core.errors import ArgumentError, DataError, RParityError
from rparity._core.model.model import Model
from rparity._core.results import Components, Printout
from rparity._core.values.categorical import label_of
from rparity._core.values.format import number_label
from rparity._core.values.frames import as_data_frame, as_vector, is_wide
from rparity._core.values.table import table_parts
from rparity._core.values.times import in_unit
from rparity._core.values.vector import NA_CATEGORY, Vector
from rparity.testing._script.values import Column, Grid, column_of, is_by_column, spelling

_LOGICAL = {"TRUE": 1.0, "FALSE": 0.0}


class IncomparableError(ArgumentError):
    """One of the two values is of a type that has no counterpart in the other language."""


class Layout(NamedTuple):
    """The cells of a Python value, and the index along each of its axes."""

    content: Any  # a data frame, an array, or a series
    axes: list[pd.Index]

    @property
    def shape(self) -> tuple[int, ...]:
        """R's `dim`, or the length."""
        return tuple(map(len, self.axes))

    def pieces(self, theirs: Grid) -> list[Any]:
        """The cells, cut into columns as R's are."""
        if len(self.axes) == 1:
            return [self.content]
        if theirs.form == "frame" or is_by_column(self.shape):
            return [values for _, values in pd.DataFrame(self.content).items()]
        return [np.asarray(self.content).ravel(order="F")]


def layout_of(value: Any, theirs: Grid) -> Layout:
    """The value as cells along axes."""
    if isinstance(value, Model):
        raise IncomparableError("A model is compared by assert_model")
    if not types.is_list_like(value) and isinstance(getattr(value, "table", None), pd.DataFrame):
        value = value.table
    if isinstance(value, np.ndarray) or (
        isinstance(value, Printout) and hasattr(value, "__array__")
    ):
        value = np.atleast_1d(np.asarray(value))
    try:
        return _layout(value, theirs)
    except (TypeError, ValueError) as error:
        raise IncomparableError(str(error).removesuffix(".")) from None


def _layout(value: Any, theirs: Grid) -> Layout:
    is_foreign_frame = hasattr(value, "__arrow_c_stream__") and hasattr(value, "columns")
    if isinstance(value, Mapping):
        value = as_data_frame(value) if theirs.form == "frame" else pd.Series(value)
    elif is_foreign_frame and not isinstance(value, pd.DataFrame):
        value = as_data_frame(value)
    elif isinstance(value, list) and is_wide(value):
        value = pd.DataFrame(value) if theirs.form == "frame" else np.array(value)
    if isinstance(value, pd.DataFrame):
        return Layout(value, list(value.axes))
    if isinstance(value, pd.Series):
        is_table = isinstance(value.index, pd.MultiIndex) and len(theirs.shape) > 1
        return Layout(*table_parts(value, "The Series")) if is_table else Layout(value, value.axes)
    if isinstance(value, np.ndarray):
        return Layout(value, [*map(pd.RangeIndex, value.shape)])
    if value is None or types.is_scalar(value):
        value = [value]
    if not isinstance(value, Sequence | pd.Index) and not hasattr(value, "__array__"):
        raise TypeError(f"Python's {type(value).__name__} has no counterpart in R")
    series = pd.Series(list(value) if isinstance(value, Sequence) else value)
    return Layout(series, [pd.RangeIndex(len(series))])


def names_along(axis: pd.Index, of_table: bool) -> list[str] | None:
    """Texts are names. In a table so is all else, but for pandas' default of 0, 1, 2, ..."""
    if isinstance(axis, pd.MultiIndex) or (isinstance(axis, pd.RangeIndex) and not axis.name):
        return None
    labels = axis.tolist()
    if not of_table and not all(isinstance(label, str) for label in labels):
        return None
    return [*map(_label, labels)]


def _label(value: Any) -> str:
    if isinstance(value, pd.Interval) and types.is_number(value.left):
        opening, closing = "(["[value.closed_left], ")]"[value.closed_right]
        return f"{opening}{number_label(value.left)},{number_label(value.right)}{closing}"
    return "NA" if pd.isna(value) is True or value == NA_CATEGORY else label_of(value)


def column_like(values: Any, theirs: Column) -> Column:
    """The values as R's type, where they mean the same; otherwise as their own."""
    if isinstance(getattr(getattr(values, "dtype", None), "categories", None), pd.IntervalIndex):
        values = pd.Categorical(values).rename_categories(_label)
    try:
        vector = as_vector(values, "The value")
    except DataError:
        if not all(map(types.is_scalar, values)):
            raise IncomparableError("Python's value holds objects that R has no type for") from None
        # R turns a mixture of numbers and text into text.
        vector = Vector.of_texts([None if pd.isna(cell) else label_of(cell) for cell in values])
    if vector.missing().all() and not (vector.is_factor and theirs.kind == "factor"):
        size = len(vector)
        return Column(
            theirs.kind, np.full(size, np.nan) if theirs.kind == "numbers" else [None] * size
        )
    if theirs.kind == "factor" and not vector.is_factor:
        return Column("text", vector.texts())
    if theirs.kind == "numbers" and vector.is_factor:
        vector = _numbers_of_labels(vector)
    return column_of(in_unit(vector, theirs.unit) if theirs.unit else vector)


def _numbers_of_labels(factor: Vector) -> Vector:
    try:
        numbers = [float(_LOGICAL.get(level, level)) for level in factor.levels]
    except ValueError:
        return factor
    return Vector("double", np.array([*numbers, np.nan])[factor.values])


def is_record(value: Any) -> bool:
    """Whether the value is a result or a control object, whose parts are its attributes."""
    is_named_tuple = isinstance(value, tuple) and hasattr(value, "_fields")
    return isinstance(value, Components) or dataclasses.is_dataclass(value) or is_named_tuple


def shared_parts(record: Any, names: Sequence[str]) -> Iterator[tuple[int, Any]]:
    """The place among R's names, and Python's value, of each part that the record has too."""
    for place, name in enumerate(names):
        if not name or name[0] in "._":
            continue
        try:
            part = (
                record[name] if isinstance(record, Components) else getattr(record, spelling(name))
            )
        except (RParityError, AttributeError):
            continue
        if part is not None and not callable(part):
            yield place, part


def items_of(value: Any) -> list[tuple[str, Any]] | None:
    """The names, which may be empty, and the values of what can stand for R's list."""
    if isinstance(value, Mapping | pd.DataFrame):
        return [(label_of(name), part) for name, part in value.items()]
    if isinstance(value, pd.Series):
        names = names_along(value.index, of_table=False) or [""] * len(value)
        return list(zip(names, value.tolist(), strict=True))
    if isinstance(value, Sequence | np.ndarray) and not isinstance(value, str | bytes):
        return [("", part) for part in value]
    return None
