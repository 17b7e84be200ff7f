"""A grown conditional inference tree as flat arrays, which is also its saved form."""

from typing import NamedTuple

import numpy as np

from rparity._core.values.arrays import Bools, Floats, Ints

NO_CHILD = -1
# The rows of a node's tests.
STATISTIC, P_VALUE, CRITERION = range(3)


class GrownTree(NamedTuple):
    """Nodes in preorder. A node's number is its position plus one; all integers are 64-bit.

    A node's first child follows it, and each further child follows the subtree of the one before.
    A forest is one such record, in which each root follows the tree before it.
    """

    # For each node:
    size: Ints  # of its subtree; 1 for a leaf
    first_split: Ints  # and one entry more. The primary split comes first, then its surrogates.
    share: Floats  # party's weight while growing; partykit's chance of its parent's unplaced rows
    best: Floats  # party's largest criterion; partykit's smallest p-value
    tests: Floats  # by node, STATISTIC etc. and input; NaN if untested. A forest keeps no input.
    # For each split:
    variable: Ints
    cut: Floats  # of numbers, or of ordered levels counted from 1; NaN for a partition
    low_child: Ints  # takes the values up to and including the cut
    first_level: Ints  # and one entry more. A cut has no levels.
    # For each level of each partition:
    child_of_level: Ints  # or NO_CHILD
    present: Bools  # whether it had weight in the node; only those are shown

    def children(self, node: int) -> list[int]:
        """The positions of a node's children."""
        children, child = [], node + 1
        while child < node + self.size[node]:
            children.append(child)
            child += int(self.size[child])
        return children

    def subtree(self, root: int) -> "GrownTree":
        """The tree that starts at a node."""
        nodes = slice(root, root + self.size[root])
        first_split = self.first_split[root : nodes.stop + 1]
        splits = slice(first_split[0], first_split[-1])
        first_level = self.first_level[splits.start : splits.stop + 1]
        levels = slice(first_level[0], first_level[-1])
        return GrownTree(
            self.size[nodes],
            first_split - splits.start,
            self.share[nodes],
            self.best[nodes],
            self.tests[nodes],
            self.variable[splits],
            self.cut[splits],
            self.low_child[splits],
            first_level - levels.start,
            self.child_of_level[levels],
            self.present[levels],
        )

    def separated(self) -> list["GrownTree"]:
        """The trees of a forest."""
        trees, root = [], 0
        while root < len(self.size):
            trees.append(self.subtree(root))
            root += int(self.size[root])
        return trees

    def primary_splits(self) -> dict[int, list[int]]:
        """The numbers of each input's primary splits; the inputs come as they first appear."""
        splits: dict[int, list[int]] = {}
        numbers = self.first_split[:-1][self.size > 1]
        for variable, number in zip(self.variable[numbers].tolist(), numbers.tolist(), strict=True):
            splits.setdefault(variable, []).append(number)
        return splits

    def levels_of(self, split: int) -> Ints:
        """The child of each level, or nothing for a cut."""
        return self.child_of_level[self.first_level[split] : self.first_level[split + 1]]

    def check(self, levels: list[int]) -> None:
        """Raise ValueError if arrays from a file could lead a kernel astray.

        `levels` has the number of levels of each unordered input, and 0 for any other.
        """
        if not (self._has_its_shapes() and self._has_its_splits(np.array(levels, dtype=np.int64))):
            raise ValueError("the arrays of its tree do not fit together")

    def _has_its_shapes(self) -> bool:
        nodes, splits, levels = len(self.size), len(self.variable), len(self.present)
        shapes = [(nodes,), (nodes + 1,), (nodes,), (nodes,), (nodes, 3, *self.tests.shape[-1:])]
        shapes += [(splits,), (splits,), (splits,), (splits + 1,), (levels,), (levels,)]
        types = [np.int64] * 2 + [float] * 3 + [np.int64, float] + [np.int64] * 3 + [bool]
        found = [(part.shape, part.dtype) for part in self]
        return nodes > 0 and found == list(zip(shapes, types, strict=True))

    def _has_its_splits(self, levels: Ints) -> bool:
        nodes, inner = len(self.size), self.size > 1
        if not (
            ((self.size >= 1) & (self.size <= nodes - np.arange(nodes))).all()
            and (self.first_split[0], self.first_split[-1]) == (0, len(self.variable))
            and np.array_equal(np.sign(np.diff(self.first_split)), inner)
            and ((self.variable >= 0) & (self.variable < len(levels))).all()
            and np.array_equal(self.first_level, np.append(0, levels[self.variable].cumsum()))
            and self.first_level[-1] == len(self.present)
            and np.isin(self.low_child, (0, 1)).all()
            and (self.child_of_level >= NO_CHILD).all()
        ):
            return False
        return all(self._has_its_children(node) for node in np.flatnonzero(inner).tolist())

    def _has_its_children(self, node: int) -> bool:
        children = self.children(node)
        first, last = self.first_level[self.first_split[node : node + 2]]
        named = self.child_of_level[first:last].max(initial=1)
        ends_with_it = children[-1] + self.size[children[-1]] == node + self.size[node]
        return bool(named < len(children) and ends_with_it)
