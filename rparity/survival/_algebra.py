"""The linear algebra that the Newton steps of both kinds of model share."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from rparity._core.formula.design import Design
from rparity._core.formula.frame import ModelFrame
from rparity._core.regression.checks import finite_products
from rparity._core.regression.fitting.blocks import over_rows
from rparity._core.values.arrays import Floats

# A difference that is a smaller share of the sums behind it is their rounding.
ROUNDING = 1e-13
_CACHED_CELLS = 32_768
_FEWEST_ROWS = 256


class Inverse:
    """The generalised inverse of a symmetric matrix, by LDL' in column order without pivoting.

    A column whose pivot is below `tolerance` times the largest diagonal entry is left out, and has
    zeros in `matrix`. So of two dependent columns it is the later one that goes, as in R.
    If `is_absolute`, the bound is `tolerance` itself, or what may be rounding in that column.
    """

    @np.errstate(all="ignore")
    def __init__(self, matrix: Floats, tolerance: float, *, is_absolute: bool = False) -> None:
        size = len(matrix)
        bounds = np.full(size, tolerance * (np.nanmax(matrix.diagonal(), initial=0) or 1))
        if is_absolute:
            bounds = np.maximum(tolerance, ROUNDING * np.abs(matrix.diagonal()))
        lower, pivots = np.zeros((size, size)), np.zeros(size)
        self.is_indefinite = False
        for j, bound in enumerate(bounds):
            column = matrix[j:, j] - lower[j:, :j] @ (pivots[:j] * lower[j, :j])
            if bound <= column[0] < np.inf and column[0] > 0:
                pivots[j], lower[j:, j] = column[0], column / column[0]
            self.is_indefinite |= column[0] < -8 * bound
        self.kept = pivots > 0
        self.rank = int(self.kept.sum())
        self.matrix = np.zeros((size, size))
        if self.rank:
            cells = np.ix_(self.kept, self.kept)
            root = linalg.lapack.dtrtri(lower[cells], lower=True)[0]
            root /= np.sqrt(pivots[self.kept])[:, None]
            self.matrix[cells] = root.T @ root

    def quadratic_form(self, vector: Floats) -> float:
        """The vector on both sides of the inverse."""
        return float(vector @ self.matrix @ vector)


def in_blocks(task: Callable[[slice], Floats], shape: tuple[int, ...]) -> Floats:
    """The sum of `task` over blocks of a matrix's rows that fit the cache, on threads."""
    step = max(_FEWEST_ROWS, _CACHED_CELLS // max(shape[1], 1))

    def over_share(share: slice) -> Floats:
        total = task(slice(share.start, min(share.start + step, share.stop)))
        for start in range(share.start + step, share.stop, step):
            total += task(slice(start, min(start + step, share.stop)))
        return total

    return np.sum(over_rows(over_share, shape), axis=0)


def weighted_products(x: Floats, weights: Floats) -> Floats:
    """X'WX, without a copy of X."""
    if (weights < 0).any():
        return in_blocks(lambda rows: (x[rows] * weights[rows, None]).T @ x[rows], x.shape)
    roots = np.sqrt(weights)

    def symmetric(rows: slice) -> Floats:
        block = x[rows] * roots[rows, None]
        return block.T @ block

    return in_blocks(symmetric, x.shape)


def row_products(x: Floats, coefficients: Floats) -> Floats:
    """X times a vector. Unlike BLAS, it gives equal rows equal bits, which ranks need."""
    return np.einsum("ij,j->i", np.ascontiguousarray(x), coefficients)


def quadratic_forms(x: Floats, covariance: Floats) -> Floats:
    """The variance of each row's product with the coefficients."""
    return np.einsum("ij,ij->i", x @ covariance, x)


def matrix_by_rows(frame: ModelFrame, design: Design) -> Floats:
    """The model matrix, stored by row. It is built in parts, so that it is never there twice."""
    x = np.empty((len(frame), len(design.names)))
    labels = {part.label for parts in design.parts for part in parts}

    def fill(share: slice) -> None:
        step = max(_FEWEST_ROWS, 8 * _CACHED_CELLS // max(x.shape[1], 1))
        for start in range(share.start, share.stop, step):
            rows = slice(start, min(start + step, share.stop))
            variables = {label: frame.variables[label].take(rows) for label in labels}  # type: ignore[arg-type]
            x[rows] = design.matrix(variables, rows.stop - rows.start)

    over_rows(fill, x.shape)
    return finite_products(frame, design, x)


def takes_only(x: Floats, values: tuple[float, ...]) -> np.ndarray:
    """For each column, whether it has no other values."""
    found = np.asarray(np.isin(x[:_FEWEST_ROWS], values).all(axis=0))
    if len(x) > _FEWEST_ROWS and found.any():

        def others(rows: slice) -> Floats:
            block = x[rows][:, found]
            return np.logical_and.reduce([block != value for value in values]).any(axis=0) + 0.0

        found[found] = in_blocks(others, x.shape) == 0
    return found
