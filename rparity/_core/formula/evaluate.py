"""The value of an R expression, by walking its tree over a fixed table of functions."""

import functools
import inspect
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rparity._core.errors import FormulaError, RParityError, suggestion
from rparity._core.formula.bases import Constants
from rparity._core.formula.deparse import deparse, r_code
from rparity._core.formula.functions import FITTED_FUNCTIONS, FUNCTIONS, Function
from rparity._core.formula.operators import binary, unary
from rparity._core.formula.parser import parse_expression
from rparity._core.formula.responses import SURVIVAL_SPECIALS, cbind, survival
from rparity._core.formula.syntax import (
    Chain,
    Expression,
    Foreign,
    FunctionCall,
    Group,
    Keyword,
    Name,
    Number,
    String,
    Unary,
    walk,
)
from rparity._core.values.frames import column
from rparity._core.values.vector import Vector

_CONSTANTS = {
    **dict.fromkeys(["TRUE", "T"], Vector("logical", np.array([1.0]))),
    **dict.fromkeys(["FALSE", "F"], Vector("logical", np.array([0.0]))),
    "NA": Vector("logical", np.array([math.nan])),
    "NaN": Vector("double", np.array([math.nan])),
    "Inf": Vector("double", np.array([math.inf])),
    "NULL": Vector("logical", np.empty(0)),
    "pi": Vector("double", np.array([math.pi])),
}
_PACKAGES = {
    **dict.fromkeys(["ns", "bs"], "splines"),
    **dict.fromkeys(["Surv", *SURVIVAL_SPECIALS], "survival"),
}
_KNOWN = [*FUNCTIONS, *FITTED_FUNCTIONS, *SURVIVAL_SPECIALS, "cbind", "Surv"]
_TAKE_MATRICES = frozenset(_KNOWN) - {
    *("factor", "as.factor", "ordered", "as.ordered", "as.character", "interaction"),
}


def packages_for(expression: Expression) -> list[str]:
    """The packages that R must load to evaluate the expression."""
    calls = (part for part in walk(expression) if isinstance(part, FunctionCall))
    return sorted({_PACKAGES[call.function] for call in calls if call.function in _PACKAGES})


def check_supported(expression: Expression) -> None:
    """Refuse code from a file of R's that could not be evaluated on new data."""
    for part in walk(expression):
        if isinstance(part, FunctionCall) and part.function not in _KNOWN:
            raise FormulaError(f"its formula calls {part.function}(), which rparity lacks")
        if isinstance(part, Foreign):
            raise FormulaError(
                f"its formula has {deparse(part)[:60]}, which new data cannot supply; "
                "in R, name the columns alone and give data="
            )
    parse_expression(r_code(expression))


@dataclass(frozen=True)
class Scope:
    """Where names are looked up: in the data first, then in `env`."""

    data: pd.DataFrame
    env: Mapping[str, Vector]
    data_name: str = "data"
    refuse_other_event_codes: bool = False

    def evaluate(self, expression: Expression, constants: Constants | None = None) -> Vector:
        """The value. An outermost `poly`, `scale`, `ns` or `bs` fills or reuses `constants`."""
        try:
            with np.errstate(all="ignore"):
                return self._value(expression, constants)
        except RParityError as error:
            if isinstance(expression, Name):
                raise
            cause = str(error) if str(error).endswith((".", "?")) else f"{error}."
            raise type(error)(f"In {deparse(expression)[:200]}: {cause}") from None

    def column(self, expression: Expression, constants: Constants | None = None) -> Vector:
        """The value, which must have one entry for each row of the data."""
        vector = self.evaluate(expression, constants)
        if len(vector) != len(self.data):
            raise FormulaError(
                f"{deparse(expression)[:200]} has {len(vector)} values, "
                f"but {self.data_name} has {len(self.data)} rows."
            )
        return vector

    def _value(self, expression: Expression, constants: Constants | None = None) -> Vector:
        match expression:
            case Name(name):
                return self._look_up(name)
            case Number(value, source):
                is_integer = source.endswith("L") and value.is_integer()
                return Vector("integer" if is_integer else "double", np.array([value]))
            case String(value):
                return Vector.of_texts([value])
            case Keyword(word):
                return _CONSTANTS[word]
            case Group(inner):
                return self._value(inner)
            case Unary(sign, operand):
                return unary(sign, self._value(operand))
            case Chain(first, links):
                result = self._value(first)
                for sign, operand in links:
                    result = binary(sign, result, self._value(operand))
                return result
            case FunctionCall():
                return self._call(expression, {} if constants is None else constants)
        raise FormulaError("a formula cannot stand here")

    def _look_up(self, name: str) -> Vector:
        if name in self.data.columns:
            return column(self.data, name)
        if name in self.env:
            return self.env[name]
        if name in ("T", "F", "pi"):
            return _CONSTANTS[name]
        hint = suggestion(name, [*self.data.columns, *self.env])
        raise FormulaError(f"There is no column {name!r} in {self.data_name}, nor in env=.{hint}")

    def _call(self, call: FunctionCall, constants: Constants) -> Vector:
        name = call.function
        if name not in _KNOWN:
            raise FormulaError(
                f"the function {name!r} is not supported; compute the column with pandas first."
                + suggestion(name, _KNOWN)
            )
        if call.package not in (None, _PACKAGES.get(name, "base"), "stats"):
            raise FormulaError(f"{name} is not a function of the package {call.package!r}")
        given = [(key, part) for key, part in call.arguments if part != Keyword("NULL")]
        values = [(key, self._value(part)) for key, part in given]
        if name == "cbind":
            names = [key or getattr(part, "name", "") for key, part in given]
            return cbind([(n, vector) for n, (_, vector) in zip(names, values, strict=True)])
        if name not in _TAKE_MATRICES and any(vector.is_matrix for _, vector in values):
            raise FormulaError(f"{name}() cannot take a matrix")
        if name in SURVIVAL_SPECIALS:
            return SURVIVAL_SPECIALS[name](given, [vector for _, vector in values])
        if name == "Surv":
            return _apply(name, survival, values, self.refuse_other_event_codes)
        if name in FITTED_FUNCTIONS:
            return _apply(name, FITTED_FUNCTIONS[name], values, constants)
        return _apply(name, FUNCTIONS[name], values)


def _apply(
    name: str, function: Function, values: list[tuple[str | None, Vector]], *leading: object
) -> Vector:
    """Match arguments as R does: by name, which may be abbreviated, and the rest by position."""
    function = functools.partial(function, *leading)
    parameters = inspect.signature(function).parameters.values()
    by_name = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    named = {_parameter(name, key, by_name): value for key, value in values if key is not None}
    unnamed = [value for key, value in values if key is None]
    if len(named) + len(unnamed) < len(values):
        raise FormulaError(f"{name}() is given an argument twice")
    for p in parameters:
        if unnamed and p.kind is p.POSITIONAL_OR_KEYWORD and p.name not in named:
            named[p.name] = unnamed.pop(0)
    try:
        inspect.signature(function).bind(*unnamed, **named)
    except TypeError:
        raise FormulaError(f"{name}() has too few or too many arguments") from None
    return function(*unnamed, **named)


def _parameter(function: str, key: str, parameters: list[str]) -> str:
    spelling = key.replace(".", "_")
    matches = [parameter for parameter in parameters if parameter.startswith(spelling)]
    if spelling in parameters or len(matches) == 1:
        return spelling if spelling in parameters else matches[0]
    hint = suggestion(key, [parameter.replace("_", ".") for parameter in parameters])
    raise FormulaError(f"{function}() does not support the argument {key!r}.{hint}")
