"""Questions to a live R, and its replies. Data travel in binary, so every bit arrives."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rparity._core.arguments import number
from rparity._core.model.probe import PROBE_SEED, Answer, Probe
from rparity._core.rfile.objects import RObject
from rparity._core.rfile.reader import read_file
from rparity._core.rfile.writer import write_rds
from rparity.testing._errors import RError
from rparity.testing._question import Question
from rparity.testing._rscript import (
    DEFAULT_TIMEOUT,
    LEAST_R_VERSION,
    cleaning_up,
    find_rscript,
    run_rscript,
    write_program,
)
from rparity.testing._sums import Sums


@dataclass(frozen=True)
class Reply:
    """R's answer to each probe, or its error message; `error` is set if the fit itself failed."""

    answers: dict[str, Answer | Sums | str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    error: str | None = None


def ask(
    question: Question,
    rscript: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> Reply:
    """R's reply to one question; a failure of the fit is raised."""
    (reply,) = ask_all([question], rscript, timeout)
    if reply.error:
        raise RError(reply.error)
    return reply


def ask_all(
    questions: Sequence[Question],
    rscript: str | os.PathLike[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
) -> list[Reply]:
    """Replies to questions about one package, from one R process while that survives."""
    timeout = number("timeout", timeout, 0)
    program = find_rscript(questions[0].packages, rscript)
    replies: list[Reply] = []
    with cleaning_up(), tempfile.TemporaryDirectory(prefix="rparity-") as name:
        folder = Path(name)
        bridge = write_program(folder, "bridge")
        write_rds(folder / "questions.rds", [*map(as_sent, questions)])
        while len(replies) < len(questions):
            command = [program, str(bridge), str(len(replies) + 1)]
            ending = run_rscript(command, folder, timeout, lambda: len([*folder.glob("*.rds")]))
            for question in questions[len(replies) :]:
                file = folder / f"{len(replies) + 1}.rds"
                if not file.exists():
                    replies.append(Reply(error=ending.strip()))
                    break
                replies.append(_received(read_file(file).content, question, program))
    return replies


def as_sent(question: Question) -> dict[str, Any]:
    """The question as R's side reads it."""
    return {
        "packages": list(question.packages),
        "frames": question.frames,
        "code": question.code,
        "probes": [{"kind": probe.kind, "code": probe.r} for probe in question.probes],
        "seed": PROBE_SEED,
        "least_version": LEAST_R_VERSION,
    }


def answers_in(reply: RObject, question: Question) -> dict[str, Answer | Sums | str]:
    """R's answer to each probe, or its error."""
    pairs = zip(question.probes, reply["answers"], strict=True)
    return {probe.name: _answer(probe, answer) for probe, answer in pairs}


def versions_in(reply: RObject) -> dict[str, str]:
    """Those of R and its packages."""
    return dict(zip(reply["versions"].names, reply["versions"].labels(), strict=True))


def _received(reply: RObject, question: Question, program: str) -> Reply:
    if "package" in reply:
        package = reply["package"].item()
        raise RError(
            f"The R at {program} cannot load the package {package}: {reply['error'].item()}. "
            f'Install it there with install.packages("{package}"), or name an R that has it in '
            f"the environment variable RPARITY_RSCRIPT_{package.upper()}."
        )
    if "error" in reply:
        return Reply(error=f"R stopped with an error: {reply['error'].item()}")
    return Reply(answers_in(reply, question), versions_in(reply))


def _answer(probe: Probe, received: RObject) -> Answer | str:
    if "error" in received:
        return received["error"].item()
    if probe.kind == "numbers":
        width = max(1, int(received["width"].item()))
        return Answer("numbers", received["numbers"].numbers().tolist(), width)
    texts = received["texts"].strings()
    if probe.kind == "text":
        return probe.text_answer("".join(f"{line}\n" for line in texts))
    return Answer("labels", texts)
