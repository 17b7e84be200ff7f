import os

import pytest

from rparity import datasets, fit, set_seed
from rparity._core.model.probe import Answer, numbers
from rparity.base import rnorm
from rparity.cli import main
from rparity.testing import RError, assert_matches_r, compare_with_r
from rparity.testing._ask import ask, ask_all
from rparity.testing._question import Question
from tests.engines import R_PACKAGES, WITH_R, fitted, passengers

ENGINES = [
    pytest.param(engine, marks=pytest.mark.live_r(R_PACKAGES.get(engine, engine)))
    for engine in WITH_R
]


def fake_rscript(folder, body):
    script = folder / "Rscript"
    script.write_text(f"#!/bin/sh\n{body}\n")
    script.chmod(0o755)
    return script


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_agrees_with_a_live_r(engine):
    name = "âge" if engine == "randomForest" else "âge of 'rider'"  # R's forest takes no other
    data = passengers(engine, 300).rename(columns={"Age": name})
    data["Sex"] = data["Sex"].cat.rename_categories(["she said 'no'", "he (x)"])
    report = compare_with_r(fitted(engine, data), newdata=data.dropna()[::7])
    assert report.ok, report
    assert set(report.unanswered) <= {"predictions for newdata (class)"}
    assert "predictions for newdata" in report.compared
    assert "print" in report.compared


@pytest.mark.live_r("rpart")
@pytest.mark.parametrize("engine", ["rpart", "lm"])
def test_names_levels_and_arrays_stay_data(tmp_path, engine):
    code = f'`); file.create("{tmp_path}/ran"); ("\\'
    # R's rpart cannot find a column whose name has a back-tick or a backslash.
    data = passengers(engine).rename(columns={"Age": code if engine == "lm" else code[1:-1]})
    data["Sex"] = data["Sex"].cat.rename_categories([code, "NA"])
    set_seed(3)
    weights = abs(rnorm(len(data)))
    formula = "y ~ . + I(Sex == level)"
    rows = {"weights": weights, "subset": data.index[5:]}
    report = compare_with_r(fit(formula, data, engine=engine, env={"level": code}, **rows))
    assert report.ok, report
    assert not (tmp_path / "ran").exists()


@pytest.mark.live_r("rpart")
def test_a_difference_is_shown_side_by_side(monkeypatch):
    model = fitted("rpart")
    wrong = str(model).replace("root", "ROOT")
    monkeypatch.setattr(type(model), "_text", lambda self: wrong)
    report = compare_with_r(model)
    assert not report.ok
    assert list(report.differences) == ["print"]
    assert any("1) root" in line and "1) ROOT" in line for line in str(report).splitlines())


@pytest.mark.live_r("rpart")
def test_the_check_command(capsys):
    assert main(["check", "Survived ~ .", "titanic", "--maxdepth", "3"]) == 0
    assert capsys.readouterr().out.startswith("Same as R")


@pytest.mark.live_r("rpart")
def test_a_file_is_recorded_and_then_needs_no_r(tmp_path, monkeypatch):
    monkeypatch.setenv("RPARITY_RECORD", "1")
    assert_matches_r(fitted("rpart"), tmp_path / "golden.json")
    monkeypatch.delenv("RPARITY_RECORD")
    monkeypatch.setenv("RPARITY_RSCRIPT", "no-such-program")
    assert assert_matches_r(fitted("rpart"), tmp_path / "golden.json").ok


@pytest.mark.live_r()
def test_a_missing_package_says_how_to_install_it():
    with pytest.raises(RError, match=r'install.packages\("absent"\)'):
        ask(Question([], packages=["absent"]))


@pytest.mark.live_r()
def test_questions_after_an_error_or_a_crash_are_still_answered():
    probes = [numbers("two", "1 + 1", list)]
    codes = ['stop("no")', "quit(status = 3)", ""]
    failed, crashed, answered = ask_all([Question(probes, code) for code in codes])
    assert failed.error == "R stopped with an error: no"
    assert "status 3" in crashed.error
    assert answered.answers == {"two": Answer("numbers", [2.0])}


def test_a_missing_r_says_how_to_name_it(capsys):
    with pytest.raises(RError, match=r"Install R.*RPARITY_RSCRIPT"):
        compare_with_r(fitted("lm"), rscript="no-such-program")
    assert main(["check", "mpg ~ wt", "mtcars", "--rscript", "no-such-program"]) == 2
    assert "R is needed" in capsys.readouterr().err


@pytest.mark.skipif(os.name != "posix", reason="the stand-in for R is a shell script")
def test_an_r_that_hangs_or_dies(tmp_path):
    model = fit("mpg ~ wt", datasets.mtcars(), engine="lm")
    with pytest.raises(RError, match=r"no answer within 0.2 s.*timeout="):
        compare_with_r(model, rscript=fake_rscript(tmp_path, "sleep 60"), timeout=0.2)
    with pytest.raises(RError, match=r"status 7 and no answer\. broken"):
        compare_with_r(model, rscript=fake_rscript(tmp_path, "echo broken; exit 7"))
