"""Winnowing: a tree from one half of the cases shows, on the other, which predictors help."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rparity._core.errors import DataError
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.c50._kernels.prediction import classify
from rparity.c50._kernels.tests import Limits
from rparity.c50._kernels.tree import Singles, Tree, tested_predictors
from rparity.c50._training.cases import Cases
from rparity.c50._training.costs import starting_weights
from rparity.c50._training.tidying import tidied
from rparity.c50._training.trial import Task, grown, pruned


class Winnowing(NamedTuple):
    """For each predictor, whether it goes, and the factor by which errors grow without it."""

    removed: Bools
    importance: Floats


def winnow(task: Task) -> Winnowing:
    """Find the predictors that a tree ignores, or does better without."""
    if len(task.cases) < 2:
        raise DataError("winnow=True divides the rows in two, but only one row is left to fit.")
    training_rows, test_rows = _halves(task.cases)
    half, test = replace(task, cases=task.cases.take(training_rows)), task.cases.take(test_rows)
    weights = starting_weights(task.cases, task.multipliers)[training_rows]
    tree, tried = _trial_tree(half, weights)
    baseline = _errors(tree, test, task.costs)
    importance, harmful = tried.astype(float), np.zeros(len(tried), dtype=bool)
    for predictor in np.unique(tested_predictors(tree)):
        column = test.values[predictor].copy()
        test.values[predictor] = np.nan
        errors = _errors(tree, test, task.costs)
        test.values[predictor] = column
        with np.errstate(all="ignore"):
            importance[predictor], harmful[predictor] = errors / baseline, errors < baseline
    if harmful.any():
        without, _ = _trial_tree(replace(half, excluded=harmful), weights)
        if _errors(without, test, task.costs) > baseline:
            importance[harmful], harmful[:] = 1, False
    return Winnowing(harmful | ~tried, importance)


def _halves(cases: Cases) -> tuple[Ints, Ints]:
    """Deal the rows of each class alternately to the front and the back, and cut in the middle."""
    to_back = np.zeros(len(cases), dtype=bool)
    for label in range(cases.class_count):
        to_back[np.flatnonzero(cases.classes == label)[1::2]] = True
    order = np.append(np.flatnonzero(~to_back), np.flatnonzero(to_back)[::-1])
    return order[: len(cases) // 2], order[len(cases) // 2 :]


def _trial_tree(half: Task, weights: Singles) -> tuple[Tree, Bools]:
    """A pruned tree, and which predictors it tested before pruning."""
    limits = Limits(max(half.min_cases / 2, 2.0), 0.0, 0.0, np.inf)
    # Weights drift as a tree is grown, and each of R's trial trees starts from fresh ones.
    grower = grown(half, weights.copy(), np.arange(len(weights)), limits, 0)
    tried = np.isin(np.arange(len(half.excluded)), tested_predictors(grower.result()))
    tree = pruned(half, grower, 0)
    return tidied(tree, half.cases.schema.predictors, merge_full_leaves=False), tried


def _errors(tree: Tree, test: Cases, costs: Singles | None) -> np.float32:
    labels = classify(tree, test.values, costs).labels
    losses = labels != test.classes if costs is None else costs[labels, test.classes]
    return losses.cumsum(dtype=np.float32)[-1]
