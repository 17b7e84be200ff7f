"""What the problems of the package survival share."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from problems import _regression
from problems._calls import in_r
from problems.data import random_data, some_options
from rparity import RParityError
from rparity._core.model.probe import Probe, failing_in_r, numbers, text
from rparity.testing import Report

RIGHT_CENSORED = [
    *["Surv(time, status)"] * 3,
    *("Surv(positive, status)", "Surv(time/365.25, status == 1)", "Surv(near, status + 1)"),
    "Surv(time)",
]
START_STOP = ["Surv(entry, time, status)", "Surv(entry/7, time/7, status)"]
STRATA = ["strata(binary)", "strata(whole_weight)", "strata(flag, zero_weight)", "strata(rank)"]
# R's tests crash on a term that is partly aliased, and its curves on a stratum without events.
R_CRASHES = ("length of 'dimnames' [1] not equal to array extent", "zero non-NA points")
UNIDENTIFIED = "an estimate runs off to infinity, where its digits are rounding"

close = partial(numbers, tolerance=1e-7, floor=1e-8, absolute=1e-10)
printed = partial(text, noise=1e-9)


def lives(rng: np.random.Generator, sizes: Sequence[int] = (40, 80, 150, 400)) -> pd.DataFrame:
    """Random data with entry times, times that differ only by rounding, and subjects."""
    data = random_data(rng, int(rng.choice(sizes)), missing=rng.choice([0, 0, 0.03]))
    rows, time = len(data), data["time"]
    return data.assign(
        entry=np.floor(time * rng.random(rows) * (rng.random(rows) < 0.7)),
        near=(time / 10 + data["exposure"]) - data["exposure"],
        subject=rng.integers(rows // 2, size=rows),
    )


def row_arguments(rng: np.random.Generator) -> dict[str, Any]:
    """Those that every function has."""
    return some_options(
        rng, 0.15, subset=["exposure > 0.8", "-(1:3)"], na_action=["na.exclude", "na.omit"]
    )


def call_in_r(function: str, formula: str, arguments: dict[str, Any]) -> str:
    """With those arguments that are expressions written as code."""
    names = ("weights", "subset", "cluster", "id", "na_action")
    code = [f"{n.replace('_', '.')} = {arguments[n]}" for n in names if n in arguments]
    values = {name: value for name, value in arguments.items() if name not in names}
    return in_r(function, formula, "data", *code, **values)


def components(name: str, r: str, ours: Callable[[], Any], *parts: str) -> Probe:
    """Some components of a result, one after another, each matrix row by row."""

    def joined() -> np.ndarray:
        found = ours()
        values = [found[part] for part in parts]
        return np.concatenate([[], *(np.ravel(value) for value in values if value is not None)])

    listed = ", ".join(f'"{part}"' for part in parts)
    code = f"unlist(lapply(unclass({r})[c({listed})], function(v) if (length(v)) t(v)))"
    return close(name, code, joined)


def answered(probes: list[Probe]) -> list[Probe]:
    """Those that rparity does not refuse, as it does a singular test."""
    kept = []
    for probe in probes:
        try:
            probe = replace(probe, ours=cache(probe.ours))
            probe.our_answer()
        except RParityError:
            continue
        kept.append(failing_in_r(probe, R_CRASHES["survfit(" in probe.r or "basehaz(" in probe.r]))
    return kept


def runs_off(model: Any) -> bool:
    """Whether the likelihood has no maximum, so that the information is nearly singular."""
    spreads = model._model_matrix().std(axis=0)
    variance = model.var if model.naive_var is None else model.naive_var
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model.update()
    is_flagged = any("may be infinite" in str(one.message) for one in caught)
    return is_flagged or bool((variance.diagonal()[: len(spreads)] * spreads**2 > 1e4).any())


def excuse(probes: Callable[[Any], list[Probe]], model: Any, report: Report) -> str | None:
    """A cause for which R's own digits mean nothing."""
    if found := _regression.excuse_by_kernel(probes, model, report):
        return found
    # Where the inputs explain every event, the log-likelihood is itself on its way to 0.
    is_as_good = "log-likelihood" not in report.differences or abs(model.loglik[-1]) < 0.01
    return UNIDENTIFIED if is_as_good and runs_off(model) else None
