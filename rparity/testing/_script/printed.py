"""What R's console shows, against what Python prints."""

import contextlib
import inspect
import io
import re
from typing import Any

from rparity._core.model.probe import Answer
from rparity.testing._report import side_by_side
from rparity.testing._sums import Sums, label_sums

Printed = list[str] | Sums

# Both echo R's own code: a model its call, and a test the expressions that gave its data.
_CALL = re.compile(r"^(?:Call:\s*[\w.:]+|rpart(?=\(formula))(?=\()", re.MULTILINE)
_DATA_NAME = re.compile(r"^data:  .*$", re.MULTILINE)
_CLOCK = re.compile(r"^(C5\.0 \[Release .*?\]|Time:(?= [\d.]+ secs$)).*$", re.MULTILINE)
_BRACKET = re.compile(r""""(?:[^"\\]|\\.)*"|`[^`]*`|([()])""")


def shown_lines(text: str) -> list[str]:
    """The lines that are compared: without echoes, C5.0's clock, and blanks that cannot be seen."""
    for call in reversed([*_CALL.finditer(text)]):
        text = f"{text[: call.start()]}Call: ...{text[_end_of_call(text, call.end()) :]}"
    text = _CLOCK.sub(r"\1 ...", _DATA_NAME.sub("data:  ...", text))
    return [line.rstrip() for line in text.rstrip().splitlines()]


def _end_of_call(text: str, start: int) -> int:
    depth = 0
    for match in _BRACKET.finditer(text, start):
        depth += {"(": 1, ")": -1}.get(match[1], 0)
        if not depth:
            return match.end()
    return start


def text_of(value: Any) -> str:
    """What `print(value)` shows, or what a function prints."""
    if not inspect.isroutine(value):
        return str(value)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        result = value()
    return printed.getvalue() + ("" if result is None else str(result))


def printed_difference(theirs: Printed, text: str, expression: str) -> str | None:
    """The first line that differs, as far as that is known."""
    ours = shown_lines(text)
    if isinstance(theirs, Sums):
        if label_sums(expression, ours) == theirs:
            return None
        return (
            f"{expression} prints another text in R, of {theirs.size} lines. The golden file keeps "
            f"only its digest; a live R shows the line. Python prints {len(ours)} lines:\n{text}"
        )
    if theirs == ours:
        return None
    wrong = [place for place, (r, own) in enumerate(zip(theirs, ours, strict=False)) if r != own]
    extent = f"{len(wrong)} of {len(ours)} lines differ"
    if len(theirs) != len(ours):
        extent = f"R has {len(theirs)} lines and Python {len(ours)}"
    place = wrong[0] if wrong else min(len(theirs), len(ours))
    lines = side_by_side(Answer("text", theirs), Answer("text", ours), place)
    return "\n".join([f"{expression} prints another text from line {place + 1}; {extent}:", *lines])
