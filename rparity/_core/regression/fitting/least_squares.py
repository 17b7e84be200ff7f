"""Weighted least squares, with R's rule for aliased columns.

A matrix that is an array takes R's own order of arithmetic. Small problems need that, because
their printed digits often lie on a rounding tie, and so do ill-conditioned ones of any size. Large
matrices are packed, and go to `many_rows.py`, which is imported only then since it needs Numba.
"""

import numpy as np

from rparity._core.formula.householder import Householder
from rparity._core.regression.fitting.blocks import over_rows
from rparity._core.regression.fitting.links import EPSILON
from rparity._core.regression.fitting.packed import Matrix, PackedMatrix
from rparity._core.regression.fitting.solution import WORST_CONDITION, Solution, condition
from rparity._core.values.arrays import Floats

_MOST_EXACT_ROWS = 10_000  # beyond this, R's own last bits depend on its BLAS's threads
_MOST_EXACT_WORK = 2e7
_CACHED_CELLS = 180_000


def is_small(rows: int, columns: int) -> bool:
    """Whether a model matrix of this shape is always decomposed exactly as in R."""
    work = rows * columns * min(rows, columns)
    return not work or (rows <= _MOST_EXACT_ROWS and work <= _MOST_EXACT_WORK)


def packed_if_large(x: Matrix) -> Matrix:
    """The form in which a fit takes the matrix."""
    return x if isinstance(x, PackedMatrix) or is_small(*x.shape) else PackedMatrix.of_array(x)


def solve(x: Matrix, y: Floats, roots: Floats, tolerance: float, refines: bool = True) -> Solution:
    """Minimise the sum of (roots * (y - x b))^2. Unless it `refines`, ten digits may be all."""
    if not isinstance(x, PackedMatrix):
        return _exactly(x, y, roots, tolerance)
    from rparity._core.regression.fitting.many_rows import solved_in_blocks

    found = solved_in_blocks(x, y, roots, tolerance, refines)
    return found or _exactly(x.dense(), y, roots, tolerance)


def product(x: Matrix, coefficients: Floats, rows: slice | None = None) -> Floats:
    """The matrix, or some of its rows, times the vector."""
    if not isinstance(x, PackedMatrix):
        return (x if rows is None else x[rows]) @ coefficients
    from rparity._core.regression.fitting.many_rows import product_of_rows

    return product_of_rows(x, rows or slice(0, len(x)), coefficients)


def column_products(x: Matrix, values: Floats) -> Floats:
    """The vector times the matrix."""
    if not isinstance(x, PackedMatrix):
        return values @ x
    from rparity._core.regression.fitting.many_rows import transposed_product

    return transposed_product(x, slice(0, len(x)), values)


def leverages(x: Floats, roots: Floats, solution: Solution) -> Floats:
    """The diagonal of the hat matrix; a value within rounding of 1 is 1."""
    hat = np.zeros(len(x))
    if is_small(*x.shape) or condition(solution.triangle) > WORST_CONDITION:
        qr = _decomposed(x[:, solution.kept], roots, 0)
        hat[roots > 0] = sum(qr.basis_vector(place) ** 2 for place in range(len(qr.kept)))
        return np.where(hat >= 1 - 10 * EPSILON, 1, hat)
    hat = roots**2 * squared_lengths(x, solution)
    return np.where(hat >= 1 - 1e-10, 1, hat)


def squared_lengths(x: Floats, solution: Solution) -> Floats:
    """For each row, x'(X'WX)^-1 x over the kept columns."""
    inverse, result = solution.inverse_triangle(), np.empty(len(x))
    step = max(_CACHED_CELLS // (x.shape[1] + 1), 4 * x.shape[1])

    def fill(share: slice) -> None:
        for start in range(share.start, share.stop, step):
            rows = slice(start, min(start + step, share.stop))
            result[rows] = np.square(x[rows, solution.kept] @ inverse).sum(axis=1)

    over_rows(fill, x.shape)
    return result


def _decomposed(x: Floats, roots: Floats, tolerance: float) -> Householder:
    """R's decomposition of the rows that have weight; `roots` are the weights' square roots."""
    weighted = x * roots[:, None]
    return Householder(weighted if roots.all() else weighted[roots > 0], tolerance)


def _exactly(x: Floats, y: Floats, roots: Floats, tolerance: float) -> Solution:
    qr = _decomposed(x, roots, tolerance)
    rotated, rank = qr.rotated((y * roots)[roots > 0]), len(qr.kept)
    coefficients, effects = np.zeros(x.shape[1]), rotated[:rank].copy()
    coefficients[qr.kept] = qr.solved(rotated)
    rotated[:rank] = 0
    return Solution(coefficients, qr.kept, qr.upper, effects, qr.rotated_back(rotated))
