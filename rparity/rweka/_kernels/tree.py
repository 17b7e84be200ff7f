"""The arrays that hold a tree and its data, and Weka's tolerant comparisons."""

import math
from typing import Any, NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper
from rparity._core.runtime.room import with_room
from rparity._core.values.arrays import Floats, Ints

EPSILON = 1e-6
LN2 = math.log(2)
NUMERIC = -1  # in place of a column's number of levels
TOTAL = -1  # the place of the total in a row of class weights

# The kinds of test.
CUT, ONE_LEVEL, EVERY_LEVEL = 0, 1, 2

Record = Any  # one element of a structured array, which a kernel can write to

NODE = np.dtype(
    [
        ("parent", np.int32),
        ("first", np.int32),  # the first child; the others follow it
        ("width", np.int32),  # the number of children
        ("kind", np.int32),
        ("column", np.int32),
        ("value", np.float64),  # the threshold of a CUT, or the level of ONE_LEVEL
        # The rest serve only while the tree is built.
        ("start", np.int64),  # where the node's rows lie in the workspace
        ("stop", np.int64),
        ("visits", np.int32),  # above 1 once the node is part of a raised subtree
        ("marked", np.bool_),
        ("share", np.float64),  # of the rows that lack the parent's value
        ("grown_error", np.float64),  # of the leaves beneath, before any was removed
        ("estimate", np.float64),  # the pessimistic error of the leaves beneath
    ],
    align=True,
)


class Cases(NamedTuple):
    """The rows that Weka is given."""

    values: Floats  # [column, row]: numbers or a factor's codes, with NaN where missing
    levels: Ints  # for each column, its number of levels or NUMERIC
    classes: Ints  # -1 where missing
    class_count: int

    def take(self, rows: Ints) -> "Cases":
        """Some of the rows."""
        return self._replace(values=self.values.take(rows, axis=1), classes=self.classes[rows])


class Tree(NamedTuple):
    """Nodes, of which a child comes after its parent, with their class weights and TOTAL.

    A node's weights are summed twice, by itself and by its parent, and the last bits can differ.
    """

    nodes: np.ndarray
    own: Floats
    passed: Floats

    @classmethod
    def blank(cls, size: int, class_count: int) -> "Tree":
        """Room for `size` nodes."""
        shape = (size, class_count + 1)
        return cls(np.zeros(size, NODE), np.zeros(shape), np.zeros(shape))

    def with_room(self, size: int) -> "Tree":
        """The same tree, with room for at least `size` nodes."""
        return Tree(*(with_room(array, size) for array in self))

    def preorder(self) -> tuple[list[int], list[int]]:
        """The nodes that the root leads to, depth first, and the depth of each."""
        firsts, widths = self.nodes["first"].tolist(), self.nodes["width"].tolist()
        order, depths, waiting = [], [], [(0, 0)]
        while waiting:
            at, depth = waiting.pop()
            order.append(at)
            depths.append(depth)
            if widths[at]:
                children = range(firsts[at], firsts[at] + widths[at])
                waiting += [(child, depth + 1) for child in reversed(children)]
        return order, depths

    def check(self, levels: Ints, class_count: int) -> None:
        """Raise ValueError unless this is a tree for columns with so many levels."""
        nodes, shape = self.nodes, (len(self.nodes), class_count + 1)
        if (
            nodes.dtype != NODE
            or not len(nodes)
            or not self.own.shape == self.passed.shape == shape
        ):
            raise ValueError("the arrays of its tree do not fit together")
        places = np.flatnonzero(nodes["width"])
        tests = nodes[places]
        widths = np.where(tests["kind"] == EVERY_LEVEL, levels[tests["column"]], 2)
        if (
            (tests["kind"] > EVERY_LEVEL).any()
            or min(tests["kind"].min(initial=0), tests["column"].min(initial=0)) < 0
            or (tests["width"] != widths).any()
        ):
            raise ValueError("a test does not fit its column")
        children = np.repeat(tests["first"] - widths.cumsum() + widths, widths) + np.arange(
            widths.sum()
        )
        is_tree = np.array_equal(np.sort(children), np.arange(1, len(nodes)))
        if (
            not is_tree
            or (tests["first"] <= places).any()
            or (nodes["parent"][children] != np.repeat(places, widths)).any()
        ):
            raise ValueError("its nodes are no tree")

    def compacted(self) -> "Tree":
        """Without the nodes that were cut off or never used."""
        kept = np.sort(self.preorder()[0])
        tree = Tree(*(array[kept] for array in self))
        for link in ("parent", "first"):
            tree.nodes[link] = np.searchsorted(kept, tree.nodes[link])
        tree.passed[0] = tree.own[0]
        return tree


def leaders(weights: Floats) -> Ints:
    """For each row of a matrix, the last column that exceeded all that led before it."""
    best, found = np.zeros(len(weights)), np.zeros(len(weights), dtype=np.int32)
    for place, column in enumerate(weights.T):
        leads = column - best > EPSILON
        best[leads], found[leads] = column[leads], place
    return found


@helper
def exceeds(a: float, b: float) -> bool:
    """Whether a > b, by more than rounding."""
    return a - b > EPSILON


@helper
def reaches(a: float, b: float) -> bool:
    """Whether a >= b, but for rounding."""
    return b - a < EPSILON


@helper
def error_of(sums: Floats, at: int) -> float:
    """The weight in a row of `sums` that is not of the leading class."""
    best = 0.0
    for label in range(sums.shape[1] - 1):
        if exceeds(sums[at, label], best):
            best = sums[at, label]
    return sums[at, TOTAL] - best


@helper
def branch_of(node: Record, value: float) -> int:
    """The branch that a known value takes."""
    if node.kind == CUT:
        return int(value > node.value)
    return int(value != node.value) if node.kind == ONE_LEVEL else int(value)


@helper
def descend(nodes: np.ndarray, at: int, values: Floats, row: int) -> int:
    """Follow a row from a node to its leaf, or to the first test whose value it lacks."""
    while nodes[at].width and not np.isnan(values[nodes[at].column, row]):
        at = nodes[at].first + branch_of(nodes[at], values[nodes[at].column, row])
    return at


@helper
def is_last_child(nodes: np.ndarray, at: int) -> bool:
    """Whether no sibling follows."""
    parent = nodes[nodes[at].parent]
    return at == parent.first + parent.width - 1


@helper
def add_children(nodes: np.ndarray, at: int, first: int, width: int) -> None:
    """Make `width` nodes, from `first` on, the fresh children of a node."""
    nodes[at].first, nodes[at].width = first, width
    for child in range(first, first + width):
        nodes[child].parent, nodes[child].width, nodes[child].visits = at, 0, 0
