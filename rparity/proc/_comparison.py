"""Tests of the difference between two areas.

They are those of DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44, 837-845, and the
bootstrap of Robin and others (2011), BMC Bioinformatics 12, 77.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import choice, flag, number, strict
from rparity._core.classical.htest import ALTERNATIVES, HTest
from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, warn
from rparity._core.metrics.confusion import ratio
from rparity._core.metrics.roc import Tally
from rparity._core.random.stream import forget_unsaved_draws
from rparity._core.values.arithmetic import variance
from rparity._core.values.format import number_label
from rparity.proc import _points
from rparity.proc._areas import Bootstrap
from rparity.proc._classes import METHODS, Auc, Roc, checked_method, limit_words
from rparity.proc._functions import curve_of, roc

_RATES = ("specificity", "sensitivity")


@strict
def roc_test(
    roc1: Any,
    roc2: Any = None,
    predictor2: Any = None,
    *,
    method: str | None = None,
    alternative: str = "two.sided",
    paired: bool | None = None,
    specificity: float | None = None,
    sensitivity: float | None = None,
    conf_level: float = 0.95,
    boot_n: int = 2000,
    boot_stratified: bool = True,
    **more: Any,
) -> HTest:
    """Test whether the areas under two ROC curves differ.

    Args:
        roc1: A curve; or a response, or a formula with two terms.
        roc2: The other curve; or the first predictor, a data frame of both, or the formula's data.
        predictor2: The second predictor, after a response and the first.
        method: "delong" or "bootstrap". The latter is the default for partial or smoothed areas,
            and for curves whose directions differ. "specificity" and "sensitivity" compare the
            curves at one point, by the bootstrap.
        alternative: "two.sided", "less", or "greater" if the first area is to be the larger.
        paired: Whether the curves are of the same rows. By default their responses tell.
        specificity: That point, for the method of this name.
        sensitivity: Likewise.
        conf_level: The level of the interval of the difference, in DeLong's paired test.
        boot_n: The number of bootstrap replicates.
        boot_stratified: Draw the controls and the cases apart.
        more: Arguments of `roc`, where data are given; after curves, those for a partial area
            with `reuse_auc=False`.

    Returns:
        The test, with `statistic`, `p_value` and `estimate`.

    Examples:
        >>> from rparity import datasets
        >>> test = roc_test("vs ~ mpg + qsec", datasets.mtcars(), quiet=True)
        >>> test.method
        "DeLong's test for two correlated ROC curves"
    """
    alternative = choice("alternative", alternative, ALTERNATIVES)
    given = {"conf_level": conf_level, "boot_n": boot_n, "boot_stratified": boot_stratified}
    bootstrap, rates = (
        Bootstrap.of("roc_test", given),
        dict(zip(_RATES, (specificity, sensitivity), strict=True)),
    )
    first, second, data_name = _curves(roc1, roc2, predictor2, more)
    _check_alike(first, second)
    first, second, paired = _paired(first, second, paired)
    method, subject = _method(method, first, second), "AUC"
    if method == "delong":
        forget_unsaved_draws()
        findings = _delong_paired(first, second, conf_level) if paired else _delong(first, second)
    elif method == "bootstrap":
        measures = [(c, c._extent.area) for c in (first, second)]
        findings = _bootstrap(first._area - second._area, measures, paired, bootstrap)
    else:
        at = number(method, rates.pop(method), 0, first._extent.scale)
        (other,) = rates
        subject = f"{other} at {number_label(at)} {method}"
        measures = [(c, partial(_rate_at, c, other, method, at)) for c in (first, second)]
        own, others = (measure(curve._tally) for curve, measure in measures)
        findings = _bootstrap(own - others, measures, paired, bootstrap)
    title = "DeLong's" if method == "delong" else method.capitalize()
    return HTest(
        f"{title} test for two {'correlated ' * paired}ROC curves",
        data_name,
        _p_value(findings["statistic"][1], findings.get("parameter", {}).get("df"), alternative),
        estimate={f"{_area_words(c)} of roc{n}": c._area for n, c in ((1, first), (2, second))},
        null_value={f"difference in {subject}": 0},
        alternative=alternative,
        missing="NA" if math.isnan(first._area - second._area) else "NaN",
        **findings,
    )


def _rate_at(curve: Roc, rate: str, known: str, value: float, tally: Tally) -> float:
    point = _points.points_where(curve._points_of(tally), known, np.array([value]))
    return _points.MEASURES[rate](point)[0]


def _curves(one: Any, other: Any, third: Any, more: dict[str, Any]) -> tuple[Roc, Roc, str]:
    if isinstance(one, Roc | Auc):
        if not isinstance(other, Roc | Auc) or third is not None:
            raise ArgumentError("After a curve, roc_test() needs a second, and the rest by name.")
        first, second = (curve_of("roc_test", given, None, more) for given in (one, other))
        return first, second, "roc1 and roc2"
    if isinstance(one, str):
        curves, place = roc(one, other, **more), " in data"
        curves = list(curves.values()) if isinstance(curves, dict) else [curves]
    elif isinstance(other, pd.DataFrame) and third is None:
        curves, place = [roc(one, values, **more) for _, values in other.items()], " in data"
    else:
        curves, place = [roc(one, given, **more) for given in (other, third)], ""
    if len(curves) != 2:
        raise ArgumentError(f"There must be two predictors to compare, not {len(curves)}.")
    (response, name), (_, other_name) = (curve._names for curve in curves)
    classes = ", ".join(curves[0].levels)
    return curves[0], curves[1], f"{name} and {other_name}{place} by {response} ({classes})"


def _area_words(curve: Roc) -> str:
    extent = curve._extent
    kind = f"{'corrected ' * extent.corrected}{'smoothed ' * bool(extent.smooth_points)}"
    part = f"pAUC ({limit_words(extent).replace('%', '')} {extent.focus})"
    return kind.capitalize() + (part if extent.limits else "AUC")


def _check_alike(first: Roc, second: Roc) -> None:
    if first.percent != second.percent:
        raise ArgumentError("One curve is in percent and the other is not. Make them alike.")
    if first._extent != second._extent:
        warn("Different AUC specifications in the ROC curves. The comparison may mean nothing.")


def _paired(first: Roc, second: Roc, given: bool | None) -> tuple[Roc, Roc, bool]:
    """The curves, on the rows that they share if they are paired."""
    one, other = first._rows, second._rows
    on_same_rows = one.has_responses_of(other, in_use=False)
    found = on_same_rows or one.has_responses_of(other, in_use=True)
    paired = found if given is None else flag("paired", given)
    if paired and not found:
        raise DataError("The curves cannot be paired, since their responses or rows differ.")
    if found and not paired:
        warn("The ROC curves seem to be paired. Consider performing a paired test.")
    unlabelled = replace(one, labels=None), replace(other, labels=None)
    is_mixed = (one.labels is None) != (other.labels is None)
    if given is None and is_mixed and unlabelled[0].has_responses_of(unlabelled[1], in_use=False):
        warn(
            "As in R, a curve from a formula is never paired with one from vectors, although "
            "their responses are the same. Make both in one way.",
            RQuirkWarning,
        )
    if paired and on_same_rows and (one.in_use != other.in_use).any():
        return first._on(one.only(other.in_use)), second._on(other.only(one.in_use)), True
    return first, second, paired


def _method(given: str | None, first: Roc, second: Roc) -> str:
    if given is not None and (given := choice("method", given, (*METHODS, *_RATES))) in _RATES:
        return given
    method = checked_method(given, [first, second])
    if method == "bootstrap" or first.direction == second.direction:
        return method
    if given is None:
        warn("As in R, the bootstrap is used, since the directions differ.", RQuirkWarning)
        return "bootstrap"
    warn("DeLong's test should not be applied to ROC curves with a different direction.")
    return method


def _standardised(difference: float, spread: float) -> float:
    return 0.0 if difference == spread == 0 else float(ratio(difference, spread))


def _delong_paired(first: Roc, second: Roc, level: float) -> dict[str, Any]:
    from scipy.special import ndtri

    sides = zip(first._ranked().placements(), second._ranked().placements(), strict=True)
    spread = math.sqrt(sum(variance(own - other) / len(own) for own, other in sides))
    difference = first._tally.exact_area() - second._tally.exact_area()
    margin = ndtri(1 - (1 - level) / 2) * spread
    return {
        "statistic": ("Z", _standardised(difference, spread)),
        "conf_int": [difference - margin, difference + margin],
        "conf_level": level,
    }


def _delong(first: Roc, second: Roc) -> dict[str, Any]:
    tallies = first._tally, second._tally
    total = sum(tally.variance() for tally in tallies)
    parts = sum(t.variance() ** 2 / (t.controls + t.cases - 1) for t in tallies)
    statistic = float(ratio(tallies[0].exact_area() - tallies[1].exact_area(), math.sqrt(total)))
    return {"statistic": ("D", statistic), "parameter": {"df": float(ratio(total**2, parts))}}


def _bootstrap(
    difference: float,
    measures: Sequence[tuple[Roc, Callable[[Tally], float]]],
    paired: bool,
    bootstrap: Bootstrap,
) -> dict[str, Any]:
    one, other = bootstrap.replicates([(c._ranked(), f) for c, f in measures], paired=paired)
    spread = math.sqrt(variance((one - other).ravel()))
    sizes = {"boot.n": float(bootstrap.size), "boot.stratified": float(bootstrap.stratified)}
    return {"statistic": ("D", _standardised(difference, spread)), "parameter": sizes}


def _p_value(statistic: float, df: float | None, alternative: str) -> float:
    from scipy.special import ndtr, stdtr

    tail = {"less": statistic, "greater": -statistic, "two.sided": -abs(statistic)}[alternative]
    return (ndtr(tail) if df is None else stdtr(df, tail)) * (1 + (alternative == "two.sided"))
