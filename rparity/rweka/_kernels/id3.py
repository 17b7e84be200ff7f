"""Quinlan's ID3: a branch for each level of the factor with the highest information gain."""

import numpy as np

from rparity._core.runtime.job import Job
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arithmetic import log
from rparity._core.values.arrays import Floats
from rparity.rweka._kernels.offers import Sample, tabulate, wipe
from rparity.rweka._kernels.rows import Scratch, Stack, assign_ranges, divide
from rparity.rweka._kernels.sums import sum_known, sum_leaf
from rparity.rweka._kernels.tree import EPSILON, EVERY_LEVEL, LN2, TOTAL, Cases, Tree, add_children

_VALUES_PER_TURN = 10_000_000


def learn_id3(cases: Cases, job: Job) -> Tree:
    """The tree of the rows that have a class, grown level by level."""
    rows = np.flatnonzero(cases.classes >= 0).astype(np.uint32)
    widest = int(cases.levels.max())
    stack, scratch = (
        Stack(rows, np.ones(len(cases.classes))),
        Scratch.of(len(cases.classes), widest),
    )
    table = np.zeros((widest + 1, cases.class_count + 1))
    logs = log(np.arange(len(rows) + 1)) / LN2
    tree, done, size = Tree.blank(64, cases.class_count), 0, 1
    tree.nodes["stop"][0] = len(rows)
    while done < size and not job.stopped:
        tree, first = tree.with_room(size + widest), done
        done, size = _grow(tree, done, size, cases, stack, scratch, table, logs)
        job.advance(int(tree.own[first:done, TOTAL][tree.nodes["width"][first:done] == 0].sum()))
    return tree.compacted()


@lean_kernel
def _grow(
    tree: Tree,
    at: int,
    size: int,
    cases: Cases,
    stack: Stack,
    scratch: Scratch,
    table: Floats,
    logs: Floats,
) -> tuple[int, int]:
    """Split the nodes from `at` on, while there is room and the turn lasts."""
    work = 0
    while at < size and size + len(table) - 1 <= len(tree.nodes) and work < _VALUES_PER_TURN:
        node = tree.nodes[at]
        rows = stack.rows[node.start : node.stop]
        work += len(rows) * len(cases.levels)
        sum_leaf(tree.own, at, cases.classes, rows, stack.weights)
        entropy, best = _entropy(tree.own, at, logs), 0.0
        for column in range(len(cases.levels) if entropy >= EPSILON else 0):
            sample = Sample(cases.values[column], rows, cases.classes, stack.weights, 0.0, 0.0)
            gain = _gain(sample, cases.levels[column], entropy, table, logs)
            if gain > best:
                node.kind, node.column, best = EVERY_LEVEL, column, gain
        if best >= EPSILON:
            add_children(tree.nodes, at, size, cases.levels[node.column])
            size += node.width
            sum_known(tree, at, cases, rows, stack.weights)
            assign_ranges(tree, at, cases.values[node.column], rows, scratch.branches)
            divide(tree.nodes, node, rows, scratch)
        at += 1
    return at, size


@helper
def _gain(sample: Sample, levels: int, entropy: float, table: Floats, logs: Floats) -> float:
    tabulate(sample, levels, table)
    for level in range(levels):
        if table[level, TOTAL]:
            entropy -= table[level, TOTAL] / len(sample.rows) * _entropy(table, level, logs)
    wipe(table, levels)
    return entropy


@helper
def _entropy(counts: Floats, at: int, logs: Floats) -> float:
    # Gains are compared without a tolerance, so Weka's order of arithmetic decides ties.
    entropy, total = 0.0, counts[at, TOTAL]
    for label in range(counts.shape[1] - 1):
        if counts[at, label]:
            entropy -= counts[at, label] * logs[int(counts[at, label])]
    return entropy / total + logs[int(total)] if total else 0.0
