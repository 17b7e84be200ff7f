"""A tree as flat arrays, in which the branches of a test lie side by side."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Ints

Singles = NDArray[np.float32]
Rows = NDArray[np.uint32]
Records = NDArray[np.void]
Record = Any  # one element of such an array; kernels read its fields as attributes

# The kinds of node, numbered as in the model's text.
LEAF, EACH_VALUE, THRESHOLD, SETS = range(4)
# A threshold's first branch is for C5.0's "not applicable", which no number from R takes.
BELOW, ABOVE = 1, 2
NO_BRANCH = -1

# These are float64 so that NumPy, like C, compares a float32 with them in double precision.
LEAST_WEIGHT = np.float64(0.05)  # a lighter branch counts as empty
NEGLIGIBLE = np.float64(1e-4)


class Node(NamedTuple):
    """The fields of a node."""

    kind: int
    predictor: int
    first: int  # the node of its first branch
    branches: int
    routes: int  # where the branch of each value is listed in the tree's `routes`
    end: int  # while rows descend: the end of this branch's rows
    label: int  # its class
    weight: float
    error: float
    cut: float  # a threshold, or the last level on the lower side of an ordered test
    low: float  # from `low` to `high` a soft threshold shares a case between its branches
    middle: float
    high: float


NODE = np.dtype(
    [(name, "i8" if kind is int else "f4") for name, kind in Node.__annotations__.items()],
    align=True,
)


class Tree(NamedTuple):
    """The root is node 0."""

    nodes: Records
    class_weights: Singles  # a row for each node
    routes: NDArray[np.int32]


@helper
def branch_of(node: Record, routes: Ints, value: np.float32) -> int:
    """The branch that a value takes; none if it is missing, or in none of the sets."""
    if np.isnan(value):
        return NO_BRANCH
    if node.kind == THRESHOLD:
        return BELOW + (value > node.cut)
    return routes[node.routes + np.int64(value)]


def listed(tree: Tree) -> list[Node]:
    """The nodes as Python's values."""
    return list(map(Node._make, tree.nodes.tolist()))


def children(node: Node) -> range:
    """The nodes of its branches."""
    return range(node.first, node.first + node.branches)


def branch_values(tree: Tree, node: Node, width: int) -> list[list[int]]:
    """The values that take each branch, for a test on a predictor with `width` values."""
    values: list[list[int]] = [[] for _ in range(node.branches)]
    for value, branch in enumerate(tree.routes[node.routes : node.routes + width].tolist()):
        if branch != NO_BRANCH:
            values[branch].append(value)
    return values


def preorder(nodes: list[Node], root: int = 0) -> list[int]:
    """Each node before its branches, and those in their order."""
    order, waiting = [], [root]
    while waiting:
        order.append(waiting.pop())
        waiting.extend(reversed(children(nodes[order[-1]])))
    return order


def compacted(tree: Tree) -> Tree:
    """A copy without the nodes that were cut off, level by level, so parents come first."""
    firsts, branches = tree.nodes["first"], tree.nodes["branches"]
    levels = [np.zeros(1, dtype=np.int64)]
    while (counts := branches[levels[-1]]).any():
        shifts = firsts[levels[-1]] - (counts.cumsum() - counts)
        levels.append(np.repeat(shifts, counts) + np.arange(counts.sum()))
    order = np.concatenate(levels)
    nodes = tree.nodes.take(order)
    nodes["first"] = 1 + nodes["branches"].cumsum() - nodes["branches"]
    return Tree(nodes, tree.class_weights[order], tree.routes)


def parents(tree: Tree) -> Ints:
    """Each node's parent in a compacted tree, with -1 for the root."""
    return np.append(-1, np.repeat(np.arange(len(tree.nodes)), tree.nodes["branches"]))


def tested_predictors(tree: Tree) -> Ints:
    """The predictor of each test in a compacted tree."""
    return tree.nodes["predictor"][tree.nodes["kind"] != LEAF]


def full_leaves(tree: Tree) -> NDArray[np.bool_]:
    """Which nodes count towards the size of a compacted tree."""
    return (tree.nodes["kind"] == LEAF) & (tree.nodes["weight"] >= LEAST_WEIGHT)


def errors_as_leaves(tree: Tree) -> Singles:
    """The weight in each node that is not of its class."""
    return (
        tree.nodes["weight"] - tree.class_weights[np.arange(len(tree.nodes)), tree.nodes["label"]]
    )


def sum_upwards(tree: Tree, values: np.ndarray, tests: Ints) -> None:
    """Make the value of each of these nodes the running sum of its branches' values."""
    sums = list(values)
    spans = zip(tests.tolist(), tree.nodes[["first", "branches"]][tests].tolist(), strict=True)
    for test, (first, branches) in sorted(spans, reverse=True):
        sums[test] = sum(sums[first : first + branches])
    values[:] = sums
