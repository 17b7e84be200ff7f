"""R's operators on vectors, with its rules for NA."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import FormulaError, suggestion
from rparity._core.values.arithmetic import by_c_library
from rparity._core.values.arrays import Bools, Floats
from rparity._core.values.collation import collated
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import SECONDS_PER_DAY, Kind, Vector

_LONGEST_RANGE = 10_000_000
_COMPARISONS: dict[str, Callable[[Any, Any], Bools]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def numbers_of(x: Vector) -> Floats:
    """The values of a vector on which R does arithmetic."""
    if x.is_coded:
        raise FormulaError(f"numbers are needed, but a value is of type {x.kind}")
    return x.values


def like(values: Floats, *sources: Vector, kind: Kind = "double") -> Vector:
    """A result of that kind, or a matrix if one of its sources is."""
    for source in sources:
        if source.is_matrix:
            return Vector("matrix", values, columns=source.columns)
    return Vector(kind, values)


def are_whole(*vectors: Vector) -> bool:
    """Whether R's arithmetic on these stays integer."""
    return all(vector.kind in ("integer", "logical") for vector in vectors)


def recycled(*arrays: np.ndarray, same_width: bool = True) -> list[np.ndarray]:
    """The arrays at a common length, the shorter ones repeated as in R."""
    length = max(map(len, arrays)) if all(map(len, arrays)) else 0
    if length and any(length % len(array) for array in arrays):
        lengths = " and ".join(str(len(array)) for array in arrays)
        raise FormulaError(f"values of lengths {lengths} do not fit together")
    arrays = tuple(a if len(a) == length else np.resize(a, (length, *a.shape[1:])) for a in arrays)
    if any(array.ndim == 2 for array in arrays):
        if same_width and len({array.shape[1] for array in arrays if array.ndim == 2}) > 1:
            raise FormulaError("matrices of different widths do not fit together")
        return [array if array.ndim == 2 else array[:, None] for array in arrays]
    return list(arrays)


def unary(sign: str, x: Vector) -> Vector:
    """`-x`, `+x` or `!x`."""
    values = numbers_of(x)
    if sign == "!":
        return like(_logical(values == 0, np.isnan(values)), x, kind="logical")
    return like(-values if sign == "-" else values, x, kind="integer" if are_whole(x) else "double")


def binary(sign: str, x: Vector, y: Vector) -> Vector:
    """`x sign y`."""
    if (x.is_coded and y.is_matrix) or (x.is_matrix and y.is_coded):
        raise FormulaError(f"{sign} cannot join a matrix with text or a factor")
    if sign in _COMPARISONS:
        return _compared(sign, x, y)
    if sign == "%in%":
        return _contained(x, y)
    if sign == ":":
        return _range(x, y)
    left, right = recycled(numbers_of(x), numbers_of(y))
    if sign in ("&", "|"):
        decisive = (left == 0) | (right == 0) if sign == "&" else (abs(left) > 0) | (abs(right) > 0)
        unknown = (np.isnan(left) | np.isnan(right)) & ~decisive
        return like(_logical(decisive == (sign == "|"), unknown), x, y, kind="logical")
    values, kind = _ARITHMETIC[sign](left, right), _arithmetic_kind(sign, x, y)
    if kind == "integer":
        # Python's integers stand for R's doubles too, so a large result is no overflow here.
        values[np.isinf(values)] = np.nan
        kind = "double" if (np.abs(values) >= 2**31).any() else kind
    return like(values, x, y, kind=kind)


def _arithmetic_kind(sign: str, x: Vector, y: Vector) -> Kind:
    moments = [vector.kind for vector in (x, y) if vector.kind in ("date", "datetime")]
    if moments and sign not in ("+", "-"):
        raise FormulaError(f"{sign} is not defined for dates; use as.numeric() first")
    if moments == ["date", "date"] or not moments:
        return "integer" if are_whole(x, y) and sign not in ("/", "^") else "double"
    if len(moments) == 2:
        # R picks the unit of such a difference from the values, so it varies between data sets.
        raise FormulaError("arithmetic between times has no fixed unit; use as.numeric() first")
    return moments[0]


def _power(base: Floats, exponent: Floats) -> Floats:
    return (
        base * base if (exponent == 2).all() else by_c_library(np.power, math.pow, base, exponent)
    )


def _modulo(x: Floats, y: Floats) -> Floats:
    rest = x.astype(np.longdouble) - np.floor(x / y) * y.astype(np.longdouble)
    return np.where(np.isinf(y), np.mod(x, y), (rest - np.floor(rest / y) * y).astype(float))


def _quotient(x: Floats, y: Floats) -> Floats:
    whole = np.floor(x / y)
    corrected = whole + np.floor((x.astype(np.longdouble) - whole * y.astype(np.longdouble)) / y)
    return np.where(np.isfinite(corrected), corrected.astype(float), np.floor_divide(x, y))


_ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": _power,
    "%%": _modulo,
    "%/%": _quotient,
}


def _logical(truth: Bools, unknown: Bools) -> Floats:
    return np.where(unknown, np.nan, truth)


def _compared(sign: str, x: Vector, y: Vector) -> Vector:
    x, y = _as_moments_like(x, y), _as_moments_like(y, x)
    if x.is_coded or y.is_coded:
        levels = _common_levels(sign, x, y)
        x, y = (Vector("double", v.as_factor().with_levels(levels).numbers()) for v in (x, y))
    left, right = recycled(x.values, y.values)
    truth = _logical(_COMPARISONS[sign](left, right), np.isnan(left) | np.isnan(right))
    return like(truth, x, y, kind="logical")


def _as_moments_like(x: Vector, other: Vector) -> Vector:
    """Text such as "2020-01-31" as a date, if it is compared with one."""
    if other.kind not in ("date", "datetime") or x.kind not in ("character", "date"):
        return x
    if x.kind == "character":
        try:
            x = as_vector(pd.to_datetime(x.texts(), format="ISO8601"), "date")
        except ValueError:
            raise FormulaError("a date must be written as in '2020-01-31'") from None
    return x if x.kind == other.kind else converted_moments(x)


def converted_moments(x: Vector) -> Vector:
    """Dates as times, or times as dates with a fraction."""
    if x.kind == "date":
        return Vector("datetime", x.values * SECONDS_PER_DAY)
    return Vector("date", x.values / SECONDS_PER_DAY)


def _common_levels(sign: str, x: Vector, y: Vector) -> list[str]:
    labels = dict.fromkeys([*x.as_factor().levels, *y.as_factor().levels])
    if sign in ("==", "!="):
        return list(labels)
    if "factor" in (x.kind, y.kind):
        raise FormulaError(f"{sign} is not meaningful for an unordered factor")
    for side in (x, y):
        if side.kind == "ordered":
            for label in labels.keys() - side.levels:
                raise FormulaError(f"{label!r} is not a level.{suggestion(label, side.levels)}")
            return list(side.levels)
    return collated(labels)


def _contained(x: Vector, table: Vector) -> Vector:
    if x.is_coded or table.is_coded:
        members = set(table.texts())
        return Vector("logical", np.array([text in members for text in x.texts()], dtype=float))
    found = np.isin(x.values, table.values) | (np.isnan(x.values) & table.missing().any())
    return like(found.astype(float), x, kind="logical")


def _range(x: Vector, y: Vector) -> Vector:
    if len(x) != 1 or len(y) != 1 or x.is_matrix or y.is_matrix:
        raise FormulaError("inside a function, : needs two single numbers")
    first, last = float(numbers_of(x)[0]), float(numbers_of(y)[0])
    if not abs(last - first) < _LONGEST_RANGE:
        raise FormulaError(f"a range must have fewer than {_LONGEST_RANGE:,} values")
    steps = np.arange(int(abs(last - first) + 1e-10) + 1) * math.copysign(1, last - first)
    return Vector("integer" if first.is_integer() else "double", first + steps)
