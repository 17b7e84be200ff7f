"""Confidence intervals of coefficients: Wald's, and R's interpolated profile likelihood."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rparity._core.errors import FitError
from rparity._core.regression.fitting.blocks import one_blas_thread
from rparity._core.regression.fitting.scoring import Likelihood, first_point, fisher_scoring
from rparity._core.regression.linear.fit import Fit
from rparity._core.regression.significance import (
    chosen_places,
    ratio,
    t_quantiles,
    tail_probabilities,
)
from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Floats

_STEPS_TO_THE_LIMIT = 5
_MOST_STEPS = 9
_NEGLIGIBLE_GAIN = 1e-3


@one_blas_thread
def profile_intervals(fit: Fit, parm: Any, level: float) -> pd.DataFrame:
    """Where the signed root of the profile deviance reaches the normal quantiles."""
    tails, places = tail_probabilities(level), chosen_places(fit.cases.design.names, parm)
    df = math.inf if fit.family._fixes_dispersion else len(fit.frame) - len(fit.aliased)
    reach = float(t_quantiles(1 - (1 - level) / 8, df))
    steps = reach / _STEPS_TO_THE_LIMIT * fit.standard_errors()
    if not np.isfinite(steps[~fit.aliased]).all():
        raise FitError("The likelihood cannot be profiled without residual degrees of freedom.")
    x, limits = fit.cases.matrix(), np.full((len(places), 2), np.nan)
    with Job("profiling", len(places)) as job:
        for row, place in enumerate(places):
            if not fit.aliased[place]:
                points = [(fit.estimate.coefficients[place], 0.0)]
                for step in (-steps[place], steps[place]):
                    points += _one_side(fit, x, place, step, reach)
                limits[row] = _crossings(points, list(tails.values()))
            job.advance()
    return pd.DataFrame(limits, [fit.cases.design.names[place] for place in places], list(tails))


def _one_side(
    fit: Fit, x: Floats, place: int, step: float, reach: float
) -> Iterator[tuple[float, float]]:
    """Values of one coefficient, each with the signed root of the deviance that it costs."""
    assert fit.control is not None
    kept, predictor = fit.estimate.solution.kept, fit.estimate.predictor
    others = np.asfortranarray(x[:, kept[kept != place]])
    for count in range(1, _MOST_STEPS + 1):
        value = fit.estimate.coefficients[place] + count * step
        offset = fit.cases.offset + x[:, place] * value
        likelihood = Likelihood(others, fit.cases.response, offset, fit.family)
        try:
            held = fisher_scoring(likelihood, first_point(likelihood, None, predictor), fit.control)
        except FitError:
            raise FitError(
                f"The likelihood cannot be profiled: no fit was found with "
                f"{fit.cases.design.names[place]} held at {value:.4g}. Use confint_default()."
            ) from None
        loss = ratio(held.deviance - fit.estimate.deviance, fit.dispersion)
        if not loss > -_NEGLIGIBLE_GAIN:
            raise FitError(
                "profiling has found a better solution, so original fit had not converged. "
                "Raise maxit, or use confint_default()."
            )
        root, predictor = math.sqrt(max(loss, 0)), held.predictor
        yield value, math.copysign(root, step)
        if root >= reach:
            return


def _crossings(points: list[tuple[float, float]], probabilities: list[float]) -> Floats:
    """R's two interpolations: a spline through the profile, then straight lines along that."""
    values, roots = np.array(sorted(points)).T
    if not (np.isfinite(roots).all() and (np.diff(values) > 0).all()):
        return np.full(2, np.nan)
    grid = np.linspace(values[0], values[-1], 3 * len(values))
    table = pd.Series(grid).groupby(_spline(values, roots, grid)).mean()
    return np.interp(special.ndtri(probabilities), table.index, table, left=np.nan, right=np.nan)


def _spline(x: Floats, y: Floats, at: Floats) -> Floats:
    """Forsythe, Malcolm and Moler's cubic spline: each end copies the cubic through four points."""
    widths = np.diff(x)
    slopes = np.diff(y) / widths
    system = np.diag(widths, 1) + np.diag(widths, -1)
    system += np.diag([-widths[0], *(2 * (widths[:-1] + widths[1:])), -widths[-1]])
    sides = np.array([0, *np.diff(slopes), 0])
    if len(x) > 3:
        third = np.diff(np.diff(slopes) / (x[2:] - x[:-2])) / (x[3:] - x[:-3])
        sides[[0, -1]] = third[0] * widths[0] ** 2, -third[-1] * widths[-1] ** 2
    bends = np.linalg.solve(system, sides)  # a sixth of the second derivatives
    piece = np.minimum(np.searchsorted(x, at, side="right"), len(widths)) - 1
    left, right, width, ahead = bends[piece], bends[piece + 1], widths[piece], at - x[piece]
    slope = slopes[piece] - width * (right + 2 * left)
    return y[piece] + ahead * (slope + ahead * (3 * left + ahead * (right - left) / width))
