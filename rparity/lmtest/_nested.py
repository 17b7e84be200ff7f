"""Likelihood-ratio and Wald tests of nested models."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rparity._core.arguments import choice, strict, whole_number
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, listing, suggestion, warn
from rparity._core.formula.deparse import deparse_lines
from rparity._core.formula.parser import parse_formula
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Formula
from rparity._core.formula.update import change_of_terms, updated_terms
from rparity._core.model.engines import ENGINES
from rparity._core.regression.comparison import require_same_rows
from rparity._core.regression.linear.model import LinearModel
from rparity._core.regression.model import Regression, checked_regression
from rparity._core.regression.robust import covariance_among, given_covariance, wald_statistic
from rparity._core.regression.scope import candidates_of
from rparity._core.regression.significance import f_tail
from rparity._core.regression.tables import Anova, Column
from rparity._core.values.arrays import Ints
from rparity._core.values.vector import Vector

Namer = Callable[[Regression], str]


@strict
def lrtest(object: Any, *others: Any, name: Namer | None = None, data: Any = None) -> Anova:
    """Test each model against the one before by the ratio of their likelihoods.

    See Zeileis and Hothorn (2002), "Diagnostic checking in regression relationships", *R News* 2.

    Args:
        object: Any regression, or the formula of an lm.
        others: Further models; or changes to the one before: a formula such as ". ~ . - x", or
            terms to drop, by label or by number from 1. By default, the model without terms.
        name: A function that gives a model's name in the heading, in place of its formula.
        data: The data, if `object` is a formula.

    Returns:
        A table that prints as R's, with its numbers in `table`.

    Examples:
        >>> from rparity import datasets, stats
        >>> m = stats.glm("am ~ wt + hp", datasets.mtcars(), family="binomial")
        >>> lrtest(m, "hp")["Chisq"].round(3).tolist()
        [nan, 9.117]
    """
    models = _models(object, others or [". ~ 1"], data)
    if len({model.engine for model in models}) > 1:
        warn(f"the models are of different classes: {listing(model.engine for model in models)}")
    found = [model.logLik() for model in models]
    dfs = np.diff([one.df for one in found])
    with np.errstate(invalid="ignore"):
        statistics = 2 * np.abs(np.diff(found))
    p_values = np.where(dfs == 0, statistics == 0, special.chdtrc(np.abs(np.rint(dfs)), statistics))
    known = _or_na if np.isnan(found).any() else list  # a quasi family has NA, and not NaN
    columns = {
        "#Df": [one.df for one in found],
        "LogLik": known(found),
        "Df": [None, *dfs.tolist()],
        "Chisq": [None, *known(statistics)],
        "Pr(>Chisq)": [None, *known(np.where(np.isnan(statistics), np.nan, p_values))],
    }
    return _table("Likelihood ratio test", models, name, columns)


@strict
def waldtest(
    object: Any,
    *others: Any,
    vcov: Any = None,
    test: str | None = None,
    name: Namer | None = None,
    data: Any = None,
) -> Anova:
    """Test each model against the one before by the coefficients that only the larger has.

    See Zeileis and Hothorn (2002), "Diagnostic checking in regression relationships", *R News* 2.

    Args:
        object: Any regression, or the formula of an lm.
        others: As for `lrtest`.
        vcov: A function of a model such as `vcovHC`; for two models also the larger one's matrix.
        test: "F" (the default for an lm or glm) or "Chisq".
        name: A function that gives a model's name in the heading, in place of its formula.
        data: The data, if `object` is a formula.

    Returns:
        A table that prints as R's, with its numbers in `table`.

    Examples:
        >>> from rparity import datasets, stats
        >>> from rparity.sandwich import vcovHC
        >>> m = stats.lm("mpg ~ wt + factor(cyl)", datasets.mtcars())
        >>> waldtest(m, "factor(cyl)", vcov=vcovHC)["F"].round(3).tolist()
        [nan, 7.181]
    """
    models = _models(object, others, data)
    default = "F" if isinstance(models[0], LinearModel) else "Chisq"
    test = choice("test", default if test is None else test, ("F", "Chisq"))
    if len(models) > 2 and vcov is not None and not callable(vcov):
        raise ArgumentError("to compare more than 2 models, vcov needs to be a function.")
    if len(responses := {model._parameters.inputs.response for model in models}) > 1:
        raise DataError(f"The models have different responses: {listing(sorted(responses))}.")
    rests = [_residual_df(model) for model in models]
    rows = [(None, None, None)]
    for pair, rest in zip(itertools.pairwise(models), itertools.pairwise(rests), strict=True):
        df, statistic = _wald(*pair, vcov)
        p_value = f_tail(statistic / abs(df), abs(df), min(rest) if test == "F" else np.inf)
        rows.append((df, statistic / abs(df) if test == "F" else statistic, p_value))  # type: ignore[arg-type]
    columns = dict(zip(["Df", test, f"Pr(>{test})"], zip(*rows, strict=True), strict=True))
    return _table("Wald test", models, name, {"Res.Df": rests, **columns})


def _residual_df(model: Regression) -> float:
    own = model._residual_df()
    return model._count() - len(model._slopes()) if own is None else own


def _wald(before: Regression, after: Regression, vcov: Any) -> tuple[int, float]:
    """How many coefficients `after` has more, and the statistic of those."""
    slopes = {model: _tested_slopes(model) for model in (before, after)}
    smaller, larger = sorted((before, after), key=lambda model: len(slopes[model]))
    tested = slopes[larger][~slopes[larger].index.isin(slopes[smaller].index)]
    if strangers := [name for name in slopes[smaller].index if name not in slopes[larger].index]:
        raise DataError(f"models are not nested: only the smaller has {listing(strangers)}.")
    if not len(tested):
        raise DataError("The models have the same coefficients, so there is nothing to test.")
    covariance = covariance_among(given_covariance(larger, vcov), tested.index)
    statistic = wald_statistic(tested.to_numpy(), covariance)
    return len(slopes[after]) - len(slopes[before]), statistic


def _tested_slopes(model: Regression) -> pd.Series:
    slopes = model._slopes()
    if slopes.isna().any():
        aliased = listing(slopes.index[slopes.isna()])
        raise DataError(f"there are aliased coefficients in the model: {aliased}.")
    return slopes


def _models(first: Any, others: Sequence[Any], data: Any) -> list[Regression]:
    if isinstance(first, str) != (data is not None):
        raise ArgumentError("Give either a fitted model, or a formula and data=.")
    if isinstance(first, str):
        first = ENGINES["lm"].fit(first, data)
    models = [checked_regression("object", first)]
    for other in others or [". ~ 1" if first._terms.intercept else ". ~ 0"]:
        models.append(other if isinstance(other, Regression) else _changed(models[-1], other))
    require_same_rows([model._parameters.inputs for model in models])
    return models


def _changed(model: Regression, change: Any) -> Regression:
    """The model with a change of its formula, on as many rows as its own."""
    model._require_data("Fitting another formula")
    is_formula = isinstance(change, str) and "~" in change
    written = parse_formula(change) if is_formula else _dropping(model, change)
    formula = updated_terms(model._terms.formula, written).formula
    request = replace(model._call.request, formula=formula)
    changed = model._refitted_to(request)
    if changed._parameters.inputs.rows <= model._parameters.inputs.rows:
        return changed
    rows = model._model_frame().rows
    # R marks these among the changed model's rows, and then applies the marks to the data's.
    marks = np.resize(np.isin(changed._model_frame().rows, rows), request.row_count)
    as_in_r = _on_rows(model, request, np.flatnonzero(marks))
    if as_in_r._parameters.inputs.rows != len(rows):
        return _on_rows(model, request, rows)
    if not np.array_equal(as_in_r._model_frame().rows, rows):
        warn(
            "As in R, the smaller model was fitted to other rows, so its likelihood is wrong. "
            "Drop the rows with missing values first.",
            RQuirkWarning,
        )
    return as_in_r


def _on_rows(model: Regression, request: Request, rows: Ints) -> Regression:
    subset = Vector("integer", rows + 1.0)
    return model._refitted_to(replace(request, by_row={**request.by_row, "subset": subset}))


def _dropping(model: Regression, terms: Any) -> Formula:
    own = {term.label: term.expression for term in candidates_of(model._terms)}
    labels = [
        term if isinstance(term, str) else [*own][whole_number("A term", term, 1, len(own)) - 1]
        for term in (terms if isinstance(terms, list | tuple | range) else [terms])
    ]
    for label in labels:
        if label not in own:
            raise ArgumentError(f"The model has no term {label!r}.{suggestion(label, own)}")
    return change_of_terms("-", [own[label] for label in labels])


def _or_na(values: Any) -> list[float | None]:
    return [None if np.isnan(value) else float(value) for value in values]


def _table(
    title: str, models: Sequence[Regression], name: Namer | None, columns: Mapping[str, Column]
) -> Anova:
    if name is not None and not callable(name):
        raise ArgumentError(f"name must be a function of a model, not {name!r}.")
    numbers = [str(place + 1) for place in range(len(models))]
    heading = [
        f"Model {number:>{len(numbers[-1])}}: "
        + (name(model) if name else "\n".join(deparse_lines(model._terms.formula)))
        for number, model in zip(numbers, models, strict=True)
    ]
    return Anova("\n".join([title, "", *heading]), numbers, columns)
