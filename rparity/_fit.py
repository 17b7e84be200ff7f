"""The front door, which chooses an engine."""

import importlib
import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rparity._arguments import choice, strict
from rparity._errors import ArgumentError, suggestion
from rparity._model.control import Control
from rparity.formula._parser import parse_formula
from rparity.formula._syntax import Chain, Formula, FunctionCall


class Engine(NamedTuple):
    """Where an engine's functions are. They are imported on first use."""

    module: str
    function: str
    control_function: str | None = None

    def load(self, name: str) -> Callable[..., Any]:
        """One of its module's functions."""
        return getattr(importlib.import_module(f"rparity.{self.module}"), name)

    def arguments(self) -> list[str]:
        """What it takes after the formula and the data, controls included."""
        functions = [self.load(name) for name in (self.function, self.control_function) if name]
        parameters = [p for f in functions for p in inspect.signature(f).parameters.values()]
        names = dict.fromkeys(p.name for p in parameters if p.kind is not p.VAR_KEYWORD)
        return [name for name in names if name not in ("formula", "data")]


ENGINES = {
    "rpart": Engine("rpart", "rpart", "rpart_control"),
    "ctree": Engine("party", "ctree", "ctree_control"),
    "partykit": Engine("partykit", "ctree", "ctree_control"),
    "c50": Engine("c50", "C5_0", "C5_0Control"),
    "j48": Engine("rweka", "J48", "Weka_control"),
    "id3": Engine("rweka", "Id3"),
    "lm": Engine("stats", "lm"),
    "glm": Engine("stats", "glm", "glm_control"),
}


@strict
def fit(formula: str, data: Any, *, engine: str | None = None, **arguments: Any) -> Any:
    """Fit a model as R would, as in `fit("Survived ~ .", titanic, maxdepth=3)`.

    `engine` is "rpart", "ctree" (also "party"), "partykit", "c50", "j48", "id3", "lm" or "glm",
    and the other arguments are that engine's. Without it, the first row that applies decides:

    | The call has | Engine |
    |---|---|
    | a control object | that object's |
    | `family` | glm |
    | `teststat`, `testtype` or `mincriterion`; a `Surv(...)` or `y1 + y2` response | ctree |
    | anything else | rpart |
    """
    if engine is None:
        name, reason = _default_engine(parse_formula(formula), arguments)
    else:
        name = choice(
            "engine", "ctree" if engine == "party" else engine, ENGINES, abbreviated=False
        )
        reason = f"engine={engine!r} was given"
    accepted = ENGINES[name].arguments()
    for argument in arguments:
        if argument not in accepted:
            raise ArgumentError(
                f"{name} has no argument {argument!r}, and {name} was chosen because {reason}."
                + (_engines_with(argument) or _nearest(argument, accepted))
            )
    return ENGINES[name].load(ENGINES[name].function)(formula, data, **arguments)


def _default_engine(formula: Formula, arguments: Mapping[str, Any]) -> tuple[str, str]:
    """The engine and the reason. These rules never grow, so that no old program is rerouted."""
    for name, value in arguments.items():
        if isinstance(value, Control):
            return value.engine, f"{name}= is its control object"
    if "family" in arguments:
        return "glm", "family= was given"
    for name in ("teststat", "testtype", "mincriterion"):
        if name in arguments:
            return "ctree", f"{name}= was given"
    match formula.response:
        case FunctionCall("Surv"):
            return "ctree", "the response is Surv(...)"
        case Chain(_, links) if all(sign == "+" for sign, _ in links):
            return "ctree", "there are several responses"
    return "rpart", "it is the default engine"


def _engines_with(argument: str) -> str:
    owners = [f"engine={name!r}" for name, e in ENGINES.items() if argument in e.arguments()]
    return f" {argument!r} belongs to {' or '.join(owners)}." if owners else ""


def _nearest(argument: str, accepted: list[str]) -> str:
    return suggestion(
        argument, [*accepted, "engine", "family", "teststat", "testtype", "mincriterion"]
    )
