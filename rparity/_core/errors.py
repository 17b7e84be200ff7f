"""The errors and warnings of rparity."""

import difflib
import sys
import warnings
from collections.abc import Iterable


class RParityError(Exception):
    """The base of every error that rparity raises on purpose."""


class ArgumentError(RParityError, ValueError, TypeError):
    """An argument is unknown, of the wrong kind, or out of range."""


class FormulaError(RParityError, ValueError):
    """A formula or R expression cannot be read or evaluated."""


class DataError(RParityError, ValueError):
    """A column, value or file cannot be used."""


class FitError(RParityError, RuntimeError):
    """The data and arguments are legal, but the fit cannot be completed."""


class RWarning(UserWarning):
    """A warning that R gives too."""


class RQuirkWarning(UserWarning):
    """R's answer is reproduced, but it is odd enough to mislead."""


def warn(message: str, category: type[Warning] = RWarning) -> None:
    """Warn, pointing at the first line outside rparity."""
    level, frame = 2, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("rparity."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def suggestion(name: object, valid: Iterable[str]) -> str:
    """A sentence to end a message with: the nearest valid name, or else the first few."""
    names = list(valid)
    by_plain_spelling = {_plain(candidate): candidate for candidate in reversed(names)}
    nearest = difflib.get_close_matches(_plain(str(name)), by_plain_spelling, n=1)
    if nearest:
        return f" Did you mean {by_plain_spelling[nearest[0]]!r}?"
    return f" Choose from {listing(names, 25)}." if names else ""


def listing(names: Iterable[object], most: int = 5) -> str:
    """The first few names, quoted, for a message."""
    items = list(names)
    shown = ", ".join(repr(str(item)) for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")


def _plain(name: str) -> str:
    return name.lower().replace(".", "_")
