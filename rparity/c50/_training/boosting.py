"""Boosting: each trial weighs the cases that the last one got wrong more heavily."""

from typing import NamedTuple

import numpy as np

from rparity._core.values.arrays import Bools, Ints
from rparity.c50._kernels.prediction import Verdicts
from rparity.c50._kernels.tests import limits_for
from rparity.c50._kernels.tree import SETS, Tree, full_leaves
from rparity.c50._rule_sets.conditions import ConditionCoder
from rparity.c50._rule_sets.selection import rule_set
from rparity.c50._training.costs import starting_weights
from rparity.c50._training.trial import Task, finished_tree
from rparity.c50._voting import Classifier, DecisionTree, add_votes

_LEAST_CORRECT_WEIGHT = np.float32(0.001)


class Ensemble(NamedTuple):
    """The classifiers of a fit. A fit without boosting is an ensemble of one."""

    built: list[Classifier]  # with any that early stopping rejected
    kept: int
    stop: tuple[int, str] | None  # the trials that early stopping left, and its verdict on the last
    dropped: Ints  # the rows that stood dropped when it stopped


def boost(task: Task, trials: int) -> Ensemble:
    """Build up to `trials` classifiers."""
    cases, limits = task.cases, limits_for(task.cases, task.min_cases)
    weighting, built = _Weighting(task, trials), []
    stop = None
    for trial in range(trials):
        tree = finished_tree(task, weighting.weights, weighting.active_rows(), limits, trial)
        if trial == 0:
            limits = limits._replace(leaves_per_weight=1.1 * _leaf_count(task, tree) / len(cases))
            coder = ConditionCoder(cases, task.excluded, tree)
        classifier: Classifier = DecisionTree(tree, task.costs)
        if task.makes_rules:
            classifier = rule_set(task, tree, weighting.weights, coder)
        built.append(classifier)
        task.report(trial + 1)
        if trial == trials - 1:
            break
        wrong, right = weighting.judge(classifier.classify(cases.values), trial)
        if task.control.earlyStopping:
            is_trivial = not len(classifier.tested)
            if stop := weighting.reason_to_stop(wrong, trial, is_trivial):
                break
        weighting.reweight(wrong, right)
    kept = stop[0] if stop else trials
    if task.control.earlyStopping and kept <= 2:
        kept = 1
    return Ensemble(built, kept, stop, np.flatnonzero(weighting.dropped & bool(stop)))


def _leaf_count(task: Task, tree: Tree) -> int:
    """The size that caps later trees. Leaves that only tidying merged count apart."""
    counts = full_leaves(tree).astype(np.int64)
    if not task.control.subset and not task.makes_rules:
        for node in tree.nodes[tree.nodes["kind"] == SETS]:
            width = task.cases.schema.predictors[node["predictor"]].width
            routes = tree.routes[node["routes"] :][:width]
            values = np.bincount(routes[routes >= 0], minlength=node["branches"])
            counts[node["first"] :][: node["branches"]] *= values
    return int(counts.sum())


class _Weighting:
    """The cases' weights from trial to trial."""

    def __init__(self, task: Task, trials: int) -> None:
        self._classes, self._trials = task.cases.classes, trials
        self.weights = starting_weights(task.cases, task.multipliers)
        self.dropped = np.zeros(len(task.cases), dtype=bool)
        self._tallies = np.zeros((len(task.cases), task.cases.class_count), dtype=np.float32)
        self._never_wrong_weight = float(task.smallest_multiplier)
        self._resting = self.dropped.copy()

    def active_rows(self) -> Ints:
        """The rows that take part in growth."""
        return np.flatnonzero(~self.dropped & ~self._resting)

    def judge(self, verdicts: Verdicts, trial: int) -> tuple[Bools, Bools]:
        """Drop the cases that the trials left cannot put right; returns the wrong and the right."""
        self.dropped |= np.isnan(self.weights)
        # A weight can turn negative when most cases are wrong. R then leaves it as it is.
        judged = self.weights > 0
        add_votes(self._tallies, verdicts)
        if trial + 1 > self._trials / 2:
            own = self._tallies[np.arange(len(self._classes)), self._classes]
            reachable = own + np.float32(self._trials - 1) - np.float32(trial)
            self.dropped |= judged & (self._tallies.max(axis=1) > reachable)
        self.weights[self.dropped] = 0
        is_right, judged = verdicts.labels == self._classes, judged & ~self.dropped
        return ~is_right & judged, is_right & judged

    def reason_to_stop(self, wrong: Bools, trial: int, is_trivial: bool) -> tuple[int, str] | None:
        """The trials to keep, and the verdict on this one, if boosting is to end here."""
        error = self._total(wrong)
        if error < 0.1:
            return trial + 1, "very accurate"
        if error / (~self.dropped).sum() >= 0.49 or (trial > 0 and is_trivial):
            return max(trial, 1), "very inaccurate"
        return None

    def reweight(self, wrong: Bools, right: Bools) -> None:
        """Move a quarter of the difference in weight from the right cases to the wrong ones."""
        error, correct = self._total(wrong), self._total(right)
        moved, weights = (correct - error) / 4, self.weights.astype(float)
        with np.errstate(all="ignore"):
            scale = (~self.dropped).sum() / (correct + error)
            shrinkage = scale * ((correct - moved) / correct)
            self.weights[wrong] = scale * (weights[wrong] + moved / wrong.sum())
        self.weights[right] = np.maximum(weights[right] * shrinkage, _LEAST_CORRECT_WEIGHT)
        self._never_wrong_weight *= shrinkage
        may_rest = len(weights) > 4001 and self._never_wrong_weight <= 0.2
        self._resting = may_rest & (self.weights <= np.float64(self._never_wrong_weight + 0.001))

    def _total(self, rows: Bools) -> np.float64:
        return self.weights[rows].sum(dtype=float)
