"""The pictures of a forest: errors, importance, partial dependence and the search for `mtry`."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rparity._core.errors import ArgumentError
from rparity._core.trees.canvas import axes_or_new, plain
from rparity._core.values.arrays import Floats
from rparity.randomforest._results import PartialDependence

_INCHES_PER_INPUT = 0.25


def draw_errors(errors: pd.DataFrame, log: str, title: str, ax: Axes | None) -> Axes:
    """A line for each column, against the number of trees."""
    ax = axes_or_new(ax)
    lines = ax.plot(errors.index, errors.iloc[:, 0], color="black")
    lines += (
        ax.plot(errors.index, errors.iloc[:, 1:], "--", linewidth=1) if errors.shape[1] > 1 else []
    )
    scales = {f"{axis}scale": "log" for axis in log}
    ax.set(xlabel="trees", ylabel="Error", title=plain(title), **scales)
    if len(lines) > 1:
        ax.legend(lines, [plain(name) for name in errors.columns], frameon=False)
    return ax


def draw_importance(table: pd.DataFrame, sort: bool, most: int, title: str, ax: Any) -> Any:
    """A dot chart for each column."""
    if ax is None:
        size = 4.2 * table.shape[1], 1.4 + _INCHES_PER_INPUT * min(most, len(table))
        _, ax = plt.subplots(1, table.shape[1], figsize=size, layout="constrained")
    if np.size(ax) != table.shape[1]:
        raise ArgumentError(f"ax must hold {table.shape[1]} axes, one for each measure.")
    for panel, (measure, values) in zip(np.ravel(ax), table.items(), strict=True):
        shown = (values.sort_values(ascending=False, kind="stable") if sort else values).head(most)
        places = np.arange(len(shown))[::-1]
        panel.plot(shown, places, "o", color="black", markerfacecolor="white")
        panel.set_yticks(places, [plain(name) for name in shown.index])
        panel.set(xlabel=plain(measure), ylim=(-0.7, len(shown) - 0.3))
        panel.grid(axis="y", linestyle=":")
        if measure in ("MeanDecreaseGini", "IncNodePurity"):
            panel.set_xlim(left=0)
    if title:
        panel.figure.suptitle(plain(title))
    return ax


def draw_partial(
    found: PartialDependence, values: Floats | None, texts: tuple[str, str, str], ax: Axes | None
) -> Axes:
    """Bars for levels, or a line with marks at the deciles of any `values`."""
    ax = axes_or_new(ax)
    if pd.api.types.is_numeric_dtype(found.x):
        ax.plot(found.x, found.y, color="black")
        if values is not None:
            deciles = np.quantile(values, np.arange(1, 10) / 10)
            ax.vlines(deciles, 0, 0.03, "black", transform=ax.get_xaxis_transform())
    else:
        ax.bar(range(len(found.x)), found.y, tick_label=[plain(level) for level in found.x])
    xlabel, ylabel, title = map(plain, texts)
    ax.set(xlabel=xlabel, ylabel=ylabel, title=title)
    return ax


def draw_tuning(errors: pd.DataFrame) -> Axes:
    """The error out of bag against `mtry`."""
    ax = axes_or_new(None)
    ax.plot(errors["mtry"], errors["OOBError"], "o-", color="black")
    ax.set(xscale="log", xlabel="mtry", ylabel="OOB Error")
    ax.set_xticks(errors["mtry"], [f"{mtry:g}" for mtry in errors["mtry"]])
    ax.minorticks_off()
    return ax
