"""party's scan for the best cut, and the sort that R uses before it."""

from typing import NamedTuple

import numpy as np

from rparity._core.conditional.moments import Influence, Response
from rparity._core.conditional.statistics import PARTY_TOLERANCE, standardised
from rparity._core.runtime.kernel import kernel
from rparity._core.values.arrays import Floats, Ints


class Scan(NamedTuple):
    """The result of a search over cuts. The statistic is 0 if none is admissible."""

    statistic: float
    value: float
    runner_up: float


@kernel
def scan_cuts(
    rows: Ints, keys: Floats, response: Response, influence: Influence, limits: tuple[float, float]
) -> Scan:
    """Try a cut after each run of equal keys; `rows` and their `keys` are in sorted order.

    The weight on the left must lie within `limits`. Of equal statistics, that of the cut whose
    last row comes first in the data wins.
    """
    scores, weights, _ = response
    total, mean, covariance = influence
    c1, c2 = total / (total - 1), 1 / (total - 1)
    sums, left = np.zeros(len(mean)), 0.0
    best, best_row, value, runner_up = 0.0, -1, 0.0, 0.0
    for place in range(len(rows)):
        row = rows[place]
        left += weights[row]
        for k in range(len(sums)):
            sums[k] += scores[row, k] * weights[row]
        if left > limits[1]:
            break
        # R rules out a cut at the largest value only if that value is positive.
        is_cut = keys[place + 1] != keys[place] if place + 1 < len(rows) else keys[place] <= 0
        if left < limits[0] or not is_cut:
            continue
        statistic = 0.0
        for k in range(len(sums)):
            variance = c1 * left * covariance[k, k] - c2 * left * left * covariance[k, k]
            z = standardised(sums[k] - left * mean[k], variance, PARTY_TOLERANCE)
            statistic = max(statistic, z)
        runner_up = max(runner_up, min(statistic, best))
        if statistic > best or (statistic == best and row < best_row):
            best, best_row, value = statistic, row, keys[place]
    return Scan(best, value, runner_up)


@kernel
def shell_order(keys: Floats) -> Ints:
    """Sort `keys` in place by Shell's method, which leaves equal keys in R's order."""
    order, gap = np.empty(len(keys), np.int64), 1
    for place in range(len(keys)):
        order[place] = place
    while gap <= len(keys) // 9:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap, len(keys)):
            key, item, place = keys[start], order[start], start
            while place >= gap and keys[place - gap] > key:
                keys[place], order[place] = keys[place - gap], order[place - gap]
                place -= gap
            keys[place], order[place] = key, item
        gap //= 3
    return order
