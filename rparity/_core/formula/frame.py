"""R's model frame: the variables of a formula, on the rows that a fit uses."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, FormulaError, RQuirkWarning, warn
from rparity._core.formula.bases import Constants
from rparity._core.formula.deparse import deparse
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.replay import ANY_TEXT, Recipe, Replay
from rparity._core.formula.request import Request, RowValues
from rparity._core.formula.rows import chosen_rows, incomplete_rows
from rparity._core.formula.syntax import Chain, Expression, Name
from rparity._core.formula.terms import Terms, expand_terms
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.frames import row_label
from rparity._core.values.vector import Kind, Vector

ByRow = TypeVar("ByRow", pd.Series, pd.DataFrame)


@dataclass(frozen=True, eq=False)
class ModelFrame:
    """Variables by R's label. A character vector has the sorted levels of the rows kept."""

    terms: Terms
    responses: dict[str, Vector]
    variables: dict[str, Vector]  # every variable on the right, in the order of `terms.variables`
    weights: Floats | None
    offset: Floats | None  # the sum of the offset terms and the `offset` argument
    index: pd.Index  # the labels of the rows kept
    rows: Ints  # their positions in the data
    na_action: str
    omitted: Bools  # for each row that `subset` chose, whether `na_action` removed it
    chosen_index: pd.Index  # the labels of those rows
    made_factors: tuple[str, ...]  # the columns that `as_factors` converted
    replay: Replay

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def response(self) -> Vector:
        """The first, and usually only, response."""
        return next(iter(self.responses.values()))

    @property
    def response_label(self) -> str:
        """R's label for it."""
        return next(iter(self.responses))

    def name(self, label: str) -> str:
        """The label of a variable or response without the back-ticks of a bare name."""
        return self.replay.name(label)

    def warn_if_response_is_a_term(self) -> None:
        """Give R's warning, for the engines that go by terms and so drop that one."""
        if self.terms.repeats_response:
            warn(f"the response {self.response_label} appeared on the right and was dropped")

    def missingness_note(self) -> str:
        """R's `naprint`, which is empty if no row was removed."""
        count = int(self.omitted.sum())
        return f"{count} observation{'s' * (count > 1)} deleted due to missingness" if count else ""

    def omitted_rows(self) -> pd.Series | None:
        """R's `na.action` component: the removed rows' numbers, by their labels."""
        numbers = np.flatnonzero(self.omitted)
        return pd.Series(numbers + 1, self.chosen_index[numbers]) if len(numbers) else None

    def padded(self, values: ByRow) -> ByRow:
        """Values of the rows kept; under na.exclude, with NA for the rows removed."""
        if self.na_action != "na.exclude" or not self.omitted.any():
            return values
        by_position = values.set_axis(np.flatnonzero(~self.omitted))
        return by_position.reindex(range(len(self.omitted))).set_axis(self.chosen_index)


def build_frame(
    request: Request,
    default_na_action: str = "na.omit",
    *,
    drop_unused_levels: bool = False,
    as_factors: Collection[Kind] = (),
    several_responses: bool = False,
    refuse_other_event_codes: bool = False,
    needs_response: bool = True,
    computed: Mapping[str, Vector] | None = None,
) -> ModelFrame:
    """Evaluate every variable on all rows, then apply `subset` and `na_action`.

    `as_factors` names the kinds that R's engine refuses and rparity takes as `factor(x)`.
    With `several_responses`, `y1 + y2` on the left is two responses and not their sum.
    `computed` has, by label, variables that need no evaluation.
    """
    terms = expand_terms(request.formula, request.data.columns.tolist())
    _warn_of_random_effects(terms)
    left = _responses(request.formula.response, several_responses, needs_response)
    expressions = {**left, **terms.variables}
    scope = Scope(request.data, request.env, request.data_name, refuse_other_event_codes)
    constants: dict[str, Constants] = {label: {} for label in expressions}
    columns = {
        label: (computed or {}).get(label) or scope.column(part, constants[label])
        for label, part in expressions.items()
    }
    sources = {**request.env, **scope.read}
    converted = [label for label, vector in columns.items() if vector.kind in as_factors]
    columns.update({label: columns[label].as_factor() for label in converted})
    for name in ("weights", "offset"):
        if name in request.by_row:
            columns[f"({name})"] = numbers_by_row(name, request.by_row[name], scope)

    na_action = request.na_action or default_na_action
    chosen, omitted = _select(request, scope, na_action, left.keys(), columns)
    rows = chosen[~omitted] if omitted.any() else chosen
    if not len(rows):
        raise DataError(_why_no_rows(columns, len(request.data), len(chosen)))
    keeps_all = "subset" not in request.by_row and rows is chosen
    for label, vector in columns.items():
        kept = vector if keeps_all else vector.take(rows)
        columns[label] = _tidied(label, kept, drop_unused_levels) if kept.is_coded else kept

    index = request.data.index if keeps_all else request.data.index[rows]
    offsets = [columns[label] for label in [*terms.offsets, "(offset)"] if label in columns]
    recipes = {
        label: Recipe(part, constants[label], columns[label].without_rows())
        for label, part in expressions.items()
    }
    by_row = tuple(name for name, value in request.env.items() if len(value) == request.row_count)
    types = {n: _type_of(v) for n, v in sources.items() if n in scope.read or n in by_row}
    wanted = {*left, *terms.inputs, *terms.offsets}
    removed = tuple(label for label in terms.variables if label not in wanted)
    return ModelFrame(
        terms=terms,
        responses={label: columns[label] for label in left},
        variables={label: columns[label] for label in terms.variables},
        weights=_checked_weights(columns["(weights)"], index) if "(weights)" in columns else None,
        offset=total_offset(offsets),
        index=index,
        rows=rows,
        na_action=na_action,
        omitted=omitted,
        chosen_index=index if keeps_all else request.data.index[chosen],
        made_factors=tuple(e.name for e in map(expressions.get, converted) if isinstance(e, Name)),
        replay=Replay(
            recipes, request.env, by_row, removed, columns=types, time_units=scope.time_units
        ),
    )


def numbers_by_row(name: str, value: RowValues, scope: Scope) -> Vector:
    """An argument such as `weights`, evaluated: a number for each row."""
    vector = value if isinstance(value, Vector) else scope.evaluate(value)
    if vector.is_coded or vector.values.size != len(vector):
        raise DataError(f"{name} must be numbers, not {vector.kind} values.")
    if len(vector) != len(scope.data):
        raise DataError(
            f"{name} has {len(vector)} values, but {scope.data_name} has {len(scope.data)} rows."
        )
    return Vector("double", vector.values.ravel())


def total_offset(offsets: list[Vector]) -> Floats | None:
    """The sum of the offsets, if there are any."""
    if any(offset.values.size != len(offset) for offset in offsets):
        raise FormulaError("An offset must be one column of numbers.")
    return np.sum([offset.values.ravel() for offset in offsets], axis=0) if offsets else None


def _responses(left: Expression | None, several: bool, needed: bool) -> dict[str, Expression]:
    if left is None:
        if needed:
            raise FormulaError("The formula needs a response on the left of ~, as in 'y ~ x'.")
        return {}
    if several and isinstance(left, Chain) and all(sign == "+" for sign, _ in left.links):
        return {deparse(part): part for part in [left.first, *(part for _, part in left.links)]}
    return {deparse(left): left}


def _select(
    request: Request,
    scope: Scope,
    na_action: str,
    response_labels: Collection[str],
    columns: dict[str, Vector],
) -> tuple[Ints, Bools]:
    """The rows that `subset` chooses, and which of them `na_action` removes."""
    chosen, index = np.arange(len(request.data)), request.data.index
    undecided = np.zeros(len(chosen), dtype=bool)
    if (subset := request.by_row.get("subset")) is not None:
        condition = subset if isinstance(subset, Vector) else scope.evaluate(subset)
        chosen, undecided = chosen_rows(condition, len(request.data))
        columns = {label: vector.take(chosen) for label, vector in columns.items()}
        index = index[chosen]
    responses = {label: columns[label] for label in response_labels}
    others = {label: vector for label, vector in columns.items() if label not in responses}
    # Where the condition is NA, R makes a row of NA, and then counts it as missing.
    return chosen, incomplete_rows(na_action, responses, others, index) | undecided


def _why_no_rows(columns: dict[str, Vector], in_data: int, chosen: int) -> str:
    if not chosen:
        return "No rows are left after subset." if in_data else "The data have no rows."
    empty = [label for label, vector in columns.items() if vector.missing().all()]
    cause = f"{empty[0]} is missing in every row" if empty else "each has a missing value"
    return f"No rows are left to fit: {cause}."


def _tidied(label: str, vector: Vector, drop_unused_levels: bool) -> Vector:
    if vector.kind == "character":
        return replace(vector.as_factor(), kind="character")
    tidy = vector.without_unused_levels() if drop_unused_levels else vector
    if tidy is not vector and vector.contrast:
        warn(f"contrasts dropped from factor {label} due to missing levels")
    return tidy


def _type_of(column: Vector) -> Vector:
    return ANY_TEXT if column.kind == "character" else column.without_rows()


def _warn_of_random_effects(terms: Terms) -> None:
    for label, variable in terms.variables.items():
        if isinstance(variable, Chain) and variable.links[0][0] == "|":
            warn(
                f"({label}) is no random effect: as in R's lm and glm, | is a logical 'or' here. "
                "Mixed models, as in the package lme4, are not part of rparity.",
                RQuirkWarning,
            )


def _checked_weights(weights: Vector, index: pd.Index) -> Floats:
    faulty = ~(np.isfinite(weights.values) & (weights.values >= 0))
    if faulty.any():
        raise DataError(
            "weights must not be negative, infinite or missing, "
            f"but {row_label(index, faulty)} has {weights.values[faulty][0]:g}."
        )
    return weights.values
