"""J48's options."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from rparity._core.arguments import flag, number, whole_number
from rparity._core.errors import ArgumentError, suggestion
from rparity._core.model.control import Control, control_function, setting
from rparity._core.values.format import number_label

_LARGEST_INTEGER = 2**31 - 1


def _confidence(name: str, value: Any) -> float:
    confidence = number(name, value, 0, 1)
    if not 0 < np.float32(1) - np.float32(confidence) < 1:
        raise ArgumentError(
            f"C must lie between 0 and 1, and at least 1e-7 from each, not {value}."
        )
    return confidence


@dataclass(frozen=True, kw_only=True)
class WekaControl(Control):
    """The options of `J48`, as R's `Weka_control`.

    Args:
        U: Do not prune.
        O: Do not collapse subtrees that lower no error.
        C: The confidence of pruning, 0.25 by default; a smaller one prunes more.
        M: The least weight of a branch.
        R: Prune on held-out rows.
        N: Those are one of so many folds, 3 by default.
        Q: The seed that shuffles the other rows.
        B: Test one level of a factor against the others.
        S: Do not raise subtrees.
        L: Weka keeps its copies of the data, which changes no answer.
        A: Smooth the probabilities by Laplace's rule.
        J: Do not charge a numeric test for its choice among many cuts.
        doNotMakeSplitPointActualValue: Cut at the midpoint, and not at a value of the data.

    Returns:
        The checked options.

    Examples:
        >>> from rparity.rweka import Weka_control
        >>> Weka_control(M=5, U=True).M
        5
    """

    engine: ClassVar[str] = "j48"
    _r_function: ClassVar[str] = "Weka_control"

    U: bool = setting(False, flag)
    O: bool = setting(False, flag)  # noqa: E741
    C: float | None = setting(None, _confidence)
    M: int = setting(2, whole_number, -_LARGEST_INTEGER, _LARGEST_INTEGER)
    R: bool = setting(False, flag)
    N: int | None = setting(None, whole_number, 2, _LARGEST_INTEGER)
    Q: int = setting(1, whole_number, -_LARGEST_INTEGER, _LARGEST_INTEGER)
    B: bool = setting(False, flag)
    S: bool = setting(False, flag)
    L: bool = setting(False, flag)
    A: bool = setting(False, flag)
    J: bool = setting(False, flag)
    doNotMakeSplitPointActualValue: bool = setting(False, flag)

    def __post_init__(self) -> None:
        super().__post_init__()
        _refuse_contradictions(self)

    def _r_arguments(self) -> dict[str, Any]:
        # R would hand Java a round number as 1e+05, which Java cannot read as a whole number.
        return {
            name: str(value) if type(value) is int and "e" in number_label(value) else value
            for name, value in super()._r_arguments().items()
        }


Weka_control = control_function(WekaControl, "Weka_control")


def options_of_words(words: Sequence[str]) -> dict[str, Any]:
    """The arguments of `Weka_control` that Weka's own words stand for, as in ["-M", "5"]."""
    parameters = inspect.signature(Weka_control).parameters
    options: dict[str, Any] = {}
    rest = iter(map(str, words))
    for word in rest:
        name = word.removeprefix("-")
        if name not in parameters or name == word:
            hint = suggestion(word, [f"-{valid}" for valid in parameters])
            raise ArgumentError(f"J48() has no option {word!r}.{hint}")
        if name in options:
            raise ArgumentError(f"The option {word} is given twice.")
        try:
            options[name] = parameters[name].annotation is bool or float(next(rest, ""))
        except ValueError:
            raise ArgumentError(f"The option {word} must be followed by a number.") from None
    return options


def _refuse_contradictions(control: WekaControl) -> None:
    unpruned, held_out = "U (no pruning)", "R (pruning on held-out rows)"
    confidence = "C (the confidence of pruning by estimated errors)"
    for first, second, clash in [
        (unpruned, held_out, control.U and control.R),
        (unpruned, "S (pruning without raising subtrees)", control.U and control.S),
        (unpruned, confidence, control.U and control.C is not None),
        (held_out, confidence, control.R and control.C is not None),
    ]:
        if clash:
            raise ArgumentError(f"{first} and {second} exclude each other; leave one out.")
    if control.N is not None and not control.R:
        raise ArgumentError(f"N is the number of folds of {held_out}; add R=True or leave N out.")
