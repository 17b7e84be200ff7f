"""Tests on counts that other packages build on."""

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.classical.htest import HTest
from rparity._core.values.arithmetic import long_sum


def binomial_interval(
    successes: float, trials: float, conf_level: float = 0.95, alternative: str = "two.sided"
) -> tuple[float, float]:
    """The exact limits of a probability, by Clopper and Pearson (1934), Biometrika 26, 404-413."""
    from scipy.special import betaincinv

    alpha = (1 - conf_level) / (2 if alternative == "two.sided" else 1)
    lower, upper = 0.0, 1.0
    if successes > 0 and alternative != "less":
        lower = float(betaincinv(successes, trials - successes + 1, alpha))
    if successes < trials and alternative != "greater":
        upper = float(betaincinv(successes + 1, trials - successes, 1 - alpha))
    return lower, upper


def at_least(successes: float, trials: float, prob: float) -> float:
    """The p-value of `binom.test(successes, trials, prob, alternative = "greater")`."""
    from scipy.special import betainc

    return 1.0 if successes <= 0 else float(betainc(successes, trials - successes + 1, prob))


def mcnemar(counts: ArrayLike, correct: bool = True, data_name: str = "x") -> HTest:
    """R's `mcnemar.test` of a square table: McNemar (1947), and Bowker (1948) beyond 2 x 2."""
    from scipy.special import chdtrc

    table = np.asarray(counts, dtype=float)
    pairs = np.tril_indices(len(table), -1)
    differences, totals = (table - table.T)[pairs], (table + table.T)[pairs]
    method = "McNemar's Chi-squared test"
    if correct and len(table) == 2 and differences.any():
        differences = np.abs(differences) - 1
        method += " with continuity correction"
    with np.errstate(invalid="ignore"):
        statistic = long_sum(differences**2 / totals)
    return HTest(
        method,
        data_name,
        chdtrc(len(totals), statistic),
        statistic=("McNemar's chi-squared", statistic),
        parameter={"df": len(totals)},
    )
