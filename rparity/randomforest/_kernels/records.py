"""The arrays that the kernels share, and the two ways in which they draw."""

from typing import Any, NamedTuple

import numpy as np

from rparity._core.random.samplers import uniform
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import RankSort, Rows
from rparity._core.values.arrays import Floats, Ints

LEAF = -1
NONE = -1

Record = Any  # one element of a structured array; kernels read its fields as attributes

NODE = np.dtype(
    [
        ("point", np.float64),  # a threshold, or a bit for each level that goes left
        ("input", np.int32),  # or LEAF
        ("left", np.int32),  # within its tree; the right child follows it
    ]
)


class Trees(NamedTuple):
    """All the trees, one after the other, each breadth first."""

    nodes: np.ndarray
    values: Floats  # for each node, its class from 0 or its mean
    starts: Ints  # of each tree, and then the end of the last

    @property
    def size(self) -> int:
        """The number of trees."""
        return len(self.starts) - 1


class Inputs(NamedTuple):
    """The values of the inputs. Those of a factor are R's codes, from 1."""

    columns: Floats  # a row for each input, to search
    rows: Floats  # the transpose, to send rows down
    levels: Ints  # of each input; 1 if it is numeric
    ranks: Rows  # each row's place in R's sort of each numeric input
    rank_counts: Ints  # of each input; fewer than the rows if equal values share a rank


class Limits(NamedTuple):
    """How a tree is grown."""

    mtry: int
    nodesize: int
    most_nodes: int


class Workspace(NamedTuple):
    """Room to grow one tree."""

    drawn: Rows  # the sample, in the order of its draws
    copies: Rows  # for each row, how often it is in the sample
    members: Rows  # each node's rows lie from its `start` to its `stop`
    start: Ints
    stop: Ints
    ordered: Rows
    spare: Rows
    keys: Floats
    waiting: Ints  # the parts that `quicksort` has yet to do
    candidates: Ints  # the inputs
    sort: RankSort

    @classmethod
    def of(cls, inputs: Inputs, sample_size: int, most_nodes: int) -> "Workspace":
        """For samples of this size."""
        rows = len(inputs.rows)
        members, ordered, spare = np.zeros((3, max(rows, 64)), np.uint32)
        return cls(
            drawn=np.zeros(sample_size, np.uint32),
            copies=np.zeros(rows, np.uint32),
            members=members,
            start=np.zeros(most_nodes, np.int64),
            stop=np.zeros(most_nodes, np.int64),
            ordered=ordered,
            spare=spare,
            keys=np.zeros(len(spare)),
            waiting=np.zeros(128, np.int64),
            candidates=np.zeros(len(inputs.levels), np.int64),
            sort=RankSort.of(rows),
        )


@helper
def pick(items: np.ndarray, live: int, state: Ints) -> Any:
    """Draw one of the first `live` items, and move it to the last of those places."""
    place = int(live * uniform(state))
    items[place], items[live - 1] = items[live - 1], items[place]
    return items[live - 1]


@helper
def challenge(score: float, best: float, ties: int, state: Ints, rough: bool) -> tuple[bool, int]:
    """Whether a score that is at least the best takes over, and the new count of ties.

    R draws even for a higher score, which it then counts as its own first tie. Where it is
    `rough`, the chance is in single precision.
    """
    drawn = uniform(state)
    if score > best:
        return True, 2
    chance = 1 / (ties + 1)
    return drawn < (np.float64(np.float32(chance)) if rough else chance), ties + 1


@helper
def sprout(nodes: np.ndarray, at: int, size: int, middle: int, room: Workspace) -> None:
    """Give a node two leaves after the `size` nodes so far, whose rows part at `middle`."""
    nodes[at].left = size
    room.start[size], room.stop[size] = room.start[at], middle
    room.start[size + 1], room.stop[size + 1] = middle, room.stop[at]
    make_leaf(nodes[size])
    make_leaf(nodes[size + 1])


@helper
def make_leaf(node: Record) -> None:
    """Clear a node's split."""
    node.point, node.input, node.left = 0.0, LEAF, 0


class Importance(NamedTuple):
    """Sums over the trees, with a row for each input."""

    permutations: int  # of each input in each tree; 0 if only the purity is wanted
    purity: Floats
    sums: Floats  # of the losses by permutation: for each class, and then for all rows
    squares: Floats
    local: Floats  # for each training row; empty unless it is wanted


@helper
def keep_sample(inbag: Ints, tree: int, room: Workspace) -> None:
    """Note how often each row was drawn, unless `inbag` is empty."""
    for row in range(inbag.shape[1]):
        inbag[tree, row] = room.copies[row]
