"""Checking a question against a golden file, and recording that file."""

import os
from pathlib import Path

from rparity._core.model.probe import Answer
from rparity.testing._ask import Reply, ask
from rparity.testing._errors import MismatchError
from rparity.testing._golden_file import (
    FORMAT,
    FORMAT_VERSION,
    HOW_TO_RECORD,
    Recording,
    check_replaceable,
    damaged,
    read_recording,
    write_recording,
)
from rparity.testing._question import Question
from rparity.testing._report import Report, compare, without_rows
from rparity.testing._rscript import DEFAULT_TIMEOUT
from rparity.testing._sums import digest

# For each golden file that this process checked, the answers that are newer than it.
NOT_RECORDED: dict[Path, tuple[str, ...]] = {}


def is_recording() -> bool:
    """Whether golden files are to be written from R."""
    return os.environ.get("RPARITY_RECORD") == "1"


def check_golden(
    question: Question,
    path: Path,
    rscript: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    *,
    with_rows: bool = False,
) -> Report:
    """Compare with the file, which is first written from R if recording is on.

    `with_rows` records every value whole, which only public data can afford.
    """
    __tracebackhide__ = True
    if is_recording():
        check_replaceable(path, FORMAT, FORMAT_VERSION)
        reply = ask(question, rscript, timeout)
        whole = Recording(question.facts(), reply)
        write_recording(path, whole if with_rows else _without_rows(question, whole))
        if not with_rows:  # the live reply can still name the row that differs
            _require_same(compare(question, reply), path)
    recorded_facts, reply, _ = read_recording(path)
    facts = question.facts()
    changes = [line for part in facts for line in _changes(part, recorded_facts[part], facts[part])]
    if changes:
        advice = f"If the change is meant, {HOW_TO_RECORD}."
        raise MismatchError(
            "\n".join([f"This is not the fit that {path} records:", *changes, advice])
        )
    _check_kinds(question, reply, path)
    report = compare(question, reply)
    _require_same(report, path)
    if report.not_recorded:
        NOT_RECORDED[path] = report.not_recorded
    return report


def _without_rows(question: Question, whole: Recording) -> Recording:
    call = {
        name: digest(fact) if name in question.row_facts and fact[:7] != "sha256 " else fact
        for name, fact in whole.facts["call"].items()
    }
    answers = {p.name: without_rows(p, whole.reply.answers[p.name]) for p in question.probes}
    return Recording(whole.facts | {"call": call}, Reply(answers, whole.reply.versions))


def _check_kinds(question: Question, reply: Reply, path: Path) -> None:
    if len(reply.answers) < min(2, len(question.probes)):  # no release recorded so few
        raise damaged(path, "it lacks the answers")
    for probe in question.probes:
        answer = reply.answers.get(probe.name)
        if isinstance(answer, Answer) and answer.kind != probe.kind:
            raise damaged(path, f"it lacks the {probe.kind} of {probe.name!r}")


def _require_same(report: Report, path: Path) -> None:
    __tracebackhide__ = True
    if not report.ok:
        raise MismatchError(f"The answer is not the one that {path} records.\n{report}")


def _changes(part: str, recorded: dict[str, str], current: dict[str, str]) -> list[str]:
    absent = "(absent)" if part == "data" else "(the default)"
    return [
        f"  {'data ' * (part == 'data')}{name} changed: "
        f"recorded {recorded.get(name, absent)}, now {current.get(name, absent)}"
        for name in recorded | current
        if recorded.get(name) not in (current.get(name), digest(current.get(name, "")))
    ]
