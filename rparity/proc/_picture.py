"""The picture of a ROC curve."""

from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rparity._core.trees.canvas import INK, axes_or_new, plain

if TYPE_CHECKING:
    from rparity.proc._classes import Roc

_LINE_STEP = 0.06  # between the areas of several curves, as a share of the height


def framed(ax: Axes | None, add: bool, scale: float, is_legacy: bool, title: str | None) -> Axes:
    """Square axes with the diagonal of chance, unless they have a curve already."""
    ax = plt.gca() if add and ax is None else axes_or_new(ax, (5.2, 5.2))
    if title is not None:
        ax.set_title(plain(title))
    if not ax.lines:
        unit, ticks = " (%)" * (scale == 100), np.linspace(0, scale, 6)
        ax.plot([scale, 0], [0, scale], color="darkgrey", linewidth=1)
        ax.set(xlim=(1.03 * scale, -0.03 * scale), ylim=(-0.03 * scale, 1.03 * scale), aspect=1)
        ax.set(
            xlabel=f"{f'{scale:g} - ' * is_legacy}Specificity{unit}", ylabel=f"Sensitivity{unit}"
        )
        shown = ticks[::-1] if is_legacy else ticks
        ax.set_xticks(ticks, [f"{tick:.{int(scale == 1)}f}" for tick in shown])
    return ax


def draw_curve(
    ax: Axes, curve: "Roc", colour: str | None, width: float, label: str | None, shaded: bool
) -> None:
    """The curve, in the next colour unless one is given."""
    x, y = curve.specificities, curve.sensitivities
    (line,) = ax.plot(x, y, color=colour, linewidth=width, label=label and plain(label))
    if shaded:
        ax.fill_between(x, y, color=line.get_color(), alpha=0.15, linewidth=0)
    if label:
        ax.legend(loc="lower right", frameon=False)


def write_area(ax: Axes, curve: "Roc") -> None:
    """The area of the curve drawn last, below those already written."""
    style = "{:.1f}%" if curve.percent else "{:.3f}"
    words = f"AUC: {style.format(curve['auc'])}"
    if interval := curve["ci"]:
        words += f" ({'–'.join(map(style.format, interval[::2]))})"
    height = 0.42 - _LINE_STEP * sum(text.get_text().startswith("AUC") for text in ax.texts)
    ax.text(0.5, height, words, transform=ax.transAxes, color=ax.lines[-1].get_color())


def mark(ax: Axes, points: pd.DataFrame) -> None:
    """Each threshold with its specificity and sensitivity."""
    for threshold, x, y in points.to_numpy():
        ax.scatter(x, y, color=INK, s=18, zorder=3)
        words = f"{threshold:.3f} ({x:.3f}, {y:.3f})"
        ax.annotate(words, (x, y), (6, -12), textcoords="offset points", fontsize="small")
