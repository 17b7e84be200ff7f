"""Log-rank scores, and the Kaplan-Meier curves of leaves."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.arguments import flag, strict
from rparity._core.survival import kaplan_meier as survfit
from rparity._core.survival.curve import Curve
from rparity._core.survival.quantiles import SurvfitQuantiles, quantiles_of
from rparity._core.survival.risk_sets import EventTable, FollowUp, event_table
from rparity._core.values.arithmetic import long_cumsum
from rparity._core.values.arrays import Floats


class _Cases(NamedTuple):
    rows: FollowUp
    weights: Floats


@dataclass(frozen=True, eq=False, repr=False)
class SurvivalCurve:
    """A leaf's Kaplan-Meier curve, with the components of R's `survfit`. Call it with times.

    Its limits are R's default ones: 95%, on the scale of the logarithm.
    """

    time: Floats
    n_risk: Floats
    n_event: Floats
    # Under fractional weights the errors are the jackknife's, which the counts do not determine.
    _source: Curve | _Cases | None = None

    @property
    def surv(self) -> Floats:
        """The probability of surviving beyond each `time`."""
        return np.cumprod((self.n_risk - self.n_event) / self.n_risk, dtype=float)

    @property
    def n_censor(self) -> Floats:
        """The weight that is censored at each `time`."""
        return self._curve.n_censor

    @property
    def cumhaz(self) -> Floats:
        """The Nelson-Aalen cumulative hazard at each `time`."""
        return self._curve.cumhaz

    @property
    def std_err(self) -> Floats:
        """As in R, the standard error of log(`surv`), or of `surv` if a weight is fractional."""
        return self._curve.std_err

    @property
    def lower(self) -> Floats:
        """The lower confidence limit at each `time`."""
        return self._curve.lower

    @property
    def upper(self) -> Floats:
        """The upper confidence limit at each `time`."""
        return self._curve.upper

    @property
    def median(self) -> float:
        """The median as the ctrees take it, which is infinite if the curve stays above 0.5."""
        # The comparisons are exact, as in R, so rounding decides whether the curve meets 0.5.
        surv = self.surv
        at_half, below = self.time[surv == 0.5], self.time[surv < 0.5]
        if len(at_half):
            return float(at_half[0] + (below[0] if len(below) else at_half[-1])) / 2
        return float(below[0]) if len(below) else math.inf

    @property
    def median_limits(self) -> tuple[float, float]:
        """R's `0.95LCL` and `0.95UCL`; NaN for a limit that is not reached."""
        return self._curve.medians()[1:]

    @strict
    def quantile(
        self, probs: ArrayLike = (0.25, 0.5, 0.75), *, conf_int: bool = True
    ) -> SurvfitQuantiles:
        """The times by which these shares have had the event, as R's `quantile` of a curve.

        Args:
            probs: The shares.
            conf_int: Whether to add the confidence limits.

        Returns:
            `quantile`, `lower` and `upper`, each a Series with NaN where the curve stays above.

        Examples:
            >>> from rparity import datasets, partykit
            >>> tree = partykit.ctree("Surv(time, cens) ~ pnodes", datasets.GBSG2(), maxdepth=1)
            >>> tree.predict(type="prob").iloc[1].quantile(0.5).lower.tolist()
            [859.0]
        """
        return quantiles_of([self._curve], probs, with_limits=flag("conf_int", conf_int))

    def __call__(self, times: ArrayLike) -> Floats:
        """The probability of surviving beyond these times."""
        return np.append(1.0, self.surv)[np.searchsorted(self.time, times, side="right")]

    def __repr__(self) -> str:
        cases, events = self.n_risk.max(initial=0), self.n_event.sum()
        return f"<survival curve: n = {cases:g}, events = {events:g}, median = {self.median:g}>"

    @functools.cached_property
    def _curve(self) -> Curve:
        if isinstance(self._source, _Cases):
            return survfit.kaplan_meier(*self._source)
        censored = self.n_risk - np.append(self.n_risk[1:], 0) - self.n_event
        table = EventTable(self.time, self.n_risk, self.n_event, censored)
        return self._source or survfit.curve_of(table)

    def _without_rows(self) -> Self:
        return replace(self, _source=self._source and self._curve)


def kaplan_meier(times: Floats, events: Floats, weights: Floats) -> SurvivalCurve:
    """The curve of the rows with positive weight, at each distinct time."""
    if not (counted := weights > 0).any():
        return SurvivalCurve(np.empty(0), np.empty(0), np.empty(0))
    cases = _Cases(FollowUp(times, events).take(counted).with_near_ties_merged(), weights[counted])
    table = event_table(*cases)
    source = cases if (cases.weights % 1).any() else None
    return SurvivalCurve(table.time, table.n_risk, table.n_event, source)


def pooled(curves: Sequence[SurvivalCurve]) -> SurvivalCurve:
    """The curve of all their rows, which were not fractionally weighted."""
    times = np.concatenate([curve.time for curve in curves] * 2)
    weights = np.concatenate([*(c.n_event for c in curves), *(c.n_censor for c in curves)])
    return kaplan_meier(times, np.repeat([1.0, 0.0], len(times) // 2), weights)


def log_rank_scores(times: Floats, events: Floats) -> Floats:
    """The Nelson-Aalen cumulative hazard at each row's time, less its event."""
    distinct, places = np.unique(times, return_inverse=True)
    at_risk = np.cumsum(np.bincount(places)[::-1])[::-1]
    return long_cumsum(np.bincount(places, events, len(distinct)) / at_risk)[places] - events
