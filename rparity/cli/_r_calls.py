"""The calls in an R script, found in its tokens. Nothing is run."""

import re
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from pygments.lexer import inherit
from pygments.lexers.r import SLexer
from pygments.token import Comment, Name, String, Whitespace, _TokenType

_CHUNK = re.compile(r"^[ \t]*```+ *\{r\b[^\n]*\n(.*?)^[ \t]*```", re.MULTILINE | re.DOTALL)
_PIPES = ("%>%", "%<>%", "%T>%")
_KEYWORDS = "if|else|for|while|repeat|in|next|break|function"


class _Lexer(SLexer):
    """Pygments' own knows neither raw strings nor names beyond ASCII."""

    tokens: ClassVar = {
        "statements": [
            (r"""[rR](["'])(-*)(?:\([\s\S]*?\)|\[[\s\S]*?\]|\{[\s\S]*?\})\2\1""", String),
            (r""""(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*'""", String),
            (rf"(?!(?:{_KEYWORDS})(?![\w.]))(?:[^\W\d_]|\.(?!\d))[\w.]*", Name),
            inherit,
        ]
    }


class _Token(NamedTuple):
    kind: _TokenType
    text: str
    line: int


@dataclass
class RCall:
    """One call of a function."""

    name: str
    line: int
    package: str = ""  # if written before `::`
    in_formula: bool = False
    # The first token of each argument, by name; an unnamed first one is under "".
    arguments: dict[str, str] = field(default_factory=dict)


@dataclass
class _Bracket:
    call: RCall | None = None
    within_formula: bool = False
    is_round: bool = False  # or square: a line break in it ends nothing
    after_tilde: bool = False
    calls_in_argument: list[RCall] = field(default_factory=list)

    def end_argument(self) -> None:
        self.after_tilde, self.calls_in_argument = False, []


def code_chunks(document: str) -> str:
    """The R code of an R Markdown or Quarto document, on the same lines."""
    lines = [""] * (document.count("\n") + 1)
    for chunk in _CHUNK.finditer(document):
        first, code = document.count("\n", 0, chunk.start(1)), chunk[1].split("\n")
        lines[first : first + len(code)] = code
    return "\n".join(lines)


def read_calls(code: str) -> tuple[list[RCall], set[str]]:
    """The calls in the order of the text, and the names of the functions that it defines."""
    blank = _Token(Whitespace, "", 0)
    tokens = [blank, blank, *_tokens(code), blank, blank]
    calls: list[RCall] = []
    defined, brackets = set(), [_Bracket()]
    for place in range(2, len(tokens) - 2):
        second_last, last, token, following, after = tokens[place - 2 : place + 3]
        inner = brackets[-1]
        if not inner.is_round and token.line > last.line and _can_end(last):
            inner.end_argument()
        in_formula = inner.within_formula or inner.after_tilde
        if token.kind in Name and _is_called(last, following):
            package = second_last.text if last.text in ("::", ":::") else ""
            calls.append(RCall(token.text.strip("`"), token.line, package, in_formula))
            for bracket in brackets:
                bracket.calls_in_argument.append(calls[-1])
        elif token.text in ("(", "[", "{"):
            is_call = token.text == "(" and last.kind in Name and _is_called(second_last, token)
            brackets.append(_Bracket(calls[-1] if is_call else None, in_formula, token.text != "{"))
            if is_call and after.text != "=":
                calls[-1].arguments[""] = following.text
        elif token.text in (")", "]", "}"):
            brackets = brackets[:-1] or brackets
        elif token.text in (",", ";", "<-"):
            inner.end_argument()
        elif token.text == "~":
            inner.after_tilde = True
            for call in inner.calls_in_argument:  # those of the response
                call.in_formula = True
        if following.text == "=" and inner.call and last.text in ("(", ","):
            inner.call.arguments[token.text.strip("`\"'")] = after.text
        elif following.text in ("<-", "<<-", "=") and after.text in ("function", "\\"):
            defined.add(token.text.strip("`\"'"))
    return calls, defined


def _tokens(code: str) -> list[_Token]:
    tokens, line = [], 1
    for _, kind, text in _Lexer().get_tokens_unprocessed(code):
        if text in ("[[", "]]"):
            tokens += [_Token(kind, text[0], line)] * 2
        elif kind not in Whitespace and kind not in Comment:
            tokens.append(_Token(kind, text, line))
        line += text.count("\n")
    return tokens


def _is_called(last: _Token, following: _Token) -> bool:
    if last.text in ("$", "@"):
        return False
    return following.text == "(" or (last.text in _PIPES and following.text != "::")


def _can_end(token: _Token) -> bool:
    """Whether a statement may end there, rather than go on in the next line."""
    return token.text[-1:].isalnum() or token.text[-1:] in ")]}\"'`."
