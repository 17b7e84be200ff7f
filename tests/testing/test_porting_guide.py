"""The manual's own port is proved as the manual says, with the reports that it shows."""

import os
import re
import runpy
import sys
from pathlib import Path

import pytest

from rparity import datasets
from rparity.cli import main

GUIDE = (Path(__file__).parents[2] / "docs" / "porting.md").read_text("utf-8")
GOLDEN = Path(__file__).parents[1] / "fixtures" / "testing" / "porting_guide.json"
COMPARE = ["compare", "analysis.R", "port.py", "--golden", str(GOLDEN), "--input", "titanic.csv"]


def blocks(language):
    found = re.findall(r"^```(\w*)\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL)
    return [code for own, code in found if own == language]


@pytest.fixture(autouse=True)
def _scripts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    datasets.titanic().to_csv("titanic.csv", index=False)
    Path("analysis.R").write_text("".join(blocks("r")))
    Path("port.py").write_text("".join(b for b in blocks("python")[1:-1] if "savefig" not in b))
    Path("analysis.json").symlink_to(GOLDEN)
    yield
    sys.modules.pop("port", None)


def test_the_port_passes_and_the_slip_is_reported(capsys):
    assert main(COMPARE + ["--record"] * (os.environ.get("RPARITY_RECORD") == "1")) == 0
    assert "agrees with R in 8 variables" in capsys.readouterr().out
    Path("port.py").write_text(Path("port.py").read_text().replace("0.7 *", "0.75 *"))
    assert main(COMPARE) == 1
    assert capsys.readouterr().out == blocks("")[1]


def test_the_scan(capsys):
    assert main(["scan", "analysis.R"]) == 0
    assert capsys.readouterr().out == blocks("")[0]


def test_the_tests():
    Path("test_port.py").write_text(*blocks("py"))
    tests = runpy.run_path("test_port.py")
    tests["test_the_split"]()
    tests["test_the_results"]()
