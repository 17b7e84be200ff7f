"""The fitting functions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rparity._core.arguments import refuse_unknown, strict
from rparity._core.errors import ArgumentError, RQuirkWarning, listing, warn
from rparity._core.formula.frame import build_frame
from rparity._core.formula.request import Request
from rparity._core.model.call import Call
from rparity._core.model.control import resolve_control
from rparity.rweka._classes import Id3Tree, J48Tree
from rparity.rweka._controls import Weka_control, WekaControl, options_of_words
from rparity.rweka._data import Reader, labels_where
from rparity.rweka._kernels.tree import Cases
from rparity.rweka._parts import Training


@strict
def J48(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
    control: WekaControl | Mapping[str, Any] | Sequence[str] | None = None,
    options: Mapping[str, Any] | None = None,
    **controls: Any,
) -> J48Tree:
    """Grow and prune the tree of Quinlan (1993), C4.5: Programs for Machine Learning, as Weka does.

    Args:
        formula: Such as `"Species ~ ."`, without interactions.
        data: A data frame.
        subset: The rows to use: an R expression, or an array.
        na_action: As in R, incomplete rows are dropped; "na.pass" gives C4.5's own treatment.
        env: Values of names that the formula uses and the data lack.
        control: The result of `Weka_control`, or Weka's words: `["-U", "-M", "5"]`.
        options: In R they only keep copies of the data, so they change nothing.
        controls: The arguments of `Weka_control`, in place of `control`.

    Returns:
        The tree, which prints as in R.

    Examples:
        >>> from rparity import datasets
        >>> len(J48("Species ~ .", datasets.iris()).rules())
        5
    """
    if isinstance(control, Sequence):
        control = options_of_words(control.split() if isinstance(control, str) else control)
    chosen = resolve_control(J48, Weka_control, WekaControl, control, controls)
    if not isinstance(options, Mapping | None):
        raise ArgumentError(f"options must be a dict, not {options!r}; Weka's go in control.")
    refuse_unknown("J48(options=...)", options or {}, ("model", "instances"))
    request = Request.of(formula, data, subset=subset, na_action=na_action, env=env)
    frame = build_frame(request, as_factors=["character"])
    inputs, cases = Reader.of(frame, "J48")
    _warn_of_quirks(chosen, inputs, cases)
    arguments = {"control": None if chosen == WekaControl() else chosen}
    call = Call("RWeka", "J48", request, arguments, made_factors=frame.made_factors)
    return J48Tree._grown(call, inputs, chosen, Training(cases, frame.index))


@strict
def Id3(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> Id3Tree:
    """Grow the tree of Quinlan (1986), Machine Learning 1, 81-106: on factors only, unpruned.

    Args:
        formula: Such as `"Survived ~ Sex + Pclass"`. Rows without a class are not learnt from.
        data: A data frame.
        subset: The rows to use: an R expression, or an array.
        na_action: A missing predictor is an error, unless "na.omit" drops its row.
        env: Values of names that the formula uses and the data lack.

    Returns:
        The tree, which prints as Weka's `Id3`.

    Examples:
        >>> from rparity import datasets
        >>> Id3("Survived ~ Sex", datasets.titanic()).predict({"Sex": "male"}).tolist()
        ['0']
    """
    request = Request.of(formula, data, subset=subset, na_action=na_action, env=env)
    frame = build_frame(request, "na.pass", as_factors=["character"])
    inputs, cases = Reader.of(frame, "Id3")
    call = Call("RWeka", "Id3", request)
    return Id3Tree._grown(call, inputs, WekaControl(), Training(cases, frame.index))


def _warn_of_quirks(control: WekaControl, inputs: Reader, cases: Cases) -> None:
    if control.C is not None and control.C > 0.5:
        warn("C is above 0.5, too high for pruning: the errors are not estimated, but counted.")
    if inputs.na_action == "na.pass":
        has_both = np.isnan(cases.values).any(axis=1) & np.isposinf(cases.values).any(axis=1)
        if labels := labels_where(inputs.columns, has_both):
            warn(
                f"As in R, a test of {listing(labels)} leaves rows with Inf out of its counts, "
                "because other rows are missing there. Replace Inf by a large number.",
                RQuirkWarning,
            )
