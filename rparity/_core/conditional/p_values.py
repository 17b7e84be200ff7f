"""The asymptotic distribution of a quadratic statistic."""

import math

from numba import types

from rparity._core.runtime.external import scipy_function
from rparity._core.runtime.kernel import helper

_SIGNATURE = types.float64(types.float64, types.float64, types.intc)
_lower_tail = scipy_function("special.cython_special", "chdtr", _SIGNATURE)
_upper_tail = scipy_function("special.cython_special", "chdtrc", _SIGNATURE)


@helper
def chi_squared_tail(statistic: float, rank: int) -> float:
    """The p-value; 1 if the rank is 0."""
    if rank > 1:
        return _upper_tail(float(rank), statistic, 0)
    # The closed form for one degree of freedom is many times faster.
    return math.erfc(math.sqrt(statistic / 2)) if rank else 1.0


@helper
def chi_squared_log_level(statistic: float, rank: int) -> float:
    """log(1 - p), accurate in both tails."""
    tail = chi_squared_tail(statistic, rank)
    if tail > 0.99 and rank:
        return math.log(_lower_tail(float(rank), statistic, 0))
    return math.log1p(-tail)
