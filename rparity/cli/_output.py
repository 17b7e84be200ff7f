"""Scored rows as CSV or Parquet, on standard output or in a file that is replaced at the end."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rparity._core.errors import ArgumentError, DataError, warn
from rparity._core.runtime.files import replacing
from rparity._core.values.decimals import matching
from rparity.cli._sources import PARQUET

Write = Callable[[pa.Table], None]

_OTHER_FORMATS = (
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
    ".rds",
    ".rdata",
    ".rda",
    ".json",
    ".gz",
    ".zip",
)
# After a sign, a spreadsheet needs a name to reach a function, a cell or a program.
_FORMULA = r"(?s)\s*(?:[=@＝＠].+|[+\-＋－].*[\pL|!].*)"


@contextlib.contextmanager
def writer(file: Path | None, escapes: bool) -> Iterator[Write]:
    """A function that adds rows. If `escapes`, CSV holds nothing that a spreadsheet would run."""
    if file is None:
        sys.stdout.flush()
        yield _Csv(sys.stdout.buffer, escapes).write
        return
    if file.suffix.lower() in _OTHER_FORMATS:
        raise ArgumentError(f"--output writes CSV or .parquet, but not {file.suffix}.")
    try:
        with replacing(file) as draft, contextlib.ExitStack() as closing:
            yield _parquet(draft, closing) if is_parquet(file) else _Csv(draft, escapes).write
    except OSError as error:
        raise DataError(f"--output: cannot write {file}: {error.strerror or error}.") from None


def is_parquet(file: Path | None) -> bool:
    """Whether the name asks for that format."""
    return file is not None and file.suffix.lower() in PARQUET


def _parquet(draft: BinaryIO, closing: contextlib.ExitStack) -> Write:
    import pyarrow.parquet as pq

    opened: list[pq.ParquetWriter] = []

    def write(rows: pa.Table) -> None:
        if not opened:
            opened.append(closing.enter_context(pq.ParquetWriter(draft, rows.schema)))
        opened[0].write_table(rows)

    return write


class _Csv:
    """UTF-8 with commas and points, quoted only where it must be, with NA for a missing value."""

    def __init__(self, file: BinaryIO, escapes: bool) -> None:
        self._file, self._escapes = file, escapes
        self._has_begun = self._has_warned = False

    def write(self, rows: pa.Table) -> None:
        if not self._has_begun:
            names = self._cells("the header", pa.array(rows.column_names))
            self._file.write(",".join(names.to_pylist()).encode() + b"\n")
            self._has_begun = True
        if len(rows):
            pairs = zip(rows.column_names, rows.columns, strict=True)
            cells = [self._cells(name, column.combine_chunks()) for name, column in pairs]
            lines = _glued(_glued(*cells, by=","), "", by="\n")
            end = np.frombuffer(lines.buffers()[1], np.int64)[len(lines)]
            self._file.write(lines.buffers()[2][:end])

    def _cells(self, name: str, column: pa.Array) -> pa.Array:
        try:
            texts = column.cast(pa.large_string())
        except pa.ArrowException:
            raise DataError(
                f"CSV cannot hold {name!r}, of type {column.type}. "
                "Write Parquet, or choose columns with --keep."
            ) from None
        if pa.types.is_boolean(column.type):
            texts = pc.ascii_upper(texts)
        texts = texts.fill_null("NA")
        if pa.types.is_primitive(column.type):
            return texts
        # A look at all the bytes spares columns of plain numbers the patterns.
        unusual = bytes(texts.buffers()[2] or b"").translate(None, b"0123456789.+-")
        if self._escapes and unusual:
            risky = matching(texts, _FORMULA).copy()
            risky[risky] = ~matching(texts.filter(risky))
            texts = pc.if_else(risky, _glued("'", texts), texts)
            self._warn_once(name, risky)
        # A spreadsheet may cut at semicolons or tabs too, which would lay a formula bare.
        if any(byte in unusual for byte in b'",;\t\r\n'):
            needy = pc.match_substring_regex(texts, '[",;\t\r\n]')
            texts = pc.if_else(
                needy, _glued('"', pc.replace_substring(texts, '"', '""'), '"'), texts
            )
        return texts

    def _warn_once(self, name: str, risky: np.ndarray) -> None:
        if risky.any() and not self._has_warned:
            self._has_warned = True
            warn(
                f"{name} has text that a spreadsheet would run as a formula, so an apostrophe is "
                "put before it; --no-escape writes it as it is"
            )


def _glued(*parts: pa.Array | str, by: str = "") -> pa.Array:
    texts = [pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in (*parts, by)]
    return pc.binary_join_element_wise(*texts)
