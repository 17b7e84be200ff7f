"""The whole or a partial area under a curve, and its bootstrap.

The correction of a partial area is McClish's (1989), Medical Decision Making 9, 190-195.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rparity._core.arguments import choice, flag, number
from rparity._core.errors import ArgumentError, FitError, warn
from rparity._core.metrics.roc import Tally, area_between, trapezoids
from rparity._core.random.stream import current_stream, held_stream
from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Bools, Floats, Ints


class Extent(NamedTuple):
    """Which area is meant. `scale` is 100 for percentages, and the limits are on that scale."""

    scale: float
    limits: tuple[float, float] | None = None  # the lower first
    focus: str = "specificity"
    corrected: bool = False

    @classmethod
    def of(cls, scale: float, limits: Any, focus: str, corrected: bool) -> "Extent":
        """From the arguments `partial_auc`, `partial_auc_focus` and `partial_auc_correct`."""
        focus = choice("partial_auc_focus", focus, ("specificity", "sensitivity"))
        if limits is None or limits is False:
            return cls(scale)
        if np.shape(limits) != (2,):
            raise ArgumentError(f"partial_auc must be two limits, not {limits!r}.")
        low, high = sorted(number("partial_auc", limit, 0, scale) for limit in limits)
        if low == high:
            raise ArgumentError("The two limits of partial_auc must differ.")
        return cls(scale, (low, high), focus, flag("partial_auc_correct", corrected))

    def area(self, tally: Tally) -> float:
        """The area. A corrected one is below one half where the curve is below the diagonal."""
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


class Ranked(NamedTuple):
    """The rows in use, each with its place among the scores of the tally."""

    tally: Tally
    places: Ints
    is_case: Bools

    def resampled(self, rows: Ints) -> Tally:
        """The tally of these rows, in which some scores occur no more."""
        count = len(self.tally.scores) + 1
        cells = np.bincount(self.places[rows] + 1 + count * self.is_case[rows], minlength=2 * count)
        return Tally(self.tally.scores, *cells.reshape(2, count).cumsum(axis=1, dtype=float))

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


def bootstrap_areas(
    curves: Sequence[tuple[Ranked, Extent]], count: int, *, stratified: bool, paired: bool = False
) -> Floats:
    """A row for each replicate that has all its areas, and a column for each curve."""
    draws = [ranked.draws(stratified) for ranked, _ in curves]
    areas = np.full((count, len(curves)), math.nan)
    with held_stream(), Job("bootstrap", count) as job:
        for replicate in areas:
            for place, (ranked, extent) in enumerate(curves):
                if not (paired and place):
                    rows = next(draws[place])
                tally = ranked.resampled(rows)
                if tally.controls and tally.cases:
                    replicate[place] = extent.area(tally)
            job.advance()
    complete = areas[~np.isnan(areas).any(axis=1)]
    if not len(complete):
        raise FitError("No bootstrap replicate has an area.")
    if len(complete) < count:
        warn("NA value(s) produced during bootstrap were ignored.")
    return complete
