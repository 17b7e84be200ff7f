"""Fisher scoring, or iteratively reweighted least squares, along R's own path.

R stops early and reports the state that it stopped in, so the start, the stopping rule and the
weights from before the last step all show in the printed digits.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from rparity._core.errors import FitError, warn
from rparity._core.regression.fitting.blocks import over_rows
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.distributions import Response
from rparity._core.regression.fitting.estimate import Estimate
from rparity._core.regression.fitting.families import GAUSSIAN, Family
from rparity._core.regression.fitting.least_squares import packed_if_large, product, solve
from rparity._core.regression.fitting.links import EPSILON
from rparity._core.regression.fitting.packed import Matrix, PackedMatrix
from rparity._core.regression.fitting.solution import Solution
from rparity._core.runtime.job import Job
from rparity._core.values.arithmetic import any_last_bit, long_sum
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_number

Result = TypeVar("Result")


class Point(NamedTuple):
    """A candidate for the estimate. The first may have a predictor but no coefficients."""

    coefficients: Floats | None
    predictor: Floats
    means: Floats
    deviance: float
    is_allowed: bool
    is_settled: bool  # whether the predictor is that of the coefficients


@dataclass(eq=False)
class Likelihood:
    """The deviance of one model matrix, as a function of the coefficients."""

    x: Matrix
    response: Response
    offset: Floats
    family: Family

    def __post_init__(self) -> None:
        self.x = packed_if_large(self.x)

    def at(self, coefficients: Floats) -> Point:
        """The point with these coefficients."""
        return self._point(
            coefficients, lambda rows: product(self.x, coefficients, rows) + self.offset[rows]
        )

    def at_predictor(self, predictor: Floats) -> Point:
        """A point to start from."""
        return self._point(None, predictor.__getitem__)

    def near_response(self) -> Point:
        """The family's own point to start from."""
        link, distribution = self.family._link, self.family._distribution
        return self._point(
            None, lambda rows: link.function(distribution.first_means(self.response.take(rows)))
        )

    def over_rows(self, task: Callable[[slice], Result], is_start: bool = False) -> list[Result]:
        """Run `task` on all rows at once, or on shares of them if they are many.

        The start keeps R's last bits even so, as the columns may prove ill conditioned.
        """
        if isinstance(self.x, PackedMatrix):
            with any_last_bit(not is_start):
                return over_rows(task, self.x.shape)
        with np.errstate(all="ignore"):
            return [task(slice(None))]

    def total(self, values: Floats) -> float:
        """Their sum: R's own, unless the rows are many."""
        return float(values.sum()) if isinstance(self.x, PackedMatrix) else long_sum(values)

    def _point(self, coefficients: Floats | None, predict: Callable[[slice], Floats]) -> Point:
        link, distribution = self.family._link, self.family._distribution
        y, weights, _ = self.response
        predictor, means = np.empty(len(y)), np.empty(len(y))

        def fill(rows: slice) -> tuple[float, bool]:
            predictor[rows] = eta = predict(rows)
            means[rows] = mu = link.inverse(eta)
            deviance = self.total(distribution.deviances(y[rows], mu, weights[rows]))
            return deviance, link.allows(eta) and distribution.allows(mu)

        deviances, allowed = zip(*self.over_rows(fill, coefficients is None), strict=True)
        deviance, is_settled = float(sum(deviances)), coefficients is not None
        return Point(coefficients, predictor, means, deviance, all(allowed), is_settled)

    def newton_step(self, point: Point, tolerance: float) -> tuple[Solution, Floats]:
        """The solution of the least-squares problem at `point`, and the roots of its weights."""
        # Solving for the change alone keeps the last digits that the normal equations would lose.
        by_change = isinstance(self.x, PackedMatrix) and point.is_settled
        working, roots = self._linearised(point, by_change)
        solution = solve(self.x, working, roots, tolerance, refines=False)
        if isinstance(self.x, PackedMatrix) and solution.residuals is not None:
            self.x = self.x.dense()  # it is ill conditioned, so R's arithmetic holds from here on
            return self.newton_step(point, tolerance) if by_change else (solution, roots)
        if by_change:
            assert point.coefficients is not None
            effects = solution.effects + solution.upper @ point.coefficients
            coefficients = solution.coefficients + solution.equivalent(point.coefficients)
            solution = solution._replace(coefficients=coefficients, effects=effects)
        return solution, roots

    def _linearised(self, point: Point, by_change: bool) -> tuple[Floats, Floats]:
        link, distribution = self.family._link, self.family._distribution
        y, weights, _ = self.response
        working, roots = np.empty(len(y)), np.empty(len(y))

        def fill(rows: slice) -> bool:
            eta, mu, prior = point.predictor[rows], point.means[rows], weights[rows]
            slope = link.slope(eta)
            change = (y[rows] - mu) / slope
            response = change if by_change else (eta - self.offset[rows]) + change
            root = np.sqrt(prior * slope**2 / distribution.variance(mu))
            if not (prior.all() and slope.all()):
                unused = (prior == 0) | (slope == 0)
                response[unused] = root[unused] = 0
            working[rows], roots[rows] = response, root
            return bool(np.isfinite(response * root).all())

        is_usable = all(self.over_rows(fill, not point.is_settled)) and roots.any()
        if self.x.size and not is_usable:
            raise FitError(
                f"The fit reached means that the {self.family.family} family cannot weight. "
                "Pass other starting values as start=, or choose another link."
            )
        return working, roots

    def estimate(
        self, point: Point, solution: Solution, roots: Floats, path: list[float]
    ) -> Estimate:
        """The report of a fit that ended at `point`."""
        assert point.coefficients is not None
        residuals, slope = np.empty(len(roots)), self.family._link.slope

        def fill(rows: slice) -> None:
            errors = self.response.y[rows] - point.means[rows]
            residuals[rows] = errors / slope(point.predictor[rows])

        self.over_rows(fill)
        return Estimate(
            coefficients=point.coefficients,
            solution=solution._replace(residuals=None),
            predictor=point.predictor,
            means=point.means,
            residuals=residuals,
            weights=roots**2,
            deviance=point.deviance,
            path=tuple(path),
        )


def first_point(
    likelihood: Likelihood, start: Floats | None = None, predictor: Floats | None = None
) -> Point:
    """Where the iteration begins: at `predictor`, at `start`, or near the response."""
    family = likelihood.family
    if not likelihood.x.shape[1]:
        point = likelihood.at(np.empty(0))
    elif predictor is not None:
        point = likelihood.at_predictor(predictor)._replace(coefficients=start)
    elif start is not None:
        point = likelihood.at(start)
    else:
        point = likelihood.near_response()
    if not point.is_allowed or not np.isfinite(point.predictor).all():
        raise FitError(
            f"cannot find valid starting values for the {family.link} link: please specify some "
            "as start=, a coefficient for each column of the model matrix."
        )
    return point


def fisher_scoring(likelihood: Likelihood, point: Point, control: GlmControl) -> Estimate:
    """R's `glm.fit`, from `point` on."""
    x, path, converged, was_halved = likelihood.x, [point.deviance], False, False
    with Job("glm", control.maxit) as job, np.errstate(all="ignore"):
        while len(path) <= control.maxit and not converged:
            solution, roots = likelihood.newton_step(point, control._alias_tolerance)
            if not x.shape[1]:
                return likelihood.estimate(point, solution, roots, path)._replace(at_boundary=True)
            proposed = likelihood.at(solution.coefficients)
            if control.trace:
                print_progress(proposed.deviance, len(path))
            point = _halved(likelihood, proposed, point.coefficients, control)
            was_halved |= point is not proposed
            converged = (
                abs(point.deviance - path[-1]) / (abs(point.deviance) + 0.1) < control.epsilon
            )
            path.append(point.deviance)
            job.advance()
    if not converged:
        warn("glm.fit: algorithm did not converge")
    if was_halved:
        warn("glm.fit: algorithm stopped at boundary value")
    warn_of_extremes(likelihood.family, point.means)
    estimate = likelihood.estimate(point, solution, roots, path)
    return estimate._replace(converged=converged, at_boundary=was_halved)


def _halved(
    likelihood: Likelihood, point: Point, previous: Floats | None, control: GlmControl
) -> Point:
    """Move halfway back to the `previous` coefficients until the point is a possible one."""
    faults: dict[str, Callable[[Point], bool]] = {
        " due to divergence": lambda point: not math.isfinite(point.deviance),
        ": out of bounds": lambda point: not point.is_allowed,
    }
    for cause, is_faulty in faults.items():
        if not is_faulty(point):
            continue
        if previous is None:
            raise FitError(
                "no valid set of coefficients has been found: please supply starting values "
                "as start=, a coefficient for each column of the model matrix."
            )
        warn(f"step size truncated{cause}")
        for _ in range(control.maxit):
            assert point.coefficients is not None
            point = likelihood.at((point.coefficients + previous) / 2)
            if not is_faulty(point):
                break
        else:
            raise FitError("cannot correct step size: pass other starting values, or raise maxit.")
        if control.trace:
            print(f"Step halved: new deviance = {format_number(point.deviance)}")
    return point


def print_progress(deviance: float, iteration: int) -> None:
    """One line of `trace=True`."""
    print(f"Deviance = {format_number(deviance, missing='NaN')} Iterations - {iteration}")


def warn_of_extremes(family: Family, means: Floats) -> None:
    """R's warnings of separation."""
    margin = 10 * EPSILON
    if family.family == "binomial" and (means.min() < margin or means.max() > 1 - margin):
        warn("glm.fit: fitted probabilities numerically 0 or 1 occurred")
    if family.family == "poisson" and means.min() < margin:
        warn("glm.fit: fitted rates numerically 0 occurred")


def rao_score(
    smaller: Estimate, larger_x: Floats, centred: bool, offset: Floats | float = 0
) -> float:
    """Rao's statistic: how much of the smaller model's residuals the larger one's columns fit."""
    weights = smaller.weights
    residuals = np.where(weights > 0, smaller.residuals, 0)
    centre = long_sum(weights * residuals) / long_sum(weights) if centred else 0
    shift = np.broadcast_to(offset, len(weights))
    likelihood = Likelihood(larger_x, Response(residuals, weights), shift, GAUSSIAN)
    left = fisher_scoring(likelihood, first_point(likelihood), GlmControl()).deviance
    total = long_sum(weights * (residuals - centre) ** 2)
    return total - left if abs(total - left) > 2 * EPSILON * total else 0.0
