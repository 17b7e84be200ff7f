"""Making contingency tables, and their margins and shares."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, strict, whole_number
from rparity._core.errors import ArgumentError, DataError, listing, suggestion
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.frames import as_data_frame, as_vector
from rparity._core.values.table import Table, make_table, table_parts
from rparity._core.values.vector import NA_CATEGORY, Vector, recoded

_MOST_CELLS = 200_000_000

Margin = int | str | Sequence[int | str]


class Default(Enum):
    """The default of `exclude`, where None has to mean R's NULL."""

    MISSING_VALUES = "NA"


class Classification(NamedTuple):
    """The level of each row, or -1 for a row that is not counted."""

    codes: Ints
    levels: pd.Index


def table(
    *factors: Any,
    exclude: Any = Default.MISSING_VALUES,
    useNA: str | None = None,
    dnn: str | Sequence[str] | None = None,
    **named_factors: Any,
) -> Table:
    """Count the rows at each combination of the factors' levels. Values pair by position.

    Args:
        *factors: Sequences of one length, or one data frame or dict of them.
        exclude: Levels to leave out. Unless it holds a missing value, those are then counted, as
            with `exclude=None`, R's `NULL`.
        useNA: Whether missing values get a level: "no", "ifany" or "always".
        dnn: The names of the dimensions.
        **named_factors: Factors whose keyword names their dimension.

    Returns:
        A Series for one factor, a DataFrame for two, and a Series with a MultiIndex for more.
        Each prints as R's table.

    Examples:
        >>> table(answer=["no", "yes", "yes", None], useNA="ifany").to_dict()
        {'no': 1, 'yes': 2, '<NA>': 1}
    """
    given = [*((None, values) for values in factors), *named_factors.items()]
    if len(given) == 1 and (isinstance(given[0][1], Mapping) or hasattr(given[0][1], "columns")):
        given = list(as_data_frame(given[0][1]).items())
    if not given:
        raise ArgumentError("table() needs at least one factor.")
    vectors = [as_vector(values, name or "factor") for name, values in given]
    _check_lengths(vectors, named_factors)
    names = [name for name, _ in given] if dnn is None else _dimension_names(dnn, len(given))
    if useNA is not None:
        useNA = choice("useNA", useNA, ("no", "ifany", "always"))
    pairs = zip(vectors, names, strict=True)
    return tabulate([classify(vector, name, exclude, useNA) for vector, name in pairs])


def _check_lengths(vectors: list[Vector], keywords: Mapping[str, Any]) -> None:
    if len({len(vector) for vector in vectors}) == 1:
        return
    for name, value in keywords.items():
        if np.ndim(value) == 0:
            hint = suggestion(name, ("exclude", "useNA", "dnn"))
            raise ArgumentError(f"table() has no argument {name!r}.{hint}")
    lengths = " and ".join(str(len(vector)) for vector in vectors)
    raise DataError(f"table() needs factors of one length, not {lengths}.")


def _dimension_names(dnn: str | Sequence[str], count: int) -> list[str | None]:
    names = as_vector(dnn, "dnn").texts()
    if len(names) != count:
        raise ArgumentError(f"dnn has {len(names)} names, but there are {count} factors.")
    return [name or None for name in names]


def classify(
    values: Vector,
    name: str | None = None,
    exclude: Any = Default.MISSING_VALUES,
    useNA: str | None = None,
) -> Classification:
    """One factor of a table, under the `exclude` and `useNA` of R's `table`."""
    factor = values.as_factor()
    labels = level_names(factor)
    excluded: list[str | None] = []
    if exclude is not Default.MISSING_VALUES:
        excluded = [] if exclude is None else _labels(exclude)
        # R heeds `useNA = "no"` beside such an `exclude` only for a factor.
        if None not in excluded and (useNA is None or (useNA == "no" and not values.is_factor)):
            useNA = "ifany"
    dropped = {NA_CATEGORY if label is None else label for label in excluded}
    kept = np.array([level not in dropped for level in labels], dtype=bool)
    levels = list(itertools.compress(labels, kept))
    codes = factor.values
    if not kept.all():
        codes = recoded(codes, np.where(kept, np.cumsum(kept) - 1, -1))
    if useNA == "always" or (useNA == "ifany" and factor.missing().any()):
        levels += [NA_CATEGORY] * (NA_CATEGORY not in levels)
        if None not in excluded:
            codes = np.where(factor.missing(), levels.index(NA_CATEGORY), codes)
    return Classification(codes, pd.Index(levels, name=name))


def level_names(factor: Vector) -> list[str]:
    """The levels as a table shows them."""
    return [NA_CATEGORY if k == factor.na_level else level for k, level in enumerate(factor.levels)]


def _labels(values: Any) -> list[str | None]:
    items = values if pd.api.types.is_list_like(values) else [values]
    return [as_vector(item, "exclude").texts()[0] for item in items]


def tabulate(factors: Sequence[Classification], weights: Floats | None = None) -> Table:
    """The number of rows in each cell, or the sum of their weights."""
    shape = [len(factor.levels) for factor in factors]
    size = math.prod(shape)
    if size > _MOST_CELLS:
        raise DataError(
            f"The table would have {size:,} cells, and {_MOST_CELLS:,} is the limit. "
            "Group numbers with cut() first."
        )
    places, left_out = factors[0].codes.astype(np.int64), factors[0].codes < 0
    for factor in factors[1:]:
        places *= len(factor.levels)
        places += factor.codes
        left_out |= factor.codes < 0
    places[left_out] = size
    if weights is None:
        cells: np.ndarray = np.bincount(places, minlength=size + 1)
    else:
        sums = np.zeros(size + 1, dtype=np.longdouble)
        np.add.at(sums, places, weights.astype(np.longdouble))
        cells = sums.astype(float)
    return make_table(cells[:size].reshape(shape), [factor.levels for factor in factors])


@strict
def prop_table(x: Any, margin: Margin | None = None) -> Table:
    """Turn a table's cells into shares.

    Args:
        x: A table.
        margin: The dimensions within whose levels the shares add up to 1, by name or counted
            from 1: 1 gives shares of each row, 2 of each column. By default, of the total.

    Returns:
        A table of the same shape.

    Examples:
        >>> from rparity.base import table
        >>> prop_table(table(["a", "b", "b", "b"])).tolist()
        [0.25, 0.75]
    """
    cells, axes = _checked_parts(x)
    kept = [] if margin is None else _dimensions(margin, axes)
    with np.errstate(invalid="ignore", divide="ignore"):
        return make_table(cells / margin_sums(cells, kept), axes)


@strict
def margin_table(x: Any, margin: Margin | None = None) -> Table | float:
    """Sum a table over all but some of its dimensions, as R's `margin.table` and `marginSums`.

    Args:
        x: A table.
        margin: The dimensions to keep, in the order wanted, by name or counted from 1.

    Returns:
        The smaller table, or without `margin` the total.

    Examples:
        >>> from rparity.base import table
        >>> margin_table(table(["a", "b", "b"], ["x", "x", "y"]), 2).to_dict()
        {'x': 2, 'y': 1}
    """
    cells, axes = _checked_parts(x)
    kept = [] if margin is None else _dimensions(margin, axes)
    sums = margin_sums(cells, kept)
    if not kept:
        return sums.item()
    in_order = np.moveaxis(sums, kept, range(len(kept))).reshape([len(axes[k]) for k in kept])
    return make_table(in_order, [axes[k] for k in kept])


@strict
def addmargins(
    A: Any,
    margin: Margin | None = None,
    FUN: Callable[..., float] | Mapping[str, Callable[..., float]] | None = None,
) -> Table:
    """Append sums, or other summaries, to a table.

    Args:
        A: A table.
        margin: The dimensions that get a further level, by name or counted from 1: 1 adds a row
            of sums, 2 a column. By default, all.
        FUN: A function of the cells in place of their sum, or a dict of labels and functions.

    Returns:
        The larger table.

    Examples:
        >>> from rparity.base import table
        >>> addmargins(table(["a", "b", "b"])).to_dict()
        {'a': 1.0, 'b': 2.0, 'Sum': 3.0}
    """
    cells, axes = _checked_parts(A, "A")
    cells = cells.astype(float)
    functions = {getattr(FUN, "__name__", "FUN"): FUN} if callable(FUN) else FUN
    if functions is not None and not (
        isinstance(functions, Mapping) and all(map(callable, functions.values()))
    ):
        raise ArgumentError(f"FUN must be a function or a dict of functions, not {FUN!r}.")
    for axis in range(len(axes)) if margin is None else _dimensions(margin, axes):
        if functions is None:
            added = {"Sum": margin_sums(cells, [k for k in range(len(axes)) if k != axis])}
        else:
            added = {
                label: np.expand_dims(np.apply_along_axis(function, axis, cells), axis)
                for label, function in functions.items()
            }
        if len(axes) > 2 and (repeated := set(added) & set(axes[axis])):
            raise DataError(f"A has the level {listing(repeated)} already; name another in FUN.")
        cells = np.concatenate([cells, *added.values()], axis)
        axes[axis] = pd.Index([*axes[axis], *added], name=axes[axis].name)
    return make_table(cells, axes)


def margin_sums(cells: np.ndarray, kept: Sequence[int]) -> np.ndarray:
    """The sums over all axes but the `kept`, which stay as axes of length 1."""
    summed = tuple(axis for axis in range(cells.ndim) if axis not in kept)
    precision = np.longdouble if cells.dtype.kind == "f" else None
    sums = cells.sum(axis=summed, keepdims=True, dtype=precision)
    return sums.astype(float) if precision else sums


def _checked_parts(x: Any, name: str = "x") -> tuple[np.ndarray, list[pd.Index]]:
    if np.isscalar(x) or x is None:
        raise ArgumentError(f"{name} must be a table, not {type(x).__name__}.")
    return table_parts(x, name)


def _dimensions(margin: Margin, axes: Sequence[pd.Index]) -> list[int]:
    names = [axis.name for axis in axes]
    places = []
    for item in margin if pd.api.types.is_list_like(margin) else [margin]:  # type: ignore[union-attr]
        if not isinstance(item, str):
            places.append(whole_number("margin", item, 1, len(axes)) - 1)
        elif item in names:
            places.append(names.index(item))
        else:
            hint = suggestion(item, [str(name) for name in names if name])
            raise ArgumentError(f"The table has no dimension named {item!r}.{hint}")
    if len(set(places)) < len(places):
        raise ArgumentError(f"margin names a dimension twice: {margin}.")
    return places
