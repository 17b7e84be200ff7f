"""One small fit for each engine, for the tests that hold for all of them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rparity import datasets, seeded
from rparity._core.model.engines import ENGINES, FIT_ENGINES


class Example(NamedTuple):
    response: str = "class"  # the kind of `y`: class, number, count, rank or time
    arguments: dict = {}  # noqa: RUF012
    control: dict = {}  # noqa: RUF012  (another value of one numeric argument)
    formula: str = "y ~ ."


EXAMPLES = {
    "rpart": Example(control={"minsplit": 19}),
    "ctree": Example(control={"minsplit": 19}),
    "partykit": Example(control={"minsplit": 19}),
    "cforest": Example(arguments={"ntree": 5, "mtry": 2}, control={"minsplit": 19}),
    "partykit_cforest": Example(arguments={"ntree": 5}, control={"mtry": 2}),
    "c50": Example(control={"minCases": 3}),
    "j48": Example(control={"M": 3}),
    "id3": Example(),
    "randomForest": Example(arguments={"ntree": 5}, control={"nodesize": 3}),
    "lm": Example("number", control={"weights": "Fare + 1"}),
    "aov": Example("number", control={"weights": "Fare + 1"}),
    "glm": Example(arguments={"family": "binomial"}, control={"maxit": 30}),
    "glm_nb": Example("count", control={"weights": "Fare + 1"}),
    "polr": Example("rank", {"Hess": True}, {"weights": "Fare + 1"}),
    "multinom": Example(arguments={"trace": False}, control={"decay": 0.1}),
    "coxph": Example("time", control={"iter_max": 30}, formula="Surv(y) ~ ."),
    "clogit": Example(
        "number", {"model": True}, {"iter_max": 30}, "y ~ . - Pclass + strata(Pclass)"
    ),
    "survreg": Example("time", control={"maxiter": 40}, formula="Surv(y) ~ ."),
    "naiveBayes": Example(control={"laplace": 1}),
    "train": Example(arguments={"method": "rpart"}, control={"tuneLength": 2}),
}
ALL = list(FIT_ENGINES)
WITH_R = [engine for engine in ALL if ENGINES[engine].r_package]
# The engines of the first release, of which golden files of format 1 exist.
FIRST = ["rpart", "ctree", "partykit", "c50", "j48", "lm", "glm"]
# R keeps a J48 in Java.
FROM_R = [name for name, engine in ENGINES.items() if engine.r_classes and name != "j48"]
R_MODELS = Path(__file__).parent / "fixtures" / "from_r"
NEED_RESPONSES = ("cforest", "partykit_cforest")
TREES = ["rpart", "ctree", "partykit", "c50", "j48", "id3"]
R_PACKAGES = {name: engine.r_package for name, engine in ENGINES.items()}
A_CONTROL = {name: example.control for name, example in EXAMPLES.items()}


def passengers(engine, rows=120):
    """Complete rows of titanic, with a response `y` and the inputs that the engine takes."""
    data = datasets.titanic().dropna().head(rows).drop(columns="Embarked")
    data = data.rename(columns={"Survived": "y"}).reset_index(drop=True)
    if engine == "id3":
        return data.assign(Age=pd.cut(data["Age"], 3), Fare=pd.qcut(data["Fare"], 2))
    survived, noise = data["y"].cat.codes.astype(float), np.arange(len(data)) * 7 % 11
    responses = {
        "class": data["y"],
        "number": survived,
        "count": (1 + survived) * noise**2 // 10,
        "rank": pd.cut(4 * survived + noise, 3, labels=["low", "mid", "high"]),
        "time": 1 + 5 * survived + noise,
    }
    return data.assign(y=responses[EXAMPLES[engine].response])


def many_passengers(engine, rows):
    """The same drawn again and again, with fares that differ."""
    data = passengers(engine, 700).iloc[np.arange(rows) * 37 % 700].reset_index(drop=True)
    if engine == "clogit":  # whose exact likelihood is slow in large strata
        data["Pclass"] = data.index // 20
    return data if engine == "id3" else data.assign(Fare=data["Fare"] + data.index % 997 / 1000)


def fitted(engine, data=None, formula=None, **arguments):
    """The engine's model, after `set_seed(1)`."""
    example = EXAMPLES[engine]
    with seeded(1):
        data = passengers(engine) if data is None else data
        return ENGINES[engine].fit(
            formula or example.formula, data, **example.arguments | arguments
        )


def predicted(model, data):
    """Its predictions as a frame, after `set_seed(1)`."""
    with seeded(1):
        return pd.DataFrame(model.predict(data))
