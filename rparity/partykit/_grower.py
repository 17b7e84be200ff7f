"""Running the kernel that grows partykit's trees."""

import contextlib
from collections.abc import Iterator

import numpy as np

from rparity._core.conditional.data import Training
from rparity._core.conditional.growing import NO_NODE, Grove, Queue, Run, job_for
from rparity._core.conditional.grown import GrownTree
from rparity._core.conditional.max_type import warn_of
from rparity._core.conditional.permutations import check_cases
from rparity._core.conditional.ties import warn_of_ties
from rparity._core.random.stream import DRAWS, current_stream
from rparity._core.runtime.job import Job
from rparity._core.trees.limits import check_subset_search
from rparity._core.values.arrays import Ints
from rparity.partykit._controls import CtreeControl
from rparity.partykit._kernels.records import (
    COPIED_AT,
    LEVELS,
    NOTES,
    SEARCHED,
    TROUBLE,
    Estimation,
    Rules,
    Workspace,
)
from rparity.partykit._kernels.tree import grow_partykit_nodes


def grow_tree(
    training: Training,
    control: CtreeControl,
    frame_columns: list[int],
    rows: Ints,
    *,
    is_shown: bool = True,
) -> GrownTree:
    """The tree for these rows. `frame_columns` are the inputs' numbers in R's model frame."""
    grower = Grower(training, control, frame_columns, keeps_tests=True)

    def grow() -> None:
        with grower.stream() as state:
            grower.add_tree(rows, state, job)

    with grower.job("ctree", len(rows)) as job:
        job.run(grow)
    tree = grower.finished()
    if is_shown:
        quadratic = control.teststat == "quadratic" and not control.splittest
        warn_of_ties(tree, training, quadratic, grower.tied_cut)
    if not control.saveinfo:
        tree.tests[:], tree.best[:] = np.nan, np.nan
    return tree


class Grower:
    """Grows trees one after another."""

    def __init__(
        self,
        training: Training,
        control: CtreeControl,
        frame_columns: list[int],
        *,
        keeps_tests: bool,
    ) -> None:
        self._training, self._control = training, control
        self._rules, self._estimation = _rules(control, len(frame_columns)), _estimation(control)
        self._notes = np.zeros(NOTES, np.int64)
        self._room = Workspace(
            np.array(frame_columns, dtype=np.int64),
            np.zeros(len(frame_columns), np.int64),
            np.zeros((len(training.response.weights) if control.maxsurrogate else 0, 2)),
            np.full(1, NO_NODE),
        )
        self._design = (
            training.design if control.mtry < np.inf else training.design.for_all_inputs()
        )
        self.grove = Grove(training.design, control.maxsurrogate, keeps_tests=keeps_tests)
        if control._has_testtype("MonteCarlo"):
            check_cases(training.response.weights)

    @property
    def tied_cut(self) -> int | None:
        """The first node whose cut was won within the rounding of a decomposition."""
        node = int(self._room.tied_cuts[0])
        return None if node == NO_NODE else node

    def job(self, label: str, rows: int, trees: int = 1) -> Job:
        """For trees on this many rows each."""
        resamples = self._estimation is not None
        return job_for(label, rows, self._training, resamples=resamples, trees=trees)

    @contextlib.contextmanager
    def stream(self) -> Iterator[Ints]:
        """The state that `add_tree` needs."""
        stream = current_stream()
        if self._estimation is None:
            with stream.lent() as state:
                yield state
            return
        with stream.lent_unsaved() as unsaved, stream.lent() as state:
            self._estimation = self._estimation._replace(unsaved=unsaved)
            self._notes[COPIED_AT] = state[DRAWS]
            yield state
            if self._notes[COPIED_AT] != state[DRAWS]:
                unsaved[:] = state

    def add_tree(self, rows: Ints, state: Ints, job: Job) -> int:
        """Grow one more, on ascending rows, and return its root."""
        data, run = self._training, Run(state, job.signals, self._notes)

        def grow_nodes(tree: GrownTree, queue: Queue) -> None:
            settings = self._rules, self._room, run, self._estimation
            grow_partykit_nodes(tree, queue, self._design, data.response, *settings)

        self._room.is_used[:] = 0
        root = self.grove.grow(rows, grow_nodes, job)
        if levels := int(self._notes[LEVELS]):
            check_subset_search(data.inputs[self._notes[SEARCHED]].name, levels)
        return root

    def finished(self) -> GrownTree:
        """The trees, after any warnings about them."""
        trees = self.grove.finished()
        warn_of(int(self._notes[TROUBLE]))
        if self._control.intersplit:
            self._move_cuts_midway(trees)
        return trees

    def _move_cuts_midway(self, trees: GrownTree) -> None:
        """To the next larger value of the whole data, which moves no training row."""
        for variable in np.unique(trees.variable).tolist():
            if not self._training.inputs[variable].vector.is_factor:
                column = self._training.columns[variable]
                values = np.unique(column[~np.isnan(column)])
                splits = np.flatnonzero((trees.variable == variable) & (trees.cut < values[-1]))
                above = values[values.searchsorted(trees.cut[splits], side="right")]
                trees.cut[splits] = (trees.cut[splits] + above) / 2


def _rules(control: CtreeControl, inputs: int) -> Rules:
    return Rules(
        quadratic=control.teststat == "quadratic",
        quadratic_split=control.splitstat == "quadratic",
        by_statistic=control.testtype == "Teststatistic",
        bonferroni=control._has_testtype("Bonferroni"),
        threshold=float(control._threshold),
        minsplit=float(control.minsplit),
        minbucket=float(control.minbucket),
        minprob=float(control.minprob),
        deepest=float(min(control.maxdepth, 1) if control.stump else control.maxdepth),
        maxvar=float(control.maxvar),
        mtry=float(control.mtry),
        tol=float(control.tol),
        splittry=0 if control.lookahead else min(control.splittry, inputs),
        surrogates=min(control.maxsurrogate, inputs),
        numsurrogate=control.numsurrogate,
        multiway=control.multiway,
        majority=control.majority,
        MIA=control.MIA,
    )


def _estimation(control: CtreeControl) -> Estimation | None:
    resamples = control._has_testtype("MonteCarlo")
    integrates = control.teststat == "maximum" and control.testtype != "Teststatistic"
    if not (resamples or integrates or control.splittest):
        return None
    points, absolute, relative = control.pargs
    precision = int(points), float(absolute), float(relative)
    return Estimation(
        control.splittest, control.nresample * resamples, *precision, np.zeros(0, np.int64)
    )
