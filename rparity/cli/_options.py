"""The command line's grammar."""

import argparse
import json
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rparity import __version__

_CONTROL = "control "
_OPTION = re.compile(r"--[A-Za-z][\w.-]*(?==|$)|-[A-Z]$")
_R_EXPRESSIONS = ("weights", "subset", "offset")
_R_WORDS = {"TRUE": True, "True": True, "T": True, "FALSE": False, "False": False, "F": False}
_NOT_FOR_THE_SHELL = ("control", "controls", "x", "y", "seed")


class _Command(argparse.ArgumentParser):
    """A command whose help ends with the engines' controls, which take a while to import."""

    def format_help(self) -> str:
        from rparity._fit import ENGINES

        lines = [
            "controls:",
            "  Each argument of the engine is an option too: --cp 0.02, --rules, --weights w,",
            "  --subset 'Age > 30', or as JSON, --parms '{\"split\": \"information\"}'.",
        ]
        for name, engine in ENGINES.items():
            names = ", ".join(a for a in engine.arguments() if a not in _NOT_FOR_THE_SHELL)
            lines += textwrap.wrap(
                f"{name + ':':10}{names}", 78, initial_indent="  ", subsequent_indent=" " * 12
            )
        return "\n".join([super().format_help(), *lines, ""])


def parse_options(argv: Sequence[str]) -> argparse.Namespace:
    """The options; those that are not the command's own are gathered in `controls`."""
    parser = argparse.ArgumentParser(prog="rparity", description="R's answer, without R.")
    parser.add_argument("--version", action="version", version=f"rparity {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, parser_class=_Command)
    fit = _add_command(commands, "fit", "Fit a model and print it as R does.")
    check = _add_command(
        commands,
        "check",
        "Fit a model here and in R. Exit with 0 if they agree, 1 if not, and 2 on an error.",
    )
    check.add_argument("--rscript", metavar="PROGRAM", help="R's Rscript, if not the one on PATH")
    check.add_argument("--timeout", type=float, metavar="SECONDS", help="how long R may take")
    for command in (fit, check):
        _add_controls(command, argv)
    options = parser.parse_args(argv)
    options.controls = {
        name.removeprefix(_CONTROL): value
        for name, value in vars(options).items()
        if name.startswith(_CONTROL)
    }
    return options


def _add_command(commands: Any, name: str, purpose: str) -> argparse.ArgumentParser:
    command = commands.add_parser(
        name,
        help=purpose,
        description=purpose,
        usage="%(prog)s FORMULA DATA [options] [controls]",
        allow_abbrev=False,
    )
    add = command.add_argument
    add("formula", metavar="FORMULA", help="an R formula, such as 'Survived ~ .'")
    add(
        "data",
        metavar="DATA",
        help="a CSV, Excel, Parquet, .rds or .RData file, - for standard input, or an example: "
        "titanic, iris, mtcars, GBSG2, students",
    )
    add("--engine", help="rpart (the default), ctree, partykit, c50, j48, id3, lm or glm")
    add("--seed", type=int, help="as R's set.seed")
    add("--sample-kind", metavar="KIND", help="Rounding, for the sample() of R before 3.6")
    add("--link", help="the link function of --family")
    add("--summary", action="store_true", help="print the model's summary instead")
    add("--plot", type=Path, metavar="FILE", help="draw the model into a .png, .pdf or .svg")
    add("--threads", type=int, metavar="N", help="use at most N threads")
    add = command.add_argument_group("reading DATA").add_argument
    add("--factor", action="append", default=[], metavar="COLUMN", help="make it a factor")
    add("--na-strings", action="append", default=[], metavar="TEXT", help="missing, besides NA")
    add("--sep", help="the separator, if not a comma, semicolon or tab")
    add("--dec", choices=".,", help="the decimal mark: a comma in a semicolon file, else a point")
    add("--skip", type=int, default=0, metavar="N", help="pass over N lines above the header")
    add("--encoding", default="utf-8-sig", help="the file's encoding, if not UTF-8")
    add("--sheet", metavar="NAME", help="a workbook's sheet, or the data frame in an .RData file")
    return command


def _add_controls(command: argparse.ArgumentParser, argv: Sequence[str]) -> None:
    """Accept every other option that was typed; the engine then checks its name and value."""
    for option in {match[0] for word in argv if (match := _OPTION.match(word))}:
        name = re.sub("[-.]", "_", option.lstrip("-"))
        try:
            command.add_argument(
                option,
                dest=_CONTROL + name,
                type=str if name in _R_EXPRESSIONS else _control_value,
                nargs="?",
                const=True,
                default=argparse.SUPPRESS,
                help=argparse.SUPPRESS,
            )
        except argparse.ArgumentError:  # it is one of the command's own
            continue


def _control_value(text: str) -> Any:
    for read in (int, float, json.loads):
        try:
            return read(text)
        except ValueError:
            continue
    return _R_WORDS.get(text, text)
