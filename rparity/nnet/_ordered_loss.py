"""The loss of a small problem, with every sum in the order that gives R's bits.

The optimiser's path magnifies the last bit wherever the likelihood is flat, as with few rows in a
class, and then shows it in the printed digits.
"""

import math
from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arithmetic import plain_sum
from rparity._core.values.arrays import Floats
from rparity.nnet._kernels import COST_OF_IMPOSSIBLE, logistic_cost, logistic_probability


class _Rows(NamedTuple):
    """The data. Matrices have a row for each row of the data."""

    x: Floats
    shares: Floats
    weights: Floats
    offset: Floats
    pulls: Floats  # weight times (probability - share), of all classes but the first
    is_logistic: bool


class OrderedLoss:
    """A function of each class's coefficients, one class after another."""

    def __init__(
        self,
        x: Floats,
        shares: Floats,
        weights: Floats,
        offset: Floats | None,
        decay: float,
        is_logistic: bool,
    ) -> None:
        given = x, shares, weights, np.zeros(len(x)) if offset is None else offset
        x, shares, weights, offsets = (np.array(part, dtype=float, order="C") for part in given)
        pulls = np.empty((len(x), shares.shape[1] - 1))
        self._rows = _Rows(x, shares, weights, offsets, pulls, is_logistic)
        self._decay, self._has_offset, self._work = (
            decay,
            offset is not None,
            np.empty(shares.shape[1]),
        )

    def value(self, point: Floats, ceiling: float) -> float:
        """The loss with its penalty, or infinity where that is sure to be above `ceiling`."""
        loss = _loss(self._rows, point.reshape(len(self._work) - 1, -1), ceiling, self._work)
        if not self._decay:
            return loss
        # In nnet an offset is an input with the fixed coefficient 1, which decays like the others.
        return loss + (plain_sum(self._decay * point * point) + self._decay * self._has_offset)

    def gradient(self, point: Floats) -> Floats:
        """The gradient at `point`, whose value was the last to be asked for."""
        sums = 2 * self._decay * point
        _add_gradient(self._rows, sums.reshape(len(self._work) - 1, -1))
        return sums


@lean_kernel
def _loss(rows: _Rows, slopes: Floats, ceiling: float, scores: Floats) -> float:
    total = 0.0
    for row in range(len(rows.x)):
        scores[0] = 0
        for other in range(len(slopes)):
            score = 0.0
            for column in range(slopes.shape[1]):
                score += rows.x[row, column] * slopes[other, column]
            scores[other + 1] = score + rows.offset[row]
        if rows.is_logistic:
            probability, share = logistic_probability(scores[1]), rows.shares[row, 1]
            total += rows.weights[row] * logistic_cost(probability, share)
            rows.pulls[row, 0] = rows.weights[row] * (probability - share)
        else:
            total = _with_softmax_cost(total, rows, row, scores)
        if total > ceiling:
            return math.inf
    return total


@helper
def _with_softmax_cost(total: float, rows: _Rows, row: int, scores: Floats) -> float:
    largest = odds = whole = 0.0
    for own in range(len(scores)):
        largest = max(largest, scores[own])
    for own in range(len(scores)):
        scores[own] = math.exp(scores[own] - largest)
        odds += scores[own]
        whole += rows.shares[row, own]
    for own in range(len(scores)):
        probability, share = scores[own] / odds, rows.shares[row, own]
        if share > 0 and probability > 0:
            total -= rows.weights[row] * share * math.log(probability)
        elif share > 0:
            total += rows.weights[row] * COST_OF_IMPOSSIBLE
        if own:
            rows.pulls[row, own - 1] = rows.weights[row] * (whole * probability - share)
    return total


@lean_kernel
def _add_gradient(rows: _Rows, sums: Floats) -> None:
    for row in range(len(rows.x)):
        for other in range(len(sums)):
            pull = rows.pulls[row, other]
            for column in range(sums.shape[1]):
                sums[other, column] += pull * rows.x[row, column]
