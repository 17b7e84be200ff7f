"""A picture of coefficients against time, through a spline of the scaled Schoenfeld residuals."""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from rparity._core.errors import ArgumentError, DataError
from rparity._core.formula.bases import natural_spline
from rparity._core.trees.canvas import axes_or_new, plain
from rparity._core.values.arithmetic import signif_to
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector

_SMOOTH_POINTS = 40
_MOST_ACROSS = 3


class Panel(NamedTuple):
    """What each term's picture shows."""

    df: int
    has_residuals: bool
    has_errors: bool
    as_ratios: bool
    xlab: str


def draw_terms(test: Any, places: list[int], panel: Panel, ax: Axes | None) -> Axes | list[Axes]:
    """One term on the given axes, or each on its own in a new figure."""
    if len(places) == 1:
        return _draw(test, places[0], panel, axes_or_new(ax))
    if ax is not None or not places:
        raise ArgumentError("With ax, choose one term, as in var=1.")
    import matplotlib.pyplot as plt

    across = min(_MOST_ACROSS, math.ceil(math.sqrt(len(places))))
    down = math.ceil(len(places) / across)
    figure = plt.figure(figsize=(4.2 * across, 3.2 * down), layout="constrained")
    return [
        _draw(test, place, panel, figure.add_subplot(down, across, number))
        for number, place in enumerate(places, start=1)
    ]


def smoothed(x: Floats, y: Floats, variance: float, df: int) -> tuple[Floats, Floats, Floats]:
    """A grid, and on it the least-squares natural spline and its standard error."""
    grid = np.linspace(x.min(), x.max(), _SMOOTH_POINTS)
    given = {"df": as_vector(df, "df"), "intercept": as_vector(True, "intercept")}
    basis = natural_spline({}, as_vector(np.append(grid, x), "x"), **given).values
    on_grid, on_events = basis[:_SMOOTH_POINTS], basis[_SMOOTH_POINTS:]
    if np.linalg.matrix_rank(on_events) < df:
        raise DataError("Spline fit is singular, try a smaller degrees of freedom, as in df=2.")
    projected = on_grid @ np.linalg.inv(on_events.T @ on_events)
    errors = np.sqrt(variance * (projected * on_grid).sum(axis=1))
    return grid, projected @ (on_events.T @ y), errors


def _draw(test: Any, place: int, panel: Panel, ax: Axes) -> Axes:
    y = test.y.iloc[:, place].to_numpy()
    x, y = test.x[~np.isnan(y)], y[~np.isnan(y)]
    grid, fit, errors = smoothed(x, y, test.var.iloc[place, place], panel.df)
    height = np.exp if panel.as_ratios else np.asarray
    across = np.exp if test.transform == "log" else np.asarray
    if panel.has_residuals:
        ax.plot(across(x), height(y), "o", mfc="none", color="grey", markersize=3.5, mew=0.6)
    ax.plot(across(grid), height(fit), color="black")
    for side in (-2, 2) * panel.has_errors:
        ax.plot(across(grid), height(fit + side * errors), "--", color="black", linewidth=1)
    ax.set_yscale("log" if panel.as_ratios else "linear")
    if test.transform == "log":
        ax.set_xscale("log")
    elif test.transform != "identity":
        _label_with_times(ax, test.x, test.time)
    name = f"{'HR' if panel.as_ratios else 'Beta'}(t) for {test.y.columns[place]}"
    ax.set(xlabel=plain(panel.xlab), ylabel=plain(name))
    return ax


def _label_with_times(ax: Axes, x: Floats, time: Floats) -> None:
    """Round times, at about even steps of the transformed axis."""
    by_x, by_time = np.argsort(x), np.argsort(time)
    even = np.linspace(x.min(), x.max(), 13)[1::2]
    labels = np.unique(signif_to(np.interp(even, x[by_x], time[by_x]), 2))
    ax.set_xticks(np.interp(labels, time[by_time], x[by_time]), [f"{label:g}" for label in labels])
