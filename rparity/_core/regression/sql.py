"""A regression's predictions as SQL. This is imported on demand, since sqlglot loads slowly."""

import math
from collections.abc import Callable, Sequence

from rparity._core.errors import DataError
from rparity._core.regression.fitting.links import EPSILON, LOGIT_LIMIT, PROBIT_LIMIT
from rparity._core.regression.records import Inputs
from rparity._core.sql import functions
from rparity._core.sql.expressions import Sql, Term, call, case
from rparity._core.sql.query import Query
from rparity._core.sql.variables import Variables
from rparity._core.values.arrays import Floats


def predictors(
    query: Query, inputs: Inputs, coefficients: Sequence[Floats], *, with_offset: bool = True
) -> list[Sql]:
    """The linear predictor of each set of coefficients."""
    if with_offset and inputs.offset_was_array:
        raise DataError(
            "The fit's offset was an array, so it is unknown for a table. "
            "Name its column instead, as in offset='log(exposure)'."
        )
    variables, offsets = Variables(query, inputs.replay), inputs.terms.offsets * with_offset
    found = [variables.linear_predictor(inputs.design, own, offsets) for own in coefficients]
    if not with_offset or inputs.offset is None:
        return found
    return [query.kept(one + variables.expression(inputs.offset)) for one in found]


def _within(query: Query, x: Sql, low: float, high: float = math.inf) -> Sql:
    x = query.kept(x)
    return case([(x < low, low), (high < math.inf and x > high, high)], x)


def _logit(query: Query, eta: Sql) -> Sql:
    limits = [(eta < -LOGIT_LIMIT, EPSILON), (eta > LOGIT_LIMIT, 1 / EPSILON)]
    odds = query.kept(case(limits, functions.exp(query, eta)))
    return odds / (1.0 + odds)


def _cauchy(query: Query, x: Sql) -> Sql:
    x = query.kept(x)
    # The complementary angle keeps the digits of the lower tail.
    return case([(x < -1, -call("ATAN", 1.0 / x) / math.pi)], 0.5 + call("ATAN", x) / math.pi)


def _gumbel(query: Query, x: Sql) -> Sql:
    return functions.exp(query, -functions.exp(query, -x))


def _least_extreme(query: Query, x: Sql) -> Sql:
    rate = query.kept(functions.exp(query, x))
    # The series keeps the digits of the lower tail.
    series = rate * (1.0 - rate / 2.0 * (1.0 - rate / 3.0 * (1.0 - rate / 4.0)))
    return case([(rate < 1e-16, rate), (rate < 1e-3, series)], 1.0 - functions.exp(query, -rate))


def _reciprocal(query: Query, x: Sql) -> Sql:
    x = query.kept(x)
    return case([(x == 0, math.inf)], 1.0 / x)


# By the name of a link, with R's limits on the mean.
_INVERSE_LINKS: dict[str, Callable[[Query, Sql], Sql]] = {
    "identity": lambda query, eta: eta,
    "log": lambda query, eta: _within(query, functions.exp(query, eta), EPSILON),
    "logit": _logit,
    "probit": lambda query, eta: functions.normal_cdf(
        query, _within(query, eta, -PROBIT_LIMIT, PROBIT_LIMIT)
    ),
    "cloglog": lambda query, eta: _within(query, _least_extreme(query, eta), EPSILON, 1 - EPSILON),
    "cauchit": _cauchy,
    "sqrt": lambda query, eta: eta * eta,
    "inverse": _reciprocal,
    "1/mu^2": lambda query, eta: _reciprocal(query, functions.sqrt(query, eta)),
}
# By the name of a method of polr.
DISTRIBUTIONS: dict[str, Callable[[Query, Sql], Sql]] = {
    "logistic": functions.logistic,
    "probit": functions.normal_cdf,
    "loglog": _gumbel,
    "cloglog": _least_extreme,
    "cauchit": _cauchy,
}


def means(query: Query, eta: Sql, link: str, power: float | None) -> Sql:
    """The inverse of the link."""
    if power is not None:
        return _within(query, functions.power(query, eta, 1 / power), EPSILON)
    return _INVERSE_LINKS[link](query, eta)


def second_class(probability: Sql) -> Term:
    """The position of the class, among two, where the second has this probability."""
    return case([(probability > 0.5, 1), (probability <= 0.5, 0)])


def likeliest_class(query: Query, probabilities: Sequence[Sql], tie: float) -> Term:
    """The position of the likeliest class, or NULL where another is within `tie` of it."""
    best = query.kept(functions.extreme(query, probabilities, least=False, skips_missing=False))
    near = query.total([case([(p >= best - tie * best, 1)], 0) for p in probabilities])
    places = [(p == best, place) for place, p in enumerate(probabilities)]
    return case([(near > 1, None), *places])
