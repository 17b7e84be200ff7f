"""The trees as Weka prints them."""

from collections.abc import Sequence

import numpy as np

from rparity._core.formula.predictors import Predictor
from rparity._core.values.arrays import Ints
from rparity.rweka._controls import WekaControl
from rparity.rweka._kernels.tree import CUT, EPSILON, ONE_LEVEL, TOTAL, Tree, leaders
from rparity.rweka._numbers import fixed_form, java_form, weight_form


def printed_classes(tree: Tree) -> Ints:
    """Each leaf's class by its parent's sums; without weight, the parent's class."""
    has_weight = tree.passed[:, TOTAL:] > EPSILON
    return leaders(np.where(has_weight, tree.passed, tree.own[tree.nodes["parent"]])[:, :TOTAL])


def leaf_counts(tree: Tree, at: int, label: int) -> str:
    """A leaf's weight and the part of it that is not of class `label`, as in (48.0/1.0)."""
    weight = tree.passed[at, TOTAL]
    error = weight - tree.passed[at, label]
    return f"({weight_form(weight)}{f'/{weight_form(error)}' if error > EPSILON else ''})"


def j48_text(
    tree: Tree, columns: Sequence[Predictor], classes: Sequence[str], control: WekaControl
) -> str:
    """What R prints for a J48 tree."""
    labels, leaves = printed_classes(tree), np.flatnonzero(tree.nodes["width"] == 0).tolist()
    endings = {at: f": {classes[labels[at]]} {leaf_counts(tree, at, labels[at])}" for at in leaves}
    return (
        f"J48 {'unpruned' if control.U else 'pruned'} tree\n{'-' * 18}\n"
        f"{_outline(tree, columns, endings, '|   ', control.B)}\n\n"
        f"Number of Leaves  : \t{len(leaves)}\n\nSize of the tree : \t{len(tree.nodes)}\n"
    )


def id3_text(tree: Tree, columns: Sequence[Predictor], classes: Sequence[str]) -> str:
    """What Weka prints for an ID3 tree."""
    labels, leaves = printed_classes(tree), np.flatnonzero(tree.nodes["width"] == 0).tolist()
    endings = {at: f": {classes[labels[at]] if tree.own[at, TOTAL] else 'null'}" for at in leaves}
    return f"Id3\n\n{_outline(tree, columns, endings, '|  ', False)}"


def _outline(
    tree: Tree, columns: Sequence[Predictor], endings: dict[int, str], indent: str, unrounded: bool
) -> str:
    """A line for each branch, after an empty one that only a root that is a leaf fills."""
    tests = tree.nodes[["parent", "first", "kind", "column", "value"]].tolist()
    lines = [endings.get(0, "")]
    for at, depth in list(zip(*tree.preorder(), strict=True))[1:]:
        _, first, kind, place, value = tests[tests[at][0]]
        levels = columns[place].levels or ()
        if kind == CUT:
            threshold = java_form(value) if unrounded else fixed_form(value, 6)
            condition = f"{'<=' if at == first else '>'} {threshold}"
        elif kind == ONE_LEVEL:
            condition = f"{'=' if at == first else '!='} {levels[int(value)]}"
        else:
            condition = f"= {levels[at - first]}"
        lines.append(
            f"{indent * (depth - 1)}{columns[place].name} {condition}{endings.get(at, '')}"
        )
    return "\n".join(lines)
