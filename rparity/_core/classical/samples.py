"""Reading the numbers that a statistic or a test is given."""

from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import DataError
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_data_frame, as_vector
from rparity._core.values.table import TwoWayTable
from rparity._core.values.vector import Vector


def numbers_of(values: Any, name: str) -> Floats:
    """Numbers or logical values as doubles, with NaN for NA; a matrix goes column by column."""
    if isinstance(values, pd.DataFrame) and not isinstance(values, TwoWayTable):
        raise DataError(f"{name} must be one column of numbers, not a data frame.")
    if getattr(values, "ndim", 1) > 1:
        values = np.asarray(values).ravel("F")
    vector: Vector = as_vector(values, name)
    if vector.kind not in ("logical", "integer", "double", "matrix"):
        raise DataError(f"{name} must be numeric, not {vector.kind}.")
    if vector.values.size != len(vector):
        raise DataError(f"{name} must be one column of numbers, not {vector.values.shape[1]}.")
    return vector.values.ravel()


def without_missing(values: Floats) -> Floats:
    """The values that are not NA, without a copy if all are."""
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values


def is_tabular(values: Any) -> bool:
    """Whether this is a data frame, a matrix or a list of rows."""
    if isinstance(values, list | tuple):
        return len(values) > 0 and pd.api.types.is_list_like(values[0])
    return isinstance(values, dict) or hasattr(values, "columns") or getattr(values, "ndim", 0) == 2


def columns_of(values: Any, name: str) -> tuple[list[Floats], pd.Index]:
    """The columns of a data frame, matrix or vector, as doubles, and their names."""
    if not is_tabular(values):
        return [numbers_of(values, name)], pd.Index([getattr(values, "name", None) or 0])
    if isinstance(values, list | tuple) and len({len(row) for row in values}) > 1:
        raise DataError(f"{name} must have rows of one length.")
    if isinstance(values, list | tuple | np.ndarray):
        values = pd.DataFrame(values)
    frame = values if isinstance(values, pd.DataFrame) else as_data_frame(values, name)
    columns = [numbers_of(column, f"{label!r} in {name}") for label, column in frame.items()]
    return columns, frame.columns


def check_paired(first: Any, second: Any, names: str = "x and y") -> None:
    """Refuse two sequences that cannot be paired by position."""
    if len(first) != len(second):
        raise DataError(f"{names} must have the same length, not {len(first)} and {len(second)}.")
