"""Ranks, and the exact null distributions of the statistics that are made of them."""

import functools
import math
from typing import NamedTuple

import numpy as np

from rparity._core.errors import ArgumentError
from rparity._core.values.arrays import Floats, Ints

MOST_SIGNED_RANKS = 1000
MOST_KENDALL_PAIRS = 170  # the factorial of the next is no double
_MOST_RANK_SUM_STEPS = 30_000_000


class Ranks(NamedTuple):
    """R's `rank`, in which tied values share their mean rank."""

    ranks: Floats
    distinct: Floats  # rising
    counts: Ints  # of each distinct value

    @property
    def has_ties(self) -> bool:
        """Whether a value occurs twice."""
        return len(self.counts) < len(self.ranks)


def ranked(values: Floats) -> Ranks:
    """The ranks of values that are not missing."""
    order = np.argsort(values)
    ordered = values[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1])[: len(values)])
    counts = np.diff(starts, append=len(values))
    ranks = np.empty(len(values))
    ranks[order] = np.repeat(starts + (counts + 1) / 2, counts)
    return Ranks(ranks, ordered[starts], counts)


def tie_term(counts: Ints) -> float:
    """The sum of t^3 - t over the sizes of the groups of ties."""
    sizes = counts[counts > 1].astype(float)
    return float(np.sum(sizes**3 - sizes))


def too_long(what: str, mend: str = "exact=False for the approximation") -> ArgumentError:
    """The error of an exact test that is not attempted."""
    return ArgumentError(f"The exact test would take too long for {what}. Use {mend}.")


@functools.lru_cache(maxsize=8)
def signed_rank_masses(n: int) -> Floats:
    """The probabilities of 0, 1, ... for Wilcoxon's signed-rank statistic."""
    if n > MOST_SIGNED_RANKS:
        raise too_long(f"{n:,} values")
    counts = np.zeros(n * (n + 1) // 2 + 1)
    counts[0] = 1
    for rank in range(1, n + 1):
        reach = rank * (rank + 1) // 2 + 1
        counts[rank:reach] += counts[: reach - rank].copy()
    return counts * math.exp(-n * math.log(2))


@functools.lru_cache(maxsize=8)
def rank_sum_masses(m: int, n: int) -> Floats:
    """The same for the Mann-Whitney statistic: a Gaussian binomial coefficient, in integers."""
    m, n = sorted((m, n))
    length = m * n // 2 + 1
    if m * length > _MOST_RANK_SUM_STEPS:
        raise too_long(f"samples of {m:,} and {n:,} values")
    counts = np.zeros(length + m, dtype=object)
    counts[0] = 1
    for k in range(1, m + 1):
        # Multiply the polynomial by 1 - q^(n + k), and divide it by 1 - q^k.
        counts[n + k :] -= counts[: max(0, len(counts) - n - k)].copy()
        whole_rows = counts[: len(counts) // k * k].reshape(-1, k)
        np.cumsum(whole_rows, axis=0, out=whole_rows)
    half = (counts[:length] / math.comb(m + n, m)).astype(float)
    return np.concatenate([half, half[: m * n + 1 - length][::-1]])


@functools.lru_cache(maxsize=8)
def concordance_levels(n: int) -> Floats:
    """The probabilities of at most 0, 1, ... concordant pairs among n untied ones."""
    if n > MOST_KENDALL_PAIRS:
        raise too_long(f"{n:,} pairs")
    counts, orders = np.ones(1), 1.0
    for size in range(2, n + 1):
        # Term by term, since R prints the rounding noise in 1 less such a probability.
        shorter, counts, orders = counts, np.zeros(len(counts) + size - 1), orders * size
        for shift in range(size):
            counts[shift : shift + len(shorter)] += shorter
    return np.minimum(np.cumsum(counts) / orders, 1)


@functools.cache
def squared_difference_counts(n: int) -> Ints:
    """How many orders of n items have each sum of squared differences from the natural one."""
    counts = np.zeros((2**n, n * (n * n - 1) // 3 + 1), dtype=np.int64)
    counts[0, 0] = 1
    for placed in range(2**n):
        for item in range(n):
            if not placed >> item & 1:
                square = (placed.bit_count() - item) ** 2
                counts[placed | 1 << item, square:] += counts[placed, : counts.shape[1] - square]
    return counts[-1].copy()
