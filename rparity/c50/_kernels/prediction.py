"""Classifying cases with a tree, during the fit and in `predict`.

The two differ because R's `predict` reads the tree back from its text, with fewer digits.
"""

from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.c50._kernels.tree import (
    ABOVE,
    BELOW,
    LEAF,
    NEGLIGIBLE,
    NO_BRANCH,
    THRESHOLD,
    Record,
    Records,
    Singles,
    Tree,
    branch_of,
)
from rparity.c50._training.costs import expected_costs

_ROWS_PER_CALL = 50_000
_STEP = np.dtype([("node", "i8"), ("parent", "i8"), ("fraction", "f4")], align=True)


class Verdicts(NamedTuple):
    """A classifier's answer for each case."""

    labels: Ints
    confidences: Floats
    scores: Floats  # for each class; in `predict` they are the probabilities up to a factor


class _Tolerances(NamedTuple):
    least_fraction: float  # a smaller part of a case stops at a threshold
    padding: float  # of the spans of a soft threshold


_IN_FIT = _Tolerances(0.01, 1e-6)
IN_PREDICT = _Tolerances(1e-6, 1e-10)


def classify(
    tree: Tree, values: Singles, costs: Singles | None, used: Bools | None = None, root: int = 0
) -> Verdicts:
    """Classify as the fit does, and mark in `used` the known values that each case is tested on."""
    scores, _ = _scores(tree, values, used, root, _IN_FIT)
    rows = np.arange(len(scores))
    if costs is None:
        labels = scores.argmax(axis=1)
        return Verdicts(labels, scores[rows, labels], scores)
    expected = expected_costs(scores, costs)
    labels = expected.argmin(axis=1)
    with np.errstate(invalid="ignore"):
        confidences = 1 - expected[rows, labels] / expected.cumsum(axis=1)[:, -1]
    return Verdicts(labels, confidences, scores)


def predict(tree: Tree, values: Singles, costs: Singles | None) -> Verdicts:
    """Classify with a tree from the model's file. The scores lean a little towards the root's."""
    scores, support = _scores(tree, values, None, 0, IN_PREDICT)
    if costs is None:
        labels = winners(scores, tree.nodes[0]["label"])
    else:
        labels = np.where(scores > 0, expected_costs(scores, costs), np.inf).argmin(axis=1)
    with np.errstate(invalid="ignore"):
        priors = tree.class_weights[0] / tree.nodes[0]["weight"]
    smoothed = (support[:, None] * scores + priors) / (support[:, None] + 1)
    return Verdicts(labels, smoothed[np.arange(len(labels)), labels], smoothed)


def winners(merits: np.ndarray, default: int) -> Ints:
    """The class of highest merit in each row; on ties the default, or else the first."""
    labels = merits.argmax(axis=1)
    return np.where(merits[np.arange(len(labels)), labels] > merits[:, default], labels, default)


def _scores(
    tree: Tree, values: Singles, used: Bools | None, root: int, tolerances: _Tolerances
) -> tuple[Floats, Floats]:
    """Each case's share in each class, and the training weight behind it."""
    count = values.shape[1]
    scores, support = np.zeros((count, tree.class_weights.shape[1])), np.zeros(count)
    used = np.zeros((0, 0), dtype=bool) if used is None else used
    waiting = np.empty(len(tree.nodes), dtype=_STEP)
    for start in range(0, count, _ROWS_PER_CALL):
        rows = start, min(count, start + _ROWS_PER_CALL)
        _score_rows(tree, root, values, rows, tolerances, waiting, scores, support, used)
    return scores, support


@lean_kernel
def _score_rows(
    tree: Tree,
    root: int,
    values: Singles,
    rows: tuple[int, int],
    tolerances: _Tolerances,
    waiting: Records,
    scores: Floats,
    support: Floats,
    used: Bools,
) -> None:
    nodes, class_weights, routes = tree
    for row in range(rows[0], rows[1]):
        waiting[0].node, waiting[0].parent, waiting[0].fraction = root, root, 1
        count = 1
        while count:
            count -= 1
            place, fraction = waiting[count].node, waiting[count].fraction
            node = nodes[place]
            if node.kind != LEAF:
                value = values[node.predictor, row]
                if len(used) and not np.isnan(value):
                    used[node.predictor, row] = True
                if np.isnan(value) or branch_of(node, routes, value) != NO_BRANCH:
                    count = _follow(
                        nodes, routes, place, value, fraction, tolerances, waiting, count
                    )
                    continue
            if node.weight < NEGLIGIBLE:
                place = waiting[count].parent
            for label in range(class_weights.shape[1] if nodes[place].weight > 0 else 0):
                scores[row, label] += fraction * class_weights[place, label] / nodes[place].weight
            support[row] += fraction * nodes[place].weight


@helper
def _follow(
    nodes: Records,
    routes: Ints,
    place: int,
    value: np.float32,
    fraction: np.float32,
    tolerances: _Tolerances,
    waiting: Records,
    count: int,
) -> int:
    """Let the branches that a value takes wait, the first on top; returns how many wait now."""
    node = nodes[place]
    if np.isnan(value):
        for child in range(node.first + node.branches - 1, node.first - 1, -1):
            if nodes[child].weight > NEGLIGIBLE:
                part = fraction * nodes[child].weight / node.weight
                count = _push(waiting, count, child, place, part)
    elif node.kind == THRESHOLD:
        share = np.float64(_share_below(node, value, tolerances.padding))
        above, below = np.float32(fraction * (1 - share)), np.float32(fraction * share)
        if above >= tolerances.least_fraction:
            count = _push(waiting, count, node.first + ABOVE, place, above)
        if below >= tolerances.least_fraction:
            count = _push(waiting, count, node.first + BELOW, place, below)
    else:
        count = _push(waiting, count, node.first + branch_of(node, routes, value), place, fraction)
    return count


@helper
def _push(waiting: Records, count: int, node: int, parent: int, fraction: np.float32) -> int:
    step = waiting[count]
    step.node, step.parent, step.fraction = node, parent, fraction
    return count + 1


@helper
def _share_below(node: Record, value: np.float32, padding: float) -> np.float32:
    """1 up to a threshold's low end, a half at its middle, and 0 from its high end."""
    if value <= node.low or value >= node.high:
        return np.float32(value <= node.low)
    if value <= node.middle:
        return np.float32(1 - 0.5 * (value - node.low) / (node.middle - node.low + padding))
    # The fit measures the upper span from the middle, and `predict` from the high end.
    if padding == _IN_FIT.padding:
        return np.float32(0.5 - 0.5 * (value - node.middle) / (node.high - node.middle + padding))
    return np.float32(0.5 * (value - node.high) / (node.middle - node.high + padding))
