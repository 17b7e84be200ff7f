"""Soft thresholds: the span around a cut in which the other branch would do nearly as well."""

import math
from collections.abc import Iterator

import numpy as np

from rparity._core.values.arrays import Bools
from rparity.c50._kernels.descent import Descent
from rparity.c50._kernels.prediction import classify
from rparity.c50._kernels.tree import (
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

# A branch's node and rows. Until the next is asked for, its missing cases have their share.
_Branches = Iterator[tuple[int, Rows]]


def soften(tree: Tree, descent: Descent, costs: Singles | None) -> None:
    """Give each threshold its ends and its middle, from the root down."""
    _recount_errors(tree, descent)
    path: list[_Branches] = [iter([(0, descent.rows)])]
    for place, rows in _walk(path):
        if (node := tree.nodes[place])["kind"] != LEAF:
            missing, by_branch = _divided(tree, node, rows, descent.values)
            if node["kind"] == THRESHOLD:
                _soften_threshold(tree, node, np.concatenate(by_branch), descent, costs)
            # Unlike growth and pruning, this pass keeps its shares in double precision.
            shares = _weights_of(by_branch, descent.weights).astype(float)
            shares /= _weight(np.concatenate(by_branch), descent.weights) or 1
            path.append(_branches(node, missing, by_branch, shares, shares > 1e-6, descent.weights))


def _recount_errors(tree: Tree, descent: Descent) -> None:
    """Sum the errors from the leaves up. R loses those under a test with missing values."""
    as_leaves, tests, weights = errors_as_leaves(tree), [], descent.weights
    multipliers = descent.multipliers[descent.classes] if len(descent.multipliers) else None
    path: list[_Branches] = [iter([(0, descent.rows)])]
    for place, rows in _walk(path):
        node = tree.nodes[place]
        if node["kind"] == LEAF:
            node["error"] = as_leaves[place]
            continue
        missing, by_branch = _divided(tree, node, rows, descent.values)
        if len(missing) and multipliers is None:
            node["error"] = 0
            continue
        tests.append(place)
        shares = np.array([_weight(own, weights, multipliers) for own in by_branch])
        shares /= _weight(np.concatenate(by_branch), weights, multipliers) or 1
        entered = (
            _weights_of(by_branch, weights) + shares * _weight(missing, weights) >= LEAST_WEIGHT
        )
        path.append(_branches(node, missing, by_branch, shares, entered, weights))
    sum_upwards(tree, tree.nodes["error"], np.array(tests, dtype=np.int64))


def _walk(path: list[_Branches]) -> _Branches:
    """Go depth first through the branches, to which the caller adds those of each test."""
    while path:
        if (branch := next(path[-1], None)) is None:
            path.pop()
        else:
            yield branch


def _divided(tree: Tree, node: Record, rows: Rows, values: Singles) -> tuple[Rows, list[Rows]]:
    """The rows that lack the tested value, and the others by branch."""
    column = values[node["predictor"], rows]
    is_missing = np.isnan(column)
    known, column = rows[~is_missing], column[~is_missing]
    if node["kind"] == THRESHOLD:
        taken = np.where(column > node["cut"], ABOVE, BELOW)
    else:
        taken = tree.routes[node["routes"] + column.astype(np.int64)]
    return rows[is_missing], [known[taken == branch] for branch in range(node["branches"])]


def _branches(
    node: Record,
    missing: Rows,
    by_branch: list[Rows],
    shares: np.ndarray,
    entered: Bools,
    weights: Singles,
) -> _Branches:
    for branch in np.flatnonzero(entered).tolist():
        weights[missing] = weights[missing] * shares[branch]
        yield int(node["first"]) + branch, np.append(missing, by_branch[branch])
        weights[missing] = weights[missing] / shares[branch]


def _weights_of(by_branch: list[Rows], weights: Singles) -> Singles:
    return np.array([_weight(rows, weights) for rows in by_branch])


def _weight(rows: Rows, weights: Singles, multipliers: Singles | None = None) -> np.float32:
    plain = weights[rows] if multipliers is None else weights[rows] / multipliers[rows]
    return np.float32(plain.sum(dtype=float))


def _soften_threshold(
    tree: Tree, node: Record, rows: Rows, descent: Descent, costs: Singles | None
) -> None:
    rows = rows[np.argsort(descent.values[node["predictor"], rows], kind="stable")]
    cases, weights = descent.values.take(rows, axis=1), descent.weights[rows]
    values = cases[node["predictor"]]
    split = np.searchsorted(values, node["cut"], side="right")
    if not 0 < split < len(rows):
        return
    wrong_below, wrong_above = (
        weights * (classify(tree, cases, costs, root=root).labels != descent.classes[rows])
        for root in (int(node["first"]) + BELOW, int(node["first"]) + ABOVE)
    )
    error, known = float(node["error"]), float(_weight(rows, descent.weights))
    variance = error * (known - error) / (known + 0.001)
    margin = math.sqrt(variance) if variance >= 0 else math.nan
    down, up = slice(split - 1, None, -1), slice(split, None)
    node["low"] = _end(values[down], wrong_below[down], wrong_above[down], margin)
    node["high"] = _end(values[up], wrong_above[up], wrong_below[up], margin)
    node["middle"] = (values[split - 1] + values[split]) / np.float32(2)


def _end(values: Singles, own_errors: Singles, other_errors: Singles, margin: float) -> np.float32:
    """Walking away from the cut, the first value at which the other branch is clearly worse."""
    own, other = own_errors.cumsum(), other_errors.cumsum()
    is_worse = (other > 2 * own + 1) | (other - own > np.float64(margin))
    return values[np.append(is_worse[:-1] & (values[:-1] != values[1:]), True).argmax()]
