"""Quadratic and maximum test statistics."""

from typing import NamedTuple

import numpy as np

from rparity._core.conditional.lapack import eigenvalues, singular_values
from rparity._core.conditional.moments import (
    Design,
    Influence,
    Moments,
    Response,
    Sums,
    influence_of,
    moments_of,
    observed_rows,
    sums_of,
    zeros,
)
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints

PARTY_TOLERANCE = 1e-10
PARTYKIT_TOLERANCE = 2.0**-26
# Above this size a covariance is inverted by shortcuts, which change only the rounding.
_LARGEST_FULL_DECOMPOSITION = 100


class Inverse(NamedTuple):
    """The Moore-Penrose inverse of a covariance matrix, for the components `kept`."""

    matrix: Floats
    kept: Ints
    rank: int


class Test(NamedTuple):
    """An input's test, on the rows of a node in which it is observed."""

    rows: Rows
    influence: Influence
    sums: Sums
    statistic: float
    rank: int  # the degrees of freedom of a quadratic statistic
    variance: float  # the largest; NaN if any is not finite


@helper
def tested(
    design: Design,
    variable: int,
    response: Response,
    node_rows: Rows,
    of_node: Influence,
    quadratic: bool,
) -> Test:
    """Test an input against the response."""
    rows = observed_rows(design, variable, node_rows)
    influence = of_node if len(rows) == len(node_rows) else influence_of(response, rows)
    sums, is_factor = sums_of(design, variable, response, rows), design.inputs[variable].nominal
    if influence.weight <= 1:
        statistic, rank, variance = 0.0, 0, 0.0
    elif quadratic and is_factor and len(sums.observed) > _LARGEST_FULL_DECOMPOSITION:
        statistic, rank, variance = _closed_form(sums, influence, response.as_party)
    else:
        moments = moments_of(design, variable, sums, influence, response.as_party)
        statistic, rank, variance = _statistic(moments, quadratic, response.as_party)
    return Test(rows, influence, sums, statistic, rank, variance)


@helper
def _closed_form(sums: Sums, influence: Influence, as_party: bool) -> tuple[float, int, float]:
    """A factor's quadratic test, for which only the response's covariance need be inverted."""
    total, mean, covariance = influence
    weights, variance = sums.totals, _largest_variance(covariance)
    if not variance > 0:
        return 0.0, 0, variance
    inverse, deviations = _inverse(covariance, as_party), zeros(len(mean))
    value, present, spread = 0.0, 0, 0.0
    for level in range(len(weights)):
        if weights[level] > 0:
            for k in range(len(mean)):
                deviations[k] = sums.observed[k * len(weights) + level] - weights[level] * mean[k]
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
    variance, deviations = _largest_variance(moments.covariance), zeros(len(moments.observed))
    if np.isnan(variance):
        return 0.0, 0, variance
    for i in range(len(deviations)):
        deviations[i] = moments.observed[i] - moments.expected[i]
    if quadratic:
        inverse = _inverse(moments.covariance, as_party)
        return max(quadratic_form(deviations, inverse), 0.0), inverse.rank, variance
    return largest_standardised(deviations, moments.covariance, as_party), 0, variance


@helper
def largest_standardised(deviations: Floats, covariance: Floats, as_party: bool) -> float:
    """The maximum statistic."""
    tolerance = PARTY_TOLERANCE if as_party else PARTYKIT_TOLERANCE
    largest = 0.0
    for i in range(len(deviations)):
        largest = max(largest, standardised(deviations[i], covariance[i, i], tolerance))
    return largest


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


@helper
def party_inverse(covariance: Floats) -> Inverse:
    """party's inverse, by singular values. It is stored by columns, and not exactly symmetric."""
    kept = _components(covariance, 0.0)
    size, rank = len(kept), 0
    columns, matrix = np.empty((size, size)), np.zeros((size, size))
    if size <= 1:
        variance = covariance[kept[0], kept[0]] if size else 0.0
        if variance > PARTY_TOLERANCE:
            matrix[0, 0], rank = 1 / variance, 1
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


@helper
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
