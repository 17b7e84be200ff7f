"""Run the classical statistics on random inputs in rparity and in one live R, and compare.

    python scripts/differential_classical.py [--inputs 300] [--seed 0] [t_test rgamma ...]

Input number k depends on k alone, so `--seed k --inputs 1` repeats it. A call agrees if both sides
refuse it, or if they have the same text, numbers, warning or none, and next random number.
The generators are instead called once in each regime of their parameters, for `--draws` draws.
"""

import argparse
import difflib
import sys
import warnings
from collections import Counter
from collections.abc import Mapping
from random import Random
from typing import Any

import numpy as np
import pandas as pd
from classical_calls import MAKERS, REGIMES, Call

from rparity import RParityError, RWarning, base, seeded, stats
from rparity._core.formula.deparse import r_code
from rparity._core.formula.quote import quote
from rparity._core.model.probe import PROBE_SEED, numbers, text
from rparity._core.values.table import Table, table_parts
from rparity.testing._ask import ask
from rparity.testing._question import Question
from rparity.testing._report import differing_lines

R_TIMEOUT = 3600
COMPONENTS = ("statistic", "parameter", "p_value", "conf_int", "estimate", "stderr", "stdres")
PRELUDE = f"""
.numbers <- function(m) {{
  if (inherits(m, c("htest", "pairwise.htest"))) m <- unclass(m)[chartr("_", ".", c{COMPONENTS})]
  if (inherits(m, "aov")) m <- coef(m)
  if (is.character(m) || inherits(m, "summary.table")) NULL else unlist(m, use.names = FALSE)
}}
.run <- function(call, shown) {{
  .found <<- NULL
  warned <- FALSE
  note <- function(w) {{ warned <<- TRUE; invokeRestart("muffleWarning") }}
  m <- withCallingHandlers(call, warning = note)
  .found <<- c(.numbers(m), warned, runif(1))
  if (shown) print(m) else invisible()
}}
"""


def in_r(call: Call) -> str:
    """The data get the names that rparity prints for them."""
    lines = [f"{name} <- {r_value(value)}" for name, value in call.variables.items()]
    formula = [call.formula] if call.formula else []
    named = [f"{r_name(name)} = {r_value(value)}" for name, value in call.options.items()]
    given = ", ".join([*formula, *call.variables, *map(r_value, call.plain), *named])
    code = f"{r_name(call.function)}({given})"
    code = f"{call.then}({code})" if call.then else code
    return "\n".join([*lines, f".run({code}, {str(call.prints).upper()})"])


def r_name(name: str) -> str:
    return name.rstrip("_").replace("_", ".")


def r_value(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        return f"data.frame({', '.join(f'{n} = {r_value(c)}' for n, c in value.items())})"
    if isinstance(value, pd.Series) and value.dtype.kind == "i":
        return f"as.integer({r_code(quote(value))})"
    return r_code(quote(value))


def in_rparity(call: Call) -> tuple[list[str], np.ndarray]:
    function = getattr(stats, call.function, None) or getattr(base, call.function)
    given = [*filter(None, [call.formula]), *call.variables.values(), *call.plain]
    with seeded(PROBE_SEED), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("error", RuntimeWarning)
        result = function(*given, **call.options)
        result = getattr(result, call.then)() if call.then else result
        warned = any(issubclass(warning.category, RWarning) for warning in caught)
        lines = str(result).split("\n") if call.prints else []
        return lines, np.concatenate([*numbers_in(result), [warned], base.runif(1)])


def numbers_in(result: Any) -> list[np.ndarray]:
    if isinstance(result, stats.HTest | stats.PairwiseTests):
        parts = [getattr(result, name, None) for name in COMPONENTS]
    elif isinstance(result, Mapping):
        parts = list(result.values())
    elif isinstance(result, stats.Aov | stats.AovSummary):
        parts = [result.coef() if isinstance(result, stats.Aov) else result.table]
    elif isinstance(result, base.FrameSummary | base.TableSummary):
        parts = []
    else:
        parts = [table_parts(result)[0] if isinstance(result, Table) else result]
    return [np.asarray(part, dtype=float).ravel("F") for part in parts if part is not None]


def outcome(call: Call, printed: Any, found: Any) -> tuple[str, str]:
    """A verdict, and the details of a difference."""
    try:
        lines, ours = in_rparity(call)
    except RParityError as error:
        return ("both refuse", "") if isinstance(printed, str) else ("DIFFERS", repr(error))
    except Exception as error:
        return "DIFFERS", f"crash: {error!r}"
    if isinstance(printed, str):
        is_accident = any(words in printed for words in call.accidents)
        return ("R crashes", "") if is_accident else ("DIFFERS", f"R refuses: {printed}")
    theirs = np.array(found.values)
    if len(theirs) != len(ours):
        return "DIFFERS", f"R has {theirs[:12]}, rparity {ours[:12]}"
    agree = np.isclose(ours, theirs, call.tolerance, call.noise, equal_nan=True)
    if not agree.all():
        place = int(np.argmin(agree))
        return "DIFFERS", f"value {place + 1} of {len(ours)}: R {theirs[place]}, we {ours[place]}"
    if not call.prints or lines == printed.values:
        return "same", ""
    if len(lines) == len(printed.values) and not differing_lines(printed.values, lines, call.noise):
        return "same but for printed rounding noise", "\n".join(changes(printed.values, lines))
    return "DIFFERS", "\n".join(changes(printed.values, lines))


def changes(theirs: list[str], ours: list[str]) -> list[str]:
    return [*difflib.unified_diff(theirs, ours, "R", "rparity", lineterm="", n=0)][3:12]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("kinds", nargs="*", help=f"of {', '.join([*MAKERS, *REGIMES])}")
    parser.add_argument("--inputs", type=int, default=300)
    parser.add_argument("--draws", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--shown", type=int, default=3, help="the differences to show of a kind")
    options = parser.parse_args()
    calls: dict[tuple[str, int], Call] = {}
    for kind in options.kinds or [*MAKERS, *REGIMES]:
        for k in range(options.seed, options.seed + options.inputs) if kind in MAKERS else ():
            calls[kind, k] = MAKERS[kind](Random(f"{kind} {k}"))
        for k, parameters in enumerate(REGIMES.get(kind, ())):
            calls[kind, k] = Call.of_draws(kind, options.draws, parameters)
    probes = [
        probe
        for key, call in calls.items()
        for probe in (
            text(f"{key} text", in_r(call), list, ignored=""),
            numbers(f"{key}", "c(.found, numeric())", list),
        )
    ]
    answers = ask(Question(probes, PRELUDE), timeout=R_TIMEOUT).answers
    verdicts: dict[str, Counter[str]] = {kind: Counter() for kind, _ in calls}
    for (kind, k), call in calls.items():
        verdict, details = outcome(call, answers[f"{kind, k} text"], answers[f"{kind, k}"])
        verdicts[kind][verdict] += 1
        if details and verdicts[kind][verdict] <= options.shown:
            code = "\n".join(line[:230] for line in in_r(call).split("\n"))
            print(f"{kind} {k}: {verdict}\n{code}\n{details}\n")
    for kind, counts in verdicts.items():
        print(f"{kind}: " + ", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return any("DIFFERS" in counts for counts in verdicts.values())


if __name__ == "__main__":
    sys.exit(main())
