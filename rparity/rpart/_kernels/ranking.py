"""The short list of a node's best splits."""

from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Ints
from rparity.rpart._kernels.layout import Record, Records, Scratch, Store


@helper
def rank(ranking: Ints, held: int, found: Records, newcomer: int) -> int:
    """Enter a predictor among the `held` best, if it belongs there; returns how many are held."""
    place = 0
    while place < held and not found[newcomer].merit > found[ranking[place]].merit:
        place += 1
    if place == len(ranking):
        return held
    if place == 0 and held == len(ranking) == 2:
        held = 0  # R loses both entries of a full list of two to a new leader
    held = min(held + 1, len(ranking))
    for later in range(held - 1, place, -1):
        ranking[later] = ranking[later - 1]
    ranking[place] = newcomer
    return held


@helper
def store_ranked(
    held: int, columns: Records, scratch: Scratch, store: Store, progress: Record
) -> int:
    """Append the ranked splits to the tree, and return their number."""
    for predictor in scratch.ranking[:held]:
        column = columns[predictor]
        store.splits[progress.splits] = scratch.found[predictor]
        split = store.splits[progress.splits]
        split.column, split.first_level = predictor, progress.levels
        for level in range(column.levels):
            side = scratch.found_sides[column.first_level + level]
            store.level_sides[progress.levels + level] = side
        progress.splits += 1
        progress.levels += column.levels
    return held
