"""What holds for every tree."""

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from rparity import seeded, set_threads
from rparity.rpart import rpart
from scripts.problems.data import INPUTS, random_data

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


def test_the_number_of_threads_does_not_matter():
    texts = []
    try:
        for threads in (1, 4):
            set_threads(threads)
            with seeded(1):
                texts.append(str(problem(1, "number", rows=3000)[0].summary(digits=17)))
    finally:
        set_threads(None)
    assert texts[0] == texts[1]
