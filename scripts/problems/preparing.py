"""Random calls of caret's functions that prepare predictors."""

import numpy as np
import pandas as pd

from problems._calls import in_r
from problems.data import INPUTS, random_data, some_inputs, some_options
from rparity import caret
from rparity._core.model.probe import Probe, labels, numbers, text
from rparity.testing._question import Question

NUMBERS = ["smooth", "rounded", "whole", "twin", "number", "positive", "count", "time"]
STEPS = [
    ["center", "scale"],
    ["scale"],
    ["range"],
    ["medianImpute", "range", "zv"],
    ["nzv", "center", "medianImpute"],
    ["zv", "corr", "scale"],
    ["BoxCox", "center"],
    ["YeoJohnson"],
    ["zv", "pca"],
    ["zv"],
]


def question(rng: np.random.Generator) -> Question:
    data = random_data(rng, int(rng.choice([15, 40, 120])), missing=rng.choice([0, 0, 0.1]))
    data = data.assign(same=2.5, rare=(rng.random(len(data)) < 0.04) * 1.0)
    data["word"] = rng.choice(["b", "A", "a"], len(data))
    makers = [transformed, transformed, filtered, dummies]
    probes = makers[rng.integers(len(makers))](rng, data)
    return Question(probes, packages=("caret",), frames={"d": data})


def columns_in_r(names: list[str]) -> str:
    return f"d[{in_r('c', *map(repr, names))}]"


def transformed(rng: np.random.Generator, d: pd.DataFrame) -> list[Probe]:
    names = ["positive", "time", *some_inputs(rng, [*INPUTS, "same", "rare", "count", "word"])]
    options = some_options(
        rng, 0.3, cutoff=[0.4], thresh=[0.7], rangeBounds=[[-1, 2.5]], pcaComp=[2]
    )
    options["method"] = STEPS[rng.integers(len(STEPS))]
    if "pca" in options["method"]:  # it needs columns that vary in the complete rows
        names = [name for name in names if name != "rare" and (len(d) > 15 or not d[name].hasnans)]
    ours, r = (
        caret.preProcess(d[names], **options),
        in_r("preProcess", columns_in_r(names), **options),
    )
    new, predicted = ours.predict(d[names]), f"predict({r}, {columns_in_r(names)})"
    # R's imputation turns a logical column with gaps into numbers, so both kinds are compared.
    kept = f"Filter(function(x) is.numeric(x) || is.logical(x), {predicted})"
    values = new.select_dtypes(["number", "bool", "boolean"]).astype(float)
    return [
        text("print", r, lambda: ours),
        labels("columns", f"names({predicted})", lambda: new.columns),
        numbers("values", kept, lambda: values, tolerance=1e-6),
    ]


def filtered(rng: np.random.Generator, d: pd.DataFrame) -> list[Probe]:
    names = some_inputs(rng, [*INPUTS, "same", "rare", "count"], least=2)
    cuts = some_options(rng, 0.5, freqCut=[1.5, 5], uniqueCut=[30]) | {"saveMetrics": True}
    wide = some_inputs(rng, NUMBERS, least=2)
    correlations = f"cor({columns_in_r(wide)}, use = 'pairwise.complete.obs')"
    matrix = d[wide].corr().round(3)
    options = some_options(rng, 0.7, cutoff=[0.1, 0.3, 0.6], exact=[False]) | {"names": True}
    return [
        numbers(
            "metrics",
            in_r("nearZeroVar", columns_in_r(names), **cuts),
            lambda: caret.nearZeroVar(d[names], **cuts),
        ),
        labels(
            "correlated",
            in_r("findCorrelation", f"round({correlations}, 3)", **options),
            lambda: caret.findCorrelation(matrix, **options).tolist(),
        ),
    ]


def dummies(rng: np.random.Generator, d: pd.DataFrame) -> list[Probe]:
    terms = some_inputs(rng, [*INPUTS, "word", "log(positive)", "factor(status)"])[:5]
    right = " + ".join(terms).replace("+", str(rng.choice(["+", "+", "*", ":"])), 1)
    formula = f"{rng.choice(['', 'number ', 'two '])}~ {right}"
    options = some_options(rng, 0.3, sep=["_"], levelsOnly=[True], fullRank=[True])
    ours, r = caret.dummyVars(formula, d, **options), in_r("dummyVars", formula, "d", **options)
    return [
        text("print", r, lambda: ours, ignored=r"^<environment.*?\n"),
        labels("columns", f"colnames(predict({r}, d))", lambda: ours.predict(d).columns),
        numbers("values", f"predict({r}, d)", lambda: ours.predict(d)),
    ]
