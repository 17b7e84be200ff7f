import contextlib
import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rparity import ArgumentError, RParityError, fit, set_seed
from rparity._core.model.probe import Answer
from rparity._core.random.stream import Position, private_stream
from rparity.base import runif
from rparity.testing import GoldenFileError, MismatchError, assert_matches_r
from rparity.testing._ask import Reply
from rparity.testing._golden_file import Recording, read_recording, write_recording
from tests.engines import A_CONTROL, FIRST, fitted, passengers

# Files as users have stored them. They are never recorded again: each release must read them.
RELEASED = Path(__file__).parents[1] / "fixtures" / "released" / "version-1"


@pytest.fixture(autouse=True)
def _not_recording(monkeypatch):
    monkeypatch.delenv("RPARITY_RECORD", raising=False)
    monkeypatch.setenv("RPARITY_RSCRIPT", "no-such-program")


def edited(engine, tmp_path, edit):
    document = json.loads((RELEASED / f"{engine}.json").read_text("utf-8"))
    edit(document)
    (tmp_path / "golden.json").write_text(json.dumps(document))
    return tmp_path / "golden.json"


@pytest.mark.parametrize("engine", FIRST)
def test_a_released_file_passes_without_r_and_any_change_fails(engine, tmp_path):
    path, data = RELEASED / f"{engine}.json", passengers(engine)
    assert_matches_r(fitted(engine), path)
    with pytest.raises(MismatchError, match=f"{next(iter(A_CONTROL[engine]))} changed"):
        assert_matches_r(fitted(engine, **A_CONTROL[engine]), path)
    with pytest.raises(MismatchError, match=r"formula changed: recorded y ~ \., now y ~ \. - Age"):
        assert_matches_r(fitted(engine, formula="y ~ . - Age"), path)
    data.loc[5, "Fare"] += 1e-9
    with pytest.raises(MismatchError, match="data column Fare changed"):
        assert_matches_r(fitted(engine, data), path)

    def change_a_number(document):
        answer = next(a for a in document["answers"].values() if a.keys() & {"numbers", "rows"})
        next(iter(answer.values()))[0][0] = 12345.6

    with pytest.raises(MismatchError, match=r"first differs at .*\n.*R +\| rparity\n> 12345.6 "):
        assert_matches_r(fitted(engine), edited(engine, tmp_path, change_a_number))


@pytest.mark.parametrize("engine", ["lm", "glm"])
def test_a_regressions_text_must_be_aligned_as_rs(engine, monkeypatch):
    model = fitted(engine)
    unaligned = re.sub(" +", " ", str(model))
    monkeypatch.setattr(type(model), "_text", lambda self: unaligned)
    with pytest.raises(MismatchError, match="in: print"):
        assert_matches_r(model, RELEASED / f"{engine}.json")


def test_a_changed_seed_or_pruning_is_named():
    set_seed(1)
    runif(3)
    model = fit("y ~ .", passengers("rpart"))
    with pytest.raises(MismatchError, match=r"seed changed.*runif\(3\)"):
        assert_matches_r(model, RELEASED / "rpart.json")
    with pytest.raises(MismatchError, match=r"then changed.*prune\(m, cp = 0.2\)"):
        assert_matches_r(fitted("rpart").prune(cp=0.2), RELEASED / "rpart.json")


def test_a_fit_that_drew_without_a_seed_is_refused():
    with private_stream(Position(5, chosen=False)):
        model, without_draws = (
            fit("y ~ .", passengers("rpart")),
            fit("y ~ .", passengers("lm"), engine="lm"),
        )
    with pytest.raises(GoldenFileError, match="without a seed"):
        assert_matches_r(model, RELEASED / "rpart.json")
    assert_matches_r(without_draws, RELEASED / "lm.json")


def test_a_missing_file_says_how_to_record_it(tmp_path):
    with pytest.raises(GoldenFileError, match="pytest --record-r"):
        assert_matches_r(fitted("lm"), tmp_path / "absent.json")


def test_only_models_of_rs_engines_are_compared(tmp_path):
    with pytest.raises(ArgumentError, match="R has no engine 'id3'"):
        assert_matches_r(fitted("id3"), tmp_path / "golden.json")
    with pytest.raises(ArgumentError, match="not a str"):
        assert_matches_r("model", tmp_path / "golden.json")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda document: document.update(format_version=3), "newer.*Upgrade"),
        (lambda document: document.update(format="other"), "not a golden file"),
        (lambda document: document.pop("data"), "damaged: it lacks 'data'"),
        (lambda document: document["answers"].clear(), "damaged: it lacks the"),
        (lambda document: document["answers"].update(print={"text": [1]}), "damaged: '1' stands"),
    ],
)
def test_a_damaged_or_newer_file(tmp_path, edit, message):
    with pytest.raises(GoldenFileError, match=message):
        assert_matches_r(fitted("rpart"), edited("rpart", tmp_path, edit))


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    text = (RELEASED / "rpart.json").read_text("utf-8")
    (tmp_path / "golden.json").write_text(text, "utf-8-sig", newline="\r\n")
    assert_matches_r(fitted("rpart"), tmp_path / "golden.json")


def test_a_failed_recording_leaves_the_old_file_whole(tmp_path, monkeypatch):
    path = Path(shutil.copy(RELEASED / "lm.json", tmp_path))
    monkeypatch.setenv("RPARITY_RECORD", "1")
    with pytest.raises(RParityError, match="R is needed"):
        assert_matches_r(fitted("lm"), path)

    def full_disk(descriptor):
        raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(GoldenFileError, match="No space left"):
        write_recording(path, Recording({}, Reply()))
    assert path.read_bytes() == (RELEASED / "lm.json").read_bytes()
    assert list(tmp_path.iterdir()) == [path]


@given(numbers=st.lists(st.floats(allow_nan=False)), labels=st.lists(st.none() | st.text()))
def test_answers_are_stored_without_loss(tmp_path, numbers, labels):
    answers = {"a": Answer("numbers", numbers), "b": Answer("labels", labels), "c": "an error"}
    recording = Recording({"call": {"formula": "y ~ é"}, "data": {}}, Reply(answers, {"R": "4"}))
    write_recording(tmp_path / "golden.json", recording)
    assert read_recording(tmp_path / "golden.json") == recording


json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["text", "rows", "numbers", "labels", "error"]), inner)
    ),
    max_leaves=6,
)


@pytest.fixture(scope="module")
def tree():
    return fitted("rpart")


def damaged_json(node, data):
    """Put any value in any place."""
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 3))):
            node[key] = data.draw(json_values)
            return
        node = node[key]


@settings(max_examples=60)
@given(st.data())
def test_any_damage_gives_an_rparity_error(tmp_path, tree, data):
    path = edited("rpart", tmp_path, lambda document: damaged_json(document, data))
    with contextlib.suppress(RParityError):  # the damage may be harmless
        assert_matches_r(tree, path)
    content = path.read_bytes()
    path.write_bytes(
        content[: data.draw(st.integers(0, len(content) - 2))] + data.draw(st.binary())
    )
    with pytest.raises(GoldenFileError):
        assert_matches_r(tree, path)
