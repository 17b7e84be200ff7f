"""What can be asked of both an lm and a glm."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import choice
from rparity._core.errors import DataError, RQuirkWarning, warn
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.model_frame import model_frame
from rparity._core.formula.model_matrix import labelled_matrix
from rparity._core.model.model import Task
from rparity._core.model.probe import Probe
from rparity._core.model.scoring import SqlModel
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.linear.influence import Influence, InfluenceMeasures
from rparity._core.regression.linear.predict import rows_of, term_tables
from rparity._core.regression.linear.probes import probes
from rparity._core.regression.linear.records import LinearParameters, Observed, Training
from rparity._core.regression.linear.single_terms import additions, deletions
from rparity._core.regression.model import Regression
from rparity._core.regression.protocol import Criterion
from rparity._core.regression.results import LogLik, number_method
from rparity._core.regression.scope import Candidate
from rparity._core.regression.tables import Anova
from rparity._core.values.arrays import Floats, Ints

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query


_RESIDUALS = ("deviance", "pearson", "working", "response", "partial")


class LinearModel(InfluenceMeasures, Regression, SqlModel):
    """A fitted lm or glm."""

    _parameters: LinearParameters
    _observed: Observed | None
    _training: Training | None
    _sql_types: ClassVar[tuple[str, ...]] = ("response",)  # the first is the default

    @cached_property
    def _fit(self) -> Fit:  # type: ignore[override]
        return Fit(self, self._parameters.family._fixes_dispersion)

    def _checked(self) -> Self:
        """The fresh fit, unless `singular_ok` forbids it."""
        if not self._parameters.options.singular_ok:
            self._fit.refuse_aliased()
        return self

    def _before_saving(self) -> None:
        if self._parameters.statistics is None:
            self._parameters = replace(self._parameters, statistics=self._fit.statistics())

    def _check_restored(self) -> None:
        solution, width = self._parameters.solution, len(self._parameters.inputs.design.names)
        shapes = self._parameters.coefficients.shape, solution.upper.shape
        if shapes != ((width,), (len(solution.kept), width)):
            raise ValueError("its coefficients do not suit its columns")

    def _task(self) -> Task:
        return "regression"

    def _value(self, newdata: Any) -> pd.Series:
        rows = rows_of(self._fit, newdata)
        return rows.labelled(self._fit.family.linkinv(rows.predictor()))

    def _sql_columns(self, query: "Query", type: str | None) -> Mapping[str, "Term"]:
        from rparity._core.regression import sql
        from rparity._core.sql.query import class_column

        kind, family = choice("type", type or self._sql_types[0], self._sql_types), self.family()
        (predictor,) = sql.predictors(query, self._fit.inputs, [self._parameters.coefficients])
        if kind == "link":
            return {"prediction": predictor}
        means = query.kept(sql.means(query, predictor, family.link, family.power))
        if kind == "class":
            return class_column(sql.second_class(means), self._classes())
        return {"prediction": means}

    def _probes(self) -> list[Probe]:
        return probes(self)

    def _estimates(self) -> pd.Series:
        return self._fit.coefficients()

    def _covariance(self) -> Floats:
        fit, kept = self._fit, self._fit.solution.kept
        matrix = np.full((len(fit.aliased),) * 2, np.nan)
        matrix[np.ix_(kept, kept)] = fit.dispersion * fit.unscaled_covariance()
        return matrix

    def _assign(self) -> Ints:
        return self._fit.design.assign

    def _log_likelihood(self) -> LogLik:
        fit = self._fit
        rows = fit.count if fit.is_linear else fit.inputs.rows
        return LogLik(fit.log_likelihood, fit.parameter_count, rows)

    def _count(self) -> int:
        return self._fit.count

    def _residual_df(self) -> int:
        return self._fit.df_residual

    def _test_df(self) -> float:
        return math.inf if self._fit.fixes_dispersion else self._fit.df_residual

    def _step_criterion(self, scale: float, k: float) -> tuple[float, float]:
        return self._fit.step_criterion(scale, k)

    def _step_deviance(self) -> float:
        return self._fit.deviance

    def _changed_terms(
        self, sign: str, candidates: Sequence[Candidate], criterion: Criterion
    ) -> Anova:
        if sign == "-":
            return deletions(self._fit, candidates, criterion)
        self._require_data(f"{criterion.function}()")
        return additions(self._fit, candidates, criterion)

    def _criterion(
        self, function: str, scale: float, k: float, test: str | None, trace: bool = False
    ) -> Criterion:
        criterion = super()._criterion(function, scale, k, test, trace)
        if criterion.test == "Rao" and not self._terms.intercept:
            warn("As in R, the score test assumes an intercept. Use test='LRT'.", RQuirkWarning)
        return criterion

    def _model_frame(self) -> ModelFrame:
        return self._fit.frame

    def _model_matrix(self) -> Floats:
        return self._fit.cases.matrix()

    def _scores(self) -> Floats:
        observed = self._fit.observed
        pull = observed.residuals * observed.working_weights / self._score_dispersion()
        return self._model_matrix()[:, ~self._fit.aliased] * pull[:, None]

    def _bread(self) -> Floats:
        return self._fit.unscaled_covariance() * self._fit.count * self._score_dispersion()

    def _score_dispersion(self) -> float:
        """sandwich's own estimate, which cancels between its bread and its meat."""
        fit = self._fit
        if fit.is_linear or fit.fixes_dispersion or fit.family.theta is not None:
            return 1.0
        weights = fit.observed.working_weights
        return float(np.sum((fit.observed.residuals * weights) ** 2) / weights.sum())

    def _leverages(self) -> Floats:
        return Influence(self._fit).hat[self._fit.has_weight]

    def _distorting_weights(self) -> str | None:
        return "the rows of weight 0" if self._fit.count < self._fit.inputs.rows else None

    def _fits_with(self, others: Sequence[Any]) -> list[Fit]:
        return [model._fit for model in self._with_others(others, LinearModel)]

    @property
    def coefficients(self) -> pd.Series:
        """The estimates; that of an aliased column is NaN."""
        return self._fit.coefficients()

    @property
    def fitted_values(self) -> pd.Series:
        """The fitted means of the rows used."""
        return self._fit.by_row(self._fit.observed.means)

    @property
    def rank(self) -> int:
        """The number of coefficients that are not aliased."""
        return self._fit.rank

    @property
    def model(self) -> pd.DataFrame:
        """The model frame: the formula's variables on the rows used."""
        self._require_data("The model frame")
        request, rows = self._call.request, self._fit.frame.rows
        weights = request.by_row.get("weights")
        return model_frame(
            self.formula(), request.data, subset=rows + 1, weights=weights, env=request.env
        )

    @property
    def y(self) -> pd.Series:
        """The response; for a binomial, the proportion of successes."""
        return self._fit.by_row(self._fit.response.y)

    @property
    def x(self) -> pd.DataFrame:
        """The model matrix."""
        return self.model_matrix()

    @property
    def offset(self) -> pd.Series | None:
        """The sum of the offsets, if there are any."""
        fit = self._fit
        return fit.by_row(fit.observed.offset) if fit.inputs.has_offset else None

    @property
    def assign(self) -> list[int]:
        """For each coefficient, the number of its term; the intercept's is 0."""
        return self._assign().tolist()

    @property
    def _component_residuals(self) -> pd.Series:
        return self._fit.by_row(self._fit.observed.residuals)

    @property
    def _component_df_residual(self) -> int:
        return self._fit.df_residual

    def fitted(self) -> pd.Series:
        """The fitted means; under na.exclude, with NaN for the rows removed."""
        return self._fit.padded(self._fit.observed.means)

    def residuals(self, type: str | None = None) -> pd.Series | pd.DataFrame:
        """The residuals; under na.exclude, with NaN for the rows removed.

        Args:
            type: "working" (an lm's default), "deviance" (a glm's), "pearson" or "response";
                or "partial", which gives a column for each term.

        Returns:
            A value for each row, under the data's index.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
            >>> m.residuals("pearson").round(2).head(2).tolist()
            [0.47, 0.79]
        """
        fit, default = self._fit, "working" if self._fit.is_linear else "deviance"
        kind = choice("type", default if type is None else type, _RESIDUALS)
        values = fit.padded(fit.residuals(kind.replace("partial", "working")))
        if kind == "partial":
            return term_tables(rows_of(fit, None), 1, None)[0].add(values.to_numpy(), axis=0)
        return values

    resid = residuals

    @number_method
    def deviance(self) -> float:
        """The residual deviance, which for an lm is the residual sum of squares."""
        return self._fit.deviance

    @number_method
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
        return labelled_matrix(self._fit.frame, self._fit.design)

    def model_frame(self) -> pd.DataFrame:
        """The formula's variables on the rows used."""
        return self.model

    def plot(
        self,
        which: int | Sequence[int] = (1, 2, 3, 5),
        *,
        id_n: int | None = 3,
        labels_id: Any = None,
        sub_caption: str | None = None,
        ax: Any = None,
    ) -> Any:
        """R's diagnostic plots.

        Args:
            which: R's numbers: 1 residuals against fitted values, 2 normal quantiles, 3 scale
                against location, 4 Cook's distances, 5 residuals against leverage, 6 Cook's
                distances against leverage.
            id_n: How many of the most extreme rows are labelled.
            labels_id: A label for each row used; by default the data's index.
            sub_caption: A title above all the plots.
            ax: Where to draw: the axes of one plot, or an array for several.

        Returns:
            The axes, or an array of them.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.plot(which=1).get_title()
            'Residuals vs Fitted'
        """
        from rparity._core.regression.linear.diagnostic_plots import draw_diagnostics

        labelled = 0 if id_n is None else id_n
        return draw_diagnostics(self._fit, which, labelled, labels_id, sub_caption, ax)

    def plot_fit(self, *, threshold: float = 0.5, ax: "Axes | None" = None) -> "Axes":
        """The data with the fitted curve, or for two numeric inputs with the fitted surface.

        Args:
            threshold: A binomial model shows where the probability crosses this.
            ax: Where to draw; by default in a new figure.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
            >>> m.plot_fit().get_xlabel()
            'wt'
        """
        from rparity._core.regression.linear.fit_plots import draw_fit

        self._require_data("plot_fit()")
        return draw_fit(self._fit, threshold, ax)

    def to_statsmodels(self, **options: Any) -> Any:
        """The same model as a result of statsmodels, less aliased columns and rows without weight.

        Args:
            options: For its `fit`. The `cov_type` "HC0" to "HC3" gives the errors of R's `vcovHC`.

        Returns:
            Its fitted result.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
            >>> m.to_statsmodels().get_margeff().margeff.round(2).tolist()
            [-0.37]
        """
        from rparity._core.regression.linear.statsmodels import as_statsmodels

        if not self.rank:
            raise DataError("statsmodels cannot hold a model without coefficients.")
        return as_statsmodels(self, self._fit, options)
