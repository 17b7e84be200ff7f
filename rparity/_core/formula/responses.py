"""The functions that make a response of several columns: `cbind` and `Surv`."""

from collections.abc import Callable

import numpy as np

from rparity._core.errors import DataError, FormulaError, warn
from rparity._core.formula.operators import numbers_of, recycled
from rparity._core.formula.scalars import one_text
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector

# Each gets its arguments as they were written, and their values.
SURVIVAL_SPECIALS: dict[str, Callable[..., Vector]] = {}


def cbind(named_vectors: list[tuple[str, Vector]]) -> Vector:
    """The vectors side by side; a factor gives its codes."""
    if not named_vectors or any(vector.kind == "character" for _, vector in named_vectors):
        raise FormulaError("it needs numbers")
    blocks = recycled(*(_columns(vector) for _, vector in named_vectors), same_width=False)
    names = [
        column
        for name, vector in named_vectors
        for column in (
            vector.columns or [""] * vector.values.shape[1] if vector.is_matrix else [name]
        )
    ]
    return Vector("matrix", np.hstack(blocks), columns=tuple(names) if any(names) else ())


def _columns(vector: Vector) -> Floats:
    return vector.values if vector.is_matrix else vector.numbers()[:, None]


def survival(
    refuse_other_codes: bool,
    /,
    time: Vector,
    time2: Vector | None = None,
    event: Vector | None = None,
    type: Vector | None = None,
) -> Vector:
    """Right-censored times. R makes an event code that is none NA, unless it is to be refused."""
    is_interval = time2 is not None and event is not None
    if is_interval or (type is not None and one_text("type", type) != "right"):
        raise FormulaError("only right-censored times, Surv(time, event), are supported")
    event = time2 if event is None else event
    if time.is_matrix or (event is not None and (event.is_coded or event.is_matrix)):
        raise FormulaError("it needs times, and events that are logical, 0/1 or 1/2")
    if event is not None and len(event) != len(time):
        raise FormulaError("time and event have different lengths")
    status = np.ones(len(time)) if event is None else _status(event.values, refuse_other_codes)
    return Vector("surv", np.column_stack([numbers_of(time), status]), columns=("time", "status"))


def _status(codes: Floats, refuse_other_codes: bool) -> Floats:
    status = codes - 1 if np.nanmax(codes, initial=0) == 2 else codes
    invalid = (status != 0) & (status != 1) & ~np.isnan(status)
    if invalid.any():
        found = ", ".join(f"{code:g}" for code in np.unique(codes[~np.isnan(codes)])[:8])
        problem = f"the event must be logical, 0/1 or 1/2, but its codes are {found}"
        if refuse_other_codes:
            raise DataError(f"{problem}. Say which one is the event, as in status == 2")
        warn(f"Invalid status value, converted to NA: {problem}.")
    return np.where(invalid, np.nan, status)
