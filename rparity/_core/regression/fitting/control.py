"""The controls of glm's iteration."""

import sys
from dataclasses import dataclass, field
from typing import Any, ClassVar

from rparity._core.arguments import flag, number, truncated
from rparity._core.errors import ArgumentError
from rparity._core.model.control import Control, control_function, setting

_ITERATIONS = 25
_DESCENT_STEPS = 10_000


def _positive(name: str, value: float) -> float:
    if not 0 < number(name, value) <= sys.float_info.max:
        raise ArgumentError(f"{name} must be a finite number above 0, not {value}.")
    return float(value)


@dataclass(frozen=True, kw_only=True)
class GlmControl(Control):
    """R's `glm.control`, and the controls of `method="gradient"`.

    Args:
        epsilon: The relative change of the deviance below which the iteration has converged.
            For gradient descent, the relative distance of the coefficients from the optimum.
        maxit: The most iterations: 25 by default, and 10,000 for gradient descent.
        trace: Print the deviance after each iteration.
        learning_rate: The length of gradient descent's steps, as a multiple of the mean cost's
            gradient on standardised columns. By default it is chosen afresh for each step.

    Returns:
        The controls, for `glm(control=...)`.

    Examples:
        >>> from rparity.stats import glm_control
        >>> glm_control(epsilon=1e-10).maxit
        25
    """

    engine: ClassVar[str] = "glm"
    _r_function: ClassVar[str] = "glm.control"

    epsilon: float = setting(1e-8, _positive)
    maxit: int = setting(None, truncated, 1)  # type: ignore[assignment]
    trace: bool = setting(False, flag)
    learning_rate: float | None = setting(None, _positive)
    _descent_steps: int = field(default=0, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        steps = self._descent_steps or self.maxit or _DESCENT_STEPS
        self._settle(maxit=self.maxit or _ITERATIONS, _descent_steps=steps)

    @property
    def _alias_tolerance(self) -> float:
        return min(1e-7, self.epsilon / 1000)

    def _given(self) -> dict[str, Any]:
        has_limit = (self.maxit, self._descent_steps) != (_ITERATIONS, _DESCENT_STEPS)
        return super()._given() | {"maxit": self.maxit if has_limit else None}

    def _r_arguments(self) -> dict[str, Any]:
        given = super()._r_arguments()
        return {name: value for name, value in given.items() if name != "learning_rate"}


glm_control = control_function(GlmControl, "glm_control")
