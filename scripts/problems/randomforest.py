"""Random problems for randomForest, with a sweep of its arguments and of its methods'."""

from typing import Any

import numpy as np
import pandas as pd

from problems import Problem
from problems.data import INPUTS, random_data, some_inputs, some_options
from rparity._core.model.probe import Probe, labels, numbers


def problem(rng: np.random.Generator) -> Problem:
    rows, missing = int(rng.choice([25, 60, 200, 700])), float(rng.choice([0, 0, 0, 0.05]))
    data = random_data(rng, rows, missing)
    data["wide"] = pd.Categorical(rng.integers(0, rng.choice([10, 11, 30]), rows))
    response = str(rng.choice(["two", "several", "grade", "number", "count", "time", ""]))
    among = [name for name in [*INPUTS, "wide"] if name != "flag" or not missing]
    inputs = ["smooth", *(name for name in some_inputs(rng, among) if name != "smooth")]
    arguments: dict[str, Any] = {"ntree": int(rng.choice([1, 4, 15]))}
    arguments |= some_options(
        rng,
        0.25,
        mtry=[1, 2, 3, 20],
        replace=[False],
        nodesize=[1, 3, 12],
        maxnodes=[2, 5, 20],
        importance=[True],
        localImp=[True] if response else [False],
        nPerm=[2],
        proximity=[rows < 300],
        oob_prox=[False],
        norm_votes=[False],
        keep_inbag=[bool(response)],
        sampsize=[10, 20],
    )
    if missing:
        arguments["na_action"] = str(rng.choice(["na.omit", "na.exclude", "na.roughfix"]))
    if response:
        arguments |= some_options(rng, 0.15, weights=["real_weight", "whole_weight"])
        arguments |= _of_the_response(rng, data[response])
    return Problem(
        "rparity.randomforest.randomForest",
        f"{response} ~ {' + '.join(rng.permutation(inputs))}",
        data,
        arguments,
    )


def _of_the_response(rng: np.random.Generator, response: pd.Series) -> dict[str, Any]:
    if response.dtype != "category":
        return some_options(rng, 0.2, corr_bias=[True])
    count = len(response.cat.categories)
    return some_options(
        rng,
        0.2,
        classwt=[rng.uniform(0.2, 3, count).round(1).tolist()],
        cutoff=[(rng.integers(1, 9, count) / (8 * count)).tolist()],
        sampsize=[rng.integers(2, 4, count).tolist()],
    )


def probes(model: Any) -> list[Probe]:
    found = [*model._probes(), numbers("scaled", "importance(m)", model.importance)]
    if model.type == "unsupervised":
        return found
    found.append(numbers("used", "varUsed(m, by.tree = TRUE)", lambda: model.varUsed(True)))
    if model.type == "regression":
        return [*found, numbers("out of bag", "predict(m)", model.predict)]
    return [
        *found,
        labels("out of bag", "predict(m)", model.predict),
        numbers("shares", 'predict(m, type = "prob")', lambda: model.predict(type="prob")),
    ]
