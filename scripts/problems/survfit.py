"""Random problems for survfit, with its summaries and quantiles."""

import contextlib
from functools import partial

import numpy as np

from problems import _survival
from problems._calls import in_r
from problems._survival import close, components, printed
from problems.data import some_options
from rparity import DataError
from rparity.survival import survfit
from rparity.testing._question import Question

GROUPS = ["1", "1", "binary", "few", "flag + rank", "binary + whole_weight", "I(rounded > 10)"]
POINTS = ("time", "n.risk", "n.event", "n.censor", "surv", "cumhaz")
ERRORS = ("std.err", "std.chaz", "lower", "upper")


def question(rng: np.random.Generator) -> Question:
    while True:
        with contextlib.suppress(DataError):  # no rows are left
            return _question(rng)


def _question(rng: np.random.Generator) -> Question:
    data = _survival.lives(rng, (12, 40, 80, 300))
    left = rng.choice(_survival.START_STOP if rng.random() < 0.25 else _survival.RIGHT_CENSORED)
    formula = f"{left} ~ {rng.choice(GROUPS)}"
    arguments = _survival.row_arguments(rng) | some_options(
        rng,
        0.25,
        weights=["whole_weight", "real_weight", "zero_weight"],
        conf_type=["log-log", "plain", "logit", "arcsin", "none"],
    )
    arguments |= some_options(
        rng, 0.08, stype=[2], ctype=[2], conf_int=[0.9, 0.99], conf_lower=["peto", "modified"]
    )
    arguments |= some_options(rng, 0.05, cluster=["subject"], timefix=[False], se_fit=[False])
    times = np.sort(rng.choice(survfit(formula, data).time, 3) * rng.choice([0.9, 1, 1.2], 3))
    if "entry" in left and arguments.get("weights") == "real_weight":
        # Other fractions leave a remainder at risk, by which R's curve ends on rounding noise.
        arguments["weights"] = "ceiling(8 * real_weight)/8"
    if rng.random() < 0.2 and formula.endswith(("1", "binary")) and len(data) > 12:
        arguments["start_time"] = float(survfit(formula, data).time.min() * 1.5)
        times += arguments["start_time"]
    fit, at = survfit(formula, data, **arguments), {"times": times.round(3).tolist()}
    at |= some_options(rng, 0.3, extend=[True], scale=[10])
    if fit.summary(**at).n_risk.size < 3 * len(fit.n):  # R fails if a first curve has no row
        at["extend"] = len(fit.n) > 1
    rmean = ["common", "individual", float(times[-1].round(1) + fit.t0 + 1)][rng.integers(3)]
    shares, at_times = [0.1, 0.25, 0.5, 0.6], partial(fit.summary, **at)
    probes = [
        components("curves", "k", lambda: fit, *POINTS),
        components("errors", "k", lambda: fit, *ERRORS),
        printed("print", in_r("print", "k", rmean=rmean), partial(fit.print, rmean=rmean)),
        printed("summary", "print(summary(k))", fit.summary),
        components("summary's values", "summary(k)", fit.summary, *POINTS),
        close("table", "summary(k)$table", lambda: fit.summary().table),
        components("at times", in_r("summary", "k", **at), at_times, *POINTS),
        printed("text at times", f"print({in_r('summary', 'k', **at)})", at_times),
        printed(
            "quantiles",
            f"print({in_r('quantile', 'k', probs=shares)})",
            partial(fit.quantile, shares),
        ),
    ]
    code = f"k <- {_survival.call_in_r('survfit', formula, arguments)}"
    return Question(probes, code, ["survival"], {"data": data})
