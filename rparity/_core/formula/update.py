"""R's `update.formula`: a formula changed by another, in which the dot is the old side."""

from collections.abc import Mapping, Sequence

from rparity._core.formula.syntax import (
    DOT,
    Argument,
    Chain,
    Expression,
    Formula,
    FunctionCall,
    Group,
    Number,
    Unary,
    joined,
)
from rparity._core.formula.terms import Term, Terms, expand_terms

_ONE = Number(1.0, "1")


def updated_terms(old: Formula, change: Formula) -> Terms:
    """The terms of `old` after `change`. Their formula is written out term by term."""
    response = old.response
    if change.response is not None and old.response is not None:
        response = _substituted(change.response, old.response)
    terms = expand_terms(Formula(response, _substituted(change.right, Group(old.right))), [])
    return expand_terms(Formula(response, _written_out(terms)), [])


def term_expression(term: Term, variables: Mapping[str, Expression]) -> Expression:
    """A term as it stands in a formula."""
    return joined(":", [_bracketed(variables[label]) for label in term])


def change_of_terms(sign: str, terms: Sequence[Expression]) -> Formula:
    """The formula `~ . + a + b`, or with another `sign`."""
    return Formula(None, Chain(DOT, tuple((sign, term) for term in terms)) if terms else DOT)


def _written_out(terms: Terms) -> Expression:
    offsets = [(label,) for label in terms.offsets]
    first, *others = [term_expression(t, terms.variables) for t in [*terms.terms, *offsets]] or [
        _ONE
    ]
    links = [("+", other) for other in others] + [("-", _ONE)] * (not terms.intercept)
    return Chain(first, tuple(links)) if links else first


def _bracketed(expression: Expression) -> Expression:
    return Group(expression) if isinstance(expression, Chain | Unary) else expression


def _substituted(expression: Expression, old: Expression) -> Expression:
    def operand(part: Expression) -> Expression:
        return _bracketed(old) if part == DOT else _substituted(part, old)

    match expression:
        case Group(inner):
            return Group(_substituted(inner, old))
        case Unary(operator, inner):
            return Unary(operator, operand(inner))
        case Chain(first, links):
            return Chain(operand(first), tuple((sign, operand(part)) for sign, part in links))
        case FunctionCall(function, arguments, package):
            changed = (Argument(name, _substituted(value, old)) for name, value in arguments)
            return FunctionCall(function, tuple(changed), package)
    return old if expression == DOT else expression
