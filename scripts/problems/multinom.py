"""Random problems for multinom."""

from typing import Any

import numpy as np

from problems import Problem, _regression
from problems.data import some_options
from rparity._core.model.probe import Probe, numbers
from rparity.testing import Report

RESPONSES = ["several"] * 3 + ["grade", "two", "status", "cbind(count, whole_weight, status)"]


def problem(rng: np.random.Generator) -> Problem:
    data, right = _regression.some_rows(rng), _regression.some_terms(rng, 3)
    arguments = _regression.some_arguments(rng, right) | {"trace": False}
    arguments |= some_options(
        rng, 0.1, decay=[0.01, 0.5], maxit=[5, 300], reltol=[1e-4, 1e-10], Hess=[True]
    )
    formula = f"{rng.choice(RESPONSES)} ~ {right}" + " - 1" * (rng.random() < 0.08)
    return Problem("rparity.nnet.multinom", formula, data, arguments)


def probes(model: Any) -> list[Probe]:
    criteria = numbers(
        "criteria", "c(AIC(m), BIC(m))", lambda: [model.AIC(), model.BIC()], floor=1e-7
    )
    return [*model._probes(), criteria, *_regression.selection_probes(model, 1e-7)]


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    return _regression.excuse_by_kernel(probes, model, report)
