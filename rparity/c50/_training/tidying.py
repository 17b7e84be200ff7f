"""The finish of a pruned tree: plain sets of values, merged leaves, thresholds from the data."""

from collections.abc import Hashable

import numpy as np

from rparity.c50._kernels.tree import (
    EACH_VALUE,
    LEAF,
    LEAST_WEIGHT,
    NO_BRANCH,
    SETS,
    THRESHOLD,
    Tree,
    compacted,
    parents,
)
from rparity.c50._training.cases import Attribute, Cases


def tidied(tree: Tree, predictors: tuple[Attribute, ...], *, merge_full_leaves: bool) -> Tree:
    """Drop impossible values and merge like leaves.

    With a branch for each value only the empty leaves merge, unless `merge_full_leaves`.
    """
    _drop_impossible_values(tree, predictors)
    kinds = tree.nodes["kind"]
    # From the bottom up, since merging moves a test's branches.
    for test in np.flatnonzero((kinds == SETS) | (kinds == EACH_VALUE))[::-1].tolist():
        predictor = predictors[tree.nodes[test]["predictor"]]
        if predictor.width > 3 and not predictor.is_ordered:
            _merge_leaves(tree, test, predictor.width, merge_full_leaves)
    return compacted(tree)


def snap_thresholds(tree: Tree, cases: Cases) -> None:
    """Move each threshold down to the nearest value in the data."""
    nodes = tree.nodes
    is_threshold = nodes["kind"] == THRESHOLD
    for predictor in np.unique(nodes["predictor"][is_threshold]):
        tests = np.flatnonzero(is_threshold & (nodes["predictor"] == predictor))
        values = np.sort(cases.values[predictor])
        snapped = values[np.searchsorted(values, nodes["cut"][tests], side="right") - 1]
        for field in ("cut", "low", "middle", "high"):
            nodes[field][tests] = snapped


def _drop_impossible_values(tree: Tree, predictors: tuple[Attribute, ...]) -> None:
    nodes, parent_of = tree.nodes, parents(tree).tolist()
    grouped = np.where(nodes["kind"] == SETS, nodes["predictor"], -1).tolist()
    for test in np.flatnonzero(nodes["kind"] == SETS).tolist():
        child = test
        while child and grouped[parent_of[child]] != grouped[test]:
            child = parent_of[child]
        if not child:
            continue
        node, above, predictor = nodes[test], nodes[parent_of[child]], predictors[grouped[test]]
        routes = tree.routes[node["routes"] :][: predictor.width]
        impossible = tree.routes[above["routes"] :][: predictor.width] != child - above["first"]
        last = node["branches"] - 1
        routes[impossible & (predictor.is_ordered | (routes == last))] = NO_BRANCH
        if not predictor.is_ordered and last not in routes:
            node["branches"] = last


def _merge_leaves(tree: Tree, test: int, width: int, merge_full_leaves: bool) -> None:
    node = tree.nodes[test]
    first, routes = node["first"], tree.routes[node["routes"] :][:width]
    branches = tree.nodes[first : first + node["branches"]]
    places: dict[Hashable, int] = {}
    targets = []
    for branch, (kind, label, weight) in enumerate(branches[["kind", "label", "weight"]].tolist()):
        is_apart = node["kind"] == EACH_VALUE and weight >= LEAST_WEIGHT
        merges = kind == LEAF and branch != routes[0] and (merge_full_leaves or not is_apart)
        targets.append(places.setdefault((label, is_apart) if merges else branch, len(places)))
    if len(places) == len(branches):
        return
    class_weights, filled = tree.class_weights[first:], 0
    for branch, target in enumerate(targets):
        if target == filled:
            branches[target], class_weights[target] = branches[branch], class_weights[branch]
            filled += 1
        else:
            class_weights[target] += class_weights[branch]
            leaf = branches[target]
            leaf["weight"] += branches[branch]["weight"]
            leaf["error"] = leaf["weight"] - class_weights[target, leaf["label"]]
    routes[:] = np.append(targets, NO_BRANCH)[routes]
    node["kind"], node["branches"] = SETS, len(places)
