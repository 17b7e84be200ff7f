"""Cells that R would misread in silence: text among numbers, and nearly equal labels."""

import collections
import math
import re
import shlex
import unicodedata
from collections.abc import Callable, Sequence
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rparity._core.errors import DataError, warn
from rparity._core.values.arrays import Ints
from rparity._core.values.decimals import NUMBER, matching
from rparity._core.values.vector import Vector, recoded
from rparity.base._columns import TextColumn, converted
from rparity.cli._table import other_mark

# What a person would take for a number: it may have a unit's sign, or separators between thousands.
_NUMBER_LIKE = (
    r"(?:[\pZ'(+\-−<>≤≥~\p{Sc}]|USD|EUR|GBP|CHF)*[.,]?\p{Nd}[\p{Nd}\pZ.,'’]*(?:[eE][+-]?[0-9]+)?"
    r"[\pZ%‰°)\-*\p{Sc}]*"
)
_WITH_UNIT = r"[+\-−]?[0-9][0-9.,]*(?P<unit>\pZ?[\pL°][\pL/²³°.]{0,11}[23]?)"
_ORDINALS = ("st", "nd", "rd", "th")
_BOUNDS = r"[<>≤≥].*"
_TOTAL = re.compile(r"((grand |sub)?totals?|totale|sum|summe|somme|suma|gesamt|合計|合计):?", re.I)
_COMMON_CLASS = 10  # rows
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def refuse_stray_text(column: TextColumn, dec: str) -> None:
    """Refuse a column that is mostly numbers, but that R would read as a factor."""
    column = column.filled()
    counts = np.bincount(column.codes + 1, minlength=len(column.texts) + 1)[1:]
    # Alone, "<5" and ">5" name two classes.
    like_numbers = matching(column.texts, _NUMBER_LIKE) & ~matching(column.texts, _BOUNDS)
    like_numbers |= _with_units(column)
    others = (~like_numbers).sum()
    if 2 * counts[like_numbers].sum() > counts.sum() or others <= 2 < like_numbers.sum():
        factor = f"; if it is a factor, pass --factor {shlex.quote(column.name)}"
        refuse_as_numbers(
            column, dec, "looks numeric", f", which would make it a factor. {{}}{factor}"
        )


def refuse_as_numbers(column: TextColumn, dec: str, claim: str, advice: str) -> NoReturn:
    """Name the first cell that is no number, and put its mend for the braces of `advice`."""
    line, stray = column.first(~matching(column.pointed(dec).texts))
    alone = column._replace(texts=column.texts.filter(pc.equal(column.texts, stray)))
    if matching(alone.pointed(other := other_mark(dec)).texts).all():
        mend = f"If {other!r} is the decimal mark, pass --dec {other}"
    elif matching(alone.texts, f"{_NUMBER_LIKE}|{_WITH_UNIT}").all():
        mend = "Save plain numbers, without units or separators between thousands"
    else:
        mend = f"If it means a missing value, pass --na-strings={shlex.quote(stray[:60])}"
    raise DataError(
        f"The column {column.name!r} {claim}, but line {line} has {stray[:60]!r}"
        f"{advice.replace('{}', mend, 1)}."
    )


def _with_units(column: TextColumn) -> np.ndarray:
    """Which texts are measurements, such as "5 kg". Labels such as "1st" and "12B" are none."""
    found = matching(column.texts, _WITH_UNIT)
    units = pc.extract_regex(column.texts.filter(found), _WITH_UNIT).field("unit").to_pylist()
    counts = collections.Counter(units)
    are_few = 2 * len(counts) < len(units)
    found[found] = [
        unit not in _ORDINALS and (len(counts) == 1 < len(units) or (are_few and unit[0].isspace()))
        for unit in units
    ]
    return found


def ends_with_totals(columns: Sequence[TextColumn], dec: str) -> bool:
    """Whether the last row says that it has totals, and has the sum of some column."""
    last = [c.texts[c.codes[-1]].as_py() for c in columns if len(c.codes) and c.codes[-1] >= 0]
    if not any(map(_TOTAL.fullmatch, last)):
        return False
    typed = (converted(column, dec, as_factor=False) for column in columns)
    numbers = [pd.Series(values).astype(float) for values in typed if values.dtype.kind in "if"]
    return any(
        x.iloc[-1] and math.isclose(x.iloc[:-1].sum(), x.iloc[-1], rel_tol=1e-3) for x in numbers
    )


def warn_of_a_lone_class(name: str, response: Vector, place_of: Callable[[int], str]) -> None:
    """Among classes of many rows, one of a single row is most likely a slip."""
    counts = np.bincount(response.values + 1, minlength=len(response.levels) + 1)[1:]
    lone, common = np.flatnonzero(counts == 1), counts >= _COMMON_CLASS
    if len(lone) and common.sum() >= max(2, np.count_nonzero(counts) - len(lone), len(lone)):
        place = place_of(int(np.argmax(response.values == lone[0])))
        warn(f"{name} has the class {response.levels[lone[0]]!r} in {place} alone; is it misspelt?")


def plain_label(label: str) -> str:
    """The label in one Unicode encoding and width, which all that look like it share."""
    if label.isascii():
        return label
    narrow = (
        unicodedata.normalize("NFKC", letter)
        if unicodedata.decomposition(letter).startswith(("<wide>", "<narrow>", "<noBreak>"))
        else letter
        for letter in label.translate(_INVISIBLE)
    )
    return unicodedata.normalize("NFC", "".join(narrow))


def loose_label(label: str) -> str:
    """What labels share that differ only in letter case, in blanks or in a final full stop."""
    plain = plain_label(label)
    return (
        plain
        if NUMBER.fullmatch(plain)
        else re.sub(r"(?<=[^.])\.$", "", " ".join(plain.casefold().split()))
    )


def with_labels_settled(
    name: str, factor: Vector, near_labels: str | None, place_of: Callable[[int], str]
) -> Vector:
    """A factor in which labels that look the same are one, and near ones as `near_labels` says."""
    factor = _merged(factor, plain_label)
    if near_labels == "merge":
        return _merged(factor, loose_label)
    usual = _usual_spellings(factor, loose_label)
    is_rare = np.append(usual != np.arange(len(usual)), False)[factor.values]
    if near_labels is None and is_rare.any():
        code = factor.values[row := int(np.argmax(is_rare))]
        raise DataError(
            f"In the column {name!r}, {place_of(row)} has {factor.levels[code]!r} where others "
            f"have {factor.levels[usual[code]]!r}. If they mean the same, pass --near-labels "
            "merge; if not, --near-labels keep."
        )
    return factor


def _usual_spellings(factor: Vector, key: Callable[[str], str]) -> Ints:
    """For each level, the place of the commonest with the same key; a plain one comes first."""
    counts = np.bincount(factor.values + 1, minlength=len(factor.levels) + 1)[1:]
    keys: Sequence[str] = [*map(key, factor.levels)]
    is_odd = np.array([plain_label(level) != level for level in factor.levels], bool)
    usual: dict[str, int] = {}
    for place in np.lexsort((-counts, is_odd)).tolist():
        usual.setdefault(keys[place], place)
    return np.array([usual[k] for k in keys], int)


def _merged(factor: Vector, key: Callable[[str], str]) -> Vector:
    usual = _usual_spellings(factor, key)
    kept = [factor.levels[place] for place in np.unique(usual)]
    if len(kept) == len(usual):
        return factor
    return Vector(factor.kind, recoded(factor.values, usual), factor.levels).with_levels(kept)
