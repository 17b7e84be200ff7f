"""What the problems of all regressions share."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

from problems.data import random_data, some_options
from rparity import RParityError
from rparity._core.model.probe import Probe, text
from rparity._core.regression.scope import addable, in_scope
from rparity.mass import dropterm
from rparity.testing import Report
from rparity.testing._ask import ask_all
from rparity.testing._question import question_about
from rparity.testing._report import compare

TERMS = [
    *("smooth", "rounded", "whole", "twin", "binary", "few", "many", "rank", "flag"),
    *("log(exposure)", "I(smooth^2)", "I(rounded > 10)", "I(2 * smooth)", "scale(rounded)"),
    *("poly(exposure, 2)", "poly(smooth, 2, raw = TRUE)", "ns(exposure, df = 3)"),
    *("bs(exposure, df = 4)", "cut(exposure, 3)", "factor(whole_weight)", "smooth:binary"),
    *("smooth * few", "binary * flag", "binary / rounded", "few:flag", "rank * smooth"),
    *("(smooth + rounded + flag)^2", 'relevel(binary, "yes")', "binary:poly(exposure, 2)"),
]
CONTRASTS = ["contr.sum", "contr.helmert", "contr.poly", "contr.treatment", "contr.SAS"]
OTHER_KERNELS = ["Sandybridge", "Nehalem", "Prescott", "Haswell", "Barcelona"]
NOT_REPEATED = "not repeated by R on another BLAS kernel"


def some_rows(rng: np.random.Generator, sizes: tuple[int, ...] = (80, 150, 400)) -> pd.DataFrame:
    return random_data(rng, int(rng.choice(sizes)), missing=rng.choice([0, 0, 0.03]))


def some_terms(rng: np.random.Generator, most: int, among: list[str] = TERMS) -> str:
    terms = rng.choice(among, rng.integers(1, most + 1), replace=False).tolist()
    return " + ".join(terms) if rng.random() < 0.97 else "1"


def some_arguments(rng: np.random.Generator, right: str) -> dict[str, Any]:
    """Those about rows and contrasts."""
    arguments = some_options(
        rng,
        0.2,
        weights=["whole_weight", "real_weight", "zero_weight"],
        subset=["exposure > 0.8", "-(1:3)", 'few != "south"'],
        na_action=["na.exclude", "na.omit"],
    )
    contrasts = {
        name: str(rng.choice(CONTRASTS))
        for name in ("few", "many", "rank", "flag")
        if name in right and rng.random() < 0.2
    }
    return arguments | ({"contrasts": contrasts} if contrasts else {})


def selection_probes(model: Any, noise: float) -> list[Probe]:
    """MASS's tests of terms and its search, for one model in three, since they refit often."""
    terms = model._terms
    # Without an intercept, the last term would leave a model without columns.
    if (
        len(model.formula()) % 3
        or model.na_action is not None
        or not (terms.terms and terms.intercept)
    ):
        return []
    printed = partial(text, noise=noise)
    can_grow = len(model._estimates()) < 8 and addable(terms, in_scope(terms, "~ .^2"))
    upper = "~ .^2" if can_grow else "~ ."
    return [
        printed(
            "dropterm",
            'MASS::dropterm(m, test = "Chisq")',
            lambda: dropterm(model, test="Chisq"),
        ),
        printed("anova", "anova(update(m, ~ 1), m)", lambda: model.update("~ 1").anova(model)),
        printed(
            "stepAIC",
            f"MASS::stepAIC(m, {upper}, trace = 0)$anova",
            lambda: model.stepAIC(upper, trace=0)["anova"],
        ),
    ]


def excuse_by_kernel(
    probes: Callable[[Any], list[Probe]], model: Any, report: Report
) -> str | None:
    """Ask R again on other BLAS kernels: is every answer that differs one that R cannot repeat?"""
    asked = [probe for probe in probes(model) if probe.name in report.differences]
    if all("since R fails" in report.differences[p.name] and _is_refused(p) for p in asked):
        return "same but for a refit that both refuse"
    question = question_about(model, asked)
    (first,) = ask_all([question])
    if any(isinstance(answer, str) for answer in first.answers.values()):
        return None
    as_at_first = [replace(p, ours=partial(_replayed, first.answers[p.name])) for p in asked]
    unexplained = set(report.differences)
    for kernel in OTHER_KERNELS:
        with mock.patch.dict(os.environ, OPENBLAS_CORETYPE=kernel):
            (again,) = ask_all([question])
        if again.error:
            return NOT_REPEATED
        between = compare(replace(question, probes=as_at_first), again)
        unexplained -= {*between.differences, *between.unanswered}
        if not unexplained:
            return NOT_REPEATED
    return None


def _is_refused(probe: Probe) -> bool:
    try:
        probe.our_answer()
    except RParityError:
        return True
    return False


def _replayed(answer: Any) -> Any:
    return "\n".join(answer.values) if answer.kind == "text" else answer.values
