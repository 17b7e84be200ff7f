"""How a factor becomes columns of numbers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, strict, whole_number
from rparity._core.errors import ArgumentError, DataError
from rparity._core.formula.polynomials import column_sums, orthogonal_polynomials
from rparity._core.formula.quote import quote
from rparity._core.formula.syntax import Expression
from rparity._core.values.arithmetic import mean
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import StoredContrast, Vector

Levels = int | Sequence[Any]
_MOST_LEVELS = 50_000
_MOST_ORDERED_LEVELS = 95


@strict
def contr_treatment(n: Levels, base: int = 1) -> pd.DataFrame:
    """Each level against level number `base`. `n` is the levels, or their number."""
    levels = _levels(n)
    others = np.delete(np.arange(len(levels)), whole_number("base", base, 1, len(levels)) - 1)
    matrix = np.zeros((len(levels), len(others)))
    matrix[others, np.arange(len(others))] = 1
    return pd.DataFrame(matrix, levels, [levels[place] for place in others], copy=False)


@strict
def contr_SAS(n: Levels) -> pd.DataFrame:
    """Each level against the last."""
    return contr_treatment(n, len(_levels(n)))


@strict
def contr_sum(n: Levels) -> pd.DataFrame:
    """Each level but the last against the mean of all levels."""
    levels = _levels(n)
    matrix = np.eye(len(levels), len(levels) - 1)
    matrix[-1] = -1
    return pd.DataFrame(matrix, levels)


@strict
def contr_helmert(n: Levels) -> pd.DataFrame:
    """Each level against the mean of the levels before it."""
    levels = _levels(n)
    rows, columns = np.arange(len(levels))[:, None], np.arange(1, len(levels))
    return pd.DataFrame((rows == columns) * columns - (rows < columns), levels, dtype=float)


@strict
def contr_poly(n: Levels, scores: Sequence[float] | None = None) -> pd.DataFrame:
    """Orthogonal polynomials in the levels' `scores`, which are evenly spaced by default."""
    levels = _levels(n)
    values = (
        np.arange(1.0, len(levels) + 1) if scores is None else as_vector(scores, "scores").values
    )
    if not len(levels) == len(values) == len(np.unique(values[np.isfinite(values)])):
        raise ArgumentError(f"scores must be {len(levels)} different numbers, one for each level.")
    has_few = len(levels) <= _MOST_ORDERED_LEVELS
    centred = values - mean(values)
    monic, rank = orthogonal_polynomials(centred, len(levels) - 1) if has_few else (centred, 0)
    if not rank:
        raise DataError(
            f"Polynomial contrasts for {len(levels):,} levels cannot be computed accurately. "
            "Use 'contr.treatment', or poly() of the levels' numbers with a low degree."
        )
    names = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, len(levels)))]
    matrix = monic / np.sqrt(column_sums(monic**2))
    return pd.DataFrame(matrix[:, 1:], levels, names[: len(levels) - 1])


def _levels(n: Levels) -> list[str]:
    if np.ndim(n) == 0:
        return [str(level + 1) for level in range(whole_number("n", n, 2, _MOST_LEVELS))]
    levels = [str(level) for level in as_vector(n, "n").texts()]
    whole_number("The number of levels", len(levels), 2, _MOST_LEVELS)
    return levels


_FUNCTIONS: dict[str, Callable[[Levels], pd.DataFrame]] = {
    "contr.treatment": contr_treatment,
    "contr.sum": contr_sum,
    "contr.helmert": contr_helmert,
    "contr.poly": contr_poly,
    "contr.SAS": contr_SAS,
}


@dataclass(frozen=True, eq=False)
class Contrast:
    """One entry of `contrasts=`: the name of a function, or a matrix."""

    name: str = ""
    matrix: Vector | None = None

    @classmethod
    def of(cls, variable: str, given: Any) -> "Contrast":
        """Check what the user gave for `variable`."""
        if isinstance(given, Contrast):
            return given
        if isinstance(given, str):
            return cls(choice(f"The contrast of {variable}", given.replace("_", "."), _FUNCTIONS))
        for name, function in _FUNCTIONS.items():
            if given is function:
                return cls(name)
        return cls(matrix=_as_matrix(variable, given))

    @classmethod
    def stored(cls, variable: str, contrast: StoredContrast) -> "Contrast":
        """The contrasts that a factor carries with it."""
        return cls.of(variable, contrast.name) if contrast.name else cls(matrix=contrast.matrix())

    def width(self, levels: int) -> int:
        """The number of columns, which is known before any is made."""
        return levels - 1 if self.matrix is None else min(levels - 1, self.matrix.values.shape[1])

    def coding(self, variable: str, levels: Sequence[str]) -> tuple[Floats, Sequence[str]]:
        """A row of numbers for each level, and the endings of the columns' names."""
        matrix = self.matrix
        if matrix is None:
            try:
                made = _FUNCTIONS[self.name](levels)
            except DataError as error:
                raise DataError(f"In the contrasts of {variable}: {error}") from None
            matrix = _as_matrix(variable, made)
        if len(matrix) != len(levels):
            raise ArgumentError(
                f"The contrast matrix of {variable} has {len(matrix)} rows, "
                f"but the factor has {len(levels)} levels in use."
            )
        width = self.width(len(levels))
        return matrix.values[:, :width], column_endings(matrix)[:width]

    def _r_expression(self) -> Expression:
        return quote(self.name or self.matrix)


def column_endings(matrix: Vector) -> Sequence[str]:
    """The names of a matrix's columns, or else their numbers."""
    return matrix.columns or [str(place + 1) for place in range(matrix.values.shape[1])]


def _as_matrix(variable: str, given: Any) -> Vector:
    try:
        values = np.array(given, dtype=float)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim != 2 or not values.size or not np.isfinite(values).all():
        raise ArgumentError(
            f"The contrast of {variable} must be a name such as 'contr.sum', one of the contr_ "
            "functions, or a matrix of numbers with a row for each level."
        )
    is_named = isinstance(given, pd.DataFrame) and not isinstance(given.columns, pd.RangeIndex)
    return Vector("matrix", values, columns=tuple(map(str, given.columns)) if is_named else ())


def checked_contrasts(contrasts: Mapping[str, Any] | None) -> dict[str, Contrast]:
    """The argument `contrasts`, safe from later changes."""
    if contrasts is not None and not isinstance(contrasts, Mapping):
        raise ArgumentError(
            f"contrasts must be a dict such as {{'f': 'contr.sum'}}, not {contrasts!r}."
        )
    return {str(name): Contrast.of(name, given) for name, given in (contrasts or {}).items()}
