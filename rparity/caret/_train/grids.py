"""The methods by name, and their candidates."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, listing, suggestion
from rparity._core.model.engines import ENGINES
from rparity.caret._train import cart, methods
from rparity.caret._train.methods import Candidate, Level, Method

METHODS: dict[str, type[Method]] = {
    "rpart": cart.ByComplexity,
    "rpart2": cart.ByDepth,
    "rpart1SE": cart.Untuned,
    "ctree": methods.Ctree,
    "ctree2": methods.CtreeByDepth,
    "C5.0": methods.C50,
    "glm": methods.Glm,
    "lm": methods.Lm,
    "rf": methods.Forest,
}


def method_named(name: object) -> type[Method]:
    """The method, or an error that lists those that there are."""
    known = [each for each, method in METHODS.items() if method.engine in ENGINES]
    if not isinstance(name, str) or name not in known:
        hint = suggestion(name, known)
        listed = f" The methods are {listing(known, len(known))}." * hint.endswith("?")
        raise ArgumentError(f"train() has no method {name!r}.{hint}{listed}")
    return METHODS[name]


def candidates_in(grid: Any, method: Method) -> list[Candidate]:
    """The distinct rows of a grid, whose names may start with a dot."""
    if not isinstance(grid, pd.DataFrame | Mapping):
        raise ArgumentError(f"tuneGrid must be a dict or a data frame, not {type(grid).__name__}.")
    columns = {str(name).removeprefix("."): _values(column) for name, column in grid.items()}
    if sorted(columns) != sorted(method.parameters):
        raise ArgumentError(
            f"The tuning grid must have the columns {listing(method.parameters)}, "
            f"not {listing(columns) or 'none'}."
        )
    count = max(map(len, columns.values()))
    if not count or any(len(values) not in (1, count) for values in columns.values()):
        raise ArgumentError("The grid's columns need one length. For all pairs, use expand_grid().")
    for name, values in columns.items():
        is_text = name in ("model", "parameter")
        if pd.isna(values).any() or any(isinstance(value, str) != is_text for value in values):
            kind = "text" if is_text else "numbers or booleans"
            raise ArgumentError(f"{name} in the grid must be {kind}, not {values!r:.60}.")
    rows = zip(*(values * (count // len(values)) for values in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in dict.fromkeys(rows)]


def _values(column: Any) -> list[Any]:
    values = pd.Series(column if np.ndim(column) else [column])
    if not isinstance(values.dtype, pd.CategoricalDtype) or values.hasnans:
        return values.tolist()
    levels = [Level(category) for category in values.cat.categories]
    for place, level in enumerate(levels):
        level.place = place
    return [levels[code] for code in values.cat.codes]
