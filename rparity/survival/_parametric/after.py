"""What follows from a parametric fit for single rows: predictions and residuals."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag
from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.survival.quantiles import finite_numbers
from rparity._core.survival.risk_sets import FollowUp
from rparity._core.values.arrays import Floats, Ints
from rparity.survival._algebra import quadratic_forms, row_products
from rparity.survival._pairs import Ranked
from rparity.survival._parametric.distributions import (
    BETWEEN,
    EXACT,
    Derivatives,
    Responses,
)
from rparity.survival._parametric.fit import (
    SurvregObserved,
    SurvregParameters,
    responses_of,
)
from rparity.survival._parametric.newton import spread
from rparity.survival._regression import SurvivalRegression

if TYPE_CHECKING:
    from rparity._core.sql.expressions import Term
    from rparity._core.sql.query import Query

_LINEAR = ("link", "lp", "linear")
_PREDICTIONS = ("response", *_LINEAR, "terms", "quantile", "uquantile")
_INFLUENCES = ("dfbeta", "dfbetas", "ldcase", "ldresp", "ldshape")


class SurvregPredictor(SurvivalRegression):
    """The methods of a parametric model that go by row."""

    _parameters: SurvregParameters
    _observed: SurvregObserved | None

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
            assert x is not None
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
        scores = spread(x, strata, scales, weights * rows.dg, rows.ds)
        return scores[:, self._estimates().notna().to_numpy()]

    def _distorting_weights(self) -> str | None:
        """sandwich leaves them out of the scores of the scale."""
        weights = self._required(self._observed, "The scores").weights
        return "the weights" if self._parameters.free_scales and (weights != 1).any() else None

    def _ranked(self, newdata: Any, timefix: bool) -> Ranked:
        if len(self._parameters.inputs.response_type.columns) == 3:
            raise ArgumentError("A concordance needs right-censored times.")
        if newdata is not None:
            return self._new_ranked(newdata, -self.predict(newdata, "lp").to_numpy(), timefix)
        rows, labels = self._required(self._observed, "The concordance"), self._parameters.strata
        times = FollowUp(rows.response[:, 0], rows.response[:, 2])
        times = times.with_near_ties_merged() if timefix else times
        strata = self._strata_of(None) if labels else None
        return Ranked(times, -rows.predictors, rows.weights, strata, None, labels)


def _shares(p: Any) -> Floats:
    shares = finite_numbers("p", p)
    if ((shares < 0) | (shares > 1)).any():
        raise ArgumentError("p must lie between 0 and 1.")
    return shares
