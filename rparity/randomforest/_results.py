"""The results that are lists in R. A component that does not apply is None."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from rparity._core.results import Components


@dataclass(frozen=True, eq=False)
class TestSetResults(Components):
    """A forest's component `test`: how it does on `xtest`, after each tree."""

    __test__ = False  # pytest would collect it by its name

    predicted: pd.Series | None
    votes: pd.DataFrame | None
    err_rate: pd.DataFrame | None
    confusion: pd.DataFrame | None
    mse: pd.Series | None
    rsq: pd.Series | None
    proximity: pd.DataFrame | None


@dataclass(frozen=True, eq=False)
class ForestPrediction(Components):
    """What `predict` returns with `predict_all`, `proximity` or `nodes`."""

    predicted: pd.Series | pd.DataFrame
    individual: pd.DataFrame | None = None
    proximity: pd.DataFrame | None = None
    nodes: pd.DataFrame | None = None

    @property
    def aggregate(self) -> pd.Series | pd.DataFrame:
        """R's name for `predicted` beside `individual`."""
        return self.predicted


@dataclass(frozen=True, eq=False)
class PartialDependence(Components):
    """The result of `partialPlot`: the mean prediction `y` at each value `x`, and any picture."""

    x: pd.Series
    y: pd.Series
    ax: Any = None


@dataclass(frozen=True, eq=False)
class SelectionErrors(Components):
    """The result of `rfcv`. The errors and predictions are labelled by the number of inputs."""

    n_var: list[int]
    error_cv: pd.Series
    predicted: pd.DataFrame
