"""J48 from the cases to the tree, and its pruning on held-out rows."""

import numpy as np

from rparity._core.errors import DataError
from rparity._core.runtime.job import Job
from rparity._core.runtime.kernel import lean_kernel
from rparity._core.values.arrays import Floats, Ints
from rparity.rweka._controls import WekaControl
from rparity.rweka._kernels.folds import JavaRandom, all_but, stratified_folds
from rparity.rweka._kernels.grow import grow
from rparity.rweka._kernels.predict import leaf_weights, shares_of
from rparity.rweka._kernels.sums import add
from rparity.rweka._kernels.tree import TOTAL, Cases, Tree, branch_of, exceeds, leaders, reaches


def learn_j48(control: WekaControl, cases: Cases, job: Job) -> Tree:
    """The tree of the rows that have a class."""
    rows = np.flatnonzero(cases.classes >= 0)
    if not control.R:
        return grow(cases, rows, control, job).compacted()
    count = control.N or 3
    if count > len(rows):
        raise DataError(f"R=True needs a row for each of N={count} folds, but has {len(rows)}.")
    folds = stratified_folds(rows, cases.classes, count)
    growing = JavaRandom(control.Q).shuffled(all_but(folds, count - 1))
    tree = grow(cases, growing, control, job).compacted()
    held_out = _weights_by_node(tree, cases.take(folds[-1]))
    errors = held_out[:, TOTAL] - held_out[np.arange(len(held_out)), leaders(leaf_weights(tree))]
    _prune_by_errors(tree.nodes, errors)
    return tree.compacted()


def _weights_by_node(tree: Tree, cases: Cases) -> Floats:
    sums, size = np.zeros_like(tree.own), len(tree.nodes)
    _send_down(tree.nodes, shares_of(tree), cases, sums, np.empty(size, np.int64), np.empty(size))
    return sums


@lean_kernel
def _send_down(
    nodes: np.ndarray, shares: Floats, cases: Cases, sums: Floats, waiting: Ints, weights: Floats
) -> None:
    """Add each row to the sums of all the nodes that it visits."""
    for row in range(len(cases.classes)):
        waiting[0], weights[0], top = 0, 1.0, 1
        while top:
            top -= 1
            node, weight = nodes[waiting[top]], weights[top]
            add(sums, waiting[top], cases.classes[row], weight)
            if not node.width:
                continue
            value = cases.values[node.column, row]
            if not np.isnan(value):
                waiting[top], top = node.first + branch_of(node, value), top + 1
                continue
            for child in range(node.first, node.first + node.width):
                if exceeds(shares[child], 0.0):
                    waiting[top], weights[top], top = child, weight * shares[child], top + 1


@lean_kernel
def _prune_by_errors(nodes: np.ndarray, errors: Floats) -> None:
    """`errors` has each node's as a leaf, and is left with those of its pruned subtree."""
    for at in range(len(nodes) - 1, -1, -1):
        node, beneath = nodes[at], 0.0
        for child in range(node.first, node.first + node.width):
            beneath += errors[child]
        if node.width and not reaches(beneath, errors[at]):
            errors[at] = beneath
        else:
            node.width = 0
