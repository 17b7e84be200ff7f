"""Tests of association between paired samples."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rparity._core.arguments import choice, flag, strict
from rparity._core.classical.htest import HTest
from rparity._core.classical.samples import check_paired, numbers_of
from rparity._core.errors import ArgumentError, DataError, FormulaError, warn
from rparity._core.values.arrays import Floats
from rparity.stats._classical import tails
from rparity.stats._classical.correlation import METHODS, associations
from rparity.stats._classical.inputs import Source, alternative_of, level_of, name_of, sided
from rparity.stats._classical.ranks import (
    Ranks,
    concordance_levels,
    ranked,
    squared_difference_counts,
)

_LARGEST_EXACT_KENDALL_BY_DEFAULT = 49
_LARGEST_ENUMERATED, _LARGEST_BY_SERIES = 9, 1290
_TIES = "Cannot compute exact p-value with ties"
_WORDS = {
    "pearson": ("Pearson's product-moment correlation", "cor", "correlation"),
    "kendall": ("Kendall's rank correlation tau", "tau", "tau"),
    "spearman": ("Spearman's rank correlation rho", "rho", "rho"),
}

# The p-values of the two one-sided tests, and the components of the result that a method sets.
Findings = tuple[tuple[float, float], dict[str, Any]]


@strict
def cor_test(
    x: Any,
    y: Any = None,
    *,
    alternative: str = "two.sided",
    method: str = "pearson",
    exact: bool | None = None,
    conf_level: float = 0.95,
    continuity: bool = False,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> HTest:
    """Test whether two paired samples are correlated.

    Args:
        x: Numbers, or a formula `"~ a + b"`.
        y: As many numbers, or the formula's data frame.
        alternative: "two.sided", "less" or "greater".
        method: "pearson", "kendall" or "spearman".
        exact: Whether a rank test without ties uses the exact distribution. By default Kendall's
            does below 50 pairs; Spearman's does up to 9, and uses a series up to 1,290.
        conf_level: The level of Pearson's confidence interval.
        continuity: Whether an approximate rank test corrects for continuity.
        data: The formula's data frame, by name.
        subset: Its rows to use, as an R expression or an array.
        na_action: What to do with its incomplete rows; they are dropped by default.
        env: Values of the script that the formula names.

    Returns:
        The test. Pairs with a missing value are left out.

    Examples:
        >>> round(cor_test([1, 2, 3, 4, 5], [1, 3, 2, 4, 5], method="spearman").p_value, 5)
        0.08333
    """
    alternative, method = alternative_of(alternative), choice("method", method, METHODS)
    exact = None if exact is None else flag("exact", exact)
    continuity, level = flag("continuity", continuity), level_of(conf_level)
    first, second, data_name = _pairs(x, y, Source(data, subset, na_action, env))
    if len(first) < (3 if method == "pearson" else 2):
        raise DataError(f"not enough finite observations: there are {len(first)} complete pairs.")
    if method == "pearson":
        r = associations([first], [second], method, scaled=True)[0, 0]
        p_values, components = _pearson(r, len(first), alternative, level)
    else:
        ranks = ranked(first), ranked(second)
        by = "pearson" if method == "spearman" else method
        r = associations([ranks[0].ranks], [ranks[1].ranks], by, scaled=True)[0, 0]
        rank_test = _spearman if method == "spearman" else _kendall
        p_values, components = rank_test(r, ranks, exact, continuity)
    title, estimate_name, null_name = _WORDS[method]
    return HTest(
        title,
        data_name,
        sided(alternative, *p_values),
        estimate={estimate_name: r},
        null_value={null_name: 0},
        alternative=alternative,
        missing="NaN" if np.isinf([first.sum(), second.sum()]).any() or r == r else "NA",
        **components,
    )


def _pairs(x: Any, y: Any, source: Source) -> tuple[Floats, Floats, str]:
    if isinstance(x, str):
        frame = source.frame(x, y)
        if frame.responses or len(frame.variables) != 2:
            raise FormulaError("cor_test() needs a formula of the form '~ a + b'.")
        names = [frame.name(label) for label in frame.variables]
        first, second = map(numbers_of, frame.variables.values(), names)
    else:
        source.refuse_without_formula()
        if y is None:
            raise ArgumentError("cor_test() needs y as well as x.")
        names, first, second = (
            [name_of(x, "x"), name_of(y, "y")],
            numbers_of(x, "x"),
            numbers_of(y, "y"),
        )
    check_paired(first, second)
    if (missing := np.isnan(first) | np.isnan(second)).any():
        first, second = first[~missing], second[~missing]
    return first, second, " and ".join(names)


def _pearson(r: float, n: int, alternative: str, level: float) -> Findings:
    with np.errstate(divide="ignore"):
        t, z = math.sqrt(n - 2) * r / np.sqrt(1 - r * r), np.arctanh(r)
    components: dict[str, Any] = {"statistic": ("t", t), "parameter": {"df": n - 2}}
    if n > 3:
        share = (1 + level) / 2 if alternative == "two.sided" else level
        reach = 1 / math.sqrt(n - 3) * tails.normal_quantile(share)
        lower = -1 if alternative == "less" else math.tanh(z - reach)
        upper = 1 if alternative == "greater" else math.tanh(z + reach)
        components |= {"conf_int": (lower, upper), "conf_level": level}
    return tails.of_t(t, n - 2), components


def _kendall(
    r: float, ranks: tuple[Ranks, Ranks], exact: bool | None, continuity: bool
) -> Findings:
    n, has_ties = len(ranks[0].ranks), ranks[0].has_ties or ranks[1].has_ties
    if math.isnan(r):
        return (math.nan, math.nan), {"statistic": ("T", math.nan)}
    if n <= _LARGEST_EXACT_KENDALL_BY_DEFAULT if exact is None else exact:
        if not has_ties:
            concordant, levels = round((r + 1) * n * (n - 1) / 4), concordance_levels(n)
            less = levels[concordant]
            greater = 1 - levels[concordant - 1] if concordant else 1
            return (less, greater), {"statistic": ("T", concordant)}
        warn(_TIES)
    s, t = (side.counts[side.counts > 1].astype(float) for side in ranks)
    pairs, s_pairs, t_pairs = n * (n - 1), np.sum(s * (s - 1)), np.sum(t * (t - 1))
    score = r * math.sqrt((pairs - s_pairs) / 2 * (pairs - t_pairs) / 2)
    variance = (pairs * (2 * n + 5) - sum(np.sum(k * (k - 1) * (2 * k + 5)) for k in (s, t))) / 18
    variance += s_pairs * t_pairs / (2 * pairs)
    with np.errstate(invalid="ignore"):
        triples = np.sum(s * (s - 1) * (s - 2)) * np.sum(t * (t - 1) * (t - 2))
        variance += triples / (9.0 * pairs * (n - 2))
    z = (np.sign(score) * (abs(score) - 1) if continuity else score) / np.sqrt(variance)
    return tails.of_normal(z), {"statistic": ("z", z)}


def _spearman(
    r: float, ranks: tuple[Ranks, Ranks], exact: bool | None, continuity: bool
) -> Findings:
    n, has_ties = len(ranks[0].ranks), ranks[0].has_ties or ranks[1].has_ties
    squares = (n**3 - n) * (1 - r) / 6
    components = {"statistic": ("S", squares)}
    if math.isnan(r):
        return (math.nan, math.nan), components
    if exact is not False and has_ties:
        warn(_TIES)
    elif exact is not False and n <= _LARGEST_BY_SERIES:
        whole = round(squares)
        return (_spearman_tails(whole, n)[1], _spearman_tails(whole + 2, n)[0]), components
    rho = 1 - squares / ((n**3 - n) / 6 + continuity)
    with np.errstate(invalid="ignore", divide="ignore"):
        return tails.of_t(rho / np.sqrt((1 - rho * rho) / (n - 2)), n - 2), components


def _spearman_tails(squares: int, n: int) -> tuple[float, float]:
    """P(S < squares) and the rest: Best and Roberts (1975), Applied Statistics 24, AS 89."""
    if not 0 < squares <= n * (n * n - 1) // 3:
        return (0.0, 1.0) if squares <= 0 else (1.0, 0.0)
    if n <= _LARGEST_ENUMERATED:
        below, above = np.split(squared_difference_counts(n), [squares])
        return below.sum() / math.factorial(n), above.sum() / math.factorial(n)
    b = 1 / n
    x = (6 * (squares - 1) * b / (n * n - 1) - 1) * math.sqrt(n - 1)
    y = x * x
    series = (
        0.2274
        + b * (0.2531 + 0.1745 * b)
        + y * (-0.0758 + b * (0.1033 + 0.3932 * b))
        - y**2 * b * (0.0879 + 0.0151 * b)
        + y**3 * b * (0.0072 - 0.0831 * b)
        + y**4 * b * b * (0.0131 - 0.00046 * y)
    )
    excess, (lower, upper) = x * b * series * math.exp(-y / 2), tails.of_normal(x)
    return min(max(lower - excess, 0), 1), min(max(upper + excess, 0), 1)
