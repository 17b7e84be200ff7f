"""DATA as new rows for a model, in chunks. The types of its columns are the model's."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rparity._core.errors import DataError
from rparity._core.formula.across_rows import across_rows
from rparity._core.formula.evaluate import NULL
from rparity._core.formula.replay import Recipe, Replay
from rparity._core.formula.syntax import Chain, Expression, names_in
from rparity._core.model.model import Model
from rparity._core.values.decimals import NUMBER, matching, read_number
from rparity._core.values.format import number_label
from rparity._core.values.vector import LONG_CODE, Vector, recoded
from rparity.base._columns import TextColumn, converted, declared, long_integers
from rparity.cli._sources import unreadable_as_error
from rparity.cli._table import Cells, Reading, Table, column_names
from rparity.cli._values import loose_label, plain_label, refuse_as_numbers

CELLS_OF_A_CHUNK = 500_000
_LOGICALS = {"T": "TRUE", "TRUE": "TRUE", "F": "FALSE", "FALSE": "FALSE"}
_BUFFER_BYTES = 2**16


class Inputs:
    """What a model reads from new rows."""

    def __init__(self, model: Model) -> None:
        request, replay = model._call.request, model._replay()
        if replay is None:
            raise DataError(f"This model of {model.engine} cannot read new rows.")
        response = names_in(request.formula.response) if request.formula.response else []
        recipes = {
            label: recipe
            for label, recipe in replay.recipes.items()
            if label not in replay.removed and not _is_response(recipe, request.formula.response)
        }
        if isinstance(offset := request.by_row.get("offset"), Expression):
            recipes["the offset"] = Recipe(offset, {}, NULL)
        self._replay: Replay = replace(replay, recipes=recipes)
        read = (name for recipe in recipes.values() for name in names_in(recipe.expression))
        self.names = [n for n in dict.fromkeys(read) if n not in replay.env or n in replay.by_row]
        # Some predictions of survival models need the times; others must do without.
        self.optional = [n for n in response if n not in self.names and model._task() == "survival"]

    def across_rows(self) -> list[str]:
        """The variables whose value for a row depends on the other rows."""
        return across_rows(self._replay, self._replay.recipes)

    def template(self, name: str) -> Vector | None:
        """The type that the column had in the fit, if the model knows it."""
        return self._replay.columns.get(name)

    def labels(self, name: str) -> tuple[str, ...]:
        """The levels that the column, or a factor made of it alone, had in the fit."""
        return self._replay.columns.get(name, NULL).levels or self._made_levels.get(name, ())

    @functools.cached_property
    def _made_levels(self) -> dict[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for recipe in self._replay.recipes.values():
            if len(names := names_in(recipe.expression)) == 1:
                found[names[0]] = found.get(names[0], ()) + recipe.template.levels
        return found


def _is_response(recipe: Recipe, response: Expression | None) -> bool:
    match response:
        case Chain(first, links) if all(sign == "+" for sign, _ in links):
            return recipe.expression in (response, first, *(part for _, part in links))
    return recipe.expression == response


class NewRows:
    """The chunks of a source, and each as the data frame that the model is given."""

    def __init__(
        self,
        source: Table | pd.DataFrame | Path,
        inputs: Inputs,
        reading: Reading,
        near_labels: str | None,
    ) -> None:
        self._inputs, self._near_labels = inputs, near_labels
        self._frame = source if isinstance(source, pd.DataFrame) else None
        self.is_text = isinstance(source, Table)
        self._na_strings = reading.na_strings[0 if self.is_text else 1 :]
        if isinstance(source, Table):
            self.header, chunks = source.names, source.chunks()
        else:
            self.header, chunks = (
                _of_parquet(source) if isinstance(source, Path) else _of_frame(source)
            )
        first = next(chunks)
        self.chunks = itertools.chain([first], chunks)
        self._names = column_names(self.header, reading.names, syntactic=False)
        wanted, matrices = (
            {*inputs.names, *inputs.optional},
            tuple(f"{n}." for n in inputs.names if n not in self._names),
        )
        self._read = {
            n: p for p, n in enumerate(self._names) if n in wanted or n.startswith(matrices)
        }
        self.dec = reading.dec or "."
        if isinstance(source, Table) and not reading.dec:
            numeric = [
                p
                for n, p in self._read.items()
                if (t := inputs.template(n)) is None or not t.is_coded
            ]
            self.dec = source.decimal_mark([first.columns[place] for place in numeric])
        self.unsettled = [
            name
            for name, place in self._read.items()
            if pa.types.is_temporal(first.columns[place].type) and inputs.template(name) is None
        ]
        self._classes: dict[str, str] = {}  # of the columns whose type R did not record

    def frame(self, cells: Cells) -> pd.DataFrame:
        """The columns that the model reads."""
        if self._frame is not None:
            names = self._names[len(self._names) - self._frame.shape[1] :]  # less the row names
            return self._frame.set_axis(names, axis="columns").reset_index(drop=True)
        columns = {}
        for name, place in self._read.items():
            try:
                columns[name] = self._column(name, cells.columns[place], cells.lines)
            except DataError:
                if name not in self._inputs.optional:
                    raise
        if not columns.keys() >= set(self._inputs.names):  # for the hint at a misspelt name
            columns = dict.fromkeys(set(self._names) - self._read.keys(), np.nan) | columns
        return pd.DataFrame(columns, pd.RangeIndex(len(cells.lines)), copy=False)

    def shown(self, cells: Cells, frame: pd.DataFrame, typed: bool) -> list[pa.Array]:
        """The source's own columns, with decimal points; if `typed`, with the model's numbers."""
        columns = list(cells.columns)
        if self.is_text and self.dec == ",":
            columns = [*map(_with_points, columns)]
        for name in self._inputs.names if typed and self.is_text else ():
            template = self._inputs.template(name)
            if name in frame and template is not None and template.kind in ("integer", "double"):
                columns[self._read[name]] = pa.array(frame[name].astype(float), from_pandas=True)
        return columns

    def _column(self, name: str, cells: pa.Array, lines: np.ndarray) -> Any:
        if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
            return cells.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get).array
        labels = self._inputs.labels(name)
        missing = [text for text in self._na_strings if text != "NA" or text not in labels]
        column = TextColumn.of(name, cells.cast(pa.large_string()), lines, missing)
        match self._class_of(column):
            case "numeric":
                return self._numbers(column)
            case "logical":
                return self._logicals(column)
        column = column if "" in labels else column.filled()
        return np.array(_relabelled(column, labels, self.dec, self._near_labels).texts(), object)

    def _class_of(self, column: TextColumn) -> str:
        if (template := self._inputs.template(column.name)) is not None:
            if template.kind in ("integer", "double", "matrix"):
                return "numeric"
            return "logical" if template.kind == "logical" else "character"
        if column.name not in self._classes and len((filled := column.filled()).texts):
            kind = converted(filled, self.dec, as_factor=False).dtype.kind if self.is_text else "O"
            self._classes[column.name] = {"b": "logical", "O": "character"}.get(kind, "numeric")
        return self._classes.get(column.name, "character")

    def _numbers(self, column: TextColumn) -> Any:
        values = converted(column, self.dec, as_factor=False)
        if values.dtype.kind in "Ob" and len((filled := column.filled()).texts):
            refuse_as_numbers(filled, self.dec, "must hold numbers", ". {}")
        if values.dtype.kind == "b":
            return np.full(len(values), np.nan)
        codes = long_integers(column) if values.dtype == float else None
        return values if codes is None else codes

    def _logicals(self, column: TextColumn) -> Any:
        words = pc.replace_substring_regex(
            pc.replace_substring_regex(column.texts, "^1$", "T"), "^0$", "F"
        )
        return declared(column._replace(texts=words), "logical", self.dec)


def _with_points(cells: pa.Array) -> pa.Array:
    are_fractions = matching(cells, r"[+-]?[0-9]*,[0-9]+(?:[eE][+-]?[0-9]+)?")
    return pc.if_else(are_fractions, pc.replace_substring(cells, ",", "."), cells)


def _relabelled(
    column: TextColumn, labels: Sequence[str], dec: str, near_labels: str | None
) -> Vector:
    """The texts, each in the model's spelling if it has one for it."""
    vector, known = column.vector(), set(labels)
    if not known or known.issuperset(vector.levels):
        return vector
    plain = {plain_label(label).strip(): label for label in labels}
    loose = {loose_label(label): label for label in labels}
    were_values = all(map(_is_label_of_a_value, labels))
    by_value = {_value_of(label, "."): label for label in labels} if were_values else {}
    found = []
    for place, text in enumerate(vector.levels):
        label = (
            text
            if text in known
            else plain.get(plain_label(text), by_value.get(_value_of(text, dec)))
        )
        if (
            label is None
            and near_labels != "keep"
            and (label := loose.get(loose_label(text)))
            and not near_labels
        ):
            line, _ = column.first(np.arange(len(vector.levels)) == place)
            raise DataError(
                f"In the column {column.name!r}, line {line} has {text!r} where the model has "
                f"{label!r}. If they mean the same, pass --near-labels merge."
            )
        found.append(text if label is None else label)
    merged = Vector.of_texts(found)
    return replace(merged, values=recoded(vector.values, merged.values))


def _value_of(text: str, dec: str) -> float | str:
    """The number or logical value that a text stands for, or else the text."""
    pointed = text.replace(dec, ".")
    return read_number(pointed) if NUMBER.fullmatch(pointed) else _LOGICALS.get(text.upper(), text)


def _is_label_of_a_value(label: str) -> bool:
    """Whether R would so write a level of a factor of numbers, which a file may spell otherwise."""
    value = _value_of(label, ".")
    if isinstance(value, str):
        return label in ("TRUE", "FALSE")
    return abs(value) < LONG_CODE and label in (number_label(value), f"{value:.0f}")


def _of_parquet(file: Path) -> tuple[list[str], Iterator[Cells]]:
    import pyarrow.parquet as pq

    with unreadable_as_error(file):
        parquet = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    schema = parquet.schema_arrow

    def chunks() -> Iterator[Cells]:
        done, size = 0, max(1, CELLS_OF_A_CHUNK // max(1, len(schema)))
        with unreadable_as_error(file), parquet:
            for batch in parquet.iter_batches(size, use_threads=False):
                yield Cells([*map(decoded, batch.columns)], np.arange(len(batch)) + done + 1)
                done += len(batch)
        if not done:
            yield Cells([decoded(pa.array([], field.type)) for field in schema], np.arange(0))

    return schema.names, chunks()


def _of_frame(frame: pd.DataFrame) -> tuple[list[str], Iterator[Cells]]:
    named = [("", frame.index.to_series())] * (frame.index.dtype.kind != "i") + [*frame.items()]
    with unreadable_as_error(Path("DATA")):
        columns = [decoded(pa.array(values, from_pandas=True)) for _, values in named]
    return [name for name, _ in named], iter([Cells(columns, np.arange(len(frame)) + 1)])


def decoded(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The values alone, without codes for them, which would differ from chunk to chunk."""
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    return column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
