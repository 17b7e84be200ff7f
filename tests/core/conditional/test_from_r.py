"""Trees that R saved. scripts/make_saved_ctrees.R writes them, with R's answers."""

import functools
import pickle
from pathlib import Path

import pytest

from rparity import ArgumentError, load_model, seeded
from rparity.base import readRDS

NAMES = [
    *("party_surrogates", "party_several", "party_survival"),
    *("partykit_gaps", "partykit_several", "partykit_subtree", "partykit_of_rpart"),
]


@functools.cache
def saved():
    return readRDS(Path(__file__).parents[2] / "fixtures" / "core" / "conditional" / "saved.rds")


@pytest.mark.parametrize("name", NAMES)
def test_it_prints_and_routes_as_in_r_also_when_stored_again(name, tmp_path):
    tree, answers = saved()["models"][name], saved()["answers"][name]
    tree.save(tmp_path / "tree.json")
    for model in (tree, pickle.loads(pickle.dumps(tree)), load_model(tmp_path / "tree.json")):
        assert str(model).split("\n") == list(answers["text"])
        with seeded(1):
            assert model.where(saved()["data"]).tolist() == list(answers["nodes"])


@pytest.mark.parametrize("name", ["party_several", "party_survival", "partykit_several"])
def test_it_can_be_grown_again_with_its_own_controls(name):
    tree = saved()["models"][name]
    again = tree.update(data=saved()["data"])
    assert str(again) == str(tree)
    assert again.sctest().to_numpy() == pytest.approx(tree.sctest().to_numpy())


def test_partys_controls_and_scores_are_recovered():
    code = " ".join(saved()["models"]["party_surrogates"].to_r().split())
    assert 'ctree_control(teststat = "max", mincriterion = 0.5, maxsurrogate = 1)' in code
    assert "scores = list(Week = c(1, 2, 4, 8))" in code
    assert ".weights" in code


def test_a_converted_tree_has_no_call():
    with pytest.raises(ArgumentError, match="without the call"):
        saved()["models"]["partykit_of_rpart"].to_r()
