"""A Weka tree as rules and pictures need it."""

from collections.abc import Sequence

import pandas as pd

from rparity._core.trees.view import Bars, Branch, Node, TreeView
from rparity._core.values.format import format_g, format_number
from rparity.rweka._data import MILLISECONDS, Column
from rparity.rweka._kernels.predict import node_probabilities
from rparity.rweka._kernels.tree import CUT, ONE_LEVEL, TOTAL, Tree
from rparity.rweka._text import leaf_counts, printed_classes


def tree_view(
    tree: Tree, columns: Sequence[Column], classes: tuple[str, ...], *, fills_empty: bool
) -> TreeView:
    """The nodes, numbered depth first as partykit numbers them, with Weka's weights."""
    order, _ = tree.preorder()
    positions = {at: position for position, at in enumerate(order)}
    labels, shares = printed_classes(tree), node_probabilities(tree, fill_empty=False)
    nodes = []
    for number, at in enumerate(order, start=1):
        node, weight = tree.nodes[at], tree.passed[at, TOTAL]
        parent = positions[node["parent"]] if at else None
        branch = _branch(tree, at, columns) if at else None
        if node["width"]:
            nodes.append(Node(number, parent, branch, (columns[node["column"]].name,)))
            continue
        label = classes[labels[at]] if weight or fills_empty else "null"
        title = f"Node {number} (n = {format_g(round(weight, 2), 10)})"
        lines = label, leaf_counts(tree, at, labels[at])
        bars = Bars(classes, tuple(shares[at].tolist()))
        nodes.append(Node(number, parent, branch, lines, title=title, panels=(bars,)))
    return TreeView(nodes)


def _branch(tree: Tree, at: int, columns: Sequence[Column]) -> Branch:
    test = tree.nodes[tree.nodes[at]["parent"]]
    column, branch = columns[test["column"]], at - test["first"]
    if test["kind"] == CUT:
        return _side_of_cut(column, float(test["value"]), is_above=bool(branch))
    levels = column.levels or ()
    level = levels[int(test["value"]) if test["kind"] == ONE_LEVEL else branch]
    if test["kind"] == ONE_LEVEL and branch:
        others = tuple(other for other in levels if other != level)
        return Branch(column.name, column.label, "in", others, f"≠ {level}")
    return Branch(column.name, column.label, "in", (level,), level)


def _side_of_cut(column: Column, threshold: float, *, is_above: bool) -> Branch:
    code, shown = column.label, format_number(threshold)
    if column.kind in MILLISECONDS:
        shown = str(pd.Timestamp(threshold, unit="ms")).removesuffix(" 00:00:00")
        code, threshold = f"as.numeric({code})", threshold / MILLISECONDS[column.kind]
        code = f"floor({code})" if column.kind == "datetime" else code
    if is_above:
        return Branch(column.name, code, ">", threshold, f"> {shown}")
    return Branch(column.name, code, "<=", threshold, f"≤ {shown}")
