"""R's `sample`."""

import numbers
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rparity._core.arguments import flag, strict, truncated
from rparity._core.errors import ArgumentError
from rparity._core.random.stream import Stream, current_stream
from rparity._core.random.weighted_sampling import weighted_positions
from rparity._core.values.arrays import Ints

_LARGEST_POOL = 10_000_000
_LARGEST_INTERPRETED_POOL = 5_000


@strict
def sample(
    x: Any, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> Any:
    """Draw items, as R does.

    To split a data frame, draw from its index: `idx = sample(d.index, k); d.loc[idx]; d.drop(idx)`.

    Args:
        x: The items. A number stands for R's `1:x`, so its results are not positions for pandas.
        size: How many to draw; by default, as many as there are items.
        replace: Whether an item may be drawn again.
        prob: A weight for each item.

    Returns:
        For an Index, Series or Categorical, one of its own kind; else an array.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(42)
        >>> sample(10, 4).tolist()
        [1, 5, 10, 8]
    """
    if isinstance(x, numbers.Real):
        return _positions(truncated("x", x, 0, 2**31 - 1), size, replace, prob) + 1
    items = x if isinstance(x, pd.Index | pd.Series | pd.Categorical) else np.asarray(x)
    if items.ndim != 1:
        raise ArgumentError("x must be a number or a sequence; for rows, use sample(data.index).")
    return items.take(_positions(len(items), size, replace, prob))


@strict
def sample_int(
    n: int, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> Ints:
    """Draw from the numbers 1 to `n`, as R's `sample.int` does.

    Args:
        n: The largest number, at most 2**31 - 1.
        size: How many to draw; by default, `n`.
        replace: Whether a number may be drawn again.
        prob: A weight for each number.

    Returns:
        The numbers drawn. They count from 1, so they are not positions for pandas.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(42)
        >>> sample_int(10, 4).tolist()
        [1, 5, 10, 8]
    """
    return _positions(truncated("n", n, 0, 2**31 - 1), size, replace, prob) + 1


def _positions(n: int, size: float | None, replace: bool, prob: ArrayLike | None) -> Ints:
    count = n if size is None else truncated("size", size, 0)
    replace = flag("replace", replace)
    if count > n and not (replace and n):
        raise ArgumentError(
            f"cannot take a sample larger than the population when replace=False: "
            f"size is {count} and x has {n} items."
        )
    stream = current_stream()
    if prob is not None:
        return weighted_positions(stream, n, count, replace, prob)
    if replace:
        return stream.indices(n, count)
    if n > _LARGEST_POOL and count <= n / 2:
        return _distinct_indices(stream, n, count)
    return draw_from_pool(stream, n, count)


def _distinct_indices(stream: Stream, n: int, count: int) -> Ints:
    drawn: dict[int, None] = {}
    while len(drawn) < count:
        drawn.update(dict.fromkeys(stream.indices(n, count - len(drawn)).tolist()))
    return np.array(list(drawn), dtype=np.int64)


def draw_from_pool(stream: Stream, n: int, count: int) -> Ints:
    """`sample.int(n, count) - 1`: each item drawn is replaced by the pool's last."""
    if n <= _LARGEST_INTERPRETED_POOL:
        return _draw_from_small_pool(stream, n, count)
    from rparity._core.random.discrete import fill_from_long_pool
    from rparity._core.random.samplers import fill_from_pool

    drawn = np.empty(count, dtype=np.int64)
    with stream.lent() as state:
        if stream.rounding:
            fill_from_pool(state, np.arange(n), drawn)
        else:
            fill_from_long_pool(state, np.arange(n, dtype=np.int32), drawn)
    return drawn


def _draw_from_small_pool(stream: Stream, n: int, count: int) -> Ints:
    """Without a kernel, since Numba takes longer to import than this takes to run."""
    pool, rounding = list(range(n)), stream.rounding
    drawn: list[int] = []
    mask = (1 << (n - 1).bit_length()) - 1
    with stream.lock:
        # An attempt takes one uniform, so asking for one for each item left never draws too many.
        while wanted := count - len(drawn):
            uniforms = stream.uniforms(wanted)
            for draw in (uniforms if rounding else (65536 * uniforms).astype(int)).tolist():
                index = int(n * draw) if rounding else draw & mask
                if index < n:
                    n -= 1
                    drawn.append(pool[index])
                    pool[index] = pool[n]
                    if n + n == mask + 1:
                        mask >>= 1
    return np.array(drawn, dtype=np.int64)
