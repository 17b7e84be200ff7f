"""The studentized range, by Copenhaver and Holland (1988), J. Stat. Comput. Simul. 30, 1-15.

R's values are those of this quadrature, whose error can reach the printed digits.
"""

import math

import numpy as np
from numpy.polynomial.legendre import leggauss

from rparity._core.values.arithmetic import log
from rparity._core.values.arrays import Floats

_PANELS = 50
_PANEL_WIDTHS = ((100, 1.0), (800, 0.5), (5000, 0.25), (25_000, 0.125))  # by the most df
_WIDEST_RANGE = 16
_LOG_OF_NEGLIGIBLE = -30
_TOLERANCE, _MOST_STEPS = 1e-4, 50
# Odeh and Evans (1974), AS 70. R's cubic coefficient is ten times the published one.
_NUMERATOR = (-0.453642210148e-4, -0.204231210125, -0.342242088547, -1.0, 0.322232421088)
_DENOMINATOR = (0.38560700634e-2, 0.103537752850, 0.531103462366, 0.588581570495, 0.993484626060e-1)


def range_levels(q: Floats, means: int, df: float) -> Floats:
    """R's `ptukey`."""
    from scipy.special import gammaln

    if df < 2:
        return np.full(len(q), np.nan)
    width = next((width for most, width in _PANEL_WIDTHS if df <= most), None)
    if width is None:
        return _normal_range_levels(q, means)
    nodes, weights = leggauss(16)
    half, total = df / 2, np.zeros(len(q))
    # In twice the variance, as in the paper: with many df, another form rounds differently.
    constant = half * math.log(df) - df * math.log(2) - gammaln(half) + math.log(width)
    for panel in range(_PANELS):
        doubled = (2 * panel + 1) * width + nodes * width
        logs = constant + (half - 1) * log(doubled) - doubled * df / 4
        if (counts := logs >= _LOG_OF_NEGLIGIBLE).any():
            levels = _normal_range_levels(np.outer(q, np.sqrt(doubled[counts] / 2)), means)
            total += levels @ (weights * np.exp(logs))[counts]
    return np.where(q == np.inf, 1, np.minimum(total, 1))


def _normal_range_levels(ranges: Floats, means: int) -> Floats:
    """The probability that the range of so many standard normals is at most this."""
    from scipy.special import ndtr

    nodes, weights = leggauss(12)
    w = np.minimum(ranges, _WIDEST_RANGE)[..., None]
    panels = np.where(w > 3, 2, 3)
    width, levels = (_WIDEST_RANGE - w) / 2 / panels, (2 * ndtr(w / 2) - 1) ** means
    for panel in range(3):
        z = w / 2 + width * (panel + (nodes + 1) / 2)
        heights = np.exp(-z * z / 2) * (ndtr(z) - ndtr(z - w)) ** (means - 1)
        area = (heights @ weights)[..., None] * width * means / math.sqrt(2 * math.pi)
        levels += area * (panel < panels)
    return np.where(ranges >= _WIDEST_RANGE, 1, np.minimum(levels[..., 0], 1))


def range_quantile(p: float, means: int, df: float) -> float:
    """R's `qtukey`: the secant method, which stops once a step is short."""
    if df < 2:
        return math.nan

    def excess(q: float) -> float:
        return float(range_levels(np.array([q]), means, df)[0]) - p

    last = _first_guess(p, means, df)
    last_excess = excess(last)
    point = last - 1 if last_excess > 0 and last > 1 else last + 1
    for _ in range(_MOST_STEPS):
        found = excess(point)
        step = found * (point - last) / (found - last_excess) if found != last_excess else 0
        last, last_excess, point = point, found, max(point - step, 0)
        if abs(point - last) < _TOLERANCE:
            break
    return point


def _first_guess(p: float, means: int, df: float) -> float:
    y = math.sqrt(-2 * math.log((1 - p) / 2))
    t = y + float(np.polyval(_NUMERATOR, y) / np.polyval(_DENOMINATOR, y))
    inverse_df = 1 / df if df < 120 else 0
    t += (t + t**3) * inverse_df / 4
    slope = 0.8832 - 0.2368 * t + (1.208 * t - 1.214) * inverse_df
    return t * (slope * math.log(means - 1) + 1.4142)
