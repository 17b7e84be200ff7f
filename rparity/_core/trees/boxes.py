"""A tree drawn as rpart.plot draws it: round boxes, with the conditions on the branches."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from rparity._core.trees.canvas import FONT_SIZE, INK, Canvas, Label, Point
from rparity._core.trees.layout import Room, arrange, tallest_by_depth
from rparity._core.trees.spec import Branching
from rparity._core.trees.styles import NO_COLOUR

_PADDING = 9.0
_ROW_GAP = 22.0
_SPACING = 3.0
_SHADOW = 2.5
_LEGEND_LINE = 16.0


class Box(NamedTuple):
    """All that is drawn at one node, from the top down."""

    edge: Label = Label()  # on the branch that leads to it
    above: Label = Label()
    tag: Label = Label()  # on its upper edge, such as its number
    inside: Label = Label()
    under: Label = Label()
    below: Label = Label()  # at the fork
    answers: tuple[Label, ...] = ()  # to the left and right of `above` or `below`
    fill: str = NO_COLOUR
    ink: str | None = None  # by default, whichever shows on the fill
    border: str = INK
    radius: float = 7.0
    drop: float = 0.0  # the wanted length of its branches, as a share of the tree's height

    @property
    def size(self) -> Point:
        """That of the box itself."""
        if not self.inside.lines:
            return 0, 0
        return self.inside.width + 1.4 * _PADDING, self.inside.height + _PADDING + self._tag_room

    @property
    def question_width(self) -> float:
        """That of the condition with its answers."""
        answer = max((label.width + 2 * _PADDING for label in self.answers), default=0)
        return max(self.above.width, self.below.width) + 2 * answer

    @property
    def head(self) -> float:
        """The height of what stands over the box."""
        labels = (self.edge, self.above)
        return (
            sum(label.height + 2 * _SPACING for label in labels if label.lines)
            + self.tag.height / 2
        )

    @property
    def foot(self) -> float:
        """The height of what stands beneath it."""
        return sum(label.height + _SPACING for label in (self.under, self.below) if label.lines)

    @property
    def _tag_room(self) -> float:
        return self.tag.height / 4


class Style(NamedTuple):
    """What holds for the whole picture."""

    fallen_leaves: bool = True
    compress: bool = True  # whether subtrees slide under their neighbours
    shoulder: float = 1.0  # from 0, for branches like a V, to 1, for right angles
    xflip: bool = False
    yflip: bool = False
    margin: float = 0.0  # as a share of the width
    shadow: str = NO_COLOUR
    branches: tuple[str, Any, float] = (INK, "-", 0.9)  # their colour, line type and width
    conditions: tuple[str, str, str, float] = (
        INK,
        "white",
        NO_COLOUR,
        2,
    )  # ink, fill, border, radius
    under_ink: str = INK
    legend: Sequence[tuple[Label, str]] = ()  # each with its colour


def draw_boxes(tree: Branching, boxes: Sequence[Box], style: Style, ax: Axes | None = None) -> Axes:
    """Draw a tree, with a box for each of its nodes."""
    drawing = _Drawing(tree, boxes, style)
    canvas = Canvas(ax, drawing.width, drawing.height, style.margin)
    if style.yflip:
        canvas.ax.invert_yaxis()
    drawing.draw(canvas)
    return canvas.ax


class _Drawing:
    def __init__(self, tree: Branching, boxes: Sequence[Box], style: Style) -> None:
        self._tree, self._boxes, self._style = tree, boxes, style
        is_uniform = not any(box.drop for box in boxes)
        self._bottoms = self._in_rows() if is_uniform else self._by_drops()
        self._arrivals = [
            y - box.size[1] - box.head for y, box in zip(self._bottoms, boxes, strict=True)
        ]
        if style.fallen_leaves:
            lowest = max(self._bottoms[leaf] for leaf in tree.leaves)
            for leaf in tree.leaves:
                self._bottoms[leaf] = lowest
        height = max(y + box.foot for y, box in zip(self._bottoms, boxes, strict=True))
        rooms = [self._room(node) for node in range(len(boxes))]
        layout = arrange(tree, rooms, compress=style.compress and is_uniform).widened(height)
        legend = max((label.width + 2 * _LEGEND_LINE for label, _ in style.legend), default=0)
        self._x = [legend + (layout.width - x if style.xflip else x) for x in layout.x]
        self.width, self.height = (
            layout.width + legend,
            max(height, len(style.legend) * _LEGEND_LINE),
        )

    def draw(self, canvas: Canvas) -> None:
        ink, pattern, width = self._style.branches
        for node, children in enumerate(self._tree.children):
            for child in children:
                canvas.line(self._route(node, child), width, color=ink, linestyle=pattern)
        for node, box in enumerate(self._boxes):
            self._draw_box(canvas, node, box)
            self._draw_conditions(canvas, node, box)
        for line, (label, colour) in enumerate(self._style.legend):
            middle = (line + 0.5) * _LEGEND_LINE
            canvas.box((5, middle), (10, 10), colour, 2)
            canvas.write((_LEGEND_LINE, middle), label, "left")

    def _in_rows(self) -> list[float]:
        """The lower edge of each box. Those of one depth are level."""
        above = tallest_by_depth(self._tree, [box.head + box.size[1] for box in self._boxes])
        below = tallest_by_depth(self._tree, [box.foot for box in self._boxes])
        edges = np.cumsum(np.add(above, [-_ROW_GAP, *below[:-1]]) + _ROW_GAP)
        return edges[self._tree.depths].tolist()

    def _by_drops(self) -> list[float]:
        """The same where each branch has the length that it wants, if its labels leave room."""
        scale, bottoms = 1.2 * max(self._in_rows()), list[float]()
        for box, parent in zip(self._boxes, self._tree.parents, strict=True):
            siblings = (
                [box] if parent is None else [self._boxes[c] for c in self._tree.children[parent]]
            )
            least = max(sibling.head + sibling.size[1] for sibling in siblings)
            if parent is not None:
                upper = self._boxes[parent]
                least = bottoms[parent] + max(least + upper.foot + _ROW_GAP / 2, upper.drop * scale)
            bottoms.append(least)
        return bottoms

    def _room(self, node: int) -> Room:
        box, parent = self._boxes[node], self._tree.parents[node]
        own = max(box.size[0], box.under.width, box.tag.width)
        span = 0.0
        if parent is not None:
            upper = self._boxes[parent]
            span = (upper.question_width if upper.below.lines else upper.size[0]) + 2 * _PADDING
        width = max(box.edge.width, box.question_width)
        if self._style.fallen_leaves and not self._tree.children[node]:
            return Room(width, own, span)
        return Room(max(width, own), None, span)

    def _fork(self, node: int) -> float:
        """The height from which a node's branches start."""
        box, bottom = self._boxes[node], self._bottoms[node]
        if box.below.lines:
            return bottom + box.foot - box.below.height / 2
        return bottom + box.foot + _SPACING if box.under.lines else bottom - box.size[1] / 2

    def _route(self, node: int, child: int) -> list[Point]:
        x, fork, box = self._x[node], self._fork(node), self._boxes[child]
        corner = x + self._style.shoulder * (self._x[child] - x)
        end = self._bottoms[child] - box.size[1] if box.inside.lines else self._fork(child)
        return [
            (x, fork),
            (corner, fork),
            (self._x[child], self._arrivals[child]),
            (self._x[child], end),
        ]

    def _draw_box(self, canvas: Canvas, node: int, box: Box) -> None:
        x, bottom, (_, height) = self._x[node], self._bottoms[node], box.size
        if box.inside.lines:
            centre, fill = (x, bottom - height / 2), "white" if box.fill == NO_COLOUR else box.fill
            if self._style.shadow != NO_COLOUR:
                behind = x + _SHADOW, centre[1] + _SHADOW * (-1 if self._style.yflip else 1)
                canvas.box(behind, box.size, self._style.shadow, box.radius, NO_COLOUR)
            canvas.box(centre, box.size, fill, box.radius, box.border)
            middle = bottom - (_PADDING + box.inside.height) / 2
            canvas.write((x, middle), box.inside, color=box.ink or _ink_on(fill))
        if box.under.lines:
            centre = x, bottom + _SPACING + box.under.height / 2
            canvas.write_over_lines(centre, box.under, self._style.under_ink)
        if box.tag.lines:
            lift = 0 if box.inside.lines else box.tag.height / 2
            _draw_tag(canvas, (x, bottom - height - lift), box.tag)

    def _draw_conditions(self, canvas: Canvas, node: int, box: Box) -> None:
        x, top = self._x[node], self._bottoms[node] - box.size[1] - box.tag.height / 2
        question = top - _SPACING - box.above.height / 2 if box.above.lines else self._fork(node)
        edge = self._arrivals[node] + box.edge.height / 2
        for label, y in ((box.edge, edge), (box.above, question), (box.below, question)):
            if label.lines:
                canvas.write_over_lines((x, y), label, *self._style.conditions)
        half = max(box.above.width, box.below.width) / 2
        for answer, side in zip(
            box.answers, (1, -1) if self._style.xflip else (-1, 1), strict=False
        ):
            _draw_tag(
                canvas, (x + side * (half + answer.width / 2 + 1.2 * _PADDING), question), answer
            )


def _draw_tag(canvas: Canvas, centre: Point, label: Label) -> None:
    canvas.box(centre, (label.width + 0.7 * FONT_SIZE, label.height + 1), "white", 2)
    canvas.write(centre, label, style="italic")


def _ink_on(fill: str) -> str:
    red, green, blue = to_rgb(fill)
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 0.42 else "white"
