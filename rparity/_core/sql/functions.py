"""R's functions of numbers in SQL. Where a database would stop, they give R's Inf, or NULL."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from rparity._core.sql.expressions import Sql, call, case
from rparity._core.sql.query import Query

_LARGEST_EXPONENT = 709.782712893384
_LEAST_EXPONENT = -708.0  # below it the result is subnormal, and a product may underflow
_ALL_WHOLE = 2.0**52


def exp(query: Query, x: Sql) -> Sql:
    """e to the power x."""
    x = query.kept(x)
    return case([(x > _LARGEST_EXPONENT, math.inf), (x < _LEAST_EXPONENT, 0.0)], call("EXP", x))


def log(query: Query, x: Sql, function: str = "LN") -> Sql:
    """The natural logarithm, or another `function` of its kind."""
    x = query.kept(x)
    return case([(x > 0, call(function, x)), (x == 0, -math.inf)])


def log1p(query: Query, x: Sql) -> Sql:
    """log(1 + x), with the rounding of the sum undone (Goldberg 1991, theorem 4)."""
    x = query.kept(x)
    more = query.kept(1.0 + x)
    return case([((more == 1) | (x == math.inf), x)], log(query, more) * (x / (more - 1.0)))


def sqrt(query: Query, x: Sql) -> Sql:
    """The square root."""
    x = query.kept(x)
    return case([(x >= 0, call("SQRT", x))])


def floor(query: Query, x: Sql) -> Sql:
    """The whole number below, as a double."""
    x = query.kept(x)
    return case([(call("ABS", x) < _ALL_WHOLE, call("FLOOR", x).cast(query.dialect.double))], x)


def truncated(query: Query, x: Sql) -> Sql:
    """The whole number towards 0."""
    x = query.kept(x)
    size = query.kept(floor(query, call("ABS", x)))
    return case([(x < 0, -size)], size)


def rounded(query: Query, x: Sql, digits: int) -> Sql:
    """R's `round`: the nearer of the two neighbours as doubles, and the even one on a tie."""
    x, scale = query.kept(x), 10.0**digits
    size = query.kept(call("ABS", x))
    low = query.kept(floor(query, size * scale))
    down, up = low / scale, query.kept(-floor(query, -size * scale)) / scale
    is_even = floor(query, low / 2.0) * 2.0 == low
    goes_down = (size - down < up - size) | ((size - down == up - size) & is_even)
    nearest = query.kept(case([(goes_down, down)], up))
    return case([(size * scale >= 1e15, x), (x < 0, -nearest)], nearest)


def quotient(query: Query, x: Sql, y: Sql | float) -> Sql:
    """x / y, which is infinite where y is 0."""
    if not isinstance(y, Sql) and y:
        return x / y
    x, y = query.kept(x), query.kept(y)
    return case([(y != 0, x / y), ((y == 0) & (x != 0), x * math.inf)])


def power(query: Query, x: Sql, y: Sql | float) -> Sql:
    """x to the power y."""
    x = query.kept(x)
    if not isinstance(y, Sql) and y in (1, 2):
        return x * x if y == 2 else x
    y = query.kept(y)
    has_fraction = floor(query, y) != y if isinstance(y, Sql) else not y.is_integer()
    special = [
        ((x == 1) | (y == 0), 1.0),
        ((x == 0) & (y < 0), math.inf),
        ((x < 0) & has_fraction, None),
    ]
    return case(special, call("POWER", x, y))


def remainder(query: Query, x: Sql, y: Sql | float) -> Sql:
    """R's `%%`, for a whole y, with which no product is rounded."""
    x = query.kept(x)
    return x - floor(query, quotient(query, x, y)) * y


def extreme(query: Query, values: Sequence[Sql], *, least: bool, skips_missing: bool) -> Sql:
    """R's `pmin` or `pmax`."""
    best = values[0]
    for value in values[1:]:
        a, b = query.kept(best), query.kept(value)
        otherwise = call("COALESCE", a, b) if skips_missing else None
        best = case([(a <= b, a if least else b), (a > b, b if least else a)], otherwise)
    return best


def logistic(query: Query, x: Sql) -> Sql:
    """The distribution function of the logistic."""
    return 1.0 / (1.0 + exp(query, -x))


def normal_cdf(query: Query, x: Sql) -> Sql:
    """The distribution function of the standard normal, which few databases have.

    The tail is the density times Mills's ratio, which is smooth in t = 4 / (4 + |x|), and is
    interpolated at Chebyshev's points to about 1e-14.
    """
    from numpy.polynomial import Chebyshev, Polynomial
    from scipy.special import erfcx

    def ratio(u: Any) -> Any:
        return erfcx((8 / (u + 1) - 4) / math.sqrt(2)) / (u + 1)

    x = query.kept(x)
    u = query.kept(8.0 / (4.0 + call("ABS", x)) - 1.0)
    coefficients: Any = Chebyshev.interpolate(ratio, 22).convert(kind=Polynomial).coef.tolist()
    tail = query.kept(
        exp(query, -0.5 * x * x) * polynomial(query, u, coefficients) * (u + 1.0) / 2.0
    )
    return case([(x < 0, tail)], 1.0 - tail)


def polynomial(query: Query, x: Sql, coefficients: Sequence[float]) -> Sql:
    """By Horner's rule, from the constant term upwards."""
    result = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        result = query.total([coefficient, x * result])
    return result  # type: ignore[return-value]


def _periodic(function: str) -> Callable[[Query, Sql], Sql]:
    def wave(query: Query, x: Sql) -> Sql:
        x = query.kept(x)
        return case([(call("ABS", x) < math.inf, call(function, x))])

    return wave


def _log2(query: Query, x: Sql) -> Sql:
    return (
        log(query, x) / math.log(2) if query.dialect.name == "postgres" else log(query, x, "LOG2")
    )


# By R's names.
OF_ONE_NUMBER: dict[str, Callable[[Query, Sql], Sql]] = {
    "exp": exp,
    "log2": _log2,
    "log10": lambda query, x: log(query, x, "LOG10"),
    "log1p": log1p,
    "plogis": logistic,
    "qlogis": lambda query, p: log(query, quotient(query, p, 1.0 - p)),
    "sqrt": sqrt,
    "abs": lambda _, x: call("ABS", x),
    "sign": lambda query, x: call("SIGN", x).cast(query.dialect.double),
    "floor": floor,
    "trunc": truncated,
    "ceiling": lambda query, x: -floor(query, -x),
    "sin": _periodic("SIN"),
    "cos": _periodic("COS"),
    "tan": _periodic("TAN"),
    "atan": lambda _, x: call("ATAN", x),
}
