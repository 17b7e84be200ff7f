"""The best cut of a numeric or ordered predictor."""

import math
from typing import NamedTuple

from rparity._core.values.arrays import Ints
from rparity.rpart._kernels.layout import Record, Work
from rparity.rpart._kernels.orders import end_of_run, value_at
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import after, at
from rparity.rpart._kernels.scores import best_low_side, better_score, move_low, start_high
from rparity.rpart._kernels.screening import screen_cuts

_HOPED_SHARE = 0.9  # of the highest bound


class Search(NamedTuple):
    """One predictor's search at one node, whose totals have been added up."""

    column: Record
    split: Record  # which gets the best; its `rows` are those with weight
    order: Ints  # the places with a value
    size: int
    mean: float
    unsplit: float


@helper
def best_cut(work: Work, search: Search, start: int, useless_gain: float) -> float:
    """The best score, unless it gains too little to be ranked.

    Only the cuts with the highest bounds are scored, and more if those fall short.
    """
    promise, base = screen_cuts(work, search.order, start, search.size)
    hoped = max(useless_gain, _HOPED_SHARE * promise if promise < math.inf else 0.0)
    while True:
        best = _scan(work, search, start, (hoped - base) / work.screening.unit)
        enough = max(useless_gain, best - search.unsplit)
        if not enough < hoped:
            search.split.low_side = best_low_side(work)
            return best
        hoped = enough
        start_high(work)


@helper
def _scan(work: Work, search: Search, start: int, least_bound: float) -> float:
    column, split, order, size, mean, best = search
    cases, rows, bounds = work.places.cases, work.places.orders, after(work.places.bounds, start)
    fewest, moved, low_rows, turn = work.rules.minbucket, 0, 0, work.rules.minbucket - 1
    while turn < size - fewest:
        turn += 1
        if bounds[turn] < least_bound or not at(cases, order[turn]).weight:
            continue
        before = turn - 1
        while before and not at(cases, order[before]).weight:
            before -= 1
        below, above = value_at(column, rows, order[before]), value_at(column, rows, order[turn])
        if below == above:
            turn = end_of_run(column, rows, order, turn, size) - 1
            continue
        low_rows, moved = low_rows + move_low(work, after(order, moved), turn - moved, mean), turn
        if fewest <= low_rows <= split.rows - fewest:
            score = better_score(work, best)
            if score > best:
                best, split.cut = score, (below + above) / 2
    return best
