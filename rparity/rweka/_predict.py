"""Class probabilities, for rows that may lack a tested value."""

import numpy as np

from rparity._runtime.kernel import helper, lean_kernel
from rparity.base._arrays import Bools, Floats, Ints
from rparity.rweka._tree import EPSILON, TOTAL, Tree, branch_of


def is_empty(tree: Tree) -> Bools:
    """For each node, whether no row came to it."""
    return tree.own[:, TOTAL] < EPSILON


def shares_of(tree: Tree) -> Floats:
    """For each node, its part of its parent's weight."""
    parents = tree.own[tree.nodes["parent"], TOTAL]
    shares = np.zeros(len(parents))
    return np.divide(tree.passed[:, TOTAL], parents, out=shares, where=~is_empty(tree))


def _sources(tree: Tree) -> Ints:
    return np.where(is_empty(tree), tree.nodes["parent"], np.arange(len(tree.nodes)))


def leaf_weights(tree: Tree) -> Floats:
    """The class weights by which each node would predict; an empty one has its parent's."""
    return tree.own[_sources(tree), :TOTAL]


def node_probabilities(tree: Tree, *, laplace: bool = False, fill_empty: bool = True) -> Floats:
    """Each node's probabilities as a leaf. An empty one has its parent's, or else zeros."""
    sums = tree.own[_sources(tree)] if fill_empty else tree.own
    weights, totals = sums[:, :TOTAL], sums[:, TOTAL:]
    if laplace:
        return (weights + 1) / (totals + weights.shape[1])
    return np.divide(weights, totals, out=np.zeros(weights.shape), where=totals > 0)


def probabilities(tree: Tree, by_node: Floats, values: Floats) -> Floats:
    """For each row of the values, the probabilities of its leaf, or a mixture of several."""
    found = np.empty((values.shape[1], by_node.shape[1]))
    scratch = np.empty(by_node.shape), np.empty(len(by_node)), np.empty(len(by_node), np.int64)
    _predict(tree.nodes, shares_of(tree), by_node, values, found, *scratch)
    return found


@lean_kernel
def _predict(
    nodes: np.ndarray,
    shares: Floats,
    by_node: Floats,
    values: Floats,
    found: Floats,
    sums: Floats,
    weights: Floats,
    taken: Ints,
) -> None:
    """Each fork at a missing value has a sum of its own, as the last bits depend on the nesting.

    For each open fork, `weights` has the row's weight there and `taken` the current branch.
    """
    for row in range(len(found)):
        at, weight, forks = 0, 1.0, 0
        while True:
            node = nodes[at]
            if node.width and not np.isnan(values[node.column, row]):
                at = node.first + branch_of(node, values[node.column, row])
                continue
            for label in range(found.shape[1]):
                sums[forks, label] = 0.0 if node.width else weight * by_node[at, label]
            if node.width:
                weights[forks], at = (
                    weight,
                    _next_with_weight(nodes, shares, at, node.first),
                )
            else:
                at = -1
            while at < 0 and forks:
                forks -= 1
                for label in range(found.shape[1]):
                    sums[forks, label] += sums[forks + 1, label]
                fork = nodes[taken[forks]].parent
                at = _next_with_weight(nodes, shares, fork, taken[forks] + 1)
            if at < 0:
                break
            taken[forks], weight, forks = at, shares[at] * weights[forks], forks + 1
        for label in range(found.shape[1]):
            found[row, label] = sums[0, label]


@helper
def _next_with_weight(nodes: np.ndarray, shares: Floats, parent: int, start: int) -> int:
    """The parent's first child from `start` on that is not empty, or -1."""
    for child in range(start, nodes[parent].first + nodes[parent].width):
        if shares[child] > 0:
            return child
    return -1
