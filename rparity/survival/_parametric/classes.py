"""A fitted parametric survival model."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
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
from rparity._core.survival.quantiles import finite_numbers
from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import format_number
from rparity.survival._algebra import quadratic_forms, row_products
from rparity.survival._cox.probes import close, printed
from rparity.survival._cox.summary import chi_squared_tail
from rparity.survival._pairs import Ranked
from rparity.survival._parametric.distributions import (
    BETWEEN,
    DISTRIBUTIONS,
    EXACT,
    Derivatives,
    Responses,
)
from rparity.survival._parametric.fit import (
    Options,
    SurvregObserved,
    SurvregParameters,
    fit_survreg,
    responses_of,
    survreg_from_r,
)
from rparity.survival._parametric.newton import spread
from rparity.survival._parametric.summary import (
    SurvregComparison,
    SurvregSummary,
    changes_of_terms,
    distribution_line,
    estimates_table,
    model_text,
)
from rparity.survival._regression import SurvivalRegression

if TYPE_CHECKING:
    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query

_ORDER = ("formula", "data", "weights", "subset", "na.action", "dist", "init", "scale", "control")
_LINEAR = ("link", "lp", "linear")
_PREDICTIONS = ("response", *_LINEAR, "terms", "quantile", "uquantile")
_INFLUENCES = ("dfbeta", "dfbetas", "ldcase", "ldresp", "ldshape")


class Survreg(SurvivalRegression):
    """A parametric survival model, as `survreg` returns it."""

    engine = "survreg"
    _parameters: SurvregParameters
    _observed: SurvregObserved | None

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

    def _strata_of(self, newdata: Any) -> Ints:
        """Each row's scale, by its place; -1 for NA."""
        if len(self._parameters.scales) > 1:
            if newdata is not None:
                return self._new_strata(newdata)
            observed = self._required(self._observed, "This result")
            return self._required(observed.strata, "This result, in a model with strata,")
        return np.zeros(self._parameters.inputs.rows, int)

    def _as_time(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(values) if self._parameters.options.distribution.is_of_logs else values

    def predict(
        self,
        newdata: Any = None,
        type: str = "response",
        *,
        se_fit: bool = False,
        terms: Any = None,
        p: Any = (0.1, 0.9),
    ) -> Any:
        """Predict for new rows, or for the fitted ones. A row with a missing input gives NaN.

        Args:
            newdata: A data frame.
            type: "lp" (also "link" or "linear"), the linear predictor; "response", that on the
                scale of time, which is no mean; "terms", its parts; "quantile", the times by
                which the shares `p` have had the event; or "uquantile", those on the scale of lp.
            se_fit: Give `fit` and `se_fit`.
            terms: The terms for type "terms"; by default all.
            p: The shares for quantiles, each of which gives a column.

        Returns:
            A Series, or a frame for terms and for several quantiles.

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.survreg("Surv(time, cens) ~ horTh", datasets.GBSG2())
            >>> m.predict({"horTh": ["no", "yes"]}, "quantile", p=0.5).round().tolist()
            [1515.0, 2057.0]
        """
        own, kind = self._parameters, choice("type", type, _PREDICTIONS)
        x, index, se_fit = None, None, flag("se_fit", se_fit)
        if newdata is not None:
            new = own.inputs.on(newdata, with_offset=False)
            x, index = new.x, new.index
            if own.inputs.has_offset and kind != "terms":
                warn("As in R, survreg's predictions for new rows omit the offset.", RQuirkWarning)
        elif se_fit or kind == "terms":
            x = self._model_matrix()
        if kind == "terms":
            centred = x - own.means * own.inputs.design.intercept
            return self._term_predictions(
                centred, terms, self._for_terms() if se_fit else None, index
            )
        if newdata is None:
            eta = self._required(self._observed, "predict() without newdata").predictors
        else:
            eta = row_products(x, np.nan_to_num(own.slopes))  # type: ignore[arg-type]
        shares = _shares(p) if kind.endswith("quantile") else None
        fit, errors = self._on_own_scale(eta, x if se_fit else None, shares, newdata)
        if kind in ("response", "quantile") and own.options.distribution.is_of_logs:
            fit = self._as_time(fit)
            errors = None if errors is None else errors * fit
        if fit.shape[1] == 1:
            fit, errors = fit[:, 0], None if errors is None else errors[:, 0]
        return self._prediction(fit, errors, index, shares)

    def _for_terms(self) -> Floats:
        """The covariance that R takes for the errors of terms."""
        warn("As in R, a term's standard error is multiplied by its coefficient.", RQuirkWarning)
        beta = np.nan_to_num(self._estimates())
        return self._covariance() * np.outer(beta, beta)

    @np.errstate(all="ignore")
    def _on_own_scale(
        self, eta: Floats, x: Floats | None, shares: Floats | None, newdata: Any
    ) -> tuple[Floats, Floats | None]:
        """The predictor or its quantiles, with their errors if `x` is given."""
        own, strata, shifts = self._parameters, np.zeros(len(eta), int), np.zeros((len(eta), 1))
        if shares is not None:
            strata = self._strata_of(newdata) if len(own.scales) > 1 else strata
            shifts = np.outer(
                np.append(own.scales, np.nan)[strata], own.options.law.quantile(shares)
            )
        if x is None:
            return eta[:, None] + shifts, None
        gradients = (spread(x, strata, own.free_scales, np.ones(len(x)), one) for one in shifts.T)
        variances = [quadratic_forms(gradient, own.variance) for gradient in gradients]
        return eta[:, None] + shifts, np.sqrt(np.transpose(variances))

    def _sql_columns(self, query: "Query", type: str | None) -> Mapping[str, "Term"]:
        from rparity._core.regression.sql import predictors
        from rparity._core.sql import functions

        own, kind = self._parameters, choice("type", type or "response", ("response", *_LINEAR))
        (predictor,) = predictors(query, own.inputs, [own.slopes], with_offset=False)
        is_time = kind == "response" and own.options.distribution.is_of_logs
        return {"prediction": functions.exp(query, predictor) if is_time else predictor}

    def fitted(self) -> pd.Series:
        """The predicted response of the fitted rows."""
        return self.predict()

    def _times_and_scales(self) -> tuple[Responses, Floats]:
        own, observed = self._parameters, self._required(self._observed, "A residual")
        times = responses_of(observed.response, own.options.distribution)
        return times, own.scales[self._strata_of(None)]

    def _derivatives(self, *, by_scale: bool = True) -> Derivatives:
        """Those by the scale are as R's residuals have them."""
        (times, scales), eta = self._times_and_scales(), self.linear_predictors.to_numpy()
        rows = times.derivatives(self._parameters.options.law, eta, scales)
        return times.as_residuals(rows, scales) if by_scale else rows

    def residuals(
        self, type: str = "response", *, collapse: Any = None, weighted: bool = False
    ) -> Any:
        """The residuals.

        Args:
            type: "response", "deviance" or "working"; "dfbeta" or "dfbetas" for the influence on
                each parameter; Escobar and Meeker's "ldcase", "ldresp" or "ldshape"; or "matrix"
                for the log-likelihood and its derivatives.
            collapse: Groups within which to add up the rows: an R expression as text, or an array.
            weighted: Multiply by the case weights.

        Returns:
            A Series, or a frame for "dfbeta", "dfbetas" and "matrix".

        Examples:
            >>> from rparity import datasets, survival
            >>> m = survival.survreg("Surv(time, cens) ~ horTh", datasets.GBSG2())
            >>> m.residuals("deviance").head(2).round(3).tolist()
            [-0.132, -0.367]
        """
        kind = choice("type", type, ("response", "deviance", "working", "matrix", *_INFLUENCES))
        observed = self._required(self._observed, "A residual")
        with np.errstate(all="ignore"):
            values = self._influences(kind) if kind in _INFLUENCES else self._residuals(kind)
        if flag("weighted", weighted):
            values = (values.T * observed.weights).T
        names = list(Derivatives._fields) if kind == "matrix" else self._estimates().index
        return self._collapsed(self._by_row(values, None, names), collapse)

    def _residuals(self, kind: str) -> Floats:
        rows, law = self._derivatives(by_scale=kind == "matrix"), self._parameters.options.law
        if kind in ("working", "matrix"):
            return -rows.dg / rows.ddg if kind == "working" else np.transpose(rows)
        times, scales = self._times_and_scales()
        centres, best = law.best_for_intervals(times.low, times.high, scales)
        if kind == "response":
            centres = np.where(times.status == BETWEEN, centres, times.low)
            return self._as_time(centres) - self._as_time(self.linear_predictors.to_numpy())
        kinds = [times.status == BETWEEN, times.status == EXACT]
        best = np.select(kinds, [best, law.best_for_times(scales)])
        return np.sign(-rows.dg / rows.ddg) * np.sqrt(2 * (best - rows.g))

    def _influences(self, kind: str) -> Floats:
        own, rows, strata = self._parameters, self._derivatives(), self._strata_of(None)
        variance = own.variance if own.naive_variance is None else own.naive_variance
        pairs = {
            "ldresp": (own.scales[strata] * rows.ddg, own.scales[strata] * rows.dsg),
            "ldshape": (rows.dsg, rows.dds),
        }
        pair = pairs.get(kind, (rows.dg, rows.ds))
        gradient = spread(self._model_matrix(), strata, own.free_scales, *pair)
        if kind.startswith("ld"):
            return quadratic_forms(gradient, variance)
        return gradient @ variance / (np.sqrt(variance.diagonal()) if kind == "dfbetas" else 1)

    def _scores(self) -> Floats:
        rows, weights = self._derivatives(), self._required(self._observed, "The scores").weights
        x, strata, scales = (
            self._model_matrix(),
            self._strata_of(None),
            self._parameters.free_scales,
        )
        scores = spread(x, strata, scales, weights * rows.dg, weights * rows.ds)
        return scores[:, self._estimates().notna().to_numpy()]

    def _ranked(self, newdata: Any, timefix: bool) -> Ranked:
        if len(self._parameters.inputs.response_type.columns) == 3:
            raise ArgumentError("A concordance needs right-censored times.")
        if newdata is not None:
            return self._new_ranked(newdata, -self.predict(newdata, "lp").to_numpy(), timefix)
        rows, labels = self._required(self._observed, "The concordance"), self._parameters.strata
        times = FollowUp(rows.response[:, 0], rows.response[:, 2])
        times = times.with_near_ties_merged() if timefix else times
        strata = self._strata_of(None) if labels else None
        return Ranked(times, -rows.predictors, rows.weights, strata, rows.clusters, labels)


def _shares(p: Any) -> Floats:
    shares = finite_numbers("p", p)
    if ((shares < 0) | (shares > 1)).any():
        raise ArgumentError("p must lie between 0 and 1.")
    return shares


def _p_value(gain: float, df: float) -> float | None:
    return chi_squared_tail(gain * np.sign(df), abs(df)) if df and gain * df >= 0 else None
