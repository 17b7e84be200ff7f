"""Sets of rows as bits, 64 to a word, and a sort in linear time that builds on them."""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic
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


@intrinsic
def _mark_count(context: Any, marks: Any) -> Any:
    return marks(marks), lambda _, builder, __, arguments: builder.ctpop(*arguments)


_count_of: Any = _mark_count


class RankSort(NamedTuple):
    """Room for `sort_by_rank`."""

    marks: Words  # a bit for each rank
    used: Words  # a bit for each of those words
    before: Rows  # for each word, the marks in earlier ones

    @classmethod
    def of(cls, rows: int) -> "RankSort":
        """For ranks below `rows`."""
        marks = np.zeros(rows // 64 + 1, np.uint64)
        return cls(marks, np.zeros(len(marks) // 64 + 1, np.uint64), marks.astype(np.uint32))


@helper
def sort_by_rank(rows: Rows, ranks: Rows, room: RankSort, ordered: Rows) -> None:
    """Put distinct rows into `ordered`: each marks its rank, and counts the marks below it."""
    mark_ranks(rows, ranks, room)
    for row in rows:
        ordered[place_of(ranks[row], room)] = row
    clear_marks(rows, ranks, room)


@helper
def mark_ranks(rows: Rows, ranks: Rows, room: RankSort) -> int:
    """Prepare for `place_of`, and return the number of different ranks."""
    marks, used, before = room
    for row in rows:
        rank = ranks[row]
        marks[np.uint32(rank >> 6)] |= ONE << np.uint64(rank & 63)
        used[np.uint32(rank >> 12)] |= ONE << np.uint64(rank >> 6 & 63)
    count = np.uint64(0)
    for block in range(len(used)):
        words, used[block] = used[block], 0
        while words:
            word, words = lowest_mark(block, words)
            before[word] = count
            count += _count_of(marks[word])
    return np.int64(count)  # type: ignore[return-value]


@helper
def place_of(rank: np.uint32, room: RankSort) -> np.uint64:
    """The number of marked ranks below this one."""
    word, lower = np.uint64(rank >> 6), (ONE << np.uint64(rank & 63)) - ONE
    return room.before[word] + _count_of(room.marks[word] & lower)


@helper
def clear_marks(rows: Rows, ranks: Rows, room: RankSort) -> None:
    """Undo `mark_ranks`."""
    if 8 * len(rows) < len(room.marks):
        for row in rows:
            room.marks[np.uint32(ranks[row] >> 6)] = 0
    else:
        for word in range(len(room.marks)):
            room.marks[word] = 0
