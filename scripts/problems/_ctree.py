"""What the problems of the two ctrees share."""

import os
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

from problems.data import INPUTS, random_data, some_inputs
from rparity.testing import Report
from rparity.testing._ask import ask_all
from rparity.testing._question import question_about
from rparity.testing._report import _first_difference, compare

RESPONSES = [
    *("number", "number", "log(positive)", "count", "two", "two", "several", "several", "grade"),
    *("Surv(time, status)", "Surv(time/365, status == 1)", "number + positive", "two + count"),
]
SCALAR_RESPONSES = ["number", "count", "grade", "Surv(time, status)"]
SCALAR_INPUTS = ["smooth", "rounded", "whole", "twin", "rank"]
OTHER_BLAS_KERNELS = ("Sandybridge", "Nehalem", "Prescott", "Haswell")


def formula_and_data(
    rng: np.random.Generator, *, complete: bool, small: bool, low_dimension: bool
) -> tuple[str, pd.DataFrame, list[str]]:
    """With `low_dimension`, no test has over two components, so that no p-value is integrated."""
    rows = rng.choice([25, 60, 120] if small else [25, 60, 120, 250, 600])
    data = random_data(rng, rows, 0 if complete else rng.choice([0, 0.05, 0.3]))
    response, among = rng.choice(RESPONSES), INPUTS
    if low_dimension and rng.random() < 0.5:
        response, among = rng.choice(SCALAR_RESPONSES), [*SCALAR_INPUTS, "binary", "flag"]
    elif low_dimension:
        response, among = rng.choice(["two", "number + positive"]), SCALAR_INPUTS
    inputs = some_inputs(rng, among)
    return f"{response} ~ {' + '.join(inputs)}", data, inputs


def row_arguments(rng: np.random.Generator, formula: str, weights: list[str]) -> dict[str, Any]:
    """Weights, a subset and scores, each now and then."""
    arguments: dict[str, Any] = {}
    if rng.random() < 0.35:
        arguments["weights"] = str(rng.choice(weights))
    if rng.random() < 0.1:
        arguments["subset"] = "exposure > 0.8"
    scores = {"rank": [0, 1, 2.5, 7, 8], "grade": [1, 2, 5]}
    if rng.random() < 0.2 and (used := {k: v for k, v in scores.items() if k in formula}):
        arguments["scores"] = used
    return arguments


def blas_excuse(model: Any, report: Report, probes: Any = None) -> str | None:
    """An excuse, if on another BLAS kernel R changes every answer that differs."""
    question = question_about(model, probes)
    (usual,) = ask_all([question])
    unexplained = set(report.differences)
    for kernel in OTHER_BLAS_KERNELS:
        with mock.patch.dict(os.environ, OPENBLAS_CORETYPE=kernel):
            (other,) = ask_all([question])
        if other.error:
            continue
        if compare(question, other).ok:
            return "as R on another BLAS kernel"
        unexplained -= {p.name for p in question.probes if _varies(p, usual, other)}
    return None if unexplained else "not repeated by R on another BLAS kernel"


def _varies(probe: Any, first: Any, second: Any) -> bool:
    answers = first.answers[probe.name], second.answers[probe.name]
    if any(isinstance(answer, str) for answer in answers):
        return False
    return _first_difference(probe, *answers) is not None
