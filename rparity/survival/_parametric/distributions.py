"""The laws of the error in `survreg`, and each row's log-likelihood with its derivatives."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from rparity._core.errors import RQuirkWarning, warn
from rparity._core.regression.fitting.blocks import over_rows
from rparity._core.values.arithmetic import exp, expm1, log
from rparity._core.values.arrays import Floats, Ints

RIGHT, EXACT, LEFT, BETWEEN = range(4)  # R's codes for the status
# R's log of a probability that underflows, which decides its path from a bad start.
_FLOOR = -200.0
_CACHED_ROWS = 12_000


class Density(NamedTuple):
    """A density, and the first two derivatives of its logarithm."""

    value: Floats
    slope: Floats
    curvature: Floats


class Law:
    """A distribution with location 0 and scale 1. This one is the normal."""

    variance = 1.0  # as R rounds it for its start

    def density(self, z: Floats) -> Density:
        """At these points."""
        return Density(exp(-z * z / 2) / math.sqrt(2 * math.pi), -z, -np.ones(len(z)))

    def below(self, z: Floats) -> Floats:
        """The distribution function."""
        return special.ndtr(z)

    def above(self, z: Floats) -> Floats:
        """Its complement."""
        return self.below(-z)

    def quantile(self, p: Floats) -> Floats:
        """Its inverse."""
        return special.ndtri(p)

    def best_for_times(self, scale: Floats) -> Floats:
        """The highest log-likelihood of an exact time, from which its deviance is measured."""
        return log(self.density(np.zeros(len(scale))).value / scale)

    def best_for_intervals(self, low: Floats, high: Floats, scale: Floats) -> tuple[Floats, Floats]:
        """The likeliest predictor for each interval, and its log-likelihood."""
        return (low + high) / 2, log(1 - 2 * self.above((high - low) / scale / 2))


class _Logistic(Law):
    variance = 3.2

    def density(self, z: Floats) -> Density:
        low, high = special.expit(z), special.expit(-z)
        return Density(low * high, high - low, -2 * low * high)

    def below(self, z: Floats) -> Floats:
        return special.expit(z)

    def quantile(self, p: Floats) -> Floats:
        return special.logit(p)


class _LeastExtreme(Law):
    variance = 1.64

    def density(self, z: Floats) -> Density:
        rate = exp(np.clip(z, _FLOOR, -_FLOOR))
        return Density(rate * exp(-rate), 1 - rate, -rate)

    def below(self, z: Floats) -> Floats:
        return -expm1(-exp(z))

    def above(self, z: Floats) -> Floats:
        return exp(-exp(z))

    def quantile(self, p: Floats) -> Floats:
        return log(-log(1 - p))

    def best_for_intervals(self, low: Floats, high: Floats, scale: Floats) -> tuple[Floats, Floats]:
        # R's values, of which neither is quite the optimum.
        width = (high - low) / scale
        rate = width / expm1(width)
        return low - log(rate), log(-expm1(-exp(width))) - rate


class _Student(Law):
    def __init__(self, df: float) -> None:
        self._df, self.variance = df, df / (df - 2)

    def density(self, z: Floats) -> Density:
        df, room = self._df, self._df + z * z
        value = np.float_power(room / df, -(df + 1) / 2) / (
            math.sqrt(df) * special.beta(0.5, df / 2)
        )
        return Density(value, -(df + 1) * z / room, (df + 1) * (z * z - df) / room**2)

    def below(self, z: Floats) -> Floats:
        return special.stdtr(self._df, z)

    def quantile(self, p: Floats) -> Floats:
        return special.stdtrit(self._df, p)

    def best_for_times(self, scale: Floats) -> Floats:
        warn("As in R, the deviance residuals of 't' are too large for events.", RQuirkWarning)
        return -log(self.density(np.zeros(len(scale))).value * scale)


class Distribution(NamedTuple):
    """One of R's `survreg.distributions`."""

    title: str
    kind: type[Law]
    is_of_logs: bool = False
    scale: float | None = None  # if it is fixed

    def law(self, df: float | None) -> Law:
        """With these degrees of freedom, if it has any."""
        return self.kind() if df is None else _Student(df)


DISTRIBUTIONS = {
    "extreme": Distribution("Extreme value", _LeastExtreme),
    "logistic": Distribution("Logistic", _Logistic),
    "gaussian": Distribution("Gaussian", Law),
    "weibull": Distribution("Weibull", _LeastExtreme, True),
    "exponential": Distribution("Exponential", _LeastExtreme, True, 1.0),
    "rayleigh": Distribution("Rayleigh", _LeastExtreme, True, 0.5),
    "loggaussian": Distribution("Log Normal", Law, True),
    "lognormal": Distribution("Log Normal", Law, True),
    "loglogistic": Distribution("Log logistic", _Logistic, True),
    "t": Distribution("Student-t", _Student),
}


class Derivatives(NamedTuple):
    """R's names: the log-likelihood g, and its derivatives by the predictor and by log scale."""

    g: Floats
    dg: Floats
    ddg: Floats
    ds: Floats
    dds: Floats
    dsg: Floats


class Responses:
    """Times on the scale of the linear predictor. `high` counts only for an interval."""

    def __init__(self, low: Floats, high: Floats, status: Floats) -> None:
        self.low, self.high, self.status = low, high, status
        self._codes = [code for code in range(4) if (status == code).any()]
        self.middle = np.where(status == BETWEEN, (low + high) / 2, low)

    def as_residuals(self, rows: Derivatives, scale: Floats) -> Derivatives:
        """R's residuals have the wrong sign for an interval's `ds`, and carry it on."""
        if BETWEEN not in self._codes:
            return rows
        warn(
            "As in R, the residuals of interval-censored rows have wrong derivatives by the scale, "
            "and so do the influences and robust errors made of them.",
            RQuirkWarning,
        )
        is_interval, (_, dg, _, ds, dds, dsg) = self.status == BETWEEN, rows
        return rows._replace(
            ds=np.where(is_interval, -ds, ds),
            dds=np.where(is_interval, dds + 2 * ds, dds),
            dsg=np.where(is_interval, scale * (dsg + dg * (1 + ds)) - dg * (1 - ds), dsg),
        )

    def derivatives(self, law: Law, eta: Floats, scale: Floats) -> Derivatives:
        """Each row's, for its predictor and its scale."""
        found = np.empty((6, len(eta)))

        def fill(share: slice) -> None:
            for start in range(share.start, share.stop, _CACHED_ROWS):
                status = self.status[start : min(start + _CACHED_ROWS, share.stop)]
                for code in self._codes:
                    rows = start + np.flatnonzero(status == code)
                    parts = self._of_one_kind(law, code, rows, eta[rows], scale[rows])
                    for target, part in zip(found, parts, strict=True):
                        target[rows] = part

        over_rows(fill, found.T.shape)
        return Derivatives(*found)

    def _of_one_kind(
        self, law: Law, code: int, rows: Ints, eta: Floats, sigma: Floats
    ) -> Derivatives:
        z = (self.low[rows] - eta) / sigma
        if code == EXACT:
            return _of_times(law, z, sigma)
        upper = (self.high[rows] - eta) / sigma if code == BETWEEN else z
        return _of_ranges(law, code, z, upper, sigma)


def _of_times(law: Law, z: Floats, sigma: Floats) -> Derivatives:
    value, slope, curvature = law.density(z)
    bend = slope + z * curvature
    found = Derivatives(
        log(value / sigma),
        -slope / sigma,
        curvature / sigma**2,
        -1 - z * slope,
        z * bend,
        bend / sigma,
    )
    return _floored(found, value, -z / sigma, -1 / sigma)


def _of_ranges(law: Law, code: int, low: Floats, high: Floats, sigma: Floats) -> Derivatives:
    if code == RIGHT:
        chance, ends = law.above(low), [(-1, low)]
    elif code == LEFT:
        chance, ends = law.below(high), [(1, high)]
    else:
        by_tail = law.above(low) - law.above(high), law.below(high) - law.below(low)
        chance, ends = np.where(low > 0, *by_tail), [(-1, low), (1, high)]
    sums = np.zeros((5, len(low)))
    for sign, z in ends:
        value, slope, _ = law.density(z)
        share = sign * value / chance
        sums += [share, z * share, slope * share, z * slope * share, z * z * slope * share]
    dg, ds = -sums[0] / sigma, -sums[1]
    ddg, dds = sums[2] / sigma**2 - dg**2, sums[4] - ds * (1 + ds)
    found = Derivatives(log(chance), dg, ddg, ds, dds, sums[3] / sigma - dg * (1 + ds))
    way_back = {RIGHT: low / sigma, LEFT: -low / sigma, BETWEEN: np.ones(len(low))}[code]
    return _floored(found, chance, way_back, 0 * low)


def _floored(found: Derivatives, chance: Floats, dg: Floats, ddg: Floats) -> Derivatives:
    if not (is_lost := chance <= 0).any():
        return found
    stand_ins: tuple[float | Floats, ...] = _FLOOR, dg, ddg, 0, 0, 0
    return Derivatives(*(np.where(is_lost, *pair) for pair in zip(stand_ins, found, strict=True)))
