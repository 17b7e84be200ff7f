"""The functions that learn constants from the training rows: `poly`, `scale`, `ns` and `bs`."""

import math
from typing import Any

import numpy as np

from rparity._core.errors import FormulaError, warn
from rparity._core.formula.operators import binary, numbers_of
from rparity._core.formula.polynomials import by_recurrence, column_sums, orthogonal_polynomials
from rparity._core.formula.scalars import is_true, one_number
from rparity._core.values.arithmetic import column_mean, long_sum, mean, quantiles
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector

Constants = dict[str, Any]

_MOST_COLUMNS = 1_000


def poly(
    constants: Constants, /, x: Vector, degree: Vector | None = None, *, raw: Vector | None = None
) -> Vector:
    """Orthogonal polynomials, or with `raw` plain powers."""
    values, count = _one_column(x), _count("degree", degree, 1)
    if is_true("raw", raw):
        powers = (Vector("double", np.array([power + 1.0])) for power in range(count))
        base = Vector("double", values)
        return _numbered(np.column_stack([binary("^", base, power).values for power in powers]))
    if constants:
        monic = by_recurrence(values, constants["centres"], constants["squares"])
    else:
        monic = _fitted_polynomials(constants, values, count)
    return _numbered((monic / np.sqrt(constants["squares"]))[:, 1:])


def _fitted_polynomials(constants: Constants, values: Floats, degree: int) -> Floats:
    if not np.isfinite(values).all():
        raise FormulaError("missing and infinite values are not allowed in poly")
    centre = mean(values)
    centred = values - centre
    has_enough = degree < len(np.unique(values))
    monic, rank = orthogonal_polynomials(centred, degree) if has_enough else (centred, 0)
    if rank <= degree:
        raise FormulaError("degree must be less than the number of clearly distinct values")
    constants["squares"] = column_sums(monic**2)
    constants["centres"] = column_sums(centred[:, None] * monic**2) / constants["squares"] + centre
    return monic


def scale(
    constants: Constants, /, x: Vector, center: Vector | None = None, scale: Vector | None = None
) -> Vector:
    """Centre and divide; each option is TRUE, FALSE or the number to use."""
    values = _one_column(x)
    if not constants:
        present = values[~np.isnan(values)]
        constants["center"] = _constant("center", center, column_mean(present), 0)
        squares = np.square(present - constants["center"])
        spread = math.sqrt(long_sum(squares) / max(1, len(present) - 1))
        constants["scale"] = _constant("scale", scale, spread, 1)
    return Vector("matrix", ((values - constants["center"]) / constants["scale"])[:, None])


def _constant(name: str, option: Vector | None, if_true: float, if_false: float) -> float:
    if option is None or option.kind == "logical":
        return if_true if is_true(name, option, default=True) else if_false
    return one_number(name, option)


def basis_spline(
    constants: Constants,
    /,
    x: Vector,
    df: Vector | None = None,
    knots: Vector | None = None,
    degree: Vector | None = None,
    intercept: Vector | None = None,
    Boundary_knots: Vector | None = None,
) -> Vector:
    """B-splines, which continue beyond the boundary as the polynomials that they end in."""
    values, order = _one_column(x), _count("degree", degree, 3) + 1
    first = 0 if is_true("intercept", intercept) else 1
    if not constants:
        constants["knots"] = _knots(values, df, knots, Boundary_knots, order, order - first)
    all_knots = constants["knots"]
    if ((values < all_knots[0]) | (values > all_knots[-1])).any():
        warn("some 'x' values beyond boundary knots may cause ill-conditioned bases")
    return _numbered(_splines(all_knots, order)(values)[:, first:])


def natural_spline(
    constants: Constants,
    /,
    x: Vector,
    df: Vector | None = None,
    knots: Vector | None = None,
    intercept: Vector | None = None,
    Boundary_knots: Vector | None = None,
) -> Vector:
    """Cubic splines that are straight beyond the boundary."""
    values = _one_column(x)
    first = 0 if is_true("intercept", intercept) else 1
    if not constants:
        constants["knots"] = _knots(values, df, knots, Boundary_knots, 4, 2 - first)
    splines, boundary = _splines(constants["knots"], 4), constants["knots"][[0, -1]]
    if constants["knots"][-5] == boundary[1]:
        raise FormulaError("an interior knot lies on the right boundary knot; give other knots")
    inside = np.clip(values, *boundary)
    basis = splines(inside) + (values - inside)[:, None] * splines(inside, nu=1)
    rotation, _ = np.linalg.qr(splines(boundary, nu=2)[:, first:].T, mode="complete")
    return _numbered((basis[:, first:] @ rotation)[:, 2:])


def _knots(
    values: Floats,
    df: Vector | None,
    knots: Vector | None,
    boundary: Vector | None,
    order: int,
    columns_without_knots: int,
) -> Floats:
    """The interior knots, between `order` copies of each boundary knot."""
    present = values[~np.isnan(values)]
    limits = present if boundary is None else _one_column(boundary)
    if not np.isfinite(limits).all() or len(np.unique(limits)) < 2:
        raise FormulaError("a spline needs finite values, of which at least two differ")
    low, high = limits.min(), limits.max()
    inside = present[(present >= low) & (present <= high)]
    if knots is not None:
        interior = np.sort(_one_column(knots))
    else:
        count = max(0, _count("df", df, 1) - columns_without_knots) if len(inside) else 0
        interior = quantiles(inside, np.linspace(0, 1, count + 2)[1:-1]) if count else np.empty(0)
        interior = _off_the_boundary(interior, low, high)
    if len(interior) > _MOST_COLUMNS or not ((interior >= low) & (interior <= high)).all():
        raise FormulaError("knots must lie within the boundary knots, and be at most 1,000")
    return np.concatenate([[low] * order, interior, [high] * order])


def _off_the_boundary(knots: Floats, *boundary: float) -> Floats:
    """Move knots that ties put on the boundary an eighth of the way to the next knot."""
    moved = knots.copy()
    for limit in boundary:
        others = moved[moved != limit]
        if len(others):
            moved[moved == limit] += (others[np.abs(others - limit).argmin()] - limit) / 8
        elif len(moved):
            warn("all interior knots match a boundary knot")
    if (moved != knots).any():
        warn("shoving 'interior' knots matching boundary knots to inside")
    return moved


def _splines(knots: Floats, order: int) -> Any:
    from scipy.interpolate import BSpline

    # An interior knot on the right boundary gives a spline without width, which is zero.
    count, surplus = len(knots) - order, int((knots == knots[-1]).sum()) - order
    return BSpline(knots[: len(knots) - surplus], np.eye(count - surplus, count), order - 1)


def _one_column(x: Vector) -> Floats:
    if x.is_matrix and x.values.shape[1] != 1:
        raise FormulaError("it needs one column of numbers")
    return numbers_of(x).ravel()


def _count(name: str, option: Vector | None, default: int) -> int:
    count = one_number(name, option, default)
    if not 1 <= count <= _MOST_COLUMNS:
        raise FormulaError(f"{name} must be between 1 and {_MOST_COLUMNS:,}")
    return int(count)


def _numbered(basis: Floats) -> Vector:
    return Vector("matrix", basis, columns=tuple(str(i + 1) for i in range(basis.shape[1])))
