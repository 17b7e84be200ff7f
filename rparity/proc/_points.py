"""Points of a curve, and the measures at them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rparity._core.arguments import choice, number
from rparity._core.errors import ArgumentError
from rparity._core.metrics.confusion import TwoByTwo, ratio
from rparity._core.metrics.roc import Tally
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector


class Points(NamedTuple):
    """Thresholds with their rates, which are on a `scale` of 1 or 100."""

    threshold: Floats
    sp: Floats
    se: Floats
    scale: float
    tally: Tally
    sign: int  # -1 if low scores mark cases, in which case the tally has them negated
    weight: float  # of specificity against sensitivity

    def at(self, places: Any) -> "Points":
        """Some of the points."""
        return self._replace(
            threshold=self.threshold[places], sp=self.sp[places], se=self.se[places]
        )

    @property
    def counts(self) -> TwoByTwo:
        """The counts behind the rates."""
        tp = self.se * self.tally.cases / self.scale
        tn = self.sp * self.tally.controls / self.scale
        return TwoByTwo(tp, self.tally.controls - tn, self.tally.cases - tp, tn)

    def squared_distance(self) -> Floats:
        """From the corner of a perfect test."""
        return (self.scale - self.se) ** 2 + self.weight * (self.scale - self.sp) ** 2


def points_of(tally: Tally, sign: int, scale: float, weight: float = 1) -> Points:
    """All points. The thresholds are the infinities and the midpoints of neighbouring scores."""
    low, high = tally.scores[:-1], tally.scores[1:]
    middle = low / 2 + high / 2
    thresholds = sign * np.concatenate([[-np.inf], np.where(middle > low, middle, high), [np.inf]])
    rates = tally.specificities() * scale, tally.sensitivities() * scale
    return Points(thresholds, *rates, scale, tally, sign, weight)


MEASURES: dict[str, Callable[[Points], Floats]] = {
    "threshold": lambda p: p.threshold,
    "specificity": lambda p: p.sp,
    "sensitivity": lambda p: p.se,
    "accuracy": lambda p: p.counts.accuracy * p.scale,
    "tn": lambda p: p.counts.tn,
    "tp": lambda p: p.counts.tp,
    "fn": lambda p: p.counts.fn,
    "fp": lambda p: p.counts.fp,
    "npv": lambda p: p.counts.negative_precision * p.scale,
    "ppv": lambda p: p.counts.precision * p.scale,
    "fdr": lambda p: (1 - p.counts.precision) * p.scale,
    "fpr": lambda p: p.scale - p.sp,
    "tpr": lambda p: p.se,
    "tnr": lambda p: p.sp,
    "fnr": lambda p: p.scale - p.se,
    "1-specificity": lambda p: p.scale - p.sp,
    "1-sensitivity": lambda p: p.scale - p.se,
    "1-accuracy": lambda p: (1 - p.counts.accuracy) * p.scale,
    "1-npv": lambda p: (1 - p.counts.negative_precision) * p.scale,
    "1-ppv": lambda p: (1 - p.counts.precision) * p.scale,
    "precision": lambda p: p.counts.precision * p.scale,
    "recall": lambda p: p.se,
    "lr_pos": lambda p: ratio(p.se, p.scale - p.sp),
    "lr_neg": lambda p: ratio(p.scale - p.se, p.sp),
    "youden": lambda p: p.se + p.weight * p.sp,
    "closest.topleft": lambda p: p.squared_distance() / p.scale,
}
_SHORT_NAMES = {"t": "threshold", "npe": "1-npv", "ppe": "1-ppv"}
_OF_CONTROLS = ("specificity", "tn", "fp", "fpr", "tnr", "1-specificity")
_OF_CASES = ("sensitivity", "tp", "fn", "tpr", "fnr", "1-sensitivity", "recall")


def measure_names(wanted: Any, has_thresholds: bool) -> list[str]:
    """The columns that `ret` asks for."""
    known = list(MEASURES)[not has_thresholds :]
    if wanted is None:
        return known[: 2 + has_thresholds]
    names = as_vector(wanted, "ret").texts()
    if names == ["all"]:
        return known
    return [choice("ret", _SHORT_NAMES.get(str(name), name), known) for name in names]


def input_named(name: str) -> str:
    """The measure that `input` stands for."""
    return choice(
        "input", _SHORT_NAMES.get(str(name), name), ("threshold", *_OF_CONTROLS, *_OF_CASES)
    )


def best_method(name: str) -> str:
    """The rule that `best_method` stands for."""
    return choice("best_method", name, ("youden", "closest.topleft"))


def numbers_in(name: str, given: Any) -> Floats:
    """The values at which points are wanted."""
    values = as_vector(given, name)
    if values.is_coded or values.missing().any() or not len(values):
        raise ArgumentError(f"{name} must be numbers, not {given!r:.60}.")
    return values.values


def weight_of(best_weights: Any) -> float:
    """That of specificity, from the relative cost of a missed case and the prevalence."""
    if np.shape(best_weights) != (2,):
        raise ArgumentError(f"best_weights must be a cost and a prevalence, not {best_weights!r}.")
    cost, prevalence = best_weights
    cost = number("The cost in best_weights", cost, 1e-300)
    prevalence = number("The prevalence in best_weights", prevalence, 1e-8, 1 - 1e-8)
    return (1 - prevalence) / (cost * prevalence)


def best_points(points: Points, method: str) -> Points:
    """All that attain the optimum."""
    merit = MEASURES["youden"](points) if method == "youden" else -points.squared_distance()
    return points.at(merit == merit.max())


def corners(points: Points) -> Points:
    """Those that no neighbour betters and, as in R, those without any sensitivity."""
    rises, falls = np.diff(points.sp, prepend=-1) > 0, np.diff(points.se, append=-1) < 0
    return points.at(rises & (falls | (points.se == 0)))


def between(points: Points, rate: str, limits: Sequence[float], *, with_ends: bool) -> Points:
    """Those within the limits of a partial area, and perhaps the places where the curve is cut."""
    values = MEASURES[rate](points)
    inside = points.at((limits[0] <= values) & (values <= limits[1]))
    if not with_ends:
        return inside
    ends = points_where(points, rate, np.setdiff1d(limits, values))
    threshold, sp, se = (np.append(*pair) for pair in zip(inside[:3], ends[:3], strict=True))
    return points._replace(threshold=threshold, sp=sp, se=se).at(np.lexsort([-se, sp]))


def points_where(points: Points, measure: str, wanted: Floats) -> Points:
    """Those at which a measure has the wanted values."""
    if measure == "threshold":
        if np.isnan(points.tally.scores[0]):
            raise ArgumentError("A smoothed curve has no thresholds. Set input to a rate.")
        places = np.searchsorted(points.tally.scores, points.sign * wanted)
        return points.at(places)._replace(threshold=wanted)
    # In this order, the first of several points with one value is best in the other coordinate.
    points = points if measure in _OF_CONTROLS else points.at(slice(None, None, -1))
    values = MEASURES[measure](points)
    if wanted.min(initial=0) < 0 or wanted.max(initial=0) > values.max():
        raise ArgumentError(f"x must lie between 0 and {values.max():g}, as {measure} does.")
    if values[0] > values[-1]:
        values, wanted = -values, -wanted
    above = np.searchsorted(values, wanted)
    exact, found, before = values[above] == wanted, points.at(above), points.at(above - 1)
    back = np.where(exact, 0, ratio(values[above] - wanted, values[above] - values[above - 1]))
    return points._replace(
        threshold=np.where(exact, found.threshold, np.nan),
        sp=found.sp - back * (found.sp - before.sp),
        se=found.se - back * (found.se - before.se),
    )
