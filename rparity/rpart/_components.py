"""The tables of R's rpart object."""

from collections import defaultdict

import numpy as np
import pandas as pd

from rparity._core.values.arithmetic import long_sum
from rparity._core.values.names import collated
from rparity.rpart._kernels.layout import LEFT, Record
from rparity.rpart._nodes import Tree

LEAF = "<leaf>"
_CSPLIT_CODES = np.array([2, 1, 3])  # for no side, left and right


def variables_of(tree: Tree) -> list[str]:
    """The predictor at which each node is split."""
    names = [LEAF] * len(tree)
    for position in tree.inner:
        names[position] = tree.predictor_of(tree.primaries(position)[0]).name
    return names


def value_names(tree: Tree) -> list[str]:
    """The names that R gives to the columns of `yval2` in a data frame."""
    if tree.has_rates:
        return ["1", "2"]
    return [*(f"V{place + 1}" for place in range(2 * tree.class_count + 1)), "nodeprob"]


def node_table(tree: Tree) -> pd.DataFrame:
    """R's `frame`."""
    nodes = tree.nodes
    columns = {
        "var": variables_of(tree),
        "n": nodes["rows"],
        "wt": nodes["weight"],
        "dev": nodes["risk"],
        "yval": tree.fitted,
        "complexity": tree.complexities,
        "ncompete": nodes["competitors"],
        "nsurrogate": nodes["surrogates"],
    }
    if tree.method != "anova":
        names = (f"yval2.{name}" for name in value_names(tree))
        columns.update(zip(names, tree.store.values.T, strict=True))
    return pd.DataFrame(columns, index=tree.numbers.copy())


def split_tables(tree: Tree) -> tuple[pd.DataFrame, pd.DataFrame]:
    """R's `splits` and `csplit`."""
    splits = tree.store.splits
    predictors = [tree.predictor_of(split) for split in splits]
    on_factors = [place for place, p in enumerate(predictors) if p.levels is not None]
    if tree.snipped_width is None:
        on_factors.sort(key=lambda place: predictors[place].kind == "ordered")
    ncat, index = np.where(splits["low_side"] == LEFT, -1, 1), splits["cut"].copy()
    ncat[on_factors] = [len(predictors[place].levels or ()) for place in on_factors]
    index[on_factors] = np.arange(1, len(on_factors) + 1)
    table = {
        "count": splits["rows"],
        "ncat": ncat,
        "improve": splits["merit"],
        "index": index,
        "adj": splits["adjusted"],
    }
    return (
        pd.DataFrame(table, index=pd.Index([p.name for p in predictors], dtype=object)),
        _level_table(tree, [splits[place] for place in on_factors]),
    )


def _level_table(tree: Tree, splits: list[Record]) -> pd.DataFrame:
    width = tree.csplit_width() if splits else 0
    table = np.zeros((len(splits), width), dtype=np.int8)
    for line, split in zip(table, splits, strict=True):
        sides = tree.level_sides(split)
        line[: len(sides)] = sides
    return pd.DataFrame(_CSPLIT_CODES[table], range(1, len(splits) + 1), range(1, width + 1))


def importance(tree: Tree) -> dict[str, float]:
    """R's `variable.importance`, from the largest down."""
    as_primary, as_surrogate = defaultdict(list), defaultdict(list)
    for position in tree.inner:
        primary = tree.primaries(position)[0]
        scale = tree.nodes["risk"][position] if tree.method == "anova" else 1
        earned = primary["merit"] * scale
        as_primary[tree.predictor_of(primary).name].append(earned)
        for split in tree.surrogates(position):
            as_surrogate[tree.predictor_of(split).name].append(earned * split["adjusted"])
    names = collated({*as_primary, *as_surrogate})
    totals = [(name, float(long_sum(as_primary[name] + as_surrogate[name]))) for name in names]
    return dict(sorted(totals, key=lambda pair: -pair[1]))
