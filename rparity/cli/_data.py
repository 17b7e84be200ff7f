"""DATA as the data frame that a model is fitted to."""

import argparse
from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import pandas as pd

from rparity._core.errors import ArgumentError, FormulaError, suggestion, warn
from rparity._core.formula.parser import parse_expression, parse_formula
from rparity._core.formula.request import ROW_ARGUMENTS
from rparity._core.formula.syntax import Formula, names_in
from rparity._core.formula.terms import expand_terms
from rparity._core.values.frames import as_data_frame, column
from rparity._core.values.names import make_names
from rparity.base import factor
from rparity.base._columns import TextColumn, converted, long_integers
from rparity.cli._sources import is_example, opened_data, reading_of, unreadable_as_error
from rparity.cli._table import Reading, Table, column_names
from rparity.cli._values import (
    ends_with_totals,
    refuse_stray_text,
    warn_of_a_lone_class,
    with_labels_settled,
)


def read_data(options: argparse.Namespace) -> pd.DataFrame:
    """The data frame, with its text and the `--factor` columns as factors."""
    formula, by_row = parse_formula(options.formula), _names_in_arguments(options)
    reading = reading_of(options, [*names_in(formula), *by_row])
    with opened_data(options, reading) as source:
        if isinstance(source, Table):
            data, place_of = _frame_of(source, reading, formula, by_row, options.factor)
        else:
            data = _parquet_frame(source) if isinstance(source, Path) else source
            place_of = lambda row: f"row {row + 1}"  # noqa: E731
            if not is_example(options.data):
                data.columns = column_names(list(data), reading.names, syntactic=False)
    for name in _factors(options.factor, list(data), in_any_case=not is_example(options.data)):
        data[name] = factor(column(data, name))
    responses = names_in(formula.response) if formula.response else []
    for name in _in_use(formula, by_row, list(data)):
        if data[name].dtype.kind == "O" and (labels := column(data, name)).is_coded:
            settled = given = labels.as_factor()
            if name in responses and not all(map(str.strip, given.levels)):
                settled = given.with_levels([level for level in given.levels if level.strip()])
            settled = with_labels_settled(name, settled, options.near_labels, place_of)
            if name in responses:
                warn_of_a_lone_class(name, settled, place_of)
            if settled is not given:
                data[name] = settled.categorical()
    return data


def _names_in_arguments(options: argparse.Namespace) -> list[str]:
    names = []
    for text in (options.controls.get(name) for name in ROW_ARGUMENTS):
        try:
            names += names_in(parse_expression(text)) if isinstance(text, str) else []
        except FormulaError:  # it may be a column's name, such as "case weight"
            names.append(text)
    return names


def _in_use(formula: Formula, by_row: Collection[str], columns: list[str]) -> list[str]:
    terms = expand_terms(formula, columns)
    parts = [formula.response, *map(terms.variables.get, [*terms.inputs, *terms.offsets])]
    used = {*by_row, *(name for part in parts if part for name in names_in(part))}
    return [name for name, count in Counter(columns).items() if name in used and count == 1]


def _factors(given: list[str], columns: list[str], *, in_any_case: bool = True) -> list[str]:
    """The columns that `--factor` names."""
    found = []
    for name in given:
        spellings = [name, *make_names([name])]
        fitting = [c for c in columns if c in spellings] or [
            c for c in columns if in_any_case and c.casefold() in map(str.casefold, spellings)
        ]
        if name not in columns and len(fitting) != 1:
            raise ArgumentError(
                f"--factor: there is no column {name!r}.{suggestion(name, columns)}"
            )
        found.append(name if name in columns else fitting[0])
    return found


def _frame_of(
    table: Table, reading: Reading, formula: Formula, by_row: list[str], factors: list[str]
) -> tuple[pd.DataFrame, Callable[[int], str]]:
    """The data frame with R's names and types, and words for where a row stands in the file."""
    columns, lines = table.whole()
    names = column_names(table.names, reading.names, syntactic=True)
    cells = dict(zip(names, columns, strict=True))
    used, factors = _in_use(formula, by_row, names), _factors(factors, names)
    checked = set(used).difference(factors)
    dec = reading.dec or table.decimal_mark([cells[name] for name in checked])
    texts = [TextColumn.of(name, cells[name], lines, reading.na_strings) for name in names]
    if ends_with_totals(texts, dec):
        warn(f"line {lines[-1]} holds totals, and is passed over")
        lines = lines[:-1]
        texts = [TextColumn.of(name, cells[name][:-1], lines, reading.na_strings) for name in names]
    index, first = pd.RangeIndex(len(lines)), columns[0][: len(lines)]
    if not table.names[0] and names[0] not in reading.names and len(first.unique()) == len(first):
        warn("the first column has no name, so it is taken for row names; call it X to use it")
        index, texts = pd.Index(first.to_pylist(), dtype=object), texts[1:]
    typed = {t.name: _typed(t, dec, t.name in checked) for t in texts}
    return pd.DataFrame(typed, index, copy=False), lambda row: f"line {lines[row]}"


def _typed(texts: TextColumn, dec: str, is_checked: bool) -> Any:
    values = converted(texts, dec, as_factor=True)
    if is_checked and isinstance(values, pd.Categorical):
        refuse_stray_text(texts, dec)
    codes = long_integers(texts) if values.dtype == float else None
    return values if codes is None else codes


def _parquet_frame(file: Path) -> pd.DataFrame:
    with unreadable_as_error(file):
        data = as_data_frame(pd.read_parquet(file))
    texts = [name for name in data if pd.api.types.infer_dtype(data[name]) == "string"]
    return data.assign(**{name: factor(data[name]) for name in texts})
