"""Link functions, with R's clamps at the extremes."""

import math
import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from rparity._core.values.arithmetic import by_c_library, exp, expm1, log, round_to
from rparity._core.values.arrays import Floats
from rparity._core.values.format import number_label

EPSILON = sys.float_info.epsilon
LOGIT_LIMIT = 30
PROBIT_LIMIT = -special.ndtri(EPSILON)
_CAUCHIT_LIMIT = 1 / math.tan(math.pi * EPSILON)

Elementwise = Callable[[Floats], Floats]


class Link(NamedTuple):
    """Between the mean and the linear predictor; `slope` is the derivative of `inverse`."""

    function: Elementwise
    inverse: Elementwise
    slope: Elementwise
    allows: Callable[[Floats], bool] = lambda predictor: True


def all_positive(values: Floats) -> bool:
    """Whether all values are finite and above zero."""
    return bool(values.min() > 0 and values.max() < math.inf)


class Power(NamedTuple):
    """What `power` returns: the link that raises the mean to this exponent."""

    exponent: float

    @property
    def name(self) -> str:
        """R's name for the link."""
        return f"mu^{number_label(float(round_to(self.exponent, 3)))}"

    def link(self) -> Link:
        """Its functions."""
        root = 1 / self.exponent
        return Link(
            lambda mu: np.float_power(mu, self.exponent),
            lambda eta: _floored(np.float_power(eta, root)),
            lambda eta: _floored(root * np.float_power(eta, root - 1)),
            all_positive,
        )


def _logistic(predictor: Floats) -> Floats:
    odds = exp(predictor)
    odds[predictor < -LOGIT_LIMIT] = EPSILON
    odds[predictor > LOGIT_LIMIT] = 1 / EPSILON
    return odds / (1 + odds)


def _logistic_slope(predictor: Floats) -> Floats:
    odds = exp(predictor)
    slope = odds / np.square(1 + odds)
    slope[np.abs(predictor) > LOGIT_LIMIT] = EPSILON
    return slope


def _arctan(x: Floats) -> Floats:
    return by_c_library(np.arctan, math.atan, x)


def _cauchy_probability(predictor: Floats) -> Floats:
    x = np.clip(predictor, -_CAUCHIT_LIMIT, _CAUCHIT_LIMIT)
    tail = _arctan(1 / x) / math.pi  # keeps its digits far out, where 0.5 + ... would not
    far = np.where(x > 0, 0.5 - tail + 0.5, -tail)  # in halves, for R's last bit
    return np.where(np.abs(x) > 1, far, 0.5 + _arctan(x) / math.pi)


def _cauchy_quantile(mean: Floats) -> Floats:
    angle = math.pi * np.minimum(mean, 1 - mean)
    quantile = np.sign(mean - 0.5) / by_c_library(np.tan, math.tan, angle)
    return np.where(np.abs(mean - 0.5) == 0.25, np.sign(mean - 0.5), quantile)


def _cloglog_slope(predictor: Floats) -> Floats:
    rate = exp(np.minimum(predictor, 700))
    return _floored(rate * exp(-rate))


def _floored(values: Floats) -> Floats:
    return np.maximum(values, EPSILON)


LINKS = {
    "logit": Link(lambda mu: log(mu / (1 - mu)), _logistic, _logistic_slope),
    "probit": Link(
        special.ndtri,
        lambda eta: special.ndtr(np.clip(eta, -PROBIT_LIMIT, PROBIT_LIMIT)),
        lambda eta: _floored(exp(-0.5 * eta * eta) * (1 / math.sqrt(math.tau))),
    ),
    "cauchit": Link(
        _cauchy_quantile, _cauchy_probability, lambda eta: _floored(1 / (math.pi * (1 + eta * eta)))
    ),
    "cloglog": Link(
        lambda mu: log(-log(1 - mu)),
        lambda eta: np.clip(-expm1(-exp(eta)), EPSILON, 1 - EPSILON),
        _cloglog_slope,
    ),
    "identity": Link(np.copy, np.copy, np.ones_like),
    "log": Link(log, lambda eta: _floored(exp(eta)), lambda eta: _floored(exp(eta))),
    "sqrt": Link(np.sqrt, np.square, lambda eta: 2 * eta, all_positive),
    "1/mu^2": Link(
        lambda mu: 1 / mu**2,
        lambda eta: 1 / np.sqrt(eta),
        lambda eta: -1 / (2 * np.float_power(eta, 1.5)),
        all_positive,
    ),
    "inverse": Link(
        np.reciprocal, np.reciprocal, lambda eta: -1 / eta**2, lambda eta: all_positive(np.abs(eta))
    ),
}
