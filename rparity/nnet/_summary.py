"""What R prints for a multinomial model and for its summary."""

from dataclasses import dataclass
from typing import TypeAlias

import pandas as pd

from rparity._core.regression.tables import correlation_lines, number_lines
from rparity._core.results import Components, Printout
from rparity._core.values.format import format_number

ByClass: TypeAlias = (
    pd.DataFrame | pd.Series
)  # a row for each class but the first, unless there are two


@dataclass(frozen=True, eq=False, repr=False)
class MultinomSummary(Components, Printout):
    """The result of `summary` for a multinom. R gives no p-values."""

    coefficients: ByClass
    standard_errors: ByClass
    Wald_ratios: ByClass | None
    correlation: pd.DataFrame | None
    deviance: float
    AIC: float
    edf: int
    _echo: str
    _digits: int

    def coef(self) -> ByClass:
        """R's `coef(summary(m))`, which holds only the estimates."""
        return self.coefficients

    def _text(self) -> str:
        parts = [self.coefficients, self.standard_errors, self.Wald_ratios]
        shown = [part for part in parts if part is not None]
        if isinstance(self.coefficients, pd.Series):
            names = ("Values", "Std. Err.", "Value/SE")
            shown = [pd.DataFrame(dict(zip(names, shown, strict=False)))]
        titles = ("Coefficients:", "Std. Errors:", "Value/SE (Wald statistics):")
        tables = dict(zip(titles, shown, strict=False))
        text = multinom_text(self._echo, tables, self.deviance, self.AIC, self._digits)
        return "\n".join([text, *correlation_lines(self.correlation, self._digits)])


def multinom_text(
    echo: str, tables: dict[str, ByClass], deviance: float, aic: float, digits: int = 7
) -> str:
    """The call, the tables under their titles, and the measures of fit."""
    lines = ["Call:", echo, ""]
    for title, table in tables.items():
        lines += [title, *number_lines(table, digits), ""]
    measures = [f"Residual Deviance: {format_number(deviance)} ", f"AIC: {format_number(aic)} "]
    return "\n".join([*lines, *measures])
