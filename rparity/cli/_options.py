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
    """A command whose help may end with the engines' controls, which take a while to import."""

    takes_controls = False

    def format_help(self) -> str:
        if not self.takes_controls:
            return super().format_help()
        from rparity._core.model.engines import FIT_ENGINES

        lines = [
            "engines and their controls:",
            "  Each argument of the engine is an option too: --cp 0.02, --rules, --weights w,",
            "  --subset 'Age > 30', or as JSON, --parms '{\"split\": \"information\"}'.",
        ]
        for name, engine in FIT_ENGINES.items():
            names = ", ".join(a for a in engine.arguments() if a not in _NOT_FOR_THE_SHELL)
            lines += textwrap.wrap(
                f"{name + ':':9} {names}", 78, initial_indent="  ", subsequent_indent=" " * 12
            )
        return "\n".join([super().format_help(), *lines, ""])


def parse_options(argv: Sequence[str]) -> argparse.Namespace:
    """The options; those that are not the command's own are gathered in `controls`."""
    parser = argparse.ArgumentParser(prog="rparity", description="R's answer, without R.")
    parser.add_argument("--version", action="version", version=f"rparity {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, parser_class=_Command)
    fit = _add_fitting(commands, "fit", "Fit a model and print it as R does.")
    _add_predict(commands)
    check = _add_fitting(
        commands,
        "check",
        "Fit a model here and in R. Exit with 0 if they agree, 1 if not, and 2 on an error.",
    )
    purpose = "List the functions that an R script calls, and their spellings here. Nothing is run."
    _add_command(commands, "scan", purpose, "SCRIPT").add_argument(
        "script", type=_path, metavar="SCRIPT", help="an .R, .Rmd or .qmd file"
    )
    for add in (check.add_argument, _add_compare(commands).add_argument):
        add("--rscript", metavar="PROGRAM", help="R's Rscript, if not the one on PATH")
        add("--timeout", type=float, metavar="SECONDS", help="how long R may take")
    purpose = "Compile the engines now, as for a container's image, and not at their first fit."
    _add_command(commands, "compile", purpose, "[ENGINE ...]").add_argument(
        "engines", nargs="*", metavar="ENGINE", help="as for fit's --engine; by default all"
    )
    for command in (fit, check):
        _add_controls(command, argv)
    options = parser.parse_args(argv)
    options.controls = {
        name.removeprefix(_CONTROL): value
        for name, value in vars(options).items()
        if name.startswith(_CONTROL)
    }
    return options


def _add_command(commands: Any, name: str, purpose: str, usage: str) -> _Command:
    return commands.add_parser(
        name, help=purpose, description=purpose, usage=f"%(prog)s {usage}", allow_abbrev=False
    )


def _add_fitting(commands: Any, name: str, purpose: str) -> argparse.ArgumentParser:
    command = _add_command(commands, name, purpose, "FORMULA DATA [options] [controls]")
    command.takes_controls = True
    add = command.add_argument
    add("formula", metavar="FORMULA", help="an R formula, such as 'Survived ~ .'")
    add("--engine", help="one of those below; by default rpart")
    add("--link", help="the link function of --family")
    add("--summary", action="store_true", help="print the model's summary instead")
    add("--plot", type=_path, metavar="FILE", help="draw the model into a .png, .pdf or .svg")
    add("--save", type=_path, metavar="FILE", help="write the model as JSON, without its rows")
    add("--responses", action="store_true", help="with --save, keep each row's response too")
    _add_data(command).add_argument(
        "--factor", action="append", default=[], metavar="COLUMN", help="make it a factor"
    )
    return command


def _add_compare(commands: Any) -> argparse.ArgumentParser:
    purpose = (
        "Run an R script and its port, each in its folder, and compare the variables of the same "
        "name. Exit with 0 if they agree, 1 if not, and 2 on an error."
    )
    command = _add_command(commands, "compare", purpose, "SCRIPT PORT [options]")
    add = command.add_argument
    add("script", type=_path, metavar="SCRIPT", help="the R script")
    add("port", type=_path, metavar="PORT", help="the Python script")
    add("--golden", type=_path, metavar="FILE", help="take R's answers from this file, without R")
    add("--record", action="store_true", help="run R, and write its answers to the golden file")
    add("--input", action="append", default=[], metavar="FILE", help="a file that the script reads")
    add("--ignore", action="append", default=[], metavar="NAME", help="leave this variable out")
    add("--rtol", type=float, help="the relative tolerance, if not 1e-9")
    add("--atol", type=float, help="an absolute tolerance")
    return command


def _add_predict(commands: Any) -> None:
    purpose = "Write the rows of DATA, of any size, with a saved model's predictions."
    command = _add_command(commands, "predict", purpose, "MODEL DATA [options]")
    add = command.add_argument
    add("model", metavar="MODEL", help="the JSON of fit --save, or R's .rds or .RData file")
    add("--type", help="as in the model's predict(), such as class, prob or response")
    add("--output", type=_path, metavar="FILE", help="a CSV or .parquet file, not standard output")
    add("--keep", action="append", metavar="COLUMN", help="write only these columns of DATA")
    add("--object", metavar="NAME", help="the model, if R's file holds several")
    add(
        "--no-escape",
        dest="escape",
        action="store_false",
        help="write text such as =A1 as it is, though a spreadsheet would run it",
    )
    _add_data(command)


def _add_data(command: argparse.ArgumentParser) -> Any:
    """DATA and the other options of every command that reads it. Returns the group on reading."""
    add = command.add_argument
    add(
        "data",
        metavar="DATA",
        help="a CSV, Excel, Parquet, .rds or .RData file, - for standard input, or an example: "
        "titanic, iris, mtcars, GBSG2, students",
    )
    add("--seed", type=int, help="as R's set.seed")
    add("--sample-kind", metavar="KIND", help="Rounding, for the sample() of R before 3.6")
    add("--threads", type=int, metavar="N", help="use at most N threads")
    reading = command.add_argument_group("reading DATA")
    add = reading.add_argument
    add("--na-strings", action="append", default=[], metavar="TEXT", help="missing, besides NA")
    add("--near-labels", choices=("keep", "merge"), help="for labels such as yes, Yes and yes.")
    add("--sep", help="the separator, if not a comma, semicolon, tab or bar")
    add("--dec", choices=".,", metavar="MARK", help="the decimal mark, . or , if both could fit")
    add("--skip", type=int, default=0, metavar="N", help="pass over the first N lines")
    add("--encoding", help="the file's encoding, if not UTF-8")
    add("--sheet", metavar="NAME", help="a workbook's sheet, or the data frame in an R file")
    return reading


def _path(text: str) -> Path:
    return Path(text).expanduser()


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
