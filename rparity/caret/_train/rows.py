"""The rows that `train` works on, and their resamples."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, DataError, listing
from rparity._core.random.strata import numbered, other_rows
from rparity._core.values.arithmetic import round_to
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import number_label
from rparity._core.values.vector import Vector
from rparity.caret import _strata
from rparity.caret._train.controls import TrainControl

OUTCOME = ".outcome"


@dataclass(frozen=True, eq=False)
class Rows:
    """Predictors, a response that is a factor or numbers, and perhaps weights."""

    x: pd.DataFrame
    y: Vector
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints) -> Self:
        """Some of the rows. Labels that repeat are made afresh."""
        weights = None if self.weights is None else self.weights[rows]
        x = self.x.take(rows)
        x.index = x.index if x.index.is_unique else pd.RangeIndex(len(x))
        return type(self)(x, self.y.take(rows), weights)

    @property
    def response(self) -> Any:
        """The response, for pandas."""
        return self.y.categorical() if self.y.is_factor else self.y.values

    def with_outcome(self) -> pd.DataFrame:
        """The data of an engine that takes a formula."""
        return pd.concat([self.x, pd.Series(self.response, self.x.index, name=OUTCOME)], axis=1)


class Split(NamedTuple):
    """One resample, by position. A side that is None is all that the other does not list."""

    name: str
    listed_in: Ints | None
    listed_out: Ints | None = None

    def training(self, count: int) -> Ints:
        """The rows to fit."""
        return self._side(self.listed_in, self.listed_out, count)

    def held_out(self, count: int) -> Ints:
        """The rows to score."""
        return self._side(self.listed_out, self.listed_in, count)

    @staticmethod
    def _side(own: Ints | None, other: Ints | None, count: int) -> Ints:
        if own is not None:
            return own
        return np.arange(count) if other is None else other_rows(other, count)


def splits_for(rows: Rows, control: TrainControl) -> list[Split]:
    """The resamples that the control lists, or else those that its method draws."""
    splits = _drawn(rows.y, control) if control.index is None else _listed(rows, control.index)
    if control.indexOut is None:
        return splits
    parts = control.indexOut
    parts = list(parts.values() if isinstance(parts, Mapping) else parts)
    if len(parts) != len(splits):
        raise ArgumentError(f"indexOut lists {len(parts)} resamples, but there are {len(splits)}.")
    return [
        Split(split.name, split.training(len(rows)), positions("indexOut", part, rows.x.index))
        for split, part in zip(splits, parts, strict=True)
    ]


def _listed(rows: Rows, index: Any) -> list[Split]:
    if not isinstance(index, Mapping):
        index = dict(zip(numbered("Resample", len(index)), index, strict=True))
    return [
        Split(str(name), positions("index", part, rows.x.index)) for name, part in index.items()
    ]


def positions(name: str, labels: Any, index: pd.Index) -> Ints:
    """Those of the rows with these labels."""
    if not index.is_unique:
        raise DataError(f"{name} holds labels, but the data's repeat; use reset_index(drop=True).")
    labels = pd.Index(labels)
    if labels.dtype == bool or not len(labels):
        raise ArgumentError(f"{name} must list the labels of some rows, as in d.index[mask].")
    found = index.get_indexer(labels)
    if (found < 0).any():
        raise DataError(
            f"{name} has {listing(labels[found < 0].unique())}, which is no label of the rows in "
            "use. It takes labels, as createFolds() gives, and not R's row numbers, which count "
            "from 1. Make folds after na.omit or subset has removed rows."
        )
    return found


def _drawn(y: Vector, control: TrainControl) -> list[Split]:
    count, number = len(y), control.number or 0
    match control.scheme:
        case "boot":
            parts = _strata.bootstraps(count, number)
        case "cv":
            parts = _strata.folds(y, number, training=True)
        case "repeatedcv":
            parts = _strata.repeated_folds(y, number, control.repeats or 1)
        case "lgocv":
            parts = _strata.partitions(y, number, control.p)
        case "loocv":
            names = numbered("Fold", count)
            return [Split(name, None, np.array([row])) for row, name in enumerate(names)]
        case "timeslice":
            window = control.initialWindow or 1, control.horizon, control.fixedWindow, control.skip
            parts, following = _strata.time_slices(count, *window)
            return list(map(Split, parts, parts.values(), following.values()))
        case _:
            return [Split("Resample1", None)]
    return list(map(Split, parts, parts.values()))


def scheme_title(control: TrainControl, resamples: int) -> str:
    """R's words for the resampling."""
    percentage = number_label(float(round_to(100 * control.p, 1)))
    return {
        "boot": f"Bootstrapped ({resamples} reps)",
        "cv": f"Cross-Validated ({control.number} fold)",
        "repeatedcv": f"Cross-Validated ({control.number} fold, repeated {control.repeats} times)",
        "lgocv": f"Repeated Train/Test Splits Estimated ({resamples} reps, {percentage}%)",
        "loocv": "Leave-One-Out Cross-Validation",
        "timeslice": f"Rolling Forecasting Origin Resampling ({control.horizon} held-out with "
        f"{'a' if control.fixedWindow else 'no'} fixed window)",
        "oob": "Out of Bag Resampling",
        "none": "None",
    }[control.scheme]
