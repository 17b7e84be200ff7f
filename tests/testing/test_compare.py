"""`rparity compare` on three analyses: the right port passes, and each typical slip is found."""

import os
import re
import runpy
import shutil
from pathlib import Path

import pytest

from rparity import datasets
from rparity.cli import main
from rparity.testing import MismatchError, RScript

ANALYSES = Path(__file__).parent / "analyses"
GOLDEN = Path(__file__).parents[1] / "fixtures" / "testing" / "compare"

# The right code, the slip, the first variable that it spoils with its line in R, and the message.
SLIPS = {
    "survival_on_board": {
        "split": ("sample(d.index, 500)", "sample(d.index[:-1], 500)", "idx", 9, "differs"),
        "draw": ("noise = runif(len(d))", "", "idx", 9, "stream has parted"),
        "levels": ("levels=[3, 2, 1]", "levels=[1, 2, 3]", "d", 5, "level order"),
        "row": ('d["Age"].notna()', 'd["Age"] < 80', "d", 4, "714 rows .* 713 rows"),
        "control": ("minsplit=20", "minsplit=30", "ctrl", 13, r"ctrl\$minsplit"),
        "threshold": ("chance > 0.5", "chance > 0.6", "predicted", 21, "differs"),
    },
    "recurrence": {
        "split": (
            "d.loc[in_train]",
            "d.iloc[d.index.get_indexer(in_train) - 1]",
            "training",
            16,
            "differs",
        ),
        "draw": ('pilot = sample(d["age"], 20)', "", "in.train", 15, "stream has parted"),
        "levels": ('"Post")', '"Pre")', "d", 7, "level order"),
        "row": ('d["time"] > 30', 'd["time"] > 42', "d", 5, "rows"),
        "control": ("epsilon=1e-8", "epsilon=1e-2", "m", 19, "coefficients"),
        "threshold": ("risk > 0.4", "risk > 0.5", "called", 22, "differs"),
    },
    "fuel": {
        "split": ("fold == k]", "fold == max(1, k - 1)]", "held.out", 13, "differs"),
        "draw": ('cars["wt"] += rnorm(len(cars), sd=0.01)', "", "cars", 9, "column 'wt'"),
        "levels": (
            'labels=["automatic", "manual"]',
            'levels=[1, 0], labels=["manual", "automatic"]',
            "cars",
            4,
            "level order",
        ),
        "row": ('"am"]].copy()', '"am"]][1:].copy()', "cars", 3, "32 rows .* 31 rows"),
        "control": ("nodesize=5", "nodesize=3", "forest", 18, "DIFFERS"),
        "threshold": ("abs(error) > 3", "abs(error) > 2", "misjudged", 20, "values in R"),
    },
}
EACH_SLIP = [(name, slip) for name, slips in SLIPS.items() for slip in slips]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ANALYSES, tmp_path, dirs_exist_ok=True)
    datasets.titanic().to_csv(tmp_path / "titanic.csv", index=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def without_r(monkeypatch):
    monkeypatch.delenv("RPARITY_RECORD", raising=False)
    monkeypatch.setenv("RPARITY_RSCRIPT", "no-such-program")


def compare(name, *options):
    return main(["compare", f"{name}.R", f"{name}.py", *map(str, options)])


def edit(file, right, wrong):
    code = Path(file).read_text()
    assert right in code
    Path(file).write_text(code.replace(right, wrong))


@pytest.mark.parametrize("name", SLIPS)
def test_the_right_port_passes(folder, capsys, monkeypatch, name):
    if os.environ.get("RPARITY_RECORD") == "1":
        assert compare(name, "--golden", GOLDEN / f"{name}.json", "--record") == 0
    monkeypatch.setenv("RPARITY_RSCRIPT", "no-such-program")
    assert compare(name, "--golden", GOLDEN / f"{name}.json") == 0
    report = capsys.readouterr().out
    assert re.search(r"agrees with R in 1\d variables", report)
    assert not re.search("not compared|Only in R", report)


@pytest.mark.parametrize(("name", "slip"), EACH_SLIP)
def test_a_slip_is_named_without_r(folder, capsys, without_r, name, slip):
    right, wrong, variable, line, message = SLIPS[name][slip]
    edit(f"{name}.py", right, wrong)
    assert compare(name, "--golden", GOLDEN / f"{name}.json") == 1
    finding = capsys.readouterr().out.partition("First difference: ")[2]
    assert finding.startswith(f"{variable}, assigned on line {line} of {name}.R")
    assert re.search(message, finding)


def test_rscript_reads_the_same_file(folder, without_r):
    r = RScript("fuel.R", golden=GOLDEN / "fuel.json")
    port = runpy.run_path("fuel.py")
    r.assert_model(port["forest"], "forest")
    r.assert_equal(port["rmse"], "rmse")
    with pytest.raises(MismatchError):
        r.assert_equal(port["rmse"][::-1], "rmse")


def test_what_cannot_be_proved_fails(folder, capsys, without_r):
    golden = ("--golden", GOLDEN / "fuel.json")
    Path("fuel.py").write_text("other = 1")
    assert compare("fuel", *golden) == 1
    assert "Nothing was compared" in capsys.readouterr().out
    Path("fuel.py").write_text("rmse = 1\n{}['key']")
    assert compare("fuel", *golden) == 2
    assert re.search(r"(?s)fuel.py.*line 2.*KeyError", capsys.readouterr().err)
    edit("fuel.R", "ntree = 30", "ntree = 31")
    for options, message in [
        (golden, "the script fuel.R changed"),
        (["--golden", "absent.json"], "add --record"),
        (["--record"], "needs --golden"),
        (["--golden", "titanic.csv", "--record"], "does not replace it"),
        ([], "R is needed"),
    ]:
        assert compare("fuel", *options) == 2
        assert message in capsys.readouterr().err


@pytest.mark.live_r()
def test_a_port_can_grow_after_the_recording(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.R").write_text(
        "options(error = function() NULL); stop('R goes on')\n"
        "lambda <- 2\nfirst <- which.max(1:3)\nthird <- 1 / 3\nf <- emptyenv()\n"
    )
    Path("a.py").write_text("lambda_ = 2\nf = {}\n")
    assert compare("a", "--golden", "a.json", "--record") == 0
    assert re.search(r"(?s)5  f +not compared.*Only in R: first, third", capsys.readouterr().out)
    monkeypatch.setenv("RPARITY_RSCRIPT", "no-such-program")
    Path("a.py").write_text("import sys\nfirst = 2\nthird = 0.3333\nsys.exit()\n")
    assert compare("a", "--golden", "a.json") == 1
    assert "off by one" in capsys.readouterr().out
    assert compare("a", "--golden", "a.json", "--ignore", "first", "--rtol", "1e-3") == 0


@pytest.mark.live_r("rpart")
def test_a_live_r_shows_the_row(folder, capsys):
    edit("survival_on_board.py", "chance > 0.5", "chance > 0.6")
    assert compare("survival_on_board") == 1
    assert re.search(r"first in row \d+:\n  R +1\n  Python +0", capsys.readouterr().out)


@pytest.mark.live_r("randomForest")
def test_watching_the_stream_does_not_change_how_r_breaks_tied_votes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.R").write_text(
        "set.seed(1)\n"
        "m <- randomForest::randomForest(factor(am) ~ qsec + carb, mtcars, ntree = 2)\n"
        "first <- predict(m, mtcars)\nsecond <- predict(m, mtcars)\n"
    )
    Path("a.py").write_text(
        "from rparity import datasets, fit, set_seed\nset_seed(1)\ncars = datasets.mtcars()\n"
        "forest = fit('factor(am) ~ qsec + carb', cars, engine='randomForest', ntree=2)\n"
        "first, second = forest.predict(cars), forest.predict(cars)\n"
        "assert not first.equals(second)\n"
    )
    assert compare("a") == 0
