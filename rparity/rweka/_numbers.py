"""Numbers as Java and Weka write them."""

import math
from decimal import ROUND_HALF_UP, Decimal


def java_form(value: float) -> str:
    """Java's `Double.toString`: 3.0, 13.09 or 4.0E-4."""
    if not math.isfinite(value):
        return _special(value)
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(float(value))
    mantissa, _, exponent = f"{_shortest(value).normalize():E}".partition("E")
    return f"{mantissa if '.' in mantissa else mantissa + '.0'}E{int(exponent)}"


def weight_form(weight: float) -> str:
    """A leaf's weight or error, rounded to two decimals."""
    return java_form(math.floor(100 * weight + 0.5) / 100)


def fixed_form(value: float, decimals: int) -> str:
    """At most so many decimals, and neither an exponent nor trailing zeros."""
    if not math.isfinite(value):
        return _special(value)
    digits = _shortest(value).normalize()
    if -int(digits.as_tuple().exponent) > decimals:
        digits = _rounded(Decimal(float(value)), decimals).normalize()
    return f"{digits:f}"


def aligned_form(value: float, width: int = 12, decimals: int = 4) -> str:
    """The fixed form with its point in a fixed column, unless its whole part is too long."""
    text = fixed_form(value, decimals)
    whole, point, fraction = text.partition(".")
    room = width - decimals - 1 if decimals else width
    return (whole.rjust(room) + point + fraction).ljust(width) if len(whole) <= room else text


def rate_form(value: float) -> str:
    """Three decimals, or a question mark for 0/0."""
    return "?" if math.isnan(value) else f"{_rounded(_shortest(value), 3):f}"


def _shortest(value: float) -> Decimal:
    return Decimal(repr(float(value)))


def _rounded(value: Decimal, decimals: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-decimals), ROUND_HALF_UP)


def _special(value: float) -> str:
    return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
