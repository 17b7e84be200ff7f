"""Weka's statistics of predicted probabilities against the true classes."""

import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rparity._core.values.arithmetic import log, plain_sum
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.rweka._kernels.tree import LN2

_LEAST_PROBABILITY = 5e-324


def forecast(classes: Ints, class_count: int) -> Floats:
    """The probabilities that use no predictor, against which errors are relative."""
    counts = np.bincount(classes[classes >= 0], minlength=class_count) + 1
    return counts / counts.sum()


@dataclass(frozen=True, eq=False)
class Scores:
    """The evaluated rows. A ratio of nothing to nothing is NaN, so mute NumPy's warnings."""

    classes: Ints  # -1 where unknown
    probabilities: Floats  # all 0 where a row is unclassified
    forecasts: Floats

    @functools.cached_property
    def count(self) -> np.float64:
        """The number of rows whose class is known."""
        return np.float64((self.classes >= 0).sum())

    @functools.cached_property
    def classified(self) -> Bools:
        """For each row, whether it has both a true and a predicted class."""
        return (self.classes >= 0) & self.probabilities.any(axis=1)

    @functools.cached_property
    def confusion(self) -> Ints:
        """The number of rows by true and predicted class."""
        size = self.probabilities.shape[1]
        cells = self.classes.astype(np.int64) * size + self.probabilities.argmax(axis=1)
        return np.bincount(cells[self.classified], minlength=size * size).reshape(size, size)

    def outcomes(self) -> tuple[float, float, float]:
        """The numbers of rows that are right, wrong and unclassified."""
        right, classified = float(self.confusion.trace()), float(self.classified.sum())
        return right, classified - right, self.count - classified

    def details(self) -> pd.Series:
        """R's component of that name."""
        right, wrong, unclassified = self.outcomes()
        absolute, squared = np.divide(self._errors(self.probabilities), right + wrong)
        naive_absolute, naive_squared = np.divide(self._errors(self.forecasts), self.count)
        return pd.Series(
            {
                "pctCorrect": 100 * right / self.count,
                "pctIncorrect": 100 * wrong / self.count,
                "pctUnclassified": 100 * unclassified / self.count,
                "kappa": self._kappa(),
                "meanAbsoluteError": absolute,
                "rootMeanSquaredError": np.sqrt(squared),
                "relativeAbsoluteError": 100 * absolute / naive_absolute,
                "rootRelativeSquaredError": 100 * np.sqrt(squared) / np.sqrt(naive_squared),
            }
        )

    def _errors(self, probabilities: Floats) -> tuple[float, float]:
        """The absolute and squared errors, averaged over the classes and summed over the rows."""
        absolute, squared = np.zeros((2, len(probabilities)))
        for label, column in enumerate(probabilities.T):
            errors = column - (self.classes == label)
            absolute += np.abs(errors)
            squared += errors * errors
        size, rows = probabilities.shape[1], self.classified
        return plain_sum(absolute[rows] / size), plain_sum(squared[rows] / size)

    def _kappa(self) -> float:
        total = np.float64(self.confusion.sum())
        chance = self.confusion.sum(axis=0) @ self.confusion.sum(axis=1) / (total * total)
        return (self.confusion.trace() / total - chance) / (1 - chance) if chance < 1 else 1.0

    def complexity(self) -> pd.Series:
        """Kononenko and Bratko's information score, and the bits that code the true classes."""
        rows = np.flatnonzero(self.classified)
        given, naive = (
            np.maximum(probabilities[rows, self.classes[rows]], _LEAST_PROBABILITY)
            for probabilities in (self.probabilities, self.forecasts)
        )
        gained, lost = _lg(given) - _lg(naive), _lg(1 - given) - _lg(1 - naive)
        information = np.float64(plain_sum(np.where(given >= naive, gained, -lost)))
        naive_bits = plain_sum(0 - _lg(naive))
        return pd.Series(
            {
                "KBInformation": information,
                "KBRelativeInformation": 100 * information / naive_bits,
                "SFPriorEntropy": naive_bits,
                "SFSchemeEntropy": plain_sum(0 - _lg(given)),
            }
        )

    def by_class(self) -> pd.DataFrame:
        """The rates of each class against all others, under the headings that Weka prints."""
        hits = self.confusion.diagonal().astype(float)
        actual, predicted = self.confusion.sum(axis=1) * 1.0, self.confusion.sum(axis=0) * 1.0
        total, misses, false_alarms = actual.sum(), actual - hits, predicted - hits
        recall, precision = hits / actual, hits / predicted
        margins = predicted * actual * (total - actual) * (total - predicted)
        areas = np.array([self._areas(label) for label in range(len(hits))])
        return pd.DataFrame(
            {
                "TP Rate": recall,
                "FP Rate": false_alarms / (total - actual),
                "Precision": precision,
                "Recall": recall,
                "F-Measure": np.where(
                    precision + recall == 0, 0, 2 * precision * recall / (precision + recall)
                ),
                "MCC": (hits * (total - actual - false_alarms) - false_alarms * misses)
                / np.sqrt(margins),
                "ROC Area": areas[:, 0],
                "PRC Area": areas[:, 1],
            }
        )

    def _areas(self, label: int) -> tuple[float, float]:
        """The areas under the ROC curve and under the curve of precision and recall."""
        _, steps = np.unique(self.probabilities[:, label], return_inverse=True)
        sizes = np.bincount(steps)[::-1]  # from the most probable down
        positives = np.bincount(steps, self.classes == label)[::-1]
        negatives, found = sizes - positives, np.cumsum(positives)
        if not positives.any():
            return np.nan, np.nan
        pairs = negatives @ (found - positives / 2)
        recall_steps = np.diff(found / found[-1], prepend=0)
        average_precision = plain_sum(found / np.cumsum(sizes) * recall_steps)
        return pairs / (negatives.sum() * found[-1]), average_precision

    def weighted_average(self, rates: pd.Series) -> float:
        """The average of a rate over the classes that occur, by their numbers of rows."""
        sizes = self.confusion.sum(axis=1)
        return plain_sum((rates.to_numpy() * sizes)[sizes > 0]) / np.float64(sizes.sum())

    def total_cost(self, cost: Floats) -> float:
        """The sum of the rows' costs, by true and predicted class."""
        rows = self.classified
        return plain_sum(cost[self.classes[rows], self.probabilities[rows].argmax(axis=1)])


def _lg(probabilities: Floats) -> Floats:
    # As Weka rounds it, since a score that cancels out prints as 0 or as -0.
    return log(probabilities) / LN2
