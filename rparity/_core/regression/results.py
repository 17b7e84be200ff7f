"""Small results that all regressions share."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from rparity._core.results import Components
from rparity._core.values.format import format_number


@dataclass(frozen=True, eq=False)
class Prediction(Components):
    """What `predict(se_fit=True)` returns. `df` is infinite for a glm."""

    fit: pd.Series | pd.DataFrame
    se_fit: pd.Series | pd.DataFrame
    df: float
    residual_scale: float


class LogLik(float):
    """A log-likelihood, with its degrees of freedom `df` and its number of rows `nobs`."""

    df: float
    nobs: float

    def __new__(cls, value: float, df: float = 0, nobs: float = 0) -> Self:
        made = super().__new__(cls, value)
        made.df, made.nobs = df, nobs
        return made

    def __repr__(self) -> str:
        return f"'log Lik.' {format_number(self)} (df={format_number(self.df)})"
