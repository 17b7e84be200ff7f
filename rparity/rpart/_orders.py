"""The rows of a fit in the order of each predictor."""

import numpy as np

from rparity._core.runtime.job import Job
from rparity._core.values.arrays import Ints
from rparity.rpart._inputs import Columns
from rparity.rpart._kernels.sorting import sort_as_r, sort_with_any_ties

_CELLS_AT_ONCE = 50_000


def sorted_orders(columns: Columns, only_counts: bool, job: Job) -> tuple[Ints, int]:
    """The lines of `Work.all_orders`, and the one in which nodes are summed.

    The columns' records get their `order` and `has_gaps`. If all sums are `only_counts`, the order
    of equal values cannot show.
    """
    records, arrays, rows = columns.records, columns.arrays, len(columns.arrays[0])
    cut = [place for place, levels in enumerate(records["levels"].tolist()) if not levels]
    records["order"][cut] = np.arange(1, len(cut) + 1)
    for place in records["levels"].nonzero()[0].tolist():
        records["has_gaps"][place] = arrays[place].min() < 0
    # R sums over the first predictor's missing values too, where they stand as zeros.
    is_summed = not only_counts and cut[:1] == [0]
    sums_apart = is_summed and not np.isfinite(arrays[0]).all()
    orders = np.empty((1 + len(cut) + sums_apart, rows), np.int32)
    orders[0] = np.arange(rows)
    step = max(1, _CELLS_AT_ONCE // rows)

    def sort(first: int) -> None:
        chosen = cut[first : first + step]
        keys, lines = (
            np.array([arrays[place] for place in chosen]),
            orders[1 + first :][: len(chosen)],
        )
        present = np.isfinite(keys)
        has_gaps = records["has_gaps"][chosen] = ~present.all(axis=1)
        if has_gaps.any():
            keys[~present] = 0.0
        for line in (sort_with_any_ties(keys, lines) & (not only_counts)).nonzero()[0]:
            sort_as_r(keys[line], lines[line])
        if sums_apart and not first:
            orders[-1] = lines[0]
        for line in has_gaps.nonzero()[0]:
            lines[line] = lines[line][(~present[line, lines[line]]).argsort(kind="stable")]

    if len(cut) * rows > _CELLS_AT_ONCE:
        job.map(sort, range(0, len(cut), step))
    elif cut:
        sort(0)
    return orders, len(orders) - 1 if sums_apart else int(is_summed)
