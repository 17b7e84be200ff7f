"""Control objects, and how they meet controls that are passed loose."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, ParamSpec, Self, TypeVar

from rparity._core.arguments import argument_names, refuse_unknown, strict
from rparity._core.errors import ArgumentError, RQuirkWarning, listing, warn
from rparity._core.formula.quote import call_of
from rparity._core.formula.syntax import Expression

Value = TypeVar("Value")
Settings = ParamSpec("Settings")


def setting(default: Value, check: Callable[..., Any], *limits: Any) -> Value:
    """A field of a control. A given value becomes `check(name, value, *limits)`.

    Where the default is None, None is not checked.
    """
    return dataclasses.field(default=default, metadata={"check": (check, limits)})


@dataclasses.dataclass(frozen=True)
class Control:
    """The base of the frozen, keyword-only dataclasses that R's control functions stand for.

    A control is declared once, as a field made by `setting`; the control function, `fit`, the
    command line and scikit-learn learn of it from there.
    """

    engine: ClassVar[str]
    _r_function: ClassVar[str]

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if "check" in field.metadata and not (value is None is field.default):
                check, limits = field.metadata["check"]
                self._settle(**{field.name: check(field.name, value, *limits)})

    def _settle(self, **values: Any) -> None:
        """Set fields while the control is being made, such as one that follows from another."""
        vars(self).update(values)

    def _made(self) -> Self:
        """What the control function returns, where it does more than check."""
        return self

    def _given(self) -> dict[str, Any]:
        """The arguments from which our control function makes the same."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def _r_arguments(self) -> dict[str, Any]:
        """The arguments, under R's names, from which R's control function makes the same."""
        defaults = {field.name: field.default for field in dataclasses.fields(self)}
        return {name: value for name, value in self._given().items() if value != defaults[name]}

    def _r_expression(self) -> Expression:
        return call_of(self._r_function, **self._r_arguments())


AnyControl = TypeVar("AnyControl", bound=Control)


def control_function(
    kind: Callable[Settings, AnyControl], name: str
) -> Callable[Settings, AnyControl]:
    """R's function of that name, with the signature and the docstring of the class."""

    def make(*positional: Settings.args, **settings: Settings.kwargs) -> AnyControl:
        return kind(*positional, **settings)._made()

    make.__name__ = make.__qualname__ = name
    make.__module__, make.__doc__ = kind.__module__, kind.__doc__
    signature = inspect.signature(kind).replace(return_annotation=kind)
    public = [p for p in signature.parameters.values() if not p.name.startswith("_")]
    make.__signature__ = signature.replace(parameters=public)  # type: ignore[attr-defined]
    return strict(make)


def resolve_control(
    fitter: Callable[..., Any],
    make_control: Callable[..., AnyControl],
    kind: type[AnyControl],
    control: object,
    loose: Mapping[str, Any],
) -> AnyControl:
    """The controls of one call of `fitter`: a control object, a dict (R's list), or loose ones."""
    refuse_unknown(fitter.__name__, loose, argument_names(make_control, fitter))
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
