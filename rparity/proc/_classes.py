"""A ROC curve, its area and the area's interval."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number, strict, whole_number
from rparity._core.errors import ArgumentError, warn
from rparity._core.metrics.roc import Tally
from rparity._core.results import Components, Printout
from rparity._core.values.arithmetic import quantiles, signif_to
from rparity._core.values.arrays import Floats
from rparity._core.values.format import number_label
from rparity._core.values.frames import as_vector
from rparity.proc import _points
from rparity.proc._areas import Extent, Ranked, bootstrap_areas
from rparity.proc._rows import Rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

METHODS = ("delong", "bootstrap")


def _shown(value: float, scale: float) -> str:
    return number_label(float(signif_to(value, 4))) + "%" * (scale == 100)


def limit_words(extent: Extent) -> str:
    """Those of a partial area, as R prints them."""
    return "-".join(_shown(limit, extent.scale) for limit in reversed(extent.limits or ()))


class Auc(Printout, float):
    """An area under a curve: a float that prints as R's. `roc` is its curve."""

    roc: "Roc"

    def _text(self) -> str:
        extent, title = self.roc._extent, "Area under the curve"
        if extent.limits:
            kind = "Corrected partial" if extent.corrected else "Partial"
            title = f"{kind} area under the curve ({extent.focus} {limit_words(extent)})"
        return f"{title}: {_shown(self, extent.scale)}"


@dataclass(frozen=True, eq=False, repr=False)
class AucInterval(Printout, Sequence[float]):
    """Three numbers: the lower limit, the area or the bootstrap's median, and the upper limit."""

    _values: tuple[float, ...]
    _scale: float
    conf_level: float
    method: str
    _note: str

    def __getitem__(self, place: Any) -> Any:
        return self._values[place]

    def __iter__(self) -> Iterator[float]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def _text(self) -> str:
        limits = "-".join(_shown(value, self._scale) for value in self._values[::2])
        return f"{number_label(100 * self.conf_level)}% CI: {limits} ({self._note})"


@dataclass(frozen=True, eq=False, repr=False)
class Roc(Printout, Components):
    """A ROC curve. Its points run from a sensitivity of 1 to a specificity of 1.

    Attributes:
        direction: "<" if a score at or above a threshold marks a case; ">" if one at or below.
    """

    direction: str
    _rows: Rows
    _tally: Tally  # of the scores, negated under ">"
    _extent: Extent
    _call: str
    _names: tuple[str, str] | None  # of the response and the predictor
    _interval: AucInterval | None = field(default=None)

    @property
    def levels(self) -> list[str]:
        """The response of the controls, and that of the cases."""
        return list(self._rows.levels)

    @property
    def percent(self) -> bool:
        """Whether rates and areas are percentages."""
        return self._extent.scale == 100

    @property
    def controls(self) -> Floats:
        """The controls' scores, in the data's order."""
        return self._rows.scores[self._rows.is_control]

    @property
    def cases(self) -> Floats:
        """The cases' scores, in the data's order."""
        return self._rows.scores[self._rows.is_case]

    @functools.cached_property
    def thresholds(self) -> Floats:
        """The two infinities, and the midpoints of neighbouring scores."""
        low, high = self._tally.scores[:-1], self._tally.scores[1:]
        middle = low / 2 + high / 2
        return self._sign * np.concatenate(
            [[-np.inf], np.where(middle > low, middle, high), [np.inf]]
        )

    @functools.cached_property
    def sensitivities(self) -> Floats:
        """The share of cases that each threshold finds."""
        return self._tally.sensitivities() * self._extent.scale

    @functools.cached_property
    def specificities(self) -> Floats:
        """The share of controls that each threshold clears."""
        return self._tally.specificities() * self._extent.scale

    @functools.cached_property
    def _area(self) -> float:
        area = self._extent.area(self._tally)
        if self._extent.corrected and area < self._extent.scale / 2:
            warn("Partial AUC correction not defined for ROC curves below the diagonal.")
            return math.nan
        return area

    @property
    def _component_auc(self) -> Auc:
        area = Auc(self._area)
        area.roc = self
        return area

    @property
    def _component_ci(self) -> AucInterval | None:
        return self._interval

    @property
    def _sign(self) -> int:
        return 1 if self.direction == "<" else -1

    def _ranked(self) -> Ranked:
        in_use = self._rows.in_use
        places = np.unique(self._sign * self._rows.scores[in_use], return_inverse=True)[1]
        return Ranked(self._tally, places, self._rows.is_case[in_use])

    def _on(self, rows: Rows) -> Self:
        """The curve of other rows, in the same direction."""
        sides = (self._sign * rows.scores[side] for side in (rows.is_control, rows.is_case))
        return replace(self, _rows=rows, _tally=Tally.of(*sides), _interval=None)

    def _text(self) -> str:
        sides = [f"{self._tally.controls:.0f} controls", f"{self._tally.cases:.0f} cases"]
        if self._names:
            response, predictor = self._names
            sides = [f"{s} ({response} {v})" for s, v in zip(sides, self.levels, strict=True)]
            sides[0] = f"{predictor} in {sides[0]}"
        data = f"Data: {sides[0]} {self.direction} {sides[1]}."
        results = filter(None, [str(self["auc"]), self._interval and str(self._interval)])
        return "\n".join(["", "Call:", self._call, "", data, *results])

    @strict
    def auc(
        self,
        *,
        partial_auc: Sequence[float] | None = None,
        partial_auc_focus: str = "specificity",
        partial_auc_correct: bool = False,
    ) -> Auc:
        """The area under the curve.

        Args:
            partial_auc: Two limits, for only the area between them.
            partial_auc_focus: Whether they are of "specificity" or of "sensitivity".
            partial_auc_correct: Rescale that area so that chance gives 0.5 and perfection 1.
        """
        extent = Extent.of(self._extent.scale, partial_auc, partial_auc_focus, partial_auc_correct)
        return (self if extent == self._extent else replace(self, _extent=extent))._component_auc

    @strict
    def ci_auc(
        self,
        *,
        conf_level: float = 0.95,
        method: str | None = None,
        boot_n: int = 2000,
        boot_stratified: bool = True,
    ) -> AucInterval:
        """A confidence interval of the area.

        Args:
            conf_level: Its level.
            method: "delong", or "bootstrap", which is the default for a partial area.
            boot_n: The number of bootstrap replicates.
            boot_stratified: Draw the controls and the cases apart.
        """
        level, scale = number("conf_level", conf_level, 1e-12, 1 - 1e-12), self._extent.scale
        count, stratified = (
            whole_number("boot_n", boot_n, 1),
            flag("boot_stratified", boot_stratified),
        )
        method = checked_method(method, [self])
        tails = [(1 - level) / 2, 0.5, 1 - (1 - level) / 2]
        if self._area == scale:
            warn("ci_auc() of a ROC curve with AUC == 1 is always 1-1 and can be misleading.")
        if method == "delong":
            spread = np.array([*map(NormalDist().inv_cdf, tails)]) * math.sqrt(
                self._tally.variance()
            )
            values, note = np.clip(self._area / scale + spread, 0, 1) * scale, "DeLong"
        else:
            areas = bootstrap_areas([(self._ranked(), self._extent)], count, stratified=stratified)
            values = quantiles(areas[:, 0], tails)
            note = f"{count} {'' if stratified else 'non-'}stratified bootstrap replicates"
        return AucInterval(tuple(values.tolist()), scale, level, method, note)

    ci = ci_auc

    @strict
    def var(self) -> float:
        """DeLong's variance of the area."""
        checked_method("delong", [self])
        return self._tally.variance() * self._extent.scale**2

    @strict
    def coords(
        self,
        x: Any = "all",
        input: str = "threshold",
        ret: str | Sequence[str] = ("threshold", "specificity", "sensitivity"),
        *,
        best_method: str = "youden",
        best_weights: Sequence[float] = (1, 0.5),
    ) -> pd.DataFrame:
        """Measures at some points of the curve.

        Args:
            x: "all", "best", "local maximas", or values of `input`.
            input: What those values are: "threshold", "specificity", "sensitivity" or the like.
            ret: The names of the measures, or "all".
            best_method: "youden" or "closest.topleft".
            best_weights: The cost of a missed case relative to a false alarm, and the prevalence.
        """
        method = choice("best_method", best_method, ("youden", "closest.topleft"))
        rates, scale = (self.specificities, self.sensitivities), self._extent.scale
        weight = _points.weight_of(best_weights)
        points = _points.Points(self.thresholds, *rates, scale, self._tally, weight)
        if not isinstance(x, str):
            wanted = as_vector(x, "x")
            if wanted.is_coded or wanted.missing().any():
                raise ArgumentError(f"x must be numbers, 'all' or 'best', not {x!r}.")
            points = _points.points_where(points, input, wanted.values, self._sign)
            return _points.measures_at(points, ret)
        x = choice("x", x, ("all", "best", "local maximas"))
        if limits := self._extent.limits:
            points = _points.between(points, self._extent.focus, limits, with_ends=x == "all")
        points = _points.corners(points) if x == "local maximas" else points
        if x == "best" and len(points.sp):
            points = _points.best_points(points, method)
        return _points.measures_at(points, ret)

    @strict
    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        add: bool = False,
        legacy_axes: bool = False,
        print_auc: bool = False,
        print_thres: Any = False,
        auc_polygon: bool = False,
        col: str | None = None,
        lwd: float = 2,
        main: str | None = None,
        label: str | None = None,
    ) -> "Axes":
        """Draw sensitivity against specificity, which falls from left to right.

        Args:
            ax: The axes to draw on; by default those of a new figure.
            add: Draw on the current axes, beside the curves that they have.
            legacy_axes: Mark the horizontal axis as 1 - specificity.
            print_auc: Write the area into the picture.
            print_thres: Mark these thresholds, or with True or "best" the best.
            auc_polygon: Shade the area.
            col: The curve's colour.
            lwd: Its width.
            main: A title.
            label: The curve's name in a legend.
        """
        from rparity.proc import _picture

        ax = _picture.framed(ax, add, self._extent.scale, flag("legacy_axes", legacy_axes), main)
        _picture.draw_curve(ax, self, col, lwd, label, flag("auc_polygon", auc_polygon))
        if flag("print_auc", print_auc):
            _picture.write_area(ax, self)
        if print_thres is not False:
            _picture.mark(ax, self.coords("best" if print_thres is True else print_thres))
        return ax


def checked_method(method: str | None, curves: Sequence[Roc]) -> str:
    """DeLong's, unless an area is partial or another is asked for."""
    is_partial = any(curve._extent.limits for curve in curves)
    if method is None:
        return METHODS[is_partial]
    method = choice("method", method, METHODS)
    if is_partial and method == "delong":
        raise ArgumentError("DeLong's method is not for a partial area. Use the bootstrap.")
    return method
