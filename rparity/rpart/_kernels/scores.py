"""How good a division of rows into a low and a high side is.

A side is described by a few running sums. The last is its mass, and the others are amounts:

| method | amounts | mass |
|---|---|---|
| anova | the weighted deviations from the mean | the weight |
| poisson | the weighted events | the weighted time |
| class | the weight of each class | the weight under the altered priors |
"""

import math

from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.entries import ROW, UNSCORED
from rparity.rpart._kernels.layout import ANOVA, GINI, LEFT, POISSON, RIGHT, Response
from rparity.rpart._kernels.summaries import weight_of

# The lines of `sums`.
LOW, HIGH, BEST_LOW, BEST_HIGH = range(4)


@helper
def terms_of(response: Response, row: int, mean: float) -> tuple[int, float, float]:
    """Which amount a row adds to, how much, and its mass."""
    y, w = response.y[row], weight_of(response, row)
    if response.method == ANOVA:
        return 0, (y - mean) * w, w
    if response.method == POISSON:
        return 0, y * w, response.time[row] * w
    return int(y), w, response.altered_priors[int(y)] * w


@helper
def two_terms_of(response: Response, row: int, mean: float) -> tuple[float, float, float]:
    """The same where there are at most two amounts, which can then stay in registers."""
    y, w = response.y[row], weight_of(response, row)
    if response.method == ANOVA:
        return (y - mean) * w, 0.0, w
    if response.method == POISSON:
        return y * w, 0.0, response.time[row] * w
    first, second = w - y * w, y * w
    return first, second, response.altered_priors[0] * first + response.altered_priors[1] * second


@helper
def start_high(response: Response, entries: Ints, sums: Floats) -> tuple[int, float]:
    """Put all scored rows on the high side; returns their number and, for anova, their mean."""
    last = sums.shape[1] - 1
    for place in range(last + 1):
        sums[LOW, place] = sums[HIGH, place] = 0.0
    rows, first, second, mass = 0, 0.0, 0.0, 0.0
    if last == 2:
        for entry in entries:
            if not entry & UNSCORED:
                terms = two_terms_of(response, entry & ROW, 0.0)
                rows += 1
                first, second, mass = first + terms[0], second + terms[1], mass + terms[2]
        sums[HIGH, 0], sums[HIGH, 1] = 0.0 if response.method == ANOVA else first, second
    else:
        for entry in entries:
            if not entry & UNSCORED:
                place, amount, own_mass = terms_of(response, entry & ROW, 0.0)
                rows += 1
                sums[HIGH, place] += amount
                mass += own_mass
    sums[HIGH, last] = mass
    return rows, first / mass


@helper
def start_high_plain(
    response: Response, entries: Ints, second_class: float, sums: Floats
) -> tuple[int, float]:
    """The same for a plain response and no missing values. Counts of classes need no new sum."""
    rows, total = len(entries), 0.0
    sums[LOW, 0] = sums[LOW, 1] = sums[LOW, 2] = sums[HIGH, 0] = sums[HIGH, 1] = 0.0
    sums[HIGH, 2] = rows
    if response.method == ANOVA:
        for entry in entries:
            total += response.y[entry & ROW]
    else:
        sums[HIGH, 0], sums[HIGH, 1] = rows - second_class, second_class
    return rows, total / rows


@helper
def unsplit_score(method: int, priors: Floats, sums: Floats) -> float:
    """The score that a division has to beat, while all rows are high."""
    mass = sums[HIGH, sums.shape[1] - 1]
    if method == ANOVA:
        return 0.0
    if method == POISSON:
        return _likelihood(sums[HIGH, 0], mass)
    impurity = 0.0
    for place in range(len(priors)):
        impurity += _impurity(method, priors[place] * sums[HIGH, place], mass)
    return -impurity


@helper
def score(method: int, priors: Floats, sums: Floats) -> float:
    """The score of the present division; larger is better."""
    low_mass, high_mass = sums[LOW, sums.shape[1] - 1], sums[HIGH, sums.shape[1] - 1]
    if method == ANOVA:
        square = sums[LOW, 0] * sums[LOW, 0]
        return square / low_mass + square / high_mass
    if method == POISSON:
        return _likelihood(sums[LOW, 0], low_mass) + _likelihood(sums[HIGH, 0], high_mass)
    impurity = 0.0
    for place in range(len(priors)):
        impurity += _impurity(method, priors[place] * sums[LOW, place], low_mass)
        impurity += _impurity(method, priors[place] * sums[HIGH, place], high_mass)
    return -impurity


@helper
def keep_as_best(sums: Floats) -> None:
    """Remember the present division."""
    for place in range(sums.shape[1]):
        sums[BEST_LOW, place], sums[BEST_HIGH, place] = sums[LOW, place], sums[HIGH, place]


@helper
def best_low_side(method: int, priors: Floats, sums: Floats) -> int:
    """Where the low side of the best division goes: left if its mean, rate or class is smaller."""
    last = sums.shape[1] - 1
    low = high = 0.0
    if method == ANOVA:
        low = sums[BEST_LOW, 0]
    elif method == POISSON:
        low = sums[BEST_LOW, 0] / sums[BEST_LOW, last]
        high = sums[BEST_HIGH, 0] / sums[BEST_HIGH, last]
    for place in range(len(priors)):
        low += priors[place] * sums[BEST_LOW, place] / sums[BEST_LOW, last] * place
        high += priors[place] * sums[BEST_HIGH, place] / sums[BEST_HIGH, last] * place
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
