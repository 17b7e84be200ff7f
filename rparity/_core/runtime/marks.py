"""Sets of rows as bits, 64 to a word, and a sort in linear time that builds on them."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

from rparity._core.runtime.kernel import helper

Words = NDArray[np.uint64]
Rows = NDArray[np.uint32]  # unsigned, which spares each look-up the test for a negative index

ONE = np.uint64(1)
_trailing_zeros: Any = numbers.trailing_zeros


@helper
def lowest_mark(word: Any, marks: np.uint64) -> tuple[Any, np.uint64]:
    """The position of the lowest of the marks in the word of this number, and the other marks."""
    return np.uint64(64 * word + np.int64(_trailing_zeros(marks))), marks & (marks - ONE)


class RankSort(NamedTuple):
    """Room for `sort_by_rank`."""

    marks: Words  # a bit for each rank, then one for each word, then one for those
    row_of_rank: Rows

    @classmethod
    def of(cls, rows: int) -> "RankSort":
        """For ranks below `rows`."""
        return cls(np.zeros((3, rows // 64 + 1), np.uint64), np.empty(rows, np.uint32))


@helper
def sort_by_rank(rows: Rows, ranks: Rows, room: RankSort, ordered: Rows) -> None:
    """Put distinct rows into `ordered`, by marking their ranks and reading the marks in order."""
    marks, row_of_rank = room
    for row in rows:
        rank = ranks[row]
        row_of_rank[rank] = row
        marks[0, np.uint32(rank >> 6)] |= ONE << np.uint64(rank & 63)
        marks[1, np.uint32(rank >> 12)] |= ONE << np.uint64(rank >> 6 & 63)
        marks[2, np.uint32(rank >> 18)] |= ONE << np.uint64(rank >> 12 & 63)
    count = np.uint64(0)
    for top in range((len(ranks) >> 18) + 1):
        blocks, marks[2, top] = marks[2, top], 0
        while blocks:
            block, blocks = lowest_mark(top, blocks)
            words, marks[1, block] = marks[1, block], 0
            while words:
                word, words = lowest_mark(block, words)
                bits, marks[0, word] = marks[0, word], 0
                while bits:
                    place, bits = lowest_mark(word, bits)
                    ordered[count] = row_of_rank[place]
                    count += ONE
