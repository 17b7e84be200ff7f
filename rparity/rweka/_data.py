"""From a model frame, or new data, to the cases that Weka is given."""

import contextlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, RParityError, RQuirkWarning, listing, warn
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.predictors import (
    Predictor,
    check_classes,
    main_effects,
    predictors_of,
    read_predictors,
)
from rparity._core.formula.replay import Replay
from rparity._core.formula.request import Request
from rparity._core.formula.rows import chosen_rows, incomplete_rows
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.vector import SECONDS_PER_DAY, Vector
from rparity.rweka._kernels.tree import NUMERIC, Cases

# Weka holds a moment in milliseconds since 1970.
MILLISECONDS = {"date": 1000.0 * SECONDS_PER_DAY, "datetime": 1000.0}


class NewRows(NamedTuple):
    """New data, of which no row is dropped."""

    values: Floats
    index: pd.Index
    variables: dict[str, Vector]  # all that the formula names on its right, as they come
    scope: Scope


@dataclass(frozen=True, eq=False)
class Reader:
    """The predictors and classes of a fit, and how to find them in other data."""

    columns: tuple[Predictor, ...]
    response_label: str
    response: Vector  # the levels, without rows
    replay: Replay
    na_action: str

    @classmethod
    def of(cls, frame: ModelFrame, function: str) -> tuple[Self, Cases]:
        """Check that `function` can fit this frame."""
        main_effects(frame.terms, function)
        response = _classes(frame.response, frame.response_label, function)
        found = predictors_of(frame.replay, frame.terms.inputs)
        columns = tuple(_with_levels(column, frame.variables[column.label]) for column in found)
        template = response.take(frame.rows[:0])
        inputs = cls(columns, frame.response_label, template, frame.replay, frame.na_action)
        cases = Cases(
            values=np.stack([_weka_values(column, frame.variables) for column in columns]),
            levels=inputs.level_counts,
            classes=response.values.astype(np.int32),
            class_count=len(response.levels),
        )
        return inputs, cases

    @property
    def level_counts(self) -> Ints:
        """For each column, its number of levels or NUMERIC."""
        counts = [NUMERIC if c.levels is None else len(c.levels) for c in self.columns]
        return np.array(counts, dtype=np.int64)

    def read(self, newdata: Any, needed: Collection[int]) -> NewRows:
        """The values of the `needed` columns. The others get NaN or 0, whatever their levels."""
        scope = self.replay.scope(newdata)
        data = scope.data
        variables = {column.label: self._evaluated(column.label, scope) for column in self.columns}
        for label in self.replay.recipes.keys() - {self.response_label, *variables}:
            # A removed variable matters only by its missing values, so it may be anything.
            with contextlib.suppress(RParityError):
                variables[label] = self._evaluated(label, scope)
        typed = read_predictors(self.replay, self.columns, newdata, needed)[0]
        values = np.empty((len(self.columns), len(data)))
        for place, column in enumerate(self.columns):
            if column.label in typed:
                values[place] = _weka_values(column, typed)
            else:
                values[place] = np.where(variables[column.label].missing(), np.nan, 0)
        return NewRows(values, data.index, variables, scope)

    def complete(self, new: NewRows, response: Vector | None = None) -> Bools:
        """For each row, whether the fit's `na_action` keeps it."""
        responses = {} if response is None else {self.response_label: response}
        return ~incomplete_rows(self.na_action, responses, new.variables, new.index)

    def rows_to_evaluate(self, new: NewRows, request: Request) -> tuple[Ints, Ints]:
        """The rows that the fit's `subset` and `na_action` keep, and their classes."""
        response = self._evaluated(self.response_label, new.scope)
        if response.is_matrix:
            raise DataError(f"{self.response_label} must be one column of classes in newdata.")
        rows = self._subset(new, request)
        rows = rows[self.complete(new, response)[rows]]
        return rows, self._matched(response.take(rows).as_factor().without_unused_levels())

    def _evaluated(self, label: str, scope: Scope) -> Vector:
        expression, constants, _ = self.replay.recipes[label]
        return scope.column(expression, constants)

    def _subset(self, new: NewRows, request: Request) -> Ints:
        subset, count = request.by_row.get("subset"), len(new.index)
        if subset is None:
            return np.arange(count)
        condition = subset if isinstance(subset, Vector) else new.scope.evaluate(subset)
        if condition.kind == "logical":
            rows = np.flatnonzero(np.resize(condition.values, count) == 1)
        else:
            rows = chosen_rows(condition, max(count, len(request.data)))[0]
            rows = rows[rows < count]
        if not np.array_equal(np.sort(rows), np.arange(count)):
            warn(
                f"As in R, the fit's subset applies to newdata too: it chose {len(rows):,} of its "
                f"{count:,} rows. To evaluate them all, fit on the chosen rows without subset.",
                RQuirkWarning,
            )
        return rows

    def _matched(self, response: Vector) -> Ints:
        known = self.response.levels
        if foreign := [level for level in response.levels if level not in known]:
            problem = f"{self.response_label} has {listing(foreign)} in newdata"
            if set(known) <= set(response.levels) or len(foreign) == len(response.levels):
                raise DataError(f"{problem}, but the fit knows only {listing(known, 10)}.")
            warn(f"{problem}. As in R, rows of such new classes are ignored.", RQuirkWarning)
        return response.with_levels(known).values


def without_unused_levels(cases: Cases) -> Cases:
    """The cases with the levels of each predictor numbered afresh, as by R's `droplevels`."""
    values, levels = cases.values.copy(), cases.levels.copy()
    for column in np.flatnonzero(levels != NUMERIC):
        known = ~np.isnan(values[column])
        used, values[column, known] = np.unique(values[column, known], return_inverse=True)
        levels[column] = len(used)
    return cases._replace(values=values, levels=levels)


def labels_where(columns: Iterable[Predictor], applies: Any) -> list[str]:
    """The labels of the columns for which `applies` is true, for a message."""
    return [column.label for column, chosen in zip(columns, applies, strict=True) if chosen]


def _classes(response: Vector, label: str, function: str) -> Vector:
    response = response.as_factor() if response.kind == "logical" else response
    if not response.is_coded:
        what = "numeric" if response.kind in ("integer", "double") else f"of type {response.kind}"
        raise DataError(
            f"{function}() predicts classes, but the response {label} is {what}. Write "
            f"factor({label}) if its values are classes, or use rpart for a regression tree."
        )
    check_classes(label, response)
    if response.missing().all():
        raise DataError(f"The response {label} is missing in every row.")
    if len(response.levels) < 2:
        raise DataError(
            f"{function}() needs at least two classes, but the response {label} has only "
            f"{listing(response.levels)}."
        )
    return response


def _with_levels(column: Predictor, vector: Vector) -> Predictor:
    """To Weka a logical is a factor, of the values that occur."""
    return column._replace(levels=vector.as_factor().levels) if column.kind == "logical" else column


def in_milliseconds(moments: Floats, kind: str) -> Floats:
    """A date or time reaches Weka as text, in whole days or seconds."""
    return np.floor(moments) * MILLISECONDS[kind]


def _weka_values(column: Predictor, variables: Mapping[str, Vector]) -> Floats:
    values = column.doubles(variables)
    return in_milliseconds(values, column.kind) if column.kind in MILLISECONDS else values
