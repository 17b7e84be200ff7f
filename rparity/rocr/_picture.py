"""The picture of one measure against another."""

from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize

from rparity._core.trees.canvas import INK, axes_or_new, plain

if TYPE_CHECKING:
    from rparity.rocr._performance import Performance


def framed(ax: Axes | None, add: bool, across: str, upward: str, title: str | None) -> Axes:
    """The axes, with their titles."""
    ax = plt.gca() if add and ax is None else axes_or_new(ax, (5.6, 5.0))
    ax.set(xlabel=plain(across), ylabel=plain(upward))
    if title is not None:
        ax.set_title(plain(title))
    return ax


def draw_curves(
    ax: Axes, curves: "Performance", colour: str | None, width: float, by_cutoff: bool
) -> None:
    """A line for each run: all in one colour, or in those of the cut-offs."""
    if not by_cutoff:
        for x, y in zip(curves.x_values, curves.y_values, strict=True):
            colour = ax.plot(x, y, color=colour, linewidth=width)[0].get_color()  # type: ignore[assignment]
        return
    finite = np.concatenate([cutoffs[1:] for cutoffs in curves.alpha_values])
    scale = Normalize(finite.min(), finite.max())
    for x, y, cutoffs in zip(curves.x_values, curves.y_values, curves.alpha_values, strict=True):
        points = np.column_stack([x, y])
        pieces = list(np.stack([points[:-1], points[1:]], axis=1))
        lines = LineCollection(pieces, array=cutoffs[1:], norm=scale, linewidth=2 * width)
        ax.add_collection(lines)
    ax.autoscale_view()
    ax.figure.colorbar(lines, ax=ax, label="Cutoff")


def mark_cutoffs(ax: Axes, curves: "Performance", wanted: list[float]) -> None:
    """The point that each of these cut-offs gives."""
    for x, y, cutoffs in zip(curves.x_values, curves.y_values, curves.alpha_values, strict=False):
        for cutoff in wanted:
            place = np.count_nonzero(cutoffs >= cutoff) - 1
            point = x[place], y[place]
            ax.scatter(*point, facecolor="white", edgecolor=INK, s=24, zorder=3)
            ax.annotate(f"{cutoff:.2g}", point, (5, -11), textcoords="offset points", size="small")
