"""Where a Python value and R's differ, and what usually causes that."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from rparity._core.errors import listing
from rparity._core.model.control import Control
from rparity._core.model.model import Model
from rparity._core.values.frames import row_name
from rparity.testing._script import ours as python
from rparity.testing._script.ours import IncomparableError, Layout
from rparity.testing._script.values import (
    Column,
    Grid,
    Labels,
    Other,
    Parts,
    Value,
    code_digest,
    part_path,
    rough_digests,
    spelling,
)
from rparity.testing._sums import Sums, Tolerance, label_sums, numbers_fit

DEFAULT_RTOL = 1e-9
_NOISE = 1e-13  # what rounding leaves of a 0, as a share of the largest number beside it
_LONGEST_CELL = 70
_KINDS = {"numbers": "numbers", "text": "text", "factor": "a factor", "times": "dates"}
_ONLY_SUMS = "The golden file keeps only sums; a live R shows the row."
_OFF_BY_ONE = (
    "All numbers are off by one: R counts from 1, and Python from 0. For labels of rows, give an "
    "Index and its frame as rows_of=."
)
_ROW_ORDER = "These are the same rows in another order."


@dataclass(frozen=True)
class Rules:
    """What counts as equal."""

    rtol: float | None = None
    atol: float | None = None
    row_names: bool = False
    rows_of: pd.Index | None = None
    # Set where no expression can be written to fit: then R's matrix of one column equals a vector,
    # and only an Index holds labels.
    is_paired: bool = False

    def tolerance(self, are_whole: bool) -> Tolerance:
        """By default whole numbers are exact, or a long identifier would equal the next one."""
        if are_whole and self.rtol is None and self.atol is None:
            return Tolerance()
        rtol = DEFAULT_RTOL if self.rtol is None else self.rtol
        return Tolerance(rtol, min(rtol, _NOISE) * (self.atol is None), self.atol or 0.0)


class Difference(NamedTuple):
    """One finding, with the data frame's column that it is about, if any."""

    text: str
    column: str | None = None
    is_of_form: bool = False  # another type or number of dimensions
    is_explained: bool = False
    is_of_rows: bool = False  # another count of them


def differences(theirs: Value, ours: Any, path: str, rules: Rules) -> list[Difference]:
    """All that differs, in R's order. `path` is the R expression."""
    if isinstance(theirs, Grid):
        return _Grids(theirs, ours, path, rules).differences()
    if isinstance(theirs, Other):
        return _in_other(theirs, ours, path)
    if python.is_record(ours):
        return _in_record(theirs, ours, path, rules)
    return _in_list(theirs, ours, path, rules)


def _in_other(theirs: Other, ours: Any, path: str) -> list[Difference]:
    if theirs.kind == "NULL":
        is_empty = ours is None or (types.is_list_like(ours) and not len(ours))
        return [] if is_empty else [Difference(f"{path} is NULL in R.", is_of_form=True)]
    if theirs.kind == "opaque" or not isinstance(ours, str):
        raise IncomparableError(f"R's {theirs.text or 'formula'} has no counterpart here")
    is_same = code_digest(ours) == theirs.text
    return [] if is_same else [Difference(f"{path} is not {ours!r} in R.")]


def _in_record(theirs: Parts, ours: Any, path: str, rules: Rules) -> list[Difference]:
    """Those parts count that both sides have, in the same form."""
    if isinstance(ours, Model):
        raise IncomparableError("A model is compared by assert_model")
    found: list[Difference] = []
    is_compared = False
    for place, part in python.shared_parts(ours, theirs.names):
        inner = part_path(path, theirs.names[place], place)
        try:
            own = differences(theirs.parts[place], part, inner, rules)
        except IncomparableError:
            continue
        # R repeats a control's single value where it needs several.
        if not any(d.is_of_form or (d.is_of_rows and isinstance(ours, Control)) for d in own):
            found, is_compared = found + own, True
    if not is_compared:
        raise IncomparableError(f"Python's {type(ours).__name__} has no component that R's has")
    return [difference._replace(column=None) for difference in found]


def _in_list(theirs: Parts, ours: Any, path: str, rules: Rules) -> list[Difference]:
    items = python.items_of(ours)
    if theirs.is_result and not (isinstance(ours, Mapping) and ours):
        raise IncomparableError(f"Python's {type(ours).__name__} is not a result like R's")
    if items is None:
        if not types.is_scalar(ours):
            raise IncomparableError(f"Python's {type(ours).__name__} has no counterpart in R")
        return [Difference(f"{path} is a list in R, and one value here.", is_of_form=True)]
    names, own = [*map(spelling, theirs.names)], [spelling(name) for name, _ in items]
    if (
        theirs.keys
        and all(own)
        and (text := _in_labels(theirs.keys, Labels.of_names(own), "names"))
    ):
        return [Difference(f"{path} has {text}.")]
    places: Sequence[int] = range(len(items))
    if all(names) and all(own) and names != own:
        if not set(own) <= set(names) or (len(own) != len(names) and not theirs.is_result):
            return [Difference(f"{path} has other names: {_lacking(theirs.names, own)}.")]
        places = [names.index(name) for name in own]
    elif len(items) != len(names):
        return [Difference(f"{path} has {len(names)} parts in R, and {len(items)} in Python.")]
    return [
        difference._replace(column=None)
        for place, (_, part) in zip(places, items, strict=True)
        for difference in differences(
            theirs.parts[place], part, part_path(path, theirs.names[place], place), rules
        )
    ]


def _lacking(theirs: Sequence[str], ours: Sequence[str]) -> str:
    sides = [("R", theirs, {*map(spelling, ours)}), ("Python", ours, {*map(spelling, theirs)})]
    only = {side: [n for n in names if spelling(n) not in other] for side, names, other in sides}
    said = [f"only {side} has {listing(names)}" for side, names in only.items() if names]
    return ", and ".join(said) or f"R has {listing(theirs, 8)}, and Python {listing(ours, 8)}"


class _Grids:
    """The comparison of one vector, matrix, table or data frame."""

    def __init__(self, theirs: Grid, ours: Any, path: str, rules: Rules) -> None:
        self.theirs, self.path, self.rules = theirs, path, rules
        self.ours = python.layout_of(ours, theirs)
        is_vector = len(self.ours.shape) == 1
        has_labels = is_vector and (isinstance(ours, pd.Index) or not rules.is_paired)
        if rules.rows_of is not None and has_labels:
            self.ours = _positions(self.ours, rules.rows_of)
        may_drop = rules.is_paired or rules.rows_of is not None
        if may_drop and is_vector and theirs.form == "array" and theirs.shape[1:] == (1,):
            self.theirs = replace(theirs, shape=theirs.shape[:1], axes=theirs.axes[:1])

    def differences(self) -> list[Difference]:
        theirs, shape = self.theirs, self.ours.shape
        if len(shape) != len(theirs.shape):
            return [self._other_shape()._replace(is_of_form=True)]
        if theirs.form == "frame" and shape[0] == theirs.shape[0] and (names := self._names(1)):
            return self._in_named_columns(names)
        if shape != theirs.shape:
            return [self._other_shape()._replace(is_of_rows=shape[0] != theirs.shape[0])]
        found = self._in_cells(dict(enumerate(self.ours.pieces(theirs))))
        named = [d for axis in range(len(shape)) for d in self._in_names(axis, not found)]
        return found + named if found and found[0].is_explained else named + found

    def _other_shape(self) -> Difference:
        theirs, ours = (_extent(side.shape) for side in (self.theirs, self.ours))
        return Difference(f"{self.path} has {theirs} in R, and {ours} in Python.")

    def _names(self, axis: int) -> list[str] | None:
        return python.names_along(self.ours.axes[axis], self.theirs.form == "table")

    def _in_named_columns(self, names: list[str]) -> list[Difference]:
        header, pieces = self.theirs.header(), self.ours.pieces(self.theirs)
        wanted, own = [*map(spelling, header)], [*map(spelling, names)]
        if wanted == own:
            return [*self._in_cells(dict(enumerate(pieces))), *self._in_names(0, False)]
        shared = {place: pieces[own.index(n)] for place, n in enumerate(wanted) if n in own}
        absent = next((name for name in header if spelling(name) not in own), None)
        what = "its columns in another order" if sorted(wanted) == sorted(own) else "other columns"
        text = f"{self.path} has {what}: {_lacking(header, names)}."
        return [Difference(text, absent, is_explained=True), *self._in_cells(shared)]

    def _in_names(self, axis: int, cells_agree: bool) -> Iterator[Difference]:
        theirs, names, what = self.theirs.axes[axis], self._names(axis), "names"
        if axis == 0 and self.theirs.has_row_names:
            rows = self.ours.axes[0] if self.rules.row_names else None
            names, what = None if rows is None else [*map(row_name, rows)], "row names"
        elif len(self.theirs.shape) > 1:
            what = (
                f"{['row', 'column'][axis]} names" if axis < 2 else f"names in dimension {axis + 1}"
            )
        if theirs and names and (text := _in_labels(theirs, Labels.of_names(names), what)):
            advice = " The values agree; .to_numpy() leaves the names out." * cells_agree
            yield Difference(f"{self.path} has {text}.{advice}", is_explained=True)

    def _in_cells(self, pieces: dict[int, Any]) -> list[Difference]:
        columns = {
            place: python.column_like(values, self.theirs.columns[place])
            for place, values in pieces.items()
        }
        found = [d for place, own in columns.items() for d in self._in_column(place, own)]
        unexplained = [d for d in found if not d.is_explained and not d.is_of_form]
        if unexplained and self._is_reordered(list(columns.values())):
            return [d._replace(text=f"{d.text}\n{_ROW_ORDER}", is_explained=True) for d in found]
        return found

    def _is_reordered(self, columns: list[Column]) -> bool:
        theirs, ours = (
            self.theirs.rough or rough_digests(self.theirs.columns),
            rough_digests(columns),
        )
        return theirs.in_any_order == ours.in_any_order and theirs.in_order != ours.in_order

    def _in_column(self, place: int, ours: Column) -> Iterator[Difference]:
        theirs, name = self.theirs.columns[place], self._column_name(place)
        subject = self.path + (f", column {name!r}," if name else "")
        column = str(name) if self.theirs.form == "frame" else None
        if (theirs.kind == "numbers") != (ours.kind == "numbers"):
            kinds = f"{_KINDS[theirs.kind]} in R, and {_KINDS[ours.kind]} in Python"
            yield Difference(f"{subject} holds {kinds}.", column, is_of_form=True)
            return
        if theirs.levels and ours.levels and (text := _in_labels(theirs.levels, ours.levels)):
            yield Difference(f"{subject} has {text}.", column, is_explained=True)
        wrong = self._misses(place, ours.cells)
        if wrong is None:
            return
        text = f"{subject} differs from R{self._where(place, wrong, ours.cells)}"
        is_shifted = ours.kind == "numbers" and any(
            self._misses(place, np.asarray(ours.cells) + step) is None for step in (1, -1)
        )
        yield Difference(text + f"\n{_OFF_BY_ONE}" * is_shifted, column, is_explained=is_shifted)

    def _column_name(self, place: int) -> str | int | None:
        if self.theirs.form == "frame":
            return self.theirs.header()[place]
        if len(self.theirs.columns) == 1:
            return None
        return (self._names(1) or range(1, self.ours.shape[1] + 1))[place]

    def _misses(self, place: int, ours: Any) -> list[int] | None:
        """None if all cells agree, and else those that do not, as far as sums tell."""
        theirs, name = self.theirs.columns[place].cells, f"{self.path} {place}"
        if isinstance(ours, list):
            if isinstance(theirs, Sums):
                return None if label_sums(name, ours) == theirs else []
            return [
                n for n, (r, own) in enumerate(zip(theirs, ours, strict=True)) if r != own
            ] or None
        if isinstance(theirs, Sums):
            tolerance = self.rules.tolerance(bool(theirs.whole) and _are_whole(ours))
            return None if numbers_fit(name, theirs, ours, tolerance) else []
        tolerance = self.rules.tolerance(_are_whole(theirs) and _are_whole(ours))
        return tolerance.misses(np.asarray(theirs), ours) or None

    def _where(self, place: int, wrong: list[int], ours: Any) -> str:
        theirs, count = self.theirs.columns[place].cells, len(ours)
        if not wrong:
            if count == 1:
                return f". Python has {_shown(ours[0])}."
            return f" in at least one of {count:,} values. {_ONLY_SUMS}"
        values = f":\n  R       {_shown(theirs[wrong[0]])}\n  Python  {_shown(ours[wrong[0]])}"
        if math.prod(self.ours.shape) == 1:
            return values
        shape = self.ours.shape if count > self.ours.shape[0] else self.ours.shape[:1]
        row, *others = (int(n) + 1 for n in np.unravel_index(wrong[0], shape, order="F"))
        cell = f"row {row}"
        if not self.ours.axes[0].equals(pd.RangeIndex(shape[0])):
            cell += f" (labelled {self.ours.axes[0][row - 1 : row].tolist()[0]!r})"
        if others:
            cell += f", {'column' if len(others) == 1 else 'at'} {', '.join(map(str, others))}"
        return f" in {len(wrong):,} of {count:,} values, first in {cell}{values}"


def _positions(labels: Layout, index: pd.Index) -> Layout:
    places = index.get_indexer(pd.Index(labels.content))
    if (places < 0).any():
        strangers = listing(np.asarray(labels.content)[places < 0])
        raise IncomparableError(f"rows_of has no row labelled {strangers}")
    return Layout(places + 1, labels.axes)


def _in_labels(theirs: Labels, ours: Labels, what: str = "levels") -> str | None:
    if theirs.in_order == ours.in_order:
        return None
    own, is_reordered = ours.texts or [], theirs.in_any_order == ours.in_any_order
    finding = f"its {what} in another order" if is_reordered else f"other {what}"
    if what == "levels" and is_reordered:
        finding = "another level order"
    if theirs.texts is None:
        return f"{finding} than R: Python has {listing(own, 8)}"
    return f"{finding}: {_lacking(theirs.texts, own)}"


def _are_whole(numbers: Any) -> bool:
    finite = numbers[np.isfinite(numbers)]
    # All doubles from 2^53 on are whole, whether they count anything or not.
    return bool((finite == np.rint(finite)).all() and np.abs(finite).max(initial=0) <= 2**53)


def _extent(shape: tuple[int, ...]) -> str:
    if len(shape) == 2:
        return " and ".join(
            f"{count:,} {word}{'s' * (count != 1)}"
            for count, word in zip(shape, ("row", "column"), strict=True)
        )
    return f"{' x '.join(f'{count:,}' for count in shape)} value{'s' * (shape != (1,))}"


def _shown(cell: Any) -> str:
    if cell is None or cell != cell:
        return "NA"
    if isinstance(cell, str):
        return repr(cell[:_LONGEST_CELL]) + "..." * (len(cell) > _LONGEST_CELL)
    return repr(float(cell)).removesuffix(".0")
