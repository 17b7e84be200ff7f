"""From a model frame, or new data, to the cases that Weka is given."""

import contextlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, FormulaError, RParityError, RQuirkWarning, listing, warn
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.replay import Replay
from rparity._core.formula.request import Request
from rparity._core.formula.rows import chosen_rows, incomplete_rows
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.frames import as_data_frame
from rparity._core.values.vector import SECONDS_PER_DAY, Vector
from rparity.rweka._kernels.tree import NUMERIC, Cases

# Weka holds a moment in milliseconds since 1970.
MILLISECONDS = {"date": 1000.0 * SECONDS_PER_DAY, "datetime": 1000.0}


class Column(NamedTuple):
    """A predictor."""

    label: str  # as R code
    name: str  # as it is printed
    kind: str
    levels: tuple[str, ...] | None  # None if it is numeric


class NewRows(NamedTuple):
    """New data, of which no row is dropped."""

    values: Floats
    index: pd.Index
    variables: dict[str, Vector]  # all that the formula names on its right, as they come
    scope: Scope


@dataclass(frozen=True, eq=False)
class Inputs:
    """The predictors and classes of a fit, and how to find them in other data."""

    columns: list[Column]
    response_label: str
    response: Vector  # the levels, without rows
    replay: Replay
    request: Request
    na_action: str

    @classmethod
    def of(cls, frame: ModelFrame, request: Request, function: str) -> tuple[Self, Cases]:
        """Check that `function` can fit this frame."""
        _check_terms(frame, function)
        response = _classes(frame.response, frame.response_label, function)
        vectors = {label: _predictor(frame.variables[label], label) for label in frame.terms.inputs}
        columns = [
            Column(label, frame.name(label), v.kind, v.levels if v.is_coded else None)
            for label, v in vectors.items()
        ]
        template = response.take(frame.rows[:0])
        inputs = cls(
            columns, frame.response_label, template, frame.replay, request, frame.na_action
        )
        levels = [NUMERIC if c.levels is None else len(c.levels) for c in columns]
        cases = Cases(
            values=np.stack([_weka_values(vector) for vector in vectors.values()]),
            levels=np.array(levels, dtype=np.int64),
            classes=response.values.astype(np.int32),
            class_count=len(response.levels),
        )
        return inputs, cases

    def read(self, newdata: Any, needed: Collection[int]) -> NewRows:
        """The values of the `needed` columns. The others get NaN or 0, whatever their levels."""
        data = as_data_frame(newdata, "newdata")
        scope = Scope(data, self.replay.env, "newdata")
        variables = {column.label: self._evaluated(column.label, scope) for column in self.columns}
        for label in self.replay.recipes.keys() - {self.response_label, *variables}:
            # A removed variable matters only by its missing values, so it may be anything.
            with contextlib.suppress(RParityError):
                variables[label] = self._evaluated(label, scope)
        typed = self.replay.on(data, [self.columns[place].label for place in needed]).variables
        values = np.empty((len(self.columns), len(data)))
        for place, column in enumerate(self.columns):
            if column.label in typed:
                values[place] = _weka_values(_with_levels(typed[column.label], column))
            else:
                values[place] = np.where(variables[column.label].missing(), np.nan, 0)
        return NewRows(values, data.index, variables, scope)

    def complete(self, new: NewRows, response: Vector | None = None) -> Bools:
        """For each row, whether the fit's `na_action` keeps it."""
        responses = {} if response is None else {self.response_label: response}
        return ~incomplete_rows(self.na_action, responses, new.variables, new.index)

    def rows_to_evaluate(self, new: NewRows) -> tuple[Ints, Ints]:
        """The rows that the fit's `subset` and `na_action` keep, and their classes."""
        response = self._evaluated(self.response_label, new.scope)
        if response.is_matrix:
            raise DataError(f"{self.response_label} must be one column of classes in newdata.")
        rows = self._subset(new)
        rows = rows[self.complete(new, response)[rows]]
        return rows, self._matched(response.take(rows).as_factor().without_unused_levels())

    def _evaluated(self, label: str, scope: Scope) -> Vector:
        expression, constants, _ = self.replay.recipes[label]
        return scope.column(expression, constants)

    def _subset(self, new: NewRows) -> Ints:
        subset, count = self.request.by_row.get("subset"), len(new.index)
        if subset is None:
            return np.arange(count)
        condition = subset if isinstance(subset, Vector) else new.scope.evaluate(subset)
        if condition.kind == "logical":
            rows = np.flatnonzero(np.resize(condition.values, count) == 1)
        else:
            rows = chosen_rows(condition, max(count, len(self.request.data)))[0]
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


def labels_where(columns: Iterable[Column], applies: Any) -> list[str]:
    """The labels of the columns for which `applies` is true, for a message."""
    return [column.label for column, chosen in zip(columns, applies, strict=True) if chosen]


def _check_terms(frame: ModelFrame, function: str) -> None:
    if not frame.terms.terms:
        raise FormulaError(f"{function}() needs at least one predictor on the right of ~.")
    for term in frame.terms.terms:
        if len(term) > 1:
            raise FormulaError(
                f"{function}() takes no interaction such as {':'.join(term)}; a tree finds them "
                "by itself. Join the predictors with +."
            )


def _classes(response: Vector, label: str, function: str) -> Vector:
    if response.kind == "logical":
        truths = pd.Index(np.unique(response.values[~response.missing()]).astype(bool))
        response = replace(response.as_factor(), categories=truths)
    if not response.is_coded:
        what = "numeric" if response.kind in ("integer", "double") else f"of type {response.kind}"
        raise DataError(
            f"{function}() predicts classes, but the response {label} is {what}. Write "
            f"factor({label}) if its values are classes, or use rpart for a regression tree."
        )
    if response.missing().all():
        raise DataError(f"The response {label} is missing in every row.")
    if len(response.levels) < 2:
        raise DataError(
            f"{function}() needs at least two classes, but the response {label} has only "
            f"{listing(response.levels)}."
        )
    return response


def _predictor(vector: Vector, label: str) -> Vector:
    if vector.is_matrix and vector.values.shape[1] != 1:
        raise FormulaError(f"{label} has several columns, but each predictor must have one.")
    return vector.as_factor() if vector.kind == "logical" else vector


def _with_levels(vector: Vector, column: Column) -> Vector:
    if vector.kind != "logical" or column.levels is None:
        return vector
    return vector.as_factor().with_levels(column.levels)


def _weka_values(vector: Vector) -> Floats:
    if vector.is_coded:
        return vector.numbers() - 1
    if vector.kind in MILLISECONDS:
        # A moment reaches Weka as text, in whole days or seconds.
        return np.floor(vector.values) * MILLISECONDS[vector.kind]
    return vector.values.ravel()
