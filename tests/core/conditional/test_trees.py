"""What holds for the ctrees of both packages."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_hex

from rparity import (
    ArgumentError,
    DataError,
    RParityError,
    RQuirkWarning,
    datasets,
    load_model,
    party,
    partykit,
)
from rparity._core.model.probe import exact, numbers
from rparity.formula import model_frame
from scripts.problems.data import INPUTS, random_data

DATA = random_data(np.random.default_rng(3), 120)
ALL = " + ".join(INPUTS)
SEEDS = st.integers(0, 10_000)

pytestmark = pytest.mark.parametrize(
    "ctree", [party.ctree, partykit.ctree], ids=["party", "partykit"]
)


def grown(ctree, seed):
    data = random_data(np.random.default_rng(seed), 100)
    return data, ctree(f"number ~ {ALL}", data, mincriterion=0.3)


@given(SEEDS)
def test_predictions_do_not_depend_on_the_order_of_rows(ctree, seed):
    data, tree = grown(ctree, seed)
    shuffled = data.sample(frac=1, random_state=seed)
    pd.testing.assert_series_equal(tree.predict(shuffled).sort_index(), tree.predict())


@given(st.integers(0, 5))
def test_rules_select_the_rows_of_their_leaves(ctree, seed):
    data, tree = grown(ctree, seed)
    rules = tree.rules()
    assert rules.index.tolist() == tree.nodeids(terminal=True)
    for leaf, rule in rules.items():
        selected = model_frame("number ~ 1", data, subset=rule).index
        assert selected.equals(data.index[tree.where() == leaf])


@given(SEEDS, SEEDS)
def test_pruning_nests(ctree, seed, pick):
    data, tree = grown(ctree, seed)
    node = 1 + pick % len(tree.nodeids())
    pruned = tree.nodeprune(node)
    assert pruned.width() == tree.width() + 1 - len(tree.nodeids(node, terminal=True))
    assert (pruned.where().groupby(tree.where()).nunique() == 1).all()
    pd.testing.assert_series_equal(pruned.where(data), pruned.where())


@pytest.mark.parametrize("response", ["number", "two", "Surv(time, status)", "grade + count"])
def test_a_used_tree_survives_pickle(ctree, response):
    tree = ctree(f"{response} ~ {ALL}", DATA, mincriterion=0.5)
    predicted, printed = tree.predict(DATA), str(tree)
    copy = pickle.loads(pickle.dumps(tree))
    assert (str(copy), copy.to_r()) == (printed, tree.to_r())
    assert copy.predict(DATA).equals(predicted)
    assert len(copy.predict(DATA.head(0))) == len(copy.predict(DATA.head(0), type="node")) == 0


@pytest.mark.parametrize("kind", ["extended", "simple"])
@pytest.mark.parametrize("response", ["number", "several", "Surv(time, status)", "two + count"])
def test_plots_name_splits_and_leaves(ctree, response, kind):
    tree = ctree(f"{response} ~ {ALL}", DATA, mincriterion=0.1, maxdepth=1)
    words = " ".join(text.get_text() for text in tree.plot(type=kind).texts)
    assert tree.rules()[2].split()[0] in words
    assert "p " in words
    assert f"n = {(tree.where() == 2).sum()}" in " ".join(words.split())


@pytest.mark.parametrize("panel", ["node_hist", "node_density", "node_barplot", "node_boxplot"])
def test_other_panels_take_colours(ctree, panel):
    tree = ctree("mpg ~ wt", datasets.mtcars())
    style = {"col": "blue1", "fill": "blue", "id": False}
    ax = tree.plot(terminal_panel=panel, tp_args=style, main="Cars", drop_terminal=False, tnex=1)
    colours = [line.get_color() for line in ax.lines] + [to_hex(p.get_fc()) for p in ax.patches]
    assert colours.count("#0000ff") >= tree.width()
    assert ax.get_title() == "Cars"
    assert not any("Node" in text.get_text() for text in ax.texts)
    with pytest.raises(ArgumentError, match="needs a censored response"):
        tree.plot(terminal_panel="node_surv")


def test_panels_of_several_responses_are_named(ctree):
    tree = ctree("mpg + hp ~ wt", datasets.mtcars(), maxdepth=1)
    words = [text.get_text() for text in tree.plot().texts]
    assert words.count("mpg") == words.count("hp") == 2


def test_a_leafs_curve_has_rs_limits(ctree, golden, tmp_path):
    weights = "1 + (age > 50)" if ctree is party.ctree else "age / 50"
    data = datasets.GBSG2()
    tree = ctree("Surv(time, cens) ~ pnodes", data, weights=weights, maxdepth=1)
    tree.save(tmp_path / "tree.json")
    curve = load_model(tmp_path / "tree.json").predict(data, type="prob").iloc[1]
    in_r, parts = (
        'predict(m, data[2, ], type = "prob")[[1]]',
        ("std.err", "lower", "upper", "n.censor"),
    )
    golden(
        tree,
        *(
            numbers(n, f"{in_r}${n}", lambda n=n: getattr(curve, n.replace(".", "_")))
            for n in parts
        ),
        exact("limits", f"tail(summary({in_r})$table, 2)", lambda: curve.median_limits),
        exact("quartiles", f"quantile({in_r})$quantile", lambda: curve.quantile().quantile),
        exact("their upper limits", f"quantile({in_r})$upper", lambda: curve.quantile().upper),
    )


def test_scale_is_computed_afresh_on_new_rows(ctree, golden):
    cars = datasets.mtcars()
    tree = ctree("mpg ~ scale(wt)", cars)
    with pytest.warns(RQuirkWarning, match="afresh"):
        found = [tree.where(cars[:7]), tree.where(cars[10:17])]
    in_r = 'c(predict(m, data[1:7, ], type = "node"), predict(m, data[11:17, ], type = "node"))'
    golden(tree, exact("nodes", in_r, lambda: pd.concat(found)))
    with pytest.raises(RParityError, match="rows"):
        tree.to_sql("cars")


@pytest.mark.parametrize("response", ["number", "two", "Surv(time, status)", "grade + count"])
def test_a_file_without_rows_keeps_the_tests_and_can_be_pruned(ctree, response, tmp_path):
    tree = ctree(f"{response} ~ {ALL}", DATA, mincriterion=0.01, maxdepth=3)
    tree.save(tmp_path / "tree.json")
    loaded = load_model(tmp_path / "tree.json")
    assert loaded.sctest().equals(tree.sctest())
    assert loaded.rules().equals(tree.rules())
    for ids in ([2], [1]):
        assert str(loaded.nodeprune(ids)) == str(tree.nodeprune(ids))
        assert loaded.nodeprune(ids).predict(DATA).equals(tree.nodeprune(ids).predict(DATA))
    with pytest.raises(DataError, match="needs training rows"):
        loaded.predict()


def test_rules_follow_surrogates_and_the_larger_child(ctree):
    data = random_data(np.random.default_rng(4), 150, missing=0.15)
    settled = {} if ctree is party.ctree else {"majority": True}
    tree = ctree(f"number ~ {ALL}", data, maxsurrogate=1, mincriterion=0.5, **settled)
    for leaf, rule in tree.rules().items():
        selected = model_frame("number ~ 1", data, subset=rule).index
        assert selected.equals(data.index[tree.where(data) == leaf])


def test_useless_columns_change_no_split(ctree):
    iris = datasets.iris()
    padded = iris.assign(constant=1.0, empty=np.nan, one="level")
    trees = [ctree("Species ~ .", data, testtype="Univariate") for data in (iris, padded)]
    assert trees[0].rules().equals(trees[1].rules())


def test_one_row(ctree):
    assert ctree("number ~ smooth + few", DATA.head(1), minsplit=0).predict().tolist() == [
        DATA["number"][0]
    ]


@pytest.mark.parametrize(
    ("formula", "arguments", "error", "message"),
    [
        (
            "Surv(time - 5, status) ~ few",
            {},
            DataError,
            r"Surv\(time - 5, status\) must not be negative",
        ),
        ("Surv(time, 3 * status) ~ few", {}, DataError, "its codes are 0, 3"),
        ("ifelse(flag, number, NA) ~ few", {}, DataError, r"ifelse\(flag, number, NA\) is missing"),
        ("number ~ day", {}, DataError, r"as.numeric\(day\)"),
        ("number ~ poly(smooth, 2)", {}, DataError, "has 2 columns"),
        ("number ~ few", {"weights": "0 * count"}, DataError, "all 0"),
        ("number ~ few", {"scores": {"few": [1, 2, 3, 4]}}, ArgumentError, "not an ordered factor"),
        ("number ~ rank", {"scores": {"rank": [1, 2]}}, ArgumentError, "finite numbers for .rank."),
        ("number ~ rank", {"scores": [1, 2]}, ArgumentError, "must be a dict"),
        ("number ~ few", {"ytrafo": np.log}, ArgumentError, "does not support ytrafo"),
    ],
)
def test_refusals(ctree, formula, arguments, error, message):
    data = DATA.assign(day=pd.date_range("2020-01-01", periods=len(DATA)))
    with pytest.raises(error, match=message):
        ctree(formula, data, **arguments)


def test_an_identifier_is_refused_by_name(ctree):
    data = pd.DataFrame({"y": np.arange(5000.0), "id": [f"r{i}" for i in range(5000)]})
    with pytest.raises(DataError, match="'id' has 5,000 levels"):
        ctree("y ~ id", data)


def test_an_unseen_level_is_refused_by_name(ctree):
    tree = ctree("Survived ~ Sex", datasets.titanic())
    with pytest.raises(DataError, match="Sex has new level 'other'"):
        tree.predict({"Sex": "other"})


def test_an_unknown_node_is_refused(ctree):
    with pytest.raises(ArgumentError, match="node must be between 1 and 3"):
        ctree("Survived ~ Sex", datasets.titanic()).sctest(node=4)
