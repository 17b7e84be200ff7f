"""A tree as any engine describes it. Rules, pictures, SQL and `as_party` derive from this.

A row at an inner node tries the node's splits in turn: the primary one, then its surrogates. If
none places it, the node's `fallback` decides.

| Engine | `splits` | `fallback` |
|---|---|---|
| rpart, `usesurrogate` 0 or 1 | the primary, or all | STAY |
| rpart, `usesurrogate` 2 | all | the larger child, or STAY on a tie |
| party | all | the heavier child |
| partykit | all | AT_RANDOM, or a child under `majority` and `MIA` |
| C5.0, J48 | the primary | SPREAD, with a `Mixing` |
| Id3, randomForest | the primary | any; the spec has `needs_complete_rows` |
"""

import enum
import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rparity._core.formula.replay import Replay
from rparity._core.values.arrays import Floats
from rparity._core.values.vector import Vector


class Route(enum.IntEnum):
    """What can stand in place of a child, whose own numbers count from 0."""

    UNPLACED = -1  # for a level: the split treats it as a missing value
    STAY = -2  # the row ends at this node, and gets its prediction
    SPREAD = -3  # the row enters every child with a fraction of its weight
    AT_RANDOM = -4  # a child is drawn, so neither rules nor SQL can follow


class Input(NamedTuple):
    """What a split looks at: a variable of the formula, or one column of it."""

    label: str  # in the spec's `replay`
    name: str  # as it is printed
    levels: tuple[str, ...] | None = None  # of a factor, ordered or not
    column: int | None = None  # from 0, of a matrix such as `poly(x, 2)`
    # The numbers as the engine sees them, such as `as_singles`. It must never decrease.
    reading: Callable[[Floats], Floats] | None = None
    complete: bool = False  # whether every training row is known to have had a value


class Cut(NamedTuple):
    """A split of numbers, or of an ordered factor by its codes from 1."""

    input: Input
    value: float  # on the scale of the input's `reading`
    equal_is_low: bool = True
    low_child: int = 0
    high_child: int = 1
    soft: tuple[float, float] | None = None  # C5.0: between these ends a row takes both children

    def is_low(self, numbers: Floats) -> np.ndarray:
        """Which of these numbers, not yet read, go to `low_child`."""
        read = numbers if self.input.reading is None else self.input.reading(numbers)
        return read <= self.value if self.equal_is_low else read < self.value

    @property
    def child_of_level(self) -> tuple[int, ...]:
        """Where each level of an ordered factor goes."""
        is_low = self.is_low(np.arange(1.0, len(self.input.levels or ()) + 1))
        return tuple(np.where(is_low, self.low_child, self.high_child).tolist())

    @property
    def bound(self) -> float:
        """The cut that divides the data's own doubles as `value` divides their readings."""
        if self.input.reading is None or not math.isfinite(self.value):
            return self.value
        low, high = -_INFINITY_RANK, _INFINITY_RANK
        while high - low > 1:
            middle = (low + high) // 2
            is_low = self.is_low(np.array([_double_of_rank(middle)]))[0]
            low, high = (middle, high) if is_low else (low, middle)
        return _double_of_rank(low if self.equal_is_low else high)


class Partition(NamedTuple):
    """A split of levels among any number of children."""

    input: Input
    child_of_level: tuple[int, ...]  # a child, UNPLACED or STAY


Split = Cut | Partition


class Part(NamedTuple):
    """A node's role in a tree that spreads rows. A row arrives with a fraction f."""

    # A spread row enters with `f * share / share_of`, from its parent's f.
    share: float
    share_of: float = 1.0
    # A row that ends here gives each class the score `f * votes / votes_of`.
    votes: tuple[float, ...] = ()
    votes_of: float = 1.0


class Mixing(NamedTuple):
    """How the scores of a row's parts become a prediction."""

    in_singles: bool = False  # whether each product and quotient is rounded to single precision
    least_fraction: float = 0.0  # a smaller part is dropped at a cut whose value it has
    # With priors, probabilities are C5.0's: (S * score + prior) / (S + 1), scaled to add up to 1,
    # where S sums `f * votes_of`. Without, they mix the nodes' `probabilities`.
    priors: tuple[float, ...] | None = None
    favourite: int = 0  # the class that wins ties; other ties go to the first class
    margin: float = 0.0  # by which a class must beat those before it
    # By truth and prediction. With costs, the cheapest class that has a score wins.
    costs: tuple[tuple[float, ...], ...] | None = None


class Node(NamedTuple):
    """One node; a leaf has no splits. Any node at which a row can end needs a prediction."""

    number: int  # R's
    parent: int | None  # a position in the spec's `nodes`
    splits: tuple[Split, ...] = ()
    fallback: int = Route.STAY  # a child or a `Route`
    weight: float = math.nan  # of its training rows
    value: float = math.nan
    label: int = -1  # the position of its class, or -1 for none
    probabilities: tuple[float, ...] = ()
    part: Part | None = None


class Branching:
    """What follows from the parents of nodes in preorder. No depth needs recursion."""

    @property
    def parents(self) -> Sequence[int | None]:
        """For each node, its parent's position."""
        raise NotImplementedError

    @functools.cached_property
    def children(self) -> list[list[int]]:
        """For each node, the positions of its children, from left to right."""
        children: list[list[int]] = [[] for _ in self.parents]
        for position, parent in enumerate(self.parents):
            if parent is not None:
                children[parent].append(position)
        return children

    @functools.cached_property
    def depths(self) -> list[int]:
        """For each node, the number of splits above it."""
        depths: list[int] = []
        for parent in self.parents:
            depths.append(0 if parent is None else depths[parent] + 1)
        return depths

    @functools.cached_property
    def leaves(self) -> list[int]:
        """The positions of the leaves, from left to right."""
        return [position for position, children in enumerate(self.children) if not children]


@dataclass(frozen=True, eq=False)
class TreeSpec(Branching):
    """A tree that routes new rows exactly as its engine's `predict` does."""

    nodes: Sequence[Node]  # in preorder
    replay: Replay
    classes: Vector | None = None  # the response's levels, as a factor without rows
    # The inputs that `predict` reads though no split does: an unseen level in one is refused.
    also_read: tuple[Input, ...] = ()
    needs_complete_rows: bool = False  # whether a row that lacks any input gets no prediction
    mixing: Mixing | None = None

    @functools.cached_property
    def parents(self) -> list[int | None]:
        """For each node, its parent's position."""
        return [node.parent for node in self.nodes]

    @functools.cached_property
    def inputs(self) -> list[Input]:
        """All that a prediction reads."""
        split = (split.input for node in self.nodes for split in node.splits)
        return list(dict.fromkeys([*split, *self.also_read]))


def as_singles(numbers: Floats) -> Floats:
    """The nearest numbers of single precision."""
    with np.errstate(over="ignore"):
        return np.asarray(numbers).astype(np.float32).astype(np.float64)


def levels_sent(split: Split, *children: int) -> tuple[str, ...]:
    """The levels that a split of a factor sends to any of these."""
    sent = zip(split.input.levels or (), split.child_of_level, strict=True)
    return tuple(level for level, child in sent if child in children)


# Doubles of one sign are ordered as the integers that their bits spell.
_INFINITY_RANK = int(np.float64(math.inf).view(np.int64))


def _double_of_rank(rank: int) -> float:
    return math.copysign(np.int64(abs(rank)).view(np.float64), rank)
