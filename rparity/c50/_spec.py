"""A tree as the core describes it, and the texts of its picture."""

import numpy as np

from rparity._core.errors import ArgumentError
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
    as_singles,
    levels_sent,
)
from rparity.c50._data import Reader
from rparity.c50._kernels import tree as arrays
from rparity.c50._kernels.prediction import IN_PREDICT
from rparity.c50._texts.tree import weight_text
from rparity.c50._voting import DecisionTree


def inputs_of(reader: Reader) -> list[Input]:
    """One for each predictor."""
    return [
        Input(p.label, p.name, p.levels, reading=as_singles if p.levels is None else None)
        for p in reader.schema.predictors
    ]


def tree_spec(classifier: DecisionTree, reader: Reader) -> TreeSpec:
    """Nodes are numbered from 1 in preorder. An empty one predicts as its parent, by its number."""
    tree, inputs = classifier.tree, inputs_of(reader)
    listed, parents = arrays.listed(tree), arrays.parents(tree).tolist()
    positions: dict[int, int] = {}
    nodes: list[Node] = []
    count = 0
    for place in arrays.preorder(listed):
        node, above = listed[place], max(parents[place], 0)
        positions[place], parent = len(nodes), positions[above] if place else None
        is_shown = parent is None or node.weight >= arrays.LEAST_WEIGHT
        count += bool(is_shown)
        source = above if node.weight < arrays.NEGLIGIBLE else place
        share = node.weight if node.weight > arrays.NEGLIGIBLE else 0.0
        votes = tuple(tree.class_weights[source].tolist())
        nodes.append(
            Node(
                number=count if is_shown else nodes[parent or 0].number,
                parent=parent,
                splits=() if node.kind == arrays.LEAF else (_split(tree, node, reader, inputs),),
                fallback=Route.SPREAD,
                weight=node.weight,
                label=node.label,
                part=Part(share, listed[above].weight, votes, listed[source].weight),
            )
        )
    read = tuple(inputs[place] for place in reader.needed(classifier.tested))
    return TreeSpec(nodes, reader.replay, reader.response, read, mixing=_mixing(classifier))


def _mixing(classifier: DecisionTree) -> Mixing:
    tree, costs = classifier.tree, classifier.costs
    with np.errstate(invalid="ignore"):
        priors = tree.class_weights[0] / tree.nodes[0]["weight"]
    return Mixing(
        in_singles=True,
        least_fraction=IN_PREDICT.least_fraction,
        priors=tuple(priors.tolist()),
        favourite=classifier.default,
        costs=None if costs is None else tuple(map(tuple, costs.T.tolist())),
    )


def _split(tree: arrays.Tree, node: arrays.Node, reader: Reader, inputs: list[Input]) -> Split:
    if node.kind == arrays.THRESHOLD:
        soft = (node.low, node.high) if node.high > node.cut else None
        return Cut(inputs[node.predictor], node.cut, True, arrays.BELOW, arrays.ABOVE, soft)
    codes = reader.schema.predictors[node.predictor].codes
    routes = tree.routes[node.routes + np.maximum(codes, 0)]
    children = np.where(routes == arrays.NO_BRANCH, Route.STAY, routes)
    children[codes < 0] = Route.UNPLACED
    return Partition(inputs[node.predictor], tuple(children.tolist()))


def picture(spec: TreeSpec, subtree: int) -> Picture:
    """The part of the tree under the node of that number. Empty leaves are left out."""
    captions: dict[int, Caption] = {}
    for position, node in enumerate(spec.nodes):
        is_empty = position and node.weight < arrays.LEAST_WEIGHT
        if not is_empty and (node.parent in captions or node.number == subtree):
            captions[position] = _caption(spec, position)
    if not captions:
        last = max(node.number for node in spec.nodes)
        raise ArgumentError(f"subtree must be a node from 1 to {last}, not {subtree}.")
    return Picture.of(spec, captions)


def _caption(spec: TreeSpec, position: int) -> Caption:
    node, edge = spec.nodes[position], ""
    if node.parent is not None:
        edge = _edge(spec.nodes[node.parent].splits[0], spec.children[node.parent].index(position))
    if node.splits:
        return Caption(edge, (node.splits[0].input.name,))
    assert node.part
    assert spec.classes is not None
    shares = tuple(votes / (sum(node.part.votes) or 1) for votes in node.part.votes)
    size, levels = f"n = {weight_text(node.weight)}", spec.classes.levels
    lines = levels[node.label], size, f"err = {1 - shares[node.label]:.1%}"
    return Caption(
        edge, lines, title=f"Node {node.number} ({size})", panels=(Bars(levels, shares),)
    )


def _edge(split: Split, child: int) -> str:
    if isinstance(split, Cut):
        return f"{'>' if child == split.high_child else '≤'} {split.value:.7g}"
    levels = levels_sent(split, child)
    return f"= {levels[0]}" if len(levels) == 1 else f"{{{', '.join(levels)}}}"
