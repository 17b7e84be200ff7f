"""A classification forest, tree by tree: samples, votes and permutations."""

from typing import NamedTuple

import numpy as np

from rparity._core.random.samplers import uniform
from rparity._core.runtime.job import DONE, STOP
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats, Ints
from rparity.randomforest._kernels.class_tree import Classes, grow_class_tree
from rparity.randomforest._kernels.records import (
    NONE,
    Importance,
    Inputs,
    Limits,
    Trees,
    Workspace,
    keep_sample,
)
from rparity.randomforest._kernels.routing import (
    elect,
    leaf_of,
    leaf_with,
    send_out_of_bag,
    shuffle,
    uses,
)
from rparity.randomforest._kernels.sampling import Sampling, draw_sample

ONE_CLASS_SAMPLES, NO_SPLITS = -1, -2

_MOST_ONE_CLASS_SAMPLES = 30
_MOST_BARE_ROOTS = 100_000  # R would try for ever


class Poll(NamedTuple):
    """The votes on the rows that are out of bag, or on a test set."""

    rows: Floats  # of a test set
    labels: Ints  # the true classes; NONE where they are not known
    votes: Floats
    times: Ints  # the votes of each row
    winners: Ints
    errors: Floats  # for each tree, the rate of all rows and then of each class
    counts: Floats  # room for a row of those

    @classmethod
    def of(cls, rows: Floats, labels: Ints, class_count: int, ntree: int) -> "Poll":
        """Before any vote."""
        votes, errors = np.zeros((len(rows), class_count)), np.zeros((ntree, class_count + 1))
        times, winners = np.zeros(len(rows), np.int64), np.full(len(rows), NONE)
        counts = np.zeros((2, class_count + 1))
        return cls(rows, labels.astype(np.int64), votes, times, winners, errors, counts)


class ClassTask(NamedTuple):
    """All about a classification forest but its trees."""

    classes: Classes
    cutoff: Floats
    out_of_bag: Poll
    test: Poll


@lean_kernel
def grow_class_trees(
    trees: Trees,
    first: int,
    last: int,
    inputs: Inputs,
    task: ClassTask,
    sampling: Sampling,
    limits: Limits,
    importance: Importance,
    inbag: Ints,
    room: Workspace,
    state: Ints,
    signals: Ints,
) -> int:
    """Grow trees while there is room; returns the next one's number, or why none can grow."""
    for tree in range(first, last):
        start = trees.starts[tree]
        if signals[STOP] or start + limits.most_nodes > len(trees.nodes):
            return tree
        nodes, values, size = trees.nodes[start:], trees.values[start:], 1
        for _ in range(_MOST_BARE_ROOTS):
            if not _draw_two_classes(sampling, task.classes, room, state):
                return ONE_CLASS_SAMPLES
            size = grow_class_tree(
                nodes, values, inputs, task.classes, limits, room, importance.purity, state
            )
            if size > 1 or signals[STOP]:
                break
        if size == 1:
            return NO_SPLITS
        trees.starts[tree + 1] = start + size
        keep_sample(inbag, tree, room)
        _vote(nodes[:size], values, tree, inputs, task, importance, room, state)
        signals[DONE] += 1
    return last


@lean_kernel
def make_synthetic_rows(inputs: Inputs, state: Ints) -> None:
    """Fill the second half of the rows with values of the first, each input drawn on its own."""
    real = len(inputs.rows) // 2
    for row in range(real, 2 * real):
        for column in range(len(inputs.levels)):
            value = inputs.rows[int(real * uniform(state)), column]
            inputs.rows[row, column] = inputs.columns[column, row] = value


@helper
def _draw_two_classes(sampling: Sampling, classes: Classes, room: Workspace, state: Ints) -> bool:
    for _ in range(_MOST_ONE_CLASS_SAMPLES + 1):
        draw_sample(sampling, room, state)
        if len(sampling.sizes) > 1:
            return True
        for row in room.drawn:
            if classes.labels[row] != classes.labels[room.drawn[0]]:
                return True
    return False


@helper
def _vote(
    nodes: np.ndarray,
    values: Floats,
    tree: int,
    inputs: Inputs,
    task: ClassTask,
    importance: Importance,
    room: Workspace,
    state: Ints,
) -> None:
    test, out_of_bag = task.test, task.out_of_bag
    rows = room.members[: send_out_of_bag(nodes, inputs, room)]
    for row in range(len(test.rows)):
        test.votes[row, int(values[leaf_of(nodes, inputs.levels, test.rows[row])])] += 1
        test.times[row] += 1
    _count(test, tree, task.cutoff, state)
    for row in rows:
        label = room.ordered[row] = int(values[room.ordered[row]])
        out_of_bag.votes[row, label] += 1
        out_of_bag.times[row] += 1
    _count(out_of_bag, tree, task.cutoff, state)
    for column in range(len(inputs.levels) if importance.permutations else 0):
        if uses(nodes, column):
            _permute(nodes, values, column, rows, inputs, out_of_bag, importance, room, state)


@helper
def _count(poll: Poll, tree: int, cutoff: Floats, state: Ints) -> None:
    """Elect the class of every row that has votes, and note the errors."""
    _clear(poll.counts)
    rows, wrong = poll.counts[0], poll.counts[1]
    for row in range(len(poll.times)):
        if poll.times[row]:
            poll.winners[row] = elect(poll.votes[row], poll.times[row], cutoff, state)
            label = poll.labels[row]
            if label != NONE:
                rows[label + 1] += 1
                wrong[label + 1] += poll.winners[row] != label
    for place in range(1, len(rows)):
        rows[0] += rows[place]
        wrong[0] += wrong[place]
    for place in range(len(rows)):
        poll.errors[tree, place] = wrong[place] / rows[place]


@helper
def _clear(counts: Floats) -> None:
    for place in range(counts.shape[1]):
        counts[0, place] = counts[1, place] = 0.0


@helper
def _permute(
    nodes: np.ndarray,
    values: Floats,
    column: int,
    rows: np.ndarray,
    inputs: Inputs,
    poll: Poll,
    importance: Importance,
    room: Workspace,
    state: Ints,
) -> None:
    """Credit an input with the accuracy that is lost when its values are shuffled."""
    _clear(poll.counts)
    shuffled, counts, lost = room.keys[: len(rows)], poll.counts[0], poll.counts[1]
    for place in range(len(rows)):
        shuffled[place] = inputs.rows[rows[place], column]
    shuffle(shuffled, state)
    for place in range(len(rows)):
        row = rows[place]
        truth, before = poll.labels[row], room.ordered[row]
        after = int(values[leaf_with(nodes, inputs, row, column, shuffled[place])])
        for slot in (truth, len(counts) - 1):
            counts[slot] += 1
            lost[slot] += int(before == truth) - int(after == truth)
        if len(importance.local) and after != before:
            importance.local[column, row] += -1 if after == truth else 1
    for slot in range(len(counts)):
        change = lost[slot] / counts[slot] if counts[slot] else 0.0
        importance.sums[column, slot] += change
        importance.squares[column, slot] += change * change
