"""The probes of J48. One is left out where R's answer would be garbage for this model."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.model.probe import Probe, labels, next_draw, numbers, public, text
from rparity.rweka._classes import J48Tree
from rparity.rweka._kernels.tree import NUMERIC

_FOLDS = 3


def probes(model: J48Tree) -> list[Probe]:
    """The printed tree, the predictions, and the evaluations."""
    inputs = model._parameters.reader
    predictors = [column.label for column in inputs.columns]
    # R hands Weka the variables that the formula removes, which then shift the predictors.
    passed = [label for label in inputs.replay.recipes if label != inputs.response_label]
    is_logical = inputs.replay.recipes[inputs.response_label].template.kind == "logical"
    found = [text("print", "print(m)", lambda: model, ignored="")]
    if is_logical:  # R gives 0 and 1 for the fitted rows, and nothing of use for any others
        found.append(labels("fitted", "as.logical(fitted(m))", model.fitted))
    else:
        found.append(labels("fitted", "fitted(m)", model.fitted))
        if passed[0] == predictors[0]:
            found += _predictions(model)
    if passed[: len(predictors)] == predictors and _keeps_level_positions(model):
        found += _evaluation("summary", model, "class = TRUE", class_=True)
    classes = model._rows.cases.classes
    if passed == predictors and len(classes) >= _FOLDS and np.ptp(classes[classes >= 0]):
        arguments = f"numFolds = {_FOLDS}, seed = 1"
        found += _evaluation("cross-validation", model, arguments, numFolds=_FOLDS, seed=1)
    return [*found, next_draw(model._call)]


def _predictions(model: J48Tree) -> list[Probe]:
    data = model._call.request.data

    def predicted(type: str) -> pd.Series | pd.DataFrame:
        found = model.predict(data, type=type)
        if not model._call.request.na_action:
            return found
        # R silently drops the rows that a stated na.action would.
        return found[model._parameters.reader.complete(model._parameters.reader.read(data, []))]

    return [
        labels("classes", "predict(m, data)", lambda: predicted("class")),
        numbers(
            "probabilities",
            'predict(m, data, type = "probability")',
            lambda: predicted("probability"),
            tolerance=1e-12,
        ),
    ]


def _evaluation(name: str, model: J48Tree, r_arguments: str, **arguments: Any) -> list[Probe]:
    code = f"summary(m, {r_arguments})"
    evaluation: Callable[[], Any] = functools.cache(functools.partial(model.summary, **arguments))
    return [
        text(name, code, evaluation, ignored=""),
        *public(numbers(f"{name} details", f"{code}$details", lambda: evaluation().details)),
    ]


def _keeps_level_positions(model: J48Tree) -> bool:
    """R evaluates without the unused levels, yet matches the others by their position."""
    cases = model._rows.cases
    factors = [cases.values[c] for c in model._tested() if cases.levels[c] != NUMERIC]
    used = [np.unique(codes[codes >= 0]) for codes in [cases.classes, *factors]]
    return all(codes[-1] == len(codes) - 1 for codes in used)
