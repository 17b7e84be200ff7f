"""A table as people save it, read as the clean one would be or refused with the mend."""

import csv
import io
import itertools
import re
import shlex
import unicodedata
from typing import NamedTuple

import pandas as pd

from rparity._core.errors import ArgumentError, DataError, warn
from rparity._core.formula.syntax import Formula, names_in
from rparity._core.formula.terms import expand_terms
from rparity._core.values.decimals import NUMBER
from rparity._core.values.names import make_names
from rparity.base._csv import with_decimal_point, with_r_types

Rows = dict[int, list[str]]  # by line number

_LINES_SEARCHED_FOR_HEADER = 50
# What a person would take for a number: it may have a unit sign, or separators between thousands.
_NUMBER_LIKE = re.compile(r"[\s'$€£¥(+\-−]*[.,]?\d[\d\s.,'’]*(?:[eE][+-]?\d+)?[\s%$€£)\-]*")


class Reading(NamedTuple):
    """What the command line says about the file."""

    formula: Formula
    factors: list[str]
    na_strings: list[str]
    skip: int
    dec: str | None

    def is_header(self, cells: list[str]) -> bool:
        """Whether the cells hold any name that the formula uses."""
        names = [cell.strip() for cell in cells]
        return not set(names_in(self.formula)).isdisjoint([*names, *make_names(names)])


def delimited_rows(text: str, sep: str | None, reading: Reading) -> tuple[Rows, str]:
    """The rows of a text, and the separator, which is sniffed from the header unless given."""
    sep = _header_separator(text, reading) if sep is None else sep.replace(r"\t", "\t")
    if len(sep) != 1 or sep in '"\r\n':
        raise ArgumentError(f"--sep must be one character, not {sep!r}.")
    lines = itertools.islice(io.StringIO(text), max(0, reading.skip), None)
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=True)
    rows = {}
    try:
        for row in reader:
            rows[reader.line_num + reading.skip] = row
    except csv.Error as error:
        line = max(rows, default=reading.skip) + 1
        raise DataError(f"Line {line} cannot be read ({error}). Is a quote not closed?") from None
    return rows, sep


def _header_separator(text: str, reading: Reading) -> str:
    found = []
    for line in itertools.islice(io.StringIO(text), reading.skip + _LINES_SEARCHED_FOR_HEADER):
        try:
            found.append(csv.Sniffer().sniff(line, delimiters=",;\t").delimiter)
            if reading.is_header(next(csv.reader([line], delimiter=found[-1]))):
                return found[-1]
        except csv.Error:
            continue
    return found[0] if found else ","


def table_of(rows: Rows, reading: Reading) -> pd.DataFrame:
    """The data frame, with R's names and types. Empty rows and columns are passed over."""
    rows = {
        line: cells
        for line, row in rows.items()
        if line > reading.skip and any(cells := [cell.strip() for cell in row])
    }
    header = rows.pop(_header_line(rows, reading))
    cells = _rectangle(header, rows)
    used = set(names_in(reading.formula))
    # Names become R's, unless the formula spells one as the file does.
    pairs = zip(cells.columns, make_names(list(cells.columns)), strict=True)
    names = [name if name in used else made for name, made in pairs]
    has_row_names = cells.columns[0] == "" and "X" not in used and cells.iloc[:, 0].is_unique
    cells.columns = names
    if has_row_names:
        warn("the first column has no name, so it is taken for row names; call it X to use it")
        row_names = cells.pop(names[0])
    data = with_r_types(cells, reading.dec or ".", reading.na_strings, as_factors=True)
    for name in _text_columns_in_use(data, reading):
        _refuse_stray_text(data[name], reading.dec or ".")
        _warn_of_twin_levels(data[name])
    return data.set_axis(row_names.to_numpy() if has_row_names else pd.RangeIndex(len(data)))


def _header_line(rows: Rows, reading: Reading) -> int:
    lines = list(itertools.islice(rows, _LINES_SEARCHED_FOR_HEADER))
    if not lines:
        raise DataError("The file is empty.")
    header = next((line for line in lines if reading.is_header(rows[line])), lines[0])
    if len(rows[header]) == 1 and not reading.is_header(rows[header]):
        raise DataError(
            f"The header, {rows[header][0][:60]!r}, reads as one name. Give the file's separator "
            "with --sep, or its encoding with --encoding."
        )
    if header != lines[0]:
        raise DataError(
            f"The formula's columns are named in line {header}, not in line {lines[0]}. "
            f"If what stands above is a title, pass --skip {header - 1}."
        )
    return header


def _rectangle(header: list[str], rows: Rows) -> pd.DataFrame:
    """The cells by line number. As for R, a header that is one name short has row names."""
    if rows and all(len(row) == len(header) + 1 and row[-1] for row in rows.values()):
        header = ["", *header]
    for line, row in rows.items():
        if len(row) < len(header) or any(row[len(header) :]):
            raise DataError(
                f"Line {line} has {len(row)} cell{'s' * (len(row) > 1)}, but the header has "
                f"{len(header)}. Mend or remove the line, or name another separator with --sep."
            )
    trimmed = [row[: len(header)] for row in rows.values()]
    cells = pd.DataFrame(trimmed, index=list(rows), columns=header, dtype=object)
    return cells.loc[:, (cells.columns != "") | (cells != "").any().to_numpy()]


def _text_columns_in_use(data: pd.DataFrame, reading: Reading) -> list[str]:
    terms = expand_terms(reading.formula, list(data.columns))
    parts = [reading.formula.response, *map(terms.variables.get, [*terms.inputs, *terms.offsets])]
    used = {name for part in parts if part for name in names_in(part)}
    used -= {*reading.factors, *make_names(reading.factors)}
    return [name for name in data.select_dtypes("category") if name in used]


def _refuse_stray_text(column: pd.Series, dec: str) -> None:
    """Refuse a column that is mostly numbers, but that R would read as a factor."""
    counts = column.value_counts().drop("", errors="ignore")
    texts = list(counts.index)
    like_numbers = counts[[bool(_NUMBER_LIKE.fullmatch(text)) for text in texts]]
    others = len(texts) - len(like_numbers)
    if 2 * like_numbers.sum() <= counts.sum() and not others <= 2 < len(like_numbers):
        return
    pairs = zip(texts, with_decimal_point(texts, dec), strict=True)
    strays = column[column.isin([text for text, plain in pairs if not NUMBER.fullmatch(plain)])]
    stray, other_dec = strays.iloc[0], "." if dec == "," else ","
    if NUMBER.fullmatch(with_decimal_point([stray], other_dec)[0]):
        mend = f"If {other_dec!r} is the decimal mark, pass --dec {other_dec}"
    elif _NUMBER_LIKE.fullmatch(stray):
        mend = "Save the numbers without units or separators between thousands"
    else:
        mend = f"If it means a missing value, pass --na-strings={shlex.quote(stray)}"
    raise DataError(
        f"The column {column.name!r} looks numeric, but line {strays.index[0]} has {stray!r}, "
        f"which would make it a factor. {mend}; if it is a factor, "
        f"pass --factor {shlex.quote(str(column.name))}."
    )


def _warn_of_twin_levels(column: pd.Series) -> None:
    spellings: dict[str, str] = {}
    for level in column.cat.categories:
        first = spellings.setdefault(
            unicodedata.normalize("NFKC", level).casefold().rstrip("."), level
        )
        if first != level:
            warn(f"{column.name} has both {first!a} and {level!a}; as in R, they are two levels")
            return
