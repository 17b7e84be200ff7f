"""The test of proportional hazards of Grambsch and Therneau (1994), *Biometrika* 81."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from rparity._core.arguments import choice, flag, strict, whole_number
from rparity._core.errors import DataError, RQuirkWarning, warn
from rparity._core.regression.significance import chosen_places
from rparity._core.regression.tables import coefficient_lines
from rparity._core.results import Components, Printout
from rparity._core.survival.kaplan_meier import kaplan_meier
from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arithmetic import log
from rparity._core.values.arrays import Floats, Ints
from rparity.survival._algebra import ROUNDING, Inverse
from rparity.survival._cox.likelihood import Hazards
from rparity.survival._rows import summed_by_group

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Transform = str | Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False, repr=False)
class CoxZph(Components, Printout):
    """The result of `cox_zph`. `z["age"]` or `z[1]` keeps one term.

    `y` has the scaled Schoenfeld residuals, with a row for each event, whose transformed `time`
    is in `x`. Their mean at a time estimates the coefficient then; `var` is their covariance.
    """

    table: pd.DataFrame
    x: Floats
    time: Floats
    y: pd.DataFrame
    var: pd.DataFrame
    transform: str
    strata: pd.Series | None = None

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and key not in self.y:
            return super().__getitem__(key)
        kept = chosen_places(list(self.y), key, "The term")
        parts = self.table.iloc[kept], self.y.iloc[:, kept], self.var.iloc[kept, kept]
        return replace(self, table=parts[0], y=parts[1], var=parts[2])

    def _text(self) -> str:
        columns = {str(name): column.tolist() for name, column in self.table.items()}
        names = list(self.table.index)
        return "\n".join(coefficient_lines(names, columns, 3, estimates=1, stars=False))

    @strict
    def plot(
        self,
        *,
        var: Any = None,
        resid: bool = True,
        se: bool = True,
        df: int = 4,
        hr: bool = False,
        xlab: str = "Time",
        ax: "Axes | None" = None,
    ) -> "Axes | list[Axes]":
        """Draw each coefficient against time.

        Args:
            var: The terms, by name or by number from 1; by default all.
            resid: Show the residuals.
            se: Show two standard errors on each side of the spline.
            df: The spline's degrees of freedom; 2 is a straight line.
            hr: Show hazard ratios, on a logarithmic axis.
            xlab: The label of the time axis.
            ax: Axes on which to draw one term.

        Returns:
            matplotlib's axes; a list of them for several terms.

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.coxph("Surv(time, cens) ~ horTh + pnodes", datasets.GBSG2())
            >>> ax = m.cox_zph().plot(var="pnodes")
        """
        from rparity.survival._cox.zph_plot import Panel, draw_terms

        shown = flag("resid", resid), flag("se", se), flag("hr", hr)
        panel = Panel(whole_number("df", df, 2, 100), *shown, xlab)
        return draw_terms(self, chosen_places(list(self.y), var, "var"), panel, ax)


def transformed(transform: Transform, times: FollowUp, at: Floats) -> tuple[str, Floats]:
    """The name of the function of time, and its values `at` some of the stop times."""
    name = "function" if callable(transform) else choice("transform", transform, _TRANSFORMS)
    with np.errstate(all="ignore"):
        if callable(transform):
            values = np.asarray(transform(times.stop.copy()), dtype=float)
            if values.shape != times.stop.shape:
                raise DataError("transform must give one number for each time.")
            order = np.argsort(times.stop)
            found = values[order[times.stop[order].searchsorted(at)]]
        else:
            found = _TRANSFORMS[name](times, at)
    if not np.isfinite(found).all():
        raise DataError(f"The transform {name!r} has no value at {at[~np.isfinite(found)][0]:g}.")
    return name, found


def _share_failed(times: FollowUp, at: Floats) -> Floats:
    curve = kaplan_meier(times)
    return 1 - np.append(1, curve.surv)[curve.time.searchsorted(at)]


def _average_rank(times: FollowUp, at: Floats) -> Floats:
    ordered = np.sort(times.stop)
    return (ordered.searchsorted(at) + ordered.searchsorted(at, "right") + 1) / 2


_TRANSFORMS: dict[str, Callable[[FollowUp, Floats], Floats]] = {
    "km": _share_failed,
    "rank": _average_rank,
    "identity": lambda _, at: at,
    "log": lambda _, at: log(at),
}


def score_tests(
    hazards: Hazards, g: Floats, beta: Floats, blocks: dict[str, Ints], single_df: bool
) -> pd.DataFrame:
    """For adding x times `g`, a value for each risk set: by block of columns, and "GLOBAL"."""
    sets, weights = hazards.sets, hazards.model.weights
    g = g - g[sets.event_set].mean()
    score = (g[sets.event_set] * weights[sets.event_rows]) @ hazards.schoenfeld()
    cross, squares = hazards.information(g), hazards.information(g**2)
    variance = squares - cross @ _inverse(hazards.information()) @ cross
    rows = {}
    for name, own in {**blocks, "GLOBAL": np.arange(len(beta))}.items():
        inverse = _inverse(variance[np.ix_(own, own)], squares.diagonal()[own])
        chisq, df = score[own] @ inverse @ score[own], len(own)
        if single_df and df > 1 and name in blocks:
            chisq, df = (beta[own] @ score[own]) ** 2 * (beta[own] @ inverse @ beta[own]), 1
        rows[name] = chisq, df, special.chdtrc(df, chisq)
    return pd.DataFrame(rows, ["chisq", "df", "p"], dtype=float).T


@np.errstate(all="ignore")
def _inverse(matrix: Floats, sizes: Floats | None = None) -> Floats:
    roots = np.sqrt(matrix.diagonal() if sizes is None else sizes)
    inverse = Inverse(matrix / np.outer(roots, roots), ROUNDING)
    if inverse.rank < len(matrix):
        raise DataError(
            "The test is singular: some term cannot be told from its product with time, as when "
            "its events all fall at one time or its coefficient is infinite."
        )
    return inverse.matrix / np.outer(roots, roots)


def scaled_residuals(
    hazards: Hazards, beta: Floats, blocks: dict[str, Ints], order: Ints, strata: Ints
) -> tuple[Floats, Floats]:
    """By block, for each of `event_rows` in this `order`, and their covariance.

    A block of several columns stands for its linear predictor, whose coefficient is 1. The events
    of a stratum in which a block is constant say nothing of it, and get NaN.
    """
    sets, onto, levels = hazards.sets, np.zeros((len(beta), len(blocks))), np.ones(len(blocks))
    for place, own in enumerate(blocks.values()):
        onto[own, place], levels[place] = (1, beta[own[0]]) if len(own) == 1 else (beta[own], 1)
    x, first_rows = hazards.model.x, np.unique(strata, return_index=True)[1]
    varies = summed_by_group(x != x[first_rows[strata]], strata) @ np.abs(onto) > 0
    of_event = strata[sets.event_rows[order]]
    events = np.bincount(of_event, minlength=len(varies))
    shared = np.maximum((varies.T * events) @ varies, 1)
    per_event = onto.T @ hazards.information() @ onto / shared
    residuals = hazards.schoenfeld()[order] @ onto
    # R does not step over a stratum in which nothing varies, so later ones act on earlier events.
    counted = of_event[varies.sum(axis=1)[of_event] > 0]
    if not np.array_equal(counted, of_event[: len(counted)]):
        warn(
            "As in R, after a stratum in which no term varies, the last of cox_zph's residuals "
            "are not scaled. The tests are right; for the plot, leave that stratum out.",
            RQuirkWarning,
        )
    patterns, kinds = np.unique(varies, axis=0, return_inverse=True)
    for kind, used in enumerate(patterns):
        rows = np.flatnonzero(kinds.ravel()[counted] == kind)
        cells = np.ix_(rows, used)
        residuals[cells] = residuals[cells] @ _inverse(per_event[np.ix_(used, used)])
        residuals[np.ix_(rows, ~used)] = np.nan
    return residuals + levels, _inverse(per_event)
