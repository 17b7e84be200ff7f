"""The Shapiro-Wilk test, by Royston (1995), Applied Statistics 44, 547-551, Remark AS R94."""

import math
from statistics import NormalDist
from typing import Any

import numpy as np

from rparity._core.arguments import strict
from rparity._core.classical.htest import HTest
from rparity._core.classical.samples import numbers_of, without_missing
from rparity._core.errors import DataError
from rparity._core.values.arithmetic import plain_sum
from rparity._core.values.arrays import Floats
from rparity.stats._classical import tails
from rparity.stats._classical.inputs import name_of

_FEWEST, _MOST = 3, 5000
_LARGEST_SMALL_SAMPLE = 11
# Polynomials in 1 / sqrt(n), from the highest power, that correct the two outermost weights.
_OUTER_CORRECTIONS = (
    (-2.706056, 4.434685, -2.07119, -0.147981, 0.221157, 0),
    (-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0),
)


@strict
def shapiro_test(x: Any) -> HTest:
    """The Shapiro-Wilk test of normality.

    Args:
        x: From 3 to 5,000 numbers. Missing values are left out.

    Returns:
        The test.

    Examples:
        >>> round(shapiro_test([24.8, 22.6, 22.6, 17.4]).statistic, 4)
        0.8729
    """
    values = np.sort(without_missing(numbers_of(x, "x")))
    if not _FEWEST <= len(values) <= _MOST:
        raise DataError(f"sample size must be between 3 and 5000, not {len(values)}.")
    if values[0] == values[-1]:
        raise DataError("all 'x' values are identical.")
    with np.errstate(invalid="ignore"):
        scaled, weights = values / (values[-1] - values[0]), _weights(len(values))
        scaled, weights = (part - plain_sum(part) / len(part) for part in (scaled, weights))
    bound = math.sqrt(plain_sum(weights * weights) * plain_sum(scaled * scaled))
    product = plain_sum(weights * scaled)
    shortfall = (bound - product) * (bound + product) / (bound * bound)
    return HTest(
        "Shapiro-Wilk normality test",
        name_of(x, "x"),
        _p_value(max(shortfall, 0), len(values)),
        statistic=("W", 1 - shortfall),
    )


def _weights(n: int) -> Floats:
    """Of the values in rising order."""
    half = np.array([math.sqrt(0.5)])
    if n > _FEWEST:
        shares = (np.arange(1, n // 2 + 1) - 0.375) / (n + 0.25)
        scores = -np.array([NormalDist().inv_cdf(share) for share in shares.tolist()])
        squares, count = 2 * plain_sum(scores * scores), 2 if n > 5 else 1
        outer = scores[:count] / math.sqrt(squares)
        outer += [np.polyval(terms, 1 / math.sqrt(n)) for terms in _OUTER_CORRECTIONS[:count]]
        rest = (squares - 2 * np.sum(scores[:count] ** 2)) / (1 - 2 * np.sum(outer**2))
        half = np.concatenate([outer, scores[count:] / math.sqrt(rest)])
    return np.concatenate([-half, np.zeros(n % 2), half[::-1]])


def _p_value(shortfall: float, n: int) -> float:
    """From 1 - W, by a transformation to normality."""
    if n == _FEWEST:
        # The constants are 6 / pi and pi / 3, to R's digits.
        angle = math.asin(math.sqrt(1 - shortfall))
        return max(1.90985931710274 * (angle - 1.04719755119660), 0)
    y = math.log(shortfall) if shortfall else -math.inf
    if n <= _LARGEST_SMALL_SAMPLE:
        bound = 0.459 * n - 2.273
        if y >= bound:
            return 1e-99
        y = -math.log(bound - y)
        centre = np.polyval((-6.714e-4, 0.025054, -0.39978, 0.544), n)
        log_sd = np.polyval((-0.0020322, 0.062767, -0.77857, 1.3822), n)
    else:
        centre = np.polyval((0.0038915, -0.083751, -0.31082, -1.5861), math.log(n))
        log_sd = np.polyval((0.0030302, -0.082676, -0.4803), math.log(n))
    return tails.of_normal(float(y - centre) / math.exp(log_sd))[1]
