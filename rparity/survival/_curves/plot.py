"""A picture of survival curves, with their limits, censoring marks and numbers at risk."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like

from rparity._core.arguments import choice, flag, number, whole_number
from rparity._core.errors import ArgumentError
from rparity._core.survival.curve import Curve, confidence_limit
from rparity._core.survival.quantiles import finite_numbers
from rparity._core.trees.canvas import add_titles, axes_or_new, plain
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_number
from rparity._core.values.frames import row_name
from rparity.survival._curves.summary import at_times

_R_PALETTE = ("black", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
_R_LINES = {1: "-", 2: "--", 3: ":", 4: "-.", 5: (0, (7, 3)), 6: (0, (2, 2, 6, 2))}
_R_LINE_NAMES = ("solid", "dashed", "dotted", "dotdash", "longdash", "twodash")
_MOST_NAMED = 20
_LINE_POINTS = 14
_TABLE_TOP = -50  # points below the axes, which clears the label of the time axis

Style = dict[str, Any]


class _Scale(NamedTuple):
    label: str
    of_survival: Callable[[Floats], Floats]
    top: float | None = None


_SCALES = {
    "S": _Scale("Survival", lambda s: s, 1),
    "log": _Scale("Survival", lambda s: s),
    "pct": _Scale("Survival (%)", lambda s: 100 * s, 100),
    "event": _Scale("Cumulative events", lambda s: 1 - s),
    "cumhaz": _Scale("Cumulative hazard", lambda s: -np.log(s)),
    "cloglog": _Scale("log(-log(survival))", lambda s: np.log(-np.log(s))),
}
_ALIASES = {"identity": "S", "surv": "S", "F": "event"}


def styles_of(count: int, col: Any, lty: Any, lwd: float) -> list[Style]:
    """For each curve, matplotlib's arguments; as in R, a short list is recycled."""
    colours = [None] if col is None else [_colour(one) for one in _listed("col", col)]
    lines = [_line(one) for one in _listed("lty", lty)]
    pairs = zip(range(count), itertools.cycle(colours), itertools.cycle(lines))
    return [{"color": colour, "linestyle": line, "linewidth": lwd} for _, colour, line in pairs]


def _listed(name: str, value: Any) -> list[Any]:
    if not (values := list(value) if pd.api.types.is_list_like(value) else [value]):
        raise ArgumentError(f"{name} is empty.")
    return values


def _colour(value: Any) -> Any:
    if isinstance(value, int | np.integer):
        return _R_PALETTE[(value - 1) % len(_R_PALETTE)]
    if not is_color_like(value):
        raise ArgumentError(f"col has {value!r}, which is no colour.")
    return value


def _line(value: Any) -> Any:
    if not isinstance(value, str):
        return _R_LINES[whole_number("lty", value, 1, len(_R_LINES))]
    if value in _R_LINES.values():
        return value
    return _R_LINES[_R_LINE_NAMES.index(choice("lty", value, _R_LINE_NAMES)) + 1]


class Picture:
    """The curves of one `Survfit` on one pair of axes."""

    def __init__(
        self, fit: Any, ax: Axes | None, fun: str | None, xscale: float, yscale: float, xmax: Any
    ) -> None:
        name = "S" if fun is None else choice("fun", fun, [*_SCALES, *_ALIASES])
        self._fun = _ALIASES.get(name, name)
        self._fit, self._xscale, self._yscale = fit, xscale, yscale
        self._curves: list[Curve] = fit._flat()
        self._end = fit.time.max(initial=fit.t0) if xmax is None else number("xmax", xmax, fit.t0)
        self._names: list[str] = []
        self._has_legend = False
        self.ax = axes_or_new(ax)

    def name_curves(self, legend: bool | Sequence[str]) -> None:
        """Take the curves' own labels, or those given."""
        own = self._fit._names()
        self._names = [""] if own is None else list(map(row_name, own))
        if not pd.api.types.is_list_like(legend):
            self._has_legend = flag("legend", legend) and 1 < len(self._names) <= _MOST_NAMED
            return
        self._names, self._has_legend = list(map(str, _listed("legend", legend))), True
        if len(self._names) != len(self._curves):
            raise ArgumentError(f"legend needs {len(self._curves)} names, one for each curve.")

    def draw(self, styles: list[Style], is_shaded: bool, has_marks: bool) -> None:
        """The steps. A style without a colour gets the axes' next one."""
        lines = []
        for curve, style in zip(self._curves, styles, strict=True):
            shown = curve.take(curve.time <= self._end)
            last = min(self._end, curve.time.max(initial=self._fit.t0))
            x = np.r_[self._fit.t0, shown.time, last] / self._xscale
            y, low, high = self._heights(shown)
            lines += self.ax.plot(x, y, drawstyle="steps-post", **style)
            colour = style["color"] = lines[-1].get_color()
            if is_shaded:
                # Each step has both its ends, so that a missing limit leaves the one before whole.
                edges = np.repeat(x, 2)[1:], np.repeat(low, 2)[:-1], np.repeat(high, 2)[:-1]
                self.ax.fill_between(*edges, color=colour, alpha=0.15, lw=0)
            if has_marks:
                marked = np.flatnonzero(shown.n_censor) + 1
                # As in R, the mark of a time that also has events stands halfway down the step.
                middles = (y[marked] + y[marked - 1]) / 2
                self.ax.plot(x[marked], middles, "+", color=colour, markersize=6)
        if self._has_legend:
            for line, name in zip(lines, self._names, strict=True):
                line.set_label(f" {plain(name)}")  # matplotlib skips a label that begins with _
            self.ax.legend(frameon=False)

    def _heights(self, curve: Curve) -> list[Floats]:
        """The estimate and its limits, from the origin to the end of the picture."""
        bands = [curve.surv, curve.lower, curve.upper]
        if self._fun == "cumhaz":
            middle = np.exp(-curve.cumhaz)
            errors = (curve.std_chaz, -curve.std_chaz)
            bands = [middle, *(confidence_limit(middle, e, curve.confidence) for e in errors)]
        places = np.append(np.arange(len(curve.time) + 1), -1)
        with np.errstate(all="ignore"):
            heights = [_SCALES[self._fun].of_survival(np.append(1, b)[places]) for b in bands]
        return [np.where(np.isfinite(y), y * self._yscale, np.nan) for y in heights]

    def label(self, log: bool, ylim: Any, xlab: str, ylab: str | None, main: str | None) -> None:
        """The scales, limits and titles."""
        ax, scale = self.ax, _SCALES[self._fun]
        if log or self._fun == "log":
            ax.set_yscale("log", nonpositive="mask")
        elif scale.top:
            ax.set_ylim(-0.02 * scale.top * self._yscale, 1.02 * scale.top * self._yscale)
        if self._fun == "cloglog":
            ax.set_xscale("log", nonpositive="mask")
        if ylim is not None:
            ax.set_ylim(*finite_numbers("ylim", ylim)[:2])
        ax.set(xlabel=plain(xlab), ylabel=plain(scale.label if ylab is None else ylab))
        add_titles(ax, main)

    def add_risk_table(self, given: Any, styles: list[Style]) -> None:
        """A line for each stratum below the time axis."""
        ax, (low, high) = self.ax, self.ax.get_xlim()
        ticks = (
            np.asarray(ax.get_xticks()) if given is True else finite_numbers("risk_table", given)
        )
        if given is True:
            ticks = ticks[(ticks >= max(low, self._fit.t0 / self._xscale)) & (ticks <= high)]
        ax.set_xticks(ticks)
        self._write("Number at risk", None, 0, ha="left", fontweight="bold")
        is_shared = self._fit._columns is not None
        strata = self._fit._curves[0]
        names = self._names
        if is_shared:
            names = [""] if self._fit._labels is None else list(map(row_name, self._fit._labels))
        for line, (curve, name, style) in enumerate(zip(strata, names, styles, strict=False), 1):
            colour = "black" if is_shared else style["color"]
            self._write(name, None, line, ha="right", color=colour)
            counts = at_times(curve, ticks * self._xscale, extend=True, sums=False).n_risk
            for tick, count in zip(ticks, counts, strict=True):
                text = f"{count:.0f}" if count.is_integer() else format_number(count, 3)
                self._write(text, tick, line, ha="center", color=colour)

    def _write(self, text: str, tick: float | None, line: int, **style: Any) -> None:
        self.ax.annotate(
            plain(text),
            (0 if tick is None else tick, 0),
            (-8 if style["ha"] == "right" else 0, _TABLE_TOP - _LINE_POINTS * line),
            xycoords=("axes fraction" if tick is None else "data", "axes fraction"),
            textcoords="offset points",
            annotation_clip=False,
            **style,
        )
