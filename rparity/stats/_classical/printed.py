"""pandas objects of numbers that print as R's vectors and matrices."""

import pandas as pd

from rparity._core.values.format import format_numbers
from rparity._core.values.layout import matrix_lines, named_vector_lines, vector_lines


class NumberVector(pd.Series):
    """A Series of numbers that prints as R's vector; a RangeIndex stands for no names."""

    @property
    def _constructor(self) -> type["NumberVector"]:
        return NumberVector

    def __repr__(self) -> str:
        if self.empty or self.dtype.kind not in "if":
            return super().__repr__()
        if isinstance(self.index, pd.RangeIndex):
            return "\n".join(vector_lines(_cells(self)))
        return "\n".join(named_vector_lines(list(map(str, self.index)), _cells(self)))


class NumberMatrix(pd.DataFrame):
    """A DataFrame of numbers that prints as R's matrix; a RangeIndex stands for no names."""

    @property
    def _constructor(self) -> type["NumberMatrix"]:
        return NumberMatrix

    def __repr__(self) -> str:
        if self.empty or any(dtype.kind not in "if" for dtype in self.dtypes):
            return super().__repr__()
        is_titled = self.index.name is not None or self.columns.name is not None
        titles = (str(self.index.name or ""), str(self.columns.name or "")) if is_titled else None
        rows, names = _labels(self.index, "[{},]"), _labels(self.columns, "[,{}]")
        cells = [_cells(column) for _, column in self.items()]
        return "\n".join(matrix_lines(rows, names, cells, titles=titles))


def _cells(values: pd.Series) -> list[str]:
    return format_numbers(values, scientific=None if values.dtype.kind == "f" else False)


def _labels(axis: pd.Index, pattern: str) -> list[str]:
    if isinstance(axis, pd.RangeIndex):
        return [pattern.format(place + 1) for place in range(len(axis))]
    return list(map(str, axis))
