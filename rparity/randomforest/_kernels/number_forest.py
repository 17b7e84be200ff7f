"""A regression forest, tree by tree: samples, running means and permutations."""

from typing import NamedTuple

import numpy as np

from rparity._core.runtime.job import DONE, STOP
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.runtime.marks import Rows
from rparity._core.values.arrays import Floats, Ints
from rparity.randomforest._kernels.number_tree import Numbers, grow_number_tree
from rparity.randomforest._kernels.records import (
    Importance,
    Inputs,
    Limits,
    Trees,
    Workspace,
    keep_sample,
)
from rparity.randomforest._kernels.routing import leaf_of, leaf_with, send_out_of_bag, shuffle, uses
from rparity.randomforest._kernels.sampling import Sampling, draw_sample


class Average(NamedTuple):
    """The mean predictions of the rows that are out of bag, or of a test set."""

    rows: Floats  # of a test set
    y: Floats  # centred as the training response is; NaN where it is not known
    means: Floats
    times: Ints
    mse: Floats  # for each tree

    @classmethod
    def of(cls, rows: Floats, y: Floats, ntree: int) -> "Average":
        """Before any tree."""
        return cls(rows, y, np.zeros(len(y)), np.zeros(len(y), np.int64), np.zeros(ntree))


class NumberTask(NamedTuple):
    """All about a regression forest but its trees."""

    numbers: Numbers
    corrects_bias: bool
    line: Floats  # the intercept and the slope that do so
    errors: Floats  # for each row out of bag, by the latest tree
    out_of_bag: Average
    test: Average


@lean_kernel
def grow_number_trees(
    trees: Trees,
    first: int,
    last: int,
    inputs: Inputs,
    task: NumberTask,
    sampling: Sampling,
    limits: Limits,
    importance: Importance,
    inbag: Ints,
    room: Workspace,
    state: Ints,
    signals: Ints,
) -> int:
    """Grow trees while there is room, and return the next one's number."""
    for tree in range(first, last):
        start = trees.starts[tree]
        if signals[STOP] or start + limits.most_nodes > len(trees.nodes):
            return tree
        nodes, values = trees.nodes[start:], trees.values[start:]
        draw_sample(sampling, room, state)
        size = grow_number_tree(
            nodes, values, inputs, task.numbers, limits, room, importance.purity, state
        )
        trees.starts[tree + 1] = start + size
        keep_sample(inbag, tree, room)
        rows = room.members[: send_out_of_bag(nodes[:size], inputs, room)]
        _average(nodes, values, tree, rows, room.ordered, inputs, task)
        for column in range(len(inputs.levels) if importance.permutations else 0):
            if uses(nodes[:size], column):
                _permute(nodes, values, column, rows, inputs, task, importance, room, state)
        signals[DONE] += 1
    return last


@helper
def _average(
    nodes: np.ndarray,
    values: Floats,
    tree: int,
    rows: Rows,
    leaves: Rows,
    inputs: Inputs,
    task: NumberTask,
) -> None:
    out_of_bag, test = task.out_of_bag, task.test
    for row in rows:
        value = values[leaves[row]]
        task.errors[row] = value - out_of_bag.y[row]
        _add(out_of_bag, row, value)
    for place in range(len(test.rows)):
        _add(test, place, values[leaf_of(nodes, inputs.levels, test.rows[place])])
    if task.corrects_bias:
        _fit_line(out_of_bag, task.line)
    out_of_bag.mse[tree], test.mse[tree] = _mse(out_of_bag, task.line), _mse(test, task.line)


@helper
def _add(average: Average, row: int, value: float) -> None:
    average.means[row] = (average.times[row] * average.means[row] + value) / (
        average.times[row] + 1
    )
    average.times[row] += 1


@helper
def _mse(average: Average, line: Floats) -> float:
    squares = count = 0.0
    for row in range(len(average.y)):
        if average.times[row]:
            squares += (average.y[row] - (line[0] + line[1] * average.means[row])) ** 2
            count += 1
    return squares / count


@helper
def _fit_line(average: Average, line: Floats) -> None:
    """Regress the response on the predictions."""
    x_mean = y_mean = count = squares = products = 0.0
    for row in range(len(average.y)):
        if average.times[row]:
            x_mean, y_mean, count = x_mean + average.means[row], y_mean + average.y[row], count + 1
    x_mean, y_mean = x_mean / count, y_mean / count
    for row in range(len(average.y)):
        if average.times[row]:
            squares += (average.means[row] - x_mean) ** 2
            products += (average.means[row] - x_mean) * (average.y[row] - y_mean)
    line[1] = products / squares
    line[0] = y_mean - line[1] * x_mean


@helper
def _permute(
    nodes: np.ndarray,
    values: Floats,
    column: int,
    rows: Rows,
    inputs: Inputs,
    task: NumberTask,
    importance: Importance,
    room: Workspace,
    state: Ints,
) -> None:
    """Credit an input with the rise of the squared errors when its values are shuffled."""
    shuffled, before, after = room.keys[: len(rows)], 0.0, 0.0
    for place in range(len(rows)):
        shuffled[place] = inputs.rows[rows[place], column]
        before += task.errors[rows[place]] ** 2
    for _ in range(importance.permutations):
        shuffle(shuffled, state)
        for place in range(len(rows)):
            row = rows[place]
            value = values[leaf_with(nodes, inputs, row, column, shuffled[place])]
            square = (value - task.out_of_bag.y[row]) ** 2
            after += square
            if len(importance.local):
                rise = square - task.errors[row] ** 2
                importance.local[column, row] += rise / importance.permutations
    change = (after / importance.permutations - before) / len(rows)
    importance.sums[column, 0] += change
    importance.squares[column, 0] += change * change
