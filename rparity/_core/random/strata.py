"""What the splitters of data share: strata, draws from them, and the names of the parts."""

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.errors import DataError
from rparity._core.random.sampling import sample
from rparity._core.values.arithmetic import quantiles
from rparity._core.values.arrays import Ints
from rparity._core.values.factors import into_intervals
from rparity._core.values.vector import Vector


def drawn(items: Ints, count: int | None = None, *, replace: bool = False) -> Ints:
    """R's `sample(items, count, replace)`, also where there is a single item."""
    return items[sample(len(items), count, replace) - 1]


def rows_by_code(codes: Ints, count: int) -> list[Ints]:
    """The rows that have each of the codes 0 to `count` - 1, in the data's order."""
    sizes = np.bincount(codes + 1, minlength=count + 1)
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])[1:]


def rows_by_level(factor: Vector) -> list[Ints]:
    """The rows at each level of a factor. A row with a missing value is in none."""
    return rows_by_code(factor.values, len(factor.levels))


def other_rows(rows: Ints, count: int) -> Ints:
    """Those of `count` rows that are not listed, in the data's order."""
    left = np.ones(count, dtype=bool)
    left[rows] = False
    return np.flatnonzero(left)


def by_label(values: Vector) -> Vector:
    """R's `factor(as.character(values))`: the labels in use, sorted as text."""
    factor = values.as_factor()
    return Vector("character", factor.values, factor.levels).as_factor()


def quantile_bins(numbers: Vector, probabilities: ArrayLike, name: str) -> Vector:
    """The numbers cut at their distinct quantiles, closed on the right and at the lowest."""
    present = numbers.values[~numbers.missing()]
    if np.isinf(present).any():
        raise DataError(f"{name} has infinite values, so it cannot be cut into strata.")
    edges = np.unique(quantiles(present, probabilities))
    if len(edges) == 1:
        return numbers.as_factor()
    return into_intervals(numbers, Vector("double", edges), include_lowest=True)


def numbered(stem: str, count: int) -> list[str]:
    """Names such as Fold01 to Fold10, padded to one width."""
    return [f"{stem}{number:0{len(str(count))}}" for number in range(1, count + 1)]
