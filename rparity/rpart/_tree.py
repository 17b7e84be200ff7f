"""A fitted tree as flat arrays, and what can be read off it or cut from it."""

import functools
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rparity._core.values.arrays import Bools, Floats, Ints
from rparity.rpart._kernels.records import LEFT, NOWHERE, RIGHT, Record, Records, Store
from rparity.rpart._kernels.routing import send_down
from rparity.rpart._predictors import Columns, Predictor


@dataclass(frozen=True, eq=False)
class Tree:
    """A node is known by its position in preorder, unless it says "number"."""

    store: Store
    predictors: list[Predictor]
    snipped: bool = False

    def __len__(self) -> int:
        return len(self.nodes)

    @property
    def nodes(self) -> Records:
        """The nodes, whose complexities are on the scale of the risk."""
        return self.store.nodes

    @property
    def numbers(self) -> Ints:
        """R's numbers: node i has the children 2i and 2i + 1."""
        return self.nodes["number"]

    @functools.cached_property
    def is_inner(self) -> Bools:
        """Which nodes are split."""
        return self.nodes["right"] > 0

    @functools.cached_property
    def inner(self) -> list[int]:
        """The positions of those nodes."""
        return np.flatnonzero(self.is_inner).tolist()

    def relative(self, risks: Floats) -> Floats:
        """As shares of the root's risk. R multiplies by its reciprocal, which shows in the bits."""
        with np.errstate(all="ignore"):
            return risks * (1 / self.nodes["risk"][0])

    @functools.cached_property
    def complexities(self) -> Floats:
        """Those of R's frame."""
        return self.relative(self.nodes["complexity"])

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

    def positions_of(self, numbers: Ints) -> Ints:
        """The position of each of these nodes or, if it is gone, of its nearest ancestor."""
        by_number = np.argsort(self.numbers)
        present = self.numbers[by_number]
        distinct, inverse = np.unique(numbers, return_inverse=True)
        while (gone := ~np.isin(distinct, present)).any():
            distinct[gone] >>= 1
        return by_number[np.searchsorted(present, distinct)][inverse]

    def without_splits(self, chosen: Bools) -> Self:
        """The tree in which the chosen nodes are leaves."""
        kept, stays_inner = np.ones(len(self), bool), self.is_inner & ~chosen
        parents = self.nodes["parent"][1:]
        for _ in range(int(self.numbers.max()).bit_length()):
            kept[1:] = (kept & stays_inner)[parents]
        nodes, new_positions = self.nodes[kept], np.cumsum(kept) - 1
        for link in ("parent", "right"):
            nodes[link] = new_positions[nodes[link]]
        for field in ("right", "competitors", "surrogates"):
            nodes[field][~stays_inner[kept]] = 0
        store = self.store._replace(nodes=nodes, values=self.store.values[kept])
        return replace(self, store=store, snipped=True)

    def ends_of(self, columns: Columns, rows: int, usesurrogate: int) -> Ints:
        """The position of the node where each row of new data ends."""
        splits = self.store.splits.copy()
        # Here a level that lies exactly on an ordered cut is low, though it was high in growth.
        ordered = np.array([predictor.ordered for predictor in self.predictors])[splits["column"]]
        splits["cut"][ordered] = np.floor(splits["cut"][ordered]) + 0.5
        sizes = self.nodes["rows"]
        left, right = np.roll(sizes, -1), sizes[self.nodes["right"]]
        larger = np.where(left > right, LEFT, np.where(left < right, RIGHT, NOWHERE))
        ends, store = np.arange(rows, dtype=np.int32), self.store._replace(splits=splits)
        send_down(columns.records, store, usesurrogate, np.inf, larger, ends)
        return ends
