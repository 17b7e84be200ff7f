"""The data with what was fitted to them, and the history of the cost."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.ticker import MaxNLocator

from rparity._core.errors import DataError, listing
from rparity._core.formula.syntax import names_in
from rparity._core.regression.linear.classifier import (
    checked_threshold,
    class_labels,
    crossings,
    finite_range,
    input_columns,
    is_classifier,
    predictor_at,
    require_own_predictions,
)
from rparity._core.regression.linear.fit import Fit
from rparity._core.trees.canvas import INK, axes_or_new, plain
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector

_FAILURE, _SUCCESS = "#D55E00", "#0072B2"
_SHADES = LinearSegmentedColormap.from_list("probability", [_FAILURE, "white", _SUCCESS])
_GUIDE: dict[str, Any] = {"color": "grey", "linestyle": "--", "linewidth": 1}
_GRID_POINTS = 200
_MOST_CURVES = 10


def draw_history(history: pd.Series, ax: Axes | None) -> Axes:
    """See `Glm.plot_history`."""
    ax = axes_or_new(ax)
    ax.plot(history.index, history, color=_SUCCESS, marker="." if len(history) <= 60 else "")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="iteration", ylabel="cost")
    return ax


def draw_fit(fit: Fit, threshold: float, ax: Axes | None) -> Axes:
    """See `LinearModel.plot_fit`."""
    inputs = input_columns(fit)
    if len(inputs) not in (1, 2):
        raise DataError(
            f"plot_fit() draws a model of one or two inputs, but this has {len(inputs)}"
            + (
                f": {listing(inputs)}. For any model, plot() shows the residuals."
                if inputs
                else "."
            )
        )
    require_own_predictions(fit)
    limit = checked_threshold(fit, threshold) if is_classifier(fit) else None
    axes = sorted((_Input(fit, *item) for item in inputs.items()), key=lambda one: one.is_discrete)
    if len(axes) == 2 and axes[1].is_discrete and len(axes[1].grid) > _MOST_CURVES:
        raise DataError(
            f"plot_fit() draws at most {_MOST_CURVES} curves, but {axes[1].name} has more levels."
        )
    ax = axes_or_new(ax)
    if len(axes) == 2 and not axes[1].is_discrete:
        _draw_surface(ax, fit, axes[0], axes[1], limit)
    else:
        _draw_curves(ax, fit, axes[0], axes[1] if len(axes) == 2 else None, limit)
    ax.set_xlabel(plain(axes[0].name))
    if ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize="small")
    return ax


class _Input:
    """One column along an axis: its rows' places, and a grid of values to predict at."""

    def __init__(self, fit: Fit, name: str, vector: Vector) -> None:
        self.name = name
        self.grid_places: np.ndarray
        column = fit.request.data[name].iloc[fit.frame.rows]
        # A number that the formula makes a factor has no meaning between its values.
        self.is_discrete = vector.is_coded or vector.kind == "logical" or _is_factored(fit, name)
        if self.is_discrete:
            levels = vector.as_factor().without_unused_levels()
            firsts = [np.argmax(levels.values == code) for code in range(len(levels.levels))]
            self.places, self.labels = levels.values, [plain(level) for level in levels.levels]
            self.grid, self.grid_places = column.iloc[firsts].to_numpy(), np.arange(len(firsts))
        elif vector.kind in ("date", "datetime"):
            self.places = pd.to_datetime(column).to_numpy("datetime64[us]")
            ends = self.places.min(), self.places.max()
            self.grid = self.grid_places = pd.date_range(*ends, periods=_GRID_POINTS).to_numpy()
        else:
            self.places = vector.values
            self.grid = self.grid_places = np.linspace(*finite_range(vector.values), _GRID_POINTS)


def _is_factored(fit: Fit, name: str) -> bool:
    """Whether the model knows only the values of this column that the fit saw."""
    return any(
        vector.is_coded and label.startswith(("factor(", "as.factor(", "ordered(", "as.ordered("))
        and name in names_in(fit.terms.variables[label])
        for label, vector in fit.frame.variables.items()
    )  # fmt: skip


def _means_at(fit: Fit, columns: dict[str, Any]) -> Floats:
    return fit.family.linkinv(predictor_at(fit, columns))


def _draw_curves(
    ax: Axes, fit: Fit, across: _Input, group: _Input | None, threshold: float | None
) -> None:
    y = fit.response.y
    style: dict[str, Any] = {"marker": "_", "markersize": 24, "linestyle": ""}
    style = style if across.is_discrete else {}
    if group is None:
        ax.scatter(across.places, y, color=INK, s=24, alpha=_opacity(y), zorder=3)
        means = _means_at(fit, {across.name: across.grid})
        ax.plot(across.grid_places, means, color=_SUCCESS, linewidth=2, **style)
    else:
        for code, label in enumerate(group.labels):
            rows, colour = group.places == code, f"C{code}"
            ax.scatter(across.places[rows], y[rows], color=colour, s=24, alpha=_opacity(y))
            fixed = np.repeat(group.grid[code : code + 1], len(across.grid))
            means = _means_at(fit, {across.name: across.grid, group.name: fixed})
            label = f"{plain(group.name)} = {label}"
            ax.plot(across.grid_places, means, color=colour, linewidth=2, label=label, **style)
    if across.is_discrete:
        ax.set_xticks(across.grid_places, across.labels)
        ax.set_xlim(-0.5, len(across.grid) - 0.5)
    response = plain(fit.frame.name(fit.inputs.response))
    ax.set_ylabel(response if threshold is None else f"probability of {_success(fit)}")
    if threshold is not None:
        ax.axhline(threshold, color="grey", linestyle=":", linewidth=1)
        if group is None and not across.is_discrete and across.grid.dtype == float:
            level = float(fit.family.linkfun(threshold))
            for value in crossings(fit, across.name, across.grid, level):
                ax.axvline(value, label=f"boundary at {value:.3g}", **_GUIDE)


def _draw_surface(ax: Axes, fit: Fit, across: _Input, up: _Input, threshold: float | None) -> None:
    xs, ys = np.meshgrid(across.grid, up.grid)
    means = _means_at(fit, {across.name: xs.ravel(), up.name: ys.ravel()}).reshape(xs.shape)
    y, response = fit.response.y, plain(fit.frame.name(fit.inputs.response))
    scale = Normalize(*finite_range(np.append(y, means))) if threshold is None else Normalize(0, 1)
    colours: dict[str, Any] = {"cmap": "viridis" if threshold is None else _SHADES, "norm": scale}
    levels = np.linspace(0, 1, 11) if threshold is not None else 10
    shading = ax.contourf(xs, ys, means, levels, alpha=0.4, **colours)
    label = response if threshold is None else f"probability of {_success(fit)}"
    ax.figure.colorbar(shading, ax=ax, label=label)
    dots: dict[str, Any] = {"s": 28, "edgecolors": INK, "linewidths": 0.5, "clip_on": False}
    if threshold is not None and np.isin(y, (0, 1)).all():
        for code, (colour, marker) in enumerate([(_FAILURE, "o"), (_SUCCESS, "^")]):
            rows, label = y == code, f"{response} = {plain(class_labels(fit).levels[code])}"
            places = across.places[rows], up.places[rows]
            ax.scatter(*places, color=colour, marker=marker, label=label, zorder=3, **dots)
    else:
        ax.scatter(across.places, up.places, c=y, zorder=3, **dots, **colours)
    if threshold is not None and np.nanmin(means) < threshold < np.nanmax(means):
        ax.contour(xs, ys, means, [threshold], colors=INK, linewidths=2, zorder=4)
        ax.plot([], [], color=INK, linewidth=2, label=f"probability {threshold:g}")
    ax.set_ylabel(plain(up.name))


def _success(fit: Fit) -> str:
    if fit.frame.response.is_matrix:
        return "success"
    return plain(f"{fit.frame.name(fit.inputs.response)} = {class_labels(fit).levels[1]}")


def _opacity(values: Floats) -> float:
    return float(np.clip(8 / np.sqrt(len(values)), 0.05, 1))
