"""The model matrix as a pandas data frame."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rparity._core.arguments import strict
from rparity._core.formula.contrasts import checked_contrasts
from rparity._core.formula.design import Design, check_contrasts, plan_design
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.request import Request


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

    `contrasts` (in R `contrasts.arg`, abbreviated) gives a factor a name such as "contr.sum", a
    `contr_` function or a matrix. `attrs["assign"]` of the result has each column's term.
    """
    chosen = checked_contrasts(contrasts_arg) | checked_contrasts(contrasts)
    request = Request.of(formula, data, subset=subset, na_action=na_action, env=env)
    frame = build_frame(request, needs_response=False)
    frame.warn_if_response_is_a_term()
    check_contrasts(frame, chosen)
    return labelled_matrix(frame, plan_design(frame, chosen))


def labelled_matrix(frame: ModelFrame, design: Design) -> pd.DataFrame:
    """The model matrix of the frame's own rows."""
    values = design.matrix(frame.variables, len(frame))
    matrix = pd.DataFrame(values, frame.index, design.names, copy=False)
    matrix.attrs["assign"] = design.assign.tolist()
    return matrix
