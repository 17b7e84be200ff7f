"""What holds for a saved file whatever its engine."""

import json
import os
import pickle

import pytest

from rparity import DataError, datasets, fit, load_model
from rparity._core.model import saving


@pytest.fixture
def path(tmp_path):
    fit("mpg ~ wt", datasets.mtcars(), engine="lm").save(tmp_path / "model.json")
    return tmp_path / "model.json"


def test_the_file_is_strict_json_with_the_documented_keys(path):
    saved = json.loads(path.read_text(), parse_constant=pytest.fail)
    assert list(saved) == ["format", "format_version", "engine", "call", "parameters", "sha256"]


def test_the_line_ends_of_windows_change_nothing(path):
    expected = str(load_model(path))
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert str(load_model(path)) == expected


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "no model"),
        (b"y,x\n1,2\n", "no model"),
        (b'{"format": "rparity model", "format_version": 99, "engine": "lm"}', "Upgrade"),
        (b'{"format": "rparity model", "format_version": 1, "engine": "gam"}', "Upgrade"),
        (b'{"format": "rparity model", "call": ' + b"[" * 100_000, "nested too deeply"),
        (
            b'{"format": "rparity model", "call": '
            b'{"$array": {"type": "float64", "shape": [100000000000], "values": [1]}}}',
            "damaged",
        ),
    ],
    ids=range(6),
)
def test_other_files_are_refused(path, content, words):
    path.write_bytes(content)
    with pytest.raises(DataError, match=words):
        load_model(path)


def test_a_newer_pickle_says_to_upgrade(path, monkeypatch):
    model = load_model(path)
    with monkeypatch.context() as later:
        later.setattr(saving, "FORMAT_VERSION", saving.FORMAT_VERSION + 1)
        content = pickle.dumps(model)
    with pytest.raises(DataError, match="Upgrade"):
        pickle.loads(content)


def test_a_failed_save_leaves_the_old_file_whole(path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(DataError, match="No space left"):
        fit("mpg ~ hp", datasets.mtcars(), engine="lm").save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
