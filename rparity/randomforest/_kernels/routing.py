"""Sending rows down the trees, and what follows from their leaves without changing any tree."""

import numpy as np

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.randomforest._kernels.records import LEAF, Inputs, Trees, Workspace, challenge, pick


@helper
def leaf_of(nodes: np.ndarray, levels: Ints, row: Floats) -> np.uint32:
    """The leaf of one tree that these values lead to."""
    at = np.uint32(0)
    while nodes[at].input != LEAF:
        node, column = nodes[at], np.uint32(nodes[at].input)
        if levels[column] == 1:
            at = np.uint32(node.left + (row[column] > node.point))
        else:
            at = np.uint32(node.left + 1 - (np.int64(node.point) >> np.int64(row[column] - 1) & 1))
    return at


@lean_kernel
def find_leaves(trees: Trees, levels: Ints, rows: Floats, leaves: Ints) -> None:
    """Fill in each row's leaf, with a column for each tree."""
    for tree in range(len(trees.starts) - 1):
        nodes = trees.nodes[trees.starts[tree] :]
        for row in range(len(rows)):
            leaves[row, tree] = leaf_of(nodes, levels, rows[row])


@lean_kernel
def add_up(trees: Trees, levels: Ints, rows: Floats, are_votes: bool, totals: Floats) -> None:
    """Count each row's votes by class, or add its values in the one column."""
    for tree in range(len(trees.starts) - 1):
        nodes, values = trees.nodes[trees.starts[tree] :], trees.values[trees.starts[tree] :]
        for row in range(len(rows)):
            value = values[leaf_of(nodes, levels, rows[row])]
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
def list_out_of_bag(room: Workspace) -> int:
    """List the rows that the sample lacks in `members`, and return their number."""
    count = 0
    for row in range(len(room.copies)):
        room.members[count] = row
        count += room.copies[row] == 0
    return count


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
