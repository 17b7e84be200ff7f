"""The table of complexities: one row for each tree of the nested sequence."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.layout import Records

_NAMES = ("CP", "nsplit", "rel error", "xerror", "xstd")


class CpTable(NamedTuple):
    """R's `cptable`."""

    columns: Floats  # one line for each of its columns
    numbers: Ints  # of its rows

    @classmethod
    def of(cls, nodes: Records, complexities: Floats, errors: Floats) -> Self:
        """`errors` has the two lines of a cross-validation, or none."""
        size = len(complexities)
        # A node is split from the first row whose complexity is below its own.
        split_from = np.searchsorted(-complexities, -nodes["complexity"], side="right")
        split_from[nodes["right"] == 0] = size
        present_from = np.concatenate([[0], split_from[nodes["parent"][1:]]])
        risks = np.zeros(size)
        spans = zip(present_from.tolist(), split_from.tolist(), nodes["risk"].tolist(), strict=True)
        for first, end, risk in spans:
            if first < end:
                risks[first:end] += risk
        columns = relative(np.array([complexities, risks, risks, *errors]), nodes)
        columns[1] = np.cumsum(np.bincount(split_from, minlength=size)[:size])
        return cls(columns, np.arange(1, size + 1))

    @property
    def names(self) -> tuple[str, ...]:
        """Those of its columns."""
        return _NAMES[: len(self.columns)]

    def pruned(self, cp: float) -> "CpTable":
        """The rows down to `cp`, which takes the place of the last complexity."""
        raised = np.maximum(self.columns[0], cp)
        kept = np.sort(np.unique(raised, return_index=True)[1])
        columns = self.columns[:, kept]
        columns[0, -1] = cp
        return CpTable(columns, self.numbers[kept])

    def to_frame(self) -> pd.DataFrame:
        """For users."""
        table = pd.DataFrame(self.columns.T, self.numbers, list(self.names), copy=True)
        return table.astype({"nsplit": int})


def distinct_complexities(nodes: Records, alpha: float) -> Floats:
    """The root's complexity and then the smaller ones, on the scale of the risk."""
    root = nodes["complexity"][:1]
    others = np.unique(np.maximum(nodes["complexity"], alpha))[::-1]
    return np.concatenate([root, others[others < root]])


def relative(risks: Floats, nodes: Records) -> Floats:
    """As shares of the root's risk. R multiplies by its reciprocal, which shows in the bits."""
    with np.errstate(all="ignore"):
        return risks * (1 / nodes["risk"][0])


def typical_complexities(table_cp: Floats) -> Floats:
    """A value within the range of each row of the table of complexities."""
    with np.errstate(invalid="ignore"):
        return np.concatenate([(1 + table_cp[:1]) / 2, np.sqrt(table_cp[1:] * table_cp[:-1])])
