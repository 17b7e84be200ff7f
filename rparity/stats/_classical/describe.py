"""Quantiles, and measures of centre and spread."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rparity._core.arguments import flag, number, strict, whole_number
from rparity._core.classical.moments import mean_and_variance
from rparity._core.classical.quantiles import middle_value, sample_quantiles
from rparity._core.classical.samples import numbers_of, without_missing
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_numbers
from rparity.stats._classical.printed import NumberVector

_PROBABILITY_SLACK = 100 * 2.0**-52
_MOST_NAMES_FORMATTED_ALONE = 99


@strict
def quantile(
    x: Any,
    probs: ArrayLike = (0, 0.25, 0.5, 0.75, 1),
    na_rm: bool = False,
    names: bool = True,
    type: int = 7,
    digits: int = 7,
) -> pd.Series:
    """Sample quantiles, in any of the nine types of Hyndman and Fan (1996).

    Args:
        x: Numbers.
        probs: The probabilities.
        na_rm: Whether to drop missing values, which are otherwise an error.
        names: Whether to label the quantiles by their percentages.
        type: 1 to 3 pick among the values, and 4 to 9 interpolate. SAS uses 2, and SPSS 6.
        digits: The significant digits of the percentages.

    Returns:
        The quantiles.

    Examples:
        >>> quantile([1, 2, 4, 8], [0.25, 0.5]).to_dict()
        {'25%': 1.75, '50%': 3.0}
    """
    wanted = numbers_of(probs, "probs")
    if ((wanted < -_PROBABILITY_SLACK) | (wanted > 1 + _PROBABILITY_SLACK)).any():
        raise ArgumentError("probs must lie between 0 and 1; they are not percentages.")
    wanted = np.clip(wanted, 0, 1)
    found = sample_quantiles(_complete(x, na_rm), wanted, whole_number("type", type, 1, 9))
    if not flag("names", names):
        return NumberVector(found)
    return NumberVector(found, _percentages(100 * wanted, whole_number("digits", digits, 1, 22)))


def _percentages(percents: Floats, digits: int) -> list[str]:
    if len(percents) > _MOST_NAMES_FORMATTED_ALONE:
        texts = format_numbers(percents, digits)
    else:
        texts = [format_numbers([percent], digits, scientific=False)[0] for percent in percents]
    return ["" if text.endswith("NA") else f"{text.strip()}%" for text in texts]


def _complete(x: Any, na_rm: bool) -> Floats:
    values = numbers_of(x, "x")
    present = without_missing(values)
    if not flag("na_rm", na_rm) and len(present) < len(values):
        raise DataError("x has missing values, which are not allowed unless na_rm=True.")
    return present


@strict
def IQR(x: Any, na_rm: bool = False, type: int = 7) -> float:
    """The distance between the quartiles.

    Args:
        x: Numbers.
        na_rm: Whether to drop missing values, which are otherwise an error.
        type: As in `quantile`.

    Returns:
        The interquartile range.

    Examples:
        >>> IQR([1, 2, 4, 8])
        3.25
    """
    kind = whole_number("type", type, 1, 9)
    low, high = sample_quantiles(_complete(x, na_rm), [0.25, 0.75], kind).tolist()
    return high - low


@strict
def median(x: Any, na_rm: bool = False) -> float:
    """The middle value, or the mean of the middle two.

    Args:
        x: Numbers.
        na_rm: Whether to drop missing values. Unlike in pandas, they otherwise give NaN.

    Returns:
        The median.

    Examples:
        >>> median([1, 2, 4, None], na_rm=True)
        2.0
    """
    return middle_value(_values(x, na_rm))


@strict
def sd(x: Any, na_rm: bool = False) -> float:
    """The standard deviation, with the divisor n - 1 and R's last bit.

    Args:
        x: Numbers.
        na_rm: Whether to drop missing values. Unlike in pandas, they otherwise give NaN.

    Returns:
        The standard deviation.

    Examples:
        >>> sd([1, 3, 5])
        2.0
    """
    return math.sqrt(mean_and_variance(_values(x, na_rm))[1])


@strict
def mad(
    x: Any,
    center: float | None = None,
    constant: float = 1.4826,
    na_rm: bool = False,
    low: bool = False,
    high: bool = False,
) -> float:
    """The median absolute deviation, by default scaled to estimate a normal's standard deviation.

    Args:
        x: Numbers.
        center: What to measure from; by default, the median.
        constant: The factor of scale.
        na_rm: Whether to drop missing values, which otherwise give NaN.
        low: Of an even number of deviations, take the smaller of the middle two.
        high: Take the larger.

    Returns:
        The scaled deviation.

    Examples:
        >>> mad([1, 2, 4, 8, 16], constant=1)
        3.0
    """
    values, factor = _values(x, na_rm), number("constant", constant)
    low, high = flag("low", low), flag("high", high)
    if low and high:
        raise ArgumentError("low and high cannot both be True.")
    centre = middle_value(values) if center is None else number("center", center)
    with np.errstate(invalid="ignore"):
        deviations = np.abs(values - centre)
    place, known = len(values) // 2 - low, np.count_nonzero(~np.isnan(deviations))
    if (low or high) and len(values) % 2 == 0 and 0 <= place < known:
        if known < len(values):
            warn("As in R, low and high count missing values as the largest.", RQuirkWarning)
        return factor * float(np.partition(deviations, place)[place])
    return factor * middle_value(deviations)


def _values(x: Any, na_rm: bool) -> Floats:
    values = numbers_of(x, "x")
    return without_missing(values) if flag("na_rm", na_rm) else values
