"""Tail probabilities and the tests that compare nested models."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from rparity._core.arguments import choice, number
from rparity._core.errors import ArgumentError
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_numbers
from rparity.stats._control import GlmControl
from rparity.stats._distributions import Response
from rparity.stats._estimate import Estimate
from rparity.stats._families import gaussian
from rparity.stats._links import EPSILON
from rparity.stats._scoring import Likelihood, first_point, fisher_scoring
from rparity.stats._tables import Column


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


def score(smaller: Estimate, larger_x: Floats, centred: bool, offset: Floats | float = 0) -> float:
    """Rao's statistic: how much of the smaller model's residuals the larger one's columns fit."""
    weights = smaller.weights
    residuals = np.where(weights > 0, smaller.residuals, 0)
    centre = long_sum(weights * residuals) / long_sum(weights) if centred else 0
    shift = np.broadcast_to(offset, len(weights))
    likelihood = Likelihood(larger_x, Response(residuals, weights), shift, gaussian())
    left = fisher_scoring(likelihood, first_point(likelihood), GlmControl()).deviance
    total = long_sum(weights * (residuals - centre) ** 2)
    return total - left if abs(total - left) > 2 * EPSILON * total else 0.0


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
