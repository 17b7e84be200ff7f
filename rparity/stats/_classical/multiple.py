"""Many tests at once: adjusted p-values, and comparisons of all pairs of groups."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, strict, whole_number
from rparity._core.classical.samples import numbers_of, without_missing
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.results import Components, Printout
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_p_values
from rparity._core.values.layout import matrix_lines
from rparity.stats._classical.distributions.recycling import Values, shaped_like
from rparity.stats._classical.inputs import Groups, alternative_of, grouped_by
from rparity.stats._classical.means import Contrast, Moments, t_test
from rparity.stats._classical.wilcoxon import wilcox_test

_METHODS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none")
_MOST_FOR_HOMMEL = 50_000
_MOST_GROUPS = 1000


@strict
def p_adjust(p: Any, method: str = "holm", n: int | None = None) -> Values:
    """Adjust p-values for the number of tests.

    Args:
        p: The p-values. Missing ones stay missing, and are not counted.
        method: For the family-wise error rate, "holm", "hochberg", "hommel" or "bonferroni"; for
            the false discovery rate, "BH" (or "fdr") or "BY"; or "none".
        n: The number of tests, if there were more than `p` holds.

    Returns:
        The adjusted p-values, in the shape of `p` and with its index.

    Examples:
        >>> p_adjust([0.01, 0.04, 0.03]).tolist()
        [0.03, 0.06, 0.06]
    """
    method = choice("method", method, _METHODS)
    values = numbers_of(p.to_numpy() if isinstance(p, pd.DataFrame) else p, "p").copy()
    known = ~np.isnan(values)
    count = int(known.sum())
    tests = count if n is None else whole_number("n", n, count)
    if tests > 1 and count and method != "none":
        rows = known if count < len(values) else slice(None)
        np.minimum(adjusted := _adjusted(values[rows], method, tests), 1, out=adjusted)
        values[rows] = adjusted
    return shaped_like(values, p)


def _adjusted(p: Floats, method: str, n: int) -> Floats:
    if method == "bonferroni":
        return n * p
    order = np.argsort(p)
    rising, ranks, adjusted = p[order], np.arange(1, len(p) + 1), np.empty(len(p))
    if method == "holm":
        adjusted[order] = np.maximum.accumulate((n + 1 - ranks) * rising)
    elif method == "hommel" and n > 2:
        adjusted[order] = _hommel(rising, n)
    else:
        tests = n * long_sum(1 / np.arange(1, n + 1)) if method == "BY" else n
        factors = tests / ranks if method in ("BH", "BY", "fdr") else n + 1 - ranks
        adjusted[order] = np.minimum.accumulate((factors * rising)[::-1])[::-1]
    return adjusted


def _hommel(rising: Floats, n: int) -> Floats:
    """The largest Simes p-value of any set that holds a test: Wright (1992), Biometrics 48."""
    if n > _MOST_FOR_HOMMEL:
        raise ArgumentError(
            f"Hommel's method would take too long for {n:,} tests. "
            "method='hochberg' is nearly as strong."
        )
    p = np.append(rising, np.ones(n - len(rising)))
    adjusted, ranks = p.copy(), np.arange(2.0, n + 1)
    for size in range(2, n + 1):
        rest = n - size + 1
        simes = np.minimum(size * p[:rest], (size * p[rest:] / ranks[: size - 1]).min())
        np.maximum(adjusted[:rest], simes, out=adjusted[:rest])
        np.maximum(adjusted[rest:], simes[-1], out=adjusted[rest:])
    return adjusted[: len(rising)]


class PairwiseTests(Components, Printout):
    """The adjusted p-values of all pairs of groups, which print as in R.

    Attributes:
        method: The kind of test.
        data_name: The words after `data:`.
        p_value: For the row's group against the column's; NaN above the diagonal.
        p_adjust_method: The method of `p_adjust`.
    """

    def __init__(
        self, method: str, groups: Groups, p_value: Callable[[int, int], float], adjustment: str
    ) -> None:
        levels = groups.factor.levels
        matrix = np.full((len(levels) - 1, len(levels) - 1), np.nan)
        for column, row in itertools.combinations(range(len(levels)), 2):
            try:
                matrix[row - 1, column] = p_value(row, column)
            except DataError as error:
                raise DataError(f"{levels[row]!r} against {levels[column]!r}: {error}") from None
        self.method = method
        self.data_name = groups.data_name
        self.p_adjust_method = choice("p_adjust_method", adjustment, _METHODS)
        adjusted = p_adjust(matrix, self.p_adjust_method)
        self.p_value = pd.DataFrame(adjusted, list(levels[1:]), list(levels[:-1]))

    def _text(self) -> str:
        cells = format_p_values(self.p_value.to_numpy().ravel("F"), 2, missing="-")
        columns = np.reshape(cells, self.p_value.shape).tolist()
        matrix = matrix_lines(list(self.p_value.index), list(self.p_value), columns, right=False)
        heading = f"\n\tPairwise comparisons using {self.method} \n\ndata:  {self.data_name} \n"
        footing = f"\nP value adjustment method: {self.p_adjust_method} "
        return "\n".join([heading, *matrix, footing])


def _groups(x: Any, g: Any) -> tuple[Groups, list[Floats]]:
    groups = grouped_by(x, g)
    if not 2 <= len(groups.factor.levels) <= _MOST_GROUPS:
        raise DataError(f"g must have from 2 to 1,000 levels, not {len(groups.factor.levels):,}.")
    return groups, groups.split()


@strict
def pairwise_t_test(
    x: Any,
    g: Any,
    *,
    p_adjust_method: str = "holm",
    pool_sd: bool | None = None,
    paired: bool = False,
    alternative: str = "two.sided",
    var_equal: bool = False,
) -> PairwiseTests:
    """Compare the means of all pairs of groups by t tests, and adjust the p-values.

    Args:
        x: Numbers.
        g: The group of each.
        p_adjust_method: A method of `p_adjust`.
        pool_sd: Whether one variance is estimated from all groups; by default, unless `paired`.
        paired: Whether the groups' values are paired, by their order.
        alternative: "two.sided", or whether a row's mean is "less" or "greater" than a column's.
        var_equal: Without `pool_sd`, whether each test pools the variances of its two groups.

    Returns:
        The tests; `p_value` is their matrix.

    Examples:
        >>> tests = pairwise_t_test([1, 2, 3, 5, 6, 7, 2, 4, 6], list("aaabbbccc"))
        >>> round(tests.p_value.loc["b", "a"].item(), 4)
        0.0402
    """
    alternative, paired = alternative_of(alternative), flag("paired", paired)
    pools = not paired if pool_sd is None else flag("pool_sd", pool_sd)
    if pools and paired:
        raise ArgumentError("pooling of SD is incompatible with paired tests.")
    groups, samples = _groups(x, g)
    if pools:
        p_value = _pooled_tests([Moments.of(without_missing(s)) for s in samples], alternative)
        return PairwiseTests("t tests with pooled SD", groups, p_value, p_adjust_method)
    options: dict[str, Any] = {"paired": paired, "alternative": alternative, "var_equal": var_equal}
    return PairwiseTests(
        "paired t tests" if paired else "t tests with non-pooled SD",
        groups,
        lambda i, j: t_test(samples[i], samples[j], **options).p_value,
        p_adjust_method,
    )


def _pooled_tests(samples: list[Moments], alternative: str) -> Callable[[int, int], float]:
    df = sum(sample.size - 1 for sample in samples)
    if df < 1 or not all(sample.size for sample in samples):
        warn("A group is empty, or none has 2 values, so R has no pooled SD.", RQuirkWarning)
        return lambda i, j: math.nan
    sd = math.sqrt(long_sum([s.variance * (s.size - 1) for s in samples if s.size > 1]) / df)

    def p_value(i: int, j: int) -> float:
        stderr = sd * math.sqrt(1 / samples[i].size + 1 / samples[j].size)
        return Contrast(samples[i].mean - samples[j].mean, stderr, df).p_value(0, alternative)

    return p_value


def pairwise_wilcox_test(
    x: Any, g: Any, *, p_adjust_method: str = "holm", **options: Any
) -> PairwiseTests:
    """Compare all pairs of groups by Wilcoxon's tests, and adjust the p-values.

    Args:
        x: Numbers.
        g: The group of each.
        p_adjust_method: A method of `p_adjust`.
        **options: Arguments of `wilcox_test`, such as `paired`, `exact` and `alternative`.

    Returns:
        The tests; `p_value` is their matrix.

    Examples:
        >>> tests = pairwise_wilcox_test([1, 2, 3, 7, 8, 9, 4, 5, 6], list("aaabbbccc"))
        >>> round(tests.p_value.loc["b", "a"].item(), 4)
        0.3
    """
    groups, samples = _groups(x, g)
    test = functools.cache(lambda i, j: wilcox_test(samples[i], samples[j], **options))
    return PairwiseTests(
        test(1, 0).method, groups, lambda i, j: test(i, j).p_value, p_adjust_method
    )
