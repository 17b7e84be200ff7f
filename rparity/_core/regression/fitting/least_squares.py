"""Weighted least squares, with R's rule for aliased columns.

Small problems take R's own order of arithmetic, because their printed digits often lie on a
rounding tie. Large ones are first reduced, block by block, to one small triangle: by the normal
equations if they are well conditioned, and otherwise by QR.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import linalg

from rparity._core.formula.householder import Householder
from rparity._core.regression.fitting.blocks import one_blas_thread, over_rows, pieces
from rparity._core.regression.fitting.links import EPSILON
from rparity._core.values.arrays import Floats, Ints

_MOST_EXACT_ROWS = 10_000  # beyond this, R's own last bits depend on its BLAS's threads
_MOST_EXACT_WORK = 2e7
_WORST_CONDITION = 300  # the normal equations lose its square, which leaves ten digits
_HARMLESS_CONDITION = 15


class Solution(NamedTuple):
    """The fit of one response to the weighted columns."""

    coefficients: Floats  # 0 for an aliased column
    kept: Ints  # the columns that are not aliased
    upper: Floats  # R of the QR decomposition: a row for each kept column, and every column
    effects: Floats  # the response in the orthonormal basis of the kept columns
    residuals: Floats | None = None  # weighted, of the rows with weight, if they come for free

    @property
    def triangle(self) -> Floats:
        """The square part of `upper`, for the kept columns."""
        return self.upper[:, self.kept]

    def inverse_triangle(self) -> Floats:
        """The matrix that makes the weighted, kept columns orthonormal."""
        return linalg.lapack.dtrtri(self.triangle)[0] if len(self.kept) else self.triangle


def is_small(x: Floats) -> bool:
    """Whether the model matrix is decomposed exactly as in R."""
    return len(x) <= _MOST_EXACT_ROWS and x.size * min(x.shape) <= _MOST_EXACT_WORK


def decomposed(x: Floats, roots: Floats, tolerance: float) -> Householder:
    """R's decomposition of the rows that have weight; `roots` are the weights' square roots."""
    weighted = x * roots[:, None]
    return Householder(weighted if roots.all() else weighted[roots > 0], tolerance)


@one_blas_thread
def solve(
    x: Floats, y: Floats, roots: Floats, tolerance: float, near: Floats | None = None
) -> Solution:
    """Minimise the sum of (roots * (y - x b))^2. A guess `near` b saves a pass over large data."""
    if is_small(x) or not x.size:
        return _exactly(x, y, roots, tolerance)
    by_gram = _by_normal_equations(x, y, roots, tolerance, near) if len(x) > x.shape[1] else None
    return by_gram or _by_blocked_qr(x, y, roots, tolerance)


def product(x: Floats, coefficients: Floats) -> Floats:
    """The matrix times the vector."""
    result = np.empty(len(x))
    over_rows(lambda rows: np.matmul(x[rows], coefficients, out=result[rows]), x.shape)
    return result


@one_blas_thread
def leverages(x: Floats, roots: Floats, solution: Solution) -> Floats:
    """The diagonal of the hat matrix; a value within rounding of 1 is 1."""
    hat = np.zeros(len(x))
    if is_small(x):
        qr = decomposed(x[:, solution.kept], roots, 0)
        hat[roots > 0] = sum(qr.basis_vector(place) ** 2 for place in range(len(qr.kept)))
        return np.where(hat >= 1 - 10 * EPSILON, 1, hat)
    hat = roots**2 * squared_lengths(x, solution)
    return np.where(hat >= 1 - 1e-10, 1, hat)


def squared_lengths(x: Floats, solution: Solution) -> Floats:
    """For each row, x'(X'WX)^-1 x over the kept columns."""
    inverse, result = solution.inverse_triangle(), np.empty(len(x))

    def fill(share: slice) -> None:
        for rows in pieces(share, x.shape[1]):
            result[rows] = np.square(x[rows, solution.kept] @ inverse).sum(axis=1)

    over_rows(fill, x.shape)
    return result


def _exactly(x: Floats, y: Floats, roots: Floats, tolerance: float) -> Solution:
    qr = decomposed(x, roots, tolerance)
    rotated, rank = qr.rotated((y * roots)[roots > 0]), len(qr.kept)
    coefficients, effects = np.zeros(x.shape[1]), rotated[:rank].copy()
    coefficients[qr.kept] = qr.solved(rotated)
    rotated[:rank] = 0
    return Solution(coefficients, qr.kept, qr.upper, effects, qr.rotated_back(rotated))


def _weighted_pieces(x: Floats, y: Floats, roots: Floats, share: slice) -> Iterator[Floats]:
    """The weighted rows with the response as a last column. Each piece reuses the one before."""
    buffer = None
    for rows in pieces(share, x.shape[1]):
        if buffer is None or len(buffer) != rows.stop - rows.start:
            buffer = np.empty((rows.stop - rows.start, x.shape[1] + 1), order="F")
        np.multiply(x[rows], roots[rows, None], out=buffer[:, :-1])
        np.multiply(y[rows], roots[rows], out=buffer[:, -1])
        yield buffer


def _by_normal_equations(
    x: Floats, y: Floats, roots: Floats, tolerance: float, near: Floats | None
) -> Solution | None:
    def gram_of(share: slice) -> Floats:
        gram = np.zeros((x.shape[1] + 1,) * 2)
        for piece in _weighted_pieces(x, y, roots, share):
            if near is not None:
                piece[:, -1] -= piece[:, :-1] @ near
            gram += piece.T @ piece
        return gram

    def correction_of(share: slice) -> Floats:
        return (roots[share] ** 2 * (y[share] - x[share] @ coefficients)) @ x[share]

    gram = np.sum(over_rows(gram_of, x.shape), axis=0)
    condition = _condition(gram[:-1, :-1]) if np.isfinite(gram).all() else math.inf
    if condition > _WORST_CONDITION or condition * tolerance > 1:
        return None
    upper = linalg.cholesky(gram[:-1, :-1])
    coefficients = linalg.cho_solve((upper, False), gram[:-1, -1])
    if near is not None:
        coefficients += near
    elif condition > _HARMLESS_CONDITION:
        # A second solution, for what the first left over, restores the last digits.
        left_over = np.sum(over_rows(correction_of, x.shape), axis=0)
        coefficients += linalg.cho_solve((upper, False), left_over)
    return Solution(coefficients, np.arange(x.shape[1]), upper, upper @ coefficients)


def _condition(gram: Floats) -> float:
    """The condition number of the columns, each scaled to length 1."""
    lengths = np.sqrt(gram.diagonal())
    if lengths.min() < 1e-140:  # their squares have lost digits
        return math.inf
    least, most = linalg.eigvalsh(gram / lengths / lengths[:, None])[[0, -1]]
    return math.sqrt(most / least) if least > 0 else math.inf


def _by_blocked_qr(x: Floats, y: Floats, roots: Floats, tolerance: float) -> Solution:
    def triangle_of(share: slice) -> Floats:
        return _merged([_triangle(piece) for piece in _weighted_pieces(x, y, roots, share)])

    reduced = _merged(over_rows(triangle_of, x.shape))
    kept = _pass_over_aliased(reduced, tolerance)
    upper, effects = reduced[: len(kept), :-1], reduced[: len(kept), -1]
    coefficients = np.zeros(x.shape[1])
    coefficients[kept] = linalg.solve_triangular(upper[:, kept], effects, check_finite=False)
    return Solution(coefficients, kept, upper, effects)


def _triangle(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, "r"))


def _merged(triangles: list[Floats]) -> Floats:
    return triangles[0] if len(triangles) == 1 else _triangle(np.vstack(triangles))


def _pass_over_aliased(reduced: Floats, tolerance: float) -> Ints:
    """Find the columns to keep, and rotate the rows so that those form a triangle again."""
    lengths = np.hypot.reduce(reduced, axis=0)
    kept: list[int] = []
    for place in range(reduced.shape[1] - 1):
        rest = reduced[len(kept) : place + 1, place:]
        length = linalg.norm(rest[:, 0], check_finite=False)
        if not length or length < tolerance * lengths[place]:
            continue
        kept.append(place)
        if len(rest) > 1:
            mirror = rest[:, 0] / np.copysign(length, rest[0, 0])
            mirror[0] += 1
            rest -= np.outer(mirror, mirror @ rest / mirror[0])
            rest[1:, 0] = 0
    return np.array(kept, dtype=np.intp)
