"""The controls of the models' iterations."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

from rparity._core.arguments import flag, number, truncated
from rparity._core.errors import ArgumentError, warn
from rparity._core.model.control import Control, control_function, setting


def _positive(name: str, value: Any) -> float:
    """The check of a tolerance."""
    if not 0 < number(name, value) < math.inf:
        raise ArgumentError(f"{name} must be above 0 and finite, not {value}.")
    return float(value)


@dataclass(frozen=True)
class _DottedControl(Control):
    def _r_arguments(self) -> dict[str, Any]:
        return {name.replace("_", "."): v for name, v in super()._r_arguments().items()}


@dataclass(frozen=True, kw_only=True)
class CoxphControl(_DottedControl):
    """The controls of `coxph` and `clogit`.

    Args:
        eps: The relative change of the log-likelihood at which the iteration ends.
        toler_chol: The relative size of a pivot below which a column counts as aliased.
        iter_max: The most iterations. With 0, the model is evaluated at `init`.
        toler_inf: The relative size of a next step that warns of an infinite coefficient; by
            default the root of `eps`.
        timefix: Merge times that differ only by rounding.

    Returns:
        The checked controls.

    Examples:
        >>> from rparity.survival import coxph_control
        >>> coxph_control(iter_max=50).iter_max
        50
    """

    engine: ClassVar[str] = "coxph"
    _r_function: ClassVar[str] = "coxph.control"

    eps: float = setting(1e-9, _positive)
    toler_chol: float = setting(2.0**-39, _positive)
    iter_max: int = setting(20, truncated, 0)
    toler_inf: float | None = setting(None, _positive)
    timefix: bool = setting(True, flag)

    def _made(self) -> "CoxphControl":
        if self.eps <= self.toler_chol:
            warn("For numerical accuracy, tolerance should be < eps")
        return self


coxph_control = control_function(CoxphControl, "coxph_control")


@dataclass(frozen=True, kw_only=True)
class SurvregControl(_DottedControl):
    """The controls of `survreg`.

    Args:
        maxiter: The most iterations.
        rel_tolerance: The change of the log-likelihood, relative or absolute, at which they end.
        toler_chol: The size of a pivot below which a column counts as aliased.
        iter_max: Another name for `maxiter`.

    Returns:
        The checked controls.

    Examples:
        >>> from rparity.survival import survreg_control
        >>> survreg_control(maxiter=100).maxiter
        100
    """

    engine: ClassVar[str] = "survreg"
    _r_function: ClassVar[str] = "survreg.control"

    maxiter: int = setting(30, truncated, 0)
    rel_tolerance: float = setting(1e-9, _positive)
    toler_chol: float = setting(1e-10, _positive)
    iter_max: int | None = setting(None, truncated, 0)


survreg_control = control_function(SurvregControl, "survreg_control")
