"""What least squares yield."""

import math
from typing import NamedTuple

import numpy as np
from scipy import linalg

from rparity._core.values.arrays import Floats, Ints

# Beyond this, any order of arithmetic but R's own gives other digits than R.
WORST_CONDITION = 1e5


class Solution(NamedTuple):
    """The fit of one response to the weighted columns."""

    coefficients: Floats  # 0 for an aliased column
    kept: Ints  # the columns that are not aliased
    upper: Floats  # R of the QR decomposition: a row for each kept column, and every column
    effects: Floats  # the response in the orthonormal basis of the kept columns
    residuals: Floats | None = None  # weighted, of the rows with weight, if they come for free

    @property
    def triangle(self) -> Floats:
        """The square part of `upper`, for the kept columns."""
        return self.upper[:, self.kept]

    def equivalent(self, coefficients: Floats) -> Floats:
        """Coefficients that give the same fitted values, and are 0 for the aliased columns."""
        moved, result = coefficients.copy(), np.zeros(len(coefficients))
        moved[self.kept] = 0
        result[self.kept] = coefficients[self.kept] + self.inverse_triangle() @ (self.upper @ moved)
        return result

    def inverse_triangle(self) -> Floats:
        """The matrix that makes the weighted, kept columns orthonormal."""
        return linalg.lapack.dtrtri(self.triangle)[0] if len(self.kept) else self.triangle


def condition(triangle: Floats) -> float:
    """An estimate of the condition number of the columns, each scaled to length 1."""
    if not triangle.size:
        return 1.0
    with np.errstate(all="ignore"):
        scaled = triangle / np.hypot.reduce(triangle, axis=0)
        inverse = linalg.lapack.dtrtri(scaled)[0]
        found = float(np.linalg.norm(inverse)) * math.sqrt(np.abs(scaled).sum(axis=1).max())
    return found if math.isfinite(found) else math.inf
