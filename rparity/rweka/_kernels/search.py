"""The search for a node's test in C4.5."""

from typing import NamedTuple

import numpy as np

from rparity._core.runtime.job import Job
from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Floats
from rparity.rweka._controls import WekaControl
from rparity.rweka._kernels.offers import (
    OFFER,
    Sample,
    best_weighted_cut,
    best_whole_cut,
    chosen_column,
    entropy_terms,
    offer_cut,
    offer_every_level,
    offer_one_level,
    tabulate,
    wipe,
)
from rparity.rweka._kernels.rows import LARGEST, Rows, Scratch, sort_as_weka
from rparity.rweka._kernels.tree import (
    CUT,
    EPSILON,
    EVERY_LEVEL,
    NUMERIC,
    ONE_LEVEL,
    TOTAL,
    Cases,
    Record,
)

_MANY_LEVELS = 0.3  # of the number of rows


class Search(NamedTuple):
    """The options of the search, and its tables."""

    is_complete: bool  # no value is missing in the rows that grow the tree
    least: float
    is_binary: bool
    charges_cuts: bool
    uses_actual_values: bool
    ranking: Rows  # for each numeric column, all rows in its order
    lists: Rows  # for each column, the rows of a node in the order in which it is examined
    weights: Floats  # by row, in the current node
    offers: np.ndarray
    table: Floats
    terms: Floats
    counts: np.ndarray

    @classmethod
    def of(cls, cases: Cases, rows: Rows, control: WekaControl, job: Job) -> "Search":
        """Prepare to grow a tree from some `rows` of the cases."""
        grows = np.zeros(len(cases.classes), dtype=bool)
        grows[rows] = True
        ranking = np.empty(cases.values.shape, np.uint32)
        lists = np.empty((len(cases.levels), len(rows)), np.uint32)

        def sort(column: int) -> None:
            ranking[column] = order = np.argsort(cases.values[column])
            lists[column] = order if len(rows) == len(grows) else order[grows[order]]

        job.map(sort, np.flatnonzero(cases.levels == NUMERIC).tolist())
        offers = np.zeros(len(cases.levels), OFFER)
        is_many_valued = _MANY_LEVELS * len(grows) - cases.levels <= EPSILON
        offers["is_many_valued"] = is_many_valued & ~is_many_valued.all()
        return cls(
            is_complete=not (np.isnan(cases.values).any(axis=0) & grows).any(),
            least=float(control.M),
            is_binary=control.B,
            charges_cuts=not control.J,
            uses_actual_values=not control.doNotMakeSplitPointActualValue,
            ranking=ranking,
            lists=lists,
            weights=np.ones(len(grows)),
            offers=offers,
            table=np.zeros((max(4, cases.levels.max() + 1), cases.class_count + 1)),
            terms=entropy_terms(len(rows)),
            counts=np.zeros((cases.class_count, 2), np.uint32),
        )


@helper
def find_test(
    node: Record, sums: Floats, rows: Rows, cases: Cases, search: Search, scratch: Scratch
) -> int:
    """Give the node the best test for its `rows`, and return the number of branches, or 0."""
    for column in range(len(cases.levels)):
        values, levels, offer = cases.values[column], cases.levels[column], search.offers[column]
        examined = rows
        if not search.is_complete:
            if levels == NUMERIC:
                sort_as_weka(values, rows, scratch)
            for place in range(len(rows)):
                search.lists[column, place] = rows[place]
        elif levels == NUMERIC:
            examined = search.lists[column, node.start : node.stop]
        sample = Sample(values, examined, cases.classes, search.weights, sums[TOTAL], search.least)
        if levels == NUMERIC:
            if search.is_complete:
                cut = best_whole_cut(sample, sums, search.terms, search.counts)
            else:
                cut = best_weighted_cut(sample, search.table)
            offer_cut(offer, sample, cut, search.charges_cuts)
        else:
            tabulate(sample, levels, search.table)
            if search.is_binary:
                offer_one_level(offer, sample, levels, search.table)
            else:
                offer_every_level(offer, sample, levels, search.table)
            wipe(search.table, levels)
    column = chosen_column(search.offers)
    return 0 if column < 0 else _adopt(node, column, cases, search)


@helper
def _adopt(node: Record, column: int, cases: Cases, search: Search) -> int:
    node.column, node.value = column, search.offers[column].value
    if cases.levels[column] != NUMERIC:
        node.kind = ONE_LEVEL if search.is_binary else EVERY_LEVEL
        return 2 if search.is_binary else cases.levels[column]
    node.kind = CUT
    if search.uses_actual_values:
        node.value = _actual_value(cases.values[column], search.ranking[column], node.value)
    return 2


@helper
def _actual_value(values: Floats, ranking: Rows, threshold: float) -> float:
    """The largest value in all the data that is not above the threshold."""
    low, high = 0, len(ranking)
    while high - low > 1:
        middle = (low + high) // 2
        if values[ranking[middle]] <= threshold:
            low = middle
        else:
            high = middle
    if values[ranking[low]] == 0:
        for value in values:  # 0 and -0 print differently, and the earlier row decides
            if value == 0:
                return value
    return max(values[ranking[low]], -LARGEST)
