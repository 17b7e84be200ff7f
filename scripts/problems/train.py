"""Random calls of caret's train."""

from typing import Any

import numpy as np
import pandas as pd

from problems import Problem
from problems._ctree import blas_excuse
from problems.data import INPUTS, random_data, some_inputs, some_options
from rparity._core.model.probe import Probe, failing_in_r, labels, numbers, text
from rparity.caret import Train, train
from rparity.testing import Report

METHODS = ["rpart"] * 4 + ["rpart2", "rpart1SE", "ctree", "ctree2", "C5.0", "glm", "lm", "rf"]
GRIDS: dict[str, list[dict]] = {
    "rpart": [{"cp": [0.1, 0.001, 0.03]}, {".cp": 0.02}],
    "rpart2": [{"maxdepth": [3, 1, 2]}],
    "ctree": [{"mincriterion": [0.5, 0.95]}],
    "ctree2": [{"mincriterion": [0.9, 0.3], "maxdepth": [1, 2]}],
    "C5.0": [
        {"trials": [3, 1, 2], "model": "tree", "winnow": False},
        {"winnow": [True, False, False], "model": ["tree", "tree", "rules"], "trials": 2},
        {"model": "rules", "trials": 1, "winnow": True},
    ],
    "lm": [{"intercept": [True, False]}],
    "rf": [{"mtry": [2, 1]}],
}
ENGINE_OPTIONS: dict[str, dict[str, list]] = {
    "rpart": {"parms": [{"split": "information"}], "control": [{"minsplit": 6}]},
    "rpart2": {"control": [{"minsplit": 6, "cp": 0.001}]},
    "rpart1SE": {"minsplit": [8]},
    "ctree": {"controls": [{"minsplit": 8, "minbucket": 3}]},
    "C5.0": {"control": [{"minCases": 4, "seed": 3}]},
    "rf": {"importance": [True], "nodesize": [3]},
}
STEPS = [["center", "scale"], ["range"], ["zv", "medianImpute"], ["nzv", "scale"], ["zv", "pca"]]


def problem(rng: np.random.Generator) -> Problem:
    method, rows = str(rng.choice(METHODS)), int(rng.choice([30, 50, 90]))
    data = random_data(rng, rows, missing=rng.choice([0, 0, 0, 0.05]))
    responses = {"lm": ["number"], "glm": ["two", "number"], "C5.0": ["two", "several"]}
    response = str(rng.choice(responses.get(method, ["two", "two", "several", "grade", "number"])))
    control = _control(rng, method, response, rows)
    arguments: dict[str, Any] = {"method": method, "trControl": control}
    if control["method"] != "none":
        own = some_options(rng, 0.4 * (method in GRIDS), tuneGrid=GRIDS.get(method, []))
        lengths = [1, 2, 4, 7] if "rpart" in method else [1, 2]
        arguments |= own or some_options(rng, 1, tuneLength=lengths)
    arguments |= some_options(rng, 0.25, **ENGINE_OPTIONS.get(method, {}))
    if response == "number":
        arguments.pop("parms", None)
    arguments |= some_options(rng, 0.12, preProcess=STEPS, subset=["exposure > 0.8"])
    arguments |= {"ntree": 7} if method == "rf" else {}
    if "sampling" not in control and method != "C5.0":
        arguments |= some_options(rng, 0.1, weights=["whole_weight"])
    if "summaryFunction" in control:
        arguments["metric"] = "ROC" if "two" in control["summaryFunction"] else "logLoss"
    else:
        arguments |= some_options(rng, 0.2, metric=["MAE" if response == "number" else "Kappa"])
    inputs = some_inputs(rng, [*INPUTS, "log(positive)"], least=2)[: 3 if "lm" in method else 6]
    if "lm" not in method and "subset" not in arguments and rng.random() < 0.2:
        columns = [response, *(name for name in inputs if name in data)]
        data = data if method in ("rpart", "ctree", "C5.0") else data.dropna()
        if "weights" in arguments:
            arguments["weights"] = data["whole_weight"].tolist()
        return Problem("problems.train.on_x_and_y", response, data[columns], arguments)
    if data.isna().any(axis=None):
        arguments["na_action"] = (
            "na.pass" if method == "rpart" and rng.random() < 0.5 else "na.omit"
        )
    return Problem("rparity.caret.train", f"{response} ~ {' + '.join(inputs)}", data, arguments)


def on_x_and_y(response: str, data: pd.DataFrame, **arguments: Any) -> Train:
    return train(data.drop(columns=response), data[response], **arguments)


def _control(rng: np.random.Generator, method: str, response: str, rows: int) -> dict[str, Any]:
    schemes = ["cv"] * 4 + ["boot", "boot", "repeatedcv", "LGOCV", "none", "timeslice"]
    schemes += ["oob"] * 3 * (method == "rf") + ["LOOCV"] * (rows == 30)
    control: dict[str, Any] = {"method": str(rng.choice(schemes))}
    control["number"] = int(rng.choice([2, 3, 6]))
    control |= {
        "repeatedcv": {"repeats": 2, "number": 3},
        "LGOCV": {"p": 0.6},
        "timeslice": {"initialWindow": rows // 2, "horizon": 6, "skip": rows // 8},
    }.get(control["method"], {})
    if control["method"] == "oob":
        return control
    control |= some_options(rng, 0.3, savePredictions=["final", "all"], returnResamp=["all"])
    control |= some_options(rng, 0.06, returnData=[False], search=["random"])
    if control["method"] != "LOOCV":
        control |= some_options(rng, 0.25, selectionFunction=["oneSE", "tolerance"])
    if response != "number":
        control |= some_options(rng, 0.25, classProbs=[True], sampling=["up", "down"])
    if "classProbs" in control:
        summaries = ["mnLogLoss", *["twoClassSummary"] * 3 * (response == "two")]
        control |= some_options(rng, 0.6, summaryFunction=summaries)
    return control


def probes(model: Any) -> list[Probe]:
    """Also the held-out predictions, the importances and the confusion matrix."""
    found, held_out = model._probes(), model.pred
    found.append(
        labels("label of the winner", "rownames(m$bestTune)", lambda: model.bestTune.index + 1)
    )
    if model.resample is not None:
        found.append(
            labels("columns of resample", "names(m$resample)", lambda: model.resample.columns)
        )
    if held_out is not None:
        rows = model._observed.labels.get_indexer(held_out["rowIndex"]) + 1
        kind = labels if model.levels else numbers
        found += [
            labels("columns of pred", "names(m$pred)", lambda: held_out.columns),
            numbers("rows of pred", "m$pred$rowIndex", lambda: rows),
            kind("pred", "m$pred$pred", lambda: held_out["pred"]),
        ]
    shown = "print(m, digits = 3, showSD = TRUE)"
    found.append(text("deviations", shown, lambda: model.format(digits=3, showSD=True)))
    if model._parameters.confusion is not None:
        found.append(text("confusion", "confusionMatrix(m)", model.confusionMatrix))
    if model.control.returnData:
        importance = text("varImp", "varImp(m)", lambda: str(model.varImp()), noise=1e-9)
        found.append(failing_in_r(importance, _why_r_has_no_importance(model)))
    return found


def _why_r_has_no_importance(model: Any) -> str:
    """R fails on some trivial C5.0, on a lone predictor, and on a lone factor among several."""
    if model.method == "C5.0":
        return "Error in parsing model output"
    if model._parameters.overview.predictors == 1:
        return "dim(X) must have a positive length"
    return "Not compatible with requested type" if model.levels else "$ operator is invalid"


def excuse(problem: Problem, model: Any, report: Report) -> str | None:
    """A tree on an ordered factor's contrasts can hang on their last bits."""
    return blas_excuse(model, report, probes(model))
