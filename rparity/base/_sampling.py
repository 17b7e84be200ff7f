"""R's `sample`."""

import functools
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rparity._arguments import flag, strict, truncated
from rparity._errors import ArgumentError
from rparity.base._arrays import Floats, Ints
from rparity.base._stream import Stream, current_stream
from rparity.base._weighted_sampling import weighted_positions

_LARGEST_POOL = 10_000_000
_LARGEST_INTERPRETED_DRAW = 5_000


@strict
def sample(
    x: Any, size: float | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> Any:
    """Draw `size` items of `x` (all, by default), as R does.

    A number stands for R's `1:x`, so its results are not positions for pandas. To split a data
    frame, draw from its index: `idx = sample(d.index, k); d.loc[idx]; d.drop(idx)`.
    An Index, Series or Categorical gives one of its own kind, and anything else an array.
    """
    if isinstance(x, numbers.Real):
        return _positions(truncated("x", x, 0, 2**31 - 1), size, replace, prob) + 1
    items = x if isinstance(x, pd.Index | pd.Series | pd.Categorical) else np.asarray(x)
    if items.ndim != 1:
        raise ArgumentError("x must be a number or a sequence; for rows, use sample(data.index).")
    return items.take(_positions(len(items), size, replace, prob))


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
    is_small = n <= _LARGEST_INTERPRETED_DRAW
    take = _take_from_pool if count <= _LARGEST_INTERPRETED_DRAW else _compiled_take_from_pool()
    # The interpreter is faster on lists.
    held: Any = np.ndarray.tolist if is_small else np.asarray
    pool, drawn, done = held(np.arange(n)), held(np.zeros(count, dtype=np.int64)), 0
    with stream.lock:
        while done < count:
            uniforms = held(stream.peek(min(2 * (count - done) + 8, 2**16)))
            done, used = take(uniforms, stream.rounding, pool, drawn, done)
            stream.skip(used)
    return np.asarray(drawn, dtype=np.int64)


def _take_from_pool(
    uniforms: Floats, rounding: bool, pool: Ints, drawn: Ints, done: int
) -> tuple[int, int]:
    """Go on drawing while the uniforms last; returns the items drawn and the uniforms used."""
    used, bits = 0, 31
    while done < len(drawn) and used + 2 <= len(uniforms):
        left = len(pool) - done
        if rounding:
            index = int(left * uniforms[used])
            used += 1
        else:
            while bits and 1 << (bits - 1) >= left:
                bits -= 1
            index = 0
            for _ in range(bits // 16 + 1):
                index = 65536 * index + int(65536 * uniforms[used])
                used += 1
            index &= (1 << bits) - 1
        if index < left:
            drawn[done] = pool[index]
            pool[index] = pool[left - 1]
            done += 1
    return done, used


@functools.cache
def _compiled_take_from_pool() -> Callable[..., tuple[int, int]]:
    # Small draws are not worth the time that Numba takes to import.
    from rparity._runtime.kernel import kernel

    return kernel(_take_from_pool)
