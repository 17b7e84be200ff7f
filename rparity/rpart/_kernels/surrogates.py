"""The search for splits that mimic a node's primary split."""

from rparity._core.runtime.addresses import level_at
from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.entries import MISSING, ROW, WEIGHTLESS, cut_before, differ
from rparity.rpart._kernels.layout import (
    LEFT,
    NOISE,
    NOWHERE,
    RIGHT,
    Record,
    Records,
    Response,
    Rules,
    Scratch,
)
from rparity.rpart._kernels.ranking import rank
from rparity.rpart._kernels.summaries import weight_of

_FEWEST_ROWS = 2


@helper
def rank_surrogates(
    response: Response,
    columns: Records,
    orders: Ints,
    start: int,
    node: Record,
    rules: Rules,
    scratch: Scratch,
    primary: int,
    sent: tuple[float, float],
) -> int:
    """Rank the other predictors; `sent` has the weights that the primary sends left and right."""
    ranking, held = scratch.ranking[: rules.maxsurrogate], 0
    for predictor in range(len(columns)):
        if predictor == primary:
            continue
        column, split = columns[predictor], scratch.found[predictor]
        entries = orders[column.order][start : start + node.rows]
        if column.levels:
            sides = scratch.found_sides[column.first_level : column.first_level + column.levels]
            agreement, left, right = _by_levels(response, entries, column, scratch, sides)
        else:
            totals = sent[0], sent[1], int(sent[0] + sent[1])
            if response.weighted or column.has_gaps or totals[2] < len(entries):
                totals = _totals(response, entries, scratch.sides)
                found = _by_cut(response, column, entries, scratch.sides, totals)
            else:
                found = _by_plain_cut(column, entries, scratch.sides, int(sent[0]))
            (left, right, _), (agreement, place, split.low_side) = totals, found
            if place < 0:
                continue
            split.cut = cut_before(column, entries, place, MISSING)
        if rules.surrogatestyle == 0:
            left, right = sent
        baseline = max(left, right) / (left + right)
        split.merit, split.rows = agreement / (left + right), 0
        split.adjusted = (split.merit - baseline) / (1 - baseline)
        if split.adjusted > NOISE:
            held = rank(ranking, held, scratch.found, predictor)
    return held


@helper
def _terms(response: Response, entry: int, sides: Ints) -> tuple[float, float, int]:
    """A row's weight on the left and on the right, and whether it counts."""
    side, w = sides[entry & ROW], weight_of(response, entry & ROW)
    return w * (side & 1), w * (side >> 1), int((side != NOWHERE) & (entry & WEIGHTLESS == 0))


@helper
def _totals(response: Response, entries: Ints, sides: Ints) -> tuple[float, float, int]:
    left, right, counted = 0.0, 0.0, 0
    for place in range(len(entries) - 1, -1, -1):  # R sums these from the top down
        if not entries[place] & MISSING:
            terms = _terms(response, entries[place], sides)
            left, right, counted = left + terms[0], right + terms[1], counted + terms[2]
    return left, right, counted


@helper
def _by_cut(
    response: Response, column: Record, entries: Ints, sides: Ints, totals: tuple[float, float, int]
) -> tuple[float, int, int]:
    """The best agreement, the place of the first entry above its cut, and the low side."""
    high_left, high_right, rows = totals
    best, best_place, low_side = max(high_left, high_right), -1, NOWHERE
    low_left, low_right, low_rows, previous = 0.0, 0.0, 0, 0
    for place, entry in enumerate(entries):
        if entry & MISSING:
            continue
        crossed, straight = high_left + low_right, low_left + high_right
        if (
            (crossed > best or straight > best)
            and _FEWEST_ROWS <= low_rows <= rows - _FEWEST_ROWS
            and differ(column, previous, entry)
        ):
            best, low_side = (crossed, RIGHT) if crossed > best else (straight, LEFT)
            best_place = place
        left, right, counts = _terms(response, entry, sides)
        low_left, low_right, low_rows = low_left + left, low_right + right, low_rows + counts
        high_left, high_right, previous = high_left - left, high_right - right, entry
    return best, best_place, low_side


@helper
def _by_plain_cut(column: Record, entries: Ints, sides: Ints, left: int) -> tuple[float, int, int]:
    """The same where every row has a value, a side and the weight 1, which needs one count."""
    rows = len(entries)
    best, best_place, low_side = max(left, rows - left), -1, NOWHERE
    straight = rows - left  # the rows that agree if the low side goes left
    for place, entry in enumerate(entries[: rows - _FEWEST_ROWS]):
        straight += LEFT + RIGHT - 2 * sides[entry & ROW]
        if rows - best <= straight <= best:
            continue
        if place + 1 >= _FEWEST_ROWS and differ(column, entry, entries[place + 1]):
            best, low_side = (straight, LEFT) if straight > best else (rows - straight, RIGHT)
            best_place = place + 1
    return float(best), best_place, low_side


@helper
def _by_levels(
    response: Response, entries: Ints, column: Record, scratch: Scratch, sides: Ints
) -> tuple[float, float, float]:
    """The agreement, which is 0 if the factor will not do, and the weights left and right."""
    weights, rows = scratch.level_sums, scratch.level_rows
    for level in range(len(sides)):
        weights[level, LEFT] = weights[level, RIGHT] = 0.0
        rows[3 * level + LEFT] = rows[3 * level + RIGHT] = 0
    for entry in entries:
        level, side = level_at(column.address, entry & ROW), scratch.sides[entry & ROW] & 3
        if level >= 0 and not entry & WEIGHTLESS:
            weights[level, side] += weight_of(response, entry & ROW)
            rows[3 * level + side] += 1
    left = right = 0.0
    for level in range(len(sides)):
        left, right = left + weights[level, LEFT], right + weights[level, RIGHT]
    return _follow_majorities(weights, rows, LEFT if left > right else RIGHT, sides), left, right


@helper
def _follow_majorities(weights: Floats, rows: Ints, on_a_tie: int, sides: Ints) -> float:
    agreement, agreeing, disagreeing = 0.0, 0, 0
    for level in range(len(sides)):
        left, right = weights[level, LEFT], weights[level, RIGHT]
        side = on_a_tie if left == right else LEFT if left > right else RIGHT
        sides[level] = side if left + right > 0 else NOWHERE
        agreement += weights[level, side]
        agreeing += rows[3 * level + side]
        disagreeing += rows[3 * level + LEFT + RIGHT - side]
    # So in R a factor that copies the primary split perfectly is no surrogate.
    return agreement if min(agreeing, disagreeing) >= _FEWEST_ROWS else 0.0
