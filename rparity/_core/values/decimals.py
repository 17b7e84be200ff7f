"""Decimal text to doubles, as R reads it: through long double, so not always the nearest."""

import math
import re
from collections.abc import Sequence

import numpy as np

from rparity._core.values.arithmetic import power_of_ten
from rparity._core.values.arrays import Floats

_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eEdD][+-]?[0-9]+)?"
_HEXADECIMAL = r"0[xX][0-9a-fA-F]+(?:\.[0-9a-fA-F]*)?(?:[pP][+-]?[0-9]+)?"
UNSIGNED_NUMBER = f"{_HEXADECIMAL}|{_DECIMAL}"
NUMBER = re.compile(rf"\s*[+-]?(?:{UNSIGNED_NUMBER}|(?i:inf|infinity|nan))\s*", re.ASCII)
_PLAIN = re.compile(r"[+-]?[0-9]{0,19}(?:\.[0-9]{0,19})?")


def read_numbers(texts: Sequence[str]) -> Floats:
    """The values of texts that match NUMBER."""
    plain = np.array([len(text) <= 20 and bool(_PLAIN.fullmatch(text)) for text in texts], bool)
    array = np.array(texts, dtype=object)
    values = np.empty(len(array))
    # With few digits and no exponent R's arithmetic is exact up to one rounding, like C's.
    values[plain] = array[plain].astype(str).astype(np.longdouble)
    values[~plain] = [read_number(text) for text in array[~plain]]
    return values


def read_number(text: str) -> float:
    """The value of one text that matches NUMBER."""
    text = text.strip().lower()
    if "x" in text:
        try:
            return float.fromhex(text)
        except OverflowError:
            return -math.inf if text.startswith("-") else math.inf
    text = text.replace("d", "e")
    nearest = float(text)
    if not 1e-290 < abs(nearest) < math.inf or len(text) > 400:
        return nearest
    mantissa, _, exponent = text.lstrip("+-").partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = whole + fraction
    value = np.longdouble(digits[:19])
    for digit in digits[19:]:
        value = 10 * value + int(digit)
    shift = int(exponent or 0) - len(fraction)
    scale = power_of_ten(abs(shift), np.longdouble)
    return math.copysign(float(value / scale if shift < 0 else value * scale), nearest)


def exact_literal(value: float) -> str:
    """The shortest usual text from which R reads exactly this finite double."""
    for text in (repr(value).removesuffix(".0"), f"{value:.17g}"):
        if read_number(text) == value:
            return text
    return value.hex()
