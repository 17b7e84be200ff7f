"""Class probabilities, for rows that may lack a tested value."""

from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.rweka._kernels.tree import EPSILON, TOTAL, Tree, descend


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


class _Forks(NamedTuple):
    """The nested nodes at which a row lacks the value. The last bits depend on that nesting."""

    sums: Floats  # of the branches that are done
    weights: Floats  # of the row on arrival
    children: Ints  # the branch that is being followed


def probabilities(tree: Tree, by_node: Floats, values: Floats) -> Floats:
    """For each row of the values, the probabilities of its leaf, or a mixture of several."""
    found, size = np.empty((values.shape[1], by_node.shape[1])), len(by_node)
    forks = _Forks(np.empty(by_node.shape), np.empty(size), np.empty(size, np.int64))
    _predict(tree.nodes, shares_of(tree), by_node, values, forks, found)
    return found


@lean_kernel
def _predict(
    nodes: np.ndarray, shares: Floats, by_node: Floats, values: Floats, forks: _Forks, found: Floats
) -> None:
    for row in range(len(found)):
        at, weight, depth = 0, 1.0, 0
        while True:
            at = descend(nodes, at, values, row)
            for label in range(found.shape[1]):
                forks.sums[depth, label] = 0.0 if nodes[at].width else weight * by_node[at, label]
            if nodes[at].width:
                forks.weights[depth] = weight
                at = _next_with_weight(nodes, shares, at, nodes[at].first)
            else:
                at, depth = _back_up(nodes, shares, forks, depth)
            if at < 0:
                break
            forks.children[depth], weight = at, shares[at] * forks.weights[depth]
            depth += 1
        for label in range(found.shape[1]):
            found[row, label] = forks.sums[0, label]


@helper
def _back_up(nodes: np.ndarray, shares: Floats, forks: _Forks, depth: int) -> tuple[int, int]:
    """Hand finished sums upwards, to the first fork with a branch left; -1 if none has."""
    for fork in range(depth - 1, -1, -1):
        for label in range(forks.sums.shape[1]):
            forks.sums[fork, label] += forks.sums[fork + 1, label]
        done = forks.children[fork]
        child = _next_with_weight(nodes, shares, nodes[done].parent, done + 1)
        if child >= 0:
            return child, fork
    return -1, 0


@helper
def _next_with_weight(nodes: np.ndarray, shares: Floats, parent: int, start: int) -> int:
    """The parent's first child from `start` on that is not empty, or -1."""
    for child in range(start, nodes[parent].first + nodes[parent].width):
        if shares[child] > 0:
            return child
    return -1
