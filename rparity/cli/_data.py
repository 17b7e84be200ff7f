"""The command line's DATA: an example's name, or a file of any supported kind."""

import argparse
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from rparity import datasets
from rparity._core.errors import ArgumentError, DataError, listing, suggestion
from rparity._core.formula.parser import parse_formula
from rparity._core.values.frames import as_data_frame, column
from rparity._core.values.names import make_names
from rparity.base import factor, load, readRDS
from rparity.base._csv import read_text
from rparity.cli._cells import Reading, delimited_rows, table_of


def read_data(options: argparse.Namespace) -> pd.DataFrame:
    """The data frame, with its text and the `--factor` columns as factors."""
    data = _read(options.data, options)
    for name in options.factor:
        found = name if name in data else make_names([name])[0]
        if found not in data:
            raise ArgumentError(f"--factor: there is no column {name!r}.{suggestion(name, data)}")
        data[found] = factor(column(data, found))
    return data


def _read(source: str, options: argparse.Namespace) -> pd.DataFrame:
    file = Path(source).expanduser()
    if source != "-" and (not file.exists() or file.is_dir()):
        if source in datasets.__all__:
            return getattr(datasets, source)()
        hint = suggestion(source, datasets.__all__)
        raise DataError(f"{source!r} is neither a file nor an example.{hint}")
    reading = Reading(
        formula=parse_formula(options.formula),
        factors=options.factor,
        na_strings=["NA", *options.na_strings],
        skip=options.skip,
        dec=options.dec,
    )
    match file.suffix.lower():
        case ".rds":
            return readRDS(file)
        case ".rdata" | ".rda":
            return _chosen(load(file), options.sheet, file)
        case ".parquet" | ".pq":
            return _with_factors(as_data_frame(_by_pandas(pd.read_parquet, file)))
        case ".xlsx" | ".xlsm" | ".xls" | ".ods":
            return table_of(_sheet_rows(file, options.sheet), reading)
    if source == "-":
        sys.stdin.reconfigure(encoding=options.encoding, errors="strict")  # type: ignore[union-attr]
    text = read_text(sys.stdin if source == "-" else file, options.encoding, "--encoding ")
    rows, sep = delimited_rows(text, options.sep, reading)
    return table_of(rows, reading._replace(dec=options.dec or ("," if sep == ";" else ".")))


def _by_pandas(read: Any, file: Path, **options: Any) -> Any:
    try:
        return read(file, **options)
    except Exception as error:  # each format's library has errors of its own
        raise DataError(f"Cannot read {file}: {error}") from None


def _chosen(tables: dict[str, pd.DataFrame], name: str | None, file: Path) -> pd.DataFrame:
    if name is None and len(tables) == 1:
        return next(iter(tables.values()))
    if name not in tables:
        raise DataError(f"{file} holds {listing(tables, 20) or 'no table'}; choose with --sheet.")
    return tables[name]


def _sheet_rows(file: Path, name: str | None) -> dict[int, list[str]]:
    """The cells as the text that a CSV file would have, by row number."""
    sheets = _by_pandas(
        pd.read_excel, file, sheet_name=None, header=None, dtype=object, keep_default_na=False
    )
    sheet = _chosen({title: cells for title, cells in sheets.items() if cells.size}, name, file)
    return {
        number: [str(cell).upper() if isinstance(cell, bool) else str(cell) for cell in row]
        for number, row in enumerate(sheet.fillna("NA").to_numpy().tolist(), start=1)
    }


def _with_factors(data: pd.DataFrame) -> pd.DataFrame:
    texts = [name for name in data if pd.api.types.infer_dtype(data[name]) == "string"]
    return data.assign(**{name: factor(data[name]) for name in texts})
