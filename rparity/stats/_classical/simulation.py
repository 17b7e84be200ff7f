"""Simulated p-values of tests on counts."""

from collections.abc import Iterable, Iterator

import numpy as np

from rparity._core.errors import DataError
from rparity._core.random.stream import current_stream
from rparity._core.random.weighted_sampling import weighted_positions
from rparity._core.values.arrays import Bools, Floats, Ints

SLACK = 64 * 2.0**-52  # the relative rounding error that a comparison of statistics allows for
_NUMBERS_IN_A_BATCH = 500_000
_LARGEST_TOTAL = 100_000_000


def simulated_p_value(batches: Iterable[Bools]) -> float:
    """From whether each replicate is at least as extreme as the data, which count as one more."""
    extreme = count = 1
    for batch in batches:
        extreme, count = extreme + int(np.count_nonzero(batch)), count + len(batch)
    return extreme / count


def log_factorials(total: int) -> Floats:
    """Of 0 to `total`."""
    from scipy.special import gammaln

    return gammaln(np.arange(1, _checked(total) + 2))


def random_tables(rows: Ints, columns: Ints, count: int) -> Iterator[Ints]:
    """Batches of R's `r2dtable`."""
    from rparity.stats._classical.patefield import fill_tables

    logs = log_factorials(int(rows.sum()))
    for size in _batch_sizes(count, len(rows) * len(columns)):
        tables = np.zeros((size, len(rows), len(columns)), dtype=np.int64)
        with current_stream().lent() as state:
            fill_tables(state, tables, rows, columns, logs)
        yield tables


def random_counts(total: int, prob: Floats, count: int) -> Iterator[Ints]:
    """Batches of the counts in `total` weighted draws, with a row for each replicate."""
    for size in _batch_sizes(count, max(_checked(total), len(prob))):
        drawn = weighted_positions(current_stream(), len(prob), size * total, True, prob)
        places = drawn.reshape(size, total) + len(prob) * np.arange(size)[:, None]
        yield np.bincount(places.ravel(), minlength=size * len(prob)).reshape(size, -1)


def _batch_sizes(count: int, numbers_each: int) -> list[int]:
    size = max(1, _NUMBERS_IN_A_BATCH // numbers_each)
    return [min(size, count - start) for start in range(0, count, size)]


def _checked(total: int) -> int:
    if total > _LARGEST_TOTAL:
        raise DataError(
            f"The counts add up to {total:,}, and {_LARGEST_TOTAL:,} is the limit. "
            "Use chisq_test() without simulation."
        )
    return total
