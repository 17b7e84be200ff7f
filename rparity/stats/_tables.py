"""Tables of tests, as R prints them. In a column, None is R's NA, and NaN is its NaN."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from rparity._core.results import Printout
from rparity._core.values.arithmetic import round_to, zap_small
from rparity._core.values.format import format_numbers, format_p_values
from rparity._core.values.layout import matrix_lines, pad_together

Column = Sequence[float | None]

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_LEGEND = ["---", "Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"]
_ANOVA_DIGITS = 5


class Anova(Printout):
    """The result of `anova`, `drop1` or `add1`. Its numbers are in `table`."""

    def __init__(self, heading: str, rows: Sequence[str], columns: Mapping[str, Column]) -> None:
        self._heading, self._rows, self._columns = heading, list(rows), dict(columns)

    @property
    def table(self) -> pd.DataFrame:
        """The numbers, under R's names for the rows and columns."""
        return pd.DataFrame({name: _numbers(c) for name, c in self._columns.items()}, self._rows)

    def __getitem__(self, column: str) -> pd.Series:
        return self.table[column]

    __iter__ = None  # `__getitem__` does not make it a sequence

    def _text(self) -> str:
        cells = {name: _anova_cells(name, column) for name, column in self._columns.items()}
        lines = _table_lines(self._rows, self._columns, cells, missing="")
        return "\n".join([self._heading, *lines] if self._heading else lines)


def coefficient_lines(
    names: Sequence[str], columns: Mapping[str, Column], digits: int
) -> list[str]:
    """R's `printCoefmat` of estimates, standard errors, statistics and p-values."""
    estimates, errors, statistics, p_values = columns.values()
    both, test_digits = _numbers([*estimates, *errors]), max(1, min(5, digits - 1))
    sizes = np.abs(both[np.isfinite(both) & (both != 0)])
    decimals = digits - 1 - (math.floor(math.log10(sizes.min())) if len(sizes) else -1)
    shared = format_numbers(round_to(both, max(1, decimals)), digits)
    cells = [
        shared[: len(names)],
        shared[len(names) :],
        format_numbers(round_to(_numbers(statistics), test_digits), digits),
        format_p_values(_numbers(p_values), test_digits),
    ]
    return _table_lines(names, columns, dict(zip(columns, cells, strict=True)), missing="NA")


def _numbers(column: Column) -> np.ndarray:
    return np.array(column, dtype=float)


def _anova_cells(name: str, column: Column) -> list[str]:
    if name.startswith("Pr("):
        return format_p_values(_numbers(column), _ANOVA_DIGITS - 1)
    if name in ("F", "F value"):
        return format_numbers(round_to(_numbers(column), _ANOVA_DIGITS - 1), _ANOVA_DIGITS)
    return format_numbers(zap_small(_numbers(column), _ANOVA_DIGITS), _ANOVA_DIGITS)


def _table_lines(
    rows: Sequence[str], columns: Mapping[str, Column], cells: Mapping[str, list[str]], missing: str
) -> list[str]:
    names = list(columns)
    shown = [_with_missing(columns[name], cells[name], missing) for name in names]
    p_values = _numbers(columns[names[-1]] if names[-1].startswith("Pr(") else [])
    if not (p_values < 0.1).any():
        return matrix_lines(rows, names, shown)
    stars = [next((mark for limit, mark in _STARS if p <= limit), " ") for p in p_values]
    return [*matrix_lines(rows, [*names, ""], [*shown, pad_together(stars)]), *_LEGEND]


def _with_missing(column: Column, cells: list[str], missing: str) -> list[str]:
    return [
        missing if value is None else "NaN" if math.isnan(value) else cell
        for value, cell in zip(column, cells, strict=True)
    ]
