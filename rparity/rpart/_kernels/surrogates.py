"""The search for splits that mimic a node's primary split."""

from rparity._core.runtime.addresses import level_at
from rparity._core.values.arrays import Ints
from rparity.rpart._kernels.layout import LEFT, NOISE, RIGHT, Record, Work
from rparity.rpart._kernels.orders import count_present, end_of_run, order_of, value_at
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import after, at
from rparity.rpart._kernels.ranking import rank

_FEWEST_ROWS = 2

Weights = tuple[float, float]  # on the left and on the right


@helper
def rank_surrogates(work: Work, step: Record, primary: int, sent: Weights) -> int:
    """Rank the other predictors; `sent` has the weights that the primary sends each way."""
    held = 0
    for predictor in range(work.shape.predictors):
        if predictor == primary:
            continue
        column, split = at(work.columns, predictor), at(work.found, predictor)
        if column.levels:
            agreement, present = _by_levels(work, step, column)
        else:
            agreement, present = _by_cut(work, step, column, split, sent)
        left, right = present if work.rules.surrogatestyle else sent
        baseline = max(left, right) / (left + right)
        split.merit, split.rows = agreement / (left + right), 0
        split.adjusted = (split.merit - baseline) / (1 - baseline)
        if split.adjusted > NOISE:
            held = rank(work, work.rules.maxsurrogate, held, predictor)
    return held


@helper
def _by_cut(
    work: Work, step: Record, column: Record, split: Record, sent: Weights
) -> tuple[float, Weights]:
    """The agreement, which is 0 if no cut will do, and the weights of the rows with a value."""
    order, rows = order_of(work, column.order, step.start), work.places.orders
    size, (left, right), counted = count_present(column, rows, order, step.rows), sent, step.rows
    only_counts = (left + right == step.rows) & (not work.response.weighted)
    if size < step.rows or not only_counts:
        left, right, counted = 0.0, 0.0, 0
        for turn in range(size):  # R sums these from the top down
            to_left, to_right = weights_of(work, order[size - 1 - turn])
            left, right = left + to_left, right + to_right
            counted += to_left + to_right > 0
    if only_counts:
        best, turn = _scan_counts(work, column, order, size, int(left), split)
    else:
        best, turn = _scan_weights(work, column, order, size, (left, right), counted, split)
    if not turn:
        return 0.0, (left, right)
    split.cut = (value_at(column, rows, order[turn - 1]) + value_at(column, rows, order[turn])) / 2
    return best, (left, right)


@helper
def weights_of(work: Work, place: int) -> Weights:
    """A row's weight, on its own side."""
    side, weight = work.places.sides[place], at(work.places.cases, place).weight
    return weight * (side & 1), weight * (side >> 1)


@helper
def _scan_weights(
    work: Work, column: Record, order: Ints, size: int, high: Weights, counted: int, split: Record
) -> tuple[float, int]:
    """The best agreement, and the turn of the first place above its cut, or 0 if there is none."""
    (high_left, high_right), low_left, low_right, low_rows = high, 0.0, 0.0, 0
    best, best_turn, next_cut = max(high_left, high_right), 0, 0
    for turn in range(size):
        crossed, straight = high_left + low_right, low_left + high_right
        is_better = (crossed > best) | (straight > best)
        if is_better and turn >= next_cut and _FEWEST_ROWS <= low_rows <= counted - _FEWEST_ROWS:
            next_cut = end_of_run(column, work.places.orders, order, turn - 1, size)
            if next_cut == turn:
                split.low_side = RIGHT if crossed > best else LEFT
                best, best_turn = crossed if crossed > best else straight, turn
        left, right = weights_of(work, order[turn])
        low_left, low_right = low_left + left, low_right + right
        high_left, high_right = high_left - left, high_right - right
        low_rows += left + right > 0
    return best, best_turn


@helper
def _scan_counts(
    work: Work, column: Record, order: Ints, size: int, left: int, split: Record
) -> tuple[float, int]:
    """As `_scan_weights` where every row has a side and the weight 1, which needs one count."""
    best, best_turn = left if 2 * left > size else size - left, 0
    straight = size - left  # the rows that agree if the low side goes left
    sides, rows, next_cut = work.places.sides, work.places.orders, _FEWEST_ROWS
    for turn in range(1, size - _FEWEST_ROWS + 1):
        straight += LEFT + RIGHT - 2 * sides[order[turn - 1]]
        if size - best <= straight <= best or turn < next_cut:
            continue
        next_cut = end_of_run(column, rows, order, turn - 1, size)
        if next_cut == turn:
            split.low_side = LEFT if straight > best else RIGHT
            best, best_turn = straight if straight > best else size - straight, turn
    return float(best), best_turn


@helper
def _by_levels(work: Work, step: Record, column: Record) -> tuple[float, Weights]:
    """The agreement, which is 0 if the factor will not do, and the weights of rows with a level."""
    # Each level has a slot for each side, and so has a missing value, before them.
    weights, counts = after(work.level_sums, 3), after(work.level_counts, 3)
    rows, sides, cases = work.places.orders, work.places.sides, work.places.cases
    address, weighted = column.address, work.response.weighted
    for slot in range(-3, 3 * column.levels):
        weights[slot], counts[slot] = 0.0, 0
    for place in range(step.start, step.start + step.rows):
        slot = 3 * level_at(address, rows[place]) + sides[place]
        if weighted:
            weights[slot] += at(cases, place).weight
        counts[slot] += not weighted or at(cases, place).weight > 0
    left = right = 0.0
    for level in range(column.levels):
        on_left, on_right = 3 * level + LEFT, 3 * level + RIGHT
        if not weighted:
            weights[on_left], weights[on_right] = counts[on_left], counts[on_right]
        left, right = left + weights[on_left], right + weights[on_right]
    return _follow_majorities(work, column, LEFT if left > right else RIGHT), (left, right)


@helper
def _follow_majorities(work: Work, column: Record, on_a_tie: int) -> float:
    agreement, agreeing, disagreeing = 0.0, 0, 0
    for level in range(column.levels):
        weights, counts = (
            after(work.level_sums, 3 * level + 3),
            after(work.level_counts, 3 * level + 3),
        )
        left, right = weights[LEFT], weights[RIGHT]
        side = on_a_tie if left == right else LEFT if left > right else RIGHT
        work.found_sides[column.first_level + level] = side * (left + right > 0)
        agreement += weights[side]
        agreeing, disagreeing = agreeing + counts[side], disagreeing + counts[LEFT + RIGHT - side]
    # So in R a factor that copies the primary split perfectly is no surrogate.
    return agreement if (agreeing >= _FEWEST_ROWS) & (disagreeing >= _FEWEST_ROWS) else 0.0
