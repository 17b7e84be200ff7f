"""J48's options."""

import dataclasses
import inspect
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from rparity._core.arguments import flag, number, strict, whole_number
from rparity._core.errors import ArgumentError, suggestion
from rparity._core.model.control import Control
from rparity._core.values.format import number_label

_LARGEST_INTEGER = 2**31 - 1


@dataclasses.dataclass(frozen=True)
class WekaControl(Control):
    """The result of `Weka_control`."""

    engine: ClassVar[str] = "j48"
    _r_function: ClassVar[str] = "Weka_control"

    U: bool = False
    O: bool = False  # noqa: E741
    C: float | None = None
    M: int = 2
    R: bool = False
    N: int | None = None
    Q: int = 1
    B: bool = False
    S: bool = False
    L: bool = False
    A: bool = False
    J: bool = False
    doNotMakeSplitPointActualValue: bool = False

    def _r_arguments(self) -> dict[str, Any]:
        # R would hand Java a round number as 1e+05, which Java cannot read as a whole number.
        return {
            name: str(value) if type(value) is int and "e" in number_label(value) else value
            for name, value in super()._r_arguments().items()
        }


@strict
def Weka_control(
    *,
    U: bool = False,
    O: bool = False,  # noqa: E741
    C: float | None = None,
    M: int = 2,
    R: bool = False,
    N: int | None = None,
    Q: int = 1,
    B: bool = False,
    S: bool = False,
    L: bool = False,
    A: bool = False,
    J: bool = False,
    doNotMakeSplitPointActualValue: bool = False,
) -> WekaControl:
    """The options of `J48`.

    U: do not prune. O: do not collapse. S: do not raise subtrees.
    C: the confidence of pruning, 0.25 by default; a smaller one prunes more.
    M: the least weight of a branch.
    R: prune on held-out rows, which are one of N folds (3 by default); Q seeds a shuffle.
    B: test one level of a factor against the others.
    A: smooth the probabilities by Laplace's rule.
    J: do not charge a numeric test for its choice among many cuts.
    doNotMakeSplitPointActualValue: cut at the midpoint, and not at a value of the data.
    L: Weka keeps its copies of the data, which changes no answer.
    """
    control = WekaControl(
        U=flag("U", U),
        O=flag("O", O),
        C=None if C is None else _confidence(C),
        M=whole_number("M", M, -_LARGEST_INTEGER, _LARGEST_INTEGER),
        R=flag("R", R),
        N=None if N is None else whole_number("N", N, 2, _LARGEST_INTEGER),
        Q=whole_number("Q", Q, -_LARGEST_INTEGER, _LARGEST_INTEGER),
        B=flag("B", B),
        S=flag("S", S),
        L=flag("L", L),
        A=flag("A", A),
        J=flag("J", J),
        doNotMakeSplitPointActualValue=flag(
            "doNotMakeSplitPointActualValue", doNotMakeSplitPointActualValue
        ),
    )
    _refuse_contradictions(control)
    return control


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


def _confidence(value: Any) -> float:
    confidence = number("C", value, 0, 1)
    if not 0 < np.float32(1) - np.float32(confidence) < 1:
        raise ArgumentError(
            f"C must lie between 0 and 1, and at least 1e-7 from each, not {value}."
        )
    return confidence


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
