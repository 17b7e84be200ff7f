"""A Weka tree as the core describes it, and the texts of its picture."""

import functools

import pandas as pd

from rparity._core.formula.predictors import Predictor
from rparity._core.trees.picture import Bars, Caption, Picture
from rparity._core.trees.spec import (
    Cut,
    Input,
    Mixing,
    Node,
    Part,
    Partition,
    Route,
    Split,
    TreeSpec,
)
from rparity._core.values.format import format_g, format_number
from rparity.rweka._data import MILLISECONDS, in_milliseconds
from rparity.rweka._kernels.predict import node_probabilities, shares_of
from rparity.rweka._kernels.tree import CUT, EPSILON, ONE_LEVEL, TOTAL, Record, leaders
from rparity.rweka._parts import Parameters
from rparity.rweka._text import leaf_counts, printed_classes


def tree_spec(fitted: Parameters, *, spreads: bool) -> TreeSpec:
    """The nodes, numbered depth first as partykit numbers them. Id3 `spreads` no rows."""
    tree, reader = fitted.tree, fitted.reader
    inputs, (order, _) = [_input(column) for column in reader.columns], tree.preorder()
    positions, shares = {at: position for position, at in enumerate(order)}, shares_of(tree)
    votes = node_probabilities(tree, fill_empty=spreads)
    probabilities = node_probabilities(tree, laplace=fitted.control.A, fill_empty=spreads)
    labels = leaders(votes).tolist()
    nodes = [
        Node(
            number=number,
            parent=positions[tree.nodes[at]["parent"]] if at else None,
            splits=(_split(tree.nodes[at], inputs),) if tree.nodes[at]["width"] else (),
            fallback=Route.SPREAD if spreads else Route.STAY,
            weight=float(tree.passed[at, TOTAL]),
            label=labels[at] if votes[at].any() else -1,
            probabilities=tuple(probabilities[at].tolist()),
            part=Part(float(shares[at]), votes=tuple(votes[at].tolist())) if spreads else None,
        )
        for number, at in enumerate(order, start=1)
    ]
    if spreads:
        return TreeSpec(nodes, reader.replay, reader.response, mixing=Mixing(margin=EPSILON))
    return TreeSpec(nodes, reader.replay, reader.response, needs_complete_rows=True)


def _input(column: Predictor) -> Input:
    is_moment = column.kind in MILLISECONDS
    reading = functools.partial(in_milliseconds, kind=column.kind) if is_moment else None
    return Input(column.label, column.name, column.levels, reading=reading)


def _split(node: Record, inputs: list[Input]) -> Split:
    tested = inputs[node["column"]]
    if node["kind"] == CUT:
        return Cut(tested, float(node["value"]))
    levels = range(len(tested.levels or ()))
    if node["kind"] == ONE_LEVEL:
        return Partition(tested, tuple(int(level != node["value"]) for level in levels))
    return Partition(tested, tuple(levels))


def picture(fitted: Parameters, spec: TreeSpec) -> Picture:
    """The bars have the weights that `print` shows."""
    tree, columns, classes = fitted.tree, fitted.reader.columns, fitted.reader.response.levels
    labels, shares = printed_classes(tree), node_probabilities(tree, fill_empty=False)
    captions = {}
    for position, at in enumerate(tree.preorder()[0]):
        node, above = spec.nodes[position], tree.nodes[tree.nodes[at]["parent"]]
        edge = _edge(above, at - above["first"], columns[above["column"]]) if at else ""
        if node.splits:
            captions[position] = Caption(edge, (node.splits[0].input.name,))
            continue
        label = classes[labels[at]] if node.weight or spec.mixing else "null"
        captions[position] = Caption(
            edge,
            (label, leaf_counts(tree, at, labels[at])),
            title=f"Node {node.number} (n = {format_g(round(node.weight, 2), 10)})",
            panels=(Bars(classes, tuple(shares[at].tolist())),),
        )
    return Picture.of(spec, captions)


def _edge(test: Record, branch: int, column: Predictor) -> str:
    if test["kind"] == CUT:
        shown = format_number(test["value"])
        if column.kind in MILLISECONDS:
            shown = str(pd.Timestamp(test["value"], unit="ms")).removesuffix(" 00:00:00")
        return f"{'>' if branch else '≤'} {shown}"
    if test["kind"] == ONE_LEVEL:
        return "≠ " * int(branch) + (column.levels or ())[int(test["value"])]
    return (column.levels or ())[branch]
