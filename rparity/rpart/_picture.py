"""A tree with the texts and number formats of rpart.plot."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from rparity._core.arguments import whole_number
from rparity._core.errors import ArgumentError
from rparity._core.trees.view import Branch, TreeView
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_number, format_numbers
from rparity.rpart._colours import fills_and_legend
from rparity.rpart._target import Target
from rparity.rpart._training import Training
from rparity.rpart._tree import Tree
from rparity.rpart._view import bare_view

_WITH_SHARE = 100
_LAST_EXTRA = {"anova": 1, "poisson": 2, "exp": 2, "class": 11}
_WITHOUT_CLASS = (5, 7, 11)


def pictured(
    tree: Tree, training: Training, extra: Any, digits: int
) -> tuple[TreeView, list[tuple[str, str]]]:
    """The view to draw, and its legend."""
    target = training.target
    texts = _node_texts(tree, target, _checked_extra(extra, target), digits)
    fills, legend = fills_and_legend(tree, target)
    conditions = _Conditions(training, digits)
    nodes = [
        replace(node, lines=lines, fill=fill, branch=node.branch and conditions.worded(node.branch))
        for node, lines, fill in zip(bare_view(tree).nodes, texts, fills, strict=True)
    ]
    return TreeView(nodes), legend


def _checked_extra(extra: Any, target: Target) -> int:
    if isinstance(extra, str) and extra.lower() == "auto":
        if target.method == "class":
            return 106 if target.class_count == 2 else 104
        return 101 if target.has_rates else 100
    code, last = whole_number("extra", extra, 0), _LAST_EXTRA[target.method]
    if code >= 2 * _WITH_SHARE or code % _WITH_SHARE > last:
        raise ArgumentError(
            f"extra cannot be {extra} for method {target.method!r}. "
            f"Choose from 0 to {last}, and add 100 for each node's share of the rows."
        )
    return code


def _node_texts(tree: Tree, target: Target, extra: int, digits: int) -> list[tuple[str, ...]]:
    nodes, values, detail = tree.nodes, tree.store.values, extra % _WITH_SHARE
    if target.method == "class":
        names = [target.levels[int(code) - 1] for code in values[:, 0]]
        lines = [] if detail in _WITHOUT_CLASS else [names]
        lines += [_class_details(tree, target, detail, digits)] if detail else []
    else:
        lines = [[short_number(value, digits) for value in values[:, 0]]]
        if detail and target.has_rates:
            totals = [f" / {rows}" if detail == 1 else "" for rows in nodes["rows"]]
            events = [short_number(value, digits) for value in values[:, 1]]
            lines.append(list(map(str.__add__, events, totals)))
        elif detail:
            lines.append([f"n={rows}" for rows in nodes["rows"]])
    if extra >= _WITH_SHARE:
        percent = 100 * nodes["weight"] / nodes["weight"][0]
        shares = [f"{share:.{max(0, digits - 2)}f}%" for share in percent]
        if detail and target.method == "anova":
            shares = list(map("  ".join, zip(lines.pop(), shares, strict=True)))
        lines.append(shares)
    return list(zip(*lines, strict=True))


def _class_details(tree: Tree, target: Target, detail: int, digits: int) -> list[str]:
    values, weights = tree.store.values, tree.nodes["weight"]
    fitted = np.arange(len(tree)), values[:, 0].astype(int) - 1
    counts, shares = values[:, 1:-1], target.probabilities(values)
    if detail == 1:
        return ["  ".join(short_number(count, digits) for count in row) for row in counts]
    if detail <= 3:
        parts = counts[fitted] if detail == 2 else weights - counts[fitted]
        pairs = zip(parts, weights, strict=True)
        return [f"{format_number(part)} / {format_number(whole)}" for part, whole in pairs]
    if detail >= 9:
        shares = shares * (weights / weights[0])[:, None]
    if detail in (4, 5, 9):
        return ["  ".join(f"{p:.{digits}f}".removeprefix("0") for p in row) for row in shares]
    second = shares[:, 1] if target.class_count > 1 else np.zeros(len(tree))
    return [f"{p:.{digits}f}" for p in (shares[fitted] if detail == 8 else second)]


class _Conditions:
    """Words a cut by the kind of its predictor: 0 or 1, whole numbers, or any numbers."""

    def __init__(self, training: Training, digits: int) -> None:
        self._predictors = {predictor.name: predictor for predictor in training.predictors}
        self._variables, self._digits = training.frame.variables, digits
        self._distinct: dict[str, Floats] = {}

    def worded(self, branch: Branch) -> Branch:
        if isinstance(branch.value, tuple):
            return branch._replace(shown="= " + ",".join(branch.value))
        values = self._values_of(branch.variable)
        if np.array_equal(values, [0, 1]):
            return branch._replace(shown="= 0" if branch.operator == "<" else "= 1")
        if (values == np.floor(values)).all():
            cut = float(np.ceil(branch.value))
        else:
            cut = branch.value + 1e-10 * abs(branch.value)  # so that 2.45 shows as 2.5
        return branch._replace(shown=f"{branch.operator} {short_number(cut, self._digits)}")

    def _values_of(self, name: str) -> Floats:
        if name not in self._distinct:
            values = self._predictors[name].values_in(self._variables)
            self._distinct[name] = np.unique(values[~np.isnan(values)])
        return self._distinct[name]


def short_number(value: float, digits: int) -> str:
    """Plain from 0.001 to 9999, and otherwise with an exponent that is a multiple of 3."""
    exponent = 0
    if math.isfinite(value) and abs(value) > 1e-300 and not 0.001 <= abs(value) <= 9999:
        exponent = 3 * (math.floor(math.log10(abs(value))) // 3)
    text = format_numbers([value / 10.0**exponent], digits, scientific=False, missing="NaN")[0]
    return f"{text}e{exponent:+d}" if exponent else text
