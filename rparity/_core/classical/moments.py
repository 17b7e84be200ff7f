"""Means and sums of products with R's bits, as quickly as R makes them of long vectors."""

import math
import platform
from typing import Any

import numpy as np

from rparity._core.values.arrays import Floats

# Below this, NumPy is done before Numba is imported.
_SHORTEST_FOR_A_KERNEL = 200_000
_HAS_80_BITS = platform.machine() == "x86_64" and np.finfo(np.longdouble).nmant == 63


def deviation_sum(x: Floats, x_centre: Any, y: Floats | None = None, y_centre: Any = 0) -> Any:
    """The running sum, in long double, of x less its centre, times the same of y if given."""
    if _HAS_80_BITS and len(x) >= _SHORTEST_FOR_A_KERNEL:
        from rparity._core.classical import extended

        cells = np.array([x_centre, y_centre, 0], dtype=np.longdouble)
        if y is None:
            extended.add_deviations(cells.view(np.uint8), _plain(x))
        else:
            extended.add_products(cells.view(np.uint8), _plain(x), _plain(y))
        return cells[-1]
    with np.errstate(invalid="ignore"):
        terms = x.astype(np.longdouble) - x_centre
        if y is not None:
            terms *= y.astype(np.longdouble) - y_centre
        return 0 - np.subtract.reduce(terms, initial=0)  # unlike a sum, never taken pairwise


def mean(values: Floats) -> float:
    """R's `mean`, which corrects its first estimate in a second pass."""
    if not len(values):
        return math.nan
    estimate = deviation_sum(values, 0) / len(values)
    if np.isfinite(estimate):
        estimate += deviation_sum(values, estimate) / len(values)
    return float(estimate)


def mean_and_variance(values: Floats) -> tuple[float, float]:
    """R's `mean` and `var`."""
    centre = mean(values)
    if len(values) < 2:
        return centre, math.nan
    return centre, float(deviation_sum(values, centre, values, centre) / (len(values) - 1))


def _plain(values: Floats) -> Floats:
    """Contiguous and read-only, so that the kernels are compiled for one type."""
    view = np.ascontiguousarray(values, dtype=float).view()
    view.flags.writeable = False
    return view
