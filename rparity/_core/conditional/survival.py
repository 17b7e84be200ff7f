"""Log-rank scores and Kaplan-Meier curves: lifelines' event table, accumulated as R does."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.values.arithmetic import long_cumsum
from rparity._core.values.arrays import Floats


@dataclass(frozen=True, eq=False, repr=False)
class SurvivalCurve:
    """A Kaplan-Meier curve, with the components of R's `survfit`. Call it with times."""

    time: Floats
    n_risk: Floats
    n_event: Floats

    @property
    def surv(self) -> Floats:
        """The probability of surviving beyond each `time`."""
        return np.cumprod((self.n_risk - self.n_event) / self.n_risk, dtype=float)

    @property
    def median(self) -> float:
        """The median as the ctrees take it, which is infinite if the curve stays above 0.5."""
        # The comparisons are exact, as in R, so rounding decides whether the curve meets 0.5.
        at_half, below = self.time[self.surv == 0.5], self.time[self.surv < 0.5]
        if len(at_half):
            return float(at_half[0] + (below[0] if len(below) else at_half[-1])) / 2
        return float(below[0]) if len(below) else math.inf

    def __call__(self, times: ArrayLike) -> Floats:
        """The probability of surviving beyond these times."""
        return np.append(1.0, self.surv)[np.searchsorted(self.time, times, side="right")]

    def __repr__(self) -> str:
        cases, events = self.n_risk.max(initial=0), self.n_event.sum()
        return f"<survival curve: n = {cases:g}, events = {events:g}, median = {self.median:g}>"


def kaplan_meier(times: Floats, events: Floats, weights: Floats) -> SurvivalCurve:
    """The curve of the rows with positive weight, at each distinct time."""
    from lifelines.utils import survival_table_from_events

    if not weights.any():
        return SurvivalCurve(*np.empty((3, 0)))
    table = survival_table_from_events(times, events, weights=weights)
    table = table[table["removed"] > 0]
    # Counted from the end, as in R: fractional weights then leave no remainder at the last time.
    at_risk = np.cumsum(table["removed"].to_numpy(float)[::-1])[::-1]
    return SurvivalCurve(table.index.to_numpy(float), at_risk, table["observed"].to_numpy(float))


def log_rank_scores(times: Floats, events: Floats) -> Floats:
    """The Nelson-Aalen cumulative hazard at each row's time, less its event."""
    curve = kaplan_meier(times, events, np.ones(len(times)))
    hazard = long_cumsum(curve.n_event / curve.n_risk)
    return hazard[np.searchsorted(curve.time, times)] - events
