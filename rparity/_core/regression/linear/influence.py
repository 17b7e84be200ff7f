"""How much each row matters: leverage, standardised residuals and Cook's distance."""

import numpy as np
import pandas as pd

from rparity._core.regression.fitting.least_squares import leverages
from rparity._core.regression.fitting.links import EPSILON
from rparity._core.regression.linear.fit import Fit
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats


class Influence:
    """The measures of one fit, for all its rows. Those that divide by zero are NaN."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        roots = np.sqrt(fit.estimate.weights)
        self.hat = leverages(fit.cases.matrix(), roots, fit.estimate.solution)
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
    def studentised(self) -> Floats:
        """R's `rstudent`."""
        fit, hat, residuals = self._fit, self.hat, self._deviance
        own_share = np.where(hat < 1, residuals**2 / (1 - hat), 0)
        spread_without = np.sqrt((long_sum(residuals**2) - own_share) / (fit.df_residual - 1))
        if not len(fit.aliased):  # R leaves no row out of a model without columns
            spread_without = np.sqrt(fit.estimate.deviance / fit.df_residual)
        if fit.is_linear:
            return _finite(residuals / (spread_without * np.sqrt(1 - hat)))
        sizes = np.sqrt(residuals**2 + hat * self._pearson**2 / (1 - hat))
        signed = _finite(np.sign(residuals) * sizes)
        return signed if fit.family._fixes_dispersion else signed / spread_without

    @np.errstate(all="ignore")
    def cooks_distances(self) -> Floats:
        """R's `cooks.distance`."""
        fit, hat = self._fit, self.hat
        return _finite(
            (self._pearson / (1 - hat)) ** 2 * hat / (fit.dispersion * fit.estimate.rank)
        )


def of_weighted_rows(fit: Fit, values: Floats, excluded: float = np.nan) -> pd.Series:
    """The values less the rows without weight; a row that na.exclude removed has `excluded`."""
    frame = fit.frame
    padded = frame.padded(fit.by_row(values))
    if len(padded) == len(frame):
        return padded[fit.has_weight]
    kept, gaps = np.flatnonzero(~frame.omitted)[fit.has_weight], np.flatnonzero(frame.omitted)
    # R puts the removed rows back at their old positions, though the others have moved up.
    order = np.insert(kept, np.minimum(gaps - np.arange(len(gaps)), len(kept)), gaps)
    return padded.mask(frame.omitted, excluded).iloc[order]


def _finite(values: Floats) -> Floats:
    return np.where(np.isinf(values), np.nan, values)
