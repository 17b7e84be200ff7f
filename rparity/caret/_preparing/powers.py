"""Power transformations towards normality, with their exponents by maximum likelihood.

They are those of Box and Cox (1964), JRSS B 26, 211-252, and of Yeo and Johnson (2000),
Biometrika 87, 954-959.
"""

import math

import numpy as np

from rparity._core.values.arithmetic import log, log1p
from rparity._core.values.arrays import Floats

_BOX_COX_GRID = -2 + np.arange(41) * 0.1
_YEO_JOHNSON_LIMIT = 3
_LEAST_VALUES_FOR_YEO_JOHNSON = 3
_NEGLIGIBLE = 0.001


def _power(values: Floats, exponent: float, zero_within: float) -> Floats:
    with np.errstate(all="ignore"):
        return (
            log(values)
            if abs(exponent) < zero_within
            else (np.float_power(values, exponent) - 1) / exponent
        )


def box_cox_exponent(values: Floats, least_distinct: int) -> float | None:
    """The best of -2, -1.9, ..., 2; None if the values are too few or not all positive."""
    if len(np.unique(values)) < max(2, least_distinct) or values.min() <= 0:
        return None
    relative = values / math.exp(log(values).mean())
    spreads = [_power(relative, exponent, _NEGLIGIBLE).var() for exponent in _BOX_COX_GRID]
    return float(_BOX_COX_GRID[np.argmin(spreads)])


def box_cox(values: Floats, exponent: float, fudge: float) -> Floats:
    """An exponent within `fudge` of 0 gives the logarithm, and one as near to 1 no change."""
    return values if abs(exponent - 1) < fudge else _power(values, exponent, max(fudge, 1e-12))


def yeo_johnson_exponent(values: Floats) -> float | None:
    """The best between -3 and 3; None if that is a limit, or the values are too few."""
    from scipy.optimize import fminbound

    if len(np.unique(values)) < _LEAST_VALUES_FOR_YEO_JOHNSON:
        return None
    jacobian = (np.sign(values) * log1p(np.abs(values))).sum()

    def cost(exponent: float) -> float:
        with np.errstate(all="ignore"):
            spread = log(yeo_johnson(values, exponent).var())
        return len(values) * spread / 2 - (exponent - 1) * jacobian

    best = float(fminbound(cost, -_YEO_JOHNSON_LIMIT, _YEO_JOHNSON_LIMIT, xtol=1e-4))
    return best if _YEO_JOHNSON_LIMIT - abs(best) > _NEGLIGIBLE else None


def yeo_johnson(values: Floats, exponent: float) -> Floats:
    """Box and Cox's transformation of 1 + x, mirrored for negative values."""
    above = _power(1 + values, exponent, _NEGLIGIBLE)
    return np.where(values >= 0, above, -_power(1 - values, 2 - exponent, _NEGLIGIBLE))
