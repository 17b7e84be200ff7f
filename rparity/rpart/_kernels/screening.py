"""Quick upper bounds on what a split can gain, so that few have to be scored as R does.

A screen gives each row an amount, which is centred within the node, and a mass. The sum of
amount² / mass over the sides of a split is the gain in squares; over a screen for each class, it is
the gain in Gini's index. A log-likelihood ratio is at most Pearson's chi-squared, which has the
same form. Amounts and masses are cut to whole quanta and packed into one integer, so a running sum
takes one addition. Each bound allows for that cut, and for all rounding in R's own sums.
"""

import math

import numpy as np

from rparity._core.runtime.addresses import level_at
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.layout import ANOVA, GINI, INFORMATION, POISSON, Record, Work
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import after, at
from rparity.rpart._kernels.scores import AMOUNT

_QUANTA = 2.0**30  # in a node's mass, and at most in the sizes of its amounts
_ERROR_PER_ROW = 1e-15  # of a running sum, relative to its terms
_SCORE_ERROR_PER_ROW = 1e-12
_MARGIN = 1e-4  # for single precision
_LEAST_SHARE, _LEAST_UNIT = 1e-30, 1e-290  # clear of underflow in each precision


@helper
def prepare_screens(work: Work, step: Record, fitted: Floats, risk: float) -> None:
    """Pack the rows of the node that was just summarised."""
    screening, method, classes = work.screening, work.response.method, work.shape.classes
    mass, events = at(work.sums, work.shape.amounts).total, at(work.sums, AMOUNT).total
    screening.screens, screening.unit = 0, 0.0
    largest_score = 0.0 if method == ANOVA else events if method == POISSON else mass
    screening.slack = step.rows * _SCORE_ERROR_PER_ROW * largest_score
    for slot in range(classes if classes > 2 else 1):
        centre = fitted[0]
        if method == ANOVA:
            spread, factor = math.sqrt(risk) * math.sqrt(mass), 1.0
        elif method == POISSON:
            spread, factor = events + centre * mass, 1 / centre
        else:
            centre = work.response.altered_priors[slot] * fitted[1 + slot] / mass
            spread = 2 * centre * (1 - centre) * mass
            factor = 1.0 if method == GINI else 1 / centre
            if classes == 2:  # whose amounts differ only in sign
                factor += 1.0 if method == GINI else 1 / (1 - centre)
            elif centre == 0:
                continue
        if screening.screens == work.shape.screens:
            screening.screens = 0
            break
        _pack(work, step, slot, centre, spread, factor, mass)
    if not (screening.screens and screening.unit > _LEAST_UNIT):
        screening.slack = math.inf


@helper
def _pack(
    work: Work, step: Record, slot: int, centre: float, spread: float, factor: float, mass: float
) -> None:
    """Add a screen, whose amounts have sizes that sum to at most `spread`."""
    screening, has_classes, least = work.screening, work.shape.classes > 0, 1 << 30
    drift = step.rows * _ERROR_PER_ROW * (math.fabs(centre) * mass + spread)
    per_amount, per_mass = _QUANTA / (spread + drift), _QUANTA / mass
    packed = after(work.places.packed, screening.screens * work.shape.all_rows)
    for place in range(step.start, step.start + step.rows):
        case = at(work.places.cases, place)
        amount = case.mass * (case.y == slot) if has_classes else case.y * case.weight
        quanta = int(case.mass * per_mass)
        packed[place] = (int((amount - centre * case.mass) * per_amount) << 32) + quanta
        least = quanta if (quanta < least) & (case.mass > 0) else least
    screen = at(work.screens, screening.screens)
    screen.least_mass, screen.drift = least, drift * per_amount + 1
    screen.factor = factor * per_mass / per_amount / per_amount * (1 + _MARGIN)
    screening.screens, screening.unit = screening.screens + 1, screening.unit + screen.factor


@helper
def screen_cuts(work: Work, order: Ints, start: int, size: int) -> tuple[float, float]:
    """The bound for all cuts, and a base: that of the cut before `turn` is base + unit * bound."""
    screening, base, top = work.screening, work.screening.slack, 0.0
    prefixes = after(work.places.prefixes, start)
    for number in range(screening.screens):
        packed, total = after(work.places.packed, number * work.shape.all_rows), 0
        for turn in range(size):
            prefixes[turn] = total
            total += packed[order[turn]]
        top = _add_bounds(work, number, start, size, total)
        base -= _unsplit(work, at(work.screens, number), total, size)
    return base + screening.unit * top, base


@helper
def _add_bounds(work: Work, number: int, start: int, size: int, total: int) -> float:
    """In 32 bits and without a branch, so that the processor takes many cuts at once."""
    halves, bounds = after(work.places.halves, 2 * start), after(work.places.bounds, start)
    screen, fewest, top = at(work.screens, number), work.rules.minbucket, np.int32(0)
    share = np.float32(max(screen.factor / work.screening.unit, _LEAST_SHARE))
    low_error, high_error = (
        np.float32(screen.drift),
        np.float32(screen.drift + size * (1 + _MARGIN)),
    )
    for turn in range(fewest, size - fewest + 1):
        mass, amount, rows = halves[2 * turn], halves[2 * turn + 1], np.float32(np.int32(turn))
        low = abs(np.float32(amount)) + (low_error + rows)
        high = abs(np.float32(np.int32((total >> 32) - amount))) + (high_error - rows)
        bound = low * low / np.float32(mass) + high * high / np.float32(np.int32(total - mass))
        if number:
            bounds[turn] += share * bound
        else:
            bounds[turn] = share * bound
        bits = np.float32(bounds[turn]).view(np.int32)  # which sort as positive numbers do
        top = bits if bits > top else top
    return np.float64(np.int32(top).view(np.float32))


@helper
def screen_levels(work: Work, column: Record, step: Record) -> float:
    """The bound for a factor: the gain if each level were a side of its own."""
    bound, sums, rows = work.screening.slack, after(work.level_counts, 1), work.places.orders
    address = column.address
    for number in range(work.screening.screens):
        packed, screen = (
            after(work.places.packed, number * work.shape.all_rows),
            at(work.screens, number),
        )
        for level in range(-1, column.levels):
            sums[level] = 0
        for place in range(step.start, step.start + step.rows):
            sums[level_at(address, rows[place])] += packed[place]
        total = 0
        for level in range(column.levels):
            total, mass = total + sums[level], sums[level] & 0xFFFFFFFF
            if mass or not screen.least_mass:
                amount = math.fabs(sums[level] >> 32) + mass / screen.least_mass + screen.drift
                bound += screen.factor * amount * amount / mass
        bound -= _unsplit(work, screen, total, step.rows)
    return bound


@helper
def _unsplit(work: Work, screen: Record, total: int, rows: int) -> float:
    """At most that part of a bound which is no gain, as the rows with a value are off centre."""
    amount = math.fabs(total >> 32) - rows - screen.drift
    if (amount < 0) | (work.response.method == POISSON) | (work.response.method == INFORMATION):
        return 0.0
    return screen.factor * (1 - 2 * _MARGIN) * amount * amount / ((total & 0xFFFFFFFF) + rows)
