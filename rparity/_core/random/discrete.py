"""Kernels that draw whole numbers, by the algorithms that R's help pages name.

The `fill_` kernels are as in `continuous`.
"""

import math
from typing import NamedTuple

import numpy as np

from rparity._core.random.continuous import (
    chi_squared,
    exponential,
    gamma,
    polynomial,
    signed_normal,
)
from rparity._core.random.inlining import inlined, uniform
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats, Ints

_SMALLEST_BINOMIAL_MEAN_FOR_REJECTION = 30
_LONGEST_BINOMIAL_INVERSION = 110
_NEAR_THE_MODE = 20
_GUIDE_CELLS = 1024
_SMALLEST_POISSON_MEAN_FOR_REJECTION = 10
_LONGEST_POISSON_INVERSION = 35
_POISSON_STEPS_WITHOUT_A_BRANCH = 12
_POISSON_SERIES = (
    *(0.125006, -0.1384794, 0.1421878, -0.1661269),
    *(0.2000118, -0.2500068, 0.3333333, -0.5),
)
_NORMAL_PEAK = 1 / math.sqrt(2 * math.pi)


class _Envelope(NamedTuple):
    """A triangle, two parallelograms and two exponential tails, over the binomial's masses."""

    mode: int
    radius: float
    height: float
    left_rate: float
    right_rate: float
    body_area: float
    area_with_left_tail: float
    area: float


@helper
def binomial(state: Ints, size: int, prob: float) -> int:
    """Draw `rbinom(1, size, prob)`: Kachitvichyanukul and Schmeiser (1988), Comm. ACM 31, 216."""
    return _binomial(state, size, prob, *_prepared(size, prob))


@helper
def _prepared(size: int, prob: float) -> tuple[float, _Envelope]:
    """What draws with the same parameters share: the mass at 0, or else the envelope."""
    rarer = min(prob, 1 - prob)
    if size * rarer < _SMALLEST_BINOMIAL_MEAN_FOR_REJECTION:
        return (1 - rarer) ** size, _Envelope(0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    return 0.0, _envelope(size, rarer)


@inlined
def _binomial(state: Ints, size: int, prob: float, mass_at_0: float, hat: _Envelope) -> int:
    if size == 0 or prob == 0 or prob == 1:
        return int(size * prob)
    rarer = min(prob, 1 - prob)
    if mass_at_0 > 0:
        count = _binomial_by_inversion(state, size, rarer, mass_at_0)
    else:
        count = _binomial_by_rejection(state, size, rarer, hat)
    return size - count if prob > 0.5 else count


@helper
def _binomial_by_inversion(state: Ints, n: int, p: float, mass_at_0: float) -> int:
    count = -1
    while count < 0:
        count = _binomial_quantile(uniform(state), n, p, mass_at_0)
    return count


@helper
def _binomial_quantile(left: float, n: int, p: float, mass: float) -> int:
    """From the mass at 0; -1 if the search is too long."""
    odds = p / (1 - p)
    for count in range(_LONGEST_BINOMIAL_INVERSION + 2):
        if left < mass:
            return count
        left -= mass
        mass *= odds * (n + 1) / (count + 1) - odds
    return -1


@helper
def _envelope(n: int, p: float) -> _Envelope:
    peak = n * p + p
    mode = int(peak)
    radius = int(2.195 * math.sqrt(n * p * (1 - p)) - 4.6 * (1 - p)) + 0.5
    left, right = mode + 0.5 - radius, mode + 0.5 + radius
    height = 0.134 + 20.5 / (15.3 + mode)
    left_slope = (peak - left) / (peak - left * p)
    right_slope = (right - peak) / (right * (1 - p))
    left_rate = left_slope * (1 + 0.5 * left_slope)
    right_rate = right_slope * (1 + 0.5 * right_slope)
    body = radius * (1 + height + height)
    with_left = body + height / left_rate
    area = with_left + height / right_rate
    return _Envelope(mode, radius, height, left_rate, right_rate, body, with_left, area)


@inlined
def _binomial_by_rejection(state: Ints, n: int, p: float, hat: _Envelope) -> int:
    """Algorithm BTPE."""
    while True:
        is_sure, count, v = _under_envelope(state, hat)
        if is_sure or _is_under_binomial(count, v, n, p, hat.mode):
            return count


@inlined
def _under_envelope(state: Ints, hat: _Envelope) -> tuple[bool, int, float]:
    """A point: whether it is in the triangle, its count, and its height."""
    centre, u, v = hat.mode + 0.5, uniform(state) * hat.area, uniform(state)
    if u <= hat.radius:
        return True, int(centre - hat.radius * v + u), v
    if u <= hat.body_area:
        x = centre - hat.radius + (u - hat.radius) / hat.height
        return False, int(x), v * hat.height + 1 - abs(centre - x) / hat.radius
    if u <= hat.area_with_left_tail:
        count = int(centre - hat.radius + math.log(v) / hat.left_rate)
        return False, count, v * (u - hat.body_area) * hat.left_rate
    count = int(centre + hat.radius - math.log(v) / hat.right_rate)
    return False, count, v * (u - hat.area_with_left_tail) * hat.right_rate


@helper
def _mass_ratio(count: int, n: int, p: float, mode: int) -> float:
    """The mass at the larger of `count` and the mode, over that at the smaller."""
    odds, ratio = p / (1 - p), 1.0
    for step in range(min(mode, count) + 1, max(mode, count) + 1):
        ratio *= odds * (n + 1) / step - odds
    return ratio


@helper
def _is_under_binomial(count: int, v: float, n: int, p: float, mode: int) -> bool:
    """Whether `v` is at most the probability of `count` relative to that of the mode."""
    if not (0 <= count <= n and 0 < v <= 1):
        return False
    variance, distance = n * p * (1 - p), abs(count - mode)
    if distance <= _NEAR_THE_MODE or distance >= variance / 2 - 1:
        ratio = _mass_ratio(count, n, p, mode)
        return v <= ratio if count >= mode else v * ratio <= 1
    # R squares in 32 bits, which overflows once the variance is in the hundreds of millions.
    bell = float(np.int32(-distance * distance)) / (2 * variance)
    margin = distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
    if abs(math.log(v) - bell) > margin:
        return math.log(v) < bell
    mode_low, mode_high, low, high = mode + 1.0, n + 1.0 - mode, count + 1.0, n + 1.0 - count
    remainders = 0.0
    for x in (mode_low, mode_high, low, high):
        remainders += polynomial((140.0, -99.0, 132.0, -462.0, 13860.0), 1 / (x * x)) / x / 166320
    return math.log(v) <= (
        (mode + 0.5) * math.log(mode_low / low)
        + (n - mode + 0.5) * math.log(mode_high / high)
        + (count - mode) * math.log(high * p / (low * (1 - p)))
        + remainders
    )


@inlined
def poisson(state: Ints, mean: float) -> float:
    """Draw `rpois(1, mean)`: algorithm PD of Ahrens and Dieter (1982), ACM TOMS 8, 163-179."""
    if not 0 < mean < math.inf:
        return 0.0 if mean == 0 else math.nan
    if mean < _SMALLEST_POISSON_MEAN_FOR_REJECTION:
        return _poisson_by_inversion(state, mean)
    is_upper, t = signed_normal(state)
    count = np.floor(mean + math.sqrt(mean) * t)
    if is_upper:
        return count
    if count >= np.floor(mean - 1.1484):
        return count
    if count >= 0:
        u, gap = uniform(state), mean - count
        if 6 * mean * mean * u >= gap * gap * gap:
            return count
        if (1 - u) * _normal_mass(count, mean, 0.0) <= _poisson_mass(count, mean, 0.0):
            return count
    return _poisson_under_laplace_hat(state, mean)


@inlined
def _poisson_by_inversion(state: Ints, mean: float) -> float:
    while True:
        u, mass, total, passed = uniform(state), math.exp(-mean), 0.0, 0
        for count in range(_POISSON_STEPS_WITHOUT_A_BRANCH):
            total += mass
            passed += u > total
            mass *= mean / (count + 1)
        if u <= total:
            return float(passed)
        for count in range(_POISSON_STEPS_WITHOUT_A_BRANCH, _LONGEST_POISSON_INVERSION + 1):
            total += mass
            if u <= total:
                return float(count)
            mass *= mean / (count + 1)


@helper
def _poisson_under_laplace_hat(state: Ints, mean: float) -> float:
    """A draw from what the Poisson's masses have in excess of the normal's."""
    while True:
        e = exponential(state)
        u = 2 * uniform(state) - 1
        t = 1.8 + math.copysign(e, u)
        if t > -0.6744:
            count = np.floor(mean + math.sqrt(mean) * t)
            excess = _poisson_mass(count, mean, e) - _normal_mass(count, mean, e)
            if 0.1069 / mean * abs(u) <= excess:
                return count


@helper
def _poisson_mass(count: float, mean: float, log_factor: float) -> float:
    if count < 10:
        return mean**count / math.gamma(count + 1) * math.exp(log_factor - mean)
    remainder, v = 1 / (12 * count), (mean - count) / count
    remainder -= 4.8 * remainder**3
    if abs(v) <= 0.25:
        exponent = count * v * v * polynomial(_POISSON_SERIES, v)
    else:
        exponent = count * math.log(1 + v) - (mean - count)
    return _NORMAL_PEAK / math.sqrt(count) * math.exp(exponent - remainder + log_factor)


@helper
def _normal_mass(count: float, mean: float, log_factor: float) -> float:
    """The normal's probability between `count` and the next, by a Hermite expansion."""
    b1 = 1 / (24 * mean)
    b2 = 0.3 * b1 * b1
    b3 = b1 * b2 / 7
    terms = (b3, b2 - 15 * b3, b1 - 6 * b2 + 45 * b3, 1 - b1 + 3 * b2 - 15 * b3)
    square = (count + 0.5 - mean) ** 2 / mean
    peak = _NORMAL_PEAK / math.sqrt(mean)
    return peak * polynomial(terms, square) * math.exp(log_factor - 0.5 * square)


@lean_kernel
def fill_from_long_pool(state: Ints, pool: np.ndarray, drawn: Ints) -> None:
    """As `fill_from_pool` by rejection. With all places drawn first, none waits for memory."""
    turn, mask = 0, 2**31 - 1
    while turn < len(drawn):
        left = len(pool) - turn
        while mask and mask >> 1 >= left - 1:
            mask >>= 1
        place = int(65536 * uniform(state))
        if mask >= 0xFFFF:
            place = 65536 * place + int(65536 * uniform(state))
        drawn[turn] = place & mask
        turn += place & mask < left
    for turn in range(len(drawn)):
        place = drawn[turn]
        drawn[turn] = pool[place]
        pool[place] = pool[len(pool) - 1 - turn]


@lean_kernel
def fill_binomial(state: Ints, drawn: Floats, size: Floats, prob: Floats) -> None:
    """Draw `rbinom`."""
    last, (mass_at_0, hat) = (0.0, 0.0), _prepared(0, 0.0)
    for i in range(len(drawn)):
        drawn[i] = math.nan
        if 0 <= size[i] < math.inf and size[i] == np.floor(size[i]) and 0 <= prob[i] <= 1:
            if (size[i], prob[i]) != last:
                last, (mass_at_0, hat) = (size[i], prob[i]), _prepared(int(size[i]), prob[i])
            drawn[i] = _binomial(state, int(size[i]), prob[i], mass_at_0, hat)


def fill_one_binomial(state: Ints, drawn: Floats, size: int, prob: float) -> None:
    """Draw `rbinom` of one positive size and one probability inside (0, 1), by tables."""
    rarer = min(prob, 1 - prob)
    if size * rarer < _SMALLEST_BINOMIAL_MEAN_FOR_REJECTION:
        _fill_by_guide(state, drawn, size, rarer, np.empty(_GUIDE_CELLS + 1, dtype=np.int64))
    else:
        _fill_by_ratios(state, drawn, size, rarer, np.ones((2 * _NEAR_THE_MODE + 1, 2)))
    if prob > 0.5:
        np.subtract(size, drawn, out=drawn)


@lean_kernel
def _fill_by_guide(state: Ints, drawn: Floats, n: int, p: float, edges: Ints) -> None:
    """Inversion, with no search in a cell of the unit interval whose edges give one count."""
    mass_at_0 = _prepared(n, p)[0]
    for cell in range(len(edges)):
        edges[cell] = _binomial_quantile(cell / _GUIDE_CELLS, n, p, mass_at_0)
    for i in range(len(drawn)):
        count = -1
        while count < 0:
            u = uniform(state)
            cell = int(_GUIDE_CELLS * u)
            count = edges[cell]
            if count != edges[cell + 1]:
                count = _binomial_quantile(u, n, p, mass_at_0)
        drawn[i] = count


@lean_kernel
def _fill_by_ratios(state: Ints, drawn: Floats, n: int, p: float, ratios: Floats) -> None:
    """Rejection, with the factors of both sides of its test kept for the counts near the mode."""
    hat, done = _envelope(n, p), 0
    least = hat.mode - _NEAR_THE_MODE
    for count in range(least, least + len(ratios)):
        ratios[count - least, int(count >= hat.mode)] = _mass_ratio(count, n, p, hat.mode)
    while done < len(drawn):
        is_sure, count, v = _under_envelope(state, hat)
        drawn[done] = count
        if is_sure:
            done += 1
        elif 0 <= count - least < len(ratios):
            is_under = v * ratios[count - least, 0] <= ratios[count - least, 1]
            done += is_under & (v > 0) & (v <= 1)
        else:
            done += _is_under_binomial(count, v, n, p, hat.mode)


@lean_kernel
def fill_poisson(state: Ints, drawn: Floats, mean: Floats) -> None:
    """Draw `rpois`."""
    for i in range(len(drawn)):
        drawn[i] = poisson(state, mean[i])


def poisson_levels(mean: float) -> Floats | None:
    """The distribution function that `poisson` inverts, if it does so at this mean."""
    if not 0 < mean < _SMALLEST_POISSON_MEAN_FOR_REJECTION:
        return None
    ratios = mean / np.arange(1, _LONGEST_POISSON_INVERSION + 1)
    return np.cumsum(np.cumprod([math.exp(-mean), *ratios]))


@lean_kernel
def fill_from_levels(state: Ints, drawn: Floats, levels: Floats) -> None:
    """Draw `rpois` of one mean by its `poisson_levels`, without a branch to mispredict."""
    for i in range(len(drawn)):
        count = len(levels)
        while count == len(levels):
            u, count = uniform(state), 0
            for place in range(len(levels)):
                count += u > levels[place]
        drawn[i] = count


@lean_kernel
def fill_negative_binomial(state: Ints, drawn: Floats, size: Floats, scale: Floats) -> None:
    """Draw `rnbinom`: a Poisson count whose mean is gamma with this shape and scale."""
    for i in range(len(drawn)):
        drawn[i] = math.nan
        if size[i] > 0:
            drawn[i] = poisson(state, gamma(state, size[i], scale[i]))


@lean_kernel
def fill_noncentral_chi_squared(state: Ints, drawn: Floats, df: Floats, ncp: Floats) -> None:
    """Draw `rchisq` with `ncp`: a Poisson count adds to the degrees of freedom."""
    for i in range(len(drawn)):
        drawn[i] = math.nan
        if df[i] >= 0 and 0 <= ncp[i] < math.inf:
            drawn[i] = chi_squared(state, 2 * poisson(state, ncp[i] / 2))
            drawn[i] += gamma(state, df[i] / 2, 2.0)
