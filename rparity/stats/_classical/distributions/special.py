"""The special functions behind the distributions, on arrays.

Masses follow Loader (2000), "Fast and accurate computation of binomial probabilities". Tails are
SciPy's, but for long vectors, where it is slower than R, and for logarithms of tails that are too
small for a double.
"""

import numpy as np
from scipy import special

from rparity._core.values.arrays import Bools, Floats

LOG_ROOT_2_PI = 0.918938533204672741780329736406  # the logarithm of a rounded pi is a bit off
SMALLEST_TAIL = 1e-290
_SHORTEST_LONG_VECTOR = 20_000
_MODERATE_SHAPES = 0.1, 2000.0  # between these, the continued fractions keep 11 digits
_STIRLING_SERIES = (-691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_LARGEST_WITHOUT_SERIES = 15
_NEAR = 0.1
_TERMS_NEAR = 8


def _stirling_errors_of_halves() -> Floats:
    """For 0.5, 1, ..., 15, down from the series at larger values, in extended precision."""
    errors = np.zeros(4 * _LARGEST_WITHOUT_SERIES + 3, dtype=np.longdouble)
    n = np.arange(len(errors), dtype=np.longdouble) / 2
    errors[-2:] = np.polyval(_STIRLING_SERIES, n[-2:] ** -2) / n[-2:]
    for k in reversed(range(1, len(errors) - 2)):
        errors[k] = errors[k + 2] + (n[k] + 0.5) * np.log1p(1 / n[k]) - 1
    return errors[: 2 * _LARGEST_WITHOUT_SERIES + 1].astype(float)


_ERRORS_OF_HALVES = _stirling_errors_of_halves()


def stirling_error(n: Floats) -> Floats:
    """log(n!) less Stirling's approximation of it."""
    errors = np.polyval(_STIRLING_SERIES, 1 / (n * n)) / n
    is_small = (n > 0) & (n <= _LARGEST_WITHOUT_SERIES)
    if is_small.any():
        small = n[is_small]
        halves = (2 * small).astype(int)
        found = _ERRORS_OF_HALVES[halves]
        if (other := halves != 2 * small).any():
            m = small[other]
            found[other] = special.gammaln(m + 1) - (m + 0.5) * np.log(m) + m - LOG_ROOT_2_PI
        errors[is_small] = found
    return errors


def deviance(x: Floats, mean: Floats) -> Floats:
    """x log(x / mean) + mean - x, by a series where its terms would cancel."""
    logs = special.xlogy(1, x / mean)
    values = np.where(x > mean, x * (logs - 1) + mean, x * logs + mean - x)
    near = np.flatnonzero(np.abs(x - mean) < _NEAR * (x + mean))
    if len(near):
        x, mean = (part if len(part) == 1 else part[near] for part in (x, mean))
        v = (x - mean) / (x + mean)
        total, term, square = (x - mean) * v, 2 * x * v, v * v
        for j in range(1, _TERMS_NEAR + 1):
            term *= square
            total += term / (2 * j + 1)
        values[near] = total
    return values


def log_poisson_mass(x: Floats, mean: Floats) -> Floats:
    """The logarithm of a Poisson probability, for any x >= 0."""
    values = -stirling_error(x) - deviance(x, mean) - LOG_ROOT_2_PI - 0.5 * np.log(x)
    return np.where(x == 0, -mean, np.where(np.isinf(mean), -np.inf, values))


def log_binomial_mass(x: Floats, n: Floats, p: Floats, q: Floats) -> Floats:
    """The logarithm of a binomial probability, for any x in 0..n; q is 1 - p."""
    values = stirling_error(n) - stirling_error(x) - stirling_error(n - x)
    values = values - deviance(x, n * p) - deviance(n - x, n * q)
    values -= 0.5 * (2 * LOG_ROOT_2_PI + special.xlogy(1, x) + np.log1p(-x / n))
    for at_end, share, other in ((x == 0, q, p), (x == n, p, q)):
        if at_end.any():
            power = np.where(share < other, special.xlogy(n, share), n * np.log1p(-other))
            values = np.where(at_end, np.where(n == 0, 0, power), values)
    return values


def gamma_tail(x: Floats, shape: Floats, upper: bool, log: bool) -> Floats:
    """A tail of the gamma distribution of scale 1."""
    if _suits_fractions(x, shape):
        return _gamma_by_fraction(x, shape, upper, log)
    wanted, other = special.gammainc, special.gammaincc
    if upper:
        wanted, other = other, wanted
    tails = wanted(shape, x)
    if not log:
        return tails
    logs = np.where(tails > 0.5, np.log1p(-other(shape, x)), np.log(tails))
    if (tiny := (tails < SMALLEST_TAIL) & (x > 0) & (x < np.inf)).any():
        x, shape = _where(tiny, x, shape)
        logs[tiny] = _gamma_by_fraction(x, shape, upper, log)
    return logs


def beta_tail(x: Floats, y: Floats, a: Floats, b: Floats, upper: bool, log: bool) -> Floats:
    """A tail of the beta distribution; y is 1 - x, to its own full precision."""
    if upper:
        x, y, a, b = y, x, b, a
    if _suits_fractions(x, a, b):
        return _beta_by_fraction(x, y, a, b, log)
    tails = _lower_beta(x, y, a, b)
    if not log:
        return tails
    logs = np.where(tails > 0.5, np.log1p(-_lower_beta(y, x, b, a)), np.log(tails))
    if (tiny := (tails < SMALLEST_TAIL) & (x > 0)).any():
        x, y, a, b = _where(tiny, x, y, a, b)
        logs[tiny] = _beta_by_fraction(x, y, a, b, log)
    return logs


def _lower_beta(x: Floats, y: Floats, a: Floats, b: Floats) -> Floats:
    tails = special.betainc(a, b, x)
    # The rounding of an x near 1 counts a times over, and without limit where b is below 1.
    blurred = (x > 0.5) & ((a > _MODERATE_SHAPES[1]) | (y < 1e-4))
    if (blurred := np.broadcast_to(blurred, tails.shape)).any():
        tails[blurred] = special.betaincc(*_where(blurred, b, a, y))
    return tails


def _suits_fractions(x: Floats, *shapes: Floats) -> bool:
    low, high = _MODERATE_SHAPES
    is_long = max(map(len, (x, *shapes))) >= _SHORTEST_LONG_VECTOR
    return is_long and not any(((shape < low) | (shape > high)).any() for shape in shapes)


def _gamma_by_fraction(x: Floats, shape: Floats, upper: bool, log: bool) -> Floats:
    from rparity.stats._classical.distributions.fractions import fill_gamma_ratios

    points, shapes = map(np.array, np.broadcast_arrays(x, shape))
    ratios = np.empty(len(points))
    fill_gamma_ratios(ratios, points, shapes)
    logs = shape * np.log(x) - x - special.gammaln(shape) + np.log(ratios)
    return _tail_from(np.where(x == np.inf, -np.inf, logs), (x < shape + 1) == upper, log)


def _beta_by_fraction(x: Floats, y: Floats, a: Floats, b: Floats, log: bool) -> Floats:
    from rparity.stats._classical.distributions.fractions import fill_beta_ratios

    turned = x * (b + 1) > y * (a + 1)
    ratios = np.empty(len(turned))
    fill_beta_ratios(ratios, *(np.where(turned, *pair) for pair in ((y, x), (b, a), (a, b))))
    logs = a * np.log(x) + b * np.log(y) - special.betaln(a, b) + np.log(ratios)
    return _tail_from(logs, turned, log)


def _tail_from(logs: Floats, is_other_tail: Bools, log: bool) -> Floats:
    tails = np.exp(logs)
    if log:
        return np.where(is_other_tail, np.log1p(-tails), logs)
    return np.where(is_other_tail, 1 - tails, tails)


def _where(chosen: Bools, *arrays: Floats) -> list[Floats]:
    return [np.broadcast_to(array, chosen.shape)[chosen] for array in arrays]
