"""The small plots in the leaves. Those of one response share their axes' ranges."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from rparity._core.trees.canvas import FONT_SIZE, Canvas, Label, wrapped
from rparity._core.trees.picture import Bars, BoxPlot, Curve, Panel
from rparity._core.values.format import format_number

_TICK_FONT = 0.8 * FONT_SIZE
_TICK_LENGTH = 3.0
_FRAME_HEIGHT = 160.0
_TOP_MARGIN = 5.0
_CIRCLES: dict[str, Any] = {"ls": "", "marker": "o", "ms": 2.5, "mew": 0.5, "fillstyle": "none"}


class LeafPlot:
    """A framed plot with a vertical axis. Subclasses set its range and draw inside it."""

    def __init__(self, low: float, high: float, frame_width: float, footer: float) -> None:
        self._low, self._high, self._frame_width = low, high, frame_width
        self._ticks = _ticks(low, high, 8)
        self._side = max(label.width for _, label in self._ticks) + 2 * _TICK_LENGTH
        # The frame is centred under its branch, so the axis needs room on both sides.
        self.width = frame_width + 2 * self._side - _TICK_LENGTH
        self.height = _TOP_MARGIN + _FRAME_HEIGHT + footer

    def draw(self, canvas: Canvas, centre: float, top: float, panel: Panel) -> None:
        """Draw one leaf's plot."""
        left, top = centre - self._frame_width / 2, top + _TOP_MARGIN
        self._draw_inside(canvas, left, top, panel)
        canvas.rectangle((left, top), self._frame_width, _FRAME_HEIGHT)
        for value, label in self._ticks:
            y = top + self._depth(value)
            canvas.line([(left - _TICK_LENGTH, y), (left, y)], 0.6)
            canvas.write((left - _TICK_LENGTH - 1.5, y), label, "right")

    def _depth(self, value: Any) -> Any:
        """How far below the top of the frame a value lies."""
        return _FRAME_HEIGHT * (self._high - value) / (self._high - self._low)

    def _draw_inside(self, canvas: Canvas, left: float, top: float, panel: Any) -> None:
        raise NotImplementedError


class _StackedBar(LeafPlot):
    """Two classes: the first on top, each named at its end of the bar."""

    def __init__(self, classes: Sequence[str]) -> None:
        super().__init__(0, 1, 64, 4)
        self._names = [Label(wrapped([name], 14)[:2], _TICK_FONT) for name in classes]
        self.width += 2 * max(0, max(name.height for name in self._names) + 2 - self._side)

    def _draw_inside(self, canvas: Canvas, left: float, top: float, panel: Bars) -> None:
        border = self._depth(np.nan_to_num(panel.shares[1]))
        first_height = _FRAME_HEIGHT * np.nan_to_num(panel.shares[0])
        canvas.rectangle((left, top), self._frame_width, first_height, "#e3e3e3")
        canvas.rectangle((left, top + border), self._frame_width, _FRAME_HEIGHT - border, "#555555")
        for name, end, inwards in zip(
            self._names, (top, top + _FRAME_HEIGHT), (1, -1), strict=True
        ):
            place = left + self._frame_width + 2 + name.height / 2, end + inwards * name.width / 2
            canvas.write(place, name, rotation=90)


class _Bars(LeafPlot):
    def __init__(self, classes: Sequence[str]) -> None:
        self._names = [Label((_shortened(name),), _TICK_FONT) for name in classes]
        longest = max(name.width for name in self._names)
        self._slot = max(14.0, 100 / len(classes))
        self._upright = longest > self._slot - 2
        footer = 6 + (longest if self._upright else self._names[0].height)
        super().__init__(0, 1.1, self._slot * len(classes) + 4, footer)

    def _draw_inside(self, canvas: Canvas, left: float, top: float, panel: Bars) -> None:
        greys = np.linspace(0.33, 0.89, len(self._names))
        for place, (share, name) in enumerate(zip(panel.shares, self._names, strict=True)):
            x, depth = left + 2 + place * self._slot, self._depth(np.nan_to_num(share))
            fill = to_hex((greys[place],) * 3)
            canvas.rectangle((x + 1, top + depth), self._slot - 2, _FRAME_HEIGHT - depth, fill)
            below = top + _FRAME_HEIGHT + 3 + (name.width if self._upright else name.height) / 2
            canvas.write((x + self._slot / 2, below), name, rotation=90 * self._upright)


class _Box(LeafPlot):
    def __init__(self, panels: Sequence[BoxPlot]) -> None:
        values = np.concatenate([_observed(panel)[0] for panel in panels])
        low, high = (values.min(), values.max()) if len(values) else (0, 0)
        margin = (high - low) / 10 or abs(high) / 10 or 1
        super().__init__(low - margin, high + margin, 76, 4)

    def _draw_inside(self, canvas: Canvas, left: float, top: float, panel: BoxPlot) -> None:
        values, weights = _observed(panel)
        if not len(values):
            return
        lower, median, upper = _hinges(values, weights)
        inside = (values >= lower - 1.5 * (upper - lower)) & (
            values <= upper + 1.5 * (upper - lower)
        )
        x, half = left + self._frame_width / 2, self._frame_width / 4
        for hinge, end in ((lower, values[inside].min()), (upper, values[inside].max())):
            y = top + self._depth(end)
            canvas.line([(x, top + self._depth(hinge)), (x, y)], 0.7, linestyle="--")
            canvas.line([(x - half / 2, y), (x + half / 2, y)], 0.7)
        box_top = top + self._depth(upper)
        canvas.rectangle(
            (x - half, box_top), 2 * half, top + self._depth(lower) - box_top, "#dddddd"
        )
        canvas.line([(x + side * half, top + self._depth(median)) for side in (-1, 1)], 1.6)
        depths = np.unique(np.round(self._depth(values[~inside]), 1))
        if len(depths):
            canvas.line([(x, top + depth) for depth in depths], **_CIRCLES)


class _Steps(LeafPlot):
    def __init__(self, panels: Sequence[Curve]) -> None:
        super().__init__(-0.04, 1.04, 140, 18)
        times = np.concatenate([panel.times for panel in panels])
        self._last = float(times[np.isfinite(times)].max(initial=0)) * 1.04 or 1.0

    def _draw_inside(self, canvas: Canvas, left: float, top: float, panel: Curve) -> None:
        xs = left + np.append(0, panel.times).clip(0, self._last) / self._last * self._frame_width
        ys = top + self._depth(np.append(1, panel.survival))
        canvas.line(list(zip(xs, ys, strict=True)), 1.1, drawstyle="steps-post")
        bottom = top + _FRAME_HEIGHT
        for time, label in _ticks(0, self._last, 5):
            x = left + time / self._last * self._frame_width
            canvas.line([(x, bottom), (x, bottom + _TICK_LENGTH)], 0.6)
            canvas.write((x, bottom + _TICK_LENGTH + 1 + label.height / 2), label)


def leaf_plot(panels: Sequence[Any]) -> LeafPlot:
    """The plot for one response, given that response's panel in every leaf."""
    first = panels[0]
    if isinstance(first, Bars):
        return (_StackedBar if len(first.classes) == 2 else _Bars)(first.classes)
    return _Box(panels) if isinstance(first, BoxPlot) else _Steps(panels)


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
