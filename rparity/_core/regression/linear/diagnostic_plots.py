"""The six pictures of R's `plot` for an lm or a glm."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy import special

from rparity._core.arguments import whole_number
from rparity._core.errors import ArgumentError
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.linear.influence import Influence
from rparity._core.trees.canvas import axes_or_new, plain
from rparity._core.values.arithmetic import quantiles
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import row_name

_GUIDE: dict[str, Any] = {"color": "grey", "linestyle": ":", "linewidth": 1}
_COOK_LEVELS = (0.5, 1.0)
_MOST_SMOOTHED_ROWS = 20_000


class _Diagnostics:
    """The pictures of one fit's rows that have weight."""

    def __init__(self, fit: Fit, labelled: int, labels: Any) -> None:
        influence, used = Influence(fit), fit.has_weight
        self._fit, self._labelled = fit, labelled
        names = fit.observed.rows.index if labels is None else np.ravel(labels).astype(str)
        if len(names) != len(used):
            raise ArgumentError(f"labels_id needs a label for each of the {len(used):,} rows used.")
        self._names = names[used]
        self._fitted = fit.observed.predictor[used]
        self._residuals = fit.residuals("working" if fit.is_linear else "pearson")[used]
        self._pearson = influence.standardised("pearson")[used]
        self._deviance = influence.standardised("deviance")[used]
        self._hat, self._cook = influence.hat[used], influence.cooks_distances()[used]
        self._fitted_label = "Fitted values" if fit.is_linear else "Predicted values"
        self._pearson_label = "Standardized residuals" if fit.is_linear else "Std. Pearson resid."

    def residuals(self, ax: Axes) -> None:
        self._points(ax, self._fitted, self._residuals, np.abs(self._residuals), smooth=True)
        ax.axhline(0, **_GUIDE)
        label = "Residuals" if self._fit.is_linear else "Pearson Residuals"
        ax.set(title="Residuals vs Fitted", xlabel=self._fitted_label, ylabel=label)

    def quantiles(self, ax: Axes) -> None:
        """Against the normal distribution; for a glm, the sizes against the half-normal."""
        is_linear = self._fit.is_linear
        values = self._deviance if is_linear else np.abs(self._deviance)
        present = values[~np.isnan(values)]

        def theoretical(shares: Floats) -> Floats:
            return special.ndtri(shares if is_linear else (1 + shares) / 2)

        shift = 3 / 8 if len(present) <= 10 else 0.5
        ranks = values.argsort(kind="stable").argsort() + 1
        shares = (ranks - shift) / (len(present) + 1 - 2 * shift)
        self._points(ax, theoretical(shares), values, np.abs(values))
        if len(present):
            quartiles = np.array([0.25, 0.75])
            ax.axline(*np.c_[theoretical(quartiles), quantiles(present, quartiles)], **_GUIDE)
        label = self._pearson_label if is_linear else "|Std. Deviance resid.|"
        ax.set(title="Q-Q Residuals", xlabel="Theoretical Quantiles", ylabel=label)

    def spread(self, ax: Axes) -> None:
        roots = np.sqrt(np.abs(self._pearson))
        self._points(ax, self._fitted, roots, roots, smooth=True)
        ax.set(title="Scale-Location", xlabel=self._fitted_label, ylim=(0, None))
        ax.set_ylabel(f"√|{self._pearson_label}|")

    def cooks_distances(self, ax: Axes) -> None:
        numbers = np.arange(1.0, len(self._cook) + 1)
        ax.vlines(numbers, 0, self._cook, color="black", linewidth=1)
        self._label(ax, numbers, self._cook, self._cook)
        ax.set(title="Cook's distance", xlabel="Obs. number", ylabel="Cook's distance")

    def leverage(self, ax: Axes) -> None:
        self._points(ax, self._hat, self._pearson, self._cook, smooth=True)
        ax.axhline(0, **_GUIDE)
        ax.set(xlim=(0, ax.get_xlim()[1]), ylim=ax.get_ylim())
        hat = np.linspace(0, min(1, ax.get_xlim()[1]), 201)[1:]
        for level in _COOK_LEVELS:
            size = np.sqrt(level * self._fit.rank * (1 - hat) / hat)
            contour, _ = ax.plot(hat, size, hat, -size, color="grey", linestyle="--", linewidth=1)
        ax.legend([contour], ["Cook's distance 0.5, 1"], frameon=False, fontsize="small")
        ax.set(title="Residuals vs Leverage", xlabel="Leverage", ylabel=self._pearson_label)

    def cook_against_leverage(self, ax: Axes) -> None:
        odds = self._hat / np.where(self._hat < 1, 1 - self._hat, np.nan)
        self._points(ax, odds, self._cook, self._cook, smooth=True)
        ax.set(xlim=(0, ax.get_xlim()[1]), ylim=(0, ax.get_ylim()[1]))
        for residual in (1, 2, 3):  # the lines of equal standardised residuals
            ax.axline((0, 0), slope=residual**2 / max(1, self._fit.rank), **_GUIDE)
        ax.set(title="Cook's dist vs Leverage", xlabel="h / (1 - h)", ylabel="Cook's distance")

    def _points(
        self, ax: Axes, x: Floats, y: Floats, extremity: Floats, *, smooth: bool = False
    ) -> None:
        ax.plot(x, y, "o", color="black", fillstyle="none", markersize=5, markeredgewidth=0.7)
        ax.margins(0.08)
        shown = np.isfinite(x) & np.isfinite(y)
        if smooth and shown.sum() > 2 and np.ptp(x[shown]) > 1e-9 * np.abs(x[shown]).max():
            ax.plot(*self._smoothed(x[shown], y[shown]).T, color="#DF536B", linewidth=1.2)
        self._label(ax, x, y, extremity)

    def _smoothed(self, x: Floats, y: Floats) -> Floats:
        from statsmodels.nonparametric.smoothers_lowess import lowess

        every = math.ceil(len(x) / _MOST_SMOOTHED_ROWS)
        # As in R: the robust rounds would take the rarer class of a glm for outliers.
        rounds = 3 if self._fit.is_linear else 0
        with np.errstate(all="ignore"):
            return lowess(y[::every], x[::every], it=rounds, delta=0.01 * np.ptp(x))

    def _label(self, ax: Axes, x: Floats, y: Floats, extremity: Floats) -> None:
        rows = np.argsort(-extremity, kind="stable")[: self._labelled]
        rows, ceiling = rows[np.isfinite(extremity[rows])], np.inf
        for row in rows[np.argsort(-y[rows])]:
            # Each label keeps a line's height below the one before, so that none hides another.
            ceiling = min(y[row], ceiling - 0.05 * np.ptp(ax.get_ylim()))
            is_left = x[row] <= np.mean(ax.get_xlim())
            ax.annotate(
                plain(row_name(self._names[row])),
                (x[row], ceiling),
                xytext=(5 if is_left else -5, 0),
                textcoords="offset points",
                ha="left" if is_left else "right",
                va="center",
                fontsize="x-small",
                annotation_clip=False,
            )


_PICTURES: tuple[Callable[[_Diagnostics, Axes], None], ...] = (
    _Diagnostics.residuals,
    _Diagnostics.quantiles,
    _Diagnostics.spread,
    _Diagnostics.cooks_distances,
    _Diagnostics.leverage,
    _Diagnostics.cook_against_leverage,
)


def draw_diagnostics(
    fit: Fit, which: int | Sequence[int], id_n: int, labels: Any, title: str | None, ax: Any
) -> Any:
    """See `LinearModel.plot`."""
    numbers = [whole_number("which", one, 1, len(_PICTURES)) for one in np.ravel(which).tolist()]
    if not numbers:
        raise ArgumentError("which must hold at least one of the numbers 1 to 6.")
    diagnostics = _Diagnostics(fit, whole_number("id_n", id_n, 0), labels)
    axes = _new_axes(len(numbers)) if ax is None else [*map(axes_or_new, np.ravel(ax))]
    if len(axes) != len(numbers):
        raise ArgumentError(
            f"which asks for {len(numbers)} plots, but ax holds {len(axes)}. "
            "Pass axes for each, or choose one plot, as in which=1."
        )
    for number, own in zip(numbers, axes, strict=True):
        _PICTURES[number - 1](diagnostics, own)
    if title is not None:
        axes[0].figure.suptitle(plain(str(title)))
    return axes[0] if len(axes) == 1 else np.array(axes)


def _new_axes(count: int) -> list[Axes]:
    import matplotlib.pyplot as plt

    columns = count if count < 4 else math.ceil(count / 2)
    rows = math.ceil(count / columns)
    figure = plt.figure(figsize=(4.6 * columns, 3.8 * rows), layout="constrained")
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
