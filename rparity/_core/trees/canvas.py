"""A drawing surface measured in points, on which text shrinks and grows with the picture."""

import functools
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse, FancyBboxPatch, Rectangle
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from rparity._core.errors import ArgumentError

FONT_SIZE = 11.0
LINE_HEIGHT = 1.3  # in font sizes
INK = "#222222"

_POINTS_PER_INCH = 72
_MARGIN = 12.0
_LARGEST_INCHES = 60.0
_LONGEST_LINE = 22
_MOST_LINES = 6

Point = tuple[float, float]


class Label(NamedTuple):
    """Lines of text, measured."""

    lines: tuple[str, ...] = ()
    size: float = FONT_SIZE
    bold: bool = False

    @property
    def width(self) -> float:
        """That of the longest line."""
        return self.size * max((_width(line, self.bold) for line in self.lines), default=0)

    @property
    def height(self) -> float:
        """That of all lines."""
        return self.size * LINE_HEIGHT * len(self.lines)


def wrapped(texts: Iterable[str], longest: int = _LONGEST_LINE) -> tuple[str, ...]:
    """The texts as short lines, broken after commas, blanks and the joints of long names."""
    lines: list[str] = []
    for text in texts:
        own = [""]
        for piece in re.findall(rf"(?:[^\s,_.]|\.\d){{1,{longest}}}[\s,_.]*|[\s,_.]+", text):
            if own[-1] and len(own[-1]) + len(piece.rstrip()) > longest:
                own.append("")
            own[-1] += piece.replace("\n", " ")
        shown = own if len(own) <= _MOST_LINES else [*own[: _MOST_LINES - 1], "…"]
        lines += [line.strip() for line in shown]
    return tuple(lines)


def plain(text: str) -> str:
    """Users' text, escaped so that matplotlib does not read it as mathematics."""
    return str(text).replace("$", r"\$")


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (6.4, 4.8)) -> Axes:
    """The given axes, or those of a new figure of that size in inches."""
    if ax is None:
        import matplotlib.pyplot as plt

        return plt.subplots(figsize=size, layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise ArgumentError(f"ax must be matplotlib's Axes, not {type(ax).__name__}.")
    return ax


def add_titles(ax: Axes, main: str | None, sub: str | None = None, cex_main: float = 1.2) -> None:
    """R's `main` above the axes, and `sub` below."""
    if main is not None:
        ax.set_title(plain(main).strip("\n"), fontweight="bold", fontsize=FONT_SIZE * cex_main)
    if sub is not None:
        ax.text(0.5, 0, plain(sub), transform=ax.transAxes, ha="center", va="top")


class Canvas:
    """Axes whose x runs right and y down, both from 0. Later shapes cover earlier ones."""

    def __init__(self, ax: Axes | None, width: float, height: float, margin: float = 0) -> None:
        blank = _MARGIN + margin * width / 2
        extent = width + 2 * blank, height + 2 * blank
        inches_per_point = min(1.15 / _POINTS_PER_INCH, _LARGEST_INCHES / max(extent))
        across, down = (max(2.0, side * inches_per_point) for side in extent)
        self.ax = axes_or_new(ax, (across, down))
        self.ax.set(xlim=(-blank, width + blank), ylim=(height + blank, -blank))
        self.ax.set_aspect("equal")
        self.ax.set_axis_off()
        self._layer = 0

    def line(self, points: Sequence[Point], width: float = 0.9, **style: Any) -> None:
        """A line through the points."""
        xs, ys = zip(*points, strict=True)
        style = {"color": INK} | style
        self.ax.add_line(Line2D(xs, ys, linewidth=width, zorder=self._next(), **style))

    def rectangle(self, corner: Point, width: float, height: float, fill: str = "none") -> None:
        """An outlined rectangle, to the right of and below `corner`."""
        self.ax.add_artist(Rectangle(corner, width, height, **self._outline(fill, 0.6)))

    def box(self, centre: Point, size: Point, fill: str, radius: float, edge: str = INK) -> None:
        """A rectangle with round corners."""
        corner = centre[0] - size[0] / 2, centre[1] - size[1] / 2
        radius = min(radius, *(side / 2 for side in size))
        shape = f"round,pad=0,rounding_size={radius}" if radius else "square,pad=0"
        self.ax.add_artist(FancyBboxPatch(corner, *size, shape, **self._outline(fill, 0.9, edge)))

    def oval(self, centre: Point, size: Point) -> None:
        """A white ellipse."""
        self.ax.add_artist(Ellipse(centre, *size, **self._outline("white", 0.9)))

    def write(self, place: Point, label: Label, align: str = "center", **style: Any) -> None:
        """Text, centred vertically on `place`."""
        if label.lines:
            text = _ScaledText(place, label, ha=align, zorder=self._next(), **style)
            self.ax.add_artist(text).set(clip_on=False, in_layout=False)

    def write_over_lines(
        self,
        centre: Point,
        label: Label,
        ink: str = INK,
        fill: str = "white",
        edge: str = "none",
        radius: float = 2,
    ) -> None:
        """Text on a ground that hides what is beneath."""
        self.box(centre, (label.width + 6, label.height + 1), fill, radius, edge)
        self.write(centre, label, color=ink)

    def _outline(self, fill: str, width: float, edge: str = INK) -> dict[str, Any]:
        return {"facecolor": fill, "edgecolor": edge, "linewidth": width, "zorder": self._next()}

    def _next(self) -> int:
        self._layer += 1
        return self._layer


class _ScaledText(Text):
    """Text whose size is in the canvas's units, whatever the size of the figure."""

    def __init__(self, place: Point, label: Label, **style: Any) -> None:
        font = {"size": label.size, "weight": "bold" if label.bold else "normal", "color": INK}
        layout = {"va": "center", "multialignment": "center", "linespacing": 1.2}
        as_typed = {"parse_math": False, "usetex": False}
        options: dict[str, Any] = {**font, **layout, **as_typed, **style}
        super().__init__(*place, "\n".join(label.lines), **options)
        self._canvas_size = label.size

    def draw(self, renderer: RendererBase) -> None:
        self._rescale()
        super().draw(renderer)

    def get_window_extent(self, *args: Any, **kwargs: Any) -> Any:
        self._rescale()
        return super().get_window_extent(*args, **kwargs)

    def _rescale(self) -> None:
        assert self.axes is not None
        (left, _), (right, _) = self.axes.transData.transform([(0, 0), (1, 0)])
        size = self._canvas_size * (right - left) * _POINTS_PER_INCH / self.axes.figure.dpi
        # Not set_fontsize, which would mark the figure for another redraw.
        self.get_fontproperties().set_size(max(size, 1))


@functools.lru_cache(maxsize=4096)
def _width(line: str, bold: bool) -> float:
    font = FontProperties(size=100, weight="bold" if bold else "normal")
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] / 100
