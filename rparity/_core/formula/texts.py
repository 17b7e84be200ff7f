"""The functions in formulas that work on text, or read dates from it."""

import datetime
import functools
import math
from collections.abc import Callable

import numpy as np

from rparity._core.arguments import choice
from rparity._core.errors import FormulaError
from rparity._core.formula.operators import one_number, one_text, recycled, time_difference
from rparity._core.values.times import MOMENTS, SECONDS_IN, as_moments, moments_from_text
from rparity._core.values.vector import Vector, recoded

_DATE_FORMATS = ("%Y-%m-%d", "%Y/%m/%d")
_DAY_ZERO = datetime.date(1970, 1, 1).toordinal()


def _each_text(x: Vector, change: Callable[[str], str]) -> Vector:
    coded = x if x.is_coded else x.as_factor()
    changed = Vector.of_texts([*map(change, coded.levels)])
    return Vector("character", recoded(coded.values, changed.values), changed.levels)


def _substr(x: Vector, start: Vector, stop: Vector) -> Vector:
    first, last = int(one_number("start", start)), int(one_number("stop", stop))
    return _each_text(x, lambda text: text[max(first - 1, 0) : max(last, 0)])


def _nchar(x: Vector) -> Vector:
    if x.is_factor:
        raise FormulaError("nchar() requires a character vector")
    missing = math.nan if x.is_coded else len("NA")
    return Vector("integer", np.array([missing if t is None else len(t) for t in x.texts()], float))


def _paste(default: str, first: Vector, /, *others: Vector, sep: Vector | None = None) -> Vector:
    texts = (["NA" if text is None else text for text in x.texts()] for x in (first, *others))
    columns = recycled(*(np.array(column, dtype=object) for column in texts))
    separator = default if sep is None else one_text("sep", sep)
    return Vector.of_texts([separator.join(row) for row in zip(*columns, strict=True)])


def _as_date(x: Vector, format: Vector | None = None, *, origin: Vector | None = None) -> Vector:
    if x.kind in MOMENTS:
        return Vector("date", np.floor(as_moments(x, "date").values))
    if not x.is_coded:
        start = origin or format  # for numbers, R's second argument is the origin
        return Vector("date", x.values + (0 if start is None else _as_date(start).values[0]))
    first = next((text for text in x.texts() if text), "1970-01-01")
    usual = (pattern for pattern in _DATE_FORMATS if not math.isnan(_day(first, pattern)))
    pattern = next(usual, None) if format is None else one_text("format", format)
    if pattern is None:
        raise FormulaError(f"{first!r} is not in a standard unambiguous format; give format =")
    return Vector("date", np.array([*(_day(text, pattern) for text in x.levels), np.nan])[x.values])


def _day(text: str, pattern: str) -> float:
    """Days since 1970, or NaN. As in R, whatever follows the date is passed over."""
    try:
        return datetime.datetime.strptime(text.strip(), pattern).toordinal() - _DAY_ZERO
    except ValueError as error:
        _, is_longer, rest = str(error).partition("unconverted data remains: ")
        return _day(text.strip()[: -len(rest)], pattern) if is_longer else math.nan


def _difftime(time1: Vector, time2: Vector, *, units: Vector | None = None) -> Vector:
    later, earlier = (moments_from_text(x, "a time") if x.is_coded else x for x in (time1, time2))
    if later.kind not in MOMENTS or earlier.kind not in MOMENTS:
        raise FormulaError("difftime() needs dates or times")
    unit = "auto" if units is None else one_text("units", units)
    return time_difference(later, earlier, choice("units", unit, ["auto", *SECONDS_IN]))


TEXT_FUNCTIONS: dict[str, Callable[..., Vector]] = {
    "paste": functools.partial(_paste, " "),
    "paste0": functools.partial(_paste, ""),
    "substr": _substr,
    "nchar": _nchar,
    "toupper": lambda x: _each_text(x, str.upper),
    "tolower": lambda x: _each_text(x, str.lower),
    "as.Date": _as_date,
    "difftime": _difftime,
}
