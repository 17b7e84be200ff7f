"""Sums, rounding and elementary functions with R's last bit."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterator
from contextvars import ContextVar

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.values.arrays import Floats

_MANY_VALUES = 2_000  # from which it pays to import SciPy
_any_last_bit = ContextVar("any_last_bit", default=False)


def long_sum(values: ArrayLike) -> float:
    """R's `sum`: a running sum in long double. NumPy's own sum is pairwise."""
    return float(_running_total(values))


def long_cumsum(values: ArrayLike) -> Floats:
    """R's `cumsum`."""
    return np.cumsum(np.asarray(values), dtype=np.longdouble).astype(float)


def plain_sum(values: ArrayLike) -> float:
    """A running sum in double, as a C loop makes it."""
    totals = np.cumsum(np.asarray(values), dtype=float)
    return float(totals[-1]) if len(totals) else 0.0


def column_mean(values: Floats) -> float:
    """R's `colMeans` of one column, which unlike `mean` makes a single pass."""
    return float(_running_total(values) / len(values)) if len(values) else math.nan


def mean(values: Floats) -> float:
    """R's `mean`, which corrects its first estimate in a second pass."""
    if not len(values):
        return math.nan
    estimate = _running_total(values) / len(values)
    if np.isfinite(estimate):
        estimate += _running_total(values.astype(np.longdouble) - estimate) / len(values)
    return float(estimate)


def variance(values: Floats) -> float:
    """R's `var`."""
    if len(values) < 2:
        return math.nan
    deviations = values.astype(np.longdouble) - mean(values)
    return float(_running_total(deviations * deviations) / (len(values) - 1))


def quantiles(values: Floats, probabilities: ArrayLike) -> Floats:
    """R's default `quantile` (type 7) of values that are not missing."""
    places = 1 + (len(values) - 1) * np.asarray(probabilities, dtype=float)
    ordered = np.sort(values)
    below = ordered[np.floor(places).astype(int) - 1]
    above = ordered[np.ceil(places).astype(int) - 1]
    fraction = places - np.floor(places)
    with np.errstate(invalid="ignore"):
        return np.where(below == above, below, (1 - fraction) * below + fraction * above)


def _running_total(values: ArrayLike) -> np.longdouble:
    # Unlike a sum, a difference is never taken pairwise.
    with np.errstate(invalid="ignore"):
        return 0 - np.subtract.reduce(np.ravel(values), dtype=np.longdouble, initial=0)


def round_to(values: ArrayLike, digits: float = 0) -> Floats:
    """R's `round`: the nearer of the two neighbours as doubles, and the even one on a tie."""
    x = np.asarray(values, dtype=float)
    places = math.floor(min(max(digits, -308), 308) + 0.5)
    if places == 0:
        return np.rint(x)
    size, scale = np.abs(x), power_of_ten(abs(places))
    scale = scale if places > 0 else 1 / scale
    with np.errstate(all="ignore"):
        low = np.floor(size * scale)
        down, up = low / scale, np.ceil(size * scale) / scale
        goes_down = (size - down < up - size) | ((size - down == up - size) & (low % 2 == 0))
        too_precise = places + (np.frexp(size)[1] - 0.5) * math.log10(2) > 15
    return np.where(too_precise | ~np.isfinite(x), x, np.copysign(np.where(goes_down, down, up), x))


def signif_to(values: ArrayLike, digits: float = 6) -> Floats:
    """R's `signif`."""
    x = np.asarray(values, dtype=float)
    kept = max(1, math.floor(min(digits, 30) + 0.5))
    return np.array([_signif(value, kept) for value in x.ravel().tolist()]).reshape(x.shape)


def _signif(value: float, digits: int) -> float:
    if value == 0 or not math.isfinite(value) or digits > 22:
        return value
    places = digits - 1 - math.floor(math.log10(abs(value)))
    if places > 308:
        return float(f"{value:.{digits - 1}e}")
    scale = power_of_ten(abs(places))
    return round(value * scale) / scale if places > 0 else round(value / scale) * scale


def zap_small(values: ArrayLike, digits: float = 7) -> Floats:
    """R's `zapsmall`."""
    x = np.asarray(values, dtype=float)
    largest = np.abs(x[~np.isnan(x)]).max(initial=0)
    return round_to(x, max(0, digits - math.log10(largest)) if largest > 0 else digits)


def power_of_ten(exponent: int) -> float:
    """10 to a power by repeated squaring, as R makes it, which is inexact for large ones."""
    power, square = 1.0, 10.0
    while exponent:
        if exponent & 1:
            power *= square
        exponent, square = exponent >> 1, square * square
    return power


def by_c_library(
    vectorised: Callable[..., Floats], scalar: Callable[..., float], *arguments: ArrayLike
) -> Floats:
    """Apply a function of `math`, which is R's, where NumPy's may differ in the last bit.

    NumPy's supplies the infinite and missing results, for which `math` raises.
    """
    arrays = np.broadcast_arrays(*(np.asarray(argument, dtype=float) for argument in arguments))
    with np.errstate(all="ignore"):
        result = np.array(vectorised(*arrays))
    finite = np.isfinite(result)
    result[finite] = list(map(scalar, *(array[finite].tolist() for array in arrays)))
    return result


@contextlib.contextmanager
def any_last_bit(will_do: bool) -> Iterator[None]:
    """Let `log`, `exp` and their kin be NumPy's, which with AVX-512 are five times as fast."""
    before = _any_last_bit.set(will_do)
    try:
        yield
    finally:
        _any_last_bit.reset(before)


def log(values: ArrayLike) -> Floats:
    """R's `log`, to the bit."""
    return _by_box_cox("boxcox", np.log, math.log, values)


def exp(values: ArrayLike) -> Floats:
    """R's `exp`, to the bit."""
    return _by_box_cox("inv_boxcox", np.exp, math.exp, values)


def log1p(values: ArrayLike) -> Floats:
    """R's `log1p`, to the bit."""
    return _by_box_cox("boxcox1p", np.log1p, math.log1p, values)


def expm1(values: ArrayLike) -> Floats:
    """R's `expm1`, to the bit."""
    return _by_box_cox("inv_boxcox1p", np.expm1, math.expm1, values)


def _by_box_cox(
    name: str, vectorised: Callable[..., Floats], scalar: Callable[..., float], values: ArrayLike
) -> Floats:
    """At the power 0, SciPy's Box-Cox transformations are plain loops over C's functions."""
    if _any_last_bit.get():
        return vectorised(values)
    if "scipy.special" not in sys.modules and np.size(values) < _MANY_VALUES:
        return by_c_library(vectorised, scalar, values)
    from scipy import special

    return getattr(special, name)(np.asarray(values, dtype=float), 0.0)
