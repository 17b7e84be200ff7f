"""What R prints for a parametric survival model, its summary, and a comparison of several."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rparity._core.regression.significance import two_sided
from rparity._core.regression.tables import (
    FrameTable,
    coefficient_lines,
    correlation_lines,
    number_lines,
)
from rparity._core.results import Components, Printout
from rparity._core.values.arithmetic import round_to, signif_to
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_number, format_numbers, format_p_values
from rparity._core.values.layout import matrix_lines
from rparity.survival._cox.summary import chi_squared_tail, with_aliased_as_na
from rparity.survival._parametric.fit import SurvregParameters

_DIGITS = 3


@dataclass(frozen=True, eq=False, repr=False)
class SurvregSummary(Components, Printout):
    """The result of `summary` for a survreg. `chi` is the likelihood ratio's statistic."""

    table: pd.DataFrame
    coefficients: pd.Series
    scale: float | pd.Series
    loglik: Floats
    chi: float
    df: int
    idf: int
    iter: int
    n: int
    parms: str
    robust: bool
    correlation: pd.DataFrame | None
    _parameters: SurvregParameters
    _echo: str

    def _text(self) -> str:
        own, columns = self._parameters, with_aliased_as_na(self.table)
        shared, names = len(columns) - 2, list(self.table.index)
        lines = [
            *("", "Call:", self._echo),
            *coefficient_lines(names, columns, _DIGITS, estimates=shared, stars=False),
            *("", *_scale_lines(own, _DIGITS), "", self.parms),
            *_likelihood_lines(own, lambda p: format_number(float(signif_to(p, 2)))),
            *["(Loglikelihood assumes independent observations)"] * self.robust,
            f"Number of Newton-Raphson Iterations: {self.iter} ",
            _size_line(own),
            *correlation_lines(self.correlation, _DIGITS),
        ]
        return "\n".join([*lines, ""])


@np.errstate(all="ignore")
def estimates_table(own: SurvregParameters, estimates: pd.Series) -> pd.DataFrame:
    """The summary's, in which several scales go by their strata."""
    errors, values = np.sqrt(own.variance.diagonal()), estimates.to_numpy()
    columns = {"Value": values, "Std. Error": errors}
    if own.naive_variance is not None:
        naive = np.sqrt(own.naive_variance.diagonal())
        columns = {"Value": values, "Std. Err": errors, "(Naive SE)": naive}
    columns |= {"z": values / errors, "p": two_sided(values / errors, math.inf)}
    names = [*own.inputs.design.names, *own.strata] if own.free_scales > 1 else estimates.index
    return pd.DataFrame(columns, names)


def distribution_line(own: SurvregParameters) -> str:
    """R's, with its spelling."""
    df, title = own.options.parms, f"{own.options.distribution.title} distribution"
    return title if df is None else f"{title}: parmameters= {format_number(df)}"


def model_text(own: SurvregParameters, echo: str) -> str:
    """R's `print`."""
    aliased = int(np.isnan(own.slopes).sum())
    lines = [
        *("Call:", echo, ""),
        "Coefficients:" + f" ({aliased} not defined because of singularities)" * bool(aliased),
        *number_lines(pd.Series(own.slopes, own.inputs.design.names), missing="NA"),
        *("", *_scale_lines(own, 7), ""),
        *_likelihood_lines(own, lambda p: format_p_values([p], _DIGITS)[0]),
        _size_line(own),
    ]
    return "\n".join(lines)


def _scale_lines(own: SurvregParameters, digits: int) -> list[str]:
    if len(own.scales) > 1:
        return ["Scale:", *number_lines(pd.Series(own.scales, own.strata), digits)]
    return [
        f"Scale{'=' if own.free_scales else ' fixed at'} {format_number(own.scales[0], digits)} "
    ]


def _likelihood_lines(own: SurvregParameters, p_text: Callable[[float], str]) -> list[str]:
    null, fitted = (format_number(float(round_to(value, 1))) for value in own.loglik)
    lines = [f"Loglik(model)= {fitted}   Loglik(intercept only)= {null}"]
    if df := len(own.slopes) - 1:
        chi = 2 * (own.loglik[1] - own.loglik[0])
        statistic, p = format_number(float(round_to(chi, 2))), p_text(chi_squared_tail(chi, df))
        lines.append(f"\tChisq= {statistic} on {df} degrees of freedom, p= {p} ")
    return lines


def _size_line(own: SurvregParameters) -> str:
    note = own.inputs.missingness_note()
    return f"n={own.inputs.rows} ({note})" if note else f"n= {own.inputs.rows} "


class SurvregComparison(FrameTable):
    """The result of `anova` for several parametric models. Its numbers are in `table`."""

    def _text(self) -> str:
        cells = [
            format_numbers(column) if column.dtype.kind in "fi" else column.tolist()
            for _, column in self.table.items()
        ]
        rows = [str(number) for number in range(1, len(self.table) + 1)]
        return "\n".join(matrix_lines(rows, list(self.table.columns), cells))


def changes_of_terms(models: list[list[str]]) -> list[str]:
    """What each model adds to the one before, or takes from it."""
    changes = [""]
    for number, (old, new) in enumerate(itertools.pairwise(models), start=1):
        added = "".join(f"+{term}" for term in new if term not in old)
        removed = "".join(f"-{term}" for term in old if term not in new)
        changes.append(
            f"{number} vs. {number + 1}" if added and removed else added + removed or "="
        )
    return changes
