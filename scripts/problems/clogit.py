"""Random problems for clogit."""

from functools import partial
from typing import Any

import numpy as np

from problems import Problem, _regression, _survival
from problems._survival import close, printed
from problems.data import some_options
from rparity._core.model.probe import Probe
from rparity.testing import Report


def problem(rng: np.random.Generator) -> Problem:
    data = _survival.lives(rng, (80, 150, 400))
    data["set"] = np.arange(len(data)) // rng.choice([2, 3, 5, 12, 40])
    left = rng.choice(["status", 'two == "good"', "count > 2"])
    arguments = _survival.row_arguments(rng)
    if rng.random() < 0.3:
        arguments["method"] = str(rng.choice(["approximate", "efron", "breslow"]))
        arguments |= some_options(rng, 0.3, weights=["whole_weight", "real_weight"])
    right = _regression.some_terms(rng, 3) + " + offset(exposure/3)" * (rng.random() < 0.1)
    return Problem("rparity.survival.clogit", f"{left} ~ {right} + strata(set)", data, arguments)


def probes(model: Any) -> list[Probe]:
    further = [
        close("lp", "predict(m)", model.predict),
        close("expected", 'predict(m, type = "expected")', partial(model.predict, type="expected")),
        close("deviance", 'residuals(m, "deviance")', partial(model.residuals, "deviance")),
        close("confint", "confint(m)", model.confint),
        printed("anova", "print(anova(m))", model.anova),
    ]
    return [*model._probes(), *(_survival.answered(further) if model.coefficients.count() else [])]


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    return _survival.excuse(probes, model, report)
