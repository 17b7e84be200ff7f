"""The loss of a multinomial logit model, as nnet computes it.

See Venables and Ripley (2002), *Modern Applied Statistics with S*, 4th edition, section 7.3.
"""

import math
from typing import NamedTuple

import numpy as np

from rparity._core.regression.fitting.kernels import add_product, add_transposed_product
from rparity._core.regression.fitting.slots import Addresses
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats, Ints

BLOCK_ROWS = 256
LOGISTIC_LIMIT = 15.0  # beyond this score, the probability of two classes is exactly 0 or 1
_LEAST_PROBABILITY = 1e-80
COST_OF_IMPOSSIBLE = 1000.0
LOG_OF_UNDERFLOW = -745.1332191019411
_LEAST_EXPONENT = -708.0
_LOG_2_HIGH, _LOG_2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # the first is short, so exact
_TAYLOR = tuple(1 / math.factorial(power) for power in range(13, -1, -1))


class Rows(NamedTuple):
    """The data. Matrices have a row for each class, and a column for each row of the data."""

    x: Addresses
    shares: Floats
    weights: Floats
    offset: Floats
    pulls: Floats  # weight times (probability - share), of all classes but the first
    is_logistic: bool


@lean_kernel
def fill_losses(
    rows: Rows,
    ends: Ints,
    slopes: Floats,
    floors: Floats,
    allowance: float,
    losses: Floats,
    work: Floats,
) -> bool:
    """The loss of each chunk of rows between two `ends`, unless the point is sure to be refused.

    No chunk's loss is below its floor, so that is sure once the excess passes the `allowance`.
    `slopes` has a row for each class but the first, and `work` two more, of `BLOCK_ROWS` each.
    """
    for chunk in range(len(losses)):
        losses[chunk] = 0
        for first in range(ends[chunk], ends[chunk + 1], BLOCK_ROWS):
            if allowance < 0 or losses[chunk] - floors[chunk] > allowance:
                return False
            count = min(BLOCK_ROWS, ends[chunk + 1] - first)
            losses[chunk] += _block_loss(rows, first, count, slopes, work)
        allowance -= losses[chunk] - floors[chunk]
    return True


@helper
def _block_loss(rows: Rows, first: int, count: int, slopes: Floats, work: Floats) -> float:
    for other in range(len(slopes)):
        scores, offset = work[other, :count], rows.offset[first:]
        for row in range(count):
            scores[row] = offset[row]
        add_product(rows.x, first, slopes[other], scores)
    if rows.is_logistic:
        return _logistic_loss(rows, first, work[0, :count])
    return _softmax_loss(rows, first, count, work)


@helper
def _logistic_loss(rows: Rows, first: int, scores: Floats) -> float:
    total, weights, pulls = 0.0, rows.weights[first:], rows.pulls[0, first:]
    shares = rows.shares[1, first:]
    for row in range(len(scores)):
        probability = logistic_probability(scores[row])
        total += weights[row] * logistic_cost(probability, shares[row])
        pulls[row] = weights[row] * (probability - shares[row])
    return total


@helper
def logistic_probability(score: float) -> float:
    """That of the second of two classes."""
    if abs(score) > LOGISTIC_LIMIT:
        return 1.0 if score > 0 else 0.0
    return 1 / (1 + math.exp(-score))


@helper
def logistic_cost(probability: float, share: float) -> float:
    """Minus the log of the probability of what happened."""
    return -math.log((probability if share else 1 - probability) + _LEAST_PROBABILITY)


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
        sums[row] = _exp_of_negative(-largest[row])
    for other in range(others):
        pulls = rows.pulls[other, first:]
        for row in range(count):
            pulls[row] = _exp_of_negative(work[other, row] - largest[row])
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
    is_impossible = (log_probability < LOG_OF_UNDERFLOW) & (share > 0)
    return COST_OF_IMPOSSIBLE if is_impossible else -share * log_probability


@helper
def _exp_of_negative(x: float) -> float:
    """Within two units of the last place, by steps that the processor takes four at a time."""
    x = max(x, _LEAST_EXPONENT)
    halvings = np.floor(x * (1 / math.log(2)) + 0.5)
    rest = x - halvings * _LOG_2_HIGH - halvings * _LOG_2_LOW
    series = 0.0
    for coefficient in _TAYLOR:
        series = series * rest + coefficient
    # Adding 2^52 leaves a whole number in the last bits, from where it is shifted to the exponent.
    biased = np.float64(halvings + (1023 + 2.0**52)).view(np.int64)
    return series * np.int64(biased << 52).view(np.float64)


@lean_kernel
def add_gradients(rows: Rows, ends: Ints, sums: Floats) -> None:
    """For each chunk and class add to `sums` the gradient where the losses were last filled."""
    for chunk in range(len(sums)):
        for first in range(ends[chunk], ends[chunk + 1], 4 * BLOCK_ROWS):
            for other in range(len(rows.pulls)):
                pulls = rows.pulls[other, first : min(first + 4 * BLOCK_ROWS, ends[chunk + 1])]
                add_transposed_product(rows.x, first, pulls, sums[chunk, other])
