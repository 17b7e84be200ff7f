"""Least squares for many rows, which are reduced block by block to one small triangle.

The normal equations do that where they are well conditioned, and QR does it otherwise. Where even
that would leave R's digits, there is no answer here.
"""

import functools
import math

import numpy as np
from scipy import linalg

from rparity._core.regression.fitting import kernels
from rparity._core.regression.fitting.blocks import one_blas_thread, over_rows
from rparity._core.regression.fitting.packed import PackedMatrix
from rparity._core.regression.fitting.solution import WORST_CONDITION, Solution, condition
from rparity._core.values.arrays import Floats, Ints

_WORST_FOR_NORMAL_EQUATIONS = 300  # they lose its square, which leaves ten digits
_HARMLESS_CONDITION = 15
_GRAM_ROWS = 1_000
_QR_CELLS = 180_000


def product_of_rows(x: PackedMatrix, rows: slice, coefficients: Floats) -> Floats:
    """Those rows times the coefficients."""
    slots, result = x.slots, np.empty(rows.stop - rows.start)
    kernels.fill_product(slots.addresses, rows.start, slots.columns @ coefficients, result)
    return result


def transposed_product(x: PackedMatrix, rows: slice, values: Floats) -> Floats:
    """Each column's product with the values of those rows."""
    slots = x.slots
    sums = np.zeros(slots.columns.shape[0])
    kernels.add_transposed_product(slots.addresses, rows.start, values, sums)
    return sums @ slots.columns


@one_blas_thread
def solved_in_blocks(
    x: PackedMatrix, y: Floats, roots: Floats, tolerance: float, refines: bool
) -> Solution | None:
    """See `solve`."""
    y, roots = np.ascontiguousarray(y), np.ascontiguousarray(roots)
    has_gram = len(x) > x.shape[1]
    by_gram = _by_normal_equations(x, y, roots, tolerance, refines) if has_gram else None
    return by_gram or _by_qr(x, y, roots, tolerance)


def _gram(x: PackedMatrix, y: Floats, roots: Floats) -> Floats:
    """X'WX, with the response as a last column."""
    addresses, columns, _kept_alive = x.slots
    count, slots = len(addresses.numbers), columns.shape[0]
    lines, paired = count + 1, slots * (len(addresses.codes) > 1)

    def sums_of(share: slice) -> kernels.GramSums:
        sums = kernels.GramSums(
            *map(np.zeros, [(lines, lines), (lines + 1, slots), (paired, slots)])
        )
        room = np.empty((lines, _GRAM_ROWS)), np.empty(7, np.int64)
        kernels.add_gram(addresses, share.start, y[share], roots[share], sums, *room)
        return sums

    by_share = zip(*over_rows(sums_of, (len(x), slots)), strict=True)
    among, by_cell, pairs = (functools.reduce(np.add, parts) for parts in by_share)
    sums = by_cell.T
    # The products of each slot with the numbers and the response; those among numbers are halved.
    sums[:count, :-1] = (np.tril(among) + np.tril(among, -1).T)[:-1]
    sums[:count, :count] /= 2
    by_column, half = columns.T @ sums, np.zeros((x.shape[1] + 1,) * 2)
    half[:-1, np.append(columns.indices[:count], -1)] = by_column[:, :-1]
    if paired:
        half[:-1, :-1] += columns.T @ pairs @ columns
    gram = half + half.T
    gram[:-1, :-1] += (columns.T @ columns.multiply(sums[:, -1:])).toarray()
    return gram


def _by_normal_equations(
    x: PackedMatrix, y: Floats, roots: Floats, tolerance: float, refines: bool
) -> Solution | None:
    def correction_of(share: slice) -> Floats:
        left_over = y[share] - product_of_rows(x, share, coefficients)
        return transposed_product(x, share, roots[share] ** 2 * left_over)

    gram = _gram(x, y, roots)
    found = _gram_condition(gram[:-1, :-1]) if np.isfinite(gram).all() else math.inf
    if found > _WORST_FOR_NORMAL_EQUATIONS or found * tolerance > 1:
        return None
    upper = linalg.cholesky(gram[:-1, :-1])
    coefficients = linalg.cho_solve((upper, False), gram[:-1, -1])
    if refines and found > _HARMLESS_CONDITION:
        # A second solution, for what the first left over, restores the last digits.
        left_over = np.sum(over_rows(correction_of, x.shape), axis=0)
        coefficients += linalg.cho_solve((upper, False), left_over)
    return Solution(coefficients, np.arange(x.shape[1]), upper, upper @ coefficients)


def _gram_condition(gram: Floats) -> float:
    """The condition number of the columns, each scaled to length 1."""
    lengths = np.sqrt(gram.diagonal())
    if lengths.min() < 1e-140:  # their squares have lost digits
        return math.inf
    least, most = linalg.eigvalsh(gram / lengths / lengths[:, None])[[0, -1]]
    return math.sqrt(most / least) if least > 0 else math.inf


def _by_qr(x: PackedMatrix, y: Floats, roots: Floats, tolerance: float) -> Solution | None:
    def triangle_of(share: slice) -> Floats:
        triangles = []
        for rows, piece in x.pieces(share, max(_QR_CELLS // (x.shape[1] + 1), 4 * x.shape[1])):
            piece[:, -1] = y[rows]
            piece *= roots[rows, None]
            triangles.append(_triangle(piece))
        return _merged(triangles)

    reduced = _merged(over_rows(triangle_of, x.shape))
    kept = _pass_over_aliased(reduced, tolerance)
    upper, effects = reduced[: len(kept), :-1], reduced[: len(kept), -1]
    if condition(upper[:, kept]) > WORST_CONDITION:
        return None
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
