"""party's search for the split of a chosen input."""

from typing import NamedTuple

import numpy as np

from rparity._core.conditional.moments import Design, Influence, Response, observed_rows, zeros
from rparity._core.conditional.routing import Split, cut_at, no_split
from rparity._core.conditional.sorting import positions, sorted_by
from rparity._core.conditional.statistics import PARTY_TOLERANCE, standardised
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats
from rparity.party._kernels.records import Rules
from rparity.party._kernels.selection import keep_spread

_MINPROB = 0.01
# Statistics that are further apart than this keep their order, however the rows are summed.
_NEAR_TIE = 1e-6


class Scan(NamedTuple):
    """The result of a search over cuts. The statistic is 0 if none is admissible."""

    statistic: float
    value: float
    runner_up: float


@helper
def best_split(
    design: Design,
    variable: int,
    response: Response,
    node_rows: Rows,
    of_node: Influence,
    rules: Rules,
) -> Split:
    """The best admissible split, if there is any."""
    rows, latest = observed_rows(design, variable, node_rows), rules.latest[variable]
    if not design.inputs[variable].incomplete:
        keep_spread(latest, of_node)
    total, values = latest[0], design.values[variable]
    limits = (
        max(rules.minbucket, _MINPROB * total + 1),
        min(total - rules.minbucket, total * (1 - _MINPROB) - 1),
    )
    if not len(rows) or limits[0] > limits[1]:
        return no_split()
    if design.inputs[variable].nominal:
        return _partition(design, variable, response, rows, limits, rules)
    keys, ordered = sorted_by(values, rows, rows)
    scan = scan_cuts(keys, ordered, response, latest, limits)
    # The moments of an earlier node can favour a cut that separates nothing.
    separates = scan.statistic > 0 and scan.value < keys[-1]
    return cut_at(variable, scan.value) if separates else no_split()


@helper
def _partition(
    design: Design,
    variable: int,
    response: Response,
    rows: Rows,
    limits: tuple[float, float],
    rules: Rules,
) -> Split:
    """Order the levels by their standardised sum in each column of the response, and cut there."""
    latest, values = rules.latest[variable], design.values[variable]
    levels, width = design.inputs[variable].levels, response.scores.shape[1]
    best, children, row_ranks = 0.0, np.empty(levels, np.int64), zeros(len(rows))
    for k in range(width):
        ranks = _ranks(latest[1 + 2 * width + k * levels :], levels)
        for place in range(len(rows)):
            row_ranks[place] = ranks[int(values[rows[place]])]
        keys, ordered = sorted_by(row_ranks, positions(len(rows)), rows)
        scan = scan_cuts(keys, ordered, response, latest, limits)
        if rules.order_always_matters or scan.runner_up > scan.statistic * (1 - _NEAR_TIE):
            # R sorts all rows of the data, unstably, and that order decides between tied cuts.
            keys, outside = zeros(len(values)), len(values) - len(rows)
            for place in range(len(rows)):
                keys[rows[place]] = row_ranks[place]
            ordered = shell_order(keys)
            scan = scan_cuts(keys[outside:], ordered[outside:], response, latest, limits)
        if scan.statistic > best:
            best = scan.statistic
            for level in range(levels):
                children[level] = ranks[level] <= scan.value
    return Split(variable, np.nan, 0, children) if best > 0 else no_split()


@helper
def _ranks(z: Floats, levels: int) -> Floats:
    """For each level, one more than the number of those with a smaller `z`."""
    every, ranks, rank = positions(levels), zeros(levels), 1
    keys, order = sorted_by(z, every, every)
    for place in range(levels):
        if place and keys[place] > keys[place - 1]:
            rank = place + 1
        ranks[order[place]] = rank
    return ranks


@helper
def scan_cuts(
    keys: Floats, rows: Rows, response: Response, spread: Floats, limits: tuple[float, float]
) -> Scan:
    """Try a cut after each run of equal keys; `rows` and their `keys` are in sorted order.

    The weight on the left must lie within `limits`. Of equal statistics, that of the cut whose
    last row comes first in the data wins.
    """
    scores, weights, _ = response
    total, width = spread[0], scores.shape[1]
    c1, c2, sums, left = total / (total - 1), 1 / (total - 1), zeros(width), 0.0
    best, best_row, value, runner_up = 0.0, -1, 0.0, 0.0
    for place in range(len(rows)):
        row = rows[place]
        left += weights[row]
        for k in range(width):
            sums[k] += scores[row, k] * weights[row]
        if left > limits[1]:
            break
        # R rules out a cut at the largest value only if that value is positive.
        is_cut = keys[place + 1] != keys[place] if place + 1 < len(rows) else keys[place] <= 0
        if left < limits[0] or not is_cut:
            continue
        statistic = 0.0
        for k in range(width):
            mean, v = spread[1 + k], spread[1 + width + k]
            variance = c1 * left * v - c2 * left * left * v
            z = standardised(sums[k] - left * mean, variance, PARTY_TOLERANCE)
            statistic = max(statistic, z)
        runner_up = max(runner_up, min(statistic, best))
        if statistic > best or (statistic == best and row < best_row):
            best, best_row, value = statistic, row, keys[place]
    return Scan(best, value, runner_up)


@helper
def shell_order(keys: Floats) -> Rows:
    """Sort `keys` in place by Shell's method, which leaves equal keys in R's order."""
    order, gap = positions(len(keys)), 1
    while gap <= len(keys) // 9:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap, len(keys)):
            key, item, place = keys[start], order[start], start
            while place >= gap and keys[place - gap] > key:
                keys[place], order[place] = keys[place - gap], order[place - gap]
                place -= gap
            keys[place], order[place] = key, item
        gap //= 3
    return order
