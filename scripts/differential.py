"""Fit random problems in rparity and in a live R, and report each difference.

    python scripts/differential.py rpart --fits 1000 --seed 0
    python scripts/differential.py rpart --real

Problem number k depends on k alone, so `--seed k --fits 1` repeats it. Each difference is cut
down to few rows and written, as a script with its data, to build/differences/.
"""

import argparse
import importlib
import itertools
import pkgutil
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import problems
from problems import Problem
from problems._real import real_problems

from rparity import RParityError, seeded
from rparity.testing import Report
from rparity.testing._ask import ask_all
from rparity.testing._question import question_about
from rparity.testing._report import compare

BATCH = 100
R_TIMEOUT = 60
REPRODUCTION = """\
from pathlib import Path

import pandas as pd

from {module} import {function}
from rparity import set_seed
from rparity.testing import compare_with_r

data = pd.read_parquet(Path(__file__).with_suffix(".parquet"))
set_seed({seed})
model = {function}({formula!r}, data, **{arguments!r})
print(compare_with_r(model))
"""


@dataclass(frozen=True)
class Outcome:
    """`verdict` is "same", "different", or why the two could not be compared."""

    verdict: str
    detail: str = ""


def fitted(problem: Problem) -> Any:
    """The model, or the error with which rparity refuses the problem."""
    with seeded(problem.seed):
        try:
            function = pkgutil.resolve_name(problem.function)
            return function(problem.formula, problem.data, **problem.arguments)
        except RParityError as error:
            return error


def outcomes(engine: ModuleType, batch: list[Problem]) -> Iterator[Outcome]:
    models = [fitted(problem) for problem in batch]
    probes = getattr(engine, "probes", lambda model: None)
    questions = [question_about(m, probes(m)) for m in models if not isinstance(m, RParityError)]
    replies = ask_all(questions, timeout=R_TIMEOUT) if questions else []
    pairs = zip(questions, replies, strict=True)
    for problem, model in zip(batch, models, strict=True):
        if isinstance(model, RParityError):
            yield Outcome("refused by rparity", str(model))
            continue
        question, reply = next(pairs)
        if reply.error:
            yield Outcome("failed in R", reply.error)
        else:
            yield judged(engine, problem, model, compare(question, reply))


def judged(engine: ModuleType, problem: Problem, model: Any, report: Report) -> Outcome:
    if report.ok:
        return Outcome("same", "; ".join(f"R fails on {name}" for name in report.unanswered))
    excuse = engine.excuse(problem, model, report) if hasattr(engine, "excuse") else None
    return Outcome(excuse or "different", str(report))


def shrunk(engine: ModuleType, problem: Problem) -> Problem:
    """A problem with fewer rows that still differs."""
    for parts in (2, 2, 2, 4, 4, 8, 8):
        blocks = np.array_split(problem.data.index, parts)
        smaller = [replace(problem, data=problem.data.drop(block)) for block in blocks]
        pairs = zip(smaller, outcomes(engine, smaller), strict=True)
        problem = next((less for less, found in pairs if found.verdict == "different"), problem)
    return problem


def write_reproduction(problem: Problem, script: Path) -> None:
    module, _, function = problem.function.rpartition(".")
    script.parent.mkdir(parents=True, exist_ok=True)
    script.write_text(
        REPRODUCTION.format(**{**vars(problem), "module": module, "function": function})
    )
    problem.data.to_parquet(script.with_suffix(".parquet"))


def parse_arguments() -> argparse.Namespace:
    modules = [module.name for module in pkgutil.iter_modules(problems.__path__)]
    engines = [name for name in modules if name != "data" and not name.startswith("_")]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("engine", choices=sorted(engines))
    parser.add_argument("--fits", type=int, default=100, help="fits to compare (default: 100)")
    parser.add_argument("--seed", type=int, default=0, help="the first problem's number")
    parser.add_argument("--real", action="store_true", help="fit the data sets of R's packages")
    parser.add_argument("--no-shrink", action="store_true", help="keep all rows of a difference")
    parser.add_argument("--output", type=Path, default=Path("build/differences"))
    return parser.parse_args()


def question_outcomes(engine: ModuleType, numbers: range) -> Iterator[Outcome]:
    """For a module whose problems are no models."""
    questions = [engine.question(np.random.default_rng(number)) for number in numbers]
    for question, reply in zip(questions, ask_all(questions, timeout=R_TIMEOUT), strict=True):
        errors = [answer for answer in reply.answers.values() if isinstance(answer, str)]
        if reply.error or errors:
            yield Outcome("failed in R", reply.error or errors[0])
        else:
            report = compare(question, reply)
            yield Outcome("same") if report.ok else Outcome("different", str(report))


def verdicts(
    engine: ModuleType, batch: list[Problem], options: argparse.Namespace
) -> Iterator[str]:
    """Report on each problem, and write a reproduction of each difference."""
    for problem, outcome in zip(batch, outcomes(engine, batch), strict=True):
        if outcome.detail:
            print(f"{problem.seed}: {outcome.verdict}: {problem.formula} {problem.arguments}")
            print(outcome.detail, flush=True)
        if outcome.verdict == "different":
            script = options.output / f"{options.engine}_{problem.seed}.py"
            write_reproduction(problem if options.no_shrink else shrunk(engine, problem), script)
            print(f"To repeat it: python {script}\n")
        yield outcome.verdict


def random_verdicts(
    engine: ModuleType, numbers: range, options: argparse.Namespace
) -> Iterator[str]:
    if hasattr(engine, "problem"):
        batch = [replace(engine.problem(np.random.default_rng(k)), seed=k) for k in numbers]
        yield from verdicts(engine, batch, options)
        return
    for number, outcome in zip(numbers, question_outcomes(engine, numbers), strict=True):
        if outcome.detail:
            print(f"{number}: {outcome.verdict}\n{outcome.detail}", flush=True)
        yield outcome.verdict


def main() -> int:
    options = parse_arguments()
    warnings.simplefilter("ignore")
    engine = importlib.import_module(f"problems.{options.engine}")
    counts: Counter[str] = Counter()
    wanted = 0 if options.real else options.fits
    if options.real:
        real = real_problems(options.engine)
        while batch := list(itertools.islice(real, BATCH)):
            counts.update(verdicts(engine, batch, options))
    # Problems that one side refuses are replaced by further ones, within reason.
    while (lacking := wanted - compared(counts)) > 0 and counts.total() < 2 * wanted:
        first = options.seed + counts.total()
        counts.update(random_verdicts(engine, range(first, first + min(BATCH, lacking)), options))
    print(
        f"{options.engine}: " + ", ".join(f"{n} {verdict}" for verdict, n in counts.most_common())
    )
    return int(counts["different"] > 0 or lacking > 0)


def compared(counts: Counter[str]) -> int:
    return counts.total() - counts["refused by rparity"] - counts["failed in R"]


if __name__ == "__main__":
    sys.exit(main())
