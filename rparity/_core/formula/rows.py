"""Which rows a fit uses: `subset`, then `na_action`."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rparity._core.arguments import choice
from rparity._core.errors import ArgumentError, DataError
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.frames import row_label
from rparity._core.values.vector import Vector

NA_ACTIONS = ("na.omit", "na.exclude", "na.pass", "na.fail", "na.rpart")


def chosen_rows(subset: Vector, count: int) -> tuple[Ints, Bools]:
    """The positions that `subset` does not rule out, and for each whether `subset` is NA."""
    if subset.kind == "logical":
        if len(subset) not in (1, count):
            raise ArgumentError(f"subset has {len(subset)} values, but data has {count} rows.")
        truth = np.resize(subset.values, count)
        return np.flatnonzero(truth != 0), np.isnan(truth[truth != 0])
    if subset.kind not in ("integer", "double"):
        raise ArgumentError(f"subset must be a condition or row numbers, not {subset.kind} values.")
    positions = _numbered_rows(np.trunc(subset.values), count)
    return positions, np.zeros(len(positions), dtype=bool)


def _numbered_rows(numbers: Floats, count: int) -> Ints:
    if len(numbers) and ((numbers <= -1) & (numbers >= -count)).all():
        return np.delete(np.arange(count), -numbers.astype(int) - 1)
    wrong = numbers[~((numbers >= 1) & (numbers <= count))]
    if len(wrong):
        raise ArgumentError(
            f"subset has the row number {wrong[0]:g}, but as in R the rows are 1 to {count}. "
            "To choose by label, pass a pandas Index."
        )
    return numbers.astype(int) - 1


def checked_na_action(given: object) -> str:
    """R's name for the action, which may also be spelt with an underscore."""
    spelling = given.replace("_", ".") if isinstance(given, str) else given
    return choice("na_action", spelling, NA_ACTIONS, abbreviated=False)


def incomplete_rows(
    na_action: str,
    responses: Mapping[str, Vector],
    others: Mapping[str, Vector],
    index: pd.Index,
) -> Bools:
    """For each row, whether `na_action` removes it."""
    removed = np.zeros(len(index), dtype=bool)
    if na_action == "na.pass":
        return removed
    for name, vector in {**responses, **({} if na_action == "na.rpart" else others)}.items():
        if vector.is_plainly_finite:
            continue
        removed |= vector.missing()
        if na_action == "na.fail" and removed.any():
            where = row_label(index, removed)
            raise DataError(f"{name} is missing in {where}, and na_action is 'na.fail'.")
    if na_action == "na.rpart" and others:
        without_inputs = ~removed
        for vector in others.values():
            lacks_all = (
                np.isnan(vector.values).all(axis=1) if vector.is_matrix else vector.missing()
            )
            without_inputs &= lacks_all
            if not without_inputs.any():
                break
        removed |= without_inputs
    return removed
