"""The comparison of rparity's answers with R's."""

import itertools
from dataclasses import dataclass

import numpy as np

from rparity._core.errors import RParityError
from rparity._core.model.probe import Answer, Probe
from rparity._core.results import Printout
from rparity._core.values.layout import pad, widest
from rparity.testing._ask import Reply
from rparity.testing._last_digits import differing_lines
from rparity.testing._question import Question

_CONTEXT = 2


@dataclass(frozen=True, repr=False)
class Report(Printout):
    """How a model compares with R. Printed, it shows where they first part, side by side."""

    versions: dict[str, str]
    """The versions of R and of its packages."""
    compared: tuple[str, ...]
    """The names of the answers that were compared."""
    differences: dict[str, str]
    """For each answer that differs, the first place where it does."""
    unanswered: dict[str, str]
    """R's error, for each answer that R itself cannot give for this model."""

    @property
    def ok(self) -> bool:
        """Whether every answer that R gave is also rparity's."""
        return bool(self.compared) and not self.differences

    def __bool__(self) -> bool:
        return self.ok

    def _text(self) -> str:
        versions = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        if self.differences:
            lines = [f"DIFFERS from {versions} in: {', '.join(self.differences)}.", ""]
            lines.append(next(iter(self.differences.values())))
        else:
            lines = [f"Same as {versions} in: {', '.join(self.compared) or 'nothing'}."]
        lines += [f"R itself fails on {name}: {error}" for name, error in self.unanswered.items()]
        return "\n".join(lines)


def compare(question: Question, reply: Reply) -> Report:
    """Compute rparity's answer to each probe, and compare it with R's."""
    compared, differences, unanswered = [], {}, {}
    for probe in question.probes:
        theirs = reply.answers[probe.name]
        if isinstance(theirs, str):
            unanswered[probe.name] = theirs
            continue
        compared.append(probe.name)
        try:
            difference = _first_difference(probe, theirs, probe.our_answer())
        except RParityError as error:
            difference = f"{probe.name}: R answers, but rparity says: {error}"
        if difference:
            differences[probe.name] = difference
    return Report(reply.versions, tuple(compared), differences, unanswered)


def _first_difference(probe: Probe, theirs: Answer, ours: Answer) -> str | None:
    shared = min(len(theirs.values), len(ours.values))
    wrong = _disagreements(probe, theirs.values[:shared], ours.values[:shared])
    if len(theirs.values) != len(ours.values):
        extent = f"R has {len(theirs.values)} and rparity {len(ours.values)}"
    elif wrong:
        extent = f"{len(wrong)} of {shared} differ"
    else:
        return None
    place = wrong[0] if wrong else shared
    where = f"{'line' if probe.kind == 'text' else 'value'} {place + 1}"
    if theirs.width > 1:
        where = f"row {place // theirs.width + 1}, column {place % theirs.width + 1}"
    heading = f"{probe.name} ({probe.r}) first differs at {where}; {extent}:"
    return "\n".join([heading, *_side_by_side(theirs, ours, place)])


def _disagreements(probe: Probe, theirs: list, ours: list) -> list[int]:
    if probe.noise is not None:
        return differing_lines(theirs, ours, probe.noise)
    if probe.kind != "numbers":
        return [place for place, (r, own) in enumerate(zip(theirs, ours, strict=True)) if r != own]
    expected = np.array(theirs, dtype=float)
    floor = probe.absolute + probe.floor * np.abs(expected[np.isfinite(expected)]).max(initial=0)
    with np.errstate(over="ignore"):
        agree = np.isclose(ours, expected, rtol=probe.tolerance, atol=floor, equal_nan=True)
    return np.flatnonzero(~agree).tolist()


def _side_by_side(theirs: Answer, ours: Answer, place: int) -> list[str]:
    window = slice(max(0, place - _CONTEXT), place + _CONTEXT + 1)
    left, right = ([_shown(side, v) for v in side.values[window]] for side in (theirs, ours))
    width = widest(["R", *left, "(ends)"])
    rows = enumerate(itertools.zip_longest(left, right, fillvalue="(ends)"), start=window.start)
    return [
        f"  {pad('R', width)} | rparity",
        *(f"{'>' if row == place else ' '} {pad(r, width)} | {own}" for row, (r, own) in rows),
    ]


def _shown(answer: Answer, value: object) -> str:
    if value is None or value != value:
        return "NA"
    # A closing mark shows blanks at the end of a line, which are compared too.
    return f"{value}¶".expandtabs() if answer.kind == "text" else str(value)
