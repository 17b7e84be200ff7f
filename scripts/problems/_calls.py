"""A call in both languages, for problems that are no model."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rparity import set_seed
from rparity._core.formula.deparse import r_code
from rparity._core.formula.quote import quote
from rparity._core.model.probe import Probe, exact
from rparity.base import runif


def in_r(function: str, *code: str, **arguments: Any) -> str:
    """R's call on pieces of code, and on plain values under Python's names for them."""
    named = [f"{name.replace('_', '.')} = {r_code(quote(v))}" for name, v in arguments.items()]
    return f"{function}({', '.join([*code, *named])})"


def with_stream(name: str, r: str, ours: Callable[[], Any], rng: np.random.Generator) -> Probe:
    """Numbers that follow from a seed, and then the next uniform."""
    seed, kind = int(rng.integers(10_000)), str(rng.choice(["Rejection"] * 9 + ["Rounding"]))

    def drawn() -> np.ndarray:
        set_seed(seed, sample_kind=kind)
        return np.append(np.asarray(ours(), dtype=float), runif(1))

    code = f'set.seed({seed}, sample.kind = "{kind}"); c(as.numeric(unlist({r})), runif(1))'
    return exact(name, code, drawn)
