"""All that R is asked about one fit, and the facts by which that fit is recognised."""

import hashlib
import importlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._errors import ArgumentError
from rparity._model.call import Call, seed_code
from rparity._model.control import Control
from rparity._model.model import Model
from rparity.base._frames import column
from rparity.base._stream import Position, Stream
from rparity.base._vector import Vector
from rparity.formula._deparse import r_code
from rparity.formula._quote import quote
from rparity.testing._probe import PROBE_SEED, Probe, exact

# The module of `_engines` that lists each engine's probes.
_PROBE_MODULES = {
    "rpart": "rpart",
    "ctree": "party",
    "partykit": "partykit",
    "c50": "c50",
    "j48": "rweka",
    "lm": "stats",
    "glm": "stats",
}
_LONGEST_FACT = 200


@dataclass(frozen=True)
class Question:
    """R loads `packages`, gets `frames` under their names, runs `code`, and answers `probes`."""

    probes: Sequence[Probe]
    code: str = ""
    packages: Sequence[str] = ()
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    call_facts: dict[str, str] = field(default_factory=dict)

    def facts(self) -> dict[str, dict[str, str]]:
        """What a golden file keeps, to tell whether it answers this question."""
        data = {}
        for name, frame in self.frames.items():
            prefix = "" if name == "data" else f"{name}: "
            data[f"{prefix}rows"] = str(len(frame))
            for place, label in enumerate(frame.columns, start=1):
                vector = column(frame, label)
                data[f"{prefix}column {label}"] = f"no. {place}, {vector.kind}, {_digest(vector)}"
        return {"call": self.call_facts, "data": data}


def question_about(model: Model, probes: Sequence[Probe] | None = None) -> Question:
    """The fit of `model` in R, with the standard probes of its engine unless others are given."""
    if not isinstance(model, Model):
        raise ArgumentError(f"model must be fitted by rparity, not a {type(model).__name__}.")
    if model.engine not in _PROBE_MODULES:
        raise ArgumentError(f"R has no engine {model.engine!r}, so there is nothing to compare.")
    call = model._call
    if probes is None:
        module = f"rparity.testing._engines.{_PROBE_MODULES[model.engine]}"
        probes = importlib.import_module(module).probes(model)
    return Question(
        probes=probes,
        code=f"{call.to_r(start=_start(call))}\n.next_draw <- runif(1)",
        packages=call.packages,
        frames={"data": call.request.data[call.request.used_columns]},
        call_facts=_call_facts(call),
    )


def next_draw(model: Model) -> Probe:
    """Whether the fit used up exactly R's random numbers, so that a script stays in step."""
    start = _start(model._call)
    after = replace(start, draws=start.draws + model._call.draws)
    return exact("next random number", ".next_draw", lambda: Stream(after).uniform())


def _start(call: Call) -> Position:
    return call.start if call.draws else Position(PROBE_SEED)


def _call_facts(call: Call) -> dict[str, str]:
    values: dict[str, Any] = {}
    for name, value in call.given().items():
        values |= value._r_arguments() if isinstance(value, Control) else {name: value}
    del values["data"]
    values |= {f"env {name}": value for name, value in call.request.env.items()}
    facts = {"function": f"{call.package}::{call.function}"}
    for name, value in values.items():
        code = r_code(quote(value))
        facts[name] = code if name == "formula" or len(code) <= _LONGEST_FACT else _hash(code)
    if call.draws:
        facts["seed"] = "; ".join(line.partition("  #")[0] for line in seed_code(call.start))
    if call.steps:
        facts["then"] = "; ".join(map(r_code, call.steps))
    return facts


def _digest(vector: Vector) -> str:
    vector = vector.as_factor() if vector.is_coded else vector
    # NaN has many bit patterns, and they all mean NA.
    values = np.where(vector.missing(), np.nan, vector.numbers()).astype("<f8")
    return _hash("\0".join(vector.levels), values.tobytes())


def _hash(text: str, content: bytes = b"") -> str:
    digest = hashlib.sha256(text.encode(errors="backslashreplace") + content)
    return f"sha256 {digest.hexdigest()[:24]}"
