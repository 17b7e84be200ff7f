"""The best division of an unordered factor's levels."""

from rparity._core.runtime.addresses import level_at
from rparity._core.runtime.job import STOP
from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.cuts import Search
from rparity.rpart._kernels.entries import ROW, WEIGHTLESS
from rparity.rpart._kernels.layout import LEFT, NOWHERE, POISSON, RIGHT, Record, Response, Scratch
from rparity.rpart._kernels.scores import HIGH, LOW, best_low_side, keep_as_best, score, terms_of


@helper
def best_subset(
    response: Response, entries: Ints, column: Record, search: Search, scratch: Scratch, sides: Ints
) -> float:
    """The best score, with a side for each level in `sides`. No entry may lack its level."""
    levels, sums, order = len(sides), scratch.sums, scratch.level_order
    _sum_levels(response, entries, column, search.mean, scratch.level_sums[:levels], scratch)
    present = 0
    for level in range(levels):
        sides[level] = NOWHERE
        if scratch.level_rows[level]:
            order[present] = level
            present += 1
    exhaustive = sums.shape[1] > 3
    if exhaustive:
        steps = 1 << (present - (1 if scratch.level_rows[levels - 1] else 0))
    else:
        _sort_levels(order[:present], scratch.level_sums, response.method == POISSON)
        steps = present
    best, best_step = _walk(response, search, scratch, steps, exhaustive)
    low_side = best_low_side(response.method, response.altered_priors, sums)
    for place in range(present):
        is_low = _gray_code(best_step) >> place & 1 == 1 if exhaustive else place < best_step
        sides[order[place]] = low_side if is_low else LEFT + RIGHT - low_side
    return best


@helper
def _gray_code(step: int) -> int:
    return step ^ step >> 1


@helper
def _sum_levels(
    response: Response, entries: Ints, column: Record, mean: float, sums: Floats, scratch: Scratch
) -> None:
    levels, width = sums.shape
    for level in range(levels):
        scratch.level_rows[level] = 0
        for slot in range(width):
            sums[level, slot] = 0.0
    for entry in entries:
        if not entry & WEIGHTLESS:
            level = level_at(column.address, entry & ROW) & ROW
            slot, amount, mass = terms_of(response, entry & ROW, mean)
            scratch.level_rows[level] += 1
            sums[level, slot] += amount
            sums[level, width - 1] += mass


@helper
def _sort_levels(order: Ints, sums: Floats, descending: bool) -> None:
    """Shell's sort by the first amount per mass, with ties in level order."""
    sign, gap = -1.0 if descending else 1.0, 1
    while 9 * gap < len(order):
        gap = 3 * gap + 1
    while gap:
        for end in range(gap, len(order)):
            level, place = order[end], end
            key = sign * sums[level, 0] / sums[level, 2]
            while place >= gap:
                other = order[place - gap]
                other_key = sign * sums[other, 0] / sums[other, 2]
                if not (other_key > key or (other_key == key and other > level)):
                    break
                order[place] = other
                place -= gap
            order[place] = level
        gap //= 3


@helper
def _walk(
    response: Response, search: Search, scratch: Scratch, steps: int, exhaustive: bool
) -> tuple[float, int]:
    """Move one level at each step: the next in order, or the one that the Gray code flips."""
    best, best_step, low_rows, sums = search.unsplit, 0, 0, scratch.sums
    for step in range(1, steps):
        place, sign = step - 1, 1
        if exhaustive:
            place = 0
            while not step >> place & 1:
                place += 1
            sign = 1 if _gray_code(step) >> place & 1 else -1
            if scratch.signals[STOP]:
                break
        level = scratch.level_order[place]
        low_rows += sign * scratch.level_rows[level]
        for slot in range(sums.shape[1]):
            sums[LOW, slot] += sign * scratch.level_sums[level, slot]
            sums[HIGH, slot] -= sign * scratch.level_sums[level, slot]
        if search.minbucket <= low_rows <= search.rows - search.minbucket:
            candidate = score(response.method, response.altered_priors, sums)
            if candidate > best:
                best, best_step = candidate, step
                keep_as_best(sums)
    return best, best_step
