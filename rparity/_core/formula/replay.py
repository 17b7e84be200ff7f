"""The training variables, computed again on new data."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, RQuirkWarning, listing, warn
from rparity._core.formula.bases import Constants
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.syntax import Expression, FunctionCall, Name, names_in, walk
from rparity._core.values.frames import column, spread_matrix, table_and_matrices
from rparity._core.values.times import MOMENTS, as_moments
from rparity._core.values.vector import Vector

ANY_TEXT = Vector("character", np.empty(0, np.int32))  # the type of a column of text
# The functions that take a factor for its codes.
READING_CODES = ("as.numeric", "as.double", "as.integer", "unclass", "cbind", "ifelse")

_NUMERIC = {"integer", "double"}


class Recipe(NamedTuple):
    """How one variable was made."""

    expression: Expression
    constants: Constants
    template: Vector  # the training values' type and levels, without the rows


class NewFrame(NamedTuple):
    """Variables of new data, by label. No row is dropped."""

    variables: dict[str, Vector]
    index: pd.Index
    scope: Scope  # for arguments such as `offset`, which are evaluated on the new data too


@dataclass(frozen=True, eq=False)
class Replay:
    """All that is needed to prepare new data as the training data were."""

    recipes: dict[str, Recipe]
    env: dict[str, Vector]
    by_row: tuple[str, ...] = ()  # the names in `env` that hold a value for each training row
    removed: tuple[str, ...] = ()  # the variables that the formula only removes, as in `. - Id`
    untyped: tuple[str, ...] = ()  # those whose type R did not record, which are taken as they come
    # The type of each column that a recipe reads, without rows. Text has no levels here.
    columns: dict[str, Vector] = field(default_factory=dict)
    time_units: dict[str, str] = field(default_factory=dict)  # see `Scope`
    # Columns of a type that R did not record, but so large that dates in them must be times.
    in_seconds: tuple[str, ...] = ()

    def name(self, label: str) -> str:
        """The label of a variable or response without the back-ticks of a bare name."""
        expression = self.recipes[label].expression
        return expression.name if isinstance(expression, Name) else label

    def for_saving(self, with_rows: bool) -> Self:
        """Without rows, less the values by row and the levels of removed variables."""
        if with_rows:
            return self
        blank = Vector("logical", np.empty(0))
        recipes = {label: self.recipes[label]._replace(template=blank) for label in self.removed}
        env = {name: value for name, value in self.env.items() if name not in self.by_row}
        return replace(self, recipes=self.recipes | recipes, env=env, columns=self._needed_types())

    def _needed_types(self) -> dict[str, Vector]:
        """Those of `columns` that new data need, with no levels that could be identifiers."""
        kept = [recipe for label, recipe in self.recipes.items() if label not in self.removed]
        bare = {e.name: template for e, _, template in kept if isinstance(e, Name)}
        calls = (
            p for recipe in kept for p in walk(recipe.expression) if isinstance(p, FunctionCall)
        )
        coded = {
            name for call in calls if call.function in READING_CODES for name in names_in(call)
        }
        read = {name for recipe in kept for name in names_in(recipe.expression)}
        return {
            name: bare.get(name, ANY_TEXT) if type.kind == "factor" and name not in coded else type
            for name, type in self.columns.items()
            if name in read
        }

    def scope(self, newdata: Any) -> Scope:
        """Where expressions find the columns of new data, in the types that they had in the fit."""
        data, matrices = table_and_matrices(newdata, "newdata")
        for name, template in self.columns.items():
            if template.is_matrix and (spread := spread_matrix(data, name, template)):
                matrices[name] = spread
            if name in matrices and _are_shuffled(matrices[name].columns, template.columns):
                warn(
                    f"As in R, the columns of {name} go by position, though newdata has them in "
                    f"another order than the fit's, {listing(template.columns)}.",
                    RQuirkWarning,
                )
        env = self.env | matrices
        scope = Scope(data, env, "newdata", fitted=self.columns, time_units={**self.time_units})
        for name in self.in_seconds:
            if name in data and (vector := column(data, name)).kind == "date":
                scope.read[name] = as_moments(vector, "datetime")
        return scope

    def on(self, newdata: Any, labels: Iterable[str]) -> NewFrame:
        """These variables, with the training types, and with levels matched by label."""
        scope = self.scope(newdata)
        variables = {}
        for label in labels:
            expression, constants, template = self.recipes[label]
            vector = scope.column(without_coding(expression), constants or None)
            is_as_it_comes = label in self.untyped and not vector.is_coded
            variables[label] = vector if is_as_it_comes else _conformed(vector, template, label)
        return NewFrame(variables, scope.data.index, scope)


def _are_shuffled(names: tuple[str, ...], fitted: tuple[str, ...]) -> bool:
    return names != fitted and sorted(names) == sorted(fitted)


def without_coding(variable: Expression) -> Expression:
    """A factor without `relevel` or `C` around it, which fail on rows that lack some level."""
    while isinstance(variable, FunctionCall) and variable.function in ("relevel", "C"):
        if not variable.arguments or variable.arguments[0].name not in (None, "x", "object"):
            break
        variable = variable.arguments[0].value
    return variable


def _conformed(vector: Vector, template: Vector, label: str) -> Vector:
    if template.is_coded and not vector.is_matrix:
        return _with_training_levels(vector, template, label)
    if vector.kind in MOMENTS and template.kind in MOMENTS:
        return as_moments(vector, template.kind)
    same_type = vector.kind == template.kind or {vector.kind, template.kind} == _NUMERIC
    if same_type and vector.values.shape[1:] == template.values.shape[1:]:
        return vector
    if not template.is_matrix and not vector.is_matrix and vector.missing().all():
        return Vector(template.kind, np.full(len(vector), np.nan))
    if template.values.shape[1:] == (1,) and vector.kind in _NUMERIC:
        return replace(template, values=vector.values[:, None])
    raise DataError(f"{label} was {_type(template)} in the fit, but is {_type(vector)} in newdata.")


def _type(vector: Vector) -> str:
    return f"a matrix of {vector.values.shape[1]} columns" if vector.is_matrix else vector.kind


def _with_training_levels(vector: Vector, template: Vector, label: str) -> Vector:
    labelled = vector if vector.is_coded else vector.as_factor()
    codes = labelled.with_levels(template.levels).values
    if labelled.levels != template.levels:
        unseen = labelled.take(codes < 0).without_unused_levels().levels
        if unseen:
            raise DataError(
                f"factor {label} has new level{'s' * (len(unseen) > 1)} {listing(unseen)} in "
                f"newdata; the fit knows {listing(template.levels, 10)}."
            )
    if (na_level := template.na_level) is not None:
        codes = np.where(codes < 0, np.int32(na_level), codes)
    return Vector(template.kind, codes, template.levels, categories=template.categories)
