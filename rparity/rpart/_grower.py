"""Grows trees on the rows of one fit: the tree itself, and one for each fold."""

import math
import queue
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
from rparity.rpart._kernels import layout
from rparity.rpart._kernels.growth import grow
from rparity.rpart._kernels.layout import Places, Record, Store, Work
from rparity.rpart._methods import Target
from rparity.rpart._orders import sorted_orders

_MOST_ROWS = 2**29 - 1
# Each tree in growth has its own places. Beyond two trees, they must fit in this.
_BYTES_FOR_PLACES = 2**28
_MOST_SCREENS = 16
_FIRST_NODES = 128
_WORK_FOR_THREADS = 200_000


class Branch(NamedTuple):
    """A node that has yet to be grown."""

    number: int
    start: int
    rows: int
    budget: float


class Grown(NamedTuple):
    """A tree, with what its growth has to tell the trees after it."""

    store: Store
    largest: float  # the largest improvement that was met
    smallest_used: float  # the smallest that was not taken for noise


class Problem(NamedTuple):
    """The checked arguments of a fit."""

    variables: Mapping[str, Vector]
    predictors: tuple[Predictor, ...]
    target: Target
    control: RpartControl
    cost: Floats | None = None

    def job(self, label: str, folds: int) -> Job:
        """The job of growing about as many trees as there are folds, or else one."""
        rows, trees = len(self.target.response.y), max(1, folds)
        if rows > _MOST_ROWS:
            raise DataError(f"rpart takes at most {_MOST_ROWS:,} rows, not {rows:,}.")
        return Job(label, rows * trees, brief=self.work(trees) < _WORK_FOR_THREADS)

    def work(self, trees: int) -> int:
        """Roughly, in cells of data."""
        rows, classes = len(self.target.response.y), self.target.class_count
        work = rows * len(self.predictors) * max(1, classes - 1)
        if classes > 2 and rows >= self.control.minsplit:
            work += self._subsets_to_search()
        return work * trees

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
    """Sorts the predictors once; trees may then grow on several threads."""

    def __init__(self, problem: Problem, job: Job) -> None:
        variables, predictors, target, control, cost = problem
        self.target, self.control, self.job = target, control, job
        self.columns = Columns(predictors, variables)
        if cost is not None:
            self.columns.records["cost"] = cost
        self.response = target.response_for(slice(None))
        self.root = Branch(1, 0, len(self.response.y), math.inf)
        self._orders, summing_order = sorted_orders(self.columns, target.only_counts, job)
        levels, classes = self.columns.records["levels"].tolist(), target.class_count
        self._most_levels, self._all_levels = max(levels), sum(levels)
        self._shape = _record(
            layout.SHAPE,
            all_rows=self.root.rows,
            predictors=len(levels),
            all_levels=self._all_levels,
            orders=len(self._orders),
            summing_order=summing_order,
            classes=classes,
            amounts=max(2, classes),
            values=target.width,
            screens=min(classes, _MOST_SCREENS) if classes > 2 else 1,
            least_cost=1.0 if cost is None else cost.min(),
        )
        first = self.work_in(self.new_places())
        self.root_risk = self._root_risk(first)
        self.alpha = control.cp * self.root_risk
        # Others are made only once a thread finds them next in line.
        self._idle: queue.LifoQueue[Work | None] = queue.LifoQueue()
        self._idle.queue += [None] * self._further_trees(first.places) + [first]

    def grow_whole(self) -> tuple[Grown, Ints]:
        """The tree on all rows, and the number of the deepest node that each row entered."""
        work = self._idle.get() or self.work_in(self.new_places())
        try:
            work.places.sides.fill(layout.LEFT)
            self.set_rules(work, self.alpha)
            return self.grow(work, self.root, 0.0), work.places.reached
        finally:
            self._idle.put(work)

    def grow_fold(self, chosen: Bools, alpha: float, largest: float) -> Grown:
        """A tree that only has to route rows, after improvements of up to `largest`."""
        work = self._idle.get() or self.work_in(self.new_places())
        try:
            work.places.sides[:] = chosen
            self.set_rules(work, alpha, only_routes=True)
            return self.grow(
                work._replace(response=self.target.response_for(chosen)), self.root, largest
            )
        finally:
            self._idle.put(work)

    def grow(self, work: Work, top: Branch, largest: float) -> Grown:
        """The subtree of a node, under the rules that `work` has."""
        work.path[1] = (*top[:3], 0, 0, 0, 0, 0, 0, 0, top.budget, 0.0, 0.0)
        work.progress[()] = (1, 0, 0, 0, largest, math.inf)
        store = Store(
            nodes=np.empty(_FIRST_NODES, layout.NODE),
            values=np.empty((_FIRST_NODES, self.target.width)),
            splits=np.empty(4 * _FIRST_NODES + 2 * len(work.found), layout.SPLIT),
            level_sides=np.empty(16 * _FIRST_NODES + 8 * self._all_levels, np.int8),
        )
        while not grow(work, store):
            store = Store._make(np.concatenate([part, part]) for part in store)
        _, nodes, splits, levels, largest, smallest_used = work.progress.item()
        store = Store(
            store.nodes[:nodes],
            store.values[:nodes],
            store.splits[:splits],
            store.level_sides[:levels],
        )
        return Grown(store, largest, smallest_used)

    def set_rules(
        self, work: Work, alpha: float, *, only_routes: bool = False, stops_early: bool = False
    ) -> None:
        """Those of the next tree."""
        control = self.control
        work.rules[()] = (
            control.minsplit,
            max(1, control.minbucket),
            control.maxdepth,
            1 if only_routes else min(control.maxcompete, len(work.found)) + 1,
            control.maxsurrogate,
            control.usesurrogate,
            control.surrogatestyle,
            only_routes,
            stops_early,
            alpha,
        )

    def new_places(self) -> Places:
        """Room for the rows of one tree, which takes no memory until it is used."""
        rows = self.root.rows
        return Places(
            orders=np.empty_like(self._orders),
            cases=np.empty(rows, layout.CASE),
            sides=np.full(rows, layout.LEFT, np.int8),
            targets=np.empty(rows, np.int32),
            spare=np.empty(rows, np.int32),
            packed=np.empty((self._shape["screens"], rows), np.int64),
            prefixes=(prefixes := np.empty(rows, np.int64)),
            halves=prefixes.view(np.int32),
            bounds=np.empty(rows, np.float32),
            reached=np.empty(rows, np.int32),
        )

    def work_in(self, places: Places) -> Work:
        """Room for one thread."""
        predictors, width = len(self.columns.records), max(2, self.target.class_count) + 1
        return Work(
            response=self.response,
            shape=self._shape,
            columns=self.columns.records,
            all_orders=self._orders,
            signals=self.job.signals,
            places=places,
            rules=np.zeros((), layout.RULES),
            progress=np.zeros((), layout.PROGRESS),
            path=np.zeros(self.control.maxdepth + 3, layout.STEP),
            sums=np.zeros(width, layout.SUM),
            screening=np.zeros((), layout.SCREENING),
            screens=np.zeros(_MOST_SCREENS, layout.SCREEN),
            searches=np.zeros(predictors, layout.SEARCH),
            found=np.zeros(predictors, layout.SPLIT),
            found_sides=np.zeros(self._all_levels, np.int8),
            ranking=np.zeros(predictors + 1, np.int64),
            level_sums=np.zeros((self._most_levels + 1, width)),
            level_counts=np.zeros((self._most_levels + 1, 3), np.int64),
            level_order=np.zeros(self._most_levels, np.int64),
        )

    def _root_risk(self, work: Work) -> float:
        """By growing no further than the root, which needs no order but that of the data."""
        shape = self._shape.copy()
        shape["orders"] = 1
        self.set_rules(work, math.inf, only_routes=True)
        root = self.grow(work._replace(shape=shape, signals=np.zeros(2, np.int64)), self.root, 0.0)
        return float(root.store.nodes["risk"][0])

    @staticmethod
    def _further_trees(places: Places) -> int:
        return max(1, min(_BYTES_FOR_PLACES // sum(part.nbytes for part in places), 256) - 1)


def _record(kind: np.dtype, **fields: float) -> Record:
    return np.array(tuple(fields[name] for name in kind.names or ()), kind)
