"""The stages that lead from weighted cases to one finished tree."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rparity._core.runtime.job import DONE, Job
from rparity._core.values.arrays import Bools, Ints
from rparity.c50._controls import C50Control
from rparity.c50._kernels.growth import Grower
from rparity.c50._kernels.pruning import prune
from rparity.c50._kernels.tests import Limits, Search, new_search
from rparity.c50._kernels.tree import Singles, Tree
from rparity.c50._training.cases import Cases
from rparity.c50._training.costs import relabel
from rparity.c50._training.global_pruning import observe_errors, prune_globally
from rparity.c50._training.softening import soften
from rparity.c50._training.tidying import snap_thresholds, tidied

STEPS_PER_TRIAL = 100


@dataclass(frozen=True, eq=False)
class Task:
    """What all the trials of a fit share."""

    cases: Cases
    control: C50Control
    makes_rules: bool
    costs: Singles | None
    multipliers: Singles
    excluded: Bools  # the predictors that were winnowed
    job: Job

    @cached_property
    def search(self) -> Search:
        """Room to search for tests, with the numeric predictors sorted."""
        return new_search(self.cases, self.excluded, self.job, grouping=self.control.subset)

    @property
    def smallest_multiplier(self) -> np.float32:
        """1, except under two-class costs."""
        return self.multipliers.min(initial=np.float32(1))

    @property
    def min_cases(self) -> float:
        """`minCases` in the units of the weights."""
        return float(np.float32(int(self.control.minCases)) * self.smallest_multiplier)

    @property
    def is_unweighted(self) -> bool:
        """Whether every case starts with the weight 1."""
        return self.cases.weights is None and not len(self.multipliers)

    def report(self, trial: float) -> None:
        """Show that the work has come this far."""
        self.job.advance(max(0, int(trial * STEPS_PER_TRIAL) - self.job.signals[DONE]))


def grown(task: Task, weights: Singles, rows: Ints, limits: Limits, trial: int) -> Grower:
    """An unpruned tree for these rows."""
    grower = Grower(
        task.cases, weights, task.multipliers, task.search, limits, lambda s: task.report(trial + s)
    )
    grower.grow(rows, counted=trial == 0 and task.is_unweighted)
    return grower


def pruned(task: Task, grower: Grower, trial: int) -> Tree:
    """The tree after local pruning, with the classes that any costs give its nodes."""
    prune(grower, task.control.CF, regrow=trial == 0, counted=trial == 0 and task.is_unweighted)
    tree = grower.result()
    if task.costs is not None:
        relabel(tree, task.costs, task.multipliers)
    return tree


def finished_tree(task: Task, weights: Singles, rows: Ints, limits: Limits, trial: int) -> Tree:
    """Grow a tree on these rows, and prune and finish it on all."""
    grower = grown(task, weights, rows, limits, trial)
    tree = pruned(task, grower, trial)
    if task.costs is None:
        leaves = observe_errors(tree)
        if not task.control.noGlobalPruning:
            tree = prune_globally(tree, leaves, task.cases, weights)
    predictors = task.cases.schema.predictors
    tree = tidied(tree, predictors, merge_full_leaves=trial == 0 and not task.makes_rules)
    snap_thresholds(tree, task.cases)
    if task.control.fuzzyThreshold:
        soften(tree, grower.descent, task.costs)
    return tree
