"""The errors of held-out rows, at every size of tree."""

import math
from typing import NamedTuple

from rparity._core.runtime.job import STOP
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.layout import ANOVA, POISSON, Response, Store
from rparity.rpart._kernels.summaries import weight_of


class Errors(NamedTuple):
    """One number for each row of the table of complexities."""

    latest: Floats
    sums: Floats
    squares: Floats


@lean_kernel
def add_errors(
    response: Response,
    square_roots: bool,
    store: Store,
    rows: Ints,
    ends: Ints,
    thresholds: Floats,
    errors: Errors,
    signals: Ints,
) -> None:
    """Add the errors of `rows`, which end at the nodes `ends`, under descending `thresholds`."""
    for place in range(len(rows)):
        if signals[STOP]:
            return
        row, position, later = rows[place], ends[place], len(thresholds)
        if store.nodes[position].right:
            # Where a row is stuck, R charges it the error of the last row that was not.
            while later and thresholds[later - 1] < store.nodes[position].complexity:
                later -= 1
        while later:
            parent, first = store.nodes[position].parent, 0
            if position:
                first = later
                while first and thresholds[first - 1] < store.nodes[parent].complexity:
                    first -= 1
            if first < later:
                error = _error(response, square_roots, row, store.values[position, 0])
                for size in range(first, later):
                    errors.latest[size] = error
            position, later = parent, first
        w = weight_of(response, row)
        for size in range(len(thresholds)):
            errors.sums[size] += errors.latest[size] * w
            errors.squares[size] += errors.latest[size] * errors.latest[size] * w


@helper
def _error(response: Response, square_roots: bool, row: int, fitted: float) -> float:
    y = response.y[row]
    if response.method == ANOVA:
        return (y - fitted) * (y - fitted)
    if response.method != POISSON:
        # R reads the loss matrix transposed here, and only here.
        return response.prior_ratios[int(y)] * response.loss[int(fitted) - 1, int(y)]
    expected = fitted * response.time[row]
    if square_roots:
        difference = math.sqrt(y) - math.sqrt(expected)
        return difference * difference
    return -2 * ((y - expected) + (y * math.log(expected / y) if y > 0 else 0.0))
