"""Functions of base R under their own names, on Python's values."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, number, strict, whole_number
from rparity._core.errors import DataError
from rparity._core.values import arithmetic, factors, layout
from rparity._core.values import format as formats
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector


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
def format(x: Any, digits: int = 7, nsmall: int = 0, *, scientific: bool | None = None) -> Any:
    """Write values as R does: in one notation, with the fewest common decimals.

    Args:
        x: A value or a sequence.
        digits: The significant digits that each number needs at least.
        nsmall: The fewest decimals in fixed notation.
        scientific: Force scientific notation or fixed; by default the narrower one wins.

    Returns:
        A string for one value, and a list of equally wide strings for several.

    Examples:
        >>> format(100000.0), format([1, 10.5])
        ('1e+05', [' 1.0', '10.5'])
    """
    vector = as_vector(x, "x")
    if vector.kind == "double":
        texts = formats.format_numbers(
            vector.values,
            whole_number("digits", digits, 1, 22),
            nsmall=whole_number("nsmall", nsmall, 0, 20),
            scientific=None if scientific is None else flag("scientific", scientific),
        )
    else:
        labels = ["NA" if text is None else text for text in vector.texts()]
        texts = layout.pad_together(labels, right=not vector.is_coded)
    return texts[0] if np.ndim(x) == 0 else texts


@strict
def format_pval(pv: Any, digits: int = 5, eps: float = 2.0**-52) -> Any:
    """Write p-values as R's tables do.

    Args:
        pv: A p-value or a sequence of them.
        digits: The significant digits.
        eps: Smaller values are written as below this.

    Returns:
        A string for one p-value, and a list for several.

    Examples:
        >>> format_pval([0.512, 1e-20], digits=3)
        ['0.512', '<2e-16']
    """
    texts = formats.format_p_values(
        _numbers(pv).ravel(), whole_number("digits", digits, 1, 22), eps=number("eps", eps, 0)
    )
    return texts[0] if np.ndim(pv) == 0 else texts


@strict
def round(x: Any, digits: float = 0) -> Any:
    """Round as R does, which settles decimal ties differently from Python and NumPy.

    Args:
        x: A number, or an array, Series, table or data frame of numbers.
        digits: The decimals to keep; a negative number rounds to tens, hundreds and so on.

    Returns:
        The rounded numbers, in the form of `x`.

    Examples:
        >>> round([0.15, 0.25, 0.35], 1).tolist()
        [0.1, 0.2, 0.3]
    """
    return _like(x, arithmetic.round_to(_numbers(x), number("digits", digits)))


@strict
def signif(x: Any, digits: float = 6) -> Any:
    """Round to significant digits, as R does.

    Args:
        x: A number, or an array, Series, table or data frame of numbers.
        digits: The digits to keep.

    Returns:
        The rounded numbers, in the form of `x`.

    Examples:
        >>> signif(123456, 2)
        120000.0
    """
    return _like(x, arithmetic.signif_to(_numbers(x), number("digits", digits, -1e9)))


@strict
def zapsmall(x: Any, digits: float = 7) -> Any:
    """Round so that values which are tiny beside the largest become 0.

    Args:
        x: A number, or an array, Series, table or data frame of numbers.
        digits: The significant digits that the largest value keeps.

    Returns:
        The rounded numbers, in the form of `x`.

    Examples:
        >>> zapsmall([1, 1e-20]).tolist()
        [1.0, 0.0]
    """
    return _like(x, arithmetic.zap_small(_numbers(x), number("digits", digits)))


def _optional(values: Any, name: str) -> Vector | None:
    return None if values is None else as_vector(values, name)


def _numbers(x: Any) -> Floats:
    try:
        return np.asarray(x, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"x must hold numbers: {error}.") from None


def _like(x: Any, values: Floats) -> Any:
    if isinstance(x, pd.DataFrame):
        return type(x)(values, index=x.index, columns=x.columns)
    if isinstance(x, pd.Series):
        return type(x)(values, index=x.index, name=x.name)
    return values if values.ndim else float(values)
