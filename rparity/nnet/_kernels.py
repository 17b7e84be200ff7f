"""The loss of a multinomial logit model, as nnet computes it.

See Venables and Ripley (2002), *Modern Applied Statistics with S*, 4th edition, section 7.3.
"""

import math
from typing import NamedTuple

from rparity._core.regression.fitting.kernels import add_product, add_transposed_product
from rparity._core.regression.fitting.slots import Addresses
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats

BLOCK_ROWS = 256
LOGISTIC_LIMIT = 15.0  # beyond this score, the probability of two classes is exactly 0 or 1
_LEAST_PROBABILITY = 1e-80
_COST_OF_IMPOSSIBLE = 1000.0
_LOG_OF_UNDERFLOW = -745.1332191019411


class Rows(NamedTuple):
    """The data. Matrices have a row for each class, and a column for each row of the data."""

    x: Addresses
    shares: Floats
    weights: Floats
    offset: Floats
    pulls: (
        Floats  # weight times (probability - share), left by `loss`, of all classes but the first
    )
    is_logistic: bool


@lean_kernel
def loss(rows: Rows, start: int, stop: int, slopes: Floats, ceiling: float, work: Floats) -> float:
    """That of some rows, or infinity once it is sure to pass `ceiling`.

    `slopes` has a row for each class but the first, and `work` two more, of `BLOCK_ROWS` each.
    """
    total = 0.0
    for first in range(start, stop, BLOCK_ROWS):
        if total > ceiling:
            return math.inf
        count = min(BLOCK_ROWS, stop - first)
        for other in range(len(slopes)):
            scores, offset = work[other, :count], rows.offset[first:]
            for row in range(count):
                scores[row] = offset[row]
            add_product(rows.x, first, slopes[other], scores)
        if rows.is_logistic:
            total += _logistic_loss(rows, first, work[0, :count])
        else:
            total += _softmax_loss(rows, first, count, work)
    return total


@helper
def _logistic_loss(rows: Rows, first: int, scores: Floats) -> float:
    total, weights, pulls = 0.0, rows.weights[first:], rows.pulls[0, first:]
    shares = rows.shares[1, first:]
    for row in range(len(scores)):
        if abs(scores[row]) > LOGISTIC_LIMIT:
            probability = 1.0 if scores[row] > 0 else 0.0
        else:
            probability = 1 / (1 + math.exp(-scores[row]))
        happened = probability if shares[row] else 1 - probability
        total -= weights[row] * math.log(happened + _LEAST_PROBABILITY)
        pulls[row] = weights[row] * (probability - shares[row])
    return total


@helper
def _softmax_loss(rows: Rows, first: int, count: int, work: Floats) -> float:
    others, weights = len(work) - 2, rows.weights[first:]
    largest, sums = work[others, :count], work[others + 1, :count]
    for row in range(count):
        largest[row] = 0
    for other in range(others):
        for row in range(count):
            largest[row] = max(largest[row], work[other, row])
    for row in range(count):
        sums[row] = math.exp(-largest[row])
    for other in range(others):
        pulls = rows.pulls[other, first:]
        for row in range(count):
            pulls[row] = math.exp(work[other, row] - largest[row])
            sums[row] += pulls[row]
    for other in range(others):
        pulls, shares = rows.pulls[other, first:], rows.shares[other + 1, first:]
        for row in range(count):
            pulls[row] = weights[row] * (pulls[row] / sums[row] - shares[row])
    for row in range(count):
        largest[row] += math.log(sums[row])
        sums[row] = _cost(rows.shares[0, first + row], -largest[row])
    for other in range(others):
        shares = rows.shares[other + 1, first:]
        for row in range(count):
            sums[row] += _cost(shares[row], work[other, row] - largest[row])
    total = 0.0
    for row in range(count):
        total += weights[row] * sums[row]
    return total


@helper
def _cost(share: float, log_probability: float) -> float:
    is_impossible = (log_probability < _LOG_OF_UNDERFLOW) & (share > 0)
    return _COST_OF_IMPOSSIBLE if is_impossible else -share * log_probability


@lean_kernel
def add_gradient(rows: Rows, start: int, stop: int, sums: Floats) -> None:
    """Add that of some rows, where `loss` was last computed, to a row of `sums` for each class."""
    for first in range(start, stop, 4 * BLOCK_ROWS):
        for other in range(len(sums)):
            pulls = rows.pulls[other, first : min(first + 4 * BLOCK_ROWS, stop)]
            add_transposed_product(rows.x, first, pulls, sums[other])
