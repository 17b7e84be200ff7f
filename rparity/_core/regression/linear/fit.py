"""A finished regression, and the quantities that all its reports draw on."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import linalg

from rparity._core.errors import DataError, RQuirkWarning, listing, warn
from rparity._core.formula.contrasts import Contrast
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.request import Request
from rparity._core.regression.fitting.blocks import one_blas_thread
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.distributions import Response
from rparity._core.regression.fitting.estimate import Estimate, least_squares
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.fitting.scoring import Likelihood, first_point, fisher_scoring
from rparity._core.regression.linear.cases import Cases, is_fractional, prepare_cases
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Bools, Floats

LM_TOLERANCE = 1e-7


@dataclass(frozen=True, eq=False)
class Fit:
    """A linear model is the gaussian family without a `control`."""

    request: Request
    contrasts: dict[str, Contrast]
    family: Family
    control: GlmControl | None
    cases: Cases
    estimate: Estimate
    null_deviance: float = math.nan  # only a glm has one

    @property
    def is_linear(self) -> bool:
        """Whether this is an lm."""
        return self.control is None

    @property
    def frame(self) -> ModelFrame:
        """The model frame."""
        return self.cases.frame

    @property
    def has_weight(self) -> Bools:
        """For each row, whether it counts."""
        return self.cases.response.weights > 0

    @cached_property
    def count(self) -> int:
        """R's `nobs`."""
        return int(self.has_weight.sum())

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self.count - self.estimate.rank

    @property
    def df_null(self) -> int:
        """Those of the model without terms."""
        return self.count - self.cases.design.intercept

    @property
    def aliased(self) -> Bools:
        """For each column, whether its coefficient is NA."""
        return ~np.isin(np.arange(len(self.cases.design.names)), self.estimate.solution.kept)

    def refuse_aliased(self) -> None:
        """What `singular_ok=False` asks for."""
        if self.aliased.any():
            names = listing(self.coefficients().index[self.aliased])
            raise DataError(f"singular fit encountered: {names} depends on the columns before it.")

    @cached_property
    def dispersion(self) -> float:
        """The error variance of an lm, and the dispersion of a glm."""
        if self.family._fixes_dispersion:
            return 1.0
        weights, residuals = self.estimate.weights, self.estimate.residuals
        if not self.is_linear and self.df_residual and not weights.all():
            warn("observations with zero weight not used for calculating dispersion")
        with np.errstate(all="ignore"):
            squares = long_sum((weights * residuals**2)[weights > 0])
        return squares / self.df_residual if self.df_residual else math.nan

    @one_blas_thread
    def unscaled_covariance(self) -> Floats:
        """(X'WX)^-1 of the kept columns."""
        if not self.estimate.rank:
            return np.empty((0, 0))
        upper = np.triu(linalg.lapack.dpotri(self.estimate.solution.triangle)[0])
        return upper + np.triu(upper, 1).T

    def standard_errors(self, dispersion: float | None = None) -> Floats:
        """Of all coefficients, with NaN for the aliased."""
        scale = self.dispersion if dispersion is None else dispersion
        errors = np.full(len(self.aliased), np.nan)
        errors[~self.aliased] = np.sqrt(self.unscaled_covariance().diagonal() * scale)
        return errors

    def coefficients(self) -> pd.Series:
        """By name, with NaN for the aliased."""
        values = np.where(self.aliased, np.nan, self.estimate.coefficients)
        return pd.Series(values, self.cases.design.names)

    def by_row(self, values: Floats) -> pd.Series:
        """A copy of the values, under the labels of the rows used."""
        return pd.Series(values, self.frame.index, copy=True)

    def row_deviances(self) -> Floats:
        """Each row's share of the deviance."""
        y, weights, _ = self.cases.response
        return self.family.dev_resids(y, self.estimate.means, weights)

    def residuals(self, kind: str) -> Floats:
        """Working, response, Pearson or deviance residuals."""
        y, weights, _ = self.cases.response
        means, working = self.estimate.means, self.estimate.residuals
        if self.is_linear:
            return working * np.sqrt(weights) if kind in ("pearson", "deviance") else working
        if kind == "deviance":
            sizes = np.sqrt(np.maximum(self.row_deviances(), 0)) * (self.df_residual > 0)
            return np.where(y > means, sizes, -sizes)
        if kind == "pearson":
            return (y - means) * np.sqrt(weights) / np.sqrt(self.family.variance(means))
        return working if kind == "working" else y - means

    @property
    def parameter_count(self) -> int:
        """The degrees of freedom of the likelihood."""
        return self.estimate.rank + self.family._distribution.has_scale

    @cached_property
    def log_likelihood(self) -> float:
        """NaN for a quasi family."""
        response = self.cases.response
        if self.family._is_quasi:
            return math.nan
        if self.family.family == "poisson" and is_fractional(response.y).any():
            return -math.inf
        with np.errstate(all="ignore"):
            if self.is_linear:
                spread = np.log(math.tau * self.estimate.deviance / self.count)
                log_weights = long_sum(np.log(response.weights[self.has_weight]))
                return float(log_weights - self.count * (spread + 1)) / 2
            densities = self.family._distribution.log_densities
            return long_sum(densities(response, self.estimate.means, self.row_deviances()))

    @property
    def aic(self) -> float:
        """Akaike's criterion."""
        return 2 * self.parameter_count - 2 * self.log_likelihood

    def step_criterion(self, scale: float, k: float) -> tuple[int, float]:
        """R's `extractAIC`: degrees of freedom, which count rows without weight, and criterion."""
        rows = len(self.frame)
        used = rows - self.df_residual
        if self.is_linear:
            return used, float(gaussian_misfit(self.estimate.deviance, rows, scale)) + k * used
        return used, self.aic + (k - 2) * used

    def other_cases(self, request: Request) -> Cases:
        """The rows and columns of another formula, prepared as this one's were."""
        return prepare_cases(request, self.contrasts, self.family)

    def refitted(self, x: Floats, cases: Cases | None = None) -> Estimate:
        """The estimate for another model matrix, on the same rows or on other `cases`."""
        response, offset = (cases or self.cases).response, (cases or self.cases).offset
        if self.control is None:
            if cases is None:  # R puts the response together again, which moves its last bits
                response = response._replace(y=self.estimate.residuals + self.estimate.means)
            if not x.shape[1] and self.frame.weights is None and offset.any():
                warn("As in R, a refit without columns ignores the offset.", RQuirkWarning)
                offset = np.zeros(len(x))
            return least_squares(x, response, offset, LM_TOLERANCE)
        likelihood = Likelihood(x, Response(response.y, response.weights), offset, self.family)
        return fisher_scoring(likelihood, first_point(likelihood), self.control)


def gaussian_misfit(squares: Floats | float, rows: int, scale: float) -> Floats:
    """Minus twice a normal log-likelihood, less constants; a `scale` above 0 is the variance."""
    with np.errstate(divide="ignore"):
        return (
            np.divide(squares, scale) - rows if scale else rows * np.log(np.divide(squares, rows))
        )
