"""A tree's texts, colours and options, put together as boxes."""

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rparity._core.errors import ArgumentError
from rparity._core.trees.boxes import Box, Style, draw_boxes
from rparity._core.trees.canvas import FONT_SIZE, INK, Label, add_titles, wrapped
from rparity._core.trees.styles import NO_COLOUR, colour
from rparity.rpart._colours import fills_and_legend
from rparity.rpart._fitted import FittedTree
from rparity.rpart._nodes import Tree
from rparity.rpart._picture import UNDER, split_names
from rparity.rpart._plot_options import PlotOptions

_ROUNDING = 7.0
_LINE_WIDTH = 0.9
_LONGEST_IN_A_BOX = 40

# The options of each picture, for `text` to draw the same shape again.
DRAWN: "weakref.WeakKeyDictionary[Axes, dict[str, Any]]" = weakref.WeakKeyDictionary()


def draw_tree(
    model: FittedTree,
    texts: Sequence[str],
    conditions: Sequence[str],
    options: PlotOptions,
    ax: Axes | None,
) -> Axes:
    """Draw a tree with each node's text, and the condition that leads to it."""
    tree, size = model._tree, FONT_SIZE * (options.cex or 1) * options.tweak
    fills, legend = fills_and_legend(tree, options.box_palette, options.pal_thresh)
    if set(given := _by_node("box_col", options.box_col, len(tree))) != {NO_COLOUR}:
        fills, legend = given, []
    inks = [None] * len(tree) if options.col is None else _by_node("col", options.col, len(tree))
    borders = [ink or INK for ink in inks]
    if options.border_col is not None:
        borders = _by_node("border_col", options.border_col, len(tree))
    writer, drops = _Writer(tree, conditions, options, size), _drops(tree, options)
    boxes = [
        writer.box(node, text)._replace(fill=fill, ink=ink, border=border, drop=drop)
        for node, (text, fill, ink, border, drop) in enumerate(
            zip(texts, fills, inks, borders, drops, strict=True)
        )
    ]
    ground = "white" if options.split_box_col == NO_COLOUR else options.split_box_col
    style = Style(
        fallen_leaves=options.fallen_leaves,
        compress=options.compress,
        shoulder=(1 if options.fallen_leaves else 0.2)
        if options.branch is None
        else options.branch,
        xflip=options.xflip,
        yflip=options.yflip,
        margin=options.margin,
        shadow=options.shadow_col,
        branches=(options.branch_col, options.branch_lty, _LINE_WIDTH * options.branch_lwd),
        conditions=(
            options.split_col,
            ground,
            options.split_border_col,
            _ROUNDING * options.split_round,
        ),
        under_ink=options.under_col,
        legend=[(Label((name,), size), fill) for name, fill in legend],
    )
    ax = draw_boxes(model._spec(), boxes, style, ax)
    add_titles(ax, options.main, options.sub, options.cex_main)
    return ax


class _Writer:
    """Puts the texts where the `type` of picture has them."""

    def __init__(
        self, tree: Tree, conditions: Sequence[str], options: PlotOptions, size: float
    ) -> None:
        self._tree, self._conditions, self._options, self._size = tree, conditions, options, size
        self._names = split_names(tree, options.varlen)

    def box(self, node: int, text: str) -> Box:
        tree, options, is_inner = self._tree, self._options, self._tree.is_inner[node]
        if is_inner and options.type == 5:
            text = self._names[tree.predictor_of(tree.primaries(node)[0]).name]
        elif is_inner and options.type in (0, 3):
            text = ""
        inside, _, under = text.partition(UNDER)
        rounding = options.round if is_inner or options.leaf_round is None else options.leaf_round
        box = Box(
            tag=self._tag(node),
            inside=Label(_lines(inside), self._size),
            under=Label(_lines(under), self._size * options.under_cex),
            radius=_ROUNDING * (1 if rounding is None else rounding),
        )
        if options.type >= 3:
            return box._replace(edge=self._condition(node)) if node else box
        if not is_inner:
            return box
        question = self._condition(node + 1 if options.left else tree.nodes["right"][node])
        if question.lines and options.yesno > (node > 0):
            words = (options.yes_text, options.no_text)[:: 1 if options.left else -1]
            box = box._replace(answers=tuple(Label((word,), 0.8 * self._size) for word in words))
        return box._replace(above=question) if options.type == 1 else box._replace(below=question)

    def _tag(self, node: int) -> Label:
        options = self._options
        parts = [str(self._tree.numbers[node])] * options.nn + [f"[{node + 1}]"] * options.ni
        size = FONT_SIZE * options.nn_cex if options.nn_cex else 0.8 * self._size
        return Label((" ".join(parts),) if parts else (), size)

    def _condition(self, node: int) -> Label:
        text, options = self._conditions[node].strip(), self._options
        lines = wrapped(text.splitlines())
        return Label(lines, self._size * options.split_cex, bold=options.split_font in (2, 4))


def _lines(text: str) -> tuple[str, ...]:
    return wrapped(filter(None, text.splitlines()), _LONGEST_IN_A_BOX)


def _by_node(name: str, given: Any, count: int) -> list[Any]:
    """One colour, or several that repeat along the lines of `frame`."""
    items = [given] if np.ndim(given) == 0 else list(given)
    if not items:
        raise ArgumentError(f"{name} must have at least one colour.")
    return [colour(name, items[node % len(items)]) for node in range(count)]


def _drops(tree: Tree, options: PlotOptions) -> list[float]:
    """Unless they are uniform, branches are as long as the risk that their split removes."""
    if options.uniform or not tree.inner:
        return [0.0] * len(tree)
    risks = tree.nodes["risk"]
    gains = (risks - np.roll(risks, -1) - risks[tree.nodes["right"]]) * tree.is_inner
    gains = np.maximum(gains, options.minbranch * gains[tree.is_inner].mean())
    depths = np.zeros(len(tree))
    for node, parent in enumerate(tree.nodes["parent"][1:], start=1):
        depths[node] = depths[parent] + gains[parent]
    return (gains / (depths.max() or 1)).tolist()
