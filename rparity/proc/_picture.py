"""The picture of a ROC curve."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rparity._core.arguments import flag, number
from rparity._core.metrics.curves import CurveStyle, offset_of
from rparity._core.model.control import setting
from rparity._core.trees.styles import colour
from rparity.proc import _points

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rparity.proc._classes import Roc

_LINE_STEP = 0.06  # between the areas of several curves, as a share of the height
_FILL_ALONG = {"specificity": "fill_between", "sensitivity": "fill_betweenx"}


@dataclass(frozen=True, kw_only=True)
class Style(CurveStyle):
    """The arguments of R's `plot.roc`."""

    legacy_axes: bool = setting(False, flag)
    identity: bool = setting(True, flag)
    grid: Any = False
    grid_col: Any = "#DDDDDD"
    print_auc: bool = setting(False, flag)
    print_auc_x: float | None = setting(None, number)
    print_auc_y: float | None = setting(None, number)
    auc_polygon: bool = setting(False, flag)
    auc_polygon_col: str | None = setting(None, colour)
    max_auc_polygon: bool = setting(False, flag)
    print_thres: Any = False
    print_thres_best_method: str = "youden"
    print_thres_best_weights: Any = (1, 0.5)
    print_thres_adj: Any = setting((-0.05, 1.25), offset_of)


def drawn(ax: "Axes | None", curve: "Roc", style: Style) -> "Axes":
    """The axes with the curve on them."""
    scale = curve._extent.scale
    unit = " (%)" * curve.percent
    across = f"{f'{scale:g} - ' * style.legacy_axes}Specificity{unit}"
    ax = style.axes(ax, across, f"Sensitivity{unit}")
    if not ax.lines:
        _frame(ax, scale, style)
    ink = style.line(ax, curve.specificities, curve.sensitivities)
    _shade(ax, curve, style, ink)
    if style.print_auc:
        _write_area(ax, curve, style, ink)
    if style.print_thres is not False:
        _mark_thresholds(ax, curve, style)
    return ax


def _frame(ax: "Axes", scale: float, style: Style) -> None:
    ticks = np.linspace(0, scale, 6)
    ax.plot([scale, 0], [0, scale], color="darkgrey", linewidth=1, visible=style.identity)
    ax.set(xlim=(1.03 * scale, -0.03 * scale), ylim=(-0.03 * scale, 1.03 * scale), aspect=1)
    shown = ticks[::-1] if style.legacy_axes else ticks
    ax.set_xticks(ticks, [f"{tick:.{int(scale == 1)}f}" for tick in shown])
    if style.grid is not False:
        steps = np.resize(scale / 10 if style.grid is True else style.grid, 2).tolist()
        inks = np.resize(style.grid_col, 2).tolist()
        drawers: list[Any] = [ax.vlines, ax.hlines]
        for lines, step, ink in zip(drawers, steps, inks, strict=True):
            places = np.arange(0, scale * 1.001, number("grid", step, scale / 1000))
            lines(places, 0, scale, colors=colour("grid_col", ink), linestyles=":", linewidths=0.8)


def _shade(ax: "Axes", curve: "Roc", style: Style, ink: str) -> None:
    """The area, whole or partial, and the greatest that it could be."""
    extent = curve._extent
    limits, fill = extent.limits or (0, extent.scale), getattr(ax, _FILL_ALONG[extent.focus])
    if style.max_auc_polygon:
        fill(limits, extent.scale, color="#EEEEEE", linewidth=0, zorder=0)
    if style.auc_polygon:
        part = _points.between(curve._all_points, extent.focus, limits, with_ends=True)
        along, up = (part.sp, part.se) if extent.focus == "specificity" else (part.se, part.sp)
        given = style.auc_polygon_col
        fill(along, up, color=given or ink, alpha=1 if given else 0.15, linewidth=0, zorder=0.5)


def _write_area(ax: "Axes", curve: "Roc", style: Style, ink: str) -> None:
    """By default below the areas that are already written."""
    pattern, scale = "{:.1f}%" if curve.percent else "{:.3f}", curve._extent.scale
    words = f"{'p' * bool(curve._extent.limits)}AUC: {pattern.format(curve['auc'])}"
    if interval := curve["ci"]:
        words += f" ({'–'.join(map(pattern.format, interval[::2]))})"
    lowered = _LINE_STEP * sum("AUC: " in text.get_text() for text in ax.texts)
    x = 0.5 * scale if style.print_auc_x is None else style.print_auc_x
    y = (0.42 - lowered) * scale if style.print_auc_y is None else style.print_auc_y
    ax.text(x, y, words, color=ink, verticalalignment="top")


def _mark_thresholds(ax: "Axes", curve: "Roc", style: Style) -> None:
    points = curve.coords(
        "best" if style.print_thres is True else style.print_thres,
        best_method=style.print_thres_best_method,
        best_weights=style.print_thres_best_weights,
    )
    pattern = "{:.1f}%" if curve.percent else "{:.3f}"
    for *threshold, x, y in points.to_numpy():
        rates = ", ".join(map(pattern.format, (x, y)))
        words = f"{threshold[0]:.3f} ({rates})" if threshold else rates
        style.mark(ax, (x, y), words, style.print_thres_adj)
