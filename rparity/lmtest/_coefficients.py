"""Tests and intervals of single coefficients, with any covariance."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, number, strict
from rparity._core.errors import warn
from rparity._core.regression.model import Regression, checked_regression
from rparity._core.regression.results import LogLik
from rparity._core.regression.robust import given_covariance
from rparity._core.regression.significance import coefficient_table, wald_intervals
from rparity._core.regression.tables import coefficient_lines
from rparity._core.results import Printout

_DIGITS = 5


class CoefTest(Printout):
    """The result of `coeftest`, which prints as in R.

    Attributes:
        table: Estimates, standard errors, statistics and p-values.
        df: The degrees of freedom of the t tests; infinite for z tests.
        method: The title.
    """

    def __init__(self, model: Regression, table: pd.DataFrame, df: float, saved: bool) -> None:
        self._model, self._is_saved, self.table, self.df = model, saved, table, df
        self.method = f"{'z' if math.isinf(df) else 't'} test of coefficients"

    def __getitem__(self, column: str) -> pd.Series:
        return self.table[column]

    __iter__ = None  # `__getitem__` does not make it a sequence

    def _text(self) -> str:
        cells = np.array(self.table, dtype=object)
        cells[self.table["Estimate"].isna()] = None
        columns = dict(zip(self.table.columns, cells.T.tolist(), strict=True))
        lines = coefficient_lines(list(self.table.index), columns, _DIGITS)
        return "\n".join(["", f"{self.method}:", "", *lines, ""])

    def coef(self) -> pd.Series:
        """The estimates."""
        return self.table["Estimate"].rename(None)

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Intervals from the same standard errors.

        Args:
            parm: The coefficients, by name or by number from 1; by default all.
            level: The coverage.

        Returns:
            The lower and the upper limit of each coefficient.

        Examples:
            >>> from rparity import datasets, lmtest, stats
            >>> lmtest.coeftest(stats.lm("mpg ~ wt", datasets.mtcars())).confint("wt").round(2)
                2.5 %  97.5 %
            wt  -6.49    -4.2
        """
        errors = self.table["Std. Error"].to_numpy()
        return wald_intervals(self.coef(), errors, parm, level, self.df)

    def df_residual(self) -> float:
        """The degrees of freedom of the tests."""
        return self.df

    def nobs(self) -> float:
        """The model's number of observations."""
        return self._model.nobs()

    def logLik(self) -> LogLik:
        """The model's log-likelihood."""
        return self._model.logLik()


@strict
def coeftest(
    x: Regression,
    vcov: Any = None,
    df: float | None = None,
    *,
    save: bool = False,
    **arguments: Any,
) -> CoefTest:
    """Test each coefficient against 0, with the model's covariance or a robust one.

    See Zeileis and Hothorn (2002), "Diagnostic checking in regression relationships", *R News* 2.

    Args:
        x: Any regression.
        vcov: R's `vcov.`: a matrix, or a function of the model such as `vcovHC`.
        df: The degrees of freedom of t tests; 0 or infinity gives z tests. By default an lm and a
            polr have t tests, and all others z tests, even a quasi family.
        save: Let broom's `glance` of the result be that of the model.
        arguments: For the function `vcov`, such as `type="HC1"`.

    Returns:
        A table that prints as R's, with its numbers in `table`.

    Examples:
        >>> from rparity import datasets, stats
        >>> from rparity.sandwich import vcovHC
        >>> m = stats.lm("mpg ~ wt", datasets.mtcars())
        >>> coeftest(m, vcovHC, type="HC1")["Std. Error"].round(3).tolist()
        [2.195, 0.654]
    """
    covariance = given_covariance(checked_regression("x", x), vcov, **arguments)
    estimates = x._slopes() if x.engine == "polr" else x._estimates()
    variances = pd.Series(np.diag(covariance), covariance.index)
    if not variances.index.equals(estimates.index):
        estimates = estimates[estimates.index.isin(variances.index)]
        variances = variances.loc[estimates.index]
    if (variances < 0).any():
        warn("NaNs produced: vcov has a negative variance. vcovCL has fix=True for that.")
    errors = np.sqrt(variances.mask(variances < 0).to_numpy())
    if df is None:
        df = x._residual_df() if x.engine in ("lm", "aov", "polr") else 0
    df = number("df", df) if number("df", df) > 0 else math.inf
    return CoefTest(x, coefficient_table(estimates, errors, df), df, flag("save", save))


@strict
def coefci(
    x: Regression,
    parm: Any = None,
    level: float = 0.95,
    vcov: Any = None,
    df: float | None = None,
    **arguments: Any,
) -> pd.DataFrame:
    """Wald intervals, with the model's covariance or a robust one.

    Args:
        x: Any regression.
        parm: The coefficients, by name or by number from 1; by default all.
        level: The coverage.
        vcov: As for `coeftest`.
        df: As for `coeftest`.
        arguments: For the function `vcov`.

    Returns:
        The lower and the upper limit of each coefficient.

    Examples:
        >>> from rparity import datasets, stats
        >>> from rparity.sandwich import vcovHC
        >>> coefci(stats.lm("mpg ~ wt", datasets.mtcars()), "wt", vcov=vcovHC).round(2)
            2.5 %  97.5 %
        wt  -6.85   -3.84
    """
    return coeftest(x, vcov, df, **arguments).confint(parm, level)
