"""The grammar of `rparity scan` and `rparity compare`."""

import argparse
import importlib
from pathlib import Path
from typing import Any


def add_porting_commands(commands: Any) -> None:
    """Add both. Each sets `options.run`."""
    purpose = "List the functions that an R script calls, and their spellings here. Nothing is run."
    scan = commands.add_parser("scan", help=purpose, description=purpose)
    scan.add_argument("script", type=Path, metavar="SCRIPT", help="an .R, .Rmd or .qmd file")
    scan.set_defaults(run=_run)

    purpose = (
        "Run an R script and its port, each in its folder, and compare the variables of the same "
        "name. Exit with 0 if they agree, 1 if not, and 2 on an error."
    )
    compare = commands.add_parser("compare", help=purpose, description=purpose, allow_abbrev=False)
    compare.set_defaults(run=_run)
    add = compare.add_argument
    add("script", type=Path, metavar="SCRIPT", help="the R script")
    add("port", type=Path, metavar="PORT", help="the Python script")
    add("--golden", type=Path, metavar="FILE", help="take R's answers from this file, without R")
    add("--record", action="store_true", help="run R, and write its answers to the golden file")
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add("--input", dest="inputs", metavar="FILE", help="a file that the script reads", **repeated)
    add("--ignore", metavar="NAME", help="a variable that is not to be compared", **repeated)
    add("--rtol", type=float, help="the relative tolerance, if not 1e-9")
    add("--atol", type=float, help="an absolute tolerance")
    add("--rscript", metavar="PROGRAM", help="R's Rscript, if not the one on PATH")
    add("--timeout", type=float, metavar="SECONDS", help="how long R may take")


def _run(options: argparse.Namespace) -> int:
    return importlib.import_module(f"rparity.cli._{options.command}").run(options)
