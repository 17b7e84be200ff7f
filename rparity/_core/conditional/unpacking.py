"""A grown tree as a list of nodes."""

import numpy as np

from rparity._core.conditional.grown import GrownTree
from rparity._core.conditional.nodes import Cut, Node, Partition, Split, Tests


def node_list(tree: GrownTree) -> list[Node]:
    """The same tree."""
    nodes = [
        Node(None if np.isnan(tests).all() else Tests(*tests, best))
        for tests, best in zip(tree.tests, tree.best.tolist(), strict=True)
    ]
    for position, node in enumerate(nodes):
        node.children = tree.children(position)
        node.shares = tuple(tree.share[node.children].tolist())
        numbers = range(*tree.first_split[position : position + 2])
        node.splits = tuple(_split(tree, number) for number in numbers)
        for child in node.children:
            nodes[child].parent, nodes[child].depth = position, node.depth + 1
    return nodes


def _split(tree: GrownTree, number: int) -> Split:
    levels, variable = slice(*tree.first_level[number : number + 2]), int(tree.variable[number])
    if levels.start < levels.stop:
        return Partition(variable, tree.child_of_level[levels], tree.present[levels])
    return Cut(variable, float(tree.cut[number]), int(tree.low_child[number]))
