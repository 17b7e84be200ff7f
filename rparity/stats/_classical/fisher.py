"""Fisher's exact test."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rparity._core.arguments import flag, number, strict, whole_number
from rparity._core.classical.htest import HTest
from rparity._core.errors import DataError, RQuirkWarning, warn
from rparity._core.values.arithmetic import exp, long_sum
from rparity._core.values.arrays import Floats, Ints
from rparity.stats._classical.chi_squared import counts_of, simulation_note
from rparity.stats._classical.inputs import alternative_of, level_of
from rparity.stats._classical.network import exact_p_value
from rparity.stats._classical.proportions import AS_LIKELY
from rparity.stats._classical.ranks import too_long
from rparity.stats._classical.roots import root_between
from rparity.stats._classical.simulation import (
    SLACK,
    log_factorials,
    random_tables,
    simulated_p_value,
)

_TITLE = "Fisher's Exact Test for Count Data"
_EPSILON, _ROOT_TOLERANCE = 2.0**-52, 2.0**-13
_MOST_OUTCOMES = 20_000_000
_LOG_OF_NOTHING = -746  # its exponential is 0


@strict
def fisher_test(
    x: Any,
    y: Any = None,
    *,
    or_: float = 1,
    alternative: str = "two.sided",
    conf_int: bool = True,
    conf_level: float = 0.95,
    simulate_p_value: bool = False,
    B: int = 2000,
    workspace: float = 200_000,
) -> HTest:
    """Fisher's exact test of independence in a table of any size, given its margins.

    Args:
        x: A table or matrix of counts, or a factor.
        y: The second factor. Rows with a missing value are left out.
        or_: The odds ratio of a 2 x 2 table under the null hypothesis.
        alternative: For a 2 x 2 table, "two.sided", "less" or "greater".
        conf_int: Whether a 2 x 2 table gets a confidence interval.
        conf_level: The level of that interval.
        simulate_p_value: Whether a larger table's p-value is drawn, from R's stream. Use it
            where the exact sum stops because it would take too long.
        B: The number of those draws.
        workspace: Accepted for R's scripts, and not needed.

    Returns:
        The test. The estimate of a 2 x 2 table is the conditional maximum likelihood estimate,
        not the ratio of the cross products.

    Examples:
        >>> round(fisher_test([[3, 1], [1, 3]]).estimate["odds ratio"].item(), 6)
        6.408309
    """
    alternative, level = alternative_of(alternative), level_of(conf_level)
    null_ratio, _ = number("or_", or_, 0), number("workspace", workspace, 0)
    counts, _, data_name, _ = counts_of(x, y, drop_unused_levels=False)
    if counts.ndim != 2 or min(counts.shape) < 2:
        raise DataError("x must be a table with at least 2 rows and 2 columns, or y must be given.")
    if counts.sum(dtype=float) > 2**53:
        raise DataError("x has entries that are too large to be counts.")
    if not np.allclose(counts, cells := np.rint(counts).astype(np.int64), 1.5e-8, 0):
        warn("'x' has been rounded to integer")
    if cells.shape == (2, 2):
        law = _FirstCell(cells)
        return HTest(
            _TITLE,
            data_name,
            law.p_value(null_ratio, alternative),
            conf_int=law.interval(level, alternative) if flag("conf_int", conf_int) else None,
            conf_level=level,
            estimate={"odds ratio": law.estimate()},
            null_value={"odds ratio": null_ratio},
            alternative=alternative,
        )
    if alternative != "two.sided":
        warn("A table beyond 2 x 2 is tested two-sided, whatever R prints.", RQuirkWarning)
    cells = cells[cells.any(axis=1)][:, cells.any(axis=0)]
    if not flag("simulate_p_value", simulate_p_value):
        return HTest(_TITLE, data_name, exact_p_value(cells), alternative=alternative)
    title = _TITLE + simulation_note(draws := whole_number("B", B, 1))
    return HTest(title, data_name, _drawn_p_value(cells, draws), alternative=alternative)


def _drawn_p_value(cells: Ints, draws: int) -> float:
    if min(cells.shape) < 2:
        raise DataError("A simulated p-value needs 2 rows and 2 columns that are not empty.")
    logs = log_factorials(int(cells.sum()))
    bar = long_sum(logs[cells]) / (1 + SLACK)
    tables = random_tables(cells.sum(axis=1), cells.sum(axis=0), draws)
    return simulated_p_value(logs[batch].sum(axis=(1, 2)) >= bar for batch in tables)


class _FirstCell:
    """The noncentral hypergeometric distribution of the first cell of a 2 x 2 table."""

    def __init__(self, cells: Ints) -> None:
        from rparity.stats._classical.distributions.special import log_binomial_mass

        (m, n), k = cells.sum(axis=0).tolist(), int(cells[0].sum())
        low, high = max(0, k - n), min(k, m)
        if high - low > _MOST_OUTCOMES:
            raise too_long("counts this large", "chisq_test() for the approximation")
        self.count, self.place = int(cells[0, 0]), int(cells[0, 0]) - low
        self.outcomes, self.logs = np.arange(low, high + 1.0), np.zeros(1)
        if high > low:
            chances = np.array([[k], [m + n - k]]) / (m + n)
            pairs = (self.outcomes, m), (k - self.outcomes, n), (np.array([float(k)]), m + n)
            with np.errstate(all="ignore"):
                logs = [log_binomial_mass(x, np.array([float(of)]), *chances) for x, of in pairs]
            self.logs = logs[0] + logs[1] - logs[2]

    def masses(self, ratio: float) -> Floats:
        """The probability of each outcome at this odds ratio."""
        masses = np.zeros(len(self.outcomes))
        if ratio in (0, math.inf):
            masses[-1 if ratio else 0] = 1
            return masses
        logs = self.logs + math.log(ratio) * self.outcomes
        logs -= logs.max()
        weights = exp(logs[possible := logs > _LOG_OF_NOTHING])
        masses[possible] = weights / long_sum(weights)
        return masses

    def at_most(self, ratio: float) -> float:
        """The probability of the observed count or a smaller one."""
        return long_sum(self.masses(ratio)[: self.place + 1])

    def at_least(self, ratio: float) -> float:
        """The probability of the observed count or a larger one."""
        return long_sum(self.masses(ratio)[self.place :])

    def p_value(self, ratio: float, alternative: str) -> float:
        """A two-sided one adds up the outcomes that are no likelier than the observed."""
        if alternative != "two.sided":
            return min(self.at_most(ratio) if alternative == "less" else self.at_least(ratio), 1)
        masses = self.masses(ratio)
        return min(long_sum(masses[masses <= masses[self.place] * AS_LIKELY]), 1)

    def estimate(self) -> float:
        """The odds ratio at which the observed count is the mean."""
        if self.count in self.outcomes[[0, -1]]:
            return math.inf if self.place else 0
        return _ratio_where(lambda ratio: long_sum(self.outcomes * self.masses(ratio)) - self.count)

    def interval(self, level: float, alternative: str) -> tuple[float, float]:
        """The odds ratios at which a tail is the error rate."""
        alpha, lower, upper = (1 - level) / (1 + (alternative == "two.sided")), 0.0, math.inf
        if alternative != "less" and self.count > self.outcomes[0]:
            lower = _ratio_where(lambda ratio: self.at_least(ratio) - alpha)
        if alternative != "greater" and self.count < self.outcomes[-1]:
            upper = _ratio_where(lambda ratio: alpha - self.at_most(ratio))
        return lower, upper


def _ratio_where(rising: Callable[[float], float]) -> float:
    """The root. Above 1, R searches for its reciprocal, so a large one has few right digits."""
    if rising(1) >= 0:
        return root_between(rising, (0, 1), _ROOT_TOLERANCE)
    return 1 / root_between(lambda inverse: rising(1 / inverse), (_EPSILON, 1), _ROOT_TOLERANCE)
