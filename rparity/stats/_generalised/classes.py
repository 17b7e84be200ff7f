"""A fitted glm."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number
from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.formula.request import Request
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.linear.anova import comparable, comparison, deviance_table
from rparity._core.regression.linear.classifier import boundary, classes, cost_history, row_costs
from rparity._core.regression.linear.influence import Influence, of_weighted_rows
from rparity._core.regression.linear.intervals import profile_intervals
from rparity._core.regression.linear.model import LinearModel
from rparity._core.regression.linear.predict import rows_of, term_tables
from rparity._core.regression.linear.summaries import GlmSummary, summarise_glm
from rparity._core.regression.linear.text import glm_text
from rparity._core.regression.results import Prediction
from rparity._core.regression.tables import Anova
from rparity.stats._generalised.fit import GlmOptions, fit_glm, glm_call

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Glm(LinearModel):
    """A generalised linear model, as `glm` returns it."""

    engine = "glm"
    _term_tests = ("Chisq", "LRT", "F", "Rao")

    @classmethod
    def _fitted(cls, request: Request, **arguments: Any) -> Self:
        options = GlmOptions(**arguments)
        return cls(fit_glm(request, options), glm_call(request, options), arguments)

    @classmethod
    def _from_arguments(cls, formula: Any, data: Any, **arguments: Any) -> Any:
        from rparity.stats._generalised.function import glm

        if isinstance(old := arguments["control"], GlmControl):
            loose = {name: arguments.pop(name) for name in old._given() if name in arguments}
            arguments["control"] = old._given() | loose
        return glm(formula, data, **arguments)

    def _echo(self) -> str:
        call = self._call
        if self.method == "gradient":
            call = replace(call, arguments=call.arguments | {"control": None, "method": "gradient"})
        return call.echo()

    def _text(self) -> str:
        return glm_text(self._fit, self._echo())

    @property
    def method(self) -> str:
        """How the model was fitted: "glm.fit" or "gradient"."""
        return self._options["method"]

    @property
    def control(self) -> GlmControl:
        """The controls of the fit."""
        return self._options["control"]

    @property
    def linear_predictors(self) -> pd.Series:
        """The fitted values on the link's scale."""
        return self._fit.by_row(self._fit.estimate.predictor)

    @property
    def y(self) -> pd.Series:
        """The response; for a binomial, the proportion of successes."""
        return self._fit.by_row(self._fit.cases.response.y)

    @property
    def prior_weights(self) -> pd.Series:
        """The given weights, times the trials of a two-column response."""
        return self._fit.by_row(self._fit.cases.response.weights)

    @property
    def null_deviance(self) -> float:
        """The deviance of the model without terms."""
        return self._fit.null_deviance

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
        return len(self._fit.estimate.path) - 1

    @property
    def converged(self) -> bool:
        """Whether the iteration met its stopping rule."""
        return bool(self._fit.estimate.converged)

    @property
    def history(self) -> pd.Series:
        """The total cost after each iteration; for gradient descent, also at the start."""
        return cost_history(self._fit).iloc[0 if self.method == "gradient" else 1 :]

    @property
    def _component_boundary(self) -> bool:
        return self._fit.estimate.at_boundary

    @property
    def _component_deviance(self) -> float:
        return self.deviance()

    @property
    def _component_family(self) -> Family:
        return self.family()

    @property
    def _component_formula(self) -> str:
        return self.formula()

    @property
    def _component_weights(self) -> pd.Series:
        return self._fit.by_row(self._fit.estimate.weights)

    def weights(self, type: str = "prior") -> pd.Series:
        """The "prior" weights, or the "working" ones of the last iteration."""
        is_prior = choice("type", type, ("prior", "working")) == "prior"
        return self._fit.frame.padded(self.prior_weights if is_prior else self._component_weights)

    def summary(self, *, dispersion: float | None = None, correlation: bool = False) -> GlmSummary:
        """Tests of the coefficients, the dispersion and the deviances; prints as in R."""
        shows_correlation = flag("correlation", correlation)
        return summarise_glm(
            self._fit, self._echo(), self.method, _known(dispersion), shows_correlation
        )

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Profile-likelihood intervals, as in R. `parm` holds names, or numbers from 1."""
        return profile_intervals(self._fit, parm, level)

    def anova(
        self, *others: LinearModel, test: str | bool | None = None, dispersion: float | None = None
    ) -> Anova:
        """The deviance as the terms are added in turn, or a comparison with other models.

        `test` is "Chisq" (or "LRT"), "Rao", "F", "Cp" or False; the default suits the family.
        """
        fits = comparable(self._fits_with(others))
        if len(fits) == 1:
            return deviance_table(self._fit, test, _known(dispersion))
        return comparison(fits, test, _known(dispersion))

    def rstandard(self, type: str = "deviance") -> pd.Series:
        """The "deviance" or "pearson" residuals, scaled to a variance of about 1."""
        kind = choice("type", type, ("deviance", "pearson"))
        return of_weighted_rows(self._fit, Influence(self._fit).standardised(kind))

    def predict(
        self,
        newdata: Any = None,
        type: str = "link",
        *,
        se_fit: bool = False,
        threshold: float | None = None,
        dispersion: float | None = None,
        terms: str | Sequence[str] | None = None,
        interval: str | None = None,
    ) -> Any:
        """Predictions for `newdata`, or for the rows of the fit.

        Args:
            newdata: a data frame. A row with a missing input gives NaN.
            type: "link", "response" (for a binomial, the probability), "terms" or "class".
            se_fit: return an object with `fit`, `se_fit` and `residual_scale`.
            threshold: the probability above which the class is the success; 0.5 by default.
            dispersion: a known dispersion, for the standard errors.
            terms: the terms to show, if not all.
            interval: ignored, as in R, with a warning.
        """
        kind = choice("type", type, ("link", "response", "terms", "class"))
        se_fit, fit, rows = flag("se_fit", se_fit), self._fit, rows_of(self._fit, newdata)
        if interval not in (None, "none"):
            warn("As in R, a glm's predict ignores interval. Use se_fit=True.", RQuirkWarning)
        if se_fit if kind == "class" else threshold is not None:
            raise ArgumentError(
                "type='class' takes threshold but not se_fit; other types the reverse."
            )
        if kind == "class":
            means = rows.labelled(fit.family.linkinv(rows.predictor()))
            return classes(fit, means, 0.5 if threshold is None else threshold)
        scale = _known(dispersion) or (fit.dispersion if se_fit else 1)
        if kind == "terms":
            result, errors = term_tables(rows, scale, terms)
        else:
            predictor, on_link = rows.predictor(), kind == "link"
            result = rows.labelled(predictor if on_link else fit.family.linkinv(predictor))
            if se_fit:
                slopes = 1 if on_link else np.abs(fit.family.mu_eta(predictor))
                errors = rows.labelled(np.sqrt(rows.variances(scale)) * slopes)
        return Prediction(result, errors, math.inf, math.sqrt(scale)) if se_fit else result

    def cost(self) -> pd.Series:
        """Each row's negative log-likelihood. The fit makes their sum as small as it can be."""
        return self._fit.frame.padded(
            self._fit.by_row(row_costs(self._fit, self._fit.estimate.means))
        )

    def boundary(self, threshold: float = 0.5) -> Any:
        """Where the probability of a binomial model crosses `threshold`.

        For one numeric input, its value there; if a curve crosses several times within the data,
        or never, a list of the values. For several inputs, the coefficients of the equation
        `(Intercept) + b1 * x1 + b2 * x2 + ... = 0`, as a Series.
        """
        return boundary(self._fit, threshold)

    def plot_history(self, *, ax: "Axes | None" = None) -> "Axes":
        """The total cost against the iteration."""
        from rparity._core.regression.linear.fit_plots import draw_history

        return draw_history(self.history, ax)


def _known(dispersion: float | None) -> float | None:
    return None if dispersion is None else number("dispersion", dispersion, 1e-300)
