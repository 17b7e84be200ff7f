"""The training variables, computed again on new data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, listing
from rparity._core.formula.bases import Constants
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.operators import converted_moments
from rparity._core.formula.syntax import Expression, Name
from rparity._core.values.frames import as_data_frame
from rparity._core.values.vector import Vector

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
        return replace(self, recipes=self.recipes | recipes, env=env)

    def on(self, newdata: Any, labels: Iterable[str]) -> NewFrame:
        """These variables, with the training types, and with levels matched by label."""
        scope = Scope(as_data_frame(newdata, "newdata"), self.env, "newdata")
        variables = {}
        for label in labels:
            expression, constants, template = self.recipes[label]
            vector = scope.column(expression, constants)
            is_as_it_comes = label in self.untyped and not vector.is_coded
            variables[label] = vector if is_as_it_comes else _conformed(vector, template, label)
        return NewFrame(variables, scope.data.index, scope)


def _conformed(vector: Vector, template: Vector, label: str) -> Vector:
    if template.is_coded and not vector.is_matrix:
        return _with_training_levels(vector, template, label)
    if {vector.kind, template.kind} == {"date", "datetime"}:
        return converted_moments(vector)
    same_type = vector.kind == template.kind or {vector.kind, template.kind} == _NUMERIC
    if same_type and vector.values.shape[1:] == template.values.shape[1:]:
        return vector
    if not template.is_matrix and not vector.is_matrix and vector.missing().all():
        return Vector(template.kind, np.full(len(vector), np.nan))
    raise DataError(f"{label} was {template.kind} in the fit, but is {vector.kind} in newdata.")


def _with_training_levels(vector: Vector, template: Vector, label: str) -> Vector:
    labelled = vector if vector.is_coded else vector.as_factor()
    matched = labelled.with_levels(template.levels, template.kind)
    unseen = labelled.take(matched.missing()).without_unused_levels().levels
    if unseen:
        raise DataError(
            f"factor {label} has new level{'s' * (len(unseen) > 1)} {listing(unseen)} in newdata; "
            f"the fit knows {listing(template.levels, 10)}."
        )
    return Vector(template.kind, matched.values, template.levels, categories=template.categories)
