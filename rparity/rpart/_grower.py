"""Grows trees on the rows of one fit: the tree itself, and one for each fold."""

import threading
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rparity._core.errors import DataError
from rparity._core.formula.predictors import Predictor
from rparity._core.runtime.job import Job
from rparity._core.trees.limits import check_subset_search
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.vector import Vector
from rparity.rpart._controls import RpartControl
from rparity.rpart._inputs import Columns
from rparity.rpart._kernels.entries import (
    ROW,
    SORT_STACK,
    WEIGHTLESS,
    sort_entries,
    sort_with_any_ties,
)
from rparity.rpart._kernels.growth import grow
from rparity.rpart._kernels.layout import (
    NODE,
    PROGRESS,
    SPLIT,
    STEP,
    Record,
    Rules,
    Scratch,
    Store,
)
from rparity.rpart._kernels.summaries import summarise
from rparity.rpart._methods import Target

# Each tree in growth has its own copy of the orders. Beyond two trees, they must fit in this.
_BYTES_FOR_COPIES = 2**27
_FIRST_NODES = 64
_WORK_FOR_THREADS = 200_000  # in cells of data, over all trees


class Grown(NamedTuple):
    """A tree, with what its growth has to tell the trees after it."""

    store: Store
    largest: float  # the largest improvement that was met
    smallest_used: float  # the smallest improvement of a primary split


class Problem(NamedTuple):
    """The checked arguments of a fit."""

    variables: Mapping[str, Vector]
    predictors: tuple[Predictor, ...]
    target: Target
    control: RpartControl
    cost: Floats | None = None

    def job(self, label: str, folds: int) -> Job:
        """The job of growing about as many trees as there are folds, or else one."""
        rows, classes, trees = len(self.target.response.y), self.target.class_count, max(1, folds)
        if rows > ROW:
            raise DataError(f"rpart takes at most {ROW:,} rows, not {rows:,}.")
        work = rows * len(self.predictors) * max(1, classes - 1)
        if classes > 2 and rows >= self.control.minsplit:
            work += self._subsets_to_search()
        return Job(label, rows * trees, brief=work * trees < _WORK_FOR_THREADS)

    def _subsets_to_search(self) -> int:
        subsets = 0
        for predictor in self.predictors:
            if predictor.is_unordered:
                codes = predictor.split_values(self.variables)
                scored = codes[(codes >= 0) & (self.target.response.weights > 0)]
                levels = int(np.count_nonzero(np.bincount(scored)))
                check_subset_search(predictor.name, levels)
                subsets += 2**levels
        return subsets


class Grower:
    """Sorts the predictors once; `grow` may then run on several threads."""

    def __init__(self, problem: Problem, job: Job) -> None:
        variables, predictors, target, control, cost = problem
        self.target, self.control, self.job = target, control, job
        self.columns = Columns(predictors, variables)
        if cost is not None:
            self.columns.records["cost"] = cost
        self._orders = self._sorted_orders()
        self._turns = threading.Semaphore(max(2, _BYTES_FOR_COPIES // self._orders.nbytes))
        self.response = target.response_for(slice(None))
        self.root_risk = summarise(self.response, self._orders[0], np.empty(target.width))[1]
        self.alpha = control.cp * self.root_risk

    def grow_whole(self) -> tuple[Grown, Ints]:
        """The tree on all rows, and the number of the deepest node that each row entered."""
        primaries = self.control.maxcompete + 1
        return self._grow(
            np.ones(len(self.response.y), bool), self._rules(primaries, self.alpha), 0
        )

    def grow_fold(self, chosen: Bools, alpha: float, largest: float) -> Grown:
        """A tree that only has to route rows, after improvements of up to `largest`."""
        return self._grow(chosen, self._rules(1, alpha)._replace(only_routes=True), largest)[0]

    def _sorted_orders(self) -> Ints:
        """Row order, which all unordered factors use, and then each other predictor's order."""
        records, arrays = self.columns.records, self.columns.arrays
        weights, only_counts = self.target.response.weights, self.target.only_counts
        cut = np.flatnonzero(records["levels"] == 0)
        records["order"][cut] = np.arange(1, len(cut) + 1)
        orders = np.empty((len(cut) + 1, len(weights)), np.int32)
        orders[0] = np.arange(len(weights))
        orders[0, weights == 0] |= WEIGHTLESS

        def sort(place: int) -> bool:
            line = orders[records["order"][place]]
            if only_counts:
                return sort_with_any_ties(arrays[place], line)
            stack = np.empty(SORT_STACK, np.int64)
            return sort_entries(arrays[place].copy(), orders[0], line, stack)

        records["has_gaps"][cut] = self.job.map(sort, cut.tolist())
        for place in np.flatnonzero(records["levels"]):
            records["has_gaps"][place] = arrays[place].min() < 0
        return orders

    def _rules(self, primaries: int, alpha: float) -> Rules:
        control = self.control
        return Rules(
            minsplit=control.minsplit,
            minbucket=max(1, control.minbucket),
            maxdepth=control.maxdepth,
            primaries=primaries,
            maxsurrogate=control.maxsurrogate,
            usesurrogate=control.usesurrogate,
            surrogatestyle=control.surrogatestyle,
            alpha=float(alpha),
            only_routes=False,
        )

    def _grow(self, chosen: Bools, rules: Rules, largest: float) -> tuple[Grown, Ints]:
        with self._turns:
            response, scratch = self.target.response_for(chosen), self._scratch(chosen)
            path, state = np.zeros(rules.maxdepth + 3, STEP), np.zeros(1, PROGRESS)
            path["left_rows"][0] = rows = np.count_nonzero(chosen)
            progress: Record = state[0]
            progress["depth"], progress["largest"], progress["smallest_used"] = 1, largest, np.inf
            orders = np.empty((len(self._orders), rows + 1), np.int32)
            columns, reached = self.columns.records, np.empty(len(chosen), np.int32)
            store = self._store(scratch)
            data = response, columns, self._orders, orders
            while not grow(*data, rules, scratch, store, path, state, reached):
                store = Store._make(np.concatenate([part, np.zeros_like(part)]) for part in store)
        sizes = (progress[name] for name in ("nodes", "nodes", "splits", "levels"))
        store = Store._make(part[:size].copy() for part, size in zip(store, sizes, strict=True))
        return Grown(store, float(progress["largest"]), float(progress["smallest_used"])), reached

    def _scratch(self, chosen: Bools) -> Scratch:
        levels = self.columns.records["levels"]
        most_levels, width = int(levels.max()), max(2, self.target.class_count) + 1
        return Scratch(
            spare=np.empty(len(chosen), np.int32),
            sides=chosen.astype(np.int8),  # which sends the chosen rows left
            found=np.zeros(len(levels), SPLIT),
            found_sides=np.zeros(levels.sum(), np.int8),
            ranking=np.zeros(len(levels), np.int64),
            sums=np.zeros((4, width)),
            level_sums=np.zeros((most_levels, width)),
            level_rows=np.zeros(3 * most_levels, np.int64),
            level_order=np.zeros(most_levels, np.int64),
            signals=self.job.signals,
        )

    def _store(self, scratch: Scratch) -> Store:
        return Store(
            nodes=np.zeros(_FIRST_NODES, NODE),
            values=np.zeros((_FIRST_NODES, self.target.width)),
            splits=np.zeros(4 * _FIRST_NODES + 2 * len(scratch.found), SPLIT),
            level_sides=np.zeros(16 * _FIRST_NODES + 8 * len(scratch.found_sides), np.int8),
        )
