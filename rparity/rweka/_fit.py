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
from rparity.rweka._data import Inputs, labels_where
from rparity.rweka._kernels.tree import Cases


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
    """Grow and prune Quinlan's C4.5 tree, as RWeka's `J48` does.

    As in R, incomplete rows are dropped; `na_action="na.pass"` gives C4.5's own treatment.
    The options of `Weka_control` are given loose, or as `control`, which may also be Weka's words:
    `["-U", "-M", "5"]`. R's `options` only keep copies of the data, and change nothing here.
    """
    if isinstance(control, Sequence):
        control = options_of_words(control.split() if isinstance(control, str) else control)
    chosen = resolve_control(J48, Weka_control, WekaControl, control, controls)
    if not isinstance(options, Mapping | None):
        raise ArgumentError(f"options must be a dict, not {options!r}; Weka's go in control.")
    refuse_unknown("J48(options=...)", options or {}, ("model", "instances"))
    request = Request.of(formula, data, subset=subset, na_action=na_action, env=env)
    frame = build_frame(request, as_factors=["character"])
    inputs, cases = Inputs.of(frame, request, "J48")
    _warn_of_quirks(chosen, inputs, cases)
    arguments = {"control": None if chosen == WekaControl() else chosen}
    call = Call("RWeka", "J48", request, arguments, made_factors=frame.made_factors)
    return J48Tree(call, inputs, cases, frame.index, chosen)


@strict
def Id3(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    na_action: str | None = None,
    env: Mapping[str, Any] | None = None,
) -> Id3Tree:
    """Grow Quinlan's ID3 tree, as Weka's `Id3` does: on factors only, and without pruning.

    Rows without a class are not learnt from. A missing predictor is an error, unless
    `na_action="na.omit"` drops its row.
    """
    request = Request.of(formula, data, subset=subset, na_action=na_action, env=env)
    frame = build_frame(request, "na.pass", as_factors=["character"])
    inputs, cases = Inputs.of(frame, request, "Id3")
    return Id3Tree(Call("RWeka", "Id3", request), inputs, cases, frame.index)


def _warn_of_quirks(control: WekaControl, inputs: Inputs, cases: Cases) -> None:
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
