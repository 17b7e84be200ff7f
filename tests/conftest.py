import functools
import os
import re
from dataclasses import replace
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from rparity import seeded
from rparity._core.model.probe import failing_in_r
from rparity.testing import RError
from rparity.testing._ask import ask
from rparity.testing._golden import check_golden
from rparity.testing._question import Question, question_about
from rparity.testing._rscript import find_rscript

TESTS = Path(__file__).parent

matplotlib.use("agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--require-r", action="store_true", help="fail, not skip, tests that need R")


@functools.cache
def why_no_r(packages):
    try:
        # Loading them would take seconds.
        code = "".join(f"find.package({name!r})\n" for name in packages)
        ask(Question([], code), find_rscript(packages))
    except RError as error:
        return str(error)
    return None


def pytest_runtest_setup(item):
    for marker in item.iter_markers("live_r"):
        if reason := why_no_r(marker.args):
            (pytest.fail if item.config.getoption("require_r") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def _no_r_unless_marked(request, monkeypatch):
    """So a machine with R finds the tests that would fail on one without."""
    if not request.node.get_closest_marker("live_r") and os.environ.get("RPARITY_RECORD") != "1":
        monkeypatch.setenv("RPARITY_RSCRIPT", "no-such-program")
        monkeypatch.delenv("RPARITY_RSCRIPT_RWEKA", raising=False)


@pytest.fixture(autouse=True)
def _fresh_stream():
    with seeded(1, sample_kind="Rejection"):
        yield


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    import matplotlib.pyplot as plt

    plt.close("all")


@pytest.fixture
def golden(request):
    """Hold a test to R's recorded answers, in tests/fixtures/<test file>/<test name>.json.

    golden(model)                  the engine's standard probes, as in assert_matches_r
    golden(model, probe, ...)      these probes only, about `m` and `data`
    golden(None, probe, ...)       probes about no model
    `code` is more R to run before the probes, `packages` more to load, and each further keyword
    a data frame that R gets under that name. `r_fails_on` names the probes that R cannot answer.
    The data are public, so every value is recorded whole, and a failure shows the row.
    """
    module = request.path.relative_to(TESTS).with_suffix("")
    name = re.sub(r"[^\w.]+", "-", request.node.name.removeprefix("test_")).strip("-")
    folder = TESTS / "fixtures" / module.parent / module.name.removeprefix("test_")
    calls = []

    def check(model, *probes, code="", packages=(), r_fails_on=(), **frames):
        __tracebackhide__ = True
        question = Question(probes) if model is None else question_about(model, probes or None)
        asked = {f"probe {probe.name}": probe.r for probe in probes if probe.r != probe.name}
        question = replace(
            question,
            probes=[
                failing_in_r(probe, " ") if probe.name in r_fails_on else probe
                for probe in question.probes
            ],
            code=f"{question.code}\n{code}",
            packages=[*question.packages, *packages],
            frames=question.frames | frames,
            call_facts=question.call_facts | asked | ({"code": code} if code else {}),
        )
        calls.append(question)
        suffix = f"-{len(calls)}" if len(calls) > 1 else ""
        report = check_golden(question, folder / f"{name}{suffix}.json", with_rows=True)
        assert set(r_fails_on) <= set(report.unanswered), report
        assert not (probes and report.not_recorded), report

    return check
