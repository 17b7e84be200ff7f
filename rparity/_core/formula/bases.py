"""The functions that learn constants from the training rows: `poly`, `scale`, `ns` and `bs`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rparity._core.errors import FormulaError, warn
from rparity._core.formula.householder import Householder
from rparity._core.formula.operators import binary, is_true, numbers_of, one_number
from rparity._core.values.arithmetic import column_mean, long_sum, mean, quantiles
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector

Constants = dict[str, Any]

_MOST_COLUMNS = 1_000


def poly(
    constants: Constants,
    /,
    *columns: Vector,
    x: Vector | None = None,
    degree: Vector | None = None,
    raw: Vector | None = None,
    simple: Vector | None = None,
) -> Vector:
    """Orthogonal polynomials in one variable or several, or with `raw` plain powers."""
    given = [*([] if x is None else [x]), *columns]
    # A single number after the variable is the degree, unless it is a second variable's only row.
    has_degree = "parts" in constants or degree is not None
    if len(given) == 2 and len(given[1]) == 1 and not (has_degree and len(given[0]) == 1):
        degree = given.pop()
    if len(given) == 1 and given[0].values.size == len(given[0]):
        count = _count("degree", degree, 1)
        # R records no constants of a simple one, and so computes it afresh on new data.
        constants = {} if is_true("simple", simple) else constants
        return _numbered(_powers(constants, _one_column(given[0]), count, is_true("raw", raw)))
    return _products(constants, given, _count("degree", degree, 1), is_true("raw", raw))


def polym(*columns: Vector, degree: Vector | None = None, raw: Vector | None = None) -> Vector:
    """Like `poly` of several variables, but computed afresh on new data, as in R."""
    return _products({}, columns, _count("degree", degree, 1), is_true("raw", raw))


def _products(constants: Constants, given: Sequence[Vector], degree: int, raw: bool) -> Vector:
    """All products of the variables' polynomials up to a total degree, the first one fastest."""
    columns = [column for vector in given for column in _columns(vector)]
    if len({len(column) for column in columns}) != 1:
        raise FormulaError("it needs variables of one length")
    if math.comb(degree + len(columns), degree) > _MOST_COLUMNS + 1:
        raise FormulaError(f"it would have more than {_MOST_COLUMNS:,} columns")
    parts: list[Constants] = [{} for _ in columns]
    parts = parts if raw else constants.setdefault("parts", parts)
    if len(parts) != len(columns):
        raise FormulaError(f"it had {len(parts)} variables in the fit, but has {len(columns)}")
    products: dict[tuple[int, ...], Floats] = {(): np.ones(len(columns[0]))}
    for column, part in zip(columns, parts, strict=True):
        factors = [np.ones(len(column)), *_powers(part, column, degree, raw).T]
        products = {
            (*degrees, power): product * factor
            for power, factor in enumerate(factors)
            for degrees, product in products.items()
            if sum(degrees) + power <= degree
        }
    names = tuple(".".join(map(str, degrees)) for degrees in products)
    return Vector("matrix", np.column_stack([*products.values()][1:]), columns=names[1:])


def _powers(constants: Constants, values: Floats, degree: int, raw: bool) -> Floats:
    if raw:
        powers = (Vector("double", np.array([power + 1.0])) for power in range(degree))
        base = Vector("double", values)
        return np.column_stack([binary("^", base, power).values for power in powers])
    if constants:
        monic = _by_recurrence(values, constants["centres"], constants["squares"])
    else:
        monic = _fitted_polynomials(constants, values, degree)
    return (monic / np.sqrt(constants["squares"]))[:, 1:]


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


def orthogonal_polynomials(centred: Floats, degree: int) -> tuple[Floats, int]:
    """The monic polynomials of degrees 0 to `degree`, and how many of them survive rounding.

    As in R, the others come last, and are orthogonal but no longer polynomials.
    """
    with np.errstate(over="ignore"):
        powers = np.column_stack([np.float_power(centred, power) for power in range(degree + 1)])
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


def _by_recurrence(values: Floats, centres: Floats, squares: Floats) -> Floats:
    """The same polynomials at other values, from their weighted centres and squared lengths."""
    columns = [np.ones(len(values)), values - centres[0]]
    for degree in range(1, len(squares) - 1):
        ratio = squares[degree] / squares[degree - 1]
        columns.append((values - centres[degree]) * columns[-1] - ratio * columns[-2])
    return np.column_stack(columns)


def scale(
    constants: Constants, /, x: Vector, center: Vector | None = None, scale: Vector | None = None
) -> Vector:
    """Centre and divide; each option is TRUE, FALSE or a number for each column."""
    columns = _columns(x)
    if not constants:
        present = [column[~np.isnan(column)] for column in columns]
        centres = _constant("center", center, [*map(column_mean, present)], 0)
        spreads = [
            math.sqrt(long_sum(np.square(values - centre)) / max(1, len(values) - 1))
            for values, centre in zip(present, centres, strict=True)
        ]
        for name, numbers in ("center", centres), ("scale", _constant("scale", scale, spreads, 1)):
            constants[name] = numbers[0] if len(numbers) == 1 else np.array(numbers)
    if np.size(constants["center"]) not in (1, len(columns)):
        raise FormulaError("it had another number of columns in the fit")
    scaled = (columns.T - constants["center"]) / constants["scale"]
    return Vector("matrix", scaled, columns=x.columns if len(columns) > 1 else ())


def _constant(
    name: str, option: Vector | None, if_true: list[float], if_false: float
) -> list[float]:
    if option is None or option.kind == "logical":
        return if_true if is_true(name, option, default=True) else [if_false] * len(if_true)
    if option.is_coded or option.values.size != len(if_true) or option.missing().any():
        raise FormulaError(f"{name} must be TRUE, FALSE or a number for each column")
    return option.values.ravel().tolist()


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


def _columns(x: Vector) -> Floats:
    return numbers_of(x).T if x.is_matrix else numbers_of(x)[None, :]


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
