"""Measures of a square table of counts, whose rows are predictions and whose columns the truth.

Kappa is Cohen's (1960), Educational and Psychological Measurement 20, 37-46.
"""

import math
from typing import NamedTuple

import numpy as np

from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Bools, Floats, Ints


def cross_counts(predicted: Ints, truth: Ints, classes: int) -> Ints:
    """The table of two sets of codes. A pair with a missing one, -1, is not counted."""
    side = classes + 1
    cells = (predicted.astype(np.intp) + 1) * side + truth + 1
    return np.bincount(cells, minlength=side * side).reshape(side, side)[1:, 1:]


def share(part: float, whole: float) -> float:
    """The ratio, or NaN if there is nothing to divide."""
    return float(part / whole) if whole else math.nan


def accuracy(counts: np.ndarray) -> float:
    """The share on the diagonal."""
    return share(counts.trace(), counts.sum())


def kappa(counts: np.ndarray) -> float:
    """The accuracy beyond that of chance, as a share of the most that is possible."""
    if not (total := counts.sum()):
        return math.nan
    chance = long_sum((counts.sum(axis=1) / total) * (counts.sum(axis=0) / total))
    return share(accuracy(counts) - chance, 1 - chance)


class TwoByTwo(NamedTuple):
    """Counts of positive and negative calls: numbers, or arrays of them. 0/0 is NaN."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats

    @classmethod
    def of(cls, counts: np.ndarray, positive: Bools) -> "TwoByTwo":
        """Some classes of a table against the rest."""
        sides = (positive, ~positive)
        return cls(
            *(counts[rows][:, columns].sum(dtype=float) for rows in sides for columns in sides)
        )

    @property
    def total(self) -> Floats:
        """All cases."""
        return self.tp + self.fp + self.fn + self.tn

    @property
    def sensitivity(self) -> Floats:
        """The share of positive cases that are called positive; also named recall."""
        return ratio(self.tp, self.tp + self.fn)

    @property
    def specificity(self) -> Floats:
        """The share of negative cases that are called negative."""
        return ratio(self.tn, self.tn + self.fp)

    @property
    def precision(self) -> Floats:
        """The share of positive calls that are right."""
        return ratio(self.tp, self.tp + self.fp)

    @property
    def negative_precision(self) -> Floats:
        """The share of negative calls that are right."""
        return ratio(self.tn, self.tn + self.fn)

    @property
    def accuracy(self) -> Floats:
        """The share of all calls that are right."""
        return ratio(self.tp + self.tn, self.total)

    @property
    def prevalence(self) -> Floats:
        """The share of cases that are positive."""
        return ratio(self.tp + self.fn, self.total)


def ratio(top: Floats | float, bottom: Floats | float) -> Floats:
    """R's division, which gives NaN or Inf in silence."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(top, bottom)
