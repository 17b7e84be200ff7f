"""`train` against R, which also holds it to R's place in the random stream."""

import io
import sys
from pathlib import Path

import joblib
import pandas as pd
import pytest

from rparity import (
    ArgumentError,
    DataError,
    FitError,
    RQuirkWarning,
    datasets,
    seeded,
    set_threads,
)
from rparity._core.model.probe import labels, numbers, text
from rparity._core.runtime import job
from rparity.base import readRDS, runif
from rparity.caret import createFolds, getTrainPerf, resamples, train, trainControl
from rparity.caret._train import resampling
from tests.databases import DIALECTS, assert_scores_as_predict, scored
from tests.samples import sample_data

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

IRIS, CARS = datasets.iris(), datasets.mtcars()
MIXED, GAPS = sample_data(8, 80).head(60), sample_data(464, 40, 0.15)
RIGHT = "smooth + whole + few + rank + flag"
FILES = Path(__file__).parents[1] / "fixtures" / "files"


def cv(**settings):
    return trainControl(**{"method": "cv", "number": 3} | settings)


def trained(formula="Species ~ .", data=IRIS, **options):
    with seeded(1):
        return train(formula, data, **{"method": "rpart", "trControl": cv()} | options)


def tables_of(model):
    """What the standard probes leave out."""
    probes = [
        labels("winner", "rownames(m$bestTune)", lambda: model.bestTune.index + 1),
        text("varImp", "varImp(m)", lambda: str(model.varImp()), noise=1e-9),
        text("spread", "print(m, digits = 3, showSD = TRUE)", lambda: model.format(3, showSD=True)),
    ]
    if model.levels and model.resample is not None:
        probes.append(text("confusion", "confusionMatrix(m)", model.confusionMatrix))
    if (held_out := model.pred) is not None:
        probes += [
            labels("columns", "names(m$pred)", lambda: held_out.columns),
            numbers("rows", "m$pred$rowIndex", lambda: held_out["rowIndex"] + 1),
            (labels if model.levels else numbers)("pred", "m$pred$pred", lambda: held_out["pred"]),
        ]
    return probes


ROC = {"classProbs": True, "summaryFunction": "twoClassSummary"}
CASES = {
    "rpart": ("grade", {"tuneLength": 4, "trControl": cv(savePredictions="final")}),
    "rpart numbers": ("number", {"trControl": cv(method="boot", selectionFunction="oneSE")}),
    "rpart ROC": ("two", {"metric": "ROC", "trControl": cv(**ROC, sampling="up")}),
    "rpart weights": ("two", {"weights": "whole_weight", "control": {"minsplit": 6}}),
    "rpart random": ("grade", {"trControl": cv(search="random", returnResamp="all")}),
    "rpart once": ("two", {"tuneGrid": {".cp": 0.01}, "trControl": trainControl("none")}),
    "rpart2": ("grade", {"trControl": cv(method="repeatedcv", repeats=2)}),
    "rpart1SE": ("two", {"minsplit": 8, "trControl": cv(method="LGOCV", p=0.6)}),
    "ctree": ("two", {"trControl": cv(classProbs=True)}),
    "ctree2": ("number", {"tuneLength": 2}),
    "C5.0": (
        "grade",
        {
            "tuneGrid": {"winnow": False, "model": ["tree", "tree", "rules"], "trials": [1, 3, 2]},
            "trControl": cv(savePredictions="final"),
        },
    ),
    "glm": ("two", {"preProcess": ["center", "scale"], "trControl": cv(sampling="down")}),
    "lm": ("number", {"trControl": cv(method="timeslice", initialWindow=45, horizon=5, skip=4)}),
    "rf": ("two", {"ntree": 5, "tuneLength": 2, "importance": True}),
    "rf oob": ("number", {"ntree": 9, "tuneGrid": {"mtry": [3, 1]}, "trControl": cv(method="oob")}),
}


@pytest.mark.parametrize("case", CASES)
def test_methods_and_schemes(golden, case):
    response, options = CASES[case]
    model = trained(f"{response} ~ {RIGHT}", MIXED, method=case.split()[0], **options)
    golden(model, *model._probes(), *tables_of(model))


def test_leaving_one_out(golden):
    grid = {"intercept": [True, False]}
    model = trained(
        "mpg ~ wt", CARS.head(9), method="lm", tuneGrid=grid, trControl=cv(method="LOOCV")
    )
    golden(model)


def test_x_and_y_keep_factors_and_missing_values(golden):
    control = cv(classProbs=True, summaryFunction="mnLogLoss")
    x = GAPS[["smooth", "rounded", "few", "rank"]]
    golden(trained(x, GAPS["grade"], metric="logLoss", trControl=control, control={"minsplit": 4}))


@pytest.mark.parametrize("formula", ["many ~ smooth + few + rank", "number ~ smooth + count + few"])
def test_the_importance_of_single_variables_with_gaps(golden, formula):
    data = GAPS.assign(count=GAPS["count"] % 3, smooth=GAPS["smooth"].mask(GAPS.index < 3))
    data["many"] = pd.Categorical(GAPS.index % 5)
    model = trained(formula, data, method="ctree", na_action="na.omit", trControl=cv(method="none"))
    with pytest.warns(RQuirkWarning, match="missing values of 'smooth'"):
        found = model.varImp(scale=False).importance
    golden(model, numbers("alone", "varImp(m, scale = FALSE)$importance", lambda: found))


def test_a_resample_may_lack_the_last_class(golden):
    index = [IRIS.index[:100:2], IRIS.index[::2]]
    golden(trained(trControl=cv(index=index, seeds=[[1], [2], [3]])))
    held_out = trained(trControl=cv(index=index[:1], classProbs=True, savePredictions=True)).pred
    assert held_out["virginica"].eq(0).all()
    assert (held_out["setosa"] + held_out["versicolor"]).eq(1).all()


def test_models_side_by_side(golden):
    tree, line = (trained("mpg ~ wt + hp", CARS, method=method) for method in ("rpart", "lm"))
    both = resamples({"tree": tree, "line": line})
    fit = "function(k) {set.seed(1); train(mpg ~ wt + hp, d, method = k, trControl = folds)}"
    golden(
        None,
        text("print", "r", lambda: both),
        text("summary", "summary(r)", both.summary),
        numbers("winner", "getTrainPerf(fits$tree)[1:3]", lambda: getTrainPerf(tree).iloc[:, :3]),
        code='folds <- trainControl("cv", 3); '
        f'fits <- lapply(c(tree = "rpart", line = "lm"), {fit}); r <- resamples(fits)',
        packages=["caret"],
        d=CARS,
    )
    assert [label.get_text() for label in both.bwplot().get_yticklabels()] == ["tree", "line"]
    assert both.dotplot(metric="RMSE").lines[0].get_xdata().tolist() == pytest.approx(
        [getTrainPerf(model)["TrainRMSE"][0] for model in (tree, line)]
    )
    with pytest.warns(RQuirkWarning, match="different rows"), seeded(2):
        resamples([line, line.update()])


def test_a_summary_function_of_ones_own_sees_labels():
    data, seen = CARS.copy(), []

    def worst(data, lev, model):
        seen.extend(data["rowIndex"])
        return {"worst": (data["obs"] - data["pred"]).abs().max()}

    control = cv(summaryFunction=worst, savePredictions=True)
    model = trained(
        "mpg ~ wt", data, method="lm", metric="worst", maximize=False, trControl=control
    )
    errors = (model.pred["obs"] - model.pred["pred"]).abs().groupby(model.pred["Resample"])
    assert model.results["worst"].item() == pytest.approx(errors.max().mean())
    assert sorted(seen) == sorted(CARS.index)


def outcome():
    """All that a forest with up-sampling gives, both of which draw in every fit."""
    with seeded(1):
        control = cv(sampling="up", savePredictions=True)
        model = train(f"two ~ {RIGHT}", MIXED, ntree=3, tuneLength=2, trControl=control)
        return str(model), model.pred.to_csv(), runif(1).tolist()


def test_threads_give_the_same_answer(monkeypatch):
    monkeypatch.setattr(resampling, "_LEAST_CELLS_FOR_THREADS", 0)
    try:
        found = [(set_threads(count), outcome())[1] for count in (1, 4)]
    finally:
        set_threads(None)
    assert found[0] == found[1]


def test_a_dask_cluster_gives_the_same_answer():
    from distributed import Client, get_task_stream

    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with (
        Client(host="127.0.0.1", **options),
        get_task_stream() as tasks,
        joblib.parallel_config(backend="dask"),
    ):
        found = outcome()
    assert tasks.data
    assert found == outcome()


def test_a_terminal_shows_progress(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(job, "_QUIET_SECONDS", 0)
    trained()
    assert "train:" in terminal.getvalue()


def test_pictures():
    model = trained()
    ax = model.plot(main="$x$")
    assert ax.lines[0].get_xydata().tolist() == model.results[["cp", "Accuracy"]].values.tolist()
    importance = model.varImp()
    names = [label.get_text() for label in importance.plot(top=2).get_yticklabels()]
    assert names == importance.importance["Overall"].nlargest(2).index.tolist()
    with pytest.raises(ArgumentError, match="no profile"):
        trained(tuneLength=1).plot()


def test_a_model_that_r_saved():
    loaded = readRDS(FILES / "train.rds")
    own = trained("mpg ~ wt + factor(cyl)", CARS, preProcess=["center", "scale"])
    assert str(loaded) == str(own)
    pd.testing.assert_series_equal(loaded.predict(CARS), own.predict(CARS))
    assert_scores_as_predict(loaded, CARS, "sqlite")


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize(
    ("response", "options"),
    [
        ("grade", {"preProcess": "range"}),
        ("number", {"method": "lm", "preProcess": "pca"}),
        ("two", {"method": "glm"}),
        ("two", {"method": "ctree"}),
        ("grade", {"method": "C5.0", "tuneGrid": {"trials": 2, "model": "tree", "winnow": False}}),
        ("number", {"method": "rf", "ntree": 2}),
    ],
    ids=lambda value: value if isinstance(value, str) else value.get("method", "rpart"),
)
def test_sql(response, options, dialect):
    data = MIXED[[response, "smooth", "few", "rank"]]
    options = {"tuneGrid": None if "method" in options else {"cp": 0}} | options
    model = trained(
        f"{response} ~ few * smooth + rank", data, trControl=cv(method="none"), **options
    )
    for type in ("raw", "prob") if model.levels else ("raw",):
        assert_scores_as_predict(model, data, dialect, type, rtol=1e-9)
    incomplete = data.assign(smooth=data["smooth"].shift())
    assert (
        scored(model, incomplete, dialect)["prediction"].isna().equals(incomplete["smooth"].isna())
    )


def test_sql_of_x_and_y_imputes():
    x = GAPS[["smooth", "rounded", "few"]]
    model = trained(x, GAPS["number"], preProcess=["scale", "medianImpute"], tuneGrid={"cp": 0})
    assert_scores_as_predict(model, x, "sqlite")


def test_incomplete_rows_are_left_out_with_a_warning():
    new = IRIS.head(3).assign(**{"Sepal.Width": [1, None, 2]})
    with pytest.warns(RQuirkWarning, match="1 incomplete rows get no prediction"):
        assert trained().predict(new).index.tolist() == [0, 2]
    assert len(trained().predict(new, na_action="na.pass")) == 3


def test_row_numbers_pasted_from_r_are_refused():
    folds = createFolds(IRIS["Species"], 3, returnTrain=True)
    with pytest.raises(DataError, match="not R's row numbers"):
        trained(trControl=cv(index=[rows + 1 for rows in folds.values()]))


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"method": "knn"}, ArgumentError, "no method 'knn'.*'rpart'"),
        ({"cp": 0.1}, ArgumentError, "cp is tuned"),
        ({"trcontrol": 1}, ArgumentError, "Did you mean 'trControl'"),
        ({"tuneGrid": {"mtry": 1}}, ArgumentError, "must have the columns 'cp'"),
        ({"metric": "ROC"}, ArgumentError, "needs trainControl.classProbs"),
        ({"method": "glm"}, DataError, "only two classes"),
        ({"data": IRIS.head(50)}, DataError, "no rows at 'versicolor'"),
        ({"data": IRIS.head(50).astype({"Species": str})}, DataError, "only one class"),
        ({"trControl": cv(number=1)}, FitError, "Every fit failed.*no rows"),
        ({"trControl": cv(seeds=[[1]])}, ArgumentError, "seeds needs 3 lists"),
        ({"trControl": cv(**ROC)}, DataError, "needs two classes"),
        ({"trControl": {"summaryFunction": len}}, ArgumentError, "must take three arguments"),
        ({"trControl": cv(summaryFunction=lambda *_: 1)}, ArgumentError, "numbers by name"),
    ],
)
def test_bad_input(options, kind, words):
    with pytest.raises(kind, match=words):
        trained(**options)
