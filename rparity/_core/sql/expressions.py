"""SQL expressions with Python's operators, in which a Python number or bool is a constant."""

import functools
import math
import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any

from sqlglot import exp

from rparity._core.errors import DataError

_OPERATORS: dict[type[exp.Expression], int] = {
    exp.Or: 1,
    exp.And: 2,
    exp.Not: 3,
    **dict.fromkeys([exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Is, exp.In], 4),
    exp.Add: 5,
    exp.Sub: 5,
    exp.Mul: 6,
    exp.Div: 6,
    exp.Neg: 7,
}
_COMPARISON = 4
_ATOM = 9


def _binary(kind: type[exp.Expression], *, reflected: bool = False) -> Callable[..., "Sql"]:
    def method(self: "Sql", other: "Term") -> "Sql":
        left, right = (sql(other), self) if reflected else (self, sql(other))
        rank = _OPERATORS[kind]
        # Brackets on the right keep the order of rounding.
        left, right = left.bracketed(rank + (rank == _COMPARISON)), right.bracketed(rank + 1)
        flags = {"typed": True} if kind is exp.Div else {}
        node = kind(this=left.node, expression=right.node, **flags)
        return Sql(node, [left, right], depth=max(left.depth, right.depth))

    return method


class Sql:
    """A value for each row: a double, a whole number, a text or a condition. NULL is missing."""

    __array_ufunc__ = None  # so that NumPy's numbers leave the operator to this class

    def __init__(
        self, node: exp.Expression, parts: Sequence["Sql"] = (), *, depth: int | None = None
    ) -> None:
        self.node = node
        self.steps: frozenset[int] = frozenset().union(*(part.steps for part in parts))
        self.size: int = 1 + sum(part.size for part in parts)
        nested = max((part.depth + 1 for part in parts), default=0)
        self.depth: int = nested if depth is None else depth

    __add__, __radd__ = _binary(exp.Add), _binary(exp.Add, reflected=True)
    __sub__, __rsub__ = _binary(exp.Sub), _binary(exp.Sub, reflected=True)
    __mul__, __rmul__ = _binary(exp.Mul), _binary(exp.Mul, reflected=True)
    __truediv__, __rtruediv__ = _binary(exp.Div), _binary(exp.Div, reflected=True)
    __and__, __rand__ = _binary(exp.And), _binary(exp.And, reflected=True)
    __or__, __ror__ = _binary(exp.Or), _binary(exp.Or, reflected=True)
    __lt__, __le__ = _binary(exp.LT), _binary(exp.LTE)
    __gt__, __ge__ = _binary(exp.GT), _binary(exp.GTE)
    __eq__, __ne__ = _binary(exp.EQ), _binary(exp.NEQ)  # type: ignore[assignment]

    def __neg__(self) -> "Sql":
        return Sql(exp.Neg(this=self.bracketed(_ATOM).node), [self])

    def __invert__(self) -> "Sql":
        return Sql(exp.Not(this=self.bracketed(_ATOM).node), [self])

    def __bool__(self) -> bool:
        raise TypeError("An SQL expression has no truth value in Python.")

    def is_null(self) -> "Sql":
        """Whether the value is missing."""
        return Sql(exp.Is(this=self.bracketed(_ATOM).node, expression=exp.Null()), [self])

    def among(self, values: Iterable["Term"]) -> "Sql":
        """Whether it equals one of the constants; NULL if it is missing."""
        items = [sql(value).node for value in values]
        if len(items) < 2:
            return self == Sql(items[0]) if items else self != self
        return Sql(exp.In(this=self.bracketed(_ATOM).node, expressions=items), [self])

    def cast(self, type: str) -> "Sql":
        """As the type of that name in the dialect."""
        return Sql(_cast(self.node, type), [self])

    def bracketed(self, rank: int) -> "Sql":
        """In brackets, if its operator binds less tightly than that rank."""
        if _OPERATORS.get(type(self.node), _ATOM) >= rank:
            return self
        return Sql(exp.Paren(this=self.node), [self])


Term = Sql | float | str | None


class Double(exp.Expression):
    """A constant, which each dialect writes so that its parser gives these very bits."""

    arg_types = {"this": True}  # noqa: RUF012


def sql(value: Term) -> Sql:
    """An expression as it is, or a constant. An int is a whole number, and NaN is NULL."""
    if isinstance(value, Sql):
        return value
    if value is None:
        return Sql(exp.Null())
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, bool):
        return Sql(exp.Boolean(this=value))
    if isinstance(value, int):
        return Sql(exp.Literal.number(value))
    return Sql(Double(this=float(value)))


def call(function: str, *arguments: Term) -> Sql:
    """A function that has this name in the dialect."""
    parts = list(map(sql, arguments))
    return Sql(exp.Anonymous(this=function, expressions=[part.node for part in parts]), parts)


def case(choices: Iterable[tuple[Sql | bool, Term]], otherwise: Term = None) -> Any:
    """The value beside the first condition that holds."""
    open_choices = []
    for condition, value in choices:
        if isinstance(condition, Sql):
            open_choices.append((condition, value))
        elif condition:
            otherwise = value
            break
    return _case(None, open_choices, otherwise) if open_choices else otherwise


def looked_up(key: Term, values: Iterable[tuple[int, Term]]) -> Sql:
    """The value beside the key, or NULL."""
    return _case(sql(key), list(values), None)


def any_of(conditions: Iterable[Sql | bool]) -> Sql | bool:
    """Whether one of them holds."""
    return _joined(operator.or_, conditions, decisive=True)


def all_of(conditions: Iterable[Sql | bool]) -> Sql | bool:
    """Whether all of them hold."""
    return _joined(operator.and_, conditions, decisive=False)


def decimal(value: float) -> str:
    """Digits of a finite double, so near to it that even SQLite's parser rounds them back."""
    text = repr(value)
    if abs(Fraction(text) - Fraction(value)) > 0.4 * math.ulp(value):
        text = f"{value:.19g}"
    return text if "e" in text else f"{text.removesuffix('.0')}e0"


def checked_text(text: str) -> str:
    """A name or level, unless it would cut the statement short."""
    if "\0" in text:
        raise DataError(f"SQL cannot hold the character NUL, which is in {text!r}.")
    return text


def _text(text: str) -> Sql:
    # Spark replaces ${name} by a setting or an environment variable, even within quotes.
    before, found, after = checked_text(text).partition("${")
    if not found:
        return Sql(exp.Literal.string(text))
    joined = exp.DPipe(this=_text(f"{before}$").node, expression=_text(f"{{{after}").node)
    return Sql(exp.Paren(this=joined))


def _cast(node: exp.Expression, type: str) -> exp.Expression:
    return exp.Cast(this=node, to=exp.DataType(this=exp.DataType.Type.USERDEFINED, kind=type))


def _case(key: Sql | None, choices: Sequence[tuple[Term, Term]], otherwise: Term) -> Sql:
    pairs = [(sql(test), sql(value)) for test, value in choices]
    default = None if otherwise is None else sql(otherwise)
    node = exp.Case(
        this=None if key is None else key.node,
        ifs=[exp.If(this=test.node, true=value.node) for test, value in pairs],
        default=None if default is None else default.node,
    )
    parts = [key, *(part for pair in pairs for part in pair), default]
    return Sql(node, [part for part in parts if part is not None])


def _joined(join: Callable[..., Sql], conditions: Iterable[Sql | bool], decisive: bool) -> Any:
    given = list(conditions)
    if any(condition is decisive for condition in given):
        return decisive
    unknown = [condition for condition in given if isinstance(condition, Sql)]
    return functools.reduce(join, unknown) if unknown else not decisive
