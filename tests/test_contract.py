"""The contract, the saved form and the description of a tree, for every engine."""

import io
import json
import pickle
import pickletools
import random
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import rparity
from rparity import DataError, RParityError, load_model, seeded, set_seed
from rparity._core.model.engines import ENGINES
from rparity._core.model.probe import CALL_ECHO
from rparity._core.random import stream
from rparity._core.trees.evaluate import evaluate
from rparity.base import readRDS
from tests.engines import (
    EXAMPLES,
    FROM_R,
    NEED_RESPONSES,
    R_MODELS,
    TREES,
    fitted,
    passengers,
    predicted,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

every_engine = pytest.mark.parametrize("engine", ENGINES)
CLASSIFIERS = [engine for engine in ENGINES if EXAMPLES[engine].response in ("class", "rank")]


def saved(model, folder, **options):
    model.save(folder / "model.json", **{"responses": model.engine in NEED_RESPONSES} | options)
    return folder / "model.json"


@every_engine
def test_the_record_names_the_models_class(engine):
    model, record = fitted(engine), ENGINES[engine]
    assert type(model) is record.load(record.model_class)
    assert model.engine == engine


@every_engine
def test_the_contract_gives_a_row_for_each_row(engine):
    model, new = fitted(engine), passengers(engine).iloc[::-3]
    assert (model._task() == "classification") == (engine in CLASSIFIERS)
    if engine not in CLASSIFIERS:
        assert model._value(new).index.equals(new.index)
        return
    levels, classes = model._classes().levels, model._predicted_class(new)
    probabilities = model._probabilities(new)
    assert levels == tuple(map(str, new["y"].cat.categories))
    assert list(classes.cat.categories) == list(new["y"].cat.categories)
    assert classes.index.equals(new.index)
    assert probabilities.index.equals(new.index)
    assert tuple(probabilities.columns) == levels
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("engine", [e for e in CLASSIFIERS if EXAMPLES[e].response == "class"])
@pytest.mark.parametrize("values", [[0, 1], [False, True], [0.5, 2.0]])
def test_predicted_classes_keep_the_values_of_the_column(engine, values):
    data = passengers(engine)
    data["y"] = np.array(values)[data["y"].cat.codes]
    classes = fitted(engine, data, "factor(y) ~ .")._predicted_class(data)
    assert classes.cat.categories.tolist() == values
    assert (np.asarray(classes) == data["y"]).mean() == (classes == data["y"]).mean() > 0.6


@pytest.mark.parametrize("engine", TREES)
def test_a_tree_names_the_leaf_of_each_row(engine):
    model, data = fitted(engine), passengers(engine)
    leaves = model._leaf(data)
    assert leaves.index.equals(data.index)
    assert (model._predicted_class(data).groupby(leaves).nunique() == 1).all()


@pytest.mark.parametrize("engine", TREES)
def test_a_trees_description_predicts_as_its_engine(engine):
    data = passengers(engine, 300)
    model = fitted(engine, data)
    if engine != "id3":
        data = data.assign(Age=data["Age"].mask(data.index % 4 == 0))
        data = data.assign(Sex=data["Sex"].mask(data.index % 7 == 0))
    found = evaluate(model._spec(), data)
    settled = data[found.settled]
    assert len(settled) > 150
    assert (
        found.labels[found.settled].tolist() == model._predicted_class(settled).cat.codes.tolist()
    )
    np.testing.assert_allclose(
        found.probabilities[found.settled], model._probabilities(settled), rtol=1e-14
    )


@every_engine
def test_update_repeats_the_fit_or_changes_it(engine):
    model, data, change = fitted(engine), passengers(engine), EXAMPLES[engine].control
    for given, expected in [
        ({}, model),
        ({"data": data.head(90)}, fitted(engine, data.head(90))),
        (change, fitted(engine, **change)),
    ]:
        with seeded(1):
            updated = model.update(**given)
        # As in R, a glm_nb starts again from its last theta.
        exactness = {"rtol": 1e-3} if engine == "glm_nb" else {"check_exact": True}
        pd.testing.assert_frame_equal(
            predicted(updated, data), predicted(expected, data), **exactness
        )


@every_engine
@pytest.mark.parametrize("responses", [False, True])
def test_a_saved_model_prints_and_predicts_the_same(engine, responses, tmp_path):
    model, data = fitted(engine), passengers(engine)
    loaded = load_model(saved(model, tmp_path, **{"responses": True} if responses else {}))
    assert str(loaded) == str(model)
    assert predicted(loaded, data).equals(predicted(model, data))
    if hasattr(model, "summary"):
        assert str(loaded.summary()) == str(model.summary())


@pytest.mark.parametrize("engine", FROM_R)
def test_a_model_that_r_saved_is_the_one_that_we_fit(engine, tmp_path):
    ours, theirs, data = fitted(engine), readRDS(R_MODELS / f"{engine}.rds"), passengers(engine)
    texts = [re.sub(CALL_ECHO, "", str(m), flags=re.M | re.S) for m in (ours, theirs)]
    assert type(theirs) is type(ours)
    assert texts[1] == texts[0]
    pd.testing.assert_frame_equal(predicted(theirs, data), predicted(ours, data), rtol=1e-9)
    assert predicted(load_model(saved(theirs, tmp_path)), data).equals(predicted(theirs, data))


@every_engine
def test_a_saved_model_says_what_it_cannot_do_without_rows(engine, tmp_path):
    loaded = load_model(saved(fitted(engine), tmp_path))
    with pytest.raises(DataError, match="needs training rows"):
        loaded.update()
    for name in dir(loaded):
        if not name.startswith("_") and name != "save":
            try:
                member = getattr(loaded, name)
                if callable(member):
                    member()
            except RParityError:
                pass  # anything else is a crash


@pytest.mark.parametrize("engine", [e for e in ENGINES if e not in NEED_RESPONSES])
def test_a_saved_model_holds_nothing_per_row(engine, tmp_path):
    rows = 113
    data = passengers(engine, rows).set_axis([f"patient {n}" for n in range(rows)])
    text = saved(fitted(engine, data), tmp_path).read_text()
    assert "patient" not in text

    def lengths(value):
        if isinstance(value, dict):
            return [n for item in value.values() for n in lengths(item)] + value.get("shape", [])
        return [len(value), *(n for v in value for n in lengths(v))] if type(value) is list else []

    assert rows not in lengths(json.loads(text))


@every_engine
def test_a_damaged_file_gets_a_clear_error(engine, tmp_path):
    path, chance = saved(fitted(engine), tmp_path), random.Random(1)
    whole = path.read_bytes()
    for _ in range(15):
        place = chance.randrange(len(whole) - 3)
        other = b"7" if whole[place] != ord("7") else b"8"
        for content in (whole[:place], whole[:place] + other + whole[place + 1 :]):
            path.write_bytes(content)
            with pytest.raises(DataError, match=r"damaged|no model|newer"):
                load_model(path)


@every_engine
def test_a_pickle_names_no_private_class_and_holds_no_unused_column(engine):
    data = passengers(engine)
    formula = EXAMPLES[engine].formula.replace("~ .", "~ Sex + Age")
    model = fitted(engine, data.assign(id="SECRET"), formula)
    content = pickle.dumps(model, protocol=2)
    names = {name for op, name, _ in pickletools.genops(io.BytesIO(content)) if op.name == "GLOBAL"}
    assert {n for n in names if "rparity" in n} == {"rparity._core.model.saving restored_pickle"}
    assert b"SECRET" not in content
    copy = pickle.loads(content)
    assert str(copy) == str(model)
    assert engine == "id3" or copy.to_r() == model.to_r()
    assert predicted(copy, None).equals(predicted(model, None))
    with pytest.raises(RParityError, match="keeps only the columns"):
        copy.update(". ~ . + Fare")


@pytest.mark.parametrize("engine", ["rpart", "partykit", "c50", "randomForest"])
def test_fits_on_threads_each_record_their_own_stretch_of_the_stream(engine, monkeypatch):
    monkeypatch.setattr(stream, "_shared", stream.Stream(stream.Position(1)))
    data = passengers(engine, 400)
    arguments = EXAMPLES[engine].arguments | ({"mtry": 2} if engine == "partykit" else {})

    def fit(_):
        return rparity.fit("y ~ .", data, engine=engine, **arguments)

    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(fit, range(6)))
    set_seed(1)
    assert {model.to_r() for model in models} == {fit(None).to_r() for _ in range(6)}
