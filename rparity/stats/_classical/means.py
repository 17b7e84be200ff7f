"""Tests of the means and variances of normal samples."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rparity._core.arguments import flag, number, strict
from rparity._core.classical.htest import HTest
from rparity._core.classical.moments import mean_and_variance
from rparity._core.errors import ArgumentError, DataError
from rparity._core.values.arithmetic import log, long_sum
from rparity._core.values.arrays import Floats
from rparity.stats._classical import tails
from rparity.stats._classical.inputs import (
    Samples,
    Source,
    alternative_of,
    groups_of,
    level_of,
    samples_of,
    sided,
)

_CONSTANT = 10 * 2.0**-52


class Moments(NamedTuple):
    """Of one sample."""

    size: int
    mean: float
    variance: float

    @classmethod
    def of(cls, values: Floats) -> "Moments":
        """Of values that are not missing."""
        return cls(len(values), *mean_and_variance(values))


class Contrast(NamedTuple):
    """A mean, or a difference of two, ready for a t test."""

    estimate: float
    stderr: float
    df: float

    def p_value(self, mu: float, alternative: str) -> float:
        """Against the true value `mu`."""
        with np.errstate(invalid="ignore", divide="ignore"):
            t = np.float64(self.estimate - mu) / self.stderr
        return sided(alternative, *tails.of_t(t, self.df))


@strict
def t_test(
    x: Any,
    y: Any = None,
    *,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> HTest:
    """Student's t test of one mean or of pairs, or by default Welch's of two means.

    Args:
        x: Numbers, or a formula: `"y ~ group"`, `"y ~ 1"` or `"Pair(a, b) ~ 1"`.
        y: The second sample, or the formula's data frame.
        alternative: "two.sided", "less" or "greater".
        mu: The mean, or the first mean less the second, under the null hypothesis.
        paired: Whether `x` and `y` are pairs, by position.
        var_equal: Whether to pool the two variances.
        conf_level: The level of the confidence interval.
        data: The formula's data frame, by name.
        subset: Its rows to use, as an R expression or an array.
        na_action: What to do with its incomplete rows; they are dropped by default.
        env: Values of the script that the formula names.

    Returns:
        The test, with its interval and `stderr`. Missing values are left out.

    Examples:
        >>> round(t_test([5.1, 4.9, 6.2, 5.8], [4.1, 4.5, 3.9]).p_value, 5)
        0.01475
    """
    alternative, level, mu = alternative_of(alternative), level_of(conf_level), number("mu", mu)
    samples = samples_of(x, y, Source(data, subset, na_action, env), flag("paired", paired))
    moments = [Moments.of(values) for values in samples[:2] if values is not None]
    var_equal = flag("var_equal", var_equal)
    contrast = contrast_of(moments, var_equal)
    t = (contrast.estimate - mu) / contrast.stderr if contrast.stderr else math.nan
    reach = tails.t_quantile(
        1 - (1 - level) / 2 if alternative == "two.sided" else level, contrast.df
    )
    limits = [
        -math.inf if alternative == "less" else t - reach,
        math.inf if alternative == "greater" else t + reach,
    ]
    method, hypothesis, names = _t_words(samples, var_equal)
    return HTest(
        method,
        samples.data_name,
        contrast.p_value(mu, alternative),
        statistic=("t", t),
        parameter={"df": contrast.df},
        conf_int=[mu + limit * contrast.stderr for limit in limits],
        conf_level=level,
        estimate={name: sample.mean for name, sample in zip(names, moments, strict=True)},
        null_value={hypothesis: mu},
        alternative=alternative,
        stderr=contrast.stderr,
    )


def contrast_of(samples: list[Moments], var_equal: bool) -> Contrast:
    """The mean of one sample, or the first's less the second's."""
    least = 1 if var_equal and len(samples) == 2 else 2
    for name, sample in zip("xy", samples, strict=False):
        if sample.size < least:
            raise DataError(f"not enough {name!r} observations: there are {sample.size}.")
        if math.isinf(sample.mean) or math.isnan(sample.mean):
            raise DataError(f"{name} has infinite values.")
    if len(samples) == 1:
        ((count, estimate, variance),) = samples
        contrast = Contrast(estimate, math.sqrt(variance / count), count - 1.0)
    else:
        contrast = _pooled(*samples) if var_equal else _welch(*samples)
    if contrast.stderr < _CONSTANT * max(abs(sample.mean) for sample in samples):
        raise DataError("data are essentially constant, so the standard error is 0.")
    return contrast


def _pooled(x: Moments, y: Moments) -> Contrast:
    df = x.size + y.size - 2.0
    if df < 1:
        raise DataError("not enough observations: there is one in each sample.")
    variance = sum((s.size - 1) * s.variance for s in (x, y) if s.size > 1) / df
    return Contrast(x.mean - y.mean, math.sqrt(variance * (1 / x.size + 1 / y.size)), df)


def _welch(x: Moments, y: Moments) -> Contrast:
    first, second = (np.sqrt(sample.variance / sample.size) for sample in (x, y))
    stderr = np.sqrt(first * first + second * second)
    with np.errstate(invalid="ignore"):
        df = stderr**4 / (first**4 / (x.size - 1) + second**4 / (y.size - 1))
    return Contrast(x.mean - y.mean, float(stderr), float(df))


def _t_words(samples: Samples, var_equal: bool) -> tuple[str, str, list[str]]:
    """The title, what the hypothesis is about, and the names of the estimates."""
    if samples.paired:
        return "Paired t-test", "mean difference", ["mean difference"]
    if samples.y is None:
        return "One Sample t-test", "mean", ["mean of x"]
    method = f"{'' if var_equal else 'Welch'} Two Sample t-test"
    if not samples.levels:
        return method, "difference in means", ["mean of x", "mean of y"]
    groups = [f"group {level}" for level in samples.levels]
    hypothesis = f"difference in means between {' and '.join(groups)}"
    return method, hypothesis, [f"mean in {group}" for group in groups]


@strict
def var_test(
    x: Any,
    y: Any = None,
    *,
    ratio: float = 1,
    alternative: str = "two.sided",
    conf_level: float = 0.95,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> HTest:
    """The F test of the ratio of two variances.

    Args:
        x: Numbers, or a formula `"y ~ group"`.
        y: The second sample, or the formula's data frame.
        ratio: The first variance over the second, under the null hypothesis.
        alternative: "two.sided", "less" or "greater".
        conf_level: The level of the confidence interval.
        data: The formula's data frame, by name.
        subset: Its rows to use, as an R expression or an array.
        na_action: What to do with its incomplete rows; they are dropped by default.
        env: Values of the script that the formula names.

    Returns:
        The test, with its interval. Missing and infinite values are left out.

    Examples:
        >>> var_test([1, 3, 5], [1, 2, 3]).statistic
        4.0
    """
    alternative, level = alternative_of(alternative), level_of(conf_level)
    if not 0 < number("ratio", ratio) < math.inf:
        raise ArgumentError(f"ratio must be a positive number, not {ratio}.")
    samples = samples_of(x, y, Source(data, subset, na_action, env))
    if samples.y is None:
        raise ArgumentError("var_test() needs two samples: x and y, or 'y ~ group'.")
    first, second = (Moments.of(_finite(values)) for values in (samples.x, samples.y))
    for name, sample in (("x", first), ("y", second)):
        if sample.size < 2:
            raise DataError(f"not enough {name!r} observations: there are {sample.size}.")
    df = first.size - 1, second.size - 1
    alpha = (1 - level) / 2
    shares = {"two.sided": (1 - alpha, alpha), "less": (1, 1 - level), "greater": (level, 0)}
    with np.errstate(invalid="ignore", divide="ignore"):
        estimate = np.float64(first.variance) / second.variance
        limits = estimate / tails.f_quantiles(shares[alternative], *df)
    below = tails.f_below(estimate / ratio, *df)
    return HTest(
        "F test to compare two variances",
        samples.data_name,
        sided(alternative, below, 1 - below),
        statistic=("F", estimate / ratio),
        parameter={"num df": df[0], "denom df": df[1]},
        conf_int=np.where([alternative == "less", alternative == "greater"], [0, np.inf], limits),
        conf_level=level,
        estimate={"ratio of variances": estimate},
        null_value={"ratio of variances": ratio},
        alternative=alternative,
    )


@strict
def bartlett_test(
    x: Any,
    g: Any = None,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> HTest:
    """The test of Bartlett (1937) that several normal samples have one variance.

    Args:
        x: Numbers, a list of samples, or a formula `"y ~ group"`.
        g: The group of each number, or the formula's data frame.
        data: The formula's data frame, by name.
        subset: Its rows to use, as an R expression or an array.
        na_action: What to do with its incomplete rows; they are dropped by default.
        env: Values of the script that the formula names.

    Returns:
        The test. Missing values are left out.

    Examples:
        >>> round(bartlett_test([[1, 3, 5, 9], [1, 2, 3]]).p_value, 4)
        0.14
    """
    groups = groups_of(x, g, Source(data, subset, na_action, env))
    samples = [
        Moments.of(_finite(values) if g is data is None else values) for values in groups.split()
    ]
    if len(samples) < 2:
        raise DataError("all observations are in the same group.")
    for level, sample in zip(groups.factor.levels, samples, strict=True):
        if sample.size < 2:
            raise DataError(f"Each group needs 2 observations, but {level!r} has {sample.size}.")
    df = np.array([sample.size - 1.0 for sample in samples])
    variances, total_df = np.array([sample.variance for sample in samples]), long_sum(df)
    pooled = long_sum(df * variances) / total_df
    correction = 1 + (long_sum(1 / df) - 1 / total_df) / (3 * (len(df) - 1))
    statistic = (total_df * float(log(pooled)) - long_sum(df * log(variances))) / correction
    return HTest(
        "Bartlett test of homogeneity of variances",
        groups.data_name,
        tails.chi_squared_above(statistic, len(df) - 1),
        statistic=("Bartlett's K-squared", statistic),
        parameter={"df": len(df) - 1},
    )


def _finite(values: Floats) -> Floats:
    infinite = np.isinf(values)
    return values[~infinite] if infinite.any() else values
