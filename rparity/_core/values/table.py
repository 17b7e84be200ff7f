"""Contingency tables: pandas objects that print as R's."""

import html
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import strict, whole_number
from rparity._core.errors import ArgumentError, DataError
from rparity._core.values.format import format_numbers
from rparity._core.values.frames import as_vector
from rparity._core.values.layout import matrix_lines, named_vector_lines


class OneWayTable(pd.Series):
    """Counts or shares by the levels of one factor."""

    @property
    def _constructor(self) -> type["OneWayTable"]:
        return OneWayTable

    def __repr__(self) -> str:
        if not _is_numeric(self):
            return super().__repr__()
        lines = named_vector_lines(_names(self.index), _cells(self.to_numpy()))
        return "\n".join([_title(self.index), *lines])


class TwoWayTable(pd.DataFrame):
    """Counts or shares by the levels of two factors."""

    @property
    def _constructor(self) -> type["TwoWayTable"]:
        return TwoWayTable

    def sum(self, axis: Any = 0, *args: Any, **kwargs: Any) -> Any:
        """pandas' sum; `axis=None`, and so `np.sum(table)`, gives the grand total."""
        if axis is None:
            return self.to_numpy().sum()
        return pd.DataFrame(self).sum(axis=axis, *args, **kwargs)  # noqa: B026

    def __repr__(self) -> str:
        if not _is_numeric(self):
            return super().__repr__()
        columns = np.reshape(_cells(self.to_numpy().ravel()), self.shape).T.tolist()
        titles = _title(self.index), _title(self.columns)
        lines = matrix_lines(_names(self.index), _names(self.columns), columns, titles=titles)
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def table(*factors: Any, **named_factors: Any) -> OneWayTable | TwoWayTable:
    """Count the rows at each level of one factor, or at each pair of levels of two.

    A keyword names its dimension: `table(predicted=p, actual=y)`. As in R, values are paired by
    position, and missing ones are not counted.
    """
    given = [*((None, values) for values in factors), *named_factors.items()]
    if len(given) == 1 and isinstance(given[0][1], pd.DataFrame):
        given = list(given[0][1].items())
    if len(given) not in (1, 2):
        raise ArgumentError(f"table() takes one or two factors, not {len(given)}.")
    vectors = [as_vector(values, name or "factor").as_factor() for name, values in given]
    if len(vectors[0]) != len(vectors[-1]):
        raise DataError(
            f"table() needs factors of one length, not {len(vectors[0])} and {len(vectors[-1])}."
        )
    complete = ~(vectors[0].missing() | vectors[-1].missing())
    counts = np.zeros([len(vector.levels) for vector in vectors], dtype=np.int64)
    np.add.at(counts, tuple(vector.values[complete] for vector in vectors), 1)
    axes = [pd.Index(v.levels, name=name) for v, (name, _) in zip(vectors, given, strict=True)]
    return OneWayTable(counts, *axes) if len(axes) == 1 else TwoWayTable(counts, *axes)


@strict
def prop_table(x: pd.Series | pd.DataFrame, margin: int | None = None) -> OneWayTable | TwoWayTable:
    """A table's shares of its total, of each row (`margin=1`) or of each column (`margin=2`)."""
    if not isinstance(x, pd.Series | pd.DataFrame):
        raise ArgumentError(f"x must be a table, not {type(x).__name__}.")
    kept = None if margin is None else whole_number("margin", margin, 1, x.ndim) - 1
    counts = x.to_numpy(dtype=float)
    summed_axes = tuple(axis for axis in range(x.ndim) if axis != kept)
    with np.errstate(invalid="ignore"):
        shares = counts / counts.sum(axis=summed_axes, keepdims=True)
    return OneWayTable(shares, *x.axes) if x.ndim == 1 else TwoWayTable(shares, *x.axes)


def _is_numeric(values: pd.Series | pd.DataFrame) -> bool:
    return not values.empty and values.to_numpy().dtype.kind in "iuf"


def _cells(values: np.ndarray) -> list[str]:
    # R's tables leave the share of an empty margin blank.
    return format_numbers(
        values, scientific=None if values.dtype.kind == "f" else False, missing=""
    )


def _names(axis: pd.Index) -> list[str]:
    return [str(label) for label in axis]


def _title(axis: pd.Index) -> str:
    return "" if axis.name is None else str(axis.name)
