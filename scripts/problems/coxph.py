"""Random problems for coxph, with its residuals, predictions, curves and tests."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from problems import Problem, _regression, _survival
from problems._survival import close, components, printed
from problems.data import some_options
from rparity._core.model.probe import Probe
from rparity.survival._risk_sets import RiskSets
from rparity.testing import Report

RESIDUALS = ["deviance", "score", "schoenfeld", "dfbeta", "dfbetas", "scaledsch", "partial"]
WEIGHTS = ["whole_weight + 0", "real_weight"]  # R's cox.zph fails on integers
CURVE = ("time", "n.risk", "n.event", "n.censor", "surv", "cumhaz", "std.err", "lower", "upper")


def problem(rng: np.random.Generator) -> Problem:
    data, has_starts = _survival.lives(rng), rng.random() < 0.3
    left = rng.choice(_survival.START_STOP if has_starts else _survival.RIGHT_CENSORED)
    right = _regression.some_terms(rng, 1 if len(data) < 50 else 4)
    right += f" + {rng.choice(_survival.STRATA)}" * (rng.random() < 0.3)
    right += " + exposure * strata(two)" * (rng.random() < 0.04)
    right += " + offset(log(exposure)/3)" * (rng.random() < 0.15)
    arguments = _survival.row_arguments(rng)
    arguments |= some_options(rng, 0.05, eps=[1e-4, 1e-11], iter_max=[0, 1, 2, 3], timefix=[False])
    # R's exact method fails on start and stop times, and overflows on large ties.
    if not has_starts and len(data) < 200 and rng.random() < 0.15:
        arguments["ties"] = "exact"
    else:
        arguments |= some_options(rng, 0.3, ties=["breslow"], weights=WEIGHTS)
        arguments |= some_options(rng, 0.07, cluster=["subject"], id=["subject"])
        arguments |= {} if has_starts else some_options(rng, 0.07, robust=[True, False])
    return Problem("rparity.survival.coxph", f"{left} ~ {right}", data, arguments)


def probes(model: Any) -> list[Probe]:
    """The standard ones, and one of three groups of further methods."""
    if not model.coefficients.count():
        return model._probes()
    terms = {frozenset(term) for term in model._terms.terms}
    # R refuses curves where an interaction lacks its margins.
    has_margins = all(term - {part} in terms for term in terms if len(term) > 1 for part in term)
    groups = [_by_row, _tests, _curves][: 2 + has_margins]
    further = list(groups[(len(model.formula()) + model.nevent) % len(groups)](model))
    return [*model._probes(), *_survival.answered(further)]


def _by_row(model: Any) -> Iterator[Probe]:
    for kind in RESIDUALS:
        yield close(kind, f'residuals(m, "{kind}")', partial(model.residuals, kind))
    used = "data[names(m$residuals), ]"
    rows = model._call.request.data.loc[model["residuals"].index]
    for new, newdata in (("", None), (f"{used}, ", rows)):
        # With an aliased column, R gives every new row NA for the last two.
        kinds = 3 if new and model.coefficients.hasnans else 5
        for kind in ("lp", "risk", "terms", "expected", "survival")[:kinds]:
            code, ours = f'predict(m, {new}type = "{kind}"', partial(model.predict, newdata, kind)
            yield close(f"{kind} {new}", f"{code})", ours)
            with_errors = f"{code}, se.fit = TRUE)", partial(ours, se_fit=True)
            yield components(f"{kind} se {new}", *with_errors, "fit", "se.fit")
        code = f'predict(m, {new}reference = "zero")'
        yield close(f"zero {new}", code, partial(model.predict, newdata, reference="zero"))


def _tests(model: Any) -> Iterator[Probe]:
    choice = len(model.formula())
    transform, timewt = (
        ["km", "rank", "identity", "log"][choice % 4],
        ["S", "I", "n/G2"][choice % 3],
    )
    if model.method != "exact":
        code, ours = f'cox.zph(m, "{transform}"', partial(model.cox_zph, transform)
        yield components("zph", f"{code})", ours, "table", "x", "time")
        yield components("zph residuals", f"{code})", ours, "y", "var")
        yield printed("zph text", f"print({code}, terms = FALSE))", partial(ours, terms=False))
        single = f"{code}, singledf = TRUE)", partial(ours, singledf=True)
        yield components("zph single", *single, "table")
    yield printed("concordance text", "print(concordance(m))", model.concordance)
    weighted = f'concordance(m, timewt = "{timewt}")', partial(model.concordance, timewt=timewt)
    yield components("timewt", *weighted, "concordance", "count", "var")
    yield printed("anova", "print(anova(m))", model.anova)
    if not model._parameters.inputs.omitted and choice % 3 == 0:
        yield printed(
            "drop1", 'print(drop1(m, test = "Chisq"))', partial(model.drop1, test="Chisq")
        )


def _curves(model: Any) -> Iterator[Probe]:
    rows = model._call.request.data.loc[model["residuals"].index[:3]]
    code, ours = "survfit(m, data[names(m$residuals)[1:3], ]", partial(model.survfit, rows)
    yield components("curves", f"{code})", ours, *CURVE)
    product = partial(ours, stype=1, ctype=1)
    # Where the last row at risk has its event, R's product is 0, small or NaN as rounding falls.
    observed = model._observed
    sets = RiskSets(observed.times, observed.strata)
    if (sets.at_risk(np.ones(model.n)) > sets.events).all():
        yield components("product", f"{code}, stype = 1, ctype = 1)", product, *CURVE)
    yield printed("curves text", f"print({code}))", ours)
    yield components("mean curve", "survfit(m)", model.survfit, *CURVE)
    yield close(
        "basehaz",
        "basehaz(m, centered = FALSE)$hazard",
        lambda: model.basehaz(centered=False)["hazard"],
    )


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    return _survival.excuse(probes, model, report)
