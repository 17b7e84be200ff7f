"""The controls and options of a Cox fit."""

import math
from dataclasses import dataclass, field
from typing import Any, ClassVar

from rparity._core.arguments import flag, number, truncated
from rparity._core.errors import ArgumentError, warn
from rparity._core.model.control import Control, control_function, setting
from rparity._core.values.vector import Vector

_EPS = 1e-9


def positive(name: str, value: Any) -> float:
    """The check of a tolerance."""
    if not 0 < number(name, value) < math.inf:
        raise ArgumentError(f"{name} must be above 0 and finite, not {value}.")
    return float(value)


@dataclass(frozen=True, kw_only=True)
class CoxphControl(Control):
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

    eps: float = setting(_EPS, positive)
    toler_chol: float = setting(2.0**-39, positive)
    iter_max: int = setting(20, truncated, 0)
    toler_inf: float | None = setting(None, positive)
    timefix: bool = setting(True, flag)

    def _made(self) -> "CoxphControl":
        if self.eps <= self.toler_chol:
            warn("For numerical accuracy, tolerance should be < eps")
        return self

    def _r_arguments(self) -> dict[str, Any]:
        return {name.replace("_", "."): v for name, v in super()._r_arguments().items()}


coxph_control = control_function(CoxphControl, "coxph_control")


@dataclass(frozen=True, eq=False)
class Options:
    """The checked arguments of `coxph` that are not in the request."""

    ties: str = "efron"
    robust: bool | None = None
    init: Vector | None = None
    singular_ok: bool = True
    nocenter: tuple[float, ...] = (-1.0, 0.0, 1.0)
    control: CoxphControl = field(default_factory=CoxphControl)
    model: bool = False  # whether R is to keep the model frame

    def in_r(self) -> dict[str, Any]:
        """Those that are not R's defaults, under R's names."""
        usual = Options()
        return {
            "init": self.init,
            "control": None if self.control == usual.control else self.control,
            "ties": None if self.ties == usual.ties else self.ties,
            "singular.ok": None if self.singular_ok else False,
            "robust": self.robust,
            "model": self.model or None,
            "nocenter": None if self.nocenter == usual.nocenter else self.nocenter or math.inf,
        }
