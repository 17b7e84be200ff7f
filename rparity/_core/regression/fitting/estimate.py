"""The result of fitting one model matrix, and how `lm` gets it."""

from typing import NamedTuple

import numpy as np

from rparity._core.errors import FitError
from rparity._core.regression.fitting.distributions import Response
from rparity._core.regression.fitting.least_squares import Solution, product, solve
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


def least_squares(x: Floats, response: Response, offset: Floats, tolerance: float) -> Estimate:
    """The estimate of a linear model."""
    y, weights, roots = response.y - offset, response.weights, np.sqrt(response.weights)
    with np.errstate(all="ignore"):
        solution = solve(x, y, roots, tolerance)
        residuals = y - product(x, solution.coefficients)
        if solution.residuals is not None:
            residuals[roots > 0] = solution.residuals / roots[roots > 0]
        deviance = long_sum(weights * residuals**2)
    if not np.isfinite(solution.coefficients).all():
        raise FitError("The values are too large for the arithmetic of the fit; rescale them.")
    means = y - residuals + offset
    solution = solution._replace(residuals=None)
    return Estimate(solution.coefficients, solution, means, means, residuals, weights, deviance)
