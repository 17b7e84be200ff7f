"""R's text for numbers."""

import math
import sys
from collections.abc import Iterable

from numpy.typing import ArrayLike

_EPSILON = sys.float_info.epsilon


def format_numbers(
    values: Iterable[float],
    digits: int = 7,
    *,
    nsmall: int = 0,
    missing: str = "NA",
    scientific: bool | None = None,
) -> list[str]:
    """R's `format` of a vector: one notation, the fewest common decimals, and one width.

    A NaN is written as `missing`, since Python cannot tell R's NA from its NaN.
    """
    numbers = [float(value) + 0.0 for value in values]
    finite = {number for number in numbers if math.isfinite(number)}
    style, width = _common_style(finite, digits, nsmall, scientific) if finite else ("", 0)
    texts = [
        format(number, style) if math.isfinite(number) else _special(number, missing)
        for number in numbers
    ]
    width = max([width, *map(len, texts)])
    return [text.rjust(width) for text in texts]


def format_number(value: float, digits: int = 7, *, nsmall: int = 0, missing: str = "NA") -> str:
    """R's `format` of one double."""
    return format_numbers([value], digits, nsmall=nsmall, missing=missing)[0]


def number_label(value: float) -> str:
    """R's `as.character` of a double."""
    return format_number(value, 15)


def format_g(value: float, digits: int = 7, *, missing: str = "NaN") -> str:
    """C's `%.7g`, with R's words for what is not finite."""
    return f"{value:.{digits}g}" if math.isfinite(value) else _special(value, missing)


def format_p_values(
    values: ArrayLike, digits: int = 5, *, eps: float = _EPSILON, missing: str = "NA"
) -> list[str]:
    """R's `format.pval`, which formats large, small and negligible values as three groups."""
    p_values = [float(value) for value in values]  # type: ignore[union-attr, arg-type]
    smallest_fixed = 1e-4 if digits > 1 else 1e-3
    texts: dict[float, str] = {}
    for group in (
        [p for p in p_values if p >= max(smallest_fixed, eps)],
        [p for p in p_values if eps <= p < smallest_fixed],
    ):
        texts.update(zip(group, format_numbers(group, digits), strict=True))
    negligible = _negligible_p(eps, digits, max(map(len, texts.values()), default=0))
    return [missing if math.isnan(p) else texts.get(p, negligible) for p in p_values]


def _negligible_p(eps: float, digits: int, width_of_others: int) -> str:
    digits = max(1, digits - 2)
    if width_of_others and digits > 1 and digits + 6 > width_of_others:
        digits = max(1, width_of_others - 7)
    gap = "" if digits == 1 and width_of_others <= 6 else " "
    return f"<{gap}{format_number(eps, digits)}"


def _common_style(
    numbers: set[float], digits: int, nsmall: int, scientific: bool | None
) -> tuple[str, int]:
    """The format of all the numbers, and their least width."""
    shapes = [(number < 0, *_significant_digits(abs(number), digits)) for number in numbers]
    decimals = max(max(0, shown - exponent - 1) for _, shown, exponent in shapes)
    whole_width = max(
        negative + _whole_digits(abs(number), exponent, digits)
        for number, (negative, _, exponent) in zip(numbers, shapes, strict=True)
    )
    mantissa_decimals = max(shown for _, shown, _ in shapes) - 1
    sign_width = any(negative for negative, _, _ in shapes)
    exponent_width = 5 if any(abs(exponent) >= 100 for _, _, exponent in shapes) else 4
    scientific_width = sign_width + 1 + bool(mantissa_decimals) + mantissa_decimals + exponent_width
    if scientific is None:
        scientific = whole_width + bool(decimals) + decimals > scientific_width
    if scientific:
        return f".{mantissa_decimals}e", scientific_width
    return f".{max(decimals, nsmall)}f", 0


def _significant_digits(size: float, digits: int) -> tuple[int, int]:
    """How many of `digits` digits are needed, and the decimal exponent after rounding."""
    mantissa, _, exponent = f"{size:.{digits - 1}e}".partition("e")
    return max(1, len(mantissa.replace(".", "").rstrip("0"))), int(exponent)


def _whole_digits(size: float, exponent: int, digits: int) -> int:
    # 99999 has the exponent 5 at two digits, yet stays five wide in fixed notation.
    if 0 < exponent <= 27 and size < 10.0**exponent - 0.5 / 10 ** max(0, digits - exponent):
        return exponent
    return max(1, exponent + 1)


def _special(number: float, missing: str) -> str:
    return missing if math.isnan(number) else "Inf" if number > 0 else "-Inf"
