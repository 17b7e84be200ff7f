"""Gradient descent on the cost, as a slower and plainer way to the estimate of a glm."""

import math

import numpy as np

from rparity._core.errors import warn
from rparity._core.regression.fitting.blocks import one_blas_thread
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.estimate import Estimate
from rparity._core.regression.fitting.least_squares import column_products, product, solve
from rparity._core.regression.fitting.scoring import (
    Likelihood,
    Point,
    first_point,
    print_progress,
    warn_of_extremes,
)
from rparity._core.regression.fitting.solution import Solution
from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Floats

_STEPS_BETWEEN_CHECKS = 5
_MOST_HALVINGS = 200
_ROUNDING = 1e-13
_RUNAWAY_STEP = 0.1  # on the scale of the link


class _Descent:
    """Steps on columns that are standardised and uncorrelated, so that one rate suits them all."""

    def __init__(self, likelihood: Likelihood, control: GlmControl) -> None:
        self.likelihood, self.control = likelihood, control
        y, weights, _ = likelihood.response
        self.shares = weights / weights.sum()
        # The columns' fit to a constant mean also tells which of them are aliased.
        level = likelihood.family.linkfun(self.shares @ y)
        constant = np.nan_to_num(level, nan=0, posinf=0, neginf=0) - likelihood.offset
        self.basis = solve(likelihood.x, constant, np.sqrt(self.shares), control._alias_tolerance)
        self.to_coefficients = np.zeros((likelihood.x.shape[1], len(self.basis.kept)))
        self.to_coefficients[self.basis.kept] = self.basis.inverse_triangle()

    def first(self, start: Floats | None) -> Point:
        """`start`; or zeros, which give even odds; or else a constant mean."""
        coefficients = self.basis.coefficients
        if start is not None:
            coefficients = self.to_coefficients @ (self.basis.upper @ start)
        elif self.likelihood.family._parent == "binomial":
            at_zero = self.likelihood.at(np.zeros_like(coefficients))
            if at_zero.is_allowed:
                return at_zero
        return first_point(self.likelihood, coefficients)

    def gradient(self, point: Point) -> Floats:
        """Of the mean cost."""
        family, y = self.likelihood.family, self.likelihood.response.y
        pull = family._link.slope(point.predictor) / family._distribution.variance(point.means)
        by_column = column_products(self.likelihood.x, self.shares * (point.means - y) * pull)
        return by_column @ self.to_coefficients

    def step(self, point: Point, gradient: Floats, rate: float) -> Point:
        """The point that lies `rate` gradients downhill."""
        assert point.coefficients is not None
        return self.likelihood.at(point.coefficients - rate * (self.to_coefficients @ gradient))

    def downhill(self, point: Point, gradient: Floats, rate: float) -> tuple[Point, float]:
        """A step that does not raise the cost, and the rate, halved as often as that took."""
        for _ in range(_MOST_HALVINGS):
            moved = self.step(point, gradient, rate)
            if moved.is_allowed and not _has_risen(point.deviance, moved.deviance):
                return moved, rate
            rate /= 2
        return point, 0.0

    def curvature(self, point: Point) -> tuple[Solution, Floats]:
        """Newton's step from `point`, which is never taken: it tells how far the optimum is."""
        return self.likelihood.newton_step(point, self.control._alias_tolerance)

    def has_arrived(self, point: Point) -> bool:
        """Whether every coefficient is within epsilon of the optimum."""
        assert point.coefficients is not None
        optimum = self.curvature(point)[0].coefficients
        step = optimum - point.coefficients
        if not (np.abs(step) <= self.control.epsilon * (np.abs(optimum) + 0.1) / 10).all():
            return False
        # Separated classes have no optimum, yet a step is small beside runaway coefficients.
        is_binomial = self.likelihood.family._parent == "binomial"
        return not is_binomial or np.abs(product(self.likelihood.x, step)).max() < _RUNAWAY_STEP


def _has_risen(before: float, after: float) -> bool:
    return not after <= before + _ROUNDING * abs(before)


@one_blas_thread
def gradient_descent(likelihood: Likelihood, start: Floats | None, control: GlmControl) -> Estimate:
    """Walk downhill until the optimum or the limit is reached, or the cost runs away."""
    with Job("gradient descent", control._descent_steps) as job, np.errstate(all="ignore"):
        descent = _Descent(likelihood, control)
        point = descent.first(start)
        path, gradient, rate = (
            [point.deviance],
            descent.gradient(point),
            control.learning_rate or 1.0,
        )
        converged = ran_away = False
        while len(path) <= control._descent_steps and rate and not (converged or ran_away):
            if control.learning_rate is None:
                moved, rate = descent.downhill(point, gradient, rate)
            else:
                moved = descent.step(point, gradient, rate)
                ran_away = not moved.is_allowed or _has_risen(path[0], moved.deviance)
                if not (moved.is_allowed and math.isfinite(moved.deviance)):
                    break
            point, previous, gradient = moved, gradient, descent.gradient(moved)
            if control.learning_rate is None:
                rate = _next_rate(rate, previous, gradient)
            path.append(point.deviance)
            if control.trace:
                print_progress(point.deviance, len(path) - 1)
            converged = len(path) % _STEPS_BETWEEN_CHECKS == 1 and descent.has_arrived(point)
            job.advance()
        converged = not ran_away and descent.has_arrived(point)
        solution, roots = descent.curvature(point)
    if not converged:
        warn(_failure(path, ran_away, control))
    warn_of_extremes(likelihood.family, point.means)
    return likelihood.estimate(point, solution, roots, path)._replace(converged=converged)


def _next_rate(rate: float, previous: Floats, gradient: Floats) -> float:
    """Barzilai and Borwein's: the rate that suits the curvature met in the last step."""
    change = previous - gradient
    bend = previous @ change
    return float(rate * bend / (change @ change) if bend > 0 else min(2 * rate, 1e100))


def _failure(path: list[float], ran_away: bool, control: GlmControl) -> str:
    steps = f"{len(path) - 1:,} step{'s' * (len(path) != 2)}"
    if ran_away or any(map(_has_risen, path[-10:], path[-10:][1:])):
        return (
            f"gradient descent diverged: the cost rose within {steps}. "
            "Lower learning_rate, or leave it out to have it chosen."
        )
    mend = "Raise maxit" + (" or learning_rate" if control.learning_rate else "")
    return (
        f"gradient descent did not converge: it stopped short of the optimum after {steps}. "
        f"{mend}; but if the inputs separate the classes, there is no optimum."
    )
