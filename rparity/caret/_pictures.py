"""Pictures of a tuning profile, of importances, and of the scores of several models."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rparity._core.errors import ArgumentError
from rparity._core.trees.canvas import INK, add_titles, axes_or_new, plain
from rparity.caret._train.records import Parameters
from rparity.caret._train.text import setting_words

_PARAMETERS = {
    "cp": "Complexity Parameter",
    "maxdepth": "Max Tree Depth",
    "mincriterion": "1 - P-Value Threshold",
    "trials": "# Boosting Iterations",
    "model": "Model Type",
    "winnow": "Winnow",
    "mtry": "#Randomly Selected Predictors",
}
_SCHEMES = {
    "boot": "Bootstrap",
    "cv": "Cross-Validation",
    "repeatedcv": "Repeated Cross-Validation",
    "lgocv": "Repeated Train/Test Splits",
    "loocv": "Leave-One-Out Cross-Validation",
    "oob": "Out of Bag Resampling",
}
_WIDTH, _FRAME_HEIGHT, _ROW_HEIGHT, _GREATEST_HEIGHT = 6.4, 1.2, 0.26, 40  # in inches


def draw_profile(trained: Parameters, metric: str, ax: Axes | None, title: str | None) -> Axes:
    """The measure against the first parameter that varies, with a line for each of the rest."""
    results = trained.results
    varied = [name for name in trained.best if results[name].nunique() > 1]
    if not varied:
        raise ArgumentError("No tuning parameter has more than one value, so there is no profile.")
    across, *others = varied
    ax = axes_or_new(ax)
    add_titles(ax, title)
    is_number = results[across].dtype.kind in "iuf"
    places = results[across] if is_number else results[across].astype(str)
    for key, rows in results.groupby(others) if others else [((), results)]:
        label = ", ".join(setting_words(dict(zip(others, key, strict=True)), " = ", 3))
        ax.plot(places[rows.index], rows[metric], "o-", markersize=4, label=label)
    winner = trained.best.index
    ax.scatter(places[winner], results[metric][winner], 160, facecolor="none", edgecolor=INK)
    if is_number and not (places % 1).any():
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    scheme = _SCHEMES.get(trained.overview.scheme.lower(), trained.overview.scheme)
    ax.set(xlabel=_PARAMETERS.get(across, across), ylabel=plain(f"{metric} ({scheme})"))
    ax.grid(alpha=0.3)
    if others:
        ax.legend(frameon=False, fontsize="small")
    return ax


def draw_importance(table: pd.DataFrame, ax: Axes | None, title: str | None) -> Axes:
    """A needle for each row, in their order from the top; for each class, if these differ."""
    table = table.iloc[:, :1] if table.shape[1] == 2 else table
    count = table.shape[1]
    ax = _with_rows(ax, table.index, max(1, count / 2))
    add_titles(ax, title)
    for place, (name, values) in enumerate(table.items()):
        heights = np.arange(len(table)) + 0.7 * (place - (count - 1) / 2) / count
        (dots,) = ax.plot(values, heights, "o", markersize=5, label=plain(str(name)))
        ax.hlines(heights, 0, values, color=dots.get_color(), linewidth=1)
    ax.set_xlabel("Importance")
    if count > 1:
        ax.legend(frameon=False, loc="lower right")
    return ax


def draw_boxes(scores: pd.DataFrame, ax: Axes | None) -> Axes:
    """A box for each column, the highest median at the top."""
    from matplotlib.cbook import boxplot_stats

    scores = scores[scores.median().sort_values(ascending=False, kind="stable").index]
    ax = _with_rows(ax, scores.columns, 2)
    boxes = boxplot_stats([values.dropna().to_numpy() for _, values in scores.items()])
    for height, box in enumerate(boxes):
        ax.hlines(height, box["whislo"], box["whishi"], color=INK, linewidth=1, zorder=1)
        ax.barh(height, box["iqr"], 0.5, box["q1"], color="white", edgecolor="C0", zorder=2)
        ax.scatter(box["med"], height, color=INK, zorder=3)
        ax.scatter(box["fliers"], [height] * len(box["fliers"]), facecolor="none", edgecolor="C0")
    ax.use_sticky_edges = False
    ax.set_xlabel(plain(scores.columns.name))
    return ax


def draw_intervals(scores: pd.DataFrame, level: float, ax: Axes | None) -> Axes:
    """Each column's mean with its t interval, the highest at the top."""
    from scipy.special import stdtrit

    scores = scores[scores.mean().sort_values(ascending=False, kind="stable").index]
    ax = _with_rows(ax, scores.columns, 2)
    margins = stdtrit(scores.count() - 1, (1 + level) / 2) * scores.sem()
    ax.errorbar(scores.mean(), np.arange(scores.shape[1]), xerr=margins, fmt="o", capsize=4)
    ax.set_xlabel(plain(f"{scores.columns.name} (confidence level {level:g})"))
    return ax


def _with_rows(ax: Axes | None, names: pd.Index, thickness: float) -> Axes:
    """Axes with a row for each name, from the top."""
    height = min(_FRAME_HEIGHT + _ROW_HEIGHT * thickness * len(names), _GREATEST_HEIGHT)
    ax = axes_or_new(ax, (_WIDTH, height))
    ax.set_yticks(range(len(names)), [plain(name) for name in names])
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.grid(axis="x", alpha=0.3)
    return ax
