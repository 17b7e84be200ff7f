"""Running the kernels, tree after tree, and reading off what they found."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rparity._core.errors import DataError, FitError
from rparity._core.random.stream import current_stream
from rparity._core.runtime.job import Job
from rparity._core.runtime.room import with_room
from rparity._core.values.arithmetic import mean, variance
from rparity._core.values.arrays import Floats, Ints
from rparity.randomforest import _text
from rparity.randomforest._controls import Settings
from rparity.randomforest._kernels import class_forest, number_forest
from rparity.randomforest._kernels.class_tree import Classes
from rparity.randomforest._kernels.number_tree import Numbers
from rparity.randomforest._kernels.records import NODE, NONE, Importance, Inputs, Trees, Workspace
from rparity.randomforest._kernels.sorting import rank_inputs
from rparity.randomforest._parts import Errors

_BRIEF_WORK = 200_000  # rows times trees


class Cases(NamedTuple):
    """Rows of inputs, and their classes from 0 or numbers, which are NaN if they are not known."""

    x: Floats
    y: Floats

    @property
    def is_labelled(self) -> bool:
        """Whether errors can be told."""
        return bool(len(self.y)) and not np.isnan(self.y[0])


class Outcome(NamedTuple):
    """What the forest says of the rows out of bag, or of the test set."""

    predicted: Floats
    votes: Floats | None
    times: Ints
    errors: Errors | None


class Growth:
    """One forest in the making. With `synthetic`, half the rows are drawn anew for each tree."""

    def __init__(self, x: Floats, levels: Ints, settings: Settings, synthetic: bool) -> None:
        if not (x != x[0]).any():
            raise DataError("Every input is constant, so no tree can split.")
        self._settings, self._synthetic = settings, synthetic
        self._inputs = Inputs(x.T.copy(), x, levels, np.zeros(x.T.shape, np.uint32), levels.copy())
        self._shares_ranks = False
        sample_size = int(settings.sampling.sizes.sum())
        self._room = Workspace.of(self._inputs, sample_size, settings.limits.most_nodes)
        slots = len(levels), len(settings.cutoff) + 1
        local = np.zeros(x.T.shape if settings.local_importance else (0, 0))
        sums = np.zeros(len(levels)), np.zeros(slots), np.zeros(slots)
        self.importance = Importance(settings.permutations, *sums, local)
        self.inbag = np.zeros((settings.ntree, len(x) * settings.keeps_samples), np.int32)
        self.trees = Trees(np.zeros(0, NODE), np.zeros(0), np.zeros(settings.ntree + 1, np.int64))
        self.bias_line: Floats | None = None

    def classify(self, y: Floats, test: Cases) -> tuple[Outcome, Outcome]:
        """Grow a classification forest."""
        settings, count = self._settings, len(self._settings.cutoff)
        polls = [
            class_forest.Poll.of(rows, np.nan_to_num(labels, nan=NONE), count, settings.ntree)
            for rows, labels in ((self._inputs.rows, y), test)
        ]
        classes = Classes.of(y, settings.class_weights, self._inputs, self._room)
        self._shares_ranks = len(classes.counts.by_row) > 0
        task = class_forest.ClassTask(classes, settings.cutoff, *polls)
        errors = [poll.errors for poll in polls[: 1 + test.is_labelled]]
        trace = functools.partial(_text.class_trace, errors)
        self._grow(class_forest.grow_class_trees, task, trace)
        return _voted(polls[0], True), _voted(polls[1], test.is_labelled)

    def regress(self, y: Floats, test: Cases) -> tuple[Outcome, Outcome]:
        """Grow a regression forest, on the centred response."""
        settings, centre, rows = self._settings, mean(y), len(y)
        averages = [
            number_forest.Average.of(x, values - centre, settings.ntree)
            for x, values in ((self._inputs.rows, y), test)
        ]
        numbers, line = Numbers.of(averages[0].y, self._inputs), np.array([0.0, 1.0])
        task = number_forest.NumberTask(
            numbers, settings.corrects_bias, line, np.zeros(rows), *averages
        )
        known = [(a.mse, float(np.var(a.y))) for a in averages[: 1 + test.is_labelled]]
        trace = functools.partial(_text.number_trace, known, bool(len(test.x)))
        self._grow(number_forest.grow_number_trees, task, trace)
        self.trees.values[:] += centre
        self.bias_line = line if settings.corrects_bias else None
        # R scales the test set's variance by the number of training rows too.
        spreads = [variance(values) * (rows - 1) / rows for values in (y, test.y)]
        return (
            _averaged(averages[0], line, centre, spreads[0]),
            _averaged(averages[1], line, centre, spreads[1] if test.is_labelled else None),
        )

    def _grow(self, kernel: Callable[..., int], task: tuple, trace: Callable[[int], str]) -> None:
        settings, done = self._settings, 0
        period = settings.trace if 0 < settings.trace <= settings.ntree else 0
        brief = self._inputs.rows.shape[0] * settings.ntree < _BRIEF_WORK
        if period:
            print(trace(0))
        with Job("randomForest", settings.ntree, brief=brief) as job:
            while done < settings.ntree:
                last = min(done + (period or settings.ntree), settings.ntree)
                job.run(functools.partial(self._grow_trees, kernel, task, done, last, job))
                done = last
                if period and not done % period:
                    print(trace(done))
        nodes, values, starts = self.trees
        self.trees = Trees(nodes[: starts[-1]].copy(), values[: starts[-1]].copy(), starts)

    def _grow_trees(
        self, kernel: Callable[..., int], task: tuple, done: int, last: int, job: Job
    ) -> None:
        settings, inputs, room = self._settings, self._inputs, self._room
        with current_stream().lent() as state:
            while done < last and not job.stopped:
                nodes, values, starts = self.trees
                size = starts[done] + settings.limits.most_nodes
                self.trees = Trees(with_room(nodes, size), with_room(values, size), starts)
                if self._synthetic:
                    class_forest.make_synthetic_rows(inputs, state)
                if self._synthetic or not done:
                    rank_inputs(inputs, room, self._shares_ranks)
                done = kernel(
                    *(self.trees, done, done + 1 if self._synthetic else last, inputs, task),
                    *(settings.sampling, settings.limits, self.importance, self.inbag),
                    *(room, state, job.signals),
                )
                if done == class_forest.ONE_CLASS_SAMPLES:
                    raise FitError(
                        "Still have fewer than two classes in the in-bag sample after 30 attempts. "
                        "Raise sampsize, or give it a number for each class."
                    )
                if done == class_forest.NO_SPLITS and not job.stopped:
                    raise FitError("No sample could be split: its inputs are constant.")

    def importances(self) -> tuple[Floats, Floats | None]:
        """The mean losses and purity of each input, and the standard errors of the losses."""
        permutations, purity, sums, squares, _ = self.importance
        ntree = self._settings.ntree
        if not permutations:
            return purity[:, None] / ntree, None
        means = sums / ntree
        with np.errstate(invalid="ignore"):
            errors = np.sqrt((squares / ntree - means * means) / ntree)
        return np.column_stack([means, purity / ntree]), errors


def _voted(poll: class_forest.Poll, is_labelled: bool) -> Outcome:
    voted, count = poll.times > 0, poll.votes.shape[1]
    errors = None
    if is_labelled:
        cells = poll.labels[voted] * count + poll.winners[voted]
        errors = Errors(poll.errors, np.bincount(cells, minlength=count**2).reshape(count, count))
    return Outcome(np.where(voted, poll.winners, np.nan), poll.votes, poll.times, errors)


def _averaged(
    average: number_forest.Average, line: Floats, centre: float, spread: float | None
) -> Outcome:
    predicted = np.where(average.times > 0, line[0] + line[1] * average.means + centre, np.nan)
    with np.errstate(all="ignore"):
        errors = None if spread is None else Errors(average.mse, rsq=1 - average.mse / spread)
    return Outcome(predicted, None, average.times, errors)
