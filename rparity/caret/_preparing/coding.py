"""The right side of a formula as a data frame of numbers, without the intercept."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from rparity._core.formula.contrasts import Contrast
from rparity._core.formula.design import Design, plan_design
from rparity._core.formula.frame import ModelFrame
from rparity._core.formula.replay import Replay
from rparity._core.formula.rows import incomplete_rows
from rparity._core.values.vector import Vector


@dataclass(frozen=True, eq=False)
class Coding:
    """How any rows become the columns that the training rows gave."""

    inputs: list[str]
    replay: Replay
    design: Design

    @classmethod
    def of(cls, frame: ModelFrame, contrasts: Mapping[str, Contrast]) -> Self:
        """That of a model frame."""
        return cls(frame.terms.inputs, frame.replay, plan_design(frame, contrasts))

    @property
    def names(self) -> list[str]:
        """Those of the columns."""
        return self.design.names[self.design.intercept :]

    def variables(self, newdata: Any, na_action: str) -> tuple[dict[str, Vector], pd.Index]:
        """The variables of the rows that `na_action` keeps, and the labels of those rows."""
        variables, index, _ = self.replay.on(newdata, self.inputs)
        kept = ~incomplete_rows(na_action, {}, variables, index)
        if kept.all():
            return variables, index
        return {label: values.take(kept) for label, values in variables.items()}, index[kept]

    def matrix(self, variables: Mapping[str, Vector], index: pd.Index) -> pd.DataFrame:
        """The columns."""
        cells = self.design.matrix(variables, len(index))[:, self.design.intercept :]
        return pd.DataFrame(cells, index, self.names, copy=False)
