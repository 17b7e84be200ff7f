"""A ROC curve, its area and the area's interval."""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rparity._core.arguments import (
    argument_names,
    choice,
    flag,
    refuse_unknown,
    strict,
    whole_number,
)
from rparity._core.errors import ArgumentError, FitError, RQuirkWarning, listing, warn
from rparity._core.metrics.roc import Tally
from rparity._core.random.stream import forget_unsaved_draws
from rparity._core.results import Components, Printout
from rparity._core.values.arithmetic import signif_to
from rparity._core.values.arrays import Floats
from rparity._core.values.format import number_label
from rparity.proc import _points
from rparity.proc._areas import Bootstrap, Extent, Ranked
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

    @property
    def thresholds(self) -> Floats | None:
        """The two infinities, and the midpoints of neighbouring scores; None if smoothed."""
        return None if self._extent.smooth_points else self._all_points.threshold

    @property
    def sensitivities(self) -> Floats:
        """The share of cases that each threshold finds."""
        return self._all_points.se

    @property
    def specificities(self) -> Floats:
        """The share of controls that each threshold clears."""
        return self._all_points.sp

    @functools.cached_property
    def _all_points(self) -> _points.Points:
        points = self._points_of(self._tally)
        for values in points[:3]:
            values.flags.writeable = False
        return points

    def _points_of(self, tally: Tally) -> _points.Points:
        return _points.points_of(self._extent.shape(tally), self._sign, self._extent.scale)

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
        lines = ["", "Call:", self._call, "", data]
        lines += ["Smoothing: binormal "] if self._extent.smooth_points else []
        lines += [str(self["auc"]), *([str(self._interval)] if self._interval else [])]
        return "\n".join(lines)

    @strict
    def smooth(self, method: str = "binormal", n: int = 512) -> Self:
        """The smooth curve of scores that are normal in both classes, after some transformation.

        Args:
            method: It can only be "binormal".
            n: The number of points.

        Returns:
            A curve without thresholds.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.proc import roc
            >>> curve = roc("am ~ mpg", datasets.mtcars(), quiet=True)
            >>> curve.smooth().auc()
            Area under the curve: 0.8135
        """
        choice("method", method, ("binormal",))
        extent = self._extent._replace(smooth_points=whole_number("n", n, 2, 10**7))
        if math.isnan(extent.area(self._tally)):
            raise FitError("The curve cannot be smoothed: it has too few points inside the square.")
        return replace(self, _extent=extent, _interval=None, _call="smooth.roc(roc = roc)")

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

        Returns:
            A float that prints as R's.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.proc import roc
            >>> curve = roc("am ~ mpg", datasets.mtcars(), quiet=True)
            >>> curve.auc(partial_auc=[1, 0.8])
            Partial area under the curve (specificity 1-0.8): 0.1029
        """
        extent = self._extent.within(partial_auc, partial_auc_focus, partial_auc_correct)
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
            method: "delong", or "bootstrap", which is the default for a partial or smoothed area.
            boot_n: The number of bootstrap replicates.
            boot_stratified: Draw the controls and the cases apart.

        Returns:
            The lower limit, the area and the upper limit.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.proc import roc
            >>> curve = roc("am ~ mpg", datasets.mtcars(), quiet=True)
            >>> curve.ci_auc()
            95% CI: 0.6783-0.9816 (DeLong)
        """
        given = {"conf_level": conf_level, "boot_n": boot_n, "boot_stratified": boot_stratified}
        bootstrap, scale = Bootstrap.of("ci_auc", given), self._extent.scale
        method = checked_method(method, [self])
        if self._area == scale:
            warn("ci_auc() of a ROC curve with AUC == 1 is always 1-1 and can be misleading.")
        if method == "delong":
            deviates = np.array([*map(NormalDist().inv_cdf, bootstrap.tails)])
            limits = self._area / scale + deviates * math.sqrt(self._delong_variance())
            values, note = np.clip(limits, 0, 1) * scale, "DeLong"
        else:
            (areas,) = bootstrap.replicates([(self._ranked(), self._extent.in_shares().area)])
            values, note = bootstrap.limits(areas)[0] * scale, bootstrap.note
        return AucInterval(tuple(values.tolist()), scale, bootstrap.level, method, note)

    ci = ci_auc

    @strict
    def var(self) -> float:
        """DeLong's variance of the area."""
        checked_method("delong", [self])
        return self._delong_variance() * self._extent.scale**2

    def _delong_variance(self) -> float:
        forget_unsaved_draws()
        return self._tally.variance()

    @strict
    def coords(
        self,
        x: Any = "all",
        input: str = "threshold",
        ret: str | Sequence[str] | None = None,
        *,
        best_method: str = "youden",
        best_weights: Sequence[float] = (1, 0.5),
    ) -> pd.DataFrame:
        """Measures at some points of the curve.

        Args:
            x: "all", "best", "local maximas", or values of `input`.
            input: What those values are: "threshold", "specificity", "sensitivity" or the like.
            ret: The names of the measures, or "all". By default the threshold and the two rates.
            best_method: "youden" or "closest.topleft".
            best_weights: The cost of a missed case relative to a false alarm, and the prevalence.

        Returns:
            A row for each point.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.proc import roc
            >>> curve = roc("am ~ mpg", datasets.mtcars(), quiet=True)
            >>> curve.coords(20, ret=["tp", "fp"])
                 tp   fp
            0  10.0  4.0
        """
        method, weight = _points.best_method(best_method), _points.weight_of(best_weights)
        points = self._all_points._replace(weight=weight)
        if isinstance(x, str):
            x = choice("x", x, ("all", "best", "local maximas"))
            if limits := self._extent.limits:
                points = _points.between(points, self._extent.focus, limits, with_ends=x == "all")
            points = _points.corners(points) if x == "local maximas" else points
            if x == "best" and len(points.sp):
                points = _points.best_points(points, method)
        else:
            known, wanted = _points.input_named(input), _points.numbers_in("x", x)
            points = _points.points_where(points, known, wanted)
        names = _points.measure_names(ret, self.thresholds is not None)
        return pd.DataFrame({name: _points.MEASURES[name](points) for name in names})

    @strict
    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw sensitivity against specificity, which falls from left to right.

        Args:
            ax: The axes to draw on; by default those of a new figure.
            options: R's `add`, `legacy_axes`, `identity`, `grid`, `grid_col`; `col`, `lty`, `lwd`,
                `main`, `xlab`, `ylab`; `print_auc`, `print_auc_x`, `print_auc_y`; `auc_polygon`,
                `auc_polygon_col`, `max_auc_polygon`; `print_thres`, `print_thres_best_method`,
                `print_thres_best_weights`, `print_thres_adj`; and `label`, for a legend.
                With `reuse_auc=False`, also the arguments of `auc`.

        Returns:
            The axes.

        Examples:
            >>> from rparity import datasets
            >>> from rparity.proc import roc
            >>> curve = roc("am ~ mpg", datasets.mtcars(), quiet=True)
            >>> curve.plot(legacy_axes=True).get_xlabel()
            '1 - Specificity'
        """
        from rparity.proc._picture import Style, drawn

        own = {name: options.pop(name) for name in argument_names(Style) if name in options}
        refuse_unknown("plot", options, [*argument_names(Style), *OF_AREA, "reuse_auc"])
        return drawn(ax, self._with_area("plot", options), Style(**own))

    def _with_area(self, function: str, given: Mapping[str, Any]) -> "Roc":
        """The curve with its own area, or under `reuse_auc=False` with the one described."""
        refuse_unknown(function, given, [*OF_AREA, "reuse_auc"])
        described = {name: value for name, value in given.items() if name in OF_AREA}
        if not flag("reuse_auc", given.get("reuse_auc", True)):
            return self.auc(**described).roc
        if described:
            warn(
                f"As in R, {function}() ignores {listing(described)} and keeps the curve's own "
                "area. Add reuse_auc=False.",
                RQuirkWarning,
            )
        return self


OF_AREA = argument_names(Roc.auc)[1:]


def checked_method(method: str | None, curves: Sequence[Roc]) -> str:
    """DeLong's, unless an area is partial or smoothed, or another is asked for."""
    needs_bootstrap = any(c._extent.limits or c._extent.smooth_points for c in curves)
    if method is None:
        return METHODS[needs_bootstrap]
    method = choice("method", method, METHODS)
    if needs_bootstrap and method == "delong":
        raise ArgumentError(
            "DeLong's method is not for a partial or smoothed area. Use the bootstrap."
        )
    return method
