"""R's `read.csv` and its kin."""

import inspect
import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, strict, whole_number
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, suggestion, warn
from rparity._core.values.decimals import matching
from rparity._core.values.frames import as_vector
from rparity._core.values.names import make_names
from rparity.base._cells import Dialect, File, Rows, TextSource, blocks, first_row, joined, opened
from rparity.base._columns import CLASSES, TextColumn, converted, declared, long_integers

_LINES_THAT_SET_THE_WIDTH = 5
_CHARACTERS_PER_ROW = 20  # a guess, by which `nrows` reads little more than it needs
_ROW_NAMES = "row.names"


@strict
def read_csv(
    file: File,
    *,
    header: bool | None = True,
    sep: str = ",",
    quote: str = '"',
    dec: str = ".",
    row_names: str | int | None = None,
    col_names: Sequence[str] | None = None,
    na_strings: str | Collection[str] = "NA",
    colClasses: str | Sequence[str | None] | Mapping[str, str | None] | None = None,
    nrows: int = -1,
    skip: int = 0,
    check_names: bool = True,
    fill: bool = True,
    strip_white: bool = False,
    comment_char: str = "",
    stringsAsFactors: bool = False,
    fileEncoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """Read a CSV file with R's names, column types, missing values and last bits.

    Unlike in pandas, an empty string, "N/A" or "None" among text is not missing. Under a header
    that is one name short, the first column holds the row names.

    Args:
        file: A path, or a stream of text.
        header: Whether the first line has the names. With None it has them if it is one cell short.
        sep: The character between cells, or "" for any run of blanks.
        quote: The characters that quote, or "" for none.
        dec: The decimal mark, "." or ",".
        row_names: The name, or the position counted from 1, of a column to use as the index.
        col_names: Names for the columns, in place of the header's.
        na_strings: The texts that stand for a missing value.
        colClasses: R's class for all columns, for each in a list, or for some in a dict:
            "character", "factor", "logical", "integer", "numeric", "Date", "POSIXct", "NULL" to
            leave the column out, or None to find it from the cells.
        nrows: The most rows to read, if positive.
        skip: How many lines to pass over first.
        check_names: Whether names are made syntactic and unique.
        fill: Whether a short row gets empty cells. If not, it is an error.
        strip_white: Whether blanks around unquoted text are dropped.
        comment_char: A character from which the rest of a line is ignored.
        stringsAsFactors: Whether text becomes factors.
        fileEncoding: The file's encoding.

    Returns:
        The data frame.

    Examples:
        >>> import io
        >>> text = io.StringIO("zip,weight (kg)\\n01002,70.5")
        >>> read_csv(text, colClasses={"zip": "character"}).to_dict("records")
        [{'zip': '01002', 'weight..kg.': 70.5}]
    """
    dialect = _dialect(sep, quote, comment_char, flag("strip_white", strip_white))
    dec = choice("dec", dec, (".", ","))
    missing = _texts("na_strings", na_strings)
    as_factors, nrows = flag("stringsAsFactors", stringsAsFactors), whole_number("nrows", nrows)
    with opened(file, fileEncoding) as text:
        source = TextSource(text, "fileEncoding=")
        source.skip(whole_number("skip", skip, 0))
        names, parts = _read(source, dialect, header, nrows)
    names, has_row_names = _column_names(names, col_names, parts, flag("check_names", check_names))
    _check_widths(parts, len(names), flag("fill", fill))
    lines = np.concatenate([np.empty(0, int), *(part.lines for part in parts)])
    columns = {}
    for place, r_class in enumerate(_classes(colClasses, names)):
        if r_class != "NULL":
            cells = joined([part.column(place) for part in parts])
            column = TextColumn.of(names[place], cells, lines, missing)
            if has_row_names and place == 0 and row_names is None:
                columns[place] = _unnamed_first(column)
            else:
                columns[place] = _typed(column, r_class, dec, as_factors)
    frame = pd.DataFrame(columns, index=pd.RangeIndex(len(lines)), copy=False)
    frame.columns = [names[place] for place in columns]
    if has_row_names and row_names is None and 0 in columns:
        _warn_of_a_shift(parts, names)
        row_names = 1
    return frame if row_names is None else _indexed_by(frame, row_names)


def _with_defaults(
    name: str, summary: str, example: str, **defaults: Any
) -> Callable[..., pd.DataFrame]:
    """`read_csv` under another name and with other defaults."""

    def read(file: File, **options: Any) -> pd.DataFrame:
        return read_csv(file, **defaults | options)

    signature, doc = inspect.signature(read_csv), read_csv.__doc__ or ""
    parameters = [
        p.replace(default=defaults.get(p.name, p.default)) for p in signature.parameters.values()
    ]
    read.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    read.__name__ = read.__qualname__ = name
    read.__doc__ = (
        f"{summary}\n\n    {doc[doc.find('Args:') : doc.find('>>> text')]}"
        f'>>> {name}(io.StringIO({example!r})).to_dict("list")\n'
        "        {'id': ['a'], 'x': [1.5]}\n    "
    )
    return strict(read)


read_csv2 = _with_defaults(
    "read_csv2",
    "Read a file with semicolons and decimal commas, as `read_csv` reads one with commas.",
    "id;x\na;1,5",
    sep=";",
    dec=",",
)
read_delim = _with_defaults(
    "read_delim",
    "Read a file with tabs, as `read_csv` reads one with commas.",
    "id\tx\na\t1.5",
    sep="\t",
)
read_table = _with_defaults(
    "read_table",
    "Read a file with blanks between its cells, and with comments after `#`.",
    "id x\nfirst a 1.5",
    header=None,
    sep="",
    quote="\"'",
    fill=False,
    comment_char="#",
)


def _dialect(sep: Any, quote: Any, comment: Any, strips: bool) -> Dialect:
    for name, value in (("sep", sep), ("comment_char", comment)):
        if not isinstance(value, str) or len(value) > 1 or value in ("\n", "\r"):
            raise ArgumentError(f'{name} must be one character or "", not {value!r}.')
    if not isinstance(quote, str) or not (quote + comment).isascii() or set(quote) & {sep, "\n"}:
        raise ArgumentError(f"quote and comment_char must be ASCII, and not sep, as {quote!r} is.")
    return Dialect(sep, quote, comment, strips)


def _texts(name: str, given: Any) -> list[str]:
    texts = list(given) if pd.api.types.is_list_like(given) else [given]
    if not all(isinstance(text, str) for text in texts):
        raise ArgumentError(f"{name} must be text, not {given!r:.60}.")
    return texts


def _read(
    source: TextSource, dialect: Dialect, header: bool | None, nrows: int
) -> tuple[list[str] | None, list[Rows]]:
    """The header, if there is one, and the rows."""
    names: list[str] = []
    while not names and (header is None or flag("header", header)) and source.peek(1):
        line = source.line
        names = first_row(source, dialect._replace(strips=header is not None or dialect.strips))
    parts, count = [], 0
    size = {"size": min(nrows, 100_000) * _CHARACTERS_PER_ROW} if nrows > 0 else {}
    for part in blocks(source, dialect, **size):
        parts.append(part)
        if 0 < nrows <= (count := count + len(part.lines)):
            break
    if header is None and names and _width(parts, 1) != len(names) + 1:
        parts, names = [Rows.of_texts([names], [line]), *parts], []
    if not names and not any(len(part.lines) for part in parts):
        raise DataError("The file is not a table: it is empty.")
    if nrows > 0:
        before = itertools.accumulate((len(part.lines) for part in parts), initial=0)
        parts = [p.take(slice(max(0, nrows - n))) for p, n in zip(parts, before, strict=False)]
    return names or None, parts


def _width(parts: list[Rows], lines_above: int) -> int:
    """As in R, that of the widest among the first lines."""
    widths = itertools.chain.from_iterable(part.widths for part in parts)
    return int(max(itertools.islice(widths, _LINES_THAT_SET_THE_WIDTH - lines_above), default=0))


def _column_names(
    header: list[str] | None, col_names: Any, parts: list[Rows], check: bool
) -> tuple[list[str], bool]:
    """A name for each column of the file, and whether the first holds row names."""
    width = _width(parts, header is not None)
    names = header or [f"V{place + 1}" for place in range(width)]
    if col_names is not None:
        names = _texts("col_names", col_names)
        if header and len(header) != len(names):
            warn("header and col_names are of different lengths")
    names = make_names(names) if check else names
    has_row_names = header is not None and width == len(names) + 1
    if width > len(names) + has_row_names:
        line = next(line for part in parts for line in part.lines[part.widths == width])
        raise DataError(
            f"The file has more columns than column names: line {line} has {width} cells, for "
            f"{len(names)}. Is sep right, and does skip pass over any title?"
        )
    return [_ROW_NAMES] * has_row_names + names, has_row_names


def _check_widths(parts: list[Rows], width: int, fill: bool) -> None:
    for part in parts:
        faulty = (part.widths < width) & (not fill)
        if (part.widths > width).any():
            faulty |= part.count_filled(width) > 0
        if faulty.any():
            line, count = part.lines[faulty][0], part.widths[faulty][0]
            raise DataError(f"The file is not a table: line {line} has {count} cells, not {width}.")


def _classes(given: Any, names: list[str]) -> list[str | None]:
    if isinstance(given, Mapping):
        for name in given:
            if name not in names:
                hint = suggestion(make_names([str(name)])[0], names)
                raise ArgumentError(f"colClasses: there is no column {name!r}.{hint}")
        classes = [given.get(name) for name in names]
    else:
        listed = list(given) if pd.api.types.is_list_like(given) else [given]
        if len(listed) > len(names):
            raise ArgumentError(f"colClasses has {len(listed)} classes for {len(names)} columns.")
        classes = list(itertools.islice(itertools.cycle(listed or [None]), len(names)))
    return [
        None if c is None else choice("colClasses", c, (*CLASSES, "NULL"), abbreviated=False)
        for c in classes
    ]


def _typed(column: TextColumn, r_class: str | None, dec: str, as_factor: bool) -> Any:
    if r_class:
        return declared(column, r_class, dec)
    values = converted(column, dec, as_factor)
    if values.dtype == float and long_integers(column) is not None:
        warn(
            f"As in R, {column.name} is read as doubles, in which some of its long codes become "
            f"equal. colClasses={{{column.name!r}: 'character'}} keeps them apart.",
            RQuirkWarning,
        )
    return values


def _unnamed_first(column: TextColumn) -> Any:
    """Row names under a header that is one name short, which R leaves as text."""
    if len(column.texts) < len(column.codes):
        raise DataError(
            "The file has more columns than column names. Its first column would be row names, "
            "but has repeated or missing values. Is a name lacking, or is sep also a decimal mark?"
        )
    are_numbers = matching(column.texts, "[1-9][0-9]{0,8}").all()
    return declared(column, "integer" if are_numbers else "character", ".")


def _warn_of_a_shift(parts: list[Rows], names: list[str]) -> None:
    if not any(part.count_filled(len(names) - 1).any() for part in parts):
        warn(
            "The rows end with a separator and the header does not. As in R, the first column "
            f"becomes the row names, each name moves to the next column, and {names[-1]} is empty.",
            RQuirkWarning,
        )


def _indexed_by(frame: pd.DataFrame, row_names: str | int) -> pd.DataFrame:
    names = list(frame.columns)
    if not isinstance(row_names, str):
        place = whole_number("row_names", row_names, 1, len(names)) - 1
    elif row_names in names:
        place = names.index(row_names)
    else:
        hint = suggestion(row_names, names)
        raise ArgumentError(f"row_names: there is no column {row_names!r}.{hint}")
    index = frame.iloc[:, place]
    if not index.is_unique or index.isna().any():
        raise DataError(f"row_names: {names[place]!r} has repeated or missing values.")
    # An integer label prints as itself plus one.
    labels = index.to_numpy() - 1 if index.dtype.kind == "i" else as_vector(index, "").texts()
    return frame.iloc[:, np.arange(len(names)) != place].set_axis(labels)
