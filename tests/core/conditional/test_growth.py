import warnings

import numpy as np
import pandas as pd
import pytest

from rparity import (
    ArgumentError,
    DataError,
    RQuirkWarning,
    datasets,
    load_model,
    party,
    partykit,
    seeded,
)
from rparity._core.conditional import growing, moments, neighbours
from rparity._core.random import weighted_samplers
from rparity._core.random.stream import current_stream
from rparity.base import runif, sample_int
from tests.samples import sample_data

GAPPY = sample_data(22, 90, 0.12)
ROWS = np.arange(60)
both_packages = pytest.mark.parametrize("package", [party, partykit], ids=["party", "partykit"])


@both_packages
def test_inputs_that_tie_are_named(package):
    # Each input tells all about the class, with its levels in another order.
    data = pd.DataFrame({"y": ROWS % 3, "a": ROWS % 3, "b": (ROWS + 1) % 3}).astype("category")
    with pytest.warns(RQuirkWarning, match="In node 1, (a and b|b and a) are equally good"):
        package.ctree("y ~ a + b", data.iloc[: 3 * 19 + 1].drop([0, 2, 5]))


def test_cuts_that_tie_are_named():
    data = pd.DataFrame({"y": pd.Categorical(ROWS // 20), "x": ROWS})
    with pytest.warns(RQuirkWarning, match="In node 1, two splits of x are equally good"):
        partykit.ctree("y ~ x", data)


@both_packages
def test_ties_that_every_blas_breaks_alike_are_not(package):
    iris = datasets.iris().iloc[40:]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        package.ctree("Species ~ .", iris.assign(twin=iris["Petal.Width"]))
        package.ctree("Sepal.Length ~ Petal.Length + I(3 * Petal.Length)", iris)


@both_packages
def test_compact_copies_of_small_nodes_change_nothing(package, monkeypatch):
    trees = []
    for cached_bytes in (2**20, 0):
        monkeypatch.setattr(moments, "_CACHED_BYTES", cached_bytes)
        with seeded(1):
            arguments = {"mincriterion": 0, "minsplit": 6, "minbucket": 2, "maxsurrogate": 1}
            trees.append(package.ctree("number ~ smooth + whole + rank + many", GAPPY, **arguments))
    for ours, theirs in zip(trees[0]._tree, trees[1]._tree, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_partykit_permutes_an_input_with_a_single_value(golden):
    data = pd.DataFrame({"y": ROWS % 7, "lone": np.where(ROWS, np.nan, 1), "x": ROWS % 14})
    golden(partykit.ctree("y ~ lone + x", data, testtype="MonteCarlo", nresample=20, stump=True))


@pytest.mark.parametrize("n", [1, 2, 7, 64, 300])
def test_kernels_draw_as_sample_does(n):
    weights, drawn = 1.0 + np.arange(n) * 5 % 7, np.empty(n, np.int64)
    for fill, given, replace, prob in [
        (weighted_samplers.fill_with_replacement, weights, True, weights),
        (weighted_samplers.fill_without_replacement, weights, False, weights),
        (weighted_samplers.fill_with_equal_weights, n, False, np.ones(n)),
    ]:
        with seeded(n):
            expected = [*sample_int(n, n, replace, prob), *runif(1)]
        with seeded(n):
            with current_stream().lent() as state:
                fill(state, given, drawn)
            assert [*drawn + 1, *runif(1)] == expected


@both_packages
def test_a_forests_file_needs_consent_and_holds_inputs_only_as_cut(package, tmp_path):
    forest = package.cforest("number ~ smooth + few + rank", GAPPY, ntree=4, mtry=2)
    with pytest.raises(ArgumentError, match="responses=True"):
        forest.save(tmp_path / "forest.json")
    with seeded(1):
        expected = [forest.predict(GAPPY), forest.varimp()]
    forest.save(tmp_path / "forest.json", responses=True)
    loaded = load_model(tmp_path / "forest.json")
    with seeded(1):
        assert loaded.predict(GAPPY).equals(expected[0])
        assert loaded.varimp().equals(expected[1])
    assert len(set(GAPPY["smooth"]) & set(loaded._observed.columns[0])) < 15
    with pytest.raises(DataError):
        loaded.varimp(conditional=True)


@both_packages
def test_forests_and_their_stumps_are_the_same_on_a_thread(package, monkeypatch):
    found = []
    for brief_work in (10**9, 0):
        monkeypatch.setattr(growing, "_BRIEF_WORK", brief_work)
        with seeded(1):
            forest = package.cforest("Species ~ .", datasets.iris(), ntree=3, mtry=2)
            found.append(forest.varimp(conditional=True))
    assert found[0].equals(found[1])


def test_predictions_do_not_depend_on_the_blocks(monkeypatch):
    forest = party.cforest("several ~ smooth + few + rank", GAPPY, ntree=20, mtry=2)
    whole = forest.treeresponse(OOB=True), forest.weights()
    monkeypatch.setattr(neighbours, "_CELLS_PER_BLOCK", 200)
    assert forest.treeresponse(OOB=True).equals(whole[0])
    assert forest.weights().equals(whole[1])


def test_a_matrix_that_cannot_fit_is_refused(monkeypatch):
    forest = party.cforest("number ~ smooth", GAPPY, ntree=2, mtry=1)
    monkeypatch.setattr(neighbours, "machine_memory", lambda: 100_000)
    for method in (forest.proximity, forest.weights):
        with pytest.raises(DataError, match="90 by 90 rows"):
            method()
