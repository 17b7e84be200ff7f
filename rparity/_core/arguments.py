"""Checks of arguments, whose errors name the argument and the mend."""

import functools
import inspect
import math
import numbers
from collections.abc import Callable, Collection, Iterable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from rparity._core.errors import ArgumentError, suggestion

P = ParamSpec("P")
R = TypeVar("R")


def strict(function: Callable[P, R]) -> Callable[P, R]:
    """Make a misspelt, missing or surplus argument an ArgumentError."""
    signature = inspect.signature(function)
    names = [name for name in signature.parameters if name != "self"]
    takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())

    @functools.wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        if not takes_any:
            refuse_unknown(function.__name__, kwargs, names)
        try:
            signature.bind(*args, **kwargs)
        except TypeError as error:
            raise ArgumentError(
                f"{function.__name__}(): {error}. Its arguments are {_outline(signature)}."
            ) from None
        return function(*args, **kwargs)

    return checked


@functools.cache
def argument_names(*functions: Callable[..., Any]) -> tuple[str, ...]:
    """The names that any of the functions takes."""
    parameters = [p for f in functions for p in inspect.signature(f).parameters.values()]
    return tuple(dict.fromkeys(p.name for p in parameters if p.kind is not p.VAR_KEYWORD))


def refuse_unknown(function: str, given: Iterable[str], valid: Collection[str]) -> None:
    """Raise for the first of the `given` names that `function` does not have."""
    for name in given:
        if name not in valid:
            raise ArgumentError(f"{function}() has no argument {name!r}.{suggestion(name, valid)}")


def choice(name: str, value: object, options: Collection[str], *, abbreviated: bool = True) -> str:
    """The option that `value` stands for; as in R, a unique beginning is enough."""
    if isinstance(value, str):
        if value in options:
            return value
        matches = [option for option in options if value and option.startswith(value)]
        if abbreviated and len(matches) == 1:
            return matches[0]
    raise ArgumentError(f"{name} cannot be {value!r}.{suggestion(value, options)}")


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a float, which must lie in the closed range."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value != value:
        raise ArgumentError(f"{name} must be a number, not {value!r}.")
    if not low <= value <= high:  # type: ignore[operator]
        if high == math.inf:
            raise ArgumentError(f"{name} must be at least {low:.15g}, not {value}.")
        raise ArgumentError(f"{name} must be between {low:.15g} and {high:.15g}, not {value}.")
    return float(value)


def whole_number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> int:
    """`value` as an int; a fraction is refused."""
    if not number(name, value, low, high).is_integer():
        raise ArgumentError(f"{name} must be a whole number, not {value}.")
    return int(value)


def truncated(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> int:
    """`value` as an int, less its fraction, where R converts it so."""
    if math.isinf(number(name, value, low, high)):
        raise ArgumentError(f"{name} must be finite, not {value}.")
    return int(value)


def flag(name: str, value: object) -> bool:
    """`value` as a bool; 0 and 1 are accepted, as in R."""
    if isinstance(value, bool | np.bool_ | numbers.Real) and value in (0, 1):
        return bool(value)
    raise ArgumentError(f"{name} must be True or False, not {value!r}.")


def _outline(signature: inspect.Signature) -> str:
    parameters = [p for p in signature.parameters.values() if p.name != "self"]
    return ", ".join(p.name + "=" * (p.kind is p.KEYWORD_ONLY) for p in parameters) or "none"
