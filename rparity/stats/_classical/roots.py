"""R's `uniroot`: Brent's method (1973), "Algorithms for Minimization without Derivatives", ch. 4.

R prints more digits of a root than it finds, so the path to it must be R's. SciPy's differs.
"""

import math
from collections.abc import Callable

_EPSILON = 2.0**-52
_MOST_STEPS = 1000


def root_between(
    function: Callable[[float], float], ends: tuple[float, float], tolerance: float
) -> float:
    """Where the search stops. The function's signs must differ at the two ends."""
    last, best = ends
    f_last, f_best = function(last), function(best)
    if f_last == 0:
        return last
    other, f_other = last, f_last  # always on the far side of the root from the best point
    for _ in range(_MOST_STEPS):
        last_step = best - last
        if abs(f_other) < abs(f_best):
            last, best, other = best, other, best
            f_last, f_best, f_other = f_best, f_other, f_best
        least_step, step = 2 * _EPSILON * abs(best) + tolerance / 2, (other - best) / 2
        if abs(step) <= least_step or f_best == 0:
            break
        if abs(last_step) >= least_step and abs(f_last) > abs(f_best):
            p, q = _interpolated((last, best, other), (f_last, f_best, f_other))
            stays_inside = p < 0.75 * (other - best) * q - abs(least_step * q) / 2
            if stays_inside and p < abs(last_step * q / 2):
                step = p / q
        if abs(step) < least_step:
            step = least_step if step > 0 else -least_step
        last, f_last = best, f_best
        best += step
        f_best = function(best)
        if f_best != 0 and math.copysign(1, f_best) == math.copysign(1, f_other):
            other, f_other = last, f_last
    return best


def _interpolated(
    points: tuple[float, float, float], values: tuple[float, float, float]
) -> tuple[float, float]:
    """The step to the root of a line or an inverse parabola, as p / q with p >= 0."""
    (last, best, other), (f_last, f_best, f_other) = points, values
    s = f_best / f_last
    if last == other:
        p, q = (other - best) * s, 1 - s
    else:
        q, r = f_last / f_other, f_best / f_other
        p = s * ((other - best) * q * (q - r) - (best - last) * (r - 1))
        q = (q - 1) * (r - 1) * (s - 1)
    return (p, -q) if p > 0 else (-p, q)
