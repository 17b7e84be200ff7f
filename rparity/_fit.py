"""The front door, which chooses an engine."""

from collections.abc import Mapping
from typing import Any

from rparity._core.arguments import choice, strict
from rparity._core.errors import ArgumentError, suggestion
from rparity._core.formula.parser import parse_formula
from rparity._core.formula.syntax import Chain, Formula, FunctionCall
from rparity._core.model.control import Control
from rparity._core.model.engines import ENGINES, FIT_ENGINES
from rparity._core.model.model import Model


@strict
def fit(formula: str, data: Any, *, engine: str | None = None, **arguments: Any) -> Model:
    """Fit a model as R would, with any engine.

    Without `engine`, the first row that applies decides:

    | The call has | Engine |
    |---|---|
    | a control object | that object's |
    | `family` | glm |
    | `teststat`, `testtype` or `mincriterion`; a `Surv(...)` or `y1 + y2` response | ctree |
    | anything else | rpart |

    Args:
        formula: R's formula, such as `"Survived ~ ."`.
        data: A data frame.
        engine: "rpart", "ctree" (also "party"), "partykit", "c50", "j48", "id3", "lm", "glm", or
            another model function's name, such as "randomForest", "coxph" or "multinom".
        arguments: That engine's arguments and controls.

    Returns:
        The model, whose `engine` tells what ran.

    Examples:
        >>> from rparity import datasets
        >>> fit("Survived ~ .", datasets.titanic(), maxdepth=3).engine
        'rpart'
    """
    if engine is None:
        name, reason = _default_engine(parse_formula(formula), arguments)
    else:
        name = choice(
            "engine", "ctree" if engine == "party" else engine, FIT_ENGINES, abbreviated=False
        )
        reason = f"engine={engine!r} was given"
    accepted = ENGINES[name].arguments()
    for argument in arguments:
        if argument not in accepted:
            raise ArgumentError(
                f"{name} has no argument {argument!r}, and {name} was chosen because {reason}."
                + (_engines_with(argument) or _nearest(argument, accepted))
            )
    return ENGINES[name].fit(formula, data, **arguments)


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
    owners = [f"engine={name!r}" for name, e in FIT_ENGINES.items() if argument in e.arguments()]
    return f" {argument!r} belongs to {' or '.join(owners)}." if owners else ""


def _nearest(argument: str, accepted: list[str]) -> str:
    return suggestion(
        argument, [*accepted, "engine", "family", "teststat", "testtype", "mincriterion"]
    )
