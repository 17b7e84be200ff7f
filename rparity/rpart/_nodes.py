"""A fitted tree as flat arrays, and what can be read off it or cut from it."""

import functools
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rparity._core.formula.predictors import Predictor
from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Bools, Floats, Ints
from rparity._core.values.vector import Vector
from rparity.rpart._inputs import Columns
from rparity.rpart._kernels.layout import LEFT, NODE, NOWHERE, RIGHT, SPLIT, Record, Records, Store
from rparity.rpart._kernels.routing import send_down

_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class Tree:
    """A node is known by its position in preorder, unless it says "number".

    As in R's frame, the complexities are shares of the root's risk, and the store's values are:

    | method | values |
    |---|---|
    | anova | the mean |
    | poisson, exp | the rate and the events |
    | class | the class from 1, each class's weight, each probability, and the node's probability |
    """

    store: Store
    predictors: tuple[Predictor, ...]
    method: str
    classes: Vector | None = None  # the response's levels, without the rows
    snipped_width: int | None = None  # that of `csplit`, which R keeps when it removes splits

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def nodes(self) -> Records:
        """A record for each node."""
        return self.store.nodes

    @property
    def numbers(self) -> Ints:
        """R's numbers: node i has the children 2i and 2i + 1."""
        return self.nodes["number"]

    @property
    def complexities(self) -> Floats:
        """Those of R's frame."""
        return self.nodes["complexity"]

    @property
    def fitted(self) -> Floats:
        """R's `yval`."""
        return self.store.values[:, 0]

    @property
    def has_rates(self) -> bool:
        """Whether the method is poisson or exp."""
        return self.method in ("poisson", "exp")

    @property
    def levels(self) -> tuple[str, ...]:
        """The names of the classes, if there are any."""
        return () if self.classes is None else self.classes.levels

    @property
    def class_count(self) -> int:
        """The number of levels up to the last that occurs."""
        return self.store.values.shape[1] // 2 - 1 if self.method == "class" else 0

    @property
    def counts(self) -> Floats:
        """For each node, the weight of each of those classes."""
        return self.store.values[:, 1 : 1 + self.class_count]

    @property
    def probabilities(self) -> Floats:
        """For each node, the probability of each of those classes."""
        return self.store.values[:, 1 + self.class_count : -1]

    @functools.cached_property
    def all_probabilities(self) -> Floats:
        """The same with a column for every level."""
        shares = np.zeros((len(self), len(self.levels)))
        shares[:, : self.class_count] = self.probabilities
        return shares

    @functools.cached_property
    def is_inner(self) -> Bools:
        """Which nodes are split."""
        return self.nodes["right"] > 0

    @functools.cached_property
    def inner(self) -> list[int]:
        """The positions of those nodes."""
        return np.flatnonzero(self.is_inner).tolist()

    def primaries(self, position: int) -> Records:
        """An inner node's split and its competitors."""
        node = self.nodes[position]
        return self.store.splits[node["first_split"] :][: 1 + node["competitors"]]

    def surrogates(self, position: int) -> Records:
        """An inner node's surrogates."""
        node = self.nodes[position]
        first = node["first_split"] + 1 + node["competitors"]
        return self.store.splits[first : first + node["surrogates"]]

    def predictor_of(self, split: Record) -> Predictor:
        """What a split looks at."""
        return self.predictors[split["column"]]

    def level_sides(self, split: Record) -> Ints:
        """The side of each level of a split's factor, ordered or not."""
        predictor = self.predictor_of(split)
        levels = len(predictor.levels or ())
        if predictor.is_unordered:
            return self.store.level_sides[split["first_level"] :][:levels]
        is_low = np.arange(1, levels + 1) <= split["cut"]
        return np.where(is_low, split["low_side"], LEFT + RIGHT - split["low_side"])

    def larger_sides(self) -> Ints:
        """For each inner node, the side that has more rows, if one has."""
        sizes = self.nodes["rows"]
        left, right = np.append(sizes[1:], 0), sizes[self.nodes["right"]]
        return np.where(left > right, LEFT, np.where(left < right, RIGHT, NOWHERE))

    def csplit_width(self) -> int:
        """The most levels of an unordered predictor, or of any once an ordered one is split."""
        if self.snipped_width is not None:
            return self.snipped_width
        columns = set(self.store.splits["column"].tolist())
        any_ordered = any(self.predictors[column].kind == "ordered" for column in columns)
        counted = [p.levels or () for p in self.predictors if any_ordered or p.is_unordered]
        return max(map(len, counted), default=0)

    def without_splits(self, chosen: Bools) -> Self:
        """The tree in which the chosen nodes are leaves."""
        store = self.store
        kept, stays_inner = _surviving(store.nodes, chosen), self.is_inner & ~chosen
        sizes = (1 + store.nodes["competitors"] + store.nodes["surrogates"]) * self.is_inner
        splits = store.splits[np.repeat(kept & stays_inner, sizes)]
        nodes, new_positions = store.nodes[kept], np.cumsum(kept) - 1
        for link in ("parent", "right"):
            nodes[link] = new_positions[nodes[link]]
        for field in ("right", "competitors", "surrogates"):
            nodes[field][~stays_inner[kept]] = 0
        sizes = (sizes * stays_inner)[kept]
        nodes["first_split"] = np.cumsum(sizes) - sizes
        store = store._replace(nodes=nodes, values=store.values[kept], splits=splits)
        return replace(self, store=store, snipped_width=self.csplit_width())

    def ends_of(self, columns: Columns, rows: int, usesurrogate: int) -> Ints:
        """The position of the node where each row of new data ends."""
        splits = self.store.splits.copy()
        # Here a level that lies exactly on an ordered cut is low, though it was high in growth.
        ordered = np.array([predictor.kind == "ordered" for predictor in self.predictors])[
            splits["column"]
        ]
        splits["cut"][ordered] = np.floor(splits["cut"][ordered]) + 0.5
        nodes, ends = self.nodes.copy(), np.empty(rows, np.int32)
        nodes["majority"] = self.larger_sides()
        store = self.store._replace(nodes=nodes, splits=splits)

        def send(first: int) -> None:
            send_down(columns.records, store, usesurrogate, first, ends[first:][:_ROWS_AT_ONCE])

        with Job("predict", rows, brief=rows <= _ROWS_AT_ONCE) as job:
            job.map(send, range(0, rows, _ROWS_AT_ONCE))
        return ends

    def check(self) -> None:
        """Raise ValueError if arrays from a file are no tree, or could lead a kernel astray."""
        nodes, values, splits, sides = self.store
        kinds = (nodes.dtype, splits.dtype, sides.dtype, sides.ndim, values.ndim)
        if kinds != (NODE, SPLIT, np.int8, 1, 2) or not 0 < len(nodes) == len(values):
            raise ValueError("the arrays of its tree have the wrong types or sizes")
        inner, left = nodes[self.is_inner], np.array(self.inner, dtype=int) + 1
        sizes = 1 + inner["competitors"] + inner["surrogates"]
        levels = np.array([len(p.levels or ()) * p.is_unordered for p in self.predictors])
        bounds: list[tuple[Any, Any, Any]] = [
            (nodes["number"], 1, 2**31),
            (nodes["number"][0], 1, 1),
            (nodes["right"], 0, len(nodes) - 1),
            (inner["right"], left + 1, len(nodes)),
            (nodes["parent"][1:], 0, np.arange(len(nodes) - 1)),
            (np.append(inner["competitors"], inner["surrogates"]), 0, len(splits)),
            (inner["first_split"] - (np.cumsum(sizes) - sizes), 0, 0),
            (sizes.sum(), len(splits), len(splits)),
            (splits["column"], 0, len(levels) - 1),
            (splits["first_level"], 0, len(sides) - levels[splits["column"]]),
            (splits["low_side"][levels[splits["column"]] == 0], LEFT, RIGHT),
            (sides, NOWHERE, RIGHT),
        ]
        if not all(np.all((low <= x) & (x <= high)) for x, low, high in bounds):
            raise ValueError("its nodes and splits do not form a tree")


def _surviving(nodes: Records, new_leaves: Bools) -> Bools:
    """Which nodes have no new leaf above them."""
    kept, parents = np.ones(len(nodes), bool), nodes["parent"][1:]
    for _ in range(int(nodes["number"].max()).bit_length()):
        kept[1:] = (kept & ~new_leaves)[parents]
    return kept


def positions_among(present: Ints, numbers: Ints) -> Ints:
    """Where each of these nodes stands among those `present` or, if it is gone, its ancestor."""
    by_number = np.argsort(present)
    distinct, inverse = np.unique(numbers, return_inverse=True)
    while (gone := ~np.isin(distinct, present)).any():
        distinct[gone] >>= 1
    return by_number[np.searchsorted(present[by_number], distinct)][inverse]
