"""Random problems for partykit's cforest."""

from typing import Any

import numpy as np

from problems import Problem
from problems._cforest import counts, formula_and_data, importance_probes
from problems._ctree import blas_excuse, row_arguments
from problems.data import some_options
from rparity._core.model.probe import Probe, failing_in_r
from rparity.testing import Report

PERTURBATIONS = [
    {"replace": True},
    {"replace": False, "fraction": 0.5},
    {"replace": False, "fraction": 1},
    {"replace": False, "fraction": [0.3, 0.5]},
    {"replace": False, "fraction": [0.5, 0.5]},
]
IMPORTANCES = [
    {"conditional": True},
    {"conditional": True, "threshold": 0.8},
    {"risk": "misclassification"},
    {"OOB": False, "nperm": 2},
]


def problem(rng: np.random.Generator) -> Problem:
    formula, data = formula_and_data(rng, complete=rng.random() < 0.6)
    arguments: dict[str, Any] = {"ntree": int(rng.choice([2, 3, 5]))}
    arguments |= some_options(rng, 0.4, mtry=[1, 2, 3, np.inf], perturb=PERTURBATIONS)
    arguments |= some_options(
        rng,
        0.12,
        minsplit=[8, 30],
        minbucket=[3, 10],
        maxdepth=[1, 3],
        splitstat=["maximum"],
        intersplit=[True],
        majority=[True],
        maxsurrogate=[1, 2],
        na_action=["na.omit"],
    )
    arguments |= row_arguments(rng, formula, ["real_weight", "whole_weight"])
    if data["rank"].nunique() < 5:
        arguments.pop("scores", None)
    if rng.random() < 0.05:
        arguments["weights"] = counts(rng, len(data), arguments["ntree"])
    return Problem("rparity.partykit.cforest", formula, data, arguments)


def probes(model: Any) -> list[Probe]:
    extra = importance_probes(model, IMPORTANCES) if len(model._parameters.tree.variable) else []
    # R's conditional importance fails on a transformed response, and on a lone split with NA.
    error = (
        "NAs are not allowed" if "(" not in model._parameters.responses[0].label else "not found"
    )
    return [*(failing_in_r(probe, error) for probe in extra), *model._probes()]


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    return blas_excuse(model, report, probes(model))
