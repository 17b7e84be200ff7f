"""One small fit for each engine, for the tests that hold for all of them."""

import pandas as pd

from rparity import datasets, fit, seeded

WITH_R = ["rpart", "ctree", "partykit", "c50", "j48", "lm", "glm"]
ALL = [*WITH_R, "id3"]
TREES = [engine for engine in ALL if engine not in ("lm", "glm")]
R_PACKAGES = {"ctree": "party", "c50": "C50", "j48": "RWeka", "lm": "stats", "glm": "stats"}
A_CONTROL = {
    "rpart": {"minsplit": 19},
    "ctree": {"minsplit": 19},
    "partykit": {"minsplit": 19},
    "c50": {"minCases": 3},
    "j48": {"M": 3},
    "lm": {"weights": "Fare + 1"},
    "glm": {"maxit": 30},
}


def passengers(engine, rows=120):
    """Complete rows of titanic, with a response `y` and the inputs that the engine takes."""
    data = datasets.titanic().dropna().head(rows).drop(columns="Embarked")
    data = data.rename(columns={"Survived": "y"}).reset_index(drop=True)
    if engine == "lm":
        return data.assign(y=data["y"].cat.codes.astype(float))
    if engine == "id3":
        return data.assign(Age=pd.cut(data["Age"], 3), Fare=pd.qcut(data["Fare"], 2))
    return data


def fitted(engine, data=None, formula="y ~ .", **arguments):
    """The engine's model, after `set_seed(1)`."""
    family = {"family": "binomial"} if engine == "glm" else {}
    with seeded(1):
        data = passengers(engine) if data is None else data
        return fit(formula, data, engine=engine, **family, **arguments)
