"""The log-rank test and its family: Harrington and Fleming (1982), *Biometrika* 69."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rparity._core.arguments import flag, number, strict
from rparity._core.errors import DataError, FormulaError
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.regression.checks import refuse_values
from rparity._core.results import Components, Printout
from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arithmetic import long_sum, round_to, signif_to
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import format_number, format_numbers, format_p_values
from rparity._core.values.layout import matrix_lines, named_vector_lines
from rparity._core.values.vector import Vector
from rparity.survival._curves.function import echo_of, group_labels
from rparity.survival._curves.summary import DIGITS
from rparity.survival._rows import (
    calls_of,
    follow_up,
    groups_of,
    request_of,
    rows_by_group,
    strata_of,
    warn_if_no_events,
)

_MOST_GROUPS = 2_000
_BLOCK_CELLS = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Survdiff(Components, Printout):
    """The result of `survdiff`. With strata, `obs` and `exp` have a column for each.

    In a test of one sample, the counts and `var` are numbers.
    """

    n: Any
    obs: Any
    exp: Any
    var: Any
    chisq: float
    pvalue: float
    strata: pd.Series | None = None  # the number of rows in each
    _echo: str = ""
    _note: str = ""

    def _text(self) -> str:
        lines = ["Call:", self._echo, ""]
        if self._note:
            lines += [f"n={np.sum(self.n)}, {self._note}.", ""]
        return "\n".join(lines + (self._group_lines() if np.ndim(self.n) else self._sample_lines()))

    def _sample_lines(self) -> list[str]:
        z = np.sign(self.exp - self.obs) * math.sqrt(self.chisq)
        cells = format_numbers([self.obs, self.exp, z, float(signif_to(self.pvalue, 3))], DIGITS)
        return named_vector_lines(["Observed", "Expected", "Z", "p"], cells)

    def _group_lines(self) -> list[str]:
        observed, expected = (pd.DataFrame(part).sum(axis=1) for part in (self.obs, self.exp))
        squares, df = (observed - expected) ** 2, int((expected > 0).sum()) - 1
        columns = [self.n, observed, expected, squares / expected, squares / np.diag(self.var)]
        cells = [format_numbers(column, DIGITS, missing="NaN") for column in columns]
        names = ["N", "Observed", "Expected", "(O-E)^2/E", "(O-E)^2/V"]
        statistic = format_number(float(round_to(self.chisq, 1)), DIGITS)
        (p,) = format_p_values([self.pvalue], 1)
        test = f" Chisq= {statistic}  on {df} degrees of freedom, p= {p} "
        return [*matrix_lines(list(self.n.index), names, cells), "", test]


@strict
def survdiff(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    na_action: str | None = None,
    rho: float = 0,
    timefix: bool = True,
    env: Mapping[str, Any] | None = None,
) -> Survdiff:
    """Test whether groups have the same survival curve.

    See Harrington and Fleming (1982), "A class of rank test procedures for censored survival
    data", *Biometrika* 69.

    Args:
        formula: Such as "Surv(time, status) ~ arm + strata(centre)". With `offset(p)` alone on
            the right, one sample is tested against each row's expected survival `p`.
        data: A data frame.
        subset: The rows to use: an R condition as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        rho: Each time has the weight S^rho: 0 is the log-rank test, and 1 is Peto and Peto's.
        timefix: Merge times that differ only by rounding.
        env: Values for the formula's names that are not columns.

    Returns:
        The observed and expected events, and the test.

    Examples:
        >>> from rparity import datasets
        >>> round(survdiff("Surv(time, cens) ~ horTh", datasets.GBSG2()).chisq, 4)
        8.5648
    """
    request = request_of(formula, data, subset=subset, na_action=na_action, env=env)
    frame, power = build_frame(request), number("rho", rho, -1e3, 1e3)
    times = follow_up(frame, "survdiff", flag("timefix", timefix))
    if times.start is not None:
        raise DataError(
            "survdiff() takes right-censored data only. For start and stop times, the score "
            "test of coxph() is the log-rank test."
        )
    warn_if_no_events(frame, times, "there is nothing to test")
    if frame.offset is None:
        test = _several_samples(times, _groups(frame), strata_of(frame), power)
    else:
        test = _one_sample(frame, frame.offset, times.event, power)
    echo = echo_of("survdiff", request, {"rho": power or None})
    return replace(test, _echo=echo, _note=frame.missingness_note())


def _groups(frame: ModelFrame) -> Vector:
    strata = calls_of("strata", frame.terms)
    labels = [label for label in group_labels(frame, "survdiff") if label not in strata]
    if (groups := groups_of(frame, labels)) is None:
        raise FormulaError("No groups to test: name a variable, as in 'Surv(time, status) ~ arm'.")
    if len(groups.levels) < 2:
        raise DataError(f"There is only 1 group, {groups.levels[0]}, in the rows used.")
    if len(groups.levels) > _MOST_GROUPS:
        raise DataError(
            f"Each value is a group, and there are {len(groups.levels):,}; the limit is "
            f"{_MOST_GROUPS:,}. Use cut() on a numeric variable, or fit a Cox model."
        )
    return groups


def _one_sample(frame: ModelFrame, survival: Floats, event: Floats, rho: float) -> Survdiff:
    if frame.terms.terms:
        raise FormulaError("survdiff() cannot have both an offset and groups.")
    outside = ~((survival >= 0) & (survival <= 1))
    refuse_values(frame, "it", survival, outside, "The offset must be a survival probability")
    with np.errstate(all="ignore"):
        observed, expected = long_sum(event), long_sum(-np.log(survival))
        excess, variance = observed - expected, expected
        if rho:
            excess = long_sum(1 / rho - (1 / rho + event) * survival**rho)
            variance = long_sum((1 - survival ** (2 * rho)) / (2 * rho))
        chisq = float(np.divide(excess**2, variance))
    return Survdiff(
        len(frame), observed, expected, variance, chisq, float(special.chdtrc(1, chisq))
    )


def _several_samples(
    times: FollowUp, groups: Vector, strata: Vector | None, rho: float
) -> Survdiff:
    labels, count = pd.Index(groups.levels), len(groups.levels)
    members = rows_by_group(None if strata is None else strata.values, len(groups))
    observed, expected = np.zeros((2, count, len(members)))
    variance = np.zeros((count, count))
    for stratum, own in enumerate(members):
        present, codes = _present(groups.values[own])
        observed[present, stratum], expected[present, stratum], part = _sums(
            times.take(own), codes, rho
        )
        variance[np.ix_(present, present)] += part
    tested = np.flatnonzero(expected.sum(axis=1) > 0)
    chisq = _quadratic_form((observed - expected).sum(axis=1), variance, tested[1:])
    p = float(special.chdtrc(len(tested) - 1, chisq)) if chisq else 1 if len(tested) else math.nan
    sizes = pd.Series(np.bincount(groups.values), labels)
    matrix = pd.DataFrame(variance, labels, labels)
    if strata is None:
        obs, exp = (pd.Series(part[:, 0], labels) for part in (observed, expected))
        return Survdiff(sizes, obs, exp, matrix, chisq, p)
    names = list(strata.levels)
    obs, exp = (pd.DataFrame(part, labels, names) for part in (observed, expected))
    return Survdiff(sizes, obs, exp, matrix, chisq, p, pd.Series(map(len, members), names))


def _present(groups: Ints) -> tuple[Ints, Ints]:
    """The groups that occur, and each row's place among them."""
    occurs = np.bincount(groups) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[groups]


def _quadratic_form(excess: Floats, variance: Floats, kept: Ints) -> float:
    matrix = variance[np.ix_(kept, kept)]
    if len(kept) and np.linalg.matrix_rank(matrix) < len(kept):
        raise DataError(
            "The groups cannot be compared: some are never at risk together with the others at "
            "an event, as when the strata separate them."
        )
    return float(np.linalg.solve(matrix, excess[kept]) @ excess[kept])


def _sums(times: FollowUp, groups: Ints, rho: float) -> tuple[Floats, Floats, Floats]:
    """The observed and expected events of one stratum's groups, and their covariance."""
    count, had_event = groups.max() + 1, times.event > 0
    moments, deaths = np.unique(times.stop[had_event], return_counts=True)
    stops = [np.sort(times.stop[own]) for own in rows_by_group(groups, len(groups))]
    n = len(groups) - np.sort(times.stop).searchsorted(moments)
    weight = np.cumprod(np.append(1, (n - deaths) / n))[:-1] ** rho
    spread = weight**2 * deaths * (n - deaths) / np.maximum(n - 1, 1)
    of_events = weight[moments.searchsorted(times.stop[had_event])] if rho else None
    observed = np.bincount(groups[had_event], of_events, count)
    expected, variance = np.zeros(count), np.zeros((count, count))
    for first in range(0, len(moments), step := max(1, _BLOCK_CELLS // count)):
        block = slice(first, first + step)
        at_risk = np.transpose([len(own) - own.searchsorted(moments[block]) for own in stops])
        shares = at_risk / n[block, None]
        expected += (weight * deaths)[block] @ shares
        variance += np.diag(spread[block] @ shares) - (shares.T * spread[block]) @ shares
    return observed.astype(float), expected, variance
