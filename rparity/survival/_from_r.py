"""What both kinds of model read alike from a file that R saved."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from rparity._core.errors import DataError
from rparity._core.formula.syntax import Expression, Keyword, Number
from rparity._core.regression.from_r import SavedRegression, saved_regression
from rparity._core.rfile.objects import RObject
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector
from rparity.survival._rows import GROUPINGS, calls_of, design_without_strata, strata_of


def saved_survival(item: RObject, function: str, by_row: str) -> SavedRegression:
    """With R's names for the columns, and the cluster and the id among the request's."""
    plan = partial(design_without_strata, absorbs_intercept=function != "survreg")
    saved = saved_regression(item, "survival", function, by_row=by_row, plan=plan)
    call, inputs = saved.call, saved.named(item.get("coefficients").names)
    groupings = {name: call.arguments[name] for name in GROUPINGS if name in call.arguments}
    request = replace(call.request, by_row=call.request.by_row | groupings)
    arguments = {name: value for name, value in call.arguments.items() if name not in groupings}
    return saved._replace(call=replace(call, request=request, arguments=arguments), inputs=inputs)


def saved_strata(item: RObject, saved: SavedRegression) -> tuple[tuple[str, ...], Ints | None]:
    """The labels of the strata, and each row's if R kept them."""
    labels, recipes = calls_of("strata", saved.inputs.terms), saved.inputs.replay.recipes
    known: Vector | None = None
    if labels and saved.frame is not None:
        known = strata_of(saved.frame)
    elif labels and "factor" in item.get("strata").classes:
        known = item["strata"].vector().without_unused_levels()
    if known is not None:
        return known.levels, known.values
    levels = [""] if labels else []
    for number, label in enumerate(labels):
        own = recipes[label].template.levels or ("",)
        levels = [f"{before}{', ' * bool(number)}{level}" for before in levels for level in own]
        if len(levels) > saved.inputs.rows * len(own):
            break
    return tuple(levels), None


def square(item: RObject, size: int) -> Floats:
    """A covariance matrix."""
    if len(item) != size**2:
        raise DataError("its covariance does not suit its coefficients")
    return np.array(item.numbers()).reshape(size, size)


def constant(expression: Expression | None) -> Any:
    """An argument of R's call, if it is a plain number or truth value."""
    if isinstance(expression, Keyword):
        return {"TRUE": True, "FALSE": False}.get(expression.word)
    return expression.value if isinstance(expression, Number) else None
