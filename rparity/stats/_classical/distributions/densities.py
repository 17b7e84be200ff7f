"""R's d functions: densities, and the probabilities of single counts.

Arguments are recycled to the longest, whose shape and index the result has.
"""

from numpy.typing import ArrayLike

from rparity._core.arguments import strict
from rparity.stats._classical.distributions.recycling import (
    Values,
    densities,
    gamma_scale,
    noncentrality,
    prob_or_mu,
)


@strict
def dnorm(x: ArrayLike, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0, log: bool = False) -> Values:
    """The density of a normal distribution.

    Args:
        x: The values.
        mean: The mean.
        sd: The standard deviation.
        log: Whether to give logarithms.

    Returns:
        The densities, shaped like the longest argument.

    Examples:
        >>> round(dnorm(1.96), 6)
        0.058441
    """
    return densities("norm", log, x=x, mean=mean, sd=sd)


@strict
def dt(x: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, log: bool = False) -> Values:
    """The density of a t distribution.

    Args:
        x: The values.
        df: The degrees of freedom.
        ncp: The noncentrality, if any.
        log: Whether to give logarithms.

    Returns:
        The densities, shaped like the longest argument.

    Examples:
        >>> round(dt(2.0, df=9), 6)
        0.061712
    """
    return densities("t", log, x=x, df=df, **noncentrality(ncp))


@strict
def dchisq(x: ArrayLike, df: ArrayLike, ncp: ArrayLike | None = None, log: bool = False) -> Values:
    """The density of a chi-squared distribution.

    Args:
        x: The values.
        df: The degrees of freedom.
        ncp: The noncentrality, if any.
        log: Whether to give logarithms.

    Returns:
        The densities, shaped like the longest argument.

    Examples:
        >>> round(dchisq(3.84, df=1), 6)
        0.029847
    """
    return densities("chisq", log, x=x, df=df, **noncentrality(ncp))


@strict
def df(
    x: ArrayLike, df1: ArrayLike, df2: ArrayLike, ncp: ArrayLike | None = None, log: bool = False
) -> Values:
    """The density of an F distribution.

    Args:
        x: The values.
        df1: The numerator's degrees of freedom.
        df2: The denominator's.
        ncp: The noncentrality, if any.
        log: Whether to give logarithms.

    Returns:
        The densities, shaped like the longest argument.

    Examples:
        >>> round(df(3.5, df1=2, df2=19), 6)
        0.037127
    """
    return densities("f", log, x=x, df1=df1, df2=df2, **noncentrality(ncp))


@strict
def dlogis(
    x: ArrayLike, location: ArrayLike = 0.0, scale: ArrayLike = 1.0, log: bool = False
) -> Values:
    """The density of a logistic distribution.

    Args:
        x: The values.
        location: The centre.
        scale: The scale.
        log: Whether to give logarithms.

    Returns:
        The densities, shaped like the longest argument.

    Examples:
        >>> round(dlogis(2.0), 6)
        0.104994
    """
    return densities("logis", log, x=x, location=location, scale=scale)


@strict
def dexp(x: ArrayLike, rate: ArrayLike = 1.0, log: bool = False) -> Values:
    """The density of an exponential distribution.

    Args:
        x: The values.
        rate: The rate: 1 over the mean.
        log: Whether to give logarithms.

    Returns:
        The densities, shaped like the longest argument.

    Examples:
        >>> round(dexp(4.0, rate=0.2), 6)
        0.089866
    """
    return densities("exp", log, x=x, rate=rate)


@strict
def dgamma(
    x: ArrayLike,
    shape: ArrayLike,
    rate: ArrayLike | None = None,
    scale: ArrayLike | None = None,
    log: bool = False,
) -> Values:
    """The density of a gamma distribution.

    Args:
        x: The values.
        shape: The shape.
        rate: The rate; by default, 1.
        scale: In place of `rate`, 1 over it.
        log: Whether to give logarithms.

    Returns:
        The densities, shaped like the longest argument.

    Examples:
        >>> round(dgamma(1.0, shape=2.5, rate=3), 6)
        0.583826
    """
    return densities("gamma", log, x=x, shape=shape, **gamma_scale(rate, scale))


@strict
def dbeta(
    x: ArrayLike,
    shape1: ArrayLike,
    shape2: ArrayLike,
    ncp: ArrayLike | None = None,
    log: bool = False,
) -> Values:
    """The density of a beta distribution.

    Args:
        x: The values.
        shape1: The first shape.
        shape2: The second shape.
        ncp: The noncentrality, if any.
        log: Whether to give logarithms.

    Returns:
        The densities, shaped like the longest argument.

    Examples:
        >>> round(dbeta(0.3, shape1=2, shape2=5), 6)
        2.1609
    """
    return densities("beta", log, x=x, shape1=shape1, shape2=shape2, **noncentrality(ncp))


@strict
def dunif(x: ArrayLike, min: ArrayLike = 0.0, max: ArrayLike = 1.0, log: bool = False) -> Values:
    """The density of a uniform distribution.

    Args:
        x: The values.
        min: The lower limit.
        max: The upper limit.
        log: Whether to give logarithms.

    Returns:
        The densities, shaped like the longest argument.

    Examples:
        >>> round(dunif(2.0, min=-1, max=3), 6)
        0.25
    """
    return densities("unif", log, x=x, min=min, max=max)


@strict
def dlnorm(
    x: ArrayLike, meanlog: ArrayLike = 0.0, sdlog: ArrayLike = 1.0, log: bool = False
) -> Values:
    """The density of a log-normal distribution.

    Args:
        x: The values.
        meanlog: The mean of the logarithm.
        sdlog: The standard deviation of the logarithm.
        log: Whether to give logarithms.

    Returns:
        The densities, shaped like the longest argument.

    Examples:
        >>> round(dlnorm(2.0), 6)
        0.156874
    """
    return densities("lnorm", log, x=x, meanlog=meanlog, sdlog=sdlog)


@strict
def dweibull(x: ArrayLike, shape: ArrayLike, scale: ArrayLike = 1.0, log: bool = False) -> Values:
    """The density of a Weibull distribution.

    Args:
        x: The values.
        shape: The shape.
        scale: The scale.
        log: Whether to give logarithms.

    Returns:
        The densities, shaped like the longest argument.

    Examples:
        >>> round(dweibull(9.0, shape=1.5, scale=10), 6)
        0.060591
    """
    return densities("weibull", log, x=x, shape=shape, scale=scale)


@strict
def dbinom(x: ArrayLike, size: ArrayLike, prob: ArrayLike, log: bool = False) -> Values:
    """The probability of a count in a binomial distribution.

    Args:
        x: The counts.
        size: The number of trials.
        prob: The probability of success.
        log: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(dbinom(3, size=12, prob=0.3), 6)
        0.2397
    """
    return densities("binom", log, x=x, size=size, prob=prob)


@strict
def dpois(x: ArrayLike, lambda_: ArrayLike, log: bool = False) -> Values:
    """The probability of a count in a Poisson distribution.

    Args:
        x: The counts.
        lambda_: The mean.
        log: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(dpois(2, lambda_=2.5), 6)
        0.256516
    """
    return densities("pois", log, x=x, lambda_=lambda_)


@strict
def dnbinom(
    x: ArrayLike,
    size: ArrayLike,
    prob: ArrayLike | None = None,
    mu: ArrayLike | None = None,
    log: bool = False,
) -> Values:
    """The probability of a count in a negative binomial distribution.

    Args:
        x: The counts.
        size: The number of successes, or the dispersion parameter.
        prob: The probability of success.
        mu: In place of `prob`, the mean.
        log: Whether to give logarithms.

    Returns:
        The probabilities, shaped like the longest argument.

    Examples:
        >>> round(dnbinom(2, size=3, prob=0.4), 6)
        0.13824
    """
    return densities("nbinom", log, x=x, size=size, **prob_or_mu(prob, mu))
