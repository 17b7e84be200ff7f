"""The noncentral distributions, which are SciPy's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from rparity._core.values.arrays import Bools, Floats
from rparity.stats._classical.distributions.law import Law

_AS_GOOD_AS_INFINITE = 1e10


@dataclass(frozen=True)
class _FromScipy(Law):
    def _frozen(self) -> Any:
        raise NotImplementedError

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return ~np.isnan(self._frozen().support()[0])

    def _log_density(self, x: Floats) -> Floats:
        return self._frozen().logpdf(x)

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        law = self._frozen()
        wanted, other = (law.sf, law.cdf) if upper else (law.cdf, law.sf)
        tails = wanted(x)
        return np.where(tails > 0.5, np.log1p(-other(x)), np.log(tails)) if log else tails

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        return self._frozen().isf(p) if upper else self._frozen().ppf(p)


@dataclass(frozen=True)
class NoncentralT(_FromScipy):
    """The noncentral t distribution."""

    df: Floats
    ncp: Floats

    def _support(self) -> tuple[Any, Any]:
        return -np.inf, np.inf

    def _frozen(self) -> Any:
        return stats.nct(np.minimum(self.df, _AS_GOOD_AS_INFINITE), self.ncp)


@dataclass(frozen=True)
class NoncentralChiSquared(_FromScipy):
    """The noncentral chi-squared distribution."""

    df: Floats
    ncp: Floats

    def _frozen(self) -> Any:
        # SciPy refuses 0 degrees of freedom, to which this limit is equal above 0.
        return stats.ncx2(np.where(self.df == 0, 1e-300, self.df), self.ncp)


@dataclass(frozen=True)
class NoncentralF(_FromScipy):
    """The noncentral F distribution."""

    df1: Floats
    df2: Floats
    ncp: Floats

    def _frozen(self) -> Any:
        return stats.ncf(self.df1, np.minimum(self.df2, _AS_GOOD_AS_INFINITE), self.ncp)


@dataclass(frozen=True)
class NoncentralBeta(Law):
    """The noncentral beta distribution, whose odds are a multiple of a noncentral F."""

    a: Floats
    b: Floats
    ncp: Floats

    def is_legal(self) -> Bools:
        """Whether the parameters are in their ranges."""
        return self._as_f().is_legal()

    def _as_f(self) -> NoncentralF:
        return NoncentralF(2 * self.a, 2 * self.b, self.ncp)

    def _support(self) -> tuple[Any, Any]:
        return 0.0, 1.0

    def _log_density(self, x: Floats) -> Floats:
        ratio, inside = self.b / self.a, np.minimum(x, 1 - 2.0**-53)
        slope = np.log(ratio) - 2 * np.log1p(-inside)
        values = self._as_f()._log_density(ratio * inside / (1 - inside)) + slope
        return np.where((x == 1) & (self.b != 1), np.inf * (1 - self.b), values)

    def _tail(self, x: Floats, upper: bool, log: bool) -> Floats:
        return self._as_f()._tail(self.b / self.a * x / (1 - x), upper, log)

    def _quantile(self, p: Floats, upper: bool) -> Floats:
        return 1 / (1 + self.b / (self.a * self._as_f()._quantile(p, upper)))


NONCENTRAL_LAWS: dict[str, type[Law]] = {
    "t": NoncentralT,
    "chisq": NoncentralChiSquared,
    "f": NoncentralF,
    "beta": NoncentralBeta,
}
