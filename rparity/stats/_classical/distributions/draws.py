"""R's r functions, beside those of `rparity.base`.

Parameters are recycled. Where one is missing or out of its range, the draw is NaN, with a warning.
"""

import sys

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.arguments import strict
from rparity._core.random.distributions import (
    as_counts,
    draw,
    draw_count,
    parameter_values,
    recycled,
    rnorm,
)
from rparity._core.values.arrays import Floats
from rparity.stats._classical.distributions.recycling import gamma_scale, prob_or_mu, size_and_odds

_ATTEMPTS_AT_ONCE = 500


@strict
def rt(n: int, df: ArrayLike, ncp: ArrayLike | None = None) -> Floats:
    """Draw from a t distribution, as R does.

    Args:
        n: How many.
        df: The degrees of freedom.
        ncp: The noncentrality, if any.

    Returns:
        The draws.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(1)
        >>> rt(3, df=9).round(4).tolist()
        [-0.6353, -0.6336, 0.4397]
    """
    from rparity._core.random.continuous import fill_t

    if ncp is None:
        return draw(fill_t, n, df=df)
    return rnorm(n, ncp) / np.sqrt(_mean_squares(n, df))


@strict
def rchisq(n: int, df: ArrayLike, ncp: ArrayLike | None = None) -> Floats:
    """Draw from a chi-squared distribution, as R does.

    Args:
        n: How many.
        df: The degrees of freedom.
        ncp: The noncentrality, if any.

    Returns:
        The draws.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(1)
        >>> rchisq(3, df=1).round(4).tolist()
        [0.1976, 1.1096, 0.4136]
    """
    from rparity._core.random.discrete import fill_noncentral_chi_squared

    if ncp is None:
        return rgamma(n, _halved("df", df), scale=2)
    return draw(fill_noncentral_chi_squared, n, df=df, ncp=ncp)


@strict
def rf(n: int, df1: ArrayLike, df2: ArrayLike, ncp: ArrayLike | None = None) -> Floats:
    """Draw from an F distribution, as R does.

    Args:
        n: How many.
        df1: The numerator's degrees of freedom.
        df2: The denominator's.
        ncp: The noncentrality, if any.

    Returns:
        The draws.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(1)
        >>> rf(3, df1=2, df2=19).round(4).tolist()
        [0.1097, 1.6665, 1.0232]
    """
    from rparity._core.random.continuous import fill_f

    if ncp is None:
        return draw(fill_f, n, df1=df1, df2=df2)
    return _mean_squares(n, df1, ncp) / _mean_squares(n, df2)


@strict
def rlogis(n: int, location: ArrayLike = 0.0, scale: ArrayLike = 1.0) -> Floats:
    """Draw from a logistic distribution, as R does.

    Args:
        n: How many.
        location: The centre.
        scale: The scale.

    Returns:
        The draws.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(1)
        >>> rlogis(3).round(4).tolist()
        [-1.0175, -0.5231, 0.2935]
    """
    from rparity._core.random.continuous import fill_logistic

    return draw(fill_logistic, n, location=location, scale=scale)


@strict
def rexp(n: int, rate: ArrayLike = 1.0) -> Floats:
    """Draw from an exponential distribution, as R does.

    Args:
        n: How many.
        rate: The rate: 1 over the mean.

    Returns:
        The draws.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(1)
        >>> rexp(3, rate=0.2).round(4).tolist()
        [3.7759, 5.9082, 0.7285]
    """
    from rparity._core.random.continuous import fill_exponential

    return draw(fill_exponential, n, rate=rate)


@strict
def rgamma(
    n: int, shape: ArrayLike, rate: ArrayLike | None = None, scale: ArrayLike | None = None
) -> Floats:
    """Draw from a gamma distribution, as R does.

    Args:
        n: How many.
        shape: The shape.
        rate: The rate; by default, 1.
        scale: In place of `rate`, 1 over it.

    Returns:
        The draws.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(1)
        >>> rgamma(3, shape=2.5, rate=3).round(4).tolist()
        [0.4041, 1.4409, 1.4014]
    """
    from rparity._core.random.continuous import fill_gamma

    given = gamma_scale(rate, scale)
    with np.errstate(divide="ignore"):
        scales = given["scale"] if rate is None else 1 / parameter_values("rate", rate)
    return draw(fill_gamma, n, shape=shape, scale=scales)


@strict
def rbeta(n: int, shape1: ArrayLike, shape2: ArrayLike, ncp: ArrayLike | None = None) -> Floats:
    """Draw from a beta distribution, as R does.

    Args:
        n: How many.
        shape1: The first shape.
        shape2: The second shape.
        ncp: The noncentrality, if any.

    Returns:
        The draws.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(1)
        >>> rbeta(3, shape1=2, shape2=5).round(4).tolist()
        [0.1755, 0.3243, 0.1456]
    """
    from rparity._core.random.continuous import fill_beta, fill_one_beta

    if ncp is None:
        a, b = parameter_values("shape1", shape1), parameter_values("shape2", shape2)
        if len(a) == len(b) == 1 and 1 < a[0] < np.inf and 1 < b[0] < np.inf:
            room = np.empty((4, _ATTEMPTS_AT_ONCE))
            return draw(lambda state, drawn: fill_one_beta(state, drawn, a[0], b[0], room), n)
        return draw(fill_beta, n, shape1=shape1, shape2=shape2)
    first = rchisq(n, 2 * parameter_values("shape1", shape1), ncp)
    return first / (first + rchisq(n, 2 * parameter_values("shape2", shape2)))


@strict
def rlnorm(n: int, meanlog: ArrayLike = 0.0, sdlog: ArrayLike = 1.0) -> Floats:
    """Draw from a log-normal distribution, as R does.

    Args:
        n: How many.
        meanlog: The mean of the logarithm.
        sdlog: The standard deviation of the logarithm.

    Returns:
        The draws.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(1)
        >>> rlnorm(3).round(4).tolist()
        [0.5345, 1.2016, 0.4336]
    """
    from rparity._core.random.continuous import exponentiate, fill_normal

    drawn = draw(fill_normal, n, meanlog=meanlog, sdlog=sdlog)
    exponentiate(drawn)
    return drawn


@strict
def rweibull(n: int, shape: ArrayLike, scale: ArrayLike = 1.0) -> Floats:
    """Draw from a Weibull distribution, as R does.

    Args:
        n: How many.
        shape: The shape.
        scale: The scale.

    Returns:
        The draws.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(1)
        >>> rweibull(3, shape=1.5, scale=10).round(4).tolist()
        [12.0703, 9.9234, 6.7707]
    """
    from rparity._core.random.continuous import fill_weibull

    return draw(fill_weibull, n, shape=shape, scale=scale)


@strict
def rpois(n: int, lambda_: ArrayLike) -> np.ndarray:
    """Draw from a Poisson distribution, as R does.

    Args:
        n: How many.
        lambda_: The mean.

    Returns:
        The draws, as integers.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(1)
        >>> rpois(3, lambda_=2.5).tolist()
        [1, 2, 3]
    """
    from rparity._core.random.discrete import fill_from_levels, fill_poisson, poisson_levels

    means = parameter_values("lambda_", lambda_)
    if len(means) == 1 and (levels := poisson_levels(means[0])) is not None:
        return as_counts(draw(lambda state, drawn: fill_from_levels(state, drawn, levels), n))
    return as_counts(draw(fill_poisson, n, lambda_=means))


@strict
def rnbinom(
    n: int, size: ArrayLike, prob: ArrayLike | None = None, mu: ArrayLike | None = None
) -> np.ndarray:
    """Draw from a negative binomial distribution, as R does.

    Args:
        n: How many.
        size: The number of successes, or the dispersion parameter.
        prob: The probability of success.
        mu: In place of `prob`, the mean.

    Returns:
        The draws, as integers.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(1)
        >>> rnbinom(3, size=3, prob=0.4).tolist()
        [5, 2, 3]
    """
    from rparity._core.random.discrete import fill_negative_binomial

    given, count = {"size": size, **prob_or_mu(prob, mu)}, draw_count(n)
    values = {name: parameter_values(name, v) for name, v in given.items()}
    if any(len(column) > 1 for column in values.values()):
        values = {name: recycled(column, count) for name, column in values.items()}
    with np.errstate(all="ignore"):
        sizes, odds = size_and_odds(values, sys.float_info.max / 2)
    return as_counts(draw(fill_negative_binomial, n, size=sizes, odds=odds))


def _halved(name: str, df: ArrayLike) -> Floats:
    values = parameter_values(name, df)
    return np.where(np.isinf(values), np.nan, values / 2)


def _mean_squares(n: int, df: ArrayLike, ncp: ArrayLike | None = None) -> Floats:
    return rchisq(n, df, ncp) / recycled(parameter_values("df", df), draw_count(n))
