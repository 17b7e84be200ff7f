"""The errors of held-out rows, at every size of tree."""

import math

from rparity._core.runtime.job import STOP
from rparity._core.runtime.kernel import helper, lean_kernel
from rparity._core.values.arrays import Floats, Ints
from rparity.rpart._kernels.layout import ANOVA, POISSON, Records, Response
from rparity.rpart._kernels.pointers import after, at, bare

# The lines of a table that has a column for each row of the table of complexities.
SUMS, SQUARES, LATEST, THRESHOLDS = range(4)


@lean_kernel
def add_errors(
    target: Response,
    square_roots: bool,
    tree: Records,
    values: Floats,
    held_out: Ints,
    table: Floats,
    signals: Ints,
) -> None:
    """Add the errors of rows to the `table`, whose thresholds descend.

    `held_out` has the rows in one line, and the nodes where they end in another.
    """
    response, nodes, sizes, count = bare(target), bare(tree), table.shape[1], held_out.shape[1]
    sums, squares = after(bare(table), SUMS * sizes), after(bare(table), SQUARES * sizes)
    latest, thresholds = after(bare(table), LATEST * sizes), after(bare(table), THRESHOLDS * sizes)
    for turn in range(count):
        if bare(signals)[STOP]:
            return
        row, position, later = bare(held_out)[turn], int(bare(held_out)[count + turn]), sizes
        if at(nodes, position).right:
            # Where a row is stuck, R charges it the error of the last row that was not.
            later = _first_below(thresholds, later, at(nodes, position).complexity)
        while later:
            parent = at(nodes, position).parent
            first = _first_below(thresholds, later, at(nodes, parent).complexity) if position else 0
            fitted = bare(values)[position * values.shape[1]]
            error = _error(response, len(target.loss), square_roots, row, fitted)
            for size in range(first, later):
                latest[size] = error
            position, later = parent, first
        weight = response.weights[row]
        for size in range(sizes):
            sums[size] += latest[size] * weight
            squares[size] += latest[size] * latest[size] * weight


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
