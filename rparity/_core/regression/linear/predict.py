"""The linear predictor on old or new rows, with its standard errors, intervals and terms."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg

from rparity._core.arguments import choice
from rparity._core.errors import DataError, warn
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import numbers_by_row, total_offset
from rparity._core.formula.request import row_values
from rparity._core.regression.fitting.least_squares import product, squared_lengths
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.significance import confidence_level, t_quantiles
from rparity._core.values.arithmetic import column_mean
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector

_ESTIMABLE = 1e-6


class Rows(NamedTuple):
    """The rows to predict: the fit's own, or new ones."""

    fit: Fit
    x: Floats
    offset: Floats | float
    index: pd.Index
    scope: Scope | None  # of new data

    def predictor(self) -> Floats:
        """The linear predictor, which is NaN where an input is missing."""
        if self.scope is None:
            return self.fit.estimate.predictor
        x, coefficients, kept = self.x, self.fit.estimate.coefficients, ~self.fit.aliased
        return (
            product(x, coefficients) if kept.all() else product(x[:, kept], coefficients[kept])
        ) + self.offset

    def variances(self, dispersion: float) -> Floats:
        """Those of the linear predictor."""
        return dispersion * squared_lengths(self.x, self.fit.estimate.solution)

    def labelled(self, values: Floats | dict[str, Floats]) -> Any:
        """A Series or a DataFrame with the rows' index."""
        kind = pd.DataFrame if isinstance(values, dict) else pd.Series
        result = kind(values, self.index, copy=True)
        return self.fit.frame.padded(result) if self.scope is None else result


def rows_of(fit: Fit, newdata: Any) -> Rows:
    """The model matrix and offset of `newdata`, or of the fit's own rows if it is None."""
    if newdata is None:
        return Rows(fit, fit.cases.matrix(), fit.cases.offset, fit.frame.index, None)
    terms = fit.frame.terms
    new = fit.frame.replay.on(newdata, [*terms.inputs, *terms.offsets])
    offsets = [new.variables[label] for label in terms.offsets]
    if (argument := fit.request.by_row.get("offset")) is not None:
        if isinstance(argument, Vector) and len(argument) != len(new.index):
            raise DataError(
                "The fit's offset was an array, so it is unknown for newdata. "
                "Name its column instead, as in offset='log(exposure)'."
            )
        offsets.append(numbers_by_row("offset", argument, new.scope))
    x, offset = fit.cases.design.matrix(new.variables, len(new.index)), total_offset(offsets)
    if fit.aliased.any() and not _is_estimable(fit, x):
        warn("prediction from rank-deficient fit: newdata has doubtful cases")
    return Rows(fit, x, 0.0 if offset is None else offset, new.index, new.scope)


def _is_estimable(fit: Fit, x: Floats) -> bool:
    """Whether the aliased columns depend on the others as they did in the fit."""
    solution = fit.estimate.solution
    dependence = np.zeros((x.shape[1], int(fit.aliased.sum())))
    dependence[fit.aliased] = -np.eye(dependence.shape[1])
    dependence[solution.kept] = solution.inverse_triangle() @ solution.upper[:, fit.aliased]
    with np.errstate(all="ignore"):
        departures = np.linalg.norm(x @ linalg.qr(dependence, mode="economic")[0], axis=1)
        return not (departures > _ESTIMABLE * np.linalg.norm(x, axis=1)).any()


def interval_table(centre: Floats, variances: Floats, level: float, df: float) -> dict[str, Floats]:
    """R's columns `fit`, `lwr` and `upr`."""
    reach = t_quantiles((1 - confidence_level(level)) / 2, df) * np.sqrt(variances)
    return {"fit": centre, "lwr": centre + reach, "upr": centre - reach}


def future_variances(rows: Rows, dispersion: float, weights: Any, pred_var: Any) -> Floats:
    """The variance of a new response about its mean."""
    fit = rows.fit
    if rows.scope is None:
        warn("predictions on current data refer to _future_ responses")
    if pred_var is not None:
        return _by_row("pred_var", pred_var, rows)
    if weights is not None:
        divisors = _by_row("weights", weights, rows)
    elif rows.scope is None and fit.frame.weights is not None:
        warn("assuming prediction variance inversely proportional to weights used for fitting")
        divisors = fit.frame.weights
    else:
        if fit.frame.weights is not None:
            warn("Assuming constant prediction variance even though model fit is weighted")
        divisors = np.ones(1)
    with np.errstate(all="ignore"):
        return dispersion / divisors


def _by_row(name: str, value: Any, rows: Rows) -> Floats:
    request = rows.fit.request
    scope = rows.scope or Scope(request.data.iloc[rows.fit.frame.rows], request.env)
    if not isinstance(value, str) and np.ndim(value) == 0:
        value = [value] * len(scope.data)
    values = numbers_by_row(name, row_values(name, value, scope.data), scope).values
    if (values < 0).any():
        raise DataError(f"{name} must not be negative, but one is {values[values < 0][0]:g}.")
    return values


def term_tables(
    rows: Rows, dispersion: float, chosen: str | Sequence[str] | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each term's share of the predictor, about its mean in the fit, and the standard errors."""
    fit, design = rows.fit, rows.fit.cases.design
    labels = fit.frame.terms.labels
    centre = np.zeros(len(design.names))
    if design.intercept:
        centre = np.array([column_mean(column) for column in fit.cases.matrix().T])
    inverse, kept = fit.estimate.solution.inverse_triangle(), fit.estimate.solution.kept
    shares, errors = {}, {}
    for name in labels if chosen is None else [chosen] if isinstance(chosen, str) else chosen:
        label = choice("terms", name, labels, abbreviated=False)
        in_term = design.assign[kept] == labels.index(label) + 1
        centred = rows.x[:, kept[in_term]] - centre[kept[in_term]]
        shares[label] = centred @ fit.estimate.coefficients[kept[in_term]]
        errors[label] = math.sqrt(dispersion) * np.linalg.norm(centred @ inverse[in_term], axis=1)
    table = rows.labelled(shares)
    table.attrs["constant"] = float(centre @ fit.estimate.coefficients)
    return table, rows.labelled(errors)
