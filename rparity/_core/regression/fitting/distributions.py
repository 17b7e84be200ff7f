"""The error distributions of the families: variance, deviance and likelihood."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from rparity._core.regression.fitting.links import all_positive
from rparity._core.values.arithmetic import log, long_sum
from rparity._core.values.arrays import Floats


class Response(NamedTuple):
    """What is modelled: for a binomial, `y` is a proportion and `weights` counts its trials too."""

    y: Floats
    weights: Floats
    trials: Floats | None = None  # the row totals of a two-column response

    def take(self, rows: slice) -> "Response":
        """Some of the rows."""
        trials = None if self.trials is None else self.trials[rows]
        return Response(self.y[rows], self.weights[rows], trials)


class Distribution(NamedTuple):
    """`log_densities` takes the response, the means and the rows' deviances."""

    variance: Callable[[Floats], Floats]
    deviances: Callable[[Floats, Floats, Floats], Floats]  # of y, the means and the weights
    log_densities: Callable[[Response, Floats, Floats], Floats]
    allows: Callable[[Floats], bool] = lambda mean: True
    first_means: Callable[[Response], Floats] = lambda response: response.y
    has_scale: bool = True  # whether the likelihood has a parameter beside the mean


def _y_log_ratio(y: Floats, mean: Floats) -> Floats:
    return np.where(y == 0, 0, y * log(y / mean))


def _binomial_deviances(y: Floats, mean: Floats, weights: Floats) -> Floats:
    failures = 1 - y
    if (y * failures).any():
        return 2 * weights * (_y_log_ratio(y, mean) + _y_log_ratio(failures, 1 - mean))
    # Zeros and ones need a single logarithm, of the probability of what happened.
    return 2 * weights * log(1 / (failures + (y - failures) * mean))


def _binomial_first_means(response: Response) -> Floats:
    trials = response.weights if response.trials is None else response.trials
    return (trials * response.y + 0.5) / (trials + 1)


def binomial_trials(response: Response) -> Floats:
    """The sizes of the binomial distributions; what is left of the weights repeats a row."""
    _, weights, trials = response
    return trials if trials is not None and (trials > 1).any() else weights


def binomial_log_densities(
    successes: Floats, trials: Floats, mean: Floats, repeats: Floats
) -> Floats:
    """The log of the binomial probability, for counts that need not be whole."""
    failures = trials - successes
    ways = gammaln(trials + 1) - gammaln(successes + 1) - gammaln(failures + 1)
    density = ways + xlogy(successes, mean) + xlog1py(failures, -mean)
    return np.where(trials > 0, repeats * density, 0)


def _rounded_binomial(response: Response, mean: Floats, _: Floats) -> Floats:
    trials = binomial_trials(response)
    return binomial_log_densities(
        np.rint(trials * response.y), np.rint(trials), mean, response.weights / trials
    )


def _poisson(response: Response, mean: Floats, _: Floats) -> Floats:
    return response.weights * (xlogy(response.y, mean) - mean - gammaln(response.y + 1))


def _gaussian(response: Response, mean: Floats, deviances: Floats) -> Floats:
    scale = np.float64(long_sum(deviances) / len(mean))
    return (log(response.weights / (math.tau * scale)) - deviances / (scale or 1)) / 2


def _gamma(response: Response, mean: Floats, deviances: Floats) -> Floats:
    y, weights, _ = response
    shape = long_sum(weights) / np.float64(long_sum(deviances))
    # Stirling's series, where the difference of the large terms would lose its digits.
    by_series = log(shape / math.tau) / 2 - 1 / (12 * shape)
    constant = by_series if shape > 1e4 else shape * log(shape) - shape - gammaln(shape)
    return weights * (constant - log(y)) - shape * deviances / 2


def _inverse_gaussian(response: Response, mean: Floats, deviances: Floats) -> Floats:
    y, weights, _ = response
    scale = np.float64(long_sum(deviances) / long_sum(weights))
    return -(weights * (log(math.tau * scale) + 3 * log(y)) + deviances / (scale or 1)) / 2


DISTRIBUTIONS = {
    "binomial": Distribution(
        variance=lambda mu: mu * (1 - mu),
        deviances=_binomial_deviances,
        log_densities=_rounded_binomial,
        allows=lambda mu: bool(mu.min() > 0 and mu.max() < 1),
        first_means=_binomial_first_means,
        has_scale=False,
    ),
    "poisson": Distribution(
        variance=np.copy,
        deviances=lambda y, mu, w: 2 * (w * (_y_log_ratio(y, mu) - (y - mu))),
        log_densities=_poisson,
        allows=all_positive,
        first_means=lambda response: response.y + 0.1,
        has_scale=False,
    ),
    "gaussian": Distribution(np.ones_like, lambda y, mu, w: w * (y - mu) ** 2, _gaussian),
    "Gamma": Distribution(
        np.square, lambda y, mu, w: -2 * w * (log(y / mu) - (y - mu) / mu), _gamma, all_positive
    ),
    "inverse.gaussian": Distribution(
        lambda mu: np.float_power(mu, 3),
        lambda y, mu, w: w * (y - mu) ** 2 / (y * mu**2),
        _inverse_gaussian,
    ),
}


def _off_zero(response: Response) -> Floats:
    return response.y + 0.1 * (response.y == 0)


def _quasi_gamma_deviances(y: Floats, mean: Floats, weights: Floats) -> Floats:
    return np.maximum(-2 * weights * (log(np.where(y == 0, 1, y) / mean) - (y - mean) / mean), 0)


# By the name of the variance function.
QUASI_DISTRIBUTIONS = {
    "constant": DISTRIBUTIONS["gaussian"],
    "mu(1-mu)": DISTRIBUTIONS["binomial"]._replace(
        first_means=lambda response: np.clip(response.y, 0.001, 0.999)
    ),
    "mu": DISTRIBUTIONS["poisson"]._replace(first_means=_off_zero),
    "mu^2": DISTRIBUTIONS["Gamma"]._replace(
        deviances=_quasi_gamma_deviances, first_means=_off_zero
    ),
    "mu^3": DISTRIBUTIONS["inverse.gaussian"]._replace(allows=all_positive, first_means=_off_zero),
}


def negative_binomial_log_densities(y: Floats, mean: Floats, theta: float) -> Floats:
    """The log of the probability of each count."""
    ways = gammaln(theta + y) - gammaln(theta) - gammaln(y + 1)
    return ways + theta * log(theta) + xlogy(y, mean) - (theta + y) * log(theta + mean)


def negative_binomial(theta: float) -> Distribution:
    """Counts with the variance mu + mu^2 / theta, for a known theta."""

    def deviances(y: Floats, mean: Floats, weights: Floats) -> Floats:
        spread = (y + theta) * log((y + theta) / (mean + theta))
        return 2 * weights * (y * log(np.maximum(1, y) / mean) - spread)

    def log_densities(response: Response, mean: Floats, _: Floats) -> Floats:
        return response.weights * negative_binomial_log_densities(response.y, mean, theta)

    return Distribution(
        variance=lambda mu: mu + mu**2 / theta,
        deviances=deviances,
        log_densities=log_densities,
        allows=all_positive,
        first_means=lambda response: response.y + (response.y == 0) / 6,
        has_scale=False,
    )
