"""What every regression keeps: how rows become columns, which rows it used, how it was chosen."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd

from rparity._core.errors import DataError
from rparity._core.formula.design import Design
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import ModelFrame, numbers_by_row, total_offset
from rparity._core.formula.replay import Replay
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Expression
from rparity._core.formula.terms import Terms
from rparity._core.regression.fitting.packed import PackedMatrix
from rparity._core.values.arrays import Bools, Floats
from rparity._core.values.vector import Vector

ByRow = TypeVar("ByRow", pd.Series, pd.DataFrame)


class NewRows(NamedTuple):
    """New data as numbers. A missing input makes its cells NaN."""

    packed: PackedMatrix
    offset: Floats | None
    index: pd.Index
    scope: Scope

    @property
    def x(self) -> Floats:
        """The model matrix, built anew."""
        return self.packed.dense()


@dataclass(frozen=True, eq=False)
class Inputs:
    """The formula of a fit, and all that it takes to build the same columns from new data."""

    terms: Terms
    replay: Replay
    design: Design  # may cover fewer terms than `terms`, as where strata give no columns
    response: str  # R's label for it
    rows: int  # how many the fit used
    omitted: int  # how many `na_action` removed
    offset: Expression | None = None  # the argument of that name, if it was an expression
    offset_was_array: bool = False

    @classmethod
    def of(cls, request: Request, frame: ModelFrame, design: Design) -> Self:
        """Those of a fit to this frame."""
        offset = request.by_row.get("offset")
        return cls(
            terms=frame.terms,
            replay=frame.replay,
            design=design,
            response=frame.response_label,
            rows=len(frame),
            omitted=int(np.count_nonzero(frame.omitted)),
            offset=None if isinstance(offset, Vector) else offset,
            offset_was_array=isinstance(offset, Vector),
        )

    @property
    def has_offset(self) -> bool:
        """Whether the formula or the call has one."""
        return bool(self.terms.offsets) or self.offset is not None or self.offset_was_array

    @property
    def response_type(self) -> Vector:
        """The response without its rows: its kind and levels."""
        return self.replay.recipes[self.response].template

    def missingness_note(self) -> str:
        """R's `naprint`, which is empty if no row was removed."""
        count = self.omitted
        return f"{count} observation{'s' * (count > 1)} deleted due to missingness" if count else ""

    def on(self, newdata: Any, *, with_offset: bool = True, known: Any = None) -> NewRows:
        """The model matrix of `newdata`. `known` is the fit's offset, if that was an array."""
        labels = dict.fromkeys(part.label for parts in self.design.parts for part in parts)
        offset_labels = self.terms.offsets if with_offset else ()
        new = self.replay.on(newdata, [*labels, *offset_labels])
        offsets = [new.variables[label] for label in offset_labels]
        if with_offset and self.offset_was_array:
            if not isinstance(known, Vector) or len(known) != len(new.index):
                raise DataError(
                    "The fit's offset was an array, so it is unknown for newdata. "
                    "Name its column instead, as in offset='log(exposure)'."
                )
            offsets.append(known)
        elif with_offset and self.offset is not None:
            offsets.append(numbers_by_row("offset", self.offset, new.scope))
        x = PackedMatrix.of_design(self.design, new.variables, len(new.index))
        return NewRows(x, total_offset(offsets), new.index, new.scope)


@dataclass(frozen=True, eq=False)
class Selection:
    """The way by which a stepwise search came to a model."""

    path: pd.DataFrame
    heading: str = ""  # stepAIC's path has one


@dataclass(frozen=True, eq=False, kw_only=True)
class Parameters:
    """The base of a regression's `_parameters`."""

    inputs: Inputs
    selection: Selection | None = None


@dataclass(frozen=True, eq=False)
class UsedRows:
    """Which rows a fit used. A regression's `_observed` has them as `rows`."""

    chosen: pd.Index  # the labels of those that `subset` chose
    omitted: Bools  # for each of these, whether `na_action` removed it
    pads: bool  # whether that was na.exclude

    @classmethod
    def of(cls, frame: ModelFrame) -> Self:
        """Those of a model frame."""
        return cls(frame.chosen_index, frame.omitted, frame.na_action == "na.exclude")

    @property
    def index(self) -> pd.Index:
        """The labels of the rows used."""
        return self.chosen[~self.omitted] if self.omitted.any() else self.chosen

    def series(self, values: Any) -> pd.Series:
        """A copy of one value for each row used, under its label."""
        return pd.Series(values, self.index, copy=True)

    def padded(self, values: ByRow) -> ByRow:
        """Values of the rows used; under na.exclude, with NA for the rows removed."""
        if not self.pads or not self.omitted.any():
            return values
        by_position = values.set_axis(np.flatnonzero(~self.omitted))
        return by_position.reindex(range(len(self.omitted))).set_axis(self.chosen)

    def omitted_rows(self) -> pd.Series | None:
        """R's component `na.action`: the removed rows' numbers, by their labels."""
        numbers = np.flatnonzero(self.omitted)
        return pd.Series(numbers + 1, self.chosen[numbers]) if len(numbers) else None
