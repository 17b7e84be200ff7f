"""The parts of a fitted model, which are also its saved form."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from rparity._core.values.arrays import Floats, Ints
from rparity.c50._controls import C50Control
from rparity.c50._data import Reader
from rparity.c50._kernels.tree import Singles


class Report(NamedTuple):
    """What the engine found on its training rows."""

    output: str
    sizes: Floats  # of each trial that was kept
    boost_results: pd.DataFrame | None
    replaced_rows: int = 0  # at most so many are not their own in the errors; see `evaluations`


@dataclass(frozen=True, eq=False)
class Parameters:
    """As in R, the classifiers are kept as C5.0's own text. A fresh fit writes it on demand."""

    reader: Reader
    control: C50Control
    trials: int  # as requested
    makes_rules: bool
    cost_matrix: pd.DataFrame | None
    rows: int
    is_weighted: bool
    model_file: str | None = None
    report: Report | None = None


class Training(NamedTuple):
    """The rows of the fit."""

    values: Singles
    index: pd.Index
    rows: Ints  # their positions in the data
