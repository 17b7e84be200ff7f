"""partykit's inner loops: above all, the search for the best division of groups of rows."""

import math
from typing import NamedTuple

import numpy as np

from rparity._core.conditional.moments import Influence
from rparity._core.conditional.statistics import (
    PARTYKIT_TOLERANCE,
    Inverse,
    partykit_inverse,
    quadratic_form,
    standardised,
)
from rparity._core.runtime.kernel import helper, kernel
from rparity._core.values.arrays import Floats, Ints

# A candidate whose quick statistic falls this far short of the best cannot win by rounding.
_NEAR_TIE = 1e-5
_SMALLEST_STATISTIC = 2.0**-52


class Groups(NamedTuple):
    """The rows of a node, grouped by an input's values in ascending order."""

    weights: Floats
    sums: Floats  # of the weighted response, a row for each group


class Search(NamedTuple):
    """What makes a division admissible, and how it is scored."""

    influence: Influence
    least_weight: float
    quadratic: bool


@kernel
def as_stored(
    values: Floats, levels: Floats, tested: Ints, by_statistic: bool
) -> tuple[Floats, Floats]:
    """Statistics and criteria, NaN unless tested. R keeps logarithms, so neighbours can merge."""
    statistic, criterion = np.empty(len(values)), np.empty(len(values))
    for variable in range(len(values)):
        statistic[variable] = criterion[variable] = np.nan
    for variable in tested:
        logarithm = math.log(max(values[variable], _SMALLEST_STATISTIC))
        statistic[variable] = math.exp(logarithm)
        criterion[variable] = logarithm if by_statistic else levels[variable]
    return statistic, criterion


@kernel
def group_sums(groups: Ints, count: int, scores: Floats, weights: Floats, rows: Ints) -> Groups:
    """Add up the rows by their `groups`, in row order."""
    totals, sums = np.zeros(count), np.zeros((count, scores.shape[1]))
    for place in range(len(rows)):
        totals[groups[place]] += weights[rows[place]]
        for k in range(scores.shape[1]):
            sums[groups[place], k] += scores[rows[place], k] * weights[rows[place]]
    return Groups(totals, sums)


@kernel
def best_division(groups: Groups, search: Search, first: int, last: int) -> tuple[float, int]:
    """The largest statistic, and the first candidate that has it; -1 if none is admissible.

    With `first` = 0 the candidates are the cuts after each group. Otherwise they are the numbers
    from `first` to before `last`, whose bits set the second, third, ... group apart.
    """
    mean, covariance = search.influence.mean, search.influence.covariance
    width, inverse = len(mean), partykit_inverse(covariance)
    observed, expected, deviations = np.zeros(width), np.zeros(width), np.zeros(width)
    # R takes the total from the groups: with fractions it rounds unlike the sum of the rows.
    total = 0.0
    for weight in groups.weights:
        total += weight
    search = Search(Influence(total, mean, covariance), search.least_weight, search.quadratic)
    best, winner, inside, outside = 0.0, -1, 0.0, total
    for candidate in range(first, last):
        if first:
            inside, outside = _subset_sums(groups, mean, candidate, observed, expected)
        else:
            weight = groups.weights[candidate]
            inside, outside = inside + weight, outside - weight
            for k in range(width):
                observed[k] += groups.sums[candidate, k]
                expected[k] += weight * mean[k]
        if inside < search.least_weight or outside < search.least_weight:
            continue
        for k in range(width):
            deviations[k] = observed[k] - expected[k]
        statistic = _two_sample_statistic(deviations, inside, search, inverse, best)
        if statistic > best:
            best, winner = statistic, candidate
    return best, winner


@helper
def _subset_sums(
    groups: Groups, mean: Floats, bits: int, observed: Floats, expected: Floats
) -> tuple[float, float]:
    inside, outside = 0.0, groups.weights[0]
    for k in range(len(mean)):
        observed[k] = expected[k] = 0.0
    for group in range(1, len(groups.weights)):
        if bits >> (group - 1) & 1:
            inside += groups.weights[group]
            for k in range(len(mean)):
                observed[k] += groups.sums[group, k]
                expected[k] += groups.weights[group] * mean[k]
        else:
            outside += groups.weights[group]
    return inside, outside


@helper
def _two_sample_statistic(
    deviations: Floats, weight: float, search: Search, inverse: Inverse, to_beat: float
) -> float:
    total, _, covariance = search.influence
    c1, c2 = total / (total - 1), 1 / (total - 1)
    if len(deviations) == 1:
        variance = c1 * covariance[0, 0] * weight - c2 * covariance[0, 0] * weight * weight
        if not search.quadratic:
            return standardised(deviations[0], variance, PARTYKIT_TOLERANCE)
        return (
            deviations[0] * (1 / variance) * deviations[0] if variance > PARTYKIT_TOLERANCE else 0.0
        )
    if not search.quadratic:
        largest, factor = 0.0, c1 * weight - c2 * weight * weight
        for k in range(len(deviations)):
            z = standardised(deviations[k], covariance[k, k] * factor, PARTYKIT_TOLERANCE)
            largest = max(largest, z)
        return largest
    factor = c1 * weight - c2 * (weight * weight)
    # R decomposes a matrix for every candidate. Only one that may win needs that rounding.
    if factor > _NEAR_TIE and quadratic_form(deviations, inverse) / factor < to_beat * (
        1 - _NEAR_TIE
    ):
        return 0.0
    scaled = np.empty(covariance.shape)
    for i in range(len(deviations)):
        for j in range(len(deviations)):
            scaled[i, j] = covariance[i, j] * factor
    return quadratic_form(deviations, partykit_inverse(scaled))
