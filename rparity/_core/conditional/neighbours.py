"""The weights that a forest gives its training rows, and the predictions that follow from them.

See Hothorn, Lausen, Benner and Radespiel-Tröger (2004), Statistics in Medicine 23, 77-91.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from rparity._core.errors import DataError
from rparity._core.runtime.room import machine_memory
from rparity._core.values.arrays import Floats, Ints

_CELLS_PER_BLOCK = 2_000_000
_COPIES_OF_A_MATRIX = 3


class Neighbours:
    """The weight of each training row for each target.

    `counts`, `sources` and `targets` have a row for each tree: how often it holds each training
    row, the leaves of those rows, and the leaves of the targets. With `out_of_bag` the targets are
    the training rows, and only the trees without a row count for it.
    """

    def __init__(
        self, counts: Ints, sources: Ints, targets: Ints, *, scale: bool, out_of_bag: bool
    ) -> None:
        self._targets, self._skipped = targets, counts if out_of_bag else None
        sizes = np.maximum(sources.max(axis=1), targets.max(axis=1, initial=0)).astype(int) + 1
        self._first_leaf = np.cumsum(sizes) - sizes
        self._by_leaf = _weights_by_leaf(counts, sources, sizes, scale)

    def __len__(self) -> int:
        return self._targets.shape[1]

    def means(self, values: Floats) -> Floats:
        """The weighted means of the columns of `values`; NaN for a target without neighbours."""
        by_leaf = self._by_leaf @ np.column_stack([values, np.ones(len(values))])
        sums = np.zeros((len(self), by_leaf.shape[1]))
        for targets in self._blocks(np.arange(len(self)), len(self._targets)):
            sums[targets] = self._leaves_of(targets) @ by_leaf
        with np.errstate(invalid="ignore"):
            return sums[:, :-1] / sums[:, -1:]

    def each(self, targets: Ints | None = None) -> Iterator[Floats]:
        """Each target's weights. They are added in the order of the trees, as in R."""
        chosen = np.arange(len(self)) if targets is None else targets
        for block in self._blocks(chosen, max(len(self._targets), self._by_leaf.shape[1])):
            yield from (self._leaves_of(block) @ self._by_leaf).toarray()

    def matrix(self) -> Floats:
        """A row for each target."""
        check_matrix_size("The weights", len(self), self._by_leaf.shape[1])
        matrix = np.empty((len(self), self._by_leaf.shape[1]))
        for target, weights in enumerate(self.each()):
            matrix[target] = weights
        return matrix

    def _leaves_of(self, targets: Ints) -> sparse.csr_array:
        leaves = self._targets[:, targets].T + self._first_leaf
        counted = np.ones(leaves.shape, bool)
        if self._skipped is not None:
            counted = self._skipped[:, targets].T == 0
        starts = np.append(0, counted.sum(axis=1).cumsum())
        shape = len(targets), self._by_leaf.shape[0]
        return sparse.csr_array((np.ones(starts[-1]), leaves[counted], starts), shape)

    @staticmethod
    def _blocks(targets: Ints, width: int) -> Iterator[Ints]:
        step = max(1, _CELLS_PER_BLOCK // width)
        return (targets[start : start + step] for start in range(0, len(targets), step))


def shared_leaves(leaves: Ints) -> Floats:
    """For each pair of rows, the number of trees in which they have the same leaf."""
    check_matrix_size("The proximities", leaves.shape[1], leaves.shape[1])
    if not leaves.size:
        return np.zeros((0, 0))
    ones = np.ones(leaves.shape, np.int8)
    return Neighbours(ones, leaves, leaves, scale=False, out_of_bag=False).matrix()


def check_matrix_size(what: str, rows: int, columns: int) -> None:
    """Refuse a matrix that cannot fit in memory."""
    if 8 * rows * columns * _COPIES_OF_A_MATRIX > machine_memory():
        raise DataError(
            f"{what} of {rows:,} by {columns:,} rows take {8e-9 * rows * columns:,.1f} GB, and "
            "the limit is a third of the memory. Pass fewer rows as newdata."
        )


def _weights_by_leaf(counts: Ints, sources: Ints, sizes: Ints, scale: bool) -> sparse.csr_array:
    """A row for each node of each tree, and a column for each training row."""
    cells = np.count_nonzero(counts)
    kind = np.int32 if cells < 2**31 else np.int64
    weights, rows, lengths, done = np.empty(cells), np.empty(cells, kind), [], 0
    for in_bag, leaves, size in zip(counts, sources, sizes, strict=True):
        held = np.flatnonzero(in_bag)
        held = held[np.argsort(leaves[held], kind="stable")]
        own, stretch = leaves[held], slice(done, done + len(held))
        totals = np.bincount(own, in_bag[held])[own] if scale else 1
        weights[stretch], rows[stretch], done = in_bag[held] / totals, held, stretch.stop
        lengths.append(np.bincount(own, minlength=size))
    starts = np.append(0, np.concatenate(lengths).cumsum()).astype(kind)
    return sparse.csr_array((weights, rows, starts), (sizes.sum(), counts.shape[1]))
