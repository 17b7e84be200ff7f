"""R's `summary` of an lm and of a glm."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rparity._core.errors import warn
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.linear.text import glm_summary_text, lm_summary_text
from rparity._core.regression.results import Components
from rparity._core.regression.significance import ratio, two_sided
from rparity._core.results import Printout
from rparity._core.values.arithmetic import long_sum, mean, variance


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Components, Printout):
    """What the two summaries share. Aliased coefficients are left out of the matrices."""

    coefficients: pd.DataFrame
    aliased: pd.Series
    df: tuple[int, int, int]  # rank, residual degrees of freedom, and number of coefficients
    cov_unscaled: pd.DataFrame
    correlation: pd.DataFrame | None
    _fit: Fit
    _echo: str

    def coef(self) -> pd.DataFrame:
        """R's `coef(summary(m))`: estimates, standard errors, statistics and p-values."""
        return self.coefficients


@dataclass(frozen=True, eq=False, repr=False)
class LmSummary(Summary):
    """The result of `summary` for an lm. Its residuals are weighted."""

    residuals: pd.Series
    sigma: float
    r_squared: float
    adj_r_squared: float
    fstatistic: pd.Series | None

    def _text(self) -> str:
        return lm_summary_text(self)


@dataclass(frozen=True, eq=False, repr=False)
class GlmSummary(Summary):
    """The result of `summary` for a glm."""

    family: Family
    dispersion: float
    cov_scaled: pd.DataFrame
    deviance: float
    null_deviance: float
    df_residual: int
    df_null: int
    aic: float
    iter: int
    deviance_resid: pd.Series
    _method: str

    def _text(self) -> str:
        return glm_summary_text(self)


def summarise_lm(fit: Fit, echo: str, correlation: bool) -> LmSummary:
    """The summary of a linear model."""
    intercept, rank = fit.cases.design.intercept, fit.estimate.rank
    fitted, weights = fit.estimate.means - fit.cases.offset, fit.cases.response.weights
    if fit.dispersion < (mean(fitted) ** 2 + variance(fitted)) * 1e-30:
        warn("essentially perfect fit: summary may be unreliable")
    r_squared, adjusted, fstatistic = 0.0, 0.0, None
    if rank > intercept:
        is_weighted = fit.frame.weights is not None
        centre = long_sum(weights * fitted / long_sum(weights)) if is_weighted else mean(fitted)
        explained = long_sum(weights * (fitted - centre * intercept) ** 2)
        r_squared = ratio(explained, explained + fit.estimate.deviance)
        adjusted = 1 - (1 - r_squared) * ratio(fit.df_null, fit.df_residual)
        value = ratio(explained / (rank - intercept), fit.dispersion)
        fstatistic = pd.Series(
            {"value": value, "numdf": rank - intercept, "dendf": fit.df_residual}
        )
    shared = _shared(fit, echo, fit.dispersion, fit.df_residual, correlation)
    if not rank:
        # Only here does R count the rows of weight 0.
        shared["df"] = (0, len(fit.frame), len(fit.aliased))
    return LmSummary(
        **shared,
        residuals=fit.by_row(fit.residuals("pearson")),
        sigma=math.sqrt(fit.dispersion),
        r_squared=r_squared,
        adj_r_squared=adjusted,
        fstatistic=fstatistic,
    )


def summarise_glm(
    fit: Fit, echo: str, method: str, dispersion: float | None, correlation: bool
) -> GlmSummary:
    """The summary of a glm. A dispersion that is known gives z tests in place of t tests."""
    is_known = dispersion is not None or fit.family._fixes_dispersion
    dispersion = fit.dispersion if dispersion is None else dispersion
    shared = _shared(fit, echo, dispersion, math.inf if is_known else fit.df_residual, correlation)
    return GlmSummary(
        **shared,
        family=fit.family,
        dispersion=dispersion,
        cov_scaled=dispersion * shared["cov_unscaled"],
        deviance=fit.estimate.deviance,
        null_deviance=fit.null_deviance,
        df_residual=fit.df_residual,
        df_null=fit.df_null,
        aic=fit.aic,
        iter=len(fit.estimate.path) - 1,
        deviance_resid=fit.frame.padded(fit.by_row(fit.residuals("deviance"))),
        _method=method,
    )


def _shared(fit: Fit, echo: str, dispersion: float, df: float, correlation: bool) -> dict:
    estimates = fit.coefficients()[~fit.aliased]
    unscaled = pd.DataFrame(fit.unscaled_covariance(), estimates.index, estimates.index)
    with np.errstate(all="ignore"):
        errors = np.sqrt(np.diag(unscaled) * dispersion)
        statistics = estimates.to_numpy() / errors
        correlations = unscaled * dispersion / np.outer(errors, errors) if correlation else None
    letter = "z" if math.isinf(df) else "t"
    columns = {
        "Estimate": estimates.to_numpy(),
        "Std. Error": errors,
        f"{letter} value": statistics,
        f"Pr(>|{letter}|)": two_sided(statistics, df),
    }
    return {
        "coefficients": pd.DataFrame(columns, estimates.index),
        "aliased": pd.Series(fit.aliased, fit.cases.design.names),
        "df": (fit.estimate.rank, fit.df_residual, len(fit.aliased)),
        "cov_unscaled": unscaled,
        "correlation": correlations,
        "_fit": fit,
        "_echo": echo,
    }
