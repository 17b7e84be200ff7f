"""The likelihood of a cumulative link model (McCullagh, 1980), in the parameters of R's optimiser.

Those are the slopes, the first threshold, and the logarithms of the gaps between thresholds.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from rparity._core.regression.fitting.links import LINKS
from rparity._core.regression.variable_metric import Limits, Minimum, minimise, pseudo_inverse
from rparity._core.runtime.job import Job
from rparity._core.values.arithmetic import exp, log, long_sum
from rparity._core.values.arrays import Floats, Ints

_FARTHEST = 100.0  # R's limit on the argument of the distribution function
_DIFFERENCE = 1e-3


class Method(NamedTuple):
    """The distribution of the latent variable, and the link of the glm that gives the start."""

    probability: Callable[[Floats], Floats]
    density: Callable[[Floats], Floats]
    first_link: str


def _logistic_density(z: Floats) -> Floats:
    odds = exp(-np.abs(z))
    return odds / (1 + odds) ** 2


def _gumbel_density(z: Floats) -> Floats:
    return exp(-z - exp(-z))


METHODS = {
    "logistic": Method(special.expit, _logistic_density, "logit"),
    "probit": Method(special.ndtr, lambda z: exp(-z * z / 2) / math.sqrt(math.tau), "probit"),
    "loglog": Method(lambda z: exp(-exp(-z)), _gumbel_density, "probit"),
    "cloglog": Method(lambda z: 1 - exp(-exp(z)), lambda z: _gumbel_density(-z), "probit"),
    "cauchit": Method(LINKS["cauchit"].inverse, lambda z: 1 / (math.pi * (1 + z * z)), "cauchit"),
}


@np.errstate(all="ignore")
def class_probabilities(method: str, predictor: Floats, thresholds: Floats) -> Floats:
    """A column for each class."""
    cumulative = METHODS[method].probability(thresholds - predictor[:, None])
    return np.diff(cumulative, prepend=0, append=1)


@dataclass(frozen=True, eq=False)
class OrdinalLikelihood:
    """Minus the log-likelihood."""

    x: Floats  # without an intercept
    codes: Ints
    weights: Floats
    offset: Floats
    method: str

    def _limits(self, point: Floats) -> tuple[Floats, Floats]:
        """Each row's arguments at the thresholds above and below its class."""
        slopes, thresholds = self.split(point)
        predictor, ends = self.offset + self.x @ slopes, np.r_[-np.inf, thresholds, np.inf]
        above = np.minimum(_FARTHEST, ends[self.codes + 1] - predictor)
        return above, np.maximum(-_FARTHEST, ends[self.codes] - predictor)

    def split(self, point: Floats) -> tuple[Floats, Floats]:
        """The slopes and the thresholds."""
        width = self.x.shape[1]
        return point[:width], np.cumsum([point[width], *exp(point[width + 1 :])])

    def value(self, point: Floats, ceiling: float) -> float:
        """Infinite if a row is impossible."""
        above, below = map(METHODS[self.method].probability, self._limits(point))
        if not (above > below).all():
            return math.inf
        return -long_sum(self.weights * log(above - below))

    def pulls(self, point: Floats) -> tuple[Floats, Floats]:
        """The derivatives of each row's log-likelihood by the thresholds above and below it."""
        (probability, density, _), (above, below) = METHODS[self.method], self._limits(point)
        own = probability(above) - probability(below)
        scale = self.weights / own if (own > 0).all() else math.nan
        return density(above) * scale, -density(below) * scale

    def gradient(self, point: Floats) -> Floats:
        """The exact one."""
        (above, below), count = self.pulls(point), len(point) - self.x.shape[1]
        by_threshold = np.bincount(self.codes, above, count + 1)[:-1]
        by_threshold += np.bincount(self.codes, below, count + 1)[1:]
        return np.r_[(above + below) @ self.x, -by_threshold] @ _jacobian(point, self.x.shape[1])

    def minimum(self, slopes: Floats, thresholds: Floats, limits: Limits) -> Minimum:
        """Where the optimiser stops, if it starts from these."""
        with Job("polr", limits.maxit) as job:
            return minimise(self, parameters_of(slopes, thresholds), limits, job.advance)

    @np.errstate(all="ignore")
    def hessian(self, point: Floats) -> Floats:
        """By differences, as in R: the exact one gives other digits."""
        steps = np.eye(len(point)) * _DIFFERENCE
        rows = np.array(
            [self.gradient(point + step) - self.gradient(point - step) for step in steps]
        )
        return (rows + rows.T) / (4 * _DIFFERENCE)


@np.errstate(divide="ignore")
def parameters_of(slopes: Floats, thresholds: Floats) -> Floats:
    """The optimiser's."""
    return np.r_[slopes, thresholds[0], log(np.diff(thresholds))]


def _jacobian(point: Floats, width: int) -> Floats:
    """The derivatives of the `width` slopes and of the thresholds by the optimiser's parameters."""
    matrix, rates = np.eye(len(point)), np.r_[1, exp(point[width + 1 :])]
    matrix[width:, width:] = np.tril(np.tile(rates, (len(rates), 1)))
    return matrix


def covariance_of(point: Floats, width: int, hessian: Floats) -> Floats:
    """That of the `width` slopes and of the thresholds, from the optimiser's Hessian."""
    jacobian = _jacobian(point, width)
    return jacobian @ pseudo_inverse(hessian) @ jacobian.T
