"""The rank test of Kruskal and Wallis (1952), JASA 47, 583-621."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rparity._core.arguments import strict
from rparity._core.classical.htest import HTest
from rparity._core.errors import DataError
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Ints
from rparity.stats._classical import tails
from rparity.stats._classical.inputs import Source, groups_of
from rparity.stats._classical.ranks import Ranks, ranked, tie_term


@strict
def kruskal_test(
    x: Any,
    g: Any = None,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> HTest:
    """The Kruskal-Wallis test that several samples have one location.

    Args:
        x: Numbers, a list of samples, or a formula `"y ~ group"`.
        g: The group of each number, or the formula's data frame.
        data: The formula's data frame, by name.
        subset: Its rows to use, as an R expression or an array.
        na_action: What to do with its incomplete rows; they are dropped by default.
        env: Values of the script that the formula names.

    Returns:
        The test, corrected for ties. Missing values are left out.

    Examples:
        >>> round(kruskal_test([[1, 2, 3], [4, 5, 6], [7, 9]]).statistic, 4)
        6.25
    """
    groups = groups_of(x, g, Source(data, subset, na_action, env))
    n, df = len(groups.values), len(groups.factor.levels) - 1
    if df < 1:
        raise DataError("all observations are in the same group.")
    ranks = ranked(groups.values)
    sums, sizes = (np.bincount(groups.factor.values, weights) for weights in (ranks.ranks, None))
    untied = 12 * long_sum(sums * sums / sizes) / (n * (n + 1)) - 3 * (n + 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        statistic = np.float64(untied) / (1 - tie_term(_counts_by_label(ranks)) / (n**3 - n))
    return HTest(
        "Kruskal-Wallis rank sum test",
        groups.data_name,
        tails.chi_squared_above(statistic, df),
        statistic=("Kruskal-Wallis chi-squared", statistic),
        parameter={"df": df},
    )


def _counts_by_label(ranks: Ranks) -> Ints:
    """R's correction takes values that agree to 15 digits for tied, though it ranks them apart."""
    low, high = ranks.distinct[:-1], ranks.distinct[1:]
    is_new = np.ones(len(ranks.counts), dtype=bool)
    for place in np.flatnonzero(high - low < 1e-14 * np.abs(high)):
        is_new[place + 1] = f"{low[place]:.14e}" != f"{high[place]:.14e}"
    return np.add.reduceat(ranks.counts, np.flatnonzero(is_new))
