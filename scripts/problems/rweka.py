"""Random J48 fits, over all options and with missing values."""

from typing import Any

import numpy as np
import pandas as pd

from problems import Problem
from problems.data import random_data, some_inputs, some_options
from rparity._core.model.probe import Probe, exact, numbers, text
from rparity.rweka import _probes as rweka

RESPONSES = ["two", "several", "grade", "factor(count)", "I(number > 0)", "word"]
TERMS = ["log(positive)", "I(smooth^2)", "cut(exposure, 4)", "day", "tiny", "wild", "code", "town"]


def problem(rng: np.random.Generator) -> Problem:
    rows = int(
        rng.choice([6, 15, 40, 100, 300, 700, 1500], p=[0.05, 0.1, 0.2, 0.3, 0.2, 0.1, 0.05])
    )
    missing = rng.choice([0, 0, 0.05, 0.15, 0.4])
    data = _with_odd_columns(rng, random_data(rng, rows, missing))
    response = rng.choice(RESPONSES, p=[0.3, 0.35, 0.15, 0.1, 0.05, 0.05])
    if missing and response in data and rng.random() < 0.3:
        data[response] = data[response].mask(rng.random(rows) < 0.1)
    terms = some_inputs(rng) + [term for term in TERMS if rng.random() < 0.15]
    terms = rng.permutation(terms).tolist()
    right = " + ".join(terms)
    if len(terms) > 1 and rng.random() < 0.08:
        right += f" - {rng.choice(terms)}"
    arguments = _options(rng) | some_options(rng, 0.1, subset=["exposure > 1", "-(1:3)"])
    if "wild" in terms:  # R crashes on the midpoint of -Inf and Inf
        arguments.pop("doNotMakeSplitPointActualValue", None)
    if rng.random() < 0.75:
        arguments["na_action"] = str(rng.choice(["na.pass", "na.omit"], p=[0.9, 0.1]))
    return Problem("rparity.rweka.J48", f"{response} ~ {right}", data, arguments)


def probes(model: Any) -> list[Probe]:
    """The standard ones, then the last bits and the other arguments of `evaluate`."""
    found = rweka.probes(model)
    names, data = {probe.name for probe in found}, model._call.request.data
    if "probabilities" in names:
        code = 'predict(m, type = "probability")'
        found.append(exact("bits", code, lambda: model.predict(type="probability")))
    if {"probabilities", "summary", "cross-validation"} <= names and len(model.fitted()) >= 4:
        size = len(model.summary().confusionMatrix)
        cost = np.arange(size * size).reshape(size, size) / 4
        code = (
            f"summary(m, cost = matrix((seq_len({size}^2) - 1) / 4, {size}, byrow = TRUE), "
            "numFolds = 4, seed = -5, complexity = TRUE, class = TRUE)"
        )
        arguments = {"cost": cost, "numFolds": 4, "seed": -5, "complexity": True, "class_": True}
        found += [
            text("all sections", code, lambda: model.summary(**arguments)),
            numbers(
                "by class",
                "summary(m, class = TRUE)$detailsClass",
                lambda: model.summary(class_=True).detailsClass,
            ),
        ]
        if size == len(model.levels) and "subset" not in model._call.request.by_row:
            code = "summary(m, newdata = data[nrow(data):1, ], complexity = TRUE)"
            found.append(text("newdata", code, lambda: model.summary(data[::-1], complexity=True)))
    return found


def _with_odd_columns(rng: np.random.Generator, data: pd.DataFrame) -> pd.DataFrame:
    rows, number = len(data), data["number"]
    codes = (number.rank(method="first") - 1) * rng.choice([12, 40]) // rows
    return data.assign(
        word=data["several"].astype(str).str.lower() + " é",
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(data["time"].clip(upper=50_000), "D"),
        tiny=(number * 4e-6).round(9),  # neighbours are often too close to be separated
        wild=number.mask(number > 1, np.inf).mask(number < -1, -np.inf) + 0 * data["smooth"],
        code=pd.Categorical((codes + rng.integers(0, 3, rows)).astype(int).astype(str)),
        town=rng.choice(["St. Mary's", "a, b", "50%", "?"], rows),
    )


def _options(rng: np.random.Generator) -> dict:
    options = some_options(rng, 0.3, M=[0, 1, 1, 3, 5, 15, 30])
    for name in ("O", "B", "A", "J", "doNotMakeSplitPointActualValue"):
        options |= some_options(rng, 0.25, **{name: [True]})
    pruning = rng.choice(["estimated", "none", "held out"], p=[0.6, 0.2, 0.2])
    if pruning == "none":
        return options | {"U": True}
    options |= some_options(rng, 0.2, S=[True])
    if pruning == "held out":
        return options | {"R": True} | some_options(rng, 0.5, N=[2, 4, 5], Q=[0, -7, 42, 100000])
    return options | some_options(rng, 0.5, C=[0.001, 0.05, 0.1, 0.4, 0.5, 0.7])
