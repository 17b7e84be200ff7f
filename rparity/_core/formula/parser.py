"""R's text to a parse tree."""

import functools

from rparity._core.errors import FormulaError
from rparity._core.formula.lexer import lexemes
from rparity._core.formula.syntax import Expression, Formula, joined


def parse_formula(formula: str | Formula) -> Formula:
    """The formula that a text such as `"y ~ x"` holds."""
    if isinstance(formula, Formula):
        return formula
    if not isinstance(formula, str):
        raise FormulaError(f"formula must be text such as 'y ~ x', not {type(formula).__name__}.")
    parsed = parse_expression(formula)
    if not isinstance(parsed, Formula):
        raise FormulaError(f"{formula[:80]!r} is not a formula: it needs a ~, as in 'y ~ x'.")
    return parsed


@functools.lru_cache(maxsize=512)
def parse_expression(text: str) -> Expression:
    """The R expression that a text holds. Nothing is evaluated."""
    tokens = list(lexemes(text))
    # The commonest formula, `y ~ a + b`, has no precedence to settle, and spares a slow import.
    operands = [token.value for token in tokens[::2] if token.value is not None]
    signs = [token.text for token in tokens[1::2]]
    if len(operands) == len(signs) + 1 and signs == ["~", *"+" * (len(signs) - 1)][: len(signs)]:
        return Formula(operands[0], joined("+", operands[1:])) if signs else operands[0]
    from rparity._core.formula.precedence import tree_of

    return tree_of(text, tokens)
