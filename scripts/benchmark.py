"""Time every engine beside R, scikit-learn and statsmodels, and print a Markdown table.

    python scripts/benchmark.py [--scale 10] [rpart lm ...]

A time is the best of `--repeats` fits from a data frame in memory, after a small warm-up fit.
Memory is the peak that one further fit allocates. R's column is left empty where there is no R.
"""

import argparse
import math
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rparity import fit, set_seed
from rparity._core.model.probe import numbers
from rparity.testing import RError
from rparity.testing._ask import ask
from rparity.testing._question import question_about

WARM_UP_ROWS = 300
R_TIMEOUT = 3600


def scikit_learn_tree(data: pd.DataFrame, model: Any) -> None:
    """One tree with as many leaves as rpart's. It has no surrogates and no cross-validation."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    tree = DecisionTreeClassifier if model.method == "class" else DecisionTreeRegressor
    leaves = max(2, int((model.frame["var"] == "<leaf>").sum()))
    estimator = tree(min_samples_split=20, min_samples_leaf=7, max_leaf_nodes=leaves)
    estimator.fit(pd.get_dummies(data.drop(columns="y")), data["y"])


def statsmodels_regression(data: pd.DataFrame, model: Any) -> None:
    import statsmodels.api as sm
    import statsmodels.formula.api as smf

    formula = "y ~ " + " + ".join(data.columns.drop("y"))
    if model.engine == "lm":
        smf.ols(formula, data).fit()
    else:
        smf.glm(formula, data, family=sm.families.Binomial()).fit()


class Workload(NamedTuple):
    label: str
    engine: str
    rows: int
    classes: bool
    arguments: dict[str, Any]
    rival: Callable[[pd.DataFrame, Any], None] | None = None


WORKLOADS = [
    Workload("rpart, classes, 10 folds", "rpart", 50_000, True, {"cp": 0.001}),
    Workload("rpart, numbers, 10 folds", "rpart", 50_000, False, {"cp": 0.001}),
    Workload(
        "rpart, no folds", "rpart", 100_000, True, {"cp": 0.001, "xval": 0}, scikit_learn_tree
    ),
    Workload("rpart, small", "rpart", 500, True, {}),
    Workload("party", "ctree", 50_000, True, {}),
    Workload("partykit", "partykit", 50_000, False, {}),
    Workload("C5.0", "c50", 50_000, True, {}),
    Workload("J48", "j48", 50_000, True, {}),
    Workload("glm, binomial", "glm", 300_000, True, {"family": "binomial"}, statsmodels_regression),
    Workload("lm", "lm", 300_000, False, {}, statsmodels_regression),
]


def make_data(rows: int, classes: bool) -> pd.DataFrame:
    """16 numeric inputs, of which 8 have few distinct values, 4 factors, and a noisy response."""
    rng = np.random.default_rng(2026)
    fine, coarse = rng.normal(size=(2, 8, rows))
    groups = {size: rng.integers(size, size=rows) for size in (2, 3, 5, 9)}
    signal = fine[0] + np.abs(coarse[0]) * (groups[2] - 0.5) + np.cos(2 * fine[1]) + groups[5] % 2
    response = signal - 0.5 * coarse[1] * (fine[2] > 0) + rng.normal(size=rows)
    return pd.DataFrame(
        {
            **{f"fine{j}": values.round(5) for j, values in enumerate(fine)},
            **{f"coarse{j}": values.round(1) for j, values in enumerate(coarse)},
            **{f"group{size}": pd.Categorical(codes) for size, codes in groups.items()},
            "y": pd.Categorical(response > 0.5) if classes else response.round(3),
        }
    )


def best_seconds(task: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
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


def seconds_in_r(model: Any, repeats: int) -> float:
    libraries, _, call = model.to_r().rpartition("m <- ")
    timed = f"{{ started <- Sys.time(); {call}; difftime(Sys.time(), started, units = 'secs') }}"
    probe = numbers("seconds", f"min(replicate({repeats}, {timed}))", list)
    try:
        reply = ask(replace(question_about(model, [probe]), code=libraries), timeout=R_TIMEOUT)
    except RError:
        return math.nan
    return reply.answers["seconds"].values[0]


def measure(workload: Workload, options: argparse.Namespace) -> list[str]:
    data = make_data(int(workload.rows * options.scale), workload.classes)

    def fitted(rows: pd.DataFrame = data) -> Any:
        set_seed(1)
        return fit("y ~ .", rows, engine=workload.engine, **workload.arguments)

    small = fitted(data.head(WARM_UP_ROWS))
    ours, memory, model = best_seconds(fitted, options.repeats), peak_bytes(fitted), fitted()
    theirs = math.nan if options.no_r else seconds_in_r(model, options.repeats)
    rival = math.nan
    if workload.rival and not options.no_rivals:
        workload.rival(data.head(WARM_UP_ROWS), small)
        rival = best_seconds(lambda: workload.rival(data, model), options.repeats)
    figures = [ours, theirs, theirs / ours, rival, memory / 1e6, memory / data.memory_usage().sum()]
    return [workload.label, f"{len(data):,}", *(shown(figure) for figure in figures)]


def shown(figure: float) -> str:
    return "" if math.isnan(figure) else f"{float(f'{figure:.3g}'):g}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("engines", nargs="*", help="default: all")
    parser.add_argument("--scale", type=float, default=1, help="multiply the numbers of rows")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-r", action="store_true")
    parser.add_argument("--no-rivals", action="store_true", help="leave out the Python libraries")
    options = parser.parse_args()
    print("| Fit | Rows | rparity, s | R, s | R / rparity | Other, s | Peak, MB | Peak / data |")
    print("|---|" + "--:|" * 7)
    for workload in WORKLOADS:
        if workload.engine in (options.engines or [workload.engine]):
            print(f"| {' | '.join(measure(workload, options))} |", flush=True)


if __name__ == "__main__":
    main()
