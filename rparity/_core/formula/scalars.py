"""The single-valued options of functions in formulas."""

import math

from rparity._core.errors import FormulaError
from rparity._core.values.vector import Vector


def one_number(name: str, value: Vector | None, default: float = math.nan) -> float:
    """The option as a finite number."""
    if value is None:
        return default
    if value.is_coded or value.values.size != 1 or not math.isfinite(value.values.item()):
        raise FormulaError(f"{name} must be one finite number")
    return float(value.values.item())


def is_true(name: str, value: Vector | None, *, default: bool = False) -> bool:
    """The option as TRUE or FALSE."""
    return bool(one_number(name, value, default))


def one_text(name: str, value: Vector) -> str:
    """The option as a string."""
    if value.kind != "character" or len(value) != 1 or value.missing().any():
        raise FormulaError(f"{name} must be one string")
    return value.levels[value.values[0]]
