"""The SQL of every engine gives the answers of `predict`."""

import numpy as np
import pytest

from rparity import fit
from rparity._core.model.engines import ENGINES
from tests.databases import DIALECTS, assert_scores_as_predict, scored
from tests.engines import fitted, passengers
from tests.samples import sample_data

pytestmark = [
    pytest.mark.filterwarnings("ignore::UserWarning"),
    pytest.mark.parametrize("dialect", DIALECTS),
]

NAMES = {"smooth": 'a "b" c', "few": "it's; --"}
GAPS = sample_data(3, 160, 0.15)[["grade", "number", "smooth", "whole", "few", "rank", "flag"]]
GAPS = GAPS.assign(few=GAPS["few"].cat.rename_categories({"north": "o'x", "East": "N/A"}))
GAPS = GAPS.rename(columns=NAMES)
CLASSES, NUMBERS = GAPS.drop(columns="number"), GAPS.drop(columns="grade")

# For each engine that has SQL, the types of prediction beside its default.
TYPES = {
    "rpart": ["class", "vector"],
    "ctree": ["prob", "node"],
    "partykit": ["prob", "node"],
    "c50": ["prob"],
    "j48": ["probability"],
    "id3": [],
    "randomForest": ["prob"],
    "lm": [],
    "aov": [],
    "glm": ["response"],
    "glm_nb": ["response"],
    "polr": ["probs"],
    "multinom": ["probs"],
    "coxph": ["risk"],
    "clogit": ["risk"],
    "survreg": ["lp"],
    "train": ["prob"],
}
WITHOUT_SQL = {"naiveBayes", "cforest", "partykit_cforest"}
# Without these, some rows would be routed at random, or refused.
ROUTING = {"ctree": {"maxsurrogate": 1}, "partykit": {"maxsurrogate": 1, "majority": True}}
ODD_LEVELS = {"male": "o'x\\'; --", "female": '${HOME} "é" %s ? :a'}


@pytest.mark.parametrize("engine", [name for name in ENGINES if name not in WITHOUT_SQL])
def test_every_engine_on_awkward_names_and_missing_values(engine, dialect):
    data = passengers(engine).rename(columns={"Fare": 'a "b" `c', "SibSp": "it's; -- \\"})
    data["Sex"] = data["Sex"].cat.rename_categories(ODD_LEVELS)
    if engine == "id3":
        data = data.astype(str).astype("category")
    if data["y"].dtype == "category":
        data["y"] = data["y"].cat.rename_categories(lambda level: f"{level} '`\"")
    model, new = fitted(engine, data, **ROUTING.get(engine, {})), data.drop(columns="y").head(60)
    if engine not in ("id3", "train"):
        new = new.mask(np.arange(new.size).reshape(new.shape) % 17 == 0)
    for type in (None, *TYPES[engine]):
        assert_scores_as_predict(model, new, dialect, type, rtol=1e-10)


@pytest.mark.parametrize(
    ("engine", "options"),
    [
        ("c50", {}),
        ("c50", {"fuzzyThreshold": True, "minCases": 6}),
        ("c50", {"trials": 3, "minCases": 10, "earlyStopping": False}),
        ("c50", {"rules": True}),
        ("c50", {"rules": True, "trials": 3, "minCases": 10, "earlyStopping": False}),
        ("j48", {"na_action": "na.pass", "M": 5}),
        ("j48", {"B": True, "A": True, "M": 4}),
    ],
)
@pytest.mark.parametrize("type", ["class", "prob"])
def test_trees_that_spread_incomplete_rows(engine, options, type, dialect):
    model = fit("grade ~ .", CLASSES, engine=engine, **options)
    assert_scores_as_predict(model, CLASSES, dialect, type)


def test_costs(dialect):
    model = fit("grade ~ .", CLASSES, engine="c50", costs=[[0, 1, 4], [2, 0, 1], [1, 3, 0]])
    assert_scores_as_predict(model, CLASSES, dialect)


def test_id3(dialect):
    data = CLASSES.drop(columns=[NAMES["smooth"], "whole"]).dropna()
    assert_scores_as_predict(fit("grade ~ .", data, engine="id3"), data, dialect)


def test_forests(dialect):
    options = {"engine": "randomForest", "ntree": 4, "na_action": "na.omit"}
    assert_scores_as_predict(fit("number ~ .", NUMBERS, **options), NUMBERS, dialect)
    model = fit("grade ~ .", CLASSES, **options)
    assert_scores_as_predict(model, CLASSES, dialect, "prob")
    shares = model.predict(CLASSES, type="prob")
    is_clear = shares.eq(shares.max(axis=1), axis=0).sum(axis=1) == 1
    found = scored(model, CLASSES, dialect)["prediction"]
    assert found.notna().equals(is_clear)
    assert found[is_clear].tolist() == model.predict(CLASSES)[is_clear].tolist()
