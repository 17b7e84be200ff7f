"""Random problems for partykit's ctree."""

from typing import Any

import numpy as np

from problems import Problem
from problems._ctree import blas_excuse, formula_and_data, row_arguments
from problems.data import some_options
from rparity.testing import Report

TESTTYPES = [
    "Bonferroni",
    "Univariate",
    "Teststatistic",
    "MonteCarlo",
    ["Bonferroni", "MonteCarlo"],
]


def problem(rng: np.random.Generator) -> Problem:
    testtype = TESTTYPES[rng.choice(len(TESTTYPES), p=[0.45, 0.27, 0.15, 0.09, 0.04])]
    teststat = str(rng.choice(["quadratic", "maximum"], p=[0.8, 0.2]))
    resamples, asymptotic = "MonteCarlo" in testtype, testtype in ("Bonferroni", "Univariate")
    low_dimension = teststat == "maximum" and asymptotic and rng.random() < 0.3
    formula, data, _ = formula_and_data(
        rng, complete=False, small=resamples, low_dimension=low_dimension
    )
    arguments = {"teststat": teststat, "testtype": testtype} | _controls(rng, testtype)
    if resamples:
        arguments["nresample"] = int(rng.choice([49, 199]))
    if not asymptotic and rng.random() < 0.25:
        arguments |= {"splittest": True, "MIA": False}
    if rng.random() < 0.15:
        arguments["multiway"] = True
    elif rng.random() < 0.35:
        arguments |= {"maxsurrogate": int(rng.integers(1, 4)), "numsurrogate": rng.random() < 0.2}
    weights = ["whole_weight", "zero_weight", *["real_weight"] * (not resamples)]
    arguments |= row_arguments(rng, formula, weights)
    if data["rank"].nunique() < 5:
        arguments.pop("scores", None)
    if rng.random() < 0.08:
        for name in ("number", "two", "several", "time"):
            data[name] = data[name].mask(rng.random(len(data)) < 0.1)
        arguments["na_action"] = str(rng.choice(["na.pass", "na.omit"]))
    return Problem("rparity.partykit.ctree", formula, data, arguments)


def _controls(rng: np.random.Generator, testtype: Any) -> dict[str, Any]:
    levels = (
        {"mincriterion": [1.5, 4]}
        if testtype == "Teststatistic"
        else {"alpha": [0.01, 0.2, 0.5, 0.9]}
    )
    common = some_options(rng, 0.3, **levels, minsplit=[2, 5, 12.5, 40], minbucket=[1, 3, 4.5, 15])
    occasional = some_options(
        rng,
        0.15,
        splitstat=["maximum"],
        minprob=[0, 0.1, 0.25],
        maxdepth=[1, 2, 4],
        mtry=[1, 2, 3, 20],
        splittry=[1, 4],
        intersplit=[True],
        majority=[True],
        MIA=[True],
    )
    rare = some_options(
        rng,
        0.03,
        stump=[True],
        maxvar=[1, 2],
        tol=[1e-3, 2.0],
        logmincriterion=[-0.3],
        saveinfo=[False],
        lookahead=[True],
    )
    rare |= some_options(rng, 0.2, pargs=[{"abseps": 0.01}, {"maxpts": 2000, "releps": 0.001}])
    return common | occasional | rare


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    return blas_excuse(model, report)
