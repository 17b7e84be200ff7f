"""R's order of strings: Unicode's root collation, as in an English locale."""

import functools
from collections.abc import Iterable
from typing import Any

_PUNCTUATION = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_ALPHABET = _PUNCTUATION + "0123456789abcdefghijklmnopqrstuvwxyz"
_RANKS: dict[int, int | None] = dict.fromkeys(range(128)) | {
    ord(spelling): rank
    for rank, character in enumerate(_ALPHABET)
    for spelling in (character, character.upper())
}


def collated(texts: Iterable[str]) -> list[str]:
    """The texts in the order of R's `sort`."""
    texts = list(texts)
    if all(text.isascii() for text in texts):
        return sorted(texts, key=lambda text: (text.translate(_RANKS), text.swapcase()))
    return sorted(texts, key=_collator().sort_key)


@functools.cache
def _collator() -> Any:
    import pyuca

    return pyuca.Collator()
