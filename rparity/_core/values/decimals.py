"""Decimal text to doubles, as R reads it: through long double, so not always the nearest."""

import functools
import math
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rparity._core.values.arrays import Bools, Floats

_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_HEXADECIMAL = r"0[xX][0-9a-fA-F]+(?:\.[0-9a-fA-F]*)?(?:[pP][+-]?[0-9]+)?"
UNSIGNED_NUMBER = f"{_HEXADECIMAL}|{_DECIMAL}"
_NUMBER = rf"\s*[+-]?(?:{UNSIGNED_NUMBER}|(?i:inf|infinity)|(?:n[aA]|Na)[nN])\s*"
NUMBER = re.compile(_NUMBER, re.ASCII)
_LONG_BITS = 64
# The most digits, and the largest power of ten, with which one division gives R's bits. Up to
# 10^4 no quotient is so near a tie that rounding twice differs from rounding once.
_EXACT_IN_LONG, _EXACT_IN_DOUBLE = (19, 27), (15, 4)


def matching(texts: pa.Array, pattern: str = _NUMBER) -> Bools:
    """For each text, whether all of it matches; by default, whether R reads it as a number."""
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def read_numbers(texts: Sequence[str] | pa.Array) -> Floats:
    """The values of texts that match NUMBER."""
    array = texts if isinstance(texts, pa.Array) else pa.array(texts, pa.large_string())
    array = pc.ascii_lower(pc.ascii_trim_whitespace(array))
    values = np.full(len(array), np.nan)
    usual = matching(array, r"[+-]?[0-9.]+(?:e[+-]?[0-9]{1,4})?")
    values[usual] = _by_one_operation(array.filter(usual))
    left = np.isnan(values)
    values[left] = [*map(read_number, array.filter(left).to_pylist())]
    return values


def _by_one_operation(texts: pa.Array) -> Floats:
    """The digits times or over a power of ten, where both are exact; elsewhere NaN."""
    is_long = np.finfo(np.longdouble).nmant + 1 == _LONG_BITS
    kind = np.longdouble if is_long else np.float64
    most_digits, largest_power = _EXACT_IN_LONG if is_long else _EXACT_IN_DOUBLE
    parts = pc.split_pattern(texts, "e")
    starts, has_exponent = parts.offsets.to_numpy()[:-1], parts.value_lengths().to_numpy() > 1
    mantissas, exponents = parts.values.take(starts), parts.values.take(starts[has_exponent] + 1)
    points = pc.find_substring(mantissas, ".").to_numpy()
    shifts = np.where(points < 0, 0, points + 1 - pc.binary_length(mantissas).to_numpy())
    shifts[has_exponent] += pc.ascii_ltrim(exponents, "+").cast(pa.int32()).to_numpy()
    digits = pc.ascii_lpad(pc.ascii_ltrim(pc.replace_substring(mantissas, ".", ""), "+-0"), 1, "0")
    exact = (pc.binary_length(digits).to_numpy() <= most_digits) & (abs(shifts) <= largest_power)
    exact &= is_long | (shifts <= 0)
    whole, shifts = digits.filter(exact).cast(pa.uint64()).to_numpy().astype(kind), shifts[exact]
    powers = np.cumprod(np.array([1] + [10] * largest_power, kind))[abs(shifts)]
    values = np.full(len(texts), np.nan)
    values[exact] = np.where(shifts < 0, whole / powers, whole * powers)
    return np.where(pc.starts_with(texts, "-").to_numpy(zero_copy_only=False), -values, values)


def read_number(text: str) -> float:
    """The value of one text that matches NUMBER."""
    text = text.strip().lower()
    if "x" in text:
        try:
            return float.fromhex(text)
        except OverflowError:
            return -math.inf if text.startswith("-") else math.inf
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
