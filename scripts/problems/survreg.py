"""Random problems for survreg, with every distribution and kind of censoring."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from problems import Problem, _regression, _survival
from problems._survival import close, components, printed
from problems.data import some_options
from rparity._core.model.probe import Probe
from rparity.testing import Report

DISTRIBUTIONS = [
    *["weibull"] * 4,
    *("exponential", "rayleigh", "lognormal", "lognormal", "loglogistic", "loglogistic"),
    *("gaussian", "logistic", "extreme", "t"),
]
CENSORED = ['Surv(positive, status, type = "left")', 'Surv(low, high, type = "interval2")']
RESIDUALS = ["response", "deviance", "working", "matrix", "dfbeta", "dfbetas"]
RESIDUALS += ["ldcase", "ldresp", "ldshape"]


def problem(rng: np.random.Generator) -> Problem:
    data = _survival.lives(rng)
    kinds = rng.integers(5, size=len(data))
    data["low"] = data["positive"].mask(kinds == 0)
    data["high"] = (data["positive"] + data["exposure"] * (kinds > 2)).mask(kinds == 1)
    left = rng.choice(CENSORED if rng.random() < 0.25 else _survival.RIGHT_CENSORED)
    right = _regression.some_terms(rng, 1 if len(data) < 50 else 4)
    right += " + offset(log(exposure)/3)" * (rng.random() < 0.1) + " - 1" * (rng.random() < 0.05)
    arguments = _survival.row_arguments(rng) | {"dist": str(rng.choice(DISTRIBUTIONS))}
    arguments |= some_options(rng, 0.25, weights=["whole_weight", "real_weight"])
    arguments |= some_options(rng, 0.07, cluster=["subject"], robust=[True], maxiter=[0, 2, 50])
    if arguments["dist"] not in ("exponential", "rayleigh"):
        if rng.random() < 0.2:
            right += f" + {rng.choice(_survival.STRATA[:2])}"
        elif rng.random() < 0.1 and "positive" in left:
            arguments["scale"] = 0.8
    return Problem("rparity.survival.survreg", f"{left} ~ {right}", data, arguments)


def probes(model: Any) -> list[Probe]:
    further = [] if model.coefficients.hasnans else _survival.answered(list(_further(model)))
    return [*model._probes(), *further]


def _further(model: Any) -> Iterator[Probe]:
    # For "t", R takes the mean of an interval's ends and its status code for its centre.
    is_garbled = model.dist == "t" and "interval2" in model.formula()
    for kind in RESIDUALS[2 * is_garbled :]:
        yield close(kind, f'residuals(m, "{kind}")', partial(model.residuals, kind))
    rows = model._call.request.data.loc[model.linear_predictors.index[:9]]
    for new, newdata in (("", None), ("data[rownames(m$y)[1:9], , drop = FALSE], ", rows)):
        for kind in ("response", "quantile", "uquantile", *["terms"] * (len(model.coef()) > 1)):
            code = f'predict(m, {new}type = "{kind}", se.fit = TRUE)'
            ours = partial(model.predict, newdata, kind, se_fit=True)
            yield components(f"{kind} se {new}", code, ours, "fit", "se.fit")
    yield close("criteria", "c(AIC(m), BIC(m))", lambda: [model.AIC(), model.BIC()])
    yield printed("concordance", "print(concordance(m))", model.concordance)
    if model._terms.terms and len(model.formula()) % 3 == 0:
        yield printed("anova", "print(anova(m))", model.anova)


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    return _survival.excuse(probes, model, report)
