"""A grown tree as a list of nodes in preorder, which is easier to read and to edit."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rparity._core.conditional.grown import STATISTIC, GrownTree
from rparity._core.values.arrays import Bools, Floats, Ints


class Cut(NamedTuple):
    """A split of numbers or ordered levels."""

    variable: int
    value: float
    low_child: int = 0  # takes the values up to and including the cut


class Partition(NamedTuple):
    """A split of unordered levels."""

    variable: int
    child_of_level: Ints
    present: Bools  # the levels that had weight in the node, which are the ones shown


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


def packed(nodes: Sequence[Node], inputs: int, root_share: float = 1.0) -> GrownTree:
    """The flat arrays of nodes that know their parents."""
    size, share = np.ones(len(nodes), np.int64), np.full(len(nodes), root_share)
    best, tests = np.full(len(nodes), np.nan), np.full((len(nodes), 3, inputs), np.nan)
    for position, node in reversed(list(enumerate(nodes))):
        size[position] += size[node.children].sum()
        share[node.children] = node.shares
        if node.tests is not None:
            tests[position], best[position] = node.tests[:3], node.tests.best
    splits = [split for node in nodes for split in node.splits]
    cuts = [s if isinstance(s, Cut) else Cut(s.variable, math.nan) for s in splits]
    partitions = [split for split in splits if isinstance(split, Partition)]
    levels = [0 if isinstance(split, Cut) else len(split.present) for split in splits]
    return GrownTree(
        size,
        np.cumsum([0, *(len(node.splits) for node in nodes)], dtype=np.int64),
        share,
        best,
        tests,
        np.array([cut.variable for cut in cuts], np.int64),
        np.array([cut.value for cut in cuts], float),
        np.array([cut.low_child for cut in cuts], np.int64),
        np.cumsum([0, *levels], dtype=np.int64),
        np.hstack([[], *(split.child_of_level for split in partitions)]).astype(np.int64),
        np.hstack([[], *(split.present for split in partitions)]).astype(bool),
    )


def unpacked(tree: GrownTree) -> list[Node]:
    """The nodes of flat arrays."""
    splits: list[Split] = []
    for split, variable in enumerate(tree.variable.tolist()):
        levels = slice(*tree.first_level[split : split + 2])
        if levels.start < levels.stop:
            splits.append(Partition(variable, tree.child_of_level[levels], tree.present[levels]))
        else:
            splits.append(Cut(variable, float(tree.cut[split]), int(tree.low_child[split])))
    nodes: list[Node] = []
    parents: dict[int, int] = {}
    is_tested = (~np.isnan(tree.tests[:, STATISTIC])).sum(axis=1) > 0
    for position, (statistic, p_value, criterion) in enumerate(tree.tests):
        tests = Tests(statistic, p_value, criterion, float(tree.best[position]))
        own, children = slice(*tree.first_split[position : position + 2]), tree.children(position)
        shares = tuple(tree.share[children].tolist())
        parents.update(dict.fromkeys(children, position))
        node = Node(tests if is_tested[position] else None, tuple(splits[own]), shares)
        attach(nodes, node, parents.get(position))
    return nodes


def pruned(tree: GrownTree, new_leaves: Iterable[int]) -> tuple[GrownTree, Ints]:
    """The tree without the descendants of `new_leaves`, and the old positions of its nodes."""
    is_kept, is_cut = np.ones(len(tree.size), bool), np.zeros(len(tree.size), bool)
    for leaf in new_leaves:
        is_kept[leaf + 1 : leaf + tree.size[leaf]], is_cut[leaf] = False, True
    kept, before = np.flatnonzero(is_kept), np.append(0, np.cumsum(is_kept))
    split_counts, level_counts = np.diff(tree.first_split), np.diff(tree.first_level)
    splits = np.repeat(is_kept & ~is_cut, split_counts)
    levels = np.repeat(splits, level_counts)
    return GrownTree(
        before[kept + tree.size[kept]] - before[kept],
        np.append(0, np.cumsum((split_counts * ~is_cut)[kept])),
        tree.share[kept],
        tree.best[kept],
        tree.tests[kept],
        tree.variable[splits],
        tree.cut[splits],
        tree.low_child[splits],
        np.append(0, np.cumsum(level_counts[splits])),
        tree.child_of_level[levels],
        tree.present[levels],
    ), kept


def attach(nodes: list[Node], node: Node, parent: int | None) -> None:
    """Append a node as the next child of its parent."""
    if parent is not None:
        node.parent, node.depth = parent, nodes[parent].depth + 1
        nodes[parent].children.append(len(nodes))
    nodes.append(node)
