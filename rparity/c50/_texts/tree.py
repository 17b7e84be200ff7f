"""A tree as the summary prints it."""

import math
from collections.abc import Iterator

import numpy as np

from rparity.c50._kernels.tree import (
    BELOW,
    EACH_VALUE,
    LEAF,
    LEAST_WEIGHT,
    THRESHOLD,
    Node,
    Tree,
    branch_values,
    children,
    listed,
)
from rparity.c50._training.cases import Attribute, Schema

PAGE_WIDTH = 80
_INDENT = 4


def weight_text(weight: float | np.float32) -> str:
    """A weight to one decimal."""
    return f"{round(float(np.float32(10) * np.float32(weight))) / 10:.8g}"


def length(text: str) -> int:
    """The length in bytes, by which C5.0 breaks its lines."""
    return len(text.encode(errors="replace"))


def short_set(predictor: Attribute, values: list[int] | tuple[int, ...]) -> str | None:
    """One value or an ordered range, as it follows the predictor's name; None for other sets."""
    texts = predictor.values
    if len(values) == 1:
        return f"= {texts[values[0]]}"
    return f"in [{texts[values[0]]}-{texts[values[-1]]}]" if predictor.is_ordered else None


def tree_text(tree: Tree, schema: Schema) -> str:
    """What follows `Decision tree:` and its line break."""
    return "".join(_Printer(tree, schema).pieces())


class _Printer:
    def __init__(self, tree: Tree, schema: Schema) -> None:
        self._tree, self._nodes = tree, listed(tree)
        self._predictors, self._classes = schema.predictors, schema.classes
        self._subtrees = [0]
        self._heights = [0] * len(self._nodes)
        for place, node in reversed(list(enumerate(self._nodes))):
            self._heights[place] = 1 + max((self._heights[c] for c in children(node)), default=0)

    def pieces(self) -> Iterator[str]:
        """The tree, and then the parts that were too deep for the page."""
        for number, root in enumerate(self._subtrees):
            yield f"\nSubTree [S{number}]\n" if number else ""
            yield from self._subtree(root)
            yield "\n"

    def _subtree(self, root: int) -> Iterator[str]:
        # Each entry is a node, the text that leads to it, and the margin of its branches.
        waiting = [(root, "", "")]
        while waiting:
            place, lead, margin = waiting.pop()
            node = self._nodes[place]
            yield lead
            if node.kind == LEAF:
                error = f"/{weight_text(node.error)}" if node.error >= LEAST_WEIGHT else ""
                yield f" {self._classes[node.label]} ({weight_text(node.weight)}{error})"
            elif margin and len(margin) + self._width(node) > PAGE_WIDTH:
                self._subtrees.append(place)
                yield f" [S{len(self._subtrees) - 1}]"
            else:
                waiting += reversed(list(self._branches(node, margin)))

    def _branches(self, node: Node, margin: str) -> Iterator[tuple[int, str, str]]:
        predictor, order = self._predictors[node.predictor], self._printed_order(node)
        sets = branch_values(self._tree, node, predictor.width)
        for child in order:
            values, is_last = sets[child - node.first], child == order[-1]
            if node.kind == THRESHOLD:
                test = _threshold_text(node, child - node.first == BELOW)
            else:
                test = short_set(predictor, values) or self._long_set(
                    node, child, values, margin, is_last
                )
            start = margin[:-_INDENT] + ":..." if margin and child == order[0] else margin
            yield child, f"\n{start}{predictor.shown} {test}:", margin + _cell(is_last)

    def _printed_order(self, node: Node) -> list[int]:
        shown = children(node)[self._nodes[node.first].weight < 0.01 :]
        empty = [c for c in shown if self._nodes[c].kind == LEAF and not self._nodes[c].weight]
        return empty[::-1] + sorted(sorted({*shown} - {*empty}), key=self._heights.__getitem__)

    def _long_set(
        self, node: Node, child: int, values: list[int], margin: str, is_last: bool
    ) -> str:
        predictor, branch = self._predictors[node.predictor], self._nodes[child]
        name_length, texts = length(predictor.shown), predictor.values
        used = first_used = name_length + 5 + len(margin)
        new_line = f"\n{margin}{_cell(is_last and branch.kind == LEAF)}{' ' * (name_length + 1)}"
        pieces = []
        for value in values:
            tail = 1
            if value == values[-1] and branch.kind == LEAF:
                # R leaves room for the numbers of the test, not for those of the leaf.
                tail = 5 + length(self._classes[branch.label]) + _digits(node.weight)
                tail += 1 + _digits(node.error) if node.error >= LEAST_WEIGHT else 0
            breaks = value != values[0] and used + length(texts[value]) + tail + 1 > PAGE_WIDTH
            used = (first_used if breaks else used) + length(texts[value]) + 1
            pieces.append(new_line * breaks + texts[value])
        return f"in {{{','.join(pieces)}}}"

    def _width(self, node: Node) -> int:
        """The room that R reckons for the widest branch of a test."""
        predictor, widths = self._predictors[node.predictor], []
        sets, texts = branch_values(self._tree, node, predictor.width), predictor.values
        for child, values in zip(children(node), sets, strict=True):
            width = max((length(texts[value]) for value in values), default=0)
            width += 1 if node.kind == EACH_VALUE else 6
            if node.kind == THRESHOLD:
                width = 4 if node.low == node.high else 11
            branch = self._nodes[child]
            if branch.kind == LEAF and (child != node.first or branch.weight > 0.01):
                width += length(self._classes[branch.label]) + 6
            widths.append(width)
        return length(predictor.shown) + 4 + max(widths)


def _threshold_text(node: Node, is_below: bool) -> str:
    if node.low == node.high:
        return f"{'<=' if is_below else '>'} {node.cut:.7g}"
    return f"{f'<= {node.low:.7g}' if is_below else f'>= {node.high:.7g}'} ({node.middle:.7g})"


def _cell(is_blank: bool) -> str:
    return "    " if is_blank else ":   "


def _digits(weight: float) -> int:
    return 3 if weight < 10 else int(3 + math.log(weight - 1) / math.log(10))
