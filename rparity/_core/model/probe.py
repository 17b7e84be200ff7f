"""One thing to compare: an R expression, and the Python that should give the same."""

import contextlib
import io
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rparity._core.model.call import Call
from rparity._core.random.stream import Position, Stream, private_stream
from rparity._core.values.frames import as_vector

Kind = Literal["text", "labels", "numbers"]

# Each probe starts from this seed on both sides, since some predictions draw.
PROBE_SEED = 1
# R echoes the call as it was typed, which is no part of the answer.
CALL_ECHO = r"^Call:.*?\n *\n|^rpart\(formula.*?\n *\n"


class Answer(NamedTuple):
    """Lines of text, labels, or numbers row by row; `width` is the length of a row."""

    kind: Kind
    values: list[Any]
    width: int = 1


@dataclass(frozen=True)
class Probe:
    """In `r`, the model is `m` and its data are `data`.

    Numbers agree within `tolerance` of R's value, within `floor` of the answer's largest,
    or within `absolute`. A golden file keeps numbers and labels only as sums, unless the probe
    is `public`: nothing but its author can know that an answer is not about single rows.
    """

    name: str
    kind: Kind
    r: str
    ours: Callable[[], Any]
    tolerance: float = 0.0
    floor: float = 0.0
    absolute: float = 0.0
    noise: float | None = None  # if set, last bits may show in a text; see `differing_lines`
    ignored: str = ""  # a pattern for parts of a text that are not compared
    is_public: bool = False
    known_error: str = ""  # words of R's error, if R is known not to answer for this model

    def our_answer(self) -> Answer:
        """rparity's side."""
        printed = io.StringIO()
        with private_stream(Position(PROBE_SEED)), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with contextlib.redirect_stdout(printed):
                value = self.ours()
        if self.kind == "text":
            return self.text_answer(printed.getvalue() if value is None else f"{value}\n")
        if self.kind == "labels":
            cells = value.to_numpy().ravel() if isinstance(value, pd.DataFrame) else value
            return Answer("labels", as_vector(cells, self.name).texts())
        array = np.asarray(value, dtype=float)
        return Answer("numbers", array.ravel().tolist(), array.shape[-1] if array.ndim > 1 else 1)

    def text_answer(self, printed: str) -> Answer:
        """The lines of a printed text that are compared."""
        if self.ignored:
            printed = re.sub(self.ignored, "", printed, flags=re.MULTILINE | re.DOTALL)
        return Answer("text", printed.removesuffix("\n").split("\n"))


def text(
    name: str,
    r: str,
    ours: Callable[[], Any],
    *,
    ignored: str = CALL_ECHO,
    noise: float | None = None,
) -> Probe:
    """What `r` prints, against `print(ours())`, or what `ours` prints if it returns None."""
    return Probe(name, "text", r, ours, ignored=ignored, noise=noise, is_public=True)


def labels(name: str, r: str, ours: Callable[[], Any]) -> Probe:
    """`as.character(r)` against the labels of `ours()`; a matrix goes row by row."""
    return Probe(name, "labels", r, ours)


def numbers(
    name: str,
    r: str,
    ours: Callable[[], Any],
    *,
    tolerance: float = 1e-9,
    floor: float = 1e-13,
    absolute: float = 0.0,
) -> Probe:
    """The numbers of `r` against those of `ours()`; a matrix goes row by row. NA equals NaN."""
    return Probe(name, "numbers", r, ours, tolerance, floor, absolute)


def exact(name: str, r: str, ours: Callable[[], Any]) -> Probe:
    """Numbers that must agree to the bit."""
    return Probe(name, "numbers", r, ours)


def public(*probes: Probe) -> list[Probe]:
    """The probes, declared to say nothing of single rows, so that a golden file shows them."""
    return [replace(probe, is_public=True) for probe in probes]


def per_row(probe: Probe) -> Probe:
    """A text that lists rows, of which a golden file is to keep only a digest."""
    return replace(probe, is_public=False)


def failing_in_r(probe: Probe, error: str) -> Probe:
    """The probe, which R may answer with an error that has these words. Any other fails."""
    return replace(probe, known_error=error)


def next_draw(call: Call) -> Probe:
    """Whether the fit used up exactly R's random numbers, so that a script stays in step."""
    end = call.draws.end if call.draws and call.draws.end else Position(PROBE_SEED)
    return public(exact("next random number", ".next_draw", lambda: Stream(end).uniform()))[0]


def start_in_r(call: Call) -> Position:
    """Where R's stream is put before it repeats a fit."""
    return call.draws.start if call.draws else Position(PROBE_SEED)
