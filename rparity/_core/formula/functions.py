"""The R functions that a formula may call. Parameters have R's names, with _ for a dot."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rparity._core.arguments import choice, whole_number
from rparity._core.classical.quantiles import middle_value, sample_quantiles
from rparity._core.errors import FormulaError, warn
from rparity._core.formula import bases
from rparity._core.formula.contrasts import CONTRAST_MATRICES, with_contrasts
from rparity._core.formula.operators import (
    are_whole,
    binary,
    is_true,
    like,
    numbers_of,
    one_number,
    one_text,
    recycled,
)
from rparity._core.formula.sequences import SEQUENCE_FUNCTIONS
from rparity._core.formula.texts import TEXT_FUNCTIONS
from rparity._core.values import arithmetic, factors
from rparity._core.values.arrays import Floats
from rparity._core.values.decimals import NUMBER, read_number
from rparity._core.values.times import MOMENTS, SECONDS_IN, in_unit
from rparity._core.values.vector import Vector

Function = Callable[..., Vector]

_SLACK = 100 * 2.0**-52  # by which R lets a probability overshoot
_TRUTHS = dict.fromkeys(["T", "TRUE", "true", "True"], 1.0) | dict.fromkeys(
    ["F", "FALSE", "false", "False"], 0.0
)


def _elementwise(compute: Callable[[Floats], Floats], *, keeps_integers: bool = False) -> Function:
    def function(x: Vector) -> Vector:
        values = compute(numbers_of(x))
        if (np.isnan(values) & ~np.isnan(x.values)).any():
            warn("NaNs produced")
        return like(values, x, kind="integer" if keeps_integers and are_whole(x) else "double")

    return function


def _of_c_library(name: str) -> Function:
    vectorised, scalar = getattr(np, name), getattr(math, name)
    return _elementwise(functools.partial(arithmetic.by_c_library, vectorised, scalar))


def _log(x: Vector, base: Vector | None = None) -> Vector:
    if base is None:
        return _elementwise(arithmetic.log)(x)
    radix = one_number("base", base)
    if radix in (2, 10):
        return _of_c_library(f"log{radix:.0f}")(x)
    return like(_log(x).values / arithmetic.log([radix])[0], x)


def _round(x: Vector, digits: Vector | None = None) -> Vector:
    rounded = arithmetic.round_to(numbers_of(x), one_number("digits", digits, 0))
    return like(rounded, x, kind="integer" if are_whole(x) else "double")


def _signif(x: Vector, digits: Vector | None = None) -> Vector:
    return like(arithmetic.signif_to(numbers_of(x), one_number("digits", digits, 6)), x)


def _parallel(keeping_na: np.ufunc, skipping_na: np.ufunc) -> Function:
    def function(first: Vector, /, *others: Vector, na_rm: Vector | None = None) -> Vector:
        vectors = [first, *others]
        pick = skipping_na if is_true("na.rm", na_rm) else keeping_na
        values = functools.reduce(pick, recycled(*map(numbers_of, vectors)))
        return like(values, *vectors, kind="integer" if are_whole(*vectors) else "double")

    return function


def _present(x: Vector, na_rm: Vector | None) -> Floats | None:
    """The values that a summary takes, or None if a missing one makes it NA."""
    values = numbers_of(x).ravel(order="F")
    present = values[~np.isnan(values)]
    return present if len(present) == len(values) or is_true("na.rm", na_rm) else None


def _summarised(compute: Callable[[Floats], Any], x: Vector, na_rm: Vector | None) -> Vector:
    values = _present(x, na_rm)
    result = np.atleast_1d(math.nan if values is None else compute(values)).astype(float)
    is_moment = x.kind in MOMENTS and compute not in (_sd, arithmetic.variance)
    return Vector(x.kind if is_moment else "double", result)


def _sd(values: Floats) -> float:
    return float(np.sqrt(arithmetic.variance(values)))


def _limits(values: Floats) -> tuple[float, float]:
    return values.min(initial=math.inf), values.max(initial=-math.inf)


def _quantile(
    x: Vector,
    probs: Vector | None = None,
    na_rm: Vector | None = None,
    names: Vector | None = None,
    type: Vector | None = None,
) -> Vector:
    values = _present(x, na_rm)
    if values is None or not len(values):
        raise FormulaError("missing values are not allowed in quantile() unless na.rm = TRUE")
    shares = np.linspace(0, 1, 5) if probs is None else numbers_of(probs).ravel()
    if not ((shares >= -_SLACK) & (shares <= 1 + _SLACK)).all():
        raise FormulaError("probs must lie between 0 and 1")
    kind = whole_number("type", one_number("type", type, 7), 1, 9)
    return Vector("double", sample_quantiles(values, shares.clip(0, 1), kind))


def _by_row(compute: Callable[[Floats], float]) -> Function:
    def function(x: Vector, na_rm: Vector | None = None) -> Vector:
        if not x.is_matrix:
            raise FormulaError("it needs a matrix, such as cbind(a, b)")
        rows = (row[~np.isnan(row)] for row in x.values) if is_true("na.rm", na_rm) else x.values
        return Vector("double", np.array([*map(compute, rows)], dtype=float))

    return function


def _statistic(compute: Callable[[Floats], float]) -> Function:
    def function(x: Vector, *, na_rm: Vector | None = None) -> Vector:
        return _summarised(compute, x, na_rm)

    return function


def _pooled_statistic(compute: Callable[[Floats], Any]) -> Function:
    def function(first: Vector, /, *others: Vector, na_rm: Vector | None = None) -> Vector:
        return _summarised(compute, _combine(first, *others), na_rm)

    return function


def _combine(first: Vector, /, *others: Vector) -> Vector:
    vectors = [_as_numeric(vector) if vector.is_matrix else vector for vector in (first, *others)]
    if any(vector.is_coded for vector in vectors):
        return Vector.of_texts([text for vector in vectors for text in vector.texts()])
    values = np.concatenate([vector.values for vector in vectors])
    if first.kind in MOMENTS and all(vector.kind == first.kind for vector in others):
        return Vector(first.kind, values)
    if all(vector.kind == "logical" for vector in vectors):
        return Vector("logical", values)
    return Vector("integer" if are_whole(*vectors) else "double", values)


def _ifelse(test: Vector, yes: Vector, no: Vector) -> Vector:
    truth = _as_logical(test).values
    # As in R, a factor gives its codes, and an alternative that is never taken sets no type.
    sides = [Vector("integer", v.numbers()) if v.is_factor else v for v in (yes, no)]
    result = Vector("logical", np.full(len(truth), np.nan))
    for side, chosen in zip(sides, (truth == 1, truth == 0), strict=True):
        if chosen.any():
            if not len(side):
                raise FormulaError("yes and no must not be empty")
            rows = np.arange(len(truth))
            result = _combine(result, side).take(
                np.where(chosen, len(truth) + rows % len(side), rows)
            )
    return result


def _by_level(x: Vector, convert: Callable[[str], float]) -> Floats:
    return np.array([*map(convert, x.levels), math.nan])[x.values]


def _as_numeric(x: Vector, *, units: Vector | None = None) -> Vector:
    if units is not None:
        x = in_unit(x, choice("units", one_text("units", units), SECONDS_IN))
    if x.kind != "character":
        return Vector("double", x.numbers().ravel(order="F"))
    values = _by_level(x, lambda text: read_number(text) if NUMBER.fullmatch(text) else math.nan)
    if (np.isnan(values) & ~x.missing()).any():
        warn("NAs introduced by coercion")
    return Vector("double", values)


def _unclass(x: Vector) -> Vector:
    if x.is_factor:
        return Vector("integer", x.numbers())
    return Vector("double", x.values) if x.kind in MOMENTS or x.unit else x


def _as_integer(x: Vector) -> Vector:
    values = np.trunc(_as_numeric(x).values) + 0.0
    return Vector("integer", np.where(np.abs(values) < 2**31, values, np.nan))


def _as_logical(x: Vector) -> Vector:
    if x.is_coded:
        return Vector("logical", _by_level(x, lambda text: _TRUTHS.get(text, math.nan)))
    values = x.values.ravel(order="F")
    return Vector("logical", np.where(np.isnan(values), np.nan, values != 0))


def _factor(
    x: Vector,
    levels: Vector | None = None,
    labels: Vector | None = None,
    exclude: Vector | None = None,
    ordered: Vector | None = None,
) -> Vector:
    is_ordered = None if ordered is None else is_true("ordered", ordered)
    return factors.make_factor(x, levels, labels, is_ordered, exclude)


def _ordered(
    x: Vector,
    levels: Vector | None = None,
    labels: Vector | None = None,
    exclude: Vector | None = None,
) -> Vector:
    return factors.make_factor(x, levels, labels, True, exclude)


def _cut(
    x: Vector,
    breaks: Vector,
    labels: Vector | None = None,
    include_lowest: Vector | None = None,
    right: Vector | None = None,
    dig_lab: Vector | None = None,
    ordered_result: Vector | None = None,
) -> Vector:
    return factors.into_intervals(
        x,
        breaks,
        labels,
        include_lowest=is_true("include.lowest", include_lowest),
        right=is_true("right", right, default=True),
        dig_lab=int(min(max(one_number("dig.lab", dig_lab, 3), 1), 22)),
        ordered_result=is_true("ordered_result", ordered_result),
    )


def _interaction(
    first: Vector, /, *others: Vector, drop: Vector | None = None, sep: Vector | None = None
) -> Vector:
    vectors = [first, *others]
    rows = recycled(*(np.arange(len(vector)) for vector in vectors))
    separator = "." if sep is None else one_text("sep", sep)
    return factors.crossed([*map(Vector.take, vectors, rows)], separator, is_true("drop", drop))


_OF_C_LIBRARY = "log2 log10 log1p expm1 sin cos tan asin acos atan sinh cosh tanh"
FUNCTIONS: dict[str, Function] = {
    "I": lambda x: x,
    "unclass": _unclass,
    "offset": lambda object: like(numbers_of(object), object),
    "c": _combine,
    "log": _log,
    "exp": _elementwise(arithmetic.exp),
    **{name: _of_c_library(name) for name in _OF_C_LIBRARY.split()},
    "qlogis": _elementwise(lambda p: arithmetic.log(p / (1 - p))),
    "plogis": _elementwise(lambda x: 1 / (1 + arithmetic.exp(-x))),
    "sqrt": _elementwise(np.sqrt),
    "abs": _elementwise(np.abs, keeps_integers=True),
    "sign": _elementwise(np.sign),
    "floor": _elementwise(np.floor),
    "ceiling": _elementwise(np.ceil),
    "trunc": _elementwise(np.trunc),
    "round": _round,
    "signif": _signif,
    "pmin": _parallel(np.minimum, np.fmin),
    "pmax": _parallel(np.maximum, np.fmax),
    "mean": _statistic(arithmetic.mean),
    "median": _statistic(middle_value),
    "sd": _statistic(_sd),
    "var": _statistic(arithmetic.variance),
    "min": _pooled_statistic(lambda values: _limits(values)[0]),
    "max": _pooled_statistic(lambda values: _limits(values)[1]),
    "range": _pooled_statistic(_limits),
    "sum": _pooled_statistic(arithmetic.long_sum),
    "quantile": _quantile,
    "rowSums": _by_row(arithmetic.long_sum),
    "rowMeans": _by_row(arithmetic.column_mean),
    "ifelse": _ifelse,
    "xor": lambda x, y: binary("!=", _as_logical(x), _as_logical(y)),
    "is.na": lambda x: Vector("logical", x.missing().astype(float)),
    "is.finite": lambda x: like(np.isfinite(numbers_of(x)).astype(float), x, kind="logical"),
    "as.numeric": _as_numeric,
    "as.double": _as_numeric,
    "as.integer": _as_integer,
    "as.logical": _as_logical,
    "as.character": lambda x: Vector.of_texts(x.texts()),
    "as.vector": lambda x: Vector.of_texts(x.texts()) if x.is_coded else _combine(x),
    "factor": _factor,
    "as.factor": lambda x: x.as_factor(),
    "ordered": _ordered,
    "as.ordered": lambda x: x if x.kind == "ordered" else _ordered(x),
    "addNA": lambda x, ifany=None: factors.with_na_level(x, is_true("ifany", ifany)),
    "droplevels": lambda x: x.as_factor().without_unused_levels(),
    "relevel": factors.with_first_level,
    "cut": _cut,
    "interaction": _interaction,
    "polym": bases.polym,
    "C": with_contrasts,
    **CONTRAST_MATRICES,
    **SEQUENCE_FUNCTIONS,
    **TEXT_FUNCTIONS,
}

# These take a dict first, in which they keep what they learn from the training rows.
FITTED_FUNCTIONS: dict[str, Function] = {
    "poly": bases.poly,
    "scale": bases.scale,
    "ns": bases.natural_spline,
    "bs": bases.basis_spline,
}
