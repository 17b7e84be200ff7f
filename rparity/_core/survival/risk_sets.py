"""Who is at risk when: follow-up times, their near ties, and the table of events."""

from typing import NamedTuple, Self

import numpy as np

from rparity._core.values.arithmetic import mean
from rparity._core.values.arrays import Bools, Floats, Ints

TOLERANCE = 2.0**-26  # R's sqrt(.Machine$double.eps)


class FollowUp(NamedTuple):
    """Rows that are at risk in (start, stop], and then have an event (1) or are censored (0)."""

    stop: Floats
    event: Floats
    start: Floats | None = None

    @classmethod
    def of(cls, columns: Floats) -> Self:
        """From the columns of `Surv(time, event)` or `Surv(start, stop, event)`."""
        return cls(columns[:, -2], columns[:, -1], columns[:, 0] if columns.shape[1] == 3 else None)

    def take(self, rows: Ints | Bools) -> "FollowUp":
        """Some of the rows."""
        start = None if self.start is None else self.start[rows]
        return FollowUp(self.stop[rows], self.event[rows], start)

    def with_near_ties_merged(self) -> "FollowUp":
        """R's `aeqSurv`: times that differ only by rounding take the smallest among them."""
        times = np.unique(self.stop if self.start is None else [self.start, self.stop])
        times = times[np.isfinite(times)]
        gaps = np.diff(times)
        with np.errstate(all="ignore"):
            tied = (gaps <= TOLERANCE) | (gaps / mean(np.abs(times)) <= TOLERANCE)
        if not tied.any():
            return self
        kept = times[np.append(True, ~tied)]

        def merged(values: Floats) -> Floats:
            return np.where(np.isinf(values), values, kept[kept.searchsorted(values, "right") - 1])

        start = None if self.start is None else merged(self.start)
        return FollowUp(merged(self.stop), self.event, start)


class EventTable(NamedTuple):
    """Sums of weights at each distinct stop time."""

    time: Floats
    n_risk: Floats
    n_event: Floats
    n_censor: Floats


def event_table(rows: FollowUp, weights: Floats | None = None) -> EventTable:
    """The table of these rows, those of weight 0 included."""
    if weights is None:
        return _counted(rows)
    # Row by row from the last time, as in R: fractional weights then leave no remainder there.
    backwards = np.argsort(rows.stop, kind="stable")[::-1]
    time, place = np.unique(rows.stop[backwards], return_inverse=True)
    event, moves, changes = rows.event[backwards], rows.stop[backwards], weights[backwards]
    n_event = np.bincount(place, changes * event).astype(float)
    n_censor = np.bincount(place, changes * (1 - event)).astype(float)
    if rows.start is not None:
        entries = np.argsort(rows.start, kind="stable")[::-1]
        # At each time, R first adds the rows that stop there and then takes out those yet to start.
        left_at = np.append(-np.inf, time)[time.searchsorted(rows.start[entries], "right")]
        moves = np.append(moves, left_at)
        order = np.argsort(-moves, kind="stable")
        moves, changes = moves[order], np.append(changes, -weights[entries])[order]
    n_risk = np.cumsum(changes, dtype=float)[np.searchsorted(-moves, -time, "right") - 1]
    return EventTable(time, n_risk, n_event, n_censor)


def _counted(rows: FollowUp) -> EventTable:
    """Counts are exact in any order, so the times can be sorted without their rows."""
    time, leaving = np.unique(rows.stop, return_counts=True)
    n_event = np.diff(np.sort(rows.stop[rows.event > 0]).searchsorted(time, "right"), prepend=0)
    entered = len(rows.stop) if rows.start is None else np.sort(rows.start).searchsorted(time)
    n_risk = entered - (np.cumsum(leaving) - leaving)
    return EventTable(time, n_risk + 0.0, n_event + 0.0, (leaving - n_event).astype(float))


def tied_steps(events: Ints) -> tuple[Ints, Floats]:
    """Efron's split of ties: for each of a time's m events, the time's position and j/m."""
    place = np.repeat(np.arange(len(events)), events)
    return place, (np.arange(len(place)) - (np.cumsum(events) - events)[place]) / events[place]
