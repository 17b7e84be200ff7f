"""R's `summary` of an lm."""

import math

import numpy as np
import pandas as pd

from rparity._core.errors import warn
from rparity._core.model.model import Model
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.linear.summaries import Summary
from rparity._core.regression.linear.text import (
    DIGITS,
    missingness_lines,
    significant,
)
from rparity._core.regression.significance import f_tail, ratio
from rparity._core.regression.tables import correlation_lines
from rparity._core.values.format import format_g, format_number, format_numbers, format_p_values
from rparity._core.values.layout import named_vector_lines

_F_PARTS = pd.Index(["value", "numdf", "dendf"])


class LmSummary(Summary):
    """The result of `summary` for an lm.

    Beside the coefficients it has `sigma`, `r_squared`, `adj_r_squared`, `fstatistic` (None for a
    model without terms) and `residuals`.
    """

    def __init__(self, fit: Fit, echo: str, correlation: bool) -> None:
        super().__init__(fit, echo, fit.dispersion, fit.df_residual, correlation)
        if fit.is_perfect:
            warn("essentially perfect fit: summary may be unreliable")
        if not fit.rank:  # only here does R count the rows of weight 0
            self.df = (0, fit.inputs.rows, len(fit.aliased))
        self.sigma = math.sqrt(fit.dispersion)
        self.r_squared = self.adj_r_squared = 0.0
        self.fstatistic: pd.Series | None = None
        if (df := fit.rank - fit.design.intercept) > 0:
            self.r_squared = ratio(fit.explained_squares, fit.explained_squares + fit.deviance)
            self.adj_r_squared = 1 - (1 - self.r_squared) * ratio(fit.df_null, fit.df_residual)
            value = ratio(fit.explained_squares / df, fit.dispersion)
            self.fstatistic = pd.Series(np.array([value, df, fit.df_residual]), _F_PARTS.copy())

    @property
    def residuals(self) -> pd.Series:
        """The residuals, times the roots of the weights."""
        return self._fit.by_row(self._fit.residuals("pearson"))

    def _text(self) -> str:
        lines = [
            *("", "Call:", self._echo, ""),
            "Weighted " * self._fit.weights_vary + "Residuals:",
            *self._residual_lines(),
            *("", *self._coefficient_lines(), ""),
            f"Residual standard error: {significant(self.sigma)} on {self.df[1]} "
            "degrees of freedom",
            *missingness_lines(self._fit),
        ]
        if self.fstatistic is not None:
            value, df, df_residual = self.fstatistic
            (p_value,) = format_p_values([f_tail(value, df, df_residual)], DIGITS)
            lines += [
                f"Multiple R-squared:  {_five_wide(self.r_squared)},\t"
                f"Adjusted R-squared:  {_five_wide(self.adj_r_squared)} ",
                f"F-statistic: {_five_wide(value)} on {df:.0f} and {format_number(df_residual)} "
                f"DF,  p-value: {p_value}",
            ]
        return "\n".join([*lines, *correlation_lines(self.correlation, 2, nsmall=2), ""])

    def _residual_lines(self) -> list[str]:
        if not self.df[1]:
            return [f"ALL {self.df[0]} residuals are 0: no residual degrees of freedom!"]
        shown = Model._required(self._fit.shown_residuals, "The summary")
        return named_vector_lines(shown.names, format_numbers(shown.values, DIGITS))


def _five_wide(value: float) -> str:
    return format_g(value, DIGITS).rjust(5)
