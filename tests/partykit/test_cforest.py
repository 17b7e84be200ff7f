import numpy as np
import pytest

from rparity import ArgumentError, DataError, RQuirkWarning, datasets
from rparity._core.model.probe import exact, numbers
from rparity.base import runif
from rparity.partykit import cforest, ctree, ctree_control
from tests.samples import sample_data

COMPLETE, GAPPY = sample_data(21, 90), sample_data(22, 90, 0.12)
INPUTS = "smooth + rounded + whole + few + many + rank + binary"
COUNTS = np.arange(90 * 3).reshape(90, 3) * 7 % 5 // 2

FITS = {
    "numbers": ("number", COMPLETE, {"ntree": 12}),
    "classes": ("two", GAPPY, {"mtry": np.inf}),
    "ordered": ("grade", COMPLETE, {"minbucket": 4, "intersplit": True}),
    "survival": ("Surv(time, status)", GAPPY, {"na_action": "na.omit"}),
    "two responses": ("number + positive", COMPLETE, {}),
    "control": ("number", GAPPY, {"control": ctree_control(alpha=0.6, maxsurrogate=1)}),
    "bootstrap": ("count", GAPPY, {"perturb": {"replace": True}}),
    "chances": ("number", COMPLETE, {"weights": "real_weight", "subset": "exposure > 0.7"}),
    "honest": ("number", GAPPY, {"perturb": {"replace": False, "fraction": [0.3, 0.6]}}),
    "honest counts": (
        "number",
        GAPPY,
        {"weights": COUNTS, "perturb": {"replace": False, "fraction": [0.3, 0.5]}},
    ),
    "counts": ("number", COMPLETE, {"weights": COUNTS, "subset": "exposure > 0.7"}),
}


def grown(response, data=COMPLETE, **arguments):
    return cforest(f"{response} ~ {INPUTS}", data, **{"ntree": 4} | arguments)


def importance(model, in_r, **arguments):
    r = f"c(varimp({in_r}), runif(1))"
    return numbers(in_r, r, lambda: [*model.varimp(**arguments), *runif(1)], absolute=1e-12)


@pytest.mark.parametrize("name", FITS)
def test_fit(golden, name):
    response, data, arguments = FITS[name]
    golden(grown(response, data, **arguments))


def test_a_bootstrap_by_walkers_method(golden):
    iris = datasets.iris().iloc[np.arange(250) % 150]
    golden(
        cforest("Sepal.Length ~ .", iris, weights="Sepal.Width", ntree=2, perturb={"replace": True})
    )


def test_importance(golden):
    forest = grown("two", GAPPY, minbucket=4)
    golden(
        forest,
        importance(forest, "m, nperm = 2, OOB = FALSE", nperm=2, OOB=False),
        importance(forest, 'm, risk = "misclassification"', risk="misclassification"),
        numbers("of one tree", "varimp(gettree(m, 2))", lambda: forest.gettree(2).varimp()),
    )


def test_conditional_importance(golden):
    forest = grown("number", minbucket=4)
    golden(forest, importance(forest, "m, conditional = TRUE", conditional=True))


def test_importance_of_a_ctree(golden):
    tree = ctree(f"number ~ {INPUTS}", GAPPY, weights="whole_weight", alpha=0.5)
    golden(tree, importance(tree, "m, nperm = 3", nperm=3))


def test_weights_and_functions_of_them(golden):
    forest, new = grown("number", GAPPY), GAPPY.head(6)
    in_r = "predict(m, newdata = new, {})".format
    golden(
        forest,
        exact("weights", in_r('type = "weights"'), lambda: forest.predict(new, "weights")),
        numbers(
            "range",
            in_r("FUN = function(y, w) range(y[w > 0])"),
            lambda: forest.predict(new, FUN=lambda y, w: [y[w > 0].min(), y[w > 0].max()]),
        ),
        numbers(
            "distribution",
            "sapply({}, function(f) f(1))".format(in_r('type = "prob", scale = FALSE')),
            lambda: [f(1) for f in forest.predict(new, "prob", scale=False)],
        ),
        new=new,
    )


@pytest.mark.parametrize("response", ["number", "two", "Surv(time, status)"])
def test_a_row_that_is_never_out_of_bag_has_no_prediction(response):
    forest = grown(response, ntree=2)
    assert forest.predict(OOB=True).isna().equals(forest.weights.all(axis=1))


@pytest.mark.parametrize(
    "use",
    [
        lambda: grown("number", strata="few"),
        lambda: grown("number", alpha=0.5),
        lambda: grown("number", control=ctree_control(mtry=2)),
        lambda: grown("number").predict(COMPLETE, OOB=True),
    ],
)
def test_what_r_ignores_is_named(use):
    with pytest.warns(RQuirkWarning, match="ignore"):
        use()


@pytest.mark.parametrize(
    ("use", "error", "message"),
    [
        (lambda: grown("number", perturb={"fraction": 0.5}), ArgumentError, "perturb must be"),
        (lambda: grown("number", perturb={"replace": False}), ArgumentError, "one number"),
        (lambda: grown("number", weights="few == 'west'"), ArgumentError, "24 have weight"),
        (lambda: grown("number", weights="0 * smooth"), DataError, "all 0"),
        (lambda: cforest("rounded ~ number", GAPPY), DataError, "rounded is missing"),
        (lambda: grown("number").predict(type="prob"), ArgumentError, "scale=False"),
        (lambda: grown("number").varimp(risk="mis"), ArgumentError, "factor response"),
        (lambda: grown("Surv(time, status)").varimp(), ArgumentError, "party's cforest"),
        (lambda: grown("number").gettree(5), ArgumentError, "tree must be"),
    ],
)
def test_refusals(use, error, message):
    with pytest.raises(error, match=message):
        use()
