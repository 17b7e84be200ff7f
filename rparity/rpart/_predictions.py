"""Predictions, residuals and cross-validated predictions."""

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError
from rparity._core.values.arithmetic import log
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.format import format_numbers
from rparity._core.values.vector import Vector
from rparity.rpart._components import value_names
from rparity.rpart._grower import Folds, Grower, Problem
from rparity.rpart._kernels.layout import Records
from rparity.rpart._nodes import Tree
from rparity.rpart._parts import Parameters
from rparity.rpart._validation import Validation


def predictions(tree: Tree, ends: Ints, index: pd.Index, type: str) -> pd.Series | pd.DataFrame:
    """The fitted values of the nodes at which rows end."""
    if type == "vector" or (type == "matrix" and tree.method == "anova"):
        return pd.Series(tree.fitted.take(ends), index, copy=False)
    if type == "matrix":
        return pd.DataFrame(tree.store.values[ends], index, value_names(tree), copy=False)
    classes = required_classes(tree, type)
    if type == "class":
        codes = (tree.fitted - 1).astype(np.int16).take(ends)
        return classes.predicted(codes, index)
    shares = tree.all_probabilities.T.take(ends, axis=1).T
    return pd.DataFrame(shares, index, list(tree.levels), copy=False)


def required_classes(tree: Tree, type: str) -> Vector:
    """The classes, which that type of prediction needs."""
    if tree.classes is None:
        raise ArgumentError(
            f"type={type!r} needs a classification tree, but the method is {tree.method!r}. "
            "Make the response a factor, or fit with method='class'."
        )
    return tree.classes


def residuals(fit: Parameters, y: Floats, time: Floats | None, ends: Ints, type: str) -> Floats:
    """Those of the training rows, which end at these nodes."""
    fitted = fit.tree.fitted[ends]
    if time is not None:
        return _rate_residuals(y, fitted * time, type)
    if fit.tree.method == "anova":
        return y - fitted
    truth = y.astype(int)
    if type == "usual":
        return fit.parms["loss"][truth, fitted.astype(int) - 1]
    share = fit.tree.probabilities[ends, truth]
    with np.errstate(divide="ignore"):
        return (1 - share) / share if type == "pearson" else -2 * log(share)


def _rate_residuals(events: Floats, expected: Floats, type: str) -> Floats:
    surplus = events - expected
    if type == "usual":
        return surplus
    divisor = np.where(expected == 0, 1e-4, 0.0)
    with np.errstate(all="ignore"):
        if type == "pearson":
            return surplus / np.sqrt(divisor)
        return np.sign(surplus) * np.sqrt(2 * (events * log(events / divisor) - surplus))


def cross_validated(
    problem: Problem, folds: Folds, cp: Floats, return_all: bool, index: pd.Index
) -> pd.DataFrame:
    """Each row's fitted values from the tree of its fold, pruned at each `cp`."""
    if folds.size < 2:
        raise ArgumentError("xval must make at least 2 folds.")
    target = problem.target
    width = target.width if return_all else 1
    values = np.full((len(index), len(cp), width), np.nan)

    def fill_in() -> None:
        for first, grown, thresholds in validation.settled(batches, 0.0, cp * grower.root_risk):
            nodes, fitted = grown.store[:2]
            rows = np.flatnonzero(
                (folds.labels >= first) & (folds.labels < first + len(thresholds))
            )
            tree_of_node = np.searchsorted(grown.roots, np.arange(len(nodes)), side="right") - 1
            for place in range(len(cp)):
                if job.stopped:
                    return
                is_weak = nodes["complexity"] <= thresholds[tree_of_node, place]
                values[rows, place] = fitted[_stops(nodes, is_weak)[grower.ends[rows]], :width]

    with problem.job("xpred", folds.size) as job:
        grower = Grower(problem, folds, job)
        validation = Validation(grower)
        batches = job.map(grower.grow, validation.batches)
        job.run(fill_in)
    names = pd.Index(format_numbers(cp, missing="NaN"), name="cp")
    if width > 1:
        more = (
            ["events"]
            if target.classes is None
            else [*target.classes.levels[: width - 2], "weight"]
        )
        names = pd.MultiIndex.from_product([names, ["yval", *more]])
    return pd.DataFrame(values.reshape(len(index), -1), index, names)


def _stops(nodes: Records, is_weak: Bools) -> Ints:
    """For each node, the highest weak one above it, or else itself. A root is its own parent."""
    stops, parents = np.arange(len(nodes)), nodes["parent"]
    while (rises := is_weak[parents[stops]] & (parents[stops] != stops)).any():
        stops[rises] = parents[stops[rises]]
    return stops
