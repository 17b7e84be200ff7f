"""The pytest plug-in, which adds `--record-r` and lets all tests share the runs of R scripts."""

import os
import secrets
import sys
import tempfile
from pathlib import Path
from typing import Any

import pytest

# For each run of pytest in this process: the folder of its R sessions, and its first process.
RUNS: list[tuple[str, int]] = []


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("rparity").addoption(
        "--record-r",
        action="store_true",
        help="write the golden files of rparity.testing from a live R",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("record_r"):
        patch = pytest.MonkeyPatch()
        patch.setenv("RPARITY_RECORD", "1")
        config.add_cleanup(patch.undo)
    folder = Path(tempfile.gettempdir(), f"rparity-{secrets.token_hex(8)}")
    RUNS.append(getattr(config, "workerinput", {}).get("rparity", (str(folder), os.getpid())))
    config.add_cleanup(_end_run)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    node.workerinput["rparity"] = RUNS[-1]


def _end_run() -> None:
    folder, owner = RUNS.pop()
    if owner == os.getpid() and Path(folder).exists():
        from rparity.testing._script.session import end_run

        end_run(Path(folder))


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    golden = sys.modules.get("rparity.testing._golden")
    if golden and golden.NOT_RECORDED:
        names = dict.fromkeys(name for names in golden.NOT_RECORDED.values() for name in names)
        terminalreporter.line(
            f"rparity: not recorded in {len(golden.NOT_RECORDED)} golden file(s), so not compared: "
            f"{', '.join(names)}. pytest --record-r adds them."
        )
