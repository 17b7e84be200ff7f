"""The short list of a node's best splits."""

from rparity.rpart._kernels.layout import Store, Work
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import at

# R loses both entries of a full list of two to a new leader.
LOSSY_LENGTH = 2


@helper
def rank(work: Work, length: int, held: int, newcomer: int) -> int:
    """Enter a predictor among the `held` best, if it belongs there; returns how many are held."""
    ranking, merit, place = work.ranking, at(work.found, newcomer).merit, held
    while place and merit > at(work.found, ranking[place - 1]).merit:
        ranking[place] = ranking[place - 1]
        place -= 1
    ranking[place] = newcomer
    return 1 if place == 0 and held == length == LOSSY_LENGTH else held + (held < length)


@helper
def store_ranked(work: Work, store: Store, held: int) -> None:
    """Append the ranked splits to the tree."""
    progress = work.progress
    for place in range(held):
        predictor = work.ranking[place]
        column, found = at(work.columns, predictor), at(work.found, predictor)
        split = at(store.splits, progress.splits)
        split.column, split.first_level, split.rows = predictor, progress.levels, found.rows
        split.low_side, split.cut = found.low_side, found.cut
        split.merit, split.adjusted = found.merit, found.adjusted
        for level in range(column.levels):
            store.level_sides[progress.levels + level] = work.found_sides[
                column.first_level + level
            ]
        progress.splits += 1
        progress.levels += column.levels
