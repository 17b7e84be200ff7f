"""The three parts of a fitted tree. Their fields are its saved form."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from rparity._core.formula.replay import Replay
from rparity._core.regression.records import UsedRows
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.vector import Vector
from rparity.rpart._complexities import CpTable
from rparity.rpart._controls import RpartControl
from rparity.rpart._kernels.layout import Response
from rparity.rpart._nodes import Tree

# The values that a predictor took, by which a picture words its cuts.
Scale = Literal["any", "whole", "binary"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Parameters:
    """All that printing and new data need."""

    tree: Tree
    table: CpTable
    replay: Replay
    control: RpartControl
    parms: dict[str, Any]  # with R's defaults filled in, and its numbers for the choices
    given: dict[str, Any]  # `method`, `parms` and `cost`, as the caller gave them
    omitted: int  # the number of rows that `na_action` removed
    importance: dict[str, float] | None = None  # unless it follows from the tree's own splits
    scales: tuple[Scale, ...] | None = None  # worked out when they are first needed


class Observed(NamedTuple):
    """What is known of each training row. R's own models may lack the last three."""

    rows: UsedRows
    reached: Ints  # the number of a node at or below its own
    y: Floats | None  # as fitted: the class from 0, the value less the offset, or the events
    time: Floats | None = None  # as fitted
    response: Vector | None = None  # as given
    weights: Floats | None = None


class Training(NamedTuple):
    """What is needed to grow the trees of new folds."""

    variables: dict[str, Vector]
    response: Response
