"""`rparity scan`: what rparity has for each function that an R script calls."""

import argparse
import inspect
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rparity._core.errors import DataError
from rparity._core.model.engines import ENGINES
from rparity._core.values.layout import pad, widest
from rparity.caret._train.grids import METHODS
from rparity.cli._other_jobs import other_job
from rparity.cli._r_calls import RCall, code_chunks, read_calls
from rparity.testing._names import IN_A_FORMULA, Spelling, python_object, r_functions

_LACKING = "rparity lacks it"
_ALWAYS_LOADED = ("base", "stats", "utils", "graphics")
_ATTACHES = {"tidymodels": ("rsample", "broom"), "rpart.plot": ("rpart",)}
_DOCUMENTS = (".rmd", ".qmd")


class _Verdict(NamedTuple):
    name: str
    python: str
    is_lacking: bool = False


def run(options: argparse.Namespace) -> int:
    """Print a line for each function, in the order of the script."""
    calls, defined = read_calls(_code_in(options.script))
    loaded = [*_loaded(calls)]
    spellings: dict[str, list[Spelling]] = {}
    for spelling in r_functions():
        spellings.setdefault(spelling.r_name, []).append(spelling)
    first_lines: dict[_Verdict, int] = {}
    for call in calls:
        is_own = call.name in defined and not call.package
        verdicts = _verdicts(call, spellings, loaded)
        for verdict in [_Verdict(call.name, "defined in the script")] if is_own else verdicts:
            first_lines.setdefault(verdict, call.line)
    width = widest(["R", *(verdict.name for verdict in first_lines)])
    print(f"line  {pad('R', width)}  Python")
    for verdict, line in first_lines.items():
        print(f"{line:>4}  {pad(verdict.name, width)}  {verdict.python}")
    lacking = ", ".join(dict.fromkeys(v.name for v in first_lines if v.is_lacking))
    print(f"\nrparity lacks: {lacking}." if lacking else "\nNothing is missing for a port.")
    return 0


def _code_in(path: Path) -> str:
    # Only strings and comments have letters beyond ASCII, as a rule.
    text = path.read_text("utf-8-sig", "replace")
    if "\0" in text:
        raise DataError(f"{path} is not text in UTF-8, so it cannot be read as an R script.")
    return code_chunks(text) if path.suffix.lower() in _DOCUMENTS else text


def _loaded(calls: Sequence[RCall]) -> Iterator[str]:
    """R's packages, each of which masks those before it."""
    yield from _ALWAYS_LOADED
    for call in calls:
        if call.name in ("library", "require"):
            package = call.arguments.get("", call.arguments.get("package", "")).strip("\"'")
            yield from (*_ATTACHES.get(package, ()), package)


def _verdicts(
    call: RCall, spellings: dict[str, list[Spelling]], loaded: list[str]
) -> Iterator[_Verdict]:
    name = f"{call.package}::{call.name}" if call.package else call.name
    # A script may call a method by its full name, as `prune.rpart`.
    generic, _, kind = call.name.rpartition(".")
    found = spellings.get(call.name) or (spellings.get(generic, []) if kind in ENGINES else [])
    if call.package and call.package not in _ALWAYS_LOADED:
        found = [spelling for spelling in found if spelling.package == call.package]
    job = other_job(call.name)
    if call.in_formula and any(spelling.python == IN_A_FORMULA for spelling in found):
        yield _Verdict(name, "as it is, inside the formula's string")
        return
    found = [spelling for spelling in found if spelling.python != IN_A_FORMULA]
    if call.in_formula and not job:
        yield _Verdict(name, f"{_LACKING} in formulas", is_lacking=True)
        return
    functions = [spelling for spelling in found if spelling.import_line]
    # A name such as `weights` or `text` need not be the method of a package that is not loaded.
    methods = {s.python for s in found if not s.import_line and (not job or s.package in loaded)}
    function = max(functions, key=lambda s: _rank(s.package, loaded), default=None)
    if function and not call.package and function.package not in loaded and (methods or job):
        function = None
    ways = [*sorted(methods), *[job] * (not function and job is not None)]
    if function:
        is_sure = call.package or function.package in loaded
        doubt = "" if is_sure else f" (if it is {function.package}'s)"
        ways.append(f"{function.python}: {function.import_line}{doubt}")
    yield _Verdict(name, ", or ".join(filter(None, ways)) or _LACKING, not ways)
    if function and not methods:
        for lack in _lacking_arguments(call, function):
            yield _Verdict(f"{name}({lack})", _LACKING, is_lacking=True)


def _rank(package: str, loaded: list[str]) -> int:
    return loaded.index(package) if package in loaded else -1


def _lacking_arguments(call: RCall, function: Spelling) -> Iterator[str]:
    method = call.arguments.get("method", "")
    if call.name == "train" and method[:1] in ("'", '"') and method[1:-1] not in METHODS:
        yield f"method = {method}"
    parameters = inspect.signature(python_object(function) or print).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return
    for argument in filter(None, call.arguments):
        # R accepts the beginning of a name.
        if not any(p.name.startswith(argument.replace(".", "_")) for p in parameters):
            yield f"{argument} ="
