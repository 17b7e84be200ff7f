"""A tree drawn as rpart.plot draws it: round boxes joined by right angles."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from rparity._core.arguments import whole_number
from rparity._core.trees.canvas import FONT_SIZE, INK, Canvas, Label, Point, wrapped
from rparity._core.trees.layout import Room, arrange, row_tops, tallest_by_depth
from rparity._core.trees.picture import Picture, Shown
from rparity._core.trees.view import TreeView, as_picture

_PADDING = 9.0
_ROW_GAP = 20.0
_TAG_SIZE = (26.0, 14.0)
_LEGEND_LINE = 16.0


class _Parts(NamedTuple):
    """The texts of a node. `type` decides which of them are not empty."""

    above: Label
    box: Label
    below: Label

    @property
    def box_size(self) -> Point:
        if not self.box.lines:
            return 0, 0
        return self.box.width + 1.4 * _PADDING, self.box.height + _PADDING


def draw_boxes(
    view: Picture | TreeView,
    ax: Axes | None = None,
    *,
    type: int = 2,
    legend: Sequence[tuple[str, str]] = (),
) -> Axes:
    """Draw a tree. `legend` has pairs of a label and its colour.

    | type | boxes | conditions |
    |---|---|---|
    | 0 | leaves | the left branch's, at the fork |
    | 1 | all nodes | the left branch's, above the box |
    | 2 | all nodes | the left branch's, below the box |
    | 3 | leaves | on both branches |
    | 4 | all nodes | on both branches |
    """
    picture = _Picture(as_picture(view), whole_number("type", type, 0, 4), legend)
    canvas = Canvas(ax, picture.width, picture.height)
    picture.draw(canvas)
    return canvas.ax


class _Picture:
    def __init__(self, view: Picture, type: int, legend: Sequence[tuple[str, str]]) -> None:
        self._view, self._type = view, type
        self._legend = [(Label((name,)), colour) for name, colour in legend]
        self._parts = [self._parts_of(node) for node in range(len(view.nodes))]
        self._above = tallest_by_depth(view, [parts.above.height for parts in self._parts])
        self._below = tallest_by_depth(view, [parts.below.height for parts in self._parts])
        self._boxes = self._box_heights()
        rows = zip(self._above, self._boxes, self._below, strict=True)
        self._tops = row_tops([sum(heights) + 6 for heights in rows], _ROW_GAP)
        rooms = [self._room(node) for node in range(len(view.nodes))]
        layout = arrange(view, rooms).widened(self._tops[-1])
        legend_width = max((label.width + 2 * _LEGEND_LINE for label, _ in self._legend), default=0)
        self._x = [x + legend_width for x in layout.x]
        self.width = layout.width + legend_width
        self.height = max(self._tops[-1], len(self._legend) * _LEGEND_LINE)

    def draw(self, canvas: Canvas) -> None:
        for node, children in enumerate(self._view.children):
            fork = self._fork(node)
            for child in children:
                end = self._centre(child)[1] if self._parts[child].box.lines else self._fork(child)
                canvas.line([(self._x[node], fork), (self._x[child], fork), (self._x[child], end)])
        for node in range(len(self._view.nodes)):
            self._draw_node(canvas, node)
        if self._type <= 2 and self._view.children[0]:
            self._draw_yes_and_no(canvas)
        for line, (label, colour) in enumerate(self._legend):
            middle = (line + 0.5) * _LEGEND_LINE
            canvas.box((5, middle), (10, 10), colour, 2)
            canvas.write((_LEGEND_LINE, middle), label, "left")

    def _parts_of(self, position: int) -> _Parts:
        node, children = self._view.nodes[position], self._view.children[position]
        has_box = not children or self._type in (1, 2, 4)
        box = Label(wrapped(node.caption.lines, 40) if has_box else ())
        if self._type >= 3:
            is_first = node.parent is not None and self._view.children[node.parent][0] == position
            return _Parts(_condition(node, with_variable=is_first), box, Label())
        question = _condition(self._view.nodes[children[0]]) if children else Label()
        return _Parts(question, box, Label()) if self._type == 1 else _Parts(Label(), box, question)

    def _room(self, position: int) -> Room:
        parts, parent = self._parts[position], self._view.nodes[position].parent
        width = max(parts.above.width, parts.below.width)
        if position == 0 and self._type <= 2:
            width += 2 * (_TAG_SIZE[0] + _PADDING)
        if not self._view.children[position]:
            return Room(width, parts.box_size[0], self._span(parent))
        return Room(max(width, parts.box_size[0]), 0, self._span(parent))

    def _span(self, parent: int | None) -> float:
        """The distance between two children at which the corners of their fork still show."""
        if parent is None:
            return 0
        if self._type in (0, 2):
            tags = 2 * (_TAG_SIZE[0] + _PADDING) if parent == 0 else 0
            return self._parts[parent].below.width + tags + 2 * _PADDING
        return self._parts[parent].box_size[0] + 2 * _PADDING

    def _box_heights(self) -> list[float]:
        heights = [parts.box_size[1] for parts in self._parts]
        inner = [
            h if children else 0 for h, children in zip(heights, self._view.children, strict=True)
        ]
        rows = tallest_by_depth(self._view, inner)
        rows[-1] = max(heights[leaf] for leaf in self._view.leaves)
        return rows

    def _centre(self, node: int) -> Point:
        row = self._view.depths[node] if self._view.children[node] else len(self._boxes) - 1
        return self._x[node], self._tops[row] + self._above[row] + 3 + self._boxes[row] / 2

    def _fork(self, node: int) -> float:
        """The height of the line from which a node's children hang."""
        row, middle = self._view.depths[node], self._centre(node)[1]
        if self._type in (0, 2):
            return middle + self._boxes[row] / 2 + 3 + self._below[row] / 2
        return middle + (_ROW_GAP / 2 if self._type == 3 else 0)

    def _above_centre(self, node: int) -> Point:
        row = self._view.depths[node]
        lift = _ROW_GAP / 3 if self._type >= 3 else 0
        return self._x[node], self._tops[row] + self._above[row] / 2 - lift

    def _draw_node(self, canvas: Canvas, node: int) -> None:
        parts, fill = self._parts[node], self._view.nodes[node].caption.fill
        if parts.above.lines:
            canvas.write_over_lines(self._above_centre(node), parts.above)
        if parts.below.lines:
            canvas.write_over_lines((self._x[node], self._fork(node)), parts.below)
        if parts.box.lines:
            canvas.box(self._centre(node), parts.box_size, fill, 7)
            canvas.write(self._centre(node), parts.box, color=_ink_on(fill))

    def _draw_yes_and_no(self, canvas: Canvas) -> None:
        question = self._parts[0].above if self._type == 1 else self._parts[0].below
        height = self._above_centre(0)[1] if self._type == 1 else self._fork(0)
        for word, side in (("yes", -1), ("no", 1)):
            centre = self._x[0] + side * (question.width + _TAG_SIZE[0] + _PADDING) / 2, height
            canvas.box(centre, _TAG_SIZE, "white", 2)
            canvas.write(centre, Label((word,), 0.8 * FONT_SIZE), style="italic")


def _condition(branch: Shown, *, with_variable: bool = True) -> Label:
    if branch.parent is None:
        return Label()
    text = (
        f"{branch.variable} {branch.caption.edge}"
        if with_variable
        else branch.caption.edge.removeprefix("= ")
    )
    if with_variable and len(wrapped([text])) > 1:
        return Label(wrapped([branch.variable, branch.caption.edge]), bold=True)
    return Label(wrapped([text]), bold=True)


def _ink_on(fill: str) -> str:
    red, green, blue = to_rgb(fill)
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 0.42 else "white"
