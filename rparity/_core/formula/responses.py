"""Responses of several columns, `cbind` and `Surv`, and the special terms of survival models."""

from collections.abc import Callable, Sequence

import numpy as np

from rparity._core.arguments import choice
from rparity._core.errors import DataError, FormulaError, warn
from rparity._core.formula.deparse import variable_name
from rparity._core.formula.operators import is_true, numbers_of, one_number, one_text, recycled
from rparity._core.formula.syntax import Expression
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.layout import pad_together
from rparity._core.values.vector import Vector

# The columns of a `Surv`, which tell its kind.
RIGHT_CENSORED = ("time", "status")
START_STOP = ("start", "stop", "status")
INTERVALS = ("time1", "time2", "status")  # status: 0 after time1, 1 at it, 2 before it, 3 between

SURV_TYPES = ("right", "left", "interval", "counting", "interval2")
STRATA_OPTIONS = ("na.group", "shortlabel", "sep")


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
    origin: Vector | None = None,
) -> Vector:
    """R's `Surv`. R makes an event code that is none NA, unless it is to be refused.

    Left-censored times are held as intervals, so that nothing takes them for right-censored ones.
    """
    given = [part for part in (time, time2, event) if part is not None]
    kind = _surv_type(type, len(given))
    if any(part.is_coded or part.is_matrix for part in given):
        raise FormulaError(
            "it needs times that are numbers, and events that are logical, 0/1 or 1/2. "
            'For a factor or text, say which value is the event, as in status == "dead"'
        )
    if any(len(part) != len(time) for part in given):
        raise FormulaError("time and event have different lengths")
    shift = one_number("origin", origin, 0)
    first, last = numbers_of(time) - shift, given[-1].values
    if kind == "interval2":
        return _surv(INTERVALS, *_bounded(first, last - shift))
    if kind == "interval":
        return _surv(INTERVALS, *_intervals(first, given[1].values - shift, last))
    status = np.ones(len(time)) if len(given) == 1 else _status(last, refuse_other_codes)
    if kind == "left":
        return _surv(INTERVALS, first, np.ones(len(time)), 2 - status)
    if kind == "right":
        return _surv(RIGHT_CENSORED, first, status)
    stop = numbers_of(given[1]) - shift
    if (backwards := first >= stop).any():
        warn("Stop time must be > start time, NA created")
    return _surv(START_STOP, np.where(backwards, np.nan, first), stop, status)


def _surv_type(type: Vector | None, arguments: int) -> str:
    if type is None:
        return "counting" if arguments == 3 else "right"
    kind = choice("type", one_text("type", type), SURV_TYPES)
    if arguments != (wanted := 3 if kind in ("counting", "interval") else 2):
        raise FormulaError(f"type = {kind!r} needs {wanted} columns, but has {arguments}")
    return kind


def _surv(names: tuple[str, ...], *columns: Floats) -> Vector:
    return Vector("surv", np.column_stack(columns), columns=names)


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


def _bounded(low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
    """Intervals from their ends, of which an open one is missing or infinite."""
    has_low, has_high = np.isfinite(low), np.isfinite(high)
    codes = np.select(
        [~has_low & ~has_high, ~has_low, ~has_high, low == high], [np.nan, 2, 0, 1], 3
    )
    return _intervals(np.where(has_low, low, np.where(has_high, high, np.nan)), high, codes)


def _intervals(low: Floats, high: Floats, codes: Floats) -> tuple[Floats, Floats, Floats]:
    if (invalid := ~np.isin(codes, (0, 1, 2, 3)) & ~np.isnan(codes)).any():
        warn("Status must be 0, 1, 2 or 3; converted to NA")
    if (backwards := (codes == 3) & (low > high)).any():
        warn("Invalid interval: start > stop, NA created")
    status = np.where(invalid | backwards, np.nan, codes)
    return low, np.where(status == 3, high, 1), status


def crossed_groups(
    variables: Sequence[tuple[str, Vector]],
    *,
    short: bool,
    separator: str = ", ",
    missing_is_level: bool = False,
) -> Vector:
    """The combinations that occur, as a factor in which the first variable varies slowest.

    Its labels are bare levels if `short`, and otherwise read `name=level`.
    """
    codes, labels = np.zeros(len(variables[0][1]), dtype=np.int64), [""]
    for number, (name, vector) in enumerate(variables):
        if vector.is_matrix or len(vector) != len(codes):
            raise FormulaError(f"{name} must be one column, with a value for each row")
        factor = vector.as_factor()
        own, levels = factor.values, list(factor.levels)
        if missing_is_level and (own < 0).any():
            own, levels = np.where(own < 0, len(levels), own), [*levels, "NA"]
        if not short:
            levels = [f"{name}={level}" for level in (pad_together(levels) if number else levels)]
        keys = np.where((codes >= 0) & (own >= 0), codes * len(levels) + own, -1)
        pairs, codes = _occurring(keys, len(labels) * len(levels))
        gap = separator if number else ""
        labels = [labels[p // len(levels)] + gap + levels[p % len(levels)] for p in pairs.tolist()]
    return Vector("factor", codes.astype(np.int32), tuple(labels))


def _occurring(keys: Ints, room: int) -> tuple[Ints, Ints]:
    """The keys that occur, which are below `room`, and each one's place among them; -1 stays."""
    if room > len(keys):
        found = np.unique(keys[keys >= 0])
        return found, np.where(keys < 0, -1, found.searchsorted(keys))
    occurs = np.bincount(keys + 1, minlength=room + 1)[1:] > 0
    return np.flatnonzero(occurs), np.append(np.cumsum(occurs) - 1, -1)[keys]


Written = Sequence[tuple[str | None, Expression]]


def _strata(written: Written, values: Sequence[Vector]) -> Vector:
    given = [(key, part, value) for (key, part), value in zip(written, values, strict=True)]
    options = {key: value for key, _, value in given if key in STRATA_OPTIONS}
    columns = [(key, part, value) for key, part, value in given if key not in options]
    if not columns:
        raise FormulaError("strata() needs a variable")
    are_labels = all(key is None and value.is_coded for key, _, value in columns)
    return crossed_groups(
        [(key or variable_name(part), value) for key, part, value in columns],
        short=is_true("shortlabel", options.get("shortlabel"), default=are_labels),
        separator=one_text("sep", options["sep"]) if "sep" in options else ", ",
        missing_is_level=is_true("na.group", options.get("na.group")),
    )


def _cluster(_: Written, values: Sequence[Vector]) -> Vector:
    if len(values) != 1 or values[0].is_matrix:
        raise FormulaError("cluster() needs one variable")
    return values[0]


# Each gets its arguments as they were written, and their values.
SURVIVAL_SPECIALS: dict[str, Callable[[Written, Sequence[Vector]], Vector]] = {
    "strata": _strata,
    "cluster": _cluster,
}
