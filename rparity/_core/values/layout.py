"""How R's console lays out vectors and matrices of formatted cells, at width 80."""

import unicodedata
from collections.abc import Iterable, Sequence

CONSOLE_WIDTH = 80


def text_width(text: str) -> int:
    """The columns that `text` takes on a terminal."""
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me", "Cf")
    )


def pad(text: str, width: int, *, right: bool = False) -> str:
    """`text` filled with blanks to `width` columns, aligned left unless `right`."""
    blanks = " " * (width - text_width(text))
    return blanks + text if right else text + blanks


def widest(texts: Iterable[str]) -> int:
    """The width of the widest text."""
    return max(map(text_width, texts), default=0)


def pad_together(texts: Sequence[str], *, right: bool = False) -> list[str]:
    """R's `format` of strings: all filled to one width."""
    width = widest(texts)
    return [pad(text, width, right=right) for text in texts]


def escaped(text: str) -> str:
    """`text` as R's `print` shows it without quotes: backslashes and line breaks are escaped."""
    return text.translate(_ESCAPES)


_ESCAPES = {code: f"\\{code:03o}" for code in [*range(32), 127]} | {
    ord(character): f"\\{letter}"
    for character, letter in zip("\\\a\b\f\n\r\t\v", "\\abfnrtv", strict=True)
}


def vector_lines(cells: Sequence[str], *, right: bool = False) -> list[str]:
    """An unnamed vector, each line led by the position of its first cell."""
    cells = pad_together([escaped(cell) for cell in cells], right=right)
    label_width = len(f"[{len(cells)}]")
    per_line = max(1, (CONSOLE_WIDTH - label_width) // (widest(cells) + 1))
    return [
        " ".join([f"[{start + 1}]".rjust(label_width), *cells[start : start + per_line]])
        for start in range(0, len(cells), per_line)
    ]


def named_vector_lines(names: Sequence[str], cells: Sequence[str], *, gap: int = 1) -> list[str]:
    """A named vector: names above their cells, all of one width."""
    names = [escaped(name) for name in names]
    width = widest([*names, *cells])
    per_line = max(1, CONSOLE_WIDTH // (width + gap))
    return [
        "".join(pad(text, width, right=True) + " " * gap for text in row[start : start + per_line])
        for start in range(0, len(names), per_line)
        for row in (names, cells)
    ]


def matrix_lines(
    row_names: Sequence[str],
    column_names: Sequence[str],
    columns: Sequence[Sequence[str]],
    *,
    right: bool = True,
    titles: tuple[str, str] | None = None,
) -> list[str]:
    """A matrix, in as many blocks as its width needs. `titles` names its two dimensions."""
    labels = ["", *map(escaped, row_names)]
    if titles:
        surplus = text_width(titles[0]) - widest(labels)
        indent = " " * max(2, surplus)
        labels = [titles[0], *(indent + label for label in labels[1:])]
    labels = pad_together(labels)
    blocks: list[list[list[str]]] = [[]]
    used = label_width = widest(labels)
    for name, cells in zip(column_names, columns, strict=True):
        column = pad_together([escaped(name), *cells], right=right)
        width = 1 + text_width(column[0])
        if blocks[-1] and used + width >= CONSOLE_WIDTH:
            blocks.append([])
            used = label_width
        blocks[-1].append(column)
        used += width
    heading = [" " * label_width + titles[1]] if titles else []
    return [
        line
        for block in blocks
        for line in [*heading, *map(" ".join, zip(labels, *block, strict=True))]
    ]
