"""A tree drawn as party draws it: numbered ovals, labelled edges, and a small plot in each leaf."""

import itertools

from matplotlib.axes import Axes

from rparity._core.trees.canvas import FONT_SIZE, Canvas, Label, Point, add_titles, wrapped
from rparity._core.trees.layout import Room, arrange, row_tops, tallest_by_depth
from rparity._core.trees.leaf_plots import LeafPlot, LeafStyle, leaf_plot
from rparity._core.trees.picture import Caption, Picture

_SMALL = 0.9 * FONT_SIZE
_NUMBER_HEIGHT = 14.0
_EDGE_HEIGHT = 34.0
_PADDING = 10.0
# Edge labels stand this far along the way down, where those of siblings are further apart.
_LABEL_PLACE = 0.55


def draw_panels(
    view: Picture,
    ax: Axes | None = None,
    *,
    simple: bool = False,
    main: str | None = None,
    style: LeafStyle | None = None,
    dropped: bool = True,
) -> Axes:
    """Draw a tree; with `simple`, the leaves are boxes of text, which take less room.

    Leaves that are `dropped` all stand in the bottom row, and others at their own depth.
    """
    simple = simple or not view.nodes[view.leaves[0]].caption.panels
    picture = _Picture(view, simple, style or LeafStyle(), dropped)
    canvas = Canvas(ax, picture.width, picture.height)
    picture.draw(canvas)
    add_titles(canvas.ax, main)
    return canvas.ax


class _Picture:
    def __init__(self, view: Picture, simple: bool, style: LeafStyle, dropped: bool) -> None:
        self._view, self._simple, self._dropped = view, simple, dropped
        leaves = [view.nodes[leaf].caption for leaf in view.leaves]
        by_response = () if simple else zip(*(leaf.panels for leaf in leaves), strict=True)
        self._plots = [leaf_plot(panels, style) for panels in by_response]
        names = view.responses if len(self._plots) > 1 else ()
        self._names = [Label(wrapped([name], 18), _SMALL, bold=True) for name in names]
        self._names += [Label()] * (len(self._plots) - len(names))
        self._texts = [
            self._text(node.caption, not below)
            for node, below in zip(view.nodes, view.children, strict=True)
        ]
        self._edges = [
            Label(wrapped([node.caption.edge], 18) if node.caption.edge else (), _SMALL)
            for node in view.nodes
        ]
        self._sizes = [self._size(node) for node in range(len(view.nodes))]
        in_own_row = [
            size[1] * bool(below or not dropped)
            for size, below in zip(self._sizes, view.children, strict=True)
        ]
        self._rows = tallest_by_depth(view, in_own_row)
        self._rows[-1] = max(self._sizes[leaf][1] for leaf in view.leaves)
        edges = [*tallest_by_depth(view, [edge.height for edge in self._edges])[1:], -_EDGE_HEIGHT]
        heights = [row + edge + _EDGE_HEIGHT for row, edge in zip(self._rows, edges, strict=True)]
        self._tops = [top + _NUMBER_HEIGHT / 2 for top in row_tops(heights, _NUMBER_HEIGHT)]
        self.height = self._tops[-1]
        self._x, self.width = arrange(view, self._rooms()).widened(self.height)

    def draw(self, canvas: Canvas) -> None:
        routes = {child: self._route(child) for child in range(1, len(self._view.nodes))}
        for route in routes.values():
            canvas.line(route)
        for child, (start, end, _) in routes.items():
            across, down = (a + _LABEL_PLACE * (b - a) for a, b in zip(start, end, strict=True))
            canvas.write_over_lines((across, down), self._edges[child])
        for node, children in enumerate(self._view.children):
            if children or self._simple:
                self._draw_numbered(canvas, node)
            else:
                self._draw_plots(canvas, node)

    def _text(self, node: Caption, is_leaf: bool) -> Label:
        if is_leaf and not self._simple:
            return Label(tuple(node.title.replace(" (", "\n(", 1).splitlines()), _SMALL)
        return Label(wrapped(node.lines, 26), _SMALL if is_leaf else FONT_SIZE)

    def _size(self, node: int) -> Point:
        text = self._texts[node]
        if self._view.children[node]:
            return 1.25 * text.width + 2 * _PADDING, 1.25 * text.height + 1.5 * _PADDING
        if self._simple:
            return max(text.width, _PADDING) + _PADDING, text.height + 1.5 * _PADDING
        parts: list[Label | LeafPlot] = [text, *self._names, *self._plots]
        return max(part.width for part in parts), sum(part.height for part in parts)

    def _rooms(self) -> list[Room]:
        apart = [0.0] * len(self._view.nodes)
        for children in self._view.children:
            for left, right in itertools.pairwise(children):
                labels = (self._edges[left].width + self._edges[right].width) / 2
                apart[right] = (labels + _PADDING) / _LABEL_PLACE
        return [
            Room(max(edge.width, width * bool(children)), None if children else width, distance)
            for edge, (width, _), children, distance in zip(
                self._edges, self._sizes, self._view.children, apart, strict=True
            )
        ]

    def _top(self, node: int) -> float:
        is_dropped = self._dropped and not self._view.children[node]
        return self._tops[-2 if is_dropped else self._view.depths[node]]

    def _route(self, child: int) -> list[Point]:
        """From the parent's lower edge to the child's row, then straight down if it is a leaf."""
        parent = self._view.nodes[child].parent or 0
        lift = _NUMBER_HEIGHT / 2 if self._view.children[child] or self._simple else 2
        return [
            (self._x[parent], self._top(parent) + self._sizes[parent][1]),
            (self._x[child], self._tops[self._view.depths[child]] - _NUMBER_HEIGHT / 2),
            (self._x[child], self._top(child) - lift),
        ]

    def _draw_numbered(self, canvas: Canvas, node: int) -> None:
        x, top, size = self._x[node], self._top(node), self._sizes[node]
        if self._view.children[node]:
            canvas.oval((x, top + size[1] / 2), size)
        else:
            canvas.box((x, top + size[1] / 2), size, "#e8e8e8", 2)
        canvas.write((x, top + size[1] / 2 + 2), self._texts[node])
        number = Label((str(self._view.nodes[node].number),), 0.8 * FONT_SIZE)
        canvas.box((x, top), (number.width + 8, _NUMBER_HEIGHT - 1), "white", 1)
        canvas.write((x, top + 0.5), number)

    def _draw_plots(self, canvas: Canvas, leaf: int) -> None:
        x, top, title = self._x[leaf], self._top(leaf), self._texts[leaf]
        canvas.write((x, top + title.height / 2), title)
        top += title.height
        panels = self._view.nodes[leaf].caption.panels
        for name, plot, panel in zip(self._names, self._plots, panels, strict=True):
            canvas.write((x, top + name.height / 2 + 2), name)
            plot.draw(canvas, x, top + name.height, panel)
            top += name.height + plot.height
