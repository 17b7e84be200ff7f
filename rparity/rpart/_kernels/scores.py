"""How good a division of rows into a low and a high side is.

A side is described by running sums: some amounts, and then its mass.

| method | amounts | mass |
|---|---|---|
| anova | at `AMOUNT`, the weighted deviations from the mean | the weight |
| poisson | at `AMOUNT`, the weighted events | the weighted time |
| class | the weight of each class | the weight under the altered priors |
"""

import math

from rparity._core.values.arrays import Ints
from rparity.rpart._kernels.layout import ANOVA, GINI, LEFT, POISSON, RIGHT, Work
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import at

# That of the second class, whose y is 1, so that one loop serves it too.
AMOUNT = 1


@helper
def add_up(work: Work, order: Ints, size: int, are_known: bool) -> int:
    """Work out the totals of these places; returns how many of them have weight.

    If they `are_known`, they are the node's own.
    """
    start_high(work)
    rows = size if are_known else move_low(work, order, size, 0.0)
    for slot in range(work.shape.amounts + 1):
        running = at(work.sums, slot)
        running.total = running.of_node if are_known else running.low
    start_high(work)
    return rows


@helper
def start_high(work: Work) -> None:
    """Put all rows on the high side."""
    for slot in range(work.shape.amounts + 1):
        running = at(work.sums, slot)
        running.low, running.high = 0.0, running.total


@helper
def move_low(work: Work, order: Ints, size: int, mean: float) -> int:
    """Move these places to the low side; returns how many of them have weight.

    They are subtracted from the total, as in R: summing afresh rounds differently and flips ties.
    """
    first, second, mass = at(work.sums, 0), at(work.sums, AMOUNT), at(work.sums, work.shape.amounts)
    rows, low_mass, high_mass = 0, mass.low, mass.high
    if work.shape.amounts == 2:  # which can stay in registers
        low_first, high_first, low, high = first.low, first.high, second.low, second.high
        for turn in range(size):
            case = at(work.places.cases, order[turn])
            amount = (case.y - mean) * case.weight
            rest = case.weight - amount
            low, high, low_first, high_first = (
                low + amount,
                high - amount,
                low_first + rest,
                high_first - rest,
            )
            low_mass, high_mass = low_mass + case.mass, high_mass - case.mass
            rows += case.weight > 0
        first.low, first.high, second.low, second.high = low_first, high_first, low, high
    else:
        for turn in range(size):
            case = at(work.places.cases, order[turn])
            own = at(work.sums, int(case.y))
            own.low, own.high = own.low + case.weight, own.high - case.weight
            low_mass, high_mass = low_mass + case.mass, high_mass - case.mass
            rows += case.weight > 0
    mass.low, mass.high = low_mass, high_mass
    return rows


@helper
def unsplit_score(work: Work) -> float:
    """The score that a division has to beat."""
    method, mass = work.response.method, at(work.sums, work.shape.amounts).total
    if method == POISSON:
        return _likelihood(at(work.sums, AMOUNT).total, mass)
    impurity = 0.0
    for slot in range(work.shape.classes):
        amount = work.response.altered_priors[slot] * at(work.sums, slot).total
        impurity += _impurity(method, amount, mass)
    return -impurity


@helper
def better_score(work: Work, best: float) -> float:
    """The larger of `best` and the present division's score. A better division is remembered."""
    method, amount = work.response.method, at(work.sums, AMOUNT)
    mass, score = at(work.sums, work.shape.amounts), 0.0
    if method == ANOVA:
        score = amount.low * amount.low / mass.low + amount.low * amount.low / mass.high
    elif method == POISSON:
        score = _likelihood(amount.low, mass.low) + _likelihood(amount.high, mass.high)
    for slot in range(work.shape.classes):
        prior, amount = work.response.altered_priors[slot], at(work.sums, slot)
        score -= _impurity(method, prior * amount.low, mass.low)
        score -= _impurity(method, prior * amount.high, mass.high)
    if not score > best:
        return best
    for slot in range(work.shape.amounts + 1):
        running = at(work.sums, slot)
        running.best_low, running.best_high = running.low, running.high
    return score


@helper
def best_low_side(work: Work) -> int:
    """Where the low side of the best division goes: left if its mean, rate or class is smaller."""
    amount, mass = at(work.sums, AMOUNT), at(work.sums, work.shape.amounts)
    low = high = 0.0
    if work.response.method == ANOVA:
        low = amount.best_low
    elif work.response.method == POISSON:
        low, high = amount.best_low / mass.best_low, amount.best_high / mass.best_high
    for slot in range(work.shape.classes):
        prior, amount = work.response.altered_priors[slot], at(work.sums, slot)
        low += prior * amount.best_low / mass.best_low * slot
        high += prior * amount.best_high / mass.best_high * slot
    return LEFT if low < high else RIGHT


@helper
def _likelihood(events: float, time: float) -> float:
    rate = events / time
    return events * math.log(rate) if rate > 0 else 0.0


@helper
def _impurity(method: int, amount: float, mass: float) -> float:
    share = amount / mass
    if method == GINI:
        return mass * (share * (1 - share))
    return 0.0 if share == 0 else mass * (-share * math.log(share))
