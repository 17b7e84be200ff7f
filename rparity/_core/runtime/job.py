"""A long computation: on threads, with progress on a terminal, and stopped by Ctrl-C."""

import _thread
import contextvars
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Self, TypeVar

import numpy as np

from rparity._core.runtime.threads import thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

STOP, DONE = 0, 1
_QUIET_SECONDS = 1.5
_POLL_SECONDS = 0.1


def started(task: Callable[[], Result]) -> Future[Result]:
    """Begin a task of about a millisecond, which draws nothing, on a thread of its own.

    A `threading.Thread` makes the caller wait for its start and its end, for half as long again.
    """
    future = Future[Result]()

    def run() -> None:
        try:
            future.set_result(task())
        except BaseException as error:
            future.set_exception(error)

    _thread.start_new_thread(run, ())
    return future


class Job:
    """The context of one fit, which has `total` units of work.

    Python cannot interrupt a kernel. So a long one runs through `map` or `run` while the calling
    thread waits, returns early once `signals[STOP]` is set, and adds its work to `signals[DONE]`.
    A `brief` job, of some milliseconds, is not worth a thread and runs on the calling one.
    """

    def __init__(self, label: str, total: float, *, brief: bool = False) -> None:
        self.signals = np.zeros(2, dtype=np.int64)
        self._label = label
        self._total = total
        self._brief = brief
        self._started = time.monotonic()
        self._owner = threading.get_ident()
        self._pool: ThreadPoolExecutor | None = None
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.signals[STOP] = 1
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        if self._bar is not None:
            self._bar.close()

    @property
    def stopped(self) -> bool:
        """Whether the work was abandoned, for Python loops inside a task."""
        return bool(self.signals[STOP])

    def advance(self, units: int = 1) -> None:
        """Count finished work, from Python."""
        self.signals[DONE] += units
        if threading.get_ident() == self._owner:
            self._show()

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Run `task` on each item, on threads; the results keep the items' order.

        A task has the caller's random stream. Several that draw need a `private_stream` each.
        Within a task, the items run on its own thread.
        """
        if self._brief or threading.get_ident() != self._owner:
            return [task(item) for item in items]
        self._pool = self._pool or ThreadPoolExecutor(thread_count(), "rparity")
        futures = [self._pool.submit(contextvars.copy_context().run, task, item) for item in items]
        for future in futures:
            while not wait([future], _POLL_SECONDS).done:
                self._show()
            future.result()
        return [future.result() for future in futures]

    def run(self, task: Callable[[], Result]) -> Result:
        """Run one task on a thread, so that Ctrl-C is heard meanwhile."""
        return self.map(lambda _: task(), [None])[0]

    def _show(self) -> None:
        if self._bar is None:
            too_soon = time.monotonic() - self._started < _QUIET_SECONDS
            if too_soon or not self.signals[DONE] or not (sys.stderr and sys.stderr.isatty()):
                return
            from tqdm import tqdm

            self._bar = tqdm(
                desc=self._label,
                total=self._total,
                leave=False,
                bar_format="{l_bar}{bar}| {elapsed}",
            )
        self._bar.update(min(int(self.signals[DONE]), self._total) - self._bar.n)
