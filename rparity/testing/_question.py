"""All that R is asked about one fit, and the facts by which that fit is recognised."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError
from rparity._core.formula.deparse import r_code
from rparity._core.formula.quote import quote
from rparity._core.formula.syntax import Formula, FunctionCall, names_in
from rparity._core.model.call import Call, seed_code
from rparity._core.model.engines import ENGINES
from rparity._core.model.model import Model
from rparity._core.model.probe import Probe, start_in_r
from rparity._core.values.frames import as_data_frame, column
from rparity._core.values.vector import Vector
from rparity.testing._newdata import TYPES_OF_THE_DATA, prediction_probes
from rparity.testing._sums import digest

_CONTROL_ARGUMENTS = ("control", "controls")
_LONGEST_FACT = 200


@dataclass(frozen=True)
class Question:
    """R loads `packages`, gets `frames` under their names, runs `code`, and answers `probes`."""

    probes: Sequence[Probe]
    code: str = ""
    packages: Sequence[str] = ()
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    call_facts: dict[str, str] = field(default_factory=dict)
    row_facts: frozenset[str] = frozenset()  # the names of those that hold a value for each row

    def facts(self) -> dict[str, dict[str, str]]:
        """What a golden file keeps, to tell whether it answers this question."""
        data = {}
        for name, frame in self.frames.items():
            prefix = "" if name == "data" else f"{name}: "
            data[f"{prefix}rows"] = str(len(frame))
            for place, label in enumerate(frame.columns, start=1):
                vector = column(frame, label)
                fact = f"no. {place}, {vector.kind}, {vector_digest(vector)}"
                data[f"{prefix}column {label}"] = fact
        return {"call": self.call_facts, "data": data}


def question_about(
    model: Model,
    probes: Sequence[Probe] | None = None,
    *,
    newdata: Any = None,
    with_selection: bool = True,
) -> Question:
    """The fit of `model` in R, with the standard probes of its engine unless others are given.

    Without `with_selection`, R fits only the formula at which `step` arrived.
    """
    if not isinstance(model, Model):
        raise ArgumentError(f"model must be fitted by rparity, not a {type(model).__name__}.")
    if ENGINES[model.engine].r_package is None:
        raise ArgumentError(f"R has no engine {model.engine!r}, so there is nothing to compare.")
    model._require_data("A comparison with R")
    call, data = model._call, model._call.request.data
    # A pickle keeps only the columns of the final formula.
    if call.origin and not (with_selection and _has_columns(call, call.origin)):
        call = replace(call, origin=None, steps=())
    probes = model._probes() if probes is None else probes
    frames = {"data": data[_columns_read(call)]}
    code = f"{call.to_r(start=start_in_r(call))}\n.next_draw <- runif(1)"
    if newdata is not None:
        newdata = as_data_frame(newdata, "newdata")
        frames["newdata"] = newdata[[name for name in frames["data"] if name in newdata]]
        probes = [*probes, *prediction_probes(model, newdata, probes)]
        code += f"\n{TYPES_OF_THE_DATA}"
    return Question(probes, code, call.packages, frames, _call_facts(call), _row_facts(call))


def _has_columns(call: Call, formula: Formula) -> bool:
    request = call.request
    is_cut_down = request.data_name != "data"
    known = {*request.data.columns, *request.env, *names_in(request.formula)}
    return not is_cut_down or known.issuperset(names_in(formula))


def _columns_read(call: Call) -> list[str]:
    names = set(call.request.used_columns)
    if call.origin:
        names |= {name for step in call.steps for name in names_in(step)} - {"."}
        names |= set(names_in(call.origin))
    return [name for name in call.request.data.columns if name in names or "." in names]


def _row_facts(call: Call) -> frozenset[str]:
    request = call.request
    values = call.given() | {f"env {name}": value for name, value in request.env.items()}
    return frozenset(
        name
        for name, value in values.items()
        if (isinstance(value, Vector | list | tuple) or getattr(value, "ndim", 0) > 0)
        and (name in request.by_row or len(value) == request.row_count)
    )


def _call_facts(call: Call) -> dict[str, str]:
    values: dict[str, Any] = {}
    for name, value in call.given().items():
        quoted = quote(value) if name in _CONTROL_ARGUMENTS else None
        # Controls count one by one, so that it does not matter how they were passed.
        pairs = quoted.arguments if isinstance(quoted, FunctionCall) else [(name, value)]
        values |= {str(key): part for key, part in pairs}
    del values["data"]
    values |= {f"env {name}": value for name, value in call.request.env.items()}
    facts = {"function": f"{call.package}::{call.function}"}
    for name, value in values.items():
        code = r_code(quote(value))
        facts[name] = code if name == "formula" or len(code) <= _LONGEST_FACT else digest(code)
    if call.draws:
        facts["seed"] = "; ".join(line.partition("  #")[0] for line in seed_code(call.draws.start))
    if call.origin:
        facts["first formula"] = r_code(call.origin)
    if call.steps:
        facts["then"] = "; ".join(map(r_code, call.steps))
    return facts


def vector_digest(vector: Vector) -> str:
    """A fingerprint of its values and levels."""
    vector = vector.as_factor() if vector.is_coded else vector
    # NaN has many bit patterns, and they all mean NA.
    values = np.where(vector.missing(), np.nan, vector.numbers()).astype("<f8")
    return digest("\0".join(vector.levels), values.tobytes())
