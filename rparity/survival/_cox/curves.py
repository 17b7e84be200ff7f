"""Survival curves from a Cox model: Tsiatis (1981), and Kalbfleisch and Prentice (1980)."""

from collections.abc import Sequence

import numpy as np

from rparity._core.survival.curve import Confidence, Curve
from rparity._core.survival.risk_sets import EventTable, event_table
from rparity._core.values.arrays import Floats, Ints
from rparity.survival._algebra import quadratic_forms
from rparity.survival._cox.fit import CoxObserved
from rparity.survival._cox.likelihood import Hazards
from rparity.survival._rows import rows_by_group

_BISECTIONS = 35


class Baseline:
    """The cumulative hazard of a row whose predictor is 0, at all stop times of each stratum.

    `variance` is that of the coefficients, or None if no errors are wanted.
    """

    def __init__(
        self, observed: CoxObserved, hazards: Hazards, variance: Floats | None, is_product: bool
    ) -> None:
        times, sets = observed.times, hazards.sets
        members = rows_by_group(observed.strata, len(times.stop))
        self.sizes = np.array([len(own) for own in members])
        self._tables = [event_table(times.take(own), observed.weights[own]) for own in members]
        lengths = [len(table.time) for table in self._tables]
        self._bounds, self._variance = np.cumsum([0, *lengths]), variance
        at = np.repeat(np.arange(len(members)), lengths), np.hstack([t.time for t in self._tables])
        self._hazard = sets.up_to(hazards.step, *at)
        self._log_survival = sets.up_to(_log_factors(hazards), *at) if is_product else -self._hazard
        if variance is not None:
            self._gradient = sets.up_to(hazards.step_gradient(), *at)
            steps = _greenwood(hazards) if is_product else hazards.step_variance()
            self._own_variance = sets.up_to(steps, *at)
            self._own_variance += quadratic_forms(self._gradient, variance)

    @np.errstate(all="ignore")
    def curve(self, stratum: int, x: Floats, risk: float, confidence: Confidence) -> Curve:
        """That of a centred row with this relative risk."""
        own = slice(*self._bounds[stratum : stratum + 2])
        hazard = self._hazard[own]
        errors = np.full(len(hazard), np.nan)
        if self._variance is not None:
            lever = self._variance @ x
            spread = hazard * (hazard * (x @ lever) - 2 * (self._gradient[own] @ lever))
            errors = risk * np.sqrt(np.maximum(self._own_variance[own] + spread, 0))
        table: EventTable = self._tables[stratum]
        survival = np.exp(risk * self._log_survival[own])
        return Curve(*table, survival, errors, risk * hazard, errors, True, confidence)


def _greenwood(hazards: Hazards) -> Floats:
    d, total = hazards.model.event_weight, hazards.total
    return d / (total * np.where(d >= total, total, total - d))


@np.errstate(all="ignore")
def _log_factors(hazards: Hazards) -> Floats:
    """The log of the baseline's chance to outlive each event time, by maximum likelihood."""
    sets = hazards.sets
    risk, weights = hazards.relative_risk[sets.event_rows], hazards.model.weights[sets.event_rows]
    guess, stride = np.full(len(sets), 0.5), 0.25
    for _ in range(_BISECTIONS):
        total = np.bincount(sets.event_set, weights * risk / (1 - guess[sets.event_set] ** risk))
        guess, stride = guess + np.where(total < hazards.total, stride, -stride), stride / 2
    factors, alone = np.log(guess), sets.events[sets.event_set] == 1
    share = np.minimum(weights * risk / hazards.total[sets.event_set], 1)
    factors[sets.event_set[alone]] = (np.log1p(-share) / risk)[alone]
    return factors


def hazards_until(
    hazards: Hazards, x: Floats, strata: Ints, ends: Sequence[Floats], variance: Floats | None
) -> tuple[Floats, Floats | None]:
    """The baseline's hazard in each row's interval, and its variance for the row's `x`.

    `ends` are the stops, or the starts and the stops.
    """
    sets, totals, variances = hazards.sets, [], []
    for times in ends:
        totals.append(sets.up_to(hazards.step, strata, times))
        if variance is not None:
            gap = totals[-1][:, None] * x - sets.up_to(hazards.step_gradient(), strata, times)
            own = sets.up_to(hazards.step_variance(), strata, times)
            variances.append(own + quadratic_forms(gap, variance))
    if len(ends) == 1:
        return totals[0], variances[0] if variances else None
    return totals[1] - totals[0], variances[1] - variances[0] if variances else None
