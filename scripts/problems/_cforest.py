"""What the problems of the two conditional forests share."""

from typing import Any

import numpy as np
import pandas as pd

from problems._ctree import RESPONSES
from problems.data import INPUTS, random_data, some_inputs
from rparity import RParityError
from rparity._core.formula.deparse import r_code
from rparity._core.formula.quote import call_of
from rparity._core.formula.syntax import Name
from rparity._core.model.probe import Probe, numbers
from rparity.base import runif


def formula_and_data(rng: np.random.Generator, *, complete: bool) -> tuple[str, pd.DataFrame]:
    data = random_data(rng, rng.choice([40, 70, 120, 230]), 0 if complete else 0.1)
    return f"{rng.choice(RESPONSES)} ~ {' + '.join(some_inputs(rng, INPUTS))}", data


def counts(rng: np.random.Generator, rows: int, trees: int) -> np.ndarray:
    """A matrix of weights."""
    return rng.poisson(0.9, (rows, trees))


def importance_probes(model: Any, variants: list[dict[str, Any]]) -> list[Probe]:
    """Two of the variants of `varimp`, if rparity takes them, and the stream after each."""
    rng = np.random.default_rng(len(model._parameters.tree.size))
    probes = []
    for options in rng.choice(np.array(variants), 2, replace=False):
        if "conditional" in options and len(model._parameters.inputs) == 1:
            continue  # R fails
        named = {name.replace("pre1_0", "pre1.0"): value for name, value in options.items()}
        call = r_code(call_of("varimp", Name("m"), **named))
        probe = numbers(
            call,
            f"local({{capture.output(x <- {call}); c(x, runif(1))}})",
            lambda options=options: np.append(model.varimp(**options), runif(1)),
            absolute=1e-12,
        )
        try:
            probe.our_answer()
        except RParityError:
            continue
        probes.append(probe)
    return probes
