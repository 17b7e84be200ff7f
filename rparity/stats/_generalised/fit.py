"""From a request to the parts of a glm, and to the R call that repeats it."""

from collections.abc import Mapping

from rparity._core.errors import ArgumentError
from rparity._core.formula.request import Request
from rparity._core.model.call import Call
from rparity._core.regression.checks import coefficients_to_start
from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.families import GAUSSIAN, Family
from rparity._core.regression.fitting.scoring import Likelihood, first_point, fisher_scoring
from rparity._core.regression.linear.cases import checked_matrix, prepare_cases
from rparity._core.regression.linear.glm_fit import (
    null_deviance,
    predictor_to_start,
)
from rparity._core.regression.linear.records import Options, Parts, parts_of
from rparity._core.values.vector import Vector
from rparity.stats._generalised.descent import gradient_descent

_ORDER = (
    *("formula", "family", "data", "weights", "subset", "na.action", "start", "etastart"),
    *("mustart", "offset", "control", "method", "singular.ok", "contrasts"),
)
# R has no gradient descent; with this control its own method gets as near to the optimum.
_AS_NEAR_AS_DESCENT = GlmControl(epsilon=1e-10, maxit=100)


def fit_glm(
    request: Request, family: Family, options: Options, starts: Mapping[str, Vector]
) -> Parts:
    """Estimate the model, and the one without terms that it is measured against."""
    control = options.control or GlmControl()
    if control.learning_rate is not None and options.method != "gradient":
        raise ArgumentError("learning_rate is a control of method='gradient'; pass that too.")
    cases = prepare_cases(request, options.contrasts, family)
    start = coefficients_to_start(starts.get("start"), cases.design.names)
    predictor = predictor_to_start(starts, cases, family)
    likelihood = Likelihood(checked_matrix(cases), cases.response, cases.offset, family)
    if options.method == "gradient" and cases.design.names:
        if predictor is not None:
            raise ArgumentError("Gradient descent starts from coefficients; pass start= instead.")
        estimate, control = gradient_descent(likelihood, start, control), GlmControl()
    else:
        estimate = fisher_scoring(likelihood, first_point(likelihood, start, predictor), control)
    null = null_deviance(likelihood, cases, control, estimate.means)
    return parts_of(request, cases, estimate, options, family, null)


def glm_call(
    request: Request, family: Family, options: Options, starts: Mapping[str, Vector]
) -> Call:
    """The call from which R gets the same estimate."""
    control = _AS_NEAR_AS_DESCENT if options.method == "gradient" else options.control
    arguments = {
        "family": None if family == GAUSSIAN else family,
        **starts,
        "control": control if control and control._r_arguments() else None,
        "singular.ok": None if options.singular_ok else False,
        "contrasts": options.contrasts or None,
    }
    return Call("stats", "glm", request, arguments, _ORDER)
