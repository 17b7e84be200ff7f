"""The result of `evaluate` and `summary`, and the cross-validation behind it."""

import secrets
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.results import Components, Printout
from rparity._core.runtime.job import Job
from rparity._core.runtime.threads import thread_count
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.table import TwoWayTable
from rparity.rweka._evaluation_text import (
    class_lines,
    confusion_lines,
    cost_lines,
    section,
    summary_lines,
)
from rparity.rweka._kernels.folds import JavaRandom, all_but, stratified_folds
from rparity.rweka._kernels.tree import Cases
from rparity.rweka._scores import Scores, forecast


class Evaluation(Printout, Components):
    """R's `Weka_classifier_evaluation`. A component that was not asked for is None."""

    string: str
    """The printed text."""
    details: pd.Series
    """The percentages that are right, wrong and unclassified, kappa, and the errors."""
    confusionMatrix: pd.DataFrame
    """The number of rows by true class (down) and predicted class (across)."""
    detailsClass: pd.DataFrame | None = None
    detailsComplexity: pd.Series | None = None
    detailsCost: pd.Series | None = None

    def __init__(
        self,
        scores: Scores,
        classes: Sequence[str],
        folds: int,
        cost: Floats | None,
        complexity: bool,
        by_class: bool,
    ) -> None:
        total_cost = None if cost is None else scores.total_cost(cost)
        names = pd.Index(classes)
        self.confusionMatrix = TwoWayTable(scores.confusion, names, names.rename("predicted"))
        with np.errstate(divide="ignore", invalid="ignore"):
            self.details = scores.details()
            self.detailsComplexity = scores.complexity() if complexity else None
            lines = summary_lines(scores, self.details, total_cost, self.detailsComplexity)
            self.string = f"=== {folds} Fold Cross Validation ===\n" if folds else ""
            self.string += section("Summary", lines)
            if by_class:
                rates = scores.by_class()
                self.detailsClass = _details_by_class(scores, rates).set_axis(names)
                lines = class_lines(scores, rates, classes)
                self.string += section("Detailed Accuracy By Class", lines)
            if cost is not None:
                self.detailsCost = pd.Series({"avgCost": np.divide(total_cost or 0, scores.count)})
                self.string += section("Cost Matrix", cost_lines(cost))
        self.string += section("Confusion Matrix", confusion_lines(scores.confusion, classes))

    def _text(self) -> str:
        return self.string.removesuffix("\n")


def _details_by_class(scores: Scores, rates: pd.DataFrame) -> pd.DataFrame:
    sizes = scores.confusion.sum(axis=1)
    return pd.DataFrame(
        {
            "falsePositiveRate": rates["FP Rate"],
            "falseNegativeRate": (sizes - scores.confusion.diagonal()) / sizes,
            "precision": rates["Precision"],
            "recall": rates["Recall"],
            "fMeasure": rates["F-Measure"],
            "areaUnderROC": rates["ROC Area"],
        }
    )


def cost_matrix(cost: Any, classes: Sequence[str], normalize: bool) -> Floats:
    """The user's costs by true and predicted class, checked."""
    try:
        matrix = np.array(cost, dtype=float)
    except (TypeError, ValueError):
        raise ArgumentError("cost must be a matrix of numbers, with rows of one length.") from None
    if matrix.shape != (len(classes), len(classes)) or not np.isfinite(matrix).all():
        raise ArgumentError(
            f"cost must be a {len(classes)} by {len(classes)} matrix of finite numbers, with a row "
            "for each true class and a column for each predicted one."
        )
    return matrix - matrix.diagonal() if normalize else matrix


def cross_validate(
    cases: Cases, count: int, seed: int | None, predict: Callable[[Cases, Floats, Job], Floats]
) -> Scores:
    """Pool the folds' predictions; `predict` learns from some cases and is given other values."""
    size = len(cases.classes)
    if not 2 <= count <= size:
        raise ArgumentError(f"numFolds must be 0, or from 2 to the {size:,} rows, not {count}.")
    if seed is None:
        warn(
            "As in R, the folds differ on every call and set_seed() does not fix them; pass seed=.",
            RQuirkWarning,
        )
    random = JavaRandom(secrets.randbits(48) if seed is None else seed)
    folds = stratified_folds(random.shuffled(np.arange(size)), cases.classes, count)

    def score(split: tuple[Ints, Ints]) -> tuple[Floats, Floats]:
        training, test = cases.take(split[0]), cases.take(split[1])
        found = predict(training, test.values, job)
        return found, np.broadcast_to(forecast(training.classes, cases.class_count), found.shape)

    results = []
    with Job("Cross-validation", (count - 1) * size) as job:
        # A few folds at a time, or leave-one-out would hold rows times rows positions.
        for first in range(0, count, batch := 8 * thread_count()):
            some = range(first, min(first + batch, count))
            results += job.map(
                score, [(random.shuffled(all_but(folds, f)), folds[f]) for f in some]
            )
    probabilities, forecasts = map(np.concatenate, zip(*results, strict=True))
    return Scores(cases.classes[np.concatenate(folds)], probabilities, forecasts)
