"""A table as people save it: where its header is, and what separates its cells and its decimals."""

import collections
import io
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rparity._core.errors import ArgumentError, DataError, warn
from rparity._core.values.arrays import Ints
from rparity._core.values.decimals import NUMBER, matching
from rparity._core.values.names import make_names
from rparity.base._cells import Dialect, Rows, TextSource, blocks, first_row, joined

_SEPARATORS = ",;\t|"
_LINES_SEARCHED_FOR_HEADER = 50
_EXCELS_HINT = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)
_FRACTION = r"[+-]?[0-9]*[{0}][0-9]+(?:[eE][+-]?[0-9]+)?"
_THOUSANDS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"


class Reading(NamedTuple):
    """What the command line says about a file."""

    names: Collection[str]  # the columns that it asks for by name
    na_strings: Sequence[str]
    skip: int
    sep: str | None
    dec: str | None


class Cells(NamedTuple):
    """Some rows of a table as text, without blanks at the ends of a cell."""

    columns: list[pa.Array]
    lines: Ints


class Table:
    """The rows under a header, less empty rows and columns. The first block settles the layout."""

    def __init__(self, header: list[str], rows: Iterator[Rows], usual_dec: str = ".") -> None:
        self._header, self._usual_dec = header, usual_dec
        self._rows = filter(lambda block: len(block.lines), map(self._without_gaps, rows))
        first = next(self._rows, Rows.of_texts([], []))
        self.is_one_name_short = bool(len(first.lines)) and bool(
            ((first.widths == len(header) + 1) & (first.count_filled(len(header)) > 0)).any()
            and (first.widths > len(header)).all()
        )
        self._all_names = [""] * self.is_one_name_short + header
        self._kept = [
            place
            for place, name in enumerate(self._all_names)
            if name or _is_filled(first.column(place)).any()
        ]
        self.names = [self._all_names[place] for place in self._kept]
        self.first = self._cells(first)
        if self.is_one_name_short:
            _check_row_names(self.first, len(header))

    def chunks(self) -> Iterator[Cells]:
        """All rows, a block at a time. They can be had once."""
        return itertools.chain([self.first], map(self._cells, self._rows))

    def whole(self) -> Cells:
        """All rows at once."""
        columns, lines = zip(*self.chunks(), strict=True)
        cells = Cells([*map(joined, zip(*columns, strict=True))], np.concatenate(lines))
        if self.is_one_name_short:
            _check_row_names(cells, len(self._header))
        return cells

    def decimal_mark(self, columns: Sequence[pa.Array]) -> str:
        """The one that goes with the separator, unless only the other fits these columns."""
        usual, other = self._usual_dec, other_mark(self._usual_dec)
        marked = [c.filter(pc.match_substring(c, other)) for c in columns]
        fractions = joined([c.filter(matching(c, _FRACTION.format(other))) for c in marked])
        if matching(fractions, _THOUSANDS).all():
            return usual
        return usual if any(matching(c, _FRACTION.format(usual)).any() for c in columns) else other

    def _without_gaps(self, rows: Rows) -> Rows:
        """Less empty rows, and less the header where it is repeated, as in joined files."""
        rows = rows._replace(cells=_with_plain_digits(pc.utf8_trim_whitespace(rows.cells)))
        rows = rows.take(rows.count_filled() > 0)
        repeats = np.flatnonzero(rows.widths >= len(self._header))
        for place, name in enumerate(self._header):
            if len(repeats):
                cells = pc.utf8_ltrim(rows.take(repeats).column(place), "\ufeff")
                repeats = repeats[pc.equal(cells, name).to_numpy(zero_copy_only=False)]
        if len(self._header) == 1:
            return rows
        return rows.take(np.delete(np.arange(len(rows.lines)), repeats))

    def _cells(self, rows: Rows) -> Cells:
        columns = [rows.column(place) for place in self._kept]
        named = sum((_is_filled(cells) for cells in columns), np.zeros(len(rows.lines), int))
        faulty = (rows.widths <= max(self._kept, default=0)) | (rows.count_filled() > named)
        if faulty.any():
            line, count = rows.lines[faulty][0], rows.widths[faulty][0]
            raise DataError(
                f"Line {line} has {count} cell{'s' * int(count > 1)}, but the header has "
                f"{len(self.names)}. Mend or remove the line, or name another separator with --sep."
            )
        return Cells(columns, rows.lines)


def other_mark(dec: str) -> str:
    """A comma for a point, and a point for a comma."""
    return "." if dec == "," else ","


def delimited_table(source: TextSource, reading: Reading) -> Table:
    """The table in a text. Its header is the line that has the names that are asked for."""
    source.skip(reading.skip)
    separators: Sequence[str] = _SEPARATORS
    if hint := _EXCELS_HINT.fullmatch("".join(source.peek(1))):
        separators = hint[1]
        source.skip(1)
    if reading.sep is not None:
        separators = [reading.sep.replace(r"\t", "\t")]
        if len(separators[0]) > 1 or separators[0] in ('"', "\r", "\n"):
            raise ArgumentError(f"--sep must be one character, not {reading.sep!r}.")
    lines = source.peek(2 * _LINES_SEARCHED_FOR_HEADER)
    present = [sep for sep in separators if any(sep in line for line in lines)] or separators[:1]
    dialects = [Dialect("" if sep == " " else sep) for sep in present]
    found = [_likeliest_header(_rows_at(lines, dialect), reading.names) for dialect in dialects]
    best = max(range(len(found)), key=found.__getitem__)
    dialect, above = dialects[best], found[best].lines_above
    _tell_of_title(lines[:above], source.line)
    source.skip(above)
    header = [name.strip() for name in first_row(source, dialect)]
    _check_header(header, found[best])
    return Table(header, blocks(source, dialect), "," if dialect.sep == ";" else ".")


def sheet_table(rows: list[list[str]], reading: Reading) -> Table:
    """The table in the rows of a spreadsheet."""
    rows = rows[reading.skip :]
    top = [[cell.strip() for cell in row] for row in rows[: 2 * _LINES_SEARCHED_FOR_HEADER]]
    found = _likeliest_header(top, reading.names)
    above = found.lines_above
    _tell_of_title([*map("".join, top[:above])], reading.skip + 1)
    header = top[above] if top else []
    _check_header(header, found)
    lines = range(reading.skip + above + 2, reading.skip + len(rows) + 1)
    return Table(header, iter([Rows.of_texts(rows[above + 1 :], lines)]))


def has_header(rows: list[list[str]], reading: Reading) -> bool:
    """Whether one of a spreadsheet's rows has all the names that are asked for."""
    top = rows[reading.skip :][: 2 * _LINES_SEARCHED_FOR_HEADER]
    found = _likeliest_header(top, reading.names)
    return found.spans_the_rows and found.names_found == len({*map(_loosely, reading.names)})


def column_names(header: Sequence[str], asked: Collection[str], *, syntactic: bool) -> list[str]:
    """The names by which the columns go.

    A name that is asked for may be spelt as in the file or as R makes it, in any letter case where
    only one column fits. The others become R's if they are to be `syntactic`.
    """
    made, asked = make_names(header), dict.fromkeys(asked)
    names = [
        name if name in asked or not (syntactic or r_name in asked) else r_name
        for name, r_name in zip(header, made, strict=True)
    ]
    for name, count in collections.Counter(header).items():
        if count > 1 and name in asked:
            raise DataError(f"The file has {count} columns named {name!r}; rename them.")
    present, fitting = set(names), collections.defaultdict(set)
    for place, name in enumerate(names):
        for spelling in () if name in asked else (header[place], made[place]):
            fitting[_loosely(spelling)].add(place)
    for name in asked:
        if name not in present and len(places := fitting[_loosely(name)]) == 1:
            names[places.pop()] = name
    return names


class _Header(NamedTuple):
    """How well a line would do as the header. The greater is the better."""

    names_found: int
    spans_the_rows: bool
    height: int  # the negative of the number of lines above it
    width: int

    @property
    def lines_above(self) -> int:
        return -self.height


def _rows_at(lines: list[str], dialect: Dialect) -> list[list[str]]:
    """The row that would begin at each line."""
    rows = []
    for start, line in enumerate(lines):
        text = "".join(lines[start:]) if line.count('"') % 2 else line
        try:
            rows.append([c.strip() for c in first_row(TextSource(io.StringIO(text)), dialect)])
        except DataError:  # a title may have a stray quote
            rows.append([])
    return rows


def _likeliest_header(rows: list[list[str]], asked: Collection[str]) -> _Header:
    wanted = {_loosely(name) for name in asked}
    widths = [max((p + 1 for p, cell in enumerate(row) if cell), default=0) for row in rows]
    best, is_under_a_full_row = _Header(-1, False, 0, 0), False
    for place, row in enumerate(rows[:_LINES_SEARCHED_FOR_HEADER]):
        if not widths[place]:
            continue
        below = [width for width in widths[place + 1 :] if width] or [widths[place]]
        spans = widths[place] >= collections.Counter(below).most_common(1)[0][0]
        found = len(wanted.intersection(map(_loosely, [*row, *make_names(row)])))
        if is_under_a_full_row and any(map(NUMBER.fullmatch, row)):
            found = 0  # it is a row of data, in which a value reads like a name
        best = max(best, _Header(found, spans and widths[place] > 1, -place, widths[place]))
        if best.names_found == len(wanted) and best.spans_the_rows:
            break
        is_under_a_full_row |= spans and all(row[: widths[place]])
    return best


def _loosely(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _tell_of_title(lines: list[str], first_line: int) -> None:
    if any(re.search(r"\w", line) for line in lines):
        warn(f"the header is line {first_line + len(lines)}; what stands above it is passed over")


def _check_header(header: list[str], found: _Header) -> None:
    if not any(header):
        raise DataError("The file is empty.")
    if len(header) == 1 and not found.names_found:
        raise DataError(
            f"The header, {header[0][:60]!r}, reads as one name. Give the file's separator "
            "with --sep, or its encoding with --encoding."
        )


def _with_plain_digits(cells: pa.Array) -> pa.Array:
    """Numbers that were typed in full width, or with a typeset minus, in ASCII."""
    odd = ~pc.string_is_ascii(cells).to_numpy(zero_copy_only=False)
    if odd.any():
        odd[odd] = matching(cells.filter(odd), "[−－＋+-]?[０-９0-9][０-９0-9．.，,]*")
    if not odd.any():
        return cells
    plain = pc.replace_substring(pc.utf8_normalize(cells.filter(odd), "NFKC"), "−", "-")
    return pc.replace_with_mask(cells, pa.array(odd), plain)


def _is_filled(cells: pa.Array) -> np.ndarray:
    return pc.binary_length(cells).to_numpy() > 0


def _check_row_names(cells: Cells, name_count: int) -> None:
    """Under a header that is one name short, the first cells must do as R's row names."""
    first = cells.columns[0]
    if len(first.unique()) < len(first) or matching(first, _FRACTION.format(".,")).any():
        raise DataError(
            f"Line {cells.lines[0]} has {name_count + 1} cells, but the header has {name_count}, "
            "and the first column cannot be row names. Is a name lacking, or a decimal comma "
            "not quoted?"
        )
