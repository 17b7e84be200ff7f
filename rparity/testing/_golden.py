"""Checking a question against a golden file, and recording that file."""

import os
from pathlib import Path

from rparity.testing._ask import DEFAULT_TIMEOUT, ask
from rparity.testing._errors import MismatchError
from rparity.testing._golden_file import (
    HOW_TO_RECORD,
    Recording,
    damaged,
    read_recording,
    write_recording,
)
from rparity.testing._question import Question
from rparity.testing._report import Report, compare


def check_golden(
    question: Question,
    path: Path,
    rscript: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Report:
    """Compare with the file, which is first written from R if recording is on."""
    __tracebackhide__ = True
    facts = question.facts()
    if os.environ.get("RPARITY_RECORD") == "1":
        write_recording(path, Recording(facts, ask(question, rscript, timeout)))
    recorded_facts, reply = read_recording(path)
    changes = [line for part in facts for line in _changes(part, recorded_facts[part], facts[part])]
    if changes:
        advice = f"If the change is meant, {HOW_TO_RECORD}."
        raise MismatchError(
            "\n".join([f"This is not the fit that {path} records:", *changes, advice])
        )
    for probe in question.probes:
        answer = reply.answers.get(probe.name)
        if answer is None or not (isinstance(answer, str) or answer.kind == probe.kind):
            raise damaged(path, f"it lacks the {probe.kind} of {probe.name!r}")
    report = compare(question, reply)
    if not report.ok:
        raise MismatchError(f"The answer is not the one that {path} records.\n{report}")
    return report


def _changes(part: str, recorded: dict[str, str], current: dict[str, str]) -> list[str]:
    absent = "(absent)" if part == "data" else "(the default)"
    return [
        f"  {'data ' * (part == 'data')}{name} changed: "
        f"recorded {recorded.get(name, absent)}, now {current.get(name, absent)}"
        for name in recorded | current
        if recorded.get(name) != current.get(name)
    ]
