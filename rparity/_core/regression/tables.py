"""Tables of tests, as R prints them. In a column, None is R's NA, and NaN is its NaN."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from rparity._core.results import Printout
from rparity._core.values.arithmetic import round_to, zap_small
from rparity._core.values.format import format_numbers, format_p_values
from rparity._core.values.frames import row_name
from rparity._core.values.layout import matrix_lines, named_vector_lines, pad_together

Column = Sequence[float | None]

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_LEGEND = ["---", "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"]
_NOT_ZAPPED = ("F", "F value", "F values", "Chisq")


class Anova(Printout):
    """The result of `anova`, `drop1` or `add1`. Its numbers are in `table`."""

    def __init__(
        self, heading: str, rows: Sequence[str], columns: Mapping[str, Column], digits: int = 5
    ) -> None:
        self._heading, self._rows, self._columns = heading, list(rows), dict(columns)
        self._digits = digits

    @property
    def table(self) -> pd.DataFrame:
        """The numbers, under R's names for the rows and columns."""
        return pd.DataFrame({name: _numbers(c) for name, c in self._columns.items()}, self._rows)

    def __getitem__(self, column: str) -> pd.Series:
        return self.table[column]

    __iter__ = None  # `__getitem__` does not make it a sequence

    def _by_criterion(self) -> "Anova":
        """The same rows, from the best to the worst."""
        table = self.table
        order = np.argsort(table.get("AIC", table.get("Cp", table.get("Deviance"))), kind="stable")
        columns = {name: [cells[row] for row in order] for name, cells in self._columns.items()}
        return Anova(self._heading, [self._rows[row] for row in order], columns)

    def _text(self) -> str:
        cells = [_anova_cells(name, column, self._digits) for name, column in self._columns.items()]
        lines = _table_lines(self._rows, self._columns, cells, missing="")
        return "\n".join([self._heading, *lines] if self._heading else lines)


class PlainAnova(Anova):
    """One that R keeps as a plain data frame, and prints so."""

    def _text(self) -> str:
        return "\n".join(number_lines(self.table, missing="NA"))


class FrameTable(Printout):
    """A table under a heading, printed as a data frame with blanks for NA. It is in `table`."""

    def __init__(self, heading: str, table: pd.DataFrame) -> None:
        self._heading, self.table = heading, table

    def __getitem__(self, column: str) -> pd.Series:
        return self.table[column]

    __iter__ = None  # `__getitem__` does not make it a sequence

    def _text(self) -> str:
        cells = [_frame_cells(column) for _, column in self.table.items()]
        rows = [row_name(label) for label in self.table.index]
        lines = matrix_lines(rows, list(self.table.columns), cells)
        return "\n".join([self._heading, *lines] if self._heading else lines)


def _frame_cells(column: pd.Series) -> list[str]:
    if not pd.api.types.is_numeric_dtype(column):
        return column.tolist()
    cells = format_numbers(column)
    return ["" if math.isnan(value) else cell for value, cell in zip(column, cells, strict=True)]


def number_lines(
    values: pd.Series | pd.DataFrame, digits: int = 7, missing: str = "NaN"
) -> list[str]:
    """R's `print` of a named vector, or of a matrix, whose columns each have their own format."""
    if isinstance(values, pd.Series):
        return named_vector_lines(values.index, format_numbers(values, digits, missing=missing))
    cells = [format_numbers(column, digits, missing=missing) for _, column in values.items()]
    return matrix_lines(values.index, values.columns, cells)


def correlation_lines(
    correlation: pd.DataFrame | None, decimals: int, nsmall: int = 0
) -> list[str]:
    """The lower triangle of the estimates' correlations, under R's heading."""
    if correlation is None or len(correlation) < 2:
        return []
    names, lower = list(correlation.index), np.tril_indices(len(correlation), -1)
    cells = np.full(correlation.shape, "", dtype=object)
    rounded = round_to(correlation.to_numpy()[lower], decimals)
    cells[lower] = format_numbers(rounded, nsmall=nsmall, missing="NaN")
    table = matrix_lines(names[1:], names[:-1], cells[1:, :-1].T.tolist(), right=False)
    return ["", "Correlation of Coefficients:", *table]


def coefficient_lines(
    names: Sequence[str],
    columns: Mapping[str, Column],
    digits: int,
    *,
    estimates: int = 2,
    has_p_values: bool = True,
    stars: bool = True,
    missing: str = "NA",
) -> list[str]:
    """R's `printCoefmat`.

    The first `estimates` columns share one format. Test statistics follow, and p-values come last.
    """
    numbers = [_numbers(column) for column in columns.values()]
    test_digits = _test_digits(digits)
    shared = np.array(numbers[:estimates])
    sizes = np.abs(shared[np.isfinite(shared) & (shared != 0)])
    decimals = digits - 1 - (math.floor(math.log10(sizes.min())) if len(sizes) else -1)
    statistics = np.array(numbers[estimates : len(numbers) - has_p_values])
    cells = [
        *_formatted_together(round_to(shared, max(1, decimals)), digits),
        *_formatted_together(round_to(statistics, test_digits), digits),
        *([format_p_values(numbers[-1], test_digits)] if has_p_values else []),
    ]
    return _table_lines(names, columns, cells, missing, stars and has_p_values)


def _test_digits(digits: int) -> int:
    return max(1, min(5, digits - 1))


def _formatted_together(columns: np.ndarray, digits: int) -> list[list[str]]:
    return np.reshape(format_numbers(columns.ravel(), digits), columns.shape).tolist()


def _numbers(column: Column) -> np.ndarray:
    return np.array(column, dtype=float)


def _is_p_value(name: str) -> bool:
    return name.startswith(("Pr(", "P("))


def _anova_cells(name: str, column: Column, digits: int) -> list[str]:
    if _is_p_value(name):
        return format_p_values(_numbers(column), _test_digits(digits))
    if name in _NOT_ZAPPED:
        return format_numbers(round_to(_numbers(column), _test_digits(digits)), digits)
    return format_numbers(zap_small(_numbers(column), digits), digits)


def _table_lines(
    rows: Sequence[str],
    columns: Mapping[str, Column],
    cells: Sequence[list[str]],
    missing: str,
    stars: bool | None = None,
) -> list[str]:
    names = list(columns)
    shown = [_with_missing(*pair, missing) for pair in zip(columns.values(), cells, strict=True)]
    has_stars = _is_p_value(names[-1]) if stars is None else stars
    p_values = _numbers(columns[names[-1]] if has_stars else [])
    if not (p_values < 0.1).any():
        return matrix_lines(rows, names, shown)
    marks = [next((mark for limit, mark in _STARS if p <= limit), " ") for p in p_values]
    return [*matrix_lines(rows, [*names, ""], [*shown, pad_together(marks)]), *_LEGEND]


def _with_missing(column: Column, cells: list[str], missing: str) -> list[str]:
    return [
        missing if value is None else "NaN" if math.isnan(value) else cell
        for value, cell in zip(column, cells, strict=True)
    ]
