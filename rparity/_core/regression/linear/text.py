"""What R prints for an lm, a glm and their summaries."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.significance import f_tail
from rparity._core.regression.tables import coefficient_lines
from rparity._core.values.arithmetic import quantiles, round_to, signif_to, zap_small
from rparity._core.values.format import format_g, format_number, format_numbers, format_p_values
from rparity._core.values.frames import row_name
from rparity._core.values.layout import matrix_lines, named_vector_lines, pad_together

if TYPE_CHECKING:
    from rparity._core.regression.linear.summaries import GlmSummary, LmSummary, Summary

_DIGITS = 4
_QUARTILES = {"Min": 0, "1Q": 0.25, "Median": 0.5, "3Q": 0.75, "Max": 1}


def lm_text(fit: Fit, echo: str) -> str:
    """R's `print` of an lm."""
    return "\n".join(["", "Call:", echo, "", *_coefficients(fit), ""])


def glm_text(fit: Fit, echo: str) -> str:
    """R's `print` of a glm."""
    aic = "NA" if fit.family._is_quasi else _significant(fit.aic)
    lines = [
        *("", f"Call:  {echo}", "", *_coefficients(fit), "", *[""] * (not len(fit.aliased))),
        f"Degrees of Freedom: {fit.df_null} Total (i.e. Null);  {fit.df_residual} Residual",
        *_missingness(fit),
        f"Null Deviance:\t    {_significant(fit.null_deviance)} ",
        f"Residual Deviance: {_significant(fit.estimate.deviance)} \tAIC: {aic}",
    ]
    return "\n".join(lines)


def lm_summary_text(summary: "LmSummary") -> str:
    """R's `print` of an lm's summary."""
    fit = summary._fit
    weights = fit.cases.response.weights
    lines = [
        *("", "Call:", summary._echo, ""),
        "Weighted " * bool(weights.min() < weights.max()) + "Residuals:",
        *_residuals(summary),
        *("", *_coefficient_table(summary), ""),
        f"Residual standard error: {_significant(summary.sigma)} on {summary.df[1]} "
        "degrees of freedom",
        *_missingness(fit),
    ]
    if summary.fstatistic is not None:
        value, df, df_residual = summary.fstatistic
        (p_value,) = format_p_values([f_tail(value, df, df_residual)], _DIGITS)
        lines += [
            f"Multiple R-squared:  {_five_wide(summary.r_squared)},\t"
            f"Adjusted R-squared:  {_five_wide(summary.adj_r_squared)} ",
            f"F-statistic: {_five_wide(value)} on {df:.0f} and {format_number(df_residual)} DF,  "
            f"p-value: {p_value}",
        ]
    return "\n".join([*lines, *_correlations(summary.correlation), ""])


def glm_summary_text(summary: "GlmSummary") -> str:
    """R's `print` of a glm's summary."""
    fit = summary._fit
    deviances = format_numbers([summary.null_deviance, summary.deviance], 5, missing="NaN")
    dfs = pad_together([str(summary.df_null), str(summary.df_residual)], right=True)
    aic = format_number(summary.aic, 5, missing="NA" if fit.family._is_quasi else "NaN")
    method = "gradient descent" if summary._method == "gradient" else "Fisher Scoring"
    lines = [
        *("", "Call:", summary._echo, "", *_coefficient_table(summary), ""),
        f"(Dispersion parameter for {fit.family.family} family taken to be "
        f"{format_number(summary.dispersion, missing='NaN')})",
        "",
        f"    Null deviance: {deviances[0]}  on {dfs[0]}  degrees of freedom",
        f"Residual deviance: {deviances[1]}  on {dfs[1]}  degrees of freedom",
        *_missingness(fit),
        *(f"AIC: {aic}", "", f"Number of {method} iterations: {summary.iter}"),
        *_correlations(summary.correlation),
        "",
    ]
    return "\n".join(lines)


def _significant(value: float) -> str:
    return format_number(float(signif_to(value, _DIGITS)), missing="NaN")


def _five_wide(value: float) -> str:
    return format_g(value, _DIGITS).rjust(5)


def _missingness(fit: Fit) -> list[str]:
    note = fit.frame.missingness_note()
    return [f"  ({note})"] if note else []


def _coefficients(fit: Fit) -> list[str]:
    names = fit.cases.design.names
    if not names:
        return ["No coefficients"]
    cells = format_numbers(fit.coefficients(), _DIGITS)
    return ["Coefficients:", *named_vector_lines(names, cells, gap=2)]


def _residuals(summary: "LmSummary") -> list[str]:
    rank, df_residual, _ = summary.df
    if not df_residual:
        return [f"ALL {rank} residuals are 0: no residual degrees of freedom!"]
    names: Iterable[str] = _QUARTILES
    values = summary.residuals.to_numpy()
    if df_residual > 5:
        values = zap_small(quantiles(values, list(_QUARTILES.values())), _DIGITS + 1)
    else:
        names = map(row_name, summary.residuals.index)
    return named_vector_lines(list(names), format_numbers(values, _DIGITS))


def _coefficient_table(summary: "Summary") -> list[str]:
    aliased = summary.aliased.to_numpy()
    if not len(aliased):
        return ["No Coefficients"]
    cells = np.full((len(aliased), 4), None)
    cells[~aliased] = summary.coefficients.to_numpy()
    columns = dict(zip(summary.coefficients.columns, cells.T.tolist(), strict=True))
    note = f" ({aliased.sum()} not defined because of singularities)" if aliased.any() else ""
    return [
        f"Coefficients:{note}",
        *coefficient_lines(list(summary.aliased.index), columns, _DIGITS),
    ]


def _correlations(correlation: pd.DataFrame | None) -> list[str]:
    if correlation is None or len(correlation) < 2:
        return []
    names = list(correlation.index)
    texts = format_numbers(round_to(correlation, 2).ravel(), _DIGITS, nsmall=2, missing="NaN")
    cells = np.reshape(texts, correlation.shape)
    cells[np.triu_indices(len(names))] = ""
    table = matrix_lines(names[1:], names[:-1], cells[1:, :-1].T.tolist(), right=False)
    return ["", "Correlation of Coefficients:", *table]
