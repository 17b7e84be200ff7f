"""How much each row matters: leverage, standardised residuals and Cook's distance."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rparity._core.arguments import flag
from rparity._core.model.call import Call
from rparity._core.regression.fitting.least_squares import leverages
from rparity._core.regression.fitting.links import EPSILON
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.linear.influential import InfluenceTable
from rparity._core.regression.records import ByRow
from rparity._core.regression.significance import ratio
from rparity._core.results import Components
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats


class Influence:
    """The measures of one fit, for all its rows. Those that divide by zero are NaN."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        roots = np.sqrt(fit.observed.working_weights)
        self.hat = leverages(fit.cases.matrix(), roots, fit.solution)
        self._pearson = fit.residuals("pearson")
        self._deviance = fit.residuals("deviance")
        # R takes residuals that are far below the typical one for rounding noise.
        sizes = np.abs(self._deviance)
        is_noise = sizes < 100 * EPSILON * np.median(sizes[fit.has_weight])
        self._deviance = np.where(is_noise, 0, self._deviance)

    @np.errstate(all="ignore")
    def standardised(self, kind: str) -> Floats:
        """R's `rstandard`."""
        if kind == "predictive":
            return _finite(self._deviance / (1 - self.hat))
        residuals = self._pearson if kind == "pearson" else self._deviance
        return _finite(residuals / np.sqrt(self._fit.dispersion * (1 - self.hat)))

    @np.errstate(all="ignore")
    def spreads(self) -> Floats:
        """The residual standard deviation without each row."""
        fit, hat, residuals = self._fit, self.hat, self._deviance
        if not len(fit.aliased):  # R leaves no row out of a model without columns
            return np.full(len(hat), np.sqrt(fit.deviance / fit.df_residual))
        own_share = np.where(hat < 1, residuals**2 / (1 - hat), 0)
        return np.sqrt((long_sum(residuals**2) - own_share) / (fit.df_residual - 1))

    @np.errstate(all="ignore")
    def coefficient_changes(self) -> Floats:
        """R's `dfbeta`: how far each estimate falls when a row is left out."""
        fit, hat = self._fit, self.hat
        pull = np.where(hat < 1, self._deviance / (1 - hat), 0)
        pull *= np.sqrt(fit.observed.working_weights)
        return fit.cases.matrix()[:, ~fit.aliased] @ fit.unscaled_covariance() * pull[:, None]

    @np.errstate(all="ignore")
    def fitted_changes(self) -> Floats:
        """R's `dffits`."""
        return _finite(self._deviance * np.sqrt(self.hat) / (self.spreads() * (1 - self.hat)))

    @np.errstate(all="ignore")
    def covariance_ratios(self) -> Floats:
        """R's `covratio`."""
        fit, rest = self._fit, 1 - self.hat
        studentised = _finite(self._deviance / (self.spreads() * np.sqrt(rest)))
        return 1 / (rest * ((fit.df_residual - 1 + studentised**2) / fit.df_residual) ** fit.rank)

    @np.errstate(all="ignore")
    def studentised(self) -> Floats:
        """R's `rstudent`."""
        fit, hat, residuals, spread_without = self._fit, self.hat, self._deviance, self.spreads()
        if fit.is_linear:
            return _finite(residuals / (spread_without * np.sqrt(1 - hat)))
        sizes = np.sqrt(residuals**2 + hat * self._pearson**2 / (1 - hat))
        signed = _finite(np.sign(residuals) * sizes)
        return signed if fit.family._fixes_dispersion else signed / spread_without

    @np.errstate(all="ignore")
    def cooks_distances(self) -> Floats:
        """R's `cooks.distance`."""
        fit, hat = self._fit, self.hat
        return _finite((self._pearson / (1 - hat)) ** 2 * hat / (fit.dispersion * fit.rank))


@dataclass(frozen=True, eq=False)
class RowInfluence(Components):
    """The result of `influence`: leverages, `dfbeta`, the spread without each row, residuals."""

    hat: pd.Series
    coefficients: pd.DataFrame
    sigma: pd.Series
    wt_res: pd.Series
    pear_res: pd.Series

    @property
    def dev_res(self) -> pd.Series:
        """A glm's name for `wt_res`."""
        return self.wt_res


class InfluenceMeasures:
    """R's methods for the influence of rows (Belsley, Kuh and Welsch, 1980)."""

    _call: Call
    _fit: Fit

    def hatvalues(self) -> pd.Series:
        """The leverage of each row that has weight."""
        return of_weighted_rows(self._fit, Influence(self._fit).hat, excluded=0)

    def rstudent(self) -> pd.Series:
        """Each residual, standardised by a fit without its own row."""
        return of_weighted_rows(self._fit, Influence(self._fit).studentised())

    def cooks_distance(self) -> pd.Series:
        """How far the estimates move when a row is left out."""
        return of_weighted_rows(self._fit, Influence(self._fit).cooks_distances())

    def dfbeta(self) -> pd.DataFrame:
        """How far each estimate falls when a row is left out."""
        return self._by_coefficient(Influence(self._fit).coefficient_changes())

    @np.errstate(all="ignore")
    def dfbetas(self) -> pd.DataFrame:
        """`dfbeta` in standard errors."""
        influence, errors = Influence(self._fit), np.sqrt(np.diag(self._fit.unscaled_covariance()))
        scales = np.outer(influence.spreads(), errors)
        return self._by_coefficient(influence.coefficient_changes() / scales)

    def dffits(self) -> pd.Series:
        """How far a row's fitted value falls when it is left out, in standard errors."""
        return of_weighted_rows(self._fit, Influence(self._fit).fitted_changes())

    def covratio(self) -> pd.Series:
        """How the determinant of the estimates' covariance grows when a row is left out."""
        return of_weighted_rows(self._fit, Influence(self._fit).covariance_ratios())

    def weighted_residuals(self, *, drop0: bool = True) -> pd.Series:
        """The deviance residuals, which for an lm are the residuals times the weights' roots.

        Args:
            drop0: Leave out the rows of weight 0.

        Returns:
            A value for each row.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.weighted_residuals().round(2).head(2).tolist()
            [-2.57, -1.58]
        """
        fit, values = self._fit, self._fit.residuals("deviance")
        return of_weighted_rows(fit, values) if flag("drop0", drop0) else fit.padded(values)

    def influence_measures(self) -> InfluenceTable:
        """All measures in one table, which marks the rows that stand out; prints as in R."""
        others = {"dffit": self.dffits(), "cov.r": self.covratio()}
        others |= {"cook.d": self.cooks_distance(), "hat": self.hatvalues()}
        return InfluenceTable(self._call.echo(), self.dfbetas(), others)

    def influence(self) -> RowInfluence:
        """What the other measures are made of: R's `influence` and `lm.influence`."""
        fit, influence = self._fit, Influence(self._fit)
        overall = math.sqrt(ratio(fit.deviance, fit.df_residual))
        return RowInfluence(
            hat=of_weighted_rows(fit, influence.hat, excluded=0),
            coefficients=self._by_coefficient(influence.coefficient_changes()),
            sigma=of_weighted_rows(fit, influence.spreads(), excluded=overall),
            wt_res=self.weighted_residuals(),
            pear_res=of_weighted_rows(fit, fit.residuals("pearson")),
        )

    lm_influence = influence

    def _by_coefficient(self, values: Floats) -> pd.DataFrame:
        fit = self._fit
        names = fit.coefficients().index[~fit.aliased]
        return _weighted_rows(fit, pd.DataFrame(values, fit.observed.rows.index, names), 0)


def of_weighted_rows(fit: Fit, values: Floats, excluded: float = np.nan) -> pd.Series:
    """The values less the rows without weight; a row that na.exclude removed has `excluded`."""
    return _weighted_rows(fit, fit.by_row(values), excluded)


def _weighted_rows(fit: Fit, values: ByRow, excluded: float) -> ByRow:
    omitted, padded = fit.observed.rows.omitted, fit.observed.rows.padded(values)
    if len(padded) == len(values):
        return padded[fit.has_weight]
    kept, gaps = np.flatnonzero(~omitted)[fit.has_weight], np.flatnonzero(omitted)
    padded.iloc[gaps] = excluded
    # R puts the removed rows back at their old positions, though the others have moved up.
    order = np.insert(kept, np.minimum(gaps - np.arange(len(gaps)), len(kept)), gaps)
    return padded.iloc[order]


def _finite(values: Floats) -> Floats:
    return np.where(np.isinf(values), np.nan, values)
