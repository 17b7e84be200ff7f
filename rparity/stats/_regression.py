"""What can be asked of both an lm and a glm."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number, whole_number
from rparity._core.errors import ArgumentError, DataError, warn
from rparity._core.formula.deparse import r_code
from rparity._core.formula.model_frame import model_frame
from rparity._core.formula.model_matrix import labelled_matrix
from rparity._core.formula.parser import parse_formula
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Formula
from rparity._core.formula.update import updated_terms
from rparity._core.model.call import Call
from rparity._core.model.model import Model
from rparity._core.model.probe import Probe
from rparity.stats._families import Family
from rparity.stats._fit import Fit
from rparity.stats._influence import Influence, of_weighted_rows
from rparity.stats._intervals import wald_intervals
from rparity.stats._predict import rows_of, term_tables
from rparity.stats._results import LogLik
from rparity.stats._scope import to_add, to_drop
from rparity.stats._single_terms import Criterion, additions, deletions
from rparity.stats._step import Range, stepwise
from rparity.stats._tables import Anova

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RESIDUALS = ("deviance", "pearson", "working", "response", "partial")


class Regression(Model):
    """A fitted lm or glm. Results by row have the data's index."""

    def __init__(self, fit: Fit, call: Call, arguments: Mapping[str, Any]) -> None:
        self._fit, self._call = fit, call
        self._arguments = dict(arguments)  # all but the request's, for fitting again
        self._step_path: pd.DataFrame | None = None

    @classmethod
    def _fitted(cls, request: Request, **arguments: Any) -> Self:
        """The engine's fit of a request."""
        raise NotImplementedError

    @classmethod
    def _from_arguments(cls, formula: Any, data: Any, **arguments: Any) -> Self:
        """The engine's public function."""
        raise NotImplementedError

    @property
    def coefficients(self) -> pd.Series:
        """The estimates; that of an aliased column is NaN."""
        return self._fit.coefficients()

    @property
    def fitted_values(self) -> pd.Series:
        """The fitted means of the rows used."""
        return self._fit.by_row(self._fit.estimate.means)

    @property
    def rank(self) -> int:
        """The number of coefficients that are not aliased."""
        return self._fit.estimate.rank

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each factor, as the fit knows them."""
        frame = self._fit.frame
        return {frame.name(k): list(v.levels) for k, v in frame.variables.items() if v.is_coded}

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
    def na_action(self) -> pd.Series | None:
        """The rows removed for missing values, if any, numbered from 1 and indexed by label."""
        return self._fit.frame.omitted_rows()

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

    @property
    def _component_anova(self) -> pd.DataFrame | None:
        return None if self._step_path is None else self._step_path.copy()

    def coef(self, *, complete: bool = True) -> pd.Series:
        """The estimates; without `complete`, only those that are not aliased."""
        return self.coefficients[flag("complete", complete) | ~self._fit.aliased]

    def vcov(self, *, complete: bool = True) -> pd.DataFrame:
        """The covariance matrix of the estimates; `complete` keeps the aliased, as NaN."""
        fit, names = self._fit, self._fit.cases.design.names
        kept = fit.estimate.solution.kept
        matrix = np.full((len(names), len(names)), np.nan)
        matrix[np.ix_(kept, kept)] = fit.dispersion * fit.unscaled_covariance()
        shown = flag("complete", complete) | ~fit.aliased
        return pd.DataFrame(matrix, names, names).iloc[shown, shown]

    def confint_default(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals with normal quantiles. `parm` holds names, or numbers from 1."""
        return wald_intervals(self._fit, parm, level, math.inf)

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

    def nobs(self) -> int:
        """The number of rows used, less those of weight zero."""
        return self._fit.count

    def sigma(self) -> float:
        """The residual standard error; for a glm, the root of the dispersion."""
        return math.sqrt(self._fit.dispersion)

    def formula(self) -> str:
        """The formula, with the dot written out."""
        return r_code(self._fit.frame.terms.formula)

    def family(self) -> Family:
        """The family and link; an lm's is `gaussian()`."""
        return self._fit.family

    def model_matrix(self) -> pd.DataFrame:
        """The model matrix of the rows used."""
        return labelled_matrix(self._fit.frame, self._fit.cases.design)

    def logLik(self) -> LogLik:
        """The log-likelihood: a float with the attributes `df` and `nobs`."""
        fit = self._fit
        rows = fit.count if fit.is_linear else len(fit.frame)
        return LogLik(fit.log_likelihood, fit.parameter_count, rows)

    def AIC(self, *others: "Regression", k: float = 2) -> Any:
        """Akaike's criterion, with the penalty `k`; with other models, a table of all."""
        return self._criteria("AIC", others, number("k", k))

    def BIC(self, *others: "Regression") -> Any:
        """Schwarz's criterion; with other models, a table of all."""
        return self._criteria("BIC", others, None)

    def _probes(self) -> list[Probe]:
        from rparity.stats._probes import probes

        return probes(self)

    def _criteria(self, name: str, others: Sequence["Regression"], k: float | None) -> Any:
        self._fits_with(others)
        found = [model.logLik() for model in (self, *others)]
        values = [-2 * one + (math.log(one.nobs) if k is None else k) * one.df for one in found]
        if len({one.nobs for one in found}) > 1:
            warn("models are not all fitted to the same number of observations")
        table = pd.DataFrame({"df": [one.df for one in found], name: values})
        return table if others else values[0]

    def _fits_with(self, others: Sequence[Any]) -> list[Fit]:
        for other in others:
            if not isinstance(other, Regression):
                raise ArgumentError(
                    f"Only models of lm or glm can be compared, not {other!r:.60}. "
                    "Give options by name, as in test='Chisq'."
                )
        return [model._fit for model in (self, *others)]

    def extractAIC(self, scale: float = 0, k: float = 2) -> tuple[int, float]:
        """The degrees of freedom and the criterion that `step` goes by."""
        return self._fit.step_criterion(number("scale", scale, 0), number("k", k))

    def hatvalues(self) -> pd.Series:
        """The leverage of each row that has weight."""
        return of_weighted_rows(self._fit, Influence(self._fit).hat, excluded=0)

    def rstudent(self) -> pd.Series:
        """Each residual, standardised by a fit without its own row."""
        return of_weighted_rows(self._fit, Influence(self._fit).studentised())

    def cooks_distance(self) -> pd.Series:
        """How far the estimates move when a row is left out."""
        return of_weighted_rows(self._fit, Influence(self._fit).cooks_distances())

    def drop1(
        self, scope: Any = None, *, scale: float = 0, test: str = "none", k: float = 2
    ) -> Anova:
        """The fit without each term of `scope`: by default, each that is no part of another.

        `test` is "none", "Chisq" (or "LRT"), "F", or for a glm "Rao".
        """
        criterion = Criterion.of(self._fit, scale, k, test)
        return deletions(self._fit, to_drop(self._fit.frame.terms, scope), criterion)

    def add1(self, scope: Any, *, scale: float = 0, test: str = "none", k: float = 2) -> Anova:
        """The fit with each further term of `scope`: a formula such as "~ . + x", or labels."""
        criterion = Criterion.of(self._fit, scale, k, test)
        return additions(self._fit, to_add(self._fit.frame.terms, scope), criterion)

    def step(
        self,
        scope: str | Mapping[str, str] | None = None,
        *,
        scale: float = 0,
        direction: str | None = None,
        trace: float = 1,
        steps: int = 1000,
        k: float = 2,
        test: str = "none",
    ) -> Self:
        """The model that a stepwise search by AIC ends in. Its way is in `result["anova"]`.

        `scope` is the largest model's formula, or a dict of formulas "lower" and "upper".
        `direction` is "both", "backward" or "forward"; without `scope` the default is backward.
        """
        models = [copy.copy(self)]

        def refit(formula: Formula) -> Fit:
            request = replace(self._fit.request, formula=formula)
            models[0] = self._fitted(request, **self._arguments)
            return models[0]._fit

        _, path = stepwise(
            self._fit,
            refit,
            Range.of(self._fit.frame.terms, scope, direction),
            Criterion.of(self._fit, scale, k, test),
            whole_number("steps", steps, 0),
            trace if isinstance(trace, bool) else number("trace", trace) > 0,
        )
        models[0]._step_path = path
        return models[0]

    def update(self, formula: str | None = None, data: Any = None, **changes: Any) -> Self:
        """The same call with changes. In `formula` the dot is the old side: ". ~ . + x"."""
        request, changed = self._fit.request, self._fit.request.formula
        if formula is not None:
            changed = updated_terms(self._fit.frame.terms.formula, parse_formula(formula)).formula
        given = {**request.by_row, "na_action": request.na_action, **self._arguments, **changes}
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
        from rparity.stats._diagnostic_plots import draw_diagnostics

        return draw_diagnostics(self._fit, which, id_n, ax)

    def plot_fit(self, *, threshold: float = 0.5, ax: "Axes | None" = None) -> "Axes":
        """The data with the fitted curve, or for two numeric inputs with the fitted surface.

        A binomial model shows where the probability crosses `threshold`.
        """
        from rparity.stats._fit_plots import draw_fit

        return draw_fit(self._fit, threshold, ax)

    def to_statsmodels(self, **options: Any) -> Any:
        """The same model as a result of statsmodels, to whose `fit` the `options` go.

        Aliased columns and rows without weight are left out. For robust standard errors, pass
        `cov_type="HC1"`, for instance.
        """
        from rparity.stats._statsmodels import as_statsmodels

        if not self.rank:
            raise DataError("statsmodels cannot hold a model without coefficients.")
        return as_statsmodels(self._fit, options)
