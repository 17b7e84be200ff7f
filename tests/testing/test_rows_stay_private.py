import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rparity import datasets, fit
from rparity._core.model.probe import Answer, failing_in_r, numbers
from rparity.base import rnorm
from rparity.testing import GoldenFileError, MismatchError, assert_matches_r
from rparity.testing._ask import Reply
from rparity.testing._golden_file import read_recording
from rparity.testing._question import Question
from rparity.testing._report import compare
from rparity.testing._sums import Tolerance, number_sums, numbers_fit
from tests.engines import FIRST, WITH_R, fitted, passengers
from tests.testing.test_golden import RELEASED

TOLERANCE = Tolerance(1e-7, 1e-13)


@pytest.fixture
def record(monkeypatch):
    """Record a model's file from a reply that R gave earlier."""

    def run(model, reply, path):
        def ask(question, *_):
            probes = question.probes
            answers = {p.name: reply.answers.get(p.name) or p.our_answer() for p in probes}
            return replace(reply, answers=answers)

        with monkeypatch.context() as patch:
            patch.setenv("RPARITY_RECORD", "1")
            patch.setattr("rparity.testing._golden.ask", ask)
            assert_matches_r(model, path)

    monkeypatch.delenv("RPARITY_RECORD", raising=False)
    return run


@pytest.mark.parametrize("engine", FIRST)
def test_a_new_file_has_the_old_keys(engine, tmp_path, record):
    old_path, path = RELEASED / f"{engine}.json", tmp_path / "golden.json"
    record(fitted(engine), read_recording(old_path).reply, path)
    old, new = (json.loads(file.read_bytes()) for file in (old_path, path))
    assert list(new) == list(old)
    assert set(new["answers"]) >= set(old["answers"])
    assert assert_matches_r(fitted(engine), path).ok


@pytest.mark.parametrize("engine", [*WITH_R, "aov", "train"])
def test_no_engine_lists_a_value_for_each_row(engine, tmp_path, record):
    data, path = passengers(engine, 113), tmp_path / "golden.json"
    record(fitted(engine, data), Reply(), path)
    for name, answer in read_recording(path).reply.answers.items():
        if isinstance(answer, Answer) and answer.values:
            assert len(answer.values) % 113, name


def test_one_changed_row_fails_offline(tmp_path, record, monkeypatch):
    model, path = fitted("lm"), tmp_path / "golden.json"
    record(model, read_recording(RELEASED / "lm.json").reply, path)
    leverages = model.hatvalues().copy()
    leverages.iloc[77] *= 1.001
    monkeypatch.setattr(type(model), "hatvalues", lambda self: leverages)
    with pytest.raises(MismatchError, match=r"leverages .* at least one of 120"):
        assert_matches_r(model, path)


def test_weights_and_listed_residuals_are_not_stored(tmp_path, record):
    cars, path = datasets.mtcars().head(6), tmp_path / "golden.json"
    model = fit("mpg ~ wt", cars, engine="lm", weights=[1.125, 2, 3, 4, 5, 6])
    record(model, Reply(), path)
    assert not re.search(r"1\.125|Mazda", path.read_text("utf-8"))
    assert_matches_r(model, path)
    with pytest.raises(MismatchError, match="weights changed"):
        assert_matches_r(model.update(weights=[1, 2, 3, 4, 5, 6]), path)


@pytest.mark.parametrize("content", [b"y,x\n1,2\n", b'{"format": "other"}', b"\x1f\x8b"])
def test_recording_replaces_no_other_file(tmp_path, record, content):
    path = tmp_path / "data.csv"
    path.write_bytes(content)
    with pytest.raises(GoldenFileError, match="does not replace it"):
        record(fitted("lm"), Reply(), path)
    assert path.read_bytes() == content


def test_recording_mends_a_damaged_file_and_keeps_its_mode(tmp_path, record):
    path = tmp_path / "golden.json"
    path.write_bytes((RELEASED / "lm.json").read_bytes()[:500])
    path.chmod(0o600)
    mode = path.stat().st_mode
    record(fitted("lm"), read_recording(RELEASED / "lm.json").reply, path)
    assert path.stat().st_mode == mode
    assert_matches_r(fitted("lm"), path)


def test_an_answer_newer_than_the_file_is_reported(tmp_path, monkeypatch):
    monkeypatch.delenv("RPARITY_RECORD", raising=False)
    monkeypatch.setattr("rparity.testing._golden.NOT_RECORDED", {})
    document = json.loads((RELEASED / "lm.json").read_bytes())
    del document["answers"]["leverages"]
    (tmp_path / "golden.json").write_text(json.dumps(document))
    report = assert_matches_r(fitted("lm"), tmp_path / "golden.json")
    assert "leverages" in report.not_recorded
    assert "Not recorded" in str(report)


def test_an_unanswered_probe_fails_unless_rs_error_is_known():
    one, two = numbers("one", "1", lambda: [1]), numbers("two", "2", lambda: [2])
    reply = Reply({"one": Answer("numbers", [1.0]), "two": "could not find function"})
    assert not compare(Question([one, two]), reply).ok
    assert not compare(Question([one, failing_in_r(two, "singular")]), reply).ok
    assert compare(Question([one, failing_in_r(two, "not find")]), reply).ok


@pytest.mark.parametrize("count", [2, 30, 200_000])
def test_sums_allow_the_tolerance_and_catch_one_row(count):
    values = np.array(rnorm(count))
    values[0] = 1e9
    kept = number_sums("x", values)
    assert numbers_fit("x", kept, values * (1 + 0.9e-7), TOLERANCE)
    assert not numbers_fit("x", kept, values[::-1], TOLERANCE)
    for wrong in (values[1] + 0.5, np.nan, np.inf):
        assert not numbers_fit("x", kept, np.r_[values[0], wrong, values[2:]], TOLERANCE)


@given(st.lists(st.floats()), st.sampled_from([TOLERANCE, Tolerance(), Tolerance(1e-9)]))
def test_any_numbers_fit_their_own_sums(values, tolerance):
    assert numbers_fit("x", number_sums("x", values), values, tolerance)
