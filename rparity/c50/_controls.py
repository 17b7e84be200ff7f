"""R's `C5.0Control`."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from rparity._core.arguments import flag, number, strict, truncated, whole_number
from rparity._core.errors import ArgumentError
from rparity._core.model.control import Control
from rparity._core.random.stream import Position, current_stream

_SEEDS = 4096


class SeedDraw(NamedTuple):
    """Where the stream stood around the draw of a default seed."""

    before: Position
    after: Position


@dataclass(frozen=True)
class C50Control(Control):
    """The result of `C5_0Control`."""

    engine: ClassVar[str] = "c50"
    _r_function: ClassVar[str] = "C5.0Control"

    subset: bool = True
    bands: int = 0
    winnow: bool = False
    noGlobalPruning: bool = False
    CF: float = 0.25
    minCases: float = 2
    fuzzyThreshold: bool = False
    sample: float = 0
    seed: int | None = None
    earlyStopping: bool = True
    label: str = "outcome"
    _draw: SeedDraw | None = field(default=None, repr=False, compare=False)


@strict
def C5_0Control(
    *,
    subset: bool = True,
    bands: int = 0,
    winnow: bool = False,
    noGlobalPruning: bool = False,
    CF: float = 0.25,
    minCases: float = 2,
    fuzzyThreshold: bool = False,
    sample: float = 0,
    seed: int | None = None,
    earlyStopping: bool = True,
    label: str = "outcome",
) -> C50Control:
    """The controls of `C5_0`, as R's `C5.0Control`.

    subset: group the levels of a factor, instead of giving each its own branch.
    bands: order the rules by their use, and report the errors of this many bands of them.
    winnow: first remove the predictors that do not help.
    noGlobalPruning: skip the second, global pruning.
    CF: the confidence factor of pruning; a lower one prunes more.
    minCases: the least weight in at least two branches of a test.
    fuzzyThreshold: share a case near a threshold between both branches.
    sample: the share of the rows to train on; the summary then evaluates the rest.
    seed: chooses that sample. As in R, the default is drawn from the random stream, here and now.
    earlyStopping: end boosting once a trial is very accurate or very inaccurate.
    label: the outcome's name in the summary.
    """
    if whole_number("bands", bands, 0, 10_000) == 1:
        raise ArgumentError("bands must be between 2 and 10000, or 0 for none.")
    if not isinstance(label, str) or not label.strip():
        raise ArgumentError(f"label must be a name for the outcome, not {label!r}.")
    truncated("minCases", minCases, 0, 2**31 - 1)
    checked: dict[str, Any] = {
        "subset": flag("subset", subset),
        "bands": int(bands),
        "winnow": flag("winnow", winnow),
        "noGlobalPruning": flag("noGlobalPruning", noGlobalPruning),
        "CF": number("CF", CF, 0, 1),
        "minCases": int(minCases) if minCases == int(minCases) else float(minCases),
        "fuzzyThreshold": flag("fuzzyThreshold", fuzzyThreshold),
        "sample": number("sample", sample, 0, 0.999),
        "earlyStopping": flag("earlyStopping", earlyStopping),
        "label": label,
    }
    if seed is not None:
        return C50Control(**checked, seed=truncated("seed", seed, 1 - 2**31, 2**31 - 1))
    stream = current_stream()
    with stream.lock:
        before, drawn = stream.position, int(stream.indices(_SEEDS, 1)[0])
        return C50Control(**checked, seed=drawn, _draw=SeedDraw(before, stream.position))
