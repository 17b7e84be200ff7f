"""The R functions that a formula may call. Parameters have R's names, with _ for a dot."""

import functools
import itertools
import math
from collections.abc import Callable

import numpy as np

from rparity._core.errors import FormulaError, warn
from rparity._core.formula import bases
from rparity._core.formula.operators import are_whole, like, numbers_of, recycled
from rparity._core.formula.scalars import is_true, one_number, one_text
from rparity._core.values import arithmetic, factors
from rparity._core.values.arrays import Floats
from rparity._core.values.decimals import NUMBER, read_number
from rparity._core.values.vector import Vector

Function = Callable[..., Vector]

_MOST_LEVELS = 1_000_000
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
        return _of_c_library("log")(x)
    radix = one_number("base", base)
    if radix in (2, 10):
        return _of_c_library(f"log{radix:.0f}")(x)
    return like(_log(x).values / arithmetic.log([radix])[0], x)


def _round(x: Vector, digits: Vector | None = None) -> Vector:
    rounded = arithmetic.round_to(numbers_of(x), one_number("digits", digits, 0))
    return like(rounded, x, kind="integer" if are_whole(x) else "double")


def _parallel(keeping_na: np.ufunc, skipping_na: np.ufunc) -> Function:
    def function(first: Vector, /, *others: Vector, na_rm: Vector | None = None) -> Vector:
        vectors = [first, *others]
        pick = skipping_na if is_true("na.rm", na_rm) else keeping_na
        values = functools.reduce(pick, recycled(*map(numbers_of, vectors)))
        return like(values, *vectors, kind="integer" if are_whole(*vectors) else "double")

    return function


def _summarised(compute: Callable[[Floats], float], x: Vector, na_rm: Vector | None) -> Vector:
    values = numbers_of(x).ravel(order="F")
    present = values[~np.isnan(values)]
    is_known = len(present) == len(values) or is_true("na.rm", na_rm)
    return Vector("double", np.array([compute(present) if is_known else math.nan]))


def _statistic(compute: Callable[[Floats], float]) -> Function:
    def function(x: Vector, *, na_rm: Vector | None = None) -> Vector:
        return _summarised(compute, x, na_rm)

    return function


def _pooled_statistic(compute: Callable[[Floats], float]) -> Function:
    def function(first: Vector, /, *others: Vector, na_rm: Vector | None = None) -> Vector:
        return _summarised(compute, _combine(first, *others), na_rm)

    return function


def _median(values: Floats) -> float:
    return arithmetic.mean(np.sort(values)[(len(values) - 1) // 2 : len(values) // 2 + 1])


def _combine(first: Vector, /, *others: Vector) -> Vector:
    vectors = [_as_numeric(vector) if vector.is_matrix else vector for vector in (first, *others)]
    if any(vector.is_coded for vector in vectors):
        return Vector.of_texts([text for vector in vectors for text in vector.texts()])
    values = np.concatenate([vector.values for vector in vectors])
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


def _as_numeric(x: Vector) -> Vector:
    if x.kind != "character":
        return Vector("double", x.numbers().ravel(order="F"))
    values = _by_level(x, lambda text: read_number(text) if NUMBER.fullmatch(text) else math.nan)
    if (np.isnan(values) & ~x.missing()).any():
        warn("NAs introduced by coercion")
    return Vector("double", values)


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
    *,
    ordered: Vector | None = None,
) -> Vector:
    is_ordered = None if ordered is None else is_true("ordered", ordered)
    return factors.make_factor(x, levels, labels, is_ordered)


def _ordered(x: Vector, levels: Vector | None = None, labels: Vector | None = None) -> Vector:
    return factors.make_factor(x, levels, labels, ordered=True)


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
    factors = [vector.as_factor() for vector in (first, *others)]
    sizes = [len(factor.levels) for factor in factors]
    if not 0 < math.prod(sizes) <= _MOST_LEVELS:
        raise FormulaError(f"it would have {math.prod(sizes):,} levels; the limit is 1,000,000")
    codes = np.array(recycled(*(factor.values for factor in factors)))
    crossed = np.ravel_multi_index(tuple(codes), sizes, mode="clip", order="F")
    combinations = itertools.product(*(factor.levels for factor in reversed(factors)))
    separator = "." if sep is None else one_text("sep", sep)
    labels = Vector.of_texts([separator.join(reversed(labels)) for labels in combinations])
    made = Vector("factor", labels.values[crossed], labels.levels)
    made.values[(codes < 0).any(axis=0)] = -1
    return made.without_unused_levels() if is_true("drop", drop) else made


FUNCTIONS: dict[str, Function] = {
    "I": lambda x: x,
    "offset": lambda object: like(numbers_of(object), object),
    "c": _combine,
    "log": _log,
    **{name: _of_c_library(name) for name in ("log2", "log10", "log1p", "exp", "sin", "cos")},
    "sqrt": _elementwise(np.sqrt),
    "abs": _elementwise(np.abs, keeps_integers=True),
    "sign": _elementwise(np.sign),
    "floor": _elementwise(np.floor),
    "ceiling": _elementwise(np.ceil),
    "round": _round,
    "pmin": _parallel(np.minimum, np.fmin),
    "pmax": _parallel(np.maximum, np.fmax),
    "mean": _statistic(arithmetic.mean),
    "median": _statistic(_median),
    "sd": _statistic(lambda values: float(np.sqrt(arithmetic.variance(values)))),
    "min": _pooled_statistic(lambda values: values.min(initial=math.inf)),
    "max": _pooled_statistic(lambda values: values.max(initial=-math.inf)),
    "sum": _pooled_statistic(arithmetic.long_sum),
    "ifelse": _ifelse,
    "is.na": lambda x: Vector("logical", x.missing().astype(float)),
    "as.numeric": _as_numeric,
    "as.integer": _as_integer,
    "as.logical": _as_logical,
    "as.character": lambda x: Vector.of_texts(x.texts()),
    "factor": _factor,
    "as.factor": lambda x: x.as_factor(),
    "ordered": _ordered,
    "as.ordered": lambda x: x if x.kind == "ordered" else _ordered(x),
    "relevel": factors.with_first_level,
    "cut": _cut,
    "interaction": _interaction,
}

# These take a dict first, in which they keep what they learn from the training rows.
FITTED_FUNCTIONS: dict[str, Function] = {
    "poly": bases.poly,
    "scale": bases.scale,
    "ns": bases.natural_spline,
    "bs": bases.basis_spline,
}
