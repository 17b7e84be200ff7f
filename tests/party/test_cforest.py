import numpy as np
import pytest

from rparity import ArgumentError, DataError, RQuirkWarning, RWarning, datasets, seeded
from rparity._core.model.probe import exact, numbers
from rparity.base import runif
from rparity.party import cforest, cforest_classical, cforest_control, cforest_unbiased
from tests.samples import sample_data

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

COMPLETE, GAPPY = sample_data(21, 90), sample_data(22, 90, 0.12)
INPUTS = "smooth + rounded + whole + few + many + rank + binary"
COUNTS = np.arange(90 * 3).reshape(90, 3) * 7 % 5 // 2

FITS = {
    "numbers": ("number", COMPLETE, {}),
    "classes": ("several", GAPPY, {"ntree": 15}),
    "ordered": ("grade", COMPLETE, {"scores": {"grade": [1, 2, 5]}}),
    "survival": ("Surv(time, status)", COMPLETE, {"minbucket": 4}),
    "two responses": ("two + positive", COMPLETE, {}),
    "surrogates": ("number", GAPPY, {"maxsurrogate": 2, "minsplit": 10, "minbucket": 3}),
    "chances": ("count", COMPLETE, {"weights": "real_weight", "subset": "exposure > 0.7"}),
    "bootstrap": ("number", COMPLETE, {"weights": "zero_weight", "replace": True, "mtry": None}),
    "counts": ("number", COMPLETE, {"weights": COUNTS}),
}


def grown(response, data=COMPLETE, inputs=INPUTS, **arguments):
    return cforest(f"{response} ~ {inputs}", data, **{"ntree": 5, "mtry": 3} | arguments)


def importance(forest, in_r, **arguments):
    r = f"local({{capture.output(x <- varimp(m, {in_r})); c(x, runif(1))}})"
    return numbers(in_r, r, lambda: [*forest.varimp(**arguments), *runif(1)], absolute=1e-12)


@pytest.mark.parametrize("name", FITS)
def test_fit(golden, name):
    response, data, arguments = FITS[name]
    golden(grown(response, data, **arguments))


def test_classical(golden):
    golden(cforest(f"number ~ {INPUTS}", GAPPY, controls=cforest_classical(ntree=4, mtry=2)))


@pytest.mark.parametrize("response", ["number", "grade", "Surv(time, status)"])
def test_importance(golden, response):
    forest = grown(response, minbucket=4, minsplit=10)
    golden(
        forest,
        importance(forest, "nperm = 2, OOB = FALSE", nperm=2, OOB=False),
        importance(forest, "mincriterion = 0.9", mincriterion=0.9),
        importance(forest, "pre1.0_0 = TRUE", pre1_0_0=True),
        importance(forest, "conditional = TRUE", conditional=True),
    )


def test_a_logical_input_undoes_the_conditions(golden):
    data = COMPLETE.assign(flag=COMPLETE["smooth"] > COMPLETE["smooth"].median())
    forest = grown("number", data, "smooth + flag + whole", mtry=1, minbucket=3, minsplit=8)
    with pytest.warns(RQuirkWarning, match="logical flag"):
        forest.varimp(conditional=True)
    golden(forest, importance(forest, "conditional = TRUE", conditional=True))


def test_neighbours(golden):
    forest, new = grown("Surv(time, status)", ntree=15), COMPLETE.head(8).assign(smooth=0.3)
    weights = "do.call(rbind, weights(m, {}))".format
    golden(
        forest,
        exact("new", weights("newdata = new"), lambda: forest.weights(new)),
        exact("out of bag", weights("OOB = TRUE"), lambda: forest.weights(OOB=True)),
        exact(
            "stopped",
            weights("newdata = new, mincriterion = 0.6"),
            lambda: forest.weights(new, mincriterion=0.6),
        ),
        numbers("proximity", "proximity(m, new)", lambda: forest.proximity(new)),
        numbers(
            "curve",
            "treeresponse(m, newdata = new)[[2]]$surv",
            lambda: forest.treeresponse(new).iloc[1].surv,
        ),
        new=new,
    )


def test_controls_are_written_as_r_takes_them():
    iris = datasets.iris()
    for control, code in [
        (cforest_unbiased(ntree=2), "cforest_unbiased(ntree = 2)"),
        (cforest_control(ntree=2), "cforest_control(ntree = 2)"),
        (cforest_classical(ntree=2, replace=False), "cforest_control(replace = FALSE, ntree = 2)"),
    ]:
        with pytest.warns(RWarning, match="mtry is larger"):
            assert code in cforest("Species ~ .", iris, controls=control).to_r()


def test_update_keeps_a_matrix_of_weights():
    with seeded(1):
        forest = grown("number", weights=COUNTS)
    with seeded(1):
        assert forest.update().where().equals(forest.where())
    assert forest.ntree == 3


@pytest.mark.parametrize(
    ("use", "error", "message"),
    [
        (lambda: grown("number", fraction=0.05), ArgumentError, "too small"),
        (lambda: grown("number", weights="3 + 0 * smooth"), ArgumentError, "only 90 have weight"),
        (lambda: grown("number", weights=COUNTS[1:]), DataError, "needs 90 rows"),
        (lambda: grown("number", weights=COUNTS / 4), ArgumentError, "whole numbers"),
        (lambda: grown("number", weights=COUNTS * [1, 0, 1]), ArgumentError, "positive count"),
        (lambda: grown("number", ntree=2).predict(OOB=True), DataError, "Raise ntree"),
        (lambda: grown("number", GAPPY).varimp(conditional=True), DataError, "missing values"),
        (lambda: grown("number", fraction=1).varimp(), ArgumentError, "OOB=False"),
        (lambda: grown("two + count").varimp(), ArgumentError, "one response"),
    ],
)
def test_refusals(use, error, message):
    with pytest.raises(error, match=message):
        use()
