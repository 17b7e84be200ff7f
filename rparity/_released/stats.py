"""The lm and glm of commit fe3a07b as today's, with no refit."""

from dataclasses import replace
from typing import Any

from rparity._core.regression.fitting.control import GlmControl
from rparity._core.regression.fitting.distributions import Response
from rparity._core.regression.fitting.estimate import Estimate
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.fitting.solution import Solution
from rparity._core.regression.linear.cases import Cases
from rparity._core.regression.linear.records import Options, Parts, parts_of
from rparity._core.regression.records import Selection
from rparity.stats import Glm, Lm


def migrated_lm(old: Any) -> Lm:
    """An lm."""
    return Lm(old._call, *_parts(old, Options(**old._arguments)))


def migrated_glm(old: Any) -> Glm:
    """A glm. Its call holds a family and a control too."""
    given = old._arguments
    control = GlmControl(**vars(given["control"]))
    options = Options(
        given["contrasts"], given["singular_ok"], control=control, method=given["method"]
    )
    arguments = dict(old._call.arguments)
    for name, kind in (("family", Family), ("control", GlmControl)):
        if arguments[name] is not None:
            arguments[name] = kind(**vars(arguments[name]))
    return Glm(replace(old._call, arguments=arguments), *_parts(old, options))


def _parts(old: Any, options: Options) -> Parts:
    fit = old._fit
    cases = Cases(**vars(fit.cases) | {"response": Response(*fit.cases.response)})
    estimate = Estimate(*fit.estimate._replace(solution=Solution(*fit.estimate.solution)))
    family = Family(**vars(fit.family))
    parameters, *by_row = parts_of(fit.request, cases, estimate, options, family, fit.null_deviance)
    if old._step_path is not None:
        parameters = replace(parameters, selection=Selection(old._step_path))
    return parameters, *by_row  # type: ignore[return-value]
