"""The picture of one measure against another."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize

from rparity._core.arguments import flag, number
from rparity._core.errors import ArgumentError
from rparity._core.metrics.curves import CurveStyle, offset_of
from rparity._core.model.control import setting

if TYPE_CHECKING:
    from rparity.rocr._performance import Performance


def _cutoffs(name: str, given: Any) -> list[float]:
    return [number(name, value) for value in np.ravel(given).tolist()]


@dataclass(frozen=True, kw_only=True)
class Style(CurveStyle):
    """The arguments of ROCR's `plot`."""

    colorize: bool = setting(False, flag)
    print_cutoffs_at: Any = setting((), _cutoffs)
    text_adj: Any = setting((-0.3, 1.3), offset_of)


def drawn(ax: Axes | None, curves: "Performance", style: Style) -> Axes:
    """The axes with a line for each run: all in one colour, or in those of the cut-offs."""
    if not curves.x_values:
        raise ArgumentError(f"{curves.y_name} is one number. Plot performance(p, 'tpr', 'fpr').")
    if (style.colorize or style.print_cutoffs_at) and not curves.alpha_values:
        raise ArgumentError("colorize and print_cutoffs_at need a curve of two measures.")
    ax = style.axes(ax, curves.x_name, curves.y_name)
    if style.colorize:
        _colour_by_cutoff(ax, curves, style.lwd)
    else:
        (x, y), *others = zip(curves.x_values, curves.y_values, strict=True)
        ink = style.line(ax, x, y)
        for x, y in others:
            ax.plot(x, y, color=ink, linestyle=style.lty, linewidth=ax.lines[-1].get_linewidth())
    for x, y, cutoffs in zip(curves.x_values, curves.y_values, curves.alpha_values, strict=False):
        for cutoff in style.print_cutoffs_at:
            place = np.count_nonzero(cutoffs >= cutoff) - 1
            style.mark(ax, (x[place], y[place]), f"{cutoff:.2g}", style.text_adj)
    return ax


def _colour_by_cutoff(ax: Axes, curves: "Performance", width: float) -> None:
    finite = np.concatenate([cutoffs[1:] for cutoffs in curves.alpha_values])
    scale = Normalize(finite.min(), finite.max())
    for x, y, cutoffs in zip(curves.x_values, curves.y_values, curves.alpha_values, strict=True):
        points = np.column_stack([x, y])
        pieces = list(np.stack([points[:-1], points[1:]], axis=1))
        lines = LineCollection(pieces, array=cutoffs[1:], norm=scale, linewidth=1.5 * width)
        ax.add_collection(lines)
    ax.autoscale_view()
    ax.figure.colorbar(lines, ax=ax, label="Cutoff")
