"""The command line's DATA: an example's name, or a file of any supported kind."""

import argparse
import contextlib
import sys
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import IO, Any

import pandas as pd

from rparity import datasets
from rparity._core.errors import ArgumentError, DataError, listing, suggestion
from rparity.base import load, readRDS
from rparity.base._cells import TextSource, opened
from rparity.cli._table import Reading, Table, delimited_table, has_header, sheet_table

PARQUET = (".parquet", ".pq")
_R_CONSTANTS = (".", "T", "F", "pi")


def reading_of(options: argparse.Namespace, names: Collection[str]) -> Reading:
    """What the options say about DATA, in which these names of R code are looked for."""
    asked = [name for name in dict.fromkeys(names) if name not in _R_CONSTANTS]
    return Reading(
        asked, ["NA", *options.na_strings], max(0, options.skip), options.sep, options.dec
    )


def is_example(source: str) -> bool:
    """Whether DATA names an example. If it names no file either, that is an error."""
    file = Path(source).expanduser()
    if source == "-" or (file.exists() and not file.is_dir()):
        return False
    if source not in datasets.__all__:
        hint = suggestion(source, datasets.__all__)
        raise DataError(f"{source!r} is neither a file nor an example.{hint}")
    return True


@contextlib.contextmanager
def opened_data(
    options: argparse.Namespace, reading: Reading
) -> Iterator[Table | pd.DataFrame | Path]:
    """A table of text; a data frame, if DATA has R's types; or the path of a Parquet file."""
    file = Path(options.data).expanduser()
    if is_example(options.data):
        yield getattr(datasets, options.data)()
    elif (ending := file.suffix.lower()) in PARQUET:
        yield file
    elif ending in (".rds", ".rdata", ".rda"):
        yield _r_frame(file, options)
    elif ending in (".xlsx", ".xlsm", ".xls", ".ods"):
        yield sheet_table(_sheet_rows(file, options.sheet, reading), reading)
    else:
        with _text(options.data, options.encoding or "utf-8-sig") as text:
            yield delimited_table(TextSource(text, "--encoding "), reading)


def refuse_to_replace(option: str, file: Path | None, sources: Collection[str]) -> None:
    """Fail before the work if the file cannot be written, or is one that the command reads."""
    if file is None:
        return
    if not file.parent.is_dir():
        raise ArgumentError(f"{option}: the folder {file.parent} does not exist.")
    for source in (Path(source).expanduser() for source in sources):
        if file.exists() and source.exists() and file.samefile(source):
            raise ArgumentError(f"{option} would replace {source}, which the command reads.")


@contextlib.contextmanager
def unreadable_as_error(file: Path) -> Iterator[None]:
    """For the libraries of other formats, each of which has errors of its own."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise DataError(f"Cannot read {file}: {error}") from None


def _text(source: str, encoding: str) -> contextlib.AbstractContextManager[IO[str]]:
    if source != "-":
        return opened(source, encoding)
    with unreadable_as_error(Path("standard input")):
        sys.stdin.reconfigure(encoding=encoding, errors="strict", newline=None)  # type: ignore[union-attr]
    return contextlib.nullcontext(sys.stdin)


def _r_frame(file: Path, options: argparse.Namespace) -> pd.DataFrame:
    read = readRDS if file.suffix.lower() == ".rds" else load
    found = read(file, encoding=options.encoding)
    if isinstance(found, pd.DataFrame):
        return found
    parts = found.items() if isinstance(found, dict) else ()
    return _chosen({n: p for n, p in parts if isinstance(p, pd.DataFrame)}, options.sheet, file)


def _chosen(tables: dict[str, Any], name: str | None, file: Path) -> Any:
    if not tables:
        raise DataError(f"{file} holds no table.")
    if name is None and len(tables) == 1:
        return next(iter(tables.values()))
    if name not in tables:
        raise DataError(f"{file} holds {listing(tables, 20)}; choose with --sheet.")
    return tables[name]


def _sheet_rows(file: Path, name: str | None, reading: Reading) -> list[list[str]]:
    """The cells of the sheet that is named, or of the only one with the columns asked for."""
    with unreadable_as_error(file):
        read = pd.read_excel(file, None, header=None, dtype=object, keep_default_na=False)
    sheets = {title: _as_in_csv(cells) for title, cells in read.items() if cells.size}
    fitting = {title: rows for title, rows in sheets.items() if has_header(rows, reading)}
    return _chosen(fitting if name is None and fitting else sheets, name, file)


def _as_in_csv(sheet: pd.DataFrame) -> list[list[str]]:
    return [
        [str(cell).upper() if isinstance(cell, bool) else str(cell) for cell in row]
        for row in sheet.fillna("NA").to_numpy().tolist()
    ]
