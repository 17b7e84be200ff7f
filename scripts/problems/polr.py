"""Random problems for polr."""

from typing import Any

import numpy as np

from problems import Problem, _regression
from problems.data import some_options
from rparity._core.model.probe import Probe
from rparity._core.regression.probes import profile_probes
from rparity.testing import Report

METHODS = ["logistic", "probit", "loglog", "cloglog", "cauchit"]


def problem(rng: np.random.Generator) -> Problem:
    data, right = _regression.some_rows(rng), _regression.some_terms(rng, 3)
    arguments = _regression.some_arguments(rng, right)
    arguments.pop("contrasts", None)  # R's polr fails on them
    arguments |= some_options(rng, 0.5, method=METHODS, Hess=[True])
    arguments |= some_options(rng, 0.05, control=[{"maxit": 5}, {"reltol": 1e-11}])
    right += " + offset(log(exposure)/10)" * (rng.random() < 0.1)
    return Problem(
        "rparity.mass.polr", f"{rng.choice(['several', 'grade'])} ~ {right}", data, arguments
    )


def probes(model: Any) -> list[Probe]:
    is_profiled = len(model.formula()) % 3 == 1 and 0 < len(model.coefficients) < 6
    is_profiled &= len(model.coefficients) == model._model_matrix().shape[1] - 1  # or R fails
    profiles = profile_probes(model, 1e-5) if is_profiled else []
    return [*model._probes(), *profiles, *_regression.selection_probes(model, 1e-7)]


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    return _regression.excuse_by_kernel(probes, model, report)
