"""R's family objects: an error distribution and a link."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.arguments import choice
from rparity._core.formula.quote import call_of
from rparity._core.formula.syntax import Expression, FunctionCall, Name
from rparity._core.regression.fitting.distributions import (
    DISTRIBUTIONS,
    QUASI_DISTRIBUTIONS,
    Distribution,
    negative_binomial,
)
from rparity._core.regression.fitting.links import LINKS, Link, Power
from rparity._core.results import Printout
from rparity._core.values.arithmetic import round_to
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_number

DEFAULT_LINKS = {
    "binomial": "logit",
    "quasibinomial": "logit",
    "poisson": "log",
    "quasipoisson": "log",
    "gaussian": "identity",
    "Gamma": "inverse",
    "inverse.gaussian": "1/mu^2",
    "quasi": "identity",
}


@dataclass(frozen=True, repr=False)
class Family(Printout):
    """What `binomial()` and its like return: R's names of the family and link, and functions."""

    family: str
    link: str
    theta: float | None = None  # of a negative binomial
    varfun: str | None = None  # of `quasi`
    power: float | None = None  # of a power link

    def __post_init__(self) -> None:
        if self.power is None:
            choice("link", self.link, LINKS, abbreviated=False)

    @classmethod
    def _of(cls, family: str, link: str | Power, **parameters: Any) -> Self:
        if isinstance(link, Power):
            return cls(family, link.name, power=link.exponent, **parameters)
        return cls(family, link, **parameters)

    def _with_theta(self, theta: float) -> Self:
        """The negative binomial family with this one's link."""
        shown = format_number(float(round_to(theta, 4)))
        return replace(self, family=f"Negative Binomial({shown})", theta=theta)

    def linkfun(self, mu: ArrayLike) -> Floats:
        """The linear predictor that gives the means `mu`.

        Args:
            mu: The means.

        Returns:
            A value for each.

        Examples:
            >>> from rparity.stats import binomial
            >>> binomial().linkfun([0.5]).tolist()
            [0.0]
        """
        return _elementwise(self._link.function, mu)

    def linkinv(self, eta: ArrayLike) -> Floats:
        """The means at the values `eta` of the linear predictor.

        Args:
            eta: The linear predictor.

        Returns:
            A mean for each value.

        Examples:
            >>> from rparity.stats import binomial
            >>> binomial().linkinv([0]).tolist()
            [0.5]
        """
        return _elementwise(self._link.inverse, eta)

    def mu_eta(self, eta: ArrayLike) -> Floats:
        """The derivative of `linkinv` at `eta`.

        Args:
            eta: The linear predictor.

        Returns:
            A slope for each value.

        Examples:
            >>> from rparity.stats import binomial
            >>> binomial().mu_eta([0]).tolist()
            [0.25]
        """
        return _elementwise(self._link.slope, eta)

    def variance(self, mu: ArrayLike) -> Floats:
        """The variance at the means `mu`, for a dispersion of 1.

        Args:
            mu: The means.

        Returns:
            A variance for each.

        Examples:
            >>> from rparity.stats import binomial
            >>> binomial().variance([0.5]).tolist()
            [0.25]
        """
        return _elementwise(self._distribution.variance, mu)

    def dev_resids(self, y: ArrayLike, mu: ArrayLike, wt: ArrayLike) -> Floats:
        """Each row's share of the deviance.

        Args:
            y: The responses.
            mu: The means.
            wt: The prior weights.

        Returns:
            The squares of the deviance residuals.

        Examples:
            >>> from rparity.stats import binomial
            >>> binomial().dev_resids([1], [0.5], [1]).round(3).tolist()
            [1.386]
        """
        return _elementwise(self._distribution.deviances, y, mu, wt)

    @cached_property
    def _link(self) -> Link:
        return LINKS[self.link] if self.power is None else Power(self.power).link()

    @property
    def _parent(self) -> str:
        """The family whose responses this one takes."""
        if self.theta is not None:
            return "negative binomial"
        return self.family.removeprefix("quasi") or self.family

    @cached_property
    def _distribution(self) -> Distribution:
        if self.theta is not None:
            return negative_binomial(self.theta)
        return QUASI_DISTRIBUTIONS[self.varfun] if self.varfun else DISTRIBUTIONS[self._parent]

    @property
    def _is_quasi(self) -> bool:
        return self.family.startswith("quasi")

    @property
    def _fixes_dispersion(self) -> bool:
        return self.family in ("binomial", "poisson")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def _text(self) -> str:
        return f"\nFamily: {self.family} \nLink function: {self.link} \n"

    def _r_expression(self) -> Expression:
        link = self.link if self.power is None else call_of("power", self.power)
        if self.theta is not None:
            arguments = call_of("negative.binomial", self.theta, link=link).arguments
            return FunctionCall("negative.binomial", arguments, "MASS")
        if self.varfun:
            return call_of("quasi", link=link, variance=self.varfun)
        if link == DEFAULT_LINKS[self.family]:
            return Name(self.family)
        return call_of(self.family, link=link)


GAUSSIAN = Family("gaussian", "identity")


def _elementwise(function: Callable[..., Floats], *arguments: ArrayLike) -> Floats:
    arrays = np.broadcast_arrays(*(np.asarray(argument, dtype=float) for argument in arguments))
    with np.errstate(all="ignore"):
        return function(*(array.ravel() for array in arrays)).reshape(arrays[0].shape)[()]
