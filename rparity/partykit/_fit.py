"""partykit's `ctree`."""

from collections.abc import Mapping, Sequence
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
from rparity._core.conditional.routing import partykit_nodes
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
from rparity._core.random.stream import held_stream
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import row_label
from rparity.partykit._classes import ConstParty, PartykitCall, PartykitParameters
from rparity.partykit._controls import CtreeControl, ctree_control
from rparity.partykit._formula import frame_columns, input_labels, shown_formula
from rparity.partykit._grower import grow_tree

_ARGUMENT_ORDER = ("formula", "data", "subset", "weights", "na.action")


@strict
def ctree(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str | None = None,
    control: CtreeControl | Mapping[str, Any] | None = None,
    scores: Mapping[str, Sequence[float]] | None = None,
    env: Mapping[str, Any] | None = None,
    **loose: Any,
) -> ConstParty:
    """Fit a conditional inference tree, as R's `partykit::ctree` does.

    The method is that of Hothorn, Hornik and Zeileis (2006), "Unbiased recursive partitioning",
    Journal of Computational and Graphical Statistics 15, 651-674.

    Args:
        formula: The response is numeric, a factor, `Surv(time, event)`, or several joined by `+`.
            Inputs may have missing values, which go to a child at random.
        data: A data frame.
        subset: The rows to use, as an R expression or an array.
        weights: Case weights, as an R expression or an array.
        na_action: R's name for what becomes of incomplete rows. Without it a missing response is
            an error; "na.pass" gives what R gives by default.
        control: The result of `ctree_control`.
        scores: For some ordered factors, a number for each level.
        env: Values that the formula names and the data lack.
        loose: The arguments of `ctree_control`.

    Returns:
        The tree.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.partykit import ctree
        >>> ctree("Species ~ .", datasets.iris(), maxdepth=1).rules()
        2: Petal.Length <= 1.9
        3: Petal.Length > 1.9
    """
    refuse_unsupported(loose, ("offset", "cluster", "ytrafo", "converged", "doFit"))
    chosen = resolve_control(ctree, ctree_control, CtreeControl, control, loose)
    request = Request.of(
        formula, data, weights=weights, subset=subset, na_action=na_action, env=env
    )
    of_levels = level_scores(scores)
    frame = frame_of(request)
    answered, training = _rows_with_response(frame, request), prepared(frame, of_levels, chosen)
    labels = [variable.label for variable in training.inputs]
    with held_stream() as draws:
        tree = grow_tree(training, chosen, frame_columns(frame, labels), answered)
        # R sends all rows down the finished tree again, with new draws for missing values.
        fitted = partykit_nodes(tree, training.columns)
    arguments = {"control": chosen if chosen._r_arguments() else None, "scores": of_levels or None}
    call = PartykitCall(
        "partykit", "ctree", request, arguments, _ARGUMENT_ORDER, draws, frame.made_factors
    )
    fields, *rows = parts_of(frame, training, fitted)
    shown = shown_formula(frame, request.formula)
    fit = PartykitParameters(tree=tree, control=chosen, scores=of_levels, formula=shown, **fields)
    return ConstParty(call, fit, *rows)


def frame_of(request: Request) -> ModelFrame:
    """The variables of a fit."""
    return build_frame(
        request,
        "na.pass",
        drop_unused_levels=True,
        as_factors=("character", "logical"),
        several_responses=True,
        refuse_other_event_codes=True,
    )


def prepared(frame: ModelFrame, scores: dict[str, Floats], control: CtreeControl) -> Training:
    """The arrays on which its trees grow."""
    labels = input_labels(frame)
    _check(frame, labels, control)
    return training_data(frame, labels, scores, as_party=False)


def _rows_with_response(frame: ModelFrame, request: Request) -> np.ndarray:
    if request.na_action is None:
        refuse_missing_response(
            frame,
            "Drop those rows, or pass na_action='na.pass' to do as R does: it grows the tree "
            "without them, but counts them in the leaves.",
        )
    missing = np.any([vector.missing() for vector in frame.responses.values()], axis=0)
    if missing.all():
        refuse_missing_response(frame, "There is nothing to fit.")
    if missing.any():
        warn(
            f"As in partykit, the {missing.sum():,} rows without a response do not shape the "
            "tree, but they count in its leaves' n, err and class shares.",
            RQuirkWarning,
        )
    return np.flatnonzero(~missing)


def _check(frame: ModelFrame, labels: list[str], control: CtreeControl) -> None:
    if frame.terms.offsets:
        raise FormulaError(f"rparity's ctree does not support {frame.terms.offsets[0]}.")
    resamples = control._has_testtype("MonteCarlo")
    if resamples and frame.weights is not None and (fractional := frame.weights % 1 > 0).any():
        raise DataError(
            "With testtype='MonteCarlo' the weights must be whole numbers, but "
            f"{row_label(frame.index, fractional)} has {frame.weights[fractional][0]:g}."
        )
    if control.splittest and control.MIA:
        for label in labels:
            if frame.variables[label].missing().any():
                raise ArgumentError(
                    "rparity does not support splittest together with MIA, and "
                    f"{frame.name(label)} has missing values. Drop one of the two controls."
                )
    kept = {*frame.terms.inputs, *frame.responses}
    if removed := [frame.name(label) for label in labels if label not in kept]:
        warn(
            f"As in partykit, a minus sign works only beside a dot: {listing(removed)} is still "
            "an input. Leave it out of the formula.",
            RQuirkWarning,
        )
    if control.lookahead:
        warn("As in partykit, lookahead=True rejects every split of a ctree.", RQuirkWarning)
