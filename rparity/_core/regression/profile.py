"""R's confidence limits from a profile likelihood, which are interpolated and not solved for."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy import special

from rparity._core.errors import FitError
from rparity._core.regression.significance import t_quantiles, tail_probabilities
from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Floats

_STEPS_TO_THE_LIMIT = 5
_MOST_STEPS = 9
_NEGLIGIBLE_GAIN = 1e-3

# For one coefficient and values to hold it at, the scaled deviance that each costs.
Losses = Callable[[int, Sequence[float]], Iterator[float]]


def profile_limits(
    estimates: pd.Series, errors: Floats, places: list[int], losses: Losses, level: float, df: float
) -> pd.DataFrame:
    """Where the signed root of the loss reaches the normal quantiles; NaN if aliased."""
    tails, limits = tail_probabilities(level), np.full((len(places), 2), np.nan)
    reach = float(t_quantiles(1 - (1 - level) / 8, df))
    steps = reach / _STEPS_TO_THE_LIMIT * errors
    if not np.isfinite(steps[estimates.notna()]).all():
        raise FitError("The likelihood cannot be profiled without residual degrees of freedom.")
    with Job("profiling", len(places)) as job:
        for row, place in enumerate(places):
            if not math.isnan(centre := estimates.iloc[place]):
                points = [(centre, 0.0)]
                for step in (-steps[place], steps[place]):
                    values = [centre + count * step for count in range(1, _MOST_STEPS + 1)]
                    roots = _roots(losses(place, values), reach)
                    points += zip(values, np.copysign(roots, step), strict=False)
                limits[row] = _crossings(points, list(tails.values()))
            job.advance()
    return pd.DataFrame(limits, estimates.index[places], list(tails))


def _roots(losses: Iterator[float], reach: float) -> list[float]:
    """The roots of the losses on one side, up to the first that is beyond `reach`."""
    roots = []
    for loss in losses:
        if not loss > -_NEGLIGIBLE_GAIN:
            raise FitError(
                "profiling has found a better solution, so original fit had not converged. "
                "Raise maxit, or use confint_default()."
            )
        roots.append(math.sqrt(max(loss, 0)))
        if roots[-1] >= reach:
            break
    return roots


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
