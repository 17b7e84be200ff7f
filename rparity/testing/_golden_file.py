"""The golden file: R's reply as JSON that reads well in a diff."""

import json
import math
from pathlib import Path
from typing import Any, NamedTuple

from rparity._core.model.probe import Answer
from rparity._core.runtime.files import replace_file
from rparity.testing._ask import Reply
from rparity.testing._errors import GoldenFileError

FORMAT = "rparity golden file"
FORMAT_VERSION = 1
HOW_TO_RECORD = "run pytest --record-r on a machine that has R"

_VALUES_PER_LINE = 5
_NOT_FINITE = {"NA": math.nan, "Inf": math.inf, "-Inf": -math.inf}


class Recording(NamedTuple):
    """The facts of a question, and R's reply to it."""

    facts: dict[str, dict[str, str]]
    reply: Reply


def write_recording(path: Path, recording: Recording) -> None:
    """Replace the file whole, or not at all."""
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "versions": recording.reply.versions,
        **recording.facts,
        "answers": {name: _stored(answer) for name, answer in recording.reply.answers.items()},
    }
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, f"{_laid_out(document)}\n".encode())
    except OSError as error:
        raise GoldenFileError(f"Cannot write the golden file {path}: {error}.") from None


def read_recording(path: Path) -> Recording:
    """The content of a file of any released format version."""
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT or type(document["format_version"]) is not int:
            raise ValueError("it is not a golden file of rparity")
        if document["format_version"] > FORMAT_VERSION:
            raise GoldenFileError(
                f"{path} has format version {document['format_version']}, which is newer than "
                f"this rparity reads ({FORMAT_VERSION}). Upgrade rparity."
            )
        if document["format_version"] < 1:
            raise ValueError("its format version does not exist")
        answers = {name: _answer(stored) for name, stored in document["answers"].items()}
        facts = {section: _texts(document[section]) for section in ("call", "data")}
        return Recording(facts, Reply(answers, _texts(document["versions"])))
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


def _stored(answer: Answer | str) -> dict[str, Any]:
    if isinstance(answer, str):
        return {"error": answer}
    if answer.kind == "text":
        return {"text": answer.values}
    values = [*map(_json_number, answer.values)] if answer.kind == "numbers" else answer.values
    step = answer.width if answer.width > 1 else _VALUES_PER_LINE
    lines = [values[start : start + step] for start in range(0, len(values), step)]
    return {"rows" if answer.width > 1 else answer.kind: lines}


def _json_number(value: float) -> float | str:
    if not math.isfinite(value):
        return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _answer(stored: dict[str, Any]) -> Answer | str:
    ((key, content),) = stored.items()
    if key == "error":
        return _checked(content, str)
    if key == "text":
        return Answer("text", [_checked(line, str) for line in _checked(content, list)])
    values = [value for line in _checked(content, list) for value in _checked(line, list)]
    if key == "labels":
        return Answer("labels", [_checked(label, str, type(None)) for label in values])
    if key not in ("numbers", "rows"):
        raise ValueError(f"{key!r} is no kind of answer")
    numbers = [float(_checked(_NOT_FINITE.get(value, value), int, float)) for value in values]
    return Answer("numbers", numbers, len(content[0]) if key == "rows" and numbers else 1)


def _texts(section: dict[str, Any]) -> dict[str, str]:
    return {name: _checked(text, str) for name, text in section.items()}


def _checked(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise ValueError(f"{str(value)[:40]!r} stands where a {types[0].__name__} belongs")
    return value


def _laid_out(value: Any, indent: str = "") -> str:
    """JSON with a line for each entry, where `json.dumps` would give one to each number."""
    inner = indent + " "
    if isinstance(value, dict) and value:
        entries = [
            f"{inner}{_laid_out(key)}: {_laid_out(item, inner)}" for key, item in value.items()
        ]
        return "{\n" + ",\n".join(entries) + f"\n{indent}}}"
    if isinstance(value, list) and value:
        entries = [inner + json.dumps(item, ensure_ascii=False) for item in value]
        return "[\n" + ",\n".join(entries) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)
