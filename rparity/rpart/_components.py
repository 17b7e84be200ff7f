"""The tables of R's rpart object."""

from collections import defaultdict

import numpy as np
import pandas as pd

from rparity._core.values.arithmetic import long_sum
from rparity._core.values.arrays import Floats
from rparity._core.values.collation import collated
from rparity.rpart._kernels.records import LEFT, Record
from rparity.rpart._target import Target
from rparity.rpart._training import Training
from rparity.rpart._tree import Tree

LEAF = "<leaf>"
_CSPLIT_CODES = np.array([2, 1, 3])  # for no side, left and right


def variables_of(tree: Tree) -> list[str]:
    """The predictor at which each node is split."""
    names = [LEAF] * len(tree)
    for position in tree.inner:
        names[position] = tree.predictor_of(tree.primaries(position)[0]).name
    return names


def full_values(tree: Tree, target: Target) -> Floats:
    """R's `yval2`, or `yval` as one column."""
    values = tree.store.values
    if target.method != "class":
        return values
    node_shares = values[:, -1] / long_sum(target.response.weights)
    return np.column_stack([values[:, :-1], target.probabilities(values), node_shares])


def value_names(target: Target) -> list[str]:
    """The names that R gives to the columns of `yval2` in a data frame."""
    if target.has_rates:
        return ["1", "2"]
    return [*(f"V{place + 1}" for place in range(2 * target.class_count + 1)), "nodeprob"]


def node_table(tree: Tree, target: Target) -> pd.DataFrame:
    """R's `frame`."""
    nodes = tree.nodes
    columns = {
        "var": variables_of(tree),
        "n": nodes["rows"],
        "wt": nodes["weight"],
        "dev": nodes["risk"],
        "yval": tree.store.values[:, 0],
        "complexity": tree.complexities,
        "ncompete": nodes["competitors"],
        "nsurrogate": nodes["surrogates"],
    }
    if target.method != "anova":
        names = (f"yval2.{name}" for name in value_names(target))
        columns.update(zip(names, full_values(tree, target).T, strict=True))
    return pd.DataFrame(columns, index=tree.numbers.copy())


def split_tables(tree: Tree) -> tuple[pd.DataFrame, pd.DataFrame]:
    """R's `splits` and `csplit`."""
    splits = [s for node in tree.inner for s in (*tree.primaries(node), *tree.surrogates(node))]
    predictors = [tree.predictor_of(split) for split in splits]
    on_factors = [place for place, p in enumerate(predictors) if p.levels is not None]
    if not tree.snipped:
        on_factors.sort(key=lambda place: predictors[place].ordered)
    records = np.array(splits, dtype=tree.store.splits.dtype)
    ncat, index = np.where(records["low_side"] == LEFT, -1, 1), records["cut"].copy()
    ncat[on_factors] = [len(predictors[place].levels or ()) for place in on_factors]
    index[on_factors] = np.arange(1, len(on_factors) + 1)
    table = {
        "count": records["rows"],
        "ncat": ncat,
        "improve": records["merit"],
        "index": index,
        "adj": records["adjusted"],
    }
    return (
        pd.DataFrame(table, index=pd.Index([p.name for p in predictors], dtype=object)),
        _level_table(tree, [splits[place] for place in on_factors]),
    )


def _level_table(tree: Tree, splits: list[Record]) -> pd.DataFrame:
    # The store keeps the splits that were snipped, and R's table keeps its width.
    any_ordered = any(tree.predictors[c].ordered for c in np.unique(tree.store.splits["column"]))
    counted = [p for p in tree.predictors if splits and (any_ordered or p.is_unordered)]
    width = max((len(predictor.levels or ()) for predictor in counted), default=0)
    table = np.zeros((len(splits), width), dtype=np.int8)
    for line, split in zip(table, splits, strict=True):
        sides = tree.level_sides(split)
        line[: len(sides)] = sides
    return pd.DataFrame(_CSPLIT_CODES[table], range(1, len(splits) + 1), range(1, width + 1))


def importance(tree: Tree, method: str) -> pd.Series:
    """R's `variable.importance`."""
    as_primary, as_surrogate = defaultdict(list), defaultdict(list)
    for position in tree.inner:
        primary = tree.primaries(position)[0]
        earned = primary["merit"] * (tree.nodes["risk"][position] if method == "anova" else 1)
        as_primary[tree.predictor_of(primary).name].append(earned)
        for split in tree.surrogates(position):
            as_surrogate[tree.predictor_of(split).name].append(earned * split["adjusted"])
    names = collated({*as_primary, *as_surrogate})
    totals = [long_sum(as_primary[name] + as_surrogate[name]) for name in names]
    return pd.Series(totals, names, dtype=float).sort_values(ascending=False, kind="stable")


def predictor_table(training: Training) -> pd.DataFrame:
    """R's `x`, in which a factor has its codes."""
    frame = training.frame
    columns = {}
    for name, label, place, *_ in training.predictors:
        numbers = frame.variables[label].numbers()
        columns[name] = numbers if place is None else numbers[:, place]
    return pd.DataFrame(columns, index=frame.index)


def response_table(training: Training) -> pd.Series | pd.DataFrame:
    """R's `y`: the response as it was fitted."""
    target, index = training.target, training.frame.index
    response = target.response
    if target.has_rates:
        return pd.DataFrame({"time": response.time, "events": response.y}, index=index)
    y = response.y.astype(int) + 1 if target.method == "class" else response.y
    return pd.Series(y, index, copy=True)
