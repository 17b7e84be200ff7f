"""The pytest plug-in, which adds `--record-r`."""

import sys

import pytest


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


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    golden = sys.modules.get("rparity.testing._golden")
    if golden and golden.NOT_RECORDED:
        names = dict.fromkeys(name for names in golden.NOT_RECORDED.values() for name in names)
        terminalreporter.line(
            f"rparity: not recorded in {len(golden.NOT_RECORDED)} golden file(s), so not compared: "
            f"{', '.join(names)}. pytest --record-r adds them."
        )
