"""R's operators on vectors, with its rules for NA, and what its functions ask of a value."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rparity._core.errors import FormulaError, suggestion
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.names import collated
from rparity._core.values.times import MOMENTS, as_moments, duration, in_unit, moments_from_text
from rparity._core.values.vector import Kind, Vector

LONGEST_RANGE = 10_000_000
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


def one_number(name: str, value: Vector | None, default: float = math.nan) -> float:
    """The option as a finite number."""
    if value is None:
        return default
    if value.is_coded or value.values.size != 1 or not math.isfinite(value.values.item()):
        raise FormulaError(f"{name} must be one finite number")
    return float(value.values.item())


def is_true(name: str, value: Vector | None, *, default: bool = False) -> bool:
    """The option as TRUE or FALSE."""
    return bool(one_number(name, value, default))


def one_text(name: str, value: Vector) -> str:
    """The option as a string."""
    if value.kind != "character" or len(value) != 1 or value.missing().any():
        raise FormulaError(f"{name} must be one string")
    return value.levels[value.values[0]]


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
    if x.kind in MOMENTS or y.kind in MOMENTS:
        return _moved(sign, x, y)
    if x.unit or y.unit:
        return _of_durations(sign, *_in_common_unit(x, y))
    values = _ARITHMETIC[sign](left, right)
    if not are_whole(x, y) or sign in ("/", "^"):
        return like(values, x, y)
    # Python's integers stand for R's doubles too, so a large result is no overflow here.
    values[np.isinf(values)] = np.nan
    return Vector("double" if (np.abs(values) >= 2**31).any() else "integer", values)


def time_difference(later: Vector, earlier: Vector, unit: str) -> Vector:
    """R's `difftime` of dates or times."""
    ends = (as_moments(vector, "datetime").values for vector in (later, earlier))
    return duration(np.subtract(*recycled(*ends)), unit)


def _moved(sign: str, x: Vector, y: Vector) -> Vector:
    """The difference of two moments, or one moved by a number or a difftime."""
    if sign == "-" and x.kind in MOMENTS and y.kind in MOMENTS:
        return time_difference(x, y, "days" if x.kind == y.kind == "date" else "auto")
    moment, step = (x, y) if x.kind in MOMENTS else (y, x)
    if step.kind in MOMENTS or step.is_matrix or sign not in ("+", "-" if moment is x else "+"):
        raise FormulaError(f"{sign} is not defined for these dates; use as.numeric() first")
    steps = in_unit(step, "days" if moment.kind == "date" else "secs").values
    steps = np.rint(steps) if step.unit and moment.kind == "date" else steps
    return Vector(moment.kind, _ARITHMETIC[sign](*recycled(moment.values, steps)))


def _in_common_unit(x: Vector, y: Vector) -> tuple[Vector, Vector]:
    if x.unit and y.unit and x.unit != y.unit:
        return in_unit(x, "secs"), in_unit(y, "secs")
    return x, y


def _of_durations(sign: str, x: Vector, y: Vector) -> Vector:
    result = like(_ARITHMETIC[sign](*recycled(x.values, y.values)), x, y)
    keeps_unit = sign in ("+", "-") or (sign in ("*", "/") and not (x.unit and y.unit))
    return replace(result, unit=x.unit or y.unit) if keeps_unit else result


def _power(base: Floats, exponent: Floats) -> Floats:
    # Unlike `np.power`, `float_power` is always C's own, as R's is.
    return base * base if (exponent == 2).all() else np.float_power(base, exponent)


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
    x, y = _in_common_unit(x, y)
    if x.is_coded or y.is_coded:
        levels = _common_levels(sign, x, y)
        x, y = (Vector("double", v.as_factor().with_levels(levels).numbers()) for v in (x, y))
    left, right = recycled(x.values, y.values)
    truth = _logical(_COMPARISONS[sign](left, right), np.isnan(left) | np.isnan(right))
    return like(truth, x, y, kind="logical")


def _as_moments_like(x: Vector, other: Vector) -> Vector:
    """Text such as "2020-01-31" as a date, if it is compared with one."""
    if other.kind not in MOMENTS or x.kind not in ("character", "date"):
        return x
    return as_moments(moments_from_text(x, "a date") if x.is_coded else x, other.kind)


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
    table = _as_moments_like(table, x)
    if x.is_coded or table.is_coded:
        members = set(table.texts())
        return Vector("logical", np.array([text in members for text in x.texts()], dtype=float))
    found = np.isin(x.values, table.values) | (np.isnan(x.values) & table.missing().any())
    return like(found.astype(float), x, kind="logical")


def indexed(x: Vector, rows: Vector | None, *columns: Vector | None) -> Vector:
    """`x[rows]` or `x[rows, columns]`, where None is an index left empty."""
    if len(columns) != x.is_matrix:
        raise FormulaError("a matrix takes two indices, as in x[, 1], and a vector one")
    x = x if rows is None else x.take(_positions(rows, len(x)))
    if not columns or columns[0] is None:
        return x
    places = _positions(columns[0], x.values.shape[1], x.columns)
    if len(places) == 1:
        return Vector("double", x.values[:, places[0]])
    names = tuple(x.columns[place] for place in places) if x.columns else ()
    return Vector("matrix", x.values[:, places], columns=names)


def _positions(index: Vector, count: int, names: Sequence[str] = ()) -> Ints:
    if index.kind == "character":
        for name in set(index.texts()).difference(names):
            raise FormulaError(f"there is no column {name!r}.{suggestion(name, names)}")
        return np.array([names.index(name) for name in index.texts()], dtype=int)
    numbers = np.trunc(index.numbers().ravel())
    if index.kind == "logical" and len(index) in (1, count) and not index.missing().any():
        return np.flatnonzero(np.resize(numbers, count))
    if index.kind != "logical" and ((numbers >= 1) & (numbers <= count)).all():
        return numbers.astype(int) - 1
    if ((numbers <= -1) & (numbers >= -count)).all():
        return np.delete(np.arange(count), -numbers.astype(int) - 1)
    raise FormulaError(f"an index is missing, or outside 1 to {count}")


def _range(x: Vector, y: Vector) -> Vector:
    if len(x) != 1 or len(y) != 1 or x.is_matrix or y.is_matrix:
        raise FormulaError("inside a function, : needs two single numbers")
    first, last = float(numbers_of(x)[0]), float(numbers_of(y)[0])
    if not abs(last - first) < LONGEST_RANGE:
        raise FormulaError(f"a range must have fewer than {LONGEST_RANGE:,} values")
    steps = np.arange(int(abs(last - first) + 1e-10) + 1) * math.copysign(1, last - first)
    return Vector("integer" if first.is_integer() else "double", first + steps)
