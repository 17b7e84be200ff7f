"""What a trained model keeps."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rparity._core.formula.quote import call_of
from rparity._core.formula.syntax import Argument, Expression, FunctionCall, Name
from rparity._core.model import saving
from rparity._core.model.call import Call
from rparity._core.model.engines import ENGINES
from rparity._core.model.model import Model
from rparity._core.values.vector import Vector
from rparity.caret._preparing.coding import Coding
from rparity.caret._preparing.estimates import Estimates
from rparity.caret._train.controls import ROW_LISTS
from rparity.caret._train.grids import METHODS
from rparity.caret._train.rows import Split


@dataclass(frozen=True, eq=False)
class TrainCall(Call):
    """R's `train` names its formula `form`, or takes x and y."""

    has_formula: bool = True

    @property
    def packages(self) -> list[str]:
        """With the engine's, whose control function the call may name."""
        method = self.arguments.get("method")
        known = METHODS.get(getattr(method, "value", method))  # type: ignore[arg-type]
        return [*super().packages, *([str(ENGINES[known.engine].r_package)] if known else [])]

    def expression(self, data_name: str = "data") -> FunctionCall:
        """The call in R's words."""
        call = super().expression(data_name)
        formula, data, *others = call.arguments
        if self.has_formula:
            return replace(call, arguments=(Argument("form", formula.value), data, *others))
        response = getattr(self.request.formula.response, "name", "")
        inputs = call_of("setdiff", call_of("names", data.value), response)
        x = Argument("x", call_of("subset", data.value, select=inputs))
        y = Argument("y", call_of("getElement", data.value, response))
        return replace(call, arguments=(x, y, *others))

    def for_saving(self, with_rows: bool) -> Self:
        """Without rows, less the lists of them."""
        saved = super().for_saving(with_rows)
        control = saved.arguments.get("trControl")
        if with_rows or not isinstance(control, FunctionCall):
            return saved
        settings = [
            Argument(name, Name(f".{name}") if name in ROW_LISTS else value)
            for name, value in control.arguments
        ]
        shorter: Expression = replace(control, arguments=tuple(settings))
        return replace(saved, arguments=saved.arguments | {"trControl": shorter})


@dataclass(frozen=True, eq=False)
class Nested:
    """A model within another: the model itself, or its saved form."""

    content: Any

    def for_saving(self, with_rows: bool) -> Self:
        """The saved form."""
        return type(self)(
            saving.saved_form(self.model, "everything" if with_rows else "parameters")
        )

    @property
    def model(self) -> Model:
        """The model, which is restored on first use."""
        if not isinstance(self.content, Model):
            object.__setattr__(self, "content", saving.restored(self.content))
        return self.content


@dataclass(frozen=True, eq=False)
class Recipe:
    """The arguments of `train` as plain values, for `update`."""

    settings: dict[str, Any]  # of trainControl
    arguments: dict[str, Any]  # the others; those in `of_final_model` are objects and so left out
    of_final_model: list[str] = field(default_factory=list)
    listed_rows: list[str] = field(default_factory=list)  # which of index and its like were given


@dataclass(frozen=True, eq=False)
class Overview:
    """What the print says of the data and the resampling."""

    scheme: str  # trainControl's method
    title: str
    resamples: int
    first_sizes: list[int]
    sampling: str | None
    selection: str  # or "manual", after `update`
    samples: int | None
    predictors: int


@dataclass(frozen=True, eq=False)
class Parameters:
    """The final model, the way to it from new data, and the scores by which it won."""

    method: str
    response: Vector
    coding: Coding | None  # None after x and y
    preprocessing: Estimates | None
    final: Nested
    metric: str
    maximize: bool
    measures: list[str]
    results: pd.DataFrame
    best: pd.DataFrame
    resample: pd.DataFrame | None
    confusion: np.ndarray | None  # the winner's held-out counts, summed over the resamples
    overview: Overview
    recipe: Recipe | None  # None if R made the model


@dataclass(frozen=True, eq=False)
class Observed:
    """The resamples, and what was predicted for their rows."""

    labels: pd.Index
    splits: list[Split]
    final_rows: np.ndarray | None
    seeds: list[list[int]] | None
    predictions: pd.DataFrame | None  # with classes as codes, and rows by position
