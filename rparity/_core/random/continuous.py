"""Kernels that draw from continuous distributions, by the algorithms that R's help pages name.

A `fill_` kernel takes one value of each parameter for each draw. Where a draw is known without
the stream, or the parameters are illegal, none is made.
"""

import math

import numpy as np

from rparity._core.random.inlining import inlined, uniform
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats, Ints

# Rational approximations of the normal quantile, highest power first: numerator, denominator.
_CENTRE = (
    (2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
     13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608),
    (5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
     5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1.0),
)  # fmt: skip
_NEAR_TAIL = (
    (7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177,
     1.27045825245236838258, 3.64784832476320460504, 5.7694972214606914055,
     4.6303378461565452959, 1.42343711074968357734),
    (1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966,
     0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494,
     2.05319162663775882187, 1.0),
)  # fmt: skip
_FAR_TAIL = (
    (2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386,
     0.026532189526576123093, 0.29656057182850489123, 1.7848265399172913358,
     5.4637849111641143699, 6.6579046435011037772),
    (2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
     7.868691311456132591e-4, 0.0148753612908506148525, 0.13692988092273580531,
     0.59983220655588793769, 1.0),
)  # fmt: skip
_FINE_STEPS = 2.0**27
_LOG_2 = math.log(2)
_MULTIPLES_OF_LOG_2 = np.cumsum([0.0] + 33 * [_LOG_2])
_POWERS_OF_2 = np.cumprod(34 * [2.0])
_POWERS_OF_LOG_2 = np.cumsum(
    np.cumprod(np.log(np.longdouble(2)) / np.arange(1, 17)), dtype=np.longdouble
).astype(float)
_GAMMA_OFFSET = (2.424e-4, 2.4511e-4, -7.388e-5, 0.00144121, 0.00801191, 0.02083148, 0.04166669)
_GAMMA_SERIES = (0.1233795, -0.1367177, 0.1423657, -0.1662921, 0.2000062, -0.250003, 0.3333333)
_LOG_4 = 1.3862944  # to the papers' digits, like the other constants
_LARGEST = float(np.finfo(float).max)


@inlined
def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Horner's rule, from the highest power."""
    value = coefficients[0]
    for place in range(1, len(coefficients)):
        value = value * x + coefficients[place]
    return value


@inlined
def _normal_quantile(p: float) -> float:
    """Wichura (1988), Algorithm AS 241, Applied Statistics 37, 477-484."""
    offset = p - 0.5
    if abs(offset) <= 0.425:
        r = 0.180625 - offset * offset
        return offset * polynomial(_CENTRE[0], r) / polynomial(_CENTRE[1], r)
    return math.copysign(_tail_quantile(min(p, 1 - p)), offset)


@helper
def _tail_quantile(tail: float) -> float:
    r = math.sqrt(-math.log(tail))
    if r <= 5:
        return polynomial(_NEAR_TAIL[0], r - 1.6) / polynomial(_NEAR_TAIL[1], r - 1.6)
    return polynomial(_FAR_TAIL[0], r - 5) / polynomial(_FAR_TAIL[1], r - 5)


@inlined
def normal(state: Ints) -> float:
    """Draw `rnorm(1)`, by inversion of a number made of two uniforms."""
    return signed_normal(state)[1]


@inlined
def signed_normal(state: Ints) -> tuple[bool, float]:
    """Whether a normal draw is at least 0, and the draw. The first is known far sooner."""
    coarse = int(_FINE_STEPS * uniform(state))
    p = (coarse + uniform(state)) / _FINE_STEPS
    return p >= 0.5, _normal_quantile(p)


@inlined
def exponential(state: Ints) -> float:
    """Draw `rexp(1)`: algorithm SA of Ahrens and Dieter (1972), Comm. ACM 15, 873-882."""
    u = uniform(state)
    # The exponent's bits tell how often u can be doubled without passing 1.
    doublings = np.uint64(1022 - ((np.float64(u).view(np.int64) - 1) >> 52))
    whole, u = _MULTIPLES_OF_LOG_2[doublings], u * _POWERS_OF_2[doublings] - 1
    if u <= _LOG_2:
        return whole + u
    least = uniform(state)
    for place in range(1, len(_POWERS_OF_LOG_2)):
        least = min(least, uniform(state))
        if u <= _POWERS_OF_LOG_2[place]:
            break
    return whole + least * _LOG_2


@inlined
def gamma(state: Ints, shape: float, scale: float) -> float:
    """Draw `rgamma(1, shape, scale = scale)`."""
    if not (shape > 0 and scale > 0):
        return 0.0 if (shape == 0 or scale == 0) and not math.isnan(shape + scale) else math.nan
    if math.isinf(shape) or math.isinf(scale):
        return math.inf
    if shape < 1:
        return scale * _small_gamma(state, shape)
    return _large_gamma(state, shape, scale)


@helper
def _small_gamma(state: Ints, shape: float) -> float:
    """Algorithm GS of Ahrens and Dieter (1974), Computing 12, 223-246."""
    area = 1 + shape * math.exp(-1.0)
    while True:
        p = area * uniform(state)
        x = -math.log((area - p) / shape) if p >= 1 else math.exp(math.log(p) / shape)
        if exponential(state) >= ((1 - shape) * math.log(x) if p >= 1 else x):
            return x


@inlined
def _large_gamma(state: Ints, shape: float, scale: float) -> float:
    """Algorithm GD of Ahrens and Dieter (1982), Comm. ACM 25, 47-54: the square of a normal."""
    centre, (is_upper, t) = math.sqrt(shape - 0.5), signed_normal(state)
    root = centre + 0.5 * t
    if is_upper:
        return scale * (root * root)
    u = uniform(state)
    if (5.656854 - 12 * centre) * u <= t * t * t:
        return scale * (root * root)
    if root > 0 and math.log(1 - u) <= _log_gamma_over_normal(t, shape):
        return scale * (root * root)
    root = centre + 0.5 * _under_laplace_hat(state, shape)
    return scale * root * root


@helper
def _log_gamma_over_normal(t: float, shape: float) -> float:
    square = shape - 0.5
    centre, offset = math.sqrt(square), polynomial(_GAMMA_OFFSET, 1 / shape) * (1 / shape)
    v = t / (2 * centre)
    if abs(v) <= 0.25:
        return offset + 0.5 * t * t * polynomial(_GAMMA_SERIES, v) * v
    return offset - centre * t + 0.25 * t * t + 2 * square * math.log(1 + v)


@helper
def _under_laplace_hat(state: Ints, shape: float) -> float:
    """A draw from what the gamma density has in excess of the normal's."""
    square = shape - 0.5
    centre = math.sqrt(square)
    if shape <= 3.686:
        peak, width = 0.463 + centre + 0.178 * square, 1.235
        height = 0.195 / centre - 0.079 + 0.16 * centre
    elif shape <= 13.022:
        peak, width = 1.654 + 0.0076 * square, 1.68 / centre + 0.275
        height = 0.062 / centre + 0.024
    else:
        peak, width, height = 1.77, 0.75, 0.1515 / centre
    while True:
        e = exponential(state)
        u = 2 * uniform(state) - 1
        t = peak + math.copysign(width * e, u)
        if t >= -0.71874483771719:
            q = _log_gamma_over_normal(t, shape)
            if q > 0 and height * abs(u) <= math.expm1(q) * math.exp(e - 0.5 * t * t):
                return t


@inlined
def chi_squared(state: Ints, df: float) -> float:
    """Draw `rchisq(1, df)`."""
    return gamma(state, df / 2, 2.0) if df < math.inf else math.nan


@inlined
def _beta(state: Ints, first: float, second: float) -> float:
    """Cheng (1978), Comm. ACM 21, 317-322."""
    if not (first >= 0 and second >= 0):
        return math.nan
    if first == second == 0:
        return 0.0 if uniform(state) < 0.5 else 1.0
    small, large = min(first, second), max(first, second)
    if small == 0 or math.isinf(large):
        return 0.5 if first == second else 1.0 if first > second else 0.0
    if small <= 1:
        w = _beta_odds_bc(state, large, small)
        return (small if first == small else w) / (small + w)
    w = _beta_odds_bb(state, small, large)
    return (w if first == small else large) / (large + w)


@inlined
def _beta_odds_bb(state: Ints, small: float, large: float) -> float:
    spread = _spread_bb(small, large)
    while True:
        u1, u2 = uniform(state), uniform(state)
        v = spread * math.log(u1 / (1 - u1))
        w, z = min(small * math.exp(v), _LARGEST), u1 * u1 * u2
        r = (small + 1 / spread) * v - _LOG_4
        if _is_squeezed_bb(small, r, w, z) or _is_under_bb(small, large, r, w, z):
            return w


@inlined
def _spread_bb(small: float, large: float) -> float:
    return math.sqrt((small + large - 2) / (2 * small * large - (small + large)))


@inlined
def _is_squeezed_bb(small: float, r: float, w: float, z: float) -> bool:
    return small + r - w + 2.609438 >= 5 * z


@inlined
def _is_under_bb(small: float, large: float, r: float, w: float, z: float) -> bool:
    total, log_z = small + large, math.log(z)
    return (small + r - w > log_z) | (r + total * math.log(total / (large + w)) >= log_z)


@helper
def _beta_odds_bc(state: Ints, large: float, small: float) -> float:
    total, spread, gap = small + large, 1 / small, 1 + large - small
    low_limit = gap * (0.0138889 + 0.0416667 * small) / (large * spread - 0.777778)
    high_limit = 0.25 + (0.5 + 0.25 / gap) * small
    while True:
        u1, u2 = uniform(state), uniform(state)
        z = u1 * u1 * u2
        is_sure = u1 >= 0.5 and z <= 0.25
        is_out = 0.25 * u2 + z - u1 * u2 >= low_limit if u1 < 0.5 else z >= high_limit
        if is_sure or not is_out:
            v = spread * math.log(u1 / (1 - u1))
            w = min(large * math.exp(v), _LARGEST)
            if is_sure or total * (math.log(total / (small + w)) + v) - _LOG_4 >= math.log(z):
                return w


@lean_kernel
def fill_normal(state: Ints, drawn: Floats, mean: Floats, sd: Floats) -> None:
    """Draw `rnorm`."""
    for i in range(len(drawn)):
        if not 0 <= sd[i] < math.inf:
            drawn[i] = math.nan
        elif sd[i] == 0 or not math.isfinite(mean[i]):
            drawn[i] = mean[i]
        else:
            drawn[i] = mean[i] + sd[i] * normal(state)


@lean_kernel
def exponentiate(values: Floats) -> None:
    """Apply the C library's `exp`, which is R's, where NumPy's may differ in the last bit."""
    for i in range(len(values)):
        values[i] = math.exp(values[i])


@lean_kernel
def fill_exponential(state: Ints, drawn: Floats, rate: Floats) -> None:
    """Draw `rexp`."""
    for i in range(len(drawn)):
        scale = 1 / rate[i]
        if 0 < scale < math.inf:
            drawn[i] = scale * exponential(state)
        else:
            drawn[i] = 0.0 if scale == 0 else math.nan


@lean_kernel
def fill_gamma(state: Ints, drawn: Floats, shape: Floats, scale: Floats) -> None:
    """Draw `rgamma`."""
    for i in range(len(drawn)):
        drawn[i] = gamma(state, shape[i], scale[i])


@lean_kernel
def fill_t(state: Ints, drawn: Floats, df: Floats) -> None:
    """Draw `rt`."""
    for i in range(len(drawn)):
        drawn[i] = normal(state) if df[i] > 0 else math.nan
        if 0 < df[i] < math.inf:
            drawn[i] /= math.sqrt(chi_squared(state, df[i]) / df[i])


@lean_kernel
def fill_f(state: Ints, drawn: Floats, df1: Floats, df2: Floats) -> None:
    """Draw `rf`."""
    for i in range(len(drawn)):
        drawn[i] = math.nan
        if df1[i] > 0 and df2[i] > 0:
            drawn[i] = chi_squared(state, df1[i]) / df1[i] if df1[i] < math.inf else 1.0
            drawn[i] /= chi_squared(state, df2[i]) / df2[i] if df2[i] < math.inf else 1.0


@lean_kernel
def fill_beta(state: Ints, drawn: Floats, shape1: Floats, shape2: Floats) -> None:
    """Draw `rbeta`."""
    for i in range(len(drawn)):
        drawn[i] = _beta(state, shape1[i], shape2[i])


@lean_kernel
def fill_one_beta(state: Ints, drawn: Floats, first: float, second: float, room: Floats) -> None:
    """Draw `rbeta` of two finite shapes above 1, with each step taken for many attempts at once.

    `room` has four rows. There are never more attempts than draws left, so none is one too many.
    """
    small, large, done = min(first, second), max(first, second), 0
    spread, v, w, z, is_kept = _spread_bb(small, large), room[0], room[1], room[2], room[3]
    while done < len(drawn):
        attempts = min(len(v), len(drawn) - done)
        for k in range(attempts):
            u = uniform(state)
            v[k], z[k] = u / (1 - u), u * u * uniform(state)
        for k in range(attempts):
            v[k] = spread * math.log(v[k])
        for k in range(attempts):
            w[k] = min(small * math.exp(v[k]), _LARGEST)
        for k in range(attempts):
            r = (small + 1 / spread) * v[k] - _LOG_4
            is_under = _is_under_bb(small, large, r, w[k], z[k])
            is_kept[k] = is_under | _is_squeezed_bb(small, r, w[k], z[k])
        for k in range(attempts):
            drawn[done] = (w[k] if first == small else large) / (large + w[k])
            done += int(is_kept[k])


@lean_kernel
def fill_logistic(state: Ints, drawn: Floats, location: Floats, scale: Floats) -> None:
    """Draw `rlogis`."""
    for i in range(len(drawn)):
        drawn[i] = location[i] if math.isfinite(scale[i]) else math.nan
        if scale[i] != 0 and math.isfinite(drawn[i]):
            u = uniform(state)
            drawn[i] += scale[i] * math.log(u / (1 - u))


@lean_kernel
def fill_weibull(state: Ints, drawn: Floats, shape: Floats, scale: Floats) -> None:
    """Draw `rweibull`."""
    for i in range(len(drawn)):
        if 0 < shape[i] < math.inf and 0 < scale[i] < math.inf:
            drawn[i] = uniform(state)
        else:
            drawn[i] = 0.0 if scale[i] == 0 else math.nan
    # In loops of their own, the logarithms and the powers wait for nothing.
    for i in range(len(drawn)):
        if drawn[i] > 0:
            drawn[i] = -math.log(drawn[i])
    for i in range(len(drawn)):
        if drawn[i] > 0:
            drawn[i] = scale[i] * drawn[i] ** (1 / shape[i])
