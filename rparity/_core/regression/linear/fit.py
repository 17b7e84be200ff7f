"""A finished lm or glm, and the quantities that all its reports draw on."""

import math
import warnings
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from scipy import linalg

from rparity._core.errors import DataError, RQuirkWarning, RWarning, listing, warn
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.request import Request
from rparity._core.model.model import Model
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.distributions import Response
from rparity._core.regression.fitting.estimate import Estimate, least_squares
from rparity._core.regression.fitting.scoring import Likelihood, first_point, fisher_scoring
from rparity._core.regression.linear.cases import Cases, is_fractional, prepare_cases
from rparity._core.regression.linear.records import (
    LM_TOLERANCE,
    LinearParameters,
    Observed,
    ShownResiduals,
    Statistics,
)
from rparity._core.regression.protocol import RegressionProtocol
from rparity._core.values.arithmetic import (
    column_mean,
    long_sum,
    mean,
    quantiles,
    variance,
    zap_small,
)
from rparity._core.values.arrays import Bools, Floats
from rparity._core.values.frames import row_name

Value = TypeVar("Value")

_QUARTILES = {"Min": 0, "1Q": 0.25, "Median": 0.5, "3Q": 0.75, "Max": 1}
_MOST_DF_TO_LIST_RESIDUALS = 5


def _statistic(compute: Callable[["Fit"], Value]) -> Value:
    """A field of `Statistics`: the stored value, or else one that is computed once."""

    def find(fit: "Fit") -> Value:
        stored = fit.parameters.statistics
        return compute(fit) if stored is None else getattr(stored, compute.__name__)

    return cast(Value, cached_property(find))


class Fit:
    """A view of a model's parts. What needs rows that the model lacks raises a DataError."""

    def __init__(self, model: RegressionProtocol, fixes_dispersion: bool) -> None:
        self.request = model._call.request
        self.parameters = parameters = cast(LinearParameters, model._parameters)
        self._observed, self._training = model._observed, model._training
        self.fixes_dispersion = fixes_dispersion
        self.inputs, self.family = parameters.inputs, parameters.family
        self.terms, self.design = self.inputs.terms, self.inputs.design
        self.solution, self.deviance = parameters.solution, parameters.deviance
        self.count, self.rank = parameters.count, len(parameters.solution.kept)
        self.df_residual = self.count - self.rank
        self.df_null = self.count - self.design.intercept
        self.is_linear = parameters.options.control is None
        self.aliased = np.ones(len(self.design.names), dtype=bool)
        self.aliased[self.solution.kept] = False

    @property
    def observed(self) -> Observed:
        """The responses and fitted values."""
        return Model._required(self._observed, "This result")

    @property
    def frame(self) -> ModelFrame:
        """The model frame."""
        return Model._required(self._training, "This result").frame

    @property
    def response(self) -> Response:
        """The response and the prior weights."""
        return self.observed.response

    @property
    def cases(self) -> Cases:
        """All that the estimate was computed from."""
        return Cases(self.frame, self.design, self.response, self.observed.offset)

    @property
    def estimate(self) -> Estimate:
        """This fit in the form of its refits."""
        rows = self.observed
        by_row = rows.predictor, rows.means, rows.residuals, rows.working_weights
        return Estimate(self.parameters.coefficients, self.solution, *by_row, self.deviance)

    @property
    def control(self) -> GlmControl:
        """That of a glm's refits, which use R's iteration whatever the method was."""
        options = self.parameters.options
        return options.control if options.control and options.method == "glm.fit" else GlmControl()

    @property
    def has_weight(self) -> Bools:
        """For each row, whether it counts."""
        return self.response.weights > 0

    def refuse_aliased(self) -> None:
        """What `singular_ok=False` asks for."""
        if self.aliased.any():
            names = listing(self.coefficients().index[self.aliased])
            raise DataError(f"singular fit encountered: {names} depends on the columns before it.")

    def statistics(self) -> Statistics:
        """All that a file must hold in place of the rows."""
        if self._observed is None:  # R's file was stripped of them
            dispersion = 1.0 if self.fixes_dispersion else math.nan
            is_binary = not self.inputs.response_type.is_matrix
            return self.parameters.statistics or Statistics(dispersion, is_binary=is_binary)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RWarning)
            return Statistics(*(getattr(self, name) for name in Statistics._fields))

    @_statistic
    def dispersion(self) -> float:
        """The error variance of an lm, and the dispersion of a glm."""
        if self.fixes_dispersion:
            return 1.0
        if not self.df_residual:
            return math.nan
        if self.is_linear:
            return self.deviance / self.df_residual
        weights, residuals = self.observed.working_weights, self.observed.residuals
        if not weights.all():
            warn("observations with zero weight not used for calculating dispersion")
        with np.errstate(all="ignore"):
            return long_sum((weights * residuals**2)[weights > 0]) / self.df_residual

    @_statistic
    def log_likelihood(self) -> float:
        """NaN for a quasi family."""
        response = self.response
        if self.family._is_quasi:
            return math.nan
        if self.family.family == "poisson" and is_fractional(response.y).any():
            return -math.inf
        with np.errstate(all="ignore"):
            if self.is_linear:
                spread = np.log(math.tau * self.deviance / self.count)
                log_weights = long_sum(np.log(response.weights[self.has_weight]))
                return float(log_weights - self.count * (spread + 1)) / 2
            densities = self.family._distribution.log_densities
            return long_sum(densities(response, self.observed.means, self.row_deviances()))

    @_statistic
    def explained_squares(self) -> float:
        """The sum of squares of the fitted values, about their mean if there is an intercept."""
        fitted, weights = self.observed.means - self.observed.offset, self.response.weights
        is_weighted = self.parameters.has_weights
        centre = long_sum(weights * fitted / long_sum(weights)) if is_weighted else mean(fitted)
        return long_sum(weights * (fitted - centre * self.design.intercept) ** 2)

    @_statistic
    def is_perfect(self) -> bool:
        """Whether the residuals are no more than rounding."""
        fitted = self.observed.means - self.observed.offset
        return bool(self.dispersion < (mean(fitted) ** 2 + variance(fitted)) * 1e-30)

    @_statistic
    def fitted_squares(self) -> float:
        """The weighted sum of the squared means."""
        return long_sum(self.observed.working_weights * self.observed.means**2)

    @_statistic
    def weights_vary(self) -> bool:
        """Whether the prior weights differ."""
        return bool(np.ptp(self.response.weights))

    @_statistic
    def is_binary(self) -> bool:
        """Whether the response is one column of zeros and ones, or of classes."""
        return self.response.trials is None and not (self.response.y * (1 - self.response.y)).any()

    @_statistic
    def shown_residuals(self) -> ShownResiduals | None:
        """Those of an lm's summary."""
        if not self.is_linear or not (self.df_residual or not self.rank):
            return None
        values = self.residuals("pearson")
        if (self.df_residual if self.rank else len(values)) <= _MOST_DF_TO_LIST_RESIDUALS:
            return ShownResiduals(list(map(row_name, self.observed.rows.index)), values, False)
        quartiles = zap_small(quantiles(values, list(_QUARTILES.values())), 5)
        return ShownResiduals(list(_QUARTILES), quartiles, True)

    @_statistic
    def centres(self) -> Floats | None:
        """The means of the columns, about which `predict` gives the terms."""
        if self._training is None:
            return None
        return np.array([column_mean(column) for column in self.cases.matrix().T])

    def unscaled_covariance(self) -> Floats:
        """(X'WX)^-1 of the kept columns."""
        if not self.rank:
            return np.empty((0, 0))
        upper = linalg.lapack.dpotri(self.solution.triangle)[0]
        return np.where(np.tri(self.rank, dtype=bool), upper.T, upper)

    def coefficients(self) -> pd.Series:
        """By name, with NaN for the aliased."""
        values = np.where(self.aliased, np.nan, self.parameters.coefficients)
        return pd.Series(values, self.design.names)

    def by_row(self, values: Any) -> pd.Series:
        """A copy of the values, under the labels of the rows used."""
        return self.observed.rows.series(values)

    def padded(self, values: Any) -> pd.Series:
        """The same; under na.exclude, with NaN for the rows removed."""
        return self.observed.rows.padded(self.by_row(values))

    def row_deviances(self) -> Floats:
        """Each row's share of the deviance."""
        return self.family.dev_resids(self.response.y, self.observed.means, self.response.weights)

    def residuals(self, kind: str) -> Floats:
        """Working, response, Pearson or deviance residuals."""
        y, weights, _ = self.response
        means, working = self.observed.means, self.observed.residuals
        if self.is_linear:
            return working * np.sqrt(weights) if kind in ("pearson", "deviance") else working
        if kind == "deviance":
            sizes = np.sqrt(np.maximum(self.row_deviances(), 0)) * (self.df_residual > 0)
            return np.where(y > means, sizes, -sizes)
        if kind == "pearson":
            return (y - means) * np.sqrt(weights) / np.sqrt(self.family.variance(means))
        return working if kind == "working" else y - means

    @property
    def _estimates_theta(self) -> bool:
        return self.family.theta is not None and self.fixes_dispersion

    @property
    def parameter_count(self) -> int:
        """The degrees of freedom of the likelihood."""
        has_scale = self.family._distribution.has_scale or self.family._is_quasi
        return self.rank + (has_scale or self._estimates_theta)

    @property
    def aic(self) -> float:
        """Akaike's criterion."""
        return 2 * self.parameter_count - 2 * self.log_likelihood

    def step_criterion(self, scale: float, k: float) -> tuple[int, float]:
        """R's `extractAIC`: degrees of freedom, which count rows without weight, and criterion."""
        used = self.inputs.rows - self.df_residual
        if self.is_linear:
            return used, float(gaussian_misfit(self.deviance, self.inputs.rows, scale)) + k * used
        if self._estimates_theta:
            return used, k * used - 2 * self.log_likelihood
        return used, self.aic + (k - 2) * used

    def other_cases(self, request: Request) -> Cases:
        """The rows and columns of another formula, prepared as this one's were."""
        return prepare_cases(request, self.parameters.options.contrasts, self.family)

    def refitted(self, x: Floats, cases: Cases | None = None) -> Estimate:
        """The estimate for another model matrix, on the same rows or on other `cases`."""
        response, offset = (cases or self.cases).response, (cases or self.cases).offset
        if self.is_linear:
            if cases is None:  # R puts the response together again, which moves its last bits
                response = response._replace(y=self.observed.residuals + self.observed.means)
            if not x.shape[1] and not self.parameters.has_weights and offset.any():
                warn("As in R, a refit without columns ignores the offset.", RQuirkWarning)
                offset = np.zeros(len(x))
            return least_squares(x, response, offset, LM_TOLERANCE)
        likelihood = Likelihood(x, Response(response.y, response.weights), offset, self.family)
        return fisher_scoring(likelihood, first_point(likelihood), self.control)


def gaussian_misfit(squares: Floats | float, rows: int, scale: float) -> Floats:
    """Minus twice a normal log-likelihood, less constants; a `scale` above 0 is the variance."""
    with np.errstate(divide="ignore"):
        return (
            np.divide(squares, scale) - rows if scale else rows * np.log(np.divide(squares, rows))
        )
