"""A tree as a list of nodes in preorder; a node's number is its position plus one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Bools, Floats, Ints

NO_CHILD = -1

Columns = Sequence[np.ndarray] | dict[int, np.ndarray]


class Cut(NamedTuple):
    """A split of numbers or ordered levels."""

    variable: int
    value: float
    low_child: int = 0  # takes the values up to and including the cut

    def children(self, values: Floats) -> Ints:
        """The child for each value."""
        children = ((values > self.value) != self.low_child).astype(np.int64)
        children[np.isnan(values)] = NO_CHILD
        return children


class Partition(NamedTuple):
    """A split of unordered levels."""

    variable: int
    child_of_level: Ints
    present: Bools  # the levels that had weight in the node, which are the ones shown

    def children(self, levels: Ints) -> Ints:
        """The child for each level."""
        return np.append(self.child_of_level, NO_CHILD)[np.nan_to_num(levels, nan=-1).astype(int)]


Split = Cut | Partition


class Tests(NamedTuple):
    """A node's tests, with an entry for each input, and the criterion that R shows for it."""

    statistic: Floats
    p_value: Floats
    criterion: Floats
    best: float  # party's largest criterion, or partykit's smallest p-value


@dataclass
class Node:
    """One node; a leaf has no splits."""

    tests: Tests | None
    splits: tuple[Split, ...] = ()  # the primary one, then its surrogates
    shares: tuple[float, ...] = ()  # of the children, for rows that no split places
    parent: int | None = None
    depth: int = 0
    children: list[int] = field(default_factory=list)


def grow(
    rows: Ints, expand: Callable[[Ints, int], tuple[Node, Ints | None]], label: str
) -> tuple[list[Node], list[tuple[int, Ints]]]:
    """Grow depth first; returns the nodes, and each leaf with its rows.

    `expand(rows, depth)` gives a node and, unless that is a leaf, the child of each row.
    """
    nodes: list[Node] = []
    leaves = []
    waiting: list[tuple[Ints, int | None]] = [(rows, None)]
    with Job(label, len(rows)) as job:
        while waiting:
            rows, parent = waiting.pop()
            node, children = expand(rows, 0 if parent is None else nodes[parent].depth + 1)
            _attach(nodes, node, parent)
            if children is None:
                leaves.append((len(nodes) - 1, rows))
                job.advance(len(rows))
            else:
                last_first = reversed(range(len(node.shares)))
                waiting += [
                    (rows.compress(children == child), len(nodes) - 1) for child in last_first
                ]
    return nodes, leaves


def place(splits: Sequence[Split], columns: Columns, rows: Ints) -> Ints:
    """For each row, the child that the first split able to place it chooses, or NO_CHILD."""
    children = splits[0].children(columns[splits[0].variable][rows])
    for surrogate in splits[1:]:
        unplaced = np.flatnonzero(children == NO_CHILD)
        children[unplaced] = surrogate.children(columns[surrogate.variable][rows[unplaced]])
    return children


def subtree_end(nodes: list[Node], position: int) -> int:
    """The position after the last descendant of a node."""
    while nodes[position].children:
        position = nodes[position].children[-1]
    return position + 1


def pruned(nodes: list[Node], new_leaves: set[int]) -> tuple[list[Node], Ints]:
    """The tree without the descendants of `new_leaves`, and where each old node now lies."""
    kept: list[Node] = []
    moved, position = np.empty(len(nodes), dtype=np.int64), 0
    while position < len(nodes):
        node, is_cut = nodes[position], position in new_leaves
        end = subtree_end(nodes, position) if is_cut else position + 1
        moved[position:end] = len(kept)
        copy = Node(node.tests) if is_cut else replace(node, children=[])
        _attach(kept, copy, None if node.parent is None else int(moved[node.parent]))
        position = end
    return kept, moved


def _attach(nodes: list[Node], node: Node, parent: int | None) -> None:
    if parent is not None:
        node.parent, node.depth = parent, nodes[parent].depth + 1
        nodes[parent].children.append(len(nodes))
    nodes.append(node)
