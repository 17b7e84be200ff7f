"""`rparity compare`: run an R script and its port, and compare their variables."""

import argparse
import contextlib
import keyword
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from rparity._core.arguments import number
from rparity._core.errors import ArgumentError, DataError, suggestion
from rparity._core.model.model import Model
from rparity._core.results import Printout
from rparity._core.values.layout import pad, widest
from rparity._core.values.names import quoted_name
from rparity.cli._port import Port, Variable, run_port
from rparity.testing._rscript import DEFAULT_TIMEOUT
from rparity.testing._script.differences import Difference, Rules, differences
from rparity.testing._script.file import Assignment
from rparity.testing._script.oracle import Live, NotRecordedError, Oracle, Recorded
from rparity.testing._script.ours import IncomparableError
from rparity.testing._script.printed import printed_difference
from rparity.testing._script.script import PARTED, described, model_report, next_uniform
from rparity.testing._script.sources import Sources, file_path
from rparity.testing._script.values import Parts, Value, spelling

_SAME, _DIFFERS, _NOT_RECORDED = "same", "DIFFERS", "not recorded"
_HOW_TO_RECORD = "add --record on a machine that has R"
_FAILS, _CANNOT_TELL = 1, 2


class _Finding(NamedTuple):
    name: str  # R's
    line: int
    verdict: str
    detail: str = ""


def run(options: argparse.Namespace) -> int:
    """Print the report, and return the exit status."""
    sources, port_file = Sources(options.script, {}, options.input), file_path("", options.port)
    if not port_file.is_file():
        raise ArgumentError(f"There is no Python script {port_file}.")
    rtol = None if options.rtol is None else number("--rtol", options.rtol, 0, 1)
    atol = None if options.atol is None else number("--atol", options.atol, 0)
    with contextlib.closing(_oracle(sources, options)) as oracle, oracle.saving_once():
        theirs = _without(options.ignore, oracle.overview.variables)
        port = run_port(port_file)
        pairs = _pairs(theirs, port)
        rules = Rules(rtol, atol, is_paired=True)
        findings = [
            _finding(oracle, name, port, port.variables[own], rules) for name, own in pairs.items()
        ]
        if options.record:  # so that the rest can be ported without R
            for name in oracle.overview.variables.keys() - pairs.keys():
                oracle.value(quoted_name(name), unless_model=True)
    findings.sort(key=lambda finding: finding.line)
    versions = ", ".join(f"{name} {version}" for name, version in oracle.overview.versions.items())
    print(f"{options.port.name} against {options.script.name} ({versions})\n")
    print(*_table(findings), sep="", end="")
    paired = {*pairs.values(), *map(spelling, options.ignore)}
    only_r = [name for name in theirs if name not in pairs]
    for side, names in [("R", only_r), ("Python", [n for n in port.variables if n not in paired])]:
        if names:
            print(textwrap.fill(f"Only in {side}: {', '.join(names)}", 100, subsequent_indent="  "))
    return _conclude(
        findings, sources.script, port_file.name, {n: port.variables[o] for n, o in pairs.items()}
    )


def _oracle(sources: Sources, options: argparse.Namespace) -> Oracle:
    if options.record and not options.golden:
        raise ArgumentError("--record needs --golden FILE.")
    golden = options.golden and file_path("--golden", options.golden)
    if golden and not options.record:
        if not golden.exists():
            raise DataError(f"{options.golden} does not exist. To record it, {_HOW_TO_RECORD}.")
        return Recorded(sources, golden, _HOW_TO_RECORD)
    timeout = (
        DEFAULT_TIMEOUT if options.timeout is None else number("--timeout", options.timeout, 0)
    )
    return Live(sources, golden, options.rscript, timeout, may_share=False)


def _without(ignored: list[str], variables: dict[str, Assignment]) -> dict[str, Assignment]:
    spellings = {*map(spelling, ignored)}
    for name in ignored:
        if spelling(name) not in map(spelling, variables):
            hint = suggestion(name, variables)
            raise ArgumentError(f"--ignore: the R script has no variable {name!r}.{hint}")
    return {name: own for name, own in variables.items() if spelling(name) not in spellings}


def _pairs(theirs: dict[str, Assignment], port: Port) -> dict[str, str]:
    """Python's name for each of R's that it has. `a_b` has the first claim before `a.b`."""
    names = {name: spelling(name) + "_" * keyword.iskeyword(name) for name in theirs}
    return {
        name: own
        for name, own in names.items()
        if own in port.variables and (own == name or own not in theirs)
    }


def _finding(oracle: Oracle, name: str, port: Port, ours: Variable, rules: Rules) -> _Finding:
    assignment = oracle.overview.variables[name]
    try:
        found = _differences(oracle, quoted_name(name), ours.value, port, rules)
    except NotRecordedError:
        return _Finding(name, assignment.line, _NOT_RECORDED)
    except (ArgumentError, DataError) as error:
        return _Finding(name, assignment.line, f"not compared: {str(error).removesuffix('.')}")
    if not found:
        return _Finding(name, assignment.line, _SAME)

    def line_of(difference: Difference) -> int:
        if difference.is_of_rows:
            return min(assignment.columns.values(), default=assignment.line)
        return assignment.columns.get(difference.column or "", assignment.line)

    found.sort(key=line_of)
    detail = described(found)
    if not found[0].is_explained and PARTED not in detail and _has_parted(assignment, ours):
        detail += f"\n{PARTED}"
    return _Finding(name, line_of(found[0]), _DIFFERS, detail)


def _differences(
    oracle: Oracle, code: str, ours: Any, port: Port, rules: Rules
) -> list[Difference]:
    if isinstance(ours, Model):
        report, notes = model_report(oracle, ours, code)
        return [] if report.ok else [Difference(f"{report}{notes}")]
    theirs = oracle.value(code, unless_model=True)
    try:
        return _with_any_frame(theirs, ours, code, port, rules)
    except IncomparableError:
        if not isinstance(ours, Printout):
            raise
    difference = printed_difference(oracle.printed(code), str(ours), code)
    return [Difference(difference)] if difference else []


def _with_any_frame(
    theirs: Value, ours: Any, code: str, port: Port, rules: Rules
) -> list[Difference]:
    """Labels stand for their positions in the frame that they were drawn from."""
    attempts = [differences(theirs, ours, code, rules)]
    if isinstance(ours, pd.Index) or isinstance(theirs, Parts):
        for index in port.indexes:
            if not attempts[-1]:
                break
            with contextlib.suppress(IncomparableError):
                attempts.append(differences(theirs, ours, code, replace(rules, rows_of=index)))
    return attempts[-1] and attempts[:2][-1]


def _has_parted(theirs: Assignment, ours: Variable) -> bool:
    """Whether R drew in that statement, and the port's stream stood elsewhere around its own."""
    is_same_seed = ours.before.seed == ours.after.seed
    own = [next_uniform(ours.before)] * is_same_seed + [next_uniform(ours.after)]
    return bool(theirs.stream) and [*theirs.stream[-len(own) :]] != own


def _table(findings: list[_Finding]) -> Iterator[str]:
    width = widest(["variable", *(finding.name for finding in findings)])
    if findings:
        yield f"line  {pad('variable', width)}\n".rstrip() + "\n"
    for finding in findings:
        yield f"{finding.line:>4}  {pad(finding.name, width)}  {finding.verdict}\n"


def _conclude(findings: list[_Finding], script: Path, port: str, ours: dict[str, Variable]) -> int:
    verdicts = [finding.verdict for finding in findings]
    if _DIFFERS in verdicts:
        first = findings[verdicts.index(_DIFFERS)]
        code = script.read_text("utf-8-sig", "replace").split("\n")[first.line - 1 : first.line]
        print(
            f"\nFirst difference: {first.name}, assigned on line {first.line} of {script.name} "
            f"(and on line {ours[first.name].line} of {port}):\n"
            f"    {''.join(code).strip()}\n\n{first.detail}"
        )
        return _FAILS
    if _NOT_RECORDED in verdicts:
        print(f"\nThe golden file lacks some of R's answers. To record them, {_HOW_TO_RECORD}.")
        return _CANNOT_TELL
    if _SAME not in verdicts:
        print(
            "\nNothing was compared, so nothing is proved. Give the port's top-level variables "
            "the names that they have in R, with underscores for dots."
        )
        return _FAILS
    count = verdicts.count(_SAME)
    rest = f"; {len(verdicts) - count} could not be compared" * (count < len(verdicts))
    print(f"\nThe port agrees with R in {count} variable{'s' * (count > 1)}{rest}.")
    return 0
