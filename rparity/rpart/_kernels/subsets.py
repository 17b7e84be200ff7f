"""The best division of an unordered factor's levels."""

from rparity._core.runtime.addresses import level_at
from rparity._core.runtime.job import STOP
from rparity.rpart._kernels.cuts import Search
from rparity.rpart._kernels.layout import LEFT, NOWHERE, POISSON, RIGHT, Work
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import after, at
from rparity.rpart._kernels.scores import AMOUNT, best_low_side, better_score


@helper
def best_subset(work: Work, search: Search) -> float:
    """The best score. Each level gets its side in `found_sides`."""
    levels, order, present = search.column.levels, work.level_order, 0
    sides = after(work.found_sides, search.column.first_level)
    _sum_levels(work, search)
    for level in range(levels):
        sides[level], order[present] = NOWHERE, level
        present += work.level_counts[level] > 0
    exhaustive = work.shape.amounts > 2
    if exhaustive:
        steps = 1 << (present - (work.level_counts[levels - 1] > 0))
    else:
        _sort_levels(work, present)
        steps = present
    best, best_step = _walk(work, search, steps, exhaustive)
    low_side = best_low_side(work)
    for turn in range(present):
        is_low = _gray_code(best_step) >> turn & 1 == 1 if exhaustive else turn < best_step
        sides[order[turn]] = low_side if is_low else LEFT + RIGHT - low_side
    return best


@helper
def _gray_code(step: int) -> int:
    return step ^ step >> 1


@helper
def _sum_levels(work: Work, search: Search) -> None:
    last, has_classes, address = work.shape.amounts, work.shape.classes > 0, search.column.address
    for level in range(search.column.levels):
        work.level_counts[level] = 0
    for slot in range(search.column.levels * (last + 1)):
        work.level_sums[slot] = 0.0
    for turn in range(search.size):
        place = search.order[turn]
        case, level = at(work.places.cases, place), level_at(address, work.places.orders[place])
        sums = after(work.level_sums, level * (last + 1))
        if has_classes:
            sums[int(case.y)] += case.weight
        else:
            sums[AMOUNT] += (case.y - search.mean) * case.weight
        sums[last] += case.mass
        work.level_counts[level] += case.weight > 0


@helper
def _sort_levels(work: Work, present: int) -> None:
    """Shell's sort by the amount, or the first class, per mass, with ties in level order."""
    order, sums, slot = work.level_order, work.level_sums, 0 if work.shape.classes else AMOUNT
    sign, gap = -1.0 if work.response.method == POISSON else 1.0, 1
    while 9 * gap < present:
        gap = 3 * gap + 1
    while gap:
        for end in range(gap, present):
            level, turn = order[end], end
            key = sign * sums[3 * level + slot] / sums[3 * level + 2]
            while turn >= gap:
                other = order[turn - gap]
                other_key = sign * sums[3 * other + slot] / sums[3 * other + 2]
                if not (other_key > key) | ((other_key == key) & (other > level)):
                    break
                order[turn] = other
                turn -= gap
            order[turn] = level
        gap //= 3


@helper
def _walk(work: Work, search: Search, steps: int, exhaustive: bool) -> tuple[float, int]:
    """Move one level at each step: the next in order, or the one that the Gray code flips."""
    best, best_step, low_rows, width = search.unsplit, 0, 0, work.shape.amounts + 1
    for step in range(1, steps):
        turn, sign = step - 1, 1
        if exhaustive:
            turn = 0
            while not step >> turn & 1:
                turn += 1
            sign = 2 * (_gray_code(step) >> turn & 1) - 1
            if work.signals[STOP]:
                break
        level = work.level_order[turn]
        low_rows += sign * work.level_counts[level]
        for slot in range(width):
            running, moved = at(work.sums, slot), sign * work.level_sums[level * width + slot]
            running.low, running.high = running.low + moved, running.high - moved
        if work.rules.minbucket <= low_rows <= search.split.rows - work.rules.minbucket:
            score = better_score(work, best)
            if score > best:
                best, best_step = score, step
    return best, best_step
