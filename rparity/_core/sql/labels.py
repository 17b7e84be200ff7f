"""Factors and texts in SQL, which are known by the condition under which a row has each label."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rparity._core.sql.expressions import Sql, all_of, any_of, call, case
from rparity._core.values.decimals import NUMBER, read_number
from rparity._core.values.format import number_label

_LABEL_DIGITS = 15
_TRUTHS = {"TRUE": 1.0, "FALSE": 0.0}


class Labels(NamedTuple):
    """A factor or a character vector."""

    has: Callable[[str], Sql | bool]
    is_missing: Sql | bool
    levels: tuple[str, ...] | None = None  # None if they depend on the other rows
    is_ordered: bool = False

    def codes(self, levels: Sequence[str], unseen: int | None = None) -> Sql:
        """Each row's position among these levels, from 1."""
        found = [(self.has(level), code) for code, level in enumerate(levels, start=1)]
        return case([(self.is_missing, None), *found], unseen)

    def within(self, levels: Sequence[str], labels: Sequence[str]) -> "Labels":
        """The factor with these levels alone, under new labels that may repeat."""

        def has(label: str) -> Sql | bool:
            pairs = zip(levels, labels, strict=True)
            return any_of(self.has(level) for level, new in pairs if new == label)

        is_known = holds(any_of(map(self.has, levels)))
        is_missing = ~is_known if isinstance(is_known, Sql) else not is_known
        return Labels(has, is_missing, tuple(dict.fromkeys(labels)), self.is_ordered)


def holds(condition: Sql | bool) -> Sql | bool:
    """The condition, with FALSE in place of NULL."""
    return call("COALESCE", condition, False) if isinstance(condition, Sql) else condition


def of_texts(texts: Sql, *, may_be_numbers: bool = False) -> Labels:
    """The labels of a column cast to text. As text, a whole double ends in `.0`."""

    def has(label: str) -> Sql:
        is_whole = may_be_numbers and label.removeprefix("-").isdecimal()
        return texts.among([label, f"{label}.0"] if is_whole else [label])

    return Labels(has, texts.is_null())


def of_numbers(numbers: Sql) -> Labels:
    """R's labels of numbers, which have 15 digits."""

    def has(label: str) -> Sql | bool:
        if not NUMBER.fullmatch(label):
            return False
        value = read_number(label)
        if value.is_integer() or not math.isfinite(value) or number_label(value) != label:
            return numbers == value
        unit = 10.0 ** (math.floor(math.log10(abs(value))) + 1 - _LABEL_DIGITS)
        return call("ABS", numbers - value) < unit / 2

    return Labels(has, numbers.is_null())


def of_truths(numbers: Sql) -> Labels:
    """The labels of a logical vector, given as 0 and 1."""
    return Labels(lambda label: label in _TRUTHS and numbers == _TRUTHS[label], numbers.is_null())


def crossed(first: Labels, second: Labels, separator: str) -> Labels:
    """R's `interaction` of two factors."""

    def has(label: str) -> Sql | bool:
        joints = [at for at in range(len(label) + 1) if label.startswith(separator, at)]
        halves = [(label[:at], label[at + len(separator) :]) for at in joints]
        return any_of(all_of([first.has(a), second.has(b)]) for a, b in halves)

    return Labels(has, any_of([first.is_missing, second.is_missing]))
