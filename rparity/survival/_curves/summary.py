"""Curves at their event times, or at chosen ones."""

import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.survival.curve import Curve
from rparity._core.values.arithmetic import long_cumsum
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import format_numbers, number_label
from rparity._core.values.frames import row_name
from rparity._core.values.layout import matrix_lines, named_vector_lines
from rparity.survival._curves.curve_set import CurveSet

DIGITS = 3


class Points(NamedTuple):
    """A curve at some times. `std_err` is that of `surv` itself."""

    time: Floats
    n_risk: Floats
    n_event: Floats
    n_censor: Floats
    surv: Floats
    cumhaz: Floats
    std_err: Floats
    std_chaz: Floats
    lower: Floats
    upper: Floats


def at_own_times(curve: Curve, censored: bool) -> Points:
    """The times with an event, or all."""
    places = np.flatnonzero((curve.n_event > 0) | censored)
    n_censor = curve.n_censor if censored else _totals(curve.n_censor, places + 1)
    counts = curve.n_risk[places], curve.n_event[places], n_censor
    return Points(curve.time[places], *counts, *_estimates(curve, places + 1))


def at_times(curve: Curve, times: Floats, extend: bool, sums: bool) -> Points:
    """With `sums`, events and censorings are the totals since the time before."""
    times = times if extend else times[times <= curve.time.max(initial=-np.inf)]
    passed = curve.time.searchsorted(times, "right")
    n_risk = np.append(curve.n_risk, 0)[curve.time.searchsorted(times)]
    n_event, n_censor = (
        _totals(counts, passed) if sums else np.append(0, counts)[passed]
        for counts in (curve.n_event, curve.n_censor)
    )
    return Points(times, n_risk, n_event, n_censor, *_estimates(curve, passed))


def _totals(counts: Floats, passed: Ints) -> Floats:
    return np.diff(np.append(0, long_cumsum(counts))[passed], prepend=0)


def _estimates(curve: Curve, passed: Ints) -> list[Floats]:
    columns = curve.surv, curve.cumhaz, curve.surv_error, curve.std_chaz, curve.lower, curve.upper
    at_first = 1, 0, 0, 0, 1, 1
    return [np.append(first, own)[passed] for first, own in zip(at_first, columns, strict=True)]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SurvfitSummary(CurveSet):
    """The result of `summary` for curves. `table` has each curve's counts, mean and median."""

    table: Any
    rmean_endtime: Floats | None

    @property
    def strata(self) -> pd.Series | None:
        """The curve to which each time belongs; None for one curve."""
        if (lengths := super().strata) is None:
            return None
        labels = lengths.index.repeat(lengths.to_numpy())
        return pd.Series(pd.Categorical(labels, lengths.index.unique()))

    def _frame(self) -> pd.DataFrame:
        """R's `data.frame = TRUE`. `data` is the new row's label."""
        names = [name for name in Points._fields if getattr(self, name) is not None]
        parts = []
        for column in range(len(self._curves)):
            part = pd.DataFrame({n.replace("_", "."): self._joined(n, column) for n in names})
            if self._labels is not None:
                part["strata"] = self.strata
            if self._columns is not None:
                part["data"] = [self._columns[column]] * len(part)
            parts.append(part)
        return pd.concat(parts, ignore_index=True)

    def _text(self) -> str:
        lines = [f"Call: {self._echo}", "", *([f"{self._note} "] if self._note else [])]
        if self._labels is None:
            return "\n".join([*lines, *self._stratum_lines(0)])
        for stratum, label in enumerate(self._labels):
            lines += [f"{'':16}{row_name(label)} ", *self._stratum_lines(stratum), ""]
        return "\n".join(lines)

    def _stratum_lines(self, stratum: int) -> list[str]:
        columns = self._printed_columns([column[stratum] for column in self._curves])
        names, rows = list(columns), len(columns["time"])
        if not rows:
            return [" ".join(["    ", *names])]
        is_single = rows == 1 and self._labels is not None
        if is_single:
            together = format_numbers(
                [values[0] for values in columns.values()], DIGITS, missing="NaN"
            )
            table = [[cell] for cell in together]
        else:
            table = [format_numbers(values, DIGITS, missing="NaN") for values in columns.values()]
        if names[-1].endswith("CI") and self.conf_type != "plain":  # R's limits of 0 are NA
            for cells, row in itertools.product(
                table[-2:], np.flatnonzero(columns["survival"] == 0)
            ):
                cells[row] = cells[row].replace("NaN", "NA")
        if is_single:
            return named_vector_lines(names, [cell for (cell,) in table])
        return matrix_lines([""] * rows, names, table)

    def _printed_columns(self, curves: list[Points]) -> dict[str, Floats]:
        first = curves[0]
        columns = {"time": first.time, "n.risk": first.n_risk, "n.event": first.n_event}
        if len(curves) > 1:
            return columns | {f"survival{k}": one.surv for k, one in enumerate(curves, start=1)}
        columns["survival"] = first.surv
        if self._has_errors and len(self.time):
            columns["std.err"] = first.std_err
        if self._has_limits and len(self.time):
            level = number_label(100 * self.conf_int)
            columns |= {f"lower {level}% CI": first.lower, f"upper {level}% CI": first.upper}
        return columns
