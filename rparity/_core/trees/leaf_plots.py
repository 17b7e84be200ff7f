"""The small plots in the leaves. Those of one response share their axes' ranges."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from rparity._core.arguments import choice, flag, number, refuse_unknown
from rparity._core.errors import ArgumentError
from rparity._core.trees.canvas import FONT_SIZE, INK, Canvas, Label, wrapped
from rparity._core.trees.picture import Bars, BoxPlot, Curve, Panel
from rparity._core.trees.styles import colour
from rparity._core.values.format import format_number

_TICK_FONT = 0.8 * FONT_SIZE
_TICK_LENGTH = 3.0
_FRAME_HEIGHT = 160.0
_DENSITY_POINTS = 512
_TOP_MARGIN = 5.0
_CIRCLES: dict[str, Any] = {"ls": "", "marker": "o", "ms": 2.5, "mew": 0.5, "fillstyle": "none"}


class LeafStyle(NamedTuple):
    """R's `terminal_panel`, `tp_args` and `tnex`."""

    panel: str | None = None
    col: str = INK
    fill: tuple[str, ...] = ()
    scale: tuple[float, float] | None = None  # the range of a numeric response or of the time
    ymax: float | None = None  # of bars or of a density
    height: float = _FRAME_HEIGHT
    id: bool = True  # whether a leaf's title has its number

    def fills(self, *defaults: str) -> list[str]:
        """As many colours as there are defaults."""
        return np.resize(self.fill or defaults, len(defaults)).tolist()


def leaf_style(panel: Any, arguments: Mapping[str, Any] | None, tnex: Any) -> LeafStyle:
    """The user's arguments, checked."""
    if not isinstance(arguments, Mapping | None):
        raise ArgumentError(f"tp_args must be a dict, not {arguments!r}.")
    given = dict(arguments or {})
    refuse_unknown("tp_args", given, ("col", "fill", "xscale", "yscale", "ymax", "id"))
    fills, scale = given.get("fill", ()), given.get("yscale", given.get("xscale", ()))
    ends = [number("A scale", end) for end in np.atleast_1d(scale).tolist()]
    if ends and not (len(ends) == 2 and -np.inf < ends[0] < ends[1] < np.inf):
        raise ArgumentError(f"A scale must be a low and a high number, not {ends}.")
    return LeafStyle(
        None if panel is None else choice("terminal_panel", panel, [*_PLOTS, "node_terminal"]),
        colour("col", given.get("col", INK)),
        tuple(colour("fill", fill) for fill in np.atleast_1d(fills).tolist()),
        (ends[0], ends[1]) if ends else None,
        number("ymax", given["ymax"], 1e-300, 1e300) if "ymax" in given else None,
        _FRAME_HEIGHT * number("tnex", tnex, 0.5, 20) / 2,
        flag("id", given.get("id", True)),
    )


class LeafPlot:
    """A framed plot with a vertical axis. Subclasses set its range and draw inside it."""

    def __init__(
        self, style: LeafStyle, low: float, high: float, frame_width: float, footer: float
    ) -> None:
        self._style, self._frame_height = style, style.height
        self._low, self._high, self._frame_width = low, high, frame_width
        self._ticks = _ticks(low, high, max(2, round(style.height / 20)))
        self._side = max(label.width for _, label in self._ticks) + 2 * _TICK_LENGTH
        # The frame is centred under its branch, so the axis needs room on both sides.
        self.width = frame_width + 2 * self._side - _TICK_LENGTH
        self.height = _TOP_MARGIN + self._frame_height + footer

    def draw(self, canvas: Canvas, centre: float, top: float, panel: Panel) -> None:
        """Draw one leaf's plot."""
        left, top = centre - self._frame_width / 2, top + _TOP_MARGIN
        self._draw_inside(canvas, left, top, panel)
        canvas.rectangle((left, top), self._frame_width, self._frame_height)
        for value, label in self._ticks:
            y = top + self._depth(value)
            canvas.line([(left - _TICK_LENGTH, y), (left, y)], 0.6)
            canvas.write((left - _TICK_LENGTH - 1.5, y), label, "right")

    def _depth(self, value: Any) -> Any:
        """How far below the top of the frame a value lies."""
        return self._frame_height * np.clip((self._high - value) / (self._high - self._low), 0, 1)

    def _draw_footer(self, canvas: Canvas, left: float, top: float, ends: Sequence[float]) -> None:
        """A horizontal axis."""
        bottom = top + self._frame_height
        for value, label in _ticks(ends[0], ends[1], 6 if ends[1] < 1000 else 5):
            x = left + (value - ends[0]) / (ends[1] - ends[0]) * self._frame_width
            canvas.line([(x, bottom), (x, bottom + _TICK_LENGTH)], 0.6)
            canvas.write((x, bottom + _TICK_LENGTH + 1 + label.height / 2), label)

    def _draw_inside(self, canvas: Canvas, left: float, top: float, panel: Any) -> None:
        raise NotImplementedError


class _StackedBar(LeafPlot):
    """Two classes: the first on top, each named at its end of the bar."""

    def __init__(self, classes: Sequence[str], style: LeafStyle) -> None:
        super().__init__(style, 0, 1, 80, 4)
        self._names = [Label(wrapped([name], 14)[:2], _TICK_FONT) for name in classes]
        self.width += 2 * max(0, max(name.height for name in self._names) + 2 - self._side)

    def _draw_inside(self, canvas: Canvas, left: float, top: float, panel: Bars) -> None:
        lower, upper = self._style.fills("#555555", "#e3e3e3")
        border = self._depth(np.nan_to_num(panel.shares[1]))
        first_height = self._frame_height * np.nan_to_num(panel.shares[0])
        canvas.rectangle((left, top), self._frame_width, first_height, upper)
        canvas.rectangle(
            (left, top + border), self._frame_width, self._frame_height - border, lower
        )
        for name, end, inwards in zip(
            self._names, (top, top + self._frame_height), (1, -1), strict=True
        ):
            place = left + self._frame_width + 2 + name.height / 2, end + inwards * name.width / 2
            canvas.write(place, name, rotation=90)


class _Bars(LeafPlot):
    def __init__(self, classes: Sequence[str], style: LeafStyle) -> None:
        self._names = [Label((_shortened(name),), _TICK_FONT) for name in classes]
        longest = max(name.width for name in self._names)
        self._slot = max(14.0, 100 / len(classes))
        self._upright = longest > self._slot - 2
        footer = 6 + (longest if self._upright else self._names[0].height)
        super().__init__(style, 0, style.ymax or 1.1, self._slot * len(classes) + 4, footer)

    def _draw_inside(self, canvas: Canvas, left: float, top: float, panel: Bars) -> None:
        greys = np.linspace(0.33, 0.89, len(self._names))
        fills = self._style.fills(*(to_hex((grey,) * 3) for grey in greys))
        for place, (share, name) in enumerate(zip(panel.shares, self._names, strict=True)):
            x, depth = left + 2 + place * self._slot, self._depth(np.nan_to_num(share))
            fill = fills[place]
            canvas.rectangle((x + 1, top + depth), self._slot - 2, self._frame_height - depth, fill)
            below = (
                top + self._frame_height + 3 + (name.width if self._upright else name.height) / 2
            )
            canvas.write((x + self._slot / 2, below), name, rotation=90 * self._upright)


class _Box(LeafPlot):
    def __init__(self, panels: Sequence[BoxPlot], style: LeafStyle) -> None:
        super().__init__(style, *(style.scale or _widened_range(panels)), 96, 4)

    def _draw_inside(self, canvas: Canvas, left: float, top: float, panel: BoxPlot) -> None:
        values, weights = _observed(panel)
        if not len(values):
            return
        lower, median, upper = _hinges(values, weights)
        inside = (values >= lower - 1.5 * (upper - lower)) & (
            values <= upper + 1.5 * (upper - lower)
        )
        x, half = left + self._frame_width / 2, self._frame_width / 4
        ink, (fill,) = self._style.col, self._style.fills("#dddddd")
        for hinge, end in ((lower, values[inside].min()), (upper, values[inside].max())):
            y = top + self._depth(end)
            canvas.line([(x, top + self._depth(hinge)), (x, y)], 0.7, linestyle="--", color=ink)
            canvas.line([(x - half / 2, y), (x + half / 2, y)], 0.7, color=ink)
        box_top = top + self._depth(upper)
        canvas.rectangle((x - half, box_top), 2 * half, top + self._depth(lower) - box_top, fill)
        canvas.line(
            [(x + side * half, top + self._depth(median)) for side in (-1, 1)], 1.6, color=ink
        )
        depths = np.unique(np.round(self._depth(values[~inside]), 1))
        if len(depths):
            canvas.line([(x, top + depth) for depth in depths], color=ink, **_CIRCLES)


class _Steps(LeafPlot):
    def __init__(self, panels: Sequence[Curve], style: LeafStyle) -> None:
        super().__init__(style, -0.04, 1.04, 140, 18)
        times = np.concatenate([panel.times for panel in panels])
        self._last = float(times[np.isfinite(times)].max(initial=0)) * 1.04 or 1.0
        self._last = style.scale[1] if style.scale and style.scale[1] > 0 else self._last

    def _draw_inside(self, canvas: Canvas, left: float, top: float, panel: Curve) -> None:
        xs = left + np.append(0, panel.times).clip(0, self._last) / self._last * self._frame_width
        ys = top + self._depth(np.append(1, panel.survival))
        canvas.line(
            list(zip(xs, ys, strict=True)), 1.1, drawstyle="steps-post", color=self._style.col
        )
        self._draw_footer(canvas, left, top, (0, self._last))


class _Mean(LeafPlot):
    """A numeric response as one bar."""

    def __init__(self, panels: Sequence[BoxPlot], style: LeafStyle) -> None:
        means = [0, *map(_mean, panels)]
        super().__init__(style, 1.1 * min(means), style.ymax or 1.1 * max(means) or 1, 64, 4)

    def _draw_inside(self, canvas: Canvas, left: float, top: float, panel: BoxPlot) -> None:
        upper, lower = sorted([self._depth(_mean(panel)), self._depth(0)])
        (fill,) = self._style.fills("#bbbbbb")
        canvas.rectangle((left + 8, top + upper), self._frame_width - 16, lower - upper, fill)


class _Density(LeafPlot):
    """A histogram with Sturges' classes, or a normal kernel of Silverman's width."""

    def __init__(self, panels: Sequence[BoxPlot], style: LeafStyle) -> None:
        self._ends, self._is_histogram = (
            style.scale or _widened_range(panels),
            style.panel == "node_hist",
        )
        highest = max(self._outline(panel)[1].max() for panel in panels)
        super().__init__(style, 0, style.ymax or 1.1 * highest or 1, 140, 18)

    def _outline(self, panel: BoxPlot) -> tuple[np.ndarray, np.ndarray]:
        values, weights = _observed(panel)
        if not len(values):
            return np.array(self._ends), np.zeros(2 - self._is_histogram)
        if self._is_histogram:
            count = int(np.ceil(np.log2(len(values)) + 1))
            locator = MaxNLocator(count + 1, steps=[1, 2, 5, 10])
            edges = np.asarray(locator.tick_values(*_widened_range([panel], 1e-9)))
            # Classes are closed on the right, as R's are.
            heights = np.histogram(-values, -edges[::-1], weights=weights, density=True)[0]
            return edges, heights[::-1]
        spread = min(values.std(), np.ptp(np.quantile(values, [0.25, 0.75])) / 1.34) or values.std()
        width = 0.9 * (spread or np.ptp(self._ends) / 50) * len(values) ** -0.2
        masses, edges = np.histogram(values, _DENSITY_POINTS, self._ends, weights=weights)
        grid = (edges[1:] + edges[:-1]) / 2
        kernel = np.exp(-0.5 * ((grid[:, None] - grid) / width) ** 2) / (width * np.sqrt(2 * np.pi))
        return grid, kernel @ masses / weights.sum()

    def _draw_inside(self, canvas: Canvas, left: float, top: float, panel: BoxPlot) -> None:
        places, heights = self._outline(panel)
        xs, ys = (
            np.interp(places, self._ends, (left, left + self._frame_width)),
            self._depth(heights),
        )
        if self._is_histogram:
            (fill,) = self._style.fills("#dddddd")
            for x, width, y in zip(xs[:-1], np.diff(xs), ys, strict=True):
                canvas.rectangle((x, top + y), width, self._frame_height - y, fill)
        else:
            canvas.line(list(zip(xs, top + ys, strict=True)), 1.1, color=self._style.col)
        self._draw_footer(canvas, left, top, self._ends)


# For each of R's names, what it can show and how.
_PLOTS: dict[str, tuple[type, Any]] = {
    "node_barplot": (BoxPlot, _Mean),
    "node_boxplot": (BoxPlot, _Box),
    "node_hist": (BoxPlot, _Density),
    "node_density": (BoxPlot, _Density),
    "node_surv": (Curve, _Steps),
}


def leaf_plot(panels: Sequence[Any], style: LeafStyle) -> LeafPlot:
    """The plot for one response, given that response's panel in every leaf."""
    first = panels[0]
    if isinstance(first, Bars) and style.panel in (None, "node_barplot"):
        return (_StackedBar if len(first.classes) == 2 else _Bars)(first.classes, style)
    kind, plot = _PLOTS[
        style.panel or ("node_surv" if isinstance(first, Curve) else "node_boxplot")
    ]
    if not isinstance(first, kind):
        needed = "censored" if kind is Curve else "numeric"
        raise ArgumentError(f"terminal_panel={style.panel!r} needs a {needed} response.")
    return plot(panels, style)


def _widened_range(panels: Sequence[BoxPlot], share: float = 0.1) -> tuple[float, float]:
    values = np.concatenate([_observed(panel)[0] for panel in panels])
    low, high = (values.min(), values.max()) if len(values) else (0, 0)
    margin = (high - low) * share or abs(high) / 10 or 1
    return low - margin, high + margin


def _mean(panel: BoxPlot) -> float:
    values, weights = _observed(panel)
    return float(np.average(values, weights=weights)) if len(values) else 0.0


def _ticks(low: float, high: float, most: int) -> list[tuple[float, Label]]:
    values = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
    shown = [value for value in values if low <= value <= high] or [low]
    return [(value, Label((format_number(value, 6),), _TICK_FONT)) for value in shown]


def _shortened(name: str) -> str:
    return name if len(name) <= 16 else f"{name[:15]}…"


def _observed(panel: BoxPlot) -> tuple[np.ndarray, np.ndarray]:
    weights = np.ones(len(panel.values)) if panel.weights is None else panel.weights
    counted = np.isfinite(panel.values) & (weights > 0)
    return panel.values[counted], weights[counted]


def _hinges(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Tukey's hinges and median, of the values each repeated as often as its weight says."""
    order = np.argsort(values)
    reached = np.cumsum(np.ceil(weights[order]))
    count = reached[-1]
    hinge = np.floor((count + 3) / 2) / 2
    places = np.array([hinge, (count + 1) / 2, count + 1 - hinge])
    below, above = (order[np.searchsorted(reached, f(places))] for f in (np.floor, np.ceil))
    return (values[below] + values[above]) / 2
