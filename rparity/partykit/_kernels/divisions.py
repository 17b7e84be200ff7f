"""The search for the best division of groups of rows into two."""

from typing import NamedTuple

import numpy as np

from rparity._core.conditional.growing import Run
from rparity._core.conditional.moments import Influence, Response, zeros
from rparity._core.conditional.sorting import sorted_by
from rparity._core.conditional.statistics import (
    PARTYKIT_TOLERANCE,
    partykit_inverse,
    quadratic_form,
    standardised,
)
from rparity._core.runtime.job import STOP
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows
from rparity._core.trees.limits import MOST_SEARCHED_LEVELS
from rparity._core.values.arrays import Floats
from rparity.partykit._kernels.records import LEVELS, TIED_CUT

NO_DIVISION = -1
# A candidate whose quick statistic falls this far short of the best cannot win by rounding.
_NEAR_TIE = 1e-5
_ROUNDING = 1e-13


class Grouping(NamedTuple):
    """The distinct values that have weight among some rows, ascending."""

    values: Floats
    rows: Rows  # by value, and then in their order
    groups: Rows  # for each of `rows`


class Search(NamedTuple):
    """What makes a division admissible, and how it is scored."""

    influence: Influence
    least_weight: float
    quadratic: bool
    by_subsets: bool


@helper
def grouping_of(values: Floats, rows: Rows, weights: Floats) -> Grouping:
    """Group the rows of positive weight."""
    keys, ordered = sorted_by(values, rows, rows)
    groups, kept, count = np.empty(len(rows), np.uint32), 0, 0
    for place in range(len(rows)):
        if weights[ordered[place]] > 0:
            count += not count or keys[place] != keys[count - 1]
            keys[count - 1], ordered[kept], groups[kept] = keys[place], ordered[place], count - 1
            kept += 1
    return Grouping(keys[:count], ordered[:kept], groups[:kept])


@helper
def group_sums(groups: Rows, count: int, response: Response, rows: Rows) -> Floats:
    """A row for each group: its weight, and then its weighted response.

    There is an empty row before the first and another after the last, for missing values.
    """
    scores, weights, _ = response
    sums = np.zeros((count + 2, 1 + scores.shape[1]))
    for place in range(len(rows)):
        row, group = rows[place], groups[place] + 1
        sums[group, 0] += weights[row]
        for k in range(scores.shape[1]):
            sums[group, 1 + k] += scores[row, k] * weights[row]
    return sums


@helper
def largest_group_variance(sums: Floats, influence: Influence) -> float:
    """Of the groups' sums. R neither tests nor splits them if it is below the tolerance."""
    total, spread, variance = influence.weight, 0.0, 0.0
    for group in range(len(sums)):
        spread = max(spread, sums[group, 0] * (total - sums[group, 0]))
    for k in range(len(influence.mean)):
        if np.isnan(influence.covariance[k, k]):
            return np.nan
        variance = max(variance, influence.covariance[k, k])
    return spread / (total - 1) * variance


@helper
def is_searchable(levels: int, search: Search, run: Run) -> bool:
    """Whether the subsets are few enough. If not, the job is stopped."""
    if search.by_subsets and levels > MOST_SEARCHED_LEVELS and not run.signals[STOP]:
        run.notes[LEVELS], run.signals[STOP] = levels, 1
    return not run.signals[STOP]


@helper
def best_division(sums: Floats, search: Search, run: Run) -> tuple[float, int]:
    """The largest statistic, and the first candidate that has it, or NO_DIVISION.

    The candidates are the cuts after each group, or else the numbers whose bits set the second,
    third, ... group apart.
    """
    mean, covariance = search.influence.mean, search.influence.covariance
    width, inverse = len(mean), partykit_inverse(covariance)
    first, last = (1, 1 << (len(sums) - 1)) if search.by_subsets else (0, len(sums))
    # R takes the total from the groups: with fractions it rounds unlike the sum of the rows.
    total, deviations = 0.0, zeros(width)
    for group in range(len(sums)):
        total += sums[group, 0]
    c1, c2 = total / (total - 1), 1 / (total - 1)
    # R decomposes a matrix for every candidate. A first pass finds those that need that rounding.
    decomposes, quick_best = search.quadratic and width > 1, 0.0
    best, winner, runner_up = 0.0, NO_DIVISION, 0.0
    for is_final in range(not decomposes, 2):
        observed, expected, inside, outside = zeros(width), zeros(width), 0.0, total
        for candidate in range(first, last):
            if search.by_subsets:
                if run.signals[STOP]:
                    break
                inside, outside = _subset_sums(sums, mean, candidate, observed, expected)
            else:
                inside, outside = inside + sums[candidate, 0], outside - sums[candidate, 0]
                for k in range(width):
                    observed[k] += sums[candidate, 1 + k]
                    expected[k] += sums[candidate, 0] * mean[k]
            if inside < search.least_weight or outside < search.least_weight:
                continue
            for k in range(width):
                deviations[k] = observed[k] - expected[k]
            if decomposes:
                factor = c1 * inside - c2 * (inside * inside)
                quick = quadratic_form(deviations, inverse) / factor
                if factor > _NEAR_TIE and quick > quick_best:
                    quick_best = quick
                if not is_final or (factor > _NEAR_TIE and quick < quick_best * (1 - _NEAR_TIE)):
                    continue
                statistic = _decomposed(deviations, covariance, factor)
                runner_up = max(runner_up, min(statistic, best))
            else:
                statistic = _undecomposed(deviations, covariance, inside, c1, c2, search.quadratic)
            if statistic > best:
                best, winner = statistic, candidate
    # Two columns are decomposed without the BLAS.
    run.notes[TIED_CUT] |= width > 2 and runner_up > best * (1 - _ROUNDING)
    return best, winner


@helper
def _subset_sums(
    sums: Floats, mean: Floats, bits: int, observed: Floats, expected: Floats
) -> tuple[float, float]:
    inside, outside = 0.0, sums[0, 0]
    for k in range(len(mean)):
        observed[k] = expected[k] = 0.0
    for group in range(1, len(sums)):
        if bits >> (group - 1) & 1:
            inside += sums[group, 0]
            for k in range(len(mean)):
                observed[k] += sums[group, 1 + k]
                expected[k] += sums[group, 0] * mean[k]
        else:
            outside += sums[group, 0]
    return inside, outside


@helper
def _undecomposed(
    deviations: Floats, covariance: Floats, weight: float, c1: float, c2: float, quadratic: bool
) -> float:
    if len(deviations) == 1:
        variance = c1 * covariance[0, 0] * weight - c2 * covariance[0, 0] * weight * weight
        if quadratic and variance > PARTYKIT_TOLERANCE:
            return deviations[0] * (1 / variance) * deviations[0]
        return standardised(deviations[0], variance, PARTYKIT_TOLERANCE)
    largest, factor = 0.0, c1 * weight - c2 * weight * weight
    for k in range(len(deviations)):
        z = standardised(deviations[k], covariance[k, k] * factor, PARTYKIT_TOLERANCE)
        largest = max(largest, z)
    return largest


@helper
def _decomposed(deviations: Floats, covariance: Floats, factor: float) -> float:
    scaled = np.empty((len(deviations), len(deviations)))
    for i in range(len(deviations)):
        for j in range(len(deviations)):
            scaled[i, j] = covariance[i, j] * factor
    return quadratic_form(deviations, partykit_inverse(scaled))
