"""The parts of a fitted tree, which are also its saved form."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from rparity.rweka._controls import WekaControl
from rparity.rweka._data import Reader
from rparity.rweka._kernels.tree import Cases, Tree


@dataclass(frozen=True, eq=False)
class Parameters:
    """All that printing and new data need."""

    reader: Reader
    control: WekaControl  # Id3 has the defaults, and reads none
    tree: Tree
    evaluation: str | None = None  # the text of `summary()`, which is written when it is saved


class Training(NamedTuple):
    """The rows of the fit."""

    cases: Cases
    index: pd.Index
