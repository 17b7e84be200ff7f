"""Python's values as R expressions, so that they reach R as data and never as code."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.formula.syntax import (
    Argument,
    Expression,
    FunctionCall,
    Keyword,
    Number,
    String,
    Unary,
)
from rparity._core.values.decimals import exact_literal
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector


def call_of(function: str, /, *positional: Any, **named: Any) -> FunctionCall:
    """A call of an R function on quoted values. Pass a dotted name as `**{"na.rm": True}`."""
    given = [*((None, value) for value in positional), *named.items()]
    return FunctionCall(function, tuple(Argument(name, quote(value)) for name, value in given))


def quote(value: Any) -> Expression:
    """A dict becomes `list(...)`, a sequence `c(...)`, and a list of rows a matrix.

    An expression stays as it is, and an object with `_r_expression()` speaks for itself.
    """
    if isinstance(value, Expression):
        return value
    if hasattr(value, "_r_expression"):
        return value._r_expression()
    if value is None:
        return Keyword("NULL")
    if isinstance(value, Mapping):
        return call_of("list", **value)
    if isinstance(value, Vector):
        return _vector(value)
    if np.ndim(value) == 2:
        return _vector(Vector("matrix", np.asarray(value, dtype=float)))
    vector = as_vector(value, "value")
    return _vector(Vector("double", vector.values) if vector.kind == "integer" else vector)


def _vector(vector: Vector) -> Expression:
    if vector.kind == "surv":
        columns = (Vector("double", column) for column in vector.values.T)
        return call_of(
            "Surv", *columns, **({"type": "interval"} if "time1" in vector.columns else {})
        )
    if vector.is_matrix:
        cells = Vector("double", vector.values.ravel())
        names = {"dimnames": call_of("list", None, vector.columns)} if vector.columns else {}
        return call_of("matrix", cells, nrow=len(vector), byrow=True, **names)
    if vector.is_factor:
        levels = replace(vector, values=np.arange(len(vector.levels))).texts()
        options = {} if vector.na_level is None else {"exclude": None}
        return call_of(vector.kind, Vector.of_texts(vector.texts()), levels=levels, **options)
    if vector.unit:
        return call_of("as.difftime", Vector("double", vector.values), units=vector.unit)
    if vector.kind in ("date", "datetime"):
        function = "as.Date" if vector.kind == "date" else "as.POSIXct"
        return call_of(function, Vector("double", vector.values))
    items = _items(vector)
    return items[0] if len(items) == 1 else call_of("c", *items)


def _items(vector: Vector) -> list[Expression]:
    if vector.kind == "character":
        return [Keyword("NA") if text is None else String(text) for text in vector.texts()]
    if vector.kind == "logical":
        return [Keyword("NA" if pd.isna(text) else str(text)) for text in vector.texts()]
    return [_number(value, vector.kind == "integer") for value in vector.values.tolist()]


def _number(value: float, is_integer: bool) -> Expression:
    if math.isnan(value):
        return Keyword("NA")
    if value < 0:
        return Unary("-", _number(-value, is_integer))
    if math.isinf(value):
        return Keyword("Inf")
    return Number(value, f"{value:.0f}L" if is_integer else exact_literal(abs(value)))
