"""Random calls of the measures of caret, pROC and ROCR."""

import numpy as np
import pandas as pd

from problems._calls import in_r
from problems.data import random_data, some_options
from rparity import caret, proc, rocr
from rparity._core.model.probe import Probe, labels, numbers, text
from rparity.base import runif, table
from rparity.rocr._measures import BY_CUTOFF
from rparity.testing._question import Question

SCORES = ["smooth", "rounded", "whole", "twin", "rank", "number", "count"]


def question(rng: np.random.Generator) -> Question:
    data = random_data(rng, int(rng.choice([8, 15, 40, 120])), missing=rng.choice([0, 0, 0.1]))
    truth = data[str(rng.choice(["two", "two", "several", "few"]))]
    guesses = rng.choice(truth.cat.categories[: rng.choice([1, 2, 9, 9])], len(data))
    guessed = truth.mask(rng.random(len(data)) < rng.choice([0, 0.3, 1]), guesses)
    data = data.assign(truth=truth, guessed=guessed, chance=rng.random(len(data)).round(2))
    makers = [confusion, single, summaries, curve, interval, comparison, performance]
    makers += [point_intervals, smoothed]
    probes = makers[rng.integers(len(makers))](rng, data)
    return Question(probes, packages=("pROC", "ROCR", "caret"), frames={"d": data})


def confusion(rng: np.random.Generator, d: pd.DataFrame) -> list[Probe]:
    levels = list(d["truth"].cat.categories)
    options = some_options(rng, 0.4, mode=["prec_recall", "everything"], positive=levels)
    options |= some_options(rng, 0.3 * (len(levels) == 2), prevalence=[0.1, 0.75])
    if rng.random() < 0.3:
        matrix = caret.confusionMatrix(table(d["guessed"].array, d["truth"].array), **options)
        r = in_r("confusionMatrix", "table(d$guessed, d$truth)", **options)
    else:
        matrix = caret.confusionMatrix(d["guessed"], d["truth"], **options)
        r = in_r("confusionMatrix", "d$guessed", "d$truth", **options)
    return [
        text("print", r, lambda: matrix),
        numbers("overall", f"{r}$overall", lambda: matrix.overall),
        numbers("byClass", f"{r}$byClass", lambda: matrix.byClass),
    ]


def single(rng: np.random.Generator, d: pd.DataFrame) -> list[Probe]:
    levels = list(d["truth"].cat.categories)
    names = {"sensitivity": "positive", "specificity": "negative", "posPredValue": "positive"}
    names |= {"negPredValue": "negative"} | dict.fromkeys(
        ["precision", "recall", "F_meas"], "relevant"
    )
    as_table = len(levels) > 2 or rng.random() < 0.3

    def probe(name: str) -> Probe:
        options = {names[name]: str(rng.choice(levels))} if as_table or rng.random() < 0.5 else {}
        options |= some_options(rng, 0.4 * ("Pred" in name), prevalence=[0.2])
        options |= some_options(rng, 0.4 * (name == "F_meas"), beta=[0.5, 2])
        given = [table(d["guessed"], d["truth"])] if as_table else [d["guessed"], d["truth"]]
        r = in_r(name, "table(d$guessed, d$truth)" if as_table else "d$guessed, d$truth", **options)
        return numbers(name, r, lambda: [getattr(caret, name)(*given, **options)])

    return [*map(probe, names)]


def summaries(rng: np.random.Generator, d: pd.DataFrame) -> list[Probe]:
    pair = rng.choice(["smooth", "rounded", "whole", "number", "status"], 2).tolist()
    x, y, r = d[pair[0]], d[pair[1]], "d${}, d${}".format(*pair)
    options = some_options(rng, 0.5, na_rm=[True])
    held_out = pd.DataFrame({"obs": d["two"], "pred": d["two"].array[::-1], "bad": d["chance"]})
    held_out["good"], lev = 1 - d["chance"], ["bad", "good"]
    frame = "data.frame(obs = d$two, pred = rev(d$two), bad = d$chance, good = 1 - d$chance)"
    traditional = options | {"formula": "traditional"}
    return [
        numbers("numbers", f"postResample({r})", lambda: caret.postResample(x, y)),
        numbers(
            "classes",
            "postResample(d$guessed, d$truth)",
            lambda: caret.postResample(d["guessed"], d["truth"]),
        ),
        numbers("RMSE", in_r("RMSE", r, **options), lambda: [caret.RMSE(x, y, **options)]),
        numbers("MAE", in_r("MAE", r, **options), lambda: [caret.MAE(x, y, **options)]),
        numbers("R2", in_r("R2", r, **options), lambda: [caret.R2(x, y, **options)]),
        numbers("other R2", in_r("R2", r, **traditional), lambda: [caret.R2(x, y, **traditional)]),
        numbers(
            "two",
            in_r("twoClassSummary", frame, lev=lev),
            lambda: caret.twoClassSummary(held_out, lev),
        ),
        numbers("loss", in_r("mnLogLoss", frame, lev=lev), lambda: caret.mnLogLoss(held_out, lev)),
    ]


def some_curve(
    rng: np.random.Generator, d: pd.DataFrame, **options: object
) -> tuple[str, proc.Roc]:
    formula = f"two ~ {rng.choice(SCORES)}"
    options |= some_options(rng, 0.25, direction=["<", ">"])
    return in_r("roc", formula, "d", **options), proc.roc(formula, d, quiet=True, **options)


def area_options(rng: np.random.Generator) -> dict:
    options = some_options(rng, 0.25, percent=[True], levels=[["good", "bad"]])
    if rng.random() < 0.25:
        limits = np.array([[1, 0.8], [0.35, 0.9], [0, 0.5]][rng.integers(3)])
        options["partial_auc"] = (limits * (100 if "percent" in options else 1)).tolist()
        options |= some_options(rng, 0.5, partial_auc_focus=["se"], partial_auc_correct=[True])
    return options


def curve(rng: np.random.Generator, d: pd.DataFrame) -> list[Probe]:
    r, ours = some_curve(rng, d, **area_options(rng))
    scale = 100 if ours.percent else 1
    best = some_options(rng, 0.5, best_method=["closest.topleft"], best_weights=[[3, 0.2]])
    places = {
        "all": {"x": "all"},
        "best": {"x": "best", **best},
        "corners": {"x": "local maximas"},
        "thresholds": {"x": [1, 10, -0.3, 2.5]},
        "rates": {"x": [0, scale / 4, scale / 2, scale], "input": str(rng.choice(["sp", "se"]))},
    }

    def points(name: str) -> Probe:
        wanted = places[name] | {"ret": "all"}
        return numbers(
            name, in_r("coords", r, **wanted), lambda: ours.coords(**wanted), absolute=1e-12
        )

    return [
        text("print", r, lambda: ours),
        numbers("area", f"{r}$auc", lambda: [ours["auc"]]),
        *map(points, places),
    ]


def bootstrap_options(rng: np.random.Generator) -> dict:
    options = some_options(rng, 0.4, method=["bootstrap"], conf_level=[0.8, 0.99])
    return options | {"boot_n": 12} | some_options(rng, 0.3, boot_stratified=[False])


def interval(rng: np.random.Generator, d: pd.DataFrame) -> list[Probe]:
    (r, ours), options = some_curve(rng, d, **area_options(rng)), bootstrap_options(rng)
    r = in_r("ci.auc", r, **options)
    return [
        text("print", r, lambda: ours.ci_auc(**options)),
        numbers("limits", f"c({r}, runif(1))", lambda: [*ours.ci_auc(**options), *runif(1)]),
    ]


def point_intervals(rng: np.random.Generator, d: pd.DataFrame) -> list[Probe]:
    r, ours = some_curve(rng, d, **some_options(rng, 0.2, percent=[True]))
    options = {"boot_n": 9} | some_options(rng, 0.3, conf_level=[0.8], boot_stratified=[False])
    of, more = [
        ("se", {}),
        ("sp", {"sensitivities": [0.9, 0.25]}),
        ("thresholds", some_options(rng, 0.7, thresholds=["all", "best", [2, 0.5]])),
        ("coords", {"x": [2, 0.5], "ret": ["sp", "accuracy"]}),
        ("coords", {"x": 0.75, "input": "se", "ret": "sp"}),
        ("coords", {"x": "best", "best_policy": "random"}),
    ][rng.integers(6)]
    r = in_r(f"ci.{of}", r, **options, **more)

    def figures() -> np.ndarray:
        tables = proc.ci(ours, of=of, **options, **more).tables.values()
        return np.concatenate([*(table.to_numpy().T.ravel() for table in tables), runif(1)])

    return [
        text("print", r, lambda: proc.ci(ours, of=of, **options, **more)),
        numbers("limits", f"c(unlist({r}), runif(1))", figures, absolute=1e-12),
    ]


def smoothed(rng: np.random.Generator, d: pd.DataFrame) -> list[Probe]:
    if len(d) < 40:
        return curve(rng, d)
    options = area_options(rng)
    formula = f"two ~ {rng.choice(['smooth', 'number', 'chance'])}"
    ours = proc.roc(formula, d, quiet=True, **options).smooth()
    r = f"smooth({in_r('roc', formula, 'd', **options)})"
    at = {"x": 0.9 * (100 if ours.percent else 1), "input": "specificity"}
    test = in_r("roc.test", r, r, paired=False, boot_n=4)
    return [
        text("print", r, lambda: ours, ignored=r"^Call:.*?\n\n|^Data:.*?\n"),
        numbers("curve", f"{r}$specificities[1:30 * 17]", lambda: ours.specificities[16::17]),
        numbers("point", in_r("coords", r, **at), lambda: ours.coords(**at)),
        numbers("limits", f"ci.auc({r}, boot.n = 4)", lambda: [*ours.ci_auc(boot_n=4)]),
        text(
            "test",
            test,
            lambda: proc.roc_test(ours, ours, paired=False, boot_n=4),
            ignored=r"^data:.*?\n",
        ),
    ]


def comparison(rng: np.random.Generator, d: pd.DataFrame) -> list[Probe]:
    shared = area_options(rng)
    (one, first), (other, second) = some_curve(rng, d, **shared), some_curve(rng, d, **shared)
    options = bootstrap_options(rng) | some_options(
        rng, 0.3, paired=[False], alternative=["less", "greater"]
    )
    if rng.random() < 0.25:
        rate = str(rng.choice(["specificity", "sensitivity"]))
        options |= {"method": rate, rate: 0.75 * (100 if first.percent else 1)}
    r = in_r("roc.test", one, other, **options)

    def figures() -> list[float]:
        test = proc.roc_test(first, second, **options)
        return [test.statistic, test.p_value, *test.estimate, *runif(1)]

    return [
        text("print", r, lambda: proc.roc_test(first, second, **options), ignored=r"^data:.*?\n"),
        numbers("figures", f"c({r}[c('statistic', 'p.value', 'estimate')], runif(1))", figures),
    ]


def performance(rng: np.random.Generator, d: pd.DataFrame) -> list[Probe]:
    score, truth = (
        str(rng.choice(["chance", "number", "count"])),
        str(rng.choice(["two", "status"])),
    )
    if d[truth].nunique() < 2:
        truth = "two"
    ours, r = rocr.prediction(d[score], d[truth]), f"prediction(d${score}, d${truth})"
    curves = [name for name in BY_CUTOFF if name not in ("cutoff", "sar")]
    asked = [[str(name)] for name in rng.choice(curves, 3, replace=False)]
    asked += [["auc"], ["tpr", "fpr"], rng.choice(curves, 2, replace=False).tolist()]
    asked += [["sar"], ["rmse"], ["mxe"]] if (score, truth) == ("chance", "status") else []
    options = {"auc": {"fpr_stop": 0.4}, "f": {"alpha": 0.3}, "cost": {"cost_fp": 3}}

    def probes(names: list[str]) -> list[Probe]:
        given = options.get(names[0], {}) if rng.random() < 0.5 else {}
        found = rocr.performance(ours, *names, **given)
        code = in_r("performance", r, *map(repr, names), **given)
        values = np.hstack([*found.x_values, *found.y_values])
        return [
            numbers(
                f"{names}", f"c({code}@x.values, {code}@y.values)", lambda: values, absolute=1e-13
            ),
            labels(f"title of {names}", f"{code}@y.name", lambda: [found.y_name]),
        ]

    return [probe for names in asked for probe in probes(names)]
