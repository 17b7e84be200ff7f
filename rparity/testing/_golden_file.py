"""The golden file: R's reply as JSON that reads well in a diff."""

import contextlib
import json
import math
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rparity._core.model.probe import Answer
from rparity._core.runtime.files import replace_file
from rparity.testing._ask import Reply
from rparity.testing._errors import GoldenFileError
from rparity.testing._sums import Sums

FORMAT = "rparity golden file"
FORMAT_VERSION = 2
HOW_TO_RECORD = "run pytest --record-r on a machine that has R"

_VALUES_PER_LINE = 5
_LONGEST_START = 1000
_NOT_FINITE = {"NA": math.nan, "Inf": math.inf, "-Inf": -math.inf}


class Recording(NamedTuple):
    """The facts of a question, and R's reply to it."""

    facts: dict[str, dict[str, str]]
    reply: Reply
    version: int = FORMAT_VERSION


def write_recording(path: Path, recording: Recording) -> None:
    """Replace the file whole, or not at all."""
    write_document(path, FORMAT, FORMAT_VERSION, stored_recording(recording))


def read_recording(path: Path) -> Recording:
    """The content of a file of any released format version."""
    with reading(path, FORMAT, FORMAT_VERSION) as document:
        facts = {section: texts(document[section]) for section in ("call", "data")}
        reply = Reply(read_answers(document), texts(document["versions"]))
        return Recording(facts, reply, document["format_version"])


def stored_recording(recording: Recording) -> dict[str, Any]:
    """The file's sections."""
    answers = {name: stored(answer) for name, answer in recording.reply.answers.items()}
    return {"versions": recording.reply.versions, **recording.facts, "answers": answers}


def read_answers(document: dict[str, Any]) -> dict[str, Answer | Sums | str]:
    """The section `answers`."""
    return {name: read_answer(content) for name, content in document["answers"].items()}


def check_replaceable(path: Path, kind: str, newest: int) -> None:
    """Refuse a path that holds anything but a golden file of a known version, sound or damaged."""
    try:
        with path.open("rb") as file:
            start = file.read(_LONGEST_START)
    except FileNotFoundError:
        return
    except OSError as error:
        raise GoldenFileError(f"Cannot write the golden file {path}: {error}.") from None
    has_mark = re.search(rb'"format":\s*"%b"' % kind.encode(), start)
    # A file may begin with the marks of a merge conflict.
    if start and not (has_mark and start.removeprefix(BOM_UTF8).lstrip()[:1] in b"{<"):
        raise GoldenFileError(
            f"{path} exists and is not a {kind}, so recording does not replace it. "
            "Give the golden file another path, or remove this file."
        )
    if (version := re.search(rb'"format_version":\s*(\d+)', start)) and int(version[1]) > newest:
        raise _too_new(path, int(version[1]), newest)


def _too_new(path: Path, version: int, newest: int) -> GoldenFileError:
    return GoldenFileError(
        f"{path} has format version {version}, which is newer than this rparity reads ({newest}). "
        "Upgrade rparity."
    )


def write_document(path: Path, kind: str, version: int, sections: dict[str, Any]) -> None:
    """Replace a golden file of this kind whole, or not at all."""
    check_replaceable(path, kind, version)
    document = {"format": kind, "format_version": version, **sections}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, f"{_laid_out(document)}\n".encode(errors="backslashreplace"))
    except OSError as error:
        raise GoldenFileError(f"Cannot write the golden file {path}: {error}.") from None


@contextlib.contextmanager
def reading(path: Path, kind: str, newest: int) -> Iterator[dict[str, Any]]:
    """The file's JSON. Whatever goes wrong in taking it apart means that the file is damaged."""
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != kind or type(document["format_version"]) is not int:
            raise ValueError("it is not a golden file of this kind")
        if document["format_version"] > newest:
            raise _too_new(path, document["format_version"], newest)
        if document["format_version"] < 1:
            raise ValueError("its format version does not exist")
        yield document
    except FileNotFoundError:
        raise GoldenFileError(
            f"The golden file {path} does not exist. To record it, {HOW_TO_RECORD}."
        ) from None
    except OSError as error:
        raise GoldenFileError(f"Cannot read the golden file {path}: {error}.") from None
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise damaged(path, str(cause)) from None


def damaged(path: Path, cause: str) -> GoldenFileError:
    """The error for a file that cannot be trusted."""
    return GoldenFileError(
        f"The golden file {path} is damaged: {cause}. Restore it, or {HOW_TO_RECORD}."
    )


def stored(answer: Answer | Sums | str) -> dict[str, Any]:
    """An answer as JSON."""
    if isinstance(answer, Sums):
        return {"sums": stored_sums(answer)}
    if isinstance(answer, str):
        return {"error": answer}
    if answer.kind == "text":
        return {"text": answer.values}
    values = [*map(json_number, answer.values)] if answer.kind == "numbers" else answer.values
    step = answer.width if answer.width > 1 else _VALUES_PER_LINE
    lines = [values[start : start + step] for start in range(0, len(values), step)]
    return {"rows" if answer.width > 1 else answer.kind: lines}


def stored_sums(kept: Sums) -> dict[str, Any]:
    """The fields that are in use."""
    return {key: value for key, value in kept._asdict().items() if value or key == "size"}


def read_sums(content: dict[str, Any]) -> Sums:
    """What `stored_sums` wrote."""
    return Sums(
        checked(content["size"], int),
        checked(content["digest"], str),
        checked(content.get("whole", ""), str),
        read_number(content.get("unit", 0)),
        tuple(map(read_number, content.get("sums", ()))),
    )


def read_number(value: Any) -> float:
    """What `json_number` wrote."""
    return float(checked(_NOT_FINITE.get(value, value), int, float))


def json_number(value: float) -> float | str:
    """A number with all its bits, or a word for what JSON lacks."""
    if not math.isfinite(value):
        return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def read_answer(entry: dict[str, Any]) -> Answer | Sums | str:
    """The answer that `stored` wrote."""
    ((key, content),) = entry.items()
    if key == "sums":
        return read_sums(content)
    if key == "error":
        return checked(content, str)
    if key == "text":
        return Answer("text", [checked(line, str) for line in checked(content, list)])
    values = [value for line in checked(content, list) for value in checked(line, list)]
    if key == "labels":
        return Answer("labels", [checked(label, str, type(None)) for label in values])
    if key not in ("numbers", "rows"):
        raise ValueError(f"{key!r} is no kind of answer")
    numbers = [*map(read_number, values)]
    return Answer("numbers", numbers, len(content[0]) if key == "rows" and numbers else 1)


def texts(section: dict[str, Any]) -> dict[str, str]:
    """A section that holds only texts."""
    return {name: checked(text, str) for name, text in section.items()}


def checked(value: Any, *types: type) -> Any:
    """The value, which must be of one of these types."""
    if type(value) not in types:
        raise ValueError(f"{str(value)[:40]!r} stands where a {types[0].__name__} belongs")
    return value


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a line for each entry, where `json.dumps` would give one to each number.

    Sums, which nobody reads, and other short records take one line.
    """
    inner = indent + " "
    if isinstance(value, dict) and value and not _is_short(value):
        entries = [
            f"{inner}{_laid_out(key)}: {_laid_out(item, inner)}" for key, item in value.items()
        ]
        return "{\n" + ",\n".join(entries) + f"\n{indent}}}"
    if isinstance(value, list) and value:
        entries = [
            inner + (_laid_out(item, inner) if isinstance(item, dict) else _one_line(item))
            for item in value
        ]
        return "[\n" + ",\n".join(entries) + f"\n{indent}]"
    return _one_line(value)


def _is_short(entry: dict[str, Any]) -> bool:
    return any(isinstance(entry.get(key), int | float) for key in ("size", "line", "value"))


def _one_line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
