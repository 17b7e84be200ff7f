import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rparity import ArgumentError, DataError, FormulaError, RQuirkWarning, RWarning, datasets
from rparity._core.model.probe import exact, labels, text
from rparity.formula import model_frame
from rparity.rweka import J48, Weka_control
from scripts.problems.data import INPUTS, random_data
from tests.samples import sample_data

IRIS = datasets.iris()
FORMULA = f"several ~ {' + '.join(INPUTS)}"
OPTIONS = {
    "default": {},
    "unpruned": {"U": True, "M": 1},
    "uncollapsed": {"U": True, "O": True, "M": 0, "J": True},
    "confident": {"C": 0.05},
    "no raising": {"S": True, "A": True},
    "binary": {"B": True, "doNotMakeSplitPointActualValue": True},
    "held out": {"R": True},
    "held out binary": {"R": True, "N": 5, "Q": 100000, "B": True, "J": True},
}


def untidy(seed, rows=90, missing=0.15):
    return sample_data(seed, rows, missing)


def printed(model):
    return text("print", "print(m)", lambda: model)


@pytest.mark.parametrize("name", OPTIONS)
def test_complete_data(golden, name):
    golden(J48(FORMULA, untidy(1, missing=0), **OPTIONS[name]))


@pytest.mark.parametrize("name", OPTIONS)
def test_missing_values_give_rs_bits(golden, name):
    data = untidy(2)
    data["several"] = data["several"].mask(data.index % 17 == 0)
    model = J48(FORMULA, data, na_action="na.pass", **OPTIONS[name])
    bits = exact("bits", 'predict(m, type = "prob")', lambda: model.predict(type="prob"))
    golden(model, printed(model), bits, labels("fitted", "predict(m)", model.predict))


@pytest.mark.parametrize("missing", [0, 0.1])
def test_a_large_tree_with_raised_subtrees(golden, missing):
    data = untidy(3, 1500, missing)
    model = J48(FORMULA, data, na_action="na.pass")
    assert str(model) != str(J48(FORMULA, data, na_action="na.pass", S=True))
    golden(model, printed(model))


ODD = IRIS[::3].assign(
    word=lambda d: d["Species"].astype(str) + " 'é', 5%",
    wide=lambda d: d["Petal.Width"] > 1,
    day=pd.date_range("2020-01-01", periods=50),
    moment=pd.date_range("2020-01-01 10:00:00.5", periods=50, freq="3600250ms"),
    wild=np.repeat([-np.inf, -0.0, np.inf], [17, 17, 16]),
)
CALLS = {
    "strings": ("word ~ Sepal.Length + Sepal.Width", {}),
    "logical response": ("wide ~ word + Sepal.Length", {}),
    "logical predictor": ("Species ~ wide + Sepal.Length", {"B": True}),
    "dates": ("Species ~ day", {"B": True}),
    "moments": ("Species ~ moment", {}),
    "infinite": ("Species ~ wild", {}),
    "terms": ("Species ~ log(Sepal.Length) + scale(Sepal.Width) + cut(Petal.Width, 3)", {}),
    "removed first": ("Species ~ Petal.Width + Sepal.Width + Sepal.Length - Petal.Width", {}),
    "offset": ("Species ~ Petal.Width + offset(Sepal.Width)", {}),
    "unused first class": ("Species ~ Petal.Width", {"subset": 'Species != "setosa"'}),
    "unused last class": ("Species ~ Sepal.Length", {"subset": "1:34", "A": True}),
    "one leaf": ("Species ~ Petal.Width", {"M": 100000}),
}


@pytest.mark.parametrize("name", CALLS)
def test_odd_calls(golden, name):
    formula, arguments = CALLS[name]
    golden(J48(formula, ODD, **arguments))


def test_a_stated_na_action_still_predicts_every_row(golden):
    data = untidy(4)
    model = J48(FORMULA, data, na_action="na.omit")
    assert model.predict(data).notna().all() and len(model.predict()) < len(data)
    golden(model)


def test_inf_beside_missing_values_is_overlooked_as_in_r(golden):
    data = ODD.assign(wild=ODD["wild"].mask(ODD.index == 0))
    with pytest.warns(RQuirkWarning, match="Inf"):
        model = J48("Species ~ wild", data, na_action="na.pass")
    golden(model, printed(model))


def test_a_high_confidence_warns(golden):
    with pytest.warns(RWarning, match="0.5"):
        model = J48(FORMULA, untidy(5, missing=0), C=0.7)
    golden(model, printed(model))


def test_probabilities_without_new_data_cover_all_rows(golden):
    model = J48("Species ~ .", IRIS[::4], subset="Sepal.Width > 3")
    with pytest.warns(RQuirkWarning, match="38 rows"):
        found = model.predict(type="probability")
    golden(model, exact("all", 'predict(m, type = "probability")', lambda: found))


def test_levels_are_matched_by_label():
    data = untidy(6, missing=0)
    model = J48("several ~ few + many + flag", data, U=True)
    relabelled = data.assign(
        few=data["few"].astype(str),
        many=data["many"].cat.reorder_categories(data["many"].cat.categories[::-1]),
    )
    assert model.predict(relabelled).equals(model.predict(data))
    assert model.predict(data[data["flag"]]).equals(model.predict(data)[data["flag"]])
    with pytest.raises(DataError, match="new level 'nowhere'"):
        model.predict(data.assign(few="nowhere"))


def test_removed_and_untested_columns_may_hold_anything():
    data = IRIS.assign(name=[f"flower {n}" for n in IRIS.index])
    model = J48("Species ~ . - Sepal.Length", data)
    new = data.drop(columns="Sepal.Length").assign(name="unseen")
    assert model.predict(new).equals(J48("Species ~ .", IRIS.iloc[:, 1:]).predict())


def test_a_very_deep_tree_separates_its_rows():
    data = pd.DataFrame({"x": np.arange(1200.0), "y": np.resize(["a", "b"], 1200)})
    model = J48("y ~ x", pd.concat([data] * 25), U=True, J=True)
    assert (model.predict(data) == data["y"]).all() and len(model.rules()) == 1200


def test_a_cut_between_infinities_ends():
    data = pd.DataFrame({"x": [-np.inf, np.inf] * 3, "y": ["a", "b"] * 3})
    assert (J48("y ~ x", data, doNotMakeSplitPointActualValue=True).predict() == data["y"]).all()


@pytest.mark.parametrize(
    "control", [Weka_control(U=True, M=9), {"U": 1, "M": 9}, ["-U", "-M", "9"]]
)
def test_options_may_come_in_any_form(control):
    model = J48("Species ~ .", IRIS, control=control)
    assert model.to_r() == J48("Species ~ .", IRIS, U=True, M=9).to_r()
    assert "Weka_control(U = TRUE, M = 9)" in " ".join(model.to_r().split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"U": True, "R": True}, "U .* and R .* exclude"),
        ({"U": True, "S": True}, "U .* and S .* exclude"),
        ({"U": True, "C": 0.25}, "U .* and C .* exclude"),
        ({"R": True, "C": 0.25}, "R .* and C .* exclude"),
        ({"N": 3}, "add R=True"),
        ({"R": True, "N": 1}, "N must be"),
        ({"C": 1}, "C must"),
        ({"C": 1e-9}, "C must"),
        ({"M": 2.5}, "whole number"),
        ({"M": True}, "M must be a number"),
        ({"minNumObj": 2}, "no argument 'minNumObj'"),
        ({"weights": "Sepal.Width"}, "no argument 'weights'"),
        ({"control": ["-M"]}, "followed by a number"),
        ({"control": ["-U", "-U"]}, "twice"),
        ({"control": ["-X"]}, "no option '-X'"),
        ({"options": {"M": 2}}, "'M'"),
    ],
)
def test_bad_options(arguments, message):
    with pytest.raises(ArgumentError, match=message):
        J48("Species ~ .", IRIS, **arguments)


@pytest.mark.parametrize(
    ("formula", "error", "message"),
    [
        ("Sepal.Width ~ .", DataError, "Sepal.Width is numeric"),
        ("I(Sepal.Width > 0) ~ .", DataError, "two classes"),
        ("Species ~ 1", FormulaError, "needs a predictor"),
        ("Species ~ Sepal.Width * Petal.Width", FormulaError, "interaction"),
        ("Species ~ poly(Sepal.Width, 2)", DataError, "has 2 columns"),
    ],
)
def test_bad_formulas(formula, error, message):
    with pytest.raises(error, match=message):
        J48(formula, IRIS)


def test_held_out_pruning_needs_a_row_for_each_fold():
    with pytest.raises(DataError, match="N=3"):
        J48("Species ~ .", IRIS.head(2), R=True)


@given(st.integers(0, 1000), st.sampled_from(list(OPTIONS)))
def test_predictions_do_not_depend_on_the_order_of_rows(seed, name):
    data = random_data(np.random.default_rng(seed), 90, 0.15)
    model = J48(FORMULA, data, na_action="na.pass", **OPTIONS[name])
    found = model.predict(data.sample(frac=1, random_state=seed), type="probability")
    assert found.sort_index().equals(model.predict(data, type="probability"))
    assert np.allclose(found.sum(axis=1), 1)


@given(st.integers(0, 1000), st.booleans())
def test_rules_partition_the_data(seed, binary):
    data = random_data(np.random.default_rng(seed), 40).assign(
        day=pd.date_range("2020-01-01", periods=40)
    )
    model = J48("two ~ smooth + few + flag + day", data, U=True, J=True, B=binary)
    reached = []
    for rule in model.rules():
        chosen = model_frame(f"~ I({rule} & smooth < Inf)", data).iloc[:, 0].to_numpy(bool)
        leaf = model.predict(type="probability")[chosen]
        assert len(leaf.drop_duplicates()) <= 1
        reached += list(leaf.index)
    assert sorted(reached) == list(data.index)


@given(st.integers(0, 1000))
def test_pruning_without_raising_only_removes_branches(seed):
    data = random_data(np.random.default_rng(seed), 90, 0.15)

    def branches(**options):
        rules = J48(FORMULA, data, na_action="na.pass", **options).rules()
        return ["" if rule == "TRUE" else rule for rule in rules]

    unpruned = branches(U=True)
    assert all(any(long.startswith(rule) for long in unpruned) for rule in branches(S=True))


@pytest.mark.parametrize(("type", "leaf"), [("simple", "(46.0/1.0)"), ("ext", "(n = 46)")])
def test_the_plot_shows_tests_and_weights(type, leaf):
    shown = " ".join(t.get_text() for t in J48("Species ~ .", IRIS).plot(type=type).texts)
    assert "Petal.Width" in shown and "≤ 0.6" in shown and leaf in shown
