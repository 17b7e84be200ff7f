"""The whole or a partial area under a curve, its smoothing, and its bootstrap.

The correction of a partial area is McClish's (1989), Medical Decision Making 9, 190-195, and the
binormal smoothing Hanley's (1988), Medical Decision Making 8, 197-203.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from rparity._core.arguments import choice, flag, number, refuse_unknown, whole_number
from rparity._core.errors import ArgumentError, FitError, warn
from rparity._core.metrics.roc import Tally, area_between, trapezoids
from rparity._core.random.stream import current_stream, held_stream
from rparity._core.runtime.job import Job
from rparity._core.values.arithmetic import quantiles
from rparity._core.values.arrays import Bools, Floats, Ints


class Extent(NamedTuple):
    """Which area is meant. `scale` is 100 for percentages, and the limits are on that scale."""

    scale: float
    limits: tuple[float, float] | None = None  # the lower first
    focus: str = "specificity"
    corrected: bool = False
    smooth_points: int = 0  # 0 for the curve of the data

    def within(self, limits: Any, focus: str, corrected: bool) -> "Extent":
        """With the arguments `partial_auc`, `partial_auc_focus` and `partial_auc_correct`."""
        focus = choice("partial_auc_focus", focus, ("specificity", "sensitivity"))
        if limits is None or limits is False:
            return Extent(self.scale, smooth_points=self.smooth_points)
        if np.shape(limits) != (2,):
            raise ArgumentError(f"partial_auc must be two limits, not {limits!r}.")
        low, high = sorted(number("partial_auc", limit, 0, self.scale) for limit in limits)
        if low == high:
            raise ArgumentError("The two limits of partial_auc must differ.")
        corrected = flag("partial_auc_correct", corrected)
        return self._replace(limits=(low, high), focus=focus, corrected=corrected)

    def in_shares(self) -> "Extent":
        """The same on a scale of 1, on which R's bootstrap works, as its last bit shows."""
        limits = self.limits and (self.limits[0] / self.scale, self.limits[1] / self.scale)
        return self._replace(scale=1, limits=limits)

    def shape(self, tally: Tally) -> Tally:
        """The curve whose area it is."""
        return _binormal(tally, self.smooth_points) if self.smooth_points else tally

    def area(self, tally: Tally) -> float:
        """The area. A corrected one is below one half where the curve is below the diagonal."""
        if self.smooth_points:
            slope, intercept = _normal_line(tally)
            if self.limits is None or math.isnan(slope):
                return self.scale * NormalDist().cdf(intercept / math.hypot(1, slope))
        tally = self.shape(tally)
        if self.limits is None and self.scale == 1:
            return tally.area()
        x, y = tally.specificities() * self.scale, tally.sensitivities() * self.scale
        if self.limits is None:
            return trapezoids(x, y) / self.scale
        low, high = self.limits
        x, y = (x, y) if self.focus == "specificity" else (y[::-1], x[::-1])
        area = area_between(x, y, low, high) / self.scale
        if not self.corrected:
            return area
        most = high - low
        least = most * (self.scale - (low + high) / 2) / self.scale
        return self.scale * (1 + (area - least) / (most - least)) / 2


def _normal_line(tally: Tally) -> Floats:
    """The slope and intercept of the specificity on the sensitivity, both as normal quantiles."""
    from scipy.special import ndtri

    se, sp = ndtri(tally.sensitivities()), ndtri(tally.specificities())
    se, sp = (each[np.isfinite(se) & np.isfinite(sp)] for each in (se, sp))
    return np.polyfit(se, sp, 1) if len(se) > 1 and np.ptp(se) else np.full(2, np.nan)


def _binormal(tally: Tally, count: int) -> Tally:
    """Points of that line, as counts in fractions without scores."""
    from scipy.special import ndtr, ndtri

    slope, intercept = _normal_line(tally)
    found = np.concatenate([[1], np.linspace(1, 0, count), [0]])
    cleared = np.concatenate([[0, 0], ndtr(intercept + slope * ndtri(found[2:-2])), [1, 1]])
    return Tally(np.full(count + 1, np.nan), cleared * tally.controls, (1 - found) * tally.cases)


class Ranked(NamedTuple):
    """The rows in use, each with its place among the scores of the tally."""

    tally: Tally
    places: Ints
    is_case: Bools

    def resampled(self, rows: Ints) -> Tally:
        """The tally of these rows."""
        count = len(self.tally.scores)
        cells = np.bincount(self.places[rows] + count * self.is_case[rows], minlength=2 * count)
        present = np.flatnonzero(cells[:count] + cells[count:])
        below = np.zeros((2, len(present) + 1))
        np.cumsum(cells.reshape(2, count)[:, present], axis=1, out=below[:, 1:])
        return Tally(self.tally.scores[present], *below)

    def placements(self) -> tuple[Floats, Floats]:
        """DeLong's placements of the controls and of the cases, in the data's order."""
        return (
            self.tally.control_placements()[self.places[~self.is_case]],
            self.tally.case_placements()[self.places[self.is_case]],
        )

    def draws(self, stratified: bool) -> Iterator[Ints]:
        """The rows of one bootstrap replicate after another."""
        strata = [np.flatnonzero(~self.is_case), np.flatnonzero(self.is_case)]
        strata = strata if stratified else [np.arange(len(self.is_case))]
        while True:
            stream = current_stream()
            yield np.concatenate([rows[stream.indices(len(rows), len(rows))] for rows in strata])


class Bootstrap(NamedTuple):
    """The settings of a bootstrap."""

    level: float
    size: int
    stratified: bool

    @classmethod
    def of(cls, function: str, given: Mapping[str, Any]) -> "Bootstrap":
        """From the arguments of a function."""
        refuse_unknown(function, given, ("conf_level", "boot_n", "boot_stratified"))
        return cls(
            number("conf_level", given.get("conf_level", 0.95), 1e-12, 1 - 1e-12),
            whole_number("boot_n", given.get("boot_n", 2000), 1),
            flag("boot_stratified", given.get("boot_stratified", True)),
        )

    @property
    def tails(self) -> list[float]:
        """The probabilities of the lower limit, the median and the upper limit."""
        return [(1 - self.level) / 2, 0.5, 1 - (1 - self.level) / 2]

    @property
    def note(self) -> str:
        """R's words for it."""
        return f"{self.size} {'' if self.stratified else 'non-'}stratified bootstrap replicates"

    def replicates(
        self, curves: Sequence[tuple[Ranked, Callable[[Tally], Any]]], *, paired: bool = False
    ) -> Floats:
        """Each curve's measure by curve, replicate and value; less replicates that lack one."""
        draws = [ranked.draws(self.stratified) for ranked, _ in curves]
        kept = []
        with held_stream(), Job("bootstrap", self.size) as job:
            for _ in range(self.size):
                chosen = [next(draws[0])] * len(draws) if paired else [*map(next, draws)]
                tallies = [c[0].resampled(rows) for c, rows in zip(curves, chosen, strict=True)]
                if all(tally.controls and tally.cases for tally in tallies):
                    values = [np.ravel(c[1](t)) for c, t in zip(curves, tallies, strict=True)]
                    kept += [] if np.isnan(values).all(axis=1).any() else [values]
                job.advance()
        if not kept:
            raise FitError("No bootstrap replicate has a value.")
        if len(kept) < self.size:
            warn("NA value(s) produced during bootstrap were ignored.")
        return np.swapaxes(kept, 0, 1)

    def limits(self, replicates: Floats) -> Floats:
        """A row of three quantiles for each column, whose missing values are left out."""
        present = [values[~np.isnan(values)] for values in replicates.T]
        return np.array([quantiles(v, self.tails) if len(v) else [math.nan] * 3 for v in present])
