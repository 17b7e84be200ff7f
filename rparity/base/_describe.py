"""Base R's `mean`, `scale` and `expand.grid`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, number, strict
from rparity._core.classical import moments
from rparity._core.classical.quantiles import middle_value
from rparity._core.classical.samples import columns_of, is_tabular, numbers_of, without_missing
from rparity._core.errors import ArgumentError, DataError
from rparity._core.values import arithmetic
from rparity._core.values.arrays import Floats

_MOST_ROWS = 100_000_000


@strict
def mean(x: Any, trim: float = 0, na_rm: bool = False) -> float:
    """The arithmetic mean, with R's last bit.

    Args:
        x: Numbers or logical values.
        trim: The share, up to 0.5, to drop from each end first.
        na_rm: Whether to drop missing values. Unlike in pandas, they otherwise give NaN.

    Returns:
        The mean.

    Examples:
        >>> mean([1, 2, 3, 10, None], trim=0.25, na_rm=True)
        2.5
    """
    values = numbers_of(x, "x")
    if flag("na_rm", na_rm):
        values = without_missing(values)
    if number("trim", trim) > 0 and len(values) and not np.isnan(values).any():
        if trim >= 0.5:
            return middle_value(values)
        dropped = math.floor(len(values) * trim)
        values = np.sort(values)[dropped : len(values) - dropped]
    return moments.mean(values)


@strict
def scale(x: Any, center: Any = True, scale: Any = True) -> pd.DataFrame | pd.Series:
    """Centre and scale each column. Missing values are skipped, and stay missing.

    Args:
        x: A data frame, matrix or vector of numbers.
        center: Whether to subtract the means, or a number to subtract for each column.
        scale: Whether to divide by the standard deviations, or a divisor for each column. Without
            centring, R divides by the root of the sum of squares over n - 1.

    Returns:
        A DataFrame, or for a vector a Series, with the index of `x`. Its `attrs` hold the numbers
        used, as dicts under "scaled:center" and "scaled:scale", which can be passed back in.

    Examples:
        >>> scale([1, 2, 3]).tolist()
        [-1.0, 0.0, 1.0]
    """
    columns, names = columns_of(x, "x")
    attributes = {}
    steps = [
        ("center", center, arithmetic.column_mean, np.subtract),
        ("scale", scale, _root_mean_square, np.divide),
    ]
    for name, given, statistic, operation in steps:
        if not isinstance(given, bool | np.bool_):
            amounts = _by_column(name, given, names)
        elif given:
            amounts = [statistic(without_missing(column)) for column in columns]
        else:
            continue
        with np.errstate(all="ignore"):
            columns = list(map(operation, columns, amounts))
        attributes[f"scaled:{name}"] = dict(zip(names, amounts, strict=True))
    index = x.index if isinstance(x, pd.Series | pd.DataFrame) else None
    result: pd.DataFrame | pd.Series
    if is_tabular(x):
        result = pd.DataFrame(dict(enumerate(columns)), index).set_axis(names, axis="columns")
    else:
        result = pd.Series(columns[0], index, name=getattr(x, "name", None), copy=True)
    result.attrs.update(attributes)
    return result


def _root_mean_square(values: Floats) -> float:
    return math.sqrt(arithmetic.long_sum(values * values) / max(1, len(values) - 1))


def _by_column(name: str, given: Any, columns: pd.Index) -> list[float]:
    if isinstance(given, Mapping):
        if set(given) != set(columns):
            raise ArgumentError(f"{name} must have a value for each column of x, by its name.")
        given = [given[column] for column in columns]
    amounts = numbers_of(given, name)
    if len(amounts) != len(columns):
        raise ArgumentError(f"{name} has {len(amounts)} values, but x has {len(columns)} columns.")
    return amounts.tolist()


def expand_grid(*values: Any, stringsAsFactors: bool = True, **named_values: Any) -> pd.DataFrame:
    """Make a row for each combination of the values, with the first column varying fastest.

    Args:
        *values: The values of columns that are named `Var1`, `Var2` and so on; or one dict of
            names and values.
        stringsAsFactors: Whether text becomes categorical, with its levels in the order given.
        **named_values: The values of columns that their keywords name.

    Returns:
        The grid.

    Examples:
        >>> expand_grid(cp=[0.1, 0.2], split=["gini", "information"])
            cp        split
        0  0.1         gini
        1  0.2         gini
        2  0.1  information
        3  0.2  information
    """
    if len(values) == 1 and isinstance(values[0], Mapping):
        given = {**values[0], **named_values}
    else:
        given = {f"Var{j + 1}": items for j, items in enumerate(values)} | named_values
    columns = {name: pd.Series(items) for name, items in given.items()}
    count = math.prod(map(len, columns.values()))
    if count > _MOST_ROWS:
        raise DataError(f"The grid would have {count:,} rows, and {_MOST_ROWS:,} is the limit.")
    grid, run = {}, 1
    for name, column in columns.items():
        items = column.array
        if flag("stringsAsFactors", stringsAsFactors) and _is_text(column):
            items = pd.Categorical(column, column.dropna().unique())
        grid[name] = items.take(np.arange(count) // run % len(column))
        run *= len(column)
    return pd.DataFrame(grid)


def _is_text(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) == "string"
