"""The best threshold on a numeric predictor."""

import math
from typing import NamedTuple

import numpy as np

from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import ONE
from rparity._core.values.arrays import Floats
from rparity.c50._kernels.descent import Descent
from rparity.c50._kernels.information import compiled_lg, information, surprise
from rparity.c50._kernels.lists import row_of
from rparity.c50._kernels.tree import Record, Records

_MIXED = -1
_MOST_EXACT_COUNT = 2**24  # in single precision
_LONG_RUN = 6


class Scan(NamedTuple):
    """Room to pass along a node's sorted cases."""

    below: Floats
    above: Floats
    products: Floats


@helper
def offer_threshold(
    offer: Record,
    entries: Records,
    visit: Record,
    descent: Descent,
    scan: Scan,
    entropy: float,
    min_cases: float,
) -> None:
    """Offer the cut of highest gain, less the price of choosing it; `entropy` is the node's."""
    count, above = len(entries), scan.above
    total = missing = 0.0
    for label in range(len(above)):
        scan.below[label], above[label] = 0.0, descent.totals[label]
        total += above[label]
    while count and np.isnan(entries[count - 1].value):
        count -= 1
        row = row_of(entries[count])
        missing += descent.weights[row]
        above[descent.classes[row]] -= descent.weights[row]
    known = total - missing
    if known < 2 * min_cases or count < 2:
        return
    if count < len(entries):
        entropy = information(above, scan.products) / known

    least_side = max(min_cases, min(25.0, 0.1 * known / len(above)))
    if visit.counted and len(above) == 2 and count <= _MOST_EXACT_COUNT:
        found = _best_cut_of_two_counts(entries[:count], scan, least_side)
    else:
        found = _best_cut(entries[:count], descent, scan, known, least_side)
    place, left, weight_below, cuts = found
    if not place:
        return
    lower, upper = entries[place - 1].value, entries[place].value
    gaps = (entries[count - 1].value - entries[0].value) / (upper - lower)
    price = compiled_lg(min(float(cuts), np.float64(gaps))) / total
    offer.gain = (1 - missing / total) * (entropy - left / known) - price
    sides = surprise(weight_below, total) + surprise(known - weight_below, total)
    offer.split_information = (surprise(missing, total) + sides) / total
    halfway = (lower + upper) / np.float32(2)
    offer.cut = halfway if lower <= halfway < upper else lower


@helper
def _best_cut(
    entries: Records, descent: Descent, scan: Scan, known: float, least_side: float
) -> tuple[int, float, float, int]:
    """The rows below the best cut, the information left, the weight below, and the cuts allowed."""
    classes, weights, below, above = descent.classes, descent.weights, scan.below, scan.above
    best, least_left, best_weight, cuts = 0, np.inf, 0.0, 0
    start, weight_below, class_before = 0, 0.0, _MIXED
    while start < len(entries) and known - weight_below >= least_side:
        end, run_weight, run_class = start, 0.0, classes[row_of(entries[start])]
        while end < len(entries) and entries[end].value == entries[start].value:
            run_weight += weights[row_of(entries[end])]
            run_class = run_class if classes[row_of(entries[end])] == run_class else _MIXED
            end += 1
        if start and weight_below >= least_side - 1e-5:
            cuts += 1
            # Inside a stretch of one class only the outermost cuts can be the best.
            is_outermost = cuts == 1 or known - weight_below - run_weight < least_side
            if is_outermost or run_class == _MIXED or run_class != class_before:
                left = information(below, scan.products) + information(above, scan.products)
                if left < least_left:
                    best, least_left, best_weight = start, left, weight_below
        for place in range(start, end):
            row = row_of(entries[place])
            below[classes[row]] += weights[row]
            above[classes[row]] -= weights[row]
        start, weight_below, class_before = end, weight_below + run_weight, run_class
    return best, least_left, best_weight, cuts


@helper
def _best_cut_of_two_counts(
    entries: Records, scan: Scan, least_side: float
) -> tuple[int, float, float, int]:
    """The same for two classes and weights of 1.

    Unless values repeat in long runs, scoring every place from the table is faster than deciding
    which to score, so a cut is checked only once it would win.
    """
    count, seconds = np.uint64(len(entries)), np.uint64(scan.above[1])
    first, last = math.ceil(least_side - 1e-5), len(entries) - math.ceil(least_side)
    best, least_left, cuts, below, seconds_below = 0, np.inf, 0, np.uint64(0), np.uint64(0)
    middle, value = len(entries) // 2, entries[0].value
    has_runs = middle >= _LONG_RUN and entries[middle - _LONG_RUN].value == entries[middle].value
    while np.int64(below) < last:
        seconds_below += np.uint64(entries[below].case & 1)
        below += ONE
        before, value = value, entries[below].value
        if has_runs and value == before:
            continue
        left = _information_of_two(below, seconds_below, scan.products) + _information_of_two(
            count - below, seconds - seconds_below, scan.products
        )
        is_cut = (value != before) & (np.int64(below) >= first)
        cuts += is_cut
        if is_cut & (left < least_left):
            cut = int(np.int64(below))
            if cuts == 1 or not _is_within_one_class(entries, cut, last):
                best, least_left = cut, left
    return best, least_left, float(best), cuts


@helper
def _information_of_two(count: np.uint64, seconds: np.uint64, products: Floats) -> float:
    return products[count] - (products[count - seconds] + products[seconds])


@helper
def _is_within_one_class(entries: Records, cut: int, last: int) -> bool:
    """Whether the values on both sides of a cut have one class, and a further cut follows."""
    label, start, end = entries[cut].case & 1, cut - 1, cut
    while start >= 0 and entries[start].value == entries[cut - 1].value:
        if entries[start].case & 1 != label:
            return False
        start -= 1
    while end <= last and entries[end].value == entries[cut].value:
        if entries[end].case & 1 != label:
            return False
        end += 1
    return end <= last
