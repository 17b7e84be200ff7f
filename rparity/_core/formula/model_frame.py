"""The model frame as a pandas data frame."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rparity._core.arguments import strict
from rparity._core.formula.frame import build_frame
from rparity._core.formula.request import Request
from rparity._core.values.vector import Vector


@strict
def model_frame(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """R's `model.frame`: the formula's variables, on the rows that a fit would use.

    A variable with several columns, such as `poly(x, 2)`, gives `poly(x, 2).1` and so on.
    """
    request = Request.of(
        formula, data, subset=subset, weights=weights, na_action=na_action, env=env
    )
    frame = build_frame(request, needs_response=False)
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
