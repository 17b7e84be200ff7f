"""The comparison of rparity's answers with R's."""

import itertools
import re
from dataclasses import dataclass

import numpy as np

from rparity._core.errors import RParityError
from rparity._core.model.probe import Answer, Probe
from rparity._core.results import Printout
from rparity._core.values.layout import pad, widest
from rparity.testing._ask import Reply
from rparity.testing._last_digits import differing_lines
from rparity.testing._question import Question
from rparity.testing._sums import Sums, Tolerance, label_sums, number_sums, numbers_fit

_CONTEXT = 2
# With few degrees of freedom, R's summary lists every residual in place of their quartiles.
_LISTED_RESIDUALS = re.compile(r"(Residuals: ?\n)(?! *Min |ALL ).+?\n\n", re.DOTALL)
_WITHHELD = "(one for each row, which are not recorded)"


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
    """R's error, for each answer that R is known not to give for this model."""
    not_recorded: tuple[str, ...] = ()
    """The answers that are newer than the golden file, and so were not compared."""

    @property
    def ok(self) -> bool:
        """Whether R gave every answer that it should, and each is also rparity's."""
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
        if self.not_recorded:
            lines.append(f"Not recorded, so not compared: {', '.join(self.not_recorded)}.")
        return "\n".join(lines)


def compare(question: Question, reply: Reply) -> Report:
    """Compute rparity's answer to each probe, and compare it with R's."""
    compared, differences, unanswered = [], {}, {}
    probes = {probe.name: probe for probe in question.probes}
    for name, theirs in reply.answers.items():
        probe = probes.get(name)
        if probe is None:
            differences[name] = f"{name}: R answers, but rparity has no such answer for this model."
            continue
        if isinstance(theirs, str):
            if probe.known_error and probe.known_error in theirs:
                unanswered[name] = theirs
            else:
                differences[name] = f"{name} ({probe.r}) has no answer, since R fails: {theirs}"
            continue
        compared.append(probe.name)
        try:
            difference = _first_difference(probe, theirs, probe.our_answer())
        except RParityError as error:
            difference = f"{probe.name}: R answers, but rparity says: {error}"
        if difference:
            differences[probe.name] = difference
    newer = tuple(name for name in probes if name not in reply.answers)
    return Report(reply.versions, tuple(compared), differences, unanswered, newer)


def without_rows(probe: Probe, answer: Answer | Sums | str) -> Answer | Sums | str:
    """What a golden file may keep of R's answer."""
    if isinstance(answer, str):  # an error may quote the data
        return (
            probe.known_error if probe.known_error and probe.known_error in answer else "an error"
        )
    if isinstance(answer, Sums):
        return answer
    if probe.is_public or len(answer.values) <= (answer.kind == "numbers"):
        return _without_residuals(answer) if answer.kind == "text" else answer
    if answer.kind == "numbers":
        return number_sums(probe.name, answer.values)
    return label_sums(probe.name, answer.values)


def _without_residuals(printed: Answer) -> Answer:
    text = _LISTED_RESIDUALS.sub(rf"\1{_WITHHELD}\n\n", "\n".join(printed.values))
    return printed._replace(values=text.split("\n"))


def _tolerance(probe: Probe) -> Tolerance:
    return Tolerance(probe.tolerance, probe.floor, probe.absolute)


def _difference_in_sums(probe: Probe, theirs: Sums, ours: Answer) -> str | None:
    if len(ours.values) != theirs.size:
        return f"{probe.name} ({probe.r}): R has {theirs.size} values, rparity {len(ours.values)}."
    if ours.kind == "numbers":
        is_same = numbers_fit(probe.name, theirs, ours.values, _tolerance(probe))
    else:
        is_same = label_sums(probe.name, ours.values) == theirs
    if is_same:
        return None
    return (
        f"{probe.name} ({probe.r}) differs in at least one of {theirs.size} values. The file keeps "
        "only their sums; a live R shows which."
    )


def _first_difference(probe: Probe, theirs: Answer | Sums, ours: Answer) -> str | None:
    if isinstance(theirs, Sums):
        return _difference_in_sums(probe, theirs, ours)
    if theirs.kind == "text" and _WITHHELD in theirs.values:
        ours = _without_residuals(ours)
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
    return "\n".join([heading, *side_by_side(theirs, ours, place)])


def _disagreements(probe: Probe, theirs: list, ours: list) -> list[int]:
    if probe.noise is not None:
        return differing_lines(theirs, ours, probe.noise)
    if probe.kind != "numbers":
        return [place for place, (r, own) in enumerate(zip(theirs, ours, strict=True)) if r != own]
    return _tolerance(probe).misses(np.array(theirs, dtype=float), np.array(ours, dtype=float))


def side_by_side(theirs: Answer, ours: Answer, place: int) -> list[str]:
    """The values around a place, in two columns."""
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
