"""The parts of a fitted forest, which are also its saved form."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

import pandas as pd

from rparity._core.errors import ArgumentError
from rparity._core.formula.syntax import Name
from rparity._core.model.call import Call
from rparity._core.random.stream import Position
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.vector import Vector
from rparity.randomforest._data import Reader
from rparity.randomforest._kernels.records import Trees

ForestType = Literal["classification", "regression", "unsupervised"]


class Errors(NamedTuple):
    """How a forest does on rows whose response is known."""

    by_tree: Floats  # the rate of all rows and of each class, or the mean squared error
    confusion: Ints | None = None
    rsq: Floats | None = None


class Estimates(NamedTuple):
    """What the trees say of some rows."""

    index: pd.Index
    predicted: Floats  # a class from 0, or a number; NaN if no tree was asked
    votes: Floats | None = None
    proximity: Floats | None = None


@dataclass(frozen=True, eq=False)
class Parameters:
    """All that printing and new data need."""

    type: ForestType
    reader: Reader
    classes: Vector | None
    ntree: int
    mtry: int
    cutoff: Floats
    trees: Trees | None
    importance: Floats  # a row for each input; the last column is the purity
    importance_sd: Floats | None
    errors: Errors | None  # out of bag
    test_errors: Errors | None
    bias_line: Floats | None
    arguments: dict[str, Any]  # those of the call that say nothing of single rows


@dataclass(frozen=True, eq=False)
class Observed:
    """The training rows' responses."""

    y: Floats | None  # classes from 0, or numbers
    out_of_bag: Estimates
    oob_times: Floats
    excluded: Bools | None  # under na.exclude, for each row chosen, whether it was removed
    chosen_index: pd.Index


@dataclass(frozen=True, eq=False)
class Training:
    """The rest of the training run."""

    inbag: Ints | None
    local_importance: Floats | None
    proximity: Floats | None
    test: Estimates | None
    xtest: pd.DataFrame | None = None
    ytest: Vector | None = None


@dataclass(frozen=True, eq=False)
class ForestCall(Call):
    """A call that may hold a test set and strata, or stand for forests that were combined."""

    is_combined: bool = False

    def to_r(self, data_name: str = "data", start: Position | None = None) -> str:
        """R code that leaves the same forest in `m`."""
        if self.is_combined:
            raise ArgumentError("No one call of R repeats a combined forest. Ask for each part's.")
        return super().to_r(data_name, start)

    def for_saving(self, with_rows: bool) -> Self:
        """Without rows, the test set and the strata are only names."""
        by_row = self.arguments.keys() & (() if with_rows else ("xtest", "ytest", "strata"))
        named = replace(self, arguments=self.arguments | {n: Name(f".{n}") for n in by_row})
        return Call.for_saving(named, with_rows)
