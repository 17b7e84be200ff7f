"""Questions to a live R, and its replies. Data travel in binary, so every bit arrives."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import resources
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.arguments import number
from rparity._core.model.probe import PROBE_SEED, Answer, Probe
from rparity._core.values.frames import column, row_name
from rparity.testing._errors import RError
from rparity.testing._question import Question
from rparity.testing._rscript import find_rscript, run_rscript, workspace
from rparity.testing._sums import Sums

DEFAULT_TIMEOUT = 600.0
LEAST_R_VERSION = "4.0.0"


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
    import rdata

    timeout = number("timeout", timeout, 0)
    program = find_rscript(questions[0].packages, rscript)
    replies: list[Reply] = []
    with (
        workspace() as folder,
        resources.as_file(resources.files(__package__) / "bridge.R") as bridge,
    ):
        name = str(folder)
        rdata.write_rds(folder / "questions.rds", [*map(_sent, questions)], compression=None)
        while len(replies) < len(questions):
            command = [program, "--no-init-file", str(bridge), name, str(len(replies) + 1)]
            ending = run_rscript(command, folder / "log", timeout, lambda: len(os.listdir(name)))  # noqa: PTH208
            for question in questions[len(replies) :]:
                file = folder / f"{len(replies) + 1}.rds"
                if not file.exists():
                    replies.append(Reply(error=ending.strip()))
                    break
                replies.append(_received(rdata.read_rds(file), question, program))
    return replies


def _sent(question: Question) -> dict[str, Any]:
    return {
        "packages": _strings(question.packages),
        "frames": [_sent_frame(name, frame) for name, frame in question.frames.items()],
        "code": question.code,
        "kinds": _strings([probe.kind for probe in question.probes]),
        "codes": _strings([probe.r for probe in question.probes]),
        "seed": PROBE_SEED,
        "least_version": LEAST_R_VERSION,
    }


def _sent_frame(name: str, frame: pd.DataFrame) -> dict[str, Any]:
    vectors = [column(frame, label) for label in frame.columns]
    is_numbered = frame.index.equals(pd.RangeIndex(len(frame)))
    row_names = [] if is_numbered else [row_name(label) for label in frame.index]
    return {
        "name": name,
        "rows": len(frame),
        "row_names": _strings(row_names if len(set(row_names)) == len(frame) else []),
        "names": _strings(frame.columns),
        "columns": [
            {"kind": v.kind, "values": np.array(v.numbers()), "levels": _strings(v.levels)}
            for v in vectors
        ],
    }


def _strings(texts: Sequence[str]) -> np.ndarray:
    return np.array(list(texts), dtype=str)


def _received(reply: dict[str, Any], question: Question, program: str) -> Reply:
    if "package" in reply:
        package = str(reply["package"][0])
        raise RError(
            f"The R at {program} cannot load the package {package}: {reply['error'][0]}. Install "
            f'it there with install.packages("{package}"), or name an R that has it in the '
            f"environment variable RPARITY_RSCRIPT_{package.upper()}."
        )
    if "error" in reply:
        return Reply(error=f"R stopped with an error: {reply['error'][0]}")
    pairs = zip(question.probes, reply["answers"], strict=True)
    return Reply(
        answers={probe.name: _answer(probe, answer) for probe, answer in pairs},
        versions=dict(zip(["R", *question.packages], map(str, reply["versions"]), strict=True)),
    )


def _answer(probe: Probe, received: dict[str, Any]) -> Answer | str:
    if "error" in received:
        return str(received["error"][0])
    if probe.kind == "numbers":
        values = np.ma.filled(received["numbers"], np.nan).tolist()
        return Answer("numbers", values, max(1, int(received["width"][0])))
    levels = [None, *map(str, received["levels"])]
    texts = [levels[int(code)] for code in received["codes"]]
    if probe.kind == "text":
        return probe.text_answer("".join(f"{line}\n" for line in texts))
    return Answer("labels", texts)
