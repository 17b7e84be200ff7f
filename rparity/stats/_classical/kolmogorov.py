"""The Kolmogorov-Smirnov tests."""

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rparity._core.arguments import flag, refuse_unknown, whole_number
from rparity._core.classical.htest import HTest
from rparity._core.errors import ArgumentError, DataError, suggestion, warn
from rparity._core.values.arithmetic import long_cumsum
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.stats._classical.distributions import probabilities
from rparity.stats._classical.inputs import Samples, Source, alternative_of, samples_of
from rparity.stats._classical.ranks import too_long
from rparity.stats._classical.simulation import random_tables, simulated_p_value

_NAMES = {"two.sided": "D", "greater": "D^+", "less": "D^-"}
_LARGEST_EXACT_SAMPLE_BY_DEFAULT, _LARGEST_EXACT_PRODUCT_BY_DEFAULT = 99, 9_999
_LARGEST_MATRIX, _MOST_LATTICE_POINTS, _MOST_DIAGONALS = 1500, 500_000_000, 500_000
_SERIES_TOLERANCE = 1e-6


def ks_test(
    x: Any,
    y: Any = None,
    *parameters: Any,
    alternative: str = "two.sided",
    exact: bool | None = None,
    simulate_p_value: bool = False,
    B: int = 2000,
    **named: Any,
) -> HTest:
    """Test whether a sample comes from a given continuous distribution, or from that of another.

    Args:
        x: Numbers, or a formula `"y ~ group"`.
        y: The second sample; a distribution function or its name, such as "pnorm"; or the
            formula's data frame.
        *parameters: The distribution function's parameters.
        alternative: "two.sided", or whether the distribution function of `x` is "less" or
            "greater" than the other.
        exact: Whether to compute the exact p-value. By default it is for one sample of under 100
            values without ties, and for two whose sizes have a product under 10,000.
        simulate_p_value: Whether a test of two samples draws its p-value, from R's stream.
        B: The number of those draws.
        **named: The distribution function's parameters by name; or with a formula, `data`,
            `subset`, `na_action` and `env` as in `t_test`.

    Returns:
        The test. Missing values are left out.

    Examples:
        >>> round(ks_test([0.6, 1.9, 2.4, 3.3], "pnorm", mean=2).statistic, 4)
        0.2102
    """
    alternative = alternative_of(alternative)
    exact = None if exact is None else flag("exact", exact)
    draws = whole_number("B", B, 1) if flag("simulate_p_value", simulate_p_value) else 0
    if isinstance(y, str) or callable(y):
        function = _distribution_function(y)
        source = Source(**{name: named.pop(name, None) for name in Source._fields})
        samples = _checked(samples_of(x, None, source))
        return _one_sample(samples, lambda q: function(q, *parameters, **named), alternative, exact)
    refuse_unknown("ks_test", named, ["alternative", "exact", "simulate_p_value", *Source._fields])
    samples = _checked(samples_of(x, y, Source(**named)))
    if samples.y is None or parameters:
        raise ArgumentError("y must be a second sample, or a distribution such as 'pnorm'.")
    return _two_samples(samples, samples.y, alternative, exact, draws)


def _checked(samples: Samples) -> Samples:
    for name, values in zip("xy", samples[:2], strict=True):
        if values is not None and not len(values):
            raise DataError(f"not enough {name!r} data: there are no values.")
    return samples


def _distribution_function(given: Any) -> Callable[..., Any]:
    if callable(given):
        return given
    functions = inspect.getmembers(probabilities, inspect.isfunction)
    known = {name: item for name, item in functions if item.__module__ == probabilities.__name__}
    if given not in known:
        raise ArgumentError(f"{given!r} is no distribution function.{suggestion(given, known)}")
    return known[given]


def _result(way: str, samples: Samples, alternative: str, distance: float, p_value: float) -> HTest:
    first, second = samples.levels or ("x", "y")
    other = "the null hypothesis" if samples.y is None else f"that of {second}"
    side = f"the CDF of {first} lies {'below' if alternative == 'less' else 'above'} {other}"
    return HTest(
        f"{way}-sample Kolmogorov-Smirnov test",
        samples.data_name,
        min(max(p_value, 0), 1),
        statistic=(_NAMES[alternative], distance),
        alternative="two-sided" if alternative == "two.sided" else side,
    )


def _one_sample(
    samples: Samples, function: Callable[[Floats], Any], alternative: str, exact: bool | None
) -> HTest:
    values, n = np.sort(samples.x), len(samples.x)
    if has_ties := (values[1:] == values[:-1]).any():
        warn("ties should not be present for the one-sample Kolmogorov-Smirnov test")
    levels = np.asarray(function(values), dtype=float)
    if levels.shape != values.shape or not ((levels >= 0) & (levels <= 1)).all():
        raise DataError("The distribution function must give a probability for each value.")
    excess = levels - np.arange(n) / n
    below, above = float(excess.max()), float(1 / n - excess.min())
    distance = {"two.sided": max(below, above), "less": below, "greater": above}[alternative]
    if exact is None:
        exact = n <= _LARGEST_EXACT_SAMPLE_BY_DEFAULT and not has_ties
    if not exact:
        p_value = _limiting_tail(math.sqrt(n) * distance, alternative)
    elif alternative == "two.sided":
        p_value = 1 - _kolmogorov_level(distance, n)
    else:
        from scipy.special import smirnov

        p_value = float(smirnov(n, distance))
    way = "Exact one" if exact else "Asymptotic one"
    return _result(way, samples, alternative, distance, p_value)


def _limiting_tail(z: float, alternative: str) -> float:
    """Kolmogorov's series, cut off where R's are."""
    if alternative != "two.sided":
        return math.exp(-2 * z * z)
    if z < 1:
        return (
            1 - math.sqrt(2 * math.pi) / z * math.exp(-(math.pi**2) / (8 * z * z)) if z > 0 else 1
        )
    terms = [2 * math.exp(-2 * z * z)]
    while abs(terms[-1]) > _SERIES_TOLERANCE:
        k = len(terms) + 1
        terms.append(math.copysign(2 * math.exp(-2 * z * z * k * k), -terms[-1]))
    return sum(terms)


def _kolmogorov_level(distance: float, n: int) -> float:
    """P(D < distance): Marsaglia, Tsang and Wang (2003), J. Stat. Software 8(18)."""
    from scipy.special import gammaln

    k = int(n * distance) + 1
    size, h = 2 * k - 1, k - n * distance
    if size > _LARGEST_MATRIX:
        raise too_long(f"{n:,} values")
    steps = np.subtract.outer(np.arange(size), np.arange(size)) + 1
    matrix, powers = 1.0 * (steps >= 0), h ** np.arange(1, size + 1)
    matrix[:, 0] -= powers
    matrix[-1] -= powers[::-1]
    matrix[-1, 0] += max(2 * h - 1, 0) ** size
    matrix *= np.exp(-gammaln(np.maximum(steps, 0) + 1))
    power, exponent = matrix, 0
    for bit in f"{n:b}"[1:]:
        power = power @ power if bit == "0" else matrix @ (power @ power)
        shift = math.frexp(power[k - 1, k - 1])[1]
        power, exponent = np.ldexp(power, -shift), 2 * exponent + shift
    level = float(power[k - 1, k - 1])
    for factor in range(1, n + 1):
        level, shift = math.frexp(level * factor / n)
        exponent += shift
    return math.ldexp(level, exponent)


def _two_samples(
    samples: Samples, y: Floats, alternative: str, exact: bool | None, draws: int
) -> HTest:
    m, n = len(samples.x), len(y)
    pooled = np.concatenate([np.sort(samples.x), np.sort(y)])
    order = np.argsort(pooled, kind="stable")
    ordered = pooled[order]
    ends_a_value = np.append(ordered[1:] != ordered[:-1], True)
    gaps = long_cumsum(np.where(order < m, 1 / m, -1 / n))[ends_a_value]
    distance = float(_distances(gaps, alternative).max())
    # Halfway down to the next possible value, so that rounding cannot decide a comparison.
    bar = (0.5 + math.floor(distance * m * n - 1e-7)) / (m * n)
    if draws and distance <= 0:  # for which R draws nothing
        way, p_value = "Monte-Carlo", 1.0
    elif draws:
        counts = np.diff(np.flatnonzero(ends_a_value), prepend=-1)
        way, p_value = "Monte-Carlo", _drawn_tail(bar, m, n, counts, alternative, draws)
    elif m * n <= _LARGEST_EXACT_PRODUCT_BY_DEFAULT if exact is None else exact:
        way, p_value = "Exact", _smirnov_tail(bar, m, n, ends_a_value, alternative)
    else:
        if not ends_a_value.all():
            warn("p-value will be approximate in the presence of ties")
        z = math.sqrt(m * n / (m + n)) * distance
        way, p_value = "Asymptotic", _limiting_tail(z, alternative)
    return _result(f"{way} two", samples, alternative, distance, p_value)


def _distances(gaps: Floats, alternative: str) -> Floats:
    return np.abs(gaps) if alternative == "two.sided" else -gaps if alternative == "less" else gaps


def _smirnov_tail(bar: float, m: int, n: int, ends_a_value: Bools, alternative: str) -> float:
    """The share of lattice paths that reach the bar, by Viehmann (2021), arXiv:2102.08037."""
    if m * n > _MOST_LATTICE_POINTS or m + n > _MOST_DIAGONALS:
        raise too_long(f"samples of {m:,} and {n:,} values")
    reached = np.zeros(m + 2)  # by the number of values of x so far, plus 1
    for total in range(1, m + n + 1):
        low, high = max(0, total - n), min(m, total)
        i = np.arange(low, high + 1)
        shares = (i * reached[low : high + 1] + (total - i) * reached[low + 1 : high + 2]) / total
        if ends_a_value[total - 1]:
            shares[_distances(i / m - (total - i) / n, alternative) >= bar] = 1
        reached[low + 1 : high + 2] = shares
    return float(reached[-1])


def _drawn_tail(bar: float, m: int, n: int, counts: Ints, alternative: str, draws: int) -> float:
    def reaches(tables: Ints) -> Bools:
        gaps = np.cumsum(tables[:, :, 0] / m - tables[:, :, 1] / n, axis=1)
        return _distances(gaps, alternative).max(axis=1) >= bar

    return simulated_p_value(map(reaches, random_tables(counts, np.array([m, n]), draws)))
