"""partykit's search for the split of a chosen input."""

import numpy as np

from rparity._core.conditional.growing import Run
from rparity._core.conditional.grown import NO_CHILD
from rparity._core.conditional.moments import Design, Response, influence_of, observed_rows
from rparity._core.conditional.routing import Split, cut_at, no_split
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints
from rparity.partykit._kernels.divisions import (
    NO_DIVISION,
    Search,
    best_division,
    group_sums,
    grouping_of,
    is_searchable,
    largest_group_variance,
)
from rparity.partykit._kernels.records import SEARCHED, Rules

SOME_WEIGHT = 1e-8


@helper
def best_split(
    design: Design,
    variable: int,
    response: Response,
    rows: Rows,
    least: float,
    rules: Rules,
    run: Run,
) -> tuple[Split, int]:
    """The best split whose children weigh at least `least`, and MIA's child for missing values."""
    described, column = design.inputs[variable], design.values[variable]
    observed, run.notes[SEARCHED] = observed_rows(design, variable, rows), variable
    values, ordered, groups = grouping_of(column, observed, response.weights)
    sums = group_sums(groups, len(values), response, ordered)
    if rules.multiway and described.nominal and len(values) > 1:
        return _multiway(variable, described.levels, values, sums, least), NO_CHILD
    influence = influence_of(response, observed)
    if influence.weight <= 1 or not largest_group_variance(sums, influence) >= rules.tol:
        return no_split(), NO_CHILD
    has_own_group = rules.MIA and len(observed) < len(rows)
    if has_own_group:
        # R scores even the observed rows alone with the moments of all rows.
        influence = influence_of(response, rows)
    # R truncates the least weight, but a primary split with an empty side would never end.
    lightest = max(np.floor(least), min(least, SOME_WEIGHT))
    search = Search(influence, lightest, rules.quadratic_split, described.nominal)
    if not is_searchable(len(values), search, run):
        return no_split(), NO_CHILD
    winner, missing_child = best_division(sums[1:-1], search, run)[1], NO_CHILD
    if winner == NO_DIVISION:
        return no_split(), NO_CHILD
    if has_own_group:
        _add_missing(sums, column, response, rows)
    if described.nominal:
        bits = 2 * winner
        if has_own_group and len(values) == described.levels:
            low = best_division(sums[:-1], search, run)[1]
            if 0 < low < (1 << len(values)) - 1:
                bits, missing_child = low, 0
        return _partition(variable, described.levels, values, bits), missing_child
    cut = values[winner]
    if has_own_group:
        at_smallest = cut == described.smallest
        cut, missing_child = _cut_with_missing(
            values, sums, search, at_smallest, described.ordered, run
        )
    return cut_at(variable, cut), missing_child


@helper
def _add_missing(sums: Floats, column: Floats, response: Response, rows: Rows) -> None:
    """For MIA, missing values are one more group, below or above all others."""
    for row in rows:
        if np.isnan(column[row]):
            for k in range(sums.shape[1]):
                term = response.weights[row] * (response.scores[row, k - 1] if k else 1.0)
                sums[0, k] = sums[-1, k] = sums[0, k] + term


@helper
def _cut_with_missing(
    values: Floats, sums: Floats, search: Search, at_smallest: bool, is_ordered: bool, run: Run
) -> tuple[float, int]:
    low_statistic, low = best_division(sums[:-1], search, run)
    high_statistic, high = best_division(sums[1:], search, run)
    if high_statistic > low_statistic:
        return values[min(high, len(values) - 1)], 1
    if at_smallest:
        return np.inf, 1
    if low > 0:
        return values[low - 1], 0
    # The missing values stand alone: R cuts before the first level, and fails for numbers.
    return (0.0, 0) if is_ordered else (np.inf, 1)


@helper
def _partition(variable: int, levels: int, present: Floats, bits: int) -> Split:
    children = _without_children(levels)
    for group in range(len(present)):
        children[int(present[group])] = bits >> group & 1
    return Split(variable, np.nan, 0, children)


@helper
def _multiway(variable: int, levels: int, present: Floats, sums: Floats, least: float) -> Split:
    """A child for each heavy level, and one for all the light ones."""
    children, heavy = _without_children(levels), 0
    for group in range(len(present)):
        if sums[1 + group, 0] >= least:
            children[int(present[group])] = heavy
            heavy += 1
    for group in range(len(present)):
        if sums[1 + group, 0] < least:
            children[int(present[group])] = heavy
    return Split(variable, np.nan, 0, children) if heavy else no_split()


@helper
def _without_children(levels: int) -> Ints:
    children = np.empty(levels, np.int64)
    for level in range(levels):
        children[level] = NO_CHILD
    return children
