"""Tests of probabilities of success."""

import bisect
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.arguments import flag, number, strict
from rparity._core.classical.counts import at_least, binomial_interval
from rparity._core.classical.htest import HTest
from rparity._core.classical.samples import check_paired, is_tabular, numbers_of
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats
from rparity._core.values.format import number_label
from rparity._core.values.table import OneWayTable, table_parts
from rparity.stats._classical import tails
from rparity.stats._classical.chi_squared import warn_if_sparse
from rparity.stats._classical.distributions.densities import dbinom
from rparity.stats._classical.distributions.probabilities import pbinom
from rparity.stats._classical.inputs import alternative_of, level_of, name_of, sided

AS_LIKELY = 1 + 1e-7  # outcomes up to this much likelier than the observed one count with it


@strict
def prop_test(
    x: Any,
    n: Any = None,
    p: ArrayLike | None = None,
    *,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    correct: bool = True,
) -> HTest:
    """The chi-squared test that groups have one probability of success, or given ones.

    Args:
        x: The successes of each group, or a table whose two columns are successes and failures.
        n: The trials of each group.
        p: Their probabilities under the null hypothesis; for one group, 0.5 by default.
        alternative: "two.sided", "less" or "greater"; for one group, or two without `p`.
        conf_level: The level of the interval: Wilson's for one group, and Wald's for two.
        correct: Whether to correct for continuity, for one or two groups.

    Returns:
        The test.

    Examples:
        >>> prop_test(10, 39).conf_int.round(4).tolist()
        [0.136, 0.4243]
    """
    alternative, level = alternative_of(alternative), level_of(conf_level)
    successes, trials, null, data_name = _groups(x, n, p)
    (kept,) = np.nonzero(~np.isnan(successes + trials))
    successes, trials, null = successes[kept], trials[kept], None if null is None else null[kept]
    k, shares = len(trials), successes / trials
    correction = 0.5 if flag("correct", correct) and k <= 2 else 0.0
    limits, gap = None, math.nan
    if null is not None and k == 1:
        gap, correction = shares[0] - null[0], min(correction, abs(successes - trials * null)[0])
        limits = _wilson(shares[0], trials[0], correction, _reach(level, alternative))
    elif null is None and k == 2:
        gap, unit = shares[0] - shares[1], long_sum(1 / trials)
        correction = min(correction, abs(gap) / unit)
        stderr = math.sqrt(long_sum(shares * (1 - shares) / trials))
        width = _reach(level, alternative) * stderr + correction * unit
        limits = max(gap - width, -1), min(gap + width, 1)
    elif alternative != "two.sided":
        warn("alternative is ignored for these groups, as in R.", RQuirkWarning)
        alternative = "two.sided"
    if limits is not None:
        lower = (0 if k == 1 else -1) if alternative == "less" else limits[0]
        limits = lower, 1 if alternative == "greater" else limits[1]
    statistic, df = _statistic(successes, trials, null, correction), k - (null is None)
    p_value = tails.chi_squared_above(statistic, df)
    if alternative != "two.sided":
        p_value = sided(alternative, *tails.of_normal(np.sign(gap) * math.sqrt(statistic)))
    subject = f"test for {'equality of' if null is None else 'given'} proportions"
    names = ["p"] if k == 1 else [f"prop {group + 1}" for group in kept]
    return HTest(
        f"{k}-sample {'proportions test' if k == 1 else subject} "
        f"{'with' if correction else 'without'} continuity correction",
        data_name,
        p_value,
        statistic=("X-squared", statistic),
        parameter={"df": df},
        conf_int=limits,
        conf_level=level,
        estimate=dict(zip(names, shares, strict=True)),
        null_value=None if null is None else dict(zip(names, null, strict=True)),
        alternative=alternative,
    )


def _groups(x: Any, n: Any, p: Any) -> tuple[Floats, Floats, Floats | None, str]:
    """The successes, trials and null probabilities of the groups, and their words."""
    if is_tabular(x) or (isinstance(x, OneWayTable) and n is None):
        cells, data_name = np.atleast_2d(table_parts(x)[0]).astype(float), "x"
        if cells.shape[1:] != (2,) or n is not None:
            raise DataError("A table must have 2 columns, successes and failures, and no n.")
        successes, trials = cells[:, 0], cells.sum(axis=1)
    elif n is None:
        raise ArgumentError("n, the number of trials, is missing.")
    else:
        successes, trials = numbers_of(x, "x"), numbers_of(n, "n")
        check_paired(successes, trials, "x and n")
        data_name = f"{_written(x, 'x')} out of {_written(n, 'n')}"
    kept = ~np.isnan(successes + trials)
    if not kept.any() or not ((successes >= 0) & (successes <= trials) & (trials > 0))[kept].all():
        raise DataError("n must be positive, and x must lie between 0 and n.")
    if p is None and kept.sum() > 1:
        return successes, trials, None, data_name
    null = np.full(len(kept), 0.5) if p is None else numbers_of(p, "p")
    check_paired(kept, null, "x and p")
    if not ((null > 0) & (null < 1))[kept].all():
        raise ArgumentError("elements of p must lie strictly between 0 and 1.")
    noun = "probability" if kept.sum() == 1 else "probabilities"
    words = f"{data_name}, null {noun} {_written(0.5 if p is None else p, 'p')}"
    return successes, trials, null, words


def _written(values: Any, argument: str) -> str:
    """Plain numbers as R code; a Series by its name."""
    if hasattr(values, "iloc"):
        return name_of(values, argument)
    texts = [number_label(value) for value in numbers_of(values, argument)]
    return texts[0] if len(texts) == 1 else f"c({', '.join(texts)})"


def _reach(level: float, alternative: str) -> float:
    return tails.normal_quantile((1 + level) / 2 if alternative == "two.sided" else level)


def _wilson(share: float, n: float, correction: float, z: float) -> tuple[float, float]:
    """Wilson (1927), JASA 22, 209-212, around the share less and plus the correction."""
    pull = z * z / (2 * n)

    def limit(p: float, sign: int) -> float:
        return (p + pull + sign * z * math.sqrt(p * (1 - p) / n + pull / (2 * n))) / (1 + 2 * pull)

    low, high = share - correction / n, share + correction / n
    return 0 if low <= 0 else max(limit(low, -1), 0), 1 if high >= 1 else min(limit(high, 1), 1)


def _statistic(successes: Floats, trials: Floats, null: Floats | None, correction: float) -> float:
    prob = long_sum(successes) / long_sum(trials) if null is None else null
    expected = np.concatenate([trials * prob, trials * (1 - prob)])
    gaps = np.abs(np.concatenate([successes, trials - successes]) - expected) - correction
    warn_if_sparse(expected)
    with np.errstate(invalid="ignore"):
        return long_sum(gaps * gaps / expected)


@strict
def binom_test(
    x: Any,
    n: int | None = None,
    p: float = 0.5,
    *,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
) -> HTest:
    """The exact test of a probability of success, with the Clopper-Pearson interval.

    Args:
        x: The number of successes, or the numbers of successes and of failures.
        n: The number of trials.
        p: The probability under the null hypothesis.
        alternative: "two.sided", "less" or "greater".
        conf_level: The level of the confidence interval.

    Returns:
        The test. Its two-sided p-value adds up the outcomes that are no likelier than `x`.

    Examples:
        >>> round(binom_test(7, 20, 0.2).p_value, 4)
        0.0982
    """
    alternative, level, p = alternative_of(alternative), level_of(conf_level), number("p", p, 0, 1)
    counts = _whole_numbers(x, "x")
    if len(counts) == 2:
        successes, trials, data_name = counts[0], sum(counts), _written(x, "x")
    elif len(counts) == 1 and n is not None and np.size(n) == 1:
        successes, trials = counts[0], _whole_numbers(n, "n")[0]
        data_name = f"{_written(x, 'x')} and {_written(n, 'n')}"
    else:
        raise ArgumentError("Give x and n as single numbers, or x as [successes, failures].")
    if trials < max(successes, 1):
        raise DataError(f"n must be positive and at least x, but x is {successes} and n {trials}.")
    if alternative == "two.sided":
        p_value = _no_likelier(successes, trials, p)
    else:
        p_value = sided(alternative, _at_most(successes, trials, p), at_least(successes, trials, p))
    return HTest(
        "Exact binomial test",
        data_name,
        p_value,
        statistic=("number of successes", successes),
        parameter={"number of trials": float(trials)},
        conf_int=binomial_interval(successes, trials, level, alternative),
        conf_level=level,
        estimate={"probability of success": successes / trials},
        null_value={"probability of success": p},
        alternative=alternative,
    )


def _whole_numbers(values: Any, name: str) -> list[int]:
    numbers = numbers_of(values, name)
    if not (
        np.isfinite(numbers).all() and (np.abs(numbers - np.abs(np.rint(numbers))) <= 1e-7).all()
    ):
        raise DataError(f"{name} must be nonnegative and integer, not {_written(numbers, name)}.")
    return [round(value) for value in numbers.tolist()]


def _at_most(successes: int, trials: int, p: float) -> float:
    return np.asarray(pbinom(successes, trials, p)).item()


def _no_likelier(successes: int, trials: int, p: float) -> float:
    """The observed tail, and as much of the other as is no likelier, found by bisection."""
    centre = trials * p
    if p in (0, 1):
        return successes == centre  # R's p-value is then a logical, and prints as one
    if successes == centre:
        return 1.0
    bar = np.asarray(dbinom(successes, trials, p)).item() * AS_LIKELY

    def is_rare(count: int) -> bool:
        return np.asarray(dbinom(count, trials, p)).item() <= bar

    if successes < centre:
        low, high = (
            successes,
            bisect.bisect(range(trials + 1), False, math.ceil(centre), key=is_rare),
        )
    else:
        others = range(math.floor(centre), -1, -1)
        low, high = others[0] - bisect.bisect(others, False, key=is_rare), successes
    return min(_at_most(low, trials, p) + (at_least(high, trials, p) if high <= trials else 0), 1)
