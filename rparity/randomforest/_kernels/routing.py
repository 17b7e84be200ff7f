"""Sending rows down the trees, and what follows from their leaves without changing any tree."""

import numpy as np

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.randomforest._kernels.records import (
    LEAF,
    Inputs,
    Record,
    Trees,
    Workspace,
    challenge,
    pick,
)

_BATCH = 128


@helper
def _next_node(node: Record, levels: Ints, value: float) -> np.uint32:
    if levels[np.uint32(node.input)] == 1:
        return np.uint32(node.left + (value > node.point))
    return np.uint32(node.left + 1 - (np.int64(node.point) >> (np.int64(value - 1) & 63) & 1))


@helper
def leaf_of(nodes: np.ndarray, levels: Ints, row: Floats) -> np.uint32:
    """The leaf of one tree that these values lead to."""
    at = np.uint32(0)
    while nodes[at].input != LEAF:
        at = _next_node(nodes[at], levels, row[np.uint32(nodes[at].input)])
    return at


@helper
def send_down(nodes: np.ndarray, levels: Ints, x: Floats, waiting: Rows, leaves: Rows) -> None:
    """Note the leaf of each waiting row, and use up that list.

    The rows of a batch take each step together, so that none waits for another's memory.
    """
    for start in range(0, len(waiting), _BATCH):
        rows = waiting[start : start + _BATCH]
        for row in rows:
            leaves[row] = 0
        count = len(rows) if nodes[0].input != LEAF else 0
        while count:
            kept = np.uint64(0)
            for row in rows[:count]:
                node = nodes[leaves[row]]
                at = _next_node(node, levels, x[row, np.uint32(node.input)])
                leaves[row], rows[kept] = at, row
                kept += np.uint64(nodes[at].input != LEAF)
            count = np.int64(kept)  # type: ignore[assignment]


@lean_kernel
def find_leaves(trees: Trees, levels: Ints, x: Floats, waiting: Rows, leaves: Rows) -> None:
    """Fill in each row's leaf, with a row for each tree."""
    for tree in range(len(trees.starts) - 1):
        for row in range(len(x)):
            waiting[row] = row
        send_down(trees.nodes[trees.starts[tree] :], levels, x, waiting, leaves[tree])


@lean_kernel
def add_up(trees: Trees, leaves: Rows, are_votes: bool, totals: Floats) -> None:
    """Count each row's votes by class, or add its values in the one column."""
    for tree in range(len(leaves)):
        values = trees.values[trees.starts[tree] :]
        for row in range(len(totals)):
            value = values[leaves[tree, row]]
            if are_votes:
                totals[row, int(value)] += 1
            else:
                totals[row, 0] += value


@helper
def elect(votes: Floats, total: float, cutoff: Floats, state: Ints) -> int:
    """The class whose share of the votes is highest against its cutoff."""
    winner, best, ties = 0, 0.0, 1
    for label in range(len(votes)):
        score = votes[label] / total / cutoff[label]
        if score >= best:
            wins, ties = challenge(score, best, ties, state, False)
            if wins:
                winner, best = label, score
    return winner


@lean_kernel
def elect_all(votes: Floats, total: float, cutoff: Floats, state: Ints, winners: Ints) -> None:
    """The class of each row."""
    for row in range(len(votes)):
        winners[row] = elect(votes[row], total, cutoff, state)


@lean_kernel
def count_meetings(
    leaves: Ints, counted: Bools, orders: Ints, first: int, meetings: Floats, waiting: Ints
) -> None:
    """For each tree, add 1 for each pair of counted rows that share a leaf.

    `orders` sort the rows by leaf, and `meetings` has the rows from `first` on.
    """
    for tree in range(len(leaves)):
        place, order = 0, orders[tree]
        while place < len(order):
            leaf, count = leaves[tree, order[place]], 0
            while place < len(order) and leaves[tree, order[place]] == leaf:
                waiting[count] = order[place]
                count += counted[tree, order[place]]
                place += 1
            for row in waiting[:count]:
                if first <= row < first + len(meetings):
                    for other in waiting[:count]:
                        meetings[row - first, other] += 1


@helper
def send_out_of_bag(nodes: np.ndarray, inputs: Inputs, room: Workspace) -> int:
    """List the rows that the sample lacks in `members`, and return their number.

    Each one's leaf is left in `ordered`, by row.
    """
    count = 0
    for row in range(len(room.copies)):
        room.members[count] = room.spare[count] = row
        count += room.copies[row] == 0
    # Node by node, along the columns that growth has just had in the cache.
    room.start[0], room.stop[0] = 0, count
    for at in range(len(nodes)):
        node, start, stop = nodes[at], room.start[at], room.stop[at]
        if node.input == LEAF:
            for row in room.spare[start:stop]:
                room.ordered[row] = at
        else:
            values, rows = inputs.columns[node.input], room.spare[start:stop]
            middle = start + _part(rows, node, inputs.levels, values)
            room.start[node.left], room.stop[node.left] = start, middle
            room.start[node.left + 1], room.stop[node.left + 1] = middle, stop
    return count


@helper
def _part(rows: Rows, node: Record, levels: Ints, values: Floats) -> int:
    """Move the rows that go left to the front, and return their number."""
    lefts = np.uint64(0)
    for place in range(len(rows)):
        row = rows[place]
        rows[place], rows[lefts] = rows[lefts], row
        lefts += np.uint64(_next_node(node, levels, values[row]) == node.left)
    return np.int64(lefts)  # type: ignore[return-value]


@helper
def uses(nodes: np.ndarray, column: int) -> bool:
    """Whether a tree splits on the input."""
    for at in range(len(nodes)):  # noqa: SIM110
        if nodes[at].input == column:
            return True
    return False


@helper
def shuffle(values: Floats, state: Ints) -> None:
    """R's permutation, which draws for the last value too."""
    for turn in range(len(values)):
        pick(values, len(values) - turn, state)


@helper
def leaf_with(nodes: np.ndarray, inputs: Inputs, row: int, column: int, value: float) -> np.uint32:
    """The leaf of a training row if one input had another value."""
    values = inputs.rows[row]
    own, values[column] = values[column], value
    leaf = leaf_of(nodes, inputs.levels, values)
    values[column] = own
    return leaf
