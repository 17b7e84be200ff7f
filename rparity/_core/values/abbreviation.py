"""R's `abbreviate`."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence


def _is_vowel(character: str) -> bool:
    return unicodedata.normalize("NFD", character)[0] in "aeiouø"


# Which characters may go, and whether only at the end of a word.
_PASSES: list[tuple[Callable[[str], object], bool]] = [
    (_is_vowel, True),
    (_is_vowel, False),
    (str.islower, True),
    (str.islower, False),
    (str.strip, False),
]


def abbreviated(names: Sequence[str], minlength: int) -> tuple[str, ...]:
    """Names of `minlength` characters, or of more where they would otherwise be alike."""
    short = {name.strip(): "" for name in names}
    alike = list(short)
    for length in range(minlength, max([minlength, *map(len, short)]) + 1):
        short.update({name: _shortened(name, length) for name in alike})
        counts = Counter(short.values())
        alike = [name for name in short if counts[short[name]] > 1]
    return tuple(short[name.strip()] for name in names)


def _shortened(name: str, length: int) -> str:
    """Drop letters from the right, kind by kind, but never the first of a word."""
    if len(name) < length:
        return name
    kept, blanks = list(name), sum(character.isspace() for character in name)
    for droppable, only_last in _PASSES:
        for place in range(len(kept) - 1, 0, -1):
            if len(kept) - blanks <= length:
                return _without_blanks(kept, length)
            ends_word = place + 1 == len(kept) or kept[place + 1].isspace()
            starts_word = kept[place - 1].isspace()
            if droppable(kept[place]) and not starts_word and (ends_word or not only_last):
                del kept[place]
    return _without_blanks(kept, length)


def _without_blanks(kept: list[str], length: int) -> str:
    text = "".join(kept)
    return "".join(text.split()) if len(text) > length else text
