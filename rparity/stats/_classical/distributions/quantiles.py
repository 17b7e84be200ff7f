"""R's q functions: the quantiles of distributions.

Arguments are recycled to the longest, whose shape and index the result has.
"""

from numpy.typing import ArrayLike

from rparity._core.arguments import strict
from rparity.stats._classical.distributions.recycling import (
    Values,
    gamma_scale,
    noncentrality,
    prob_or_mu,
    quantiles,
)


@strict
def qnorm(
    p: ArrayLike,
    mean: ArrayLike = 0.0,
    sd: ArrayLike = 1.0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The quantile function of a normal distribution.

    Args:
        p: The probabilities.
        mean: The mean.
        sd: The standard deviation.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The quantiles, shaped like the longest argument.

    Examples:
        >>> round(qnorm(0.975), 6)
        1.959964
    """
    return quantiles("norm", lower_tail, log_p, p=p, mean=mean, sd=sd)


@strict
def qt(
    p: ArrayLike,
    df: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The quantile function of a t distribution.

    Args:
        p: The probabilities.
        df: The degrees of freedom.
        ncp: The noncentrality, if any.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The quantiles, shaped like the longest argument.

    Examples:
        >>> round(qt(0.975, df=9), 6)
        2.262157
    """
    return quantiles("t", lower_tail, log_p, p=p, df=df, **noncentrality(ncp))


@strict
def qchisq(
    p: ArrayLike,
    df: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The quantile function of a chi-squared distribution.

    Args:
        p: The probabilities.
        df: The degrees of freedom.
        ncp: The noncentrality, if any.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The quantiles, shaped like the longest argument.

    Examples:
        >>> round(qchisq(0.975, df=1), 6)
        5.023886
    """
    return quantiles("chisq", lower_tail, log_p, p=p, df=df, **noncentrality(ncp))


@strict
def qf(
    p: ArrayLike,
    df1: ArrayLike,
    df2: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The quantile function of an F distribution.

    Args:
        p: The probabilities.
        df1: The numerator's degrees of freedom.
        df2: The denominator's.
        ncp: The noncentrality, if any.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The quantiles, shaped like the longest argument.

    Examples:
        >>> round(qf(0.975, df1=2, df2=19), 6)
        4.507528
    """
    return quantiles("f", lower_tail, log_p, p=p, df1=df1, df2=df2, **noncentrality(ncp))


@strict
def qlogis(
    p: ArrayLike,
    location: ArrayLike = 0.0,
    scale: ArrayLike = 1.0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The quantile function of a logistic distribution.

    Args:
        p: The probabilities.
        location: The centre.
        scale: The scale.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The quantiles, shaped like the longest argument.

    Examples:
        >>> round(qlogis(0.975), 6)
        3.663562
    """
    return quantiles("logis", lower_tail, log_p, p=p, location=location, scale=scale)


@strict
def qexp(
    p: ArrayLike, rate: ArrayLike = 1.0, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """The quantile function of an exponential distribution.

    Args:
        p: The probabilities.
        rate: The rate: 1 over the mean.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The quantiles, shaped like the longest argument.

    Examples:
        >>> round(qexp(0.975, rate=0.2), 6)
        18.444397
    """
    return quantiles("exp", lower_tail, log_p, p=p, rate=rate)


@strict
def qgamma(
    p: ArrayLike,
    shape: ArrayLike,
    rate: ArrayLike | None = None,
    scale: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The quantile function of a gamma distribution.

    Args:
        p: The probabilities.
        shape: The shape.
        rate: The rate; by default, 1.
        scale: In place of `rate`, 1 over it.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The quantiles, shaped like the longest argument.

    Examples:
        >>> round(qgamma(0.975, shape=2.5, rate=3), 6)
        2.13875
    """
    return quantiles("gamma", lower_tail, log_p, p=p, shape=shape, **gamma_scale(rate, scale))


@strict
def qbeta(
    p: ArrayLike,
    shape1: ArrayLike,
    shape2: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The quantile function of a beta distribution.

    Args:
        p: The probabilities.
        shape1: The first shape.
        shape2: The second shape.
        ncp: The noncentrality, if any.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The quantiles, shaped like the longest argument.

    Examples:
        >>> round(qbeta(0.975, shape1=2, shape2=5), 6)
        0.641235
    """
    return quantiles(
        "beta", lower_tail, log_p, p=p, shape1=shape1, shape2=shape2, **noncentrality(ncp)
    )


@strict
def qunif(
    p: ArrayLike,
    min: ArrayLike = 0.0,
    max: ArrayLike = 1.0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The quantile function of a uniform distribution.

    Args:
        p: The probabilities.
        min: The lower limit.
        max: The upper limit.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The quantiles, shaped like the longest argument.

    Examples:
        >>> round(qunif(0.975, min=-1, max=3), 6)
        2.9
    """
    return quantiles("unif", lower_tail, log_p, p=p, min=min, max=max)


@strict
def qlnorm(
    p: ArrayLike,
    meanlog: ArrayLike = 0.0,
    sdlog: ArrayLike = 1.0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The quantile function of a log-normal distribution.

    Args:
        p: The probabilities.
        meanlog: The mean of the logarithm.
        sdlog: The standard deviation of the logarithm.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The quantiles, shaped like the longest argument.

    Examples:
        >>> round(qlnorm(0.975), 6)
        7.099071
    """
    return quantiles("lnorm", lower_tail, log_p, p=p, meanlog=meanlog, sdlog=sdlog)


@strict
def qweibull(
    p: ArrayLike,
    shape: ArrayLike,
    scale: ArrayLike = 1.0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The quantile function of a Weibull distribution.

    Args:
        p: The probabilities.
        shape: The shape.
        scale: The scale.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The quantiles, shaped like the longest argument.

    Examples:
        >>> round(qweibull(0.975, shape=1.5, scale=10), 6)
        23.874245
    """
    return quantiles("weibull", lower_tail, log_p, p=p, shape=shape, scale=scale)


@strict
def qbinom(
    p: ArrayLike, size: ArrayLike, prob: ArrayLike, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """The quantile function of a binomial distribution.

    Args:
        p: The probabilities.
        size: The number of trials.
        prob: The probability of success.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The least counts that reach `p`, shaped like the longest argument.

    Examples:
        >>> qbinom(0.975, size=12, prob=0.3)
        7.0
    """
    return quantiles("binom", lower_tail, log_p, p=p, size=size, prob=prob)


@strict
def qpois(p: ArrayLike, lambda_: ArrayLike, lower_tail: bool = True, log_p: bool = False) -> Values:
    """The quantile function of a Poisson distribution.

    Args:
        p: The probabilities.
        lambda_: The mean.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The least counts that reach `p`, shaped like the longest argument.

    Examples:
        >>> qpois(0.975, lambda_=2.5)
        6.0
    """
    return quantiles("pois", lower_tail, log_p, p=p, lambda_=lambda_)


@strict
def qnbinom(
    p: ArrayLike,
    size: ArrayLike,
    prob: ArrayLike | None = None,
    mu: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The quantile function of a negative binomial distribution.

    Args:
        p: The probabilities.
        size: The number of successes, or the dispersion parameter.
        prob: The probability of success.
        mu: In place of `prob`, the mean.
        lower_tail: Whether `p` is P(X <= x), or else P(X > x).
        log_p: Whether `p` holds logarithms.

    Returns:
        The least counts that reach `p`, shaped like the longest argument.

    Examples:
        >>> qnbinom(0.975, size=3, prob=0.4)
        13.0
    """
    return quantiles("nbinom", lower_tail, log_p, p=p, size=size, **prob_or_mu(prob, mu))
