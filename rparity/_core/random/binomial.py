"""One binomial draw, by Kachitvichyanukul and Schmeiser (1988), Comm. ACM 31, 216-222."""

import math

from rparity._core.random.stream import Stream

_SMALLEST_MEAN_FOR_REJECTION = 30
_LONGEST_INVERSION = 110


def draw_binomial(stream: Stream, size: int, prob: float) -> int:
    """The number of successes in `size` trials."""
    if size == 0 or prob in (0, 1):
        return int(size * prob)
    rarer = min(prob, 1 - prob)
    draw = _by_inversion if size * rarer < _SMALLEST_MEAN_FOR_REJECTION else _by_rejection
    count = draw(stream, size, rarer)
    return size - count if prob > 0.5 else count


def _by_inversion(stream: Stream, n: int, p: float) -> int:
    odds = p / (1 - p)
    while True:
        mass, left = (1 - p) ** n, stream.uniform()
        for count in range(_LONGEST_INVERSION + 2):
            if left < mass:
                return count
            left -= mass
            mass *= odds * (n + 1) / (count + 1) - odds


def _by_rejection(stream: Stream, n: int, p: float) -> int:
    """Algorithm BTPE: the envelope is a triangle, two parallelograms and two exponential tails."""
    peak = n * p + p
    mode = int(peak)
    radius = int(2.195 * math.sqrt(n * p * (1 - p)) - 4.6 * (1 - p)) + 0.5
    centre = mode + 0.5
    left, right = centre - radius, centre + radius
    height = 0.134 + 20.5 / (15.3 + mode)
    left_slope = (peak - left) / (peak - left * p)
    right_slope = (right - peak) / (right * (1 - p))
    left_rate = left_slope * (1 + 0.5 * left_slope)
    right_rate = right_slope * (1 + 0.5 * right_slope)
    body_area = radius * (1 + height + height)
    area_with_left_tail = body_area + height / left_rate
    area = area_with_left_tail + height / right_rate
    while True:
        u, v = stream.uniform() * area, stream.uniform()
        if u <= radius:
            return int(centre - radius * v + u)
        if u <= body_area:
            x = left + (u - radius) / height
            count, v = int(x), v * height + 1 - abs(centre - x) / radius
        elif u <= area_with_left_tail:
            count, v = int(left + math.log(v) / left_rate), v * (u - body_area) * left_rate
        else:
            count = int(right - math.log(v) / right_rate)
            v = v * (u - area_with_left_tail) * right_rate
        if 0 <= count <= n and 0 < v <= 1 and _is_under_density(count, v, n, p, mode):
            return count


def _is_under_density(count: int, v: float, n: int, p: float, mode: int) -> bool:
    """Whether `v` is at most the probability of `count` relative to that of the mode."""
    variance, distance = n * p * (1 - p), abs(count - mode)
    if distance <= 20 or distance >= variance / 2 - 1:
        odds = p / (1 - p)
        steps = range(min(mode, count) + 1, max(mode, count) + 1)
        ratio = math.prod(odds * (n + 1) / step - odds for step in steps)
        return v <= ratio if count >= mode else v * ratio <= 1
    normal = -distance * distance / (2 * variance)
    margin = distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
    if abs(math.log(v) - normal) > margin:
        return math.log(v) < normal
    mode_low, mode_high, low, high = mode + 1, n + 1 - mode, count + 1, n + 1 - count
    return math.log(v) <= (
        (mode + 0.5) * math.log(mode_low / low)
        + (n - mode + 0.5) * math.log(mode_high / high)
        + (count - mode) * math.log(high * p / (low * (1 - p)))
        + sum(map(_stirling_remainder, (mode_low, mode_high, low, high)))
    )


def _stirling_remainder(x: int) -> float:
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320
