"""The linear predictor on old or new rows, with its standard errors, intervals and terms."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from rparity._core.arguments import flag, number
from rparity._core.errors import DataError, warn
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import numbers_by_row
from rparity._core.formula.request import row_values
from rparity._core.model.model import Model
from rparity._core.regression.fitting.least_squares import squared_lengths
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.records import NewRows
from rparity._core.regression.significance import chosen_places
from rparity._core.values.arrays import Bools, Floats

ESTIMABLE = 1e-6
DOUBTFUL = "prediction from rank-deficient fit: newdata has doubtful cases"


class Rows:
    """The rows to predict: the fit's own, or `new` ones."""

    def __init__(self, fit: Fit, new: NewRows | None) -> None:
        self.fit, self.new = fit, new

    @cached_property
    def x(self) -> Floats:
        """The model matrix."""
        return self.fit.cases.matrix() if self.new is None else self.new.x

    def predictor(self) -> Floats:
        """The linear predictor, which is NaN where an input is missing."""
        if self.new is None:
            return self.fit.observed.predictor
        found = self.new.packed.times(self.fit.parameters.coefficients, self.fit.aliased)
        return found if self.new.offset is None else found + self.new.offset

    def variances(self, dispersion: float) -> Floats:
        """Those of the linear predictor."""
        return dispersion * squared_lengths(self.x, self.fit.solution)

    def labelled(self, values: Floats | dict[str, Floats]) -> Any:
        """A Series or a DataFrame with the rows' index."""
        kind = pd.DataFrame if isinstance(values, dict) else pd.Series
        if self.new is not None:
            return kind(values, self.new.index, copy=False)
        used = self.fit.observed.rows
        return used.padded(kind(values, used.index, copy=True))

    def doubtful(self, tolerance: float = ESTIMABLE) -> Bools:
        """For each new row, whether an aliased column leaves its dependence on the others."""
        fit, x = self.fit, self.x
        dependence = np.zeros((x.shape[1], int(fit.aliased.sum())))
        dependence[fit.aliased] = -np.eye(dependence.shape[1])
        inverse = fit.solution.inverse_triangle()
        dependence[fit.solution.kept] = inverse @ fit.solution.upper[:, fit.aliased]
        with np.errstate(all="ignore"):
            departures = np.linalg.norm(x @ linalg.qr(dependence, mode="economic")[0], axis=1)
            return departures > tolerance * np.linalg.norm(x, axis=1)


def rows_of(fit: Fit, newdata: Any, *, warns: bool = True) -> Rows:
    """Those of `newdata`, or the fit's own if it is None."""
    if newdata is None:
        return Rows(fit, None)
    rows = Rows(fit, fit.inputs.on(newdata, known=fit.request.by_row.get("offset")))
    if warns and fit.aliased.any() and rows.doubtful().any():
        warn(DOUBTFUL)
    return rows


def wants_errors(se_fit: bool, se: bool) -> bool:
    """The argument `se_fit` in either spelling."""
    return flag("se_fit", se_fit) | flag("se", se)


def future_variances(rows: Rows, dispersion: float, weights: Any, pred_var: Any) -> Floats:
    """The variance of a new response about its mean."""
    fit = rows.fit
    if rows.new is None:
        warn("predictions on current data refer to _future_ responses")
    if pred_var is not None:
        return _by_row("pred_var", pred_var, rows)
    if weights is not None:
        divisors = _by_row("weights", weights, rows)
    elif rows.new is None and fit.parameters.has_weights:
        warn("assuming prediction variance inversely proportional to weights used for fitting")
        divisors = fit.response.weights
    else:
        if fit.parameters.has_weights:
            warn("Assuming constant prediction variance even though model fit is weighted")
        divisors = np.ones(len(rows.x))
    with np.errstate(all="ignore"):
        return dispersion / divisors


def _by_row(name: str, value: Any, rows: Rows) -> Floats:
    if not isinstance(value, str) and np.ndim(value) == 0:
        return np.full(len(rows.x), number(name, value, 0))
    value = value.strip().removeprefix("~") if isinstance(value, str) else value
    scope = rows.new.scope if rows.new else _training_scope(rows.fit)
    values = numbers_by_row(name, row_values(name, value, scope.data), scope).values
    if (values < 0).any():
        raise DataError(f"{name} must not be negative, but one is {values[values < 0][0]:g}.")
    return values


def _training_scope(fit: Fit) -> Scope:
    data = Model._required(fit.request.data if fit.request.row_count else None, "An expression")
    return Scope(data.iloc[fit.frame.rows], fit.request.env)


def term_tables(
    rows: Rows, dispersion: float, chosen: str | int | Sequence[str | int] | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each term's share of the predictor, about its mean in the fit, and the standard errors."""
    fit, design, labels = rows.fit, rows.fit.design, rows.fit.terms.labels
    centre = np.zeros(len(design.names))
    if design.intercept:
        centre = Model._required(fit.centres, "type='terms'")
    inverse, kept = fit.solution.inverse_triangle(), fit.solution.kept
    shares, errors = {}, {}
    for place in chosen_places(labels, chosen, "terms"):
        label, in_term = labels[place], design.assign[kept] == place + 1
        centred = rows.x[:, kept[in_term]] - centre[kept[in_term]]
        shares[label] = centred @ fit.parameters.coefficients[kept[in_term]]
        errors[label] = math.sqrt(dispersion) * np.linalg.norm(centred @ inverse[in_term], axis=1)
    table = rows.labelled(shares)
    table.attrs["constant"] = float(centre @ fit.parameters.coefficients)
    return table, rows.labelled(errors)
