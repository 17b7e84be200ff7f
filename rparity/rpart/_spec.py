"""An rpart tree in the form from which rules, pictures and SQL derive."""

import numpy as np

from rparity._core.formula.replay import Replay
from rparity._core.trees.spec import Cut, Input, Node, Partition, Route, Split, TreeSpec
from rparity.rpart._kernels.layout import LEFT, Record
from rparity.rpart._nodes import Tree

# For no side, left and right.
_CHILD_OF_SIDE = np.array([Route.UNPLACED, 0, 1])
_FALLBACK_OF_SIDE = np.array([Route.STAY, 0, 1])


def tree_spec(tree: Tree, replay: Replay, usesurrogate: int) -> TreeSpec:
    """The tree as `predict` follows it."""
    lacking = _sometimes_unplaced(tree)
    inputs = [
        Input(p.label, p.name, p.levels, p.column, complete=column not in lacking)
        for column, p in enumerate(tree.predictors)
    ]
    fallbacks = _FALLBACK_OF_SIDE[tree.larger_sides() * (usesurrogate == 2)].tolist()
    nodes = []
    for position, (record, value) in enumerate(zip(tree.nodes, tree.fitted.tolist(), strict=True)):
        records = []
        if tree.is_inner[position]:
            records = [tree.primaries(position)[0], *tree.surrogates(position)]
        used = records if usesurrogate else records[:1]
        node = Node(
            number=int(record["number"]),
            parent=int(record["parent"]) if position else None,
            splits=tuple(_split(tree, split, inputs[split["column"]]) for split in used),
            fallback=fallbacks[position],
            weight=float(record["weight"]),
            value=value,
        )
        if tree.classes is not None:
            shares = tuple(tree.all_probabilities[position].tolist())
            node = node._replace(label=int(value) - 1, probabilities=shares)
        nodes.append(node)
    factors = tuple(input for input in inputs if input.levels is not None)
    return TreeSpec(nodes, replay, tree.classes, also_read=factors)


def _split(tree: Tree, split: Record, input: Input) -> Split:
    if tree.predictor_of(split).is_unordered:
        return Partition(input, tuple(_CHILD_OF_SIDE[tree.level_sides(split)].tolist()))
    low = 0 if split["low_side"] == LEFT else 1
    return Cut(input, float(split["cut"]), input.levels is not None, low, 1 - low)


def _sometimes_unplaced(tree: Tree) -> set[int]:
    """The predictors whose splits left some training row to a later one."""
    columns = set()
    for position in tree.inner:
        remaining = tree.nodes["rows"][position]
        for split in (tree.primaries(position)[0], *tree.surrogates(position)):
            remaining -= split["rows"]
            if remaining:
                columns.add(int(split["column"]))
    return columns
