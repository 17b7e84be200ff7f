"""Time rparity beside R and the fastest Python peer, and print a Markdown table.

    python scripts/benchmark.py [--scale 10] [--only WORD] [rpart stats ...]

A time is the best of `--repeats` runs from a data frame in memory, after a small warm-up run.
Memory is the peak that one further run allocates. R's column is left empty where there is no R.
"""

import argparse
import functools
import importlib
import math
import pkgutil
import time
import tracemalloc
import warnings
from collections.abc import Callable

import pandas as pd
import workloads
from workloads import Workload

from rparity import set_seed
from rparity._core.model.probe import numbers
from rparity.testing import RError
from rparity.testing._ask import ask
from rparity.testing._question import Question

WARM_UP_ROWS = 400
R_TIMEOUT = 3600
HEADINGS = ["Job", "Rows", "rparity, s", "R, s", "R / rparity", "Peak, MB", "Peer, s", "Peer"]


def best_seconds(task: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        set_seed(1)
        started = time.perf_counter()
        task()
        seconds.append(time.perf_counter() - started)
    return min(seconds)


def peak_bytes(task: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        task()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def seconds_in_r(workload: Workload, data: pd.DataFrame, repeats: int) -> float:
    elapsed = "difftime(Sys.time(), .started, units = 'secs')"
    timed = f"{{ set.seed(1); .started <- Sys.time(); {workload.r}; {elapsed} }}"
    probe = numbers("seconds", f"min(replicate({repeats}, {timed}))", list)
    question = Question([probe], workload.r_prepare, workload.packages, {"d": data})
    try:
        answer = ask(question, timeout=R_TIMEOUT).answers["seconds"]
    except RError:
        return math.nan
    if isinstance(answer, str):
        raise RError(answer)
    return answer.values[0]


def measure(workload: Workload, options: argparse.Namespace) -> list[str]:
    data = workload.data(int(workload.rows * options.scale))
    few, every = (
        (rows, workload.prepare(rows)) if workload.prepare else (rows,)
        for rows in (data.head(WARM_UP_ROWS), data)
    )

    def seconds(run: Callable[..., object]) -> float:
        run(*few)
        return best_seconds(functools.partial(run, *every), options.repeats)

    ours, memory = seconds(workload.ours), peak_bytes(functools.partial(workload.ours, *every))
    theirs = math.nan if options.no_r else seconds_in_r(workload, data, options.repeats)
    peer = seconds(workload.peer) if workload.peer and not options.no_peers else math.nan
    figures = [ours, theirs, theirs / ours, memory / 1e6, peer]
    return [workload.label, f"{len(data):,}", *map(shown, figures), workload.peer_name]


def shown(figure: float) -> str:
    return "" if math.isnan(figure) else f"{float(f'{figure:.3g}'):g}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    known = [module.name for module in pkgutil.iter_modules(workloads.__path__)]
    parser.add_argument("packages", nargs="*", help=f"of {', '.join(known)}; default: all")
    parser.add_argument("--only", default="", help="the jobs whose label holds this word")
    parser.add_argument("--skip", nargs="+", default=[], help="leave out those that hold these")
    parser.add_argument("--scale", type=float, default=1, help="multiply the numbers of rows")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-r", action="store_true")
    parser.add_argument("--no-peers", action="store_true", help="leave out the Python libraries")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"| {' | '.join(HEADINGS)} |\n|---|{'--:|' * 6}---|")
    for package in options.packages or known:
        for workload in importlib.import_module(f"workloads.{package}").WORKLOADS:
            is_skipped = any(word in workload.label for word in options.skip)
            if options.only in workload.label and not is_skipped:
                print(f"| {' | '.join(measure(workload, options))} |", flush=True)


if __name__ == "__main__":
    main()
