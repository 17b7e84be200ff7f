"""Random calls of rpart: all methods and controls, on data with ties, gaps and weights."""

from typing import Any

import numpy as np
import pandas as pd

from problems import Problem
from problems.data import INPUTS, random_data, some_inputs, some_options
from rparity._core.model.probe import Probe, failing_in_r, labels, numbers, text
from rparity.rpart import Rpart
from rparity.rpart import _probes as standard

RESPONSES = [
    *("two", "two", "several", "several", "grade", "number", "number", "positive"),
    *("cbind(exposure, count)", "count", "Surv(time, status)", "Surv(time, status)"),
]
TRANSFORMED = ["I(smooth^2)", "factor(whole %% 3)", "as.character(few)", "I(rounded > 10)"]


def problem(rng: np.random.Generator) -> Problem:
    rows = int(
        rng.choice([15, 40, 80, 150, 300, 700, 2500], p=[0.05, 0.15, 0.25, 0.25, 0.2, 0.08, 0.02])
    )
    data = random_data(rng, rows, missing=rng.choice([0, 0, 0.05, 0.3]))
    response = str(rng.choice(RESPONSES))
    terms = some_inputs(rng, INPUTS + TRANSFORMED if rng.random() < 0.2 else INPUTS)
    arguments = _controls(rng, rows) | _method(rng, response, data)
    arguments |= some_options(rng, 0.4, weights=_weights(arguments.get("parms", {})))
    arguments |= some_options(
        rng,
        0.1,
        na_action=["na.omit", "na.exclude"],
        cost=[rng.choice([1, 1.5, 3], len(terms)).tolist()],
    )
    if not isinstance(arguments.get("xval"), list):
        arguments |= some_options(rng, 0.08, subset=["exposure > 1"])
    if response not in ("two", "several", "grade") and rng.random() < 0.1:
        terms.append("offset(log(exposure))")
    if response in data and rng.random() < 0.1:
        data[response] = data[response].mask(rng.random(rows) < 0.05)
    if rng.random() < 0.05:
        data.loc[rng.random(rows) < 0.05, "smooth"] = rng.choice([-np.inf, np.inf])
    return Problem("rparity.rpart.rpart", f"{response} ~ {' + '.join(terms)}", data, arguments)


def probes(model: Rpart) -> list[Probe]:
    """The standard probes, and the functions of a fit that they leave out."""
    pruned, r_pruned = model.prune(0.04), "prune(m, cp = 0.04)"
    found = [
        *standard.probes(model),
        labels("labels", "labels(m, minlength = 3)", lambda: model.labels(minlength=3)),
        *(_residuals(model, type) for type in ("pearson", "deviance")),
        numbers("pruned where", f"{r_pruned}$where", lambda: pruned.where),
        numbers("pruned cptable", f"{r_pruned}$cptable", lambda: pruned.cptable),
    ]
    if len(model.frame) > 1:
        r = f"summary({r_pruned}, cp = 0.06, digits = 4)"
        found.append(text("pruned summary", r, lambda: pruned.summary(0.06, 4)))
    # Without surrogates, R's xpred routes missing values by what is left in memory.
    if len(model.frame) > 1 and model.control.maxsurrogate:
        found.append(numbers("xpred", "xpred.rpart(m, 4)", lambda: model.xpred(4)))
    return found


def _residuals(model: Rpart, type: str) -> Probe:
    probe = numbers(type, f'residuals(m, "{type}")', lambda: model.residuals(type))
    lacks_last_class = model._tree.class_count < len(model._tree.levels)
    return failing_in_r(probe, "subscript out of bounds") if lacks_last_class else probe


def _weights(parms: dict[str, Any]) -> list[str]:
    # Without shrinkage, R gives a NaN deviance to a node whose only events have weight 0.
    shrinks = parms.get("shrink", parms.get("method") != "sqrt")
    return ["whole_weight", "real_weight", *(["zero_weight"] if shrinks else [])]


def _controls(rng: np.random.Generator, rows: int) -> dict[str, Any]:
    return some_options(
        rng,
        rng.choice([0, 0.3, 0.6]),
        minsplit=[2, 5, 10, 40],
        minbucket=[1, 2, 5, 12],
        cp=[0, 0.001, 0.005, 0.03, 0.2, -0.01],
        maxcompete=[0, 1, 2, 10],
        maxsurrogate=[0, 1, 2, 3],
        usesurrogate=[0, 1],
        surrogatestyle=[1],
        maxdepth=[1, 2, 4, 8],
        xval=[0, 1, 2, 3, 5, 20, (rng.permutation(rows) % 4 + 1).tolist()],
    )


def _method(rng: np.random.Generator, response: str, data: pd.DataFrame) -> dict[str, Any]:
    if response in ("number", "positive"):
        return some_options(rng, 0.2, method=["anova"])
    if response in ("two", "several", "grade"):
        classes = len(data[response].cat.categories)
        parms = some_options(
            rng,
            0.3,
            split=["information"],
            prior=[((rng.multinomial(32 - classes, [1 / classes] * classes) + 1) / 32).tolist()],
            loss=[(rng.integers(1, 5, (classes, classes)) * (1 - np.eye(classes))).tolist()],
        )
        return {"parms": parms} if parms else {}
    parms = some_options(rng, 0.25, method=["sqrt", "deviance"], shrink=[0, 0.5, 3])
    is_poisson = response == "count" or rng.random() < 0.2
    return ({"parms": parms} if parms else {}) | ({"method": "poisson"} if is_poisson else {})
