"""The record of a fit, from which R can repeat it."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from rparity.base._names import quoted_name
from rparity.base._stream import Position, current_stream
from rparity.base._vector import Vector
from rparity.formula._deparse import deparse_lines, r_code
from rparity.formula._evaluate import packages_for
from rparity.formula._quote import call_of, quote
from rparity.formula._request import Request
from rparity.formula._syntax import Expression, FunctionCall, Name

_LONGEST_INLINE_ARRAY = 30
_CODE_WIDTH = 70


@dataclass(frozen=True, eq=False)
class Call:
    """Make it just before the fit can first draw a random number, and end it with `finished`."""

    package: str  # the R package, such as "C50"
    function: str  # its function, such as "C5.0"
    request: Request
    # R's other arguments, under R's names; those that are None are left out.
    arguments: dict[str, Any] = field(default_factory=dict)
    # R's order of all arguments, in which it echoes a call; any others come last.
    order: tuple[str, ...] = ("formula", "data", "weights", "subset", "na.action")
    start: Position = field(default_factory=lambda: current_stream().position)
    draws: int = 0
    made_factors: tuple[str, ...] = ()
    steps: tuple[FunctionCall, ...] = ()

    def finished(self, made_factors: tuple[str, ...] = ()) -> Self:
        """Note the uniforms used, and the columns that R needs as factors."""
        draws = current_stream().position.draws - self.start.draws
        return replace(self, draws=draws, made_factors=made_factors)

    def then(self, function: str, /, *positional: Any, **named: Any) -> Self:
        """The call of a model derived from this one, as by `prune(m, cp = 0.02)`."""
        return replace(
            self, steps=(*self.steps, call_of(function, Name("m"), *positional, **named))
        )

    @property
    def packages(self) -> list[str]:
        """The packages that R must load."""
        return [*packages_for(self.request.formula), self.package]

    def given(self, data_name: str = "data") -> dict[str, Any]:
        """Every argument that R gets, in its order."""
        request = self.request
        given = {
            "formula": request.formula,
            "data": Name(data_name),
            **request.by_row,
            "na.action": Name(request.na_action) if request.na_action else None,
            **self.arguments,
        }
        names = [*self.order, *(name for name in given if name not in self.order)]
        return {name: given[name] for name in names if given.get(name) is not None}

    def expression(self, data_name: str = "data") -> FunctionCall:
        """The call, in which a long array is the name under which `variables` has it."""
        arguments = {
            name: Name(f".{name}") if _is_long(value) else value
            for name, value in self.given(data_name).items()
        }
        return call_of(self.function, **arguments)

    def variables(self) -> dict[str, Expression]:
        """The values that the call refers to by name, other than the data."""
        arrays = {f".{name}": value for name, value in self.given().items() if _is_long(value)}
        return {name: quote(value) for name, value in {**self.request.env, **arrays}.items()}

    def echo(self, function: str | None = None) -> str:
        """The call as R prints it; `function` replaces its name, as in `C5.0.formula`."""
        call = replace(self.expression(), function=function or self.function)
        return "\n".join(deparse_lines(call))

    def to_r(self, data_name: str = "data", start: Position | None = None) -> str:
        """R code that leaves the same model in `m`; `start` overrides the stream's position."""
        data = quoted_name(data_name)
        lines = [f"library({package})" for package in self.packages if package != "stats"]
        for column in map(quoted_name, self.made_factors):
            if column not in map(quoted_name, self.request.env):
                lines.append(f"{data}${column} <- factor({data}${column})")
        for name, value in self.variables().items():
            made = call_of("factor", value) if name in self.made_factors else value
            lines.append(f"{quoted_name(name)} <- {r_code(made, _CODE_WIDTH)}")
        if start or self.draws or (self.start.chosen and not self.start.draws):
            lines += seed_code(start or self.start)
        for call in (self.expression(data_name), *self.steps):
            lines.append(f"m <- {_readable(call)}")
        return "\n".join(lines)


def seed_code(position: Position) -> list[str]:
    """R code that brings the random stream to `position`."""
    kind = ', sample.kind = "Rounding"' if position.sample_kind == "Rounding" else ""
    skip = [f"invisible(runif({position.draws}))  # the draws made before the fit"]
    return [f"set.seed({position.seed}{kind})", *(skip if position.draws else [])]


def _readable(call: FunctionCall) -> str:
    """The call on one line if it is short, and otherwise with a line for each argument."""
    if len(r_code(call)) <= _CODE_WIDTH:
        return r_code(call)
    arguments = [
        (f"{quoted_name(name)} = " if name else "") + r_code(value, _CODE_WIDTH)
        for name, value in call.arguments
    ]
    return f"{call.function}(\n  " + ",\n  ".join(arguments) + "\n)"


def _is_long(value: Any) -> bool:
    is_array = isinstance(value, Vector | list | tuple) or getattr(value, "ndim", 0) > 0
    return is_array and len(value) > _LONGEST_INLINE_ARRAY
