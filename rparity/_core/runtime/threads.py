"""The limit on the number of threads."""

import functools
import os

from rparity._core.arguments import strict, whole_number

# joblib and Dask set these in their workers, to share the cores out.
_VARIABLES = ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS")

_limit: int | None = None


@strict
def set_threads(n: int | None) -> None:
    """Limit the threads that a fit may use. The answer never depends on it.

    Args:
        n: The most threads. None gives one for each core that the process may use, within
            `OMP_NUM_THREADS`, `NUMBA_NUM_THREADS` and a container's quota.

    Examples:
        >>> set_threads(1)
        >>> set_threads(None)
    """
    global _limit
    _limit = None if n is None else whole_number("n", n, 1)


def thread_count() -> int:
    """The number of threads that a fit may use."""
    if _limit is not None:
        return _limit
    stated = [os.environ.get(name, "").partition(",")[0].strip() for name in _VARIABLES]
    return min([_cores(), *(int(text) for text in stated if text.isdecimal() and int(text))])


@functools.cache
def _cores() -> int:
    import joblib

    return joblib.cpu_count()
