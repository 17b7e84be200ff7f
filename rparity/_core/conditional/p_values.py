"""The asymptotic distributions of quadratic and maximum statistics."""

import functools
import math

import numpy as np
from scipy import special

from rparity._core.errors import RQuirkWarning, warn
from rparity._core.values.arrays import Floats

_LATTICE_POINTS = 2**13
_MOST_INTEGRALS = 48
_NEGLIGIBLE = 1e-10
_SMALL_P_VALUE = 0.02
_LARGEST_RESOLVED = 10  # beyond this statistic, 1 - p is 1


def chi_squared_tail(statistics: Floats, ranks: Floats) -> Floats:
    """The p-values of quadratic statistics; 1 where the rank is 0."""
    # The closed form for one degree of freedom is many times faster.
    tail = special.erfc(np.sqrt(statistics * (ranks > 0) / 2))
    several = np.flatnonzero(ranks > 1)
    tail[several] = special.chdtrc(ranks[several], statistics[several])
    return tail


def chi_squared_log_level(statistics: Floats, ranks: Floats) -> Floats:
    """log(1 - p) for quadratic statistics, accurate in both tails."""
    tail = chi_squared_tail(statistics, ranks)
    with np.errstate(divide="ignore"):
        levels = np.log1p(-tail)
        if (is_low := (tail > 0.99) & (ranks > 0)).any():
            levels[is_low] = np.log(special.chdtr(ranks[is_low], statistics[is_low]))
    return levels


class MaximumDistribution:
    """The largest absolute component of a standardised normal vector."""

    def __init__(self, covariance: Floats, tolerance: float) -> None:
        self._is_scalar = len(covariance) == 1
        varies = covariance.diagonal() > tolerance
        deviations = np.sqrt(covariance.diagonal()[varies])
        self._correlation = covariance[np.ix_(varies, varies)] / np.outer(deviations, deviations)
        self.dimension = len(deviations)

    @property
    def is_estimated(self) -> bool:
        """Whether R integrates by a random rule, which rparity matches only to its error."""
        return self.dimension > 2

    def level(self, statistics: Floats) -> Floats:
        """1 - p."""
        if self._is_scalar:
            return 1 - 2 * special.ndtr(-statistics)
        if self.dimension < 2:
            return special.ndtr(statistics) - special.ndtr(-statistics)
        if self.dimension == 2:
            return _square_probability(statistics, abs(self._correlation[0, 1]))
        if len(statistics) <= _MOST_INTEGRALS:
            return np.array([self._box_probability(statistic) for statistic in statistics])
        return np.exp(np.interp(statistics, *self._table))

    def log_level(self, statistic: float) -> float:
        """log(1 - p). As in R, only that of a scalar is accurate for a tiny p."""
        with np.errstate(divide="ignore"):
            if self._is_scalar:
                return np.log1p(-2 * special.ndtr(-statistic))
            return np.log(self.level(np.array([statistic]))[0])

    @functools.cached_property
    def _table(self) -> tuple[Floats, Floats]:
        grid = np.append(np.geomspace(1e-3, 0.5, 8), np.linspace(0.6, 6, 109))
        levels = [max(self._box_probability(statistic), 1e-300) for statistic in grid]
        return grid, np.log(levels)

    @functools.cached_property
    def _constraints(self) -> list[Floats]:
        """The rows of the Cholesky factor, grouped by their last independent variable."""
        rest, columns, groups = self._correlation.copy(), [], []
        waiting = np.ones(self.dimension, dtype=bool)
        while waiting.any():
            pivot = np.argmax(np.where(waiting, rest.diagonal(), -np.inf))
            columns.append(rest[pivot] / math.sqrt(rest[pivot, pivot]))
            rest -= np.outer(columns[-1], columns[-1])
            settled = waiting & (rest.diagonal() <= _NEGLIGIBLE)
            groups.append(np.column_stack(columns)[settled])
            waiting &= ~settled
        return groups

    def _box_probability(self, statistic: float) -> float:
        bound = 2 * self.dimension * special.ndtr(-statistic)
        if bound < _SMALL_P_VALUE:
            return 1 - bound * self._share_of_bound(statistic)
        return self._integral(statistic)

    def _share_of_bound(self, statistic: float) -> float:
        """p over Bonferroni's bound, with a small relative error, so that tiny p rank rightly.

        Each point is moved until one component exceeds the statistic, and counts less the more
        others then do so too (Owen, Maximov and Chertkov, 2019).
        """
        if statistic > _LARGEST_RESOLVED:
            return 1.0
        rank = len(self._constraints)
        points, every = _lattice(rank + 1), np.arange(_LATTICE_POINTS)
        factor = np.vstack([np.pad(g, [(0, 0), (0, rank - g.shape[1])]) for g in self._constraints])
        normals = factor @ special.ndtri(points[1:])
        moved = every * self.dimension // _LATTICE_POINTS
        beyond = -special.ndtri(points[0] * special.ndtr(-statistic))
        normals += (factor @ factor.T)[:, moved] * (beyond - normals[moved, every])
        return float(np.mean(1 / np.maximum((np.abs(normals) > statistic).sum(axis=0), 1)))

    def _integral(self, statistic: float) -> float:
        """Genz's (1992) separation of variables, on a fixed lattice."""
        points = _lattice(len(self._constraints))
        normals, inside = np.zeros(points.shape), np.ones(_LATTICE_POINTS)
        for k, group in enumerate(self._constraints):
            centres = -(group[:, :k] @ normals[:k]) / group[:, k:]
            reach = statistic / np.abs(group[:, k:])
            low = special.ndtr((centres - reach).max(axis=0))
            mass = np.maximum(special.ndtr((centres + reach).min(axis=0)) - low, 0)
            inside *= mass
            normals[k] = special.ndtri(np.clip(low + points[k] * mass, 1e-300, 1 - 1e-16))
        return float(inside.mean())


def warn_of_estimates(consequence: str = "") -> None:
    """Say that some p-values of a fit cannot be R's to the digit."""
    warn(
        "With three or more components, R estimates the p-value of a maximum-type test at random. "
        f"rparity agrees with it only to R's error, so a close decision may differ{consequence}. "
        "The quadratic test and testtype='Teststatistic' are exact.",
        RQuirkWarning,
    )


def _square_probability(statistics: Floats, correlation: float) -> Floats:
    if correlation >= 1 - _NEGLIGIBLE:
        return special.ndtr(statistics) - special.ndtr(-statistics)
    slope = math.sqrt((1 - correlation) / (1 + correlation))
    outside = 4 * (special.owens_t(statistics, slope) + special.owens_t(statistics, 1 / slope))
    return np.maximum(1 - outside, 0)


@functools.lru_cache(maxsize=8)
def _lattice(dimension: int) -> Floats:
    """Sobol's points, moved to the centres of their cells."""
    from scipy.stats import qmc

    return (qmc.Sobol(dimension, scramble=False).random(_LATTICE_POINTS) + 0.5 / _LATTICE_POINTS).T
