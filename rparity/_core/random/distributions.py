"""Random draws from distributions, on R's stream."""

from collections.abc import Callable
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.arguments import strict, truncated
from rparity._core.errors import ArgumentError, warn
from rparity._core.random.stream import current_stream
from rparity._core.values.arrays import Floats

_LARGEST_SIZE = 2**31 - 2
_MOST_INTERPRETED_NORMALS = 2_000
_FEWEST_FOR_TABLES = 5_000
_DRAWS_IN_A_PIECE = 1 << 15  # its parameters stay in the processor's cache


@strict
def runif(n: int, min: ArrayLike = 0.0, max: ArrayLike = 1.0) -> Floats:
    """Draw uniform numbers, as R does.

    Args:
        n: How many.
        min: The lower limits, recycled.
        max: The upper limits, recycled.

    Returns:
        The draws. Illegal parameters give NaN and a warning.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(42)
        >>> runif(2).round(6).tolist()
        [0.914806, 0.937075]
    """
    count = draw_count(n)
    low, high = parameter_values("min", min), parameter_values("max", max)
    if len(low) > 1 or len(high) > 1:
        low, high = recycled(low, count), recycled(high, count)
    is_legal = np.isfinite(low) & np.isfinite(high) & (low <= high)
    varies = np.broadcast_to(is_legal & (low < high), count)
    drawn = current_stream().uniforms(int(np.count_nonzero(varies)))
    if len(drawn) < count:
        uniforms, drawn = drawn, np.where(is_legal, np.zeros(count), np.nan)
        drawn[varies] = uniforms
    with np.errstate(invalid="ignore"):
        drawn *= high - low
        drawn += low
    return drawn if is_legal.all() else noting_missing(drawn)


@strict
def rnorm(n: int, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Floats:
    """Draw normal numbers by inversion, as R does.

    Args:
        n: How many.
        mean: The means, recycled.
        sd: The standard deviations, recycled.

    Returns:
        The draws. Illegal parameters give NaN and a warning.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(42)
        >>> rnorm(2).round(6).tolist()
        [1.370958, -0.564698]
    """
    count, means, sds = draw_count(n), parameter_values("mean", mean), parameter_values("sd", sd)
    is_plain = np.isfinite(means).all() and (np.isfinite(sds) & (sds > 0)).all()
    if is_plain and count <= _MOST_INTERPRETED_NORMALS:
        return recycled(means, count) + recycled(sds, count) * _few_normals(count)
    from rparity._core.random.continuous import fill_normal

    return draw(fill_normal, count, mean=means, sd=sds)


def _few_normals(count: int) -> Floats:
    """Without a kernel, since Numba takes longer to import than this takes to run."""
    uniforms = current_stream().uniforms(2 * count)
    probabilities = (np.floor(2**27 * uniforms[::2]) + uniforms[1::2]) / 2**27
    # The standard library's quantile function equals R's to the bit; SciPy's does not.
    return np.fromiter(map(NormalDist().inv_cdf, probabilities.tolist()), float, count)


@strict
def rbinom(n: int, size: ArrayLike, prob: ArrayLike) -> np.ndarray:
    """Draw counts of successes, as R does.

    Args:
        n: How many.
        size: The numbers of trials, recycled; at most 2**31 - 2.
        prob: The probabilities of success, recycled.

    Returns:
        The draws, as integers. Illegal parameters give NaN and a warning.

    Examples:
        >>> from rparity import set_seed
        >>> set_seed(42)
        >>> rbinom(8, 1, 0.3).tolist()
        [1, 1, 0, 1, 0, 0, 1, 0]
    """
    from rparity._core.random.discrete import fill_binomial, fill_one_binomial

    sizes, probs = parameter_values("size", size), parameter_values("prob", prob)
    if (np.isfinite(sizes) & (sizes > _LARGEST_SIZE)).any():
        raise ArgumentError(f"size must be at most {_LARGEST_SIZE:,}.")
    if len(sizes) == len(probs) == 1 and draw_count(n) >= _FEWEST_FOR_TABLES:
        trials, chance = sizes.item(), probs.item()
        if trials > 0 and trials.is_integer() and 0 < chance < 1:
            return as_counts(draw(partial(fill_one_binomial, size=int(trials), prob=chance), n))
    return as_counts(draw(fill_binomial, n, size=sizes, prob=probs))


def draw(fill: Callable[..., None], n: Any, **parameters: ArrayLike) -> Floats:
    """Have a `fill_` kernel make `n` draws, with its parameters in order."""
    count = draw_count(n)
    given = [parameter_values(*item) for item in parameters.items()]
    # A single value is written out for one piece only, which all pieces then share.
    lengths = [count if len(values) > 1 else min(count, _DRAWS_IN_A_PIECE) for values in given]
    columns, drawn = list(map(recycled, given, lengths)), np.empty(count)
    with current_stream().lent() as state:
        for start in range(0, count, _DRAWS_IN_A_PIECE):
            piece = slice(start, start + _DRAWS_IN_A_PIECE)
            fill(state, drawn[piece], *(c[piece] if len(c) == count else c for c in columns))
    return noting_missing(drawn)


def draw_count(n: Any) -> int:
    """As in R, a sequence of several values stands for its length."""
    if np.ndim(n) == 0:
        return truncated("n", n, 0)
    return truncated("n", np.asarray(n).item(), 0) if np.size(n) == 1 else int(np.size(n))


def parameter_values(name: str, value: Any) -> Floats:
    """A parameter as a flat array, with NaN for NA. An empty one counts as missing."""
    try:
        if value is None or isinstance(value, str):
            raise TypeError
        values = np.asarray(value, dtype=float).ravel("F")
    except (TypeError, ValueError):
        raise ArgumentError(f"{name} must hold numbers, not {value!r:.60}.") from None
    return values if len(values) else np.array([np.nan])


def recycled(values: Floats, count: int) -> Floats:
    """Always a fresh array, so that a kernel is compiled for one type alone."""
    return np.full(count, values[0]) if len(values) == 1 else np.resize(values, count)


def noting_missing(drawn: Floats) -> Floats:
    """Give R's warning if a draw is missing."""
    if np.isnan(drawn).any():
        warn("NAs produced: a parameter is missing or out of its range")
    return drawn


def as_counts(drawn: Floats) -> np.ndarray:
    """Integers, unless a count is missing or too large for them."""
    return drawn.astype(np.int64) if drawn.max(initial=0) < 2**62 else drawn
