"""What can be asked of a glm, and so of a negative binomial model."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self, overload

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number
from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.model.model import Task
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.linear.anova import comparable, comparison, deviance_table
from rparity._core.regression.linear.classifier import class_labels, classes, is_classifier
from rparity._core.regression.linear.influence import Influence, of_weighted_rows
from rparity._core.regression.linear.intervals import profile_intervals
from rparity._core.regression.linear.model import LinearModel
from rparity._core.regression.linear.predict import rows_of, term_tables, wants_errors
from rparity._core.regression.linear.summaries import GlmSummary
from rparity._core.regression.linear.text import glm_text
from rparity._core.regression.results import Prediction
from rparity._core.regression.tables import Anova
from rparity._core.values.vector import Vector


class GeneralisedModel(LinearModel):
    """A model that was fitted by Fisher scoring, or as if."""

    _term_tests = ("Chisq", "LRT", "F", "Rao")
    _sql_types = ("link", "response", "class")

    def _echo(self) -> str:
        return self._call.echo()

    def _text(self) -> str:
        return glm_text(self._fit, self._echo())

    def _starts(self) -> dict[str, Vector]:
        """Those of `start`, `etastart` and `mustart` that were given, and that were kept."""
        given = {name: self._call.arguments.get(name) for name in ("start", "etastart", "mustart")}
        return {name: value for name, value in given.items() if isinstance(value, Vector)}

    def _with_aic(self, aic: float) -> Self:
        """A model from R's file, with R's own likelihood: the file may lack what that came from."""
        found = self._fit.statistics()._replace(log_likelihood=self._fit.parameter_count - aic / 2)
        parameters = replace(self._parameters, statistics=found)
        return type(self)(self._call, parameters, self._observed, self._training)

    def _task(self) -> Task:
        is_binary = is_classifier(self._fit) and self._fit.is_binary
        return "classification" if is_binary else "regression"

    def _classes(self) -> Vector:
        if not is_classifier(self._fit):
            raise self._lacks("classes")
        return class_labels(self._fit)

    def _predicted_class(self, newdata: Any) -> pd.Series:
        return classes(self._fit, self._value(newdata), 0.5)

    def _probabilities(self, newdata: Any) -> pd.DataFrame:
        (failure, success), probabilities = self._classes().levels, self._value(newdata)
        return pd.DataFrame({failure: 1 - probabilities, success: probabilities})

    @property
    def method(self) -> str:
        """How the model was fitted: "glm.fit" or "gradient"."""
        return self._parameters.options.method

    @property
    def control(self) -> GlmControl:
        """The controls of the fit."""
        return self._parameters.options.control or GlmControl()

    @property
    def linear_predictors(self) -> pd.Series:
        """The fitted values on the link's scale."""
        return self._fit.by_row(self._fit.observed.predictor)

    @property
    def prior_weights(self) -> pd.Series:
        """The given weights, times the trials of a two-column response."""
        return self._fit.by_row(self._fit.response.weights)

    @property
    def null_deviance(self) -> float:
        """The deviance of the model without terms."""
        return self._parameters.null_deviance

    @property
    def df_null(self) -> int:
        """Its degrees of freedom."""
        return self._fit.df_null

    @property
    def aic(self) -> float:
        """Akaike's criterion; NaN for a quasi family."""
        return self._fit.aic

    @property
    def iter(self) -> int:
        """The number of iterations."""
        return len(self._parameters.deviances) - 1

    @property
    def converged(self) -> bool:
        """Whether the iteration met its stopping rule."""
        return self._parameters.converged

    @property
    def _component_boundary(self) -> bool:
        return self._parameters.at_boundary

    @property
    def _component_deviance(self) -> float:
        return self._fit.deviance

    @property
    def _component_family(self) -> Family:
        return self.family()

    @property
    def _component_formula(self) -> str:
        return self.formula()

    @property
    def _component_weights(self) -> pd.Series:
        return self._fit.by_row(self._fit.observed.working_weights)

    def weights(self, type: str = "prior") -> pd.Series:
        """The weights; under na.exclude, with NaN for the rows removed.

        Args:
            type: "prior", or "working" for those of the last iteration.

        Returns:
            A value for each row.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
            >>> m.weights("working").round(2).head(2).tolist()
            [0.15, 0.24]
        """
        fit, is_prior = self._fit, choice("type", type, ("prior", "working")) == "prior"
        return fit.padded(fit.response.weights if is_prior else fit.observed.working_weights)

    def summary(self, *, dispersion: float | None = None, correlation: bool = False) -> GlmSummary:
        """Tests of the coefficients, the dispersion and the deviances; prints as in R.

        Args:
            dispersion: A known one, which gives z tests in place of t tests.
            correlation: Also give the correlations of the estimates.

        Returns:
            The summary, with the tests in `coefficients`.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
            >>> m.summary().coefficients["z value"].round(2).tolist()
            [2.67, -2.8]
        """
        shows_correlation = flag("correlation", correlation)
        return GlmSummary(self._fit, self._echo(), known_dispersion(dispersion), shows_correlation)

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Profile-likelihood intervals, as in R.

        Args:
            parm: The coefficients, by name or by number from 1; by default all.
            level: The coverage.

        Returns:
            The lower and the upper limit of each coefficient.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
            >>> m.confint("wt").round(2)
                2.5 %  97.5 %
            wt   -7.7   -1.83
        """
        errors = self._errors()
        return profile_intervals(self._fit, errors, parm, level)

    def anova(
        self, *others: LinearModel, test: str | bool | None = None, dispersion: float | None = None
    ) -> Anova:
        """The deviance as the terms are added in turn, or a comparison with other models.

        Args:
            others: Models of the same rows, each to be tested against the one before.
            test: "Chisq" (or "LRT"), "Rao", "F", "Cp" or False; the default suits the family.
            dispersion: A known one.

        Returns:
            A table that prints as R's, with its numbers in `table`.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
            >>> m.anova()["Resid. Dev"].round(2).to_dict()
            {'NULL': 43.23, 'wt': 19.18}
        """
        fits = comparable(self._fits_with(others))
        if len(fits) == 1:
            return deviance_table(self._fit, test, known_dispersion(dispersion))
        return comparison(fits, test, known_dispersion(dispersion))

    def rstandard(self, type: str = "deviance") -> pd.Series:
        """Residuals scaled to a variance of about 1.

        Args:
            type: "deviance" or "pearson".

        Returns:
            A value for each row that has weight.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
            >>> m.rstandard().round(2).head(2).tolist()
            [0.68, 1.04]
        """
        kind = choice("type", type, ("deviance", "pearson"))
        return of_weighted_rows(self._fit, Influence(self._fit).standardised(kind))

    @overload
    def predict(
        self, newdata: Any = ..., type: str = ..., *, se_fit: Literal[True], **options: Any
    ) -> Prediction: ...
    @overload
    def predict(self, newdata: Any, type: Literal["terms"], **options: Any) -> pd.DataFrame: ...
    @overload
    def predict(self, newdata: Any = ..., type: str = ..., **options: Any) -> pd.Series: ...
    def predict(  # type: ignore[misc]
        self,
        newdata: Any = None,
        type: str = "link",
        *,
        se_fit: bool = False,
        se: bool = False,
        threshold: float | None = None,
        dispersion: float | None = None,
        terms: str | int | Sequence[str | int] | None = None,
        interval: str | None = None,
        rankdeficient: str | None = None,
    ) -> pd.Series | pd.DataFrame | Prediction:
        """Predictions for `newdata`, or for the rows of the fit.

        Args:
            newdata: A data frame. A row with a missing input gives NaN.
            type: "link", "response" (for a binomial, the probability), "terms" or "class".
            se_fit: Return an object with `fit`, `se_fit` and `residual_scale`.
            se: The same, as R abbreviates it.
            threshold: The probability above which the class is the success; 0.5 by default.
            dispersion: A known dispersion, for the standard errors.
            terms: The terms to show, if not all, by label or by number from 1.
            interval: Ignored, as in R, with a warning.
            rankdeficient: Ignored, as in R, with a warning.

        Returns:
            A value for each row, or for "terms" a column for each term.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.glm("am ~ wt", datasets.mtcars(), family="binomial")
            >>> m.predict({"wt": [2.5, 3.5]}, "response").round(3).tolist()
            [0.879, 0.115]
        """
        kind = choice("type", type, ("link", "response", "terms", "class"))
        se_fit, fit, rows = wants_errors(se_fit, se), self._fit, rows_of(self._fit, newdata)
        if interval not in (None, "none"):
            warn("As in R, a glm's predict ignores interval. Use se_fit=True.", RQuirkWarning)
        if rankdeficient not in (None, "warnif"):
            warn("As in R, a glm's predict ignores rankdeficient.", RQuirkWarning)
        if se_fit if kind == "class" else threshold is not None:
            raise ArgumentError(
                "type='class' takes threshold but not se_fit; other types the reverse."
            )
        if kind == "class":
            means = rows.labelled(fit.family.linkinv(rows.predictor()))
            return classes(fit, means, 0.5 if threshold is None else threshold)
        scale = known_dispersion(dispersion) or (fit.dispersion if se_fit else 1)
        if kind == "terms":
            result, errors = term_tables(rows, scale, terms)
        else:
            predictor, on_link = rows.predictor(), kind == "link"
            result = rows.labelled(predictor if on_link else fit.family.linkinv(predictor))
            if se_fit:
                slopes = 1 if on_link else np.abs(fit.family.mu_eta(predictor))
                errors = rows.labelled(np.sqrt(rows.variances(scale)) * slopes)
        return Prediction(result, errors, math.inf, math.sqrt(scale)) if se_fit else result


def known_dispersion(dispersion: float | None) -> float | None:
    """The argument `dispersion`."""
    return None if dispersion is None else number("dispersion", dispersion, 1e-300)
