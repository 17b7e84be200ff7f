"""R's algebra of terms: what `+ - : * / ^ %in%` and the dot mean in a formula."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rparity._core.errors import FormulaError
from rparity._core.formula.deparse import deparse
from rparity._core.formula.syntax import (
    DOT,
    Chain,
    Expression,
    Formula,
    FunctionCall,
    Group,
    Keyword,
    Name,
    Number,
    String,
    Unary,
    joined,
    names_in,
)

MOST_TERMS = 50_000
_MOST_PRODUCTS = 5_000_000
_TERM_OPERATORS = frozenset(["+", "-", ":", "*", "/", "^", "%in%"])

Term = tuple[str, ...]
_Members = frozenset[int]


@dataclass(frozen=True)
class Terms:
    """A formula, expanded. A variable is any name or call, and is known by R's label for it."""

    formula: Formula  # with the dot written out
    has_dot: bool
    variables: dict[str, Expression]  # all on the right, removed ones too, by first mention
    terms: tuple[Term, ...]  # each a tuple of variables, in R's order
    intercept: bool
    offsets: tuple[str, ...]
    repeats_response: bool  # the response was also a term, and has been dropped from `terms`

    @property
    def labels(self) -> list[str]:
        """R's `term.labels`."""
        return [":".join(term) for term in self.terms]

    @property
    def inputs(self) -> list[str]:
        """The variables that are in some term."""
        used = {label for term in self.terms for label in term}
        return [label for label in self.variables if label in used]


def expand_terms(formula: Formula, columns: Sequence[str]) -> Terms:
    """The terms of `formula`; the dot stands for the `columns` that the response does not name."""
    return _expanded(formula, tuple(columns))


@functools.lru_cache(maxsize=256)
def _expanded(formula: Formula, columns: tuple[str, ...]) -> Terms:
    on_the_left = set(names_in(formula.response)) if formula.response else set()
    dot = [Name(column) for column in columns if column not in on_the_left]
    if "." in names_in(formula.right) and len(set(columns)) < len(columns):
        repeated = next(name for name in columns if list(columns).count(name) > 1)
        raise FormulaError(f"The data have several columns named {repeated!r}; rename them.")
    if "." in names_in(formula.right) and Name("") in dot:
        raise FormulaError("The data have a column without a name; name it or drop it.")
    right = _with_dot(formula.right, joined("+", [*dot]) if dot else Keyword("NULL"))
    algebra = _Algebra(formula.response)
    members = algebra.terms_of(right)
    labels = list(algebra.numbers)
    offsets = [label for label, variable in algebra.variables.items() if _is_offset(variable)]
    offset_numbers = {algebra.numbers[label] for label in offsets}
    response = frozenset([0]) if formula.response else None
    kept = [term for term in members if term != response and not term & offset_numbers]
    return Terms(
        formula=Formula(formula.response, right),
        has_dot="." in names_in(formula.right),
        variables=algebra.variables,
        terms=tuple(tuple(labels[n] for n in sorted(term)) for term in sorted(kept, key=len)),
        intercept=algebra.intercept,
        offsets=tuple(offsets),
        repeats_response=response in members,
    )


def _is_offset(variable: Expression) -> bool:
    return isinstance(variable, FunctionCall) and variable.function == "offset"


def _with_dot(expression: Expression, dot: Expression, *, bracketed: bool = False) -> Expression:
    match expression:
        case Name() if expression == DOT:
            return Group(dot) if bracketed and isinstance(dot, Chain) else dot
        case Group(inner):
            return Group(_with_dot(inner, dot))
        case Unary(operator, operand):
            return Unary(operator, _with_dot(operand, dot, bracketed=operator != "+"))
        case Chain(first, links) if links[0][0] in _TERM_OPERATORS:
            return Chain(
                _with_dot(first, dot, bracketed=links[0][0] != "+"),
                tuple((sign, _with_dot(part, dot, bracketed=sign != "+")) for sign, part in links),
            )
    return expression


class _Algebra:
    """Evaluates a right-hand side to terms, each a set of its variables' numbers."""

    def __init__(self, response: Expression | None) -> None:
        self.numbers = {deparse(response): 0} if response else {}
        self.variables: dict[str, Expression] = {}
        self.intercept = True
        self._products = 0

    def terms_of(self, expression: Expression, *, removed: bool = False) -> dict[_Members, None]:
        match expression:
            case Keyword("NULL"):
                return {}
            case Number(0 | 1 as value):
                self.intercept = bool(value) != removed
                return {}
            case Number() | String() | Keyword():
                raise FormulaError(
                    f"{deparse(expression)} cannot be a term of a formula. Put arithmetic "
                    "inside I(), and a column's name in back-ticks rather than quotes."
                )
            case Group(inner) | Unary("+", inner):
                return self.terms_of(inner, removed=removed)
            case Unary("-", inner):
                self.terms_of(inner, removed=not removed)
                return {}
            case Chain(first, links) if links[0][0] in _TERM_OPERATORS:
                terms = self.terms_of(first, removed=removed)
                for operator, operand in links:
                    terms = self._combined(terms, operator, operand, removed)
                    self._check_size(len(terms))
                return terms
        label = deparse(expression)
        self.variables.setdefault(label, expression)
        return {frozenset([self.numbers.setdefault(label, len(self.numbers))]): None}

    def _combined(
        self, left: dict[_Members, None], operator: str, operand: Expression, removed: bool
    ) -> dict[_Members, None]:
        if operator == "^":
            return self._power(left, operand)
        right = self.terms_of(operand, removed=removed != (operator == "-"))
        match operator:
            case "+":
                left.update(right)
                return left
            case "-":
                for term in right:
                    left.pop(term, None)
                return left
            case ":":
                return self._crossed(left, right)
            case "%in%":
                return self._crossed(left, [frozenset().union(*right)])
            case "*" if left:
                return left | right | self._crossed(left, right)
            case "/" if left:
                return left | self._crossed(right, [frozenset().union(*left)])
        return {}

    def _power(self, base: dict[_Members, None], exponent: Expression) -> dict[_Members, None]:
        if not isinstance(exponent, Number) or not 2 <= exponent.value < 2**31:
            raise FormulaError(
                f"The power ^{deparse(exponent)} of terms must be a number of at least 2. "
                "For arithmetic, use I()."
            )
        terms = base
        for _ in range(int(min(exponent.value, len(base) + 1)) - 1):
            terms = self._crossed(base, terms)
        return terms

    def _crossed(self, left: Iterable[_Members], right: Iterable[_Members]) -> dict[_Members, None]:
        terms: dict[_Members, None] = {}
        others = list(right)
        for term in left:
            terms.update(dict.fromkeys(term | other for other in others))
            self._products += len(others)
            self._check_size(len(terms))
        return terms

    def _check_size(self, count: int) -> None:
        if count > MOST_TERMS or self._products > _MOST_PRODUCTS:
            raise FormulaError(
                f"The formula expands to too many terms; the limit is {MOST_TERMS:,}. "
                "Lower the power, or cross fewer variables."
            )
