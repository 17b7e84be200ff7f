"""Tokens to a parse tree, by formulaic's operator-precedence parser with R's operators."""

from collections.abc import Iterator

from formulaic.errors import FormulaSyntaxError
from formulaic.parser.algos import tokens_to_ast
from formulaic.parser.types import ASTNode, Operator, OperatorResolver, Token

from rparity._core.errors import FormulaError
from rparity._core.formula.lexer import Lexeme, check_nesting
from rparity._core.formula.syntax import (
    Argument,
    Chain,
    Expression,
    Formula,
    FunctionCall,
    Group,
    Name,
    String,
    Unary,
)

# Loosest first. Signs share the level of ^, so that both -x^2 and 2^-x are read as in R.
_PRECEDENCE = (
    (",",),
    ("=",),
    ("~", "prefix~"),
    ("|",),
    ("&",),
    ("prefix!",),
    ("==", "!=", "<", "<=", ">", ">="),
    ("+", "-"),
    ("*", "/"),
    ("%in%", "%%", "%/%"),
    (":",),
    ("^", "prefix-", "prefix+"),
    ("call(", "call[", "prefix("),
)
_LOOSER_THAN_NEGATION = frozenset(",=~|&")


class _ROperators(OperatorResolver):
    @property
    def operators(self) -> list[Operator]:
        return [
            Operator(
                symbol,
                arity=1 if symbol.startswith("prefix") else 2,
                precedence=precedence,
                associativity="right" if symbol.startswith(("prefix", "^")) else "left",
                fixity="prefix" if symbol.startswith("prefix") else "infix",
            )
            for precedence, symbols in enumerate(_PRECEDENCE)
            for symbol in symbols
        ]


class _Operand(Token):
    def __init__(self, value: Expression | None) -> None:
        super().__init__("operand", kind="value")
        self.value = value


_OPERATORS = _ROperators()


def tree_of(text: str, tokens: list[Lexeme]) -> Expression:
    """The expression that the tokens of `text` make."""
    try:
        tree = tokens_to_ast(_tokens(tokens), _OPERATORS)
    except FormulaSyntaxError:
        raise FormulaError(f"Cannot read {text[:80]!r}: a ~ follows another operator.") from None
    return _converted(tree, 0)


def _tokens(lexemes: list[Lexeme]) -> Iterator[Token]:
    previous_role = ""
    # The parser takes no ! after a tighter operator, so each gets brackets as far as it reaches.
    negations = [0]  # those still open, within each of the text's own brackets
    for role, word, value in [*lexemes, Lexeme("close", "")]:
        if role == "close" or (role == "infix" and word in _LOOSER_THAN_NEGATION):
            yield from [Token(")", kind="context")] * negations[-1]
            negations[-1] = 0
        if role == "operand":
            yield _Operand(value)
        elif role == "infix":
            yield Token(word, kind="operator")
        elif role == "prefix":
            if word == "!":
                negations[-1] += 1
                yield Token("(", kind="context")
            yield Token(f"prefix{word}", kind="operator")
        elif role != "close":
            # The parser drops brackets, so an operator before each keeps what it meant.
            yield Token(f"call{word}" if role == "call" else "prefix(", kind="operator")
            yield Token("(", kind="context")
            negations.append(0)
        elif word:
            yield from [_Operand(None)] * (previous_role == "call")
            yield Token(")", kind="context")
            negations.pop()
        previous_role = role


def _converted(node: object, depth: int) -> Expression:
    check_nesting(depth)
    if isinstance(node, _Operand) and node.value is not None:
        return node.value
    assert isinstance(node, ASTNode)
    symbol, operands = node.operator.symbol, list(node.args)
    if symbol in (",", "="):
        hint = " Use == to compare." if symbol == "=" else ""
        raise FormulaError(f"The formula has a {symbol!r} outside a function's brackets.{hint}")
    if symbol.startswith("call"):
        target, arguments = _converted(operands[0], depth + 1), _arguments(operands[1], depth + 1)
        if symbol == "call[":
            return FunctionCall("[", (Argument(None, target), *arguments))
        assert isinstance(target, Name)
        package, _, function = target.name.rpartition("::")
        return FunctionCall(function, arguments, package or None)
    if symbol.endswith("~"):
        *left, right = (_converted(operand, depth + 1) for operand in operands)
        return Formula(left[0] if left else None, right)
    if symbol.startswith("prefix"):
        inner = _converted(operands[0], depth + 1)
        return Group(inner) if symbol == "prefix(" else Unary(symbol[-1], inner)
    first, links = _left_spine(node)
    return Chain(
        _converted(first, depth + 1),
        tuple((operator, _converted(operand, depth + 1)) for operator, operand in links),
    )


def _left_spine(node: ASTNode) -> tuple[object, list[tuple[str, object]]]:
    """The operands of a run of infix operators of one precedence."""
    precedence, links = node.operator.precedence, []
    left: object = node
    while isinstance(left, ASTNode) and left.operator.precedence == precedence:
        operator = left.operator.symbol
        left, right = left.args
        links.append((operator, right))
    return left, links[::-1]


def _arguments(inside: object, depth: int) -> tuple[Argument, ...]:
    items = [] if isinstance(inside, _Operand) and inside.value is None else [inside]
    if isinstance(inside, ASTNode) and inside.operator.symbol == ",":
        first, links = _left_spine(inside)
        items = [first, *(item for _, item in links)]
    return tuple(_argument(item, depth) for item in items)


def _argument(node: object, depth: int) -> Argument:
    match node:
        case ASTNode(
            operator=Operator(symbol="="),
            args=[_Operand(value=Name(name) | String(name)), value],
        ):
            return Argument(name, _converted(value, depth))
    return Argument(None, _converted(node, depth))
