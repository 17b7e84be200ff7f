"""Delimited text to cells, by the rules of R's `scan`: the one reader of every kind of CSV file."""

import contextlib
import functools
import io
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rparity._core.errors import DataError
from rparity._core.values.arrays import Bools, Ints

File = str | os.PathLike[str] | IO[str]

BLOCK = 2_000_000  # characters that are split at once
_LONGEST_CELL = 10_000_000
_LONGEST_NAME = 100_000
# Bytes that UTF-8 never has, and which can therefore mark places in it.
_QUOTED, _CELL_END, _ROW_END = b"\xfd", b"\xfe", b"\xff"


class Dialect(NamedTuple):
    """How cells are written."""

    sep: str = ","  # empty for any run of blanks
    quote: str = '"'
    comment: str = ""
    strips: bool = False  # whether blanks outside quotes are dropped from the ends of a cell


class Rows(NamedTuple):
    """Rows of cells, which may differ in length."""

    cells: pa.Array  # those of all rows
    starts: Ints
    widths: Ints
    lines: Ints  # where each row begins in the file, from 1

    @classmethod
    def of_lists(cls, lists: pa.Array, lines: Ints) -> Self:
        """From Arrow's lists of texts."""
        offsets = lists.offsets.to_numpy().astype(np.int64)
        return cls(lists.values.cast(pa.large_string()), offsets[:-1], np.diff(offsets), lines)

    @classmethod
    def of_texts(cls, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> Self:
        """From Python's lists of texts."""
        return cls.of_lists(pa.array(rows, pa.large_list(pa.large_string())), np.array(lines, int))

    def take(self, rows: Ints | Bools | slice) -> Self:
        """Some of the rows."""
        return type(self)(self.cells, self.starts[rows], self.widths[rows], self.lines[rows])

    def column(self, place: int) -> pa.Array:
        """The cells at this place, with an empty one for a row that is too short."""
        lacking = self.widths <= place
        if not lacking.any():
            return self.cells.take(self.starts + place)
        return self.cells.take(pa.array(self.starts + place, mask=lacking)).fill_null("")

    def count_filled(self, skipped: int = 0) -> Ints:
        """For each row, how many cells after its first `skipped` are not empty."""
        before = np.append(0, np.cumsum(pc.binary_length(self.cells).to_numpy() > 0))
        ends = self.starts + self.widths
        return before[ends] - before[np.minimum(self.starts + skipped, ends)]


def joined(parts: Sequence[pa.Array]) -> pa.Array:
    """One column of texts from its parts in several blocks."""
    return pa.concat_arrays(parts) if parts else pa.array([], pa.large_string())


@contextlib.contextmanager
def opened(file: File, encoding: str) -> Iterator[IO[str]]:
    """The text of a file or a stream, with every kind of line ending as a line feed."""
    try:
        if hasattr(file, "read"):
            text: IO[str] = io.StringIO(file.read().removeprefix("\ufeff"), newline=None)
        else:
            text = Path(file).expanduser().open(encoding=encoding)
    except (OSError, LookupError, TypeError, ValueError) as error:
        raise DataError(f"Cannot read {file}: {error}.") from None
    with text:
        yield text


class TextSource:
    """Whole lines of a text, which it counts. `encoding_option` is how a user names an encoding."""

    def __init__(self, text: IO[str], encoding_option: str = "") -> None:
        self._text, self._encoding_option = text, encoding_option
        self._ahead = io.StringIO()
        self.line = 1  # the number of the next

    def read(self, size: int = 0) -> str:
        """The next line and about `size` more characters, or nothing at the end."""
        text = self._ahead.read(size) + self._ahead.readline() or self._fresh(size)
        self.line += text.count("\n")
        return text

    def peek(self, count: int) -> list[str]:
        """The next lines, which `read` will give again."""
        lines = self._ahead.readlines()
        while len(lines) < count and (line := self._fresh(0)):
            lines.append(line)
        self._ahead = io.StringIO("".join(lines))
        return lines[:count]

    def skip(self, count: int) -> None:
        """Pass over lines."""
        while count > 0 and self.read():
            count -= 1

    def _fresh(self, size: int) -> str:
        try:
            text = self._text.read(size) + self._text.readline()
            if "\0" in text:
                raise UnicodeError("it has NUL characters")
        except UnicodeError as error:
            encoding = str(getattr(self._text, "encoding", None) or "plain").removesuffix("-sig")
            raise DataError(
                f"{getattr(self._text, 'name', 'The file')} is not {encoding} text ({error}). "
                f"Name its encoding, as in {self._encoding_option}'cp1252' or 'utf-16'."
            ) from None
        return text + "\n" if text and not text.endswith("\n") else text


def first_row(source: TextSource, dialect: Dialect) -> list[str]:
    """The cells of the next row alone, which are none for an empty line or at the end."""
    row = _marked(source, dialect, 0).removesuffix(_ROW_END)
    return [cell.decode() for cell in row.split(_CELL_END)] if row else []


def blocks(source: TextSource, dialect: Dialect, size: int = BLOCK) -> Iterator[Rows]:
    """The remaining rows, less empty lines, in blocks of about `size` characters."""
    line = source.line
    while marked := _marked(source, dialect, size):
        rows = pc.split_pattern(pa.array([marked[:-1]], pa.large_binary()), _ROW_END).values
        heights = pc.count_substring(rows, b"\n").to_numpy() + 1
        lines = line + np.cumsum(heights) - heights
        block = Rows.of_lists(pc.split_pattern(rows, _CELL_END), lines)
        yield block.take(pc.binary_length(rows).to_numpy() > 0)
        line = source.line


def _marked(source: TextSource, dialect: Dialect, size: int) -> bytes:
    """The next rows without their quotes, and with marks where cells and rows end."""
    parts, sep = _split_at_quotes(source, dialect, size), dialect.sep
    outside = (_QUOTED if sep else b" %s " % _QUOTED).join(parts[::2])
    if sep:
        outside = outside.replace(sep.encode(), _CELL_END)
    if dialect.strips or not sep:
        outside = re.sub(rb"(?<![^\n\xfe])[ \t]++|(?<![ \t])[ \t]++(?=[\n\xfe])", b"", outside)
    if not sep:
        outside = re.sub(rb"[ \t]+", _CELL_END, outside)
    parts[::2] = outside.replace(b"\n", _ROW_END).split(_QUOTED)
    return b"".join(parts)


def _split_at_quotes(source: TextSource, dialect: Dialect, size: int) -> list[bytes]:
    """Text outside quotes and text inside them, by turns."""
    line, text = source.line, source.read(size).encode()
    if dialect.sep and len(dialect.quote) == 1 and not dialect.comment:
        parts = text.split(dialect.quote.encode())
        if len(parts) % 2 and all(parts[2::2]) and b"\n" not in b"".join(parts[1::2]):
            return parts  # as in most files, no quote is doubled or open at the end of a line
    pattern, longest = _quoted(dialect), _LONGEST_CELL if size else _LONGEST_NAME
    found = pattern.split(text)  # outside, quoted, left open, outside, and so on
    while len(found) > 1 and not found[-1] and len(found[-2]) < longest:
        if not (more := source.read(size and max(size, len(found[-2])))):
            break
        found[-3:] = pattern.split(found[-2] + more.encode())[1:]
    if any(found[2::3]):
        place = next(p for p in range(2, len(found), 3) if found[p])
        line += sum(part.count(b"\n") for part in found[:place] if part)
        raise DataError(f"Line {line} cannot be read: a quote opens a cell, and none closes it.")
    parts, outside = [], found[:1]
    for quoted, after in zip(found[1::3], found[3::3], strict=True):
        if quoted:  # and else it was a comment
            quote = quoted[:1]
            escaped = quote * 2 if dialect.sep else b"\\" + quote
            parts += [b"".join(outside), quoted[1:-1].replace(escaped, quote)]
            outside = []
        outside.append(after)
    return [*parts, b"".join(outside)]


@functools.cache
def _quoted(dialect: Dialect) -> re.Pattern[bytes]:
    """Matches a quoted text, or a quote that is left open, or a comment.

    Between separators a quote may open anywhere, as in R. But only a whole cell goes on over a line
    break: R would take the rows between two inch marks for one cell.
    """
    sep, closed, left_open = re.escape(dialect.sep), [], []
    for q in map(re.escape, dialect.quote):
        if sep:
            start = rf"{q}(?:(?<![^\n]{q})|(?<={sep}{q})|(?<={sep} {q}))"
            inside = rf"[^{q}]*+(?:{q}{q}[^{q}]*+)*+"
            closed.append(rf"{q}[^{q}\n]*+(?:{q}{q}[^{q}\n]*+)*+{q}")
            closed.append(rf"{start}{inside}{q}(?=[ \t]*(?:{sep}|\n))")
        else:
            start, inside = rf"{q}(?<![^\s\"']{q})", rf"(?:[^{q}\\]|\\.)*+"
            closed.append(start + inside + q)
        left_open.append(rf"{start}(?:{inside}\Z)?")
    comment = rf"|{re.escape(dialect.comment)}[^\n]*" * bool(dialect.comment)
    first = re.escape(dialect.quote + dialect.comment)
    either = f"({'|'.join(closed) or '(?!)'})|({'|'.join(left_open) or '(?!)'}){comment}"
    return re.compile((f"(?=[{first}])(?:{either})" if first else either).encode(), re.DOTALL)
