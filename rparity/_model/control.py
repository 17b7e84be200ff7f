"""Control objects, and how they meet controls that are passed loose."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, TypeVar

from rparity._arguments import refuse_unknown
from rparity._errors import ArgumentError, RQuirkWarning, listing, warn
from rparity.formula._quote import call_of
from rparity.formula._syntax import Expression


@dataclasses.dataclass(frozen=True)
class Control:
    """The base of the frozen dataclasses that R's control functions stand for."""

    engine: ClassVar[str]
    _r_function: ClassVar[str]

    def _given(self) -> dict[str, Any]:
        """The arguments from which our control function makes the same."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def _r_arguments(self) -> dict[str, Any]:
        """The arguments, under R's names, from which R's control function makes the same."""
        defaults = type(self)()._given()
        return {name: value for name, value in self._given().items() if value != defaults[name]}

    def _r_expression(self) -> Expression:
        return call_of(self._r_function, **self._r_arguments())


AnyControl = TypeVar("AnyControl", bound=Control)


def resolve_control(
    fitter: Callable[..., Any],
    make_control: Callable[..., AnyControl],
    kind: type[AnyControl],
    control: object,
    loose: Mapping[str, Any],
) -> AnyControl:
    """The controls of one call of `fitter`: a control object, a dict (R's list), or loose ones."""
    own = [p.name for p in inspect.signature(fitter).parameters.values() if p.kind != p.VAR_KEYWORD]
    refuse_unknown(fitter.__name__, loose, [*inspect.signature(make_control).parameters, *own])
    if control is None:
        return make_control(**loose)
    if loose:
        warn(f"As in R, {listing(loose)} is ignored beside a control object.", RQuirkWarning)
    if isinstance(control, Mapping):
        return make_control(**control)
    if not isinstance(control, kind):
        raise ArgumentError(
            f"{fitter.__name__}() needs the result of {make_control.__name__}() from "
            f"{kind.__module__.rpartition('.')[0]} for its controls, not {control!r}."
        )
    # It may come from `dataclasses.replace`, which checks nothing.
    checked = make_control(**control._given())
    return control if checked == control else checked
