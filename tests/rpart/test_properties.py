"""What holds for every tree."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rparity import seeded, set_threads
from rparity.rpart import rpart
from scripts.problems.data import INPUTS, random_data
from tests.samples import sample_data

pytestmark = pytest.mark.filterwarnings("ignore::rparity.RQuirkWarning")

GAPS = sample_data(3, 160, 0.15)
RIGHT_SIDE = " + ".join(INPUTS)
seeds = st.integers(0, 10_000)
responses = st.sampled_from(["two", "several", "number", "Surv(time, status)"])


def problem(seed, response, rows=120, missing=0.1):
    data = random_data(np.random.default_rng(seed), rows, missing)
    return rpart(f"{response} ~ {RIGHT_SIDE}", data, minsplit=8, cp=0.002), data


@given(seeds, responses)
def test_predictions_do_not_depend_on_the_order_of_rows(seed, response):
    model, data = problem(seed, response)
    shuffled = model.predict(data.sample(frac=1, random_state=seed), "vector")
    pd.testing.assert_series_equal(shuffled.sort_index(), model.predict(data, "vector"))


@given(seeds, responses)
def test_leaves_partition_complete_data(seed, response):
    model, _ = problem(seed, response, missing=0)
    leaves = model.frame["n"].where(model.frame["var"] == "<leaf>", 0)
    assert np.bincount(model.where - 1, minlength=len(leaves)).tolist() == leaves.tolist()


@given(seeds, responses)
def test_pruning_nests(seed, response):
    model, _ = problem(seed, response)
    smaller = set()
    for cp, splits in zip(model.cptable["CP"], model.cptable["nsplit"], strict=True):
        nodes = set(model.prune(cp).frame.index)
        assert smaller <= nodes
        assert len(nodes) <= 2 * splits + 1
        smaller = nodes


@given(seeds, st.sampled_from(["two", "number"]))
def test_the_scan_for_unweighted_rows_equals_the_general_one(seed, response):
    model, data = problem(seed, response, missing=0)
    weighted = rpart(f"{response} ~ {RIGHT_SIDE}", data, weights=[1] * 120, minsplit=8, cp=0.002)
    pd.testing.assert_frame_equal(model.splits, weighted.splits, check_exact=True)


@given(seeds)
def test_the_root_has_the_best_cut_of_a_naive_search(seed):
    data = random_data(np.random.default_rng(seed), 60)
    x, y = data["rounded"], data["positive"]

    def squares(cut):
        return ((y - y.groupby(x < cut).transform("mean")) ** 2).sum()

    model = rpart("positive ~ rounded", data, minbucket=1, maxdepth=1, cp=0, xval=0)
    least = min(map(squares, np.unique(x)[1:]))
    assert np.isclose(squares(model.splits["index"].iloc[0]), least)


@pytest.fixture
def threads():
    yield set_threads
    set_threads(None)


def whole_fit(formula, data, **arguments):
    with seeded(1):
        model = rpart(formula, data, **arguments)
    return [
        part.to_numpy().tolist()
        for part in (model.frame, model.splits, model.csplit, model.cptable, model.where)
    ]


@pytest.mark.parametrize(("xval", "work"), [(0, 0), (5, 0), (5, 10**9)])
@pytest.mark.parametrize("response", ["two", "several", "number", "Surv(time, status)"])
def test_the_number_of_threads_does_not_matter(threads, monkeypatch, response, xval, work):
    for module in ("_fit", "_grower"):
        monkeypatch.setattr(f"rparity.rpart.{module}.WORK_FOR_THREADS", work)
    monkeypatch.setattr("rparity.rpart._validation._FEWEST_IN_A_BATCH", 0)
    for cp, usesurrogate in itertools.product((0, 0.01), (0, 2)):
        fits, options = [], {"cp": cp, "usesurrogate": usesurrogate, "xval": xval, "minsplit": 4}
        for count in (1, 8):
            threads(count)
            fits.append(whole_fit(f"{response} ~ {RIGHT_SIDE}", GAPS, **options))
        assert fits[0] == fits[1]


def test_subtrees_whose_splits_turn_out_to_be_noise_are_grown_in_turn(threads, monkeypatch):
    monkeypatch.setattr("rparity.rpart._fit.WORK_FOR_THREADS", 0)
    # Only the left child has a large improvement, beside which the right one's is noise.
    data = pd.DataFrame({"half": np.arange(400) // 200, "x": np.arange(400) % 2})
    is_right, sign = data["half"] == 1, 2 * data["x"] - 1
    data["y"] = np.where(is_right, 3 + 1e3 * np.resize([1, 1, -1, -1], 400) + 1e-3 * sign, sign)
    threads(1)
    expected = whole_fit("y ~ half + x", data, cp=0, xval=0)
    assert [node[1] for node in expected[0]] == [400, 200, 100, 100, 200]
    threads(2)
    assert whole_fit("y ~ half + x", data, cp=0, xval=0) == expected


@pytest.mark.parametrize(
    ("response", "arguments"),
    [
        ("two", {}),
        ("two", {"parms": {"prior": [0.999, 0.001], "split": "information"}}),
        ("several", {"weights": "zero_weight * exp(8 * exposure)"}),
        ("several", {"parms": {"split": "information"}, "maxcompete": 1}),
        ("I(number + 1e13)", {"weights": "real_weight"}),
        ("I(exp(3 * number))", {"cost": np.linspace(1, 9, len(INPUTS))}),
        ("I(number * 1e-150)", {}),
        ("I(number * 1e140)", {"weights": "zero_weight * 1e-30"}),
        ("cbind(exposure^9, count)", {"parms": {"shrink": 0}}),
        ("Surv(time, status)", {"weights": "whole_weight"}),
    ],
)
def test_screening_hides_no_split(monkeypatch, response, arguments):
    options = {"minsplit": 2, "cp": -1, "maxdepth": 8, "xval": 2} | arguments
    screened = whole_fit(f"{response} ~ {RIGHT_SIDE}", GAPS, **options)
    monkeypatch.setattr("rparity.rpart._grower._MOST_SCREENS", 0)
    assert repr(whole_fit(f"{response} ~ {RIGHT_SIDE}", GAPS, **options)) == repr(screened)


def test_values_that_differ_in_their_last_bits_are_sorted():
    steps = np.arange(200) * 37 % 200
    data = pd.DataFrame({"x": 1 + steps * 2.0**-51, "y": steps >= 77})
    model = rpart("y ~ x", data, method="class", xval=0)
    assert model.frame["n"].tolist() == [200, 77, 123]


def test_many_new_rows_end_where_few_do(monkeypatch):
    model = rpart(f"number ~ {RIGHT_SIDE}", GAPS, cp=0.001)
    expected = model.predict(GAPS)
    monkeypatch.setattr("rparity.rpart._nodes._ROWS_AT_ONCE", 7)
    pd.testing.assert_series_equal(model.predict(GAPS), expected)
