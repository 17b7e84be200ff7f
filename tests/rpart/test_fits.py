"""Whole fits against R."""

import numpy as np
import pandas as pd
import pytest

from rparity import datasets
from rparity._core.model.probe import exact, numbers, text
from rparity.rpart import rpart, rpart_control
from scripts.problems.data import random_data

pytestmark = pytest.mark.filterwarnings("ignore::rparity.RQuirkWarning")

INPUTS = "rounded + few + twin + whole + rank + many + flag"
METHODS = {
    "two classes": ("two", {}),
    "information": ("two", {"parms": {"split": "information"}}),
    "prior and loss": ("two", {"parms": {"prior": [0.25, 0.75], "loss": [[0, 1], [3, 0]]}}),
    "several classes": ("several", {"weights": "real_weight"}),
    "ordered classes": ("grade", {"parms": {"split": "information"}}),
    "anova": ("number", {}),
    "anova with zero weights": ("number", {"weights": "zero_weight"}),
    "poisson": ("cbind(exposure, count)", {"weights": "real_weight"}),
    "poisson by roots": ("count", {"method": "poisson", "parms": {"method": "sqrt"}}),
    "exp": ("Surv(time, status)", {"parms": {"shrink": 2}}),
}
CONTROLS = {
    "rows stay": {"usesurrogate": 0},
    "no majority": {"usesurrogate": 1, "surrogatestyle": 1, "maxsurrogate": 1},
    "no surrogates": {"maxsurrogate": 0},
    "lists of two": {"maxcompete": 1, "maxsurrogate": 2},
    "negative cp": {"cp": -0.01, "maxdepth": 2},
    "root undone": {"cp": 0.5},
    "minbucket alone": {"minbucket": 12, "xval": 0},
    "given folds": {"xval": [1, 2, 3] * 30},
    "one fold": {"xval": 1, "maxdepth": 1},
    "more folds than rows": {"xval": 200, "maxdepth": 2},
    "cost": {"cost": [3, 1, 1, 2, 1, 4, 1]},
    "excluded rows": {"na_action": "na.exclude", "subset": "exposure > 1", "minsplit": 10},
    "control object": {"control": rpart_control(minsplit=30, minbucket=3)},
}


@pytest.mark.parametrize("case", METHODS)
def test_methods(golden, gappy, case):
    response, arguments = METHODS[case]
    golden(rpart(f"{response} ~ {INPUTS}", gappy, **arguments))


@pytest.mark.parametrize("case", CONTROLS)
def test_controls(golden, gappy, case):
    golden(rpart(f"number ~ {INPUTS}", gappy, **CONTROLS[case]))


@pytest.mark.parametrize("response", ["two", "number", "several", "cbind(exposure, count)"])
def test_deep_trees_on_tied_data_have_rs_bits(golden, response):
    data = random_data(np.random.default_rng(5), 400)
    model = rpart(
        f"{response} ~ {INPUTS}", data, cp=0.001, minsplit=12, maxcompete=0, maxsurrogate=0
    )
    # The C library's logarithm may differ between machines in its last bit.
    compare = numbers if model.method == "poisson" else exact
    golden(
        model,
        compare("splits", "m$splits", lambda: model.splits),
        compare("cptable", "m$cptable", lambda: model.cptable),
    )


@pytest.mark.parametrize(
    "formula",
    [
        "number ~ smooth + few + offset(exposure)",
        "Surv(time, status) ~ smooth + few + offset(log(exposure))",
        "flag ~ smooth + cbind(whole, twin) + as.character(many)",
        "number ~ smooth + rounded + whole - 1",
    ],
)
def test_formulas(golden, complete, formula):
    golden(rpart(formula, complete))


def test_titanic(golden):
    model = rpart("Survived ~ .", datasets.titanic())
    golden(model, text("summary", "summary(m)", model.summary), text("print", "m", lambda: model))


def test_dates_infinities_and_odd_names(golden, complete):
    data = pd.DataFrame(
        {
            "the day": pd.to_datetime(complete["whole"] * 9, unit="D"),
            "größe": complete["smooth"].mask(complete["flag"] & (complete["whole"] > 1), np.inf),
            "empty": np.nan,
            "y": complete["two"].astype(str),
        }
    )
    golden(rpart("y ~ .", data))


@pytest.mark.parametrize("rows", [1, 30])
def test_a_constant_response_gives_a_root(golden, rows):
    golden(rpart("y ~ x", pd.DataFrame({"x": range(rows), "y": 1.0})))


@pytest.mark.parametrize("rows", [slice(0, 100), slice(50, 150)], ids=["last", "first"])
def test_an_unused_class(golden, rows):
    model = rpart("Species ~ .", datasets.iris()[rows])
    golden(model)
    assert list(model.predict().columns) == ["setosa", "versicolor", "virginica"]


def test_the_deepest_tree(golden):
    data = pd.DataFrame({"x": range(33), "y": [float(3**k) for k in range(33)]})
    model = rpart("y ~ x", data, cp=0, minsplit=2, xval=0)
    golden(model, text("print", "m", lambda: model), exact("where", "m$where", lambda: model.where))
    assert model.frame.index.max() >= 2**30


def test_an_identifier_is_split_by_order(golden, complete):
    model = rpart("number ~ id", complete.assign(id=[f"r{row}" for row in range(90)]))
    golden(model, exact("csplit", "m$csplit", lambda: model.csplit))


def test_noise_is_judged_against_earlier_trees(golden):
    # In the fold without the outlier, every improvement is noise beside the whole tree's.
    data = pd.DataFrame({"x": range(60), "y": np.arange(60) // 15 % 2, "w": 1.0})
    data.loc[[0, 59], ["y", "w"]] = [[0, 1e13], [1, 1e13]]
    folds = [1, *[2, 3] * 29, 1]
    model = rpart("y ~ x", data, method="class", weights="w", cp=0, xval=folds)
    golden(model, numbers("cptable", "m$cptable", lambda: model.cptable))


def test_many_event_times_are_thinned(golden):
    rng = np.random.default_rng(1)
    x = rng.integers(5, size=1200)
    data = pd.DataFrame({"x": x, "time": (rng.integers(1, 10**6, 1200) * (1 + x))})
    model = rpart("Surv(time) ~ x", data)
    golden(model, numbers("cptable", "m$cptable", lambda: model.cptable))


def test_minsplit_1_means_minbucket_1(complete):
    loose = rpart("number ~ smooth", complete, minsplit=1, xval=0)
    strict = rpart("number ~ smooth", complete, minsplit=1, minbucket=1, xval=0)
    assert len(loose.frame) > 1
    pd.testing.assert_frame_equal(loose.frame, strict.frame)


def test_events_without_weight_add_no_deviance():
    data = pd.DataFrame({"x": range(40), "y": [0] * 20 + [3] * 20, "w": 1})
    data.loc[5, ["y", "w"]] = [2, 0]
    model = rpart("y ~ x", data, weights="w", method="poisson", parms={"shrink": 0})
    assert model.frame["dev"].tolist()[1:] == [0, 0]
