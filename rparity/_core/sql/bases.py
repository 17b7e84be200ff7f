"""The columns of `poly`, `scale`, `ns` and `bs` in SQL, from the constants of the fit."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rparity._core.formula.bases import Constants
from rparity._core.sql.expressions import Sql, case, sql
from rparity._core.sql.functions import polynomial
from rparity._core.sql.query import Query
from rparity._core.values.arrays import Floats


def orthogonal_polynomials(query: Query, x: Sql, constants: Constants) -> list[Sql]:
    """By their three-term recurrence."""
    centres, squares = constants["centres"], constants["squares"]
    monic: list[Any] = [1.0, query.kept(x - centres[0])]
    for degree in range(1, len(squares) - 1):
        ratio = squares[degree] / squares[degree - 1]
        monic.append(query.kept((x - centres[degree]) * monic[-1] - ratio * monic[-2]))
    return [column / math.sqrt(square) for column, square in zip(monic, squares, strict=True)][1:]


def splines(
    query: Query, x: Sql, knots: Floats, basis_at: Callable[[Floats], Floats], *, natural: bool
) -> list[Sql]:
    """Between two knots each column is one polynomial, which a few of its values determine."""
    degree = 3 if natural else int((knots == knots[0]).sum()) - 1
    edges = np.unique(knots)
    pieces = [(start, end, degree) for start, end in itertools.pairwise(edges)]
    if natural:
        span = edges[-1] - edges[0]
        pieces = [(edges[0] - span, edges[0], 1), *pieces, (edges[-1], edges[-1] + span, 1)]
    by_piece = []
    for start, end, power in pieces:
        nodes = np.polynomial.chebyshev.chebpts1(power + 1)
        middle, half = (start + end) / 2, (end - start) / 2
        points = middle + half * nodes
        powers = np.vander((points - middle) / half, increasing=True)
        local = query.kept((x - middle) / half)
        columns = np.linalg.solve(powers, basis_at(points)).T
        by_piece.append([polynomial(query, local, c.tolist()) if c.any() else 0.0 for c in columns])
    conditions = [x < end for _, end, _ in pieces[:-1]] + [~x.is_null()]
    return [
        sql(case(zip(conditions, column, strict=True))) for column in zip(*by_piece, strict=True)
    ]
