"""R's rules for text: what is a name, how both are quoted, and in which order they sort."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

from rparity._core.values.layout import escaped

_RESERVED = frozenset(
    [
        *("if", "else", "repeat", "while", "function", "for", "in", "next", "break"),
        *("TRUE", "FALSE", "NULL", "Inf", "NaN", "NA"),
        *("NA_integer_", "NA_real_", "NA_character_", "NA_complex_"),
    ]
)
_PUNCTUATION = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_ALPHABET = _PUNCTUATION + "0123456789abcdefghijklmnopqrstuvwxyz"
_RANKS: dict[int, int | None] = dict.fromkeys(range(128)) | {
    ord(spelling): rank
    for rank, character in enumerate(_ALPHABET)
    for spelling in (character, character.upper())
}


def is_syntactic(name: str) -> bool:
    """Whether R code can hold `name` without back-ticks."""
    return _syntactic(name) == name


def make_names(names: Sequence[str]) -> list[str]:
    """R's `make.names(unique = TRUE)`: names that were valid already keep their spelling."""
    made = [_syntactic(name) for name in names]
    taken, seen = set(made), set()
    for place in sorted(range(len(names)), key=lambda place: made[place] != names[place]):
        stem, count = made[place], 1
        if stem in seen:
            while f"{stem}.{count}" in taken:
                count += 1
            made[place] = f"{stem}.{count}"
            taken.add(made[place])
        seen.add(stem)
    return made


def _syntactic(name: str) -> str:
    starts_well = name[:1].isalpha() or (name[:1] == "." and not name[1:2].isdigit())
    kept = "".join(c if c.isalpha() or c.isdecimal() or c == "_" else "." for c in name)
    made = kept if starts_well else f"X{kept}"
    return f"{made}." if made in _RESERVED else made


def quoted_name(name: str) -> str:
    """`name` as R code, in back-ticks if it needs them."""
    return name if is_syntactic(name) else "`" + escaped(name).replace("`", "\\`") + "`"


def quoted_text(text: str) -> str:
    """`text` as a string in R code."""
    return '"' + escaped(text).replace('"', '\\"') + '"'


def collated(texts: Iterable[str]) -> list[str]:
    """The texts in the order of R's `sort`: Unicode's root collation, as in an English locale."""
    texts = list(texts)
    if all(text.isascii() for text in texts):
        return sorted(texts, key=lambda text: (text.translate(_RANKS), text.swapcase()))
    return sorted(texts, key=_collator().sort_key)


@functools.cache
def _collator() -> Any:
    import pyuca

    return pyuca.Collator()
