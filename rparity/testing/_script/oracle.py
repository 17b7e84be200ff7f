"""R's answers about one script, from a live R or from the golden file."""

import contextlib
import functools
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rparity._core.model.engines import ENGINES
from rparity._core.model.model import Model
from rparity._core.rfile.objects import RObject
from rparity.testing import _report
from rparity.testing._ask import Reply, answers_in, as_sent, versions_in
from rparity.testing._errors import GoldenFileError, MismatchError
from rparity.testing._golden_file import HOW_TO_RECORD, check_replaceable
from rparity.testing._question import Question
from rparity.testing._rscript import find_rscript
from rparity.testing._script import file
from rparity.testing._script.file import SECTIONS, Assignment, Overview, Record
from rparity.testing._script.printed import Printed, shown_lines
from rparity.testing._script.session import Session
from rparity.testing._script.sources import Sources
from rparity.testing._script.values import Value, value_of, without_rows
from rparity.testing._sums import digest, label_sums

_NEWDATA = ", with newdata"


class NotRecordedError(GoldenFileError):
    """The golden file has no answer to this question."""


class Live:
    """Asks R, and records its answers if there is a `golden` file."""

    def __init__(
        self,
        sources: Sources,
        golden: Path | None,
        rscript: str | os.PathLike[str] | None,
        timeout: float,
        may_share: bool = True,
    ) -> None:
        if golden:
            check_replaceable(golden, file.FORMAT, file.FORMAT_VERSION)
        program = find_rscript(sources.packages(), rscript)
        self._sources, self._golden = sources, golden
        self._session = Session(sources, program, timeout, may_share)
        self._unsaved: list[tuple[str, str, Any]] = []
        self._saves_at_once = True

    @functools.cached_property
    def overview(self) -> Overview:
        """The script's variables and draws, and the versions."""
        ready = self._session.overview()
        variables = {name: _assignment(entry) for name, entry in ready["variables"].items()}
        return Overview(versions_in(ready), variables, ready["draws"].numbers().tolist())

    def value(self, expression: str, *, unless_model: bool = False) -> Value:
        """Its value, for a comparison. `unless_model` spares taking a model apart."""
        left_out = [name for e in ENGINES.values() for name in e.r_classes if unless_model]
        found = value_of(self._session.ask("value", expression, left_out=left_out)["value"])
        self._record("values", expression, lambda: without_rows(found, expression))
        return found

    def whole(self, expression: str) -> RObject:
        """Its value, for the user."""
        found = self._session.ask("value", expression).get("value")
        self._record("whole", expression, lambda: found)
        return found

    def printed(self, expression: str) -> Printed:
        """The lines that it prints."""
        lines = shown_lines("\n".join(self._session.ask("printed", expression)["texts"].labels()))
        self._record("printed", expression, lambda: label_sums(expression, lines))
        return lines

    def model(self, expression: str, model: Model, question: Question) -> tuple[Reply, str]:
        """The answers to the probes, and a caveat if there is one."""
        details = as_sent(question) | {"factors": model._call.made_factors}
        details["preparation"] = details.pop("code")
        answers = answers_in(self._session.ask("model", expression, **details), question)
        self._record(
            "models",
            _model_key(expression, model, question),
            lambda: {p.name: _report.without_rows(p, answers[p.name]) for p in question.probes},
        )
        return Reply(answers, self.overview.versions), ""

    @contextlib.contextmanager
    def saving_once(self) -> Iterator[None]:
        """Record the block's answers together, if it succeeds."""
        self._saves_at_once = False
        yield
        self._save()

    def close(self) -> None:
        """End R."""
        self._session.close()

    def _record(self, section: str, key: str, kept: Callable[[], Any]) -> None:
        if self._golden:
            self._unsaved.append((section, key, SECTIONS[section].stored(kept())))
            if self._saves_at_once:
                self._save()

    def _save(self) -> None:
        if not self._golden:
            return
        record = Record(self._sources.facts, self.overview)
        with self._session.turn("recording"):
            with contextlib.suppress(GoldenFileError):  # it is missing or damaged
                old = file.read_record(self._golden)
                if old.sources == record.sources:
                    record.answers = old.answers
            for section, key, entry in self._unsaved:
                record.answers[section][key] = entry
            file.write_record(self._golden, record)
        self._unsaved.clear()


class Recorded:
    """Gives the answers in a golden file, if that is about the same script, data and inputs."""

    def __init__(self, sources: Sources, golden: Path, how_to_record: str = HOW_TO_RECORD) -> None:
        __tracebackhide__ = True
        self._record, self._golden, self._how = file.read_record(golden), golden, how_to_record
        self.overview = self._record.overview
        if changes := _changes(self._record.sources, sources):
            advice = f"If the change is meant, {how_to_record}."
            raise MismatchError("\n".join([f"Since {golden} was recorded:", *changes, advice]))

    def value(self, expression: str, *, unless_model: bool = False) -> Value:
        """Its value, as sums."""
        return self._answer("values", expression, f"the value of {expression}")

    def whole(self, expression: str) -> RObject:
        """Its value, for the user."""
        return self._answer("whole", expression, f"the whole value of {expression}")

    def printed(self, expression: str) -> Printed:
        """The digest of the lines that it prints."""
        return self._answer("printed", expression, f"what {expression} prints")

    def model(self, expression: str, model: Model, question: Question) -> tuple[Reply, str]:
        """The answers to the probes, and a caveat if there is one."""
        key, caveat = _model_key(expression, model, question), ""
        if key not in self._record.answers["models"]:
            # The data may differ in their last bits only, so the answers decide.
            start = key.rpartition(" sha256 ")[0] + " sha256 "
            key = next((k for k in self._record.answers["models"] if k.startswith(start)), key)
            caveat = "The model's data are not those with which the file was recorded."
        wanted = (
            f"the model {expression} of {model.engine}{_NEWDATA * ('newdata' in question.frames)}"
        )
        return Reply(self._answer("models", key, wanted), self.overview.versions), caveat

    def saving_once(self) -> contextlib.AbstractContextManager[None]:
        """There is nothing to save."""
        return contextlib.nullcontext()

    def close(self) -> None:
        """There is nothing to end."""

    def _answer(self, section: str, key: str, wanted: str) -> Any:
        __tracebackhide__ = True
        if key not in self._record.answers[section]:
            raise NotRecordedError(
                f"{self._golden} has not recorded {wanted}. To record it, {self._how}."
            )
        return SECTIONS[section].read(self._record.answers[section][key])


Oracle = Live | Recorded


def _assignment(entry: RObject) -> Assignment:
    line, by_column = entry["line"].item(), entry.get("columns")
    columns = zip(by_column.names, by_column.integers().tolist(), strict=True)
    stream = tuple(entry.get("stream").numbers().tolist())
    return Assignment(line, {name: own for name, own in columns if own != line}, stream)


def _model_key(expression: str, model: Model, question: Question) -> str:
    """R predicts for the port's rows, so its answers hold for these rows only."""
    rows = digest(json.dumps(question.facts()["data"]))
    return f"{expression}: {model.engine}{_NEWDATA * ('newdata' in question.frames)}, on {rows}"


def _changes(recorded: dict[str, str], sources: Sources) -> list[str]:
    lines = []
    for name in recorded | sources.facts:
        if recorded.get(name) != sources.facts.get(name):
            verb = "changed" if name in recorded else "is new"
            subject = f"the script {sources.script.name}" if name == "script" else name
            lines.append(f"  {subject} {verb if name in sources.facts else 'is no longer given'}")
    return lines
