"""From a request to the fit of a glm, and to the R call that repeats it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rparity._core.errors import ArgumentError, listing, warn
from rparity._core.formula.contrasts import Contrast
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.frame import numbers_by_row
from rparity._core.formula.request import Request
from rparity._core.model.call import Call
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.estimate import Estimate
from rparity._core.regression.fitting.families import Family, gaussian
from rparity._core.regression.fitting.scoring import Likelihood, first_point, fisher_scoring
from rparity._core.regression.linear.cases import Cases, checked_matrix, prepare_cases
from rparity._core.regression.linear.fit import Fit
from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector
from rparity._core.values.vector import Vector
from rparity.stats._generalised.descent import gradient_descent

_ORDER = (
    *("formula", "family", "data", "weights", "subset", "na.action", "start", "etastart"),
    *("mustart", "offset", "control", "method", "singular.ok", "contrasts"),
)
# R has no gradient descent; with this control its own method gets as near to the optimum.
_AS_NEAR_AS_DESCENT = GlmControl(epsilon=1e-10, maxit=100)


class GlmOptions(NamedTuple):
    """The checked arguments of `glm`, beyond those that all engines share."""

    family: Family
    control: GlmControl
    method: str
    singular_ok: bool
    contrasts: dict[str, Contrast]
    start: Vector | None = None
    etastart: Vector | None = None
    mustart: Vector | None = None


def starting_values(
    request: Request, env: Mapping[str, Any] | None, **given: Any
) -> dict[str, Any]:
    """Copies of `start`, and of `etastart` and `mustart`, which may be R expressions."""
    values = {}
    for name, value in given.items():
        if value is not None and name == "start":
            vector = as_vector(value, name)
            if vector.is_coded or not np.isfinite(vector.values).all():
                raise ArgumentError(f"start must be finite numbers, not {value!r:.80}.")
            values[name] = Vector("double", vector.values.copy())
        elif value is not None:
            own = Request.of(request.formula, request.data, offset=value, env=env)
            values[name] = numbers_by_row(name, own.by_row["offset"], Scope(own.data, own.env))
    return values


def fit_glm(request: Request, options: GlmOptions) -> Fit:
    """Estimate the model, and the one without terms that it is measured against."""
    family, control = options.family, options.control
    if control.learning_rate is not None and options.method != "gradient":
        raise ArgumentError("learning_rate is a control of method='gradient'; pass that too.")
    cases = prepare_cases(request, options.contrasts, family)
    start = _coefficients_to_start(options.start, cases)
    predictor = _predictor_to_start(options, cases)
    likelihood = Likelihood(checked_matrix(cases), cases.response, cases.offset, family)
    if options.method == "gradient" and likelihood.x.shape[1]:
        if predictor is not None:
            raise ArgumentError("Gradient descent starts from coefficients; pass start= instead.")
        estimate = gradient_descent(likelihood, start, control)
        control = GlmControl()  # for the fits behind its tests and intervals
    else:
        estimate = fisher_scoring(likelihood, first_point(likelihood, start, predictor), control)
    null_deviance = _null_deviance(likelihood, cases, estimate, control)
    fit = Fit(request, options.contrasts, family, control, cases, estimate, null_deviance)
    if not options.singular_ok:
        fit.refuse_aliased()
    return fit


def _coefficients_to_start(start: Vector | None, cases: Cases) -> Floats | None:
    names = cases.design.names
    if start is not None and len(start) != len(names):
        raise ArgumentError(
            f"start has {len(start)} values, but needs {len(names)}: for {listing(names, 10)}."
        )
    return None if start is None else start.values


def _predictor_to_start(options: GlmOptions, cases: Cases) -> Floats | None:
    if options.etastart is not None:
        return options.etastart.values[cases.frame.rows]
    if options.mustart is not None and options.start is None:
        return options.family.linkfun(options.mustart.values[cases.frame.rows])
    return None


def _null_deviance(
    full: Likelihood, cases: Cases, estimate: Estimate, control: GlmControl
) -> float:
    family, (y, weights, _) = full.family, cases.response
    if not cases.design.intercept:
        return long_sum(family.dev_resids(y, family.linkinv(cases.offset), weights))
    if cases.frame.offset is None:
        mean = np.full(len(y), long_sum(weights * y) / long_sum(weights))
        return long_sum(family.dev_resids(y, mean, weights))
    level = replace(full, x=full.x[:, :1])
    null = fisher_scoring(level, first_point(level, None, family.linkfun(estimate.means)), control)
    if not null.converged:
        warn("fitting to calculate the null deviance did not converge -- increase 'maxit'?")
    return null.deviance


def glm_call(request: Request, options: GlmOptions) -> Call:
    """The call from which R gets the same estimate."""
    control = _AS_NEAR_AS_DESCENT if options.method == "gradient" else options.control
    arguments = {
        "family": None if options.family == gaussian() else options.family,
        "start": options.start,
        "etastart": options.etastart,
        "mustart": options.mustart,
        "control": control if control._r_arguments() else None,
        "singular.ok": None if options.singular_ok else False,
        "contrasts": options.contrasts or None,
    }
    return Call("stats", "glm", request, arguments, _ORDER)
