"""What the pictures of pROC and of ROCR share: R's graphical arguments for one curve."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from rparity._core.arguments import flag, number
from rparity._core.errors import ArgumentError
from rparity._core.model.control import Control, setting
from rparity._core.trees.styles import colour, line_type
from rparity._core.values.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Pair = tuple[float, float]


def offset_of(name: str, value: Any) -> Pair:
    """R's `adj`: the place within a text, in shares of its size, that lies on its point."""
    if np.shape(value) != (2,):
        raise ArgumentError(f"{name} must be two numbers, not {value!r:.60}.")
    return number(name, value[0]), number(name, value[1])


@dataclass(frozen=True, kw_only=True)
class CurveStyle(Control):
    """With `add`, a curve goes on the current axes. A `label` puts it in a legend."""

    add: bool = setting(False, flag)
    col: str | None = setting(None, colour)
    lty: Any = setting("solid", line_type)
    lwd: float = setting(2, number, 0)
    main: str | None = None
    xlab: str | None = None
    ylab: str | None = None
    label: str | None = None

    def axes(self, ax: "Axes | None", across: str, upward: str) -> "Axes":
        """The axes, with their titles. An added curve leaves those of the first."""
        import matplotlib.pyplot as plt

        from rparity._core.trees.canvas import add_titles, axes_or_new, plain

        ax = plt.gca() if self.add and ax is None else axes_or_new(ax, (5.4, 5.2))
        add_titles(ax, self.main)
        if not ax.has_data():
            ax.set_xlabel(plain(across if self.xlab is None else self.xlab))
            ax.set_ylabel(plain(upward if self.ylab is None else self.ylab))
        return ax

    def line(self, ax: "Axes", x: Floats, y: Floats) -> str:
        """Draw a curve, by default in the next colour, which is returned."""
        from matplotlib.colors import to_hex

        from rparity._core.trees.canvas import plain

        (line,) = ax.plot(x, y, color=self.col, linestyle=self.lty, linewidth=0.9 * self.lwd)
        if self.label:
            line.set_label(plain(self.label))
            ax.legend(loc="lower right", frameon=False)
        return to_hex(line.get_color())

    def mark(self, ax: "Axes", point: Pair, words: str, adjustment: Pair) -> None:
        """Draw a point with some words."""
        from matplotlib.offsetbox import AnnotationBbox, TextArea

        from rparity._core.trees.canvas import INK

        ax.scatter(*point, color=INK, s=18, zorder=3)
        text = TextArea(words, textprops={"fontsize": "small"})
        ax.add_artist(AnnotationBbox(text, point, box_alignment=adjustment, frameon=False, pad=0))
