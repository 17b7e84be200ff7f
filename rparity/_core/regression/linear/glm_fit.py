"""The steps of a glm's fit that the negative binomial model takes too."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rparity._core.errors import warn
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import numbers_by_row
from rparity._core.formula.request import Request
from rparity._core.regression.checks import finite_numbers
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.fitting.scoring import Likelihood, first_point, fisher_scoring
from rparity._core.regression.linear.cases import Cases
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector


def starting_values(
    request: Request, env: Mapping[str, Any] | None, **given: Any
) -> dict[str, Vector]:
    """Copies of `start`, and of `etastart` and `mustart`, which may be R expressions."""
    values = {}
    for name, value in given.items():
        if value is not None and name == "start":
            values[name] = finite_numbers(name, value)
        elif value is not None:
            own = Request.of(request.formula, request.data, offset=value, env=env)
            values[name] = numbers_by_row(name, own.by_row["offset"], Scope(own.data, own.env))
    return values


def predictor_to_start(starts: Mapping[str, Vector], cases: Cases, family: Family) -> Floats | None:
    """That of `etastart` or `mustart`, on the rows used."""
    if "etastart" in starts:
        return starts["etastart"].values[cases.frame.rows]
    if "mustart" in starts and "start" not in starts:
        return family.linkfun(starts["mustart"].values[cases.frame.rows])
    return None


def null_deviance(
    full: Likelihood, cases: Cases, control: GlmControl, means: Floats | None
) -> float:
    """That of the model without terms. With an offset it takes a fit, which starts at `means`."""
    family, (y, weights, _) = full.family, cases.response
    if not cases.design.intercept:
        return long_sum(family.dev_resids(y, family.linkinv(cases.offset), weights))
    if cases.frame.offset is None:
        total = full.total
        mean = total(weights * y) / total(weights)

        def share(rows: slice) -> float:
            return total(family.dev_resids(y[rows], mean, weights[rows]))

        return float(sum(full.over_rows(share)))
    level = replace(full, x=np.ones((len(y), 1)))
    predictor = None if means is None else family.linkfun(means)
    null = fisher_scoring(level, first_point(level, None, predictor), control)
    if not null.converged:
        warn("fitting to calculate the null deviance did not converge -- increase 'maxit'?")
    return null.deviance
