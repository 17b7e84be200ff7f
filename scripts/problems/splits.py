"""Random calls of the splitters of caTools, caret and rsample."""

import numpy as np
import pandas as pd

from problems._calls import in_r, with_stream
from problems.data import INPUTS, random_data, some_options
from rparity import caret, rsample
from rparity._core.model.probe import Probe, labels, text
from rparity.catools import sample_split
from rparity.testing._question import Question

COLUMNS = [*INPUTS, "number", "two", "several", "grade", "count", "status", "word"]


def question(rng: np.random.Generator) -> Question:
    rows = int(rng.choice([7, 12, 30, 45, 81, 130, 260]))
    data = random_data(rng, rows, missing=rng.choice([0, 0, 0, 0.1]))
    data["word"] = rng.choice(["b", "A", "a", "10", "9", "_x"], rows, p=rng.dirichlet([2] * 6))
    makers = [catools, partition, folds, other_parts, balanced, initial, vfold]
    probes = makers[rng.integers(len(makers))](rng, data, str(rng.choice(COLUMNS)))
    return Question(probes, packages=("caret", "caTools", "rsample"), frames={"d": data})


def numbers_of(parts: dict[str, pd.Index]) -> np.ndarray:
    return np.concatenate(list(parts.values())) + 1


def complete(data: pd.DataFrame, name: str) -> str:
    """R refuses missing numbers."""
    return "number" if data[name].dtype.kind == "f" and data[name].hasnans else name


def catools(rng: np.random.Generator, data: pd.DataFrame, name: str) -> list[Probe]:
    ratio = float(rng.choice([0.05, 0.29, 0.5, 0.7, 0.75, 0.8, 1, 5]))
    group = {"group": data["count"]} if rng.random() < 0.2 else {}
    r = in_r("sample.split", f"d${name}", *["group = d$count"] * len(group), SplitRatio=ratio)
    return [with_stream("split", r, lambda: sample_split(data[name], ratio, **group), rng)]


def listed(rng: np.random.Generator, function: str, y: pd.Series, **options: object) -> list[Probe]:
    def ours() -> dict[str, pd.Index]:
        return getattr(caret, function)(y, **options)

    r = in_r(function, f"d${y.name}", **options)
    return [
        with_stream("rows", r, lambda: numbers_of(ours()), rng),
        labels("names", f"names({r})", lambda: list(ours())),
    ]


def partition(rng: np.random.Generator, data: pd.DataFrame, name: str) -> list[Probe]:
    options = some_options(rng, 0.5, times=[2, 11], p=[0.1, 0.55, 0.7, 0.8], groups=[2, 3, 10])
    return listed(rng, "createDataPartition", data[complete(data, name)], **options)


def folds(rng: np.random.Generator, data: pd.DataFrame, name: str) -> list[Probe]:
    y, options = data[complete(data, name)], some_options(rng, 0.7, k=[2, 3, 5, 12, 40])
    if rng.random() < 0.3:
        return listed(rng, "createMultiFolds", y, **options, times=int(rng.choice([1, 3, 10])))
    return listed(rng, "createFolds", y, **options, returnTrain=bool(rng.random() < 0.5))


def other_parts(rng: np.random.Generator, data: pd.DataFrame, name: str) -> list[Probe]:
    if (kind := rng.integers(3)) == 0:
        return listed(rng, "createResample", data[name], **some_options(rng, 0.5, times=[1, 4]))
    if kind == 1:
        return listed(rng, "groupKFold", data["word"], **some_options(rng, 0.5, k=[2]))
    options = some_options(rng, 0.5, horizon=[2], fixedWindow=[False], skip=[1, 7])
    slices = caret.createTimeSlices(data[name], 4, **options)
    r = in_r("createTimeSlices", f"d${name}", "4", **options)
    both = slices["train"] | slices["test"]
    return [
        with_stream("rows", r, lambda: numbers_of(both), rng),
        labels("names", f"unlist(lapply({r}, names))", lambda: list(both)),
    ]


def balanced(rng: np.random.Generator, data: pd.DataFrame, _: str) -> list[Probe]:
    function, y = str(rng.choice(["upSample", "downSample"])), data["word"]
    r = f"{function}(d['number'], factor(d$word), list = TRUE)$x"
    return [
        with_stream("rows", r, lambda: getattr(caret, function)(data[["number"]], y)["number"], rng)
    ]


def stratified(rng: np.random.Generator, name: str) -> dict:
    strata = {"strata": name} if rng.random() < 0.85 else {}
    return strata | some_options(rng, 0.2, breaks=[2, 3, 7], pool=[0, 0.05, 0.2])


def initial(rng: np.random.Generator, data: pd.DataFrame, name: str) -> list[Probe]:
    function = "initial_time_split" if rng.random() < 0.1 else "initial_split"
    options = stratified(rng, name) if function == "initial_split" else {}
    options |= some_options(rng, 0.6, prop=[0.29, 0.5, 0.7, 0.8])
    r = in_r(function, "d", **options)

    def ours() -> rsample.Split:
        return getattr(rsample, function)(data, **options)

    return [
        with_stream("rows", f"{r}$in_id", lambda: rsample.training(ours()).index + 1, rng),
        text("print", r, ours),
    ]


def vfold(rng: np.random.Generator, data: pd.DataFrame, name: str) -> list[Probe]:
    options = stratified(rng, name) | some_options(rng, 0.3, repeats=[2, 5])
    options["v"] = int(rng.choice([2, 3, 5]))
    r = in_r("vfold_cv", "d", **options)

    def ours() -> np.ndarray:
        splits = rsample.vfold_cv(data, **options)["splits"]
        return np.concatenate([rsample.analysis(split).index for split in splits]) + 1

    return [
        with_stream("rows", f"lapply({r}$splits, function(s) s$in_id)", ours, rng),
        text("print", r, lambda: rsample.vfold_cv(data, **options)),
    ]
