"""A tree's spec, rules and SQL against its own `predict`, which other tests hold to R."""

import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, datasets
from rparity._core.formula.evaluate import Scope
from rparity._core.formula.parser import parse_expression
from rparity._core.trees.evaluate import evaluate
from rparity.rpart import rpart
from tests.databases import DIALECTS, assert_scores_as_predict, scored

pytestmark = pytest.mark.filterwarnings("ignore::rparity.RQuirkWarning")

INPUTS = (
    "smooth + rounded + whole + few + many + rank + as.character(binary) + flag + poly(exposure, 2)"
)


def rows_of(rule, data):
    return Scope(data, {}).column(parse_expression(rule)).values == 1


@pytest.fixture(params=[0, 1, 2])
def model(request, gappy):
    return rpart(f"several ~ {INPUTS}", gappy, minsplit=4, cp=0, usesurrogate=request.param)


def test_the_spec_routes_as_predict(model, gappy):
    found = evaluate(model._spec(), gappy)
    assert found.nodes.tolist() == model.predict(gappy, nn=True)["nn"].tolist()
    np.testing.assert_array_equal(found.probabilities, model.predict(gappy))


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("type", [None, "class", "vector"])
def test_sql_scores_as_predict(model, gappy, dialect, type):
    assert_scores_as_predict(model, gappy, dialect, type, rtol=0)


def test_each_rule_selects_the_rows_of_its_leaf(model, gappy, complete):
    new = gappy.assign(smooth=complete["smooth"].mask(complete["flag"]))
    for data, missing in ((gappy, None), (new, True)):
        leaves = model.predict(data, nn=True)["nn"]
        for leaf, rule in model.rules(missing=missing).items():
            assert rows_of(rule, data).tolist() == (leaves == leaf).tolist()


def test_the_rules_cover_all_passengers_and_serve_as_subset():
    titanic = datasets.titanic()
    model = rpart("Survived ~ Sex + Age + poly(Fare, 2) + Pclass", titanic)
    sizes = {
        leaf: len(rpart("Fare ~ Sex", titanic, subset=rule).where)
        for leaf, rule in model.rules().items()
    }
    assert sizes == model.predict(titanic, nn=True)["nn"].value_counts().to_dict()
    assert sum(sizes.values()) == 891
    assert "is.na" not in "".join(model.rules(missing=False))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_tree_as_deep_as_can_be_fits_in_a_database(dialect):
    data = pd.DataFrame({"x": np.arange(40), "y": 3.0 ** np.arange(40)})
    model = rpart("y ~ x", data, minsplit=2, cp=-1, xval=0)
    assert model.frame.index.max() > 2**20
    assert_scores_as_predict(model, data, dialect, rtol=0)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_classes_keep_their_values_and_an_unseen_level_gives_null(dialect):
    data = pd.DataFrame({"g": ["a", "b'"] * 20, "other": ["u"] * 39 + ["v"], "y": [1, 5] * 20})
    model = rpart("y ~ .", data, method="class")
    new = pd.DataFrame({"g": ["a", "b'", "c", "a"], "other": ["u", None, "u", "w"]})
    assert scored(model, new, dialect, "class")["prediction"].fillna(0).tolist() == [1, 5, 0, 0]


def test_a_type_that_the_tree_lacks_is_refused():
    with pytest.raises(ArgumentError, match="needs a classification tree"):
        rpart("mpg ~ wt", datasets.mtcars()).to_sql("cars", "prob")
