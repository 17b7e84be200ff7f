"""The search for a node's primary split and its competitors."""

from rparity._core.runtime.addresses import level_at
from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.cuts import Search, scan_any, scan_plain, scan_two
from rparity.rpart._kernels.entries import ROW, UNSCORED, cut_before
from rparity.rpart._kernels.layout import (
    ANOVA,
    NOISE,
    POISSON,
    Record,
    Records,
    Response,
    Rules,
    Scratch,
)
from rparity.rpart._kernels.ranking import rank
from rparity.rpart._kernels.scores import best_low_side, start_high, start_high_plain, unsplit_score
from rparity.rpart._kernels.subsets import best_subset


@helper
def rank_primaries(
    response: Response,
    columns: Records,
    orders: Ints,
    start: int,
    node: Record,
    fitted: Floats,
    rules: Rules,
    scratch: Scratch,
    progress: Record,
) -> int:
    """Rank the predictors by their best splits; returns how many are ranked."""
    method, priors, sums = response.method, response.altered_priors, scratch.sums
    ranking, held, leader = scratch.ranking[: rules.primaries], 0, 0.0
    per_improvement = node.risk if method == ANOVA else 0.5 if method == POISSON else 1.0
    second_class = fitted[2] if len(priors) == 2 else 0.0
    for predictor in range(len(columns)):
        column, split = columns[predictor], scratch.found[predictor]
        entries = orders[column.order][start : start + node.rows]
        if column.levels and column.has_gaps:
            entries = scratch.spare[: _copy_with_levels(entries, column, scratch.spare)]
        is_plain = response.is_plain and not column.has_gaps
        if is_plain:
            split.rows, mean = start_high_plain(response, entries, second_class, sums)
        else:
            split.rows, mean = start_high(response, entries, sums)
        if split.rows < 2 * rules.minbucket:
            continue
        useless = 0.0
        if held == len(ranking):
            useless = min(progress.largest, scratch.found[ranking[held - 1]].merit * column.cost)
        unsplit = unsplit_score(method, priors, sums)
        search = Search(split.rows, rules.minbucket, mean, unsplit, useless * per_improvement)
        if column.levels:
            sides = scratch.found_sides[column.first_level : column.first_level + column.levels]
            best = best_subset(response, entries, column, search, scratch, sides)
        else:
            if is_plain:
                best, place = scan_plain(response, column, entries, search, sums)
            elif sums.shape[1] == 3:
                best, place = scan_two(response, column, entries, search, sums)
            else:
                best, place = scan_any(response, column, entries, search, sums)
            if place < 0:
                continue
            split.cut = cut_before(column, entries, place, UNSCORED)
            split.low_side = best_low_side(method, priors, sums)
        improvement = (best - unsplit) / per_improvement
        if improvement > progress.largest:
            progress.largest = improvement
        if improvement > progress.largest * NOISE:
            split.merit, split.adjusted = improvement / column.cost, 0.0
            held = rank(ranking, held, scratch.found, predictor)
            if ranking[0] == predictor:
                leader = improvement
    if held:
        progress.smallest_used = min(progress.smallest_used, leader)
    return held


@helper
def _copy_with_levels(entries: Ints, column: Record, spare: Ints) -> int:
    kept = 0
    for entry in entries:
        spare[kept] = entry
        kept += level_at(column.address, entry & ROW) >= 0
    return kept
