"""Functions of base R under their own names, on Python's values."""

from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, number, strict, whole_number
from rparity._core.errors import DataError
from rparity._core.values import arithmetic, factors, layout
from rparity._core.values import format as formats
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector


@strict
def factor(
    x: Any, levels: Any = None, labels: Any = None, *, ordered: bool | None = None
) -> pd.Categorical:
    """Make a factor as R does: the levels are text, in R's order, unless `levels` are given."""
    made = factors.make_factor(
        as_vector(x, "x"),
        _optional(levels, "levels"),
        _optional(labels, "labels"),
        None if ordered is None else flag("ordered", ordered),
    )
    return made.categorical()


@strict
def addNA(x: Any) -> pd.Categorical:
    """Make the missing values a level of their own, the last."""
    made = factor(x)
    return made.add_categories("<NA>").fillna("<NA>")


@strict
def relevel(x: Any, ref: str | int) -> pd.Categorical:
    """Put the level `ref` (a label, or a position counted from 1) first."""
    return factors.with_first_level(as_vector(x, "x"), as_vector(ref, "ref")).categorical()


@strict
def cut(
    x: Any,
    breaks: Any,
    labels: Any = None,
    *,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Any:
    """Sort numbers into intervals, with R's limits and labels.

    `breaks` is the limits, or a number of intervals. The result is a Categorical, or with
    `labels=False` an array of the intervals' numbers, counted from 1.
    """
    made = factors.into_intervals(
        as_vector(x, "x"),
        as_vector(breaks, "breaks"),
        _optional(labels, "labels"),
        include_lowest=flag("include_lowest", include_lowest),
        right=flag("right", right),
        dig_lab=whole_number("dig_lab", dig_lab, 1, 22),
        ordered_result=flag("ordered_result", ordered_result),
    )
    return made.categorical() if made.is_factor else made.values


@strict
def format(x: Any, digits: int = 7, nsmall: int = 0, *, scientific: bool | None = None) -> Any:
    """R's `format`: a string for one value, and a list of equally wide strings for several."""
    vector = as_vector(x, "x")
    if vector.kind == "double":
        texts = formats.format_numbers(
            vector.values,
            whole_number("digits", digits, 1, 22),
            nsmall=whole_number("nsmall", nsmall, 0, 20),
            scientific=None if scientific is None else flag("scientific", scientific),
        )
    else:
        labels = ["NA" if text is None else text for text in vector.texts()]
        texts = layout.pad_together(labels, right=not vector.is_coded)
    return texts[0] if np.ndim(x) == 0 else texts


@strict
def format_pval(pv: Any, digits: int = 5, eps: float = 2.0**-52) -> Any:
    """R's `format.pval`: a string for one p-value, and a list for several."""
    texts = formats.format_p_values(
        _numbers(pv).ravel(), whole_number("digits", digits, 1, 22), eps=number("eps", eps, 0)
    )
    return texts[0] if np.ndim(pv) == 0 else texts


@strict
def round(x: Any, digits: float = 0) -> Any:
    """R's `round`, which settles decimal ties differently from Python's and NumPy's."""
    return _like(x, arithmetic.round_to(_numbers(x), number("digits", digits)))


@strict
def signif(x: Any, digits: float = 6) -> Any:
    """R's `signif`: round to significant digits."""
    return _like(x, arithmetic.signif_to(_numbers(x), number("digits", digits, -1e9)))


@strict
def zapsmall(x: Any, digits: float = 7) -> Any:
    """R's `zapsmall`: round so that values tiny beside the largest become 0."""
    return _like(x, arithmetic.zap_small(_numbers(x), number("digits", digits)))


def _optional(values: Any, name: str) -> Vector | None:
    return None if values is None else as_vector(values, name)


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
