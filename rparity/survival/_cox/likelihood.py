"""The partial likelihood of Cox (1972), with ties as in Breslow (1974) or Efron (1977), or exact.

Efron's method splits a time's m events into m steps, at the j-th of which the share j/m of their
risk has left. The mean of x at each step lies on one line, so a time needs only two rows of means.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rparity._core.runtime.job import Job
from rparity._core.survival.risk_sets import tied_steps
from rparity._core.values.arithmetic import exp, log
from rparity._core.values.arrays import Floats, Ints
from rparity.survival._algebra import ROUNDING, row_products, weighted_products
from rparity.survival._kernels import add_rows, sum_over_subsets
from rparity.survival._risk_sets import RiskSets
from rparity.survival._rows import summed_by_group

_BRIEF_WORK = 1e7
_PARTS = 5  # in which the sets' means are made, if every row has a set of its own
_COLUMN_PARTS = 16  # in which the scores are made


class Value(NamedTuple):
    """A log-likelihood with its first two derivatives."""

    loglik: float
    score: Floats
    information: Floats

    @property
    def is_finite(self) -> bool:
        """Whether nothing overflowed."""
        return all(np.isfinite(part).all() for part in self)


class _Lines(NamedTuple):
    """Some sets' means of x over their steps, and the direction in which those of ties move."""

    sets: slice
    ties: slice
    means: Floats
    directions: Floats


class PartialLikelihood:
    """All that does not depend on the coefficients. `x` is centred and stored by row."""

    def __init__(self, sets: RiskSets, x: Floats, weights: Floats, splits_ties: bool) -> None:
        self.sets, self.x, self.weights = sets, x, weights
        self.event_weight = sets.of_events(weights)
        self.tied = np.flatnonzero((sets.events > 1) & splits_ties)
        self.step_set, self.gone = tied_steps(sets.events[self.tied])
        among_tied = np.full(len(sets), -1)
        among_tied[self.tied] = np.arange(len(self.tied))
        self.tied_place = np.full(len(x), -1)  # for each event in a tie, its place in `tied`
        self.tied_place[sets.event_rows] = among_tied[sets.event_set]
        self.signed = np.zeros(len(x))  # the weight of each event
        self.signed[sets.event_rows] = weights[sets.event_rows]
        self.observed = self.signed @ x

    def mean_of_steps(self, values: Floats) -> Floats:
        """For each tied time, the mean over its steps."""
        counts = self.sets.events[self.tied]
        return np.add.reduceat(values, np.cumsum(counts) - counts) / counts

    def value(self, beta: Floats, offset: Floats) -> Value:
        """At these coefficients."""
        hazards = Hazards(self, row_products(self.x, beta) + offset)
        expected, information = hazards.moments()
        return Value(hazards.loglik(), self.observed - expected, information)


class Hazards:
    """The steps of the baseline hazard for one linear predictor, and what follows from them."""

    @np.errstate(all="ignore")
    def __init__(self, model: PartialLikelihood, eta: Floats) -> None:
        self.model, self.sets, self._eta = model, model.sets, eta
        self.relative_risk = exp(eta)
        self._risk = model.weights * self.relative_risk
        self.total = self.sets.at_risk(self._risk)
        tied, self.step = model.tied, model.event_weight / self.total
        self._dying = self.sets.of_events(self._risk)[tied] / self.total[tied]
        self._tied_step = self.step[tied]
        # For each step of a tie: how much larger it is than the first, and where its mean lies.
        self._boost = 1 / (1 - model.gone * self._dying[model.step_set])
        self._shift = model.mean_of_steps(model.gone * self._boost)
        self._lag = self._shift[model.step_set] - model.gone * self._boost
        self.step[tied] *= model.mean_of_steps(self._boost)

    def loglik(self) -> float:
        """The log of the partial likelihood."""
        model, d = self.model, self.model.event_weight
        of_ties = d[model.tied] @ model.mean_of_steps(log(self._boost))
        return float(model.signed @ self._eta - d @ log(self.total) + of_ties)

    def _lines(self, x: Floats, parts: int = 1) -> Iterator[_Lines]:
        """For some columns. In several parts, the means take little room beside the rows."""
        model = self.model
        shares = self._risk / np.append(self.total[model.tied], 1)[model.tied_place]
        for sets, means in self.sets.sums_at_risk(self._risk, x, parts):
            means /= self.total[sets, None]
            ties = slice(*model.tied.searchsorted([sets.start, sets.stop]).tolist())
            tied = model.tied[ties] - sets.start
            directions = np.zeros((len(tied), x.shape[1]))
            if len(tied):
                add_rows(directions, ties.start, model.tied_place, shares, x)
                directions -= self._dying[ties, None] * means[tied]
                means[tied] -= self._shift[ties, None] * directions
            yield _Lines(sets, ties, means, directions)

    def expected(self, factors: Floats | None = None) -> Floats:
        """Each row's cumulative hazard; each set's part is multiplied by its one of `factors`."""
        step, missed = self.step, self._tied_step * self._shift
        if factors is not None:
            step, missed = step * factors, missed * factors[self.model.tied]
        hazard = self.sets.while_at_risk(step) - np.append(missed, 0)[self.model.tied_place]
        return self.relative_risk * hazard

    def moments(self, factors: Floats | None = None) -> tuple[Floats, Floats]:
        """The events' expected sum of x, and the information, with `factors` likewise."""
        model, x = self.model, self.model.x
        d = model.event_weight if factors is None else model.event_weight * factors
        squares = weighted_products(x, model.weights * self.expected(factors))
        spread = d[model.tied] * model.mean_of_steps(self._lag**2)
        total, found = np.zeros(len(squares)), squares.copy()
        for sets, ties, means, directions in self._lines(x, 1 + _PARTS * len(d) // len(x)):
            total += d[sets] @ means
            found -= weighted_products(means, d[sets])
            found -= weighted_products(directions, spread[ties])
        if factors is None:
            is_noise = np.abs(found.diagonal()) < ROUNDING * squares.diagonal()
            found[is_noise], found[:, is_noise] = 0, 0
        return total, found

    def information(self, factors: Floats | None = None) -> Floats:
        """Minus the second derivative of the log-likelihood, with `factors` likewise."""
        return self.moments(factors)[1]

    def step_variance(self) -> Floats:
        """That of each `step`, if the coefficients were known."""
        variance = self.model.event_weight / self.total**2
        variance[self.model.tied] *= self.model.mean_of_steps(self._boost**2)
        return variance

    def step_gradient(self) -> Floats:
        """How fast each `step` falls with the coefficients."""
        return self._gradient(next(self._lines(self.model.x)))

    def _gradient(self, lines: _Lines) -> Floats:
        gradient = self.step[:, None] * lines.means
        tilt = self._tied_step * self.model.mean_of_steps(self._boost * self._lag)
        gradient[self.model.tied] += tilt[:, None] * lines.directions
        return gradient

    def schoenfeld(self) -> Floats:
        """For each of `sets.event_rows`, its x less its set's mean."""
        x = self.model.x
        return x[self.sets.event_rows] - next(self._lines(x)).means[self.sets.event_set]

    def scores(self, weights: Floats, clusters: Ints | None = None) -> Floats:
        """Each row's share of the score with these weights, or each cluster's."""
        x, expected = self.model.x, self.expected()
        found = np.empty((len(x) if clusters is None else clusters.max() + 1, x.shape[1]))
        step = max(1, x.shape[1] // _COLUMN_PARTS)
        for first in range(0, x.shape[1], step):
            columns = slice(first, first + step)
            by_row = self._scores_of(x[:, columns].copy(), expected)
            found[:, columns] = summed_by_group(by_row * weights[:, None], clusters)
        return found

    def _scores_of(self, x: Floats, expected: Floats) -> Floats:
        model, sets, lines = self.model, self.sets, next(self._lines(x))
        tilt = model.mean_of_steps(model.gone * self._boost * self._lag)
        missed = self._shift[:, None] * lines.means[model.tied] + tilt[:, None] * lines.directions
        found, in_tie = sets.while_at_risk(self._gradient(lines)), model.tied_place >= 0
        found[in_tie] -= (self._tied_step[:, None] * missed)[model.tied_place[in_tie]]
        found *= self.relative_risk[:, None]
        found -= expected[:, None] * x
        found[sets.event_rows] += x[sets.event_rows] - lines.means[sets.event_set]
        return found


class ExactLikelihood:
    """Each time's events are held against every subset of as many rows at risk."""

    def __init__(self, model: PartialLikelihood) -> None:
        self._model, sets = model, model.sets
        used = np.flatnonzero(sets.end > sets.first)
        self._rows = used[np.argsort(-sets.end[used], kind="stable")]
        # Going back in time, set k gains the rows from `bounds[k + 1]` to `bounds[k]`.
        self._bounds = (-sets.end[self._rows]).searchsorted(-np.arange(len(sets) + 1))

    def _plans(self) -> Iterator[tuple[Ints, Ints]]:
        """The rows and the plan for each call of the kernel."""
        sets, bounds = self._model.sets, self._bounds
        run = np.cumsum(sets.opens)
        if not sets.has_late_entries:
            lift, closes = run * (sets.events.max() + 1), np.append(sets.opens[1:], True)
            deepest = np.maximum.accumulate(sets.events + lift) - lift
            plan = np.column_stack([bounds[1:], bounds[:-1], closes, deepest, sets.events])
            yield self._rows, plan[::-1].copy()
            return
        # Where rows leave again, no set can build on another.
        for place, next_run in enumerate(run.searchsorted(run, "right")):
            rows = self._rows[bounds[next_run] : bounds[place]]
            rows, size = rows[sets.first[rows] <= place], sets.events[place]
            yield rows, np.array([[0, len(rows), 1, size, size]])

    def value(self, beta: Floats, offset: Floats) -> Value:
        """At these coefficients."""
        model, width = self._model, len(beta)
        eta, lower = row_products(model.x, beta) + offset, np.tril_indices(width)
        total = np.zeros(1 + width + len(lower[0]))
        state = np.zeros((model.sets.events.max() + 2, len(total)))

        def add_up() -> None:
            for rows, plan in self._plans():
                sum_over_subsets(model.x, eta, rows, plan, state, total, job.signals)
                if job.stopped:
                    return

        with Job("coxph", 1, brief=state.size * len(eta) < _BRIEF_WORK) as job:
            job.run(add_up)
        information = np.zeros((width, width))
        information[lower] = information.T[lower] = total[1 + width :]
        loglik = float(model.signed @ eta - total[0])
        return Value(loglik, model.observed - total[1 : 1 + width], information)
