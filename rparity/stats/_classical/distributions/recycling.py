"""From the arguments of a d, p or q function to its distribution, and back to their shape."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from rparity._core.arguments import flag
from rparity._core.errors import ArgumentError, warn
from rparity._core.random.distributions import parameter_values
from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Floats

if TYPE_CHECKING:
    from rparity.stats._classical.distributions.law import Law

Values: TypeAlias = float | np.ndarray | pd.Series | pd.DataFrame

_POINTS_IN_A_PIECE = 50_000  # the arrays of a piece stay in the processor's cache
_AS_GOOD_AS_INFINITE = 1e18


def densities(family: str, log: bool, **arguments: Any) -> Values:
    """A d function; the first of the `arguments` is the points."""
    log = flag("log", log)
    if family in ("binom", "pois", "nbinom"):
        _warn_of_fractions(parameter_values("x", arguments["x"]))
    return _evaluated(family, arguments, lambda law, x: law.density(x, log))


def probabilities(family: str, lower_tail: bool, log_p: bool, **arguments: Any) -> Values:
    """A p function."""
    upper, log = not flag("lower_tail", lower_tail), flag("log_p", log_p)
    return _evaluated(family, arguments, lambda law, q: law.tail(q, upper, log))


def quantiles(family: str, lower_tail: bool, log_p: bool, **arguments: Any) -> Values:
    """A q function."""
    upper, log = not flag("lower_tail", lower_tail), flag("log_p", log_p)
    return _evaluated(family, arguments, lambda law, p: law.quantile(p, upper, log))


def gamma_scale(rate: Any, scale: Any) -> dict[str, Any]:
    """Whichever of the two was given; by default, a scale of 1."""
    if rate is not None and scale is not None:
        raise ArgumentError("Give rate or scale, but not both.")
    return {"scale": 1.0 if scale is None else scale} if rate is None else {"rate": rate}


def prob_or_mu(prob: Any, mu: Any) -> dict[str, Any]:
    """Whichever of the negative binomial's two second parameters was given."""
    if (prob is None) == (mu is None):
        raise ArgumentError("Give prob or mu, but not both.")
    return {"prob": prob} if mu is None else {"mu": mu}


def noncentrality(ncp: Any) -> dict[str, Any]:
    """`ncp`, if it was given."""
    return {} if ncp is None else {"ncp": ncp}


def _evaluated(
    family: str, arguments: dict[str, Any], function: Callable[["Law", Floats], Floats]
) -> Values:
    columns = [parameter_values(*item) for item in arguments.items()]
    pairs = zip(columns, arguments.values(), strict=True)
    sizes = [len(column) if len(column) > 1 else np.size(value) for column, value in pairs]
    count = max(sizes) if min(sizes) else 0
    columns = [c if len(c) in (1, count) else np.resize(c, count) for c in columns]
    columns[0] = np.broadcast_to(columns[0], count)
    names, values = list(arguments)[1:], np.empty(count)

    def evaluate(start: int) -> bool:
        piece = slice(start, start + _POINTS_IN_A_PIECE)
        points, *parameters = (c if len(c) == 1 else c[piece] for c in columns)
        with np.errstate(all="ignore"):
            law = _law(family, dict(zip(names, parameters, strict=True)))
            values[piece] = function(law, points)
            is_legal = law.is_legal()
        missing = functools.reduce(np.logical_or, map(np.isnan, parameters), np.isnan(points))
        if missing.any() or not is_legal.all():
            values[piece][missing | ~is_legal] = np.nan
        return bool((np.isnan(values[piece]) & ~missing).any())

    with Job(family, count, brief=count <= _POINTS_IN_A_PIECE) as job:
        if any(job.map(evaluate, range(0, count, _POINTS_IN_A_PIECE))):
            warn("NaNs produced: a parameter or a probability is out of its range")
    longest = [
        value for value, size in zip(arguments.values(), sizes, strict=True) if size == count
    ]
    return shaped_like(values, next(filter(np.ndim, longest), longest[0]))


def _law(family: str, given: dict[str, Floats]) -> "Law":
    from rparity.stats._classical.distributions import continuous, counts

    parameters = list(given.values())
    if "ncp" in given:
        from rparity.stats._classical.distributions.noncentral import NONCENTRAL_LAWS

        return NONCENTRAL_LAWS[family](*parameters)
    if family == "chisq":
        return continuous.Gamma(given["df"] / 2, np.array([2.0]))
    if family == "gamma" and "rate" in given:
        return continuous.Gamma(given["shape"], 1 / given["rate"])
    if family == "nbinom":
        return counts.NegativeBinomial(*size_and_odds(given, _AS_GOOD_AS_INFINITE))
    return {**continuous.LAWS, **counts.LAWS}[family](*parameters)


def size_and_odds(given: dict[str, Floats], largest: float) -> tuple[Floats, Floats]:
    """A negative binomial's size, and the odds of a failure, from `prob` or `mu`."""
    size = np.minimum(given["size"], largest)
    if "mu" in given:
        return size, np.where((size == 0) & (given["mu"] >= 0), 0, given["mu"] / size)
    return size, (1 - given["prob"]) / given["prob"]


def _warn_of_fractions(x: Floats) -> None:
    from rparity.stats._classical.distributions.law import is_fraction

    with np.errstate(invalid="ignore"):
        fractions = x[is_fraction(x)] if (x != np.rint(x)).any() else x[:0]
    if len(fractions):
        warn(f"non-integer x = {fractions[0]:f}")


def shaped_like(values: Floats, model: Any) -> Values:
    """As in R, the result is like the first of the longest arguments."""
    if isinstance(model, pd.Series):
        return pd.Series(values, model.index, name=model.name, copy=False)
    if isinstance(model, pd.DataFrame):
        return pd.DataFrame(values.reshape(model.shape, order="F"), model.index, model.columns)
    return values.reshape(np.shape(model), order="F") if np.ndim(model) else float(values[0])
