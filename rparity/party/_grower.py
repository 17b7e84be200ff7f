"""Running the kernel that grows party's trees."""

import math

import numpy as np

from rparity._core.conditional.data import Training
from rparity._core.conditional.growing import Grove, Queue, Run, job_for
from rparity._core.conditional.grown import STATISTIC, GrownTree
from rparity._core.conditional.max_type import warn_of
from rparity._core.conditional.permutations import check_cases
from rparity._core.conditional.ties import warn_of_ties
from rparity._core.errors import ArgumentError, RQuirkWarning, warn
from rparity._core.random.stream import current_stream
from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Floats, Ints
from rparity.party._controls import TreeControl
from rparity.party._kernels.records import GARBLED, NOTES, TROUBLE, Estimation, Rules
from rparity.party._kernels.surrogates import Mimicry
from rparity.party._kernels.tree import grow_party_nodes


def grow_tree(
    training: Training, control: TreeControl, *, is_shown: bool = True
) -> tuple[GrownTree, Ints]:
    """The tree, and the position of each row's leaf, which is -1 for a row of weight 0."""
    grower, weights = Grower(training, control, keeps_tests=True), training.response.weights

    def grow() -> Ints:
        with current_stream().lent() as state:
            return grower.add_tree(weights, state, job)[1]

    with grower.job("ctree", int(np.count_nonzero(weights))) as job:
        fitted = job.run(grow)
    tree = grower.finished()
    if is_shown:
        warn_of_ties(tree, training, control.teststat == "quad")
    if ((tree.size > 1) & ~tree.tests[:, STATISTIC].any(axis=1)).any():
        warn(
            "As in party, a node in which every input had too many missing values to be "
            "tested was split all the same; it prints as 'statistic = 0'.",
            RQuirkWarning,
        )
    return tree, fitted


class Grower:
    """Grows trees one after another. As in R, some results of a test outlive their node."""

    def __init__(self, training: Training, control: TreeControl, *, keeps_tests: bool) -> None:
        self._training, self._control = training, control
        self._rules, self._estimation = _rules(training, control), _estimation(training, control)
        self._mimicry, self._notes = _mimicry(training, control), np.zeros(NOTES, np.int64)
        self._design = training.design if control.mtry else training.design.for_all_inputs()
        self.grove = Grove(training.design, control.maxsurrogate, keeps_tests=keeps_tests)
        if self._rules.mtry.max() > len(training.inputs):
            warn("mtry is larger than ninputs, using mtry = ninputs")

    def job(self, label: str, rows: int, trees: int = 1) -> Job:
        """For trees on this many rows each."""
        resamples = self._estimation is not None
        return job_for(label, rows, self._training, resamples=resamples, trees=trees)

    def add_tree(self, weights: Floats, state: Ints, job: Job) -> tuple[int, Ints]:
        """Grow one more. Returns its root, and each row's leaf or -1."""
        if self._control.testtype == "MonteCarlo":
            check_cases(weights)
        fitted, run = np.full(len(weights), -1), Run(state, job.signals, self._notes)
        design, response = self._design, self._training.response._replace(weights=weights)

        def grow_nodes(tree: GrownTree, queue: Queue) -> None:
            settings = self._rules, self._mimicry, run, self._estimation
            grow_party_nodes(tree, queue, design, response, *settings, fitted)

        return self.grove.grow(np.flatnonzero(weights), grow_nodes, job), fitted

    def finished(self) -> GrownTree:
        """The trees, after any warnings about them."""
        trees, count = self.grove.finished(), self._control.maxsurrogate
        candidates = sum(not variable.is_nominal for variable in self._training.inputs)
        if count and count >= candidates and len(trees.variable):
            raise ArgumentError(
                f"maxsurrogate is {count}, but party allows at most {max(candidates - 1, 0)} "
                "here: one less than the number of numeric and ordered inputs."
            )
        warn_of(int(self._notes[TROUBLE]))
        if self._notes[GARBLED]:
            warn(
                "As in party, some Monte Carlo p-values use wrong moments, because a level or "
                "class is absent from a node or mtry left an input out. partykit's do not.",
                RQuirkWarning,
            )
        return trees


def _rules(training: Training, control: TreeControl) -> Rules:
    scores, levels = training.response.scores, training.design.inputs["levels"]
    return Rules(
        quadratic=control.teststat == "quad",
        by_statistic=control.testtype == "Teststatistic",
        bonferroni=control.testtype == "Bonferroni",
        mincriterion=float(control.mincriterion),
        minsplit=float(control.minsplit),
        minbucket=float(control.minbucket),
        deepest=1.0 if control.stump else float(control.maxdepth or math.inf),
        surrogates=min(control.maxsurrogate, len(levels)),
        order_always_matters=scores.shape[1] > 1 and bool((scores != np.floor(scores)).any()),
        mtry=np.array(control.mtry, dtype=np.int64, ndmin=1),
        latest=np.zeros((len(levels), 1 + scores.shape[1] * (2 + levels.max()))),
    )


def _estimation(training: Training, control: TreeControl) -> Estimation | None:
    if control.testtype != "MonteCarlo":
        integrates = control.teststat == "max" and control.testtype != "Teststatistic"
        return Estimation(0, np.zeros(0, np.int64), np.zeros(0)) if integrates else None
    sizes = np.maximum(training.design.inputs["levels"], 1) * training.response.scores.shape[1]
    starts = np.append(0, np.cumsum(1 + sizes + sizes**2))
    nulls = np.zeros(starts[-1])
    nulls[starts[:-1]] = -1
    return Estimation(control.nresample, starts, nulls)


def _mimicry(training: Training, control: TreeControl) -> Mimicry:
    if not control.maxsurrogate:
        return Mimicry(np.zeros((0, 1)), np.zeros(0, np.int64))
    rows = len(training.response.weights)
    # The last of the largest values, or of the missing ones.
    return Mimicry(np.zeros((rows, 1)), rows - 1 - training.columns[:, ::-1].argmax(axis=1))
