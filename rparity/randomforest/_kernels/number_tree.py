"""One regression tree, split by the sum of squares.

R sorts afresh for every input of every node, and the order of its ties rounds the gains. Here the
gains come from a faster order, and R's sort is done only where that rounding could change a draw.
"""

import sys
from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows, sort_by_rank
from rparity._core.values.arrays import Floats, Ints
from rparity.randomforest._kernels.records import (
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

# Times the squares of a node's size and of its largest response, this bounds a gain's rounding.
_ROUNDING = 16 * sys.float_info.epsilon


class Numbers(NamedTuple):
    """The centred response, and room for one input's cuts."""

    y: Floats
    distinct: Rows  # the rows of a node, each once
    repeats: Rows  # for each row, how often the node has it
    gains: Floats
    points: Floats
    level_sums: Floats  # three rows: each level's sum, count and mean

    @classmethod
    def of(cls, y: Floats, inputs: Inputs) -> "Numbers":
        """For this response."""
        distinct, repeats = np.zeros((2, len(y) + 1), np.uint32)
        gains, points = np.zeros((2, len(y)))
        return cls(y, distinct, repeats, gains, points, np.zeros((3, inputs.levels.max())))


class _Node(NamedTuple):
    rows: Rows
    distinct: Rows
    total: float
    rounding: float


@helper
def grow_number_tree(
    nodes: np.ndarray,
    values: Floats,
    inputs: Inputs,
    numbers: Numbers,
    limits: Limits,
    room: Workspace,
    purity: Floats,
    state: Ints,
) -> int:
    """Grow a tree on the sample, add its gains to `purity`, and return its number of nodes."""
    for place in range(len(room.drawn)):
        room.members[place] = room.drawn[place]
    room.start[0], room.stop[0] = 0, len(room.drawn)
    make_leaf(nodes[0])
    at, size = 0, 1
    while at < size:
        rows = room.members[room.start[at] : room.stop[at]]
        values[at] = _running_mean(rows, numbers.y)
        if (at == 0 or len(rows) > limits.nodesize) and size + 2 <= limits.most_nodes:
            node = _opened(rows, values[at], numbers)
            column, threshold, gain = _best_split(node, inputs, numbers, limits, room, state)
            if column != NONE:
                purity[column] += gain
                nodes[at].input = column
                nodes[at].point = _mark_left(node, column, threshold, inputs, numbers, room)
                count = _divide(node, room.start[at], inputs, numbers, limits, room)
                sprout(nodes, at, size, room.start[at] + count, room)
                size += 2
            for row in node.distinct:
                numbers.repeats[row] = 0
        at += 1
    return size


@helper
def _running_mean(rows: Rows, y: Floats) -> float:
    mean = 0.0
    for place in range(len(rows)):
        mean = (place * mean + y[rows[place]]) / (place + 1)
    return mean


@helper
def _opened(rows: Rows, mean: float, numbers: Numbers) -> _Node:
    count, largest = 0, 0.0
    for row in rows:
        numbers.distinct[count] = row
        count += numbers.repeats[row] == 0
        numbers.repeats[row] += 1
        largest = max(largest, abs(numbers.y[row]))
    rounding = _ROUNDING * (len(rows) * largest) ** 2
    return _Node(rows, numbers.distinct[:count], len(rows) * mean, rounding)


@helper
def _best_split(
    node: _Node, inputs: Inputs, numbers: Numbers, limits: Limits, room: Workspace, state: Ints
) -> tuple[int, float, float]:
    """The input or NONE, its threshold and its gain."""
    for column in range(len(room.candidates)):
        room.candidates[column] = column
    leader, leading_threshold, best, ties = NONE, 0.0, 0.0, 1
    rough_cut = NONE  # the leader's, while its gain lacks R's last bits
    threshold = 0.0  # an input without a cut of its own inherits this
    for turn in range(limits.mtry):
        column = pick(room.candidates, len(room.candidates) - turn, state)
        if inputs.levels[column] == 1:
            cuts, is_exact = _quick_numeric_cuts(node, column, inputs, numbers, room)
        else:
            cuts, is_exact = _quick_level_cuts(node, column, inputs, numbers, room), False
        if not cuts:
            continue
        if not is_exact and _has_close_call(numbers.gains[:cuts], node.rounding):
            is_exact = _exact_cuts(node, column, inputs, numbers, room) > 0
        cut, gain = _best_cut(numbers.gains[:cuts], state)
        threshold = threshold if cut == NONE else numbers.points[cut]
        if abs(gain - best) <= node.rounding:
            if cut != NONE and not is_exact:
                is_exact = _exact_cuts(node, column, inputs, numbers, room) > 0
                gain = numbers.gains[cut]
            if rough_cut != NONE:
                _exact_cuts(node, leader, inputs, numbers, room)
                best, rough_cut = numbers.gains[rough_cut], NONE
        if gain >= best:
            wins, ties = challenge(gain, best, ties, state, False)
            if wins:
                leader, leading_threshold, best = column, threshold, gain
                rough_cut = NONE if is_exact else cut
    return leader, leading_threshold, best


@helper
def _has_close_call(gains: Floats, rounding: float) -> bool:
    best, nearest = 0.0, np.inf
    for gain in gains:
        nearest, best = min(nearest, abs(gain - best)), max(best, gain)
    return not nearest > rounding


@helper
def _best_cut(gains: Floats, state: Ints) -> tuple[int, float]:
    leader, best, ties = NONE, 0.0, 1
    for cut in range(len(gains)):
        if gains[cut] >= best:
            wins, ties = challenge(gains[cut], best, ties, state, False)
            if wins:
                leader, best = cut, gains[cut]
    return leader, best


@helper
def _gain(left: float, right: float, below: int, node: _Node) -> float:
    size = len(node.rows)
    return (left * left / below + right * right / (size - below)) - node.total * node.total / size


@helper
def _quick_numeric_cuts(
    node: _Node, column: int, inputs: Inputs, numbers: Numbers, room: Workspace
) -> tuple[int, bool]:
    """List the cuts; returns their number, and whether no ties leave the order open."""
    values, rows = inputs.columns[column], room.ordered[: len(node.distinct)]
    sort_by_rank(node.distinct, inputs.ranks[column], room.sort, rows)
    left, right, below, cuts, value = 0.0, node.total, 0, 0, values[rows[0]]
    for place in range(1, len(rows)):
        row = rows[np.uint64(place - 1)]
        for _ in range(numbers.repeats[row]):
            left, right = left + numbers.y[row], right - numbers.y[row]
        below += numbers.repeats[row]
        previous, value = value, values[rows[np.uint64(place)]]
        numbers.gains[np.uint64(cuts)] = _gain(left, right, below, node)
        numbers.points[np.uint64(cuts)] = (previous + value) / 2
        cuts += previous < value
    return cuts, cuts == len(rows) - 1


@helper
def _sum_levels(node: _Node, column: int, inputs: Inputs, numbers: Numbers) -> None:
    """Fill `level_sums`. The mean of an absent level is 0."""
    levels, codes = inputs.levels[column], inputs.columns[column]
    sums, counts, means = numbers.level_sums[0], numbers.level_sums[1], numbers.level_sums[2]
    for level in range(levels):
        sums[level] = counts[level] = 0.0
    for row in node.rows:
        sums[np.uint32(codes[row] - 1)] += numbers.y[row]
        counts[np.uint32(codes[row] - 1)] += 1
    for level in range(levels):
        means[level] = sums[level] / counts[level] if counts[level] else 0.0


@helper
def _quick_level_cuts(
    node: _Node, column: int, inputs: Inputs, numbers: Numbers, room: Workspace
) -> int:
    """List the cuts between the levels, in the order of their means."""
    _sum_levels(node, column, inputs, numbers)
    means, keys, order = numbers.level_sums[2, : inputs.levels[column]], room.keys, room.spare
    sums, counts, present = numbers.level_sums[0], numbers.level_sums[1], 0
    for level in range(len(means)):
        keys[present], order[present] = means[level], level
        present += counts[level] > 0
    quicksort(keys, order, present, room.waiting)
    left, below, cuts = 0.0, 0, 0
    for place in range(present - 1):
        left, below = left + sums[order[place]], below + int(counts[order[place]])
        numbers.gains[cuts] = _gain(left, node.total - left, below, node)
        numbers.points[cuts] = (keys[place] + keys[place + 1]) / 2
        cuts += keys[place] < keys[place + 1]
    return cuts


@helper
def _fill_keys(node: _Node, column: int, inputs: Inputs, numbers: Numbers, keys: Floats) -> None:
    """The value by which each of the node's rows is sorted: its own, or its level's mean."""
    for place in range(len(node.rows)):
        keys[place] = inputs.columns[column, node.rows[place]]
    if inputs.levels[column] > 1:
        _sum_levels(node, column, inputs, numbers)
        for place in range(len(node.rows)):
            keys[place] = numbers.level_sums[2, np.uint32(keys[place] - 1)]


@helper
def _exact_cuts(node: _Node, column: int, inputs: Inputs, numbers: Numbers, room: Workspace) -> int:
    """Give the gains R's last bits, and leave the places of the rows in R's order in `spare`."""
    keys, places, size = room.keys, room.spare, len(node.rows)
    _fill_keys(node, column, inputs, numbers, keys)
    for place in range(size):
        places[place] = place
    quicksort(keys, places, size, room.waiting)
    left, right, cuts = 0.0, node.total, 0
    for below in range(1, size):
        response = numbers.y[node.rows[places[below - 1]]]
        left, right = left + response, right - response
        if keys[below - 1] < keys[below]:
            numbers.gains[cuts] = _gain(left, right, below, node)
            cuts += 1
    return cuts


@helper
def _mark_left(
    node: _Node, column: int, threshold: float, inputs: Inputs, numbers: Numbers, room: Workspace
) -> float:
    """Note in `ordered` which of the node's rows go left, and return the split's point."""
    _fill_keys(node, column, inputs, numbers, room.keys)
    for place in range(len(node.rows)):
        room.ordered[place] = room.keys[place] <= threshold
    if inputs.levels[column] == 1:
        return threshold
    subset = 0
    for level in range(inputs.levels[column]):
        subset |= int(numbers.level_sums[2, level] < threshold) << level
    return float(subset)


@helper
def _divide(
    node: _Node, start: int, inputs: Inputs, numbers: Numbers, limits: Limits, room: Workspace
) -> int:
    """Move the marked rows to the front, and return their number. R forces a side to have one."""
    rows, count, others = node.rows, 0, 0
    for place in range(len(rows)):
        rows[count] = room.spare[others] = rows[place]
        count += room.ordered[place]
        others += 1 - room.ordered[place]
    for place in range(others):
        rows[count + place] = room.spare[place]
    if count:
        return min(count, len(rows) - 1)
    # R takes a position in the node for one in the sample, so the left row may be a stranger.
    _exact_cuts(node, room.candidates[len(room.candidates) - limits.mtry], inputs, numbers, room)
    for place in range(len(rows) - 1, 0, -1):
        rows[place] = rows[place - 1]
    rows[0] = room.drawn[start + room.spare[0]]
    return 1
