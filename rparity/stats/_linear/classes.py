"""A fitted lm."""

import math
from collections.abc import Sequence
from typing import Any, Literal, Self, overload

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number
from rparity._core.errors import warn
from rparity._core.formula.request import Request
from rparity._core.model.call import Call
from rparity._core.regression.fitting.estimate import least_squares
from rparity._core.regression.fitting.families import GAUSSIAN
from rparity._core.regression.linear.anova import comparable, comparison, variance_table
from rparity._core.regression.linear.cases import checked_matrix, prepare_cases
from rparity._core.regression.linear.from_r import lm_from_r
from rparity._core.regression.linear.influence import Influence, of_weighted_rows
from rparity._core.regression.linear.model import LinearModel
from rparity._core.regression.linear.predict import (
    DOUBTFUL,
    ESTIMABLE,
    Rows,
    future_variances,
    rows_of,
    term_tables,
    wants_errors,
)
from rparity._core.regression.linear.records import LM_TOLERANCE, Options, parts_of
from rparity._core.regression.linear.text import lm_text
from rparity._core.regression.results import LogLik, Prediction
from rparity._core.regression.significance import confidence_level, t_quantiles
from rparity._core.regression.tables import Anova
from rparity._core.rfile.objects import RObject
from rparity._core.values.arrays import Bools
from rparity.stats._linear.summary import LmSummary

_ORDER = ("formula", "data", "subset", "weights", "na.action", "singular.ok", "contrasts", "offset")
_IF_RANK_DEFICIENT = ("warnif", "simple", "non-estim", "NA", "NAwarn")


class Lm(LinearModel):
    """A linear model, as `lm` returns it."""

    engine = "lm"
    _term_tests = ("Chisq", "LRT", "F")

    @classmethod
    def _fitted(cls, request: Request, options: Options) -> Self:
        cases = prepare_cases(request, options.contrasts, GAUSSIAN)
        estimate = least_squares(checked_matrix(cases), cases.response, cases.offset, options.tol)
        in_r = {
            "singular.ok": None if options.singular_ok else False,
            "contrasts": options.contrasts or None,
            "tol": None if options.tol == LM_TOLERANCE else options.tol,
        }
        call = Call("stats", "lm", request, in_r, _ORDER)
        return cls(call, *parts_of(request, cases, estimate, options))._checked()

    @classmethod
    def _from_r(cls, item: RObject) -> Self:
        return cls(*lm_from_r(item))

    def _refitted_to(self, request: Request) -> Self:
        return self._fitted(request, self._parameters.options)

    def _arguments(self) -> dict[str, Any]:
        own = self._parameters.options
        return {"singular_ok": own.singular_ok, "contrasts": own.contrasts, "tol": own.tol}

    def _text(self) -> str:
        return lm_text(self._fit, self._call.echo())

    @property
    def _component_weights(self) -> pd.Series | None:
        fit = self._fit
        return fit.by_row(fit.response.weights) if fit.parameters.has_weights else None

    def weights(self) -> pd.Series | None:
        """The weights, or None if there are none."""
        fit = self._fit
        return fit.padded(fit.response.weights) if fit.parameters.has_weights else None

    def summary(self, *, correlation: bool = False) -> LmSummary:
        """Tests of the coefficients, `sigma`, `r_squared` and `fstatistic`; prints as in R.

        Args:
            correlation: Also give the correlations of the estimates.

        Returns:
            The summary, with the tests in `coefficients`.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> round(m.summary().r_squared, 3)
            0.827
        """
        return LmSummary(self._fit, self._call.echo(), flag("correlation", correlation))

    def logLik(self, *, REML: bool = False) -> LogLik:
        """The log-likelihood: a float with the attributes `df` and `nobs`.

        Args:
            REML: Give the restricted one, of the residuals alone.

        Returns:
            The number, which prints as in R.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.logLik(REML=True)
            'log Lik.' -77.87377 (df=4)
        """
        full, fit = self._log_likelihood(), self._fit
        if not flag("REML", REML):
            return full
        with np.errstate(all="ignore"):
            rows = np.array([fit.count, fit.df_residual])
            spreads = rows * (np.log(math.tau * fit.deviance / rows) + 1) / 2
            volume = np.log(np.abs(fit.solution.triangle.diagonal())).sum()
        return LogLik(full + spreads[0] - spreads[1] - volume, full.df, fit.df_residual)

    def anova(
        self, *others: LinearModel, test: str | bool | None = None, scale: float = 0
    ) -> Anova:
        """The terms' sums of squares in turn, or a comparison with other models.

        Args:
            others: Models of the same rows, each to be tested against the one before.
            test: For a comparison, "F" (the default), "Chisq", "Cp" or False.
            scale: For a comparison, a known error variance.

        Returns:
            A table that prints as R's, with its numbers in `table`.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.anova()["Sum Sq"].round(1).to_dict()
            {'wt': 847.7, 'hp': 83.3, 'Residuals': 195.0}
        """
        fits = comparable(self._fits_with(others))
        if len(fits) == 1:
            return variance_table(self._fit)
        return comparison(fits, test, number("scale", scale, 0) or None)

    def rstandard(self, type: str = "sd.1") -> pd.Series:
        """Standardised residuals.

        Args:
            type: "sd.1" for a variance of 1, or "predictive" for those of leaving one out.

        Returns:
            A value for each row that has weight.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.rstandard().round(2).head(2).tolist()
            [-1.01, -0.62]
        """
        kind = choice("type", type, ("sd.1", "predictive"))
        return of_weighted_rows(self._fit, Influence(self._fit).standardised(kind))

    @overload
    def predict(
        self, newdata: Any = ..., type: str = ..., *, se_fit: Literal[True], **options: Any
    ) -> Prediction: ...
    @overload
    def predict(self, newdata: Any, type: Literal["terms"], **options: Any) -> pd.DataFrame: ...
    @overload
    def predict(self, newdata: Any = ..., *, interval: str, **options: Any) -> pd.DataFrame: ...
    @overload
    def predict(self, newdata: Any = ..., type: str = ..., **options: Any) -> pd.Series: ...
    def predict(  # type: ignore[misc]
        self,
        newdata: Any = None,
        type: str = "response",
        *,
        se_fit: bool = False,
        se: bool = False,
        interval: str = "none",
        level: float = 0.95,
        terms: str | int | Sequence[str | int] | None = None,
        scale: float | None = None,
        df: float = math.inf,
        weights: Any = None,
        pred_var: Any = None,
        rankdeficient: str = "warnif",
        tol: float = ESTIMABLE,
    ) -> pd.Series | pd.DataFrame | Prediction:
        """Predictions for `newdata`, or for the rows of the fit.

        Args:
            newdata: A data frame. A row with a missing input gives NaN.
            type: "response", or "terms" for a column with each term's centred share.
            se_fit: Return an object with `fit`, `se_fit`, `df` and `residual_scale`.
            se: The same, as R abbreviates it.
            interval: "confidence" or "prediction" gives the columns fit, lwr and upr; for terms,
                an object that has a table of each.
            level: The interval's coverage.
            terms: The terms to show, if not all, by label or by number from 1.
            scale: A known residual standard deviation.
            df: The degrees of freedom of `scale`.
            weights: Those of the future responses: a number, an R expression or an array.
            pred_var: The variances of the future responses, in place of `weights`.
            rankdeficient: For new rows that a fit with aliased columns does not determine:
                "warnif" warns and lists them in `attrs["non-estim"]`, "non-estim" only lists them,
                "NA" and "NAwarn" give NaN, and "simple" warns without looking.
            tol: How far such a row departs from the columns' dependence, relative to its length.

        Returns:
            A value for each row, unless more is asked for.

        Examples:
            >>> from rparity import datasets, stats
            >>> m = stats.lm("mpg ~ wt + hp", datasets.mtcars())
            >>> m.predict({"wt": [3], "hp": [100]}, interval="confidence").round(1)
                fit   lwr   upr
            0  22.4  21.2  23.6
        """
        kind = choice("type", type, ("response", "terms"))
        interval = choice("interval", interval, ("none", "confidence", "prediction"))
        se_fit, rows = wants_errors(se_fit, se), rows_of(self._fit, newdata, warns=False)
        remedy = choice("rankdeficient", rankdeficient, _IF_RANK_DEFICIENT)
        doubtful = _doubtful(rows, remedy, number("tol", tol, 0))
        if kind == "response" and interval == "none" and not se_fit:
            return _marked(rows.labelled(rows.predictor()), doubtful, remedy)
        dispersion = self._fit.dispersion if scale is None else number("scale", scale, 0) ** 2
        df = self._fit.df_residual if scale is None else number("df", df, 0)
        if kind == "terms":
            result, errors = term_tables(rows, dispersion, terms)
        else:
            result = _marked(rows.labelled(rows.predictor()), doubtful, remedy)
            errors = rows.labelled(np.sqrt(rows.variances(dispersion)))
        limits = {}
        if interval != "none":
            variances = errors**2
            if interval == "prediction":
                future = rows.labelled(future_variances(rows, dispersion, weights, pred_var))
                variances = variances.add(future.to_numpy(), axis=0)
            reach = t_quantiles((1 - confidence_level(level)) / 2, df) * np.sqrt(variances)
            limits = {"lwr": result + reach, "upr": result - reach}
        if limits and kind == "response":
            result, limits = pd.DataFrame({"fit": result, **limits}), {}
        if se_fit or limits:
            return Prediction(result, errors, df, math.sqrt(dispersion), **limits)
        return result


def _doubtful(rows: Rows, remedy: str, tolerance: float) -> Bools | None:
    """The new rows that the fit does not determine, if there are any, with R's warnings."""
    if rows.new is None or not rows.fit.aliased.any():
        return None
    if remedy == "simple":
        warn('prediction from rank-deficient fit; consider predict(rankdeficient="NA")')
        return None
    if not (doubtful := rows.doubtful(tolerance)).any():
        return None
    if remedy == "warnif":
        warn(DOUBTFUL)
    elif remedy == "NAwarn":
        warn("prediction from rank-deficient fit: NAs produced for non-estimable cases")
    return doubtful


def _marked(predicted: pd.Series, doubtful: Bools | None, remedy: str) -> pd.Series:
    if doubtful is not None and remedy.startswith("NA"):
        return predicted.mask(doubtful)
    if doubtful is not None:
        predicted.attrs["non-estim"] = predicted.index[doubtful].tolist()
    return predicted
