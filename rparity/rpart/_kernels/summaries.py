"""A node's weight, fitted value and risk."""

import math

from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.layout import ANOVA, POISSON, Record, Work
from rparity.rpart._kernels.orders import order_of
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import at
from rparity.rpart._kernels.scores import AMOUNT, add_up


@helper
def summarise(work: Work, step: Record, fitted: Floats) -> tuple[float, float]:
    """Load the node's cases, fill in its `fitted` values, and return its weight and risk."""
    _load_cases(work, step)
    # A root is summed in the order of the data, and any other node in its first predictor's.
    order = order_of(work, work.shape.summing_order * (step.number > 1), step.start)
    add_up(work, order, step.rows, False)
    for slot in range(work.shape.amounts + 1):
        at(work.sums, slot).of_node = at(work.sums, slot).total
    amount, mass = at(work.sums, AMOUNT).total, at(work.sums, work.shape.amounts).total
    if work.response.method == ANOVA:
        fitted[0] = amount / mass
        return mass, _squares(work, order, step.rows, fitted[0])
    if work.response.method == POISSON:
        rate = (amount + work.shape.prior_events) / (mass + work.progress.prior_time)
        fitted[0], fitted[1] = rate, amount
        return _weight_and_deviance(work, order, step.rows, rate)
    weight = prior_weight = 0.0
    for turn in range(step.rows):
        case = at(work.places.cases, order[turn])
        weight += case.weight
        prior_weight += case.weight * work.response.prior_ratios[int(case.y)]
    fitted[work.shape.classes + 1] = prior_weight
    return weight, _least_loss(work, fitted)


@helper
def _load_cases(work: Work, step: Record) -> None:
    response, rows, cases = work.response, work.places.orders, work.places.cases
    method, weighted, keeps_rows = response.method, response.weighted, not work.rules.only_routes
    for place in range(step.start, step.start + step.rows):
        row, case = rows[place], at(cases, place)
        y, weight, factor = response.y[row], response.weights[row] if weighted else 1.0, 1.0
        if method != ANOVA:
            factor = response.time[row] if method == POISSON else response.altered_priors[int(y)]
        case.y, case.weight, case.mass = y, weight, factor * weight
        if keeps_rows:
            work.reached[row] = step.number


@helper
def _squares(work: Work, order: Ints, size: int, mean: float) -> float:
    squares = 0.0
    for turn in range(size):
        case = at(work.places.cases, order[turn])
        squares += (case.y - mean) * (case.y - mean) * case.weight
    return squares


@helper
def _weight_and_deviance(work: Work, order: Ints, size: int, rate: float) -> tuple[float, float]:
    weight = half = 0.0
    for turn in range(size):
        case = at(work.places.cases, order[turn])
        expected = rate * work.response.time[work.places.orders[order[turn]]]
        weight += case.weight
        half -= (expected - case.y) * case.weight
        if (case.y > 0) & (case.weight > 0):
            half += (case.y * math.log(expected / case.y)) * case.weight
    return weight, -2 * half


@helper
def _least_loss(work: Work, fitted: Floats) -> float:
    classes, response, least = work.shape.classes, work.response, 0.0
    for predicted in range(classes):
        fitted[1 + predicted], loss = at(work.sums, predicted).total, 0.0
        for truth in range(classes):
            count, each = at(work.sums, truth).total, response.loss[truth * classes + predicted]
            loss += count * each * response.prior_ratios[truth]
        if (predicted == 0) | (loss < least):
            least, fitted[0] = loss, predicted + 1.0
    return least
