import numpy as np
import pandas as pd
import pytest

from rparity import (
    ArgumentError,
    DataError,
    FormulaError,
    RQuirkWarning,
    RWarning,
    datasets,
    load_model,
    set_seed,
)
from rparity._core.model.probe import exact, next_draw, numbers, text
from rparity.party import ctree, ctree_control
from scripts.problems.data import INPUTS, random_data

COMPLETE = random_data(np.random.default_rng(3), 120)
GAPPY = random_data(np.random.default_rng(4), 150, missing=0.15)
ALL = " + ".join(name for name in INPUTS if name != "twin")

FITS = {
    "numeric": (f"number ~ {ALL}", COMPLETE, {"mincriterion": 0.5}),
    "two classes": (f"two ~ {ALL}", GAPPY, {"testtype": "Univariate"}),
    "several classes": (f"several ~ {ALL}", GAPPY, {"mincriterion": 0.3, "minbucket": 3}),
    "ordered": (f"grade ~ {ALL}", COMPLETE, {"scores": {"grade": [1, 2, 5], "rank": range(2, 7)}}),
    "logical": ("flag ~ number + few", COMPLETE, {"mincriterion": 0}),
    "survival": (f"Surv(time / 365, status) ~ {ALL}", GAPPY, {"mincriterion": 0.5}),
    "multivariate": (f"two + log(positive) ~ {ALL}", GAPPY, {"mincriterion": 0.8}),
    "weights": (f"number ~ {ALL}", GAPPY, {"weights": "whole_weight", "maxdepth": 3}),
    "zero weights": (f"two ~ {ALL}", GAPPY, {"weights": "zero_weight", "mincriterion": 0.5}),
    "subset": (f"count ~ {ALL}", GAPPY, {"subset": "rounded > 8", "weights": "whole_weight"}),
    "surrogates": (f"number ~ {ALL}", GAPPY, {"maxsurrogate": 2, "mincriterion": 0.5}),
    "stump": (f"number ~ {ALL}", COMPLETE, {"stump": True, "remove_weights": True}),
    "root": ("number ~ smooth", COMPLETE, {"minsplit": 500}),
    "second try": (f"two ~ {ALL}", COMPLETE, {"minbucket": 25, "mincriterion": 0.1}),
    "mtry": (f"number ~ {ALL}", COMPLETE, {"mtry": [4, 2], "mincriterion": 0.2}),
    "statistic": (
        f"several ~ {ALL}",
        GAPPY,
        {"teststat": "max", "testtype": "Test", "mincriterion": 2},
    ),
    "maximum": ("number + positive ~ smooth + rank + whole", GAPPY, {"teststat": "max"}),
    "resampled": (
        "number ~ smooth + rounded + few",
        COMPLETE,
        {"testtype": "Monte", "nresample": 199},
    ),
    "many levels": (
        "several ~ factor(round(10 * smooth)) + few",
        COMPLETE,
        {"mincriterion": 0, "stump": True},
    ),
    "expressions": ("number ~ scale(smooth) + I(whole > 1) * cut(rounded, 3)", COMPLETE, {}),
}


@pytest.mark.filterwarnings("ignore::rparity.RQuirkWarning")
@pytest.mark.parametrize("name", FITS)
def test_fit(golden, name):
    formula, data, arguments = FITS[name]
    golden(ctree(formula, data, **arguments))


def test_titanic(golden):
    control = ctree_control(
        maxdepth=3, teststat="quad", testtype="Bonferroni", mincriterion=0.9999, minsplit=5
    )
    tree = ctree("Survived ~ .", datasets.titanic(), controls=control)
    golden(tree, text("print", "print(m)", lambda: tree))
    assert str(ctree("Survived ~ .", datasets.titanic(), control=control)) == str(tree)


def test_strings_are_factors(golden):
    golden(ctree("two ~ few + smooth", COMPLETE.astype({"two": str, "few": str}), mincriterion=0))


def test_weights_of_the_subset_only():
    kept = COMPLETE["smooth"] > 0
    short = ctree("number ~ few", COMPLETE, subset=kept, weights=COMPLETE["whole_weight"][kept])
    assert str(short) == str(ctree("number ~ few", COMPLETE[kept], weights="whole_weight"))


def test_predictions_stop_at_mincriterion(golden):
    tree = ctree(f"number ~ {ALL}", COMPLETE, mincriterion=0.3)
    golden(
        tree,
        exact(
            "nodes",
            "where(m, data, mincriterion = 0.99)",
            lambda: tree.where(COMPLETE, mincriterion=0.99),
        ),
        numbers(
            "means",
            "predict(m, data, mincriterion = 0.99)",
            lambda: tree.predict(COMPLETE, mincriterion=0.99),
        ),
    )


def test_nodes_of_the_training_rows(golden):
    tree = ctree(f"number ~ {ALL}", COMPLETE, mincriterion=0.3, weights="zero_weight")
    with pytest.warns(RQuirkWarning, match="ignores mincriterion"):
        grown = tree.where(mincriterion=0.99)
    golden(
        tree,
        exact("grown", "where(m, mincriterion = 0.99)", lambda: grown),
        exact("routed", 'predict(m, type = "node")', lambda: tree.predict(type="node")),
        exact(
            "stopped",
            'predict(m, type = "node", mincriterion = 0.99)',
            lambda: tree.predict(type="node", mincriterion=0.99),
        ),
    )


def test_leaves_hold_survival_curves(golden):
    tree = ctree("Surv(time, cens) ~ .", datasets.GBSG2(), maxdepth=2)
    curve = tree.treeresponse().iloc[0]
    golden(
        tree,
        text("print", "print(m)", lambda: tree),
        *(
            exact(
                name,
                f"treeresponse(m)[[1]]${name}",
                lambda n=name: getattr(curve, n.replace(".", "_")),
            )
            for name in ("time", "surv", "n.risk", "n.event")
        ),
    )


def test_integrated_p_values_have_rs_digits_and_draws(golden):
    set_seed(1)
    with pytest.warns(RWarning, match="completion with ERROR > EPS"):
        tree = ctree("several ~ smooth + few + many + binary", COMPLETE, teststat="max", stump=True)
    p_values = tree.sctest().loc["p.value"]
    golden(
        tree,
        numbers("p", "1 - m@tree$criterion$criterion", lambda: p_values, absolute=1e-12),
        next_draw(tree._call),
    )


def test_nodes_are_objects(golden):
    tree = ctree(
        "two + number ~ few + smooth + rank + whole",
        COMPLETE,
        maxsurrogate=1,
        mincriterion=0.3,
        maxdepth=3,
    )
    root, second = tree.nodes([1, 2])
    golden(
        tree,
        text("subtree", "print(nodes(m, 2)[[1]])", lambda: second),
        text(
            "leaf", f"print(nodes(m, {tree.length()})[[1]])", lambda: tree.nodes(tree.length())[0]
        ),
        exact("right", "m@tree$right$nodeID", lambda: root.right.nodeID),
        exact("node's weights", "m@tree$left$weights", lambda: root.left.weights),
        numbers("prediction", "m@tree$left$prediction", lambda: second["prediction"]),
        numbers("criterion", "m@tree$criterion$criterion", lambda: root.criterion["criterion"]),
        exact("surrogate", "m@tree$ssplits[[1]][[3]]", lambda: root.ssplits[0]["splitpoint"]),
        exact(
            "weights", "do.call(rbind, weights(m, data[1:3, ]))", lambda: tree.weights(COMPLETE[:3])
        ),
        exact("response", "response(m)$number", lambda: tree.response()["number"]),
    )


def test_a_split_of_levels_has_rs_components(golden):
    tree = ctree("mpg ~ factor(cyl)", datasets.mtcars())
    split = tree.nodes(1)[0].psplit
    parts = ("splitpoint", "table", "variableID")
    golden(tree, *(exact(n, f"as.vector(m@tree$psplit${n})", lambda n=n: split[n]) for n in parts))


def test_a_censored_node_predicts_its_mean_score(golden):
    tree = ctree("Surv(time, cens) ~ pnodes", datasets.GBSG2(), stump=True)
    golden(tree, numbers("score", "m@tree$left$prediction", lambda: tree.nodes(2)[0].prediction))


def test_the_list_of_all_choices_means_the_first():
    pasted = ctree_control(
        teststat=["quad", "max"],
        testtype=["Bonferroni", "MonteCarlo", "Univariate", "Teststatistic"],
    )
    assert pasted == ctree_control()
    with pytest.raises(ArgumentError, match="teststat cannot be"):
        ctree_control(teststat=["max", "quad"])


def test_an_input_after_a_minus_sign_survives_saving(tmp_path):
    with pytest.warns(RQuirkWarning):
        tree = ctree("number ~ . - few", COMPLETE[["number", "few"]], mincriterion=0)
    tree.save(tmp_path / "tree.json")
    assert load_model(tmp_path / "tree.json").predict(COMPLETE).equals(tree.predict(COMPLETE))


def test_a_minus_sign_removes_nothing(golden):
    with pytest.warns(RQuirkWarning, match="'smooth' is still an input"):
        golden(ctree("number ~ . - smooth", COMPLETE[["number", "smooth", "few"]]))


def test_an_input_that_was_never_tested_can_be_split(golden):
    set_seed(4)
    with pytest.warns(RQuirkWarning, match="statistic = 0"):
        tree = ctree("number ~ exposure + smooth + rounded", GAPPY[:22], mtry=1, mincriterion=0)
    golden(tree)


@pytest.mark.filterwarnings("ignore::rparity.RQuirkWarning")
@pytest.mark.parametrize("seed", [6, 10])
def test_an_untested_constant_gives_way_to_the_next_input(golden, seed):
    data = random_data(np.random.default_rng(seed), 120, missing=0.3)
    set_seed(seed)
    golden(ctree("count ~ flag + rounded + smooth", data, mtry=1, mincriterion=0))


def test_too_large_an_mtry_warns():
    with pytest.warns(RWarning, match="mtry"):
        ctree("number ~ smooth", COMPLETE, mtry=3)


def test_r_cannot_repeat_a_pruned_tree():
    with pytest.raises(ArgumentError, match="no nodeprune"):
        ctree("Species ~ .", datasets.iris()).nodeprune(3).to_r()


def test_r_code_finds_weights_in_the_data():
    code = ctree("number ~ smooth", COMPLETE, weights="whole_weight").to_r("d")
    assert "weights = with(d, whole_weight)" in code


@pytest.mark.parametrize(
    ("formula", "arguments", "error", "message"),
    [
        ("number ~ 1", {}, FormulaError, "at least one input"),
        ("Surv(time, status) + count ~ few", {}, FormulaError, "only response"),
        ("number ~ few", {"weights": "real_weight"}, DataError, "whole numbers"),
        ("number ~ I(1 / status)", {}, DataError, r"I\(1/status\) is inf"),
        ("number ~ ifelse(status, NA, count)", {"testtype": "MonteCarlo"}, DataError, "missing"),
        ("number ~ rank", {"scores": {"rank": [5, 4, 3, 2, 1]}}, ArgumentError, "increasing"),
        ("number ~ positive + few", {"maxsurrogate": 1}, ArgumentError, "at most 0"),
        ("number ~ few", {"nresample": 50}, ArgumentError, "nresample must be at least 100"),
        ("number ~ few", {"alpha": 0.1}, ArgumentError, "no argument 'alpha'"),
        ("number ~ few", {"xtrafo": "rank"}, ArgumentError, "does not support xtrafo"),
        ("number ~ few", {"control": {}, "controls": {}}, ArgumentError, "give one"),
    ],
)
def test_refusals(formula, arguments, error, message):
    with pytest.raises(error, match=message):
        ctree(formula, COMPLETE, **arguments)


def test_an_ordered_response_is_predicted_unordered():
    predicted = ctree("grade ~ smooth", COMPLETE).predict()
    assert predicted.dtype == pd.CategoricalDtype(["C", "B", "A"], ordered=False)
