"""The model frame as a pandas data frame."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rparity._core.arguments import flag, strict
from rparity._core.errors import ArgumentError
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.request import Request
from rparity._core.values.vector import Vector


@strict
def model_frame(
    formula: Any,
    data: Any = None,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    drop_unused_levels: bool = False,
    env: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """R's `model.frame`: the formula's variables, on the rows that a fit would use.

    Args:
        formula: An R formula, or a fitted model. A model alone gives the frame of its fit.
        data: The data frame.
        subset: The rows to use: a condition, a mask, R's row numbers or an Index of labels.
        weights: An R expression, or a number for each row, for the column `(weights)`.
        na_action: What to do with incomplete rows; by default they are left out.
        drop_unused_levels: Whether factors lose the levels that those rows lack.
        env: Values that the formula names and the data lack.

    Returns:
        A column for each variable, under R's name for it. A variable with several columns, such
        as `poly(x, 2)`, gives `poly(x, 2).1` and so on.

    Examples:
        >>> from rparity import datasets
        >>> model_frame("log(mpg) ~ wt", datasets.mtcars(), subset="hp > 300")
                       log(mpg)    wt
        Maserati Bora   2.70805  3.57
    """
    given = {"subset": subset, "weights": weights, "na_action": na_action, "env": env}
    if hasattr(formula, "_model_frame"):
        return _as_pandas(_frame_of_model(formula, data, given))
    request = Request.of(formula, data, **given)
    drops = flag("drop_unused_levels", drop_unused_levels)
    return _as_pandas(build_frame(request, needs_response=False, drop_unused_levels=drops))


def _frame_of_model(model: Any, data: Any, given: dict[str, Any]) -> ModelFrame:
    for name, value in {"data": data, **given}.items():
        if value is not None:
            raise ArgumentError(
                f"model_frame() of a model takes no {name}; pass the model's formula instead."
            )
    return model._model_frame()


def _as_pandas(frame: ModelFrame) -> pd.DataFrame:
    columns: dict[str, Any] = {}
    for label, vector in {**frame.responses, **frame.variables}.items():
        columns |= _pandas_columns(frame.name(label), vector)
    if frame.weights is not None:
        columns["(weights)"] = frame.weights
    return pd.DataFrame(columns, index=frame.index)


def _pandas_columns(name: str, vector: Vector) -> dict[str, Any]:
    if vector.is_coded:
        return {name: vector.categorical()}
    if vector.kind in ("logical", "integer"):
        return {name: pd.array(vector.values, "boolean" if vector.kind == "logical" else "Int64")}
    if vector.kind in ("date", "datetime"):
        return {name: vector.moments()}
    if vector.values.size == len(vector):
        return {name: vector.values.ravel()}
    suffixes = vector.columns or [""] * vector.values.shape[1]
    return {f"{name}.{suffix or j + 1}": vector.values[:, j] for j, suffix in enumerate(suffixes)}
