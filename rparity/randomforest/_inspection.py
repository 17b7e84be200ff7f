"""Looking into a forest: its trees, margins, outliers and partial dependence."""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rparity._core.arguments import whole_number
from rparity._core.errors import ArgumentError, DataError, suggestion
from rparity._core.values.arithmetic import log, long_sum
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.frames import as_data_frame, as_vector
from rparity.randomforest._components import numbered
from rparity.randomforest._data import MOST_LEVELS
from rparity.randomforest._kernels.records import LEAF, NODE, Trees
from rparity.randomforest._parts import Parameters
from rparity.randomforest._results import PartialDependence

if TYPE_CHECKING:
    from rparity.randomforest._views import ForestViews

_MOST_POINTS = 51
_NORMAL_MAD = 1.4826


def tree_table(forest: Parameters, trees: Trees, tree: int, labelled: bool) -> pd.DataFrame:
    """R's `getTree`."""
    own = slice(trees.starts[tree], trees.starts[tree + 1])
    nodes, values, classes = trees.nodes[own], trees.values[own], forest.classes
    is_inner = nodes["input"] != LEAF
    inputs: Any = nodes["input"] + 1
    predictions: Any = values if classes is None else values.astype(int) + 1
    if labelled:
        inputs = pd.Categorical(np.array([None, *forest.reader.names])[inputs])
        if classes is not None:
            predictions = np.array([None, *classes.levels])[predictions]
    columns = {
        "left daughter": np.where(is_inner, nodes["left"] + 1, 0),
        "right daughter": np.where(is_inner, nodes["left"] + 2, 0),
        "split var": inputs,
        "split point": nodes["point"],
        "status": np.where(is_inner, -3 if classes is None else 1, -1),
        "prediction": predictions,
    }
    return pd.DataFrame(columns, numbered(len(nodes)), copy=True)


def check_trees(forest: Parameters, trees: Trees) -> None:
    """Raise ValueError unless every path ends in a leaf of its own tree."""
    (nodes, values, starts), levels = trees, forest.reader.levels
    sizes, classes = np.diff(starts), len(forest.cutoff)
    if (
        (nodes.dtype, values.dtype, starts.dtype) != (NODE, np.float64, np.int64)
        or not (nodes.shape == values.shape == (starts[-1],))
        or (starts[0], len(sizes), levels.shape) != (0, forest.ntree, (len(forest.reader.labels),))
        or sizes.min() < 1
        or not 1 <= levels.min() <= levels.max() <= MOST_LEVELS
        or classes != (0 if forest.classes is None else len(forest.classes.levels))
    ):
        raise ValueError("the arrays of its trees do not fit together")
    places, ends = np.arange(len(nodes)) - np.repeat(starts[:-1], sizes), np.repeat(sizes, sizes)
    splits = (places < nodes["left"]) & (nodes["left"] < ends - 1)
    splits &= (nodes["input"] >= 0) & (nodes["input"] < len(levels))
    predicts = ((values >= 0) & (values < classes)) | (not classes)
    if not np.where(nodes["input"] == LEAF, predicts, splits).all():
        raise ValueError("a node leads out of its tree")


def margins(votes: Floats, classes: Ints) -> Floats:
    """Each row's share of the votes for its own class, less the largest other share."""
    with np.errstate(invalid="ignore"):
        shares = votes / votes.sum(axis=1, keepdims=True)
    is_own = np.arange(votes.shape[1]) == np.asarray(classes)[:, None]
    return shares[is_own] - np.where(is_own, -np.inf, shares).max(axis=1)


def outlyingness(proximity: Floats, classes: np.ndarray) -> Floats:
    """Breiman's measure, standardised within each class by its median and their deviation."""
    found = np.empty(len(classes))
    for label in np.unique(classes):
        own = np.flatnonzero(classes == label)
        raw = len(classes) / (proximity[np.ix_(own, own)] ** 2).sum(axis=1)
        centred = raw - np.median(raw)
        with np.errstate(all="ignore"):
            found[own] = centred / (_NORMAL_MAD * np.median(np.abs(centred)))
    return found


def partial_dependence(
    model: "ForestViews", data: Any, name: str, label: int, weights: Any, count: int | None
) -> tuple[PartialDependence, Floats | None]:
    """The result of `partialPlot`, and the values of a numeric input."""
    data = as_data_frame(data, "pred_data")
    if name not in data.columns:
        raise ArgumentError(f"pred_data has no column {name!r}.{suggestion(name, data.columns)}")
    vector = as_vector(data[name], name)
    w = np.ones(len(data)) if weights is None else as_vector(weights, "w").numbers()
    if len(w) != len(data) or vector.missing().all():
        raise DataError(f"pred_data needs values of {name}, and w one for each of its rows.")
    numbers = None if vector.kind in ("factor", "character") else vector.numbers()
    if numbers is None:
        points: Any = list(vector.as_factor().levels)
    else:
        numbers = numbers[~np.isnan(numbers)]
        count = min(len(np.unique(numbers)), _MOST_POINTS) if count is None else count
        points = np.linspace(numbers.min(), numbers.max(), whole_number("n_pt", count, 1, 10_000))
    reader, means = model._parameters.reader, []
    # An ordered factor and a logical are set to numbers between their codes, which no data hold.
    is_own = numbers is not None and name in reader.names and vector.kind in ("ordered", "logical")
    for point in points:
        x, _ = model._new_rows(data if is_own else data.assign(**{name: point}))
        if is_own:
            x[:, reader.names.index(name)] = point
        complete = ~np.isnan(x).any(axis=1)
        values, votes = model._answers(x[complete])
        if model.classes is not None:
            logs = log(np.where(votes == 0, sys.float_info.epsilon, votes / model.ntree))
            values = logs[:, label] - logs.mean(axis=1)
        means.append(long_sum(values * w[complete]) / long_sum(w[complete]))
    return PartialDependence(pd.Series(points, name=name), pd.Series(means)), numbers
