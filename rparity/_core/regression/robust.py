"""Covariances that do not assume the model's variance, and Wald's test with any covariance.

See Zeileis (2006), "Object-oriented computation of sandwich estimators", *JSS* 16(9).
"""

from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, DataError, RQuirkWarning, listing, warn
from rparity._core.regression.protocol import RegressionProtocol
from rparity._core.values.arrays import Floats

HC_TYPES = ("HC0", "HC1", "HC2", "HC3", "HC4", "HC4m", "HC5")
FULL_LEVERAGE = 1 - 2.0**-26


def sandwiched(model: RegressionProtocol, meat: Floats, rows: int) -> Floats:
    """The `meat`, a mean over so many rows, between two of the model's bread."""
    bread = model._bread()
    return bread @ meat @ bread / rows


def checked_scores(model: RegressionProtocol) -> Floats:
    """The model's scores, with a warning where R's covariances from them are wrong."""
    scores = model._scores()
    if cause := model._distorting_weights():
        warn(f"As in R, {cause} make this robust covariance wrong. Fit without.", RQuirkWarning)
    return scores


def leverages_as_in_r(model: RegressionProtocol, rows: int) -> tuple[Floats, float]:
    """A leverage for each row, and their sum. R recycles those of the rows that have weight."""
    leverages = model._leverages()
    return np.resize(leverages, rows), round(leverages.sum())


@np.errstate(all="ignore")
def inflations(model: RegressionProtocol, kind: str, rows: int, columns: int) -> Floats:
    """By how much one of the `HC_TYPES` multiplies each squared residual."""
    if kind in ("HC0", "HC1"):
        return np.full(rows, np.divide(rows, rows - columns) if kind == "HC1" else 1.0)
    leverages, rank = leverages_as_in_r(model, rows)
    if (is_full := leverages > FULL_LEVERAGE).any():
        warn(
            f"{kind} covariances are numerically unstable for hat values close to 1 (and undefined "
            f"if exactly 1) as for observation(s) {listing(model._used_rows().index[is_full])}"
        )
    relative = rows * leverages / rank
    powers = {
        "HC2": 1,
        "HC3": 2,
        "HC4": np.minimum(4, relative),
        "HC4m": np.minimum(1, relative) + np.minimum(1.5, relative),
        "HC5": np.minimum(relative, max(4, 0.7 * relative.max())) / 2,
    }
    return np.where(leverages < 1, (1 - leverages) ** -powers[kind], np.nan)


def heteroskedastic_meat(model: RegressionProtocol, scores: Floats, kind: str) -> Floats:
    """That of one of the `HC_TYPES`."""
    scaled = scores * np.sqrt(inflations(model, kind, *scores.shape))[:, None]
    return scaled.T @ scaled / len(scores)


def given_covariance(model: Any, vcov: Any, **arguments: Any) -> pd.DataFrame:
    """The argument `vcov`: nothing, a matrix, or a function of the model and the `arguments`."""
    if arguments and not callable(vcov):
        raise ArgumentError(
            f"There is no argument {listing(arguments)}. Further ones go to vcov, if that is a "
            "function."
        )
    matrix = model.vcov() if vcov is None else vcov(model, **arguments) if callable(vcov) else vcov
    estimates = model._estimates()
    if isinstance(matrix, pd.DataFrame) and not isinstance(matrix.index, pd.RangeIndex):
        if not matrix.index.equals(matrix.columns):
            raise DataError("vcov must have the coefficients' names on both its axes.")
        if strangers := [name for name in matrix.index if name not in estimates.index]:
            raise DataError(f"vcov is of another model: this one has no {listing(strangers)}.")
        return matrix
    cells = numbers_in("vcov", matrix)
    for names in (estimates.index, estimates.dropna().index, model._slopes().index):
        if cells.shape == (len(names), len(names)):
            return pd.DataFrame(cells, names, names)
    raise DataError(
        f"vcov must have a row and a column for each of the {estimates.count()} coefficients, "
        f"but its shape is {cells.shape}."
    )


def numbers_in(name: str, value: Any) -> Floats:
    """An argument that is a vector or matrix."""
    try:
        return np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise ArgumentError(f"{name} must hold numbers, not {value!r:.60}.") from None


def covariance_among(covariance: pd.DataFrame, names: pd.Index) -> Floats:
    """The part of the argument `vcov` that a test needs."""
    if lacking := [name for name in names if name not in covariance.index]:
        raise DataError(f"vcov lacks the coefficient {listing(lacking)} of the larger model.")
    if covariance.index.equals(names):
        return covariance.to_numpy()
    return covariance.loc[names, names].to_numpy()


def wald_statistic(values: Floats, covariance: Floats, given: int = 0) -> float:
    """Wald's chi-squared for all values being 0, less that of the first `given` alone."""
    if not np.isfinite(covariance).all():
        raise DataError("The covariance has missing or infinite values, so there is no Wald test.")
    with np.errstate(all="ignore"):
        scales = np.sqrt(np.abs(covariance.diagonal()))
        values, covariance = values / scales, covariance / np.outer(scales, scales)
    if len(values) and not (scales.all() and np.linalg.cond(covariance) < 2.0**50):
        raise DataError(
            "The covariance of the tested coefficients is singular, so there is no Wald test. "
            "A clustered one needs more clusters than coefficients."
        )
    # The rest is freed of what the given values explain, which loses no digits in a difference.
    slopes = np.linalg.solve(covariance[:given, :given], covariance[:given, given:])
    rest = values[given:] - values[:given] @ slopes
    spread = covariance[given:, given:] - covariance[given:, :given] @ slopes
    return float(rest @ np.linalg.solve(spread, rest))
