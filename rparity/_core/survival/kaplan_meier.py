"""The estimates of Kaplan and Meier (1958) and of Nelson and Aalen, with their errors.

Errors are Greenwood's, or the infinitesimal jackknife's: see Therneau and Grambsch (2000),
"Modeling Survival Data", chapter 2.
"""

from dataclasses import replace

import numpy as np

from rparity._core.survival.curve import Curve
from rparity._core.survival.risk_sets import EventTable, FollowUp, event_table, tied_steps
from rparity._core.values.arrays import Floats, Ints


def curve_of(table: EventTable) -> Curve:
    """The Kaplan-Meier curve with Greenwood's errors, which needs no more than the table."""
    n, d = table.n_risk, table.n_event
    return Curve(
        *table,
        surv=np.cumprod(np.where(d > 0, _ratio(d, n - d, n), 1.0), dtype=float),
        std_err=np.sqrt(np.cumsum(_ratio(d, d, n * (n - d)))),
        cumhaz=np.cumsum(_ratio(d, d, n)),
        std_chaz=np.sqrt(np.cumsum(_ratio(d, d, n * n))),
    )


def kaplan_meier(
    rows: FollowUp,
    weights: Floats | None = None,
    *,
    robust: bool | None = None,
    clusters: Ints | None = None,
    from_hazard: bool = False,
    split_ties: bool = False,
) -> Curve:
    """R's `survfit` of one group, whose near ties are already merged.

    Errors are the jackknife's if `robust`, and by default if a weight is fractional, as in R.
    `from_hazard` is R's `stype = 2`, and `split_ties` its `ctype = 2`.
    """
    table = event_table(rows, weights)
    curve, n, d = curve_of(table), table.n_risk, table.n_event
    hazard_drift, hazard_jump = _ratio(d, d, n * n), _ratio(d, 1.0, n)
    if split_ties:
        hazard, hazard_drift, hazard_jump = _fleming_harrington(rows, table)
        curve = replace(curve, cumhaz=np.cumsum(hazard), std_chaz=np.sqrt(np.cumsum(hazard_drift)))
    if are_fractional(weights) if robust is None else robust:
        weights = np.ones(len(rows.stop)) if weights is None else weights
        error = _Jackknife(rows, weights, clusters, table.time).error
        outlived = np.where(n > d, d, 0)
        log_error = error(_ratio(outlived, d, n * (n - d)), _ratio(outlived, 1.0, n - d))
        std_chaz = error(hazard_drift, hazard_jump)
        curve = replace(curve, std_err=curve.surv * log_error, std_chaz=std_chaz)
        # It is the error of log S if `from_hazard`, but R goes by its other choice.
        curve = replace(curve, logse=split_ties)
    if from_hazard:
        return replace(curve, surv=np.exp(-curve.cumhaz), std_err=curve.std_chaz)
    return curve


def are_fractional(weights: Floats | None) -> bool:
    """Whether some weight is no count of rows, which makes R's errors robust."""
    return weights is not None and bool((weights != np.floor(weights)).any())


def _ratio(events: Floats, numerator: Floats | float, denominator: Floats) -> Floats:
    """The ratio at the times with events, and 0 at the others."""
    with np.errstate(all="ignore"):
        return np.where(events > 0, numerator / denominator, 0)


def _fleming_harrington(rows: FollowUp, table: EventTable) -> tuple[Floats, Floats, Floats]:
    """The hazard with ties split, its fall with any weight at risk, and its rise with an event."""
    count = len(table.time)
    events = np.bincount(table.time.searchsorted(rows.stop[rows.event > 0]), minlength=count)
    place, gone = tied_steps(events)
    d, m = table.n_event[place], events[place]
    inverse = _ratio(d, 1.0, table.n_risk[place] - gone * d)
    steps = (d / m * inverse, d / m * inverse**2, inverse / m + gone * d / m * inverse**2)
    hazard, drift, jump = (np.bincount(place, step, count).astype(float) for step in steps)
    return hazard, drift, jump


class _Jackknife:
    """The root of the summed squares of the clusters' influences, in the time of a sort.

    A cluster's influence is a + b * A(t), where A adds up a drift that is common to all, and a and
    b change only when one of its rows enters or leaves.
    """

    def __init__(
        self, rows: FollowUp, weights: Floats, clusters: Ints | None, time: Floats
    ) -> None:
        count = len(weights)
        entries = (
            np.zeros(count, int) if rows.start is None else time.searchsorted(rows.start, "right")
        )
        places = np.append(entries, time.searchsorted(rows.stop))
        owners = np.tile(np.arange(count) if clusters is None else clusters, 2)
        order = np.lexsort((places, owners))
        self._places, self._is_exit = places[order], order >= count
        self._slopes = np.append(weights, -weights)[order].astype(np.longdouble)
        self._events = np.append(np.zeros(count), weights * rows.event)[order]
        self._opens = np.append(True, np.diff(owners[order]) != 0)

    def error(self, drift: Floats, jump: Floats) -> Floats:
        """For an estimate to which a row adds `drift` while at risk, and -`jump` at its event."""
        total = np.cumsum(np.append(0.0, drift), dtype=np.longdouble)
        moved = -self._slopes * total[self._places + self._is_exit]
        a = self._within_clusters(moved - self._events * jump[self._places])
        b = self._within_clusters(self._slopes)
        aa, ab, bb = (self._over_clusters(product, len(drift)) for product in (a * a, a * b, b * b))
        return np.sqrt(np.maximum(aa + 2 * ab * total[1:] + bb * total[1:] ** 2, 0)).astype(float)

    def _within_clusters(self, changes: np.ndarray) -> np.ndarray:
        running = np.cumsum(changes)
        return running - (running - changes)[self._opens][np.cumsum(self._opens) - 1]

    def _over_clusters(self, states: np.ndarray, count: int) -> np.ndarray:
        changes = np.zeros(count, np.longdouble)
        np.add.at(changes, self._places, states - np.where(self._opens, 0, np.roll(states, 1)))
        return np.cumsum(changes)
