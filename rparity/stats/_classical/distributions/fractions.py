"""Kernels for the incomplete gamma and beta functions, less their leading factors.

The expansions are Abramowitz and Stegun's 6.5.29, 6.5.31 and 26.5.8. A continued fraction is
summed forwards, with its denominator scaled back to 1 at each step.
"""

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats

_PRECISION = 4e-16
_MOST_STEPS = 20_000


@helper
def _gamma_series(x: float, a: float) -> float:
    term = total = 1 / a
    for step in range(1, _MOST_STEPS):
        term *= x / (a + step)
        total += term
        if not term > _PRECISION * total:
            break
    return total


@helper
def _gamma_fraction(x: float, a: float) -> float:
    earlier, ratio = 0.0, 1 / (x + 1 - a)
    value = ratio
    for step in range(1, _MOST_STEPS):
        partial, whole = step * (a - step), x + 2 * step + 1 - a
        ratio = 1 / (whole + partial * ratio)
        last, value = value, (whole * value + partial * earlier) * ratio
        earlier = last * ratio
        if not abs(value - last) > _PRECISION * value:
            break
    return value


@lean_kernel
def fill_gamma_ratios(ratios: Floats, x: Floats, a: Floats) -> None:
    """The lower tail where x < a + 1, and else the upper, over x^a exp(-x) / gamma(a)."""
    for i in range(len(x)):
        ratios[i] = _gamma_series(x[i], a[i]) if x[i] < a[i] + 1 else _gamma_fraction(x[i], a[i])


@lean_kernel
def fill_beta_ratios(ratios: Floats, x: Floats, a: Floats, b: Floats) -> None:
    """The lower tail over x^a (1 - x)^b / beta(a, b), for x at most (a + 1) / (a + b + 2)."""
    for i in range(len(x)):
        ratio = 1 / (1 - (a[i] + b[i]) * x[i] / (a[i] + 1))
        earlier = value = ratio
        for step in range(1, _MOST_STEPS):
            middle = a[i] + 2 * step
            even = step * (b[i] - step) * x[i] / ((middle - 1) * middle)
            odd = -(a[i] + step) * (a[i] + b[i] + step) * x[i] / (middle * (middle + 1))
            numerator, denominator = value + even * earlier, 1 + even * ratio
            scale, last = 1 / (denominator + odd), value
            value = (numerator + odd * value) * scale
            earlier, ratio = numerator * scale, denominator * scale
            if not abs(value - last) > _PRECISION * value:
                break
        ratios[i] = value / a[i]
