"""Grows trees on the rows of one fit: the tree itself, and one for each fold."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rparity._core.errors import DataError
from rparity._core.runtime.job import Job
from rparity._core.trees.limits import check_subset_search
from rparity._core.values.arrays import Bools, Ints
from rparity.rpart._kernels.entries import (
    ROW,
    SORT_STACK,
    WEIGHTLESS,
    sort_entries,
    sort_with_any_ties,
)
from rparity.rpart._kernels.growth import grow
from rparity.rpart._kernels.records import (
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
from rparity.rpart._predictors import Columns, Predictor
from rparity.rpart._training import Training

# Each tree in growth has its own copy of the orders. Beyond two trees, they must fit in this.
_BYTES_FOR_COPIES = 2**27
_FIRST_NODES = 64
_WORK_FOR_THREADS = 200_000  # in cells of data, over all trees

Result = TypeVar("Result")


class Grown(NamedTuple):
    """A tree, with what its growth has to tell the trees after it."""

    store: Store
    largest: float  # the largest improvement that was met
    smallest_used: float  # the smallest improvement of a primary split


class Grower:
    """Sorts the predictors once; `grow` may then run on several threads."""

    def __init__(self, training: Training, trees: int, job: Job) -> None:
        frame, predictors, target, control, cost = training
        if len(frame) > ROW:
            raise DataError(f"rpart takes at most {ROW:,} rows, not {len(frame):,}.")
        self.target, self.control, self.job = target, control, job
        self.columns = Columns(predictors, frame.variables)
        if cost is not None:
            self.columns.records["cost"] = cost
        work = len(frame) * len(predictors) * max(1, target.class_count - 1)
        if target.class_count > 2 and len(frame) >= control.minsplit:
            work += self._subsets_to_search(predictors)
        self._is_quick = work * trees < _WORK_FOR_THREADS
        self._orders = self._sorted_orders()
        self._turns = threading.Semaphore(max(2, _BYTES_FOR_COPIES // self._orders.nbytes))
        self.response = target.response_for(slice(None))
        self.root_risk = summarise(self.response, self._orders[0], np.empty(target.width))[1]
        self.alpha = control.cp * self.root_risk

    def map(self, task: Callable[[Any], Result], items: Iterable[Any]) -> list[Result]:
        """Run tasks on the job's threads, unless they are over before threads would pay."""
        return list(map(task, items)) if self._is_quick else self.job.map(task, items)

    def grow_whole(self) -> tuple[Grown, Ints]:
        """The tree on all rows, and the number of the deepest node that each row entered."""
        primaries = self.control.maxcompete + 1
        return self._grow(
            np.ones(len(self.response.y), bool), self._rules(primaries, self.alpha), 0
        )

    def grow_fold(self, chosen: Bools, alpha: float, largest: float) -> Grown:
        """A tree that only has to route rows, after improvements of up to `largest`."""
        return self._grow(chosen, self._rules(1, alpha)._replace(only_routes=True), largest)[0]

    def _subsets_to_search(self, predictors: Sequence[Predictor]) -> int:
        subsets = 0
        for predictor, codes in zip(predictors, self.columns.arrays, strict=True):
            if predictor.is_unordered:
                scored = codes[(codes >= 0) & (self.target.response.weights > 0)]
                levels = int(np.count_nonzero(np.bincount(scored)))
                check_subset_search(predictor.name, levels)
                subsets += 2**levels
        return subsets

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

        records["has_gaps"][cut] = self.map(sort, cut.tolist())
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
