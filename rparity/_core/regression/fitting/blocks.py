"""Passes over many rows, on threads. The blocks are fixed, so the sums never depend on them."""

import functools
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from rparity._core.runtime.job import Job

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SHARE_ROWS = 36_000
_MOST_SHARES = 256


class _OneBlasThread:
    """Holds BLAS to one thread while any fit runs, since its own threads change the sums."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit: Any = None

    @functools.cached_property
    def _controller(self) -> ThreadpoolController:
        import scipy.linalg.blas  # noqa: F401  (it has a BLAS of its own, which must be found too)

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


def shares(shape: tuple[int, ...]) -> list[slice]:
    """The rows of a matrix of this shape, in parts that are worth a thread."""
    rows, columns = shape
    # A share's result may be a square matrix, and all those must stay small beside the rows.
    count = min(_MOST_SHARES, max(1, rows // max(_SHARE_ROWS, 8 * columns)))
    return [slice(rows * part // count, rows * (part + 1) // count) for part in range(count)]


def over_rows(task: Callable[[slice], Result], shape: tuple[int, ...]) -> list[Result]:
    """Run `task` on each share of the rows of a matrix of this `shape`."""
    parts = shares(shape)

    def counted(share: slice) -> Result:
        with np.errstate(all="ignore"):
            result = task(share)
        job.advance()
        return result

    with one_blas_thread, Job("rows", len(parts), brief=len(parts) == 1) as job:
        return job.map(counted, parts)
