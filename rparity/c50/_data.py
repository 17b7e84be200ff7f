"""From the user's data to the model frame, and from new data to the engine's values."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, FormulaError, RQuirkWarning, listing, warn
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import ModelFrame, build_frame, numbers_by_row
from rparity._core.formula.predictors import check_classes, read_predictors
from rparity._core.formula.replay import Replay
from rparity._core.formula.request import Request
from rparity._core.formula.rows import incomplete_rows
from rparity._core.formula.syntax import Name
from rparity._core.formula.x_and_y import as_table
from rparity._core.values.arrays import Ints
from rparity._core.values.vector import Kind, Vector
from rparity.c50._kernels.tree import Singles
from rparity.c50._training.cases import Schema, encoded

_AS_FACTORS: tuple[Kind] = ("logical",)


def model_frame(request: Request) -> ModelFrame:
    """The frame of a classification, in which every variable is a predictor."""
    frame = build_frame(_with_usable_weights(request), "na.pass", as_factors=_AS_FACTORS)
    label, response = frame.response_label, frame.response
    if not response.is_coded:
        raise DataError(
            f"C5.0 predicts classes, but the response {label} is {response.kind}. Make it a "
            f"factor, as in 'factor({label}) ~ ...', or use rpart or ctree for a regression."
        )
    check_classes(label, response)
    if not frame.variables:
        raise FormulaError("C5.0 needs at least one predictor.")
    if removed := [label for label in frame.variables if label not in frame.terms.inputs]:
        warn(
            f"As in R, C5.0 uses every variable that the formula names, so {listing(removed)} "
            "is a predictor too. To leave a column out, drop it from the data.",
            RQuirkWarning,
        )
    if response.kind == "character" and isinstance(request.formula.response, Name):
        # R needs a factor here, whose levels come from all rows and not from `subset` alone.
        column = request.formula.response.name
        levels = Scope(request.data, request.env, "data").evaluate(Name(column)).as_factor().levels
        responses = {label: response.with_levels(levels, "factor")}
        return replace(frame, responses=responses, made_factors=(column, *frame.made_factors))
    return frame


def _with_usable_weights(request: Request) -> Request:
    """C5.0 treats the missing and negative weights that other engines refuse as it does 0."""
    if "weights" not in request.by_row:
        return request
    scope = Scope(request.data, request.env, "data")
    weights = numbers_by_row("weights", request.by_row["weights"], scope).values
    unusable = ~(weights > 0) if request.na_action in (None, "na.pass") else weights <= 0
    if unusable.any():
        warn(
            "As in R, a weight that is zero, negative or missing counts as an average weight. "
            "To leave rows out, use subset.",
            RQuirkWarning,
        )
    usable = Vector("double", np.where(unusable, 0, weights))
    return replace(request, by_row=request.by_row | {"weights": usable})


@dataclass(frozen=True, eq=False)
class Reader:
    """What a model keeps of its frame, to read new data."""

    schema: Schema
    in_terms: frozenset[str]
    response: Vector  # without its rows
    replay: Replay

    def needed(self, tested: Ints) -> list[int]:
        """The predictors that new data must have: those in terms, and any others in use."""
        places = enumerate(self.schema.predictors)
        return [place for place, own in places if own.label in self.in_terms or place in tested]

    def values(self, newdata: Any, tested: Ints, na_action: str) -> tuple[Singles, pd.Index]:
        """The engine's values for these rows, and their labels."""
        predictors, table = self.schema.predictors, as_table(newdata, "newdata")
        variables, index = read_predictors(self.replay, predictors, table, self.needed(tested))
        values = encoded(predictors, [variables.get(p.label) for p in predictors], index)
        if (removed := incomplete_rows(na_action, {}, variables, index)).any():
            return values.compress(~removed, axis=1), index[~removed]
        return values, index

    def for_saving(self, with_rows: bool) -> Self:
        """A variable that the formula removes is still a predictor, and keeps its levels."""
        return replace(self, replay=replace(self.replay, removed=()))

    def levels(self) -> dict[str, list[str]]:
        """The levels of each discrete predictor, in R's order."""
        templates = {p.name: self.replay.recipes[p.label].template for p in self.schema.predictors}
        return {name: list(vector.levels) for name, vector in templates.items() if vector.is_coded}
