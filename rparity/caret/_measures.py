"""Single measures of predicted classes, from two factors or from their table."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, number, strict
from rparity._core.errors import ArgumentError, DataError, listing, suggestion
from rparity._core.metrics.confusion import TwoByTwo, cross_counts, ratio
from rparity._core.values.arrays import Bools, Floats
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector


def paired(first: Any, second: Any, names: tuple[str, str]) -> tuple[Vector, Vector]:
    """Predictions and the truth, which go together by position."""
    one, other = as_vector(first, names[0]), as_vector(second, names[1])
    if len(one) != len(other):
        raise DataError(
            f"{names[0]} has {len(one)} values, but {names[1]} has {len(other)}. If predict() "
            "left out incomplete rows, take the truth at the predictions' index."
        )
    return one, other


def class_pair(data: Any, reference: Any) -> tuple[Vector, Vector]:
    """Predicted and true classes as factors."""
    if reference is None:
        raise ArgumentError("reference, the true classes, is needed unless data is a table.")
    pair = paired(data, reference, ("data", "reference"))
    for name, values in zip(("data", "reference"), pair, strict=True):
        if not values.is_coded and values.kind != "logical":
            raise DataError(
                f"{name} holds numbers, but classes are needed. If they stand for classes, pass "
                f"factor({name}); if they are probabilities, compare them with a threshold first."
            )
    return pair[0].as_factor(), pair[1].as_factor()


def square_table(table: Any) -> tuple[np.ndarray, tuple[str, ...]]:
    """The counts of a table of predictions against the truth, and its classes."""
    frame = pd.DataFrame(table)
    if frame.shape[0] != frame.shape[1]:
        raise DataError(
            f"The table must be square, not {frame.shape[0]} by {frame.shape[1]}. Give the "
            "predictions the levels of the truth before counting them."
        )
    rows, columns = (as_vector(axis, "the table's names").texts() for axis in frame.axes)
    if rows != columns:
        raise DataError(
            f"The table must have the same classes in the same order, but its rows are "
            f"{listing(rows)} and its columns {listing(columns)}."
        )
    counts = frame.to_numpy()
    if counts.dtype.kind not in "iuf" or not (np.isfinite(counts) & (counts >= 0)).all():
        raise DataError("The table must hold counts, none of them negative or missing.")
    return counts, tuple(map(str, rows))


def chosen_classes(name: str, given: Any, classes: Sequence[str]) -> Bools:
    """For each class, whether an argument names it."""
    labels = as_vector(given, name).texts()
    for label in labels:
        if label not in classes:
            raise ArgumentError(f"{name} cannot be {label!r}.{suggestion(label, classes)}")
    return np.array([label in labels for label in classes])


def _outcomes(data: Any, reference: Any, name: str, given: Any, na_rm: bool = True) -> TwoByTwo:
    """`given` lists the positive classes, or the negative ones if that is its `name`."""
    if np.ndim(data) == 2:
        counts, classes = square_table(data)
        given = reference if given is None else given
    else:
        predicted, truth = class_pair(data, reference)
        classes = tuple(dict.fromkeys([*truth.levels, *predicted.levels]))
        if len(classes) != 2:
            raise DataError(
                f"data and reference must have the same two levels, but they have "
                f"{listing(classes)}. For more classes, pass their table."
            )
        called, true = (each.with_levels(classes).values for each in (predicted, truth))
        counts = cross_counts(called, true, 2)
        if not flag("na_rm", na_rm) and counts.sum() < len(truth):
            counts = np.full((2, 2), math.nan)
    if given is None:
        return TwoByTwo.of(counts, np.arange(len(classes)) == 0)
    return TwoByTwo.of(counts, chosen_classes(name, given, classes) != (name == "negative"))


def predictive_values(outcomes: TwoByTwo, prevalence: Floats | float) -> tuple[Floats, Floats]:
    """The positive and the negative one, by Bayes' rule, whose last bit shows in R's print."""
    hit, pass_ = outcomes.sensitivity, outcomes.specificity
    return (
        ratio(hit * prevalence, hit * prevalence + (1 - pass_) * (1 - prevalence)),
        ratio(pass_ * (1 - prevalence), (1 - hit) * prevalence + pass_ * (1 - prevalence)),
    )


def f_measure(outcomes: TwoByTwo, beta: float = 1) -> Floats:
    """The weighted harmonic mean of precision and recall."""
    exact, complete = outcomes.precision, outcomes.sensitivity
    return ratio((1 + beta**2) * exact * complete, beta**2 * exact + complete)


def _predictive_value(data: Any, reference: Any, name: str, given: Any, prevalence: Any) -> float:
    outcomes = _outcomes(data, reference, name, given)
    if prevalence is not None:
        prevalence = number("prevalence", prevalence, 0, 1)
    elif np.ndim(data) == 2:
        prevalence = outcomes.prevalence
    else:
        # R counts the truth also in rows without a prediction.
        truth = class_pair(data, reference)[1]
        if given is None:
            is_positive = truth.values == 0
        else:
            is_positive = np.isin(truth.texts(), as_vector(given, name).texts())  # type: ignore[arg-type]
            is_positive ^= name == "negative"
        prevalence = math.nan if truth.missing().any() else is_positive.mean()
    return float(predictive_values(outcomes, prevalence)[name == "negative"])


@strict
def sensitivity(
    data: Any, reference: Any = None, positive: Any = None, na_rm: bool = True
) -> float:
    """The share of positive cases that are predicted as positive.

    Args:
        data: The predicted classes, or a table of them against the truth.
        reference: The true classes, of which there must be two.
        positive: The positive class, or for a table several. By default the first.
        na_rm: Leave out incomplete pairs; otherwise they make the result NaN.

    Returns:
        The share, or NaN without a positive case.

    Examples:
        >>> sensitivity(["a", "b", "b"], ["a", "a", "b"])
        0.5
    """
    return float(_outcomes(data, reference, "positive", positive, na_rm).sensitivity)


@strict
def specificity(
    data: Any, reference: Any = None, negative: Any = None, na_rm: bool = True
) -> float:
    """The share of negative cases that are predicted as negative.

    Args:
        data: The predicted classes, or a table of them against the truth.
        reference: The true classes, of which there must be two.
        negative: The negative class, or for a table several. By default all but the first.
        na_rm: Leave out incomplete pairs; otherwise they make the result NaN.

    Returns:
        The share, or NaN without a negative case.

    Examples:
        >>> specificity(["a", "b", "b"], ["a", "a", "b"])
        1.0
    """
    return float(_outcomes(data, reference, "negative", negative, na_rm).specificity)


@strict
def posPredValue(
    data: Any, reference: Any = None, positive: Any = None, prevalence: float | None = None
) -> float:
    """The chance that a positive prediction is right.

    Args:
        data: The predicted classes, or a table of them against the truth.
        reference: The true classes, of which there must be two.
        positive: The positive class, or for a table several. By default the first.
        prevalence: The share of positive cases, if not that in the data.

    Returns:
        The chance.

    Examples:
        >>> posPredValue(["a", "a", "b"], ["a", "b", "b"], prevalence=0.2)
        0.3333333333333333
    """
    return _predictive_value(data, reference, "positive", positive, prevalence)


@strict
def negPredValue(
    data: Any, reference: Any = None, negative: Any = None, prevalence: float | None = None
) -> float:
    """The chance that a negative prediction is right.

    Args:
        data: The predicted classes, or a table of them against the truth.
        reference: The true classes, of which there must be two.
        negative: The negative class, or for a table several. By default all but the first.
        prevalence: The share of positive cases, if not that in the data.

    Returns:
        The chance.

    Examples:
        >>> negPredValue(["a", "a", "b"], ["a", "b", "b"])
        1.0
    """
    return _predictive_value(data, reference, "negative", negative, prevalence)


@strict
def precision(data: Any, reference: Any = None, relevant: Any = None, na_rm: bool = True) -> float:
    """The share of predictions of the relevant class that are right.

    Args:
        data: The predicted classes, or a table of them against the truth.
        reference: The true classes, of which there must be two.
        relevant: The class of interest. By default the first.
        na_rm: Leave out incomplete pairs; otherwise they make the result NaN.

    Returns:
        The share, or NaN if that class is never predicted.

    Examples:
        >>> precision(["a", "b", "b"], ["a", "a", "b"], relevant="b")
        0.5
    """
    return float(_outcomes(data, reference, "relevant", relevant, na_rm).precision)


@strict
def recall(data: Any, reference: Any = None, relevant: Any = None, na_rm: bool = True) -> float:
    """The share of cases of the relevant class that are found.

    Args:
        data: The predicted classes, or a table of them against the truth.
        reference: The true classes, of which there must be two.
        relevant: The class of interest. By default the first.
        na_rm: Leave out incomplete pairs; otherwise they make the result NaN.

    Returns:
        The share, or NaN if that class never occurs.

    Examples:
        >>> recall(["a", "b", "b"], ["a", "a", "b"])
        0.5
    """
    return float(_outcomes(data, reference, "relevant", relevant, na_rm).sensitivity)


@strict
def F_meas(
    data: Any, reference: Any = None, relevant: Any = None, beta: float = 1, na_rm: bool = True
) -> float:
    """The weighted harmonic mean of `precision` and `recall`.

    Args:
        data: The predicted classes, or a table of them against the truth.
        reference: The true classes, of which there must be two.
        relevant: The class of interest. By default the first.
        beta: How many times more recall counts than precision.
        na_rm: Leave out incomplete pairs; otherwise they make the result NaN.

    Returns:
        The mean.

    Examples:
        >>> F_meas(["a", "b", "b"], ["a", "a", "b"])
        0.6666666666666666
    """
    outcomes = _outcomes(data, reference, "relevant", relevant, na_rm)
    return float(f_measure(outcomes, number("beta", beta, 0, 1e150)))
