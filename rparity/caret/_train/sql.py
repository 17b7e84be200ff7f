"""A trained model's predictions as SQL: the final model's, on columns that the query computes."""

import copy
import functools
from collections.abc import Callable, Mapping
from typing import Any

from rparity._core.errors import DataError, listing
from rparity._core.sql.expressions import Sql, Term, call, case
from rparity._core.sql.query import Query, class_column, probability_columns
from rparity._core.sql.variables import Variables
from rparity.caret._preparing.estimates import APPLIERS, TRANSFORMS, Estimates
from rparity.caret._train.records import Parameters

Columns = Callable[[str], Sql]


def sql_columns(query: Query, trained: Parameters, *, probabilities: bool) -> Mapping[str, Term]:
    """The new columns, by name."""
    columns: Columns = query.column if trained.coding is None else _coded(query, trained)
    if trained.preprocessing is not None:
        columns = _preprocessed(query, trained.preprocessing, columns)
    # The copy shares its steps with the query.
    inner, model, response = copy.copy(query), trained.final.model, trained.response
    inner.column = columns  # type: ignore[assignment]
    if model.engine == "glm" and response.is_factor:
        chance = model._sql_columns(inner, "response")["prediction"]
        if probabilities:
            return probability_columns([1.0 - chance, chance], response)
        return class_column(case([(chance >= 0.5, 1), (chance < 0.5, 0)]), response)
    kinds = {"rpart": "class" if response.is_factor else "vector", "c50": "class"}
    return model._sql_columns(
        inner, "prob" if probabilities else kinds.get(model.engine, "response")
    )


def _coded(query: Query, trained: Parameters) -> Columns:
    """The columns of the formula. As in `predict`, an incomplete row gets no prediction."""
    coding = trained.coding
    assert coding is not None
    values = Variables(query, coding.replay).design_columns(coding.design)
    for value in values:
        query.refuse(value.is_null())
    return dict(zip(coding.names, values, strict=True)).__getitem__


def _preprocessed(query: Query, estimates: Estimates, given: Columns) -> Columns:
    figures = estimates.figures
    if powers := [step for step in ("BoxCox", "YeoJohnson") if step in figures]:
        raise DataError(f"Pre-processing by {listing(powers)} has no SQL.")

    @functools.cache
    def transformed(name: str) -> Sql:
        steps = [step for step in TRANSFORMS if name in figures.get(step, ())]
        value: Any = query.kept(query.dialect.number(given(name))) if steps else given(name)
        for step in steps:
            if step == "medianImpute":
                value = query.kept(call("COALESCE", value, figures[step][name][0]))
            elif step != "pca":
                value = query.kept(APPLIERS[step](value, figures[step][name], estimates.options))
        return value

    loadings = figures.get("pca", {})
    components = {
        f"PC{place}": query.total([transformed(n) * w for n, w in zip(loadings, each, strict=True)])
        for place, each in enumerate(zip(*loadings.values(), strict=True), start=1)
    }
    return lambda name: query.kept(components[name]) if name in components else transformed(name)
