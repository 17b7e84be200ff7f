"""The continuous distributions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from rparity._core.values.arrays import Bools, Floats
from rparity.stats._classical.distributions.law import Law
from rparity.stats._classical.distributions.special import (
    LOG_ROOT_2_PI,
    beta_tail,
    gamma_tail,
    log_binomial_mass,
    log_poisson_mass,
    stirling_error,
)

_AS_GOOD_AS_INFINITE = 1e30
_LARGEST_TO_SQUARE = 1e150
_MOST_DF_FOR_AN_EXACT_F_QUANTILE = 4e5
_LARGEST_PLAIN_SHAPE = 100  # beyond it, the terms of a plain log density cancel too much
_HALF = np.array([0.5])


@dataclass(frozen=True)
class Normal(Law):
    """The normal distribution."""

    mean: Floats
    sd: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return self.sd >= 0

    def _support(self) -> tuple[Any, Any]:
        return -np.inf, np.inf

    def _atom(self) -> Floats:
        return np.where(self.sd == 0, self.mean, np.nan)

    def _log_density(self, x: Floats) -> Floats:
        z = (x - self.mean) / self.sd
        return -(LOG_ROOT_2_PI + 0.5 * z * z + np.log(self.sd))

    def _density(self, x: Floats) -> Floats:
        z = (x - self.mean) / self.sd
        return 1 / np.sqrt(2 * np.pi) * np.exp(-0.5 * z * z) / self.sd

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        z = (self.mean - x if upper else x - self.mean) / self.sd
        return special.log_ndtr(z) if log else special.ndtr(z)

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        return self.mean + (-self.sd if upper else self.sd) * special.ndtri(p)


@dataclass(frozen=True)
class LogNormal(Normal):
    """The distribution whose logarithm is normal."""

    def _support(self) -> tuple[Any, Any]:
        return 0.0, np.inf

    def _atom(self) -> Floats:
        return np.exp(super()._atom())

    def _log_density(self, x: Floats) -> Floats:
        return np.where(x == 0, -np.inf, super()._log_density(np.log(x)) - np.log(x))

    def _density(self, x: Floats) -> Floats:
        return np.where(x == 0, 0, super()._density(np.log(x)) / x)

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        return super()._tail(np.log(x), upper, log)

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        return np.exp(super()._quantile(p, upper))


@dataclass(frozen=True)
class Logistic(Law):
    """The logistic distribution."""

    location: Floats
    scale: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return self.scale > 0

    def _support(self) -> tuple[Any, Any]:
        return -np.inf, np.inf

    def _density(self, x: Floats) -> Floats:
        odds = np.exp(-np.abs(x - self.location) / self.scale)
        return odds / (self.scale * (1 + odds) ** 2)

    def _log_density(self, x: Floats) -> Floats:
        z = np.abs(x - self.location) / self.scale
        return -(z + np.log(self.scale * (1 + np.exp(-z)) ** 2))

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        z = (self.location - x if upper else x - self.location) / self.scale
        return special.log_expit(z) if log else special.expit(z)

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        return self.location + self.scale * np.log((1 - p) / p if upper else p / (1 - p))


@dataclass(frozen=True)
class Uniform(Law):
    """The uniform distribution."""

    low: Floats
    high: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return self.low <= self.high

    def _support(self) -> tuple[Any, Any]:
        return self.low, self.high

    def _atom(self) -> Floats:
        return np.where(self.low == self.high, self.low, np.nan)

    def density(self, x: Floats, log: bool) -> Floats:
        """R's d function, which has no value for an interval without width."""
        width = np.where(self.low < self.high, self.high - self.low, np.nan)
        outside = (x < self.low) | (x > self.high)
        if log:
            return np.where(outside, -np.inf, 0) - np.log(width)
        return ~outside / width

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        share = (self.high - x if upper else x - self.low) / (self.high - self.low)
        return np.log(share) if log else share

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        return self.low + (0.5 - p + 0.5 if upper else p) * (self.high - self.low)


@dataclass(frozen=True)
class Weibull(Law):
    """The Weibull distribution."""

    shape: Floats
    scale: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return (self.shape > 0) & (self.scale > 0)

    def _log_density(self, x: Floats) -> Floats:
        z = x / self.scale
        return special.xlogy(self.shape - 1, z) - z**self.shape + np.log(self.shape / self.scale)

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        return _tail_of_hazard((x / self.scale) ** self.shape, upper, log)

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        return self.scale * _hazard_of_tail(p, upper) ** (1 / self.shape)


@dataclass(frozen=True)
class Exponential(Law):
    """The exponential distribution."""

    rate: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return self.rate >= 0

    def _density(self, x: Floats) -> Floats:
        return np.exp(-x * self.rate) * self.rate

    def _log_density(self, x: Floats) -> Floats:
        return np.log(self.rate) - x * self.rate

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        return _tail_of_hazard(x * self.rate, upper, log)

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        return _hazard_of_tail(p, upper) * (1 / self.rate)


def _tail_of_hazard(hazard: Floats, upper: bool, log: bool) -> Floats:
    """From the cumulative hazard."""
    if upper:
        return -hazard if log else np.exp(-hazard)
    if not log:
        return -np.expm1(-hazard)
    return np.where(hazard < np.log(2), np.log(-np.expm1(-hazard)), np.log1p(-np.exp(-hazard)))


def _hazard_of_tail(p: Floats, upper: bool) -> Floats:
    return -np.log(p) if upper else -np.log1p(-p)


@dataclass(frozen=True)
class Gamma(Law):
    """The gamma distribution, and so the chi-squared."""

    shape: Floats
    scale: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return (self.shape >= 0) & (self.scale > 0)

    def _atom(self) -> Floats:
        return np.where(self.shape == 0, 0, np.nan)

    def _log_density(self, x: Floats) -> Floats:
        z, power = x / self.scale, self.shape - 1
        values = special.xlogy(power, z) - z - special.gammaln(self.shape)
        if (large := self.shape > _LARGEST_PLAIN_SHAPE).any():
            values = np.where(large, log_poisson_mass(power, z), values)
        return values - np.log(self.scale)

    def tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        """R's p function, for which 0 lies below even a distribution that is all at 0."""
        return super().tail(np.where(x == 0, -1, x), upper, log)

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        return gamma_tail(np.maximum(x / self.scale, 0), self.shape, upper, log)

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        return self.scale * (special.gammainccinv if upper else special.gammaincinv)(self.shape, p)


@dataclass(frozen=True)
class Beta(Law):
    """The beta distribution."""

    a: Floats
    b: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return (self.a >= 0) & (self.b >= 0)

    def _support(self) -> tuple[Any, Any]:
        return 0.0, 1.0

    def _atom(self) -> Floats:
        a, b = self.a, self.b
        at_half = np.isinf(a) & np.isinf(b)
        return np.select([at_half, a / b == 0, b / a == 0], [0.5, 0.0, 1.0], np.nan)

    def _log_density(self, x: Floats) -> Floats:
        return _log_beta_density(x, 1 - x, self.a, self.b)

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        inside = np.clip(x, 0, 1)
        return beta_tail(inside, 1 - inside, self.a, self.b, upper, log)

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        return (special.betainccinv if upper else special.betaincinv)(self.a, self.b, p)


def _log_beta_density(x: Floats, y: Floats, a: Floats, b: Floats) -> Floats:
    values = special.xlogy(a - 1, x) + special.xlogy(b - 1, y) - special.betaln(a, b)
    large = (np.maximum(a, b) > _LARGEST_PLAIN_SHAPE) & (x > 0) & (y > 0)
    if not large.any():
        return values
    by_binomial = log_binomial_mass(a, a + b, x, y) + np.log(a * b / (a + b) / x / y)
    return np.where(large, by_binomial, values)


@dataclass(frozen=True)
class StudentT(Law):
    """Student's t distribution."""

    df: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return self.df > 0

    def _support(self) -> tuple[Any, Any]:
        return -np.inf, np.inf

    def _log_density(self, x: Floats) -> Floats:
        df = np.minimum(self.df, _AS_GOOD_AS_INFINITE)
        errors = stirling_error((df + 1) / 2) - stirling_error(df / 2)
        peak = df / 2 * np.log1p(1 / df) - 0.5 + errors - LOG_ROOT_2_PI
        return peak - (df + 1) / 2 * np.log1p(x * x / df)

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        if not (is_normal := self.df >= _AS_GOOD_AS_INFINITE).any():
            return self._tail_by_beta(x, upper, log)
        others = StudentT(np.where(is_normal, 1, self.df))._tail_by_beta(x, upper, log)
        return np.where(is_normal, Normal(np.zeros(1), np.ones(1))._tail(x, upper, log), others)

    def _tail_by_beta(self, x: Floats, upper: bool, log: bool) -> Floats:
        df = self.df
        shares = 1 / (1 + x * x / df), 1 / (1 + df / (x * x))
        outside = beta_tail(*shares, df / 2, _HALF, False, log)
        if (far := np.abs(x) > _LARGEST_TO_SQUARE).any():
            power = df * (np.log(df) / 2 - np.log(np.abs(x))) - special.betaln(df / 2, 0.5)
            outside = np.where(
                far, power - np.log(df / 2) if log else np.exp(power) * 2 / df, outside
            )
        is_small = (x > 0) == upper
        if log:
            return np.where(is_small, outside - np.log(2), np.log1p(-np.exp(outside) / 2))
        return np.where(is_small, outside / 2, 1 - outside / 2)

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        quantiles = np.where(p == 0.5, 0, special.stdtrit(self.df, p))
        return 0.0 - quantiles if upper else quantiles


@dataclass(frozen=True)
class FisherF(Law):
    """The F distribution."""

    df1: Floats
    df2: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return (self.df1 > 0) & (self.df2 > 0)

    def _as_beta(self, x: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        a, b = (np.minimum(df, _AS_GOOD_AS_INFINITE) / 2 for df in (self.df1, self.df2))
        odds = np.maximum(x, 0) * (a / b)
        return 1 / (1 + 1 / odds), 1 / (1 + odds), a, b

    def _log_density(self, x: Floats) -> Floats:
        share, rest, a, b = self._as_beta(x)
        return _log_beta_density(share, rest, a, b) + np.log(a / b) + 2 * np.log(rest)

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        tails = beta_tail(*self._as_beta(x), upper, log)
        if not (is_chi_squared := np.isinf(self.df2) & np.isfinite(self.df1)).any():
            return tails
        limit = Gamma(self.df1 / 2, 2 / self.df1)
        return np.where(is_chi_squared, limit._tail(x, upper, log), tails)

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        df1, df2 = self.df1, self.df2
        is_huge = np.maximum(df1, df2) > _MOST_DF_FOR_AN_EXACT_F_QUANTILE
        a, b = (np.where(is_huge, 1, df / 2) for df in (df1, df2))
        quantiles = (1 / Beta(b, a)._quantile(p, not upper) - 1) * (df2 / df1)
        if not is_huge.any():
            return quantiles
        # R then takes the larger degrees of freedom for infinite, however large the smaller.
        first = Gamma(df1 / 2, 2 / df1)._quantile(p, upper)
        second = 1 / Gamma(df2 / 2, 2 / df2)._quantile(p, not upper)
        both = np.isinf(df1) & np.isinf(df2)
        return np.select([~is_huge, both, df1 <= df2], [quantiles, 1.0, first], second)


LAWS: dict[str, type[Law]] = {
    "norm": Normal,
    "lnorm": LogNormal,
    "logis": Logistic,
    "unif": Uniform,
    "weibull": Weibull,
    "exp": Exponential,
    "gamma": Gamma,
    "beta": Beta,
    "t": StudentT,
    "f": FisherF,
}
