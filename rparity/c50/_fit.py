"""R's `C5.0`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import flag, strict, whole_number
from rparity._core.errors import ArgumentError, warn
from rparity._core.formula.deparse import deparse
from rparity._core.formula.quote import call_of
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Argument, Expression, Formula, FunctionCall, Name
from rparity._core.formula.x_and_y import formula_and_data
from rparity._core.model.call import Call
from rparity._core.model.control import resolve_control
from rparity._core.random.stream import Draws, current_stream, held_stream
from rparity.c50._classes import C50Model
from rparity.c50._controls import C5_0Control, C50Control
from rparity.c50._data import Reader, model_frame
from rparity.c50._parts import Training
from rparity.c50._training.cases import read_cases
from rparity.c50._training.costs import cost_matrix, costs_in_force
from rparity.c50._training.run import train


@strict
def C5_0(
    formula: Any = None,
    data: Any = None,
    *,
    x: Any = None,
    y: Any = None,
    trials: int = 1,
    rules: bool = False,
    weights: Any = None,
    costs: Any = None,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
    control: C50Control | Mapping[str, Any] | None = None,
    **controls: Any,
) -> C50Model:
    """Fit Quinlan's C5.0 tree or rule set, as `C5_0("y ~ .", data)` or as `C5_0(x, y)`.

    The method extends Quinlan (1993), C4.5: Programs for Machine Learning; Kuhn and Johnson
    (2013), Applied Predictive Modeling, chapter 14, describe the rest.

    Args:
        formula: Such as `"Species ~ ."`; or else the predictors, as `x`.
        data: A data frame; or else the classes, as `y`.
        x: The predictors, as a data frame or a matrix.
        y: The classes.
        trials: The number of boosting trials, from 1 to 100.
        rules: Turn each tree into a set of rules.
        weights: Case weights, as an R expression or an array.
        costs: A matrix with the cost of predicting the row's class for the column's.
        subset: The rows to use. The control of that name goes through `C5_0Control`, as does
            `seed`.
        na_action: By default "na.pass", since C5.0 handles missing values itself.
        env: Values of names that the formula uses and the data lack.
        control: The result of `C5_0Control`.
        controls: Its other arguments, in place of `control`.

    Returns:
        The model, which prints as in R.

    Examples:
        >>> from rparity import datasets
        >>> C5_0("Species ~ .", datasets.iris()).size
        4
    """
    has_formula = isinstance(formula, str | Formula)
    formula, data = formula_and_data("C5_0", formula, data, x, y)
    trials, rules = whole_number("trials", trials, 1, 100), flag("rules", rules)
    if "seed" in controls or isinstance(subset, bool | np.bool_):
        raise ArgumentError(
            "C5.0's own seed and subset go through its control object, as in "
            "control=C5_0Control(seed=1, subset=False). For R's random stream, use set_seed()."
        )
    request = Request.of(
        formula, data, weights=weights, subset=subset, na_action=na_action, env=env
    )
    frame = model_frame(request)
    cases = read_cases(frame)
    matrix = None if costs is None else cost_matrix(costs, cases.schema.levels)
    in_force = costs_in_force(matrix, cases.schema.levels)
    with held_stream() as draws:
        control = resolve_control(C5_0, C5_0Control, C50Control, control, controls)
        if control.bands > 2 and not rules:
            warn("rule banding only works with rules; 'rules' was changed to TRUE")
        call = _call(request, control, trials, rules, matrix)
        result = train(cases, control, trials, rules or control.bands > 2, in_force)
    call = replace(call, draws=Draws(call.draws.start, draws.end), made_factors=frame.made_factors)
    reader = Reader(
        cases.schema,
        frozenset(frame.terms.inputs),
        frame.response.take(frame.rows[:0]),
        frame.replay,
    )
    training = Training(cases.values, frame.index, frame.rows)
    return C50Model._of(
        replace(call, echoed=_echo(call, has_formula)), reader, result, matrix, training
    )


def _call(
    request: Request, control: C50Control, trials: int, rules: bool, costs: pd.DataFrame | None
) -> Call:
    """A call from which R gets the same seed, and leaves its stream in the same place."""
    start, draw = current_stream().position, control._draw
    if draw and draw.after == start:
        start, control = draw.before, replace(control, seed=None)
    elif draw and not draw.before.chosen:
        # No later run has this seed. It matters only to a sample, which then cannot be repeated.
        if control.sample:
            start = replace(start, chosen=False)
        else:
            control = replace(control, seed=0)
    arguments = {
        "trials": trials if trials > 1 else None,
        "rules": rules or None,
        "control": control if control._r_arguments() else None,
        "costs": None if costs is None else _cost_expression(costs),
    }
    return Call("C50", "C5.0", request, arguments, draws=Draws(start))


def _cost_expression(costs: pd.DataFrame) -> Expression:
    names = call_of("list", list(costs.index), list(costs.columns))
    return call_of("matrix", costs.to_numpy().ravel(), nrow=len(costs), byrow=True, dimnames=names)


def _echo(call: Call, has_formula: bool) -> str:
    arguments = call.expression().arguments
    if has_formula:
        return deparse(FunctionCall("C5.0.formula", arguments))
    given = (Argument("x", Name("x")), Argument("y", Name("y")), *arguments[2:])
    return deparse(FunctionCall("C5.0.default", given))
