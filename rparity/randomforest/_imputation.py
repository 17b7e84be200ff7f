"""Filling missing values, roughly or by a forest's proximity."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import strict, whole_number
from rparity._core.errors import DataError
from rparity._core.formula.frame import build_frame
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Formula
from rparity._core.formula.x_and_y import as_table, formula_and_data
from rparity._core.values.arrays import Bools, Floats
from rparity._core.values.frames import as_vector, column
from rparity._core.values.vector import Vector
from rparity.randomforest._data import checked_response, roughly_filled
from rparity.randomforest._fit import randomForest


@strict
def na_roughfix(object: Any) -> pd.DataFrame | pd.Series:
    """Fill missing numbers with their median, and levels with the commonest.

    Args:
        object: A data frame, a matrix or one column. It is not changed.

    Returns:
        The filled copy.

    Examples:
        >>> na_roughfix([1, None, 4, 9]).tolist()
        [1.0, 4.0, 4.0, 9.0]
    """
    if np.ndim(object) == 1:
        return _filled(pd.Series(object), as_vector(object, "object"), "object")
    table = as_table(object, "object")
    return pd.DataFrame({name: _filled(table[name], column(table, name), name) for name in table})


def _filled(values: pd.Series, vector: Vector, name: str) -> pd.Series:
    filled = roughly_filled(vector, name)
    if filled is vector:
        return values.copy()
    result = pd.Series(_for_pandas(filled), values.index, name=values.name)
    return result.astype(values.dtype) if vector.is_coded else result


def _for_pandas(vector: Vector) -> Any:
    return vector.categorical() if vector.is_coded else vector.values


@strict
def rfImpute(
    formula: Any = None,
    data: Any = None,
    *,
    x: Any = None,
    y: Any = None,
    iter: int = 5,
    ntree: int = 300,
    subset: Any = None,
    **arguments: Any,
) -> pd.DataFrame:
    """Fill missing inputs from the rows that a forest finds near. Each round prints its errors.

    Args:
        formula: Such as `"y ~ ."`; or else the inputs, as `x`.
        data: A data frame; or else the response, as `y`.
        x: The inputs.
        y: The response, which must be complete.
        iter: The number of rounds, each of which grows a forest.
        ntree: The trees of each forest.
        subset: The rows to use.
        arguments: Further arguments of `randomForest`.

    Returns:
        The response, and the filled inputs.

    Examples:
        >>> from rparity import datasets
        >>> filled = rfImpute("Survived ~ Age + Fare", datasets.titanic(), iter=1, ntree=20)
        ntree      OOB      1      2
           20: ...
        >>> int(filled["Age"].isna().sum())
        0
    """
    has_formula = isinstance(formula, str | Formula)
    request = Request.of(*formula_and_data("rfImpute", formula, data, x, y), subset=subset)
    frame = build_frame(request, "na.pass")
    response = checked_response(frame)
    given = {frame.name(label): vector for label, vector in frame.variables.items()}
    first = next(name for name in given)
    if has_formula and given[first].kind == "ordered":  # R converts this one alone
        given[first] = Vector("double", given[first].numbers())
    gaps = {name: vector.missing() for name, vector in given.items() if vector.missing().any()}
    if not gaps:
        raise DataError("No NAs found in the inputs, so there is nothing to impute.")
    filled = {name: roughly_filled(vector, name) for name, vector in given.items()}
    for _ in range(whole_number("iter", iter, 1)):
        inputs = pd.DataFrame({name: _for_pandas(vector) for name, vector in filled.items()})
        forest = randomForest(
            inputs, _for_pandas(response), ntree=ntree, do_trace=ntree, proximity=True, **arguments
        )
        proximity = np.asarray(forest.proximity)
        filled |= {name: _refilled(filled[name], gaps[name], proximity) for name in gaps}
    columns = {frame.name(frame.response_label): response, **filled}
    return pd.DataFrame({name: _for_pandas(v) for name, v in columns.items()}, frame.index)


def _refilled(vector: Vector, missing: Bools, proximity: Floats) -> Vector:
    near, known = proximity[np.ix_(missing, ~missing)], vector.values[~missing]
    values = vector.values.copy()
    if vector.is_coded:
        levels = np.unique(known)
        means = [near[:, known == level].mean(axis=1, dtype=np.longdouble) for level in levels]
        values[missing] = levels[np.array(means, dtype=float).argmax(axis=0)]
    else:
        totals = near.sum(axis=1, dtype=np.longdouble).astype(float)
        values[missing] = near @ known / (1e-8 + totals)
    return replace(vector, values=values)
