"""What can be asked of both an lm and a glm."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import choice
from rparity._core.errors import DataError, RQuirkWarning, warn
from rparity._core.formula.model_frame import model_frame
from rparity._core.formula.model_matrix import labelled_matrix
from rparity._core.formula.parser import parse_formula
from rparity._core.formula.request import Request
from rparity._core.formula.update import updated_terms
from rparity._core.model.call import Call
from rparity._core.model.probe import Probe
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.linear.influence import Influence, of_weighted_rows
from rparity._core.regression.linear.predict import rows_of, term_tables
from rparity._core.regression.linear.probes import probes
from rparity._core.regression.linear.single_terms import additions, deletions
from rparity._core.regression.model import Regression
from rparity._core.regression.protocol import Criterion
from rparity._core.regression.records import Inputs, Parameters, UsedRows
from rparity._core.regression.results import LogLik
from rparity._core.regression.scope import Candidate
from rparity._core.regression.tables import Anova
from rparity._core.values.arrays import Floats, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RESIDUALS = ("deviance", "pearson", "working", "response", "partial")


class LinearModel(Regression):
    """A fitted lm or glm. Results by row have the data's index."""

    def __init__(self, fit: Fit, call: Call, arguments: Mapping[str, Any]) -> None:
        self._fit, self._call = fit, call
        self._options = dict(arguments)  # all but the request's, for fitting again
        self._parameters = Parameters(inputs=Inputs.of(fit.request, fit.frame, fit.cases.design))

    @classmethod
    def _fitted(cls, request: Request, **arguments: Any) -> Self:
        """The engine's fit of a request."""
        raise NotImplementedError

    @classmethod
    def _from_arguments(cls, formula: Any, data: Any, **arguments: Any) -> Self:
        """The engine's public function."""
        raise NotImplementedError

    def _estimates(self) -> pd.Series:
        return self._fit.coefficients()

    def _covariance(self) -> Floats:
        fit, kept = self._fit, self._fit.estimate.solution.kept
        matrix = np.full((len(fit.aliased),) * 2, np.nan)
        matrix[np.ix_(kept, kept)] = fit.dispersion * fit.unscaled_covariance()
        return matrix

    def _assign(self) -> Ints:
        return self._fit.cases.design.assign

    def _log_likelihood(self) -> LogLik:
        fit = self._fit
        rows = fit.count if fit.is_linear else len(fit.frame)
        return LogLik(fit.log_likelihood, fit.parameter_count, rows)

    def _count(self) -> int:
        return self._fit.count

    def _residual_df(self) -> int:
        return self._fit.df_residual

    def _test_df(self) -> float:
        return math.inf if self._fit.family._fixes_dispersion else self._fit.df_residual

    def _step_criterion(self, scale: float, k: float) -> tuple[int, float]:
        return self._fit.step_criterion(scale, k)

    def _step_deviance(self) -> float:
        return self.deviance()

    def _refitted_to(self, request: Request) -> Self:
        return self._fitted(request, **self._options)

    def _used_rows(self, wanted: str = "") -> UsedRows:
        return UsedRows.of(self._fit.frame)

    def _changed_terms(
        self, sign: str, candidates: Sequence[Candidate], criterion: Criterion
    ) -> Anova:
        return (additions if sign == "+" else deletions)(self._fit, candidates, criterion)

    def _criterion(
        self, function: str, scale: float, k: float, test: str | None, trace: bool = False
    ) -> Criterion:
        criterion = super()._criterion(function, scale, k, test, trace)
        if criterion.test == "Rao" and not self._terms.intercept:
            warn("As in R, the score test assumes an intercept. Use test='LRT'.", RQuirkWarning)
        return criterion

    @property
    def fitted_values(self) -> pd.Series:
        """The fitted means of the rows used."""
        return self._fit.by_row(self._fit.estimate.means)

    @property
    def rank(self) -> int:
        """The number of coefficients that are not aliased."""
        return self._fit.estimate.rank

    @property
    def model(self) -> pd.DataFrame:
        """The model frame: the formula's variables on the rows used."""
        request, rows = self._fit.request, self._fit.frame.rows
        weights = request.by_row.get("weights")
        return model_frame(
            self.formula(), request.data, subset=rows + 1, weights=weights, env=request.env
        )

    @property
    def offset(self) -> pd.Series | None:
        """The sum of the offsets, if there are any."""
        return None if self._fit.frame.offset is None else self._fit.by_row(self._fit.cases.offset)

    @property
    def assign(self) -> list[int]:
        """For each coefficient, the number of its term; the intercept's is 0."""
        return self._fit.cases.design.assign.tolist()

    @property
    def _component_residuals(self) -> pd.Series:
        return self._fit.by_row(self._fit.estimate.residuals)

    @property
    def _component_df_residual(self) -> int:
        return self._fit.df_residual

    def fitted(self) -> pd.Series:
        """The fitted means; under na.exclude, with NaN for the rows removed."""
        return self._fit.frame.padded(self.fitted_values)

    def residuals(self, type: str | None = None) -> pd.Series | pd.DataFrame:
        """Of the type "working" (an lm's default), "deviance" (a glm's), "pearson" or "response".

        The type "partial" gives a column for each term.
        """
        fit, default = self._fit, "working" if self._fit.is_linear else "deviance"
        kind = choice("type", default if type is None else type, _RESIDUALS)
        values = fit.frame.padded(fit.by_row(fit.residuals(kind.replace("partial", "working"))))
        if kind == "partial":
            return term_tables(rows_of(fit, None), 1, None)[0].add(values.to_numpy(), axis=0)
        return values

    resid = residuals

    def deviance(self) -> float:
        """The residual deviance, which for an lm is the residual sum of squares."""
        return self._fit.estimate.deviance

    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self._fit.df_residual

    def sigma(self) -> float:
        """The residual standard error; for a glm, the root of the dispersion."""
        return math.sqrt(self._fit.dispersion)

    def family(self) -> Family:
        """The family and link; an lm's is `gaussian()`."""
        return self._fit.family

    def model_matrix(self) -> pd.DataFrame:
        """The model matrix of the rows used."""
        return labelled_matrix(self._fit.frame, self._fit.cases.design)

    def _probes(self) -> list[Probe]:
        return probes(self)

    def _fits_with(self, others: Sequence[Any]) -> list[Fit]:
        return [model._fit for model in self._with_others(others, LinearModel)]

    def hatvalues(self) -> pd.Series:
        """The leverage of each row that has weight."""
        return of_weighted_rows(self._fit, Influence(self._fit).hat, excluded=0)

    def rstudent(self) -> pd.Series:
        """Each residual, standardised by a fit without its own row."""
        return of_weighted_rows(self._fit, Influence(self._fit).studentised())

    def cooks_distance(self) -> pd.Series:
        """How far the estimates move when a row is left out."""
        return of_weighted_rows(self._fit, Influence(self._fit).cooks_distances())

    def update(self, formula: str | None = None, data: Any = None, **changes: Any) -> Self:
        """The same call with changes. In `formula` the dot is the old side: ". ~ . + x"."""
        request, changed = self._fit.request, self._fit.request.formula
        if formula is not None:
            changed = updated_terms(self._fit.frame.terms.formula, parse_formula(formula)).formula
        given = {**request.by_row, "na_action": request.na_action, **self._options, **changes}
        if changes.get("env") is None or isinstance(changes["env"], Mapping):
            given["env"] = {**request.env, **(changes.get("env") or {})}
        return self._from_arguments(changed, request.data if data is None else data, **given)

    def plot(
        self, which: int | Sequence[int] = (1, 2, 3, 5), *, id_n: int = 3, ax: Any = None
    ) -> Any:
        """R's diagnostic plots, with the `id_n` most extreme rows labelled.

        `which` holds R's numbers: 1 residuals against fitted values, 2 normal quantiles, 3 scale
        against location, 4 Cook's distances, 5 residuals against leverage, 6 Cook's distances
        against leverage. `ax`, and the result, is the axes of one plot or an array for several.
        """
        from rparity._core.regression.linear.diagnostic_plots import draw_diagnostics

        return draw_diagnostics(self._fit, which, id_n, ax)

    def plot_fit(self, *, threshold: float = 0.5, ax: "Axes | None" = None) -> "Axes":
        """The data with the fitted curve, or for two numeric inputs with the fitted surface.

        A binomial model shows where the probability crosses `threshold`.
        """
        from rparity._core.regression.linear.fit_plots import draw_fit

        return draw_fit(self._fit, threshold, ax)

    def to_statsmodels(self, **options: Any) -> Any:
        """The same model as a result of statsmodels, to whose `fit` the `options` go.

        Aliased columns and rows without weight are left out. For robust standard errors, pass
        `cov_type="HC1"`, for instance.
        """
        from rparity._core.regression.linear.statsmodels import as_statsmodels

        if not self.rank:
            raise DataError("statsmodels cannot hold a model without coefficients.")
        return as_statsmodels(self._fit, options)
