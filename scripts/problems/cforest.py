"""Random problems for party's cforest."""

from typing import Any

import numpy as np

from problems import Problem
from problems._cforest import counts, formula_and_data, importance_probes
from problems._ctree import SCALAR_INPUTS, blas_excuse, row_arguments
from problems.data import some_options
from rparity._core.model.probe import Probe
from rparity.testing import Report

CLASSICAL = {"teststat": "max", "testtype": "Teststatistic", "mincriterion": 1.2, "replace": True}
IMPORTANCES = [
    {"conditional": True},
    {"conditional": True, "threshold": 0.8, "nperm": 2},
    {"conditional": True, "OOB": False},
    {"pre1_0_0": True},
    {"OOB": False, "nperm": 2},
    {"mincriterion": 0.9},
]


def problem(rng: np.random.Generator) -> Problem:
    formula, data = formula_and_data(rng, complete=rng.random() < 0.7)
    arguments: dict[str, Any] = {"ntree": int(rng.choice([3, 8, 16]))}
    arguments |= (
        CLASSICAL if rng.random() < 0.3 else some_options(rng, 0.15, testtype=["Bonferroni"])
    )
    arguments |= some_options(rng, 0.7, mtry=[0, 1, 2, 3, [3, 1]])
    arguments |= some_options(
        rng,
        0.2,
        replace=[True, False],
        fraction=[0.4, 0.8],
        minsplit=[5, 12, 30],
        minbucket=[2, 4, 10],
        maxdepth=[1, 3],
    )
    ordered = sum(name in formula.partition("~")[2].split() for name in SCALAR_INPUTS)
    if ordered > 1 and rng.random() < 0.3:
        arguments["maxsurrogate"] = 1
    arguments |= row_arguments(rng, formula, ["real_weight", "whole_weight", "zero_weight"])
    if "whole" in arguments.get("weights", "") or "zero" in arguments.get("weights", ""):
        arguments["replace"] = True
    if "subset" not in arguments and rng.random() < 0.05:
        arguments["weights"] = counts(rng, len(data), arguments["ntree"])
    return Problem("rparity.party.cforest", formula, data, arguments)


def probes(model: Any) -> list[Probe]:
    return [*importance_probes(model, IMPORTANCES), *model._probes()]


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    return blas_excuse(model, report, probes(model))
