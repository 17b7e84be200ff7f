"""Tail probabilities, and Wald's tests and intervals."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from rparity._core.arguments import choice, number, whole_number
from rparity._core.errors import ArgumentError
from rparity._core.regression.tables import Column
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_numbers

_COEFFICIENT_COLUMNS = {
    letter: pd.Index(["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"])
    for letter in "tz"
}


def chosen_test(test: str | bool | None, options: tuple[str, ...]) -> str | None:
    """One of the `options`, with "LRT" read as "Chisq", or None for no test."""
    if test is None or test is False:
        return None
    name = choice("test", test, (*options, "none"))
    return {"none": None, "LRT": "Chisq"}.get(name, name)


def two_sided(statistics: Floats, df: float) -> Floats:
    """P-values of t statistics, or of z statistics if `df` is infinite."""
    sizes = -np.abs(statistics)
    return 2 * (special.ndtr(sizes) if math.isinf(df) else special.stdtr(df, sizes))


def t_quantiles(probabilities: ArrayLike, df: float) -> Floats:
    """Of Student's distribution, or of the normal if `df` is infinite."""
    return special.ndtri(probabilities) if math.isinf(df) else special.stdtrit(df, probabilities)


def f_tail(statistic: float, df: float, df_residual: float) -> float:
    """The p-value of an F statistic."""
    if math.isinf(df_residual):
        return float(special.chdtrc(df, statistic * df))
    return float(special.fdtrc(df, df_residual, max(statistic, 0))) if df_residual > 0 else math.nan


def chi_squared_column(statistics: Column, dfs: Column) -> Column:
    """P-values; NA where there is nothing to test."""
    return [
        None if statistic is None or not df else float(special.chdtrc(abs(df), max(statistic, 0)))
        for statistic, df in zip(statistics, dfs, strict=True)
    ]


def f_column(statistics: Column, dfs: Column, dfs_residual: ArrayLike) -> Column:
    """The same for F statistics."""
    rows = zip(statistics, dfs, np.broadcast_to(dfs_residual, len(dfs)), strict=True)
    return [None if f is None or not df else f_tail(f, abs(df), rest) for f, df, rest in rows]


def ratio(numerator: float, denominator: float) -> float:
    """Division as in R, where a zero below is no error."""
    with np.errstate(all="ignore"):
        return float(np.divide(numerator, denominator))


def confidence_level(level: float) -> float:
    """The argument `level`."""
    if not 0 < number("level", level) < 1:
        raise ArgumentError(f"level must lie between 0 and 1, as in 0.95, not {level}.")
    return float(level)


def tail_probabilities(level: float) -> dict[str, float]:
    """The two ends of a central interval, under R's names for them."""
    low = (1 - confidence_level(level)) / 2
    percents = format_numbers([100 * low, 100 * (1 - low)], 3, scientific=False)
    return {f"{percents[0].strip()} %": low, f"{percents[1].strip()} %": 1 - low}


def coefficient_table(estimates: pd.Series, errors: Floats, df: float) -> pd.DataFrame:
    """Estimates with t tests, or with z tests if `df` is infinite."""
    with np.errstate(all="ignore"):
        statistics = estimates.to_numpy() / errors
    names = _COEFFICIENT_COLUMNS["z" if math.isinf(df) else "t"].copy()
    cells = np.column_stack([estimates.to_numpy(), errors, statistics, two_sided(statistics, df)])
    return pd.DataFrame(cells, estimates.index, names, copy=False)


@np.errstate(all="ignore")
def correlations(covariance: pd.DataFrame) -> pd.DataFrame:
    """Those of the estimates."""
    errors = np.sqrt(np.diag(covariance))
    return covariance / np.outer(errors, errors)


def wald_intervals(
    estimates: pd.Series, errors: Floats, parm: Any, level: float, df: float
) -> pd.DataFrame:
    """The estimate, plus and minus a quantile of t times the standard error."""
    tails = tail_probabilities(level)
    limits = {name: estimates + errors * t_quantiles(p, df) for name, p in tails.items()}
    return pd.DataFrame(limits).iloc[chosen_places(list(estimates.index), parm)]


def chosen_places(names: list[str], parm: Any, argument: str = "parm") -> list[int]:
    """The positions among the `names` that `parm` has by name, or by number from 1 as in R."""
    if parm is None:
        return list(range(len(names)))
    return [
        names.index(choice(argument, one, names, abbreviated=False))
        if isinstance(one, str)
        else whole_number(argument, one, 1, len(names)) - 1
        for one in (parm if pd.api.types.is_list_like(parm) else [parm])
    ]
