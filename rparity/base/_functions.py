"""Base R's functions that round and write numbers, on Python's values."""

import re
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number, strict, whole_number
from rparity._core.errors import DataError
from rparity._core.values import arithmetic, layout
from rparity._core.values import format as formats
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector


@strict
def format(
    x: Any,
    digits: int = 7,
    nsmall: int = 0,
    *,
    scientific: bool | None = None,
    trim: bool = False,
    justify: str = "left",
    width: int = 0,
    big_mark: str = "",
) -> Any:
    """Write values as R does: in one notation, with the fewest common decimals.

    Args:
        x: A value or a sequence.
        digits: The significant digits that each number needs at least.
        nsmall: The fewest decimals in fixed notation.
        scientific: Force scientific notation or fixed; by default the narrower one wins.
        trim: Leave numbers without the blanks that bring them to one width.
        justify: Where text stands within that width: "left", "right", "centre" or "none".
        width: The least width.
        big_mark: What stands between the thousands, such as ",".

    Returns:
        A string for one value, and a list of equally wide strings for several.

    Examples:
        >>> format(100000.0), format([1, 10.5])
        ('1e+05', [' 1.0', '10.5'])
    """
    vector = as_vector(x, "x")
    if vector.kind == "double":
        texts = formats.format_numbers(
            vector.values,
            whole_number("digits", digits, 1, 22),
            nsmall=whole_number("nsmall", nsmall, 0, 20),
            scientific=None if scientific is None else flag("scientific", scientific),
        )
    else:
        texts = ["NA" if text is None else text for text in vector.texts()]
    side = choice("justify", justify, ("left", "right", "centre", "none"))
    width = whole_number("width", width, 0, 10_000)
    if not vector.is_coded:
        side = "none" if flag("trim", trim) else "right"
        width = max(width, layout.widest(texts))
        texts = [_with_big_mark(text.strip(), big_mark, vector) for text in texts]
    width = max(width, layout.widest(texts))
    texts = [_justified(text, width, side) for text in texts]
    return texts[0] if np.ndim(x) == 0 else texts


@strict
def format_pval(pv: Any, digits: int = 5, eps: float = 2.0**-52) -> Any:
    """Write p-values as R's tables do.

    Args:
        pv: A p-value or a sequence of them.
        digits: The significant digits.
        eps: Smaller values are written as below this.

    Returns:
        A string for one p-value, and a list for several.

    Examples:
        >>> format_pval([0.512, 1e-20], digits=3)
        ['0.512', '<2e-16']
    """
    texts = formats.format_p_values(
        _numbers(pv).ravel(), whole_number("digits", digits, 1, 22), eps=number("eps", eps, 0)
    )
    return texts[0] if np.ndim(pv) == 0 else texts


@strict
def round(x: Any, digits: float = 0) -> Any:
    """Round as R does, which settles decimal ties differently from Python and NumPy.

    Args:
        x: A number, or an array, Series, table or data frame of numbers.
        digits: The decimals to keep; a negative number rounds to tens, hundreds and so on.

    Returns:
        The rounded numbers, in the form of `x`.

    Examples:
        >>> round([0.15, 0.25, 0.35], 1).tolist()
        [0.1, 0.2, 0.3]
    """
    return _like(x, arithmetic.round_to(_numbers(x), number("digits", digits)))


@strict
def signif(x: Any, digits: float = 6) -> Any:
    """Round to significant digits, as R does.

    Args:
        x: A number, or an array, Series, table or data frame of numbers.
        digits: The digits to keep.

    Returns:
        The rounded numbers, in the form of `x`.

    Examples:
        >>> signif(123456, 2)
        120000.0
    """
    return _like(x, arithmetic.signif_to(_numbers(x), number("digits", digits, -1e9)))


@strict
def zapsmall(x: Any, digits: float = 7) -> Any:
    """Round so that values which are tiny beside the largest become 0.

    Args:
        x: A number, or an array, Series, table or data frame of numbers.
        digits: The significant digits that the largest value keeps.

    Returns:
        The rounded numbers, in the form of `x`.

    Examples:
        >>> zapsmall([1, 1e-20]).tolist()
        [1.0, 0.0]
    """
    return _like(x, arithmetic.zap_small(_numbers(x), number("digits", digits)))


def _with_big_mark(text: str, mark: str, vector: Vector) -> str:
    whole = re.match(r"-?\d+", text) if mark and vector.kind in ("integer", "double") else None
    return (
        re.sub(r"\B(?=(\d{3})+$)", lambda _: mark, whole[0]) + text[whole.end() :]
        if whole
        else text
    )


def _justified(text: str, width: int, side: str) -> str:
    if side == "centre":
        text = " " * ((width - layout.text_width(text)) // 2) + text
    return text if side == "none" else layout.pad(text, width, right=side == "right")


def _numbers(x: Any) -> Floats:
    try:
        return np.asarray(x, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"x must hold numbers: {error}.") from None


def _like(x: Any, values: Floats) -> Any:
    if isinstance(x, pd.DataFrame):
        return type(x)(values, index=x.index, columns=x.columns)
    if isinstance(x, pd.Series):
        return type(x)(values, index=x.index, name=x.name)
    return values if values.ndim else float(values)
