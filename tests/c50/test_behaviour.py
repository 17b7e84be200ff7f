"""What R cannot judge: errors, data on which it fails, pictures and general properties."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rparity import (
    ArgumentError,
    DataError,
    FormulaError,
    RQuirkWarning,
    RWarning,
    datasets,
    seeded,
)
from rparity._core.random.stream import Position
from rparity.c50 import C5_0, C5_0Control
from rparity.c50._kernels.groups import MOST_BLOCKS
from rparity.c50._kernels.tree import LEAF
from scripts.problems.data import INPUTS, random_data

IRIS = datasets.iris()
FORMULA = f"several ~ {' + '.join(INPUTS)}"
SEEDS = st.integers(0, 10_000)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"costs": [[0, 1], [2, 0]]}, "3 by 3 matrix"),
        ({"costs": [[0, 1], [2]]}, "matrix of numbers"),
        ({"costs": np.full((3, 3), np.nan)}, "missing"),
        ({"costs": pd.DataFrame(np.ones((3, 3)), columns=list("abc"))}, "the classes are"),
        ({"trials": 101}, "between 1 and 100"),
        ({"bands": 1}, "between 2 and 10000"),
        ({"CF": 2}, "CF must be between"),
        ({"sample": 1}, "sample must be between"),
        ({"mincases": 3}, "Did you mean 'minCases'"),
        ({"seed": 1}, "C5_0Control"),
        ({"subset": False}, "C5_0Control"),
        ({"y": IRIS["Species"]}, "either a formula and data"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ArgumentError, match=message):
        C5_0("Species ~ .", IRIS, **arguments)


@pytest.mark.parametrize(
    ("formula", "columns", "message"),
    [
        ("Petal.Width ~ .", {}, r"factor\(Petal.Width\)"),
        ("Species ~ .", {"far": np.inf}, "far is inf"),
        ("Species ~ .", {"day": pd.Timestamp("2020-01-01")}, r"as.numeric\(day\)"),
        ("Species ~ poly(Petal.Width, 2)", {}, "has 2 columns"),
        ("Species ~ 1", {}, "at least one predictor"),
        ("Species ~ .", {"Species": pd.Categorical([None] * 150, ["a", "b"])}, "missing in every"),
    ],
)
def test_unusable_data_are_named(formula, columns, message):
    with pytest.raises((DataError, FormulaError), match=message):
        C5_0(formula, IRIS.assign(**columns))


def test_options_that_exclude_each_other():
    with pytest.raises(ArgumentError, match="costs gives no probabilities"):
        C5_0("Species ~ .", IRIS, costs=2 * np.ones((3, 3))).predict(type="prob")
    with pytest.warns(RWarning, match="only works with rules"):
        banded = C5_0("Species ~ .", IRIS, bands=3)
    with pytest.raises(ArgumentError, match="Only a tree"):
        banded.plot()


def test_x_and_y_must_match():
    with pytest.raises(DataError, match="y has 3 values"):
        C5_0(IRIS.iloc[:, :4], ["a", "b", "a"])


def test_names_and_levels_on_which_r_fails_work():
    levels = ["", "a, b: c; d|e. f", "żółw"]
    data = pd.DataFrame({"outcome": levels * 10, "lone": "same", "y": ["u,v", "w", "x|"] * 10})
    model = C5_0("y ~ .", data)
    assert model.predict(data).tolist() == data["y"].tolist()
    assert model.C5imp()["Overall"].to_dict() == {"outcome": 100, "lone": 0}


def test_an_identifier_is_quick_and_too_many_distinct_levels_are_refused():
    rows = np.arange(5000)
    twins = pd.DataFrame({"id": (rows // 2).astype(str), "y": rows % 4 < 2})
    assert C5_0("y ~ id", twins).size == 2
    levels = np.repeat(np.arange(MOST_BLOCKS + 500), 6)
    classes = np.random.default_rng(0).integers(0, 26, len(levels))
    with pytest.raises(DataError, match="'id' has more than"):
        C5_0("y ~ id", pd.DataFrame({"id": levels.astype(str), "y": classes.astype(str)}))


def test_a_very_deep_tree():
    steps = np.repeat(np.arange(1100), 30)
    model = C5_0("y ~ x", pd.DataFrame({"x": steps, "y": steps % 2 == 0}), minCases=1)
    assert model.size == 1100
    assert (model.predict() == np.where(steps % 2 == 0, "TRUE", "FALSE")).all()
    assert pickle.loads(pickle.dumps(model)).tree == model.tree


def test_an_unseeded_control_leaves_the_code_repeatable():
    control = C5_0Control(minCases=5)
    control = replace(control, _draw=control._draw._replace(before=Position(5, chosen=False)))
    with seeded(2):
        assert "seed = 0" in C5_0("Species ~ .", IRIS, control=control).to_r()


def test_misleading_quirks_warn():
    with pytest.warns(RQuirkWarning, match="average weight"):
        C5_0("Species ~ .", IRIS, weights=np.arange(150))
    with pytest.warns(RQuirkWarning, match="below 1 counts as 1"):
        C5_0("Species ~ .", IRIS, costs=np.full((3, 3), 0.5))


def test_the_picture_shows_the_chosen_trial_and_subtree():
    model = C5_0("Species ~ .", IRIS, trials=3)

    def texts(axes):
        return {text.get_text() for text in axes.texts}

    assert {"Petal.Length", "≤ 1.9", "> 1.7"} <= texts(model.plot())
    assert "> 1.8" in texts(model.plot(1, type="simple"))
    assert "≤ 1.9" not in texts(model.plot(subtree=3))
    with pytest.raises(ArgumentError, match="from 1 to 7"):
        model.plot(subtree=8)


@pytest.mark.filterwarnings("ignore::rparity.RQuirkWarning")
@given(SEEDS, st.booleans(), st.sampled_from([1, 4]))
def test_predictions_ignore_the_order_of_rows_and_survive_pickle(seed, rules, trials):
    data = random_data(np.random.default_rng(seed), 80, missing=0.1)
    model = C5_0(FORMULA, data, rules=rules, trials=trials)
    shuffled = pickle.loads(pickle.dumps(model)).predict(data[::-1], type="prob")
    pd.testing.assert_frame_equal(shuffled.sort_index(), model.predict(data, type="prob"))


@given(SEEDS)
def test_leaves_partition_the_cases_and_global_pruning_only_cuts(seed):
    data = random_data(np.random.default_rng(seed), 120, missing=0.1)
    local, pruned = (
        C5_0(FORMULA, data, noGlobalPruning=skip)._run.classifiers[0] for skip in (True, False)
    )
    nodes = pruned.tree.nodes
    assert nodes["weight"][nodes["kind"] == LEAF].sum() == pytest.approx(len(data), abs=0.5)
    assert set(pruned.tested) <= set(local.tested)
    assert pruned.size <= local.size
