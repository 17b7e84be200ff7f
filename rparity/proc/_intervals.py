"""Bootstrap intervals at points of a curve."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, strict
from rparity._core.errors import ArgumentError, FitError, RQuirkWarning, suggestion, warn
from rparity._core.metrics.roc import Tally
from rparity._core.random.sampling import sample
from rparity._core.results import Printout
from rparity._core.values.arithmetic import signif_to
from rparity._core.values.arrays import Floats
from rparity._core.values.format import format_numbers, number_label
from rparity._core.values.layout import matrix_lines
from rparity.proc import _points
from rparity.proc._areas import Bootstrap
from rparity.proc._classes import AucInterval, Roc
from rparity.proc._functions import checked_curve, ci_auc

_SHORT = {"specificity": "sp", "sensitivity": "se"}
_PARTS = ("low", "median", "high")
_TENTHS = np.arange(11) * 0.1


@dataclass(frozen=True, eq=False, repr=False)
class PointIntervals(Printout):
    """Intervals at some points of a curve. `intervals["sensitivity"]` is that measure's table.

    Attributes:
        tables: For each measure, a row for each point: the lower limit, the median and the upper.
    """

    tables: dict[str, pd.DataFrame]
    _heading: str
    _is_of_coords: bool

    def __getitem__(self, measure: str) -> pd.DataFrame:
        if measure not in self.tables:
            hint = suggestion(measure, self.tables)
            raise ArgumentError(f"There are no intervals of {measure!r}.{hint}")
        return self.tables[measure]

    def _text(self) -> str:
        points = next(iter(self.tables.values())).index
        short = {} if self._is_of_coords else _SHORT
        is_text = points.dtype.kind != "f"
        names = [short.get(str(points.name), str(points.name))]
        columns = [[*points] if is_text else format_numbers(points)]
        for measure, table in self.tables.items():
            names += [f"{short.get(measure, measure)}.{part}" for part in _PARTS]
            columns += [format_numbers(signif_to(values, 4)) for _, values in table.items()]
        labels = [""] * len(points)
        if self._is_of_coords and len(points) * len(self.tables) > 1:
            labels = [*points] if is_text else [*map(number_label, points)]
        return "\n".join([self._heading, *matrix_lines(labels, names, columns)])


def _intervals(
    curve: Roc,
    bootstrap: Bootstrap,
    points: pd.Index,
    measures: list[str],
    locate: Callable[[Tally], _points.Points],
    *,
    is_of_coords: bool = False,
) -> PointIntervals:
    def values(tally: Tally) -> Floats:
        found = locate(tally)
        if len(found.sp) != len(points):
            return np.full(len(points) * len(measures), np.nan)
        return np.concatenate([_points.MEASURES[name](found) for name in measures])

    (replicates,) = bootstrap.replicates([(curve._ranked(), values)])
    limits = bootstrap.limits(replicates).reshape(len(measures), len(points), 3)
    columns = [f"{number_label(100 * tail)}%" for tail in bootstrap.tails]
    tables = {n: pd.DataFrame(t, points, columns) for n, t in zip(measures, limits, strict=True)}
    heading = f"{number_label(100 * bootstrap.level)}% CI ({bootstrap.note}):"
    return PointIntervals(tables, heading, is_of_coords)


def _at_values(
    curve: Roc, bootstrap: Bootstrap, known: str, points: pd.Index, measures: list[str]
) -> PointIntervals:
    def locate(tally: Tally) -> _points.Points:
        return _points.points_where(curve._points_of(tally), known, points.to_numpy())

    return _intervals(curve, bootstrap, points, measures, locate)


def _of_rate(function: str, roc: Any, known: str, given: Any, more: Any) -> PointIntervals:
    curve = checked_curve(function, roc)
    values = _TENTHS * curve._extent.scale if given is None else _points.numbers_in(known, given)
    others = [rate for rate in _SHORT if rate != known]
    bootstrap = Bootstrap.of(function, more)
    return _at_values(curve, bootstrap, known, pd.Index(values, name=known), others)


@strict
def ci_se(roc: Roc, specificities: Any = None, **more: Any) -> PointIntervals:
    """Bootstrap intervals of the sensitivity at some specificities.

    Args:
        roc: A curve.
        specificities: By default 0, 0.1, ..., 1.
        more: `conf_level`, `boot_n` and `boot_stratified`, as in `ci_auc`.

    Returns:
        The intervals.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.proc import roc
        >>> curve = roc("am ~ mpg", datasets.mtcars(), quiet=True)
        >>> list(ci_se(curve, 0.9, boot_n=20)["sensitivity"])
        ['2.5%', '50%', '97.5%']
    """
    return _of_rate("ci_se", roc, "specificity", specificities, more)


@strict
def ci_sp(roc: Roc, sensitivities: Any = None, **more: Any) -> PointIntervals:
    """Bootstrap intervals of the specificity at some sensitivities.

    Args:
        roc: A curve.
        sensitivities: By default 0, 0.1, ..., 1.
        more: `conf_level`, `boot_n` and `boot_stratified`, as in `ci_auc`.

    Returns:
        The intervals.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.proc import roc
        >>> len(ci_sp(roc("am ~ mpg", datasets.mtcars(), quiet=True), boot_n=20)["specificity"])
        11
    """
    return _of_rate("ci_sp", roc, "sensitivity", sensitivities, more)


@strict
def ci_thresholds(roc: Roc, *, thresholds: Any = "local maximas", **more: Any) -> PointIntervals:
    """Bootstrap intervals of the specificity and the sensitivity at some thresholds.

    Args:
        roc: A curve.
        thresholds: Numbers; or "all", "best" or "local maximas", which are those of this curve.
        more: `conf_level`, `boot_n` and `boot_stratified`, as in `ci_auc`.

    Returns:
        The intervals.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.proc import roc
        >>> curve = roc("am ~ mpg", datasets.mtcars(), quiet=True)
        >>> list(ci_thresholds(curve, thresholds=20, boot_n=20).tables)
        ['specificity', 'sensitivity']
    """
    curve = checked_curve("ci_thresholds", roc)
    if curve.thresholds is None:
        raise ArgumentError("A smoothed curve has no thresholds.")
    points = pd.Index(curve.coords(thresholds)["threshold"].dropna(), name="thresholds")
    bootstrap, in_shares = Bootstrap.of("ci_thresholds", more), curve._extent.in_shares()
    found = _at_values(replace(curve, _extent=in_shares), bootstrap, "threshold", points, [*_SHORT])
    return replace(found, tables={n: t * curve._extent.scale for n, t in found.tables.items()})


@strict
def ci_coords(
    roc: Roc,
    x: Any,
    input: str = "threshold",
    ret: str | Sequence[str] | None = None,
    *,
    best_method: str = "youden",
    best_weights: Sequence[float] = (1, 0.5),
    best_policy: str = "stop",
    **more: Any,
) -> PointIntervals:
    """Bootstrap intervals of what `coords` gives.

    Args:
        roc: A curve.
        x: Values of `input`; or "best", which is found anew in each replicate.
        input: As in `coords`.
        ret: As in `coords`.
        best_method: As in `coords`.
        best_weights: As in `coords`.
        best_policy: For a replicate with several best points: "stop", "omit" or "random".
        more: `conf_level`, `boot_n` and `boot_stratified`, as in `ci_auc`.

    Returns:
        The intervals.

    Examples:
        >>> from rparity import datasets
        >>> from rparity.proc import roc
        >>> curve = roc("am ~ mpg", datasets.mtcars(), quiet=True)
        >>> list(ci_coords(curve, 20, ret=["ppv", "npv"], boot_n=20).tables)
        ['ppv', 'npv']
    """
    curve, bootstrap = checked_curve("ci_coords", roc), Bootstrap.of("ci_coords", more)
    policy = choice("best_policy", best_policy, ("stop", "omit", "random"))
    weight, method = _points.weight_of(best_weights), _points.best_method(best_method)
    known = _points.input_named(input)
    is_best = isinstance(x, str) and bool(choice("x", x, ("best",)))
    points = pd.Index(["best"] if is_best else _points.numbers_in("x", x), name=known)
    if curve.percent:
        warn("As in R, ci_coords() takes and gives shares, not percentages.", RQuirkWarning)

    def locate(tally: Tally) -> _points.Points:
        found = _points.points_of(curve._extent.shape(tally), curve._sign, 1, weight)
        if not is_best:
            return _points.points_where(found, known, points.to_numpy())
        best = _points.best_points(found, method)
        if len(best.sp) > 1 and policy == "stop":
            raise FitError("A replicate has more than one best threshold. Set best_policy.")
        return (
            best.at(sample(len(best.sp), 1) - 1)
            if len(best.sp) > 1 and policy == "random"
            else best
        )

    measures = _points.measure_names(ret, curve.thresholds is not None)
    return _intervals(curve, bootstrap, points, measures, locate, is_of_coords=True)


@strict
def ci(*given: Any, of: str = "auc", **more: Any) -> AucInterval | PointIntervals:
    """One of the functions for intervals, under R's shorter name.

    Args:
        given: The first arguments of that function.
        of: "auc", "thresholds", "se", "sp" or "coords".
        more: Its other arguments.

    Returns:
        Its result.

    Examples:
        >>> from rparity import datasets
        >>> ci("am ~ mpg", datasets.mtcars(), conf_level=0.9, quiet=True)
        90% CI: 0.7027-0.9572 (DeLong)
    """
    return _BY_SUBJECT[choice("of", of, _BY_SUBJECT)](*given, **more)


_BY_SUBJECT: dict[str, Callable[..., Any]] = {
    "auc": ci_auc,
    "thresholds": ci_thresholds,
    "se": ci_se,
    "sp": ci_sp,
    "coords": ci_coords,
}
