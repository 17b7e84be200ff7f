"""The limit on the number of threads."""

import os

from rparity._arguments import strict, whole_number

_limit: int | None = None


@strict
def set_threads(n: int | None) -> None:
    """Let a fit use at most `n` threads, or one per available core if `n` is None.

    The answer never depends on it.
    """
    global _limit
    _limit = None if n is None else whole_number("n", n, 1)


def thread_count() -> int:
    """The number of threads that a fit may use."""
    if _limit is not None:
        return _limit
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
