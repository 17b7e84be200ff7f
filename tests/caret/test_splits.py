"""The splitters of caTools, caret and rsample give R's rows, and leave the stream where R does."""

import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, DataError, RQuirkWarning, caret, rsample, seeded
from rparity._core.model.probe import exact, labels, text
from rparity.base import runif
from rparity.catools import sample_split
from scripts.problems._calls import in_r
from tests.samples import sample_data

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

D = sample_data(8, 80)[["number", "count", "status", "grade", "few", "many"]]
D = D.assign(gaps=D["few"].mask(D.index % 9 == 0), word=np.resize(["b", "A", "a", "10", "9"], 80))
STRATA = ["number", "count", "status", "few", "many", "gaps", "word"]


def drawn(r, ours):
    return exact(r, f"c(unlist({r}), runif(1))", lambda: np.append(ours(), runif(1)))


def numbers_of(parts):
    return np.concatenate(list(parts.values())) + 1


def test_sample_split(golden):
    calls = [(name, ratio) for name in STRATA for ratio in (0.29, 30)]
    probes = [
        drawn(f"sample.split(d${y}, {ratio})", lambda y=y, ratio=ratio: sample_split(D[y], ratio))
        for y, ratio in calls
    ]
    probes += [
        drawn("sample.split(d$few, .5, d$count)", lambda: sample_split(D["few"], 0.5, D["count"])),
        drawn("rep_len(sample.split(d, .7), 80)", lambda: sample_split(D, 0.7)),
    ]
    golden(None, *probes, packages=["caTools"], d=D)


@pytest.mark.parametrize(
    ("function", "options", "columns"),
    [
        ("createDataPartition", {"p": 0.55}, STRATA),
        ("createDataPartition", {"times": 2, "groups": 3}, ["number"]),
        ("createFolds", {"k": 12}, STRATA),
        ("createFolds", {"k": 2, "returnTrain": True}, ["few"]),
        ("createMultiFolds", {"k": 2, "times": 2}, ["grade"]),
        ("createResample", {"times": 2}, ["grade"]),
        ("groupKFold", {"k": 3}, ["word"]),
    ],
)
def test_carets_parts(golden, function, options, columns):
    def probes(name):
        r = in_r(function, f"d${name}", **options)

        def ours():
            return getattr(caret, function)(D[name], **options)

        names = labels(f"names by {name}", f"names({r})", lambda: list(ours()))
        return drawn(r, lambda: numbers_of(ours())), names

    golden(None, *(probe for name in columns for probe in probes(name)), packages=["caret"], d=D)


def test_slices_and_balanced_rows(golden):
    slices = caret.createTimeSlices(D["few"], 70, 3, fixedWindow=False, skip=3)
    both, r = slices["train"] | slices["test"], "createTimeSlices(d$few, 70, 3, FALSE, 3)"
    x, y = D[["number"]], D["few"]
    golden(
        None,
        drawn(r, lambda: numbers_of(both)),
        labels("names", f"unlist(lapply({r}, names))", lambda: list(both)),
        drawn("createFolds(d$few, 3, FALSE)", lambda: caret.createFolds(y, 3, list=False)),
        drawn("upSample(d[1], d$few)$number", lambda: caret.upSample(x, y)["number"]),
        drawn("downSample(d[1], d$few)$number", lambda: caret.downSample(x, y)["number"]),
        packages=["caret"],
        d=D,
    )


def test_rsample(golden):
    def training(**options):
        return rsample.training(rsample.initial_split(D, 0.6, **options)).index + 1

    def held_out(**options):
        splits = rsample.vfold_cv(D, 3, **options)["splits"]
        return np.concatenate([rsample.assessment(split).index for split in splits]) + 1

    probes = [
        text("split", "initial_time_split(d)", lambda: rsample.initial_time_split(D)),
        text("folds", "vfold_cv(d, 11, 2)", lambda: str(rsample.vfold_cv(D, 11, 2))),
    ]
    for options in [{}, *({"strata": name} for name in STRATA)]:
        split, folds = (
            in_r("initial_split", "d, .6", **options),
            in_r("vfold_cv", "d, 3", **options),
        )
        probes += [
            drawn(f"{split}$in_id", lambda options=options: training(**options)),
            drawn(
                f"lapply({folds}$splits, complement)", lambda options=options: held_out(**options)
            ),
        ]
    golden(None, *probes, packages=["rsample"], d=D)


def test_rows_are_labels():
    relabelled = D.set_axis([f"row {n}" for n in D.index[::-1]])
    with seeded(2):
        plain = caret.createDataPartition(D["few"], list=False)
    with seeded(2):
        rows = caret.createDataPartition(relabelled["few"], list=False)
    assert rows.equals(relabelled.index[plain])
    assert sample_split(relabelled["few"]).index.equals(relabelled.index)
    split = rsample.initial_split(relabelled)
    assert rsample.testing(split).equals(relabelled.drop(rsample.training(split).index))


def test_rs_traps_are_told():
    with pytest.warns(RQuirkWarning, match="not stratified"):
        caret.createDataPartition(pd.Series([0] * 15 + [1] * 6))
    with pytest.warns(RQuirkWarning, match="split by its 8 columns"):
        sample_split(D)
    with pytest.warns(RQuirkWarning, match="extra, first fold"):
        caret.createFolds(D["gaps"])


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: caret.createFolds([1, 2, 3]), ArgumentError, "must be a pandas Series"),
        (lambda: caret.createFolds(D["few"].set_axis([0] * 80)), DataError, "repeats labels"),
        (lambda: caret.createFolds(D["number"].shift()), DataError, "missing numbers"),
        (lambda: caret.createDataPartition(D["few"], p=70), ArgumentError, "between 0 and 1"),
        (lambda: caret.upSample(D.head(), D["few"]), DataError, "5 rows, but y has 80"),
        (lambda: sample_split(D["few"], 80), ArgumentError, "below the 80 values"),
        (lambda: rsample.initial_split(D, strata="grad"), DataError, "Did you mean 'grade'"),
        (lambda: rsample.training(D), ArgumentError, "must be a split"),
    ],
)
def test_bad_input(call, kind, words):
    with pytest.raises(kind, match=words):
        call()
