"""The search for a node's primary split and its competitors."""

import math

from rparity._core.runtime.addresses import level_at
from rparity.rpart._kernels.cuts import Search, best_cut
from rparity.rpart._kernels.layout import ANOVA, NOISE, POISSON, Record, Work
from rparity.rpart._kernels.orders import count_present, order_of
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import after, at
from rparity.rpart._kernels.ranking import LOSSY_LENGTH, rank
from rparity.rpart._kernels.scores import AMOUNT, add_up, unsplit_score
from rparity.rpart._kernels.screening import screen_cuts, screen_levels
from rparity.rpart._kernels.subsets import best_subset

_SEARCHED = -math.inf


@helper
def rank_primaries(work: Work, step: Record, risk: float) -> int:
    """Rank the predictors by their best splits; returns how many are ranked.

    The most promising are searched first, and another only if its bound lets it displace one.
    """
    method, wanted, predictors = work.response.method, work.rules.primaries, work.shape.predictors
    per_improvement = risk if method == ANOVA else 0.5 if method == POISSON else 1.0
    noise = NOISE * max(work.progress.largest * per_improvement, _screen_all(work, step))
    held, useless_gain = 0, 0.0
    for turn in range(-wanted, predictors):
        predictor = _most_promising(work) if turn < 0 else turn
        search = at(work.searches, predictor)
        if search.promise < useless_gain:
            continue
        gain = _best_gain(work, step, predictor, useless_gain)
        search.promise, search.improvement = _SEARCHED, gain / per_improvement
        at(work.found, predictor).merit = search.improvement / at(work.columns, predictor).cost
        if gain > noise and wanted != LOSSY_LENGTH:
            held = rank(work, wanted, held, predictor)
            if held == wanted:
                last = at(work.found, work.ranking[held - 1])
                useless_gain = last.merit * work.shape.least_cost * per_improvement
    return _rank_in_turn(work)


@helper
def _screen_all(work: Work, step: Record) -> float:
    """Give each predictor its promise, and return the highest."""
    highest = 0.0
    for predictor in range(work.shape.predictors):
        column, search = at(work.columns, predictor), at(work.searches, predictor)
        if column.levels:
            promise = screen_levels(work, column, step)
        else:
            order = order_of(work, column.order, step.start)
            size = count_present(column, work.places.orders, order, step.rows)
            promise = screen_cuts(work, order, step.start, size)[0]
        search.promise, search.improvement = promise if promise < math.inf else math.inf, 0.0
        highest = max(highest, search.promise)
    return highest


@helper
def _most_promising(work: Work) -> int:
    best = 0
    for predictor in range(work.shape.predictors):
        if at(work.searches, predictor).promise > at(work.searches, best).promise:
            best = predictor
    return best


@helper
def _best_gain(work: Work, step: Record, predictor: int, useless_gain: float) -> float:
    column, split = at(work.columns, predictor), at(work.found, predictor)
    order, rows = order_of(work, column.order, step.start), work.places.orders
    if column.levels:
        order, size = after(work.places.spare, step.start), 0
        for place in range(step.start, step.start + step.rows):
            order[size] = place
            size += level_at(column.address, rows[place]) >= 0
    else:
        size = count_present(column, rows, order, step.rows)
    are_known = (work.shape.only_counts != 0) & (size == step.rows)
    split.rows, split.adjusted, mean = add_up(work, order, size, are_known), 0.0, 0.0
    if split.rows < 2 * work.rules.minbucket:
        return 0.0
    if work.response.method == ANOVA:
        mean = at(work.sums, AMOUNT).total / at(work.sums, work.shape.amounts).total
    search = Search(column, split, order, size, mean, unsplit_score(work))
    if column.levels:
        return best_subset(work, search) - search.unsplit
    return best_cut(work, search, step.start, useless_gain) - search.unsplit


@helper
def _rank_in_turn(work: Work) -> int:
    """In the formula's order, which decides both ties and what R takes for noise."""
    progress, held = work.progress, 0
    for predictor in range(work.shape.predictors):
        improvement = at(work.searches, predictor).improvement
        if improvement > progress.largest:
            progress.largest = improvement
        if improvement > progress.largest * NOISE:
            held = rank(work, work.rules.primaries, held, predictor)
            progress.smallest_used = min(progress.smallest_used, improvement)
    return held
