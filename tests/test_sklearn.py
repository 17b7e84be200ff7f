import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from rparity import datasets, fit, set_seed
from rparity.sklearn import (
    C50Classifier,
    CforestClassifier,
    CforestRegressor,
    CtreeClassifier,
    CtreeRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    RpartClassifier,
    RpartRegressor,
)

TITANIC = datasets.titanic()
X, Y = TITANIC.drop(columns="Survived"), TITANIC["Survived"]


@parametrize_with_checks(
    [
        RpartClassifier(),
        RpartRegressor(),
        CtreeClassifier(),
        CtreeRegressor(),
        C50Classifier(),
        CforestClassifier(ntree=9, mtry=None, replace=True),
        CforestRegressor(ntree=9, mtry=None, replace=True),
        RandomForestClassifier(ntree=9),
        RandomForestRegressor(ntree=9),
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("estimator", "arguments", "response"),
    [
        (RpartClassifier(minsplit=5, random_state=3), {"minsplit": 5}, "Survived"),
        (RpartRegressor(cp=0.002, random_state=3), {"cp": 0.002}, "Fare"),
        (CtreeClassifier(mtry=2, random_state=3), {"engine": "ctree", "mtry": 2}, "Survived"),
        (
            CforestRegressor(ntree=5, mtry=2, random_state=3),
            {"engine": "cforest", "ntree": 5, "mtry": 2},
            "Fare",
        ),
        (CtreeRegressor(random_state=3), {"engine": "ctree"}, "Fare"),
        (
            C50Classifier(trials=3, sample=0.7, random_state=3),
            {"engine": "c50", "trials": 3, "sample": 0.7},
            "Survived",
        ),
    ],
)
def test_an_estimator_predicts_as_its_engine(estimator, arguments, response):
    inputs = TITANIC.drop(columns=response)
    estimator.fit(inputs, TITANIC[response])
    set_seed(3)
    model = fit(f"{response} ~ .", TITANIC, **arguments)
    if response == "Fare":
        assert estimator.predict(inputs).tolist() == model.predict(TITANIC).tolist()
    else:
        assert (estimator.predict_proba(inputs) == model.predict(TITANIC, type="prob")).all(
            axis=None
        )


@pytest.mark.parametrize("kind", [object, pd.CategoricalDtype(["c", "unused", "a", "B"])])
def test_classes_are_in_scikit_learns_order_whatever_rs(kind):
    iris = datasets.iris()
    y = iris.pop("Species").cat.rename_categories(["a", "B", "c"]).astype(object).astype(kind)
    estimator = RpartClassifier().fit(iris.rename(columns={"Sepal.Width": "y"}), y)
    assert estimator.classes_.tolist() == ["B", "a", "c"]
    first = iris.rename(columns={"Sepal.Width": "y"}).head(1)
    assert estimator.predict(first).tolist() == ["a"]
    assert estimator.predict_proba(first).tolist() == [[0, 1, 0]]
    assert estimator.feature_importances_.argmax() == 3


@pytest.mark.parametrize(
    "stump",
    [RpartClassifier(maxdepth=1), CtreeClassifier(maxdepth=1), C50Classifier(minCases=40)],
)
def test_adaboost_improves_on_a_stump(stump):
    iris = datasets.iris()
    y = iris.pop("Species")
    boosted = AdaBoostClassifier(stump, n_estimators=10, random_state=1).fit(iris, y)
    assert boosted.score(iris, y) > max(stump.fit(iris, y).score(iris, y), 0.9)


def scores(n_jobs):
    pipeline = make_pipeline(FunctionTransformer(), CtreeClassifier(mtry=2, random_state=1))
    grid = {"ctreeclassifier__maxdepth": [1, 3]}
    search = GridSearchCV(pipeline, grid, cv=3, n_jobs=n_jobs, error_score="raise").fit(X, Y)
    return search.cv_results_["mean_test_score"]


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_a_search_gives_the_same_for_any_number_of_jobs(backend):
    with joblib.parallel_config(backend):
        assert np.array_equal(scores(2), scores(1))


def test_a_search_runs_on_dask():
    from dask.distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster),
        joblib.parallel_config("dask"),
    ):
        on_dask = scores(-1)
    assert np.array_equal(on_dask, scores(1))
