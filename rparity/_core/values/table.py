"""Contingency tables: pandas objects that print as R's."""

import html
import itertools
import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from rparity._core.errors import DataError
from rparity._core.values.format import format_numbers
from rparity._core.values.layout import escaped, matrix_lines, named_vector_lines
from rparity._core.values.vector import NA_CATEGORY


class _SeriesTable(pd.Series):
    @property
    def _constructor(self) -> type[Self]:
        return type(self)

    def __repr__(self) -> str:
        is_grid = _is_numeric(self) and _axes_of(self.index) is not None
        return table_text(*table_parts(self)) if is_grid else super().__repr__()


class OneWayTable(_SeriesTable):
    """Counts or shares by the levels of one factor."""


class ManyWayTable(_SeriesTable):
    """Counts or shares by three or more factors: a Series with an index level for each.

    The last factor varies fastest. `xs` and `loc` take slices, and `reset_index(name="Freq")`
    gives a row for each cell.
    """

    @property
    def dim(self) -> tuple[int, ...]:
        """The number of levels of each factor."""
        return self.to_array().shape

    def to_array(self) -> np.ndarray:
        """The cells as an array with an axis for each factor."""
        return table_parts(self)[0]


class TwoWayTable(pd.DataFrame):
    """Counts or shares by the levels of two factors."""

    @property
    def _constructor(self) -> type["TwoWayTable"]:
        return TwoWayTable

    def sum(self, axis: Any = 0, *args: Any, **kwargs: Any) -> Any:
        """Add up the cells, as pandas does.

        Args:
            axis: 0 sums each column and 1 each row. None, and so `np.sum(table)`, gives the total.
            *args: Passed on to pandas.
            **kwargs: Passed on to pandas.

        Returns:
            A sum for each column or row, or the total.

        Examples:
            >>> from rparity.base import table
            >>> table([1, 1, 2], ["a", "b", "b"]).sum(axis=1).tolist()
            [2, 1]
        """
        if axis is None:
            return self.to_numpy().sum()
        return pd.DataFrame(self).sum(axis=axis, *args, **kwargs)  # noqa: B026

    def __repr__(self) -> str:
        return table_text(*table_parts(self)) if _is_numeric(self) else super().__repr__()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


Table = OneWayTable | TwoWayTable | ManyWayTable


def make_table(cells: np.ndarray, axes: Sequence[pd.Index]) -> Table:
    """The table whose factors have these levels and names."""
    if len(axes) == 1:
        return OneWayTable(cells, axes[0])
    if len(axes) == 2:
        return TwoWayTable(cells, *axes)
    codes = np.indices(cells.shape).reshape(len(axes), -1)
    index = pd.MultiIndex(axes, list(codes), names=[axis.name for axis in axes])
    return ManyWayTable(cells.ravel(), index)


def table_parts(x: Any, name: str = "x") -> tuple[np.ndarray, list[pd.Index]]:
    """The cells of a table, data frame or array, with an axis for each factor, and their levels."""
    try:
        cells = np.asarray(x)
        cells = cells if cells.dtype.kind in "iu" else cells.astype(float)
    except (TypeError, ValueError):
        raise DataError(f"{name} must be a table of numbers, with rows of one length.") from None
    if isinstance(x, pd.DataFrame):
        return cells, list(x.axes)
    if not isinstance(x, pd.Series):
        cells = np.atleast_1d(cells)
        return cells, [pd.RangeIndex(1, length + 1) for length in cells.shape]
    axes = _axes_of(x.index)
    if axes is None:
        raise DataError(f"{name} must have each combination of its index levels once, in order.")
    return cells.reshape([len(axis) for axis in axes]), axes


def table_text(cells: np.ndarray, axes: Sequence[pd.Index]) -> str:
    """What R prints; from three factors on, a two-way slice for each cell of the others."""
    if not cells.size:
        return f"< table of extent {' x '.join(map(str, cells.shape))} >"
    # R's tables leave 0/0 blank, at the width of its name.
    scientific = None if cells.dtype.kind == "f" else False
    shown = format_numbers(cells.ravel(), scientific=scientific, missing="NaN")
    shown = [text.replace("NaN", "   ") for text in shown]
    texts = np.reshape([text if text.strip() else "" for text in shown], cells.shape)
    if len(axes) == 1:
        return "\n".join([_title(axes[0]), *named_vector_lines(_names(axes[0]), texts.tolist())])
    if len(axes) == 2:
        return "\n".join(_slice_lines(texts, axes))
    lines = []
    for backwards in itertools.product(*(range(len(axis)) for axis in axes[:1:-1])):
        places = backwards[::-1]
        heading = ", ".join(map(_slice_label, axes[2:], places))
        index: tuple[slice | int, ...] = slice(None), slice(None), *places
        lines += [f", , {heading}", "", *_slice_lines(texts[index], axes), ""]
    return "\n".join(lines)


def _slice_lines(texts: np.ndarray, axes: Sequence[pd.Index]) -> list[str]:
    titles = _title(axes[0]), _title(axes[1])
    return matrix_lines(_names(axes[0]), _names(axes[1]), texts.T.tolist(), titles=titles)


def _slice_label(axis: pd.Index, place: int) -> str:
    level = str(axis[place])
    return f"{_title(axis)} = {'NA' if level == NA_CATEGORY else escaped(level)}"


def _axes_of(index: pd.Index) -> list[pd.Index] | None:
    """The levels of each factor, unless the index is something else than their whole grid."""
    if not isinstance(index, pd.MultiIndex):
        return [index]
    if index.empty:
        return list(index.levels)
    axes = [index.unique(level) for level in range(index.nlevels)]
    is_grid = math.prod(map(len, axes)) == len(index)
    return axes if is_grid and index.equals(pd.MultiIndex.from_product(axes)) else None


def _is_numeric(values: pd.Series | pd.DataFrame) -> bool:
    return values.to_numpy().dtype.kind in "iuf"


def _names(axis: pd.Index) -> list[str]:
    return [str(label) for label in axis]


def _title(axis: pd.Index) -> str:
    return "" if axis.name is None else str(axis.name)
