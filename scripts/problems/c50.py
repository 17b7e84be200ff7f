"""Random calls of C5.0."""

from typing import Any

import numpy as np
import pandas as pd

from problems import Problem
from problems.data import INPUTS, random_data, some_inputs, some_options
from rparity.testing import Report

_WORDS = ["amber", "birch bark", "Cedar", "dune", "elder-flower", "fern", "granite", "heath"]


def problem(rng: np.random.Generator) -> Problem:
    rows = int(
        rng.choice([12, 30, 80, 200, 500, 1300, 4500], p=[0.05, 0.1, 0.2, 0.3, 0.2, 0.12, 0.03])
    )
    data = random_data(
        rng, rows, missing=rng.choice([0, 0, 0.05, 0.3, 0.6], p=[0.3, 0.2, 0.25, 0.2, 0.05])
    )
    data = data.assign(**_more_columns(rng, data))
    response = str(rng.choice(["two", "several", "grade", "crowd"], p=[0.45, 0.35, 0.17, 0.03]))
    if rng.random() < 0.1:
        data[response] = data[response].mask(rng.random(rows) < 0.05)
    control = some_options(
        rng,
        0.2,
        subset=[False],
        winnow=[True],
        noGlobalPruning=[True],
        CF=[0.01, 0.1, 0.5, 0.9, 1],
        minCases=[1, 3, 5.5, 15],
        fuzzyThreshold=[True],
        sample=[0.3, 0.5, 0.8],
        seed=[0, 77, 4095],
        earlyStopping=[False],
        label=["the class"],
    )
    arguments = some_options(rng, 0.35, trials=[2, 3, 5, 10, 20], rules=[True])
    arguments |= some_options(rng, 0.05, subset=["exposure > 1"], na_action=["na.omit"])
    if rng.random() < (0.3 if "rules" in arguments else 0.02):
        control["bands"] = int(rng.choice([2, 3, 10]))
    # R winnows weighted cases by what an earlier fit left behind in its memory.
    if rng.random() < 0.2 and "winnow" not in control:
        arguments["weights"] = str(rng.choice(["whole_weight", "real_weight", "zero_weight"]))
    if rng.random() < 0.2:
        classes = len(data[response].cat.categories)
        costs = rng.choice([0.5, 1, 1, 1.5, 2, 5], (classes, classes)) * (1 - np.eye(classes))
        arguments["costs"] = costs.tolist()
    inputs = some_inputs(rng, [*INPUTS, "word", "place"])
    formula = f"{response} ~ {' + '.join(inputs)}"
    return Problem("rparity.c50.C5_0", formula, data, arguments | {"control": control})


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    """R cannot fit some names and levels, such as a predictor `outcome`, but raises no error."""
    is_empty = "either a tree or rules" in report.differences.get("classes", "")
    return "an empty model in R" if is_empty else None


def _more_columns(rng: np.random.Generator, data: pd.DataFrame) -> dict:
    """Strings, a factor whose sets need several lines, and a response with many classes."""
    ranks = data["number"].rank(method="first", pct=True).to_numpy()

    def codes(count: int, noise: float) -> np.ndarray:
        return (count * (ranks + rng.normal(0, noise, len(ranks)))).astype(int) % count

    places = [f"{_WORDS[place % 8]} {place}" for place in rng.permutation(rng.integers(10, 40))]
    words = pd.Series(rng.permutation(_WORDS)[codes(8, 0.3)], dtype=object)
    return {
        "word": words.mask(rng.random(len(ranks)) < rng.choice([0, 0.1]), None),
        "place": pd.Categorical.from_codes(codes(len(places), 0.3), places),
        "crowd": pd.Categorical.from_codes(codes(23, 0.02), [f"k{k}" for k in range(23)]),
    }
