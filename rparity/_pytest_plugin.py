"""The pytest plug-in, which adds `--record-r`."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("rparity").addoption(
        "--record-r",
        action="store_true",
        help="write the golden files of assert_matches_r from a live R",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("record_r"):
        patch = pytest.MonkeyPatch()
        patch.setenv("RPARITY_RECORD", "1")
        config.add_cleanup(patch.undo)
