"""Random problems for glm_nb."""

from typing import Any

import numpy as np

from problems import Problem, _regression
from problems.data import some_options
from rparity._core.model.probe import Probe
from rparity.testing import Report


def problem(rng: np.random.Generator) -> Problem:
    data, right = _regression.some_rows(rng, (40, 80, 150)), _regression.some_terms(rng, 3)
    theta = rng.choice([0.5, 2, 8])
    means = (data["count"] + 1) * rng.choice([1, 10]) * rng.gamma(theta, 1 / theta, len(data))
    arguments = _regression.some_arguments(rng, right)
    arguments |= some_options(
        rng, 0.08, link=["sqrt", "identity"], init_theta=[0.3, 5], epsilon=[1e-5], maxit=[50]
    )
    right += " + offset(log(exposure))" * (rng.random() < 0.2) + " - 1" * (rng.random() < 0.05)
    return Problem(
        "rparity.mass.glm_nb", f"y ~ {right}", data.assign(y=rng.poisson(means)), arguments
    )


def probes(model: Any) -> list[Probe]:
    own = [probe for probe in _regression.selection_probes(model, 1e-7) if probe.name != "anova"]
    return [*model._probes(), *own]


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    return _regression.excuse_by_kernel(probes, model, report)
