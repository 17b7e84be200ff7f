"""What a caller says about the data of a model: formula, rows, weights and script values."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, DataError, listing
from rparity._core.formula.parser import parse_expression, parse_formula
from rparity._core.formula.rows import checked_na_action
from rparity._core.formula.syntax import Expression, Formula, Name, names_in
from rparity._core.values.categorical import with_plain_factors
from rparity._core.values.frames import as_matrix, as_vector, is_wide, snapshot, table_and_matrices
from rparity._core.values.vector import Vector

RowValues = Expression | Vector
ROW_ARGUMENTS = ("subset", "weights", "offset")


@dataclass(frozen=True, eq=False)
class Request:
    """The arguments that every engine shares, checked and safe from later changes."""

    formula: Formula
    data: pd.DataFrame
    by_row: dict[str, RowValues]  # those of weights, subset and offset that were given
    na_action: str | None
    env: dict[str, Vector]
    data_name: str = "data"  # for messages

    @classmethod
    def of(
        cls,
        formula: str | Formula,
        data: Any,
        *,
        weights: Any = None,
        subset: Any = None,
        offset: Any = None,
        na_action: str | None = None,
        env: Mapping[str, Any] | None = None,
    ) -> Self:
        """Check the user's arguments and take a copy of the data."""
        parsed = parse_formula(formula)
        table, matrices = table_and_matrices(data, "data")
        frame = snapshot(table)
        given = {"subset": subset, "weights": weights, "offset": offset}
        by_row = {name: row_values(name, v, frame) for name, v in given.items() if v is not None}
        na_action = None if na_action is None else checked_na_action(na_action)
        if env is not None and not isinstance(env, Mapping):
            raise ArgumentError(f"env must be a dict of names and values, not {env!r}.")
        env = {**(env or {}), **matrices}
        used = _names_in([parsed, *by_row.values()]) if env else []
        if matrices and "." in used:
            raise DataError(f"The dot cannot stand for the matrix {listing(matrices)}; name it.")
        values = {n: _env_value(env[n], n) for n in used if n in env and n not in frame}
        return cls(parsed, frame, by_row, na_action, values)

    @property
    def used_columns(self) -> list[str]:
        """The columns that a fit reads, in the data's order."""
        names = set(_names_in([self.formula, *self.by_row.values()]))
        return [name for name in self.data.columns if name in names or "." in names]

    @property
    def row_count(self) -> int:
        """The rows of the data. There are none in a model from a saved file or from R."""
        return len(self.data)

    def for_saving(self, with_rows: bool) -> Self:
        """Only the columns used; or only their names, and nothing else that goes by row."""
        used = self.used_columns
        if with_rows:
            name = "the data of the pickle, which keeps only the columns that its model used"
            is_whole = len(used) == self.data.shape[1]
            kept = self if is_whole else replace(self, data=self.data[used], data_name=name)
            return replace(kept, data=with_plain_factors(kept.data))
        by_row: dict[str, RowValues] = {
            name: Name(f".{name}") if isinstance(value, Vector) else value
            for name, value in self.by_row.items()
        }
        env = {name: value for name, value in self.env.items() if len(value) != self.row_count}
        return replace(self, data=pd.DataFrame(columns=used), by_row=by_row, env=env)


def row_values(name: str, value: Any, data: pd.DataFrame) -> RowValues:
    """An argument such as `weights`, which is an R expression as text, or an array."""
    if isinstance(value, Expression | Vector):
        return value
    if isinstance(value, str):
        return Name(value) if value in data.columns else parse_expression(value)
    if name == "subset" and isinstance(value, pd.Index) and value.dtype != bool:
        return _rows_labelled(value, data.index)
    vector = _copied(as_vector(value, name))
    if isinstance(value, pd.Series) and (name != "subset" or vector.kind == "logical"):
        check_same_order(name, value.index, data.index)
    return vector


def _rows_labelled(labels: pd.Index, index: pd.Index) -> Vector:
    if not index.is_unique:
        raise DataError("subset holds index labels, but the data's index repeats some.")
    positions = index.get_indexer(labels)
    if (positions < 0).any():
        raise DataError(f"subset has labels that the data lack: {listing(labels[positions < 0])}.")
    return Vector("integer", positions + 1.0)


def check_same_order(name: str, labels: pd.Index, index: pd.Index) -> None:
    """R pairs by position and pandas by label, so a shuffled Series could mean either."""
    if len(labels) == len(index) and not labels.equals(index) and labels.isin(index).all():
        raise DataError(
            f"{name} has the data's index in another order. Pass {name}.loc[data.index] to pair "
            f"them by label, or {name}.to_numpy() to pair them by position."
        )


def _env_value(value: Any, name: str) -> Vector:
    return as_matrix(value, name) if is_wide(value) else _copied(as_vector(value, name))


def _copied(vector: Vector) -> Vector:
    return vector.take(np.arange(len(vector)))


def _names_in(values: list[RowValues]) -> list[str]:
    return [name for value in values if not isinstance(value, Vector) for name in names_in(value)]
