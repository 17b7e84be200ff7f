"""The golden file of a script, and the released files that every later version must open."""

import contextlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rparity import RParityError, datasets, set_seed
from rparity.base import factor, sample, table
from rparity.rpart import rpart
from rparity.stats import glm, t_test
from rparity.testing import GoldenFileError, MismatchError, RScript, assert_matches_r
from tests.testing.test_golden import damaged_json

# These are never recorded again.
RELEASED = Path(__file__).parents[1] / "fixtures" / "released"
CARS = datasets.mtcars()[["mpg", "wt", "gear"]]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("RPARITY_RECORD", raising=False)
    return Path(shutil.copytree(RELEASED / "script-1", tmp_path / "copy"))


def script(folder, cars=CARS, mu=20.0, inputs=("gears.csv",)):
    data, golden = {"cars": cars, "mu": mu}, folder / "analysis.json"
    return RScript(folder / "analysis.R", golden=golden, data=data, inputs=inputs)


def prove(r):
    d = CARS.assign(box=factor(CARS.gear, labels=["short", "middle", "long"]))
    set_seed(1)
    idx = sample(d.index, 25)
    r.assert_equal(d, "d", row_names=True)
    r.assert_equal(idx, "idx", rows_of=d)
    r.assert_equal(table(d.box), "table(d$box)")
    r.assert_equal(np.log(d[["mpg", "wt"]]), "log(as.matrix(d[1:2]))")
    r.assert_equal(t_test(d.mpg, mu=20), "test")
    r.assert_prints(t_test(d.mpg, mu=20), "test")
    r.assert_model(rpart("mpg ~ wt + box", d.loc[idx], minsplit=6), "tree")
    assert r["gears"].to_dict("list") == {"gear": [3, 4, 5], "box": ["short", "middle", "long"]}


def test_the_released_file_of_a_script_passes_without_r(folder, monkeypatch):
    monkeypatch.setenv("RPARITY_RSCRIPT", "no-such-program")
    prove(script(folder))
    logs = np.log(CARS[["mpg", "wt"]])
    logs.iloc[17, 1] *= 1 + 1e-6
    with pytest.raises(MismatchError, match=r"column 'wt', differs.*live R shows the row"):
        script(folder).assert_equal(logs, "log(as.matrix(d[1:2]))")
    for file in folder.iterdir():  # as Git checks them out on Windows
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    prove(script(folder))


def test_the_released_file_of_format_2_passes_without_r(folder, monkeypatch):
    monkeypatch.setenv("RPARITY_RSCRIPT", "no-such-program")
    path, data = RELEASED / "version-2" / "glm.json", datasets.GBSG2()
    model = glm("cens ~ horTh + log(pnodes)", data, family="binomial")
    report = assert_matches_r(model, path, newdata=data[::9])
    assert {"confint", "residuals", "predictions for newdata"} <= set(report.compared)
    assert json.loads(path.read_bytes())["format_version"] == 2
    with pytest.raises(MismatchError, match="newdata: column pnodes changed"):
        assert_matches_r(model, path, newdata=data[::9].assign(pnodes=1))


def test_what_changed_is_named(folder):
    with pytest.raises(MismatchError, match=r"recorded:\n  data mu changed\nIf .*--record-r"):
        script(folder, mu=21.0)["gears"]
    with pytest.raises(MismatchError, match=r":\n  data cars, column 2 \(wt\) changed\nIf"):
        script(folder, CARS.assign(wt=CARS.wt + 1e-12))["gears"]
    with pytest.raises(MismatchError, match=r"input gears\.csv is no longer given"):
        script(folder, inputs=[])["gears"]
    for name in ("gears.csv", "analysis.R"):
        with (folder / name).open("a") as file:
            file.write("\n")
    with pytest.raises(MismatchError, match=r"script analysis\.R changed\n.*gears\.csv changed"):
        script(folder)["gears"]


def test_what_was_never_recorded_says_how_to_record(folder):
    r = script(folder)
    for ask in (lambda: r["d"], lambda: r.assert_equal(1, "mu"), lambda: r.assert_prints(1, "d")):
        with pytest.raises(GoldenFileError, match=r"has not recorded .*pytest --record-r"):
            ask()
    (folder / "analysis.json").unlink()
    with pytest.raises(GoldenFileError, match=r"does not exist.*pytest --record-r"):
        script(folder)["gears"]


@pytest.mark.live_r("rpart")
def test_recording_keeps_the_other_answers_and_the_order_and_the_mode(folder, monkeypatch):
    path = folder / "analysis.json"
    path.chmod(0o600)
    mode = path.stat().st_mode
    with monkeypatch.context() as patch:
        patch.setenv("RPARITY_RECORD", "1")
        script(folder).assert_equal(20, "mu")
        once = path.read_bytes()
        script(folder).assert_equal(20, "mu")
    assert (path.read_bytes(), path.stat().st_mode) == (once, mode)
    prove(script(folder))
    script(folder).assert_equal(20, "mu")

    monkeypatch.setenv("RPARITY_RECORD", "1")
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", lambda _: Path("/").read_bytes())
        with pytest.raises(GoldenFileError, match="Cannot write"):
            script(folder)["mu"]
    assert path.read_bytes() == once
    script(folder, mu=1).assert_equal(1, "mu")
    assert [*json.loads(path.read_bytes())["values"]] == ["mu"]  # the others were about mu = 20


@pytest.mark.parametrize("name", ["gears.csv", "analysis.R", "model.json", "newer.json"])
def test_recording_replaces_no_other_file(folder, monkeypatch, name):
    shutil.copy(RELEASED / "version-1" / "lm.json", folder / "model.json")
    newer = json.loads((folder / "analysis.json").read_bytes()) | {"format_version": 2}
    (folder / "newer.json").write_text(json.dumps(newer))
    before = (folder / name).read_bytes()
    monkeypatch.setenv("RPARITY_RECORD", "1")
    with pytest.raises(GoldenFileError, match=r"does not replace it|Upgrade"):
        RScript(folder / "analysis.R", golden=folder / name)["1"]
    assert (folder / name).read_bytes() == before


@settings(max_examples=20)
@given(st.data())
def test_any_damage_gives_an_rparity_error(folder, data):
    document = json.loads((RELEASED / "script-1" / "analysis.json").read_bytes())
    damaged_json(document[data.draw(st.sampled_from(["values", "whole", "variables"]))], data)
    (folder / "analysis.json").write_text(json.dumps(document))
    with contextlib.suppress(RParityError):  # the damage may be harmless
        script(folder)["gears"]
        prove(script(folder))
