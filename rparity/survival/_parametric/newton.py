"""The likelihood of a location-scale regression, and R's path to its maximum."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rparity._core.values.arithmetic import exp
from rparity._core.values.arrays import Floats, Ints
from rparity.survival._algebra import Inverse, weighted_products
from rparity.survival._parametric.distributions import Derivatives, Law, Responses

_LARGEST_FALL = 1.1  # of a log scale, in a step that has failed once


class Limits(NamedTuple):
    """When to stop, and what counts as aliased."""

    iterations: int
    change: float
    pivot: float


class Maximum(NamedTuple):
    """Where the iteration stopped."""

    point: Floats
    loglik: float
    variance: Floats
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False)
class Likelihood:
    """A point is the coefficients and then each stratum's log scale, unless `scale` is fixed."""

    law: Law
    responses: Responses
    x: Floats
    weights: Floats
    offset: Floats
    strata: Ints
    scale: float | None

    @property
    def scales(self) -> int:
        """How many are estimated."""
        return 0 if self.scale else int(self.strata.max()) + 1

    def by_row(self, point: Floats) -> Derivatives:
        """The derivatives at a point."""
        beta, log_scales = np.split(point, [self.x.shape[1]])
        return self.responses.derivatives(
            self.law, self.x @ beta + self.offset, self.sigma(log_scales)
        )

    def sigma(self, log_scales: Floats) -> Floats:
        """Each row's scale."""
        return np.full(len(self.x), self.scale) if self.scale else exp(log_scales)[self.strata]

    def _sums(self, xx: Floats, xs: Floats, ss: Floats) -> Floats:
        """A matrix by parameters, from each row's second derivatives or products of first ones."""
        block = weighted_products(self.x, self.weights * xx)
        if not self.scales:
            return block
        xs = self.weights * xs
        cross = xs[None] @ self.x
        if self.scales > 1:
            cross = np.transpose([np.bincount(self.strata, xs * column) for column in self.x.T])
        return np.block(
            [[block, cross.T], [cross, np.diag(np.bincount(self.strata, self.weights * ss))]]
        )

    def _information(self, rows: Derivatives, limits: Limits) -> Inverse:
        return Inverse(self._sums(-rows.ddg, -rows.dsg, -rows.dds), limits.pivot, is_absolute=True)

    def _step(self, rows: Derivatives, limits: Limits) -> Floats:
        """Newton's, or where the likelihood is not concave that of Berndt and others (1974)."""
        inverse = self._information(rows, limits)
        if inverse.is_indefinite:
            products = self._sums(rows.dg**2, rows.dg * rows.ds, rows.ds**2)
            inverse = Inverse(products, limits.pivot, is_absolute=True)
        by_scale = np.bincount(self.strata, self.weights * rows.ds)[: self.scales]
        return inverse.matrix @ np.append((self.weights * rows.dg) @ self.x, by_scale)

    def _loglik(self, rows: Derivatives) -> float:
        is_finite = all(np.isfinite(self.weights @ part) for part in rows)
        return float(self.weights @ rows.g) if is_finite else -np.inf

    def start(self, log_scales: Floats, pivot: float) -> Floats:
        """One step of weighted least squares from predictors that equal the responses."""
        middle = self.responses.middle
        rows = self.responses.derivatives(self.law, middle, self.sigma(log_scales))
        weights = -rows.ddg * self.weights
        target = (weights * (middle - self.offset) + self.weights * rows.dg) @ self.x
        beta = Inverse(weighted_products(self.x, weights), pivot).matrix @ target
        return np.append(beta, log_scales)

    @np.errstate(all="ignore")
    def maximum(self, point: Floats, limits: Limits) -> Maximum:
        """Iterate from `point`."""
        rows = self.by_row(point)
        best, failures = self._loglik(rows), 0
        if not limits.iterations:
            return Maximum(point, best, self._information(rows, limits).matrix, 0, False)
        trial = point + self._step(rows, limits)
        for iteration in range(1, limits.iterations + 1):
            found = self._loglik(rows := self.by_row(trial))
            change = min(abs(best - found), abs(1 - np.divide(best, found)))
            if not failures and change <= limits.change:
                variance = self._information(rows, limits).matrix
                return Maximum(trial, found, variance, iteration, True)
            if found >= best:
                point, best, failures = trial, found, 0
                trial = point + self._step(rows, limits)
            else:
                trial, failures = self._shrunken(point, trial, not failures), failures + 1
        # R takes one more full step if it gains, but reports the likelihood before it.
        if not failures and self._loglik(self.by_row(trial)) >= best:
            point = trial
        variance = self._information(self.by_row(point), limits).matrix
        return Maximum(point, best, variance, limits.iterations, False)

    def _shrunken(self, point: Floats, trial: Floats, is_first: bool) -> Floats:
        shorter, width = (trial + 2 * point) / 3, self.x.shape[1]
        if is_first:
            shorter[width:] = np.maximum(shorter[width:], point[width:] - _LARGEST_FALL)
        return shorter


def spread(x: Floats, strata: Ints, scales: int, by_predictor: Floats, by_scale: Floats) -> Floats:
    """Each row's gradient by the coefficients and the log scales, from its two derivatives."""
    own = np.zeros((len(x), scales))
    if scales:
        own[np.arange(len(x)), strata] = by_scale
    return np.hstack([by_predictor[:, None] * x, own])
