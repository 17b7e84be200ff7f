"""The distributions of counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rparity._core.values.arrays import Bools, Floats
from rparity.stats._classical.distributions.law import CountLaw, Law, is_fraction
from rparity.stats._classical.distributions.special import (
    beta_tail,
    gamma_tail,
    log_binomial_mass,
    log_poisson_mass,
)


@dataclass(frozen=True)
class Binomial(CountLaw):
    """The binomial distribution."""

    size: Floats
    prob: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        is_count = (self.size >= 0) & (self.size < np.inf) & ~is_fraction(self.size)
        return is_count & (self.prob >= 0) & (self.prob <= 1)

    def _support(self) -> tuple[Any, Any]:
        return 0.0, np.rint(self.size)

    def _atom(self) -> Floats:
        is_sure = (self.prob == 0) | (self.prob == 1) | (self.size == 0)
        return np.where(is_sure, np.rint(self.size) * self.prob, np.nan)

    def _moments(self) -> tuple[Floats, Floats, Floats]:
        variance = self.size * self.prob * (1 - self.prob)
        return self.size * self.prob, variance, variance * (1 - 2 * self.prob)

    def _log_density(self, x: Floats) -> Floats:
        return log_binomial_mass(x, np.rint(self.size), self.prob, 1 - self.prob)

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        shapes = np.maximum(x + 1, 1), np.maximum(np.rint(self.size) - x, 1)
        return beta_tail(self.prob, 1 - self.prob, *shapes, not upper, log)


@dataclass(frozen=True)
class Poisson(CountLaw):
    """The Poisson distribution."""

    mean: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return self.mean >= 0

    def _support(self) -> tuple[Any, Any]:
        return 0.0, np.where(self.mean == 0, 0, np.inf)

    def _atom(self) -> Floats:
        return np.where(self.mean == 0, 0, np.nan)

    def _moments(self) -> tuple[Floats, Floats, Floats]:
        return self.mean, self.mean, self.mean

    def _log_density(self, x: Floats) -> Floats:
        return log_poisson_mass(x, self.mean)

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        return gamma_tail(self.mean, np.maximum(x + 1, 1), not upper, log)


@dataclass(frozen=True)
class NegativeBinomial(CountLaw):
    """The failures before `size` successes; `odds` are those of a failure."""

    size: Floats
    odds: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return (self.size >= 0) & (self.odds >= 0) & (self.odds < np.inf)

    def _support(self) -> tuple[Any, Any]:
        return 0.0, np.where(self.size * self.odds == 0, 0, np.inf)

    def _atom(self) -> Floats:
        return np.where(self.size * self.odds == 0, 0, np.nan)

    def _moments(self) -> tuple[Floats, Floats, Floats]:
        variance = self.size * self.odds * (1 + self.odds)
        return self.size * self.odds, variance, variance * (1 + 2 * self.odds)

    def _chances(self) -> tuple[Floats, Floats]:
        return 1 / (1 + self.odds), self.odds / (1 + self.odds)

    def _log_density(self, x: Floats) -> Floats:
        success, failure = self._chances()
        masses = log_binomial_mass(x, x + self.size, failure, success)
        return masses - np.log1p(x / self.size)

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        return beta_tail(*self._chances(), self.size, np.maximum(x + 1, 1), upper, log)


LAWS: dict[str, type[Law]] = {"binom": Binomial, "pois": Poisson}
