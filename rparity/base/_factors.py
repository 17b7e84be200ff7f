"""Base R's functions that make factors, on Python's values."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, strict, whole_number
from rparity._core.errors import ArgumentError, DataError
from rparity._core.values import factors
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector

_LONGEST = 100_000_000


@strict
def factor(
    x: Any,
    levels: Any = None,
    labels: Any = None,
    *,
    exclude: Any = math.nan,
    ordered: bool | None = None,
) -> pd.Categorical:
    """Make a factor, with its levels in R's order.

    Args:
        x: The values.
        levels: The levels, in their order; other values become missing.
        labels: New names for the levels, or one stem that is numbered.
        exclude: Values that are no levels. With None, R's NULL, missing values are a level too.
        ordered: Whether the levels have an order; by default, if those of `x` have.

    Returns:
        A Categorical of the values of `x`, or of the `labels`. It equals `1` and `"1"` alike.

    Examples:
        >>> factor(["b", "A", "a"]).categories.tolist()
        ['a', 'A', 'b']
        >>> (factor([1, 0, 1]) == "1").tolist()
        [True, False, True]
    """
    made = factors.make_factor(
        as_vector(x, "x"),
        _optional(levels, "levels"),
        _optional(labels, "labels"),
        None if ordered is None else flag("ordered", ordered),
        as_vector([] if exclude is None else exclude, "exclude"),
    )
    return made.categorical()


@strict
def addNA(x: Any, ifany: bool = False) -> pd.Categorical:
    """Make the missing values a level of their own, the last.

    Args:
        x: A factor, or values to make one of.
        ifany: Add the level only if some value is missing.

    Returns:
        A Categorical with the category "<NA>", since pandas allows no missing one.

    Examples:
        >>> addNA(["a", None]).tolist()
        ['a', '<NA>']
    """
    return factors.with_na_level(as_vector(x, "x"), flag("ifany", ifany)).categorical()


@strict
def relevel(x: Any, ref: str | int) -> pd.Categorical:
    """Put one level first, which makes it the reference level of a regression.

    Args:
        x: An unordered factor, or text.
        ref: The level's label, or as in R its position, counted from 1.

    Returns:
        The same values, with the categories in the new order.

    Examples:
        >>> relevel(["a", "b", "c"], "c").categories.tolist()
        ['c', 'a', 'b']
    """
    return factors.with_first_level(as_vector(x, "x"), as_vector(ref, "ref")).categorical()


@strict
def cut(
    x: Any,
    breaks: Any,
    labels: Any = None,
    *,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Any:
    """Sort numbers into intervals, with R's limits and labels.

    Args:
        x: The numbers.
        breaks: The limits, or a number of equally wide intervals.
        labels: A name for each interval, or False for their numbers.
        include_lowest: Close the outermost open end too.
        right: Whether intervals are closed on the right, and not on the left.
        dig_lab: The significant digits of the limits in the labels.
        ordered_result: Whether the factor is ordered.

    Returns:
        A Categorical, or with `labels=False` an array of the intervals' numbers, counted from 1.

    Examples:
        >>> cut([1, 5, 10], [0, 5, 10]).tolist()
        ['(0,5]', '(0,5]', '(5,10]']
    """
    made = factors.into_intervals(
        as_vector(x, "x"),
        as_vector(breaks, "breaks"),
        _optional(labels, "labels"),
        include_lowest=flag("include_lowest", include_lowest),
        right=flag("right", right),
        dig_lab=whole_number("dig_lab", dig_lab, 1, 22),
        ordered_result=flag("ordered_result", ordered_result),
    )
    return made.categorical() if made.is_factor else made.values


@strict
def ordered(x: Any, levels: Any = None, labels: Any = None) -> pd.Categorical:
    """Make a factor whose levels have an order.

    Args:
        x: The values.
        levels: The levels, from the lowest; by default the values in R's order.
        labels: New names for the levels, or one stem that is numbered.

    Returns:
        An ordered Categorical.

    Examples:
        >>> (ordered(["high", "low"], ["low", "high"]) > "low").tolist()
        [True, False]
    """
    return factor(x, levels, labels, ordered=True)


@strict
def as_factor(x: Any) -> pd.Categorical:
    """Make a factor of values, and leave a factor as it is, unused levels included.

    Args:
        x: The values.

    Returns:
        A Categorical of the values of `x`.

    Examples:
        >>> as_factor([6, 4, 6]).categories.tolist()
        [4, 6]
    """
    return as_vector(x, "x").as_factor().categorical()


@strict
def droplevels(x: Any) -> Any:
    """Drop the levels that do not occur.

    Args:
        x: A factor, or a data frame.

    Returns:
        A Categorical, or a copy of the data frame with each of its factors so changed.

    Examples:
        >>> from rparity import datasets
        >>> droplevels(datasets.iris().head())["Species"].cat.categories.tolist()
        ['setosa']
    """
    if not isinstance(x, pd.DataFrame):
        return as_vector(x, "x").as_factor().without_unused_levels().categorical()
    frame = x.copy()
    for place, dtype in enumerate(x.dtypes):
        if isinstance(dtype, pd.CategoricalDtype):
            frame.isetitem(place, droplevels(x.iloc[:, place]))
    return frame


@strict
def gl(
    n: int, k: int, length: int | None = None, labels: Any = None, ordered: bool = False
) -> pd.Categorical:
    """Make the factor of a regular design.

    Args:
        n: The number of levels.
        k: How often each is repeated in turn.
        length: The number of values; by default `n * k`.
        labels: Names for the levels, which are otherwise 1 to `n`.
        ordered: Whether the levels have an order.

    Returns:
        A Categorical.

    Examples:
        >>> gl(2, 2, 6, ["control", "treated"]).codes.tolist()
        [0, 0, 1, 1, 0, 0]
    """
    n, k = whole_number("n", n, 1, _LONGEST), whole_number("k", k, 1, _LONGEST)
    count = whole_number("length", n * k if length is None else length, 0, _LONGEST)
    return factor(np.arange(count) // k % n + 1, np.arange(n) + 1, labels, ordered=ordered)


@strict
def interaction(*columns: Any, drop: bool = False, sep: str = ".") -> pd.Categorical:
    """Make a factor of the combinations of several, of which the first varies fastest.

    Args:
        columns: Factors, or values to make them of, all of one length.
        drop: Leave out the combinations that do not occur.
        sep: What stands between the labels.

    Returns:
        A Categorical with labels such as "a.x".

    Examples:
        >>> interaction(["a", "b"], ["x", "y"]).categories.tolist()
        ['a.x', 'b.x', 'a.y', 'b.y']
    """
    vectors = [as_vector(values, "a factor") for values in columns]
    if not vectors or not isinstance(sep, str):
        raise ArgumentError("interaction() needs at least one factor, and text as sep.")
    if len(lengths := {len(vector) for vector in vectors}) > 1:
        raise DataError(f"interaction() needs factors of one length, not {sorted(lengths)}.")
    return factors.crossed(vectors, sep, flag("drop", drop)).categorical()


def _optional(values: Any, name: str) -> Vector | None:
    return None if values is None else as_vector(values, name)
