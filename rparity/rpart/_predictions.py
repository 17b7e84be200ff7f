"""Predictions, residuals and cross-validated predictions."""

import numpy as np
import pandas as pd

from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.runtime.job import Job
from rparity._core.values.arithmetic import log
from rparity._core.values.arrays import Floats, Ints
from rparity._core.values.format import format_numbers
from rparity.rpart._components import full_values, value_names
from rparity.rpart._controls import Xval
from rparity.rpart._grower import Grower
from rparity.rpart._target import Target
from rparity.rpart._training import Training
from rparity.rpart._tree import Tree
from rparity.rpart._validation import Validation, draw_folds


def predictions(
    tree: Tree, target: Target, ends: Ints, index: pd.Index, type: str
) -> pd.Series | pd.DataFrame:
    """The fitted values of the nodes at which rows end."""
    values = tree.store.values
    if type == "vector" or (type == "matrix" and target.method == "anova"):
        return pd.Series(values[ends, 0], index)
    if type == "matrix":
        return pd.DataFrame(full_values(tree, target)[ends], index, value_names(target))
    if target.classes is None:
        raise ArgumentError(
            f"type={type!r} needs a classification tree, but the method is {target.method!r}. "
            "Make the response a factor, or fit with method='class'."
        )
    if type == "class":
        codes = values[ends, 0].astype(int) - 1
        return pd.Series(target.classes.categorical(codes, ordered=False), index)
    shares = np.zeros((len(tree), len(target.levels)))
    shares[:, : target.class_count] = target.probabilities(values)
    return pd.DataFrame(shares[ends], index, list(target.levels))


def residuals(tree: Tree, target: Target, ends: Ints, type: str) -> Floats:
    """Those of the training rows, which end at these nodes."""
    response, fitted = target.response, tree.store.values[ends, 0]
    if target.method == "anova":
        return response.y - fitted
    if target.has_rates:
        return _rate_residuals(response.y, fitted * response.time, type)
    truth = response.y.astype(int)
    if type == "usual":
        return response.loss[truth, fitted.astype(int) - 1]
    share = target.probabilities(tree.store.values)[ends, truth]
    with np.errstate(divide="ignore"):
        return (1 - share) / share if type == "pearson" else -2 * log(share)


def _rate_residuals(events: Floats, expected: Floats, type: str) -> Floats:
    surplus = events - expected
    if type == "usual":
        return surplus
    warn(
        f"As in R, the {type} residuals of a tree of rates divide by 0, so nearly all are "
        "infinite or NaN. Use type='usual'.",
        RQuirkWarning,
    )
    divisor = np.where(expected == 0, 1e-4, 0.0)
    with np.errstate(all="ignore"):
        if type == "pearson":
            return surplus / np.sqrt(divisor)
        return np.sign(surplus) * np.sqrt(2 * (events * log(events / divisor) - surplus))


def typical_complexities(table_cp: Floats) -> Floats:
    """A value within the range of each row of the table of complexities."""
    with np.errstate(invalid="ignore"):
        return np.concatenate([(1 + table_cp[:1]) / 2, np.sqrt(table_cp[1:] * table_cp[:-1])])


def cross_validated(training: Training, xval: Xval, cp: Floats, return_all: bool) -> pd.DataFrame:
    """Each row's fitted values from the tree of its fold, pruned at each `cp`."""
    if training.cost is not None:
        warn("As in R, xpred() grows its trees without the fit's cost.", RQuirkWarning)
    frame, target = training.frame, training.target
    folds = draw_folds(xval, frame.omitted)
    if folds.size < 2:
        raise ArgumentError("xval must make at least 2 folds.")
    width = target.width if return_all else 1
    values = np.full((len(frame), len(cp), width), np.nan)

    def fill_in() -> None:
        for fold, limits in validation.settled(grown, 0.0, cp * grower.root_risk):
            tree = Tree(fold.grown.store, training.predictors)
            for place, limit in enumerate(limits):
                if job.stopped:
                    return
                pruned = tree.without_splits(tree.nodes["complexity"] <= limit)
                ends = pruned.positions_of(tree.numbers[fold.ends])
                values[fold.rows, place] = pruned.store.values[ends, :width]

    with Job("xpred", len(frame) * (folds.size - 1)) as job:
        grower = Grower(training._replace(cost=None), folds.size, job)
        validation = Validation(grower, folds)
        grown = grower.map(validation.grow, validation.plans)
        job.run(fill_in)
    names = pd.Index(format_numbers(cp, missing="NaN"), name="cp")
    if width > 1:
        more = ["events"] if target.has_rates else [*target.levels[: width - 2], "weight"]
        names = pd.MultiIndex.from_product([names, ["yval", *more]])
    return pd.DataFrame(values.reshape(len(frame), -1), frame.index, names)
