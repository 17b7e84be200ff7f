"""A column with R's type."""

import functools
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.categorical import Factor
from rparity._core.values.format import number_label
from rparity._core.values.names import collated

Kind = Literal[
    "logical",
    "integer",
    "double",
    "date",
    "datetime",
    "character",
    "factor",
    "ordered",
    "matrix",
    "surv",
]
_NUMERIC_KINDS: tuple[Kind, ...] = ("logical", "integer", "double", "date", "datetime")
SECONDS_PER_DAY = 86_400
NA_CATEGORY = "<NA>"  # for the level that `addNA` makes, since pandas allows no missing category
LONG_CODE = 10**15  # from which the 15 digits of R's labels no longer tell integers apart
_CONTRASTS = "contrasts "
_FIRST_ROWS = 1_000  # which usually have every level


class StoredContrast(NamedTuple):
    """The contrasts that a factor carries: a function's name, or a row for each level."""

    name: str = ""
    rows: Sequence[Sequence[float]] = ()
    columns: Sequence[str] = ()

    def matrix(self) -> "Vector":
        """The rows, under the columns' names."""
        return Vector("matrix", np.array(self.rows, dtype=float), columns=tuple(self.columns))


@dataclass(frozen=True, eq=False)
class Vector:
    """An R vector. Its values may be shared with the data frame, so never write to them.

    | kind | values |
    |---|---|
    | logical, integer, double | float64, with NaN for NA |
    | date, datetime | the same, in days or seconds since 1970 |
    | character, factor, ordered | int32 positions in `levels`, with -1 for NA |
    | matrix, surv | float64, a column for each of `columns`; surv has time and 0/1 status |

    The levels of a character vector are in no particular order, and need not all occur.
    """

    kind: Kind
    values: np.ndarray
    levels: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    categories: pd.Index | None = None  # the user's own objects behind `levels`, if any
    unit: str = ""  # of doubles that are R's difftime, such as "days"
    integers: np.ndarray | None = None  # codes too long for doubles, whose digits a factor keeps

    @classmethod
    def of_texts(cls, texts: Sequence[str | None] | np.ndarray | pd.Series) -> Self:
        """A character vector."""
        codes, levels = pd.factorize(
            texts if isinstance(texts, pd.Series) else np.array(texts, dtype=object)
        )
        return cls("character", codes.astype(np.int32), tuple(map(str, levels.tolist())))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_coded(self) -> bool:
        """Whether the values are positions in `levels`."""
        return self.kind in ("character", "factor", "ordered")

    @property
    def is_factor(self) -> bool:
        """Whether this is a factor, ordered or not."""
        return self.kind in ("factor", "ordered")

    @property
    def is_matrix(self) -> bool:
        """Whether each row has several values."""
        return self.kind in ("matrix", "surv")

    @property
    def na_level(self) -> int | None:
        """The position of the level that stands for NA, if there is one. Its label is "NA"."""
        if self.categories is None or not {"NA", NA_CATEGORY}.intersection(self.levels):
            return None
        own = self.categories.tolist()
        return own.index(NA_CATEGORY) if NA_CATEGORY in own else None

    @property
    def contrast(self) -> StoredContrast | None:
        """R's `contrasts` attribute, which lasts as long as the levels stay the same."""
        name = None if self.categories is None else self.categories.name
        if not isinstance(name, str) or not name.startswith(_CONTRASTS + "[["):
            return None
        levels, *fields = json.loads(name.removeprefix(_CONTRASTS))
        return StoredContrast(*fields) if tuple(levels) == self.levels else None

    def with_contrast(self, contrast: StoredContrast | None) -> Self:
        """This factor with other contrasts, or none.

        They are kept as the name of the categories, which pandas passes on with the column.
        """
        categories = pd.Index(self.levels) if self.categories is None else self.categories
        name = contrast and _CONTRASTS + json.dumps([self.levels, *contrast])
        return replace(self, categories=categories.rename(name))

    @functools.cached_property
    def is_plainly_finite(self) -> bool:
        """Whether one quick pass rules out NA and Inf. Huge numbers may leave it open."""
        if self.is_coded:
            return bool(self.values.min(initial=0) >= 0)
        return math.isfinite(np.einsum("i->", self.values.ravel("K")))

    def missing(self) -> Bools:
        """For each row, whether any of its values is NA."""
        if self.is_coded:
            return self.values < 0
        return np.isnan(self.values).any(axis=1) if self.is_matrix else np.isnan(self.values)

    def take(self, rows: Ints | Bools) -> Self:
        """Some of the rows."""
        integers = None if self.integers is None else self.integers[rows]
        parts = (self.levels, self.columns, self.categories, self.unit, integers)
        return type(self)(self.kind, self.values[rows], *parts)

    def without_rows(self) -> "Vector":
        """The type and levels alone."""
        if self.kind in _PLAIN_TYPES and not self.unit:
            return _PLAIN_TYPES[self.kind]
        return self.take(np.empty(0, np.intp))

    def numbers(self) -> Floats:
        """The values as doubles; those of a factor are R's codes, from 1."""
        return (
            np.where(self.values < 0, np.nan, self.values + 1.0) if self.is_coded else self.values
        )

    def moments(self) -> np.ndarray:
        """Dates or times as NumPy's."""
        seconds = self.values * SECONDS_PER_DAY if self.kind == "date" else self.values
        with np.errstate(all="ignore"):
            return np.rint(seconds * 1e6).astype("datetime64[us]")

    def texts(self) -> list[str | None]:
        """R's `as.character`, with None for NA."""
        coded = self if self.is_coded else self.as_factor()
        texts = np.array([*coded.levels, None], dtype=object)
        if (na_level := coded.na_level) is not None:
            texts[na_level] = None
        return texts[coded.values].tolist()

    def as_factor(self) -> "Vector":
        """R's `as.factor`: a factor stays as it is, and other values give sorted levels."""
        if self.is_factor:
            return self
        if self.kind == "character":
            used = self.without_unused_levels()
            return used.with_levels(collated(used.levels), "factor")
        if self.integers is not None:
            stored = pd.arrays.IntegerArray(self.integers, self.missing())
            codes, distinct = pd.factorize(stored, sort=True)
            own = pd.Index(distinct.to_numpy(self.integers.dtype))
            return Vector("factor", codes.astype(np.int32), _long_labels(own), categories=own)
        codes, distinct = pd.factorize(self.values.ravel(order="F") + 0.0, sort=True)
        labels, own = _labels(self.kind, distinct), _own_values(self.kind, distinct)
        if len(set(labels)) == len(labels):
            return Vector("factor", codes.astype(np.int32), tuple(labels), categories=own)
        # Numbers that differ only beyond 15 digits share a label, and so a level.
        merged = Vector.of_texts(labels)
        own = own[np.unique(merged.values, return_index=True)[1]]
        return Vector("factor", recoded(codes, merged.values), merged.levels, categories=own)

    def with_levels(self, levels: Sequence[str], kind: Kind | None = None) -> "Vector":
        """The same labels as codes of other levels; a label that they lack becomes NA."""
        levels = tuple(levels)
        if levels == self.levels:
            return Vector(kind or self.kind, self.values, levels, categories=self.categories)
        places = {level: place for place, level in enumerate(levels)}
        new_codes = np.array([places.get(level, -1) for level in self.levels], dtype=np.int32)
        categories = None
        if self.categories is not None and (new_codes >= 0).sum() == len(levels):
            kept = np.argsort(new_codes)[len(new_codes) - len(levels) :]
            categories = self.categories[kept].rename(None)
        codes = recoded(self.values, new_codes)
        return Vector(kind or self.kind, codes, levels, categories=categories)

    def used_levels(self) -> Bools:
        """For each level, whether it occurs."""
        used = np.zeros(len(self.levels) + 1, dtype=bool)
        used[self.values[:_FIRST_ROWS]] = True
        if not used[:-1].all():
            used[self.values] = True
        return used[:-1]

    def without_unused_levels(self) -> "Vector":
        """R's `droplevels`."""
        used = self.used_levels()
        if used.all():
            return self
        return self.with_levels([self.levels[place] for place in np.flatnonzero(used)])

    def categorical(
        self, codes: Ints | None = None, *, ordered: bool | None = None
    ) -> pd.Categorical:
        """This factor, or other `codes` of its levels, for pandas, in the column's own values."""
        return Factor.from_codes(
            self.values if codes is None else codes,
            categories=list(self.levels) if self.categories is None else self.categories,
            ordered=self.kind == "ordered" if ordered is None else ordered,
        )

    def predicted(self, codes: Ints, index: pd.Index, *, ordered: bool = False) -> pd.Series:
        """Predicted classes, from positions among this response's levels, with -1 for NA."""
        return pd.Series(self.categorical(codes, ordered=ordered), index, copy=False)


_PLAIN_TYPES = {kind: Vector(kind, np.empty(0)) for kind in _NUMERIC_KINDS}


def factor_of(codes: Ints, levels: Sequence[str | None], *, ordered: bool = False) -> Vector:
    """A factor whose levels may repeat, and then merge, or be None, the level for NA."""
    places = {level: place for place, level in enumerate(dict.fromkeys(levels))}
    if len(places) < len(levels):
        codes = recoded(codes, [places[level] for level in levels])
    own = [NA_CATEGORY if level is None else level for level in places]
    categories = pd.Index(own) if None in places else None
    labels = tuple(own) if categories is None else with_na_label(own)
    return Vector("ordered" if ordered else "factor", codes, labels, categories=categories)


def with_na_label(categories: Sequence[str]) -> tuple[str, ...]:
    """R writes the level for NA as "NA", unless that would make two levels read the same."""
    if NA_CATEGORY not in categories or "NA" in categories:
        return tuple(categories)
    return tuple("NA" if text == NA_CATEGORY else text for text in categories)


def recoded(codes: Ints, new_codes: Sequence[int] | Ints) -> Ints:
    """Look up each code in `new_codes`, keeping -1 for NA."""
    return np.append(new_codes, -1).astype(np.int32)[codes]


def _labels(kind: Kind, values: Floats) -> list[str]:
    if kind == "logical":
        return ["TRUE" if value else "FALSE" for value in values]
    if kind == "integer":
        return [str(int(value)) for value in values]
    if kind in ("date", "datetime"):
        texts = np.datetime_as_string(Vector(kind, values).moments(), unit="s")
        return [str(text).removesuffix("T00:00:00").replace("T", " ") for text in texts]
    return [number_label(value) for value in values]


def _long_labels(integers: pd.Index) -> tuple[str, ...]:
    return tuple(str(n) if abs(n) >= LONG_CODE else number_label(n) for n in integers.tolist())


def _own_values(kind: Kind, values: Floats) -> pd.Index:
    if kind in ("date", "datetime"):
        return pd.Index(Vector(kind, values).moments())
    return pd.Index(values.astype({"logical": bool, "integer": np.int64}.get(kind, float)))
