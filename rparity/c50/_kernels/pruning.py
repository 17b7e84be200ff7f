"""Local pruning: from the leaves up, a test stays, becomes a leaf, or yields to its main branch."""

import math
from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats
from rparity.c50._kernels.descent import (
    ARRIVED,
    BRANCHING,
    JUDGING,
    WORK_PER_CALL,
    Descent,
    begin,
    divide,
    enter_next_branch,
    plain_weight_of,
    record,
    weigh,
)
from rparity.c50._kernels.growth import Grower
from rparity.c50._kernels.tree import LEAF, LEAST_WEIGHT, THRESHOLD, Record, Records, Singles, Tree

# The purposes of a visit. One that asks what if a branch took over changes nothing in the tree.
_PRUNE_AND_REGROW, _PRUNE, _WHAT_IF = range(3)
_NONE = -1

_CONFIDENCES = np.array([0, 0.001, 0.005, 0.01, 0.05, 0.1, 0.2, 0.4, 1], dtype=np.float32)
_DEVIATIONS = np.array([4, 3.09, 2.58, 2.33, 1.65, 1.28, 0.84, 0.25, 0], dtype=np.float32)


class Pessimism(NamedTuple):
    """The constants of the error estimate."""

    log_confidence: float
    squared_deviation: float
    min_cases: float


def prune(grower: Grower, confidence: float, *, regrow: bool, counted: bool) -> None:
    """Prune the grower's tree with all its rows."""
    pessimism = _pessimism(np.float32(confidence), grower.limits.min_cases)
    purpose = _PRUNE_AND_REGROW if regrow else _PRUNE
    begin(grower.descent, len(grower.descent.rows), counted=counted, purpose=purpose)
    depth, pools = 0, np.zeros((0, len(grower.descent.totals)))
    while depth >= 0:
        if len(pools) < len(grower.descent.path):
            pools = np.resize(pools, (len(grower.descent.path), pools.shape[1]))
        depth, must_regrow = _prune(grower.tree, grower.descent, pools, pessimism, depth)
        if must_regrow:
            grower.regrow(depth)
            grower.descent.path[depth]["counted"] = False


def _pessimism(confidence: np.float32, min_cases: float) -> Pessimism:
    upper = max(1, int(np.searchsorted(_CONFIDENCES, confidence)))
    (left, right), (start, end) = _CONFIDENCES[upper - 1 :][:2], _DEVIATIONS[upper - 1 :][:2]
    deviation = start + (end - start) * (confidence - left) / (right - left)
    return Pessimism(math.log(max(confidence, np.float32(1e-6))), float(deviation**2), min_cases)


@lean_kernel
def _prune(
    tree: Tree, descent: Descent, pools: Floats, pessimism: Pessimism, depth: int
) -> tuple[int, bool]:
    """Go on from `depth` until the root is settled, time runs out, or a node must regrow."""
    path, work = descent.path, 0
    while depth >= 0 and work < WORK_PER_CALL:
        visit = path[depth]
        node = tree.nodes[visit.node]
        if visit.stage == ARRIVED:
            work += visit.end - visit.start
            _arrive(visit, tree, descent, pools[depth], pessimism)
        if visit.stage == BRANCHING:
            if enter_next_branch(tree, descent, depth, LEAST_WEIGHT):
                if visit.branch_weight < pessimism.min_cases:
                    _pool(visit, path[depth + 1], descent, pools[depth])
                depth += 1
                continue
            visit.tree_error += _pool_estimate(visit, pools[depth], descent.multipliers, pessimism)
            if visit.purpose != _WHAT_IF:
                visit.stage, visit.raised_error = JUDGING, len(descent.rows)
                if _ask_what_if(visit, path[depth + 1], tree.nodes):
                    depth += 1
                    continue
        if visit.stage == JUDGING:
            if visit.leaf_error <= np.float64(min(visit.raised_error, visit.tree_error)) + 0.1:
                node.kind, node.branches = LEAF, 0
            elif visit.branch != _NONE and visit.raised_error <= visit.tree_error + 0.1:
                if _raise_branch(visit, tree.nodes):
                    return depth, True
                continue
        estimate = visit.leaf_error if node.kind == LEAF else visit.tree_error
        depth -= 1
        if depth >= 0 and path[depth].stage == JUDGING:
            path[depth].raised_error = estimate
        elif depth >= 0 and path[depth].branch_weight >= pessimism.min_cases:
            path[depth].tree_error += estimate
    return depth, False


@helper
def _arrive(
    visit: Record, tree: Tree, descent: Descent, pool: Floats, pessimism: Pessimism
) -> None:
    """Estimate the node's error as a leaf, and divide its rows if it is a test."""
    weigh(visit, descent)
    if visit.purpose != _WHAT_IF:
        record(visit, tree, descent.totals)
    visit.leaf_error = _estimate(
        visit.weight, visit.leaf_error, visit.label, descent.multipliers, pessimism
    )
    if tree.nodes[visit.node].kind != LEAF:
        divide(visit, tree, descent)
        if len(descent.multipliers):
            visit.missing_weight = plain_weight_of(
                descent, visit.start, visit.start + visit.missing
            )
        visit.pooled_weight = 0
        for label in range(len(pool)):
            pool[label] = 0.0


@helper
def _pool(visit: Record, below: Record, descent: Descent, pool: Floats) -> None:
    """Branches that are too small for an estimate of their own share one."""
    visit.pooled_weight += visit.branch_weight
    for place in range(below.start, below.end):
        row = descent.rows[place]
        pool[descent.classes[row]] += descent.weights[row]


@helper
def _pool_estimate(
    visit: Record, pool: Floats, multipliers: Singles, pessimism: Pessimism
) -> np.float32:
    if not visit.pooled_weight:
        return np.float32(0)
    best = 0
    for label in range(len(pool)):
        if pool[label] > pool[best]:
            best = label
    error = visit.pooled_weight - np.float32(pool[best])
    return _estimate(visit.pooled_weight, error, best, multipliers, pessimism)


@helper
def _ask_what_if(visit: Record, below: Record, nodes: Records) -> bool:
    """Send all the node's rows to its heaviest branch that could take its place, if any."""
    node, visit.branch = nodes[visit.node], _NONE
    for child in range(node.first, node.first + node.branches):
        branch = nodes[child]
        repeats = branch.kind == THRESHOLD and branch.predictor == node.predictor
        qualifies = branch.kind != LEAF and not repeats and branch.weight >= 0.1 * visit.weight
        if qualifies and (visit.branch == _NONE or branch.weight > nodes[below.node].weight):
            visit.branch, below.node = child - node.first, child
    below.stage, below.purpose = ARRIVED, _WHAT_IF
    below.start, below.end, below.counted = visit.start, visit.end, False
    return visit.branch != _NONE


@helper
def _raise_branch(visit: Record, nodes: Records) -> bool:
    """Put the branch in the node's place, to be pruned again; returns whether it regrows first."""
    node = nodes[visit.node]
    branch = nodes[node.first + visit.branch]
    regrows = visit.purpose == _PRUNE_AND_REGROW and branch.weight / visit.weight < 0.95
    branch.end = node.end  # the parent still needs it
    nodes[visit.node] = branch
    visit.stage, visit.purpose, visit.counted = ARRIVED, _PRUNE, visit.counted and regrows
    return regrows


@helper
def _estimate(
    weight: np.float32, error: np.float32, label: int, multipliers: Singles, pessimism: Pessimism
) -> np.float32:
    """A leaf's error, plus what may be expected beyond it in new cases."""
    if not len(multipliers):
        return error + _extra_error(weight, error, pessimism)
    plain_error = error / multipliers[1 - label]
    plain_weight = (weight - error) / multipliers[label] + plain_error
    return error + multipliers[1 - label] * _extra_error(plain_weight, plain_error, pessimism)


@helper
def _extra_error(weight: np.float32, error: np.float32, pessimism: Pessimism) -> np.float32:
    if error >= 1e-6 and not (weight > 1 and error < 0.9999):
        return _binomial_margin(weight, error, pessimism.squared_deviation)
    without_error = np.float32(weight * (1 - math.exp(pessimism.log_confidence / weight)))
    if error < 1e-6:
        return without_error
    with_one = _binomial_margin(weight, np.float32(1), pessimism.squared_deviation)
    return without_error + error * (with_one - without_error)


@helper
def _binomial_margin(weight: np.float32, error: np.float32, square: float) -> np.float32:
    """How far the upper confidence limit of the error lies above it."""
    corrected = error + 0.5
    if corrected >= weight:
        return np.float32(0.67 * (weight - error))
    spread = math.sqrt(square * (corrected * (1 - corrected / weight) + square / 4))
    rate = np.float32((corrected + square / 2 + spread) / np.float32(weight + square))
    return weight * rate - error
