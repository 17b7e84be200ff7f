"""The base of all regressions: R's methods that need nothing but the protocol."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, TypeVar, overload

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, number, whole_number
from rparity._core.errors import ArgumentError, warn
from rparity._core.formula.deparse import r_code, variable_name
from rparity._core.formula.quote import call_of
from rparity._core.formula.syntax import Name
from rparity._core.regression.protocol import ANCILLARY, Criterion, RegressionProtocol
from rparity._core.regression.results import LogLik
from rparity._core.regression.scope import Candidate, scope_formula, to_add, to_drop
from rparity._core.regression.significance import wald_intervals
from rparity._core.regression.single_terms import by_refitting
from rparity._core.regression.step import Search, stepwise
from rparity._core.regression.tables import Anova, FrameTable

AnyRegression = TypeVar("AnyRegression", bound="Regression")

_SEARCH_DEFAULTS = {"scope": None, "scale": 0, "direction": None, "steps": 1000, "k": 2}
_SEARCH_PACKAGES = {"step": None, "stepAIC": "MASS"}


class Regression(RegressionProtocol):
    """A model with coefficients and a likelihood. Results by row have the data's index."""

    @property
    def coefficients(self) -> pd.Series:
        """The estimates; that of an aliased column is NaN."""
        return self._slopes()

    @property
    def call(self) -> str:
        """The call of the fit, as R prints it."""
        return self._call.echo()

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each factor, as the fit knows them."""
        recipes = self._parameters.inputs.replay.recipes
        used = (recipes[label] for label in self._terms.variables)
        return {
            variable_name(recipe.expression): list(recipe.template.levels)
            for recipe in used
            if recipe.template.is_coded
        }

    @property
    def na_action(self) -> pd.Series | None:
        """The rows removed for missing values, if any, numbered from 1 and indexed by label."""
        if not self._parameters.inputs.omitted:
            return None
        return self._used_rows("na_action").omitted_rows()

    @property
    def _component_anova(self) -> pd.DataFrame | FrameTable | None:
        selection = self._parameters.selection
        if selection is None:
            return None
        path = selection.path.copy()
        return FrameTable(selection.heading, path) if selection.heading else path

    def coef(self, *, complete: bool = True) -> pd.Series:
        """The estimates.

        Args:
            complete: Keep the aliased ones, as NaN.

        Returns:
            The estimates by name.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.coef().round(2).to_dict()
            {'(Intercept)': 37.23, 'wt': -3.88, 'hp': -0.03}
        """
        return self.coefficients if flag("complete", complete) else self.coefficients.dropna()

    def vcov(self, *, complete: bool = True) -> pd.DataFrame:
        """The covariance matrix of the estimates.

        Args:
            complete: Keep the rows and columns of aliased coefficients.

        Returns:
            A row and a column for each estimate.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.vcov().round(3)["wt"].tolist()
            [-0.736, 0.4, -0.004]
        """
        estimates = self._estimates()
        shown = flag("complete", complete) | estimates.notna().to_numpy()
        matrix = pd.DataFrame(self._covariance(), estimates.index, estimates.index, copy=True)
        return matrix.iloc[shown, shown]

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Confidence intervals of the coefficients, from their standard errors.

        Args:
            parm: The coefficients, by name or by number from 1; by default all.
            level: The coverage.

        Returns:
            The lower and the upper limit of each coefficient.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.confint("wt").round(2)
                2.5 %  97.5 %
            wt  -5.17   -2.58
        """
        return self._wald_intervals(parm, level, self._test_df())

    def confint_default(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals with normal quantiles.

        Args:
            parm: The coefficients, by name or by number from 1; by default all.
            level: The coverage.

        Returns:
            The lower and the upper limit of each coefficient.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
            >>> m.confint_default("wt").round(2)
                2.5 %  97.5 %
            wt  -6.84   -1.21
        """
        return self._wald_intervals(parm, level, math.inf)

    def _wald_intervals(self, parm: Any, level: float, df: float) -> pd.DataFrame:
        shown = self._assign() != ANCILLARY
        errors = np.sqrt(self._covariance().diagonal())
        return wald_intervals(self._estimates()[shown], errors[shown], parm, level, df)

    def formula(self) -> str:
        """The formula, with the dot written out."""
        return r_code(self._terms.formula)

    def nobs(self) -> float:
        """The number of observations, as R counts them for this kind of model."""
        return self._count()

    def logLik(self) -> LogLik:
        """The log-likelihood: a float with the attributes `df` and `nobs`."""
        return self._log_likelihood()

    @overload
    def AIC(self, *, k: float = 2) -> float: ...
    @overload
    def AIC(self, other: "Regression", /, *others: "Regression", k: float = 2) -> pd.DataFrame: ...
    def AIC(self, *others: "Regression", k: float = 2) -> float | pd.DataFrame:
        """Akaike's criterion.

        Args:
            others: Further models, which make the result a table of all.
            k: The penalty for each parameter.

        Returns:
            The criterion; for several models, a table of `df` and `AIC`.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> round(m.AIC(), 2)
            156.65
        """
        return self._criteria("AIC", others, number("k", k))

    @overload
    def BIC(self) -> float: ...
    @overload
    def BIC(self, other: "Regression", /, *others: "Regression") -> pd.DataFrame: ...
    def BIC(self, *others: "Regression") -> float | pd.DataFrame:
        """Schwarz's criterion.

        Args:
            others: Further models, which make the result a table of all.

        Returns:
            The criterion; for several models, a table of `df` and `BIC`.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> round(m.BIC(), 2)
            162.52
        """
        return self._criteria("BIC", others, None)

    def _criteria(self, name: str, others: Sequence[Any], k: float | None) -> float | pd.DataFrame:
        found = [model._log_likelihood() for model in self._with_others(others)]
        values = [one.BIC() if k is None else -2 * one + k * one.df for one in found]
        if len({one.nobs for one in found}) > 1:
            warn("models are not all fitted to the same number of observations")
        if not others:
            return values[0]
        return pd.DataFrame({"df": [one.df for one in found], name: values})

    def extractAIC(self, scale: float = 0, k: float = 2) -> tuple[float, float]:
        """The degrees of freedom and the criterion that `step` goes by.

        Args:
            scale: For an lm, a known error variance, which makes the criterion Mallows' Cp.
            k: The penalty for each parameter.

        Returns:
            The two numbers. For an lm the criterion differs from `AIC` by a constant.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> round(m.extractAIC()[1], 2)
            63.84
        """
        return self._step_criterion(number("scale", scale, 0), number("k", k))

    def drop1(
        self, scope: Any = None, *, scale: float = 0, test: str = "none", k: float = 2
    ) -> Anova:
        """The fit without each term in turn.

        Args:
            scope: A formula, or labels; by default each term that is no part of another.
            scale: A known error variance or dispersion.
            test: "none" or "Chisq"; for an lm or glm also "F" and "LRT", and for a glm "Rao".
            k: The penalty for each parameter.

        Returns:
            A table that prints as R's, with its numbers in `table`.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.drop1()["AIC"].round(1).to_dict()
            {'<none>': 63.8, 'wt': 88.4, 'hp': 73.2}
        """
        criterion = self._criterion("drop1", scale, k, test)
        return self._changed_terms("-", to_drop(self._terms, scope), criterion)

    def add1(self, scope: Any, *, scale: float = 0, test: str = "none", k: float = 2) -> Anova:
        """The fit with each further term in turn.

        Args:
            scope: A formula such as "~ . + x", or labels.
            scale: A known error variance or dispersion.
            test: As for `drop1`.
            k: The penalty for each parameter.

        Returns:
            A table that prints as R's, with its numbers in `table`.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.add1("~ . + qsec")["AIC"].round(1).to_dict()
            {'<none>': 63.8, 'qsec': 64.3}
        """
        criterion = self._criterion("add1", scale, k, test)
        return self._changed_terms("+", to_add(self._terms, scope), criterion)

    def _changed_terms(
        self, sign: str, candidates: Sequence[Candidate], criterion: Criterion
    ) -> Anova:
        return by_refitting(self, sign, candidates, criterion)

    def step(
        self,
        scope: Any = None,
        *,
        scale: float = 0,
        direction: str | None = None,
        trace: float = 1,
        steps: int = 1000,
        k: float = 2,
        test: str = "none",
    ) -> Self:
        """The model that a stepwise search by AIC ends in. Its way is in `result["anova"]`.

        Args:
            scope: The largest model or its formula, or a dict of "lower" and "upper".
            scale: A known error variance or dispersion.
            direction: "both", "backward" or "forward"; without `scope` the default is backward.
            trace: Print each round's table.
            steps: The most steps.
            k: The penalty for each parameter; the log of the rows gives BIC.
            test: A test to show in the tables, as for `drop1`.

        Returns:
            The last model.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.step("~ .^2", trace=0).formula()
            'mpg ~ wt + hp + wt:hp'
        """
        return self._searched("step", scope, scale, direction, trace, steps, k, test)

    def stepAIC(
        self,
        scope: Any = None,
        *,
        scale: float = 0,
        direction: str | None = None,
        trace: float = 1,
        steps: int = 1000,
        k: float = 2,
        test: str = "none",
    ) -> Self:
        """MASS's form of `step`, which keeps `strata()` terms and gives its way a heading.

        Args:
            scope: The largest model or its formula, or a dict of "lower" and "upper".
            scale: A known error variance or dispersion.
            direction: "both", "backward" or "forward"; without `scope` the default is backward.
            trace: Print each round's table.
            steps: The most steps.
            k: The penalty for each parameter; the log of the rows gives BIC.
            test: A test to show in the tables, as for `drop1`.

        Returns:
            The last model.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.stepAIC("~ .^2", trace=0).formula()
            'mpg ~ wt + hp + wt:hp'
        """
        return self._searched("stepAIC", scope, scale, direction, trace, steps, k, test)

    def _searched(
        self,
        function: str,
        scope: Any,
        scale: float,
        direction: str | None,
        trace: float,
        steps: int,
        k: float,
        test: str,
    ) -> Self:
        shows = trace if isinstance(trace, bool) else number("trace", trace) > 0
        criterion = self._criterion(function, scale, k, test, shows)
        search = Search.of(self._terms, scope, direction, whole_number("steps", steps, 0), shows)
        last, selection = stepwise(self, search, criterion)
        given = {"scope": _scope_in_r(scope), "scale": criterion.scale, "direction": direction}
        given |= {"steps": search.steps, "k": criterion.k}
        in_r = {name: value for name, value in given.items() if value != _SEARCH_DEFAULTS[name]}
        again = call_of(function, Name("m"), **in_r, trace=0)
        call = replace(
            last._call,
            origin=self._call.origin or self._terms.formula,
            steps=(*self._call.steps, replace(again, package=_SEARCH_PACKAGES[function])),
        )
        parameters = replace(last._parameters, selection=selection)
        return type(self)(call, parameters, last._observed, last._training)


def checked_regression(name: str, model: AnyRegression) -> AnyRegression:
    """An argument that must be a fitted regression."""
    if not isinstance(model, Regression):
        raise ArgumentError(f"{name} must be a fitted regression, not a {type(model).__name__}.")
    return model


def _scope_in_r(scope: Any) -> Any:
    if isinstance(scope, Mapping):
        return {end: scope_formula(given) for end, given in scope.items() if given is not None}
    return scope and scope_formula(scope)
