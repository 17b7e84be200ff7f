"""party's `ctree`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rparity._core.arguments import strict
from rparity._core.conditional.data import (
    Training,
    level_scores,
    refuse_missing_response,
    refuse_unsupported,
    training_data,
)
from rparity._core.conditional.parts import parts_of
from rparity._core.errors import (
    ArgumentError,
    DataError,
    FormulaError,
    RQuirkWarning,
    listing,
    warn,
)
from rparity._core.formula.frame import ModelFrame, build_frame
from rparity._core.formula.request import Request
from rparity._core.model.control import resolve_control
from rparity._core.random.stream import forget_unsaved_draws, held_stream
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import row_label
from rparity._core.values.vector import Vector
from rparity.party._calls import PartyCall
from rparity.party._classes import BinaryTree, PartyParameters
from rparity.party._controls import TreeControl, ctree_control
from rparity.party._grower import grow_tree

# The square of a larger value, summed over the rows, is no longer finite.
_LARGEST_VALUE = 1e75


@strict
def ctree(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    weights: Any = None,
    controls: TreeControl | Mapping[str, Any] | None = None,
    control: TreeControl | Mapping[str, Any] | None = None,
    scores: Mapping[str, Sequence[float]] | None = None,
    env: Mapping[str, Any] | None = None,
    **loose: Any,
) -> BinaryTree:
    """Fit a conditional inference tree, as R's `party::ctree` does.

    The method is that of Hothorn, Hornik and Zeileis (2006), "Unbiased recursive partitioning",
    Journal of Computational and Graphical Statistics 15, 651-674.

    Args:
        formula: The response is numeric, logical, a factor, `Surv(time, event)`, or several
            joined by `+`. Inputs may have missing values.
        data: A data frame.
        subset: The rows to use, as an R expression or an array.
        weights: Whole case weights, as an R expression or an array.
        controls: The result of `ctree_control`.
        control: Another name for `controls`.
        scores: For some ordered factors, a number for each level.
        env: Values that the formula names and the data lack.
        loose: The arguments of `ctree_control`.

    Returns:
        The tree.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.party import ctree
        >>> ctree("Species ~ .", datasets.iris(), maxdepth=1).rules()
        2: Petal.Length <= 1.9
        3: Petal.Length > 1.9
    """
    refuse_unsupported(loose, ("xtrafo", "ytrafo"))
    if controls is not None and control is not None:
        raise ArgumentError("controls and control are two names for one argument; give one.")
    given = controls if control is None else control
    chosen = resolve_control(ctree, ctree_control, TreeControl, given, loose)
    request = with_all_weights(Request.of(formula, data, weights=weights, subset=subset, env=env))
    of_levels = level_scores(scores)
    frame, training = prepared(request, of_levels, chosen)
    if (fractional := training.response.weights % 1 > 0).any():
        raise DataError(
            f"party's weights must be whole numbers, but {row_label(frame.index, fractional)} has "
            f"{training.response.weights[fractional][0]:g}. partykit's ctree accepts fractions."
        )
    forget_unsaved_draws()
    with held_stream() as draws:
        tree, fitted = grow_tree(training, chosen)
    call = PartyCall.of(request, frame, chosen, of_levels)
    call = replace(call, draws=draws, made_factors=frame.made_factors)
    fields, *rows = parts_of(frame, training, fitted)
    parameters = PartyParameters(tree=tree, control=chosen, scores=of_levels, **fields)
    return BinaryTree(call, parameters, *rows)


def prepared(
    request: Request, scores: dict[str, Floats], control: TreeControl
) -> tuple[ModelFrame, Training]:
    """The variables of a fit, checked, and the arrays on which its trees grow."""
    frame = _frame(request)
    refuse_missing_response(frame, "Drop those rows, for instance with subset='!is.na(y)'.")
    training = training_data(frame, frame.variables, scores, as_party=True)
    _check(frame, training, control, scores)
    return frame, training


def _frame(request: Request) -> ModelFrame:
    return build_frame(
        request,
        "na.pass",
        as_factors=["character"],
        several_responses=True,
        refuse_other_event_codes=True,
    )


def with_all_weights(request: Request) -> Request:
    """In party, an array of weights has one for each row that `subset` keeps."""
    weights, subset = request.by_row.get("weights"), request.by_row.get("subset")
    if subset is None or not isinstance(weights, Vector) or len(weights) == len(request.data):
        return request
    rows = _frame(replace(request, by_row={"subset": subset})).rows
    if weights.is_coded or not len(weights) == len(rows) == len(set(rows)):
        return request
    for_all = np.zeros(len(request.data))
    for_all[rows] = weights.values
    return replace(request, by_row={"subset": subset, "weights": Vector("double", for_all)})


def _check(
    frame: ModelFrame, training: Training, control: TreeControl, scores: dict[str, Floats]
) -> None:
    if not training.inputs:
        raise FormulaError("party's ctree needs at least one input on the right of ~.")
    if len(training.responses) > 1 and any(r.vector.kind == "surv" for r in training.responses):
        raise FormulaError("In party's ctree, Surv() must be the only response.")
    for name, values in scores.items():
        if (np.diff(values) < 0).any():
            raise ArgumentError(f"The scores of {name!r} must be in increasing order.")
    for variable in [*training.responses, *training.inputs]:
        _check_finite(variable.name, variable.vector, frame)
    if control.testtype == "MonteCarlo" and training.design.incomplete.any():
        name = training.inputs[training.design.incomplete.argmax()].name
        raise DataError(
            f"{name} has missing values, which party refuses with testtype='MonteCarlo'. "
            "Drop those rows, choose another testtype, or use partykit's ctree."
        )
    removed = [frame.name(v) for v in frame.variables if v not in frame.terms.inputs]
    removed = [name for name in removed if name not in (*frame.responses, *frame.terms.offsets)]
    if removed:
        warn(
            f"As in party, a minus sign removes nothing: {listing(removed)} is still an input. "
            "Drop it from the data, or list the inputs.",
            RQuirkWarning,
        )


def _check_finite(name: str, vector: Vector, frame: ModelFrame) -> None:
    if vector.kind == "double" and (faulty := np.abs(vector.values) > _LARGEST_VALUE).any():
        raise DataError(
            f"{name} is {vector.values[faulty][0]:g} in {row_label(frame.index, faulty)}, and "
            "party's tests need a finite variance. Replace or drop such values."
        )
