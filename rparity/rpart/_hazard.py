"""The time scale of method "exp", on which survival at the root is exponential with rate 1."""

import numpy as np

from rparity._core.values.arithmetic import long_cumsum, long_sum, quantiles
from rparity._core.values.arrays import Floats

_MOST_INTERVALS = 1000


def cumulative_hazard(time: Floats, status: Floats) -> Floats:
    """Each time's cumulative hazard, if the hazard is constant between events."""
    breaks = np.concatenate([[0], _event_times(time[status == 1])[:-1], [time.max()]])
    lengths = np.diff(breaks)
    interval = np.searchsorted(breaks, time) - 1
    ending = np.bincount(interval, minlength=len(lengths))
    spent = (time - breaks[interval])[np.argsort(interval, kind="stable")]
    within = [long_sum(part) for part in np.split(spent, np.cumsum(ending)[:-1])]
    exposure = lengths * (len(time) - np.cumsum(ending)) + within
    events = np.bincount(interval, status, minlength=len(lengths))
    hazard = np.concatenate([[0], long_cumsum(events / exposure * lengths)])
    below, above = hazard[interval], hazard[interval + 1]
    between = below + (above - below) * ((time - breaks[interval]) / lengths[interval])
    return np.where(time == breaks[interval + 1], above, between)


def _event_times(times: Floats) -> Floats:
    """The distinct times, less those that differ only by rounding, and at most 1001 of them."""
    distinct = np.unique(times)
    spread = distinct[3 * len(distinct) // 4] - distinct[len(distinct) // 4]
    tolerance = float(np.finfo(float).eps * spread)
    kept = [float(distinct[0])]
    for time in distinct.tolist():
        if time - kept[-1] > tolerance:
            kept.append(time)
    if len(kept) > _MOST_INTERVALS:
        return quantiles(np.array(kept), np.arange(_MOST_INTERVALS + 1) / _MOST_INTERVALS)
    return np.array(kept)
