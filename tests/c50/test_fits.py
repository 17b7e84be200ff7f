"""Whole fits against R: the model's file, the printed texts, predictions and the random stream."""

import numpy as np
import pandas as pd
import pytest

from rparity import DataError, RQuirkWarning, RWarning, datasets
from rparity._core.model.probe import labels, numbers, text
from rparity.base import runif
from rparity.c50 import C5_0, C5_0Control
from scripts.problems.data import INPUTS
from tests.samples import sample_data, stored

pytestmark = pytest.mark.filterwarnings("ignore::rparity.RQuirkWarning")

IRIS = datasets.iris()
GAPS = sample_data(3, 160, missing=0.15)
RIGHT = " + ".join(INPUTS)
TWO_COSTS = [[0, 1], [3, 0]]
THREE_COSTS = [[0, 2, 5], [1, 0, 1.5], [4, 1, 0]]

CALLS = {
    "tree": ("several", {}),
    "separate values": ("several", {"control": {"subset": False, "minCases": 1}}),
    "light pruning": ("two", {"CF": 0.6, "noGlobalPruning": True}),
    "boosting": ("grade", {"trials": 6}),
    "boosting to the end": ("two", {"trials": 10, "minCases": 12, "earlyStopping": False}),
    "abandoned boosting": ("two", {"trials": 2}),
    "rules": ("several", {"rules": True}),
    "boosted rules": ("two", {"rules": True, "trials": 4}),
    "bands": ("grade", {"rules": True, "bands": 4}),
    "weights": ("two", {"weights": "zero_weight", "trials": 3}),
    "two costs": ("two", {"costs": TWO_COSTS, "trials": 3}),
    "two costs with rules": ("two", {"costs": TWO_COSTS, "rules": True}),
    "three costs": ("grade", {"costs": THREE_COSTS}),
    "three costs with rules": ("grade", {"costs": THREE_COSTS, "rules": True, "bands": 3}),
    "winnow": ("grade", {"winnow": True}),
    "soft thresholds": ("grade", {"fuzzyThreshold": True, "trials": 3}),
    "soft thresholds with costs": ("two", {"fuzzyThreshold": True, "costs": TWO_COSTS}),
    "small sample": ("two", {"sample": 0.4, "label": "verdict"}),
    "seeded sample": ("two", {"control": {"sample": 0.7, "seed": 12}, "trials": 3}),
    "some rows": ("two", {"subset": "exposure > 1", "na_action": "na.omit"}),
}


@pytest.mark.parametrize("name", CALLS)
def test_options(golden, name):
    response, arguments = CALLS[name]
    golden(C5_0(f"{response} ~ {RIGHT}", GAPS, **arguments))


def test_predictors_and_classes_given_apart(golden):
    golden(C5_0(IRIS.drop(columns="Species"), IRIS["Species"]))
    golden(C5_0(x=IRIS.iloc[:, :4].to_numpy(), y=IRIS["Species"].tolist()))


def test_a_control_made_just_before_the_fit_draws_its_seed_in_rs_call(golden):
    model = C5_0("Species ~ .", IRIS, control=C5_0Control(sample=0.5))
    assert "seed =" not in model.to_r()
    golden(model)


def test_an_older_control_passes_its_seed_on(golden):
    control = C5_0Control(sample=0.5)
    runif(3)
    model = C5_0("Species ~ .", IRIS, control=control)
    assert f"seed = {control.seed}" in model.to_r()
    golden(model)


def test_strings_reserved_levels_and_odd_names(golden):
    drawn = stored("dice", lambda: pd.DataFrame({"n": np.random.default_rng(0).choice(6, 150)}))
    words = np.array(["N/A", "?", "a  b", "c", 'd"e', None])[drawn.iloc[:, 0]]
    words[:40] = "N/A"
    data = IRIS.iloc[:, [0, 1, 4]].set_axis(["sample:x", "a b%", "Species"], axis=1)
    with pytest.warns(RQuirkWarning, match="for a missing value"):
        golden(C5_0("Species ~ .", data.assign(word=words)))


def places_and_depths():
    rng = np.random.default_rng(1)
    return pd.DataFrame({"place": rng.integers(0, 24, 190), "depth": rng.integers(0, 11, 190)})


def test_long_sets_deep_trees_and_many_classes(golden):
    places = [f"place number {place}" for place in range(24)]
    codes, depth = stored("places", places_and_depths).to_numpy().T
    classes = pd.Categorical.from_codes(2 * depth + codes % 2, [f"k{k}" for k in range(22)])
    name = "a_rather_long_name_for_the_depth_that_very_nearly_fills_the_page"
    data = pd.DataFrame(
        {"y": classes, "place": pd.Categorical.from_codes(codes, places), name: depth}
    )
    model = C5_0("y ~ .", data)
    assert "SubTree [S1]" in model.output
    golden(model)
    golden(C5_0("y ~ place", data.assign(y=codes % 3 == 0), rules=True))


def test_degenerate_data(golden):
    golden(C5_0("Species ~ .", IRIS.head(1)))
    few = IRIS[::5].assign(nothing=np.nan, constant=1)
    golden(C5_0("Species ~ .", few.assign(Species=few["Species"].mask(few.index == 10))))


def test_the_second_tree_of_winnowing_starts_from_fresh_weights(golden):
    data = sample_data(61, 600, missing=0.15)
    golden(C5_0(f"grade ~ {' + '.join(INPUTS)}", data, control=C5_0Control(winnow=True, seed=1)))


def test_boosting_leaves_a_negative_weight_alone(golden):
    data = sample_data(8, 80)
    control = C5_0Control(earlyStopping=False, minCases=8, seed=1)
    formula = "several ~ binary + smooth + few"
    golden(C5_0(formula, data, trials=12, weights="real_weight", control=control))


def test_winnowing_needs_two_rows(golden):
    golden(C5_0("Species ~ .", IRIS[::75], winnow=True))
    with pytest.raises(DataError, match="only one row"):
        C5_0("Species ~ .", IRIS.head(1), winnow=True)


def test_a_sample_that_leaves_no_test_rows(golden):
    golden(C5_0("Species ~ .", IRIS[::75], sample=0.8))


@pytest.mark.parametrize(("seed", "subset"), [(1544, False), (1594, True)])
def test_the_error_of_merged_leaves_on_a_rounding_tie(golden, seed, subset):
    data = sample_data(seed, 400, missing=0.15)
    control = C5_0Control(CF=0.9, minCases=1, noGlobalPruning=True, subset=subset, seed=1)
    golden(C5_0("grade ~ many + few + rank + binary + whole", data, control=control))


def test_a_close_choice_of_rules_in_a_late_trial(golden):
    data = sample_data(50069, 1300)
    formula = "two ~ flag + few + rounded + many + rank + binary + whole"
    golden(C5_0(formula, data, trials=6, rules=True, control=C5_0Control(CF=0.5, seed=1)))


def test_a_soft_threshold_at_a_node_that_is_always_wrong(golden):
    data = sample_data(464, 40, missing=0.15)
    formula = "grade ~ whole + many + rounded"
    golden(C5_0(formula, data, costs=THREE_COSTS, CF=1, fuzzyThreshold=True))


@pytest.mark.parametrize(
    ("seed", "rows", "missing", "costs", "arguments"),
    [
        pytest.param(58, 4500, 0, [[0, 2, 2], [2, 0, 1], [2, 1.5, 0]], {}, id="drifting losses"),
        pytest.param(
            173,
            2000,
            0.05,
            [[0, 1, 2], [2, 0, 5], [5, 5, 0]],
            {"trials": 4, "weights": "real_weight", "earlyStopping": False},
            id="loss above cover",
        ),
    ],
)
def test_close_choices_among_costly_rules(golden, seed, rows, missing, costs, arguments):
    data = sample_data(seed, rows, missing=missing)
    formula = "grade ~ rounded + many + rank + binary + smooth + few + flag"
    model = C5_0(formula, data, rules=True, costs=costs, **arguments)
    golden(model, text("rules", "cat(m$rules)", lambda: model.rules[:-1], ignored="^id=.*"))


def test_a_removed_variable_stays_a_predictor(golden):
    with pytest.warns(RQuirkWarning, match="Petal.Width"):
        golden(C5_0("Species ~ . - Petal.Width", IRIS[::3]))


def test_components_and_fewer_trials(golden):
    model = C5_0("Species ~ .", IRIS, trials=5, weights=np.arange(150) % 3 + 1, sample=0.8)
    new = IRIS[::10].assign(**{"Petal.Width": np.nan})
    golden(
        model,
        numbers("boostResults", "m$boostResults[1:4]", lambda: model.boostResults.iloc[:, :4]),
        labels("sets", "m$boostResults$Data", lambda: model["boostResults"]["Data"]),
        numbers("trials", "m$trials", lambda: model.trials),
        numbers("dims", "m$dims", lambda: model.dims),
        numbers("seed", "m$control$seed", lambda: model.control.seed),
        text("names", "cat(m$names)", lambda: model.names[:-1], ignored=r"^\|[^\n]*\n"),
        numbers("tests", "C5imp(m, 'splits', FALSE)", lambda: model.C5imp("splits", pct=False)),
        numbers(
            "two trials",
            "predict(m, new, trials = 2, type = 'prob')",
            lambda: model.predict(new, trials=2, type="p"),
        ),
        new=new,
    )
    with pytest.warns(RWarning, match="should be <="):
        model.predict(new, trials=50)


def test_labelled_costs_go_by_their_columns(golden):
    classes = ["virginica", "setosa", "versicolor"]
    model = C5_0("Species ~ .", IRIS, costs=pd.DataFrame(THREE_COSTS, classes, classes))
    golden(
        model,
        text("cost", "cat(m$cost)", lambda: model.cost[:-1]),
        text("print", "print(m)", lambda: model),
        labels("classes", "predict(m, data)", model.predict),
    )
