"""Sums over the rows at risk at each event time, and over the event times of each row.

After one sort, each takes one pass, whatever the ties, strata and start times.
"""

from collections.abc import Iterator

import numpy as np

from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arrays import Floats, Ints
from rparity.survival._kernels import accumulate, add_rows


class RiskSets:
    """There is a set for each stratum's each event time, numbered in that order.

    Row i is in the sets from `first[i]` to just before `end[i]`. An event's own set is its last.
    """

    def __init__(self, rows: FollowUp, strata: Ints | None = None) -> None:
        self._times, place = np.unique(rows.stop, return_inverse=True)
        keys = np.arange(len(self._times))
        if strata is not None:
            keys, place = np.unique(self._keys(strata, place), return_inverse=True)
        self.event_rows = np.flatnonzero(rows.event)
        deaths = np.bincount(place[self.event_rows], minlength=len(keys))
        self.events, self._own_keys = deaths[deaths > 0], keys[deaths > 0]
        self.stratum, moment = np.divmod(self._own_keys, len(self._times))
        self.time = self._times[moment]
        self.end: Ints = np.cumsum(deaths > 0, dtype=np.int64)[place]
        self.first = self.passed(strata, rows.start, len(place))
        self.event_set = self.end[self.event_rows] - 1
        self._link()

    def __len__(self) -> int:
        return len(self.events)

    def _keys(self, strata: Ints, moments: Ints | int) -> Ints:
        return strata.astype(np.int64) * len(self._times) + moments

    def passed(self, strata: Ints | None, times: Floats | None, count: int) -> Ints:
        """The number of the first set after each time in its stratum; None is before all times."""
        if times is None:
            if strata is None:
                return np.zeros(count, np.int64)
            return self.stratum.searchsorted(np.arange(strata.max(initial=0) + 1))[strata]
        moments = self._times.searchsorted(times, "right")
        return self._own_keys.searchsorted(
            moments if strata is None else self._keys(strata, moments)
        )

    def _link(self) -> None:
        """Sums start afresh where two sets share no row, so no rounding is carried across."""
        is_used, room = self.end > self.first, len(self) + 1
        spans = np.bincount(self.first[is_used], minlength=room)
        spans -= np.bincount(self.end[is_used] - 1, minlength=room)
        self.opens = np.append(True, np.cumsum(spans) == 0)[: len(self)]
        self._last = np.where(is_used, self.end - 1, -1)
        enters_late = is_used & ~np.append(self.opens, True)[self.first]
        self.has_late_entries = bool(enters_late.any())
        self._before = np.where(enters_late, self.first - 1, -1) if self.has_late_entries else None

    def at_risk(self, weights: Floats) -> Floats:
        """For each set, the sum of its rows' weights."""
        ((_, sums),) = self.sums_at_risk(weights, np.ones((len(weights), 1)), 1)
        return sums[:, 0]

    def sums_at_risk(
        self, weights: Floats, x: Floats, parts: int
    ) -> Iterator[tuple[slice, Floats]]:
        """For each set, the sum of its weighted rows of `x`: in so many parts, from the last."""
        weights, carried = np.require(weights, requirements=["C", "W"]), np.zeros(x.shape[1])
        for part in reversed(range(parts)):
            own = slice(len(self) * part // parts, len(self) * (part + 1) // parts)
            sums = np.zeros((own.stop - own.start, x.shape[1]))
            add_rows(sums, own.start, self._last, weights, x)
            if self._before is not None:
                add_rows(sums, own.start, self._before, -weights, x)
            sums[-1:] += carried
            accumulate(sums, self.opens[own], True)
            if len(sums):
                carried = np.where(self.opens[own.start], 0, sums[0])
            yield own, sums

    def of_events(self, values: Floats) -> Floats:
        """For each set, the sum of a value by row over its events."""
        return np.bincount(self.event_set, values[self.event_rows], len(self)).astype(float)

    def while_at_risk(self, values: Floats) -> Floats:
        """For each row, the sum of a value, or of a row of values, over its sets."""
        running = self._running(values, self.opens)
        if self._before is None:
            return running[self._last]
        return running[self._last] - running[self._before]

    def up_to(self, values: Floats, strata: Ints, times: Floats) -> Floats:
        """The sum of such values over the sets of each stratum, up to each time."""
        running = self._running(values, np.diff(self.stratum, prepend=-1) != 0)
        end, first = (self.passed(strata, limit, len(strata)) for limit in (times, None))
        return running[np.where(end > first, end - 1, -1)]

    def _running(self, values: Floats, opens: np.ndarray) -> Floats:
        """With a last row of zeros, which the place -1 takes."""
        running = np.zeros((len(self) + 1, *values.shape[1:]))
        running[:-1] = values
        accumulate(running if values.ndim == 2 else running[:, None], opens, False)
        return running
