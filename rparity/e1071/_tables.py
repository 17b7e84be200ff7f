"""The distribution of each input within each class, and Bayes' rule on them.

Numbers are taken as normal, as in John and Langley (1995), Proceedings of UAI 11, 338-345.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from rparity._core.errors import DataError, RQuirkWarning, listing, warn
from rparity._core.metrics.confusion import ratio
from rparity._core.random.strata import rows_by_level
from rparity._core.values.arithmetic import exp, log, mean, variance
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector

_DENSITY_AT_THE_MEAN = 1 / math.sqrt(2 * math.pi)


@dataclass(frozen=True, eq=False)
class Conditional:
    """One input: for each class, the shares of its `levels`, or its mean and deviation."""

    name: str
    levels: tuple[str, ...] | None
    cells: Floats

    @classmethod
    def of(cls, name: str, values: Vector, classes: Vector, laplace: float) -> Self:
        """Estimate it from the rows in which it is present."""
        if values.is_matrix:
            raise DataError(f"{name} has several columns, but an input must have one.")
        if values.kind in ("integer", "double"):
            groups = [values.values[rows] for rows in rows_by_level(classes)]
            present = [group[~np.isnan(group)] for group in groups]
            with np.errstate(invalid="ignore"):
                return cls(
                    name, None, np.array([[mean(x), math.sqrt(variance(x))] for x in present])
                )
        factor = values.as_factor()
        factor = factor.with_levels(("FALSE", "TRUE")) if values.kind == "logical" else factor
        counts = np.zeros((len(classes.levels) + 1, len(factor.levels) + 1))
        np.add.at(counts, (classes.values, factor.values), 1)
        counts = counts[:-1, :-1]  # missing values have the code -1
        is_text = values.kind == "character"
        if is_text and laplace:
            warn(
                f"As in R, laplace is added to the counts of the text column {name} but not to "
                "their total, so its shares sum to more than 1. Make it a factor.",
                RQuirkWarning,
            )
        totals = counts.sum(axis=1, keepdims=True) + laplace * len(factor.levels) * (not is_text)
        return cls(name, factor.levels, ratio(counts + laplace, totals))

    def log_likelihoods(self, values: Vector, threshold: float, eps: float) -> Floats:
        """A row for each class and a column for each value; 0 for one that is missing or new."""
        if self.levels is not None:
            logs = log(np.where(self.cells <= eps, threshold, self.cells))
            labelled = values.as_factor()
            codes = labelled.with_levels(self.levels).values
            if unseen := labelled.take(codes < 0).without_unused_levels().levels:
                warn(
                    f"As in R, the new level {listing(unseen)} of {self.name} counts as missing.",
                    RQuirkWarning,
                )
            return np.column_stack([logs, np.zeros(len(logs))])[:, codes]
        if values.is_coded and not values.missing().all():
            raise DataError(f"{self.name} was numeric in the fit, but is {values.kind} in newdata.")
        centres, spreads = self.cells.T[:, :, None]
        spreads = np.where(spreads <= eps, threshold, spreads)
        with np.errstate(all="ignore"):
            standard = (values.numbers() - centres) / spreads
            densities = _DENSITY_AT_THE_MEAN / spreads * exp(-0.5 * standard**2)
            logs = log(np.where(densities <= eps, threshold, densities))
        logs[:, values.missing()] = 0
        return logs


def posteriors(scores: Floats) -> Floats:
    """Probabilities from their logarithms less a constant; both have a row for each class."""
    with np.errstate(invalid="ignore"):
        weights = exp(scores - scores.max(axis=0))
        return weights / weights.sum(axis=0)
