import os
import re
import signal
import subprocess
import sys

import pytest

from rparity import datasets, fit, set_seed
from rparity.c50._probes import CLOCK
from rparity.cli import main
from tests.engines import ALL, EXAMPLES, TREES, fitted, passengers


def run(capsys, *arguments):
    status = main([str(argument) for argument in arguments])
    return status, *capsys.readouterr()


def without_clock(text):
    """C5.0's summary tells when the fit began and how long it took."""
    return re.sub(CLOCK, "", text, flags=re.MULTILINE)


def test_the_main_job(tmp_path):
    command = [sys.executable, "-m", "rparity", "fit", "Survived ~ .", "titanic", "--plot", "t.png"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed == f"{fit('Survived ~ .', datasets.titanic())}\n"
    assert (tmp_path / "t.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("engine", ALL)
def test_every_engine_prints_and_draws(capsys, tmp_path, engine):
    data = passengers(engine)
    data = data.astype(str).add("x") if engine == "id3" else data
    data.to_parquet(tmp_path / "d.parquet")
    model, example = fitted(engine, data), EXAMPLES[engine]
    draws = engine in (*TREES, "lm", "glm", "randomForest")
    options = ["--engine", engine, "--seed", 1, *["--plot", tmp_path / "m.svg"] * draws]
    options += [f"--{name}={value}" for name, value in example.arguments.items()]
    status, printed, _ = run(capsys, "fit", example.formula, tmp_path / "d.parquet", *options)
    assert (status, printed) == (0, f"{model}\n")
    assert not draws or "<svg" in (tmp_path / "m.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        ("--cp=-1 --maxdepth 2", {"cp": -1, "maxdepth": 2}),
        ('--parms {"prior":[0.5,0.5]}', {"parms": {"prior": [0.5, 0.5]}}),
        (
            "--subset Age>30 --weights Fare --na-action na.omit",
            {"subset": "Age>30", "weights": "Fare", "na_action": "na.omit"},
        ),
        ("--engine c50 --rules --winnow FALSE", {"engine": "c50", "rules": True}),
        ("--engine j48 -U -M 10", {"engine": "j48", "U": True, "M": 10}),
    ],
)
def test_controls_are_options(capsys, options, arguments):
    set_seed(4)
    summary = fit("Survived ~ Sex + Age", datasets.titanic(), **arguments).summary()
    words = ["--seed", 4, *options.split(), "--summary"]
    status, printed, _ = run(capsys, "fit", "Survived ~ Sex + Age", "titanic", *words)
    assert (status, without_clock(printed)) == (0, without_clock(f"{summary}\n"))


def test_a_family_and_its_link(capsys):
    printed = run(
        capsys, "fit", "passed ~ hours", "students", "--family=binomial", "--link=probit"
    )[1]
    assert 'binomial(link = "probit")' in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Survived ~ .", "titanik"], "Did you mean 'titanic'"),
        (["Survived ~ Sexx", "titanic"], "Did you mean 'Sex'"),
        (["Survived ~ .", "titanic", "--minsplt", "3"], "Did you mean 'minsplit'"),
        (["Survived ~ .", "titanic", "--cp", "high"], "cp must be a number"),
        (["Survived ~ .", "titanic", "--factor", "age"], "Did you mean 'Age'"),
        (["Survived ~ .", "titanic", "--plot", "absent/tree.png"], "does not exist"),
        (["Survived ~ .", "titanic", "--plot", "tree.doc"], "ending of --plot"),
        (["Survived ~ .", "titanic", "--save", "tree.rds"], "writes JSON"),
        (["Sex ~ .", "titanic", "--engine=naiveBayes", "--plot", "m.png"], "has no picture"),
    ],
)
def test_errors_take_one_line(capsys, arguments, message):
    status, printed, error = run(capsys, "fit", *arguments)
    assert (status, printed) == (2, "")
    assert message in error
    assert error.count("\n") == 1


def test_help_lists_the_controls(capsys):
    with pytest.raises(SystemExit):
        main(["fit", "--help"])
    assert "mincriterion" in capsys.readouterr().out


@pytest.mark.skipif(os.name != "posix", reason="it needs a pseudo-terminal")
def test_a_long_fit_shows_progress_and_stops_on_ctrl_c():
    import pty
    import termios

    terminal, screen = pty.openpty()
    termios.tcsetwinsize(screen, (24, 80))
    script = (
        "import signal, numpy, pandas, rparity\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "data = pandas.DataFrame(numpy.random.default_rng(1).random((100_000, 10)))\n"
        "rparity.fit('`0` ~ .', data, cp=0, xval=5000)"
    )
    process = subprocess.Popen([sys.executable, "-c", script], stderr=screen)
    os.close(screen)
    try:
        shown = b""
        while b"%|" not in shown:
            shown += os.read(terminal, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT
    finally:
        process.kill()
        os.close(terminal)
