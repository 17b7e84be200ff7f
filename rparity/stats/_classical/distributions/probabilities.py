"""R's p functions: the tails of distributions.

Arguments are recycled to the longest, whose shape and index the result has.
"""

from numpy.typing import ArrayLike

from rparity._core.arguments import strict
from rparity.stats._classical.distributions.recycling import (
    Values,
    gamma_scale,
    noncentrality,
    prob_or_mu,
    probabilities,
)


@strict
def pnorm(
    q: ArrayLike,
    mean: ArrayLike = 0.0,
    sd: ArrayLike = 1.0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The distribution function of a normal distribution.

    Args:
        q: The values.
        mean: The mean.
        sd: The standard deviation.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(pnorm(1.96), 6)
        0.975002
    """
    return probabilities("norm", lower_tail, log_p, q=q, mean=mean, sd=sd)


@strict
def pt(
    q: ArrayLike,
    df: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The distribution function of a t distribution.

    Args:
        q: The values.
        df: The degrees of freedom.
        ncp: The noncentrality, if any.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(pt(2.0, df=9), 6)
        0.961724
    """
    return probabilities("t", lower_tail, log_p, q=q, df=df, **noncentrality(ncp))


@strict
def pchisq(
    q: ArrayLike,
    df: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The distribution function of a chi-squared distribution.

    Args:
        q: The values.
        df: The degrees of freedom.
        ncp: The noncentrality, if any.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(pchisq(3.84, df=1), 6)
        0.949956
    """
    return probabilities("chisq", lower_tail, log_p, q=q, df=df, **noncentrality(ncp))


@strict
def pf(
    q: ArrayLike,
    df1: ArrayLike,
    df2: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The distribution function of an F distribution.

    Args:
        q: The values.
        df1: The numerator's degrees of freedom.
        df2: The denominator's.
        ncp: The noncentrality, if any.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(pf(3.5, df1=2, df2=19), 6)
        0.949194
    """
    return probabilities("f", lower_tail, log_p, q=q, df1=df1, df2=df2, **noncentrality(ncp))


@strict
def plogis(
    q: ArrayLike,
    location: ArrayLike = 0.0,
    scale: ArrayLike = 1.0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The distribution function of a logistic distribution.

    Args:
        q: The values.
        location: The centre.
        scale: The scale.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(plogis(2.0), 6)
        0.880797
    """
    return probabilities("logis", lower_tail, log_p, q=q, location=location, scale=scale)


@strict
def pexp(
    q: ArrayLike, rate: ArrayLike = 1.0, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """The distribution function of an exponential distribution.

    Args:
        q: The values.
        rate: The rate: 1 over the mean.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(pexp(4.0, rate=0.2), 6)
        0.550671
    """
    return probabilities("exp", lower_tail, log_p, q=q, rate=rate)


@strict
def pgamma(
    q: ArrayLike,
    shape: ArrayLike,
    rate: ArrayLike | None = None,
    scale: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The distribution function of a gamma distribution.

    Args:
        q: The values.
        shape: The shape.
        rate: The rate; by default, 1.
        scale: In place of `rate`, 1 over it.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(pgamma(1.0, shape=2.5, rate=3), 6)
        0.693781
    """
    return probabilities("gamma", lower_tail, log_p, q=q, shape=shape, **gamma_scale(rate, scale))


@strict
def pbeta(
    q: ArrayLike,
    shape1: ArrayLike,
    shape2: ArrayLike,
    ncp: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The distribution function of a beta distribution.

    Args:
        q: The values.
        shape1: The first shape.
        shape2: The second shape.
        ncp: The noncentrality, if any.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(pbeta(0.3, shape1=2, shape2=5), 6)
        0.579825
    """
    return probabilities(
        "beta", lower_tail, log_p, q=q, shape1=shape1, shape2=shape2, **noncentrality(ncp)
    )


@strict
def punif(
    q: ArrayLike,
    min: ArrayLike = 0.0,
    max: ArrayLike = 1.0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The distribution function of a uniform distribution.

    Args:
        q: The values.
        min: The lower limit.
        max: The upper limit.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(punif(2.0, min=-1, max=3), 6)
        0.75
    """
    return probabilities("unif", lower_tail, log_p, q=q, min=min, max=max)


@strict
def plnorm(
    q: ArrayLike,
    meanlog: ArrayLike = 0.0,
    sdlog: ArrayLike = 1.0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The distribution function of a log-normal distribution.

    Args:
        q: The values.
        meanlog: The mean of the logarithm.
        sdlog: The standard deviation of the logarithm.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(plnorm(2.0), 6)
        0.755891
    """
    return probabilities("lnorm", lower_tail, log_p, q=q, meanlog=meanlog, sdlog=sdlog)


@strict
def pweibull(
    q: ArrayLike,
    shape: ArrayLike,
    scale: ArrayLike = 1.0,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The distribution function of a Weibull distribution.

    Args:
        q: The values.
        shape: The shape.
        scale: The scale.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(pweibull(9.0, shape=1.5, scale=10), 6)
        0.574213
    """
    return probabilities("weibull", lower_tail, log_p, q=q, shape=shape, scale=scale)


@strict
def pbinom(
    q: ArrayLike, size: ArrayLike, prob: ArrayLike, lower_tail: bool = True, log_p: bool = False
) -> Values:
    """The distribution function of a binomial distribution.

    Args:
        q: The counts.
        size: The number of trials.
        prob: The probability of success.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(pbinom(3, size=12, prob=0.3), 6)
        0.492516
    """
    return probabilities("binom", lower_tail, log_p, q=q, size=size, prob=prob)


@strict
def ppois(q: ArrayLike, lambda_: ArrayLike, lower_tail: bool = True, log_p: bool = False) -> Values:
    """The distribution function of a Poisson distribution.

    Args:
        q: The counts.
        lambda_: The mean.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(ppois(2, lambda_=2.5), 6)
        0.543813
    """
    return probabilities("pois", lower_tail, log_p, q=q, lambda_=lambda_)


@strict
def pnbinom(
    q: ArrayLike,
    size: ArrayLike,
    prob: ArrayLike | None = None,
    mu: ArrayLike | None = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Values:
    """The distribution function of a negative binomial distribution.

    Args:
        q: The counts.
        size: The number of successes, or the dispersion parameter.
        prob: The probability of success.
        mu: In place of `prob`, the mean.
        lower_tail: Whether to give P(X <= q), or else P(X > q).
        log_p: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(pnbinom(2, size=3, prob=0.4), 6)
        0.31744
    """
    return probabilities("nbinom", lower_tail, log_p, q=q, size=size, **prob_or_mu(prob, mu))
