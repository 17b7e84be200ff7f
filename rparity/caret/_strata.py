"""caret's random choices of rows, by position."""

import math

import numpy as np

from rparity._core.errors import DataError, RQuirkWarning, listing, warn
from rparity._core.random.strata import (
    by_label,
    drawn,
    numbered,
    other_rows,
    quantile_bins,
    rows_by_code,
    rows_by_level,
)
from rparity._core.values.arrays import Ints
from rparity._core.values.vector import Vector

Parts = dict[str, Ints]

_MOST_BREAKS = 5


def named(stem: str, parts: list[Ints]) -> Parts:
    """The parts under numbered names."""
    return dict(zip(numbered(stem, len(parts)), parts, strict=True))


def partitions(y: Vector, times: int, share: float, breaks: int | None = None) -> Parts:
    """That share of each stratum, `times` times."""
    if len(y) < 2:
        raise DataError("y must have at least 2 data points.")
    breaks = min(_MOST_BREAKS, len(y)) if breaks is None else breaks
    factor = _bins(y, max(2, breaks)) if is_numeric(y) else _classes(y)
    strata = [rows for rows in [*rows_by_level(factor), np.flatnonzero(y.missing())] if len(rows)]

    def chosen(rows: Ints) -> Ints:
        return rows if len(rows) == 1 else drawn(rows, math.ceil(len(rows) * share))

    return named(
        "Resample", [np.sort(np.concatenate([*map(chosen, strata)])) for _ in range(times)]
    )


def _classes(y: Vector) -> Vector:
    factor = y.as_factor()
    sizes = dict(zip(factor.levels, map(len, rows_by_level(factor)), strict=True))
    if single := [level for level, size in sizes.items() if size == 1]:
        warn(f"Some classes have a single record ({listing(single)}), which is always selected.")
    if unused := [level for level, size in sizes.items() if size == 0]:
        warn(f"Some classes have no records ({listing(unused)}) and these will be ignored.")
    return by_label(factor) if unused else factor


def _bins(y: Vector, breaks: int) -> Vector:
    if y.missing().any():
        raise DataError("y has missing numbers, which belong to no stratum. Drop those rows first.")
    bins = quantile_bins(y, np.linspace(0, 1, breaks), "y")
    if breaks > 2 and len(bins.levels) == 1 and len(np.unique(y.values)) == 2:
        warn(
            "As in R, y is cut into bins because it holds numbers, and its two values fall into "
            "one bin, so the split is not stratified. Make y a factor to stratify it.",
            RQuirkWarning,
        )
    return bins


def is_numeric(values: Vector) -> bool:
    """R's `is.numeric`."""
    return values.kind in ("integer", "double")


def fold_numbers(y: Vector, k: int) -> Ints:
    """Each row's fold, from 1; a row without a class has 0."""
    if k >= len(y):
        return np.arange(1, len(y) + 1)
    factor = _bins(y, min(max(len(y) // k, 2), _MOST_BREAKS)) if is_numeric(y) else y
    if y.missing().any():
        warn("As in R, the rows whose class is missing make an extra, first fold.", RQuirkWarning)
    numbers, choices = np.zeros(len(y), dtype=np.int64), np.arange(1, k + 1)
    for rows in rows_by_level(by_label(factor)):
        rounds, rest = divmod(len(rows), k)
        extra = drawn(choices, rest)
        numbers[rows] = drawn(np.append(np.tile(choices, rounds), extra)) if rounds else extra
    return numbers


def folds(y: Vector, k: int, *, training: bool) -> Parts:
    """The rows of each fold, or for `training` the rows outside it."""
    numbers = fold_numbers(y, k)
    parts = [rows for rows in rows_by_code(numbers, int(numbers.max()) + 1) if len(rows)]
    return named("Fold", [other_rows(rows, len(y)) for rows in parts] if training else parts)


def repeated_folds(y: Vector, k: int, times: int) -> Parts:
    """The training rows of `times` sets of folds."""
    return {
        f"{fold}.{repeat}": rows
        for repeat in numbered("Rep", times)
        for fold, rows in folds(y, k, training=True).items()
    }


def bootstraps(count: int, times: int) -> Parts:
    """As many rows as there are, drawn with replacement, `times` times."""
    return named("Resample", [np.sort(drawn(np.arange(count), replace=True)) for _ in range(times)])


def time_slices(
    count: int, window: int, horizon: int, is_fixed: bool, skip: int
) -> tuple[Parts, Parts]:
    """Windows of rows for training, and the rows that follow each."""
    last = count - horizon
    if window > last:
        raise DataError(f"initialWindow + horizon is {window + horizon}, but y has {count} rows.")
    ends = {f"{end:0{len(str(last))}}": end for end in range(window, last + 1, skip + 1)}
    return (
        {f"Training{n}": np.arange((end - window) * is_fixed, end) for n, end in ends.items()},
        {f"Testing{n}": np.arange(end, end + horizon) for n, end in ends.items()},
    )


def balanced(y: Vector, direction: str) -> Ints:
    """Rows in which each class is as rare as the rarest ("down") or as common as the commonest."""
    classes = [rows for rows in rows_by_level(y) if len(rows)]
    if direction == "down":
        least = min(map(len, classes))
        return np.concatenate([drawn(rows, least) for rows in classes])
    most = max(map(len, classes))
    return np.concatenate([np.append(r, drawn(r, most - len(r), replace=True)) for r in classes])
