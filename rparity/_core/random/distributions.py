"""Random draws from distributions, on R's stream."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from rparity._core.arguments import strict, truncated
from rparity._core.errors import ArgumentError
from rparity._core.random.binomial import draw_binomial
from rparity._core.random.stream import current_stream
from rparity._core.values.arrays import Floats, Ints


@strict
def runif(n: int, min: ArrayLike = 0.0, max: ArrayLike = 1.0) -> Floats:
    """Draw `n` uniform numbers between `min` and `max`, as R does."""
    low, high = _recycled(n, "min", min), _recycled(n, "max", max)
    if (low > high).any():
        raise ArgumentError("min must not exceed max.")
    varies = low < high
    drawn = np.zeros(len(low))
    drawn[varies] = current_stream().uniforms(int(varies.sum()))
    return low + (high - low) * drawn


@strict
def rnorm(n: int, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Floats:
    """Draw `n` normal numbers, as R does by inversion."""
    centre, spread = _recycled(n, "mean", mean), _recycled(n, "sd", sd, low=0)
    varies = spread > 0
    uniforms = current_stream().uniforms(2 * int(varies.sum()))
    probabilities = (np.floor(2**27 * uniforms[::2]) + uniforms[1::2]) / 2**27
    drawn = np.zeros(len(centre))
    # The standard library's quantile function equals R's to the bit; SciPy's does not.
    drawn[varies] = list(map(NormalDist().inv_cdf, probabilities.tolist()))
    return centre + spread * drawn


@strict
def rbinom(n: int, size: ArrayLike, prob: ArrayLike) -> Ints:
    """Draw `n` counts of successes in `size` trials, as R does."""
    sizes, chances = _recycled(n, "size", size, 0, 2**31 - 2), _recycled(n, "prob", prob, 0, 1)
    if (sizes % 1).any():
        raise ArgumentError("size must hold whole numbers.")
    stream = current_stream()
    pairs = zip(sizes.astype(int).tolist(), chances.tolist(), strict=True)
    return np.array([draw_binomial(stream, *pair) for pair in pairs], dtype=np.int64)


def _recycled(
    n: int, name: str, value: ArrayLike, low: float = -math.inf, high: float = math.inf
) -> Floats:
    try:
        values = np.asarray(value, dtype=float).ravel()
    except (TypeError, ValueError):
        raise ArgumentError(f"{name} must hold numbers, not {value!r}.") from None
    wrong = values[~(np.isfinite(values) & (values >= low) & (values <= high))]
    if len(wrong) or not len(values):
        raise ArgumentError(f"{name} cannot be {wrong[0] if len(wrong) else 'empty'}.")
    return np.resize(values, truncated("n", n, 0))
