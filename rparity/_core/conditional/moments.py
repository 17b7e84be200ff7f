"""A linear statistic, and its mean and covariance over all permutations of the response.

Sums run in row order and products are bracketed as in R, where rounding decides exact ties.
party and partykit bracket differently, hence the switch `as_party`.
"""

from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper, kernel
from rparity._core.values.arrays import Bools, Floats, Ints


class Design(NamedTuple):
    """The inputs, as they are tested."""

    values: Floats  # a row for each input: numbers, or positions of levels; NaN for NA
    by_case: Floats  # the same, transposed
    levels: Ints  # how many indicators each input has; 0 for a number
    level_scores: Floats  # a row for each input, read only where it is `scored`
    scored: Bools  # whether the sums of the levels are to be combined by their scores
    incomplete: Bools


class Response(NamedTuple):
    """The response, as it is tested."""

    scores: Floats  # a row for each case
    weights: Floats
    as_party: bool


class Influence(NamedTuple):
    """The total weight of some rows, and the mean and covariance of their response."""

    weight: float
    mean: Floats
    covariance: Floats


class Moments(NamedTuple):
    """A linear statistic and its moments. The input's index runs fastest."""

    observed: Floats
    expected: Floats
    covariance: Floats


@kernel
def influence_of(response: Response, rows: Ints) -> Influence:
    """The moments of the response on `rows`."""
    scores, weights, as_party = response
    width = scores.shape[1]
    total, mean, covariance = 0.0, np.zeros(width), np.zeros((width, width))
    for row in rows:
        total += weights[row]
        for k in range(width):
            mean[k] += weights[row] * scores[row, k]
    for k in range(width):
        mean[k] /= total
    for row in rows:
        weight = weights[row]
        for i in range(width):
            first = scores[row, i] - mean[i]
            for j in range(width):
                second = scores[row, j] - mean[j]
                covariance[i, j] += weight * second * first if as_party else first * second * weight
    for i in range(width):
        for j in range(width):
            covariance[i, j] /= total
    return Influence(total, mean, covariance)


@kernel
def observed_rows(values: Floats, rows: Ints) -> Ints:
    """Those of `rows` that have a value."""
    observed, count = np.empty(len(rows), np.int64), 0
    for row in rows:
        observed[count] = row
        count += not np.isnan(values[row])
    return observed[:count]


@helper
def gathered(design: Design, response: Response, rows: Ints) -> tuple[Design, Response, Ints]:
    """A compact copy of some rows. Scattered ones would miss the cache again for every input."""
    _, by_case, levels, level_scores, scored, incomplete = design
    values, scores = (
        np.empty((len(levels), len(rows))),
        np.empty((len(rows), response.scores.shape[1])),
    )
    weights, places = np.empty(len(rows)), np.empty(len(rows), np.int64)
    for place in range(len(rows)):
        row = rows[place]
        places[place], weights[place] = place, response.weights[row]
        for k in range(scores.shape[1]):
            scores[place, k] = response.scores[row, k]
        for variable in range(len(levels)):
            values[variable, place] = by_case[row, variable]
    compact = Design(values, by_case, levels, level_scores, scored, incomplete)
    return compact, Response(scores, weights, response.as_party), places


@kernel
def moments_of(
    design: Design, variable: int, response: Response, rows: Ints, influence: Influence
) -> Moments:
    """The linear statistic of one input, on rows in which it is observed."""
    if design.levels[variable]:
        observed, sums = level_sums(
            design.values[variable], design.levels[variable], response, rows
        )
        squares = sums
    else:
        observed, sums, squares = _number_sums(design.values[variable], response, rows)
    expected = np.empty(len(observed))
    for k in range(len(influence.mean)):
        for i in range(len(sums)):
            expected[k * len(sums) + i] = influence.mean[k] * sums[i]
    moments = Moments(observed, expected, _covariance(influence, sums, squares, response.as_party))
    if design.scored[variable]:
        return _combined(moments, design.level_scores[variable], len(sums))
    return moments


@helper
def _number_sums(values: Floats, response: Response, rows: Ints) -> tuple[Floats, Floats, Floats]:
    scores, weights, as_party = response
    observed, sums, squares = np.empty(scores.shape[1]), np.empty(1), np.empty(1)
    for k in range(len(observed)):
        product, total, square = 0.0, 0.0, 0.0
        for row in rows:
            value, weight, score = values[row], weights[row], scores[row, k]
            product += value * (score * weight) if as_party else value * score * weight
            total += weight * value
            square += weight * value * value if as_party else value * value * weight
        observed[k], sums[0], squares[0] = product, total, square
    return observed, sums, squares


@helper
def level_sums(
    values: Floats, levels: int, response: Response, rows: Ints
) -> tuple[Floats, Floats]:
    """The linear statistic of a factor, and the weight of each level."""
    scores, weights, _ = response
    observed, sums = np.zeros(levels * scores.shape[1]), np.zeros(levels)
    for row in rows:
        level = int(values[row])
        sums[level] += weights[row]
        for k in range(scores.shape[1]):
            observed[k * levels + level] += scores[row, k] * weights[row]
    return observed, sums


@helper
def _covariance(influence: Influence, sums: Floats, squares: Floats, as_party: bool) -> Floats:
    c1, c2 = influence.weight / (influence.weight - 1), 1 / (influence.weight - 1)
    levels = len(sums)
    size = levels * len(influence.mean)
    covariance = np.empty((size, size))
    for row in range(size):
        i = row % levels
        for k in range(len(influence.mean)):
            v = influence.covariance[row // levels, k]
            for j in range(levels):
                square = squares[i] if i == j else 0.0
                if size == 1:
                    entry = c1 * v * square - c2 * v * sums[i] * sums[j]
                elif as_party:
                    entry = c1 * (v * square) - c2 * (v * sums[i] * sums[j])
                else:
                    entry = v * (c1 * square - c2 * (sums[i] * sums[j]))
                covariance[row, k * levels + j] = entry
    return covariance


@helper
def _combined(moments: Moments, scores: Floats, levels: int) -> Moments:
    width = len(moments.observed) // levels
    observed, expected, covariance = np.zeros(width), np.zeros(width), np.zeros((width, width))
    for place in range(len(moments.observed)):
        k, score = place // levels, scores[place % levels]
        observed[k] += score * moments.observed[place]
        expected[k] += score * moments.expected[place]
        for other in range(width):
            inner = 0.0
            for i in range(levels):
                inner += scores[i] * moments.covariance[other * levels + i, place]
            covariance[other, k] += inner * score
    return Moments(observed, expected, covariance)
