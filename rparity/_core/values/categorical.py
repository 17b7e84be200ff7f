"""A factor for pandas: it holds a column's own values, and knows them by R's labels too."""

import datetime
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from rparity._core.values.arrays import Bools, Ints
from rparity._core.values.format import number_label


def label_of(value: Any) -> str:
    """R's text for one of Python's values."""
    if type(value) is str:
        return value
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        return number_label(float(value))
    text = str(value)
    return text.removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else text


def with_plain_factors(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with pandas' own class for each `Factor`, so that its pickle names none of ours."""
    plain = frame.copy(deep=False)
    for place, (_, column) in enumerate(frame.items()):
        if isinstance(column.array, Factor):
            plain.isetitem(place, pd.Categorical.from_codes(column.array.codes, dtype=column.dtype))
    return plain


class Factor(pd.Categorical):
    """A `pandas.Categorical` that equals `1` and `"1"` alike, as R's factors do."""

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, pd.Series | pd.Index | pd.DataFrame):
            return NotImplemented
        is_many = types.is_list_like(other) and not isinstance(other, tuple)
        if is_many and len(other) != len(self):
            raise ValueError("Lengths must match.")
        return (self.codes == self._codes_of(other if is_many else [other])) & (self.codes >= 0)

    def __ne__(self, other: Any) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else ~equal

    def __lt__(self, other: Any) -> Any:
        return super().__lt__(self._category_for(other))

    def __le__(self, other: Any) -> Any:
        return super().__le__(self._category_for(other))

    def __gt__(self, other: Any) -> Any:
        return super().__gt__(self._category_for(other))

    def __ge__(self, other: Any) -> Any:
        return super().__ge__(self._category_for(other))

    __hash__ = None  # type: ignore[assignment]

    def isin(self, values: Any) -> Bools:
        """Whether each value is among `values`, by itself or by its label."""
        found = super().isin(values)
        return found | (np.isin(self.codes, self._codes_of(values)) & (self.codes >= 0))

    def _category_for(self, other: Any) -> Any:
        code = self._codes_of([other])[0] if types.is_scalar(other) else -1
        return self.categories[code] if code >= 0 else other

    def _codes_of(self, values: Any) -> Ints:
        """For each value the position of its category, or -1."""
        own = self.categories.tolist()
        places = {
            write(value): place for write in (str, label_of) for place, value in enumerate(own)
        }
        places |= {category: place for place, category in enumerate(own)}
        is_array = hasattr(values, "dtype")
        codes, distinct = pd.factorize(values if is_array else np.fromiter(values, object))
        found = [places.get(value, places.get(label_of(value), -1)) for value in distinct]
        return np.array([*found, -1])[codes]
