"""A fitted parametric survival model."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import flag
from rparity._core.errors import DataError, RQuirkWarning, warn
from rparity._core.formula.deparse import deparse
from rparity._core.formula.request import Request
from rparity._core.formula.update import change_of_terms, updated_terms
from rparity._core.model.call import Call
from rparity._core.model.probe import Probe, exact, labels, next_draw, public
from rparity._core.regression.probes import predictable_rows
from rparity._core.regression.results import LogLik, number_method
from rparity._core.regression.scope import candidates_of
from rparity._core.regression.significance import chosen_test, correlations
from rparity._core.regression.tables import Anova, Column
from rparity._core.rfile.objects import RObject
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_number
from rparity.survival._cox.probes import close, printed
from rparity.survival._cox.summary import chi_squared_tail
from rparity.survival._parametric.after import SurvregPredictor
from rparity.survival._parametric.distributions import (
    DISTRIBUTIONS,
)
from rparity.survival._parametric.fit import (
    Options,
    fit_survreg,
    survreg_from_r,
)
from rparity.survival._parametric.summary import (
    SurvregComparison,
    SurvregSummary,
    changes_of_terms,
    distribution_line,
    estimates_table,
    model_text,
)

_ORDER = ("formula", "data", "weights", "subset", "na.action", "dist", "init", "scale", "control")


class Survreg(SurvregPredictor):
    """A parametric survival model, as `survreg` returns it."""

    engine = "survreg"

    @classmethod
    def _fitted(cls, request: Request, options: Options) -> Self:
        call = Call("survival", "survreg", request, options.in_r(), _ORDER)
        return cls(call, *fit_survreg(request, options))

    @classmethod
    def _from_r(cls, item: RObject) -> Self:
        call, parts = survreg_from_r(item)
        return cls(call, *parts)

    def _refitted_to(self, request: Request) -> Self:
        return self._fitted(request, self._parameters.options)

    def _arguments(self) -> dict[str, Any]:
        return dict(vars(self._parameters.options))

    def _check_restored(self) -> None:
        own, width = self._parameters, len(self._parameters.inputs.design.names)
        if own.options.dist not in DISTRIBUTIONS or len(own.scales) != max(1, len(own.strata)):
            raise ValueError("its distribution or its scales are unknown")
        if not len(own.slopes) == len(own.means) == width or own.free_scales not in (
            0,
            len(own.scales),
        ):
            raise ValueError("its coefficients do not suit its columns")

    def _probes(self) -> list[Probe]:
        # For new rows, R gives NA if any coefficient is aliased.
        rows, newdata = ("", None) if self.coefficients.hasnans else predictable_rows(self)
        return [
            *public(
                labels("coefficient names", "names(coef(m))", lambda: self.coefficients.index),
                close("coefficients", "coef(m)", self.coef),
                close("scale", "m$scale", lambda: self._parameters.scales),
                close("standard errors", "sqrt(diag(m$var))", lambda: np.sqrt(np.diag(self.var))),
                close("log-likelihood", "m$loglik", lambda: self.loglik),
                exact("iterations", "m$iter", lambda: self.iter),
            ),
            close(
                "predictions",
                f'predict(m, {rows}type = "lp")',
                partial(self.predict, newdata, "lp"),
            ),
            printed("print", "print(m)", lambda: self),
            printed("summary", "summary(m)", self.summary, ignored=r"^Call:.*?(?=^ +Value )"),
            next_draw(self._call),
        ]

    def _text(self) -> str:
        return model_text(self._parameters, self._call.echo())

    def _estimates(self) -> pd.Series:
        own = self._parameters
        scales = [f"Log(scale[{s}])" for s in own.strata] if own.free_scales > 1 else ["Log(scale)"]
        values = np.append(own.slopes, np.log(own.scales))[: len(own.variance)]
        return pd.Series(values, [*own.inputs.design.names, *scales][: len(values)])

    def _covariance(self) -> Floats:
        return self._parameters.variance

    def _log_likelihood(self) -> LogLik:
        return LogLik(self._parameters.loglik[1], self.df, self._parameters.inputs.rows)

    def _residual_df(self) -> float:
        return self._parameters.inputs.rows - self.df

    @property
    def scale(self) -> float | pd.Series:
        """That of the error; a Series by stratum if there are several."""
        own = self._parameters
        return (
            pd.Series(own.scales, own.strata, copy=True)
            if len(own.scales) > 1
            else float(own.scales[0])
        )

    @property
    def loglik(self) -> Floats:
        """The log-likelihood of the intercept alone, and that of the model."""
        return np.array(self._parameters.loglik)

    @property
    def icoef(self) -> Floats:
        """The intercept and the log scales of the model without inputs."""
        own = self._parameters
        return np.append(own.null_estimates, np.log(own.scales))[: 1 + len(own.scales)]

    @property
    def df(self) -> int:
        """The number of parameters; as in R, aliased ones count."""
        return len(self._parameters.variance)

    @property
    def idf(self) -> int:
        """That of the model without inputs."""
        return 1 + self._parameters.free_scales

    @property
    def dist(self) -> str:
        """The name of the distribution."""
        return self._parameters.options.dist

    @property
    def _component_df_residual(self) -> float:
        return self._residual_df()

    @number_method
    def df_residual(self) -> float:
        """The number of rows, less that of the parameters."""
        return self._residual_df()

    def summary(self, *, correlation: bool = False) -> SurvregSummary:
        """The coefficients and log scales with their tests, in `table`; prints as in R.

        Args:
            correlation: Also give the correlations of the estimates.

        Returns:
            The table and the measures of fit.

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.survreg("Surv(time, cens) ~ horTh", datasets.GBSG2())
            >>> m.summary().table["z"].round(2).to_dict()
            {'(Intercept)': 131.88, 'horThyes': 3.14, 'Log(scale)': -5.05}
        """
        own, table = self._parameters, estimates_table(self._parameters, self._estimates())
        known = table.index[table["Value"].notna()]
        covariance = self.vcov(complete=False).set_axis(known).set_axis(known, axis="columns")
        return SurvregSummary(
            table=table,
            coefficients=self.coefficients,
            scale=self.scale,
            loglik=self.loglik,
            chi=2 * (own.loglik[1] - own.loglik[0]),
            df=self.df,
            idf=self.idf,
            iter=self.iter,
            n=own.inputs.rows,
            parms=distribution_line(own),
            robust=own.naive_variance is not None,
            correlation=correlations(covariance) if flag("correlation", correlation) else None,
            _parameters=own,
            _echo=self._call.echo(),
        )

    def anova(self, *others: "Survreg", test: str | None = "Chisq") -> Anova | SurvregComparison:
        """Likelihood-ratio tests of the terms in their order, or of each model against the last.

        Args:
            others: Further parametric models of the same response.
            test: "Chisq", or None for no p-values.

        Returns:
            The table.

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.survreg("Surv(time, cens) ~ horTh", datasets.GBSG2())
            >>> m.anova()["Deviance"].round(2).tolist()
            [nan, 10.36]
        """
        models = self._with_others(others, Survreg) if others else self._nested()
        if len({model._parameters.inputs.rows for model in models}) > 1:
            warn(
                "The models have different rows, since some inputs have missing values. As in R "
                "they are compared all the same, so the tests are wrong. Drop those rows first.",
                RQuirkWarning,
            )
        rest = np.array([model._residual_df() for model in models])
        misfits = np.array([-2 * model._parameters.loglik[1] for model in models])
        steps, gains = -np.diff(rest), -np.diff(misfits)
        columns: dict[str, Column] = {"Df": [None, *steps], "Deviance": [None, *gains]}
        fits: dict[str, Column] = {"Resid. Df": rest.tolist(), "-2*LL": misfits.tolist()}
        p = (
            {"Pr(>Chi)": [None, *map(_p_value, gains, steps)]}
            if chosen_test(test, ("Chisq",))
            else {}
        )
        if not others:
            return Anova(self._anova_heading(), ["NULL", *self._terms.labels], columns | fits | p)
        if len({model._parameters.inputs.response for model in models}) > 1:
            raise DataError("The models must have the same response.")
        table = pd.DataFrame(fits | columns | p, dtype=float)
        table.insert(0, "Terms", [deparse(model._terms.formula.right) for model in models])
        table.insert(3, "Test", changes_of_terms([model._terms.labels for model in models]))
        return SurvregComparison("", table)

    def _nested(self) -> list[Self]:
        """From the model without terms to this one."""
        terms = [term.expression for term in candidates_of(self._terms)]
        changes = (change_of_terms("-", terms[kept:]) for kept in range(len(terms)))
        formulas = (updated_terms(self._terms.formula, change).formula for change in changes)
        return [*map(self._refitted, formulas), self]

    def _anova_heading(self) -> str:
        own = self._parameters
        scale = "estimated" if own.free_scales else f"fixed at {format_number(own.scales[0])} "
        return (
            "Analysis of Deviance Table\n\n distribution with  link\n\n"
            f"Response: {own.inputs.response}\n\nScale {scale}\n\n"
            "Terms added sequentially (first to last)"
        )


def _p_value(gain: float, df: float) -> float | None:
    return chi_squared_tail(gain * np.sign(df), abs(df)) if df and gain * df >= 0 else None
