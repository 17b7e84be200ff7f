"""A node's weight, fitted value and risk."""

import math

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.entries import ROW, WEIGHTLESS
from rparity.rpart._kernels.layout import ANOVA, POISSON, Response


@helper
def weight_of(response: Response, row: int) -> float:
    """A row's case weight."""
    return response.weights[row] if response.weighted else 1.0


@lean_kernel
def summarise(response: Response, entries: Ints, values: Floats) -> tuple[float, float]:
    """Fill in the fitted `values` of these rows, and return their weight and risk."""
    weight = total = 0.0
    for entry in entries:
        w = weight_of(response, entry & ROW)
        weight += w
        total += response.y[entry & ROW] * w
    if response.method == ANOVA:
        values[0] = total / weight
        return weight, _squares(response, entries, values[0])
    if response.method == POISSON:
        values[0], values[1] = _rate(response, entries, total), total
        return weight, _deviance(response, entries, values[0])
    return weight, _least_loss(response, entries, values)


@helper
def _squares(response: Response, entries: Ints, mean: float) -> float:
    squares = 0.0
    for entry in entries:
        residual = response.y[entry & ROW] - mean
        squares += residual * residual * weight_of(response, entry & ROW)
    return squares


@helper
def _rate(response: Response, entries: Ints, events: float) -> float:
    time = 0.0
    for entry in entries:
        time += response.time[entry & ROW] * weight_of(response, entry & ROW)
    return (events + response.prior_events) / (time + response.prior_time)


@helper
def _deviance(response: Response, entries: Ints, rate: float) -> float:
    half = 0.0
    for entry in entries:
        row = entry & ROW
        events, expected, w = response.y[row], rate * response.time[row], weight_of(response, row)
        half -= (expected - events) * w
        if events > 0 and not entry & WEIGHTLESS:
            half += (events * math.log(expected / events)) * w
    return -2 * half


@helper
def _least_loss(response: Response, entries: Ints, values: Floats) -> float:
    classes, counts, prior_weight = len(response.loss), values[1:], 0.0
    for truth in range(classes):
        counts[truth] = 0.0
    for entry in entries:
        truth, w = int(response.y[entry & ROW]), weight_of(response, entry & ROW)
        counts[truth] += w
        prior_weight += w * response.prior_ratios[truth]
    values[classes + 1] = prior_weight
    least = 0.0
    for predicted in range(classes):
        loss = 0.0
        for truth in range(classes):
            loss += counts[truth] * response.loss[truth, predicted] * response.prior_ratios[truth]
        if predicted == 0 or loss < least:
            least, values[0] = loss, predicted + 1.0
    return least
