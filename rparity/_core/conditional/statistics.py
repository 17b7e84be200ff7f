"""Quadratic and maximum test statistics."""

from typing import NamedTuple

import numpy as np

from rparity._core.conditional.lapack import eigenvalues, singular_values
from rparity._core.conditional.moments import (
    Design,
    Influence,
    Moments,
    Response,
    gathered,
    influence_of,
    level_sums,
    moments_of,
    observed_rows,
)
from rparity._core.runtime.kernel import helper, kernel
from rparity._core.values.arrays import Floats, Ints

PARTY_TOLERANCE = 1e-10
PARTYKIT_TOLERANCE = 2.0**-26
# Above this size a covariance is inverted by shortcuts, which change only the rounding.
_LARGEST_FULL_DECOMPOSITION = 100
_SCATTERED = 8  # values in a line of the processor's cache


class Inverse(NamedTuple):
    """The Moore-Penrose inverse of a covariance matrix, for the components `kept`."""

    matrix: Floats
    kept: Ints
    rank: int


class Statistics(NamedTuple):
    """For each input, its test in one node; all are 0 for an input that was not asked for."""

    value: Floats
    rank: Floats  # the degrees of freedom of a quadratic statistic
    weight: Floats  # of the rows in which the input is observed
    largest_variance: Floats  # NaN if any is not finite


@kernel
def statistics_of(
    design: Design, variables: Ints, response: Response, rows: Ints, quadratic: bool
) -> Statistics:
    """Test some inputs against the response, on the rows of a node."""
    count = len(design.levels)
    found = Statistics(np.zeros(count), np.zeros(count), np.zeros(count), np.zeros(count))
    if len(rows) * _SCATTERED < len(response.weights):
        design, response, rows = gathered(design, response, rows)
    of_node = influence_of(response, rows)
    for variable in variables:
        observed = rows
        if design.incomplete[variable]:
            observed = observed_rows(design.values[variable], rows)
        influence = of_node if len(observed) == len(rows) else influence_of(response, observed)
        found.weight[variable] = influence.weight
        if influence.weight <= 1:
            continue
        levels = 0 if design.scored[variable] else design.levels[variable]
        if quadratic and levels * len(influence.mean) > _LARGEST_FULL_DECOMPOSITION:
            sums, weights = level_sums(design.values[variable], levels, response, observed)
            value, rank, variance = _closed_form(sums, weights, influence, response.as_party)
        else:
            moments = moments_of(design, variable, response, observed, influence)
            value, rank, variance = _statistic(moments, quadratic, response.as_party)
        found.value[variable], found.rank[variable] = value, rank
        found.largest_variance[variable] = variance
    return found


@helper
def _closed_form(
    sums: Floats, weights: Floats, influence: Influence, as_party: bool
) -> tuple[float, int, float]:
    """A factor's quadratic test, for which only the response's covariance need be inverted."""
    total, mean, covariance = influence
    variance = _largest_variance(covariance)
    if not variance > 0:
        return 0.0, 0, variance
    inverse, deviations = _inverse(covariance, as_party), np.empty(len(mean))
    value, present, spread = 0.0, 0, 0.0
    for level in range(len(weights)):
        if weights[level] > 0:
            for k in range(len(mean)):
                deviations[k] = sums[k * len(weights) + level] - weights[level] * mean[k]
            value += quadratic_form(deviations, inverse) / weights[level]
            present += 1
            spread = max(spread, weights[level] * (total - weights[level]) / (total - 1))
    rank = (present - 1) * inverse.rank
    return value * (total - 1) / total if rank else 0.0, rank, spread * variance


@helper
def _inverse(covariance: Floats, as_party: bool) -> Inverse:
    return party_inverse(covariance) if as_party else partykit_inverse(covariance)


@helper
def _largest_variance(covariance: Floats) -> float:
    largest = 0.0
    for i in range(len(covariance)):
        if not np.isfinite(covariance[i, i]):
            return np.nan
        largest = max(largest, covariance[i, i])
    return largest


@helper
def _statistic(moments: Moments, quadratic: bool, as_party: bool) -> tuple[float, int, float]:
    """The statistic, its rank and the largest variance."""
    variance, deviations = _largest_variance(moments.covariance), np.empty(len(moments.observed))
    if np.isnan(variance):
        return 0.0, 0, variance
    for i in range(len(deviations)):
        deviations[i] = moments.observed[i] - moments.expected[i]
    if quadratic:
        inverse = _inverse(moments.covariance, as_party)
        return max(quadratic_form(deviations, inverse), 0.0), inverse.rank, variance
    tolerance = PARTY_TOLERANCE if as_party else PARTYKIT_TOLERANCE
    largest = 0.0
    for i in range(len(deviations)):
        largest = max(largest, standardised(deviations[i], moments.covariance[i, i], tolerance))
    return largest, 0, variance


@helper
def standardised(deviation: float, variance: float, tolerance: float) -> float:
    """The size of a deviation, in standard deviations; 0 if it cannot vary."""
    return abs(deviation) / np.sqrt(variance) if variance > tolerance else 0.0


@helper
def quadratic_form(deviations: Floats, inverse: Inverse) -> float:
    """The squared Mahalanobis length of the deviations."""
    matrix, kept, _ = inverse
    total = 0.0
    for j in range(len(kept)):
        inner = 0.0
        for i in range(len(kept)):
            inner += deviations[kept[i]] * matrix[j, i]
        total += inner * deviations[kept[j]]
    return total


@kernel
def party_inverse(covariance: Floats) -> Inverse:
    """party's inverse, by singular values. It is stored by columns, and not exactly symmetric."""
    kept = _components(covariance, 0.0)
    size, rank = len(kept), 0
    columns, matrix = np.empty((size, size)), np.zeros((size, size))
    if size == 0:
        return Inverse(matrix, kept, rank)
    for j in range(size):
        for i in range(size):
            columns[j, i] = covariance[kept[i], kept[j]]
    values, left, right = singular_values(columns)
    while rank < size and values[rank] > PARTY_TOLERANCE * max(1.0, values[0]):
        rank += 1
    for j in range(size):
        for k in range(rank):
            scaled = left[k, j] * (1 / values[k])
            for i in range(size):
                matrix[j, i] += right[i, k] * scaled
    return Inverse(matrix, kept, rank)


@kernel
def partykit_inverse(covariance: Floats) -> Inverse:
    """partykit's inverse, by eigenvalues. As in R, a largest eigenvalue of 0 is inverted too."""
    kept = _components(
        covariance, -np.inf if len(covariance) <= _LARGEST_FULL_DECOMPOSITION else 0.0
    )
    size, rank = len(kept), 0
    matrix = np.zeros((size, size))
    if size <= 1:
        if size and covariance[kept[0], kept[0]] > PARTYKIT_TOLERANCE:
            matrix[0, 0], rank = 1 / covariance[kept[0], kept[0]], 1
        return Inverse(matrix, kept, rank)
    packed, place = np.empty(size * (size + 1) // 2), 0
    for j in range(size):
        for i in range(j, size):
            packed[place] = covariance[kept[i], kept[j]]
            place += 1
    values, vectors = eigenvalues(packed, size)
    for k in range(size):
        if values[k] >= PARTYKIT_TOLERANCE * values[size - 1]:
            rank += 1
            for i in range(size):
                scaled = 1 / values[k] * vectors[k, i]
                for j in range(i + 1):
                    matrix[i, j] += scaled * vectors[k, j]
    for i in range(size):
        for j in range(i):
            matrix[j, i] = matrix[i, j]
    return Inverse(matrix, kept, rank)


@helper
def _components(covariance: Floats, least_variance: float) -> Ints:
    kept, count = np.empty(len(covariance), np.int64), 0
    for i in range(len(covariance)):
        kept[count] = i
        count += covariance[i, i] > least_variance
    return kept[:count]


def z_scores(sums: Floats, moments: Moments, tolerance: float) -> Floats:
    """Linear statistics in standard deviations from their mean; 0 where they cannot vary."""
    variances = moments.covariance.diagonal()
    return (sums - moments.expected) / np.sqrt(np.where(variances > tolerance, variances, np.inf))
