"""The record of a fit, from which R can repeat it."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from rparity._core.formula.deparse import deparse_lines, r_code
from rparity._core.formula.evaluate import packages_for
from rparity._core.formula.quote import call_of, quote
from rparity._core.formula.request import ROW_ARGUMENTS, Request
from rparity._core.formula.syntax import Expression, Formula, FunctionCall, Name
from rparity._core.random.stream import Draws, Position
from rparity._core.values.frames import as_vector
from rparity._core.values.names import quoted_name
from rparity._core.values.vector import Vector

_LONGEST_INLINE_ARRAY = 30
_CODE_WIDTH = 70


@dataclass(frozen=True, eq=False)
class Call:
    """Who was asked for what, and which random numbers that took."""

    package: str  # the R package, such as "C50"
    function: str  # its function, such as "C5.0"
    request: Request
    # R's other arguments, under R's names; those that are None are left out.
    arguments: dict[str, Any] = field(default_factory=dict)
    # R's order of all arguments, in which it echoes a call; any others come last.
    order: tuple[str, ...] = ("formula", "data", "weights", "subset", "na.action")
    draws: Draws = field(default_factory=Draws)  # from `held_stream`, if the fit can draw
    made_factors: tuple[str, ...] = ()  # the columns that R needs as factors
    steps: tuple[FunctionCall, ...] = ()
    echoed: str | None = None  # R's own text, if R made the model
    origin: Formula | None = None  # that of the first fit, if `steps` changed the formula

    def then(self, function: str, /, *positional: Any, **named: Any) -> Self:
        """The call of a model derived from this one, as by `prune(m, cp = 0.02)`."""
        return replace(
            self, steps=(*self.steps, call_of(function, Name("m"), *positional, **named))
        )

    @property
    def packages(self) -> list[str]:
        """The packages that R must load."""
        formulas = filter(None, (self.request.formula, self.origin))
        others = {name for formula in formulas for name in packages_for(formula)} - {self.package}
        return [*sorted(others), self.package]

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
        if self.echoed is not None:
            return self.echoed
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
        own = self.draws.start
        if start or self.draws or (own.chosen and not own.draws):
            lines += seed_code(start or own)
        first = replace(self.request, formula=self.origin or self.request.formula)
        for call in (replace(self, request=first).expression(data_name), *self.steps):
            lines.append(f"m <- {_readable(call)}")
        return "\n".join(lines)

    def for_saving(self, with_rows: bool) -> Self:
        """The same call, with arguments that are no objects of an engine's own."""
        arguments = {name: _quoted(value) for name, value in self.arguments.items()}
        if not with_rows:
            rows = self.request.row_count
            for name, value in arguments.items():
                if isinstance(value, Vector) and (len(value) == rows or name in ROW_ARGUMENTS):
                    arguments[name] = Name(f".{name}")
        return replace(self, arguments=arguments)


def _quoted(value: Any) -> Expression | Vector | None:
    if value is None or isinstance(value, Vector):
        return value
    if _is_long(value) and np.ndim(value) == 1:
        vector = as_vector(value, "value")
        return replace(vector, kind="double") if vector.kind == "integer" else vector
    return quote(value)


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
