"""The form `f(x, y)` of a call, which some of R's engines take beside a formula."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, DataError
from rparity._core.formula.replay import Recipe, Replay
from rparity._core.formula.request import row_values
from rparity._core.formula.syntax import Formula, Name, joined
from rparity._core.formula.terms import Terms, expand_terms
from rparity._core.values.frames import as_data_frame, as_vector
from rparity._core.values.names import quoted_name
from rparity._core.values.vector import Vector


def formula_and_data(
    function: str, formula: Any, data: Any, x: Any, y: Any, *, needs_y: bool = True
) -> tuple[str | Formula, Any]:
    """Either form of the first two arguments, by position or by name, as a formula and data."""
    if isinstance(formula, str | Formula):
        if x is None and y is None and data is not None:
            return formula, data
    elif (formula is None) != (x is None) and (data is None or y is None):
        table, response = as_table(formula if x is None else x, "x"), data if y is None else y
        if response is not None:
            return _joined(table, response)
        if not needs_y:
            return "~ .", table
    raise ArgumentError(
        f'{function}() takes either a formula and data, as in {function}("y ~ .", data), '
        f"or inputs and a response, as in {function}(x, y)."
    )


def as_table(data: Any, name: str) -> pd.DataFrame:
    """A matrix gets the names that R's `as.data.frame` would give its columns."""
    if isinstance(data, np.ndarray | list) and np.ndim(data) == 2:
        return pd.DataFrame(data).rename(columns=lambda place: f"V{place + 1}").infer_objects()
    return as_data_frame(data, name)


def terms_of_columns(levels: Mapping[str, Sequence[str] | None]) -> tuple[Terms, Replay]:
    """For such a fit that R saved, from the levels of each input that has any."""
    terms = expand_terms(Formula(None, joined("+", [*map(Name, levels)])), [])
    recipes, untyped = {}, []
    for (label, name), known in zip(terms.variables.items(), levels.values(), strict=True):
        factor = Vector("factor", np.zeros(0, np.int32), tuple(known or ()))
        recipes[label] = Recipe(
            name, {}, Vector("double", np.zeros(0)) if known is None else factor
        )
        untyped += [label] * (known is None)
    return terms, Replay(recipes, {}, untyped=tuple(untyped))


def _joined(table: pd.DataFrame, y: Any) -> tuple[str, pd.DataFrame]:
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if len(as_vector(y, "y")) != len(table):
        raise DataError(f"y has {len(as_vector(y, 'y'))} values, but x has {len(table)} rows.")
    row_values("y", y if isinstance(y, pd.Series) else as_vector(y, "y"), table)
    name = "y"
    while name in table.columns:
        name += "."
    response = y.to_pandas() if hasattr(y, "to_pandas") else pd.Series(y)
    return f"{quoted_name(name)} ~ .", table.assign(**{name: response.array})
