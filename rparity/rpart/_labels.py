"""The words for a split."""

import string
from typing import Any

import numpy as np

from rparity._core.arguments import number, whole_number
from rparity._core.values.abbreviation import abbreviated
from rparity._core.values.format import format_g
from rparity.rpart._components import LEAF
from rparity.rpart._kernels.layout import LEFT, RIGHT, Record
from rparity.rpart._nodes import Tree

_LETTERS = string.ascii_lowercase + string.ascii_uppercase


def label_length(minlength: Any, pretty: Any) -> int:
    """R's `minlength`, unless its older form `pretty` is given."""
    if isinstance(pretty, bool | np.bool_):
        return 4 if pretty else 0
    if pretty is None or pretty is ...:
        return 1 if pretty is None else whole_number("minlength", minlength, 0)
    number("pretty", pretty)
    return 0


def levels_sent(tree: Tree, split: Record, side: int, names: tuple[str, ...]) -> tuple[str, ...]:
    """Those of the `names` of a factor's levels that go to one side."""
    sides = tree.level_sides(split).tolist()
    return tuple(name for name, own in zip(names, sides, strict=True) if own == side)


def side_labels(tree: Tree, digits: int, minlength: int) -> list[tuple[str, str]]:
    """For each node, the conditions of its two branches, without the predictor."""
    labels = [(LEAF, LEAF)] * len(tree)
    short_names: dict[str, tuple[str, ...]] = {}
    for position in tree.inner:
        split = tree.primaries(position)[0]
        _, name, _, levels, _ = tree.predictor_of(split)
        if levels is None:
            cut = format_g(split["cut"], digits)
            low, high = f"< {cut}", f">={cut}"
            labels[position] = (low, high) if split["low_side"] == LEFT else (high, low)
            continue
        if name not in short_names:
            short_names[name] = short_levels(levels, minlength)
        left, right = (levels_sent(tree, split, side, short_names[name]) for side in (LEFT, RIGHT))
        joint = "" if minlength == 1 else ","
        labels[position] = joint.join(left), joint.join(right)
    return labels


def node_labels(tree: Tree, digits: int, minlength: int) -> list[str]:
    """For each node, the condition that leads to it."""
    labels, sides = ["root"] * len(tree), side_labels(tree, digits, minlength)
    for position in tree.inner:
        predictor = tree.predictor_of(tree.primaries(position)[0])
        start = predictor.name if predictor.levels is None else f"{predictor.name}="
        labels[position + 1] = start + sides[position][0]
        labels[tree.nodes["right"][position]] = start + sides[position][1]
    return labels


def short_levels(levels: tuple[str, ...], minlength: int) -> tuple[str, ...]:
    """The levels as letters (1), in full (0), or abbreviated to that length."""
    if minlength == 1:
        return tuple(_LETTERS[min(place, len(_LETTERS) - 1)] for place in range(len(levels)))
    return abbreviated(levels, minlength) if minlength else levels
