"""What the kernels of party and partykit share: the nodes that wait, and the tree that grows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rparity._core.conditional.data import Training
from rparity._core.conditional.grown import GrownTree
from rparity._core.conditional.moments import Design
from rparity._core.conditional.routing import Split, partition
from rparity._core.runtime.job import DONE, STOP, Job
from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import Rows
from rparity._core.runtime.room import with_room
from rparity._core.values.arrays import Floats, Ints

NO_NODE = -1
# An entry with the depth _FINISHED stands for the node `start`, whose subtree is then complete.
_WAITING = np.dtype(
    [("start", np.int64), ("stop", np.int64), ("depth", np.int64), ("share", float)]
)
_FINISHED = -1
_NODES, _TOP, _SPLITS_NEEDED, _LEVELS_NEEDED = range(4)
_FIRST_ROOM = 64
_LIGHT_COMPONENTS = 12
_BRIEF_WORK = 500_000  # rows times inputs times trees


class Queue(NamedTuple):
    """The nodes still to be grown, as a stack of stretches of `members`."""

    members: Rows  # ascending within each node
    waiting: np.ndarray
    counts: Ints  # by _NODES etc.


class Run(NamedTuple):
    """A kernel's link to the world."""

    state: Ints  # of the random stream
    signals: Ints  # of the job
    notes: Ints  # what the package wants Python to warn of


class Grove:
    """Trees in the making, in one record that is enlarged as they need it."""

    def __init__(self, design: Design, surrogates: int, *, keeps_tests: bool) -> None:
        inputs = design.inputs
        splits = 1 + min(surrogates, len(inputs))
        levels = splits * inputs["levels"][inputs["nominal"]].max(initial=0)
        self._counts = np.array([0, 0, splits, levels], dtype=np.int64)
        whole, real = np.zeros(1, np.int64), np.zeros(1)
        tests = np.zeros((1, 3, len(inputs) * keeps_tests))
        kinds = whole, whole, real, real, tests, whole, real, whole, whole, whole, whole > 0
        self._tree = GrownTree._make(kind.copy() for kind in kinds)
        self._enlarge()

    def grow(self, rows: Ints, kernel: Callable[[GrownTree, Queue], None], job: Job) -> int:
        """Add the tree that `kernel` grows on these rows. Returns the position of its root."""
        root, waiting = int(self._counts[_NODES]), np.empty(2 * len(rows) + 1, _WAITING)
        queue = Queue(rows.astype(np.uint32), waiting, self._counts)
        waiting[0], self._counts[_TOP] = (0, len(rows), 0, 1.0), 1
        kernel(self._tree, queue)
        while self._counts[_TOP] and not job.stopped:
            self._enlarge()
            kernel(self._tree, queue)
        return root

    @property
    def trees(self) -> GrownTree:
        """The record so far, which has room after its last tree."""
        return self._tree

    def finished(self) -> GrownTree:
        """The record, without spare room."""
        nodes, splits, levels = self._used()
        sizes = [nodes, nodes + 1, *[nodes] * 3, *[splits] * 3, splits + 1, levels, levels]
        return GrownTree._make(a[:size].copy() for a, size in zip(self._tree, sizes, strict=True))

    def _used(self) -> tuple[int, int, int]:
        splits = self._tree.first_split[self._counts[_NODES]]
        return self._counts[_NODES], splits, self._tree.first_level[splits]

    def _enlarge(self) -> None:
        nodes, splits, levels = np.add(self._used(), (1, *self._counts[_SPLITS_NEEDED:]))
        sizes = np.repeat([nodes, splits, levels], [5, 4, 2]) + _FIRST_ROOM
        self._tree = GrownTree._make(map(with_room, self._tree, sizes))


def job_for(label: str, rows: int, training: Training, *, resamples: bool, trees: int = 1) -> Job:
    """The job of growing trees on this many rows each. Its work is the rows that reach a leaf."""
    inputs, width = training.design.inputs, training.response.scores.shape[1]
    # Decompositions and searches over subsets take long even on few rows.
    is_light = not resamples and inputs["levels"].max(initial=1) * width <= _LIGHT_COMPONENTS
    return Job(label, rows * trees, brief=is_light and rows * len(inputs) * trees < _BRIEF_WORK)


@helper
def next_node(tree: GrownTree, queue: Queue, signals: Ints) -> tuple[int, int, int, int]:
    """Add a leaf for the next waiting rows; returns it, its stretch of members and its depth.

    It is NO_NODE if none waits, if the job was stopped, or if the record needs more room.
    """
    _, waiting, counts = queue
    node, split = counts[_NODES], tree.first_split[counts[_NODES]]
    while counts[_TOP] and waiting[counts[_TOP] - 1].depth == _FINISHED:
        counts[_TOP] -= 1
        finished = waiting[counts[_TOP]].start
        tree.size[finished] = node - finished
    has_room = (
        node + 1 < len(tree.size)
        and split + counts[_SPLITS_NEEDED] < len(tree.variable)
        and tree.first_level[split] + counts[_LEVELS_NEEDED] < len(tree.present)
    )
    if not (counts[_TOP] and has_room) or signals[STOP]:
        return NO_NODE, 0, 0, 0
    counts[_NODES], counts[_TOP] = node + 1, counts[_TOP] - 1
    entry = waiting[counts[_TOP]]
    tree.size[node], tree.first_split[node + 1], tree.share[node] = 1, split, entry.share
    return node, entry.start, entry.stop, entry.depth


@helper
def add_split(tree: GrownTree, node: int, split: Split) -> int:
    """Give the newest node a further split. Returns where its levels begin."""
    number = tree.first_split[node + 1]
    first, children = tree.first_level[number], split.child_of_level
    tree.first_split[node + 1], tree.first_level[number + 1] = number + 1, first + len(children)
    tree.variable[number], tree.cut[number] = split.variable, split.cut
    tree.low_child[number] = split.low_child
    for level in range(len(children)):
        tree.child_of_level[first + level] = children[level]
        tree.present[first + level] = children[level] >= 0
    return first


@helper
def keep_tests(kept: Floats, tests: Floats) -> None:
    """Copy a node's tests into the record, as far as that keeps any."""
    for part in range(len(kept)):
        for variable in range(kept.shape[1]):
            kept[part, variable] = tests[part, variable]


@helper
def settle(
    queue: Queue, entry: tuple[int, int, int, int], children: Ints, shares: Floats, signals: Ints
) -> None:
    """Let the children of the node from `next_node` wait; without `shares` it stays a leaf."""
    members, waiting, counts = queue
    node, start, stop, depth = entry
    if not len(shares):
        signals[DONE] += stop - start
        return
    ends, top = partition(members[start:stop], children, len(shares)), counts[_TOP]
    waiting[top].start, waiting[top].depth = node, _FINISHED
    for child in range(len(shares)):
        below = waiting[top + len(shares) - child]
        below.start, below.stop = start + ends[child], start + ends[child + 1]
        below.depth, below.share = depth + 1, shares[child]
    counts[_TOP] += len(shares) + 1
