"""R's functions that make a family or a link."""

from typing import Any

from rparity._core.arguments import choice, number, strict
from rparity._core.errors import ArgumentError
from rparity._core.regression.fitting.distributions import QUASI_DISTRIBUTIONS
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.fitting.links import Power


@strict
def binomial(link: str | Power = "logit") -> Family:
    """Successes among trials.

    Args:
        link: Other usual links are "probit", "cloglog", "cauchit" and "log".

    Returns:
        The family, for `glm(family=...)`.

    Examples:
        >>> binomial().linkinv([0]).tolist()
        [0.5]
    """
    return Family._of("binomial", link)


@strict
def quasibinomial(link: str | Power = "logit") -> Family:
    """The binomial's variance, times a dispersion that is estimated.

    Args:
        link: Other usual links are "probit" and "cloglog".

    Returns:
        The family, for `glm(family=...)`.

    Examples:
        >>> quasibinomial().variance([0.5]).tolist()
        [0.25]
    """
    return Family._of("quasibinomial", link)


@strict
def poisson(link: str | Power = "log") -> Family:
    """Counts.

    Args:
        link: Other usual links are "identity" and "sqrt".

    Returns:
        The family, for `glm(family=...)`.

    Examples:
        >>> poisson("sqrt").linkinv([3]).tolist()
        [9.0]
    """
    return Family._of("poisson", link)


@strict
def quasipoisson(link: str | Power = "log") -> Family:
    """The Poisson's variance, times a dispersion that is estimated.

    Args:
        link: Other usual links are "identity" and "sqrt".

    Returns:
        The family, for `glm(family=...)`.

    Examples:
        >>> quasipoisson().link
        'log'
    """
    return Family._of("quasipoisson", link)


@strict
def gaussian(link: str | Power = "identity") -> Family:
    """Normal errors.

    Args:
        link: Other usual links are "log" and "inverse".

    Returns:
        The family, for `glm(family=...)`.

    Examples:
        >>> gaussian().dev_resids([3], [1], [1]).tolist()
        [4.0]
    """
    return Family._of("gaussian", link)


@strict
def Gamma(link: str | Power = "inverse") -> Family:
    """Positive values whose spread grows with the mean.

    Args:
        link: Other usual links are "log" and "identity".

    Returns:
        The family, for `glm(family=...)`.

    Examples:
        >>> Gamma("log").variance([3]).tolist()
        [9.0]
    """
    return Family._of("Gamma", link)


@strict
def inverse_gaussian(link: str | Power = "1/mu^2") -> Family:
    """Positive, very skewed values.

    Args:
        link: Other usual links are "inverse", "log" and "identity".

    Returns:
        The family, for `glm(family=...)`.

    Examples:
        >>> inverse_gaussian().variance([2]).tolist()
        [8.0]
    """
    return Family._of("inverse.gaussian", link)


@strict
def quasi(link: str | Power = "identity", variance: str = "constant") -> Family:
    """A link and a variance function, with no likelihood (Wedderburn, 1974).

    Args:
        link: The name of any link, or the result of `power`.
        variance: "constant", "mu(1-mu)", "mu", "mu^2" or "mu^3".

    Returns:
        The family, for `glm(family=...)`.

    Examples:
        >>> quasi("log", "mu^2").variance([3]).tolist()
        [9.0]
    """
    spelling = variance.replace(" ", "") if isinstance(variance, str) else variance
    chosen = choice("variance", spelling, QUASI_DISTRIBUTIONS, abbreviated=False)
    return Family._of("quasi", link, varfun=chosen)


@strict
def power(lambda_: float = 1) -> str | Power:
    """The link that raises the mean to a power.

    Args:
        lambda_: The exponent. As in R, 0 or less gives the log link.

    Returns:
        The link, for a family's `link=`.

    Examples:
        >>> from rparity.stats import quasi
        >>> quasi(power(1 / 3), "mu").link
        'mu^0.333'
    """
    exponent = number("lambda_", lambda_, high=1e6)
    return "log" if exponent <= 0 else "identity" if exponent == 1 else Power(exponent)


_FUNCTIONS = {
    function().family: function
    for function in (
        *(binomial, quasibinomial, poisson, quasipoisson),
        *(gaussian, Gamma, inverse_gaussian, quasi),
    )
}


def as_family(given: Any) -> Family:
    """The family that a name, one of the functions above, or its result stands for."""
    if isinstance(given, Family):
        return given
    if isinstance(given, str):
        name = choice("family", given.replace("_", "."), _FUNCTIONS, abbreviated=False)
        return _FUNCTIONS[name]()
    if any(given is function for function in _FUNCTIONS.values()):
        return given()
    raise ArgumentError(
        "family must be a name such as 'binomial', or a family of rparity.stats such as "
        f"binomial(link='probit'), not {given!r}."
    )
