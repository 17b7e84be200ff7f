import pickle

import numpy as np
import pytest

from rparity import ArgumentError, DataError, RQuirkWarning, datasets, load_model, set_seed
from rparity._core.model.probe import exact, labels, numbers, text
from rparity.partykit import as_party, ctree
from rparity.rpart import rpart
from rparity.rweka import J48
from scripts.problems.data import INPUTS, random_data

GAPPY = random_data(np.random.default_rng(4), 150, missing=0.15)
ALL = " + ".join(name for name in INPUTS if name != "twin")

FITS = {
    "numbers": (f"number ~ {ALL}", {"maxdepth": 3}),
    "classes": (f"several ~ {ALL}", {"maxdepth": 3, "parms": {"split": "information"}}),
    "ordered input": ("number ~ rank + flag + log(exposure)", {}),
    "weights": (f"two ~ {ALL}", {"weights": "real_weight", "subset": "count > 0", "maxdepth": 2}),
    "survival": (f"Surv(time, status) ~ {ALL}", {"maxdepth": 2}),
    "counts": ("count ~ smooth + few", {"method": "poisson", "na_action": "na.exclude"}),
    "root": ("number ~ smooth", {"cp": 1}),
}


@pytest.mark.parametrize("name", FITS)
def test_rpart(golden, name):
    formula, arguments = FITS[name]
    golden(as_party(rpart(formula, GAPPY, xval=0, **arguments)))


def test_a_pruned_tree_with_text_and_a_dot(golden):
    data = datasets.titanic().astype({"Sex": str})
    golden(as_party(rpart("Survived ~ . - Embarked", data, xval=0).prune(cp=0.02)))


def test_surrogates_that_rpart_does_not_follow_are_kept(golden):
    cars = datasets.mtcars()
    tree = as_party(rpart("mpg ~ wt + disp + hp", cars, xval=0, usesurrogate=0))
    new = cars.assign(wt=cars["wt"].mask(cars["am"] == 1))
    golden(tree, numbers("means", "predict(m, new)", lambda: tree.predict(new)), new=new)


def test_a_survival_tree_gets_curves(golden):
    data = datasets.GBSG2()
    tree = as_party(rpart("Surv(time, cens) ~ pnodes + progrec", data, xval=0))
    curve = tree.predict(data.iloc[[1]], type="prob").iloc[0]
    in_r = 'predict(m, data[2, ], type = "prob")[[1]]'
    golden(
        tree,
        numbers("curve", f"{in_r}$surv", lambda: curve.surv),
        exact("limits", f"tail(summary({in_r})$table, 2)", lambda: curve.median_limits),
    )


def test_numeric_classes_become_means_as_in_r(golden):
    with pytest.warns(RQuirkWarning, match=r"factor\(am\)"):
        golden(as_party(rpart("am ~ wt", datasets.mtcars(), method="class", xval=0)))


def test_j48(golden):
    set_seed(1)
    data = GAPPY.assign(smooth=GAPPY["smooth"] / 7)
    tree = as_party(J48("two ~ few + grade + smooth", data, na_action="na.pass", U=True, M=8))
    golden(
        tree,
        text("print", "print(m)", lambda: tree),
        labels("classes", "predict(m, data)", lambda: tree.predict(data)),
    )


def test_it_is_stored_like_any_tree(tmp_path):
    grown = rpart(f"two ~ {ALL}", GAPPY, xval=0)
    tree = as_party(grown)
    tree.save(tmp_path / "tree.json")
    for copy in (pickle.loads(pickle.dumps(tree)), load_model(tmp_path / "tree.json")):
        assert str(copy) == str(tree)
        assert copy.predict(GAPPY).equals(tree.predict(GAPPY))
    assert " < " in tree.rules().iloc[0] or " >= " in tree.rules().iloc[0]
    with pytest.raises(ArgumentError, match="Update the model that it came from"):
        tree.update()


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("number ~ smooth + rounded", {"usesurrogate": 0}, "stays at an inner node"),
        ("cbind(exposure, count) ~ few", {}, "cannot summarise"),
        ("number ~ poly(count, 2)", {"cp": 0}, "column of the matrix"),
    ],
)
def test_refusals(formula, arguments, message):
    with pytest.raises(DataError, match=message):
        as_party(rpart(formula, GAPPY, xval=0, **arguments))


def test_other_models_are_refused():
    with pytest.raises(ArgumentError, match="rpart or J48, not ConstParty"):
        as_party(ctree("number ~ smooth", GAPPY))
