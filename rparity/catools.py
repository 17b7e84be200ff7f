"""R's package caTools: a split of rows that keeps the shares of the classes."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import number, strict
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.random.strata import drawn, rows_by_code
from rparity._core.random.stream import current_stream, held_stream
from rparity._core.values.arithmetic import mean
from rparity._core.values.arrays import Bools, Ints
from rparity._core.values.frames import as_data_frame, as_vector

__all__ = ["sample_split"]

_ROUNDING_ALLOWANCE = 1.2e-7  # so that 0.29 of 100 rows are 29


@strict
def sample_split(Y: Any, SplitRatio: float = 2 / 3, group: Any = None) -> Any:
    """Mark rows for training, in the same share at each value of `Y`, as R's `sample.split` does.

    Args:
        Y: A value for each row. If more than half are distinct, the split is not stratified.
        SplitRatio: The share of rows to mark or, from 1 up, their number.
        group: A value for each row. Rows that share one are mostly kept on one side.

    Returns:
        Booleans: a Series on the index of `Y`, or an array if `Y` has none.

    Examples:
        >>> from rparity import datasets, set_seed
        >>> iris = datasets.iris()
        >>> set_seed(1)
        >>> marked = sample_split(iris["Species"], SplitRatio=0.7)
        >>> len(iris[marked]), len(iris[~marked])
        (105, 45)
    """
    ratio = abs(number("SplitRatio", SplitRatio))
    if np.ndim(Y) == 2:
        return _split_of_columns(as_data_frame(Y, "Y"), ratio, group)
    y = as_vector(Y, "Y")
    codes, values = pd.factorize(y.numbers())
    is_stratified = 2 <= len(values) + int(y.missing().any()) <= len(y) / 2
    strata = rows_by_code(codes, len(values)) if is_stratified else []
    with held_stream():
        marked = _marked(len(y), strata, ratio, group)
    return pd.Series(marked, Y.index) if isinstance(Y, pd.Series) else marked


def _split_of_columns(frame: pd.DataFrame, ratio: float, group: Any) -> pd.Series:
    marked = _marked(frame.shape[1], [], ratio, group)
    warn(
        f"As in R, a data frame is split by its {len(marked)} columns, and that pattern is "
        "repeated down the rows. For a random split of the rows, pass one column as Y.",
        RQuirkWarning,
    )
    return pd.Series(np.resize(marked, len(frame)), frame.index)


def _marked(count: int, strata: list[Ints], ratio: float, group: Any) -> Bools:
    if ratio >= count:
        raise ArgumentError(f"SplitRatio must be a share, or a number below the {count} values.")
    groups, marked = _group_codes(group, count), np.zeros(count, dtype=bool)
    if not strata:
        wanted = ratio if ratio >= 1 else ratio * count
        marked[_picked(np.arange(count), math.floor(wanted + _ROUNDING_ALLOWANCE), groups)] = True
    for rows in strata:
        wanted = len(rows) * (ratio / count if ratio >= 1 else ratio)
        marked[_picked(rows, round(wanted), groups)] = True
    if ratio >= 1 and (surplus := int(marked.sum() - ratio)):
        marked[drawn(np.flatnonzero(marked == (surplus > 0)), abs(surplus))] = surplus < 0
    return marked


def _group_codes(group: Any, count: int) -> Ints | None:
    if group is None:
        return None
    values = as_vector(group, "group")
    if len(values) != count or values.missing().any():
        raise DataError(f"group needs {count} values, as Y has, and none of them missing.")
    return pd.factorize(values.numbers())[0]


def _picked(rows: Ints, count: int, groups: Ints | None) -> Ints:
    """The rows with the smallest uniforms. R picks one where none is asked for."""
    keys = current_stream().uniforms(len(rows))
    if groups is not None:
        codes, distinct = pd.factorize(groups[rows])
        keys = np.array([mean(keys[own]) for own in rows_by_code(codes, len(distinct))])[codes]
    return rows[np.argsort(keys, kind="stable")[: max(1, count)]]
