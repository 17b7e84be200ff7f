"""Random regressions of every kind, each put to car, sandwich, lmtest, aod and broom.

Where rparity refuses a call, R must fail on it too.
"""

import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from problems import Problem, _regression
from problems._calls import in_r
from problems.data import some_options
from rparity import RParityError, aod, broom, car, lmtest, sandwich
from rparity._core.formula.syntax import Name
from rparity._core.model.engines import ENGINES
from rparity._core.model.probe import Probe, labels, numbers, text
from rparity.testing import Report

# Engine, responses and arguments; one is repeated to make it commoner.
MODELS = [
    *[("lm", ["number", "log(positive)"], {})] * 4,
    ("aov", ["number"], {}),
    *[("glm", ["two", "status", "cbind(count, whole_weight)"], {"family": "binomial"})] * 2,
    ("glm", ["count"], {"family": "poisson"}),
    ("glm", ["count"], {"family": "quasipoisson"}),
    ("glm", ["positive"], {"family": "gaussian"}),
    ("glm", ["positive"], {"family": "Gamma"}),
    ("glm_nb", ["time"], {}),
    ("multinom", ["two", "grade"], {"trace": False}),
    ("polr", ["grade"], {"Hess": True}),
    ("coxph", ["Surv(time, status)"], {}),
    ("survreg", ["Surv(time, status)"], {}),
]
TERMS = [
    *("smooth", "rounded", "whole", "binary", "flag", "log(exposure)", "poly(exposure, 2)"),
    *("factor(whole_weight)", "smooth * binary", "binary * flag", "binary / rounded"),
    "(smooth + rounded + flag)^2",
]
LINEAR_TERMS = [*TERMS, "few", "few * flag", "I(2 * smooth)", "rank"]
# Words of the errors that R makes by accident, where rparity answers.
ACCIDENTS = (
    *("length of 'dimnames'", "nesting of models", "missing value where TRUE/FALSE", "dim(X)"),
    *("incompatible dimensions", "non-conformable", "non-standard coefficient covariance"),
)


def problem(rng: np.random.Generator) -> Problem:
    name, responses, own = MODELS[rng.integers(len(MODELS))]
    is_lm, engine = name in ("lm", "aov"), ENGINES[name]
    data = _regression.some_rows(rng, (25, 60, 150) if is_lm else (150,))
    right = _regression.some_terms(rng, 3, LINEAR_TERMS if is_lm else TERMS)
    right = "smooth" if right == "1" and not is_lm else right  # R gets only the columns used
    arguments = _regression.some_arguments(rng, right) | own
    if name in ("coxph", "survreg", "polr"):
        arguments.pop("contrasts", None)
    if name in ("lm", "glm"):
        right += " + offset(exposure/50)" * (rng.random() < 0.1) + " - 1" * (rng.random() < 0.08)
    function = f"rparity.{engine.module}.{engine.function}"
    return Problem(function, f"{rng.choice(responses)} ~ {right}", data, arguments)


def probes(model: Any) -> list[Probe]:
    rng = np.random.default_rng(zlib.crc32(f"{model.formula()} {model.nobs()}".encode()))
    groups = (_sandwich, _lmtest, _aod, _car, _broom)
    return [probe for group in groups for probe in group(model, rng)]


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    def is_accident(name: str, difference: str) -> bool:
        if "since R fails" in difference:
            return any(words in difference for words in ACCIDENTS)
        return "A cluster alone determines" in name  # R divides by rounding noise

    is_excused = all(is_accident(*pair) for pair in report.differences.items())
    return "answered only where R does not break down" if is_excused else None


def _asked(make: Callable[..., Probe], r: str, ours: Callable[[], Any]) -> Probe:
    probe = make(r, r, ours)
    try:
        probe.our_answer()
    except RParityError as error:
        fails = f'inherits(try({r}, silent = TRUE), "try-error")'
        return labels(f"{r}, which is refused: {error}", fails, lambda: [True])
    return probe


_printed = partial(_asked, partial(text, noise=1e-8, ignored=r"^# weights.*?^converged\n"))
_close = partial(_asked, partial(numbers, tolerance=1e-6, floor=1e-8))


def _sandwich(m: Any, rng: np.random.Generator) -> Iterator[Probe]:
    is_linear, rows = hasattr(type(m), "hatvalues"), m._parameters.inputs.rows
    options = some_options(rng, 0.3, adjust=[True])
    yield _close(
        in_r("sandwich::sandwich", "m", **options), partial(sandwich.sandwich, m, **options)
    )
    if is_linear:
        kinds = ["HC0", "HC1", "HC2", "HC3", "HC4", "HC4m", "HC5", "const"]
        options = some_options(rng, 0.9, type=kinds) | some_options(rng, 0.2, sandwich=[False])
        yield _close(
            in_r("sandwich::vcovHC", "m", **options), partial(sandwich.vcovHC, m, **options)
        )
    sizes = rng.choice([7, 11, 13], rng.integers(1, 4), replace=False).tolist()
    clusters = {str(size): np.arange(rows) % size for size in sizes}
    code = "cluster = data.frame(" + ", ".join(f"0:{rows - 1} %% {size}" for size in sizes) + ")"
    options = some_options(rng, 0.3, cadjust=[False], fix=[True], multi0=[True])
    options |= some_options(rng, 0.5, type=["HC0", "HC1", "HC2", "HC3"][: 4 if is_linear else 2])
    yield _close(
        in_r("sandwich::vcovCL", "m", code, **options),
        partial(sandwich.vcovCL, m, clusters, **options),
    )


def _lmtest(m: Any, rng: np.random.Generator) -> Iterator[Probe]:
    is_robust = rng.random() < 0.5 and m.engine != "survreg"  # whose sandwich has no names in R
    code, vcov = (["vcov = sandwich::sandwich"], sandwich.sandwich) if is_robust else ([], None)
    options = some_options(rng, 0.2, df=[0, 12])
    yield _printed(
        in_r("lmtest::coeftest", "m", *code, **options),
        partial(lmtest.coeftest, m, vcov, **options),
    )
    yield _close(
        in_r("lmtest::coefci", "m", *code, level=0.9, **options),
        partial(lmtest.coefci, m, level=0.9, vcov=vcov, **options),
    )
    last = [len(m._terms.terms)] if m._terms.terms and rng.random() < 0.7 else []
    if m._terms.terms and not (m._parameters.inputs.omitted and "subset" in m._call.request.by_row):
        yield _printed(
            in_r("lmtest::lrtest", "m", *map(str, last)), partial(lmtest.lrtest, m, *last)
        )
        options = some_options(rng, 0.5, test=["F", "Chisq"])
        yield _printed(
            in_r("lmtest::waldtest", "m", *map(str, last), *code, **options),
            partial(lmtest.waldtest, m, *last, vcov=vcov, **options),
        )
    if m.engine in ("lm", "aov"):
        options = some_options(rng, 0.4, studentize=[False])
        yield _close(
            f"unlist({in_r('lmtest::bptest', 'm', **options)}[c(1, 2, 4)])",
            lambda: (
                (test := lmtest.bptest(m, **options))
                and [test.statistic, test.parameter, test.p_value]
            ),
        )


def _aod(m: Any, rng: np.random.Generator) -> Iterator[Probe]:
    estimates = m._slopes()
    if m.engine in ("multinom", "polr", "survreg") or estimates.isna().any() or not len(estimates):
        return
    places = np.sort(rng.permutation(len(estimates))[: rng.integers(1, 4)])
    options = some_options(rng, 0.4, df=[9, 40], H0=[[0.5] * len(places)], verbose=[True])
    yield _printed(
        in_r("aod::wald.test", "vcov(m)", "coef(m)", Terms=(places + 1).tolist(), **options),
        partial(aod.wald_test, m.vcov(), m.coef(), estimates.index[places], **options),
    )


def _car(m: Any, rng: np.random.Generator) -> Iterator[Probe]:
    yield _close("car::vif(m)", partial(car.vif, m))
    options = some_options(rng, 0.5, type=[3])
    if m.engine in ("lm", "aov"):
        options |= some_options(rng, 0.2, white_adjust=[True, "hc1"], singular_ok=[True])
    elif m.engine in ("glm", "glm_nb"):
        options |= some_options(rng, 0.7, test_statistic=["Wald", "F"])
        options |= some_options(rng, 0.4, error_estimate=["deviance", "dispersion"])
    elif m.engine in ("coxph", "survreg"):
        options |= some_options(rng, 0.4, test_statistic=["Wald"])
    yield _printed(in_r("car::Anova", "m", **options), partial(car.Anova, m, **options))
    rows, count = m._parameters.inputs.rows, int(rng.integers(2, 9))
    values = np.round(rng.normal(size=rows), rng.integers(3)).tolist()
    groups = rng.integers(count, size=rows).tolist()
    code, options = [
        ([], {}),
        (["center = mean"], {"center": "mean"}),
        (["center = mean", "trim = 0.2"], {"center": "mean", "trim": 0.2}),
    ][rng.integers(3)]
    call = in_r("car::leveneTest", *code, y=values, group=groups)
    yield text("leveneTest", call, partial(car.leveneTest, values, groups, **options), noise=1e-8)


def _broom(m: Any, rng: np.random.Generator) -> Iterator[Probe]:
    options = {} if m.engine == "aov" else some_options(rng, 0.3, conf_int=[True], conf_level=[0.8])
    if m.engine not in ("aov", "survreg"):
        options |= some_options(rng, 0.3, exponentiate=[True])
    yield from frame_probes(in_r("broom::tidy", "m", **options), partial(broom.tidy, m, **options))
    yield from frame_probes("broom::glance(m)", partial(broom.glance, m))
    options = {}
    if m.engine in ("lm", "aov"):
        options = some_options(rng, 0.4, se_fit=[True], interval=["confidence", "prediction"])
    elif m.engine in ("glm", "glm_nb"):
        options = some_options(
            rng, 0.4, se_fit=[True], type_predict=["response"], type_residuals=["pearson"]
        )
    rows = {}
    # R evaluates the formula on the model frame, which fails where that holds log(x) and not x.
    is_fragile = m.engine == "polr" or "se_fit" in options or "interval" in options
    has_zeros = m._call.request.by_row.get("weights") == Name("zero_weight")  # R's own rows fail
    if (
        m._used_rows().pads
        or has_zeros
        or (is_fragile and "(" in m.formula())
        or rng.random() < 0.3
    ):
        rows = {"newdata": m._call.request.data.iloc[m._model_frame().rows]}
    code = [f"newdata = data[c({', '.join(map(str, m._model_frame().rows + 1))}), ]"] * len(rows)
    call = in_r("broom::augment", "m", *code, **options).replace("se.fit", "se_fit")

    def added() -> Any:
        return broom.augment(m, **rows, **options).filter(regex=r"^\.")

    pick = "(function(a) a[startsWith(names(a), '.') & names(a) != '.rownames'])"
    yield from frame_probes(f"{pick}({call})", added)


def frame_probes(r: str, ours: Callable[[], Any]) -> Iterator[Probe]:
    """The names, the numbers and the other cells of a data frame."""
    yield _asked(labels, f"names({r})", lambda: ours().columns)
    yield _close(
        f"unlist(lapply(Filter(is.numeric, {r}), as.numeric))",
        lambda: ours().select_dtypes("number").to_numpy(float).ravel("F"),
    )
    yield _asked(
        labels,
        f"unlist(lapply(Filter(Negate(is.numeric), {r}), as.character))",
        lambda: ours().select_dtypes(exclude="number").to_numpy(object).ravel("F").tolist(),
    )
