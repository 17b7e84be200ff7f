"""What users stored with a release still opens. These fixtures are never recorded again."""

import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rparity
from rparity import datasets, load_model, seeded
from rparity._core.model.engines import ENGINES
from rparity._released.names import NAMES
from tests import engines

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

PICKLES = Path(__file__).parent / "fixtures" / "released" / "pickles-fe3a07b"
ANSWERS = json.loads((PICKLES / "answers.json").read_text())


def passengers():
    place = np.arange(40)
    return datasets.titanic().head(40).assign(SibSp=place * 7 % 11 // 3, Parch=place % 3)


def texts(predicted):
    return pd.DataFrame(predicted).map(str).to_numpy().tolist()


def assert_answers(model, expected, *, has_rows=True):
    assert str(model) == expected["print"]
    with seeded(1):
        new = model.predict(passengers())
        if model.engine in ("lm", "glm"):  # whose last bit was the BLAS's, and so the machine's
            np.testing.assert_allclose(new, np.array(expected["new"], float).ravel(), rtol=1e-13)
        else:
            assert texts(new) == expected["new"]
        if has_rows:
            assert texts(model.predict()) == expected["fitted"]
    if has_rows and expected["to_r"]:
        assert model.to_r() == expected["to_r"]


@pytest.mark.parametrize("state", ["fresh", "used"])
@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_pickled_at_fe3a07b_prints_and_predicts_the_same(name, state):
    model = pickle.loads(gzip.decompress((PICKLES / f"{name}-{state}.pickle.gz").read_bytes()))
    assert_answers(model, ANSWERS[name])


@pytest.mark.parametrize("name", ANSWERS)
def test_such_a_model_can_be_stored_again(name, tmp_path):
    model = pickle.loads(gzip.decompress((PICKLES / f"{name}-fresh.pickle.gz").read_bytes()))
    assert_answers(pickle.loads(pickle.dumps(model)), ANSWERS[name])
    model.save(tmp_path / "model.json")
    assert_answers(load_model(tmp_path / "model.json"), ANSWERS[name], has_rows=False)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_model_saved_or_pickled_in_format_1_prints_and_predicts_the_same(engine):
    folder = PICKLES.with_name("models-1")
    expected = json.loads((folder / f"{engine}-answers.json").read_text())
    pickled = gzip.decompress((folder / f"{engine}.pickle.gz").read_bytes())
    for model in (load_model(folder / f"{engine}.json"), pickle.loads(pickled)):
        assert str(model) == expected["print"]
        found = engines.predicted(model, engines.passengers(engine).head(20)).to_numpy()
        if found.dtype.kind == "f":  # whose last bit can be the machine's
            np.testing.assert_allclose(found, expected["predict"], rtol=1e-13)
        else:
            assert found.tolist() == expected["predict"]


def test_no_module_hides_one_that_old_pickles_name():
    paths = [Path(rparity.__file__).parent.joinpath(*module.split(".")) for module in NAMES]
    assert [path for path in paths if path.with_suffix(".py").exists() or path.is_dir()] == []
