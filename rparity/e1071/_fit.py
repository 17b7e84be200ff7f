"""e1071's `naiveBayes`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import number, strict
from rparity._core.errors import DataError, FormulaError, listing
from rparity._core.formula.frame import build_frame
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Formula
from rparity._core.formula.x_and_y import formula_and_data
from rparity._core.model.call import Call
from rparity._core.values.table import TwoWayTable, table_parts
from rparity.e1071._classes import NaiveBayes, Parameters
from rparity.e1071._tables import Conditional


@strict
def naiveBayes(
    formula: Any = None,
    data: Any = None,
    *,
    x: Any = None,
    y: Any = None,
    laplace: float = 0,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> NaiveBayes:
    """Fit a naive Bayes classifier: normal densities for numbers, and shares for factors.

    The method is that of John and Langley (1995), Proceedings of UAI 11, 338-345.

    Args:
        formula: Such as "y ~ .", without interactions; or a data frame of inputs.
        data: A data frame, or a table of counts; after a data frame of inputs, the classes.
        x: The inputs, in place of a formula.
        y: The classes, with `x`.
        laplace: What is added to each count of a level within a class.
        subset: The rows to use.
        na_action: By default "na.pass": a missing value is skipped for that input alone.
        env: Values that the formula uses and the data lack.

    Returns:
        The model.

    Examples:
        >>> from rparity import datasets
        >>> iris = datasets.iris()
        >>> float((naiveBayes("Species ~ .", iris).predict(iris) == iris["Species"]).mean())
        0.96
    """
    laplace = number("laplace", laplace, 0, 1e300)
    has_formula, named = isinstance(formula, str | Formula), data if y is None else y
    formula, data = formula_and_data("naiveBayes", formula, data, x, y)
    is_table = isinstance(data, pd.Series | TwoWayTable)
    rows = _rows_of(data) if is_table else data
    request = Request.of(formula, rows, subset=subset, na_action=na_action, env=env)
    frame = build_frame(request, "na.pass")
    if products := [":".join(term) for term in frame.terms.terms if len(term) > 1]:
        raise FormulaError(f"naiveBayes cannot handle interaction terms: {listing(products)}.")
    if not frame.terms.terms:
        raise FormulaError("The formula needs at least one input.")
    if frame.response.is_matrix or frame.response.missing().all():
        raise DataError(f"The response {frame.response_label} must be one column of classes.")
    classes = frame.response.as_factor()
    if len(classes.levels) < 2:
        raise DataError(
            f"The response {frame.response_label} has only one class, {listing(classes.levels)}."
        )
    inputs = [
        Conditional.of(frame.name(label), frame.variables[label], classes, laplace)
        for (label,) in frame.terms.terms
    ]
    counts = np.bincount(classes.values + 1, minlength=len(classes.levels) + 1)[1:].astype(float)
    title = frame.name(frame.response_label) if is_table else "Y"
    title = title if has_formula else str(getattr(named, "name", None) or "y")
    echo = "x = X, y = Y, laplace = laplace" if has_formula else f"x = x, y = {title}"
    parameters = Parameters(
        classes.take(np.arange(0)), counts, inputs, laplace, title, f"naiveBayes.default({echo})"
    )
    return NaiveBayes(
        Call("e1071", "naiveBayes", request, {"laplace": laplace or None}), parameters
    )


def _rows_of(table: pd.Series | TwoWayTable) -> pd.DataFrame:
    """A row for each case that a table of counts stands for."""
    cells, axes = table_parts(table, "data")
    if not ((cells >= 0) & (cells % 1 == 0)).all():
        raise DataError("A table must hold whole counts.")
    codes = np.unravel_index(
        np.repeat(np.arange(cells.size), cells.ravel().astype(int)), cells.shape
    )
    pairs = zip(axes, codes, strict=True)
    return pd.DataFrame({axis.name: pd.Categorical.from_codes(each, axis) for axis, each in pairs})
