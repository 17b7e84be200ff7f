"""R's text to tokens, each checked against the one before it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rparity._core.errors import FormulaError
from rparity._core.formula.syntax import EMPTY, Expression, Keyword, Name, Number, String
from rparity._core.values.decimals import UNSIGNED_NUMBER, read_number

LONGEST_TEXT = 200_000
DEEPEST_NESTING = 100

_KEYWORDS = frozenset(
    ["TRUE", "FALSE", "NA", "NA_integer_", "NA_real_", "NA_character_", "NaN", "Inf", "NULL"]
)
_NAME = r"(?:[^\W\d_]|\.)[\w.\u0300-\u036f]*"
_TOKEN = re.compile(
    rf"""(?P<space>\s+)
    | (?P<number>(?:{UNSIGNED_NUMBER})L?)
    | (?P<name>(?:{_NAME}::)?{_NAME})
    | (?P<quoted>`(?:[^`\\]|\\.)+`|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    | (?P<sign>%in%|%%|%/%|\*\*|[<>=!]=|<(?!-)|[-+*/^:~>!&|=,()\[\]])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(u\{?[0-9a-fA-F]{1,4}\}?|x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", re.DOTALL)
_ESCAPED = dict(zip("abfnrtv\\'\"` ", "\a\b\f\n\r\t\v\\'\"` ", strict=True))
_HINTS = {
    "$": "Name the column alone, without the data frame and $.",
    "_": "A name that begins with _ needs back-ticks.",
    "<": "R reads <- as an assignment; write < - to compare with a negative number.",
    **dict.fromkeys("`'\"", "The quotation is empty or not closed."),
}


class Lexeme(NamedTuple):
    """A token. A "call" bracket follows what is called or indexed, unlike a "group"."""

    role: Literal["operand", "prefix", "infix", "call", "group", "close"]
    text: str
    value: Expression | None = None


def lexemes(text: str) -> Iterator[Lexeme]:
    """The tokens of `text`, in an order that is known to be grammatical."""
    if len(text) > LONGEST_TEXT:
        raise FormulaError(
            f"The formula has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}. "
            "Write . for all other columns."
        )
    previous, place, signs = Lexeme("infix", ""), 0, 0
    closers: list[str] = []  # for the brackets that are open
    while place < len(text):
        match = _TOKEN.match(text, place)
        if not match:
            raise _unexpected(text, place, text[place], _HINTS.get(text[place], ""))
        if match.lastgroup != "space":
            if closers[-1:] == ["]"] and match[0] in ",]" and previous.text in ("[", ","):
                yield (previous := Lexeme("operand", "", EMPTY))
            previous = _lexeme(match, previous, closers)
            if previous.role in ("call", "group"):
                closers.append("]" if previous.text == "[" else ")")
            elif previous.role == "close":
                closers.pop()
            signs = signs + 1 if previous.role == "prefix" else 0
            check_nesting(len(closers) + signs)
            yield previous
        place = match.end()
    if closers or previous.role not in ("operand", "close"):
        lack = "a closing bracket" if closers else "a name or value"
        raise FormulaError(f"{_excerpt(text, place)} ends too soon: {lack} is missing.")


def check_nesting(depth: int) -> None:
    """Refuse a depth at which recursion would fail."""
    if depth > DEEPEST_NESTING:
        raise FormulaError(
            f"The formula nests brackets or operators more than {DEEPEST_NESTING} deep, "
            "which is the limit."
        )


def _lexeme(match: re.Match[str], previous: Lexeme, closers: list[str]) -> Lexeme:
    word = match[0]
    after_operand = previous.role in ("operand", "close")
    hint = ""
    if match.lastgroup != "sign":
        if not after_operand:
            return Lexeme("operand", word, _operand(str(match.lastgroup), word))
        hint = "A name with blanks or signs in it needs back-ticks, as in `car weight`."
    elif word == "(":
        if not after_operand or isinstance(previous.value, Name):
            return Lexeme("call" if after_operand else "group", word)
    elif word == "[":
        if after_operand:
            return Lexeme("call", word)
        hint = "Name a column alone, without its data frame and [[."
    elif word in ")]":
        if closers[-1:] == [word] and (after_operand or previous.role == "call"):
            return Lexeme("close", word)
    elif after_operand and word != "!":
        return Lexeme("infix", "^" if word == "**" else word)
    elif not after_operand and word in ("+", "-", "!", "~"):
        return Lexeme("prefix", word)
    raise _unexpected(match.string, match.start(), word, hint)


def _operand(kind: str, word: str) -> Expression:
    if kind == "number":
        return Number(read_number(word.removesuffix("L")), word)
    if kind == "name":
        return Keyword(word) if word in _KEYWORDS else Name(word)
    content = _ESCAPE.sub(_unescaped, word[1:-1])
    return Name(content) if word[0] == "`" else String(content)


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    if code in _ESCAPED:
        return _ESCAPED[code]
    if code[0] in "01234567":
        return chr(int(code, 8))
    if len(code) > 1:
        return chr(int(code[1:].strip("{}"), 16))
    raise FormulaError(f"R has no escape \\{code}; write \\\\ for a backslash.")


def _unexpected(text: str, place: int, word: str, hint: str) -> FormulaError:
    where = f"at character {place + 1} of {_excerpt(text, place)}"
    return FormulaError(f"Unexpected {word[:40]!r} {where}. {hint}".rstrip())


def _excerpt(text: str, place: int) -> str:
    start, end = max(0, place - 60), place + 20
    return repr("..." * (start > 0) + text[start:end] + "..." * (end < len(text)))
