"""An object of R's as it stands in a file: a type, a value and attributes, and no behaviour."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import DataError
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.times import SECONDS_IN
from rparity._core.values.vector import Kind, StoredContrast, Vector, factor_of

NA_INTEGER = -(2**31)
NUMBERS = frozenset(["logical", "integer", "double"])
LISTS = frozenset(["list", "expression", "pairlist", "language"])
_SIZED = NUMBERS | LISTS | {"complex", "raw", "character", "environment"}
_S4_NULL = "\x01NULL\x01"


class RObject:
    """One object. Asking it for what it lacks is a DataError, and NULL is empty and false.

    | `type` | `value` |
    |---|---|
    | logical, integer | int32 array, with `NA_INTEGER` |
    | double, complex, raw | float64, complex128 or uint8 array |
    | character | list of str, with None for NA; a long one is an Arrow array |
    | list, expression, pairlist, language | list of objects; a call's function comes first |
    | symbol | its name |
    | environment | dict of its variables; `parent` is the enclosing one |
    | closure | None; `parent` is its environment |
    | NULL, S4, and all others | None |
    """

    __slots__ = ("_value", "attributes", "parent", "type")

    def __init__(
        self, type: str, value: Any = None, attributes: dict[str, "RObject"] | None = None
    ) -> None:
        self.type = type
        self._value: Any | Callable[[], Any] = value
        self.attributes = attributes or {}
        self.parent: RObject | None = None

    @property
    def value(self) -> Any:
        """The content. What R stored in short, such as `1:n`, is written out on first use."""
        if callable(self._value):
            self._value = self._value()
        return self._value

    def __repr__(self) -> str:
        return f"<R {'/'.join(self.classes) or self.type}>"

    def __bool__(self) -> bool:
        return self.type != "NULL"

    def __len__(self) -> int:
        return len(self.value) if self.type in _SIZED else 0

    def __iter__(self) -> Iterator["RObject"]:
        return iter(self._content(LISTS, "a list") if self else ())

    def __contains__(self, name: str) -> bool:
        return bool(self.get(name))

    def __getitem__(self, key: str | int) -> "RObject":
        """`x[[key]]`, where a position counts from 0."""
        if isinstance(key, str):
            if key not in (self.value if self.type == "environment" else self.names):
                raise DataError(f"{self!r} has no component {key!r}")
            return self.get(key)
        items = self._content(LISTS, "a list")
        if not -len(items) <= key < len(items):
            raise DataError(f"{self!r} has only {len(items)} components")
        return items[key]

    def get(self, name: str) -> "RObject":
        """`x[[name]]` of a list, call or environment, which is NULL if there is none."""
        if self.type == "environment":
            return self.value.get(name, NULL)
        names = self.names if self.type in LISTS else []
        return self[names.index(name)] if name in names else NULL

    def items(self) -> list[tuple[str, "RObject"]]:
        """The components with their names, which may be empty."""
        if self.type == "environment":
            return list(self.value.items())
        return list(zip(self.names or [""] * len(self), self, strict=True))

    def attr(self, name: str) -> "RObject":
        """An attribute or S4 slot, which is NULL if there is none."""
        found = self.attributes.get(name, NULL)
        return NULL if found.type == "symbol" and found.value == _S4_NULL else found

    def slot(self, name: str) -> "RObject":
        """`x@name`, or an attribute that must be there."""
        if name not in self.attributes:
            raise DataError(f"{self!r} has no slot or attribute {name!r}")
        return self.attr(name)

    @property
    def classes(self) -> list[str]:
        """The class attribute, most specific first."""
        found = self.attr("class")
        return found.labels() if found.type == "character" else []

    @property
    def names(self) -> list[str]:
        """R's `names`, or no names at all."""
        if "names" not in self.attributes and len(self.attr("dimnames")) == 1:
            return self.dimnames[0]
        return self.attr("names").labels()

    @property
    def shape(self) -> tuple[int, ...]:
        """R's `dim`, or else the length."""
        return tuple(self.attr("dim").integers().tolist()) or (len(self),)

    @property
    def dimnames(self) -> list[list[str]]:
        """The names along each dimension, each list empty if there are none."""
        return [names.labels() for names in self.attr("dimnames")] or [[] for _ in self.shape]

    def numbers(self) -> Floats:
        """Doubles in the object's shape, with NaN for NA. A factor gives its codes, from 1."""
        values = self._content(NUMBERS, "numbers") if self else np.empty(0)
        if values.dtype.kind == "i":
            values = np.where(values == NA_INTEGER, np.nan, values)
        return self._shaped(values)

    def integers(self, missing: int | None = None) -> Ints:
        """Whole numbers in the object's shape. NA is an error unless `missing` stands for it."""
        values = self.numbers()
        if missing is not None:
            values = np.where(np.isnan(values), missing, values)
        if not (np.abs(values) < 2**63).all():
            raise DataError(f"{self!r} has a missing value where a whole number is needed")
        return values.astype(np.int64)

    def strings(self) -> list[str | None]:
        """R's `as.character` of a vector, a factor or a symbol, with None for NA."""
        if self.type == "symbol":
            return [self.value]
        if self.type in NUMBERS:
            return self.vector().texts()
        texts = self._content({"character"}, "text") if self else []
        return texts if isinstance(texts, list) else texts.to_pylist()

    def labels(self) -> list[str]:
        """The strings, with "NA" for NA."""
        return ["NA" if text is None else text for text in self.strings()]

    def item(self) -> Any:
        """A single bool, int, float or str. NULL and an NA other than a double's are None."""
        if not self:
            return None
        values = self.numbers().ravel() if self.type in NUMBERS else self.strings()
        if len(values) != 1:
            raise DataError(f"{self!r} has {len(values)} values where one is needed")
        if self.type in ("logical", "integer"):
            whole = int(self.value[0])
            return None if whole == NA_INTEGER else bool(whole) if self.type == "logical" else whole
        return float(self.value[0]) if self.type == "double" else values[0]

    def vector(self) -> Vector:
        """A vector, factor, date, time, matrix or `Surv` as formulas hold it."""
        classes = self.classes
        if self.type == "character":
            return Vector.of_texts(self.strings())
        if "factor" in classes:
            return self._factor()
        if len(self.shape) == 2:
            kind: Kind = "surv" if "Surv" in classes else "matrix"
            return Vector(kind, self.numbers(), columns=tuple(self.dimnames[1]))
        values = self.numbers().ravel(order="F")
        if "Date" in classes or "POSIXct" in classes:
            return Vector("date" if "Date" in classes else "datetime", values)
        if "difftime" in classes and (unit := self.attr("units").item()) in SECONDS_IN:
            return Vector("double", values, unit=unit)
        return Vector(self.type if self else "logical", values)  # type: ignore[arg-type]

    def row_index(self) -> pd.Index:
        """The index of a data frame, in which R's row 1 has the label 0."""
        names = self.attr("row.names")
        if names.type == "character":
            return pd.Index(names.labels())
        numbers = names.integers(missing=NA_INTEGER)
        if len(numbers) == 2 and numbers[0] == NA_INTEGER:
            return pd.RangeIndex(abs(numbers[1]))
        return pd.Index(numbers - 1)

    def _factor(self) -> Vector:
        stored, levels = self._content({"integer"}, "a factor"), self.attr("levels")
        codes = np.where(stored == NA_INTEGER, 0, stored) - 1
        if levels.type != "character" or ((codes < -1) | (codes >= len(levels))).any():
            raise DataError("a factor has codes that are none of its levels")
        made = factor_of(codes, levels.strings(), ordered="ordered" in self.classes)
        contrast = self.attr("contrasts")
        return made.with_contrast(contrast.contrast()) if contrast else made

    def contrast(self) -> StoredContrast:
        """A factor's contrasts, which R keeps as a matrix or as the name of a function."""
        if self.type == "character":
            return StoredContrast(name=self.item())
        if len(self.shape) != 2:
            raise DataError("a factor's contrasts are neither a name nor a plain matrix")
        return StoredContrast(rows=self.numbers().tolist(), columns=self.dimnames[1])

    def _content(self, types: frozenset[str] | set[str], wanted: str) -> Any:
        if self.type not in types:
            raise DataError(f"{self!r} stands where {wanted} should be")
        return self.value

    def _shaped(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(self.shape, order="F") if "dim" in self.attributes else values


NULL = RObject("NULL")
