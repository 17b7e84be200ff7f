"""The errors of held-out rows, at every size of tree."""

import math
from typing import NamedTuple

from rparity._core.runtime.job import STOP
from rparity._core.runtime.kernel import lean_kernel
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.layout import ANOVA, POISSON, Records, Response
from rparity.rpart._kernels.plain import helper
from rparity.rpart._kernels.pointers import after, at, bare


class Scoring(NamedTuple):
    """What all folds share. The last three have an item for each size of tree."""

    response: Response
    square_roots: bool
    folds: Ints  # by row
    ends: Ints
    signals: Ints
    sums: Floats
    squares: Floats
    latest: Floats


@lean_kernel
def add_errors(
    arrays: Scoring, first_fold: int, trees: Records, values: Floats, thresholds: Floats
) -> None:
    """Add the errors of some folds, of which each has a line of descending `thresholds`."""
    scoring, nodes, (folds, sizes) = bare(arrays), bare(trees), thresholds.shape
    for fold in range(folds):
        limits = after(bare(thresholds), fold * sizes)
        for row in range(len(arrays.folds)):
            if scoring.folds[row] != first_fold + fold or scoring.signals[STOP]:
                continue
            position, later = scoring.ends[row], sizes
            if at(nodes, position).right:
                # Where a row is stuck, R charges it the error of the last row that was not.
                later = _first_below(limits, later, at(nodes, position).complexity)
            while later:
                parent, first = at(nodes, position).parent, 0
                if parent != position:
                    first = _first_below(limits, later, at(nodes, parent).complexity)
                fitted = bare(values)[position * values.shape[1]]
                error = _error(
                    scoring.response, len(arrays.response.loss), scoring.square_roots, row, fitted
                )
                for size in range(first, later):
                    scoring.latest[size] = error
                position, later = parent, first
            weight = scoring.response.weights[row]
            for size in range(sizes):
                error = scoring.latest[size]
                scoring.sums[size] += error * weight
                scoring.squares[size] += error * error * weight


@helper
def _first_below(thresholds: Floats, end: int, complexity: float) -> int:
    while end and thresholds[end - 1] < complexity:
        end -= 1
    return end


@helper
def _error(response: Response, classes: int, square_roots: bool, row: int, fitted: float) -> float:
    y = response.y[row]
    if response.method == ANOVA:
        return (y - fitted) * (y - fitted)
    if response.method != POISSON:
        # R reads the loss matrix transposed here, and only here.
        return response.prior_ratios[int(y)] * response.loss[(int(fitted) - 1) * classes + int(y)]
    expected = fitted * response.time[row]
    if square_roots:
        difference = math.sqrt(y) - math.sqrt(expected)
        return difference * difference
    return -2 * ((y - expected) + (y * math.log(expected / y) if y > 0 else 0.0))
