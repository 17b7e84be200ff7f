"""R's `xtabs`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, strict
from rparity._core.classical.tabulation import Classification, Default, classify, tabulate
from rparity._core.errors import DataError, FormulaError
from rparity._core.formula.frame import ModelFrame
from rparity._core.values.arrays import Floats
from rparity._core.values.table import Table, make_table, table_parts
from rparity.stats._classical.inputs import Source


@strict
def xtabs(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    na_action: str = "na.pass",
    na_rm: bool = False,
    addNA: bool = False,
    exclude: Any = Default.MISSING_VALUES,
    drop_unused_levels: bool = False,
    env: Mapping[str, Any] | None = None,
) -> Table:
    """Cross-tabulate by a formula: count the rows, or sum a column, in each cell.

    Args:
        formula: `"~ a + b"` counts, and `"w ~ a + b"` sums `w`. A `cbind` on the left adds a
            dimension for its columns.
        data: A data frame.
        subset: The rows to use, as an R expression or an array.
        na_action: What to do first with rows that have a missing value.
        na_rm: Whether to skip a missing left side, which otherwise makes its cell NaN.
        addNA: Whether a factor's missing values get a level, or are left out.
        exclude: Values to leave out, of the variables that are not factors already.
        drop_unused_levels: Whether to drop the levels that do not occur.
        env: Values of the script that the formula or `subset` names.

    Returns:
        A table as from `rparity.base.table`, whose dimensions are named by the terms.

    Examples:
        >>> xtabs("n ~ ward", {"ward": ["a", "b", "a"], "n": [1, 5, 2]}).to_dict()
        {'a': 3, 'b': 5}
    """
    frame = Source(data, subset, na_action, env).frame(formula)
    if not frame.terms.terms or any(len(term) > 1 for term in frame.terms.terms):
        raise FormulaError("xtabs() needs factors joined by +, as in '~ a + b'.")
    use_na = "ifany" if flag("addNA", addNA) else None
    drops = flag("drop_unused_levels", drop_unused_levels)
    factors = []
    for label, values in frame.variables.items():
        if values.is_matrix:
            raise FormulaError(f"{label} has several columns, so it cannot classify the rows.")
        kept = values.without_unused_levels() if drops and values.is_factor else values
        excluded = Default.MISSING_VALUES if values.is_factor else exclude
        factors.append(classify(kept, frame.name(label), excluded, use_na))
    return _sums(frame, factors, flag("na_rm", na_rm)) if frame.responses else tabulate(factors)


def _sums(frame: ModelFrame, factors: list[Classification], na_rm: bool) -> Table:
    response = frame.response
    if response.kind not in ("logical", "integer", "double", "matrix"):
        raise DataError(
            f"{frame.response_label} must be numeric to be summed, not {response.kind}."
        )
    values: Floats = (
        np.where(np.isnan(response.values), 0, response.values) if na_rm else response.values
    )
    parts = [table_parts(tabulate(factors, column)) for column in values.reshape(len(frame), -1).T]
    cells, axes = parts[0]
    if response.is_matrix:
        names = response.columns or range(1, len(parts) + 1)
        cells, axes = np.stack([cells for cells, _ in parts], axis=-1), [*axes, pd.Index(names)]
    is_whole = response.kind in ("logical", "integer") and not np.isnan(cells).any()
    return make_table(cells.astype(np.int64) if is_whole else cells, axes)
