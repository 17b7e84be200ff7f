"""Sets of rows as bits, 64 to a word."""

from typing import Any

import numpy as np
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

from rparity._core.runtime.kernel import helper

Words = NDArray[np.uint64]

ONE = np.uint64(1)
_trailing_zeros: Any = numbers.trailing_zeros


@helper
def lowest_mark(word: Any, marks: np.uint64) -> tuple[Any, np.uint64]:
    """The position of the lowest of the marks in the word of this number, and the other marks."""
    return 64 * word + np.int64(_trailing_zeros(marks)), marks & (marks - ONE)
