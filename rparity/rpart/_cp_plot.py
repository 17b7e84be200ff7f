"""R's `plotcp`."""

import math

import numpy as np
from matplotlib.axes import Axes

from rparity._core.errors import ArgumentError
from rparity._core.trees.canvas import INK, axes_or_new
from rparity._core.values.format import format_g
from rparity.rpart._cptable import CpTable
from rparity.rpart._predictions import typical_complexities

_MOST_TICKS = 10


def draw_cptable(table: CpTable, minline: bool, upper: str, ax: Axes | None) -> Axes:
    """The cross-validated error of each subtree, give or take its standard error."""
    if "xerror" not in table.names:
        raise ArgumentError("plotcp() needs cross-validation; fit with xval of at least 2.")
    cp, splits, _, error, spread = table.columns
    places, ax = np.arange(1, len(cp) + 1), axes_or_new(ax)
    ax.errorbar(places, error, spread, fmt="o-", color=INK, markerfacecolor="white", linewidth=1)
    if minline:
        ax.axhline((error + spread)[np.argmin(error)], color=INK, linestyle=":", linewidth=1)
    ticked = slice(None, None, math.ceil(len(cp) / _MOST_TICKS))
    names = ["Inf", *(format_g(value, 2) for value in typical_complexities(cp)[1:])]
    ax.set_xticks(places[ticked], names[ticked])
    ax.set(xlabel="cp", ylabel="X-val Relative Error")
    if upper != "none":
        top, counts = ax.secondary_xaxis("top"), splits.astype(int) + (upper == "size")
        top.set_xticks(places[ticked], counts[ticked].astype(str))
        top.set_xlabel("size of tree" if upper == "size" else "number of splits")
    return ax
