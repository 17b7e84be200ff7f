"""The parse tree of an R expression."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class Name:
    """A column, a value of `env`, or the dot."""

    name: str


@dataclass(frozen=True)
class Number:
    """A number without a sign; `source` is its spelling, from which R reads the same bits."""

    value: float
    source: str


@dataclass(frozen=True)
class String:
    """Text in quotes."""

    value: str


@dataclass(frozen=True)
class Keyword:
    """TRUE, FALSE, NA (also of a type, as `NA_real_`), NaN, Inf or NULL."""

    word: str


@dataclass(frozen=True)
class Group:
    """Brackets, which R's labels keep as written."""

    inner: "Expression"


@dataclass(frozen=True)
class Unary:
    """A sign or `!` before its operand."""

    operator: str
    operand: "Expression"


@dataclass(frozen=True)
class Chain:
    """Operands joined, from left to right, by operators of one precedence.

    It is flat so that a sum of thousands of terms needs no deep recursion.
    """

    first: "Expression"
    links: tuple[tuple[str, "Expression"], ...]


class Argument(NamedTuple):
    """One argument of a call."""

    name: str | None
    value: "Expression"


@dataclass(frozen=True)
class FunctionCall:
    """A call; `package` is the prefix of `splines::ns`."""

    function: str
    arguments: tuple[Argument, ...] = ()
    package: str | None = None
    is_constant: bool = field(default=False, compare=False)  # a vector, which wraps unindented


@dataclass(frozen=True)
class Formula:
    """The two sides of `~`."""

    response: "Expression | None"
    right: "Expression"


@dataclass(frozen=True)
class Foreign:
    """Code from a file of R's that can be shown but not evaluated, such as `d$x` or `d[1, ]`.

    Its pieces are written one after another, or in a block each on a line within braces.
    """

    pieces: tuple["str | Expression | tuple[Argument, ...]", ...]
    is_block: bool = False


Expression = (
    Name | Number | String | Keyword | Group | Unary | Chain | FunctionCall | Formula | Foreign
)
DOT = Name(".")
EMPTY = Keyword("")  # an index left out, as in x[, 1], which is a call of the function "["


def joined(operator: str, operands: list[Expression]) -> Expression:
    """The operands with `operator` between them."""
    first, *others = operands
    return Chain(first, tuple((operator, other) for other in others)) if others else first


def parts(expression: Expression) -> list[Expression]:
    """The expressions directly inside this one."""
    match expression:
        case Group(inner) | Unary(_, inner) | Formula(None, inner):
            return [inner]
        case Chain(first, links):
            return [first, *(operand for _, operand in links)]
        case FunctionCall(_, arguments):
            return [argument.value for argument in arguments]
        case Formula(response, right) if response:
            return [response, right]
    return []


def walk(expression: Expression) -> Iterator[Expression]:
    """This expression and all inside it, from left to right."""
    yield expression
    for part in parts(expression):
        yield from walk(part)


def names_in(expression: Expression) -> list[str]:
    """R's `all.vars`."""
    return list(dict.fromkeys(part.name for part in walk(expression) if isinstance(part, Name)))
