"""Linear models: R's `lm`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number, strict
from rparity._core.errors import ArgumentError
from rparity._core.formula.contrasts import Contrast, checked_contrasts
from rparity._core.formula.design import check_contrasts
from rparity._core.formula.request import Request
from rparity._core.model.call import Call
from rparity._core.regression.fitting.estimate import least_squares
from rparity._core.regression.fitting.families import gaussian
from rparity._core.regression.linear.anova import comparable, comparison, variance_table
from rparity._core.regression.linear.cases import checked_matrix, prepare_cases
from rparity._core.regression.linear.fit import LM_TOLERANCE, Fit
from rparity._core.regression.linear.influence import Influence, of_weighted_rows
from rparity._core.regression.linear.model import LinearModel
from rparity._core.regression.linear.predict import (
    future_variances,
    interval_table,
    rows_of,
    term_tables,
)
from rparity._core.regression.linear.summaries import LmSummary, summarise_lm
from rparity._core.regression.linear.text import lm_text
from rparity._core.regression.results import Prediction
from rparity._core.regression.tables import Anova

_ORDER = ("formula", "data", "subset", "weights", "na.action", "singular.ok", "contrasts", "offset")


@strict
def lm(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    singular_ok: bool = True,
    contrasts: Mapping[str, Any] | None = None,
    offset: Any = None,
    tol: float = LM_TOLERANCE,
    env: Mapping[str, Any] | None = None,
) -> "Lm":
    """Fit a linear model by least squares, as R's `lm` does.

    Args:
        formula: R's formula, such as "mpg ~ wt + factor(cyl)".
        data: a data frame.
        subset: the rows to use: an R condition as text, or an array.
        weights: an R expression as text, or an array.
        na_action: "na.omit" (the default), "na.exclude" or "na.fail".
        singular_ok: if False, an aliased column is an error rather than a NaN coefficient.
        contrasts: for some factors, a name such as "contr.sum", a `contr_` function or a matrix.
        offset: a known part of the prediction: an R expression as text, or an array.
        tol: how short, relative to its length, the new part of an aliased column is.
        env: values for the formula's names that are not columns.
    """
    request = Request.of(
        formula, data, subset=subset, weights=weights, offset=offset, na_action=na_action, env=env
    )
    model = Lm._fitted(
        request,
        singular_ok=flag("singular_ok", singular_ok),
        contrasts=checked_contrasts(contrasts),
        tol=number("tol", tol, 0, 1),
    )
    check_contrasts(model._fit.frame, model._fit.contrasts)
    return model


class Lm(LinearModel):
    """A linear model, as `lm` returns it."""

    engine = "lm"
    _term_tests = ("Chisq", "LRT", "F")

    @classmethod
    def _fitted(cls, request: Request, **arguments: Any) -> Self:
        contrasts: dict[str, Contrast] = arguments["contrasts"]
        cases = prepare_cases(request, contrasts, gaussian())
        estimate = least_squares(
            checked_matrix(cases), cases.response, cases.offset, arguments["tol"]
        )
        fit = Fit(request, contrasts, gaussian(), None, cases, estimate)
        if not arguments["singular_ok"]:
            fit.refuse_aliased()
        in_r = {
            "singular.ok": None if arguments["singular_ok"] else False,
            "contrasts": contrasts or None,
            "tol": None if arguments["tol"] == LM_TOLERANCE else arguments["tol"],
        }
        return cls(fit, Call("stats", "lm", request, in_r, _ORDER), arguments)

    _from_arguments = staticmethod(lm)  # type: ignore[assignment]

    def _text(self) -> str:
        return lm_text(self._fit, self._call.echo())

    @property
    def _component_weights(self) -> pd.Series | None:
        weights = self._fit.frame.weights
        return None if weights is None else self._fit.by_row(weights)

    def weights(self) -> pd.Series | None:
        """The weights, or None if there are none."""
        weights = self._component_weights
        return None if weights is None else self._fit.frame.padded(weights)

    def summary(self, *, correlation: bool = False) -> LmSummary:
        """Tests of the coefficients, `sigma`, `r_squared` and `fstatistic`; prints as in R."""
        return summarise_lm(self._fit, self._call.echo(), flag("correlation", correlation))

    def anova(
        self, *others: LinearModel, test: str | bool | None = None, scale: float = 0
    ) -> Anova:
        """The terms' sums of squares in turn, or a comparison with other models.

        A comparison's `test` is "F" (the default), "Chisq", "Cp" or False.
        """
        fits = comparable(self._fits_with(others))
        if len(fits) == 1:
            return variance_table(self._fit)
        return comparison(fits, test, number("scale", scale, 0) or None)

    def rstandard(self, type: str = "sd.1") -> pd.Series:
        """Residuals scaled to a variance of 1, or with "predictive" those of leaving one out."""
        kind = choice("type", type, ("sd.1", "predictive"))
        return of_weighted_rows(self._fit, Influence(self._fit).standardised(kind))

    def predict(
        self,
        newdata: Any = None,
        type: str = "response",
        *,
        se_fit: bool = False,
        interval: str = "none",
        level: float = 0.95,
        terms: str | Sequence[str] | None = None,
        scale: float | None = None,
        df: float = math.inf,
        weights: Any = None,
        pred_var: Any = None,
    ) -> Any:
        """Predictions for `newdata`, or for the rows of the fit.

        Args:
            newdata: a data frame. A row with a missing input gives NaN.
            type: "response", or "terms" for a column with each term's centred share.
            se_fit: return an object with `fit`, `se_fit`, `df` and `residual_scale`.
            interval: "confidence" or "prediction" gives the columns fit, lwr and upr.
            level: the interval's coverage.
            terms: the terms to show, if not all.
            scale: a known residual standard deviation.
            df: the degrees of freedom of `scale`.
            weights: those of the future responses: a number, an R expression or an array.
            pred_var: the variances of the future responses, in place of `weights`.
        """
        kind = choice("type", type, ("response", "terms"))
        interval = choice("interval", interval, ("none", "confidence", "prediction"))
        se_fit, rows = flag("se_fit", se_fit), rows_of(self._fit, newdata)
        if kind == "response" and interval == "none" and not se_fit:
            return rows.labelled(rows.predictor())
        dispersion = self._fit.dispersion if scale is None else number("scale", scale, 0) ** 2
        df = self._fit.df_residual if scale is None else number("df", df, 0)
        if kind == "terms":
            if interval != "none":
                raise ArgumentError("type='terms' has no interval; use se_fit=True instead.")
            result, errors = term_tables(rows, dispersion, terms)
        else:
            centre, variances = rows.predictor(), rows.variances(dispersion)
            errors = rows.labelled(np.sqrt(variances))
            if interval == "prediction":
                variances = variances + future_variances(rows, dispersion, weights, pred_var)
            is_plain = interval == "none"
            result = rows.labelled(
                centre if is_plain else interval_table(centre, variances, level, df)
            )
        return Prediction(result, errors, df, math.sqrt(dispersion)) if se_fit else result
