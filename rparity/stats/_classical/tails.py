"""The tails and quantiles that the tests need, for single numbers."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.values.arrays import Floats
from rparity.stats._classical.distributions.probabilities import pf
from rparity.stats._classical.distributions.quantiles import qf


def of_normal(z: float) -> tuple[float, float]:
    """The probabilities below and above."""
    from scipy.special import ndtr

    return float(ndtr(z)), float(ndtr(-z))


def normal_quantile(p: float, upper: bool = False) -> float:
    """R's `qnorm` to the bit, which SciPy's is not; a search on ranks can turn on that bit."""
    if not upper:
        return NormalDist().inv_cdf(p)
    return NormalDist().inv_cdf(0.5 - p + 0.5) if p >= 0.075 else -NormalDist().inv_cdf(p)


def of_t(t: float, df: float) -> tuple[float, float]:
    """The probabilities below and above."""
    from scipy.special import stdtr

    return float(stdtr(df, t)), float(stdtr(df, -t))


def t_quantile(p: float, df: float) -> float:
    """R's `qt`."""
    from scipy.special import stdtrit

    return float(stdtrit(df, p))


def chi_squared_above(statistic: float, df: float) -> float:
    """The upper tail; rounding may have left the statistic just below 0."""
    from scipy.special import chdtrc

    return float(chdtrc(df, np.maximum(statistic, 0)))


def f_below(statistic: float, df1: float, df2: float) -> float:
    """R's `pf`."""
    return np.asarray(pf(statistic, df1, df2)).item()


def f_quantiles(p: ArrayLike, df1: float, df2: float) -> Floats:
    """R's `qf`."""
    return np.asarray(qf(p, df1, df2))
