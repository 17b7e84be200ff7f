"""One classification tree, split by the Gini index."""

from typing import NamedTuple

import numpy as np

from rparity._core.random.samplers import uniform
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows, sort_by_rank
from rparity._core.values.arrays import Floats, Ints
from rparity.randomforest._kernels.counted_cuts import (
    MOST_COUNTED,
    SECOND_CLASS,
    Counts,
    best_counted_cut,
    count_by_value,
    divide_by_rank,
)
from rparity.randomforest._kernels.records import (
    LEAF,
    NONE,
    Inputs,
    Limits,
    Workspace,
    challenge,
    make_leaf,
    pick,
    sprout,
)
from rparity.randomforest._kernels.sorting import quicksort

_MOST_LEVELS_SEARCHED = 10
_SUBSETS = 512
_LEAST_WEIGHT = 1e-5


class Classes(NamedTuple):
    """The response, and room for its sums."""

    labels: Rows
    class_weights: Floats
    weights: Floats  # for each row, its class's weight as often as it was drawn
    totals: Floats  # for each node and class
    sides: Floats  # the class totals on the left and on the right of a cut
    table: Floats  # for each level and class
    subsets: Floats  # for each subset of levels and class
    leading: Rows  # the node's rows in the order of the input that leads
    counts: Counts

    @classmethod
    def of(
        cls, labels: Floats, class_weights: Floats, inputs: Inputs, room: Workspace
    ) -> "Classes":
        """For these classes, from 0."""
        sizes = len(room.start), 2, int(inputs.levels.max()), _SUBSETS
        totals, sides, table, subsets = (np.zeros((size, len(class_weights))) for size in sizes)
        rows, weights = labels.astype(np.uint32), np.zeros(len(labels))
        are_counted = class_weights.tolist() == [1, 1] and len(room.drawn) <= MOST_COUNTED
        counts = Counts.of(len(rows) * are_counted)
        return cls(rows, class_weights, weights, totals, sides, table, subsets, rows.copy(), counts)


@helper
def grow_class_tree(
    nodes: np.ndarray,
    values: Floats,
    inputs: Inputs,
    classes: Classes,
    limits: Limits,
    room: Workspace,
    purity: Floats,
    state: Ints,
) -> int:
    """Grow a tree on the sample, add its gains to `purity`, and return its number of nodes."""
    _plant(classes, room)
    make_leaf(nodes[0])
    at, size = 0, 1
    while at < size and size + 2 <= limits.most_nodes:
        rows, totals = room.members[room.start[at] : room.stop[at]], classes.totals[at]
        if at == 0 or (len(rows) > limits.nodesize and not _is_pure(totals)):
            column, point, count, gain = _best_split(
                rows, totals, inputs, classes, limits, room, state
            )
            if column != NONE:
                nodes[at].input, nodes[at].point = column, point
                purity[column] += gain
                if inputs.levels[column] > 1:
                    count = _divide(rows, inputs.columns[column], np.int64(point), classes.leading)
                _hand_down(rows, count, classes, size)
                sprout(nodes, at, size, room.start[at] + count, room)
                size += 2
        at += 1
    for at in range(size):
        values[at] = _majority(classes.totals[at], state) if nodes[at].input == LEAF else NONE
    return size


@helper
def _plant(classes: Classes, room: Workspace) -> None:
    for label in range(len(classes.class_weights)):
        classes.totals[0, label] = 0.0
    count = 0
    for row in range(len(room.copies)):
        classes.weights[row], room.members[count] = 0.0, row
        count += room.copies[row] > 0
    for row in room.drawn:
        classes.weights[row] += classes.class_weights[classes.labels[row]]
        classes.totals[0, classes.labels[row]] += classes.class_weights[classes.labels[row]]
    for row in range(len(classes.counts.by_row)):
        classes.counts.by_row[row] = (
            np.int64(room.copies[row]) << SECOND_CLASS * classes.labels[row]
        )
    room.start[0], room.stop[0] = 0, count


@helper
def _sums(totals: Floats) -> tuple[float, float]:
    """The sum of the squares of the class totals, and their sum."""
    squares = weight = 0.0
    for total in totals:
        squares += total * total
        weight += total
    return squares, weight


@helper
def _is_pure(totals: Floats) -> bool:
    weight, largest = 0.0, 0.0
    for total in totals:
        weight, largest = weight + total, max(largest, total)
    return weight == largest


@helper
def _majority(totals: Floats, state: Ints) -> int:
    winner, best, ties = 0, 0.0, 1
    for label in range(len(totals)):
        if totals[label] >= best:
            wins, ties = challenge(totals[label], best, ties, state, True)
            if wins:
                winner, best = label, totals[label]
    return winner


@helper
def _divide(rows: Rows, codes: Floats, subset: np.int64, divided: Rows) -> int:
    """List the rows whose levels go left, then the others; returns the number of the first."""
    count = 0
    for row in rows:
        count += subset >> np.int64(codes[row] - 1) & 1  # type: ignore[assignment]
    left, right = 0, count
    for row in rows:
        goes_left = subset >> np.int64(codes[row] - 1) & 1
        divided[left if goes_left else right] = row
        left, right = left + goes_left, right + 1 - goes_left  # type: ignore[assignment]
    return count


@helper
def _hand_down(rows: Rows, count: int, classes: Classes, left: int) -> None:
    """Give the rows the leading order, and sum the children's classes in it."""
    for place in range(len(rows)):
        rows[place] = classes.leading[place]
    _add_up(rows[:count], classes, classes.totals[left])
    _add_up(rows[count:], classes, classes.totals[left + 1])


@helper
def _add_up(rows: Rows, classes: Classes, totals: Floats) -> None:
    if len(classes.counts.by_row):
        both = 0
        for row in rows:
            both += classes.counts.by_row[row]
        totals[0], totals[1] = np.int32(both), both >> SECOND_CLASS
        return
    for label in range(len(totals)):
        totals[label] = 0.0
    for row in rows:
        totals[classes.labels[row]] += classes.weights[row]


@helper
def _best_split(
    rows: Rows,
    totals: Floats,
    inputs: Inputs,
    classes: Classes,
    limits: Limits,
    room: Workspace,
    state: Ints,
) -> tuple[int, float, int, float]:
    """The input or NONE, its point, the rows below a numeric cut, and the fall of the index."""
    for column in range(len(room.candidates)):
        room.candidates[column] = column
    leader, point, count, highest, best = NONE, 0.0, 0, 0, -np.inf
    counts, is_counted = classes.counts, len(classes.counts.by_row) > 0
    for turn in range(limits.mtry):
        column = pick(room.candidates, len(room.candidates) - turn, state)
        values, levels = inputs.columns[column], inputs.levels[column]
        if levels > 1:
            subset, best = _best_subset(rows, values, levels, totals, classes, room, best, state)
            if subset != NONE:
                leader, point = column, float(subset)
            continue
        ranks, ordered = inputs.ranks[column], room.ordered[: len(rows)]
        if is_counted:
            found = count_by_value(rows, ranks, inputs.rank_counts[column], counts, room.sort)
            below, best = best_counted_cut(found, counts, best, state)
            ordered = counts.examples
        else:
            sort_by_rank(rows, ranks, room.sort, ordered)
            below, best = _best_cut(ordered, values, totals, classes, best, state)
        if below:
            leader, count, highest = column, below, ranks[ordered[below - 1]]
            point = 0.5 * (values[ordered[below - 1]] + values[ordered[below]])
            for place in range(0 if is_counted else len(rows)):
                classes.leading[place] = ordered[place]
    if is_counted and leader != NONE and inputs.levels[leader] == 1:
        count = divide_by_rank(rows, inputs.ranks[leader], highest, classes.leading)
    squares, weight = _sums(totals)
    return leader, point, count, max(best - squares / weight, 0.0)


@helper
def _best_cut(
    rows: Rows, values: Floats, totals: Floats, classes: Classes, best: float, state: Ints
) -> tuple[int, float]:
    """The rows below the cut that takes the lead, or 0, and the best score."""
    left, right = classes.sides[0], classes.sides[1]
    for label in range(len(totals)):
        left[label], right[label] = 0.0, totals[label]
    right_squares, right_weight = _sums(totals)
    left_squares = left_weight = 0.0
    below, ties, value = 0, 1, values[rows[0]]
    for place in range(1, len(rows)):
        row = rows[np.uint64(place - 1)]
        label, weight = classes.labels[row], classes.weights[row]
        left_squares += weight * (2 * left[label] + weight)
        right_squares += weight * (-2 * right[label] + weight)
        left_weight, right_weight = left_weight + weight, right_weight - weight
        left[label] += weight
        right[label] -= weight
        previous, value = value, values[rows[np.uint64(place)]]
        score = left_squares / left_weight + right_squares / right_weight
        if (score >= best) & (previous < value) & (min(left_weight, right_weight) > _LEAST_WEIGHT):
            wins, ties = challenge(score, best, ties, state, True)
            if wins:
                below, best = place, score
    return below, best


@helper
def _best_subset(
    rows: Rows,
    codes: Floats,
    levels: int,
    totals: Floats,
    classes: Classes,
    room: Workspace,
    best: float,
    state: Ints,
) -> tuple[int, float]:
    """The levels on the left of a split that takes the lead, or NONE, and the best score."""
    table, present = classes.table[:levels], 0
    for level in range(levels):
        for label in range(len(totals)):
            table[level, label] = 0.0
    for row in rows:
        table[np.uint32(codes[row] - 1), classes.labels[row]] += classes.weights[row]
        present |= 1 << np.int64(codes[row] - 1)  # type: ignore[assignment]
    if not present & (present - 1):
        return NONE, best
    if levels <= _MOST_LEVELS_SEARCHED:
        return _best_of_all_subsets(table, present, totals, classes.subsets, best)
    if len(totals) == 2:
        return _best_by_share(table, totals, room, best)
    leader, left = NONE, classes.sides[0]
    for _ in range(_SUBSETS):
        subset = 0
        for label in range(len(left)):
            left[label] = 0.0
        for level in range(levels):
            if uniform(state) > 0.5:
                subset |= 1 << level
                for label in range(len(left)):
                    left[label] += table[level, label]
        score = _score(left, totals)
        if score > best:
            leader, best = subset, score
    return leader, best


@helper
def _best_of_all_subsets(
    table: Floats, present: int, totals: Floats, sums: Floats, best: float
) -> tuple[int, float]:
    """A subset with an absent level only ties with an earlier one, so it is passed over."""
    leader, highest = NONE, 0
    searched = present & ((1 << (len(table) - 1)) - 1)
    subset = searched & -searched
    while subset:
        while subset >> (highest + 1):
            highest += 1
        for label in range(len(totals)):
            sums[subset, label] = sums[subset ^ (1 << highest), label] + table[highest, label]
        score = _score(sums[subset], totals)
        if score > best:
            leader, best = subset, score
        subset = (subset - searched) & searched
    return leader, best


@helper
def _score(left: Floats, totals: Floats) -> float:
    left_squares, left_weight = _sums(left)
    right_squares = weight = 0.0
    for label in range(len(totals)):
        right_squares += (totals[label] - left[label]) * (totals[label] - left[label])
        weight += totals[label]
    if left_weight <= 1e-8 or weight - left_weight <= _LEAST_WEIGHT:
        return -np.inf
    return left_squares / left_weight + right_squares / (weight - left_weight)


@helper
def _best_by_share(
    table: Floats, totals: Floats, room: Workspace, best: float
) -> tuple[int, float]:
    """With two classes, the best subset is a run of the levels in the order of their shares."""
    shares, order = room.keys, room.spare
    for level in range(len(table)):
        weight = table[level, 0] + table[level, 1]
        shares[level], order[level] = table[level, 0] / weight if weight else 0.0, level
    quicksort(shares, order, len(table), room.waiting)
    first = second = left_weight = 0.0
    right_first, right_second, right_weight = totals[0], totals[1], totals[0] + totals[1]
    leader, subset = NONE, 0
    for place in range(len(table) - 1):
        own_first, own_second = table[order[place], 0], table[order[place], 1]
        subset |= 1 << np.int64(order[place])  # type: ignore[assignment]
        first, second = first + own_first, second + own_second
        right_first, right_second = right_first - own_first, right_second - own_second
        left_weight += own_first + own_second
        right_weight -= own_first + own_second
        if shares[place] < shares[place + 1] and min(left_weight, right_weight) > _LEAST_WEIGHT:
            score = (first * first + second * second) / left_weight
            score += (right_first * right_first + right_second * right_second) / right_weight
            if score > best:
                leader, best = subset, score
    return leader, best
