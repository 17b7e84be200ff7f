"""Covariances and correlations, in R's order of arithmetic."""

import functools
import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from rparity._core.arguments import choice, flag, strict
from rparity._core.classical.moments import deviation_sum, mean
from rparity._core.classical.samples import check_paired, columns_of, is_tabular
from rparity._core.errors import ArgumentError, DataError, warn
from rparity._core.values.arrays import Floats, Ints
from rparity.stats._classical.printed import NumberMatrix
from rparity.stats._classical.ranks import ranked

METHODS = ("pearson", "kendall", "spearman")
_USES = ("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")


class _Column(NamedTuple):
    """A variable that is ready for one method."""

    values: Floats
    centre: Any
    spread: Any  # its covariance with itself, in long double


@strict
def cor(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """The correlation of two vectors, or of each pair of columns.

    Args:
        x: A vector, or a data frame or matrix of numbers.
        y: Another, with as many rows; by default `x`.
        use: What a missing value does. It gives NaN under "everything" and an error under
            "all.obs". Its row is dropped for all under "complete.obs" and "na.or.complete", and
            for the pairs that it touches under "pairwise.complete.obs", which is pandas' rule.
        method: "pearson", "kendall" or "spearman".

    Returns:
        A number for two vectors, and else a DataFrame that prints as R's matrix.

    Examples:
        >>> cor([1, 2, 3, 4], [1, 3, 2, 4], method="spearman")
        0.8
    """
    return _association(x, y, use, method, scaled=True)


@strict
def cov(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """The covariance of two vectors, or of each pair of columns, with the divisor n - 1.

    Args:
        x: A vector, or a data frame or matrix of numbers.
        y: Another, with as many rows; by default `x`.
        use: What a missing value does, as in `cor`.
        method: "pearson", "kendall" or "spearman".

    Returns:
        A number for two vectors, and else a DataFrame that prints as R's matrix.

    Examples:
        >>> cov([1, 2, 3], [2, 4, 9])
        3.5
    """
    return _association(x, y, use, method, scaled=False)


@strict
def var(x: Any, y: Any = None, na_rm: bool = False, use: str | None = None) -> Any:
    """The variance of a vector, with the divisor n - 1; of anything else, as `cov`.

    Args:
        x: A vector, or a data frame or matrix of numbers.
        y: Another, with as many rows.
        na_rm: Whether to drop the rows with a missing value, which otherwise give NaN.
        use: In place of `na_rm`, as in `cor`.

    Returns:
        A number for vectors, and else a DataFrame that prints as R's matrix.

    Examples:
        >>> var([1, 3, 5])
        4.0
    """
    use = use or ("na.or.complete" if flag("na_rm", na_rm) else "everything")
    return _association(x, y, use, "pearson", scaled=False, takes_one_vector=True)


def _association(
    x: Any, y: Any, use: str, method: str, *, scaled: bool, takes_one_vector: bool = False
) -> Any:
    use, method = choice("use", use, _USES), choice("method", method, METHODS)
    left, left_names = columns_of(x, "x")
    right, right_names = ([], left_names) if y is None else columns_of(y, "y")
    if y is None and not (is_tabular(x) or takes_one_vector):
        raise ArgumentError("Supply both x and y, or a data frame or matrix as x.")
    if not len(left_names) or not len(right_names):
        raise DataError("x and y must have at least one column.")
    check_paired(left[0], (right or left)[0])
    if use == "pairwise.complete.obs":
        found = _pairwise(left, right, method, scaled)
    else:
        columns = _rows_in_use([*left, *right], use)
        found = associations(columns[: len(left)], columns[len(left) :], method, scaled)
    if is_tabular(x) or is_tabular(y):
        return NumberMatrix(found, left_names, right_names)
    return float(found[0, 0])


def _rows_in_use(columns: list[Floats], use: str) -> list[Floats]:
    if use == "everything":
        return columns
    missing = functools.reduce(np.logical_or, map(np.isnan, columns))
    if use == "all.obs" and missing.any():
        raise DataError("There are missing observations, which use='all.obs' refuses.")
    if use == "complete.obs" and missing.all():
        raise DataError("No row is complete; try use='pairwise.complete.obs'.")
    return [column[~missing] for column in columns] if missing.any() else columns


def associations(left: list[Floats], right: list[Floats], method: str, scaled: bool) -> Floats:
    """The matrix of columns against others, or against themselves if there are no others."""
    found = np.full((len(left), len(right or left)), np.nan)
    if len(left[0]) < 2:
        return found
    rows = [_prepared(values, method) for values in left]
    columns = [_prepared(values, method) for values in right] or rows
    for (i, first), (j, second) in itertools.product(enumerate(rows), enumerate(columns)):
        if right or i > j:
            found[i, j] = _covariance(first, second, method)
        elif i == j:
            found[i, j] = first.spread
    if not right:
        found = np.where(np.tri(len(left), dtype=bool), found, found.T)
    if not scaled:
        return found
    # Of one matrix, R rounds the variances to doubles before it takes their roots.
    precision = np.longdouble if right else float
    row_sds, column_sds = (
        np.sqrt(np.array([column.spread for column in side], precision)).astype(float)
        for side in (rows, columns)
    )
    if found.size > 1 or right:
        _warn_if_constant(*row_sds, *column_sds)
    with np.errstate(invalid="ignore", divide="ignore"):
        found = np.clip(found / np.outer(row_sds, column_sds), -1, 1)
    if not right:
        np.fill_diagonal(found, 1)
    return found


def _pairwise(left: list[Floats], right: list[Floats], method: str, scaled: bool) -> Floats:
    found, spreads = np.full((len(left), len(right or left)), np.nan), []
    for (i, x), (j, y) in itertools.product(enumerate(left), enumerate(right or left)):
        if not right and j < i:
            found[i, j] = found[j, i]
            continue
        pair = _rows_in_use([x, y], "na.or.complete")
        if method != "pearson":
            found[i, j] = associations(pair[:1], pair[1:], method, scaled)[0, 0]
        elif len(pair[0]) > 1:
            first, second = (_prepared(values, method, one_pass=True) for values in pair)
            value = _covariance(first, second, method)
            if scaled:
                spreads += [first.spread, second.spread]
                with np.errstate(invalid="ignore", divide="ignore"):
                    value = np.clip(value / (np.sqrt(first.spread) * np.sqrt(second.spread)), -1, 1)
            found[i, j] = value
    _warn_if_constant(*spreads)
    return found


def _warn_if_constant(*spreads: float) -> None:
    if 0 in spreads:
        warn("the standard deviation is zero")


def _prepared(values: Floats, method: str, one_pass: bool = False) -> _Column:
    if method != "pearson":
        if np.isnan(values).any():
            return _Column(values, math.nan, np.longdouble("nan"))
        ranks = ranked(values)
        if method == "kendall":
            return _Column(ranks.ranks, 0, np.longdouble(2 * _untied_pairs(ranks.counts)))
        values = ranks.ranks
    centre = deviation_sum(values, 0) / len(values) if one_pass else mean(values)
    squares = deviation_sum(values, centre, values, centre)
    return _Column(values, centre, squares / (len(values) - 1))


def _untied_pairs(counts: Ints) -> int:
    return (int(counts.sum()) ** 2 - int((counts * counts).sum())) // 2


def _covariance(first: _Column, second: _Column, method: str) -> Any:
    """Kendall's is the sum, over all ordered pairs of rows, of the product of two signs."""
    if method != "kendall":
        products = deviation_sum(first.values, first.centre, second.values, second.centre)
        return products / (len(first.values) - 1)
    if not first.spread * second.spread > 0:
        return first.spread * second.spread
    from scipy.stats import kendalltau

    tau = kendalltau(first.values, second.values, method="auto").statistic
    return np.rint(tau * np.sqrt(first.spread * second.spread))
