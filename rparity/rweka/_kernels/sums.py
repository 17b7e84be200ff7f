"""The class weights of a node and of its branches.

Each is summed on its own, a row at a time and in Weka's order: any other way rounds fractions
differently, and that can change which of two equally likely classes is predicted.
"""

import numpy as np

from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats, Ints
from rparity.rweka._kernels.rows import Rows
from rparity.rweka._kernels.tree import CUT, ONE_LEVEL, TOTAL, Cases, Tree, branch_of


@helper
def add(sums: Floats, at: int, label: int, weight: float) -> None:
    """Count a row of class `label`."""
    sums[at, np.uint32(label)] += weight
    sums[at, TOTAL] += weight


@helper
def clear(sums: Floats, start: int, stop: int) -> None:
    """Set some rows of `sums` to zero."""
    for at in range(start, stop):
        for label in range(sums.shape[1]):
            sums[at, label] = 0.0


@helper
def sum_leaf(sums: Floats, at: int, classes: Ints, rows: Rows, weights: Floats) -> None:
    """Sum the rows by class; `weights` goes by row."""
    clear(sums, at, at + 1)
    for row in rows:
        add(sums, at, classes[row], weights[row])


@helper
def sum_known(tree: Tree, at: int, cases: Cases, rows: Rows, weights: Floats) -> None:
    """Sum the rows that have the tested value, for the node and for each branch."""
    node = tree.nodes[at]
    clear(tree.own, at, at + 1)
    clear(tree.passed, node.first, node.first + node.width)
    for row in rows:
        value = cases.values[node.column, row]
        if not np.isnan(value):
            add(tree.own, at, cases.classes[row], weights[row])
            add(tree.passed, node.first + branch_of(node, value), cases.classes[row], weights[row])


@helper
def round_as_searched(tree: Tree, at: int) -> None:
    """A new test keeps the sums of the search, which derives some of them from the others."""
    node, own, passed = tree.nodes[at], tree.own, tree.passed
    if node.kind == CUT:
        own[at, TOTAL] = passed[node.first, TOTAL] + passed[node.first + 1, TOTAL]
    elif node.kind == ONE_LEVEL:
        for label in range(own.shape[1]):
            passed[node.first + 1, label] = own[at, label] - passed[node.first, label]


@helper
def add_missing(tree: Tree, at: int, cases: Cases, rows: Rows, weights: Floats) -> None:
    """Add the rows that lack the tested value, to each branch by its share."""
    node = tree.nodes[at]
    _set_shares(tree, at)
    for row in rows:
        if np.isnan(cases.values[node.column, row]):
            add(tree.own, at, cases.classes[row], weights[row])
            for child in range(node.first, node.first + node.width):
                add(tree.passed, child, cases.classes[row], tree.nodes[child].share * weights[row])
    _set_shares(tree, at)


@helper
def _set_shares(tree: Tree, at: int) -> None:
    node = tree.nodes[at]
    for child in range(node.first, node.first + node.width):
        tree.nodes[child].share = tree.passed[child, TOTAL] / tree.own[at, TOTAL]
