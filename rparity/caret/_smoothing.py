"""The R² of a local quadratic regression on one variable.

It is the loess of Cleveland and Grosse (1991), Statistics and Computing 1, 47-62, with R's
defaults: exact fits at the corners of a k-d tree, and cubic interpolation between them.
"""

import math

import numpy as np

from rparity._core.values.arrays import Floats

_SPAN, _CELL, _MARGIN = 0.75, 0.2, 0.005
_LEAST_SHARE_OF_VALUES = 0.2


def smooth_r_squared(x: Floats, y: Floats, *, as_text: bool) -> float:
    """The share of the variance that the curve explains.

    With few values it is that of a line, or `as_text` of their means. As in R, a row that lacks x
    counts as explained.
    """
    total = np.nansum((y - np.nanmean(y)) ** 2)
    complete = ~(np.isnan(x) | np.isnan(y))
    x, y = x[complete], y[complete]
    values, groups = np.unique(x, return_inverse=True)
    if len(values) < 2 or not total or not np.isfinite(x).all():
        return math.nan
    if len(values) / len(x) >= _LEAST_SHARE_OF_VALUES:
        fitted = _loess(x, y)
    elif as_text:
        fitted = (np.bincount(groups, y) / np.bincount(groups))[groups]
    else:
        fitted = np.polynomial.Polynomial.fit(x, y, 1)(x)
    return max(0.0, 1 - ((y - fitted) ** 2).sum() / total)


def _loess(x: Floats, y: Floats) -> Floats:
    from scipy.interpolate import CubicHermiteSpline

    ordered, margin = np.sort(x), _MARGIN * np.ptp(x)
    walls = ordered[0] - margin, ordered[-1] + margin
    corners = np.unique([*walls, *_cuts(ordered, math.floor(len(x) * _SPAN * _CELL), walls)])
    values, slopes = np.array([_local_fit(x - corner, y) for corner in corners]).T
    return CubicHermiteSpline(corners, values, slopes)(x)


def _cuts(ordered: Floats, most: int, walls: tuple[float, float]) -> list[float]:
    """Halve each cell that has too many points, below the gap that is nearest to its middle."""
    if len(ordered) <= most:
        return []
    middle = (len(ordered) - 1) // 2
    gaps = np.flatnonzero(np.diff(ordered))
    gaps = gaps[gaps >= len(ordered) % 2]  # R's search, up and down in turn, ends at the top
    last = gaps[np.argmin(np.abs(gaps - middle - 0.25))] if len(gaps) else middle
    if (cut := ordered[last]) in walls:
        return []
    below, above = np.split(ordered, [last + 1])
    return [*_cuts(below, most, (walls[0], cut)), cut, *_cuts(above, most, (cut, walls[1]))]


def _local_fit(offsets: Floats, y: Floats) -> Floats:
    """The value and slope at 0 of a quadratic, with tricube weights on the nearest points."""
    neighbours = math.floor(len(y) * _SPAN + 1e-5)
    reach = np.partition(np.abs(offsets), neighbours - 1)[neighbours - 1]
    if not reach:  # most points are here, and R gives none of them any weight
        return np.zeros(2)
    relative = offsets / reach
    roots = np.sqrt(np.clip(1 - np.abs(relative) ** 3, 0, None) ** 3)
    design = np.vander(relative, 3, increasing=True) * roots[:, None]
    # Too few distinct points leave the fit open; R takes the shortest on columns of length 1.
    lengths = np.where(design.any(axis=0), np.linalg.norm(design, axis=0), 1)
    return (np.linalg.lstsq(design / lengths, y * roots)[0] / lengths)[:2] / [1, reach]
