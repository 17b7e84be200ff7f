"""What every distribution shares: the edges of its support, and the search for a quantile."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from scipy.special import ndtri

from rparity._core.values.arrays import Bools, Floats

_SMALLEST_LOG = -660.0
_SIGN_BIT = np.int64(-(2**63))
_EPSILON = 2.0**-52
_NEARLY_WHOLE = 1e-7
_MOST_STEPS = 2200  # enough to double up to the largest number, and to halve back


@dataclass(frozen=True)
class Law:
    """A distribution. Each parameter is an array of one value, or of one for each point.

    A subclass gives the private methods, which need to be right only inside the support and
    where the distribution is not a single point.
    """

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        raise NotImplementedError

    def _support(self) -> tuple[Any, Any]:
        return 0.0, np.inf

    def _atom(self) -> Floats:
        """The point that has all the probability, or NaN."""
        return np.array([np.nan])

    def _log_density(self, x: Floats) -> Floats:
        raise NotImplementedError

    def _density(self, x: Floats) -> Floats:
        return np.exp(self._log_density(x))

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        raise NotImplementedError

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        raise NotImplementedError

    def density(self, x: Floats, log: bool) -> Floats:
        """R's d function."""
        (low, high), atom, nothing = self._support(), self._atom(), -np.inf if log else 0.0
        values = self._log_density(x) if log else self._density(x)
        values = _patched(values, (x < low) | (x > high) | np.isinf(x), nothing)
        if np.isnan(atom).all():
            return values
        return _patched(values, ~np.isnan(atom), np.where(x == atom, self._spike(log), nothing))

    def _spike(self, log: bool) -> float:
        return np.inf

    def tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        """R's p function."""
        (low, high), atom = self._support(), self._atom()
        none, whole = (-np.inf, 0.0) if log else (0.0, 1.0)
        before, after = (whole, none) if upper else (none, whole)
        values = _patched(self._tail(x, upper, log), (x < low) | (x == -np.inf), before)
        values = _patched(values, x >= high, after)
        if np.isnan(atom).all():
            return values
        return _patched(values, ~np.isnan(atom), np.where(x < atom, before, after))

    def quantile(self, p: Floats, upper: bool, log: bool) -> Floats:
        """R's q function."""
        (low, high), atom = self._support(), self._atom()
        none, whole = (-np.inf, 0.0) if log else (0.0, 1.0)
        inside = (p > none) & (p < whole)
        p_inside = _patched(p, ~inside, -1.0 if log else 0.5)
        values = self._quantile_of_log(p_inside, upper) if log else self._quantile(p_inside, upper)
        values = _patched(values, ~np.isnan(atom), atom)
        if inside.all():
            return values
        ends = np.where((p == none) != upper, low, high)
        return np.select([inside, (p == none) | (p == whole)], [values, ends], np.nan)

    def _quantile_of_log(self, log_p: Floats, upper: bool) -> Floats:
        values = np.empty(len(log_p))
        large, tiny = log_p > -np.log(2), log_p < _SMALLEST_LOG
        small = ~(large | tiny)
        values[large] = self.take(large)._quantile(-np.expm1(log_p[large]), not upper)
        values[small] = self.take(small)._quantile(np.exp(log_p[small]), upper)
        if tiny.any():
            values[tiny] = self.take(tiny)._bisected(log_p[tiny], upper)
        return values

    def _bisected(self, log_p: Floats, upper: bool) -> Floats:
        """The least double at which the tail has reached `log_p`, found bit by bit."""
        ends = np.array([-np.inf, np.inf]).view(np.int64)
        low, high = (np.full(len(log_p), end) for end in _in_order(ends))
        for _ in range(64):
            middle = (low >> 1) + (high >> 1) + (low & high & 1)
            tails = self.tail(_in_order(middle).view(float), upper, True)
            reached = tails <= log_p if upper else tails >= log_p
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        return _in_order(high).view(float)

    def take(self, points: Any) -> Self:
        """The distribution at some of the points."""
        return type(self)(*(part if len(part) == 1 else part[points] for part in self._parts()))

    def _parts(self) -> list[Floats]:
        return [getattr(self, field.name) for field in fields(self)]


@dataclass(frozen=True)
class CountLaw(Law):
    """A distribution on 0, 1, 2, ...; its private methods get whole numbers only."""

    def _moments(self) -> tuple[Floats, Floats, Floats]:
        """The mean, the variance and the third central moment."""
        raise NotImplementedError

    def _spike(self, log: bool) -> float:
        return 0.0 if log else 1.0

    def density(self, x: Floats, log: bool) -> Floats:
        """R's d function."""
        counts = np.where(is_fraction(x) | (x < 0), -1, np.rint(x))
        return self._by_table(counts, lambda k: Law.density(self, k, log))

    def tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        """R's p function."""
        counts = np.where(x < 0, -1, np.floor(x + _NEARLY_WHOLE))
        return self._by_table(counts, lambda k: Law.tail(self, k, upper, log))

    def _by_table(self, counts: Floats, function: Callable[[Floats], Floats]) -> Floats:
        """Evaluate once for each count, where that is less work."""
        if self._is_single() and len(counts) and np.ptp(counts) < len(counts) / 2:
            least = counts.min()
            return function(least + np.arange(np.ptp(counts) + 1))[(counts - least).astype(int)]
        return function(counts)

    def _is_single(self) -> bool:
        return all(len(part) == 1 for part in self._parts())

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        # Some slack lets a probability that was rounded still reach its count.
        slack = np.maximum(8 * _EPSILON * p, 1e-11 * np.minimum(p, 1 - p))
        goals = -(p + slack) if upper else p - slack
        if self._is_single() and len(p) > 2:
            least, most = self._searched(np.array([goals.min(), goals.max()]), upper)
            if most - least < len(p):
                reached = self._rising_tail(least + np.arange(most - least), upper)
                return least + np.searchsorted(reached, goals)
        return self._searched(goals, upper)

    def _rising_tail(self, counts: Floats, upper: bool) -> Floats:
        return Law.tail(self, counts, upper, False) * (-1 if upper else 1)

    def _searched(self, goals: Floats, upper: bool) -> Floats:
        """Gallop from a Cornish-Fisher guess until the count is enclosed, then halve."""
        mean, variance, third = self._moments()
        z = ndtri(np.abs(goals)) * (-1 if upper else 1)
        guess = np.rint(mean + np.sqrt(variance) * z + third / variance * (z * z - 1) / 6)
        probes = np.clip(np.nan_to_num(guess, posinf=0), 0, np.fmax(self._support()[1], 0))
        low, high = np.full(len(goals), -np.inf), np.full(len(goals), np.inf)
        open_, step = np.arange(len(goals)), 1.0
        for _ in range(_MOST_STEPS):
            short = self.take(open_)._rising_tail(probes, upper) < goals[open_]
            low[open_[short]], high[open_[~short]] = probes[short], probes[~short]
            below, above = low[open_], high[open_]
            inner = [np.maximum(above - step, -1), below + step]
            probes = np.select([below == -np.inf, above == np.inf], inner, (below + above) // 2)
            goes_on = (probes > below) & (probes < above)
            open_, probes, step = open_[goes_on], probes[goes_on], 2 * step
            if not len(open_):
                break
        return high

    def _bisected(self, log_p: Floats, upper: bool) -> Floats:
        return np.rint(super()._bisected(log_p, upper)) + 0.0


def is_fraction(x: Floats) -> Bools:
    """Whether a value is no whole number, even allowing for rounding."""
    return np.abs(x - np.rint(x)) > 1e-9 * np.maximum(1, np.abs(x))


def _patched(values: Floats, where: Bools, replacement: Any) -> Floats:
    return np.where(where, replacement, values) if np.any(where) else values


def _in_order(bits: np.ndarray) -> np.ndarray:
    """From the bits of doubles to integers in the same order, and back."""
    return np.where(bits < 0, _SIGN_BIT - bits, bits)
