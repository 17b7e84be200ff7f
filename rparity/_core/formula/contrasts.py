"""How a factor becomes columns of numbers."""

import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, strict, whole_number
from rparity._core.errors import ArgumentError, DataError, FormulaError
from rparity._core.formula.bases import column_sums, orthogonal_polynomials
from rparity._core.formula.householder import Householder
from rparity._core.formula.operators import one_number, one_text
from rparity._core.formula.quote import quote
from rparity._core.formula.syntax import Expression, Name, String
from rparity._core.values.arithmetic import mean
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import StoredContrast, Vector

Levels = int | Sequence[Any]
_MOST_LEVELS = 50_000
_MOST_ORDERED_LEVELS = 95
_MOST_DENSE_LEVELS = 2_000


@strict
def contr_treatment(n: Levels, base: int = 1) -> pd.DataFrame:
    """Contrasts of each level against one of them.

    Args:
        n: The levels, or their number.
        base: The number of that level, from 1.

    Returns:
        A row for each level, and a column for each contrast.

    Examples:
        >>> contr_treatment(["a", "b", "c"], base=2)
             a    c
        a  1.0  0.0
        b  0.0  0.0
        c  0.0  1.0
    """
    levels = _levels(n)
    others = np.delete(np.arange(len(levels)), whole_number("base", base, 1, len(levels)) - 1)
    matrix = np.zeros((len(levels), len(others)))
    matrix[others, np.arange(len(others))] = 1
    return pd.DataFrame(matrix, levels, [levels[place] for place in others], copy=False)


@strict
def contr_SAS(n: Levels) -> pd.DataFrame:
    """Contrasts of each level against the last.

    Args:
        n: The levels, or their number.

    Returns:
        A row for each level, and a column for each contrast.

    Examples:
        >>> contr_SAS(3).to_numpy().tolist()
        [[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]]
    """
    return contr_treatment(n, len(_levels(n)))


@strict
def contr_sum(n: Levels) -> pd.DataFrame:
    """Contrasts of each level but the last against the mean of all levels.

    Args:
        n: The levels, or their number.

    Returns:
        A row for each level, and a column for each contrast.

    Examples:
        >>> contr_sum(3).to_numpy().tolist()
        [[1.0, 0.0], [0.0, 1.0], [-1.0, -1.0]]
    """
    levels = _levels(n)
    matrix = np.eye(len(levels), len(levels) - 1)
    matrix[-1] = -1
    return pd.DataFrame(matrix, levels)


@strict
def contr_helmert(n: Levels) -> pd.DataFrame:
    """Contrasts of each level against the mean of the levels before it.

    Args:
        n: The levels, or their number.

    Returns:
        A row for each level, and a column for each contrast.

    Examples:
        >>> contr_helmert(3).to_numpy().tolist()
        [[-1.0, -1.0], [1.0, -1.0], [0.0, 2.0]]
    """
    levels = _levels(n)
    rows, columns = np.arange(len(levels))[:, None], np.arange(1, len(levels))
    return pd.DataFrame((rows == columns) * columns - (rows < columns), levels, dtype=float)


@strict
def contr_poly(n: Levels, scores: Sequence[float] | None = None) -> pd.DataFrame:
    """Contrasts that are orthogonal polynomials, the default for an ordered factor.

    Args:
        n: The levels, or their number.
        scores: A number for each level; by default they are evenly spaced.

    Returns:
        A row for each level, and a column for each contrast.

    Examples:
        >>> contr_poly(3)[".Q"].round(4).tolist()
        [0.4082, -0.8165, 0.4082]
    """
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


_FUNCTIONS: dict[str, Callable[..., pd.DataFrame]] = {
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


def contrast_of(name: str, factor: Vector) -> Contrast:
    """The contrasts that a factor carries, or else R's default for its kind."""
    if stored := factor.contrast:
        return Contrast.stored(name, stored)
    return Contrast("contr.poly" if factor.kind == "ordered" else "contr.treatment")


def contrast_name(argument: Expression, env: Collection[str]) -> Expression:
    """An argument of `C`, in which a bare `sum` or `contr.sum` stands for that function's name."""
    if isinstance(argument, Name) and argument.name not in env:
        name = "contr." + argument.name.removeprefix("contr.")
        return String(name) if name in _FUNCTIONS else argument
    return argument


def with_contrasts(
    object: Vector,
    contr: Vector | None = None,
    how_many: Vector | None = None,
    *,
    base: Vector | None = None,
    scores: Vector | None = None,
) -> Vector:
    """R's `C`: a factor that carries its contrasts."""
    if not object.is_coded:
        raise FormulaError("C() needs a factor, as in C(factor(x), sum)")
    factor = object.as_factor()
    count = len(factor.levels)
    if contr is None or contr.kind == "character":
        default = "contr.poly" if factor.kind == "ordered" else "contr.treatment"
        name = Contrast.of("C()", default if contr is None else one_text("contr", contr)).name
        if how_many is None and base is None and scores is None:
            return factor.with_contrast(StoredContrast(name))
        contr = _contrast_matrix(name, Vector.of_texts(factor.levels), base, scores=scores)
    if len(contr) != count or contr.is_coded or contr.missing().any():
        raise FormulaError(f"the contrasts need a row of numbers for each of {count} levels")
    width = int(min(max(one_number("how.many", how_many, count - 1), 1), count - 1))
    given = contr.values.reshape(count, -1)
    names = [*contr.columns, *[""] * width][:width] if contr.columns else []
    return factor.with_contrast(StoredContrast("", _completed(given)[:, :width].tolist(), names))


def _completed(given: Floats) -> Floats:
    """Contrasts for all degrees of freedom: R adds columns that are orthogonal to those given."""
    count, width = given.shape
    if width >= count - 1:
        return given
    qr = Householder(np.column_stack([np.ones(count), given]))
    if len(qr.kept) <= width:
        raise FormulaError("singular contrast matrix")
    return np.column_stack([given, *map(qr.basis_vector, range(width + 1, count))])


def _contrast_matrix(
    name: str, /, n: Vector, base: Vector | None = None, *, scores: Vector | None = None
) -> Vector:
    options: dict[str, Any] = {} if base is None else {"base": int(one_number("base", base))}
    options |= {} if scores is None else {"scores": scores}
    levels = int(one_number("n", n)) if len(n) == 1 else n.texts()
    if (levels if isinstance(levels, int) else len(levels)) > _MOST_DENSE_LEVELS:
        raise FormulaError(f"a matrix of contrasts can have at most {_MOST_DENSE_LEVELS:,} rows")
    return _as_matrix(name, _FUNCTIONS[name](levels, **options))


CONTRAST_MATRICES = {name: functools.partial(_contrast_matrix, name) for name in _FUNCTIONS}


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
