"""Nash's variable-metric method, which is R's `optim(method = "BFGS")` and nnet's optimiser.

See Nash (1990), *Compact Numerical Methods for Computers*, 2nd edition, algorithm 21. R reports
where the method stops, short of the optimum, so each rule here shows in the printed digits.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from rparity._core.errors import FitError
from rparity._core.values.arrays import Floats

_SHRINKING = 0.2
_LEAST_SHARE_OF_GAIN = 1e-4
_YARDSTICK = 10.0  # a move is invisible if it vanishes when added to this
_ITERATIONS_PER_REPORT = 10


class Objective(Protocol):
    """What is minimised."""

    def value(self, point: Floats, ceiling: float) -> float:
        """The value at `point`. Where it is above `ceiling`, infinity will do."""

    def gradient(self, point: Floats) -> Floats:
        """The gradient at `point`, whose value was the last to be asked for."""


class Limits(NamedTuple):
    """When to stop, and whether to print the way there."""

    maxit: int = 100
    reltol: float = 2.0**-26
    abstol: float = -math.inf
    trace: bool = False


class Minimum(NamedTuple):
    """Where the method stopped."""

    point: Floats
    value: float
    converged: bool
    values: int  # how many were computed
    gradients: int


class _Search:
    """The state of one run."""

    def __init__(self, objective: Objective, start: Floats, limits: Limits) -> None:
        self.objective, self.limits = objective, limits
        self.point = np.array(start, dtype=float)
        self.value = self.last_tried = objective.value(self.point, math.inf)
        if not math.isfinite(self.value):
            raise FitError("initial value in 'vmmin' is not finite: pass other values as start=.")
        self.gradient = objective.gradient(self.point)
        self.values = self.iterations = 1
        self._is_lower = np.tri(len(self.point), dtype=bool)
        self.reset()

    def reset(self) -> None:
        self.inverse_hessian, self.successes = np.eye(len(self.point)), 0

    def attempt(self) -> bool:
        """Try one step. Returns False if even a fresh start gained nothing."""
        direction = -_dot(self.inverse_hessian, self.gradient)
        slope = float(_dot(direction, self.gradient))
        step = self._backtracked(direction, slope) if slope < 0 else None
        if slope < 0 and not self._gains_enough():
            self.value, step = self.last_tried, None
        if step is None:
            was_fresh = not self.successes
            self.reset()
            return not was_fresh
        self.value, previous = self.last_tried, self.gradient
        self.gradient = self.objective.gradient(self.point)
        self.iterations += 1
        self.successes += 1
        self._update(step, self.gradient - previous)
        return True

    def _backtracked(self, direction: Floats, slope: float) -> Floats | None:
        """Move by the first of ever shorter steps that gains enough, or by an invisible one."""
        origin, length = self.point, 1.0
        while True:
            self.point = origin + length * direction
            if np.array_equal(_YARDSTICK + origin, _YARDSTICK + self.point) or not length:
                return None
            ceiling = self.value + slope * length * _LEAST_SHARE_OF_GAIN
            self.last_tried = self.objective.value(self.point, ceiling)
            self.values += 1
            if math.isfinite(self.last_tried) and self.last_tried <= ceiling:
                return length * direction
            length *= _SHRINKING

    def _gains_enough(self) -> bool:
        reltol, gain = self.limits.reltol, abs(self.last_tried - self.value)
        return self.last_tried > self.limits.abstol and gain > reltol * (abs(self.value) + reltol)

    def _update(self, step: Floats, change: Floats) -> None:
        """Broyden, Fletcher, Goldfarb and Shanno's."""
        curvature = _dot(step, change)
        if not curvature > 0 or self.successes > 2 * len(step):
            self.reset()
            return
        turned = _dot(self.inverse_hessian, change)
        stretched = (1 + _dot(turned, change) / curvature) * step
        across = turned[:, None] * step
        gain = (stretched[:, None] * step - across - across.T) / curvature
        # R keeps the lower triangle, whose last bits are not those of the upper.
        self.inverse_hessian += np.where(self._is_lower, gain, gain.T)


def _dot(rows: Floats, vector: Floats) -> Floats:
    """Summed from left to right, as in R: a flat likelihood magnifies the last bit."""
    return np.add.accumulate(rows * vector, axis=-1)[..., -1]


@np.errstate(all="ignore")
def minimise(
    objective: Objective,
    start: Floats,
    limits: Limits,
    after_attempt: Callable[[], None] = lambda: None,
) -> Minimum:
    """Go downhill from `start`."""
    search = _Search(objective, start, limits)
    if not limits.maxit:
        return Minimum(search.point, search.value, True, 1, 1)
    report = print if limits.trace else lambda line: None
    report(f"initial  value {search.value:f} ")
    goes_on = True
    while goes_on:
        goes_on = search.attempt() and search.iterations < limits.maxit
        if not search.iterations % _ITERATIONS_PER_REPORT:
            report(f"iter{search.iterations:4d} value {search.last_tried:f}")
        after_attempt()
    converged = search.iterations < limits.maxit
    report(f"final  value {search.value:f} ")
    report("converged" if converged else f"stopped after {search.iterations} iterations")
    return Minimum(search.point, search.value, converged, search.values, search.iterations)


def pseudo_inverse(information: Floats) -> Floats:
    """MASS's `ginv`, in which a singular value that is small beside the largest counts as 0."""
    if not np.isfinite(information).all():
        raise FitError("The information matrix is not finite, so there are no standard errors.")
    return np.asarray(np.linalg.pinv(information, 2.0**-26), float)
