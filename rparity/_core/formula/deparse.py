"""A parse tree back to text, spaced and wrapped as R's `deparse` does it."""

import math

from rparity._core.formula.syntax import (
    Argument,
    Chain,
    Expression,
    Foreign,
    Formula,
    FunctionCall,
    Group,
    Keyword,
    Name,
    Number,
    String,
    Unary,
)
from rparity._core.values.format import number_label
from rparity._core.values.names import quoted_name, quoted_text

_UNSPACED = frozenset(["/", "^", ":", "%%", "%/%"])


def deparse(expression: Expression) -> str:
    """R's label for the expression, on one line, with numbers to 15 digits."""
    if isinstance(expression, Name):
        return quoted_name(expression.name)
    return " ".join(deparse_lines(expression, math.inf))


def deparse_lines(expression: Expression, cutoff: float = 60) -> list[str]:
    """R's `deparse(width.cutoff = cutoff)`."""
    return _Writer(cutoff, exact=False).lines_of(expression)


def r_code(expression: Expression, cutoff: float = math.inf) -> str:
    """Text from which R reads the very same expression."""
    return "\n".join(line.rstrip() for line in _Writer(cutoff, exact=True).lines_of(expression))


def variable_name(expression: Expression) -> str:
    """The name of a model frame's column: its label, but a bare name has no back-ticks."""
    return expression.name if isinstance(expression, Name) else deparse(expression)


class _Writer:
    def __init__(self, cutoff: float, *, exact: bool) -> None:
        self._cutoff = cutoff
        self._exact = exact
        self._lines: list[list[str]] = [[]]
        self._length = 0
        self._indent = 0
        self._blocks = 0

    def lines_of(self, expression: Expression) -> list[str]:
        self._expression(expression)
        return ["".join(line) for line in self._lines]

    def _write(self, text: str) -> None:
        if not self._lines[-1]:
            text = " " * (4 * min(self._indent, 4) + 2 * max(self._indent - 4, 0)) + text
        self._lines[-1].append(text)
        self._length += len(text)

    def _wrap(self, already_indented: bool) -> bool:
        """End a line that has passed the cutoff; returns whether the rest is indented."""
        if self._length <= self._cutoff:
            return already_indented
        self._indent += not already_indented
        self._new_line()
        return True

    def _new_line(self) -> None:
        self._lines.append([])
        self._length = 0

    def _expression(self, expression: Expression) -> None:
        match expression:
            case Name(name):
                self._write(quoted_name(name))
            case Number(value, source):
                self._write(source if self._exact or source[-1] == "L" else number_label(value))
            case String(value):
                self._write(quoted_text(value))
            case Keyword(word):
                self._write(word)
            case Group(inner):
                self._write("(")
                self._expression(inner)
                self._write(")")
            case Unary(operator, operand):
                self._write(operator)
                self._expression(operand)
            case Chain(first, links):
                self._expression(first)
                for operator, operand in links:
                    self._link(operator, operand)
            case FunctionCall("[", (target, *indices)):
                self._pieces((target.value, "[", tuple(indices), "]"))
            case FunctionCall("if", (test, then, *otherwise)) if len(otherwise) < 2:
                self._conditional(test.value, then.value, *(part for _, part in otherwise))
            case FunctionCall(function, arguments, package, is_constant):
                self._write(f"{quoted_name(package)}::" if package else "")
                self._write(f"{quoted_name(function)}(")
                self._arguments(arguments, indented=is_constant)
                self._write(")")
            case Formula(None, right):
                self._expression(Unary("~", right))
            case Formula(response, right) if response:
                self._expression(Chain(response, (("~", right),)))
            case Foreign(pieces, is_block):
                (self._block if is_block else self._pieces)(pieces)

    def _pieces(self, pieces: tuple[str | Expression | tuple[Argument, ...], ...]) -> None:
        for piece in pieces:
            if isinstance(piece, str):
                self._write(piece)
            elif isinstance(piece, tuple):
                self._arguments(piece)
            else:
                self._expression(piece)

    def _block(self, statements: tuple[str | Expression | tuple[Argument, ...], ...]) -> None:
        self._write("{")
        self._indent += 1
        self._blocks += 1
        for statement in statements:
            self._new_line()
            self._pieces((statement,))
        self._indent -= 1
        self._blocks -= 1
        self._new_line()
        self._write("}")

    def _conditional(self, test: Expression, then: Expression, *otherwise: Expression) -> None:
        """Within braces, each branch has a line of its own."""
        self._pieces(("if (", test, ") "))
        steps_in = self._blocks > 0 and not (isinstance(then, Foreign) and then.is_block)
        if steps_in:
            self._new_line()
        self._indent += steps_in
        self._expression(then)
        self._indent -= steps_in
        for branch in otherwise:
            if self._blocks:
                self._new_line()
            self._pieces(("else " if self._blocks else " else ", branch))

    def _link(self, operator: str, operand: Expression) -> None:
        self._write(operator if operator in _UNSPACED else f" {operator} ")
        indented = operator not in _UNSPACED and self._wrap(False)
        self._expression(operand)
        self._indent -= indented

    def _arguments(self, arguments: tuple[Argument, ...], *, indented: bool = False) -> None:
        indent = self._indent
        for place, (name, value) in enumerate(arguments):
            if place:
                self._write(", ")
                indented = self._wrap(indented)
            if name is not None:
                self._write(f"{quoted_name(name)} = ")
            self._expression(value)
        self._indent = indent
