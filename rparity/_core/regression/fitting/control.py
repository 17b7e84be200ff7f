"""The controls of glm's iteration."""

import sys
from dataclasses import dataclass, field
from typing import Any, ClassVar

from rparity._core.arguments import flag, number, strict, truncated
from rparity._core.errors import ArgumentError
from rparity._core.model.control import Control

_DESCENT_STEPS = 10_000


@dataclass(frozen=True)
class GlmControl(Control):
    """The result of `glm_control`."""

    engine: ClassVar[str] = "glm"
    _r_function: ClassVar[str] = "glm.control"

    epsilon: float = 1e-8
    maxit: int = 25
    trace: bool = False
    learning_rate: float | None = None
    _descent_steps: int = field(default=_DESCENT_STEPS, repr=False)

    @property
    def _alias_tolerance(self) -> float:
        return min(1e-7, self.epsilon / 1000)

    def _given(self) -> dict[str, Any]:
        has_limit = self.maxit != GlmControl.maxit or self._descent_steps != _DESCENT_STEPS
        return super()._given() | {"maxit": self.maxit if has_limit else None}

    def _r_arguments(self) -> dict[str, Any]:
        given = super()._r_arguments()
        return {name: value for name, value in given.items() if name != "learning_rate"}


@strict
def glm_control(
    *,
    epsilon: float = 1e-8,
    maxit: int | None = None,
    trace: bool = False,
    learning_rate: float | None = None,
) -> GlmControl:
    """R's `glm.control`, and the controls of `method="gradient"`.

    Args:
        epsilon: the relative change of the deviance below which the iteration has converged.
            For gradient descent, the relative distance of the coefficients from the optimum.
        maxit: the most iterations: 25 by default, and 10,000 for gradient descent.
        trace: print the deviance after each iteration.
        learning_rate: the length of gradient descent's steps, as a multiple of the mean cost's
            gradient on standardised columns. By default it is chosen afresh for each step.
    """
    limit = None if maxit is None else truncated("maxit", maxit, 1)
    return GlmControl(
        epsilon=_positive("epsilon", epsilon),
        maxit=limit or GlmControl.maxit,
        trace=flag("trace", trace),
        learning_rate=None if learning_rate is None else _positive("learning_rate", learning_rate),
        _descent_steps=limit or _DESCENT_STEPS,
    )


def _positive(name: str, value: float) -> float:
    if not 0 < number(name, value) <= sys.float_info.max:
        raise ArgumentError(f"{name} must be a finite number above 0, not {value}.")
    return float(value)
