"""R's family objects: an error distribution and a link."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.arguments import choice, strict
from rparity._core.errors import ArgumentError
from rparity._core.formula.quote import call_of
from rparity._core.formula.syntax import Expression, Name
from rparity._core.regression.fitting.distributions import DISTRIBUTIONS, Distribution
from rparity._core.regression.fitting.links import LINKS, Link
from rparity._core.results import Printout
from rparity._core.values.arrays import Floats


@dataclass(frozen=True, repr=False)
class Family(Printout):
    """What `binomial()` and its like return: R's names of the family and of its link."""

    family: str
    link: str

    def __post_init__(self) -> None:
        choice("link", self.link, LINKS, abbreviated=False)

    def linkfun(self, mu: ArrayLike) -> Floats:
        """The linear predictor that gives these means."""
        return _elementwise(self._link.function, mu)

    def linkinv(self, eta: ArrayLike) -> Floats:
        """The means at these values of the linear predictor."""
        return _elementwise(self._link.inverse, eta)

    def mu_eta(self, eta: ArrayLike) -> Floats:
        """The derivative of `linkinv`."""
        return _elementwise(self._link.slope, eta)

    def variance(self, mu: ArrayLike) -> Floats:
        """The variance at these means, for a dispersion of 1."""
        return _elementwise(self._distribution.variance, mu)

    def dev_resids(self, y: ArrayLike, mu: ArrayLike, wt: ArrayLike) -> Floats:
        """Each row's share of the deviance."""
        return _elementwise(self._distribution.deviances, y, mu, wt)

    @property
    def _link(self) -> Link:
        return LINKS[self.link]

    @property
    def _parent(self) -> str:
        """The family whose variance this one has."""
        return self.family.removeprefix("quasi")

    @property
    def _distribution(self) -> Distribution:
        return DISTRIBUTIONS[self._parent]

    @property
    def _is_quasi(self) -> bool:
        return self.family != self._parent

    @property
    def _fixes_dispersion(self) -> bool:
        return self.family in ("binomial", "poisson")

    def _text(self) -> str:
        return f"\nFamily: {self.family} \nLink function: {self.link} \n"

    def _r_expression(self) -> Expression:
        if self == _FAMILIES[self.family]():
            return Name(self.family)
        return call_of(self.family, link=self.link)


def _elementwise(function: Callable[..., Floats], *arguments: ArrayLike) -> Floats:
    arrays = np.broadcast_arrays(*(np.asarray(argument, dtype=float) for argument in arguments))
    with np.errstate(all="ignore"):
        return function(*(array.ravel() for array in arrays)).reshape(arrays[0].shape)[()]


@strict
def binomial(link: str = "logit") -> Family:
    """Successes among trials. Other usual links: "probit", "cloglog", "cauchit" and "log"."""
    return Family("binomial", link)


@strict
def quasibinomial(link: str = "logit") -> Family:
    """The binomial's variance, times a dispersion that is estimated."""
    return Family("quasibinomial", link)


@strict
def poisson(link: str = "log") -> Family:
    """Counts. Other usual links: "identity" and "sqrt"."""
    return Family("poisson", link)


@strict
def quasipoisson(link: str = "log") -> Family:
    """The Poisson's variance, times a dispersion that is estimated."""
    return Family("quasipoisson", link)


@strict
def gaussian(link: str = "identity") -> Family:
    """Normal errors. Other usual links: "log" and "inverse"."""
    return Family("gaussian", link)


@strict
def Gamma(link: str = "inverse") -> Family:
    """Positive values whose spread grows with the mean. Other usual links: "log", "identity"."""
    return Family("Gamma", link)


@strict
def inverse_gaussian(link: str = "1/mu^2") -> Family:
    """Positive, very skewed values. Other usual links: "inverse", "log" and "identity"."""
    return Family("inverse.gaussian", link)


_FAMILIES: dict[str, Callable[[], Family]] = {
    function().family: function
    for function in (
        *(binomial, quasibinomial, poisson, quasipoisson),
        *(gaussian, Gamma, inverse_gaussian),
    )
}


def as_family(given: Any) -> Family:
    """The family that a name, one of the functions above, or its result stands for."""
    if isinstance(given, Family):
        return given
    if isinstance(given, str):
        return _FAMILIES[choice("family", given.replace("_", "."), _FAMILIES, abbreviated=False)]()
    if any(given is function for function in _FAMILIES.values()):
        return given()
    raise ArgumentError(
        "family must be a name such as 'binomial', or a family of rparity.stats such as "
        f"binomial(link='probit'), not {given!r}."
    )
