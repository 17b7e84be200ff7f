"""Newton's iteration for a Cox model, which stops where R's does."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rparity._core.errors import FitError, RQuirkWarning, warn
from rparity._core.values.arrays import Bools, Floats
from rparity.survival._algebra import Inverse
from rparity.survival._controls import CoxphControl
from rparity.survival._cox.likelihood import Value


class Point(NamedTuple):
    """Coefficients, with what Newton's method makes of the likelihood there."""

    beta: Floats
    loglik: float
    score: Floats
    variance: Floats
    kept: Bools
    is_finite: bool
    diagonal: Floats  # of the information

    @property
    def step(self) -> Floats:
        """Newton's."""
        return self.variance @ self.score


class Path(NamedTuple):
    """The ends of an iteration."""

    first: Point
    last: Point
    iterations: int
    converged: bool


class Newton:
    """R has three routines, which differ in detail: `kind` is "right", "counting" or "exact".

    Aliasing is judged on the columns divided by their `spreads`.
    """

    @np.errstate(over="ignore")
    def __init__(
        self, value: Callable[[Floats], Value], spreads: Floats, kind: str, control: CoxphControl
    ) -> None:
        self._value, self._kind, self._control = value, kind, control
        self._scales = np.outer(spreads, spreads)

    def _point(self, beta: Floats) -> Point:
        value = self._value(beta)
        inverse = Inverse(value.information / self._scales, self._control.toler_chol)
        variance = inverse.matrix / self._scales
        rest = inverse.kept, value.is_finite, value.information.diagonal()
        return Point(beta, value.loglik, value.score, variance, *rest)

    @np.errstate(all="ignore")
    def maximum(self, start: Floats) -> Path:
        """Iterate from `start`."""
        best = first = self._point(start)
        if not first.is_finite:
            raise FitError(
                "The likelihood overflows at the start: init or the offset is too extreme, or an "
                "input is too large to square. Rescale it."
            )
        most, step, failures = self._control.iter_max, first.step, 0
        for iteration in range(1, most + 1):
            trial = self._point(best.beta + step)
            is_sound = trial.is_finite and (
                self._kind != "counting" or trial.kept.sum() == first.kept.sum()
            )
            may_end = is_sound and (self._kind == "right" or not failures)
            if may_end and abs(1 - np.divide(best.loglik, trial.loglik)) <= self._control.eps:
                return Path(first, trial, iteration, True)
            if self._kind == "exact" and iteration == most > 1:
                break
            if is_sound and trial.loglik >= best.loglik:
                best, step, failures = trial, trial.step, 0
            else:
                failures += 1
                step = step / (2 if self._kind == "exact" else failures + 1)
        if self._kind != "counting" and most > 1:  # R then inverts the diagonal alone
            best = best._replace(
                variance=np.diag(np.where(best.diagonal > 0, 1 / best.diagonal, 0))
            )
        if (self._kind, most > 0) not in (("counting", True), ("exact", False)):
            best = best._replace(kept=np.ones_like(best.kept))  # R marks no column as aliased
        return Path(first, best, most + (self._kind == "right" and most > 0), False)

    def warn_of(self, path: Path) -> None:
        """Give R's warnings of an iteration that ran out, or of coefficients that run off."""
        control, last = self._control, path.last
        if control.iter_max <= 1:
            return
        if not path.converged:
            warn("Ran out of iterations and did not converge")
            if self._kind != "counting":
                warn(
                    "As in R, the standard errors of a fit that ran out of iterations ignore all "
                    "correlations, and are too small. Raise iter_max.",
                    RQuirkWarning,
                )
            return
        tolerance, step = control.toler_inf or math.sqrt(control.eps), np.abs(last.step)
        if self._kind == "counting":
            is_moving = step > tolerance * (1 + np.abs(last.beta))
        else:
            is_moving = (step > control.eps) & (step > tolerance * np.abs(last.beta))
        if is_moving.any():
            numbers = ",".join(map(str, np.flatnonzero(is_moving) + 1))
            what = "coefficient" if self._kind == "right" else "beta"
            warn(f"Loglik converged before variable  {numbers} ; {what} may be infinite. ")
