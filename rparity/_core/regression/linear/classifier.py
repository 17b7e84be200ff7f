"""A binomial glm as a classifier: classes, cost and boundary."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import number
from rparity._core.errors import ArgumentError, DataError, RParityError, RWarning
from rparity._core.formula.design import INTERCEPT
from rparity._core.formula.syntax import Name, names_in
from rparity._core.regression.fitting.distributions import binomial_log_densities, binomial_trials
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.linear.predict import rows_of
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import column
from rparity._core.values.vector import Vector

_SEARCH_POINTS = 1001
_BISECTIONS = 60


def is_classifier(fit: Fit) -> bool:
    """Whether the fitted means are probabilities."""
    return fit.family._parent == "binomial"


def checked_threshold(fit: Fit, threshold: float) -> float:
    """The argument `threshold`, which only a model of probabilities can have."""
    if not is_classifier(fit):
        raise ArgumentError(
            f"Classes and boundaries need family='binomial', but this model is {fit.family.family}."
        )
    return number("threshold", threshold, 0, 1)


def class_labels(fit: Fit) -> Vector:
    """A factor without rows, whose two levels are failure and success."""
    response = fit.inputs.response_type
    if response.is_coded:
        if len(response.levels) == 2:
            return response
        first = response.levels[0]
        return Vector("factor", np.empty(0), (first, f"not {first}"))
    values = pd.Index([False, True] if response.kind == "logical" else [0, 1])
    return Vector("factor", np.empty(0), tuple(map(str, values)), categories=values)


def classes(fit: Fit, probabilities: pd.Series, threshold: float) -> pd.Series:
    """Success where the probability is above `threshold`."""
    codes = np.where(probabilities.isna(), -1, probabilities > checked_threshold(fit, threshold))
    return pd.Series(class_labels(fit).categorical(codes), probabilities.index)


@np.errstate(all="ignore")
def row_costs(fit: Fit, means: Floats) -> Floats:
    """Negative log-likelihoods. A quasi family has its parent's, and counts are not rounded."""
    response = fit.response
    if is_classifier(fit):
        trials = binomial_trials(response)
        costs = -binomial_log_densities(
            trials * response.y, trials, means, response.weights / trials
        )
    else:
        costs = -fit.family._distribution.log_densities(response, means, fit.row_deviances())
    return np.where(fit.has_weight, costs, 0)


def cost_history(fit: Fit) -> pd.Series:
    """The total cost along the iteration; a dispersion is held at its last value."""
    weights = fit.response.weights
    scale = 1.0
    if fit.family._distribution.has_scale:
        rows = len(weights) if fit.family.family == "gaussian" else long_sum(weights)
        scale = fit.deviance / rows or 1.0
    excess = (np.array(fit.parameters.deviances) - fit.deviance) / (2 * scale)
    history = pd.Series(long_sum(row_costs(fit, fit.observed.means)) + excess, name="cost")
    return history.rename_axis("iteration")


def input_columns(fit: Fit) -> dict[str, Vector]:
    """The data's columns that a prediction needs, on the rows of the fit."""
    terms, data = fit.terms, fit.request.data
    parts = [terms.variables[label] for label in [*terms.inputs, *terms.offsets]]
    if (offset := fit.request.by_row.get("offset")) is not None and not isinstance(offset, Vector):
        parts.append(offset)
    names = dict.fromkeys(name for part in parts for name in names_in(part) if name in data)
    return {name: column(data, name).take(fit.frame.rows) for name in names}


def predictor_at(fit: Fit, columns: Mapping[str, Any] | pd.DataFrame) -> Floats:
    """The linear predictor at made-up rows, of which R's warnings would only confuse."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RWarning)
        return rows_of(fit, pd.DataFrame(columns)).predictor()


def require_own_predictions(fit: Fit) -> None:
    """Refuse a formula that gives a row another prediction alone than among the others."""
    for place in (fit.observed.predictor.argmin(), fit.observed.predictor.argmax()):
        try:
            (alone,) = predictor_at(fit, fit.request.data.iloc[fit.frame.rows[[place]]])
        except RParityError:
            alone = np.nan
        if not np.isclose(alone, fit.observed.predictor[place], rtol=1e-6, atol=1e-6):
            raise DataError(
                "The model cannot be evaluated between the rows, since an input or offset depends "
                "on all of them, as cut(x, 3) or x - mean(x) does. Compute that column first."
            )


def boundary(fit: Fit, threshold: float) -> float | list[float] | pd.Series:
    """See `Glm.boundary`."""
    level = float(fit.family.linkfun(checked_threshold(fit, threshold)))
    if threshold in (0, 1):
        raise ArgumentError(f"A probability never crosses {threshold}; choose a threshold between.")
    inputs, equation = input_columns(fit), fit.coefficients()[~fit.aliased]
    equation = pd.Series({INTERCEPT: 0.0} | equation.to_dict())
    equation[INTERCEPT] -= level
    if len(equation) == 1:
        raise DataError("The model has no inputs, so its probability crosses no threshold.")
    (name, values), *others = inputs.items() or [("", None)]
    if others or values is None or values.kind not in ("integer", "double"):
        if fit.inputs.has_offset:
            equation["(offset)"] = 1.0
        return equation
    terms = fit.terms
    if not fit.inputs.has_offset and [terms.variables[label] for label in terms.inputs] == [
        Name(name)
    ]:
        return float(-equation.iloc[0] / equation.iloc[1])
    require_own_predictions(fit)
    found = crossings(fit, name, np.linspace(*finite_range(values.values), _SEARCH_POINTS), level)
    return found[0] if len(found) == 1 else found


def finite_range(values: Floats) -> tuple[float, float]:
    """The least and the greatest finite value."""
    finite = values[np.isfinite(values)]
    return finite.min(), finite.max()


def crossings(fit: Fit, name: str, grid: Floats, level: float) -> list[float]:
    """The values of the only input at which the linear predictor passes `level`."""
    excess = predictor_at(fit, {name: grid}) - level
    is_above = excess > 0
    (places,) = np.nonzero((is_above[:-1] != is_above[1:]) & ~np.isnan(np.diff(excess)))
    low, high = grid[places], grid[places + 1]
    for _ in range(_BISECTIONS if len(places) else 0):
        middle = (low + high) / 2
        is_low = (predictor_at(fit, {name: middle}) > level) == is_above[places]
        low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
    return high.tolist()
