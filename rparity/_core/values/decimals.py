"""Decimal text to doubles, as R reads it: through long double, so not always the nearest."""

import functools
import math
import re
from collections.abc import Sequence

import numpy as np

from rparity._core.values.arrays import Floats

_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eEdD][+-]?[0-9]+)?"
_HEXADECIMAL = r"0[xX][0-9a-fA-F]+(?:\.[0-9a-fA-F]*)?(?:[pP][+-]?[0-9]+)?"
UNSIGNED_NUMBER = f"{_HEXADECIMAL}|{_DECIMAL}"
NUMBER = re.compile(rf"\s*[+-]?(?:{UNSIGNED_NUMBER}|(?i:inf|infinity|nan))\s*", re.ASCII)
_LONG_BITS = 64
_PLAIN = re.compile(r"[+-]?[0-9]{0,19}(?:\.[0-9]{0,19})?")


def read_numbers(texts: Sequence[str]) -> Floats:
    """The values of texts that match NUMBER."""
    if np.finfo(np.longdouble).nmant + 1 != _LONG_BITS:
        return np.array([*map(read_number, texts)], dtype=float)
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
    value = int(digits[:19])
    for digit in digits[19:]:
        value = _as_long(_as_long(10 * value) + int(digit))
    shift = int(exponent or 0) - len(fraction)
    if shift >= 0:
        numerator, denominator = _as_long(value * _long_power_of_ten(shift)), 1
    else:
        scale = _long_power_of_ten(-shift)
        denominator = 1 << (scale.bit_length() + _LONG_BITS + 2)
        quotient, rest = divmod(value * denominator, scale)
        numerator = _as_long(quotient | bool(rest))  # the last bit tells a tie from a near one
    try:
        return math.copysign(numerator / denominator, nearest)
    except OverflowError:
        return math.copysign(math.inf, nearest)


def _as_long(whole: int) -> int:
    """A whole number rounded to the bits of x86's long double, which other platforms lack."""
    surplus = whole.bit_length() - _LONG_BITS
    if surplus <= 0:
        return whole
    is_odd = (whole >> surplus) & 1
    return (whole + (1 << (surplus - 1)) - 1 + is_odd) >> surplus << surplus


@functools.cache
def _long_power_of_ten(exponent: int) -> int:
    power, square = 1, 10
    while exponent:
        power = _as_long(power * square) if exponent & 1 else power
        exponent, square = exponent >> 1, _as_long(square * square)
    return power


def exact_literal(value: float) -> str:
    """The shortest usual text from which R reads exactly this finite double."""
    for text in (repr(value).removesuffix(".0"), f"{value:.17g}"):
        if read_number(text) == value:
            return text
    return value.hex()
