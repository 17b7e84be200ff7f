"""Random problems for party's ctree."""

from typing import Any

import numpy as np

from problems import Problem
from problems._ctree import SCALAR_INPUTS, blas_excuse, formula_and_data, row_arguments
from problems.data import some_options
from rparity.testing import Report


def problem(rng: np.random.Generator) -> Problem:
    testtype = str(
        rng.choice(
            ["Bonferroni", "Univariate", "Teststatistic", "MonteCarlo"], p=[0.45, 0.3, 0.15, 0.1]
        )
    )
    teststat, resamples = str(rng.choice(["quad", "max"], p=[0.8, 0.2])), testtype == "MonteCarlo"
    formula, data, inputs = formula_and_data(
        rng,
        complete=resamples,
        small=resamples,
        low_dimension=teststat == "max" and (resamples or rng.random() < 0.3),
    )
    arguments = {"teststat": teststat, "testtype": testtype} | some_options(
        rng,
        0.3,
        mincriterion=[1.5, 2.5, 4] if testtype == "Teststatistic" else [0, 0.5, 0.8, 0.99],
        minsplit=[2, 5, 12.5, 40],
        minbucket=[1, 3, 4.5, 15],
        maxdepth=[1, 2, 4],
    )
    arguments |= some_options(rng, 0.15, mtry=[1, 2, 3, 5, [3, 1, 2]])
    arguments |= some_options(
        rng, 0.05, stump=[True], savesplitstats=[False], remove_weights=[True]
    )
    if resamples:
        arguments["nresample"] = int(rng.choice([100, 199]))
    if (ordered := len({*inputs} & {*SCALAR_INPUTS, "flag"})) > 1 and rng.random() < 0.4:
        arguments["maxsurrogate"] = int(rng.integers(1, ordered))
    arguments |= row_arguments(rng, formula, ["whole_weight", "zero_weight"])
    return Problem("rparity.party.ctree", formula, data, arguments)


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    return blas_excuse(model, report)
