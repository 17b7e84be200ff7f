"""The model matrix as a pandas data frame."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rparity._core.arguments import strict
from rparity._core.formula.contrasts import checked_contrasts
from rparity._core.formula.deparse import deparse
from rparity._core.formula.design import Design, check_contrasts, plan_design
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.request import Request
from rparity._core.formula.syntax import Name
from rparity._core.formula.terms import expand_terms
from rparity._core.values.frames import column, spread_matrix
from rparity._core.values.vector import Vector


@strict
def model_matrix(
    formula: str,
    data: Any,
    *,
    contrasts: Mapping[str, Any] | None = None,
    contrasts_arg: Mapping[str, Any] | None = None,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """R's `model.matrix`: the columns of numbers that a formula stands for.

    Args:
        formula: An R formula; its response, if any, gives no column.
        data: The data frame, or what `model_frame` made of it.
        contrasts: For some factors a name such as "contr.sum", a `contr_` function or a matrix.
        contrasts_arg: The same, under R's full name.
        subset: The rows to use: a condition, a mask, R's row numbers or an Index of labels.
        na_action: What to do with incomplete rows; by default they are left out.
        env: Values that the formula names and the data lack.

    Returns:
        The columns, under R's names. `attrs["assign"]` has the number of each column's term.

    Examples:
        >>> model_matrix("~ g", {"g": ["a", "b", "c"]})
           (Intercept)   gb   gc
        0          1.0  0.0  0.0
        1          1.0  1.0  0.0
        2          1.0  0.0  1.0
    """
    chosen = checked_contrasts(contrasts_arg) | checked_contrasts(contrasts)
    request = Request.of(formula, data, subset=subset, na_action=na_action, env=env)
    frame = build_frame(request, needs_response=False, computed=_computed_variables(request))
    frame.warn_if_response_is_a_term()
    check_contrasts(frame, chosen)
    return labelled_matrix(frame, plan_design(frame, chosen))


def _computed_variables(request: Request) -> dict[str, Vector]:
    """The variables that the data hold under their labels, as a model frame holds `log(x)`."""
    data, response = request.data, request.formula.response
    variables = expand_terms(request.formula, data.columns.tolist()).variables
    found = {
        label: column(data, label) if label in data else spread_matrix(data, label)
        for label, part in {
            **({deparse(response): response} if response else {}),
            **variables,
        }.items()
        if not isinstance(part, Name)
    }
    return {label: vector for label, vector in found.items() if vector is not None}


def labelled_matrix(frame: ModelFrame, design: Design) -> pd.DataFrame:
    """The model matrix of the frame's own rows."""
    values = design.matrix(frame.variables, len(frame))
    matrix = pd.DataFrame(values, frame.index, design.names, copy=False)
    matrix.attrs["assign"] = design.assign.tolist()
    return matrix
