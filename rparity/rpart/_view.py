"""An rpart tree in the form that rules and pictures take."""

from rparity._core.trees.view import Branch, Node, TreeView
from rparity.rpart._kernels.records import LEFT, RIGHT, Record
from rparity.rpart._labels import levels_sent
from rparity.rpart._tree import Tree


def bare_view(tree: Tree) -> TreeView:
    """The tree with nothing but its branches."""
    branches: list[Branch | None] = [None] * len(tree)
    for position in tree.inner:
        split = tree.primaries(position)[0]
        branches[position + 1] = _branch(tree, split, LEFT)
        branches[tree.nodes["right"][position]] = _branch(tree, split, RIGHT)
    nodes = zip(tree.numbers.tolist(), tree.nodes["parent"].tolist(), branches, strict=True)
    return TreeView([Node(number, parent if way else None, way) for number, parent, way in nodes])


def _branch(tree: Tree, split: Record, side: int) -> Branch:
    name, label, place, levels, _ = tree.predictor_of(split)
    if levels is not None:
        return Branch(name, label, "in", levels_sent(tree, split, side, levels), "")
    code = label if place is None else f"{label}[, {place + 1}]"
    return Branch(name, code, "<" if split["low_side"] == side else ">=", float(split["cut"]), "")
