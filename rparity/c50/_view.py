"""A tree for the picture, with its nodes numbered from 1 in preorder."""

from dataclasses import replace
from typing import Literal

from rparity._core.errors import ArgumentError
from rparity._core.trees.view import Bars, Branch, Node, TreeView
from rparity.c50._kernels.tree import LEAST_WEIGHT, Tree, children, listed
from rparity.c50._rule_sets.conditions import Condition, branch_conditions
from rparity.c50._texts.tree import weight_text
from rparity.c50._training.cases import Predictor, Schema


def tree_view(tree: Tree, schema: Schema, subtree: int = 1) -> TreeView:
    """The part of the tree under the node of that number. Empty leaves are left out."""
    nodes, number = listed(tree), 0
    viewed: list[Node] = []
    # Each entry is a node, its parent's position if that is in the view, and the way to it.
    waiting: list[tuple[int, int | None, Branch | None]] = [(0, None, None)]
    while waiting:
        place, parent, branch = waiting.pop()
        node, number, position = nodes[place], number + 1, None
        below = [child for child in children(node) if nodes[child].weight >= LEAST_WEIGHT]
        predictor = schema.predictors[node.predictor]
        if parent is not None or number == subtree:
            bare = Node(number, parent, None if parent is None else branch, (predictor.name,))
            position = len(viewed)
            viewed.append(bare if below else _leaf(tree, place, schema, bare))
        conditions = branch_conditions(tree, node, predictor.width) if below else []
        for child in reversed(below):
            waiting.append((child, position, _branch(conditions[child - node.first], predictor)))
    if not viewed:
        raise ArgumentError(f"subtree must be a node from 1 to {number}, not {subtree}.")
    return TreeView(viewed)


def _leaf(tree: Tree, place: int, schema: Schema, bare: Node) -> Node:
    node, class_weights = tree.nodes[place], tree.class_weights[place].astype(float)
    shares = class_weights / (class_weights.sum() or 1)
    size = f"n = {weight_text(node['weight'])}"
    return replace(
        bare,
        lines=(schema.levels[node["label"]], size, f"err = {1 - shares[node['label']]:.1%}"),
        title=f"Node {bare.number} ({size})",
        panels=(Bars(schema.levels, tuple(shares.tolist())),),
    )


def _branch(condition: Condition, predictor: Predictor) -> Branch:
    if condition.values is None:
        shown = f"{'>' if condition.is_above else '≤'} {condition.cut:.7g}"
        operator: Literal[">", "<="] = ">" if condition.is_above else "<="
        return Branch(predictor.name, predictor.label, operator, condition.cut, shown)
    levels = tuple(predictor.values[value] for value in condition.values)
    shown = f"= {levels[0]}" if len(levels) == 1 else f"{{{', '.join(levels)}}}"
    return Branch(predictor.name, predictor.label, "in", levels, shown)
