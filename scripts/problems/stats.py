"""Random problems for lm and glm, compared more widely and strictly than in golden files."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from problems import Problem
from problems._regression import excuse_by_kernel, some_arguments, some_terms
from problems.data import random_data, some_options
from rparity._core.model.probe import Probe, numbers, text
from rparity._core.regression.fitting.families import Family
from rparity._core.regression.linear import probes as standard
from rparity._core.regression.scope import addable, in_scope
from rparity.testing import Report

# Family, responses and links; a link is repeated to make it commoner.
MODELS = [
    ("binomial", ["two", "status", "several", "number > 0"], ["logit"] * 3 + ["probit", "cloglog"]),
    ("binomial", ["two", "cbind(count, whole_weight)"], ["logit", "logit", "cauchit", "log"]),
    ("quasibinomial", ["two", "cbind(count, zero_weight)", "exposure/3"], ["logit", "probit"]),
    ("poisson", ["count"], ["log"] * 4 + ["sqrt", "identity"]),
    ("quasipoisson", ["count", "positive"], ["log", "log", "sqrt"]),
    ("gaussian", ["positive"], ["identity", "log", "inverse"]),
    ("Gamma", ["positive"], ["inverse", "log", "identity"]),
    ("inverse.gaussian", ["positive"], ["1/mu^2", "log", "inverse", "identity"]),
]


def problem(rng: np.random.Generator) -> Problem:
    rows = int(rng.choice([15, 40, 80, 150, 400, 12_000], p=[0.05, 0.2, 0.3, 0.25, 0.195, 0.005]))
    data = random_data(rng, rows, missing=rng.choice([0, 0, 0.03]))
    right = some_terms(rng, 2 if rows < 50 else 5)
    right += " + offset(log(exposure)/10)" * (rng.random() < 0.15) + " - 1" * (rng.random() < 0.12)
    arguments = some_arguments(rng, right) | some_options(rng, 0.05, offset=["exposure/20"])
    if rng.random() < 0.4:
        response = rng.choice(["number", "number", "log(positive)", "count", "status == 1"])
        return Problem("rparity.stats.lm", f"{response} ~ {right}", data, arguments)
    family, responses, links = MODELS[rng.integers(len(MODELS))]
    arguments |= {"family": _Family(family, str(rng.choice(links)))}
    arguments |= some_options(rng, 0.05, epsilon=[1e-4, 1e-10], maxit=[3, 50])
    if arguments["family"].link in ("log", "identity") and rng.random() < 0.15:
        arguments["mustart"] = "0.4 + 0 * exposure"
    return Problem("rparity.stats.glm", f"{rng.choice(responses)} ~ {right}", data, arguments)


class _Family(Family):
    """A family whose `repr` is Python, for the script that repeats a difference."""

    def __repr__(self) -> str:
        name = self.family.replace(".", "_")
        return f"__import__('rparity').stats.{name}(link={self.link!r})"


def probes(model: Any) -> list[Probe]:
    """The standard ones, with no allowance in printed text, and one for each further method."""
    close = partial(numbers, tolerance=1e-7, floor=1e-7, absolute=standard.noise_of(model))
    # With rows both excluded and without weight, R's Cook's distances of an lm mix up the rows.
    rows = model.nobs(), len(model.fitted_values), len(model.fitted())
    is_misaligned = model.engine == "lm" and len(set(rows)) == 3
    return [
        *(replace(probe, noise=None) for probe in standard.probes(model)),
        close("criteria", "c(AIC(m), BIC(m))", lambda: [model.AIC(), model.BIC()]),
        close("pearson", 'residuals(m, "pearson")', partial(model.residuals, "pearson")),
        close("rstandard", "rstandard(m)", model.rstandard),
        close("rstudent", "rstudent(m)", model.rstudent),
        *([] if is_misaligned else [close("cook", "cooks.distance(m)", model.cooks_distance)]),
        close("se", "predict(m, se.fit = TRUE)$se.fit", lambda: model.predict(se_fit=True).se_fit),
        close("terms", 'predict(m, type = "terms")', partial(model.predict, type="terms")),
        # These refit many times, so each model gets one of the three groups.
        *[
            [close("limits", "confint(m)", model.confint)] if model.engine == "lm" else [],
            _single_terms(model),
            _searches(model),
        ][len(model.formula()) % 3],
    ]


def _test_and_scope(model: Any) -> tuple[str, str]:
    test = ("F", "Chisq", "Rao")[model.nobs() % (3 if model.engine == "glm" else 2)]
    # R gets only the columns that the fit used, so further terms are made of those.
    return test, "~ .^2" if model.rank < 9 else "~ ."


def _single_terms(model: Any) -> Iterator[Probe]:
    (test, upper), terms = _test_and_scope(model), model._fit.frame.terms
    yield text("drop1", f'drop1(m, test = "{test}")', partial(model.drop1, test=test))
    if addable(terms, in_scope(terms, upper)):
        code = f'add1(m, {upper}, test = "{test}")'
        yield text("add1", code, partial(model.add1, upper, test=test))


def _searches(model: Any) -> Iterator[Probe]:
    test, upper = _test_and_scope(model)
    if not model._fit.frame.omitted.any():  # or else a smaller model has more rows
        code = f'anova(update(m, ~ 1), m, test = "{test}")'
        yield text("comparison", code, lambda: model.update("~ 1").anova(model, test=test))
        if np.isfinite(model.AIC()):
            yield text("step", f"step(m, {upper})", partial(_step_trace, model, upper))


def _step_trace(model: Any, scope: str) -> None:
    print(model.step(scope))


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    return excuse_by_kernel(probes, model, report)
