"""The pessimistic estimates of error by which C4.5 prunes, and raises subtrees."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats
from rparity.rweka._controls import WekaControl
from rparity.rweka._kernels.rows import Rows, Stack, push_rows
from rparity.rweka._kernels.sums import add, clear
from rparity.rweka._kernels.tree import (
    EPSILON,
    TOTAL,
    Cases,
    Record,
    Tree,
    branch_of,
    descend,
    error_of,
    is_last_child,
    reaches,
)


class Pruning(NamedTuple):
    """What is done to a subtree once it has grown."""

    collapses: bool
    prunes: bool
    raises: bool
    confidence: float
    deviate: float  # the normal quantile of 1 - confidence

    @classmethod
    def of(cls, control: WekaControl) -> "Pruning":
        """Weka keeps the confidence in single precision."""
        confidence = np.float32(0.25 if control.C is None else control.C)
        return cls(
            collapses=not (control.O or control.R),
            prunes=not (control.U or control.R),
            raises=not control.S,
            confidence=float(confidence),
            deviate=NormalDist().inv_cdf(float(np.float32(1) - confidence)),
        )


@helper
def leaf_estimate(sums: Floats, at: int, pruning: Pruning) -> float:
    """The upper confidence limit of the errors of a leaf with these class weights."""
    weight, error = sums[at, TOTAL], error_of(sums, at)
    if weight < EPSILON:
        return 0.0
    if pruning.confidence > 0.5:
        return error
    if error >= 1:
        return error + _extra_errors(weight, error, pruning.deviate)
    if_pure = weight * (1 - pruning.confidence ** (1 / weight))
    return error + if_pure + error * (_extra_errors(weight, 1.0, pruning.deviate) - if_pure)


@helper
def _extra_errors(n: float, error: float, z: float) -> float:
    if error + 0.5 >= n:
        return max(n - error, 0.0)
    f = (error + 0.5) / n
    spread = z * math.sqrt(f / n - f * f / n + z * z / (4 * n * n))
    return n * (f + z * z / (2 * n) + spread) / (1 + z * z / n) - error


@helper
def heaviest_child(node: Record, passed: Floats) -> int:
    """Among equals, the last."""
    heaviest, most = 0, 0.0
    for child in range(node.first, node.first + node.width):
        if reaches(passed[child, TOTAL], most):
            heaviest, most = child, passed[child, TOTAL]
    return heaviest


@helper
def raised_estimate_of_whole_rows(
    tree: Tree, child: int, cases: Cases, rows: Rows, leaves: Rows, pruning: Pruning
) -> float:
    """The estimate of a child's subtree if it got its siblings' rows too; `leaves` is scratch.

    In complete data its own rows stay where they are, so only the others need be sent down.
    """
    nodes, own = tree.nodes, tree.own
    parent = nodes[nodes[child].parent]
    ranges = (parent.start, nodes[child].start), (nodes[child].stop, parent.stop)
    for start, stop in ranges:
        for place in range(start, stop):
            at = descend(nodes, child, cases.values, rows[place])
            leaves[place], nodes[at].marked = at, True
            add(own, at, cases.classes[rows[place]], 1.0)
    estimate = nodes[child].estimate
    for start, stop in ranges:
        for place in range(start, stop):
            at = leaves[place]
            if nodes[at].marked:
                nodes[at].marked = False
                estimate += leaf_estimate(own, at, pruning) - nodes[at].estimate
            add(own, at, cases.classes[rows[place]], -1.0)
    return estimate


@helper
def raised_estimate(
    tree: Tree, child: int, cases: Cases, stack: Stack, table: Floats, pruning: Pruning
) -> float:
    """The same with missing values, whose shares change all the way down; `table` is scratch.

    It is NaN if the stack is too short.
    """
    nodes, at, estimate = tree.nodes, child, 0.0
    nodes[at].start, nodes[at].stop = nodes[nodes[at].parent].start, nodes[nodes[at].parent].stop
    while True:
        node = nodes[at]
        if node.width:
            if 2 * node.stop - node.start > len(stack.rows):
                return np.nan
            _share_afresh(nodes, node, cases.values, stack)
            at = node.first
        else:
            for place in range(node.start, node.stop):
                add(table, 0, cases.classes[stack.rows[place]], stack.weights[place])
            estimate += leaf_estimate(table, 0, pruning)
            clear(table, 0, 1)
            while at != child and is_last_child(nodes, at):
                at = nodes[at].parent
            if at == child:
                return estimate
            at += 1
        push_rows(nodes, at, cases.values, stack)


@helper
def _share_afresh(nodes: np.ndarray, node: Record, values: Floats, stack: Stack) -> None:
    known = 0.0
    for child in range(node.first, node.first + node.width):
        nodes[child].share = 0.0
    for place in range(node.start, node.stop):
        value = values[node.column, stack.rows[place]]
        if not np.isnan(value):
            nodes[node.first + branch_of(node, value)].share += stack.weights[place]
            known += stack.weights[place]
    for child in range(node.first, node.first + node.width):
        nodes[child].share /= known


@helper
def raise_child(nodes: np.ndarray, at: int, child: int) -> None:
    """Put a child's subtree in its parent's place."""
    node, raised = nodes[at], nodes[child]
    node.kind, node.column, node.value = raised.kind, raised.column, raised.value
    node.first, node.width = raised.first, raised.width
    for below in range(node.first, node.first + node.width):
        nodes[below].parent = at
