"""R's `summary` of a glm, and what that of an lm shares with it."""

import math

import numpy as np
import pandas as pd

from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.linear.text import (
    DIGITS,
    aic_text,
    missingness_lines,
)
from rparity._core.regression.significance import coefficient_table, correlations
from rparity._core.regression.tables import coefficient_lines, correlation_lines
from rparity._core.results import Components, Printout
from rparity._core.values.format import format_number, format_numbers
from rparity._core.values.layout import pad_together


class Summary(Components, Printout):
    """What the two summaries share. Aliased coefficients are left out of the matrices.

    Attributes:
        coefficients: Estimates, standard errors, statistics and p-values.
        df: The rank, the residual degrees of freedom, and the number of coefficients.
        correlation: That of the estimates, if it was asked for.
    """

    def __init__(
        self, fit: Fit, echo: str, dispersion: float, test_df: float, correlation: bool
    ) -> None:
        self._fit, self._echo = fit, echo
        estimates = fit.coefficients()[~fit.aliased] if fit.aliased.any() else fit.coefficients()
        with np.errstate(all="ignore"):
            errors = np.sqrt(fit.unscaled_covariance().diagonal() * dispersion)
        self.coefficients = coefficient_table(estimates, errors, test_df)
        self.correlation = correlations(self.cov_unscaled * dispersion) if correlation else None
        self.df = (fit.rank, fit.df_residual, len(fit.aliased))

    # Made on demand, since pandas' objects cost more than a small fit.

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        """The covariance of the estimates for a dispersion of 1."""
        names = self.coefficients.index
        return pd.DataFrame(self._fit.unscaled_covariance(), names, names)

    @property
    def aliased(self) -> pd.Series:
        """For each coefficient, whether it is."""
        return pd.Series(self._fit.aliased, self._fit.design.names, copy=True)

    def coef(self) -> pd.DataFrame:
        """R's `coef(summary(m))`: estimates, standard errors, statistics and p-values."""
        return self.coefficients

    def _coefficient_lines(self) -> list[str]:
        aliased = self._fit.aliased
        if not len(aliased):
            return ["No Coefficients"]
        cells = np.full((len(aliased), 4), None)
        cells[~aliased] = self.coefficients.to_numpy()
        columns = dict(zip(self.coefficients.columns, cells.T.tolist(), strict=True))
        note = f" ({aliased.sum()} not defined because of singularities)" if aliased.any() else ""
        return [f"Coefficients:{note}", *coefficient_lines(self._fit.design.names, columns, DIGITS)]


class GlmSummary(Summary):
    """The result of `summary` for a glm.

    Beside the coefficients it has `family`, `dispersion`, `cov_scaled`, `deviance`,
    `null_deviance`, `df_residual`, `df_null`, `aic`, `iter` and `deviance_resid`.
    """

    def __init__(self, fit: Fit, echo: str, dispersion: float | None, correlation: bool) -> None:
        is_known = dispersion is not None or fit.fixes_dispersion
        self.dispersion = fit.dispersion if dispersion is None else dispersion
        test_df = math.inf if is_known else fit.df_residual
        super().__init__(fit, echo, self.dispersion, test_df, correlation)
        self.family = fit.family
        self.deviance, self.null_deviance = fit.deviance, fit.parameters.null_deviance
        self.df_residual, self.df_null = fit.df_residual, fit.df_null
        self.aic, self.iter = fit.aic, len(fit.parameters.deviances) - 1

    @property
    def cov_scaled(self) -> pd.DataFrame:
        """The covariance of the estimates."""
        return self.dispersion * self.cov_unscaled

    @property
    def deviance_resid(self) -> pd.Series:
        """The deviance residuals."""
        return self._fit.padded(self._fit.residuals("deviance"))

    def _text(self) -> str:
        fit = self._fit
        deviances = format_numbers([self.null_deviance, self.deviance], 5, missing="NaN")
        dfs = pad_together([str(self.df_null), str(self.df_residual)], right=True)
        is_descent = fit.parameters.options.method == "gradient"
        method = "gradient descent" if is_descent else "Fisher Scoring"
        lines = [
            *("", "Call:", self._echo, "", *self._coefficient_lines(), ""),
            f"(Dispersion parameter for {fit.family.family} family taken to be "
            f"{format_number(self.dispersion, missing='NaN')})",
            "",
            f"    Null deviance: {deviances[0]}  on {dfs[0]}  degrees of freedom",
            f"Residual deviance: {deviances[1]}  on {dfs[1]}  degrees of freedom",
            *missingness_lines(fit),
            f"AIC: {aic_text(fit, format_number(self.aic, 5, missing='NaN'))}",
            *("", f"Number of {method} iterations: {self.iter}"),
            *correlation_lines(self.correlation, 2, nsmall=2),
            "",
        ]
        return "\n".join(lines)
