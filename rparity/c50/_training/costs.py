"""Case weights and misclassification costs."""

from typing import Any

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, RQuirkWarning, listing, warn
from rparity._core.values.arrays import Floats
from rparity._core.values.frames import as_vector
from rparity.c50._kernels.tree import LEAST_WEIGHT, Singles, Tree, errors_as_leaves
from rparity.c50._training.cases import Cases

_LAYOUT = "a row for each predicted class and a column for each true class"


def cost_matrix(costs: Any, levels: tuple[str, ...]) -> pd.DataFrame:
    """The user's costs, checked and labelled. Without labels they follow the levels' order."""
    size = len(levels)
    try:
        cells = np.array(costs, dtype=float)
    except (TypeError, ValueError):
        raise ArgumentError(f"costs must be a matrix of numbers, with {_LAYOUT}.") from None
    if cells.shape != (size, size):
        raise ArgumentError(
            f"costs must be a {size} by {size} matrix, with {_LAYOUT} ({listing(levels)}), "
            f"but its shape is {cells.shape}."
        )
    if not ((cells >= 0) & (cells <= np.finfo(np.float32).max)).all():
        raise ArgumentError("costs must not be negative, infinite or missing.")
    columns = _labels(getattr(costs, "columns", None)) or list(levels)
    rows = _labels(getattr(costs, "index", None)) or columns
    if sorted(columns) != sorted(levels):
        raise ArgumentError(
            f"The columns of costs are {listing(columns)}, but the classes are {listing(levels)}."
        )
    if rows != columns:
        warn(
            "As in R, the row names of costs are ignored: its rows are taken to be in the order "
            "of its columns.",
            RQuirkWarning,
        )
    if (cells[~np.eye(size, dtype=bool)] < 1).any():
        warn("As in R, a cost below 1 counts as 1. Scale costs so that none is.", RQuirkWarning)
    return pd.DataFrame(cells, index=rows, columns=columns)


def _labels(index: object) -> list[str] | None:
    if not isinstance(index, pd.Index) or isinstance(index, pd.RangeIndex):
        return None
    return [str(text) for text in as_vector(index, "costs").texts()]


def costs_in_force(matrix: pd.DataFrame | None, levels: tuple[str, ...]) -> Singles | None:
    """The cost of predicting the row's class for the column's, or None if no error is dearer."""
    if matrix is None:
        return None
    order = matrix.columns.get_indexer(list(levels))
    costs = np.maximum(matrix.to_numpy()[np.ix_(order, order)], 1)
    np.fill_diagonal(costs, 0)
    return costs.astype(np.float32) if (costs > 1).any() else None


def expected_costs(scores: Floats, costs: Singles) -> Floats:
    """For each row of class weights, the cost of predicting each class."""
    # A plain loop, since the order in which BLAS adds would decide ties differently on each CPU.
    expected = np.zeros(scores.shape)
    for truth in range(len(costs)):
        expected += scores[:, truth, None] * costs[:, truth]
    return expected


def class_multipliers(cases: Cases, costs: Singles | None) -> Singles:
    """With two classes, costs also reweight the cases; otherwise this is empty."""
    if costs is None or cases.class_count != 2:
        return np.zeros(0, dtype=np.float32)
    given = np.ones(len(cases)) if cases.weights is None else cases.weights
    totals, dearness = cases.class_totals(np.where(given > 0, given, 1)), costs.sum(axis=0)
    return dearness / np.float32((totals * dearness).sum() / totals.sum())


def starting_weights(cases: Cases, multipliers: Singles) -> Singles:
    """Weights that average 1. One that is zero, negative or missing becomes 1."""
    weights = np.ones(len(cases))
    if cases.weights is not None and (usable := cases.weights > 0).any():
        weights[usable] = cases.weights[usable] / cases.weights[usable].mean(dtype=float)
    return (weights * multipliers[cases.classes] if len(multipliers) else weights).astype(
        np.float32
    )


def relabel(tree: Tree, costs: Singles, multipliers: Singles) -> None:
    """Undo the reweighting, and give each node its cheapest class."""
    nodes, class_weights = tree.nodes, tree.class_weights
    if len(multipliers):
        class_weights /= multipliers
        nodes["weight"] = class_weights.sum(axis=1)
    is_full = nodes["weight"] >= LEAST_WEIGHT
    nodes["label"][is_full] = expected_costs(class_weights[is_full].astype(float), costs).argmin(
        axis=1
    )
    nodes["error"][is_full] = errors_as_leaves(tree)[is_full]
