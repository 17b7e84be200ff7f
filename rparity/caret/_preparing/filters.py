"""Columns that say nearly nothing, and columns that repeat others."""

from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, number, strict
from rparity._core.errors import DataError
from rparity._core.values.arithmetic import column_mean, mean
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_numbers
from rparity._core.values.frames import as_data_frame, as_vector
from rparity._core.values.vector import Vector

_MOST_COLUMNS_FOR_EXACT = 99


def as_columns(x: Any) -> pd.DataFrame:
    """A data frame, whose columns keep their labels; or one made of an array or a column."""
    is_pandas = isinstance(x, pd.DataFrame | pd.Series | np.ndarray | list)
    return pd.DataFrame(x) if is_pandas else as_data_frame(x, "x")


@strict
def nearZeroVar(
    x: Any,
    freqCut: float = 95 / 5,
    uniqueCut: float = 10,
    saveMetrics: bool = False,
    names: bool = False,
) -> Any:
    """Find the columns that are constant, or that have few values of which one dominates.

    Args:
        x: A data frame.
        freqCut: The greatest harmless ratio of the commonest value's count to the next one's.
        uniqueCut: A column with a greater percentage of distinct values is never flagged.
        saveMetrics: Return these two figures and the verdict for every column.
        names: It makes no difference: the result always holds names.

    Returns:
        An Index of column names, for `x.drop(columns=...)`; or a data frame of the metrics.

    Examples:
        >>> nearZeroVar({"a": range(40), "b": [0] * 39 + [1]}).tolist()
        ['b']
    """
    flag("names", names)
    frame = as_columns(x)
    vectors = [as_vector(values, str(name)) for name, values in frame.items()]
    if any(vector.is_coded for vector in vectors):
        vectors = [_as_printed(vector) for vector in vectors]
    cuts = number("freqCut", freqCut), number("uniqueCut", uniqueCut)
    rows = [variation(vector.numbers(), *cuts) for vector in vectors]
    metrics = pd.DataFrame(rows, frame.columns, ["freqRatio", "percentUnique", "zeroVar", "nzv"])
    return (
        metrics
        if flag("saveMetrics", saveMetrics)
        else frame.columns[metrics["nzv"].to_numpy(bool)]
    )


def _as_printed(values: Vector) -> Vector:
    """Beside a factor R turns numbers into text, and those that agree in 7 digits become one."""
    if values.kind != "double":
        return values
    distinct, places = np.unique(values.values, return_inverse=True)
    texts = format_numbers(distinct, missing="NaN")
    return Vector("double", np.array(texts, dtype=float)[places])


def variation(
    values: Floats, freq_cut: float, unique_cut: float
) -> tuple[float, float, bool, bool]:
    """The row of `nearZeroVar`'s metrics for one column."""
    counts = np.sort(np.unique(values[~np.isnan(values)], return_counts=True)[1])
    ratio = float(counts[-1] / counts[-2]) if len(counts) > 1 else 0.0
    percentage, is_constant = 100 * len(counts) / max(1, len(values)), len(counts) < 2
    return (
        ratio,
        percentage,
        is_constant,
        is_constant or (ratio > freq_cut and percentage <= unique_cut),
    )


@strict
def findCorrelation(
    x: Any, cutoff: float = 0.9, *, names: bool = False, exact: bool | None = None
) -> pd.Index:
    """Choose columns to drop, so that no high correlation is left.

    Args:
        x: A correlation matrix, such as `d.corr()`.
        cutoff: The greatest harmless absolute correlation.
        names: It makes no difference: the result always holds names.
        exact: Take the mean correlations afresh after each drop. The default below 100 columns.

    Returns:
        An Index of column names, for `d.drop(columns=...)`.

    Examples:
        >>> from rparity import datasets
        >>> findCorrelation(datasets.mtcars().corr(), cutoff=0.85).tolist()
        ['cyl', 'disp', 'mpg']
    """
    flag("names", names)
    frame = as_columns(x)
    matrix = frame.to_numpy()
    if matrix.dtype.kind not in "iuf" or not 1 < len(matrix) == matrix.shape[1]:
        raise DataError("x must be a correlation matrix of two or more columns, as from d.corr().")
    if np.isnan(matrix).any():
        raise DataError("The correlation matrix has missing values. Drop constant columns first.")
    if not np.allclose(matrix, matrix.T):
        raise DataError("The correlation matrix is not symmetric.")
    exact = None if exact is None else flag("exact", exact)
    return frame.columns[redundant(matrix, number("cutoff", cutoff, 0), exact)]


def redundant(correlations: Floats, cutoff: float, exact: bool | None = None) -> list[int]:
    """The positions of the columns that `findCorrelation` drops."""
    sizes = np.abs(correlations).astype(float)
    if exact or (exact is None and len(sizes) <= _MOST_COLUMNS_FOR_EXACT):
        return _dropped_in_turn(sizes, cutoff)
    means = np.array([column_mean(column) for column in sizes.T])
    later, earlier = np.nonzero(np.triu(sizes > cutoff, 1).T)
    later_loses = means[later] > means[earlier]
    return list(dict.fromkeys([*later[later_loses].tolist(), *earlier[~later_loses].tolist()]))


def _dropped_in_turn(sizes: Floats, cutoff: float) -> list[int]:
    def mean_of_present(cells: Floats) -> float:
        return mean(cells[~np.isnan(cells)])

    np.fill_diagonal(sizes, np.nan)
    ranked = np.argsort([-mean_of_present(column) for column in sizes.T], kind="stable")
    left, dropped = sizes[np.ix_(ranked, ranked)], []
    for first, second in zip(*np.nonzero(np.triu(left > cutoff, 1)), strict=True):
        if not np.isnan(left[first, second]):
            # R compares with all rows but the second's, and not with the second's own.
            others = mean_of_present(np.delete(left, second, axis=0).T)
            loser = first if mean_of_present(left[first]) > others else second
            left[loser] = left[:, loser] = np.nan
            dropped.append(loser)
    return ranked[sorted(dropped)].tolist()
