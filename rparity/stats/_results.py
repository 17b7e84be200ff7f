"""Results that are lists in R: their components are attributes, and also items."""

from dataclasses import dataclass, fields
from typing import Any, Self

import pandas as pd

from rparity._errors import ArgumentError, suggestion
from rparity.base._format import format_number


@dataclass(frozen=True, eq=False, repr=False)
class Components:
    """`result.se_fit` is also `result["se.fit"]`."""

    def __getitem__(self, name: str) -> Any:
        names = [field.name for field in fields(self) if not field.name.startswith("_")]
        if (spelling := str(name).replace(".", "_")) not in names:
            raise ArgumentError(f"The result has no component {name!r}.{suggestion(name, names)}")
        return getattr(self, spelling)

    __iter__ = None  # `__getitem__` does not make it a sequence


@dataclass(frozen=True, eq=False)
class Prediction(Components):
    """What `predict(se_fit=True)` returns. `df` is infinite for a glm."""

    fit: pd.Series | pd.DataFrame
    se_fit: pd.Series | pd.DataFrame
    df: float
    residual_scale: float


class LogLik(float):
    """A log-likelihood, with its degrees of freedom `df` and its number of rows `nobs`."""

    df: int
    nobs: int

    def __new__(cls, value: float, df: int = 0, nobs: int = 0) -> Self:
        made = super().__new__(cls, value)
        made.df, made.nobs = df, nobs
        return made

    def __repr__(self) -> str:
        return f"'log Lik.' {format_number(self)} (df={self.df})"
