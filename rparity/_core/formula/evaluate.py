"""The value of an R expression, by walking its tree over a fixed table of functions."""

import functools
import inspect
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from rparity._core.errors import FormulaError, RParityError, RQuirkWarning, suggestion, warn
from rparity._core.formula.bases import Constants
from rparity._core.formula.contrasts import contrast_name
from rparity._core.formula.deparse import deparse, r_code
from rparity._core.formula.functions import FITTED_FUNCTIONS, FUNCTIONS, Function
from rparity._core.formula.operators import binary, indexed, unary
from rparity._core.formula.parser import parse_expression
from rparity._core.formula.responses import SURVIVAL_SPECIALS, cbind, survival
from rparity._core.formula.syntax import (
    EMPTY,
    Argument,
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
from rparity._core.values.frames import as_vector, column
from rparity._core.values.times import MOMENTS, as_moments, in_unit, moments_from_text
from rparity._core.values.vector import Vector

NULL = Vector("logical", np.empty(0))
_CONSTANTS = {
    **dict.fromkeys(["TRUE", "T"], Vector("logical", np.array([1.0]))),
    **dict.fromkeys(["FALSE", "F"], Vector("logical", np.array([0.0]))),
    "NA": Vector("logical", np.array([math.nan])),
    "NA_integer_": Vector("integer", np.array([math.nan])),
    "NA_character_": Vector("character", np.array([-1], np.int32)),
    **dict.fromkeys(["NA_real_", "NaN"], Vector("double", np.array([math.nan]))),
    "Inf": Vector("double", np.array([math.inf])),
    "NULL": NULL,
    "pi": Vector("double", np.array([math.pi])),
}
_PACKAGES = {
    **dict.fromkeys(["ns", "bs"], "splines"),
    **dict.fromkeys(["Surv", *SURVIVAL_SPECIALS], "survival"),
}
FUNCTION_NAMES = [*FUNCTIONS, *FITTED_FUNCTIONS, *SURVIVAL_SPECIALS, "cbind", "Surv", "["]
_TAKE_NO_MATRIX = frozenset(
    [
        *("factor", "as.factor", "ordered", "as.ordered", "addNA", "droplevels", "interaction"),
        *("as.character", "paste", "paste0", "nchar", "substr", "toupper", "tolower"),
        *("as.Date", "difftime", "rank", "rev", "rep", "cumsum"),
    ]
)
_NULL_BY_DEFAULT = {("cut", "labels"), *itertools.product(("ns", "bs"), ("df", "knots"))}
_SPLINE = "which rparity lacks; ns(x, df = 3) fits a spline without a penalty"
_ELSEWHERE = {
    **dict.fromkeys(["s", "te", "ti", "t2"], f"gam() of the package mgcv, {_SPLINE}"),
    "lo": f"gam() of the package gam, {_SPLINE}",
    "rcs": "the package rms, which rparity lacks; ns(x, knots = ...) spans the same curves",
    **dict.fromkeys(["lsp", "pol"], "the package rms, which rparity lacks; use bs() or poly()"),
    "pspline": f"the penalised models of the package survival, {_SPLINE}",
    **dict.fromkeys(["frailty", "ridge"], "survival's penalised models, which rparity lacks"),
    "Error": "the strata of aov(), which rparity lacks",
}


def packages_for(expression: Expression) -> list[str]:
    """The packages that R must load to evaluate the expression."""
    calls = (part for part in walk(expression) if isinstance(part, FunctionCall))
    return sorted({_PACKAGES[call.function] for call in calls if call.function in _PACKAGES})


def check_supported(expression: Expression) -> None:
    """Refuse code from a file of R's that could not be evaluated on new data."""
    for part in walk(expression):
        if isinstance(part, FunctionCall) and part.function not in FUNCTION_NAMES:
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
    fitted: Mapping[str, Vector] | None = None  # for new data: the columns' types in the fit
    # The unit that R picked for each difference of times, by its text, when it was first computed.
    time_units: dict[str, str] = field(default_factory=dict)
    read: dict[str, Vector] = field(default_factory=dict)  # the columns looked up so far

    @functools.cached_property
    def _row_count(self) -> int:
        return len(self.data)

    def evaluate(self, expression: Expression, constants: Constants | None = None) -> Vector:
        """The value. An outermost `poly`, `scale`, `ns` or `bs` fills or reuses `constants`."""
        if isinstance(expression, Name):
            return self._look_up(expression.name)
        try:
            with np.errstate(all="ignore"):
                return self._value(expression, constants)
        except RParityError as error:
            cause = str(error) if str(error).endswith((".", "?")) else f"{error}."
            raise type(error)(f"In {deparse(expression)[:200]}: {cause}") from None

    def column(self, expression: Expression, constants: Constants | None = None) -> Vector:
        """The value, which must have one entry for each row of the data."""
        vector = self.evaluate(expression, constants)
        if len(vector.values) != self._row_count:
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
            case Keyword(word) if word:
                return _CONSTANTS[word]
            case Group(inner):
                return self._value(inner)
            case Unary(sign, operand):
                return unary(sign, self._value(operand))
            case Chain(first, links):
                result = self._value(first)
                for sign, operand in links:
                    result = binary(sign, result, self._value(operand))
                return self._with_unit_noted(expression, result)
            case FunctionCall():
                result = self._call(expression, {} if constants is None else constants)
                return self._with_unit_noted(expression, result)
        raise FormulaError("a formula or an empty argument cannot stand here")

    def _with_unit_noted(self, expression: Expression, result: Vector) -> Vector:
        if result.unit and not result.missing().all():
            text = deparse(expression)
            if (first := self.time_units.setdefault(text, result.unit)) != result.unit:
                warn(
                    f"As in R, {text} is in {result.unit} for these rows, though it was in {first} "
                    "in the fit. To fix the unit, write difftime(a, b, units = 'days').",
                    RQuirkWarning,
                )
        return result

    def _look_up(self, name: str) -> Vector:
        if name in self.read:
            return self.read[name]
        if name in self.data.columns:
            vector = column(self.data, name)
            if self.fitted and name in self.fitted:
                vector = _typed_as(vector, self.fitted[name], name)
            return self.read.setdefault(name, vector)
        if name in self.env:
            return self.env[name]
        if name in ("T", "F", "pi"):
            return _CONSTANTS[name]
        hint = suggestion(name, [*self.data.columns, *self.env])
        raise FormulaError(f"There is no column {name!r} in {self.data_name}, nor in env=.{hint}")

    def _has(self, name: str) -> bool:
        return name in self.data.columns or name in self.env

    def _call(self, call: FunctionCall, constants: Constants) -> Vector:
        name, given = call.function, call.arguments
        if name not in FUNCTION_NAMES or (name == "[" and len(given) < 2):
            raise FormulaError(_why_unknown(name))
        if call.package not in (None, _PACKAGES.get(name, "base"), "stats"):
            raise FormulaError(f"{name} is not a function of the package {call.package!r}")
        if name == "[":
            if isinstance(table := given[0].value, Name) and not self._has(table.name):
                raise FormulaError(
                    f"there is no column {table.name!r}. Name one alone, without its data frame"
                )
            target, *indices = (None if part == EMPTY else self._value(part) for _, part in given)
            return indexed(target, *indices)  # type: ignore[arg-type]
        if name == "C":
            given = tuple(Argument(key, contrast_name(part, self.env)) for key, part in given[1:])
            given = (*call.arguments[:1], *given)
        values = [(key, self._value(part)) for key, part in given]
        if name == "cbind":
            names = [key or getattr(part, "name", "") for key, part in given]
            return cbind([(n, v) for n, (_, v) in zip(names, values, strict=True) if v is not NULL])
        if name in _TAKE_NO_MATRIX and any(vector.is_matrix for _, vector in values):
            raise FormulaError(f"{name}() cannot take a matrix")
        if name in SURVIVAL_SPECIALS:
            return SURVIVAL_SPECIALS[name](given, [vector for _, vector in values])
        if name == "Surv":
            return _apply(name, survival, values, self.refuse_other_event_codes)
        if name in FITTED_FUNCTIONS:
            return _apply(name, FITTED_FUNCTIONS[name], values, constants)
        return _apply(name, FUNCTIONS[name], values)


def _typed_as(vector: Vector, template: Vector, name: str) -> Vector:
    """A column of new data in its type of the fit, which pandas tells only from all its values."""
    kind = template.kind
    if template.unit:
        return in_unit(vector, template.unit)
    if vector.kind == kind or template.is_matrix:
        return vector
    if kind in MOMENTS:
        vector = moments_from_text(vector, f"{name} in newdata") if vector.is_coded else vector
        return as_moments(vector, kind) if vector.kind in MOMENTS else vector
    if kind == "character" and vector.is_factor:
        return Vector(kind, vector.values, vector.levels)
    if template.is_factor and not vector.is_factor:
        own = template.categories
        as_numbers = own is not None and own.dtype.kind in "if" and not vector.is_coded
        factor = (
            _typed_as(vector, as_vector(own, name), name) if as_numbers else vector
        ).as_factor()
        return factor.with_levels(list(dict.fromkeys(template.levels + factor.levels)), kind)
    if {kind, vector.kind} == {"integer", "double"}:  # their labels differ, as in 1e+05
        fits = kind == "double" or not (vector.values % 1 > 0).any()
        return replace(vector, kind=kind) if fits and not np.isinf(vector.values).any() else vector
    return vector


def _why_unknown(name: str) -> str:
    if name in _ELSEWHERE:
        return f"{name}() belongs to {_ELSEWHERE[name]}"
    advice = "compute the column with pandas first."
    return f"the function {name!r} is not supported; {advice}{suggestion(name, FUNCTION_NAMES)}"


def _apply(
    name: str, function: Function, values: list[tuple[str | None, Vector]], *leading: object
) -> Vector:
    """Match arguments as R does: by name, which may be abbreviated, and the rest by position."""
    signature = _signature(function)
    parameters = signature.parameters.values()
    by_name = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    if name == "c":  # whose names say nothing to a model
        values = [(None, value) for _, value in values]
    named = {_parameter(name, key, by_name): value for key, value in values if key is not None}
    unnamed = [value for key, value in values if key is None]
    if len(named) + len(unnamed) < len(values):
        raise FormulaError(f"{name}() is given an argument twice")
    for p in parameters:
        if unnamed and p.kind is p.POSITIONAL_OR_KEYWORD and p.name not in named:
            named[p.name] = unnamed.pop(0)
    named = {k: v for k, v in named.items() if v is not NULL or (name, k) not in _NULL_BY_DEFAULT}
    try:
        signature.bind(*leading, *unnamed, **named)
    except TypeError:
        raise FormulaError(f"{name}() has too few or too many arguments") from None
    return function(*leading, *unnamed, **named)


_signature = functools.cache(inspect.signature)


def _parameter(function: str, key: str, parameters: list[str]) -> str:
    spelling = key.replace(".", "_")
    matches = [parameter for parameter in parameters if parameter.startswith(spelling)]
    if spelling in parameters or len(matches) == 1:
        return spelling if spelling in parameters else matches[0]
    hint = suggestion(key, [p.rstrip("_").replace("_", ".") for p in parameters])
    raise FormulaError(f"{function}() does not support the argument {key!r}.{hint}")
