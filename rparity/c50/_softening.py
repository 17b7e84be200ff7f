"""Soft thresholds: the span around a cut in which the other branch would do nearly as well."""

import math
from collections.abc import Iterator

import numpy as np

from rparity._runtime.kernel import lean_kernel
from rparity.base._arrays import Floats
from rparity.c50._descent import (
    ARRIVED,
    FINISHED,
    Descent,
    begin,
    divide,
    enter_next_branch,
    weight_of,
)
from rparity.c50._prediction import classify
from rparity.c50._tree import (
    ABOVE,
    BELOW,
    LEAF,
    LEAST_WEIGHT,
    THRESHOLD,
    Record,
    Rows,
    Singles,
    Tree,
    errors_as_leaves,
    sum_upwards,
)


def soften(tree: Tree, descent: Descent, costs: Singles | None) -> None:
    """Give each threshold its ends and its middle, from the root down."""
    _recount_errors(tree, descent)
    for visit in _tests(tree, descent, 1e-30):
        if tree.nodes[visit["node"]]["kind"] == THRESHOLD:
            known = descent.rows[visit["start"] + visit["missing"] : visit["end"]]
            _soften_threshold(tree, tree.nodes[visit["node"]], known, descent, costs)


def _recount_errors(tree: Tree, descent: Descent) -> None:
    """Sum the errors from the leaves up. R loses those under a test with missing values."""
    errors, as_leaves, summed = tree.nodes["error"], errors_as_leaves(tree), []
    for visit in _tests(tree, descent, LEAST_WEIGHT):
        node = tree.nodes[visit["node"]]
        if visit["missing"] and not len(descent.multipliers):
            node["error"], visit["stage"] = 0, FINISHED
        else:
            branches = slice(node["first"], node["first"] + node["branches"])
            is_leaf = tree.nodes["kind"][branches] == LEAF
            errors[branches][is_leaf] = as_leaves[branches][is_leaf]
            summed.append(visit["node"])
    sum_upwards(tree, errors, np.array(summed, dtype=np.int64))


def _tests(tree: Tree, descent: Descent, least_weight: float) -> Iterator[Record]:
    """The visit to each test, with its rows divided, before those to its branches."""
    begin(descent, len(descent.rows), counted=False)
    depth = 0
    while (depth := _next_test(tree, descent, least_weight, depth)) >= 0:
        yield descent.path[depth]


@lean_kernel
def _next_test(tree: Tree, descent: Descent, least_weight: float, depth: int) -> int:
    while depth >= 0:
        visit = descent.path[depth]
        if tree.nodes[visit.node].kind == LEAF or visit.stage == FINISHED:
            depth -= 1
        elif visit.stage == ARRIVED:
            visit.weight = weight_of(descent, visit.start, visit.end)
            divide(visit, tree, descent)
            break
        else:
            depth += 1 if enter_next_branch(tree, descent, depth, least_weight) else -1
    return depth


def _soften_threshold(
    tree: Tree, node: Record, rows: Rows, descent: Descent, costs: Singles | None
) -> None:
    rows = rows[np.argsort(descent.values[node["predictor"], rows], kind="stable")]
    cases, weights = descent.values.take(rows, axis=1), descent.weights[rows].astype(float)
    values = cases[node["predictor"]]
    split = np.searchsorted(values, node["cut"], side="right")
    if not 0 < split < len(rows):
        return
    wrong_below, wrong_above = (
        weights * (classify(tree, cases, costs, root=root).labels != descent.classes[rows])
        for root in (int(node["first"]) + BELOW, int(node["first"]) + ABOVE)
    )
    error, known = float(node["error"]), weights.sum()
    variance = error * (known - error) / (known + 0.001)
    margin = math.sqrt(variance) if variance >= 0 else math.nan
    down, up = slice(split - 1, None, -1), slice(split, None)
    node["low"] = _end(values[down], wrong_below[down], wrong_above[down], margin)
    node["high"] = _end(values[up], wrong_above[up], wrong_below[up], margin)
    node["middle"] = (values[split - 1] + values[split]) / np.float32(2)


def _end(values: Singles, own_errors: Floats, other_errors: Floats, margin: float) -> np.float32:
    """Walking away from the cut, the first value at which the other branch is clearly worse."""
    own, other = own_errors.cumsum(), other_errors.cumsum()
    is_worse = (other > 2 * own + 1) | (other - own > margin)
    return values[np.append(is_worse[:-1] & (values[:-1] != values[1:]), True).argmax()]
