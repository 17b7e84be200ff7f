"""From the user's data to the model frame, and from new data to the engine's values."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import DataError, FormulaError, RQuirkWarning, listing, warn
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import ModelFrame, build_frame, numbers_by_row
from rparity._core.formula.replay import Replay
from rparity._core.formula.request import Request, row_values
from rparity._core.formula.rows import checked_na_action, incomplete_rows
from rparity._core.formula.syntax import Name
from rparity._core.values.arrays import Ints
from rparity._core.values.frames import as_data_frame, as_vector
from rparity._core.values.names import quoted_name
from rparity._core.values.vector import Kind, Vector
from rparity.c50._kernels.tree import Singles
from rparity.c50._training.cases import Predictor, encoded

_AS_FACTORS: tuple[Kind] = ("logical",)


def formula_and_data(x: Any, y: Any) -> tuple[str, pd.DataFrame]:
    """Predictors and classes as one table, and the formula that fits it."""
    table = _as_table(x, "x")
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if len(as_vector(y, "y")) != len(table):
        raise DataError(f"y has {len(as_vector(y, 'y'))} values, but x has {len(table)} rows.")
    row_values("y", y if isinstance(y, pd.Series) else as_vector(y, "y"), table)
    name = "y"
    while name in table.columns:
        name += "."
    classes = y.to_pandas() if hasattr(y, "to_pandas") else pd.Series(y)
    return f"{quoted_name(name)} ~ .", table.assign(**{name: classes.array})


def _as_table(data: Any, name: str) -> pd.DataFrame:
    """A matrix gets the names that R's `as.data.frame` would give its columns."""
    if isinstance(data, np.ndarray | list) and np.ndim(data) == 2:
        return pd.DataFrame(data).rename(columns=lambda place: f"V{place + 1}").infer_objects()
    return as_data_frame(data, name)


def model_frame(request: Request) -> ModelFrame:
    """The frame of a classification, in which every variable is a predictor."""
    frame = build_frame(_with_usable_weights(request), "na.pass", as_factors=_AS_FACTORS)
    label, response = frame.response_label, frame.response
    if not response.is_coded:
        raise DataError(
            f"C5.0 predicts classes, but the response {label} is {response.kind}. Make it a "
            f"factor, as in 'factor({label}) ~ ...', or use rpart or ctree for a regression."
        )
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
class Inputs:
    """What a model keeps of its frame, to read new data."""

    predictors: tuple[Predictor, ...]
    in_terms: frozenset[str]
    response: Vector  # without its rows
    replay: Replay
    training_values: Singles
    index: pd.Index
    rows: Ints  # the positions in the data of the rows of the fit

    def values(self, newdata: Any, tested: Ints, na_action: str) -> tuple[Singles, pd.Index]:
        """The engine's values for these rows, and their labels."""
        na_action = checked_na_action(na_action)
        if newdata is None:
            return self.training_values, self.index
        needed = self.in_terms | {self.predictors[place].label for place in np.unique(tested)}
        labels = [predictor.label for predictor in self.predictors if predictor.label in needed]
        variables, index, _ = self.replay.on(_as_table(newdata, "newdata"), labels)
        values = encoded(self.predictors, [variables.get(p.label) for p in self.predictors], index)
        if (removed := incomplete_rows(na_action, {}, variables, index)).any():
            return values.compress(~removed, axis=1), index[~removed]
        return values, index

    def levels(self) -> dict[str, list[str]]:
        """The levels of each discrete predictor, in R's order."""
        templates = {p.name: self.replay.recipes[p.label].template for p in self.predictors}
        return {name: list(vector.levels) for name, vector in templates.items() if vector.is_coded}
