"""Grows trees on the rows of one fit: the tree itself, and one for each fold."""

import math
import queue
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rparity._core.errors import DataError
from rparity._core.formula.predictors import Predictor
from rparity._core.runtime.job import Job
from rparity._core.trees.limits import check_subset_search
from rparity._core.values.arrays import Floats, Ints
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
_FIRST_NODES = 512
WORK_FOR_THREADS = 300_000
_NO_FOLD = -1


class Plan(NamedTuple):
    """A tree to grow, as `layout.PLAN`."""

    fold: int
    number: int
    start: int
    rows: int
    root: int
    budget: float
    alpha: float
    prior_time: float


class Folds(NamedTuple):
    """Each row's fold. Those from 1 to `size` are held out in turn, and any other is 0."""

    labels: Ints
    size: int


class Grown(NamedTuple):
    """One tree or several, with what their growth has to tell the trees after them."""

    store: Store
    roots: Ints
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
        return Job(label, rows * trees, brief=self.work(trees) < WORK_FOR_THREADS)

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

    def __init__(self, problem: Problem, folds: Folds, job: Job) -> None:
        variables, predictors, target, control, cost = problem
        self.target, self.control, self.job = target, control, job
        self.columns = Columns(predictors, variables)
        if cost is not None:
            self.columns.records["cost"] = cost
        self.response, self.rows = target.response, len(target.response.y)
        self.folds, (self.ends, self.reached) = folds, np.empty((2, self.rows), np.int32)
        self._orders, summing_order = sorted_orders(self.columns, target.only_counts, job)
        levels, classes = self.columns.records["levels"].tolist(), target.class_count
        self._most_levels, self._all_levels = max(levels), sum(levels)
        self._shape = _record(
            layout.SHAPE,
            all_rows=self.rows,
            predictors=len(levels),
            all_levels=self._all_levels,
            orders=len(self._orders),
            summing_order=summing_order,
            only_counts=target.only_counts,
            classes=classes,
            amounts=max(2, classes),
            values=target.width,
            screens=min(classes if classes > 2 else 1, _MOST_SCREENS),
            least_cost=1.0 if cost is None else cost.min(),
            prior_events=target.prior_events,
        )
        self.first_places = self.new_places()
        first = self.work_in(self.first_places)
        root = Plan(
            _NO_FOLD, 1, 0, self.rows, 0, math.inf, math.inf, target.prior_time(slice(None))
        )
        self.root_risk = self._root_risk(first, root)
        self.whole = root._replace(alpha=control.cp * self.root_risk)
        # Others are made only once a thread finds them next in line.
        self._idle: queue.LifoQueue[Work | None] = queue.LifoQueue()
        self._idle.queue += [None] * self._further_trees(first.places) + [first]

    def grow(self, plans: Sequence[Plan], largest: float = 0.0) -> Grown:
        """The whole tree or some folds, after improvements of up to `largest`."""
        work = self._idle.get() or self.work_in(self.new_places())
        try:
            return self.grow_in(work, plans, largest)
        finally:
            self._idle.put(work)

    def grow_in(
        self, work: Work, plans: Sequence[Plan], largest: float, *, stops_early: bool = False
    ) -> Grown:
        """The same in a given room, which for a subtree has its places."""
        control, only_routes, predictors = self.control, plans[0].fold != _NO_FOLD, len(work.found)
        work = work._replace(
            plans=np.array(plans, layout.PLAN),
            progress=_record(layout.PROGRESS, largest=largest, smallest_used=math.inf),
            rules=_record(
                layout.RULES,
                minsplit=control.minsplit,
                minbucket=max(1, control.minbucket),
                maxdepth=control.maxdepth,
                primaries=1 if only_routes else min(control.maxcompete, predictors) + 1,
                maxsurrogate=control.maxsurrogate,
                usesurrogate=control.usesurrogate,
                surrogatestyle=control.surrogatestyle,
                only_routes=only_routes,
                stops_early=stops_early,
                trees=len(plans),
            ),
        )
        store = Store(
            nodes=np.empty(_FIRST_NODES, layout.NODE),
            values=np.empty((_FIRST_NODES, self.target.width)),
            splits=np.empty(_FIRST_NODES + 4 * predictors, layout.SPLIT),
            level_sides=np.empty(4 * _FIRST_NODES + 8 * self._all_levels, np.int8),
        )
        while not grow(work, store):
            store = Store._make(np.concatenate([part, part]) for part in store)
        _, _, nodes, splits, levels, largest, smallest_used, *_ = work.progress.item()
        sizes = zip(store, (nodes, nodes, splits, levels), strict=True)
        store = Store._make(part[:size].copy() for part, size in sizes)
        return Grown(store, work.plans["root"], largest, smallest_used)

    def new_places(self) -> Places:
        """Room for the rows of one tree, which takes no memory until it is used."""
        rows = self.rows
        return Places(
            orders=np.empty_like(self._orders),
            cases=np.empty(rows, layout.CASE),
            sides=np.empty(rows, np.int8),
            targets=np.empty(rows, np.int32),
            spare=np.empty(rows, np.int32),
            packed=np.empty((self._shape["screens"], rows), np.int64),
            prefixes=(prefixes := np.empty(rows, np.int64)),
            halves=prefixes.view(np.int32),
            bounds=np.empty(rows, np.float32),
        )

    def work_in(self, places: Places) -> Work:
        """Room for one thread."""
        predictors, width = len(self.columns.records), max(2, self.target.class_count) + 1
        return Work(
            response=self.response,
            shape=self._shape,
            columns=self.columns.records,
            all_orders=self._orders,
            folds=self.folds.labels,
            ends=self.ends,
            reached=self.reached,
            signals=self.job.signals,
            places=places,
            plans=None,
            rules=None,
            progress=None,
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

    def _root_risk(self, work: Work, root: Plan) -> float:
        """By growing no further than the root, which needs no order but that of the data."""
        shape = self._shape.copy()
        shape["orders"] = 1
        work = work._replace(shape=shape, signals=np.zeros(2, np.int64))
        return float(self.grow_in(work, [root], 0.0).store.nodes["risk"][0])

    @staticmethod
    def _further_trees(places: Places) -> int:
        return max(1, min(_BYTES_FOR_PLACES // sum(part.nbytes for part in places), 256) - 1)


def _record(kind: np.dtype, **fields: float) -> Record:
    return np.array(tuple(fields.get(name, 0) for name in kind.names or ()), kind)
