"""R's values in the few forms in which they are compared, whole or as sums."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.rfile.objects import RObject
from rparity._core.values.arrays import Floats
from rparity._core.values.times import MOMENTS, as_moments
from rparity._core.values.vector import Vector
from rparity.testing._sums import Sums, digest, label_sums, number_sums

Cells = Floats | list[str | None]

# A wider matrix is one long column, and a longer list of single values is a vector.
MOST_COLUMNS = 30


class Labels(NamedTuple):
    """Levels or names. They may be people's, so a golden file keeps only the digests."""

    in_order: str
    in_any_order: str
    texts: Sequence[str] | None = None

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Labels":
        """Those of levels."""
        return cls(digest(json.dumps([*texts])), digest(json.dumps(sorted(texts))), texts)

    @classmethod
    def of_names(cls, names: Sequence[str]) -> "Labels":
        """Those of names, in which a dot equals an underscore, and padding does not count."""
        return cls.of([spelling(name.strip()) for name in names])._replace(texts=names)


@dataclass(frozen=True)
class Column:
    """Values of one type. Times are their ISO text, and logical values are numbers."""

    kind: str  # "numbers", "text", "factor" or "times"
    cells: Cells | Sums
    levels: Labels | None = None
    unit: str = ""  # of a difftime


@dataclass(frozen=True)
class Grid:
    """A vector, matrix, array, table or data frame. Its columns hold the cells in R's order."""

    form: str  # "vector", "array", "table" or "frame"
    shape: tuple[int, ...]
    columns: list[Column]
    axes: list[Labels | None]
    has_row_names: bool  # whether the names of the first axis are those of rows
    rough: Labels | None = None  # in a golden file, `rough_digests` of the cells

    def header(self) -> Sequence[str]:
        """The names of a data frame's columns."""
        return (self.axes[1].texts or []) if self.axes[1] else []


@dataclass(frozen=True)
class Parts:
    """A list. One with a class is a result, of which Python need not have every part."""

    names: list[str]
    parts: list["Value"]
    is_result: bool
    keys: Labels | None = None  # in place of `names`, for a list so long that they may be people's


class Other(NamedTuple):
    """NULL, code with the digest of its text, or what has no counterpart, with its class."""

    kind: Literal["NULL", "code", "opaque"]
    text: str = ""


Value = Grid | Parts | Other


def spelling(name: str) -> str:
    """R's name as Python spells it."""
    return name.replace(".", "_")


def code_digest(code: str) -> str:
    """A fingerprint of a formula or call, whatever its blanks."""
    return digest("".join(code.split()))


def value_of(item: RObject) -> Value:
    """The value that plain.R sent."""
    classes = item.classes
    if not item:
        return Other("NULL")
    if "opaque" in classes:
        return Other("opaque", item.item())
    if "code" in classes:
        return Other("code", code_digest(item.item()))
    if "data.frame" in classes:
        return _frame(item)
    if item.type != "list":
        return _array(item)
    return _list(item)


def column_of(vector: Vector) -> Column:
    """The values of a vector, R's or Python's."""
    if vector.kind in MOMENTS:
        return Column("times", _iso_texts(vector))
    if vector.is_factor:
        return Column("factor", vector.texts(), Labels.of(vector.levels))
    if vector.is_coded:
        return Column("text", vector.texts())
    return Column("numbers", vector.numbers(), unit=vector.unit)


def is_by_column(shape: tuple[int, ...]) -> bool:
    """Whether a matrix of this shape is kept column by column."""
    return len(shape) == 2 and 0 < shape[1] <= MOST_COLUMNS


def rough_digests(columns: Sequence[Column]) -> Labels:
    """Fingerprints of the cells that ignore their last digits, to recognise another order."""
    ordered, unordered = [], []
    for cells in (column.cells for column in columns):
        if isinstance(cells, list):
            ordered.append(digest(json.dumps(cells)))
            unordered.append(digest(json.dumps(sorted(c for c in cells if c is not None))))
        else:
            rough = np.nan_to_num(np.arcsinh(cells), nan=1e3).clip(-2e3, 2e3).astype("<f4") + 0
            ordered.append(digest("", rough.tobytes()))
            unordered.append(digest("", np.sort(rough).tobytes()))
    return Labels(digest("".join(ordered)), digest("".join(unordered)))


def part_path(path: str, name: str, place: int) -> str:
    """How R would reach a part of a list."""
    return f"{path}${name}" if name else f"{path}[[{place + 1}]]"


def without_rows(value: Value, path: str, may_be_a_row: bool = False) -> Value:
    """What a golden file may keep. The path seeds the sums, so that no two can be combined."""
    if isinstance(value, Parts):
        may_be_a_row |= len(value.parts) > MOST_COLUMNS and not value.is_result
        parts = [
            without_rows(part, part_path(path, name, place), may_be_a_row)
            for place, (name, part) in enumerate(zip(value.names, value.parts, strict=True))
        ]
        return replace(value, parts=parts, keys=_hidden(value.keys))
    if isinstance(value, Other):
        return value
    axes = [_hidden(axis) for axis in value.axes]
    if value.form == "frame":
        axes[1] = value.axes[1]
    elif math.prod(value.shape) == 1 and value.columns[0].kind == "numbers" and not may_be_a_row:
        return replace(value, axes=axes)  # no sum could hide a single number
    columns = [_summed(column, f"{path} {place}") for place, column in enumerate(value.columns)]
    return replace(value, columns=columns, axes=axes, rough=rough_digests(value.columns))


def _hidden(labels: Labels | None) -> Labels | None:
    return labels and labels._replace(texts=None)


def _summed(column: Column, name: str) -> Column:
    cells = column.cells
    sums = label_sums(name, cells) if isinstance(cells, list) else number_sums(name, cells)
    return replace(column, cells=sums, levels=_hidden(column.levels))


def _flat(item: RObject) -> Vector:
    attributes = {name: value for name, value in item.attributes.items() if name != "dim"}
    return RObject(item.type, item.value, attributes).vector()


def _pieces(vector: Vector, count: int) -> list[Column]:
    return [column_of(vector.take(rows)) for rows in np.split(np.arange(len(vector)), count)]


def _array(item: RObject) -> Grid:
    shape = item.shape
    names = [item.names] if len(shape) == 1 else item.dimnames
    # An array of one dimension comes from `tapply`, and its names are levels as a table's are.
    is_table = "table" in item.classes or (len(shape) == 1 and "dim" in item.attributes)
    form = "table" if is_table else "vector" if len(shape) == 1 else "array"
    has_row_names = not is_table and (len(shape) == 2 or _are_row_numbers(names[0]))
    columns = _pieces(_flat(item), shape[1] if is_by_column(shape) else 1)
    axes = [Labels.of_names(axis) if any(axis) else None for axis in names]
    return Grid(form, shape, columns, axes, has_row_names)


def _are_row_numbers(names: Sequence[str]) -> bool:
    # A row that was drawn twice is "7.1".
    return all(name.replace(".", "").isdecimal() for name in names)


def _frame(item: RObject) -> Grid:
    index = item.row_index()
    rows = (index + 1 if index.dtype.kind == "i" else index).astype(str).tolist()
    named = list(_frame_columns("", item))
    axes: list[Labels | None] = [Labels.of_names(rows), Labels.of_names([n for n, _ in named])]
    return Grid("frame", (len(rows), len(named)), [column for _, column in named], axes, True)


def _frame_columns(name: str, item: RObject) -> Iterator[tuple[str, Column]]:
    """A matrix or frame within a frame gives a column for each of its own, as in `readRDS`."""
    if "data.frame" in item.classes:
        for inner, part in item.items():
            yield from _frame_columns(f"{name}.{inner}" if name else inner, part)
    elif (width := math.prod(item.shape[1:])) == 1:
        yield name, column_of(_flat(item))
    elif width:
        endings = (len(item.shape) == 2 and item.dimnames[1]) or range(1, width + 1)
        for ending, column in zip(endings, _pieces(_flat(item), width), strict=True):
            yield f"{name}.{ending}", column


def _list(item: RObject) -> Value:
    is_result, is_named = "result" in item.classes, any(item.names)
    types = {part.type if len(part) == 1 and not part.classes else "list" for part in item}
    if not is_result and (len(item) > MOST_COLUMNS or not is_named):
        names = {"names": item.attr("names")} if is_named else {}
        if types == {"character"}:
            return _array(RObject("character", [part.item() for part in item], names))
        if types and types <= {"logical", "integer", "double"}:
            return _array(RObject("double", np.hstack([p.numbers().ravel() for p in item]), names))
    if not is_result and is_named and len(item) > MOST_COLUMNS:
        return Parts([""] * len(item), [*map(value_of, item)], False, Labels.of_names(item.names))
    return Parts([name for name, _ in item.items()], [*map(value_of, item)], is_result)


def _iso_texts(vector: Vector) -> list[str | None]:
    """To the millisecond, since R's doubles hold little more."""
    rounded = pd.DatetimeIndex(as_moments(vector, "datetime").moments()).round("ms")
    return [None if pd.isna(time) else str(time).removesuffix(" 00:00:00") for time in rounded]
