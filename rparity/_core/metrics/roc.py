"""ROC curves from one sort of the scores, with the area and its variance.

The variance is that of DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837-845.
"""

import math
from typing import NamedTuple

import numpy as np

from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats


class Tally(NamedTuple):
    """The distinct scores, ascending, and how many controls and cases lie below each.

    The counts have one more entry, their totals. High scores speak for a case; a curve in the
    other direction is that of the negated scores.
    """

    scores: Floats
    controls_below: Floats
    cases_below: Floats

    @classmethod
    def of(cls, controls: Floats, cases: Floats) -> "Tally":
        """The tally of scores that are not missing."""
        both = np.concatenate([controls, cases])
        both[: len(controls)].sort()
        both[len(controls) :].sort()
        # A stable sort merges two sorted runs in linear time.
        order = np.argsort(both, kind="stable")
        ordered = both[order]
        cases_below = np.zeros(len(both) + 1)
        np.cumsum(order >= len(controls), out=cases_below[1:])
        is_new = np.ones(len(both) + 1, dtype=bool)
        np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:-1])
        starts = np.flatnonzero(is_new)
        if len(starts) <= len(both):
            ordered, cases_below = ordered[starts[:-1]], cases_below[starts]
        return cls(ordered, starts - cases_below, cases_below)

    def negated(self) -> "Tally":
        """The tally of the scores with the other sign."""
        counts = (below[-1] - below[::-1] for below in (self.controls_below, self.cases_below))
        return Tally(-self.scores[::-1], *counts)

    def medians(self) -> tuple[float, float]:
        """The median score of the controls, and that of the cases."""

        def median(below: Floats) -> float:
            middle = [(below[-1] + 1) // 2, below[-1] // 2 + 1]
            return self.scores[np.searchsorted(below, middle) - 1].mean()

        return median(self.controls_below), median(self.cases_below)

    @property
    def controls(self) -> float:
        """The number of controls."""
        return self.controls_below[-1]

    @property
    def cases(self) -> float:
        """The number of cases."""
        return self.cases_below[-1]

    def specificities(self) -> Floats:
        """At a threshold below each score, and at one above all."""
        return self.controls_below / self.controls

    def sensitivities(self) -> Floats:
        """At the same thresholds."""
        return (self.cases - self.cases_below) / self.cases

    def area(self) -> float:
        """The share of pairs in which the case has the higher score, a tie counting half."""
        return trapezoids(self.specificities(), self.sensitivities())

    def exact_area(self) -> float:
        """The same from whole counts, so that equal areas have no difference by rounding."""
        pairs = np.einsum("i,i", _midway(self.controls_below), np.diff(self.cases_below))
        return float(pairs / (self.controls * self.cases))

    def control_placements(self) -> Floats:
        """For each score, the share of cases that beat a control with it."""
        return 1 - _midway(self.cases_below) / self.cases

    def case_placements(self) -> Floats:
        """For each score, the share of controls that a case with it beats."""
        return _midway(self.controls_below) / self.controls

    def variance(self) -> float:
        """The variance of the area, which needs two controls and two cases."""
        if min(self.controls, self.cases) < 2:
            return math.nan
        of_controls = _variance_of_mean(self.control_placements(), self.controls_below)
        return of_controls + _variance_of_mean(self.case_placements(), self.cases_below)


def _midway(values: Floats) -> Floats:
    sums = values[1:] + values[:-1]
    sums /= 2
    return sums


def _variance_of_mean(values: Floats, counts_below: Floats) -> float:
    counts, total = np.diff(counts_below), counts_below[-1]
    values -= np.einsum("i,i", values, counts) / total
    return float(np.einsum("i,i,i", values, values, counts) / (total - 1) / total)


def trapezoids(x: Floats, y: Floats) -> float:
    """The area under straight lines through the points, summed as R sums."""
    areas = _midway(y)
    areas *= np.diff(x)
    return long_sum(areas[areas != 0])


def area_between(x: Floats, y: Floats, low: float, high: float) -> float:
    """The part of that area over which x, which ascends, lies between the limits."""
    first, last = int(np.searchsorted(x, low)), int(np.searchsorted(x, high, "right")) - 1

    def height(place: float, near: int, far: int) -> float:
        return y[near] + (place - x[near]) / (x[far] - x[near]) * (y[far] - y[near])

    if first > last:
        return float((height(low, last, first) + height(high, last, first)) / 2 * (high - low))
    # The whole trapezoids, then the upper end, then the lower: this order gives R's last bit.
    area = trapezoids(x[first : last + 1], y[first : last + 1])
    if x[last] < high:
        area += (y[last] + height(high, last, last + 1)) / 2 * (high - x[last])
    if x[first] > low:
        area += (y[first] + height(low, first, first - 1)) / 2 * (x[first] - low)
    return float(area)
