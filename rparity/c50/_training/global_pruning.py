"""Global pruning: cut the tests that save least, until one standard error is spent."""

import math

import numpy as np

from rparity._core.values.arrays import Floats, Ints
from rparity.c50._kernels.prediction import classify
from rparity.c50._kernels.tree import (
    LEAF,
    Singles,
    Tree,
    compacted,
    errors_as_leaves,
    parents,
    sum_upwards,
    tested_predictors,
)
from rparity.c50._training.cases import Cases


def observe_errors(tree: Tree) -> Ints:
    """Give each test the errors of its leaves; returns the number of leaves under each node."""
    nodes, tests = tree.nodes, np.flatnonzero(tree.nodes["kind"] != LEAF)
    counts = (nodes["kind"] == LEAF) & (nodes["weight"] > np.float64(1e-3))
    nodes["error"][counts] = errors_as_leaves(tree)[counts]
    leaves = counts.astype(np.int64)
    sum_upwards(tree, nodes["error"], tests)
    sum_upwards(tree, leaves, tests)
    return leaves


def prune_globally(tree: Tree, leaves: Ints, cases: Cases, weights: Singles) -> Tree:
    """The tree less its weakest links. `leaves` is the result of `observe_errors`."""
    budget = _standard_error(tree, cases, weights)
    errors, as_leaves, parent_of = tree.nodes["error"], errors_as_leaves(tree), parents(tree)
    tests, starts = _postorder(tree)
    standing = np.ones(len(tests), dtype=bool)
    while budget > 0:
        costs = (as_leaves[tests] - errors[tests]).astype(float)
        with np.errstate(all="ignore"):
            ratios = np.where(standing & (costs <= budget), costs / (leaves[tests] - 1), np.nan)
        chosen = _weakest(ratios, starts)
        if not chosen or costs[chosen].sum() > budget:
            break
        budget -= costs[chosen].sum()
        for place in chosen:
            node, lost = tests[place], leaves[tests[place]] - 1
            standing[starts[place] : place + 1] = False
            tree.nodes[node]["kind"], tree.nodes[node]["branches"] = LEAF, 0
            errors[node] = as_leaves[node]
            while (node := parent_of[node]) >= 0:
                errors[node] += np.float32(costs[place])
                leaves[node] -= lost
    return compacted(tree)


def _standard_error(tree: Tree, cases: Cases, weights: Singles) -> float:
    error = float(tree.nodes[0]["error"])
    if cases.has_missing[tested_predictors(tree)].any():
        wrong = classify(tree, cases.values, None).labels != cases.classes
        error = float(np.float32(weights[wrong].sum(dtype=float)))
    return math.sqrt(max(0.0, error * (1 - error / len(cases))))


def _postorder(tree: Tree) -> tuple[Ints, list[int]]:
    """The tests that may be cut, each after those below it, and where those below it begin."""
    is_open = (tree.nodes["kind"] != LEAF) & (tree.nodes["weight"] > np.float64(0.1))
    opens, spans = is_open.tolist(), tree.nodes[["first", "branches"]].tolist()
    tests: list[int] = []
    starts: list[int] = []
    waiting: list[tuple[int, int | None]] = [(0, None)] if opens[0] else []
    while waiting:
        node, start = waiting.pop()
        if start is None:
            first, branches = spans[node]
            waiting.append((node, len(tests)))
            waiting += [(c, None) for c in reversed(range(first, first + branches)) if opens[c]]
        else:
            tests.append(node)
            starts.append(start)
    return np.array(tests, dtype=np.int64), starts


def _weakest(ratios: Floats, starts: list[int]) -> list[int]:
    """The places of the lowest cost per leaf, less those that lie under another."""
    # R remembers the best ratio in single precision, so equal ratios such as 1/3 never tie.
    rounded = ratios.astype(np.float32)
    lowest = float(np.fmin.reduce(rounded, initial=np.float32(1e38)))
    chosen: list[int] = []
    for place in np.flatnonzero(rounded == lowest).tolist():
        if not chosen or ratios[place] < lowest:
            chosen = [place]
        elif ratios[place] == lowest:
            chosen = [*(other for other in chosen if other < starts[place]), place]
    return chosen
