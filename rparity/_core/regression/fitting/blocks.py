"""Passes over many rows, on threads. The blocks are fixed, so the sums never depend on them."""

import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any, ParamSpec, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from rparity._core.runtime.job import Job

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SHARE_ROWS = 20_000
_MOST_SHARES = 256
_CACHED_CELLS = 180_000


class _OneBlasThread:
    """Holds BLAS to one thread while any fit runs, since its own threads change the sums."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit: Any = None

    @functools.cached_property
    def _controller(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")

    def __call__(self, function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        # Not contextlib's decorator, whose frame warnings would take for the user's code.
        @functools.wraps(function)
        def limited(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            with self:
                return function(*args, **kwargs)

        return limited

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = self._controller.limit(limits=1)
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


def over_rows(task: Callable[[slice], Result], shape: tuple[int, ...]) -> list[Result]:
    """Run `task` on each share of the rows of a matrix of this `shape`."""
    rows, columns = shape
    # A share's result may be a square matrix, and all those must stay small beside the rows.
    count = min(_MOST_SHARES, max(1, rows // max(_SHARE_ROWS, 8 * columns)))
    if count == 1:
        with one_blas_thread, np.errstate(all="ignore"):
            return [task(slice(0, rows))]

    def counted(share: int) -> Result:
        with np.errstate(all="ignore"):
            result = task(slice(rows * share // count, rows * (share + 1) // count))
        job.advance()
        return result

    with one_blas_thread, Job("rows", count) as job:
        return job.map(counted, range(count))


def pieces(share: slice, columns: int) -> Iterator[slice]:
    """A share of the rows in pieces that fit the processor's cache."""
    step = max(_CACHED_CELLS // (columns + 1), 4 * columns)
    for start in range(share.start, share.stop, step):
        yield slice(start, min(start + step, share.stop))
