"""Pickle models with a released rparity, beside what they print and predict there.

    git worktree add ../released fe3a07b
    PYTHONPATH=../released python scripts/record_released_pickles.py FOLDER

The files of tests/fixtures/released/pickles-fe3a07b were made so, and are never recorded again.
"""

import contextlib
import gzip
import json
import pickle
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rparity import datasets, fit, set_seed
from rparity.c50 import C5_0Control
from rparity.party import ctree_control as party_control
from rparity.partykit import ctree_control as partykit_control
from rparity.rpart import rpart_control
from rparity.rweka import Weka_control
from rparity.stats import binomial, contr_sum, glm_control

ALL = "Survived ~ Pclass + Sex + Age + Fare + Embarked"
SURVIVAL = "Surv(Fare + 1, SibSp < 1) ~ Pclass + Sex + Age"
NOMINAL = "Survived ~ Pclass + Sex + cut(Fare, c(-1, 10, 30, 600))"
TERMS = "Fare ~ poly(SibSp, 2) + ns(Parch + SibSp, 2) + Pclass * Sex + I(-scale(Age)^k)"


def passengers() -> pd.DataFrame:
    place = np.arange(150)
    return datasets.titanic().head(150).assign(SibSp=place * 7 % 11 // 3, Parch=place % 3)


def models(d: pd.DataFrame) -> dict[str, Any]:
    """Each engine, with the options that change what a model holds."""
    weights = np.arange(len(d)) % 3 + 1.0
    loss = {"loss": [[0, 2], [2, 0]]}
    fits = {
        "rpart": {
            "class": (ALL, {"control": rpart_control(cp=0.005), "parms": loss}),
            "anova": ("Fare ~ Pclass + Age + poly(SibSp, 2)", {"weights": weights}),
            "exp": (SURVIVAL, {"subset": "Sex != 'x' & !is.na(Pclass)"}),
            "poisson": ("cbind(Fare + 1, SibSp) ~ Pclass + Age", {"cost": [1, 2]}),
            "excluded": ("Age ~ Pclass + Fare + SibSp", {"na_action": "na.exclude"}),
        },
        "ctree": {
            "class": (ALL, {"controls": party_control(maxsurrogate=1, mincriterion=0.5)}),
            "numeric": ("Fare ~ Pclass + Age + SibSp", {"weights": weights}),
            "survival": (SURVIVAL, {"mincriterion": 0.5}),
            "several": ("Fare + Survived ~ ordered(Pclass) + Sex", {}),
        },
        "partykit": {
            "class": (ALL, {"control": partykit_control(maxsurrogate=2, alpha=0.5)}),
            "numeric": ("Fare ~ Pclass + SibSp", {"weights": weights, "multiway": True}),
            "survival": (SURVIVAL, {"alpha": 0.5, "majority": True}),
            "several": ("Fare + Survived ~ ordered(Pclass) + Sex", {}),
        },
        "c50": {
            "tree": (ALL, {"control": C5_0Control(fuzzyThreshold=True, CF=0.6)}),
            "rules": (ALL, {"rules": True, "bands": 2}),
            "boosted": (ALL, {"trials": 3, "weights": weights, "earlyStopping": False}),
            "costs": (ALL, {"costs": [[0, 1], [3, 0]], "sample": 0.8, "winnow": True}),
        },
        "j48": {
            "pruned": (ALL, {}),
            "binary": (ALL, {"control": Weka_control(B=True, A=True), "na_action": "na.pass"}),
        },
        "id3": {"plain": (NOMINAL, {})},
        "lm": {
            "terms": (TERMS, {"env": {"k": 2}, "contrasts": {"Pclass": contr_sum}}),
            "weighted": ("Fare ~ Age + Sex + offset(SibSp)", {"weights": weights}),
            "aliased": ("Fare ~ Age + I(2 * Age)", {"na_action": "na.exclude"}),
        },
        "glm": {
            "probit": (ALL, {"family": binomial("probit"), "control": glm_control(maxit=30)}),
            "counts": ("cbind(SibSp, Parch + 1) ~ Age + Sex", {"family": "quasibinomial"}),
            "poisson": ("SibSp ~ Age + Pclass", {"family": "poisson", "offset": "log(Fare + 1)"}),
            "gradient": ("Survived ~ Sex", {"family": "binomial", "method": "gradient"}),
        },
    }
    found = {}
    for engine, cases in fits.items():
        for name, (formula, arguments) in cases.items():
            set_seed(1)
            found[f"{engine}-{name}"] = fit(formula, d, engine=engine, **arguments)
    found["rpart-pruned"] = found["rpart-class"].prune(cp=0.02)
    found["rpart-snipped"] = found["rpart-anova"].snip(2)
    found["lm-stepped"] = fit("Fare ~ Pclass + Sex + SibSp", d, engine="lm").step(trace=0)
    return found


def answers(model: Any, d: pd.DataFrame) -> dict[str, Any]:
    """What the model prints and predicts, as text that keeps every bit."""
    set_seed(1)
    found = {"print": str(model), "to_r": model.to_r() if model.engine != "id3" else ""}
    for name, data in {"new": d.head(40), "fitted": None}.items():
        with contextlib.suppress(ValueError):
            found[name] = pd.DataFrame(model.predict(data)).map(str).to_numpy().tolist()
    return found


def use(model: Any) -> None:
    """Fill the model's caches, which a pickle holds too."""
    for name in dir(model):
        with contextlib.suppress(Exception):
            value = getattr(model, name)
            if name in ("summary", "rules", "where", "treeresponse", "sctest", "anova", "logLik"):
                str(value())


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    folder.mkdir(parents=True, exist_ok=True)
    d, expected = passengers(), {}
    for name, model in models(d).items():
        fresh = pickle.dumps(model)
        expected[name] = answers(model, d)
        use(model)
        both = {"fresh": fresh, "used": pickle.dumps(model)}
        for state, content in both.items():
            (folder / f"{name}-{state}.pickle.gz").write_bytes(gzip.compress(content, mtime=0))
    lines = [f"{json.dumps(name)}: {json.dumps(found)}" for name, found in expected.items()]
    (folder / "answers.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
