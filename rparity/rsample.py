"""R's package rsample: splits into training and testing rows, and folds."""

import html
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import number, strict, whole_number
from rparity._core.errors import ArgumentError, DataError, suggestion, warn
from rparity._core.random.strata import (
    by_label,
    drawn,
    numbered,
    other_rows,
    quantile_bins,
    rows_by_code,
    rows_by_level,
)
from rparity._core.random.stream import held_stream
from rparity._core.results import Printout
from rparity._core.values.arrays import Ints
from rparity._core.values.frames import column, snapshot
from rparity._core.values.layout import pad_together
from rparity._core.values.vector import Vector, recoded

__all__ = [
    "Folds",
    "Split",
    "analysis",
    "assessment",
    "initial_split",
    "initial_time_split",
    "testing",
    "training",
    "vfold_cv",
]

_OF_INITIAL = "Training/Testing"
_MOST_VALUES_OF_A_FACTOR = 5
_LEAST_ROWS_IN_A_BIN = 20
_MOST_ROWS_IN_FULL, _ROWS_OF_A_LONGER_TABLE = 20, 10


@dataclass(frozen=True, eq=False, repr=False)
class Split(Printout):
    """Two parts of `data`, which `training` and `testing`, or `analysis` and `assessment`, give."""

    data: pd.DataFrame
    _rows: Ints
    _names: str

    def _sizes(self) -> str:
        return f"{len(self._rows)}/{len(self.data) - len(self._rows)}"

    def _text(self) -> str:
        return f"<{self._names}/Total>\n<{self._sizes()}/{len(self.data)}>"


class Folds(pd.DataFrame):
    """A row for each fold: its `Split` in `splits`, and its name in `id` (and `id2`)."""

    _metadata = ["_title"]  # noqa: RUF012
    _title = ""

    def __repr__(self) -> str:
        is_long = len(self) > _MOST_ROWS_IN_FULL
        shown = self.head(_ROWS_OF_A_LONGER_TABLE) if is_long else self
        numbers = pad_together(["", "", *map(str, range(1, len(shown) + 1))], right=True)
        columns = [pad_together([str(name), *_cells(values)]) for name, values in shown.items()]
        return "\n".join(
            [
                f"#  {self._title} ",
                f"# A tibble: {len(self):,} × {self.shape[1]}",
                *map(" ".join, zip(numbers, *columns, strict=True)),
                *[f"# ℹ {len(self) - len(shown):,} more rows"] * is_long,
            ]
        )

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


def _cells(values: pd.Series) -> list[str]:
    if all(isinstance(value, Split) for value in values):
        return ["<list>", *(f"<split [{split._sizes()}]>" for split in values)]
    return ["<dbl>" if values.dtype.kind in "fi" else "<chr>", *map(str, values)]


@strict
def initial_split(
    data: Any, prop: float = 3 / 4, strata: str | None = None, breaks: int = 4, pool: float = 0.1
) -> Split:
    """Split the rows at random into a part for training and a part for testing.

    Args:
        data: A data frame.
        prop: The share of rows for training.
        strata: The name of a column, at each of whose values the share is kept.
        breaks: The number of bins into which numeric strata are cut.
        pool: The rows of a class with a smaller share are dealt to the other classes.

    Returns:
        The split, for `training` and `testing`.

    Examples:
        >>> from rparity import datasets
        >>> initial_split(datasets.iris(), prop=0.8, strata="Species")
        <Training/Testing/Total>
        <120/30/150>
    """
    frame, prop = _frame_and_share(data, prop)
    with held_stream():
        groups = _strata(frame, strata, breaks, pool)
        parts = [drawn(rows, math.floor(len(rows) * prop)) for rows in groups]
    rows = parts[0] if strata is None else np.concatenate([np.sort(part) for part in parts])
    return Split(frame, rows, _OF_INITIAL)


@strict
def initial_time_split(data: Any, prop: float = 3 / 4) -> Split:
    """Take the first rows for training and the last for testing.

    Args:
        data: A data frame, in the order of time.
        prop: The share of rows for training.

    Returns:
        The split, for `training` and `testing`.

    Examples:
        >>> from rparity import datasets
        >>> initial_time_split(datasets.mtcars())
        <Training/Testing/Total>
        <24/8/32>
    """
    frame, prop = _frame_and_share(data, prop)
    return Split(frame, np.arange(math.floor(len(frame) * prop)), _OF_INITIAL)


def _frame_and_share(data: Any, prop: float) -> tuple[pd.DataFrame, float]:
    frame, prop = snapshot(data), number("prop", prop, 0, 1)
    if prop == 1 or prop * len(frame) < 1:
        raise ArgumentError(f"prop={prop:g} of {len(frame)} rows leaves one of the parts empty.")
    return frame, prop


@strict
def vfold_cv(
    data: Any,
    v: int = 10,
    repeats: int = 1,
    strata: str | None = None,
    breaks: int = 4,
    pool: float = 0.1,
) -> Folds:
    """Deal the rows at random into folds for cross-validation.

    Args:
        data: A data frame.
        v: The number of folds.
        repeats: How often the rows are dealt.
        strata: The name of a column, each of whose values is spread evenly over the folds.
        breaks: The number of bins into which numeric strata are cut.
        pool: The rows of a class with a smaller share are dealt to the other classes.

    Returns:
        A data frame whose column `splits` is for `analysis` and `assessment`.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.rsample import assessment
        >>> folds = vfold_cv(datasets.iris(), v=5)
        >>> [len(assessment(split)) for split in folds["splits"]]
        [30, 30, 30, 30, 30]
    """
    frame, repeats = snapshot(data), whole_number("repeats", repeats, 1)
    v = whole_number("v", v, 2, len(frame))
    rows: list[list[Any]] = []
    with held_stream():
        for repeat in numbered("Repeat", repeats):
            splits = _folds(frame, _strata(frame, strata, breaks, pool), v)
            for split, name in zip(splits, numbered("Fold", len(splits)), strict=True):
                rows.append([split, repeat, name] if repeats > 1 else [split, name])
    folds = Folds(rows, columns=["splits", "id", "id2"][: len(rows[0])])
    folds._title = (
        f"{v}-fold cross-validation"
        + f" repeated {repeats} times" * (repeats > 1)
        + " using stratification" * (strata is not None)
    )
    return folds


def _folds(frame: pd.DataFrame, strata: list[Ints], count: int) -> list[Split]:
    numbers = np.empty(len(frame), dtype=int)
    for rows in strata:
        numbers[rows] = drawn(np.arange(len(rows)) % count)
    held_out = [rows for rows in rows_by_code(numbers, count) if len(rows)]
    return [Split(frame, other_rows(rows, len(frame)), "Analysis/Assess") for rows in held_out]


def _strata(frame: pd.DataFrame, name: str | None, breaks: int, pool: float) -> list[Ints]:
    breaks, pool = whole_number("breaks", breaks, 1), number("pool", pool, 0, 1)
    if name is None:
        return [np.arange(len(frame))]
    if not isinstance(name, str):
        raise ArgumentError(f"strata must be the name of a column, not a {type(name).__name__}.")
    if name not in frame:
        raise DataError(f"data has no column {name!r} for strata.{suggestion(name, frame)}")
    values = column(frame, name)
    if values.is_coded or pd.Series(values.values).nunique() <= _MOST_VALUES_OF_A_FACTOR:
        factor = _common_classes(values.as_factor(), pool)
    else:
        factor = _bins(values, breaks, name)
    if factor is None:
        warn("Too little data to stratify. Resampling will be unstratified.")
        return [np.arange(len(frame))]
    codes, missing = factor.values.copy(), factor.missing()
    codes[missing] = drawn(np.arange(len(factor.levels)), int(missing.sum()), replace=True)
    return [rows for rows in rows_by_code(codes, len(factor.levels)) if len(rows)]


def _common_classes(factor: Vector, pool: float) -> Vector | None:
    """The factor with NA for its rare classes, unless all are rare."""
    sizes = np.array([len(rows) for rows in rows_by_level(factor)])
    codes = np.where(sizes / len(factor) < pool, -1, np.arange(len(sizes)))
    common = by_label(replace(factor, values=recoded(factor.values, codes)))
    return common if common.levels else None


def _bins(numbers: Vector, breaks: int, name: str) -> Vector | None:
    if len(numbers) // breaks < _LEAST_ROWS_IN_A_BIN:
        breaks = min(breaks, len(numbers) // _LEAST_ROWS_IN_A_BIN)
        warn(f"A bin would have under 20 rows. Stratification will use {breaks} breaks instead.")
    if breaks < 2:
        return None
    return quantile_bins(replace(numbers, kind="double"), np.arange(breaks + 1) / breaks, name)


@strict
def training(x: Split) -> pd.DataFrame:
    """The rows for training.

    Args:
        x: A split.

    Returns:
        The rows in R's order, with their labels.

    Examples:
        >>> from rparity import datasets, set_seed
        >>> from rparity.rsample import initial_split
        >>> set_seed(1)
        >>> training(initial_split(datasets.iris())).index[:3].tolist()
        [67, 128, 42]
    """
    return _checked(x).data.take(x._rows)


@strict
def testing(x: Split) -> pd.DataFrame:
    """The rows for testing.

    Args:
        x: A split.

    Returns:
        The rows in the data's order, with their labels.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.rsample import initial_split
        >>> len(testing(initial_split(datasets.iris())))
        38
    """
    return _checked(x).data.take(other_rows(x._rows, len(x.data)))


testing.__test__ = False  # type: ignore[attr-defined]  # else pytest collects it where imported


@strict
def analysis(x: Split) -> pd.DataFrame:
    """The rows that a fold is fitted on.

    Args:
        x: One of the `splits` of `vfold_cv`.

    Returns:
        The rows, with their labels.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.rsample import vfold_cv
        >>> len(analysis(vfold_cv(datasets.iris())["splits"][0]))
        135
    """
    return training(x)


@strict
def assessment(x: Split) -> pd.DataFrame:
    """The rows that a fold holds out.

    Args:
        x: One of the `splits` of `vfold_cv`.

    Returns:
        The rows, with their labels.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.rsample import vfold_cv
        >>> len(assessment(vfold_cv(datasets.iris())["splits"][0]))
        15
    """
    return testing(x)


def _checked(x: object) -> Split:
    if not isinstance(x, Split):
        raise ArgumentError(
            f"x must be a split, as initial_split() gives or folds['splits'][0], "
            f"not a {type(x).__name__}."
        )
    return x
