"""The best cut of a numeric or ordered predictor.

All scans start with all rows high, and return the best score and the place of the first entry
above its cut, which is -1 if no cut beats `unsplit`.
"""

from typing import NamedTuple

from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.entries import ROW, UNSCORED, differ
from rparity.rpart._kernels.layout import ANOVA, GINI, POISSON, Record, Response
from rparity.rpart._kernels.scores import HIGH, LOW, keep_as_best, score, terms_of, two_terms_of

# A hundred times the rounding error that one row can add to a running sum.
_SLACK_PER_ROW = 1e-14


class Search(NamedTuple):
    """One predictor's search at one node."""

    rows: int
    minbucket: int
    mean: float
    unsplit: float
    useless_gain: float  # a split that gains no more than this will not be ranked


@helper
def scan_any(
    response: Response, column: Record, entries: Ints, search: Search, sums: Floats
) -> tuple[float, int]:
    """Score every cut."""
    best, best_place, low_rows, previous, last = search.unsplit, -1, 0, 0, sums.shape[1] - 1
    for place, entry in enumerate(entries):
        if entry & UNSCORED:
            continue
        if _fills_both_sides(search, low_rows) and differ(column, previous, entry):
            candidate = score(response.method, response.altered_priors, sums)
            if candidate > best:
                best, best_place = candidate, place
                keep_as_best(sums)
        slot, amount, mass = terms_of(response, entry & ROW, search.mean)
        low_rows, previous = low_rows + 1, entry
        sums[LOW, slot] += amount
        sums[LOW, last] += mass
        # Subtract from the total, as R does: summing afresh rounds differently and flips ties.
        sums[HIGH, slot] -= amount
        sums[HIGH, last] -= mass
    return best, best_place


@helper
def scan_two(
    response: Response, column: Record, entries: Ints, search: Search, sums: Floats
) -> tuple[float, int]:
    """The same answer for at most two amounts, scoring only the cuts that a cheap bound leaves."""
    best, best_place, low_rows, previous = search.unsplit, -1, 0, 0
    low_first = low_second = low_mass = 0.0
    high_first, high_second, high_mass = sums[HIGH, 0], sums[HIGH, 1], sums[HIGH, 2]
    share = high_first / high_mass
    scale, slack = _bound(response, search, high_first, high_second, high_mass)
    bar = search.useless_gain * scale
    for place, entry in enumerate(entries):
        if entry & UNSCORED:
            continue
        excess = low_first - share * low_mass
        hopeless = excess * excess + slack < bar * (low_mass * high_mass)
        if not hopeless and _fills_both_sides(search, low_rows) and differ(column, previous, entry):
            sums[LOW, 0], sums[LOW, 1], sums[LOW, 2] = low_first, low_second, low_mass
            sums[HIGH, 0], sums[HIGH, 1], sums[HIGH, 2] = high_first, high_second, high_mass
            candidate = score(response.method, response.altered_priors, sums)
            if candidate > best:
                best, best_place = candidate, place
                bar = max(bar, (best - search.unsplit) * scale)
                keep_as_best(sums)
        first, second, mass = two_terms_of(response, entry & ROW, search.mean)
        low_rows, previous = low_rows + 1, entry
        low_first, low_second, low_mass = low_first + first, low_second + second, low_mass + mass
        high_first, high_second = high_first - first, high_second - second
        high_mass -= mass
    return best, best_place


@helper
def scan_plain(
    response: Response, column: Record, entries: Ints, search: Search, sums: Floats
) -> tuple[float, int]:
    """The same again for a plain response and no missing values, which need one running sum."""
    best, best_place, is_anova = search.unsplit, -1, response.method == ANOVA
    firsts, seconds, rows = sums[HIGH, 0], sums[HIGH, 1], sums[HIGH, 2]
    scale, slack = _bound(response, search, firsts, seconds, rows)
    bar, share, centre = search.useless_gain * scale, seconds / rows, search.mean * is_anova
    low = low_rows = 0.0
    for place, entry in enumerate(entries[: search.rows - search.minbucket]):
        low += response.y[entry & ROW] - centre
        low_rows += 1.0
        excess = low - share * low_rows
        if excess * excess + slack < bar * (low_rows * (rows - low_rows)):
            continue
        if low_rows >= search.minbucket and differ(column, entry, entries[place + 1]):
            first = low if is_anova else low_rows - low
            sums[LOW, 0], sums[LOW, 1], sums[LOW, 2] = first, low, low_rows
            sums[HIGH, 0], sums[HIGH, 1], sums[HIGH, 2] = (
                firsts - first,
                seconds - low,
                rows - low_rows,
            )
            candidate = score(response.method, response.altered_priors, sums)
            if candidate > best:
                best, best_place = candidate, place + 1
                bar = max(bar, (best - search.unsplit) * scale)
                keep_as_best(sums)
    return best, best_place


@helper
def _fills_both_sides(search: Search, low_rows: int) -> bool:
    return search.minbucket <= low_rows <= search.rows - search.minbucket


@helper
def _bound(
    response: Response, search: Search, first: float, second: float, mass: float
) -> tuple[float, float]:
    """`scale` and `slack` such that gain * scale <= (excess^2 + slack) / (low mass * high mass).

    The excess is the low side's first amount less its share of the total. Squares and Gini meet
    the bound exactly, and a log-likelihood ratio is at most Pearson's chi-squared. The slack
    covers rounding.
    """
    slack = search.rows * _SLACK_PER_ROW
    if response.method == ANOVA:
        return (1 - slack) / mass, 0.0
    if response.method == POISSON:
        return first / (mass * mass), slack * first * first
    prior = response.altered_priors[0]
    variance = prior * first * response.altered_priors[1] * second / (mass * mass)
    factor = 0.5 if response.method == GINI else variance
    return factor / (mass * prior * prior), slack * (mass / prior) * (mass / prior)
