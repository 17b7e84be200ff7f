"""The result of fitting one model matrix, and how `lm` gets it."""

from typing import NamedTuple

import numpy as np

from rparity._core.errors import FitError
from rparity._core.regression.fitting.blocks import over_rows
from rparity._core.regression.fitting.distributions import Response
from rparity._core.regression.fitting.least_squares import packed_if_large, product, solve
from rparity._core.regression.fitting.packed import Matrix
from rparity._core.regression.fitting.solution import Solution
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats


class Estimate(NamedTuple):
    """Coefficients, and what they give for each row."""

    coefficients: Floats  # 0 for an aliased column
    solution: Solution  # of the last least-squares problem
    predictor: Floats
    means: Floats
    residuals: Floats  # working residuals
    weights: Floats  # those of the last least-squares problem
    deviance: float
    path: tuple[float, ...] = ()  # the deviance at the start and after each iteration
    converged: bool = True
    at_boundary: bool = False

    @property
    def rank(self) -> int:
        """The number of columns that are not aliased."""
        return len(self.solution.kept)


def least_squares(x: Matrix, response: Response, offset: Floats, tolerance: float) -> Estimate:
    """The estimate of a linear model."""
    x, weights = packed_if_large(x), response.weights
    y = response.y - offset if offset.any() else response.y
    roots = weights if weights.min() == weights.max() == 1 else np.sqrt(weights)
    residuals, means = np.empty(len(y)), np.empty(len(y))

    def fill(rows: slice) -> float:
        residuals[rows] = left_over = y[rows] - product(x, solution.coefficients, rows)
        means[rows] = y[rows] - left_over + offset[rows]
        return float((weights[rows] * left_over) @ left_over)

    with np.errstate(all="ignore"):
        solution = solve(x, y, roots, tolerance)
        if solution.residuals is None:
            deviance = float(sum(over_rows(fill, x.shape)))
        else:
            if not roots.all():
                residuals = y - product(x, solution.coefficients)
            residuals[roots > 0] = solution.residuals / roots[roots > 0]
            deviance, means = long_sum(weights * residuals**2), y - residuals + offset
    if not np.isfinite(solution.coefficients).all():
        raise FitError("The values are too large for the arithmetic of the fit; rescale them.")
    solution = solution._replace(residuals=None)
    return Estimate(solution.coefficients, solution, means, means, residuals, weights, deviance)
