"""Measures of predicted numbers, and the summaries by which `train` scores a resample."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, strict
from rparity._core.errors import DataError, listing
from rparity._core.metrics.confusion import TwoByTwo, accuracy, cross_counts, kappa, ratio, share
from rparity._core.metrics.roc import Tally
from rparity._core.random.stream import forget_unsaved_draws
from rparity._core.values.arithmetic import log, long_sum, mean, variance
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_data_frame, as_vector, column
from rparity._core.values.vector import Vector
from rparity.caret._measures import paired

_LEAST_PROBABILITY = 1e-15


def _numbers(pred: Any, obs: Any) -> tuple[Floats, Floats]:
    pair = paired(pred, obs, ("pred", "obs"))
    for name, values in zip(("pred", "obs"), pair, strict=True):
        if values.is_coded:
            raise DataError(f"{name} must hold numbers, not {values.kind} values.")
    return pair[0].values, pair[1].values


def _present(values: Floats, na_rm: bool = True) -> Floats:
    return values[~np.isnan(values)] if flag("na_rm", na_rm) else values


def _squared_correlation(x: Floats, y: Floats) -> float:
    """Over the complete pairs."""
    complete = ~(np.isnan(x) | np.isnan(y))
    x, y = x[complete], y[complete]
    if len(x) < 2 or x.min() == x.max() or y.min() == y.max():
        return math.nan
    with np.errstate(invalid="ignore"):
        first, second = (v - v.mean(dtype=np.longdouble) for v in (x, y))
        spread = np.sqrt((first * first).sum()) * np.sqrt((second * second).sum())
        return min(float((first * second).sum() / spread) ** 2, 1.0)


@strict
def RMSE(pred: Any, obs: Any, na_rm: bool = False) -> float:
    """The root of the mean squared error.

    Args:
        pred: The predicted numbers.
        obs: The observed ones.
        na_rm: Leave out incomplete pairs; otherwise they make the result NaN.

    Returns:
        The error.

    Examples:
        >>> RMSE([1, 2], [4, 5])
        3.0
    """
    return math.sqrt(mean(_present(np.subtract(*_numbers(pred, obs)) ** 2, na_rm)))


@strict
def MAE(pred: Any, obs: Any, na_rm: bool = False) -> float:
    """The mean absolute error.

    Args:
        pred: The predicted numbers.
        obs: The observed ones.
        na_rm: Leave out incomplete pairs; otherwise they make the result NaN.

    Returns:
        The error.

    Examples:
        >>> MAE([1, 2], [2, 5])
        2.0
    """
    return mean(_present(np.abs(np.subtract(*_numbers(pred, obs))), na_rm))


@strict
def R2(pred: Any, obs: Any, formula: str = "corr", na_rm: bool = False) -> float:
    """The share of variance that is explained.

    Args:
        pred: The predicted numbers.
        obs: The observed ones.
        formula: "corr" is the squared correlation; "traditional" is 1 less the ratio of the sums
            of squares.
        na_rm: Leave out missing values; otherwise they make the result NaN.

    Returns:
        The share.

    Examples:
        >>> R2([1, 2, 3], [2, 3, 4]), R2([1, 2, 3], [2, 3, 4], formula="traditional")
        (1.0, -0.5)
    """
    predicted, observed = _numbers(pred, obs)
    squares = _present((observed - predicted) ** 2, na_rm)
    if choice("formula", formula, ("corr", "traditional")) == "corr":
        return math.nan if np.isnan(squares).any() else _squared_correlation(predicted, observed)
    total = (len(_present(predicted)) - 1) * variance(_present(observed, na_rm))
    return float(1 - ratio(long_sum(squares), total))


def default_scores(predicted: Vector, observed: Vector) -> dict[str, float]:
    """The measures of `postResample`; classes must have the same levels."""
    if observed.is_coded:
        counts = cross_counts(predicted.values, observed.values, len(observed.levels))
        return {"Accuracy": accuracy(counts), "Kappa": kappa(counts)}
    kept = ~predicted.missing()
    x, y = predicted.values[kept], observed.values[kept]
    with np.errstate(invalid="ignore", over="ignore"):
        return {
            "RMSE": math.sqrt(mean((x - y) ** 2)),
            "Rsquared": _squared_correlation(x, y),
            "MAE": mean(np.abs(x - y)),
        }


@strict
def postResample(pred: Any, obs: Any) -> pd.Series:
    """The usual measures of predictions. Rows without a prediction are left out.

    Args:
        pred: The predicted classes or numbers.
        obs: The observed ones.

    Returns:
        `Accuracy` and `Kappa` of classes; `RMSE`, `Rsquared` and `MAE` of numbers.

    Examples:
        >>> postResample(["a", "b", "b", "b"], ["a", "a", "b", "b"]).to_dict()
        {'Accuracy': 0.75, 'Kappa': 0.5}
    """
    predicted, observed = paired(pred, obs, ("pred", "obs"))
    if observed.is_coded or observed.kind == "logical":
        return pd.Series(default_scores(*_with_same_levels(predicted, observed)))
    _numbers(predicted, observed)
    return pd.Series(default_scores(predicted, observed))


def _with_same_levels(predicted: Vector, observed: Vector) -> tuple[Vector, Vector]:
    predicted, observed = predicted.as_factor(), observed.as_factor()
    unknown = set(predicted.without_unused_levels().levels) - set(observed.levels)
    if unknown:
        raise DataError(
            f"pred has {listing(sorted(unknown))}, which the levels of obs "
            f"({listing(observed.levels)}) lack."
        )
    return predicted.with_levels(observed.levels), observed


def _column(data: Any, name: str) -> Vector:
    frame = as_data_frame(data)
    if name not in frame:
        hint = "" if name in ("obs", "pred") else " In train(), use trainControl(classProbs=True)."
        raise DataError(f"data needs a column {name!r}.{hint}")
    return column(frame, name)


def _probabilities(data: Any, level: str) -> Floats:
    values = _column(data, level)
    if values.is_coded:
        raise DataError(f"The column {level!r} must hold the probabilities of that class.")
    return values.values


def _observed_classes(data: Any, lev: Any) -> Vector:
    observed = _column(data, "obs").as_factor()
    if lev is None:
        return observed
    levels = [str(level) for level in as_vector(lev, "lev").texts()]
    if not set(observed.without_unused_levels().levels) <= set(levels):
        raise DataError(f"lev is {listing(levels)}, but obs has {listing(observed.levels)}.")
    return observed.with_levels(levels)


@strict
def defaultSummary(data: Any, lev: Any = None, model: str | None = None) -> pd.Series:
    """`postResample`, in the form that `trainControl(summaryFunction=)` takes.

    Args:
        data: A data frame with the columns `pred` and `obs`.
        lev: The classes. It is not used.
        model: The name of the method. It is not used.

    Returns:
        The measures, by name.

    Examples:
        >>> defaultSummary({"pred": ["a", "b"], "obs": ["a", "b"]}).to_dict()
        {'Accuracy': 1.0, 'Kappa': 1.0}
    """
    return postResample(_column(data, "pred"), _column(data, "obs"))


@strict
def twoClassSummary(data: Any, lev: Any = None, model: str | None = None) -> pd.Series:
    """The area under the ROC curve, sensitivity and specificity. The first class is the event.

    Args:
        data: A data frame with `pred`, `obs`, and the first class's probability under its name.
        lev: The two classes.
        model: The name of the method. It is not used.

    Returns:
        `ROC`, `Sens` and `Spec`.

    Examples:
        >>> data = {"obs": ["a", "a", "b"], "pred": ["a", "b", "b"], "a": [0.9, 0.4, 0.2]}
        >>> twoClassSummary(data, lev=["a", "b"]).to_dict()
        {'ROC': 1.0, 'Sens': 0.5, 'Spec': 1.0}
    """
    observed = _observed_classes(data, lev)
    if len(observed.levels) != 2:
        raise DataError(f"twoClassSummary() needs two classes, not {listing(observed.levels)}.")
    predicted = _with_same_levels(_column(data, "pred"), observed)[0]
    scores = -_probabilities(data, observed.levels[0])
    sides = [_present(scores[observed.values == code]) for code in (0, 1)]
    counts = cross_counts(predicted.values, observed.values, 2)
    outcomes = TwoByTwo.of(counts, np.array([True, False]))
    area = Tally.of(*sides).area() if all(map(len, sides)) else math.nan
    return pd.Series({"ROC": area, "Sens": outcomes.sensitivity, "Spec": outcomes.specificity})


@strict
def mnLogLoss(data: Any, lev: Any = None, model: str | None = None) -> pd.Series:
    """The mean negative logarithm of the probability given to the true class.

    Args:
        data: A data frame with `obs`, and each class's probability under its name. As in R, a
            row with a missing value in any column is left out.
        lev: The classes.
        model: The name of the method. It is not used.

    Returns:
        `logLoss`.

    Examples:
        >>> mnLogLoss({"obs": ["a", "b"], "a": [0.5, 0.5], "b": [0.5, 0.5]}).round(4).to_dict()
        {'logLoss': 0.6931}
    """
    observed = _observed_classes(data, lev)
    table = np.column_stack([_probabilities(data, level) for level in observed.levels])
    rows = np.flatnonzero(as_data_frame(data).notna().all(axis="columns"))
    rows = rows[np.argsort(observed.values[rows], kind="stable")]
    given = np.clip(table[rows, observed.values[rows]], _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    forget_unsaved_draws()
    # Class by class, in doubles, and times the reciprocal: this gives R's last bit.
    return pd.Series({"logLoss": share(-1, len(rows)) * np.cumsum(log(given))[-1:].sum()})
