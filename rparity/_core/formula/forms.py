"""The two forms in which some of R's functions take their data: f(y ~ x, data) and f(x, y)."""

from typing import Any, NamedTuple

import pandas as pd

from rparity._core.errors import ArgumentError, DataError
from rparity._core.formula.syntax import DOT, Formula, Name
from rparity._core.values.frames import as_data_frame, as_vector


class Form(NamedTuple):
    """Either form, as a formula and its data."""

    formula: str | Formula
    data: Any
    has_formula: bool


def formula_and_data(function: str, formula: Any, data: Any, x: Any, y: Any) -> Form:
    """Tell the forms apart; `formula` and `data` are the first two arguments, whatever they hold.

    With x and y, the response keeps the name of its Series unless x has that name too.
    """
    if isinstance(formula, str | Formula):
        if x is None and y is None and data is not None:
            return Form(formula, data, True)
    elif (formula is None) != (x is None) and (data is None) != (y is None):
        return _joined(x if formula is None else formula, y if data is None else data)
    raise ArgumentError(
        f'{function}() takes either a formula and data, as in {function}("y ~ .", data), '
        f"or predictors and a response, as in {function}(x, y)."
    )


def _joined(x: Any, y: Any) -> Form:
    is_array = getattr(x, "ndim", 0) == 2 and not hasattr(x, "columns")
    frame = pd.DataFrame(x).rename(columns=lambda place: f"V{place + 1}") if is_array else x
    frame, count = as_data_frame(frame, "x"), len(as_vector(y, "y"))
    if count != len(frame):
        raise DataError(f"x has {len(frame)} rows, but y has {count} values.")
    name = getattr(y, "name", None)
    name = name if isinstance(name, str) and name else "y"
    while name in frame:
        name = f".{name}"
    response = y.to_pandas() if hasattr(y, "to_pandas") else pd.Series(y)
    return Form(Formula(Name(name), DOT), frame.assign(**{name: response.array}), False)
