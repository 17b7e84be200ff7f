"""The choice of a node's test: each predictor makes an offer, and the best gain ratio wins."""

from typing import NamedTuple

import numpy as np

from rparity._core.errors import DataError
from rparity._core.runtime.job import Job
from rparity._core.runtime.kernel import helper
from rparity._core.values.arrays import Bools
from rparity.c50._kernels.descent import Descent
from rparity.c50._kernels.groups import MOST_BLOCKS, Blocks, new_blocks, offer_groups
from rparity.c50._kernels.information import compiled_lg, fill_products, information
from rparity.c50._kernels.lists import Lists, make_lists
from rparity.c50._kernels.offers import (
    ABANDONED,
    EXCLUDED,
    GROUPED,
    NUMERIC,
    OFFER,
    ORDERED,
    SEPARATE,
)
from rparity.c50._kernels.thresholds import Scan, offer_threshold
from rparity.c50._kernels.tree import NEGLIGIBLE, Record, Records
from rparity.c50._kernels.values import Table, new_table, offer_each_value, offer_ranges, tabulate
from rparity.c50._training.cases import Attribute, Cases

NO_TEST = -1


class Search(NamedTuple):
    """Room for the search at a node."""

    offers: Records
    lists: Lists
    scan: Scan
    table: Table
    blocks: Blocks


class Limits(NamedTuple):
    """What a test must achieve."""

    min_cases: float
    # The least gain is a mixture of the mean gain and the bits that name the predictor.
    mean_gain_share: float
    naming_share: float
    leaves_per_weight: float  # caps the branches in later boosting trials; otherwise infinite


def new_search(cases: Cases, excluded: Bools, job: Job, *, grouping: bool) -> Search:
    """Prepare to search the predictors of these cases."""
    predictors = cases.schema.predictors
    offers = np.zeros(len(predictors), dtype=OFFER)
    offers["search"] = [_search_of(predictor, grouping) for predictor in predictors]
    offers["width"] = widths = np.array([predictor.width for predictor in predictors])
    offers["routes"] = widths.cumsum() - widths
    offers["branches"] = np.where(offers["search"] == SEPARATE, widths, 3)
    offers["has_not_applicable"] = cases.has_not_applicable
    # A factor with nearly a value for each row would always win, and predict nothing.
    is_crowded = (widths > 0) & (widths >= 0.3 * len(cases))
    if not grouping and not is_crowded.all():
        offers["search"][is_crowded] = EXCLUDED
    offers["search"][excluded] = EXCLUDED

    products = np.empty(len(cases) + 1)
    fill_products(products)
    lists = Lists.of(cases.values, offers["search"] == NUMERIC, job)
    scan = Scan(np.zeros(cases.class_count), np.zeros(cases.class_count), products)
    table = new_table(widths, cases.class_count, products)
    return Search(offers, lists, scan, table, new_blocks(len(table.totals)))


def check_search(search: Search, predictors: tuple[Attribute, ...]) -> None:
    """Refuse to go on once a predictor has proved too much for the search."""
    for predictor in np.flatnonzero(search.offers["search"] == ABANDONED):
        raise DataError(
            f"{predictors[predictor].name!r} has more than {MOST_BLOCKS:,} levels with different "
            "class shares, too many to group. If it is an identifier, drop it from the data; "
            "otherwise merge rare levels, or use C5_0Control(subset=False)."
        )


def limits_for(cases: Cases, min_cases: float) -> Limits:
    """With more rows for each class, the least gain moves from the mean gain to the name's bits."""
    progress = np.float32(np.clip((len(cases) // cases.class_count - 500) / 500, 0, 1))
    return Limits(min_cases, float(1 - progress), float(np.float32(0.9 * float(progress))), np.inf)


def _search_of(predictor: Attribute, grouping: bool) -> int:
    if predictor.levels is None:
        return NUMERIC
    if predictor.is_ordered:
        return ORDERED
    return GROUPED if grouping and len(predictor.levels) > 2 else SEPARATE


@helper
def best_predictor(visit: Record, descent: Descent, search: Search, limits: Limits) -> int:
    """The predictor whose offer a freshly weighed node takes, or NO_TEST."""
    most_leaves = np.rint(np.float32(limits.leaves_per_weight) * visit.weight)
    if most_leaves < 2:
        return NO_TEST
    if not visit.is_listed:
        make_lists(visit, descent, search.offers, search.lists)
    table, min_cases = search.table, limits.min_cases
    entropy = information(descent.totals, table.products) / visit.weight
    for predictor in range(len(search.offers)):
        offer = search.offers[predictor]
        entries = search.lists.entries[predictor, visit.start : visit.end]
        offer.gain = offer.used_branches = 0
        if offer.search == NUMERIC:
            offer_threshold(offer, entries, visit, descent, search.scan, entropy, min_cases)
        elif offer.search not in (EXCLUDED, ABANDONED):
            known = tabulate(offer, entries, visit, descent, table, entropy)
            if offer.search == ORDERED:
                offer_ranges(offer, table, known, min_cases)
            elif offer.search == GROUPED:
                offer_groups(offer, table, search.blocks, known, min_cases)
            else:
                offer_each_value(offer, table, known, min_cases)
        if not offer.gain >= NEGLIGIBLE or offer.used_branches > most_leaves + 1:
            offer.gain = 0
    return _best_ratio(search.offers, _least_gain(search.offers, visit.weight, limits))


@helper
def _least_gain(offers: Records, weight: float, limits: Limits) -> float:
    total = count = 0.0
    for predictor in range(len(offers)):
        total += offers[predictor].gain
        count += offers[predictor].gain > 0
    naming = compiled_lg(count) / weight
    return 0.999 * (limits.mean_gain_share * (total / count) + limits.naming_share * naming)


@helper
def _best_ratio(offers: Records, least_gain: float) -> int:
    """Of ratios that are nearly equal, the one with fewer branches wins, or else more gain."""
    best, best_ratio = NO_TEST, np.float32(0)
    for predictor in range(len(offers)):
        offer, leader = offers[predictor], offers[best]
        if offer.gain > 0 and offer.gain >= least_gain and offer.split_information > 0:
            ratio = offer.gain / offer.split_information
            is_simpler = offer.branches < leader.branches or (
                offer.branches == leader.branches and offer.gain > leader.gain
            )
            if ratio > best_ratio or (is_simpler and ratio > 0.999 * best_ratio):
                best, best_ratio = predictor, ratio
    return best
