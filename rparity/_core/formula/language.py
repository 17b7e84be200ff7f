"""The calls and constants of a file of R's as parse trees, which deparse as they do in R."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from rparity._core.formula.bases import Constants
from rparity._core.formula.quote import call_of, quote
from rparity._core.formula.syntax import (
    EMPTY,
    Argument,
    Chain,
    Expression,
    Foreign,
    Formula,
    FunctionCall,
    Group,
    Keyword,
    Name,
    Unary,
    names_in,
)
from rparity._core.rfile.objects import NUMBERS, RObject
from rparity._core.values.format import number_label
from rparity._core.values.names import quoted_name
from rparity._core.values.vector import Vector

# Loosest first. "%%" stands for every %name%, and "sign" for the unary + and -.
_LEVELS = (
    *(("?",), ("=",), ("<-", "<<-", ":="), ("~",), ("|", "||"), ("&", "&&"), ("!",)),
    *(("==", "!=", "<", "<=", ">", ">="), ("+", "-"), ("*", "/"), ("%%",), (":",)),
    *(("sign",), ("^",), ("$", "@"), ("::", ":::")),
)
_PRECEDENCE = {operator: level for level, operators in enumerate(_LEVELS) for operator in operators}
_TIGHTEST = len(_LEVELS)
_UNEVALUATED = {
    **{operator: operator for operator in ("$", "@", "::", ":::", "?")},
    **{operator: f" {operator} " for operator in ("=", "<-", "<<-", ":=")},
}
_MISSING = {
    "logical": "NA",
    "integer": "NA_integer_",
    "double": "NA_real_",
    "character": "NA_character_",
}
_SHOWN_ATTRIBUTES = ("dim", "dimnames", "levels", "class", "row.names")


def expression_of(item: RObject) -> Expression:
    """Any object as R code. What formulas cannot evaluate, such as `d[1, ]`, is `Foreign`."""
    if item.type == "symbol":
        return Name(item.value) if item.value else EMPTY
    if item.type == "language":
        return _call(item)
    if item.type in NUMBERS or item.type in ("character", "list", "expression", "pairlist"):
        shown = [(name, item.attr(name)) for name in item.attributes if name in _SHOWN_ATTRIBUTES]
        arguments = (Argument(None, _constant(item)), *_arguments(shown))
        return FunctionCall("structure", arguments) if shown else arguments[0].value
    if item.type == "complex" and len(item) == 1:
        real, imaginary = item.value[0].real, item.value[0].imag
        sign = "-" if imaginary < 0 else "+"
        return Foreign((f"{number_label(real)}{sign}{number_label(abs(imaginary))}i",))
    return Foreign((f"<{item.type}>",)) if item else Keyword("NULL")


def _constant(item: RObject) -> Expression:
    if item.type in ("list", "expression", "pairlist"):
        return FunctionCall(item.type, _arguments(item.items()))
    if not len(item):
        return call_of("numeric" if item.type == "double" else item.type, 0)
    vector = RObject(item.type, item.value).vector()
    if any(item.attr("names").labels()):
        cells = (quote(vector.take(np.array([place]))) for place in range(len(vector)))
        return FunctionCall("c", tuple(map(Argument, [n or None for n in item.names], cells)))
    if vector.kind == "integer" and len(vector) > 1 and (np.diff(vector.values) == 1).all():
        first, last = (quote(Vector("double", vector.values[[end]])) for end in (0, -1))
        return Chain(first, ((":", last),))
    if len(vector) == 1 and vector.missing()[0]:
        # R's NA is the NaN whose lower bits read 1954.
        is_nan = item.type == "double" and item.value.view(np.uint64)[0] % 2**32 != 1954
        return Keyword("NaN" if is_nan else _MISSING[vector.kind])
    quoted = quote(vector)
    return replace(quoted, is_constant=True) if isinstance(quoted, FunctionCall) else quoted


def _arguments(items: list[tuple[str, RObject]]) -> tuple[Argument, ...]:
    return tuple(Argument(name or None, expression_of(part)) for name, part in items)


def _operator(item: RObject) -> tuple[str, int]:
    """The name of a call's function, and how tightly it binds."""
    if item.type != "language" or item[0].type != "symbol":
        return "", 0 if item.type == "complex" else _TIGHTEST
    name = item[0].value
    if len(item) == 2 and name in ("+", "-", "!", "~"):
        return name, _PRECEDENCE["sign" if name in "+-" else name]
    key = "%%" if len(name) > 1 and name[0] == name[-1] == "%" else name
    is_binary = len(item) == 3 and name not in ("!", "sign")
    return name, _PRECEDENCE.get(key, _TIGHTEST) if is_binary else _TIGHTEST


def _operand(item: RObject, least: int, *, on_the_right: bool = False) -> Expression:
    """In brackets if it binds less tightly, as in a call that a program built."""
    is_prefixed = item.type == "language" and len(item) < 3
    is_bare = _operator(item)[1] >= least or (on_the_right and is_prefixed)
    return expression_of(item) if is_bare else Group(expression_of(item))


def _call(item: RObject) -> Expression:
    name, level = _operator(item)
    if level < _TIGHTEST:
        return _operation(item, name, level)
    given = item.items()[1:]
    if name == "(" and len(given) == 1:
        return Group(expression_of(item[1]))
    if name in ("[", "[[") and given:
        target = _operand(item[1], _PRECEDENCE["$"])
        if name == "[":
            return FunctionCall(name, (Argument(None, target), *_arguments(given[1:])))
        return Foreign((target, name, _arguments(given[1:]), "]]"))
    if construct := _construct(name, [part for _, part in given]):
        return construct
    if name:
        return FunctionCall(name, _arguments(given))
    if _operator(item[0]) == ("::", _PRECEDENCE["::"]):
        return FunctionCall(item[0][2].item(), _arguments(given), item[0][1].item())
    return Foreign((_operand(item[0], _PRECEDENCE["$"]), "(", _arguments(given), ")"))


def _operation(item: RObject, name: str, level: int) -> Expression:
    if len(item) == 2:
        operand = _operand(item[1], level, on_the_right=True)
        return Formula(None, operand) if name == "~" else Unary(name, operand)
    if name == "~":
        return Formula(expression_of(item[1]), expression_of(item[2]))
    if name in _UNEVALUATED:
        return Foreign((_operand(item[1], level), _UNEVALUATED[name], expression_of(item[2])))
    if name == "^":
        exponent = _operand(item[2], level, on_the_right=True)
        return Chain(_operand(item[1], level + 1), ((name, exponent),))
    links = []
    while item.type == "language" and _operator(item)[1] == level and len(item) == 3:
        links.append((item[0].value, _operand(item[2], level + 1, on_the_right=True)))
        item = item[1]
    return Chain(_operand(item, level), tuple(reversed(links)))


def _construct(name: str, parts: list[RObject]) -> Foreign | None:
    match name, parts:
        case "{", _:
            return Foreign(tuple(map(expression_of, parts)), is_block=True)
        case "function", [formals, body, *_]:
            arguments = tuple(
                Argument(key, expression_of(default))
                if default.type != "symbol" or default.value
                else Argument(None, Name(key))
                for key, default in formals.items()
            )
            return Foreign(("function(", arguments, ") ", expression_of(body)))
        case "while", [test, body]:
            return Foreign(("while (", expression_of(test), ") ", expression_of(body)))
        case "for", [variable, values, body]:
            head = (f"for ({quoted_name(variable.item())} in ", expression_of(values), ") ")
            return Foreign((*head, expression_of(body)))
    return None


def fitted_in_r(
    variable: Expression, predvar: RObject, env: Collection[str]
) -> tuple[Expression, Constants]:
    """A variable and the constants that R wrote into its call, as `poly(x, 2, coefs = ...)`."""
    if not isinstance(variable, FunctionCall) or predvar.type != "language":
        return variable, {}
    settings: dict[str, Any]
    if variable.function == "poly" and (coefs := predvar.get("coefs")):
        parts = [
            {"centres": part["alpha"].numbers(), "squares": part["norm2"].numbers()[1:]}
            for part in ([coefs] if "alpha" in coefs else coefs)
        ]
        constants: Constants = parts[0] if "alpha" in coefs else {"parts": parts}
        settings = {"degree": len(parts[0]["centres"])}
        if len(parts) > 1:
            return variable, constants
    elif variable.function in ("ns", "bs") and predvar.get("Boundary.knots").type in NUMBERS:
        degree = int(predvar["degree"].item()) if variable.function == "bs" else 3
        ends = np.repeat(predvar["Boundary.knots"].numbers(), min(degree, 1000) + 1)
        constants = {"knots": np.sort(np.append(ends, predvar["knots"].numbers()))}
        settings = {"intercept": bool(predvar["intercept"].item())}
        settings |= {"degree": degree} if variable.function == "bs" else {}
    elif variable.function == "scale" and ("center" in predvar or "scale" in predvar):
        center, scale = predvar.get("center"), predvar.get("scale")
        constants = {"center": _fixed(center, 0.0), "scale": _fixed(scale, 1.0)}
        settings = {}
    else:
        return variable, {}
    first, *options = variable.arguments
    if all(name in (*env, "T", "F") for _, part in options for name in names_in(part)):
        return variable, constants
    # The script's own values, as in `ns(x, df = k)`, are gone, and the constants stand for them.
    return call_of(variable.function, first.value, **settings), constants


def _fixed(option: RObject, if_false: float) -> Any:
    if option.type not in ("double", "integer"):
        return if_false
    return option.item() if len(option) == 1 else option.numbers()
