"""Several curves, laid one after another as in R."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.results import Components, Printout
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import row_name


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CurveSet(Components, Printout):
    """Curves by stratum. Those of a Cox model may also have a column for each new row."""

    _curves: list[list[Any]]  # for each column, a curve for each stratum
    _labels: pd.Index | None = None  # of the strata, if there are several
    _columns: pd.Index | None = None  # the labels of the new rows, if they are columns
    _echo: str
    _note: str = ""  # on missing values
    _has_errors: bool = True
    n: np.ndarray  # the number of rows in each stratum
    conf_int: float
    conf_type: str

    @property
    def _has_limits(self) -> bool:
        return self._has_errors and self.conf_type != "none"

    def _flat(self) -> list[Any]:
        return [curve for column in self._curves for curve in column]

    def _names(self) -> pd.Index | None:
        """A label for each of `_flat`, if there are several."""
        if self._labels is None or self._columns is None:
            return self._columns if self._labels is None else self._labels
        return pd.Index([f"{s}, {row_name(row)}" for row in self._columns for s in self._labels])

    def _joined(self, name: str, column: int = 0) -> Floats:
        return np.concatenate([getattr(curve, name) for curve in self._curves[column]])

    def _estimate(self, name: str) -> Any:
        if self._columns is None:
            return self._joined(name)
        columns = [self._joined(name, column) for column in range(len(self._columns))]
        return pd.DataFrame(np.transpose(columns), columns=self._columns)

    @property
    def strata(self) -> pd.Series | None:
        """The number of times in each curve, by its label; None for one curve."""
        lengths = [len(curve.time) for curve in self._curves[0]]
        return None if self._labels is None else pd.Series(lengths, self._labels)

    @property
    def time(self) -> Floats:
        """The times of all curves, one curve after another."""
        return self._joined("time")

    @property
    def n_risk(self) -> Floats:
        """The weight at risk at each time."""
        return self._joined("n_risk")

    @property
    def n_event(self) -> Floats:
        """The weight of the events."""
        return self._joined("n_event")

    @property
    def n_censor(self) -> Floats:
        """The weight of the rows censored."""
        return self._joined("n_censor")

    @property
    def surv(self) -> Any:
        """The probability of surviving: an array, or a frame with a column for each new row."""
        return self._estimate("surv")

    @property
    def cumhaz(self) -> Any:
        """The cumulative hazard."""
        return self._estimate("cumhaz")

    @property
    def std_err(self) -> Any:
        """The standard error: of `surv` in a summary, and otherwise of its log if `logse`."""
        return self._estimate("std_err") if self._has_errors else None

    @property
    def std_chaz(self) -> Any:
        """The standard error of `cumhaz`."""
        return self._estimate("std_chaz") if self._has_errors else None

    @property
    def lower(self) -> Any:
        """The lower confidence limit of `surv`."""
        return self._estimate("lower") if self._has_limits else None

    @property
    def upper(self) -> Any:
        """The upper confidence limit of `surv`."""
        return self._estimate("upper") if self._has_limits else None
