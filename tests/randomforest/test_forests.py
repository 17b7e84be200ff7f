"""Whole forests against R, which also holds them to R's place in the random stream."""

import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, DataError, FitError, RWarning, datasets, party, set_seed
from rparity._core.model.probe import exact, labels, next_draw, numbers, text
from rparity.base import runif, sample
from rparity.caret import mnLogLoss
from rparity.proc import roc, roc_test
from rparity.randomforest import _predictions, randomForest
from tests.samples import sample_data

IRIS, CARS = datasets.iris(), datasets.mtcars()
MIXED, GAPS = sample_data(8, 80), sample_data(464, 40, 0.15)
RIGHT = "smooth + rounded + whole + binary + few + many + rank"


@pytest.mark.parametrize(
    "options",
    [
        {"importance": True, "localImp": True},
        {"replace": False, "sampsize": 30, "keep_inbag": True, "norm_votes": False},
        {"sampsize": [6, 9], "strata": "binary", "weights": "real_weight"},
        {"classwt": {"A": 1, "B": 2, "C": 5}, "cutoff": [0.2, 0.3, 0.5], "nodesize": 4},
        {"mtry": 6, "maxnodes": 4, "weights": "whole_weight", "replace": False},
    ],
    ids=lambda options: next(iter(options)),
)
def test_classes(golden, options):
    golden(randomForest(f"grade ~ {RIGHT}", MIXED.head(50), ntree=4, **options))


@pytest.mark.parametrize("response", ["number", "count"])
@pytest.mark.parametrize(
    "options",
    [{"localImp": True, "nPerm": 2}, {"nodesize": 1, "corr_bias": True}],
    ids=["importance", "bias"],
)
def test_numbers(golden, response, options):
    golden(randomForest(f"{response} ~ {RIGHT}", MIXED.head(50), ntree=4, **options))


def test_large_nodes_with_ties_keep_rs_draws(golden):
    model = randomForest(f"count ~ {RIGHT}", sample_data(50069, 1300), ntree=3)
    golden(model, exact("sizes", "treesize(m)", model.treesize), next_draw(model._call))


@pytest.mark.parametrize("response", ["two", "grade", "number"])
def test_more_than_ten_levels(golden, response):
    data = MIXED.assign(wide=pd.Categorical(sample(14, 80, replace=True)))
    golden(randomForest(f"{response} ~ wide + smooth", data, ntree=3))


@pytest.mark.parametrize("action", ["na.exclude", "na.roughfix"])
def test_missing_values(golden, action):
    model = randomForest("two ~ smooth + few + rank", GAPS, ntree=5, na_action=action)
    golden(model)
    golden(model, labels("out of bag", "predict(m)", model.predict))


@pytest.mark.parametrize(("data", "response"), [(IRIS[::8], "Species"), (CARS[::2], "mpg")])
def test_a_test_set_and_proximity(golden, data, response):
    x, y = data.drop(columns=response).iloc[:, :4], data[response]
    golden(randomForest(x, y, xtest=x[::3], ytest=y[::3], ntree=5, proximity=True))


def test_no_response(golden):
    golden(randomForest(IRIS[::10], ntree=5, importance=True))


def test_ties_in_predict_go_on_from_draws_that_r_does_not_save(golden):
    model = randomForest(f"grade ~ {RIGHT}", MIXED, ntree=2)
    twice = "c(predict(m, data), predict(m, data))"
    golden(
        model,
        labels("twice", twice, lambda: [*model.predict(MIXED), *model.predict(MIXED)]),
        exact("after", "{predict(m, data); runif(1)}", lambda: (model.predict(MIXED), runif(1))[1]),
    )


def test_some_functions_that_draw_nothing_forget_those_draws(golden):
    model, y, x = randomForest(f"two ~ {RIGHT}", MIXED, ntree=2), MIXED["two"], MIXED["smooth"]
    curve, first, second = roc(y, x, quiet=True), *y.cat.categories
    shares = pd.DataFrame({"obs": y, first: 0.25, second: 0.75})
    between = {
        "auc(curve)": curve.auc,
        "ci.auc(curve)": curve.ci_auc,
        "pROC::var(curve)": curve.var,
        "roc.test(curve, curve)": lambda: roc_test(curve, curve),
        "mnLogLoss(shares, levels(data$two))": lambda: mnLogLoss(shares),
        "party::ctree(two ~ smooth, data)": lambda: party.ctree("two ~ smooth", MIXED),
        'partialPlot(m, data, "smooth", plot = FALSE)': lambda: model.partialPlot(
            MIXED, "smooth", plot=False
        ),
    }

    def after(step):
        set_seed(2)
        model.predict(MIXED)
        step()
        return model.predict(MIXED)

    in_r = "{{set.seed(2); predict(m, data); {}; predict(m, data)}}".format
    golden(
        model,
        *(labels(r, in_r(r), lambda step=step: after(step)) for r, step in between.items()),
        code="curve <- roc(data$two, data$smooth, quiet = TRUE)",
        packages=["pROC", "caret", "party"],
        shares=shares,
    )


def test_looking_into_a_forest(golden):
    data = IRIS[::4]
    model = randomForest("Species ~ .", data, ntree=12, importance=True, proximity=True)
    extras = model.predict(data.head(5), predict_all=True, nodes=True, proximity=True)
    partial = 'partialPlot(m, data, "Petal.Width", "virginica", plot = FALSE)$y'
    golden(
        model,
        numbers("scaled", "importance(m)", model.importance),
        numbers("one class", 'importance(m, 1, "setosa")', lambda: model.importance(1, "setosa")),
        numbers("margin", "unclass(margin(m))", model.margin),
        numbers("outlier", "outlier(m)", model.outlier),
        exact("used", "varUsed(m)", model.varUsed),
        exact(
            "nodes", 'attr(predict(m, data[1:5, ], nodes = TRUE), "nodes")', lambda: extras.nodes
        ),
        labels(
            "each", "predict(m, data[1:5, ], predict.all = TRUE)[[2]]", lambda: extras.individual
        ),
        numbers("near", "predict(m, data[1:5, ], proximity = TRUE)[[2]]", lambda: extras.proximity),
        numbers(
            "partial",
            partial,
            lambda: model.partialPlot(data, "Petal.Width", "virginica", plot=False).y,
        ),
    )


@pytest.mark.parametrize("formula", ["Species ~ .", "Sepal.Length ~ ."])
def test_growing_a_forest(golden, formula):
    golden(randomForest(formula, IRIS[::5], ntree=6, importance=True).grow(3))


@pytest.mark.parametrize("formula", ["Species ~ .", "Sepal.Length ~ ."])
def test_the_trace(golden, formula):
    def trace():
        randomForest(formula, IRIS, ntree=5, do_trace=2)

    code = f"invisible(randomForest({formula}, iris, ntree = 5, do.trace = 2))"
    golden(None, text("trace", code, trace), packages=["randomForest"])


def test_strings_in_new_data_are_matched_by_label():
    data = datasets.titanic().astype({"Sex": str})
    model = randomForest("Survived ~ Sex + Fare", data, ntree=9)
    men = data["Sex"] == "male"
    assert model.predict(data[men]).equals(model.predict(data)[men])


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"Petal.Width": np.nan}, {}, "Petal.Width is missing in the row labelled 0"),
        ({"Petal.Width": np.inf}, {}, "Petal.Width has infinite"),
        ({"id": pd.Categorical(range(150))}, {}, "id has 150 levels"),
        ({"Species": IRIS["Species"].cat.add_categories("none")}, {}, "empty classes.*'none'"),
        ({}, {"sampsize": 151}, "sampsize too large"),
        ({}, {"sampsize": [10, 60, 10]}, "60 rows of 'versicolor', which has 50"),
        ({}, {"cutoff": [0.5, 0.5, 0.5]}, "Incorrect cutoff"),
        ({}, {"classwt": {"setosa": 1}}, "classwt has the names"),
        ({}, {"weights": "Petal.Width - 0.1"}, "weights must be positive"),
        ({}, {"maxnodes": 1}, "maxnodes must be at least 2"),
        (dict.fromkeys(IRIS.columns[:4], 1), {}, "constant"),
    ],
)
def test_bad_input_is_named(change, options, message):
    with pytest.raises((ArgumentError, DataError), match=message):
        randomForest("Species ~ .", IRIS.assign(**change), ntree=2, **options)


def test_samples_of_one_class_end_the_fit():
    set_seed(1)
    data = pd.DataFrame({"x": range(2000), "y": ["a"] * 1999 + ["b"]})
    with pytest.raises(FitError, match="fewer than two classes"):
        randomForest("y ~ x", data, sampsize=2)


def test_a_response_with_few_values_warns():
    with pytest.warns(RWarning, match=r"factor\(am\)"):
        randomForest("am ~ wt", CARS, ntree=2)


def test_a_proximity_that_cannot_fit_is_refused_at_once(monkeypatch):
    monkeypatch.setattr(_predictions, "machine_memory", lambda: 1e5)
    with pytest.raises(DataError, match="proximity of 150 by 150"):
        randomForest("Species ~ .", IRIS, proximity=True)


def test_a_tree_that_leads_astray_is_refused():
    model = randomForest("Species ~ .", IRIS, ntree=2)
    model._trees.nodes["left"][0] = 10_000
    with pytest.raises(ValueError, match="leads out"):
        model._check_restored()


def test_the_pictures():
    model = randomForest("Species ~ .", IRIS, ntree=20, importance=True)
    assert model.plot().lines[0].get_ydata().tolist() == model.err_rate["OOB"].tolist()
    _, purity = model.varImpPlot()
    assert purity.get_yticklabels()[0].get_text() == model.importance(2).iloc[:, 0].idxmax()
    found = model.partialPlot(IRIS, "Petal.Width")
    assert found.ax.lines[0].get_ydata().tolist() == found.y.tolist()
