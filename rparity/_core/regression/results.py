"""Small results that all regressions share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn, Self, TypeVar, cast

import pandas as pd

from rparity._core.arguments import strict
from rparity._core.errors import ArgumentError
from rparity._core.results import Components
from rparity._core.values.format import format_number

Method = TypeVar("Method", bound=Callable[..., Any])


@dataclass(frozen=True, eq=False)
class Prediction(Components):
    """What `predict(se_fit=True)` returns. `df` is infinite for a glm."""

    fit: pd.Series | pd.DataFrame
    se_fit: pd.Series | pd.DataFrame
    df: float
    residual_scale: float
    lwr: pd.DataFrame | None = None  # the limits of an lm's terms, if an interval was asked for
    upr: pd.DataFrame | None = None


class LogLik(float):
    """A log-likelihood, with its degrees of freedom `df` and its number of rows `nobs`."""

    df: float
    nobs: float

    def __new__(cls, value: float, df: float = 0, nobs: float = 0) -> Self:
        made = super().__new__(cls, value)
        made.df, made.nobs = df, nobs
        return made

    def AIC(self) -> float:
        """Akaike's criterion."""
        return -2 * self + 2 * self.df

    def BIC(self) -> float:
        """Schwarz's criterion."""
        return -2 * self + (math.log(self.nobs) if self.nobs else -math.inf) * self.df

    def __repr__(self) -> str:
        return f"'log Lik.' {format_number(self)} (df={format_number(self.df)})"


def number_method(method: Method) -> Method:
    """For a method that is also a number in R, as `m$deviance` is: arithmetic on it says so."""
    return cast(Method, _NumberMethod(strict(method)))


class _NumberMethod:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def __get__(self, model: object, kind: type) -> Callable[..., Any]:
        return self._function if model is None else _UncalledMethod(self._function, model)


class _UncalledMethod(partial):
    def _refuse(self, *_: object, **__: object) -> NoReturn:
        name = self.func.__name__
        in_r = name.replace("_", ".")
        raise ArgumentError(f"{name} is a method: write m.{name}() for R's m${in_r}.")

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _refuse
    __truediv__ = __rtruediv__ = __pow__ = __rpow__ = __neg__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __float__ = __round__ = __array__ = _refuse
