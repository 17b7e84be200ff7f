"""A linear statistic, and its mean and covariance over all permutations of the response.

The moments are Strasser and Weber's (1999), Mathematical Methods of Statistics 8, 220-250.
Sums run in row order and products are bracketed as in R, where rounding decides exact ties.
party and partykit bracket differently, hence the switch `as_party`.
"""

from typing import NamedTuple

import numpy as np

from rparity._core.conditional.sorting import positions
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats

_CACHED_BYTES = 2**20
_SCATTERED = 4  # from one row in this many, most of each line of the cache goes unused

INPUT = np.dtype(
    [
        ("tested", np.int64),  # the row of `values` that is tested
        ("levels", np.int64),  # how many indicators are tested; 0 for a number
        ("scores", np.int64),  # where in `level_scores` those begin that combine them, or -1
        ("smallest", np.float64),
        ("incomplete", np.bool_),
        ("nominal", np.bool_),
        ("ordered", np.bool_),
    ],
    align=True,
)


class Design(NamedTuple):
    """The inputs."""

    values: Floats  # the columns for routing, then the tested numbers of the ordered inputs
    inputs: np.ndarray  # of INPUT
    level_scores: Floats
    by_case: Floats  # `values` transposed, or nothing; see `gathered`

    def for_all_inputs(self) -> "Design":
        """The same, for a tree that tests every input in every node."""
        is_large = self.values.nbytes > _CACHED_BYTES
        return self._replace(by_case=self.values.T.copy()) if is_large else self

    @property
    def incomplete(self) -> np.ndarray:
        """Whether each input has a missing value."""
        return self.inputs["incomplete"]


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


class Sums(NamedTuple):
    """A linear statistic, and the weighted sums of the input's columns and of their squares."""

    observed: Floats
    totals: Floats
    squares: Floats


class Moments(NamedTuple):
    """A linear statistic and its moments. The input's index runs fastest."""

    observed: Floats
    expected: Floats
    covariance: Floats


@helper
def zeros(size: int) -> Floats:
    """Compiled once, where each call of `np.zeros` brings its own code."""
    return np.zeros(size)


@helper
def influence_of(response: Response, rows: Rows) -> Influence:
    """The moments of the response on `rows`."""
    scores, weights, as_party = response
    width = scores.shape[1]
    total, mean, covariance = 0.0, zeros(width), np.empty((width, width))
    for k in range(width):
        total, product = 0.0, 0.0
        for row in rows:
            total += weights[row]
            product += weights[row] * scores[row, k]
        mean[k] = product / total
    for i in range(width):
        for j in range(i + 1):
            lower, upper = 0.0, 0.0
            for row in rows:
                first, second = scores[row, i] - mean[i], scores[row, j] - mean[j]
                if as_party:
                    lower += weights[row] * second * first
                    upper += weights[row] * first * second
                else:
                    lower = upper = lower + first * second * weights[row]
            covariance[i, j], covariance[j, i] = lower / total, upper / total
    return Influence(total, mean, covariance)


@helper
def observed_rows(design: Design, variable: int, rows: Rows) -> Rows:
    """Those of `rows` in which an input has a value."""
    if not design.inputs[variable].incomplete:
        return rows
    observed, count = np.empty(len(rows), np.uint32), 0
    for row in rows:
        observed[count] = row
        count += not np.isnan(design.values[variable, row])
    return observed[:count]


@helper
def gathered(design: Design, response: Response, rows: Rows) -> tuple[Design, Response, Rows]:
    """A compact copy of scattered rows, which would miss the cache again for every input."""
    _, inputs, level_scores, by_case = design
    if len(rows) * _SCATTERED > len(by_case):
        return design, response, rows
    values, weights = np.empty((by_case.shape[1], len(rows))), np.empty(len(rows))
    scores = np.empty((len(rows), response.scores.shape[1]))
    for place in range(len(rows)):
        row = rows[place]
        weights[place] = response.weights[row]
        for k in range(scores.shape[1]):
            scores[place, k] = response.scores[row, k]
        for column in range(len(values)):
            values[column, place] = by_case[row, column]
    compact = Design(values, inputs, level_scores, by_case)
    return compact, Response(scores, weights, response.as_party), positions(len(rows))


@helper
def sums_of(design: Design, variable: int, response: Response, rows: Rows) -> Sums:
    """The linear statistic of one input, on rows in which it is observed."""
    scores, weights, as_party = response
    values, width = design.values[design.inputs[variable].tested], scores.shape[1]
    levels = design.inputs[variable].levels
    observed, totals = zeros(max(levels, 1) * width), zeros(max(levels, 1))
    if levels:
        for row in rows:
            level = int(values[row])
            totals[level] += weights[row]
            for k in range(width):
                observed[k * levels + level] += scores[row, k] * weights[row]
        return Sums(observed, totals, totals)
    squares = zeros(1)
    # Two columns at a time, since each sum waits for its own last addition only.
    for k in range(0, width, 2):
        other = min(k + 1, width - 1)
        first, second, total, square = 0.0, 0.0, 0.0, 0.0
        for row in rows:
            value, weight = values[row], weights[row]
            total += weight * value
            if as_party:
                first += value * (scores[row, k] * weight)
                second += value * (scores[row, other] * weight)
                square += weight * value * value
            else:
                first += value * scores[row, k] * weight
                second += value * scores[row, other] * weight
                square += value * value * weight
        observed[k], observed[other], totals[0], squares[0] = first, second, total, square
    return Sums(observed, totals, squares)


@helper
def moments_of(
    design: Design, variable: int, sums: Sums, influence: Influence, as_party: bool
) -> Moments:
    """The moments of an input's linear statistic."""
    levels, expected = len(sums.totals), zeros(len(sums.observed))
    for k in range(len(influence.mean)):
        for i in range(levels):
            expected[k * levels + i] = influence.mean[k] * sums.totals[i]
    moments = Moments(sums.observed, expected, _covariance(influence, sums, as_party))
    first = design.inputs[variable].scores
    return moments if first < 0 else _combined(moments, design.level_scores[first : first + levels])


@helper
def _covariance(influence: Influence, sums: Sums, as_party: bool) -> Floats:
    c1, c2 = influence.weight / (influence.weight - 1), 1 / (influence.weight - 1)
    totals, levels, size = sums.totals, len(sums.totals), len(sums.observed)
    covariance = np.empty((size, size))
    for row in range(size):
        i = row % levels
        for k in range(len(influence.mean)):
            v = influence.covariance[row // levels, k]
            for j in range(levels):
                square = sums.squares[i] if i == j else 0.0
                if size == 1:
                    entry = c1 * v * square - c2 * v * totals[i] * totals[j]
                elif as_party:
                    entry = c1 * (v * square) - c2 * (v * totals[i] * totals[j])
                else:
                    entry = v * (c1 * square - c2 * (totals[i] * totals[j]))
                covariance[row, k * levels + j] = entry
    return covariance


@helper
def _combined(moments: Moments, scores: Floats) -> Moments:
    levels = len(scores)
    width = len(moments.observed) // levels
    observed, expected, covariance = zeros(width), zeros(width), np.zeros((width, width))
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
