"""Orthogonal polynomials, for `poly` and for the contrasts of ordered factors."""

import numpy as np

from rparity._core.formula.householder import Householder
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats


def orthogonal_polynomials(centred: Floats, degree: int) -> tuple[Floats, int]:
    """The monic polynomials of degrees 0 to `degree`, and how many of them survive rounding.

    As in R, the others come last, and are orthogonal but no longer polynomials.
    """
    with np.errstate(over="ignore"):
        powers = np.column_stack([centred**power for power in range(degree + 1)])
    if not np.isfinite(powers).all():
        return powers, 0
    qr = complete = Householder(powers)
    if len(qr.kept) <= degree:
        order = [*qr.kept, *np.setdiff1d(np.arange(degree + 1), qr.kept)]
        complete = Householder(powers[:, order], 0)
    lengths = np.ones(degree + 1)
    lengths[complete.kept] = complete.upper[:, complete.kept].diagonal()
    return np.column_stack([qr.basis_vector(*pair) for pair in enumerate(lengths)]), len(qr.kept)


def column_sums(matrix: Floats) -> Floats:
    """R's `colSums`."""
    return np.array([long_sum(column) for column in matrix.T])


def by_recurrence(values: Floats, centres: Floats, squares: Floats) -> Floats:
    """The same polynomials at other values, from their weighted centres and squared lengths."""
    columns = [np.ones(len(values)), values - centres[0]]
    for degree in range(1, len(squares) - 1):
        ratio = squares[degree] / squares[degree - 1]
        columns.append((values - centres[degree]) * columns[-1] - ratio * columns[-2])
    return np.column_stack(columns)
