"""The golden file of a script: R's answers as JSON, by expression."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rparity._core.rfile.objects import NA_INTEGER, NUMBERS, RObject
from rparity.testing._golden_file import (
    checked,
    json_number,
    read_answer,
    read_number,
    read_sums,
    reading,
    stored,
    stored_sums,
    texts,
    write_document,
)
from rparity.testing._script.values import Column, Grid, Labels, Other, Parts, Value, is_by_column
from rparity.testing._sums import Sums

FORMAT = "rparity script golden file"
FORMAT_VERSION = 1

_VALUES_PER_LINE = 8


class Assignment(NamedTuple):
    """Where the script last changed a variable."""

    line: int
    columns: dict[str, int]  # the same for the columns of a data frame that are older
    stream: tuple[float, ...]  # the next uniform before and after, if that statement drew


@dataclass
class Overview:
    """What is known of a run, apart from the answers to questions."""

    versions: dict[str, str]
    variables: dict[str, Assignment]  # in the order of their last change
    draws: list[float]  # the next uniform, after each statement that moved the stream


@dataclass
class Record:
    """The content of a file. Each section of `answers` holds JSON, by expression."""

    sources: dict[str, str]
    overview: Overview
    answers: dict[str, dict[str, Any]] = field(default_factory=lambda: {s: {} for s in SECTIONS})


def write_record(path: Path, record: Record) -> None:
    """Replace the file whole, or not at all. The order of the tests does not show in it."""
    overview = record.overview
    variables = {
        name: {key: value for key, value in assignment._asdict().items() if value}
        for name, assignment in overview.variables.items()
    }
    sections: dict[str, Any] = {"versions": overview.versions, "sources": record.sources}
    sections |= {"variables": variables, "draws": overview.draws}
    sections |= {name: dict(sorted(found.items())) for name, found in record.answers.items()}
    write_document(path, FORMAT, FORMAT_VERSION, sections)


def read_record(path: Path) -> Record:
    """The content of a file of any released version, which is checked throughout."""
    with reading(path, FORMAT, FORMAT_VERSION) as document:
        variables = {name: _assignment(entry) for name, entry in document["variables"].items()}
        draws = [*map(read_number, document["draws"])]
        answers = {section: checked(document[section], dict) for section in SECTIONS}
        for section, entries in answers.items():
            for entry in entries.values():
                SECTIONS[section].read(entry)
        overview = Overview(texts(document["versions"]), variables, draws)
        return Record(texts(document["sources"]), overview, answers)


def _assignment(entry: dict[str, Any]) -> Assignment:
    columns = {name: checked(line, int) for name, line in entry.get("columns", {}).items()}
    stream = tuple(map(read_number, entry.get("stream", ())))
    return Assignment(checked(entry["line"], int), columns, stream)


def _stored_value(value: Value) -> dict[str, Any]:
    if isinstance(value, Other):
        return {value.kind: value.text}
    if isinstance(value, Parts):
        pairs = zip(value.names, value.parts, strict=True)
        parts = [({"name": name} if name else {}) | _stored_value(part) for name, part in pairs]
        keys = {"names": _stored_labels(value.keys)} if value.keys else {}
        return {"result" if value.is_result else "list": parts, **keys}
    columns, axes = [*map(_stored_column, value.columns)], value.axes
    if value.form == "frame":
        columns = [{"name": n} | column for n, column in zip(value.header(), columns, strict=True)]
        axes = axes[:1]
    entry: dict[str, Any] = {value.form: " x ".join(map(str, value.shape)), "columns": columns}
    if any(axes):
        entry["rows" if value.has_row_names else "names"] = [*map(_stored_labels, axes)]
    return entry | ({"rough": _stored_labels(value.rough)} if value.rough else {})


def _stored_column(column: Column) -> dict[str, Any]:
    entry: dict[str, Any] = {"type": column.kind}
    if isinstance(column.cells, Sums):
        entry |= stored_sums(column.cells)
    else:
        entry["value"] = json_number(float(column.cells[0]))  # type: ignore[arg-type]
    if column.levels:
        entry["levels"] = _stored_labels(column.levels)
    return entry | ({"time unit": column.unit} if column.unit else {})


def _read_value(entry: dict[str, Any]) -> Value:
    form = next(key for key in [*entry, ""] if key != "name")
    if form in ("NULL", "code", "opaque"):
        return Other(form, checked(entry[form], str))  # type: ignore[arg-type]
    if form in ("list", "result"):
        names = [checked(part.get("name", ""), str) for part in checked(entry[form], list)]
        parts = [*map(_read_value, entry[form])]
        return Parts(names, parts, form == "result", _read_labels(entry.get("names")))
    if form not in ("vector", "array", "table", "frame"):
        raise ValueError(f"{form!r} is no form of a value")
    shape = tuple(map(int, entry[form].split(" x ")))
    columns = [*map(_read_column, entry["columns"])]
    axes = [*map(_read_labels, entry.get("rows") or entry.get("names") or [None] * len(shape))]
    if form == "frame":
        axes.append(Labels.of_names([checked(c["name"], str) for c in entry["columns"]]))
    count = shape[1] if form == "frame" or is_by_column(shape) else 1
    sizes = {column.cells.size for column in columns if not isinstance(column.cells, list)}
    if (
        not shape
        or len(axes) != len(shape)
        or len(columns) != count
        or sizes - {np.prod(shape) // max(count, 1)}
    ):
        raise ValueError("a value does not fit its dimensions")
    return Grid(form, shape, columns, axes, "rows" in entry, _read_labels(entry.get("rough")))


def _read_column(entry: dict[str, Any]) -> Column:
    kind, unit = entry["type"], entry.get("time unit", "")
    if kind not in ("numbers", "text", "factor", "times"):
        raise ValueError(f"{kind!r} is no type of a column")
    is_single = kind == "numbers" and "value" in entry
    cells = np.array([read_number(entry["value"])]) if is_single else read_sums(entry)
    return Column(kind, cells, _read_labels(entry.get("levels")), checked(unit, str))


def _stored_labels(labels: Labels | None) -> str | None:
    return labels and f"{labels.in_order}, sorted {labels.in_any_order}"


def _read_labels(digests: str | None) -> Labels | None:
    if digests is None:
        return None
    in_order, in_any_order = digests.split(", sorted ")
    return Labels(in_order, in_any_order)


def _stored_whole(item: RObject) -> dict[str, Any]:
    content: list[Any]
    if item.type in NUMBERS:
        content = [*map(json_number, item.numbers().ravel(order="F").tolist())]
    else:
        content = item.strings() if item.type == "character" else [*map(_stored_whole, item)]
    if item.type != "list":
        starts = range(0, len(content), _VALUES_PER_LINE)
        content = [content[start : start + _VALUES_PER_LINE] for start in starts]
    attributes = {name: _stored_whole(value) for name, value in item.attributes.items()}
    return {item.type: content} | ({"attributes": attributes} if attributes else {})


def _read_whole(entry: dict[str, Any]) -> RObject:
    kind, content = [*entry.items()][0]  # noqa: RUF015
    attributes = {name: _read_whole(value) for name, value in entry.get("attributes", {}).items()}
    if kind in ("list", "NULL"):
        return RObject(kind, [*map(_read_whole, content)], attributes)
    values = [value for line in content for value in checked(line, list)]
    if kind == "character":
        return RObject(kind, [checked(text, str, type(None)) for text in values], attributes)
    if kind not in NUMBERS:
        raise ValueError(f"{kind!r} is no type of R's")
    numbers = np.array([*map(read_number, values)])
    if kind != "double":
        numbers = np.where(np.abs(numbers) < 2**31, numbers, NA_INTEGER).astype(np.int32)
    return RObject(kind, numbers, attributes)


def _stored_answers(answers: dict[str, Any]) -> dict[str, Any]:
    return {name: stored(answer) for name, answer in answers.items()}


def _read_answers(entry: dict[str, Any]) -> dict[str, Any]:
    return {name: read_answer(answer) for name, answer in entry.items()}


class Section(NamedTuple):
    """How one kind of answer becomes JSON, and comes back."""

    stored: Callable[[Any], Any]
    read: Callable[[Any], Any]


SECTIONS: dict[str, Section] = {
    "values": Section(_stored_value, _read_value),
    "printed": Section(stored_sums, read_sums),
    "models": Section(_stored_answers, _read_answers),
    "whole": Section(_stored_whole, _read_whole),
}
