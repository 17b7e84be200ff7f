"""How `RScript` runs R, and what becomes of its processes and files."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

from rparity import ArgumentError, datasets, fit
from rparity.cli import main
from rparity.testing import RError, RScript, compare_with_r

live = pytest.mark.live_r()
posix = pytest.mark.skipif(os.name != "posix", reason="it sends signals")


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.delenv("RPARITY_RECORD", raising=False)

    def write(code, **options):
        (tmp_path / "a b.R").write_bytes(code.encode())
        return RScript(tmp_path / "a b.R", **options)

    return write


def soon(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(int(pid))], capture_output=True).stdout
    return state.strip()[:1] in (b"", b"Z")


@live
def test_it_runs_once_and_no_question_changes_another(script, tmp_path):
    code = 'cat("x", file = "runs", append = TRUE)\nset.seed(1)\nx <- 1\ne <- new.env()\n'
    r = script(code)
    assert r["x <- 2; e$a <- 1; options(digits = 3); runif(1)"] == r["runif(1)"]
    with pytest.raises(RError, match=r"cannot evaluate y after a b\.R: .*'y'"):
        r["y"]
    with pytest.raises(RError, match="may not end R"):
        r["quit()"]
    script(code).assert_equal([1, 0, 7], 'c(x, length(e), getOption("digits"))')
    assert (tmp_path / "runs").read_text() == "x"


@live
def test_r_runs_as_the_user_runs_it(script, tmp_path):
    (tmp_path / ".Rprofile").write_text(
        'dir.create("own"); .libPaths("own"); options(digits = 3)\n'
    )
    (tmp_path / "helper.R").write_text("twice <- function(x) 2 * x\n")
    r = script(
        'rm(list = ls())\r\nsource("helper.R")\r\nplot(1)\r\nsink("log")\r\nx <- twice(given)\r\n'
        'send <- folder <- c <- "the user\'s own"\r\nif (!interactive()) quit("no")\r\nx <- 0',
        data={"given": 2},
    )
    r.assert_equal(4, "x")
    r.assert_equal("own", "basename(.libPaths()[1])")
    r.assert_prints("[1] 3.14", "pi")
    assert not (tmp_path / "Rplots.pdf").exists()


@live
def test_an_error_comes_with_its_line(script):
    with pytest.raises(RError, match=r"(?s)a b\.R, line 4: .*no such thing"):
        script("x <- c(1,\n2)\n# then\ny <- stop('no such thing')\n")["x"]
    with pytest.raises(RError, match=r"a b\.R, line 1 to line 3: "):
        script("for (i in 1:2) {\n  stop('inner')\n}\n")["x"]
    with pytest.raises(RError, match=r"a b\.R:2:\d+: unexpected"):
        script("x <- 1\ny <- )\n")["x"]


@live
def test_data_arrive_as_data_and_as_they_were_given(script, tmp_path):
    code = '`); file.create("ran"); ("\\'
    frame = pd.DataFrame({code: pd.Categorical([code, "NA"]), "x": [0.1, None]}, [code, "b"])
    given = {code: code, "d": frame, "v": [1, 2], "m": np.eye(2), "l": {"a": pd.Series({"b": 1})}}
    r, before = script("", data=given), frame.copy()
    frame.iloc[0, 1] = given["m"][0, 0] = 5
    r.assert_equal(before, "d", row_names=True)
    r.assert_equal(code, 'get(grep("ran", ls(), value = TRUE))')
    r.assert_equal([3, 2, 1], 'c(sum(v), sum(m), l$a[["b"]])')
    assert not (tmp_path / "ran").exists()


@live
@posix
def test_a_script_that_never_ends_is_stopped_with_its_children(script, tmp_path):
    # The limit is for a busy machine, on which R must get as far as the loop.
    r = script(
        "system('echo $$ > child; exec sleep 99', wait = FALSE)\nrepeat Sys.sleep(1)", timeout=4
    )
    with pytest.raises(RError, match=r"line 2: R gave no answer within 4 s"):
        r["1"]
    assert soon(lambda: has_ended((tmp_path / "child").read_text()))


@posix
@pytest.mark.parametrize(
    "call",
    [
        "RScript('a.R', data={'d': cars})['1']",
        "compare_with_r(fit('mpg ~ wt', cars, engine='lm'))",
    ],
)
def test_sigterm_leaves_no_r_and_no_copy_of_the_data(tmp_path, call):
    (temporary := tmp_path / "tmp").mkdir()
    (tmp_path / "a.R").touch()
    (tmp_path / "R").write_text("#!/bin/sh\necho $$ > draft; mv draft pid; exec sleep 99\n")
    (tmp_path / "R").chmod(0o755)
    code = f"from rparity import *\nfrom rparity.testing import *\ncars = datasets.mtcars()\n{call}"
    variables = {**os.environ, "TMPDIR": str(temporary), "RPARITY_RSCRIPT": str(tmp_path / "R")}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, env=variables) as python:
        assert soon((tmp_path / "pid").exists)
        assert [*temporary.rglob("*.rds")]
        python.terminate()
    assert python.returncode == -signal.SIGTERM
    assert has_ended((tmp_path / "pid").read_text())
    assert [*temporary.iterdir()] == []


@live
@posix
def test_r_ends_by_itself_if_python_is_killed(tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    (tmp_path / "a.R").write_text("pid <- Sys.getpid()")
    code = (
        "import os; from rparity.testing import RScript; r = RScript('a.R')\n"
        "print(r['pid'], flush=True); os.kill(os.getpid(), 9)"
    )
    command = [sys.executable, "-c", code]
    variables = {**os.environ, "TMPDIR": str(temporary)}
    pid = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True).stdout
    assert soon(lambda: has_ended(pid))
    assert [*temporary.iterdir()] == []


def test_a_full_disk_is_an_error_and_not_a_difference(script, tmp_path, monkeypatch, capsys):
    def full(*_):
        raise OSError(28, "No space left on device")

    script("x <- 1"), (tmp_path / "a.py").write_text("x = 1")
    monkeypatch.setenv("RPARITY_RSCRIPT", sys.executable)  # it is never started
    monkeypatch.setattr("rparity._core.rfile.writer._serialized", full)
    assert main(["check", "mpg ~ wt", "mtcars", "--engine", "lm"]) == 2
    assert main(["compare", str(tmp_path / "a b.R"), str(tmp_path / "a.py")]) == 2
    assert capsys.readouterr().err.count("No space left") == 2


@live
def test_an_r_that_is_too_old_is_refused(script, monkeypatch):
    for module in ("_ask", "_script.session"):
        monkeypatch.setattr(f"rparity.testing.{module}.LEAST_R_VERSION", "99.0.0")
    with pytest.raises(RError, match=r"needs 99\.0\.0 or later"):
        script("x <- 1")["x"]
    with pytest.raises(RError, match=r"needs 99\.0\.0 or later"):
        compare_with_r(fit("mpg ~ wt", datasets.mtcars(), engine="lm"))


@live
def test_workers_of_xdist_share_one_run_and_one_file(tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    (tmp_path / "a.R").write_text('cat(Sys.getpid(), "", file = "runs", append = TRUE)\n')
    (tmp_path / "test_port.py").write_text(
        "import pytest\nfrom rparity.testing import RScript\n"
        "@pytest.mark.parametrize('n', range(8))\n"
        "def test_it(n):\n"
        "    RScript('a.R', golden='a.json').assert_equal(n, str(n))\n"
    )
    command = [sys.executable, "-m", "pytest", "-n2", "--record-r", "-p", "no:hypothesispytest"]
    variables = {**os.environ, "TMPDIR": str(temporary)}
    run = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
    (pid,) = (tmp_path / "runs").read_text().split()
    assert [*json.loads((tmp_path / "a.json").read_text())["values"]] == [*"01234567"]
    assert [*temporary.glob("rparity*")] == []
    assert os.name != "posix" or has_ended(pid)


def test_wrong_arguments(script, tmp_path):
    unrun = script("", rscript=sys.executable)  # any program will do
    for make, message in [
        (lambda: RScript(tmp_path / "absent.R"), "no R script"),
        (lambda: script("", inputs=["absent.csv"]), "no file"),
        (lambda: script("", data=datasets.iris()), "must be a dict"),
        (lambda: script("", gold="a.json"), "Did you mean 'golden'"),
        (lambda: unrun.assert_equal("x", [1]), "Python's value comes first"),
        (lambda: unrun.assert_equal(1, "x", rtol=-1), "rtol"),
        (lambda: unrun.assert_equal(1, "x", rows_of=[1]), "rows_of"),
    ]:
        with pytest.raises(ArgumentError, match=re.escape(message)):
            make()
