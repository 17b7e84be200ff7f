"""The best threshold on a numeric predictor."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rparity._core.runtime.kernel import helper
from rparity._core.runtime.marks import ONE, Words, lowest_mark
from rparity._core.values.arrays import Floats
from rparity.c50._kernels.descent import Descent
from rparity.c50._kernels.information import compiled_lg, information, surprise
from rparity.c50._kernels.tree import Record, Rows, Singles

_MIXED = -1
_MOST_EXACT_COUNT = 2**24  # in single precision


class Scan(NamedTuple):
    """Room to sort a node's rows and to pass along them."""

    ranks: Rows  # each row's place when all are sorted, for each numeric predictor
    marks: Words  # a bit for each rank, then one for each word, then one for those
    row_of_rank: Rows
    rows: Rows
    below: Floats
    above: Floats
    products: Floats


def new_scan(
    values: Singles, is_numeric: NDArray[np.bool_], classes: int, products: Floats
) -> Scan:
    """Sort each numeric predictor once."""
    count = values.shape[1]
    ranks, places = np.zeros(values.shape, dtype=np.uint32), np.arange(count, dtype=np.uint32)
    for predictor in np.flatnonzero(is_numeric):
        ranks[predictor, _sorted_rows(values[predictor], places)] = places
    marks = np.zeros((3, count // 64 + 1), dtype=np.uint64)
    return Scan(ranks, marks, places, places.copy(), np.zeros(classes), np.zeros(classes), products)


def _sorted_rows(column: Singles, rows: Rows) -> NDArray[np.int64]:
    """A stable argsort with NaN last, several times faster: it sorts integers that hold both."""
    bits = np.where(np.isnan(column), np.float32(np.inf), column).view(np.int32).astype(np.int64)
    keys = np.where(bits < 0, bits ^ 0x7FFFFFFF, bits) << 32 | rows
    keys.sort()
    return keys & 0xFFFFFFFF


@helper
def offer_threshold(
    offer: Record,
    predictor: int,
    visit: Record,
    descent: Descent,
    scan: Scan,
    entropy: float,
    min_cases: float,
) -> None:
    """Offer the cut of highest gain, less the price of choosing it; `entropy` is the node's."""
    column, rows, above = descent.values[predictor], scan.rows, scan.above
    count = _sort(descent.rows[visit.start : visit.end], scan.ranks[predictor], scan)
    total = missing = 0.0
    for label in range(len(above)):
        scan.below[label], above[label] = 0.0, descent.totals[label]
        total += above[label]
    while count and np.isnan(column[rows[count - 1]]):
        count -= 1
        missing += descent.weights[rows[count]]
        above[descent.classes[rows[count]]] -= descent.weights[rows[count]]
    known = total - missing
    if known < 2 * min_cases or count < 2:
        return
    if count < visit.end - visit.start:
        entropy = information(above, scan.products) / known

    least_side = max(min_cases, min(25.0, 0.1 * known / len(above)))
    if visit.counted and len(above) == 2 and count <= _MOST_EXACT_COUNT:
        found = _best_cut_of_two_counts(column, rows[:count], descent.classes, scan, least_side)
    else:
        found = _best_cut(column, count, descent, scan, known, least_side)
    place, left, weight_below, cuts = found
    if not place:
        return
    lower, upper = column[rows[place - 1]], column[rows[place]]
    gaps = (column[rows[count - 1]] - column[rows[0]]) / (upper - lower)
    price = compiled_lg(min(float(cuts), np.float64(gaps))) / total
    offer.gain = (1 - missing / total) * (entropy - left / known) - price
    sides = surprise(weight_below, total) + surprise(known - weight_below, total)
    offer.split_information = (surprise(missing, total) + sides) / total
    halfway = (lower + upper) / np.float32(2)
    offer.cut = halfway if lower <= halfway < upper else lower


@helper
def _sort(rows: Rows, ranks: Rows, scan: Scan) -> int:
    """Sort into `scan.rows` in linear time, by marking the ranks and reading the marks in order."""
    marks = scan.marks
    for row in rows:
        rank = ranks[row]
        scan.row_of_rank[rank] = row
        marks[0, rank >> 6] |= ONE << np.uint64(rank & 63)
        marks[1, rank >> 12] |= ONE << np.uint64(rank >> 6 & 63)
        marks[2, rank >> 18] |= ONE << np.uint64(rank >> 12 & 63)
    count = 0
    for top in range((len(ranks) >> 18) + 1):
        blocks, marks[2, top] = marks[2, top], 0
        while blocks:
            block, blocks = lowest_mark(top, blocks)
            words, marks[1, block] = marks[1, block], 0
            while words:
                word, words = lowest_mark(block, words)
                bits, marks[0, word] = marks[0, word], 0
                while bits:
                    rank, bits = lowest_mark(word, bits)
                    scan.rows[count] = scan.row_of_rank[rank]
                    count += 1
    return count


@helper
def _best_cut(
    column: Singles, count: int, descent: Descent, scan: Scan, known: float, least_side: float
) -> tuple[int, float, float, int]:
    """The rows below the best cut, the information left, the weight below, and the cuts allowed."""
    rows, classes, weights = scan.rows, descent.classes, descent.weights
    below, above = scan.below, scan.above
    best, least_left, best_weight, cuts = 0, np.inf, 0.0, 0
    start, weight_below, class_before = 0, 0.0, _MIXED
    while start < count and known - weight_below >= least_side:
        end, run_weight, run_class = start, 0.0, classes[rows[start]]
        while end < count and column[rows[end]] == column[rows[start]]:
            run_weight += weights[rows[end]]
            run_class = run_class if classes[rows[end]] == run_class else _MIXED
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
            below[classes[rows[place]]] += weights[rows[place]]
            above[classes[rows[place]]] -= weights[rows[place]]
        start, weight_below, class_before = end, weight_below + run_weight, run_class
    return best, least_left, best_weight, cuts


@helper
def _best_cut_of_two_counts(
    column: Singles, rows: Rows, classes: Rows, scan: Scan, least_side: float
) -> tuple[int, float, float, int]:
    """The same for two classes and weights of 1.

    Scoring every place from the table is faster than deciding which to score, so a cut is checked
    only once it would win.
    """
    count, seconds = np.uint64(len(rows)), np.uint64(scan.above[1])
    first, last = math.ceil(least_side - 1e-5), len(rows) - math.ceil(least_side)
    best, least_left, cuts, below, seconds_below = 0, np.inf, 0, np.uint64(0), np.uint64(0)
    value = column[rows[0]]
    while below < last:
        seconds_below += classes[rows[below]]
        below += ONE
        before, value = value, column[rows[below]]
        left = _information_of_two(below, seconds_below, scan.products) + _information_of_two(
            count - below, seconds - seconds_below, scan.products
        )
        is_cut = (value != before) & (below >= first)
        cuts += is_cut
        if is_cut & (left < least_left):
            cut = int(np.int64(below))
            if cuts == 1 or not _is_within_one_class(column, rows, classes, cut, last):
                best, least_left = cut, left
    return best, least_left, float(best), cuts


@helper
def _information_of_two(count: np.uint64, seconds: np.uint64, products: Floats) -> float:
    return products[count] - (products[count - seconds] + products[seconds])


@helper
def _is_within_one_class(column: Singles, rows: Rows, classes: Rows, cut: int, last: int) -> bool:
    """Whether the values on both sides of a cut have one class, and a further cut follows."""
    label, start, end = classes[rows[cut]], cut - 1, cut
    while start >= 0 and column[rows[start]] == column[rows[cut - 1]]:
        if classes[rows[start]] != label:
            return False
        start -= 1
    while end <= last and column[rows[end]] == column[rows[cut]]:
        if classes[rows[end]] != label:
            return False
        end += 1
    return end <= last
