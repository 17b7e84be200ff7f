"""R's `C5.0Control`."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

from rparity._core.arguments import flag, number, truncated, whole_number
from rparity._core.errors import ArgumentError
from rparity._core.model.control import Control, control_function, setting
from rparity._core.random.stream import Position, current_stream

_SEEDS = 4096


class SeedDraw(NamedTuple):
    """Where the stream stood around the draw of a default seed."""

    before: Position
    after: Position


def _bands(name: str, value: Any) -> int:
    if whole_number(name, value, 0, 10_000) == 1:
        raise ArgumentError("bands must be between 2 and 10000, or 0 for none.")
    return int(value)


def _least_weight(name: str, value: Any) -> float:
    return int(value) if truncated(name, value, 0, 2**31 - 1) == value else float(value)


def _label(name: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ArgumentError(f"label must be a name for the outcome, not {value!r}.")
    return value


@dataclass(frozen=True, kw_only=True)
class C50Control(Control):
    """The controls of `C5_0`, as R's `C5.0Control`.

    Args:
        subset: Group the levels of a factor, instead of giving each its own branch.
        bands: Order the rules by their use, and report the errors of this many bands of them.
        winnow: First remove the predictors that do not help.
        noGlobalPruning: Skip the second, global pruning.
        CF: The confidence factor of pruning; a lower one prunes more.
        minCases: The least weight in at least two branches of a test.
        fuzzyThreshold: Share a case near a threshold between both branches.
        sample: The share of the rows to train on; the summary then evaluates the rest.
        seed: Chooses that sample. As in R, the default is drawn from the random stream at once.
        earlyStopping: End boosting once a trial is very accurate or very inaccurate.
        label: The outcome's name in the summary.

    Returns:
        The checked controls.

    Examples:
        >>> from rparity.c50 import C5_0Control
        >>> C5_0Control(minCases=10, seed=1).minCases
        10
    """

    engine: ClassVar[str] = "c50"
    _r_function: ClassVar[str] = "C5.0Control"

    subset: bool = setting(True, flag)
    bands: int = setting(0, _bands)
    winnow: bool = setting(False, flag)
    noGlobalPruning: bool = setting(False, flag)
    CF: float = setting(0.25, number, 0, 1)
    minCases: float = setting(2, _least_weight)
    fuzzyThreshold: bool = setting(False, flag)
    sample: float = setting(0, number, 0, 0.999)
    seed: int | None = setting(None, truncated, 1 - 2**31, 2**31 - 1)
    earlyStopping: bool = setting(True, flag)
    label: str = setting("outcome", _label)
    _draw: SeedDraw | None = field(default=None, repr=False, compare=False)

    def _made(self) -> Self:
        if self.seed is not None:
            return self
        stream = current_stream()
        with stream.lock:
            before, drawn = stream.position, int(stream.indices(_SEEDS, 1)[0])
            return replace(self, seed=drawn, _draw=SeedDraw(before, stream.position))


C5_0Control = control_function(C50Control, "C5_0Control")
