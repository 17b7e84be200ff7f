"""What R prints for an ordinal model and for its summary."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rparity._core.regression.tables import correlation_lines, number_lines
from rparity._core.results import Components, Printout
from rparity._core.values.arithmetic import round_to
from rparity._core.values.format import format_number, format_numbers
from rparity._core.values.layout import matrix_lines
from rparity.mass._ranks.fit import PolrParameters


@dataclass(frozen=True, eq=False, repr=False)
class PolrSummary(Components, Printout):
    """The result of `summary` for a polr. R gives no p-values.

    `coefficients` has the slopes, of which there are `pc`, and then the thresholds.
    """

    coefficients: pd.DataFrame
    pc: int
    correlation: pd.DataFrame | None
    deviance: float
    edf: int
    _parameters: PolrParameters
    _echo: str
    _digits: int

    def coef(self) -> pd.DataFrame:
        """R's `coef(summary(m))`: estimates, standard errors and their ratios."""
        return self.coefficients

    def _text(self) -> str:
        table, digits = self.coefficients, self._digits
        # R formats the whole table as one, although it shows only the thresholds so.
        texts = format_numbers(round_to(table, digits).ravel(), missing="NaN")
        cells = np.reshape(texts, table.shape)[self.pc :].T.tolist()
        thresholds = matrix_lines(table.index[self.pc :], table.columns, cells, right=False)
        slopes = number_lines(table.iloc[: self.pc], digits) if self.pc else []
        lines = polr_lines(self._echo, slopes, thresholds, self._parameters)
        return "\n".join([*lines, *correlation_lines(self.correlation, digits)])


def polr_lines(
    echo: str, slopes: list[str], thresholds: list[str], parameters: PolrParameters
) -> list[str]:
    """The call, the two tables, and the measures of fit."""
    note = parameters.inputs.missingness_note()
    return [
        *("Call:", echo, "", "Coefficients:" if slopes else "No coefficients", *slopes),
        *("", "Intercepts:", *thresholds, ""),
        f"Residual Deviance: {format_number(parameters.deviance, nsmall=2)} ",
        f"AIC: {format_number(parameters.deviance + 2 * parameters.edf, nsmall=2)} ",
        *([f"({note})"] if note else []),
    ]
